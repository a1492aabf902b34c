"""Boxes as sets of a space, and the boxes around and between such sets."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

from attrs import frozen

from cegis.logic.boxes import Box, Test, kind_of, prefix
from cegis.logic.fields import Signature
from cegis.logic.points import Cube, ones_of
from cegis.solvers.diagram import Diagram, Space
from cegis.synthesis.minimize.boxes.geometry import bounds, box_at
from cegis.synthesis.minimize.boxes.labels import Labels, Rule
from cegis.synthesis.minimize.effort import Effort

Points = Any  # a set of the space
_CACHE_BITS = 1 << 30  # 128 MB of a table's sets
_CACHED_SETS = 1 << 15
_NODES_A_STEP = 6000  # of a target, that make each operation on it dearer by one step


def minus(points: Points, others: Points) -> Points:
    """Unlike a complement, this looks at no part of a diagram that the two do not share."""
    return points ^ (points & others)


class BoxSets:
    def __init__(self, signature: Signature, space: Space, effort: Effort) -> None:
        self.signature, self.space, self.effort = signature, space, effort
        self.types = [field.type for field in signature]
        self.kinds = [kind_of(type) for type in self.types]
        self.full, self.empty = space.full, space.full ^ space.full
        self.valid = space.bits(signature.valid)
        self._digits = [  # by field, place and digit
            [(one ^ self.full, one) for one in map(space.bits, reversed(field.variables))]
            for field in signature
        ]
        length = self.full.bit_length() if isinstance(self.full, int) else 0
        # The effort of an operation on boxes, and of one that involves the target.
        self.box_step = self.step = 1 + length // 20_000 if length else 4
        self._room = min(_CACHED_SETS, _CACHE_BITS // (length + 1))
        self._known: dict[object, Points] = {}

    def spend(self, operations: int) -> None:
        self.effort.spend(operations * self.step)

    def _keep(self, key: object, points: Points) -> Points:
        if len(self._known) >= self._room:
            self._known.clear()
        self._known[key] = points
        return points

    def test(self, field: int, test: Test) -> Points:
        if (points := self._known.get((field, test))) is not None:
            return points
        digits, points = self._digits[field], self.empty
        for low, high in test.spans:
            points |= minus(self._from(field, low), self._from(field, high + 1))
        for mask, value in test.patterns:
            matching = self.full
            for place in ones_of(mask):
                matching &= digits[place][value >> place & 1]
            points |= matching
        self.effort.spend(self.box_step * len(digits) * (len(test.spans) + len(test.patterns)))
        return self._keep((field, test), points ^ self.full if test.negated else points)

    def _from(self, field: int, code: int) -> Points:
        if code >= self.types[field].count:
            return self.empty
        points = self.full
        for place, (_, one) in enumerate(self._digits[field] if code else ()):
            points = points & one if code >> place & 1 else points | one
        return points

    def box(self, box: Box) -> Points:
        """It may also hold invalid codes."""
        self.effort.spend(2 * self.box_step)
        if (points := self._known.get(box)) is not None:
            return points
        points = self.full
        for field in reversed(range(len(box))):
            if test := box[field]:
                points &= self.test(field, test)
        self.effort.spend(self.box_step * len(box))
        return self._keep(box, points)

    def decided(self, rules: Iterable[Rule], points: Points) -> Iterator[Points]:
        """The points that each rule is the first to hold, and then those that are left."""
        for box, _ in rules:
            held = points & self.box(box)
            points ^= held
            self.spend(6)
            yield held
        yield points

    def outside(self, points: Points, boxes: Iterable[Box]) -> Points:
        for box in boxes:
            if not points:
                break
            points = minus(points, self.box(box))
            self.spend(1)
        return points

    def extreme(self, points: Points, field: int, digits: int) -> tuple[int, Points]:
        """The field's code that starts most like `digits` (0: least, -1: most), and its points."""
        code = 0
        for place in reversed(range(len(self._digits[field]))):
            digit = digits >> place & 1
            if some := points & self._digits[field][place][digit]:
                points = some
            code |= (digit if some else 1 - digit) << place
        self.spend(2 * len(self._digits[field]))
        return code, points

    def pick(self, points: Points, rng: Random, *, corner: bool = True) -> list[int]:
        """The codes of some point, by default one at the set's edge in every field."""
        codes = [
            rng.getrandbits(1) * ((1 << type.width) - 1) if corner else rng.getrandbits(type.width)
            for type in self.types
        ]
        if isinstance(self.space, Diagram):  # walking down a diagram builds no nodes
            self.effort.spend(2 * self.space.size)
            return self.signature.codes(self.space.lowest(points, self.signature.join(codes)) or 0)
        for field in rng.sample(range(len(codes)), len(codes)):
            codes[field], points = self.extreme(points, field, codes[field])
        return codes

    def hull(self, points: Points, box: Box, fields: Iterable[int]) -> Box:
        """The box cut down to some of its points, in those of the fields that test simply."""
        tests = list(box)
        for field in fields:
            test, type = box[field], self.types[field]
            if test is None or test.is_simple(type):
                test = self._around(points, field, test)
                tests[field] = None if test.is_any(type) else test
        return tuple(tests)

    def _around(self, points: Points, field: int, test: Test | None) -> Test:
        type, kind = self.types[field], self.kinds[field]
        if kind == "set":
            codes = test.codes() if test else range(type.count)
            return Test.of((c, c) for c in codes if self._meets(points, field, (c, c)))
        if kind == "interval":
            low, high = bounds(type, test)
            if low < high and not self._meets(points, field, (low, low)):
                low = self.extreme(points, field, 0)[0]
            if low < high and not self._meets(points, field, (high, high)):
                high = self.extreme(points, field, -1)[0]
            return Test(((low, high),))
        mask, value = test.patterns[0] if test else (0, 0)
        for place in reversed(list(ones_of(mask ^ type.mask))):
            self.spend(3)
            ones = points & self._digits[field][place][1]
            if not ones or ones == points:
                mask, value = mask | 1 << place, value | bool(ones) << place
            elif kind == "prefix":
                break
        return Test((), (Cube(mask, value),))

    def _meets(self, points: Points, field: int, span: tuple[int, int]) -> bool:
        self.spend(3)
        return bool(points & self.test(field, Test((span,))))

    def widen(self, box: Box, avoided: "Points | Avoided", fields: Iterable[int]) -> Box:
        """The box, grown in each field in turn as far as it can without those points."""
        for field in fields:
            if test := box[field]:
                beside = avoided & self.box(replaced(box, field, None))
                self.spend(8)
                box = replaced(box, field, self.widest(beside, field, test) if beside else None)
        return box

    def widest(self, avoided: Points, field: int, test: Test) -> Test:
        """A largest test that includes this one and none of the points, which are not none."""
        type, kind = self.types[field], self.kinds[field]
        if not test.is_simple(type):
            return test
        if kind == "set":
            return self._around(avoided, field, test.complement(type)).complement(type)
        if kind == "interval":
            low, high = test.spans[0]
            if low and not self._meets(avoided, field, (low - 1, low - 1)):
                below = avoided & self.test(field, Test(((0, low - 1),)))
                low = self.extreme(below, field, -1)[0] + 1 if below else 0
            if high + 1 < type.count and not self._meets(avoided, field, (high + 1, high + 1)):
                above = minus(avoided, self.test(field, Test(((0, high),))))
                high = (self.extreme(above, field, 0)[0] if above else type.count) - 1
            return Test(((low, high),))
        mask, value = test.patterns[0]
        if kind == "prefix":
            for length, (zero, one) in enumerate(reversed(self._digits[field]), 1):
                self.spend(2)
                avoided &= one if value >> (type.width - length) & 1 else zero
                if not avoided:
                    return Test((), (prefix(value, length, type.width),))
        for place in ones_of(mask):
            wider = Test((), (Cube(mask ^ 1 << place, value & ~(1 << place)),))
            if not avoided & self.test(field, wider):
                test, (mask, value) = wider, wider.patterns[0]
        return test


