"""The faults of one DMN table: those that its hit policy knows, at inputs that can occur."""

from collections.abc import Iterator

from attrs import evolve

from cegis.formats.dmn.reach import Reach
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.jobs.lint.faults import Fault, Inspection
from cegis.logic.boxes import Box, box_formula, box_holds
from cegis.logic.formula import Formula, all_of, any_of
from cegis.logic.nulls import present
from cegis.logic.points import ones_of
from cegis.solvers.diagram import Space

_CHECKED_BOXES = 20  # of one gap; a larger one is reported if any part of it can occur


class DecisionInspection(Inspection):
    """`reach` tells what other decisions can give the table, if any feed it."""

    def __init__(self, table: RuleTable, space: Space, reach: Reach | None = None) -> None:
        super().__init__(table, space)
        self._reach = reach

    def _rivals(self, index: int) -> int:
        """UNIQUE forbids an overlap even where the rules agree."""
        return self._near(index) if self.table.is_exclusive else super()._rivals(index)

    def _formula(self, box: Box) -> Formula:
        return box_formula(self.table.signature, box)

    def _first(self, where: Formula) -> int | None:
        """One with no null, if there is one."""
        signature, reach = self.table.signature, self._reach
        where &= signature.valid & self._formula(self.table.domain)
        for part in (where & present(signature), where):
            point = reach.first(part) if reach else self.space.lowest(self.space.bits(part))
            if point is not None:
                return point
        return None

    def conflicts(self) -> Iterator[Fault]:
        if self.table.hit == "all":
            yield from self._duplicates()
            return
        for fault in super().conflicts():
            point = self._first(all_of(self._formula(row.box) for row in fault.rows))
            if point is not None:
                yield fault._replace(point=point)

    def _duplicates(self) -> Iterator[Fault]:
        """Where all hits count, a rule that is written twice gives its outcome twice."""
        first: dict[object, Row] = {}
        for row in sorted(self.rows, key=lambda row: row.number):
            tests = tuple(map(self._fields.values, range(len(row.box)), row.box))
            earlier = first.setdefault((tests, row.outcomes), row)
            if earlier is not row and (point := self._first(self._formula(row.box))) is not None:
                yield Fault("duplicate", (earlier, row), point)

    def idle(self) -> Iterator[Fault]:
        table, reach = self.table, self._reach
        if reach is None or table.draft.is_function:
            yield from self._idle_alone()
            return
        # A rule that only the decisions before it make idle goes first, and the rest is inspected.
        starved = [row for index, row in enumerate(self.rows) if self._is_starved(index, reach)]
        yield from (Fault("unreachable", (row,), None, is_starved=True) for row in starved)
        fed = tuple(row for row in self.rows if row not in starved)
        rest = evolve(table, rows=fed, domain=reach.domain)
        yield from DecisionInspection(rest, self.space)._idle_alone()

    def _is_starved(self, index: int, reach: Reach) -> bool:
        is_ordered, points = self.table.hit == "first", self.held[index]
        earlier = list(ones_of(self._near(index) & (1 << index) - 1)) if is_ordered else []
        for other in earlier:
            points ^= points & self.held[other]
        others = [self.rows[other] for other in earlier]
        return bool(points) and not reach.can_decide(self.rows[index], others)

    def _idle_alone(self) -> Iterator[Fault]:
        if self.table.hit != "all":
            return super().idle()
        pairs = zip(self.rows, self.held, strict=True)
        return (Fault("unreachable", (row,), None) for row, held in pairs if not held)

    def gaps(self, most_boxes: int) -> Iterator[Fault]:
        """A table that collects may collect nothing. Null is a gap only if its column names it."""
        table, reach = self.table, self._reach
        if table.collects:
            return
        domain = table.spoken(reach.domain if reach else table.domain)
        spoken = self._formula(domain)
        if reach and table.default is None:
            matched = any_of(self._formula(row.box) for row in self.rows)
            if reach.first(spoken & ~matched) is None:
                return
        for fault in Inspection(evolve(table, domain=domain), self.space).gaps(most_boxes):
            boxes = [_within(box, domain) for box in fault.boxes]
            if reach and len(boxes) <= _CHECKED_BOXES:
                boxes = list(filter(reach.can_be, boxes))
            point = self._first(spoken & any_of(map(self._formula, boxes)))
            if point is not None:
                codes = table.signature.codes(point)
                boxes.sort(key=lambda box: not box_holds(box, codes))
                yield fault._replace(boxes=tuple(boxes), point=point)
            elif not fault.is_whole:
                yield fault._replace(boxes=())


def _within(box: Box, domain: Box) -> Box:
    """A test is narrowed to what can occur, so that a new rule says nothing of the rest."""
    tests = zip(box, domain, strict=True)
    return tuple(test.meet(allowed) if test and allowed else test for test, allowed in tests)
