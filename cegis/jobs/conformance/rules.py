"""A check that a rule's author can run."""

import warnings
from collections.abc import Sequence
from itertools import product
from random import Random

from cegis.core.rules.registry import get_rule
from cegis.core.rules.rule import Query, Rule, admitted_region, better_region, depends_on_history
from cegis.core.rules.search import best_point
from cegis.jobs.run.session import Session
from cegis.logic.formula import cover
from cegis.logic.points import Cube, ones_of, to_bits
from cegis.logic.programs import DNF
from cegis.oracles.coerce import as_spec
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import is_builtin
from cegis.solvers.choose import engine_for
from cegis.solvers.table import Table

_MAX_INPUTS = 8  # transitivity is tested on all triples of points
_TRIALS = 6  # random sets of mismatches; a faulty search shows on nearly every one


def check_rule(rule: str | Rule, *, inputs: Sequence[str] = ("a", "b", "c", "d")) -> None:
    """Raise AssertionError, with a witness, unless the rule is well formed over these inputs.

    By brute force at several anchors and radii: regions depend on the query alone, `better` is a
    strict partial order, an unlimited query admits everything, and every back end returns a
    point that nothing admitted beats. What `for_round` gives is checked so in small syntheses.
    A rule that certifies nothing gets a warning.
    """
    names, chosen, rng = check_inputs(inputs), get_rule(rule), Random(0)
    size = len(names)
    anchors = [0, (1 << size) - 1, rng.getrandbits(size)] if chosen.uses_anchor else [0]
    radii = [None, 0, 1, size // 2] if chosen.uses_anchor or chosen.uses_radius else [None]
    cases = [(chosen, Query(names, anchor, radius)) for anchor, radius in product(anchors, radii)]
    if depends_on_history(chosen):
        cases, again = _cases_in_runs(chosen, names), _cases_in_runs(chosen, names)
        if [_regions(*case) for case in cases] != [_regions(*case) for case in again]:
            raise AssertionError(f"rule {chosen.name}: for_round() differs on the same history")
    regions = [_regions(*case) for case in cases]
    for (pure, query), first in zip(cases, regions, strict=True):
        fault = _fault(pure, query, rng)
        if _regions(pure, query) != first:
            fault = "its regions differ from one call to the next; state belongs in for_round()"
        if fault is not None:
            where = f"anchor {to_bits(query.anchor, size)}, radius {query.radius}"
            raise AssertionError(f"rule {chosen.name}: {fault} ({where})")
    everything = (1 << (1 << size)) - 1
    if not is_builtin(chosen) and all(a == everything and not any(b) for a, b in regions):
        warnings.warn(f"rule {chosen.name} certifies no point, so it saves no query", stacklevel=2)


def check_inputs(inputs: Sequence[str]) -> tuple[str, ...]:
    if not 0 < len(set(inputs)) == len(inputs) <= _MAX_INPUTS:
        raise InputError(f"a check takes 1 to {_MAX_INPUTS} distinct inputs")
    if any(":" in name for name in inputs):
        raise InputError("a check takes the names of bits, such as a,b,c, and no typed fields")
    return tuple(inputs)


def _cases_in_runs(rule: Rule, inputs: tuple[str, ...]) -> list[tuple[Rule, Query]]:
    """The first rounds of a few syntheses, in a class that is small enough to list."""
    rng, size, cases = Random(0), len(inputs), []
    for _ in range(_TRIALS // 2):
        bits = [1 << position for position in rng.sample(range(size), min(size, 2))]
        target = DNF(inputs, tuple(Cube(bit, bit * rng.getrandbits(1)) for bit in bits))
        oracle = SpecOracle(as_spec(target))
        session = Session(
            oracle=oracle, rule=rule, width=1, max_size=2, minimize=False, max_queries=4
        )
        while (question := session.ask()) is not None:
            cases.append((question.rule, question.query))
            session.tell(oracle.ask(question))
    return cases


def _regions(rule: Rule, query: Query) -> tuple[int, list[int]]:
    table = Table(query.inputs)
    better = [table.bits(better_region(rule, query, point)) for point in range(table.length)]
    return table.bits(admitted_region(rule, query)), better


def _fault(rule: Rule, query: Query, rng: Random) -> str | None:
    table, size = Table(query.inputs), len(query.inputs)
    admitted, better = _regions(rule, query)
    if query.radius is None and admitted != table.full:
        missing = to_bits(next(ones_of(table.full ^ admitted)), size)
        return f"even an unlimited query does not admit {missing}, so no run could end verified"
    for point, beaten_by in enumerate(better):
        if beaten_by >> point & 1:
            return f"{to_bits(point, size)} is better than itself"
        for other in ones_of(beaten_by):
            for third in ones_of(better[other] & ~beaten_by):
                a, b, c = (to_bits(p, size) for p in (third, other, point))
                return (
                    f"better() is not transitive: {a} beats {b} and {b} beats {c}, but {a} does not"
                )
    for backend in ("table", "sat", "z3"):
        engine = engine_for(query.inputs, backend=backend)
        for _ in range(_TRIALS):
            wrong = rng.getrandbits(table.length) & rng.getrandbits(table.length)
            among = cover(query.variables, [Cube.of_point(p, size) for p in ones_of(wrong)])
            best = [p for p in ones_of(wrong & admitted) if not better[p] & wrong & admitted]
            found = best_point(rule, query, engine, among, rng).point
            rule.distance(query, found or 0)  # as a verifier does, so that any state in it shows
            if found not in best and (best or found is not None):
                return f"the {backend} back end returned a point that is not best"
    return None
