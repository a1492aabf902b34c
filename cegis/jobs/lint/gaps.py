"""Where two boxes meet, and the box around an input that no rule matches.

Two boxes meet if they do in every field, so this takes only sets of one field's values. Those stay
small, however many fields there are.
"""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from operator import and_

from cegis.logic.boxes import Box, Test, kind_of, tests_in
from cegis.logic.fields import Field, Signature
from cegis.logic.types import Type
from cegis.runtime.budget import UNLIMITED
from cegis.solvers.diagram import Diagram
from cegis.synthesis.minimize.boxes.geometry import bounds, box_at
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, replaced
from cegis.synthesis.minimize.effort import Effort


class FieldSets:
    """The values of each field that a test admits, among those that can occur."""

    def __init__(self, types: Sequence[Type], domain: Box) -> None:
        self.types, self._domain = types, domain
        places = reversed(range(max(type.width for type in types)))
        self._space = Diagram(["value", *(f"value[{place}]" for place in places)])  # for all types
        by_type = {type: _sets_of(type, self._space) for type in dict.fromkeys(types)}
        self.sets = [by_type[type] for type in types]
        self.values = cache(self._values)
        self._first = cache(self._first_common)

    def _values(self, field: int, test: Test | None) -> Points:
        sets = self.sets[field]
        return sets.valid & sets.box((test,)) & sets.box((self._domain[field],))

    def _first_common(self, field: int, one: Test | None, other: Test | None) -> int | None:
        both = self.values(field, one) & self.values(field, other)
        return self.sets[field].extreme(both, 0, 0)[0] if both else None

    def corner(self, one: Box, other: Box) -> list[int] | None:
        """The codes of the smallest input in both boxes, if they meet."""
        codes = []
        for field, tests in enumerate(zip(one, other, strict=True)):
            code = self._first(field, *tests)
            if code is None:
                return None
            codes.append(code)
        return codes


class FreeBoxes:
    """Hands out boxes that meet no rule and no earlier one. Sets of boxes are integers."""

    def __init__(self, fields: FieldSets, rules: Sequence[Box]) -> None:
        self._types, self._sets, self._values = fields.types, fields.sets, fields.values
        self._having: list[dict[Test | None, int]] = [{} for _ in self._types]  # boxes, by test
        self._count = 0
        self._meet = lru_cache(maxsize=1 << 16)(self._have_common)
        for box in rules:
            self._add(box)

    def take(self, codes: Sequence[int]) -> Box:
        """A large box around a point that lies in no box so far."""
        seed, fields = box_at(self._types, codes), range(len(codes))
        grown = [self._widened(seed, order) for order in (fields[::-1], fields)]
        box = max(grown, key=lambda box: (self._volume(box), -tests_in(box)))
        self._add(box)
        return box

    def _add(self, box: Box) -> None:
        for having, test in zip(self._having, box, strict=True):
            having[test] = having.get(test, 0) | 1 << self._count
        self._count += 1

    def _meeting(self, field: int, test: Test | None) -> int:
        pairs = self._having[field].items()
        return sum(boxes for other, boxes in pairs if self._meet(field, test, other))

    def _have_common(self, field: int, one: Test | None, other: Test | None) -> bool:
        return bool(self._values(field, one) & self._values(field, other))

    def _widened(self, box: Box, fields: Iterable[int]) -> Box:
        meeting = [self._meeting(field, test) for field, test in enumerate(box)]
        for field in fields:
            sets, test = self._sets[field], box[field]
            beside = reduce(and_, [*meeting[:field], *meeting[field + 1 :]], -1)
            avoided = sets.empty
            for other, boxes in self._having[field].items():
                if boxes & beside:
                    avoided |= self._values(field, other)
            test = sets.widest(avoided, 0, test) if avoided and test else None
            box, meeting[field] = replaced(box, field, test), self._meeting(field, test)
        return box

    def _volume(self, box: Box) -> int:
        return math.prod(self._values(field, test).bit_count() for field, test in enumerate(box))


def neighbours(types: Sequence[Type], box: Box) -> Iterator[Box]:
    """Boxes that hold all that touches this one: one step of a number or a date away, or with any
    other value of one field that has no such steps."""
    for field, (type, test) in enumerate(zip(types, box, strict=True)):
        if test is None:
            continue
        low, high = bounds(type, test)
        wider = Test.of([(max(low - 1, 0), min(high + 1, type.count - 1))])
        yield replaced(box, field, wider if kind_of(type) == "interval" else None)


def _sets_of(type: Type, space: Diagram) -> BoxSets:
    signature = Signature((Field("value", type),))
    return BoxSets(signature, space, Effort(sys.maxsize, UNLIMITED))
