"""Turn labelled points into a goal, in a space that suits them.

A space of all inputs allows proofs. One of a few inputs that tell the 1s from the 0s only finds
derivations, but far sooner.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from cegis.logic.bitsets import evaluate
from cegis.logic.formula import Formula, support
from cegis.runtime.budget import Budget
from cegis.solvers.sample import Sample
from cegis.synthesis.classes.grammar.bounds import Bounds
from cegis.synthesis.classes.grammar.productions import Node, Productions
from cegis.synthesis.classes.grammar.search import FIRST_STEPS, Search
from cegis.synthesis.classes.grammar.space import Goal, Space
from cegis.synthesis.minimize.effort import Effort, TooLarge

MAX_CUBE_INPUTS = 16  # for a cube over some of the inputs
_ALWAYS_CUBE_INPUTS = 12  # up to here, a whole truth table costs what a few rows do
_KEPT_CUBES = 4  # the inputs that matter change slowly, and each cube holds a bank


class Spaces:
    """Keeps the searches of recent cubes, with their banks."""

    def __init__(self, productions: Productions) -> None:
        self._productions, self._bounds = productions, Bounds(productions)
        self._cubes: dict[tuple[int, ...], Search] = {}

    def cube(self, inputs: Sequence[int], budget: Budget) -> Search:
        key = tuple(inputs)
        search = self._cubes.pop(key, None)
        search = search or Search(Space.cube(self._productions, key), self._bounds, budget)
        if len(self._cubes) == _KEPT_CUBES:
            del self._cubes[next(iter(self._cubes))]
        self._cubes[key] = search
        return search

    def whole(self, sample: Sample, budget: Budget) -> tuple[Search, Goal]:
        """With every input: a failure here is a proof."""
        table = sample.table
        if table.rows is None:
            return self.cube(range(table.size), budget), (sample.ones, sample.zeros)
        if table.size <= _ALWAYS_CUBE_INPUTS:
            return self.projected(sample, range(table.size), budget)
        space = Space(self._productions, dict(enumerate(table.columns)), table.length)
        return Search(space, self._bounds, budget), (sample.ones, sample.zeros)

    def projected(
        self, sample: Sample, inputs: Sequence[int], budget: Budget
    ) -> tuple[Search, Goal]:
        """Listed points in the cube of some inputs, which tell the ones from the zeros."""
        last = sample.table.size - 1
        sides = []
        for side in (sample.ones, sample.zeros):
            places = sample.points(side)
            if len(inputs) <= last:
                places = [
                    sum((point >> last - index & 1) << at for at, index in enumerate(inputs[::-1]))
                    for point in places
                ]
            sides.append(sum(1 << place for place in set(places)))
        return self.cube(inputs, budget), (sides[0], sides[1])

    def guess(self, sample: Sample, limit: float, effort: Effort) -> Node:
        """The smallest find of the quick methods."""
        search, goal = self.whole(sample, effort.budget)
        found = search.guesses(goal, limit, effort)
        if not search.space.axes:
            with suppress(TooLarge):
                inputs = _telling_inputs(sample, effort)
                effort.spend(0 if tuple(inputs) in self._cubes else FIRST_STEPS // 8)
                search, goal = self.projected(sample, inputs, effort.budget)
                found += search.guesses(goal, limit, effort)
        if not found:
            raise TooLarge
        return min(found, key=lambda node: node.size)

    def floor(self, inputs: Iterable[str]) -> float:
        """No smaller derivation holds all these inputs."""
        return self._bounds[self._productions.mask_of(inputs)][0]

    def of_formula(self, formula: Formula, care: Formula, budget: Budget) -> tuple[Search, Goal]:
        """In the cube of the formula's own inputs. A care set that needs others is ignored."""
        names, own = self._productions.inputs, support(formula)
        if len(own) > MAX_CUBE_INPUTS:
            raise TooLarge
        search = self.cube([index for index, name in enumerate(names) if name in own], budget)
        columns, full = {names[i]: c for i, c in search.space.columns.items()}, search.space.full
        (ones,) = evaluate([formula], columns, full)
        cared = evaluate([care], columns, full)[0] if support(care) <= own else full
        return search, (ones & cared, cared & ~ones)


def _telling_inputs(sample: Sample, effort: Effort) -> list[int]:
    """Few inputs on which no listed 1 agrees with a listed 0, chosen greedily."""
    columns, chosen = sample.table.columns, list[int]()
    mixed = [(sample.ones, sample.zeros)] if sample.ones and sample.zeros else []

    def separated(column: int) -> int:
        total = 0
        for ones, zeros in mixed:
            a, b = (ones & column).bit_count(), (zeros & column).bit_count()
            total += a * (zeros.bit_count() - b) + b * (ones.bit_count() - a)
        return total

    while mixed:
        effort.spend(len(columns) * len(mixed) * (1 + sample.table.length // 2048))
        if len(chosen) == _ALWAYS_CUBE_INPUTS:
            raise TooLarge
        chosen.append(max(range(len(columns)), key=lambda index: separated(columns[index])))
        column = columns[chosen[-1]]
        halves = [(o & side, z & side) for o, z in mixed for side in (column, ~column)]
        mixed = [(ones, zeros) for ones, zeros in halves if ones and zeros]
    return sorted(chosen)