class LabelledSets(BoxSets):
    def __init__(self, labels: Labels, effort: Effort) -> None:
        super().__init__(labels.signature, labels.space, effort)
        valid = ((code, points & self.valid) for code, points in sorted(labels.by_code.items()))
        self.by_code = {code: points for code, points in valid if points}
        self.care = self.empty
        for points in self.by_code.values():
            self.care |= points
        self.is_total = self.care == self.valid and getattr(self.space, "rows", None) is None
        if isinstance(self.space, Diagram):
            nodes = sum(points.size for points in self.by_code.values())
            self.step += nodes // _NODES_A_STEP

    def against(self, code: int, points: Points) -> Points:
        """Those of the labelled points that have another label."""
        self.spend(6)
        return minus(points, self.by_code.get(code, self.empty))

    def cares_for(self, codes: Sequence[int]) -> bool:
        return self.is_total or bool(self.care & self.box(box_at(self.types, codes)))

    def label(self, box: Box) -> int:
        """Of the box of a labelled point."""
        point = self.box(box)
        return next(code for code, points in self.by_code.items() if point & points)


@frozen
class Avoided:
    """The points that are left and have another label. Only the parts asked for are built."""

    sets: LabelledSets
    code: int
    left: Points

    def __and__(self, points: Points) -> Points:
        return self.sets.against(self.code, self.left & points)


def replaced(box: Sequence[Test | None], field: int, test: Test | None) -> Box:
    return (*box[:field], test, *box[field + 1 :])
