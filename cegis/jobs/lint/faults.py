"""Find a rule table's conflicts, gaps and idle rules."""

import sys
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from random import Random
from typing import NamedTuple

from attrs import evolve

from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.jobs.lint.gaps import FieldSets, FreeBoxes, neighbours
from cegis.logic.boxes import Box, box_holds
from cegis.logic.points import ones_of
from cegis.solvers.diagram import Space
from cegis.solvers.sat_space import SatSpace
from cegis.synthesis.minimize.boxes.geometry import Overlaps, corner
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, minus
from cegis.synthesis.minimize.effort import Effort

_CORNERS = 8


class Fault(NamedTuple):
    kind: str
    rows: tuple[Row, ...]
    point: int | None  # the smallest that shows it
    covered_by: tuple[Row, ...] = ()
    boxes: tuple[Box, ...] = ()  # of a gap
    is_whole: bool = True  # whether they are all of it
    is_starved: bool = False  # of a DMN rule that is idle for what other decisions give it


class Inspection:
    """Sets of rows are integers, with a bit for each in the order in which they are tried."""

    def __init__(self, table: RuleTable, space: Space) -> None:
        self.table, self.rows = table, table.rows
        self.space = space
        self.sets = sets = BoxSets(table.signature, self.space, Effort(sys.maxsize, space.budget))
        self.possible = sets.valid & sets.box(table.domain)
        self.held = [self.possible & sets.box(row.box) for row in self.rows]
        self.overlaps = Overlaps(sets.types, [row.box for row in self.rows])

    def _meeting(self, points: Points, among: int) -> Iterator[tuple[int, Points]]:
        for index in ones_of(among):
            self.sets.spend(4)
            if both := points & self.held[index]:
                yield index, both

    def _near(self, index: int) -> int:
        self.sets.spend(10 + len(self.rows) // 1000)
        return self.overlaps(self.rows[index].box) & ~(1 << index)

    @cached_property
    def _giving(self) -> dict[tuple[int, int | None], int]:
        """The rows that give an output a value, by both."""
        rows: dict[tuple[int, int | None], int] = {}
        for index, row in enumerate(self.rows):
            self.sets.spend(len(row.outcomes))
            for key in enumerate(row.outcomes):
                rows[key] = rows.get(key, 0) | 1 << index
        return rows

    def _rivals(self, index: int) -> int:
        """The rows that may overlap this one, and give some output another value."""
        near, rivals = self._near(index), 0
        for output, code in enumerate(self.rows[index].outcomes if near else ()):
            if code is not None:
                rivals |= near & ~(self._giving[output, code] | self._giving.get((output, None), 0))
        return rivals

    def conflicts(self) -> Iterator[Fault]:
        if self.table.hit != "unique":
            return
        for index, row in enumerate(self.rows):
            for later in ones_of(self._rivals(index) & -(1 << index)):
                other = self.rows[later]
                self.sets.spend(4)
                if (codes := self._fields.corner(row.box, other.box)) is not None:
                    pair = sorted((row, other), key=lambda row: row.number)
                    yield Fault("conflict", tuple(pair), self.table.signature.join(codes))

    @cached_property
    def _fields(self) -> FieldSets:
        return FieldSets(self.sets.types, self.table.domain)

    def gaps(self, most_boxes: int) -> Iterator[Fault]:
        """Each connected set of unmatched inputs, as boxes that meet no rule and no other.

        A gap that needs more than `most_boxes` is the last, since the rest may be part of it.
        """
        if self.table.default is not None:
            return
        sets, left = self.sets, self.possible
        for held in self.held:
            sets.spend(10)
            left = minus(left, held)
        free = FreeBoxes(self._fields, [row.box for row in self.rows])
        while (first := self.space.lowest(left)) is not None:
            boxes: list[Box] = []
            touching = sets.empty
            point: int | None = first
            while point is not None and len(boxes) < most_boxes:
                self.space.budget.check()
                boxes.append(free.take(sets.signature.codes(point)))
                left = minus(left, sets.box(boxes[-1]))
                for box in neighbours(sets.types, boxes[-1]):
                    touching |= sets.box(box)
                point = self.space.lowest(left & touching)
            yield Fault("gap", (), first, boxes=tuple(boxes), is_whole=point is None)
            if point is not None:
                return

    def idle(self) -> Iterator[Fault]:
        """Unreachable and redundant rules. Any or all of them can go with no outcome changed."""
        is_first, rng = self.table.hit == "first", Random(0)
        doubtful, gone = {}, 0
        for index, (row, points) in enumerate(zip(self.rows, self.held, strict=True)):
            self.sets.spend(20)
            if is_first and any(self._is_needed(index, rng) for _ in range(_CORNERS)):
                continue
            if is_first and isinstance(self.space, SatSpace) and self._changes_something(index):
                continue
            hiding = []
            for other in ones_of(self._near(index) & (1 << index) - 1 if is_first else 0):
                self.space.budget.check()
                if both := points & self.held[other]:
                    hiding.append(self.rows[other])
                    if not (points := points ^ both):
                        break
            if points:
                doubtful[index] = points
            else:
                gone |= 1 << index
                first = self.space.lowest(self.held[index])
                yield Fault("unreachable", (row,), first, tuple(hiding))
        successors = self._falling_through if is_first else self._agreeing
        for index, points in reversed(doubtful.items()):
            if others := successors(index, points, gone):
                gone |= 1 << index
                first = self.space.lowest(points)
                yield Fault("redundant", (self.rows[index],), first, tuple(others))

    def _is_needed(self, index: int, rng: Random) -> bool:
        """Most rules show it at some corner, which spares all work on sets."""
        row = self.rows[index]
        codes = corner(self.sets.types, row.box, rng)
        holding = self.overlaps.holding(codes)
        if next(holding, None) != index or not box_holds(self.table.domain, codes):
            return False
        following = next((self.rows[other] for other in holding), self.table.default)
        return following is None or following.outcomes != row.outcomes

    def _changes_something(self, index: int) -> bool:
        """Whether some outcome would differ without the rule, as one question for a solver."""
        sets, outcomes, default = self.sets, self.rows[index].outcomes, self.table.default
        differs = sets.empty if default and default.outcomes == outcomes else sets.full
        for other in reversed(list(ones_of(self._near(index)))):
            is_excused = other < index or self.rows[other].outcomes == outcomes
            differs = minus(differs, self.held[other]) if is_excused else differs | self.held[other]
        return bool(self.held[index] & differs)

    def _falling_through(self, index: int, points: Points, gone: int) -> list[Row] | None:
        """The rows that would decide these points alike, with or without those that are gone."""
        row, others = self.rows[index], []
        for other in ones_of(self._near(index) & -(1 << index)):
            self.sets.spend(4)
            if both := points & self.held[other]:
                if self.rows[other].outcomes != row.outcomes:
                    return None
                if not gone >> other & 1:
                    others.append(self.rows[other])
                    if not (points := points ^ both):
                        return others
        default = self.table.default
        return [*others, default] if default and default.outcomes == row.outcomes else None

    def _agreeing(self, index: int, points: Points, gone: int) -> list[Row] | None:
        """The rows that say all that this one does, where order does not count."""
        row, default = self.rows[index], self.table.default
        if any(self._meeting(points, self._rivals(index))):
            return None  # which of two rules in conflict is wrong is for the user to say
        given = [output for output, code in enumerate(row.outcomes) if code is not None]
        unmatched, unsaid = points, dict.fromkeys(given, points)
        others, are_alike = [], True
        for other, both in self._meeting(points, self._near(index)):
            outcomes = self.rows[other].outcomes
            are_alike &= outcomes == row.outcomes
            if not gone >> other & 1:
                others.append(self.rows[other])
                unmatched = minus(unmatched, both)
                for output in (o for o in given if outcomes[o] is not None):
                    unsaid[output] = minus(unsaid[output], both)
                if not (unmatched or any(unsaid.values())):
                    return others
        is_default = default is not None and default.outcomes == row.outcomes
        return [*others, default] if default and is_default and are_alike else None


def idle_rules(
    table: RuleTable, inspection: Callable[[RuleTable], Inspection], skipped: Collection[str]
) -> list[Fault]:
    """Deleting rules can make others redundant, so look until none is left."""
    idle: list[Fault] = []
    while found := [fault for fault in inspection(table).idle() if fault.kind not in skipped]:
        idle += found
        gone = {fault.rows[0].number for fault in found}
        table = evolve(table, rows=tuple(row for row in table.rows if row.number not in gone))
    return idle
