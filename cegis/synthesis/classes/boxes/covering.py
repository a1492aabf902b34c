"""Fit boxes to scattered points, by sequential covering with FOIL's gain (Quinlan 1990).

A table's row or a random counterexample lies on no boundary, so mending one box at a time would
pile up slivers. Here each box is grown from all the labelled points, and each of its bounds is put
halfway to what stops it. The result agrees with all that is known.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from random import Random
from typing import NamedTuple

import numpy as np

from cegis.core.knowledge import Knowledge
from cegis.logic.boxes import Box, Test
from cegis.logic.rule_lists import RuleList
from cegis.synthesis.classes.boxes.splits import Array, as_array, holds, settled, splits
from cegis.synthesis.minimize.boxes.labels import Rule

_AFRESH = 12  # boxes: a list of up to this many is grown anew each time, and a longer one mended
_STALE = 1.25  # until the labelled points have grown by this factor, so that slivers do not last
_DEFAULTS = 3  # commonest outcomes that are tried as the default: each costs a cover


class _Bound(NamedTuple):
    field: int
    test: Test


class BoxCovering:
    """Sets of points are arrays of indices into the columns, and into `_labels`."""

    def __init__(self, knowledge: Knowledge, start: RuleList) -> None:
        assert knowledge.space is not None
        self.program = start
        self._knowledge = knowledge
        self._budget = knowledge.space.budget
        self._types = [field.type for field in start.signature]
        self._rows = None if knowledge.table is None else knowledge.table.rows
        self._drawn: dict[int, tuple[list[int], int]] = {}  # without rows: codes and label by point
        self._set_columns(list(map(start.signature.codes, self._rows or ())))
        self._fresh_at = 0  # the points that were labelled when the list was last grown anew
        self._rng = Random(0)

    def __call__(self) -> RuleList:
        knowledge = self._knowledge
        while True:
            # The first mistakes in a region are neighbours, and would teach little.
            near = self._rng.getrandbits(len(knowledge.inputs))
            if (point := knowledge.refute(self.program, near=near)) is None:
                return self.program
            self._labels = self._example_labels(point) if self._rows is None else self._row_labels()
            self._refit()

    def _set_columns(self, points: Sequence[list[int]]) -> None:
        self._columns = [
            as_array([codes[field] for codes in points], type)
            for field, type in enumerate(self._types)
        ]

    def _example_labels(self, refuting: int) -> Array:
        for point in (*self._knowledge.examples, refuting):
            if point not in self._drawn:
                label = int(self._knowledge.value_at(point))
                self._drawn[point] = self.program.signature.codes(point), label
        self._set_columns([codes for codes, _ in self._drawn.values()])
        return as_array([label for _, label in self._drawn.values()], self.program.type)

    def _row_labels(self) -> Array:
        """A row whose outcome is not known yet has -1."""
        labels = as_array([-1], self.program.type).repeat(len(self._columns[0]))
        for code, rows in self._knowledge.by_code.items():
            data = np.frombuffer(rows.to_bytes(len(labels) // 8 + 1, "little"), np.uint8)
            labels[np.flatnonzero(np.unpackbits(data, bitorder="little"))] = int(code)
        return labels

    def _refit(self) -> None:
        """The default of a list is the outcome that leaves the fewest rules."""
        old, known = self.program, np.flatnonzero(self._labels >= 0)
        afresh = len(old.rules) <= _AFRESH or len(known) > _STALE * self._fresh_at
        rules = list(self._cover(known, old.default, () if afresh else old.rules))
        default = old.default
        if afresh:
            self._fresh_at = len(known)
        if afresh and old.form == "dl":
            for other, _ in self._commonest(known)[:_DEFAULTS]:
                tried = rules if other == old.default else self._cover(known, other, ())
                shorter = list(islice(tried, len(rules)))  # a longer one need not be finished
                if len(shorter) < len(rules):
                    rules, default = shorter, other
        self.program = RuleList(old.signature, tuple(rules), default, old.type, old.form)

    def _commonest(self, points: Array) -> list[tuple[int, int]]:
        return Counter(self._labels[points].tolist()).most_common()

    def _cover(self, left: Array, default: int, old: Sequence[Rule]) -> Iterator[Rule]:
        """First the old rules that are still right and of use, and then new ones."""
        for box, code in old:
            inside = self._within(_bounds_of(box), left)
            if len(inside) and (self._labels[inside] == code).all():
                yield box, code
                left = np.setdiff1d(left, inside, assume_unique=True)
        while len(uncovered := left[self._labels[left] != default]):
            self._budget.check()
            box, code = self._rule(uncovered, left, holes=self.program.form == "dl")
            yield box, code
            left = np.setdiff1d(left, self._within(_bounds_of(box), left), assume_unique=True)

    def _rule(self, seeds: Array, left: Array, *, holes: bool) -> Rule:
        """A box over some of the seeds or, if that needs a hole, the exception that goes first."""
        labels, code = self._labels, self._commonest(seeds)[0][0]
        avoided = left[labels[left] != code]
        bounds = self._grown(seeds[labels[seeds] == code], avoided, holes)
        if bounds and (last := bounds[-1]).test.negated:
            hole = _Bound(last.field, last.test.complement(self._types[last.field]))
            return self._rule(self._within([*bounds[:-1], hole], avoided), left, holes=False)
        box: list[Test | None] = [None] * len(self._types)
        for field, test in self._relaxed(bounds, left[labels[left] == code], avoided):
            box[field] = test.meet(box[field] or test)
        return tuple(box), code

    def _grown(self, wanted: Array, avoided: Array, holes: bool) -> list[_Bound]:
        """Add the bound with the best gain, until no point to avoid is left, or it is a hole."""
        bounds: list[_Bound] = []
        while len(avoided) and not (bounds and bounds[-1].test.negated):
            _, best = max(self._best_bounds(wanted, avoided, holes), key=itemgetter(0))
            bounds.append(best)
            wanted = self._within([best], wanted)
            avoided = self._within([best], avoided)
        return bounds

    def _best_bounds(
        self, wanted: Array, avoided: Array, holes: bool
    ) -> Iterator[tuple[float, _Bound]]:
        """Each family's best, with its gain. Two points differ in some field, so there is one."""
        before = np.log(len(wanted) / (len(wanted) + len(avoided)))
        for field, (type, column) in enumerate(zip(self._types, self._columns, strict=True)):
            for family in splits(type, column[wanted], column[avoided], holes=holes):
                useful = np.flatnonzero((family.kept > 0) & (family.admitted < len(avoided)))
                kept, admitted = family.kept[useful], family.admitted[useful]
                gains = kept * (np.log(kept / (kept + admitted)) - before)
                if len(gains):
                    yield gains.max(), _Bound(field, family.test(int(useful[gains.argmax()])))

    def _relaxed(self, bounds: list[_Bound], wanted: Array, avoided: Array) -> list[_Bound]:
        """Drop the bounds that are not needed, and settle where each other one lies."""
        for moves in (False, True, False):
            for bound in list(bounds):
                others = [other for other in bounds if other is not bound]
                if not len(stops := self._within(others, avoided)):
                    bounds = others
                elif moves:
                    type, column = self._types[bound.field], self._columns[bound.field]
                    reached = column[self._within(others, wanted)]
                    test = settled(type, bound.test, reached, column[stops])
                    bounds = [*others, _Bound(bound.field, test)]
        return bounds

    def _within(self, bounds: Sequence[_Bound], points: Array) -> Array:
        for field, test in bounds:
            points = points[holds(test, self._columns[field][points])]
        return points


def _bounds_of(box: Box) -> list[_Bound]:
    return [_Bound(field, test) for field, test in enumerate(box) if test]
