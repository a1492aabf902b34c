"""Permitted ranges as callers write them: (low, high) for a number, and a set for anything else."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from cegis.logic.boxes import Box, Test
from cegis.logic.fields import Field, Signature
from cegis.logic.types import Float
from cegis.runtime.errors import InputError
from cegis.solvers.intervals import Intervals


def ranges_of(signature: Signature, box: Intervals) -> dict[str, Any]:
    """An entry for every field."""
    ranges: dict[str, Any] = {}
    for field, low, high in zip(signature, box.low.tolist(), box.high.tolist(), strict=True):
        if field.type.is_ordered:
            ranges[field.name] = field.type.value(low), field.type.value(high)
        else:
            ranges[field.name] = set(map(field.type.value, range(low, high + 1)))
    return ranges


def as_tests(signature: Signature, ranges: Mapping[str, Any]) -> Box:
    """A field that is not named may have any value. An end of None is open."""
    tests: list[Test | None] = [None] * len(signature)
    for name, given in ranges.items():
        index = signature.index(name)
        tests[index] = _test(signature.fields[index], given)
    return tuple(tests)


def as_intervals(signature: Signature, ranges: Mapping[str, Any]) -> Intervals:
    """For ranges that are each one interval of codes."""
    box = Intervals.whole(signature)
    for index, test in enumerate(as_tests(signature, ranges)):
        if test is None:
            continue
        if len(test.spans) != 1:
            name = signature.names[index]
            raise InputError(f"the range of {name!r} must hold values that follow each other")
        box.low[index], box.high[index] = test.spans[0]
    return box


def _test(field: Field, given: Any) -> Test:
    type = field.type
    if isinstance(given, str) or not isinstance(given, Collection):
        raise InputError(f"the range of {field.name!r} is (low, high) or a set, not {given!r}")
    if not type.is_ordered or isinstance(given, set | frozenset):
        return Test.of((code, code) for code in map(field.code, given))
    if len(given) != 2:
        raise InputError(f"the range of {field.name!r} is (low, high), not {given!r}")
    low, high = (None if end in (-math.inf, math.inf) else end for end in given)
    first = 0 if low is None else type.bisect(low)[0]
    last = type.count - 1 if high is None else type.bisect(high)[1] - 1
    if isinstance(type, Float):  # an end was rounded, perhaps outwards
        if low is not None and type.value(first) < low:
            first += 1
        if high is not None and type.value(last) > high:
            last -= 1
    return Test.of([(first, last)])
