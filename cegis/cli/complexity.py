"""`cegis complexity`."""

import json
import os
from typing import Annotated, Any

from typer import Argument, Exit, Option

from cegis.cli import UNDECIDED
from cegis.cli import shared as flags
from cegis.core.rules.registry import require_weighted_inputs
from cegis.learning.concepts.builtin import CLASSES, concept_class
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.table import read_concepts
from cegis.learning.exact.complexity import Complexity, complexity
from cegis.learning.exact.game import DIMENSIONS, QUERY_MODELS
from cegis.learning.exact.strategy import strategy_lines
from cegis.runtime.errors import InputError
from cegis.runtime.files import refuse_overwriting, write_atomically

Variables = Annotated[int | None, Option("-m", metavar="M", help="Variables, or dimensions.")]
Parameters = Annotated[
    list[str] | None, Option("--param", metavar="KEY=VALUE", help="Of the class. Repeatable.")
]
Blind = Annotated[bool, Option("--blind", help="The learner uses the returned labels alone.")]
DistanceName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="l1 (default), l2, hamming, discrete, version_space or module:attribute.",
    ),
]
CegisRule = Annotated[
    str | None, Option("--rule", metavar="NAME", help="For the model cegis: a rule, as in synth.")
]
CLASS_HELP = f"A CSV file of concepts, or one of {', '.join(CLASSES)}."


def command(
    name: Annotated[str, Argument(metavar="CLASS", help=CLASS_HELP)],
    m: Variables = None,
    param: Parameters = None,
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help=", ".join(QUERY_MODELS + DIMENSIONS) + "."),
    ] = None,
    blind: Blind = False,
    distance: DistanceName = None,
    rule: CegisRule = None,
    ties: flags.Ties = None,
    weights: flags.Weights = None,
    anchor: flags.Anchor = None,
    epsilon: Annotated[
        float, Option(metavar="E", help="Stop once the concepts left differ on this share at most.")
    ] = 0.0,
    strategy: Annotated[
        str | None, Option(metavar="FILE", help="Write an optimal strategy as JSON.")
    ] = None,
    tree: Annotated[bool, Option("--tree", help="Print an optimal strategy.")] = False,
    timeout: flags.Timeout = 60.0,
    as_json: flags.Json = False,
) -> None:
    """Compute the best learner's worst-case number of queries, or a dimension of the class.

    CEGIS models count the answers before acceptance. If time runs out, the result is a pair of
    bounds and the exit code is 3.
    """
    clock, concepts = flags.Clock(timeout), load_class(name, m, param)
    chosen = flags.rule_from_flags(rule, ties, weights, None)
    if model is None and chosen is None:
        raise InputError(f"give --rule, or --model: {', '.join(QUERY_MODELS + DIMENSIONS)}")
    if chosen is not None:
        require_weighted_inputs(chosen, tuple(concepts.domain.inputs or ()))
    refuse_overwriting(strategy, name)
    model = model or "cegis"
    found = complexity(
        concepts,
        model,
        rule=chosen,
        aware=not blind,
        anchor=anchor,
        distance=distance,
        epsilon=epsilon,
        strategy=tree or strategy is not None,
        timeout=clock.remaining(),
    )
    unfinished = (tree or strategy is not None) and found.strategy is None
    if unfinished:
        flags.warn(["a limit was reached before the strategy was complete"])
    elif strategy is not None:
        write_atomically(strategy, json.dumps(found.strategy) + "\n")
    if as_json:
        record: dict[str, Any] = {"version": 1, "size": found.size, "value": found.value}
        record |= {"lower": found.lower, "upper": found.upper, "model": model, "aware": not blind}
        print(json.dumps(record | ({"strategy": found.strategy} if tree else {})))
    else:
        print(f"{found.size} concepts on {len(concepts.domain)} points")
        print(f"{model}{', blind' if blind else ''}: {_value(found)}")
        if tree and found.strategy:
            for line in strategy_lines(found.strategy):
                print(line)
    if found.value is None or unfinished:
        raise Exit(UNDECIDED)


def _value(found: Complexity) -> str:
    if found.value is None:
        return f"from {found.lower} to {found.upper} (a limit was reached)"
    return str(found.value)


def load_class(name: str, m: int | None, pairs: list[str] | None) -> ConceptClass:
    if name in CLASSES or (name.isidentifier() and not os.path.isfile(name)):
        return concept_class(name, m, **parse_parameters(pairs))
    if m is not None or pairs:
        raise InputError("-m and --param go with a built-in class, not with a file")
    return read_concepts(name)


def parse_parameters(pairs: list[str] | None) -> dict[str, int]:
    parameters: dict[str, int] = {}
    for pair in (part for given in pairs or () for part in given.replace(";", ",").split(",")):
        key, _, value = map(str.strip, pair.partition("="))
        if not (key.isidentifier() and value.isdecimal() and len(value) < 10):
            raise InputError(f"--param takes KEY=WHOLE_NUMBER, not {pair!r}")
        if key == "m" or key in parameters:
            raise InputError("give m as -m M" if key == "m" else f"{key} is given twice")
        parameters[key] = int(value)
    return parameters
