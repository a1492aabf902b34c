"""The one place that works out what is known of a function: examples, and regions beside them.

How it is held depends on the width and the care set, never on whether there are regions.

>>> from cegis.logic.formula import var
>>> from cegis.logic.programs import DNF
>>> knowledge = Knowledge(PointSet(("a", "b")))
>>> knowledge.add_example(0b10, True)
>>> knowledge.certify(knowledge.care & ~var("a"), DNF(("a", "b"), ()))
>>> [knowledge.value_at(point) for point in range(4)]
[False, False, True, None]
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cegis.logic.bitsets import holds
from cegis.logic.formula import FALSE, TRUE, Formula, any_of, cover, substitute
from cegis.logic.points import EVERYWHERE, Cube
from cegis.logic.programs import Program
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.solvers.choose import engine_for, table_for
from cegis.solvers.diagram import Diagram, Space
from cegis.solvers.diagram_search import suits_diagram
from cegis.solvers.engine import Engine
from cegis.solvers.point_set import PointSet, formula_of
from cegis.solvers.sample import Sample
from cegis.solvers.subcube import Subcube
from cegis.solvers.table import Table


class _Region(NamedTuple):
    bound: Formula
    function: Formula  # which is right throughout


class Knowledge:
    """Examples are kept apart from regions, which rest on the oracle's keeping its rule.

    Where the care set fits a table, all of it is held explicitly; over fields, a decision diagram
    can stand for the table. Elsewhere regions stay formulas, and `sample` holds the examples plus
    the points that `refute` has drawn from them.
    No method gives out a formula, since that would show how the care set was written.
    """

    def __init__(
        self,
        care: PointSet,
        budget: Budget = UNLIMITED,
        table: Table | None = None,
        *,
        is_scattered: bool = False,
    ) -> None:
        self.inputs = care.inputs
        self.care = care
        self._care = formula_of(care)
        self._budget = budget
        self.engine = table or _engine_for(care, self._care, budget)
        # The engine again, if it can hold sets of points, and if it is a truth table.
        self.space: Space | None = self.engine if isinstance(self.engine, Table | Diagram) else None
        self.table = self.engine if isinstance(self.engine, Table) else None
        self.anchor = 0  # the point that the first counterexample was to be near
        self.is_scattered = is_scattered  # the examples are drawn at random, not from boundaries
        self.examples: dict[int, Any] = {}  # a bool, or the code of a value
        self.last_certified: Program | None = None  # what the newest region, if any, is about

        # The points that are known to have each value, as sets of `_view`. That is the space or,
        # where there is none, the subcube that is in focus.
        self._view: Space | None = self.space
        full: Any = 0 if self.space is None else self.space.full
        self.by_code: defaultdict[int, Any] = defaultdict(lambda: full ^ full)

        # Without a space, the regions stay formulas.
        self._regions: list[_Region] = []
        self._witnesses: dict[int, Any] = {}  # the examples, and points drawn from the regions
        self._formulas: dict[bool, Formula] = {}  # what `_known` has built

    @classmethod
    def of_target(cls, accepted: Program, care: PointSet, budget: Budget) -> "Knowledge":
        """An accepted program is right on the whole care set."""
        knowledge = cls(care, budget)
        knowledge.certify(care, accepted)
        return knowledge

    @property
    def engines(self) -> list[Engine | Space]:
        return [self.engine] if self._view is None else [self.engine, self._view]

    def add_example(self, point: int, value: Any) -> None:
        self.examples[point] = value
        self._witnesses[point] = value
        self._formulas.clear()
        view = self._view
        if isinstance(view, Subcube):
            if view.holds(point):
                self.by_code[value] |= 1 << view.project(point)
        elif view is not None:
            self.by_code[value] |= view.single(point)

    def certify(self, region: PointSet | None, program: Program) -> None:
        """Record that the program is right throughout the region."""
        self.last_certified = program
        bound = FALSE if region is None else formula_of(region, self.care)
        if bound is FALSE or (isinstance(self.space, Diagram) and not suits_diagram(bound)):
            return
        if self._view is not None:
            try:
                self._label(self._view, bound, program)
            except Stopped:  # to know less is sound, and the next step notices a deadline
                if region is self.care:  # but a target must be known whole
                    raise
        if self.space is None:
            # Regions mostly nest, and then the outer one says it all.
            while self._regions and self.engine.find(self._regions[-1].bound, ~bound) is None:
                self._regions.pop()
            self._regions.append(_Region(bound, program.formula))
            self._formulas.clear()

    def _label(self, view: Space, bound: Formula, program: Program) -> None:
        """Give each point within the bound the program's value: all of them, or none in time."""
        view.tidy()
        earlier_budget = view.budget
        view.budget = self._budget  # this can be slow, so it keeps a deadline that was lifted
        try:
            inside = view.bits(bound, self._care)
            grown = {
                code: self.by_code[code] | (inside & view.bits(where))
                for code, where in program.cases.items()
            }
        finally:
            view.budget = earlier_budget
        self.by_code.update(grown)

    def value_at(self, point: int) -> Any:
        """The target's value, if it is known."""
        if point in self.examples:
            return self.examples[point]
        if self.space is not None:
            single = self.space.single(point)
            return next((code for code, bits in self.by_code.items() if bits & single), None)
        for region, function in self._regions:
            if holds(region, point, self.inputs) and self.cares_for(point):
                return holds(function, point, self.inputs)
        return None

    @property
    def cares_for_all(self) -> bool:
        return self._care is TRUE

    def cares_for(self, point: int) -> bool:
        return self._care is TRUE or self.engine.contain([self._care], point)[0]

    def count(self) -> int | None:
        """The points whose value is known, unless they are held as formulas."""
        if self.space is None:
            return None
        return sum(points.bit_count() for points in self.by_code.values())

    def deduces(self) -> bool:
        """Whether anything may be known beyond the examples."""
        return bool(self._regions) or (self.count() or 0) > len(self.examples)

    def sample(self) -> Sample:
        """The known ones and zeros: all of them on a table, and otherwise those that are listed."""
        if self.table is not None:
            return Sample(self.table, self.by_code[True], self.by_code[False])
        return Sample.of(self.inputs, self._witnesses, self.engine.budget)

    def focus(self, free: int) -> Sample:
        """What is known where only the inputs of the mask `free` differ from the anchor."""
        view = self._view
        if not (isinstance(view, Subcube) and view.free == free):
            view = Subcube(self.inputs, free, self.anchor, self.engine.budget)
            self._hold_on(view)
        return Sample(view, self.by_code[True], self.by_code[False])

    def unfocus(self) -> None:
        self._view = self.space

    def tabulate(self) -> None:
        """Hold everything on a table of all points from now on, although that is a large one."""
        table = Table(self.inputs, self.engine.budget)
        self._hold_on(table)
        self.engine = self.table = self.space = table
        self._regions = []

    def _hold_on(self, table: Table) -> None:
        self.by_code.update({value: table.bits(self._known(value)) for value in (False, True)})
        self._view = table

    def care_bits(self, table: Table) -> int:
        return table.bits(self._care)

    def refute(self, program: Program, within: Formula = TRUE, near: int = 0) -> int | None:
        """The first point at which the program is known to be wrong, if any. It joins `sample`.

        On a diagram, the order may start at the point `near` instead of all zeros.
        """
        if self.space is not None:
            return self._first_error_on(self.space, program, within, near)
        self.engine.tidy()
        missed = self._known(True) & ~program.formula
        spurious = self._known(False) & program.formula
        point = self.engine.first(missed | spurious, within, wanted=self.anchor)
        if point is not None:
            self.witness(point, not program(point))
        return point

    def _first_error_on(
        self, space: Space, program: Program, within: Formula, near: int
    ) -> int | None:
        cases = program.cases
        inside = space.bits(within)
        firsts = []
        for code, known in self.by_code.items():
            right = known & space.bits(cases.get(code, FALSE))
            wrong = (known ^ right) & inside
            if isinstance(space, Diagram):
                point = space.lowest(wrong, wanted=near)
            else:
                point = space.lowest(wrong)
            if point is not None:
                firsts.append(point)
        return min(firsts, key=lambda point: point ^ near, default=None)

    def witness(self, point: int, value: bool) -> None:
        """Add a point of a region to the sample."""
        self._witnesses[point] = value

    def fit_with(self, fit: Callable[[Sample], Program | None]) -> Program | None:
        """Fit the sample, and again with more points for as long as a region refutes the result."""
        while (program := fit(self.sample())) is not None:
            if not self._sample_errors(program):
                break
        return program

    def _sample_errors(self, program: Program) -> bool:
        """Add points of the regions that refute the program to the sample, if there are any."""
        if isinstance(self.space, Diagram):
            point = self.refute(program)
            if point is not None:
                self.witness(point, bool(self.value_at(point)))
            return point is not None
        if not self._regions:
            return False
        before = len(self._witnesses)
        self.engine.tidy()
        for value, wrong in ((True, ~program.formula), (False, program.formula)):
            if (point := self.find(value, wrong)) is not None:
                self.witness(point, value)
        return len(self._witnesses) > before

    def find(self, value: bool, *sets: Formula, fixed: Cube = EVERYWHERE) -> int | None:
        """Without a table: a point of the sets that is known to have this value."""
        return self.engine.find(self._known(value), *sets, fixed=fixed)

    def first(self, value: bool, *sets: Formula) -> int | None:
        """Like `find`, for the smallest such point."""
        return self.engine.first(self._known(value), *sets)

    def grow(self, cube: Cube, value: bool, avoid: Formula, order: Sequence[int]) -> Cube:
        """Without a table: widen the cube, clear of `avoid` and of the known other value."""
        return self.engine.grow(cube, self._known(not value) | avoid, order)

    def care_cube(self, point: int) -> Cube:
        """A largest cube of care points around this one."""
        if self._care is TRUE:
            return EVERYWHERE
        size = len(self.inputs)
        return self.engine.grow(Cube.of_point(point, size), ~self._care, range(size))

    def _known(self, value: bool) -> Formula:
        """Without a space: the points that are known to have this value."""
        if value not in self._formulas:
            size = len(self.inputs)
            points = [point for point, label in self.examples.items() if label == value]
            listed = cover(self.engine.variables, [Cube.of_point(point, size) for point in points])
            deduced = any_of(
                bound & (function if value else ~function) for bound, function in self._regions
            )
            self._formulas[value] = (deduced & self._care) | listed
        return self._formulas[value]

    def depends_on(self, name: str, program: Program) -> bool:
        """Whether two care points that differ in this input alone have different values.

        For a fully known target, which `program` computes.
        """
        if self.table is not None:
            sample = self.sample()
            bit = 1 << (len(self.inputs) - 1 - self.inputs.index(name))
            if self.table.rows is not None:
                zeros = set(sample.points(sample.zeros))
                return any(point ^ bit in zeros for point in sample.points(sample.ones))
            high = self.table.cube(Cube(bit, bit))
            pairs = (sample.ones & sample.zeros << bit) | (sample.zeros & sample.ones << bit)
            return bool(pairs & high)
        care_0, at_0 = substitute([self._care, program.formula], {name: FALSE})
        care_1, at_1 = substitute([self._care, program.formula], {name: TRUE})
        return self.engine.find(care_0, care_1, at_0 ^ at_1) is not None


def _engine_for(care: PointSet, formula: Formula, budget: Budget) -> Engine:
    if care.signature.is_bits:
        return engine_for(care.inputs, formula, budget)
    return table_for(care.inputs, formula, budget) or Diagram(care.inputs, budget)
