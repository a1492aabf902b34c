"""The tests that a slip of one step makes out of a rule's test."""

from collections.abc import Iterator
from typing import NamedTuple

from cegis.jobs.decisions.regions import has_codes_between
from cegis.logic.boxes import Span, Test
from cegis.logic.nulls import join_null, split_null
from cegis.logic.points import Cube, ones_of
from cegis.logic.types import Address, Float, Nullable, Type

_FEW_NAMES = 8  # that a person may have listed, though `not` would be shorter
_UNIT = 10  # codes of an undeclared number, in one step of its constants' last digit


class Slip(NamedTuple):
    test: Test  # what the test becomes
    is_threshold: bool = False  # then both of its sides are tried, even if it changes nothing


def slips_of(type: Type, test: Test) -> Iterator[Slip]:
    """The narrowest come first, since a case for one often serves those that follow."""
    if not type.is_ordered:
        yield from _without_a_name(type, test)
    elif isinstance(type, Nullable):
        values, holds_null = split_null(type, test)
        for inner, is_threshold in slips_of(type.base, values):
            yield Slip(join_null(type, inner, holds_null), is_threshold)
        if holds_null:
            yield Slip(values)
    elif test.negated:
        for inner, is_threshold in slips_of(type, test.complement(type)):
            yield Slip(inner.complement(type), is_threshold)
    else:
        yield from _moved_ends(type, test)
        yield from _other_patterns(type, test)
        yield from _without_a_member(type, test)


def _without_a_name(type: Type, test: Test) -> Iterator[Slip]:
    """A list loses one of its names. The longer side of a test is taken to be written by `not`."""
    others = test.complement(type)
    inside, outside = list(test.codes()), list(others.codes())
    is_negated = test.holds(type.count - 1) if type.is_open else len(outside) < len(inside)
    if is_negated:
        for code in outside:
            yield Slip(Test.of([*test.spans, (code, code)]))
    if not is_negated or len(inside) <= _FEW_NAMES:
        for code in inside:
            yield Slip(Test.of((other, other) for other in inside if other != code))


def _moved_ends(type: Type, test: Test) -> Iterator[Slip]:
    last = type.count - 1
    # A range may name an end of its type. An undeclared number has none, and `not(…)` names none.
    names_ends = not (
        type.is_dense or isinstance(type, Float) or (test.holds(0) and test.holds(last))
    )
    for step in (1, _UNIT) if has_codes_between(type) else (1,):
        for span in test.spans:
            low, high = span
            moved: list[Span] = []
            if low > 0:
                moved.append((max(low - step, 0), high))
            if high < last:
                moved.append((low, min(high + step, last)))
            if low > 0 or names_ends:
                moved.append((low + step, high))
            if high < last or names_ends:
                moved.append((low, high - step))
            others = [other for other in test.spans if other != span]
            for new in moved:
                yield Slip(Test.of([*others, new], test.patterns), step == 1)


def _other_patterns(type: Type, test: Test) -> Iterator[Slip]:
    """A prefix is a bit shorter or longer, or ends an address off. A pattern loses a bit."""
    for pattern in test.patterns:
        others = [other for other in test.patterns if other != pattern]
        mask, value = pattern
        is_prefix = isinstance(type, Address) and Test((), (pattern,)).is_simple(type)
        places = list(ones_of(mask))
        changed = []
        for place in places[:1] if is_prefix else places:
            changed.append(Cube(mask ^ 1 << place, value & ~(1 << place)))
        if is_prefix and places:
            block = Test(((value, min(value | mask ^ type.mask, type.count - 1)),))
            for slip in _moved_ends(type, block):
                yield Slip(Test.of([*test.spans, *slip.test.spans], others), True)
            if places[0]:
                half = 1 << places[0] - 1
                changed += [Cube(mask | half, value), Cube(mask | half, value | half)]
        for new in changed:
            yield Slip(Test.of(test.spans, [*others, new]))


def _without_a_member(type: Type, test: Test) -> Iterator[Slip]:
    """Of the list, or of the list under its `not`."""
    if len(test.spans) + len(test.patterns) > 1:
        for span in test.spans:
            yield Slip(Test.of((other for other in test.spans if other != span), test.patterns))
        for pattern in test.patterns:
            yield Slip(Test.of(test.spans, (other for other in test.patterns if other != pattern)))
    holes = () if test.patterns else test.complement(type).spans
    if len(holes) < len(test.spans):
        for hole in holes:
            yield Slip(Test.of([*test.spans, hole]))
