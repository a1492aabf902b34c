"""Prove that a cover needs so many terms, without listing the primes.

The independent-set bound: 1s of which no two fit in one term need a term each. Past that, a SAT
solver refutes one size after another on a growing set of points.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from cegis.logic.points import Cube
from cegis.solvers.sat import Sat, Undecided
from cegis.synthesis.minimize.effort import Effort, TooLarge
from cegis.synthesis.minimize.functions import Function
from cegis.synthesis.minimize.templates import DnfTemplate

_MAX_TEMPLATE_CELLS = 5_000_000  # terms times inputs times points
_SLICE_CONFLICTS = 1000  # between charges to the effort: one slice of the solver


class One(NamedTuple):
    output: int
    point: int
    sensitive: int  # as `Function.sensitive` gives it


def independent_set(
    functions: Sequence[Function], candidates: Iterable[tuple[int, int]], effort: Effort
) -> list[One]:
    """Some of the (output, one) pairs, no two of which fit in one term."""
    every = (1 << functions[0].size) - 1
    found: list[One] = []
    with suppress(TooLarge):
        for output, point in candidates:
            function = functions[output]
            effort.spend(4 * function.steps + len(found) // 8)
            sensitive = function.sensitive(point)
            for other in found:
                if (point ^ other.point) & (sensitive | other.sensitive):
                    continue
                effort.spend(function.steps)
                both = Cube(every ^ point ^ other.point, point & other.point)
                if function.admits(both) and functions[other.output].admits(both):
                    break
            else:
                found.append(One(output, point, sensitive))
    return found


def forced_literals(function: Function, one: One) -> int:
    """How many literals every term that covers this one must have."""
    return one.sensitive.bit_count() or int(not function.admits(Cube(0, 0)))


class TemplateSearch:
    """Decides whether so many terms suffice, by SAT on the points that guesses got wrong."""

    def __init__(
        self, function: Function, terms: int, width: int | None, labels: dict[int, bool]
    ) -> None:
        """`labels` are points to start from. New ones are added to it, for the next search."""
        self.terms = terms
        self._function, self._labels, self._rng = function, labels, Random(0)
        self._sat = Sat(function.budget)
        self._template = DnfTemplate(self._sat, function.size, terms, width)
        for point, label in list(labels.items()):
            self._learn(point, label)

    @staticmethod
    def suits(function: Function, terms: int, points: int, steps: int) -> bool:
        """Whether the encoding fits in memory, and in that much effort."""
        cells = terms * function.size * (points + 10)
        return cells <= min(steps, _MAX_TEMPLATE_CELLS)

    def _learn(self, point: int, label: bool) -> None:
        self._labels[point] = label
        value = self._template.value(point)
        self._sat.add([value if label else -value])

    def decide(self, effort: Effort) -> tuple[Cube, ...] | None:
        """A cover, or None if there is none. After `TooLarge` it can be asked again."""
        function = self._function
        while self.suits(function, self.terms, len(self._labels), _MAX_TEMPLATE_CELLS):
            variables = self._sat.variables
            try:
                if not self._sat.solve(conflicts=_SLICE_CONFLICTS):
                    return None
            except Undecided:
                effort.spend(_SLICE_CONFLICTS * (30 + variables // 100))
                continue
            cubes = self._template.cubes(self._sat.model())
            wrong = {function.spilled(cube, self._rng): False for cube in cubes}
            wrong[function.missed(cubes, self._rng)] = True
            if wrong.keys() == {None}:
                return cubes
            for point, label in wrong.items():
                if point is not None:
                    self._learn(point, label)
            effort.spend(2 * variables + 2 * self.terms * function.size * len(wrong))
        raise TooLarge
