"""Do one job, in a worker, and reduce it to plain data."""

import pickle
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from cegis import learning
from cegis.core.oracle import Oracle
from cegis.core.questions import EQUIVALENCE
from cegis.core.rules.rule import depends_on_history
from cegis.experiments.design.plan import Job, Optimum, Run
from cegis.experiments.rounds import sets_of
from cegis.experiments.running.known_family import KnownFamily
from cegis.jobs.logs.file import read_log
from cegis.jobs.logs.rounds import logged_queries
from cegis.jobs.run.result import Result
from cegis.jobs.synthesize import synthesize
from cegis.learning.bounds import PROGRAM_CLASSES
from cegis.logic.points import ones_of
from cegis.logic.spec import Spec
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import is_builtin

Outcome = dict[str, Any]
Curve = list[tuple[int, float]]  # (queries so far, value), where the value changes
_OPTIMUM_SECONDS = 2.0
_MAX_OPTIMUM_CONCEPTS = 300


def measure(job: Job, log: str) -> Outcome:
    if isinstance(job, Optimum):
        return {"optimum": _optimum(job)}
    spec = job.instance.spec(job.seed)
    if not job.contender.is_learner:
        outcome = _synthesize(job, spec, log)
    elif job.contender.packed:
        outcome = _ask_otherwise(job, spec, log)
    else:
        outcome = _learn(job, spec, log)
    if outcome["status"] == "unknown" and outcome["seconds"] >= job.options.timeout:
        outcome["status"] = "timeout"
    return outcome


def _synthesize(run: Run, spec: Spec, log: str) -> Outcome:
    options, parts, kind = run.options, run.contender.parts(), _class_for(run)
    result = synthesize(
        spec,
        only=run.instance.outputs,
        program_class=kind,
        width=options.width if kind in PROGRAM_CLASSES else None,
        max_size=options.max_size,
        minimize=options.minimize,
        **parts._asdict(),
        examples=run.contender.examples,
        pairs=run.contender.pairs,
        fidelity=run.contender.fidelity,
        blind=not run.contender.aware,
        radius=options.radius,
        seed=run.seed,
        timeout=options.timeout,
        max_queries=options.max_queries,
        log=log,
    )
    if isinstance(kind, KnownFamily) and result.status == "unrealizable":
        raise InputError("the family drew a target that is none of its members()")
    return _outcome(result, EQUIVALENCE)


def _ask_otherwise(run: Run, spec: Spec, log: str) -> Outcome:
    """By contrastive or membership queries, or of a user's oracle for the spec."""
    keywords, options = pickle.loads(run.contender.packed), run.options
    source: Any = spec.only(run.instance.outputs)
    kind = keywords.get("protocol")
    if make := keywords.pop("oracle", None):
        source = make(source)
        if not isinstance(source, Oracle):
            raise InputError(f"{run.contender.name} must give an Oracle, not {source!r}")
        kind = source.kinds[0]
    keywords["program_class"] = run.instance.kind()
    result = synthesize(
        source,
        minimize=options.minimize,
        seed=run.seed,
        timeout=options.timeout,
        max_queries=options.max_queries,
        log=log,
        **keywords,
    )
    return _outcome(result, kind)


def _outcome(result: Result, kind: str) -> Outcome:
    solved = result.status == "solved"
    return {
        "status": result.status,
        "reason": None if solved else result.outputs[0].reason,
        "queries": {kind: result.queries},
        "examples": result.examples,
        "size": sum(output.size or 0 for output in result.outputs) if solved else None,
        "minimal": all(output.minimal for output in result.outputs),
        "seconds": result.seconds,
    }


def _class_for(run: Run) -> Any:
    """The family becomes the version space where one may be read, unless the user bounds it."""
    instance = run.instance
    options = run.options
    rule, synthesizer, policy, _ = run.contender.parts()
    kind, candidates = instance.kind(), instance.candidates
    is_read = depends_on_history(rule) or synthesizer.name != "default" or not is_builtin(policy)
    is_bounded = (options.width, options.max_size) != (None, None)
    if instance.family is None or candidates is None:
        return kind
    if is_bounded or not is_read or kind not in PROGRAM_CLASSES:
        return kind
    candidates.members()  # listed once for each process, and not on a run's clock
    return KnownFamily(str(kind), candidates)


