"""A truth table over some of the inputs, with the others held at the values of a base point."""

from collections.abc import Iterable, Sequence
from functools import cache

from cegis.logic.formula import Formula, variables
from cegis.logic.points import Cube, ones_of, to_values
from cegis.runtime.budget import Budget
from cegis.solvers.table import Table


class Subcube(Table):
    """Takes formulas over all the inputs. Its own points and cubes are over those of `free`."""

    def __init__(self, inputs: Sequence[str], free: int, base: int, budget: Budget) -> None:
        self.free, self._base = free, base
        positions = list(ones_of(free))
        super().__init__([inputs[-1 - position] for position in reversed(positions)], budget)
        held = {name: self.full * bit for name, bit in to_values(base, inputs).items()}
        self._column_of = held | self._column_of
        self._all_variables = variables(inputs)
        place = {position: at for at, position in enumerate(positions)}
        self.project = cache(lambda bits: sum(1 << place[p] for p in ones_of(bits & free)))
        self._spread = cache(lambda bits: sum(1 << positions[at] for at in ones_of(bits)))

    def holds(self, point: int) -> bool:
        """Whether a point over all the inputs lies in the subcube."""
        return not (point ^ self._base) & ~self.free

    def lift(self, cube: Cube) -> Cube:
        """One of its own cubes, over all the inputs."""
        return Cube(self._spread(cube.mask), self._spread(cube.value))

    def _own_cubes(self, node: Formula) -> Iterable[Cube] | None:
        if node.args != self._all_variables:
            return super()._own_cubes(node)
        base, held, project = self._base, ~self.free, self.project
        return [Cube(project(m), project(v)) for m, v in node.data if not (v ^ base) & m & held]
