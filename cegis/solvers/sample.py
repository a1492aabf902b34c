"""Labelled points, held explicitly."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from cegis.logic.points import ones_of
from cegis.logic.programs import Program
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.table import Table


@frozen(eq=False)
class Sample:
    """Two disjoint sets of a table's points. Its other points may take either value."""

    table: Table
    ones: int
    zeros: int

    @classmethod
    def of(
        cls, inputs: Sequence[str], labels: Mapping[int, bool], budget: Budget = UNLIMITED
    ) -> "Sample":
        table = Table(inputs, budget, labels)
        digits = "".join("01"[labels[point]] for point in reversed(table.rows or ()))
        ones = int(digits or "0", 2)
        return cls(table, ones, table.full ^ ones)

    def inverted(self) -> "Sample":
        return Sample(self.table, self.zeros, self.ones)

    def points(self, bits: int) -> list[int]:
        return [self.table.point(index) for index in ones_of(bits)]

    def labels(self) -> dict[int, bool]:
        ones, zeros = self.points(self.ones), self.points(self.zeros)
        return dict.fromkeys(ones, True) | dict.fromkeys(zeros, False)

    def errors(self, program: Program) -> int:
        """The labelled points that the program gets wrong."""
        bits = self.table.bits(program.formula)
        return (bits & self.zeros) | (self.ones ^ (self.ones & bits))
