"""Run any learner of the paper, by name."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cegis.core.rules.rule import Rule
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import Distance
from cegis.learning.exact.game import QUERY_MODELS
from cegis.learning.oracles.oracle import Ties, check_ties
from cegis.learning.runs.boolean import boolean_run
from cegis.learning.runs.listed import listed_run
from cegis.learning.runs.real import box_run, halfspace_run
from cegis.learning.runs.result import LearningRun, Play, conduct
from cegis.learning.runs.settings import Settings
from cegis.runtime.errors import InputError, check_name
from cegis.runtime.files import StrPath


class _Entry(NamedTuple):
    prepare: Callable[[Settings], Play]
    models: tuple[str, ...]  # the first is the default
    options: tuple[str, ...]


_GENERAL = _Entry(
    listed_run,
    tuple(dict.fromkeys(("min", *QUERY_MODELS, "sd"))),
    ("concepts", "distance", "rule", "blind", "epsilon"),
)
PAPER_LEARNERS = {
    "threshold": _Entry(box_run, ("min", "prox", "mq"), ("m", "distance", "epsilon")),
    "box": _Entry(box_run, ("min", "prox", "mq"), ("m", "distance", "epsilon")),
    "halfspace": _Entry(halfspace_run, ("min",), ("m",)),
    "monotone_monomial": _Entry(boolean_run, ("min", "prox", "sd"), ("m",)),
    "monomial_or_clause": _Entry(boolean_run, ("min", "prox", "sd"), ("m",)),
    "parity": _Entry(boolean_run, ("min", "prox", "mq", "sd"), ("m",)),
    "decision_list": _Entry(boolean_run, ("sd",), ("m",)),
    "monotone_dnf": _Entry(boolean_run, ("min", "sd"), ("m", "parameters")),
    "vc_one": _Entry(listed_run, ("min", "sd"), ("concepts",)),
    "encoded": _Entry(listed_run, ("encoded",), ("concepts",)),
    "halving": _GENERAL,
    "optimal": _GENERAL,
}


def learn(
    learner: str,
    target: Any = None,
    *,
    model: str | None = None,
    m: int | None = None,
    parameters: Mapping[str, int] | None = None,
    concepts: ConceptClass | None = None,
    distance: str | Distance | None = None,
    rule: str | Rule | None = None,
    aware: bool = True,
    epsilon: float | None = None,
    ties: Ties = "first",
    seed: int = 0,
    max_queries: int | None = None,
    timeout: float | None = None,
    log: StrPath | None = None,
) -> LearningRun:
    """Learn `target`, or a seeded random member of the learner's class."""
    check_name("learner", learner, tuple(PAPER_LEARNERS))
    entry = PAPER_LEARNERS[learner]
    given = {
        "m": m,
        "parameters": parameters or None,
        "concepts": concepts,
        "distance": distance,
        "rule": rule,
        "blind": None if aware else True,
        "epsilon": epsilon,
    }
    for option, value in given.items():
        if value is not None and option not in entry.options:
            raise InputError(f"the learner {learner} has no use for the setting {option!r}")
    model = model or ("cegis" if rule is not None else entry.models[0])
    if model not in entry.models:
        raise InputError(
            f"the learner {learner} runs under {', '.join(entry.models)}, not {model!r}"
        )
    settings = Settings(
        learner=learner,
        model=model,
        target=target,
        m=m,
        parameters=parameters or {},
        concepts=concepts,
        distance=distance,
        rule=rule,
        aware=aware,
        epsilon=epsilon,
        ties=check_ties(ties),
        seed=seed,
    )
    header = {
        "learner": learner,
        "model": model,
        "aware": aware,
        "epsilon": epsilon,
        "seed": seed,
        "rule": getattr(rule, "name", rule),
        "distance": getattr(distance, "__name__", distance and str(distance)),
        "ties": getattr(ties, "__name__", str(ties)),
    }
    play = entry.prepare(settings)
    return conduct(play, "learn", header, max_queries=max_queries, timeout=timeout, log=log)
