"""The questions that every back end answers about sets of points, given as formulas."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random

from cegis.logic.bitsets import evaluate
from cegis.logic.formula import Formula, at_most, variables
from cegis.logic.points import EVERYWHERE, Cube, to_values
from cegis.runtime.budget import UNLIMITED, Budget


class Engine(ABC):
    """Searches raise `Stopped` when `budget` runs out; None always means "proved empty"."""

    def __init__(self, inputs: Sequence[str], budget: Budget = UNLIMITED) -> None:
        self.inputs = tuple(inputs)
        self.size = len(inputs)
        self.variables = variables(inputs)
        self.budget = budget

    @abstractmethod
    def find(self, *sets: Formula, fixed: Cube = EVERYWHERE) -> int | None:
        """Any point of the cube `fixed` that lies in all the sets."""

    def contain(self, sets: Sequence[Formula], point: int) -> list[bool]:
        """For each set, whether the point lies in it."""
        return [bool(value) for value in evaluate(sets, to_values(point, self.inputs))]

    def first(
        self, *sets: Formula, wanted: int = 0, order: Sequence[int] | None = None
    ) -> int | None:
        """The point that keeps each bit of `wanted` if it can, taking bit positions in `order`.

        The defaults give the smallest point. The result does not depend on the back end.
        """
        best, mask = self.find(*sets), 0
        if best is None:
            return None
        for position in reversed(range(self.size)) if order is None else order:
            bit = 1 << position
            mask |= bit
            if (best ^ wanted) & bit:
                other = self.find(*sets, fixed=Cube(mask, (best ^ bit) & mask))
                best = best if other is None else other
        return best

    def scatter(self, *sets: Formula, rng: Random) -> int | None:
        """A random point's bits, kept in random order for as long as the sets allow."""
        order = rng.sample(range(self.size), self.size)
        return self.first(*sets, wanted=rng.getrandbits(self.size), order=order)

    def draw(self, *sets: Formula, rng: Random) -> int | None:
        """A random point: uniform where sets are explicit, `scatter` elsewhere."""
        return self.scatter(*sets, rng=rng)

    def nearest(
        self, *sets: Formula, anchor: int, weights: Sequence[int], rng: Random | None = None
    ) -> int | None:
        """A point nearest to the anchor: the smallest such or, given `rng`, a drawn one."""
        best = self.find(*sets)
        if best is None:
            return None
        flips = flipped_inputs(self.variables, anchor)
        low, high = 0, distance(best, anchor, weights)
        while low < high:
            middle = (low + high) // 2
            closer = self.find(*sets, at_most(middle, flips, weights))
            if closer is None:
                low = middle + 1
            else:
                high = distance(closer, anchor, weights)
        sets = (*sets, at_most(high, flips, weights))
        return self.first(*sets) if rng is None else self.draw(*sets, rng=rng)

    def grow(self, cube: Cube, avoid: Formula, order: Sequence[int]) -> Cube:
        """Drop literals, by bit position in `order`, while the cube stays clear of `avoid`."""
        for position in order:
            if cube.mask >> position & 1:
                mask = cube.mask ^ 1 << position
                if self.find(avoid, fixed=Cube(mask, cube.value & mask)) is None:
                    cube = Cube(mask, cube.value & mask)
        return cube

    def tidy(self) -> None:  # noqa: B027 (optional hook)
        """Call between queries: an engine may drop what earlier candidates left behind."""


def flipped_inputs(args: Sequence[Formula], anchor: int) -> list[Formula]:
    """For each input, the set of points that differ from the anchor there."""
    last = len(args) - 1
    return [~arg if anchor >> (last - index) & 1 else arg for index, arg in enumerate(args)]


def distance(point: int, anchor: int, weights: Sequence[int]) -> int:
    differing = point ^ anchor
    return sum(w for position, w in enumerate(reversed(weights)) if differing >> position & 1)