def _learn(run: Run, spec: Spec, log: str) -> Outcome:
    options, spec = run.options, spec.only(run.instance.outputs)
    if spec.types:
        raise InputError(f"a learner needs an output that is bool, and {min(spec.types)} is not")
    if not spec.over_parameters().is_function:
        outputs = ", ".join(run.instance.outputs)
        raise InputError(f"a learner needs a function of the inputs, and {outputs} is a relation")
    result = learning.run_learner(
        run.contender.name,
        spec,
        seed=run.seed,
        program_class=run.instance.program_class,
        width=spec.defaults.get("width") if options.width is None else options.width,
        max_size=spec.defaults.get("max_size") if options.max_size is None else options.max_size,
        max_queries=options.max_queries,
        timeout=options.timeout,
        log=log,
    )
    # A learner that holds no hypothesis until it is done has no curve to show.
    has_curve = bool(result.curve) and result.curve[0][0] == 0
    return {
        "status": result.status,
        "reason": result.reason or None,
        "queries": dict(result.queries),
        "size": result.size if result.status == "solved" else None,
        "minimal": False,
        "seconds": result.seconds,
        "curves": {"error": _changes(result.curve)} if has_curve else {},
    }


def curves(job: Job, log: str) -> dict[str, Curve]:
    """Of a synthesis: the share known, the candidates standing and the share guessed wrongly."""
    if isinstance(job, Optimum) or job.contender.is_learner:
        return {}
    oracle = SpecOracle(job.instance.spec(job.seed).only(job.instance.outputs))
    problem, spec = oracle.problems()[0], oracle.spec.over_parameters()
    if not problem.is_function:
        return {}
    concepts = None if job.instance.candidates is None else job.instance.candidates.listed()
    rule = job.contender.parts().rule
    rounds = (query.round(problem, rule) for query in logged_queries(read_log(log), problem))
    alive = 0 if concepts is None else concepts.everything  # the members that are not refuted
    before = 0  # the points that were known a round earlier
    known, standing, error = [0.0], [alive.bit_count()], []
    for step in sets_of(rounds, problem, not job.contender.aware):
        points = sum(where.bit_count() for where in step.guess.values()) or 1
        right = (where & step.space.bits(spec.requires(c)) for c, where in step.guess.items())
        error.append(1 - sum(where.bit_count() for where in right) / points)
        known.append(step.known.bit_count() / points)
        if concepts is not None:
            target = step.space.bits(spec.requires(True))
            for point in ones_of(step.known ^ before):
                alive &= concepts.labelling[point][target >> point & 1]
            standing.append(alive.bit_count())
        before = step.known
    if not error:
        return {}
    if job.contender.may_stray:  # what it believes is not known
        known, standing = [], []
    found: dict[str, Sequence[float]] = {
        "known": known,
        "error": error,
        "standing": standing if alive else [],
    }
    return {name: _changes(enumerate(values)) for name, values in found.items() if values}


def _changes(steps: Iterable[tuple[int, float]]) -> Curve:
    curve: Curve = []
    for queries, value in steps:
        if not curve or curve[-1][1] != round(value, 6):
            curve.append((queries, round(value, 6)))
    return curve


def _optimum(job: Optimum) -> int | None:
    concepts = job.candidates.listed()
    if concepts is not None and len(concepts) <= _MAX_OPTIMUM_CONCEPTS:
        with suppress(InputError):  # too large a game, or a rule that makes none
            rule, aware = job.contender.parts().rule, bool(job.contender.aware)
            found = learning.complexity(concepts, rule=rule, aware=aware, timeout=_OPTIMUM_SECONDS)
            # The game counts counterexamples; a run also pays for the query that accepts.
            return None if found.value is None else found.value + 1
    return None
