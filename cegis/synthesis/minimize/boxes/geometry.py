"""Boxes by themselves, with no set of points: their joins, bounds and overlaps."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import or_
from random import Random

from cegis.logic.boxes import Box, Span, Test, block_ends, box_holds, kind_of, prefix
from cegis.logic.points import Cube, ones_of
from cegis.logic.types import Type

_STEPS = 1024  # of an index, so that its memory is linear in the number of boxes


def bounds(type: Type, test: Test | None) -> Span:
    """No code of the test lies outside them."""
    if test is None or test.negated:
        return 0, type.count - 1
    if len(test.spans) + len(test.patterns) == 1:
        return block_ends(type, test.patterns[0]) if test.patterns else test.spans[0]
    spans = [*test.spans, *(block_ends(type, pattern) for pattern in test.patterns)]
    return min((s[0] for s in spans), default=0), max((s[1] for s in spans), default=0)


@lru_cache(maxsize=1 << 15)
def join_tests(type: Type, *tests: Test) -> Test | None:
    """A simple test that includes these: the least, if they are simple."""
    kind = kind_of(type)
    ends = [end for test in tests for end in bounds(type, test)]
    low, high = min(ends), max(ends)
    if kind == "set":
        joined = Test.of(span for test in tests for span in test.spans)
    elif kind == "interval":
        joined = Test(((low, high),))
    elif kind == "prefix" or any(test.spans or test.negated for test in tests):
        joined = Test((), (prefix(low, type.width - (low ^ high).bit_length(), type.width),))
    else:
        shared = type.mask
        for mask, value in (pattern for test in tests for pattern in test.patterns):
            shared &= mask & ~(value ^ low)
        joined = Test((), (Cube(shared, low & shared),))
    return None if joined.is_any(type) else joined


def join(types: Sequence[Type], first: Box, second: Box) -> Box:
    return tuple(
        a and b and (a if a is b or a == b else join_tests(type, a, b))
        for type, a, b in zip(types, first, second, strict=True)
    )


def box_at(types: Sequence[Type], codes: Iterable[int]) -> Box:
    """The box of one point."""
    return tuple(map(Test.only, types, codes))


def corner(types: Sequence[Type], box: Box, rng: Random) -> tuple[int, ...]:
    """Of its bounds."""
    return tuple(rng.choice(bounds(type, test)) for type, test in zip(types, box, strict=True))


def box_around(types: Sequence[Type], points: Sequence[Sequence[int]]) -> Box:
    columns = zip(types, zip(*points, strict=True), strict=True)
    return tuple(
        join_tests(t, *(Test.only(t, code) for code in set(codes))) for t, codes in columns
    )


class Overlaps:
    """Tells which of many boxes may meet a box, by their bounds in each field."""

    def __init__(self, types: Sequence[Type], boxes: Sequence[Box]) -> None:
        self._types, self._boxes, self._all = types, boxes, (1 << len(boxes)) - 1
        self._fields = []
        for index, type in enumerate(types):
            spans = [bounds(type, box[index]) for box in boxes]
            self._fields.append((_UpTo([s[0] for s in spans]), _UpTo([-s[1] for s in spans])))

    def __call__(self, box: Box) -> int:
        """One bit for each box."""
        found = self._all
        for type, test, (lows, highs) in zip(self._types, box, self._fields, strict=True):
            if test:
                low, high = bounds(type, test)
                found &= lows(high) & highs(-low)
        return found

    def holding(self, codes: Sequence[int], among: int = -1) -> Iterator[int]:
        """Exactly those that hold a point, in order."""
        among &= self._all
        for code, (lows, highs) in zip(codes, self._fields, strict=True):
            among &= lows(code) & highs(-code)
        return (index for index in ones_of(among) if box_holds(self._boxes[index], codes))


class _UpTo:
    """The places of the numbers that are at most a given one, and perhaps of a few more."""

    def __init__(self, numbers: Sequence[int]) -> None:
        distinct = sorted(set(numbers))
        self._steps = distinct[:: len(distinct) // _STEPS + 1]
        groups = [0] * (len(self._steps) + 1)
        for place, number in enumerate(numbers):
            groups[bisect_right(self._steps, number)] |= 1 << place
        self._places: list[int] = list(accumulate(groups, or_))

    def __call__(self, number: int) -> int:
        return self._places[bisect_right(self._steps, number)]
