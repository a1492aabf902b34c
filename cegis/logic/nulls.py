"""Tests and sets of points where fields may be null."""

from cegis.logic.boxes import Box, Test, box_formula
from cegis.logic.fields import Signature
from cegis.logic.formula import Formula
from cegis.logic.types import Type, null_code


def split_null(type: Type, test: Test) -> tuple[Test, bool]:
    """The test on `without_null(type)`, and whether it holds at null."""
    null = null_code(type)
    if null is None:
        return test, False
    spans = ((low - (low > null), high - (high >= null)) for low, high in test.spans)
    return Test.of(spans), test.holds(null)


def join_null(type: Type, test: Test, holds_null: bool) -> Test:
    """The inverse of `split_null`."""
    null = null_code(type)
    if null is None:
        return test
    before = [(low, min(high, null - 1)) for low, high in test.spans]
    after = [(max(low, null) + 1, high + 1) for low, high in test.spans]
    return Test.of([*before, *after, (null, null)] if holds_null else [*before, *after])


def not_null(type: Type) -> Test | None:
    """None if the type has no null."""
    null = null_code(type)
    return None if null is None else Test.only(type, null).complement(type)


def present(signature: Signature) -> Formula:
    """The points at which no field is null."""
    box: Box = tuple(not_null(field.type) for field in signature)
    return box_formula(signature, box)
