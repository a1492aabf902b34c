"""Textbook synthesizers, for asking whether a result about rules holds for any learner.

They are written as a user's would be, and are slow beside the default. With a version space
of N members, halving needs at most log2(N) counterexamples wherever the class can express the
majority vote (Littlestone, "Learning quickly when irrelevant attributes abound", 1988).
"""

from itertools import islice
from random import Random
from typing import Any

from cegis.core.history import History
from cegis.core.synthesizer import Synthesizer
from cegis.logic.formula import at_most
from cegis.logic.programs import Program
from cegis.runtime.errors import InputError

_MAX_MEMBERS = 20_000  # listing them takes about a second
_MAX_VOTED_POINTS = 4096  # the vote is read off, and fitted, point by point


class _Listing(Synthesizer):
    """Works on the version space where the class is small enough to list."""

    _is_listed: bool | None = None

    def version_space(self, history: History) -> list[Program] | None:
        if self._is_listed is None:
            self._is_listed = _is_small(history)
        return history.version_space if self._is_listed else None


def _is_small(history: History) -> bool:
    kind = history.program_class
    if hasattr(kind, "width") and kind.max_size is None and len(history.inputs) > 3:
        return False  # terms without a bound: four inputs already have 65,536 functions
    try:
        for listed, _ in enumerate(islice(kind.members(), _MAX_MEMBERS + 1), 1):
            history.budget.check()
            if listed > _MAX_MEMBERS:
                return False
    except InputError:
        return False
    return True


class Consistent(_Listing):
    """A random member that fits what is known: uniform where the class is listed.

    Elsewhere it is the class's fit to what is known and to a few points labelled by a coin.
    """

    name = "consistent"

    def propose(self, history: History) -> Program | None:
        rng = Random(f"consistent {history.seed}")
        if (standing := self.version_space(history)) is not None:
            return rng.choice(standing) if standing else None
        guesses, codes = {}, history.problem.type_of(history.problem.outputs[0]).count
        while rng.random() < 0.5:  # half the time none, so that a run ends when enough is known
            point = history.signature.random_point(rng)
            if point in history.care and history.knowledge.value_at(point) is None:
                guesses[point] = rng.random() < 0.5 if codes == 2 else rng.randrange(codes)
        return (guesses and _fit(history, guesses)) or _fit(history, {})


def _fit(history: History, guesses: dict[int, Any]) -> Program | None:
    kind, examples = history.program_class, guesses | history.knowledge.examples
    while program := kind.fit(examples, kind.max_size):
        history.budget.check()
        if (point := history.knowledge.refute(program)) is None:
            return program
        examples[point] = history.knowledge.value_at(point)
    return None


class Occam(_Listing):
    """A smallest member that fits what is known."""

    name = "occam"
    _size = 0  # nothing smaller fits, and more knowledge cannot change that

    def propose(self, history: History) -> Program | None:
        if (standing := self.version_space(history)) is not None:
            return min(standing, key=lambda member: (member.size, member.literals), default=None)
        kind, known = history.program_class, history.knowledge
        if (some := kind.consistent(known, history.budget, kind.max_size)) is None:
            return None
        while self._size < some.size:
            if smaller := kind.consistent(known, history.budget, self._size):
                return smaller
            self._size += 1
        return some


class Halving(_Listing):
    """The version space's majority vote, or the member nearest to it if the class lacks the vote.

    A counterexample to the vote removes at least half of the version space.
    """

    name = "halving"
    _points: list[int] | None = None

    def propose(self, history: History) -> Program | None:
        standing, kind, care = self.version_space(history), history.program_class, history.care
        if standing is None or (care.count() or 1 << len(history.inputs)) > _MAX_VOTED_POINTS:
            raise InputError(
                f"halving lists the class, so it needs one of at most {_MAX_MEMBERS:,} members, "
                f"on at most {_MAX_VOTED_POINTS:,} points; bound it with --width and --max-size"
            )
        if len(standing) <= 2:  # either of two is a vote, with its ties broken
            return next(iter(standing), None)
        vote = ~at_most(len(standing) // 2, [member.formula for member in standing])
        ones, self._points = care & vote, self._points or list(care)
        fitted = kind.fit({point: point in ones for point in self._points}, kind.max_size)
        return fitted or min(standing, key=lambda m: (care & (m.formula ^ vote)).count() or 0)
