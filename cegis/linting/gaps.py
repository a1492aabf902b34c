"""Grow a box around an input that no rule matches.

Two boxes meet if they do in every field, so this takes only sets of one field's values. Those stay
small, however many fields there are.
"""

import math
import sys
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_

from cegis.budget import UNLIMITED
from cegis.logic.boxes import Box, Test, tests_in
from cegis.logic.fields import Field, Signature
from cegis.logic.types import Type
from cegis.minimize.boxes.geometry import box_at
from cegis.minimize.boxes.sets import BoxSets, Points, replaced
from cegis.minimize.effort import Effort
from cegis.solvers.diagram import Diagram


class FreeBoxes:
    """Hands out boxes that meet no rule and no earlier one. Sets of boxes are integers."""

    def __init__(self, types: Sequence[Type], domain: Box, rules: Sequence[Box]) -> None:
        self._types, self._domain, self._count = types, domain, 0
        places = reversed(range(max(type.width for type in types)))
        space = Diagram(["value", *(f"value[{place}]" for place in places)])  # one for all types
        self._sets = {type: _sets_of(type, space) for type in dict.fromkeys(types)}
        self._having: list[dict[Test | None, int]] = [{} for _ in types]  # the boxes, by test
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

    def _values(self, field: int, test: Test | None) -> Points:
        sets = self._sets[self._types[field]]
        return sets.valid & sets.box((test,)) & sets.box((self._domain[field],))

    def _meeting(self, field: int, test: Test | None) -> int:
        sets, values = self._sets[self._types[field]], self._values(field, test)
        pairs = self._having[field].items()
        return sum(boxes for other, boxes in pairs if values & sets.box((other,)))

    def _widened(self, box: Box, fields: Iterable[int]) -> Box:
        meeting = [self._meeting(field, test) for field, test in enumerate(box)]
        for field in fields:
            sets, test = self._sets[self._types[field]], box[field]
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


def _sets_of(type: Type, space: Diagram) -> BoxSets:
    signature = Signature((Field("value", type),))
    return BoxSets(signature, space, Effort(sys.maxsize, UNLIMITED))
