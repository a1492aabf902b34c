"""Sets of points that stay formulas, for a SAT solver to decide.

Few boxes over many fields can make a decision diagram explode, though each question about them is
easy. Here a set operation costs nothing, and the cost is in asking whether a set is empty.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from cegis.logic.formula import FALSE, TRUE, Formula, all_of
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.diagram import MAX_NODES, Diagram, Space, TooManyNodes

T = TypeVar("T")
_LEAST_NODES = 1 << 19  # filled within a second
_NODES_A_BOX = 1000  # a diagram that needs more is exploding


class SatSet:
    """A set of a `SatSpace`."""

    __slots__ = ("formula", "space")

    def __init__(self, space: "SatSpace", formula: Formula) -> None:
        self.space, self.formula = space, formula

    def __and__(self, other: "SatSet") -> "SatSet":
        return SatSet(self.space, self.formula & other.formula)

    def __or__(self, other: "SatSet") -> "SatSet":
        return SatSet(self.space, self.formula | other.formula)

    def __xor__(self, other: "SatSet") -> "SatSet":
        left, right = self.formula, other.formula
        if right.op == "and" and len(right.args) == 2 and left is right.args[0]:
            return SatSet(self.space, left & ~right.args[1])  # a difference propagates better
        return SatSet(self.space, left ^ right)

    def __bool__(self) -> bool:
        return self.formula is not FALSE and self.space.engine.find(self.formula) is not None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SatSet) and not self ^ other

    __hash__ = None  # type: ignore[assignment]


class SatSpace:
    """It can stand where a `Diagram` does, but cannot count points."""

    def __init__(self, inputs: Sequence[str], budget: Budget = UNLIMITED) -> None:
        from cegis.solvers.sat_engine import SatEngine

        self.budget, self.engine = budget, SatEngine(inputs, budget)
        self.full = SatSet(self, TRUE)

    def bits(self, *sets: Formula) -> SatSet:
        return SatSet(self, all_of(sets))

    def single(self, point: int) -> SatSet:
        places = enumerate(reversed(self.engine.variables))
        return self.bits(*(arg if point >> place & 1 else ~arg for place, arg in places))

    def lowest(self, bits: SatSet) -> int | None:
        return self.engine.first(bits.formula)

    def tidy(self) -> None:
        self.engine.tidy()


def on_some_space(
    inputs: Sequence[str], work: Callable[[Space], T], budget: Budget = UNLIMITED, *, boxes: int
) -> T:
    """Do the work on a diagram, or if that outgrows its `boxes`, again with a SAT solver."""
    try:
        return work(Diagram(inputs, budget, min(_LEAST_NODES + _NODES_A_BOX * boxes, MAX_NODES)))
    except TooManyNodes:
        return work(SatSpace(inputs, budget))
