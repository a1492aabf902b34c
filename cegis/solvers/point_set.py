"""A set of care points that answers questions, and does not show how the care set was written.

A PLA's care set is written `on | off`, so whoever saw that formula could read the target off it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cache, partial
from typing import Any

from cegis.logic.counting import count_if_easy
from cegis.logic.fields import Signature, as_signature
from cegis.logic.formula import FALSE, TRUE, Formula, below, variables
from cegis.logic.points import PointLike
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.choose import engine_for
from cegis.solvers.diagram import Diagram, TooManyNodes
from cegis.solvers.diagram_search import suits_diagram
from cegis.solvers.table import Table


class PointSet:
    """The care points at which the formula `bound` holds. `points & formula` narrows it."""

    def __init__(
        self, inputs: Sequence[str] | Signature, care: Formula = TRUE, bound: Formula = TRUE
    ) -> None:
        self.signature = as_signature(inputs)
        self.inputs, self._care = self.signature.bits, care
        self._bound: Formula | Callable[[], Formula] = bound
        self._engine = cache(partial(engine_for, self.inputs, care))  # shared with narrower sets
        self._diagram = cache(partial(Diagram, self.inputs))

    @property
    def bound(self) -> Formula:
        if not isinstance(self._bound, Formula):
            self._bound = self._bound()
        return self._bound

    def __and__(self, formula: Formula) -> "PointSet":
        narrower = copy(self)
        narrower._bound = self.bound & formula
        return narrower

    def where(self, formula: Callable[[], Formula]) -> "PointSet":
        """Like `&`, for a formula that is built only if somebody asks."""
        narrower = copy(self)
        narrower._bound = lambda: self.bound & formula()
        return narrower

    def adopt(self, region: "PointSet") -> "PointSet":
        """Another's region as a part of this set, which learns its care set if it has none."""
        if self._care is not self.signature.valid or region._care is TRUE:
            return self & region.bound
        same = region.inputs == self.inputs
        return region if same else PointSet(self.signature, region._care, region.bound)

    def __contains__(self, point: PointLike) -> bool:
        engine = self._engine()
        engine.budget = UNLIMITED
        return all(engine.contain([self.bound, self._care], self.signature.point(point)))

    def __bool__(self) -> bool:
        return self.first() is not None

    def __iter__(self) -> Iterator[int]:
        """In binary order."""
        args, point = variables(self.inputs), self.first()
        while point is not None:
            yield point
            point = (self & ~below(args, point + 1)).first()

    def first(self, budget: Budget = UNLIMITED) -> int | None:
        """The smallest point, or None if the set is empty."""
        if self.bound is FALSE:
            return None
        engine = self._engine()
        engine.budget = budget
        engine.tidy()
        return engine.first(self.bound, self._care)

    def count(self) -> int | None:
        """None where counting would be dear, which is mostly above 18 plain bits."""
        engine = self._engine()
        if isinstance(engine, Table):
            engine.budget = UNLIMITED
            engine.tidy()
            return engine.bits(self.bound, self._care).bit_count()
        if not self.signature.is_bits and suits_diagram(self.bound):
            with suppress(TooManyNodes):
                return int(self._diagram().bits(self.bound, self._care).bit_count())
        return count_if_easy(self.bound & self._care, len(self.inputs))

    def __copy__(self) -> "PointSet":
        twin = object.__new__(PointSet)
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return PointSet, (self.signature, self._care, self.bound)

    def __repr__(self) -> str:
        return f"<PointSet over {len(self.inputs)} inputs>"


def formula_of(points: PointSet, within: PointSet | None = None) -> Formula:
    """For engines, never for synthesizers. It may also hold points that are not `within`."""
    same_care = within is not None and within._care is points._care
    return points.bound if same_care else points.bound & points._care
