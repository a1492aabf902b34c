"""A logged synthesis, round by round: what each answer certified, and what was known after it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from cegis.core.answers import Answer
from cegis.core.history import History
from cegis.core.questions import Problem, Round
from cegis.core.rules.builtin import AnyMismatch
from cegis.runtime.errors import OracleError
from cegis.solvers.diagram import Space
from cegis.solvers.point_set import formula_of


class RoundSets(NamedTuple):
    """Sets of care points in `space`: the bits of a table or, over wide fields, a diagram."""

    space: Space
    guess: dict[int, Any]  # where the candidate gives each code; empty for a relation
    certified: Any
    counterexample: Any
    known: Any  # to the synthesizer, after this answer
    values: dict[int, Any]  # the certified or known points at which the target has each code


def sets_of(rounds: Iterable[Round[Answer]], problem: Problem, blind: bool) -> Iterator[RoundSets]:
    """Nothing for a wide problem over bits. A relation's regions fix no values: none is known."""
    learner, aware = (History(problem, AnyMismatch(), blind=mode) for mode in (blind, False))
    space, care = learner.knowledge.space, formula_of(problem.care)
    if space is None:
        return
    nothing = space.full ^ space.full
    for round in rounds:
        assert round.region is not None
        guess = {}
        if problem.is_function:
            cases = round.question.programs[problem.outputs[0]].cases
            guess = {code: space.bits(where, care) for code, where in cases.items()}
            with suppress(OracleError):  # a log may hold anything
                learner.record(round)
                aware.record(round)
        point = nothing if round.point is None else space.single(round.point)
        known = reduce(or_, learner.knowledge.by_code.values(), nothing)
        certified = space.bits(round.region.bound, care)
        yield RoundSets(space, guess, certified, point, known, dict(aware.knowledge.by_code))
