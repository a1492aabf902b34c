"""Carry tests and formulas over to fields that also serve another spec.

Two versions of a rule set seldom have the same codes: one knows a new name, a finer number or a
wider range. Their *joint* fields have room for both, and each joint code has one own code or none.
"""

from collections.abc import Sequence
from functools import cache

from cegis.logic.boxes import Box, Span, Test, formula_of_test
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula, all_of, substitute, support
from cegis.logic.names import quote
from cegis.logic.nulls import join_null, split_null
from cegis.logic.types import (
    BOOL,
    AnyName,
    AnyNumber,
    Enum,
    Float,
    Number,
    Type,
    Value,
    null_code,
    with_null,
    without_null,
)
from cegis.runtime.errors import InputError
from cegis.solvers.diagram import Diagram

_LISTED = 1024  # codes: a type of more is handled by its spans
_MAX_PIECES = 100_000  # of one field, that a formula tells apart


def joint_type(name: str, one: Type, other: Type) -> Type:
    """A declared type bounds an undeclared one. Two of a kind are united."""
    if one == other:
        return one
    if null_code(one) is not None or null_code(other) is not None:
        return with_null(joint_type(name, without_null(one), without_null(other)))
    if isinstance(one, AnyNumber) and isinstance(other, AnyNumber):
        scale = max(one.scale, other.scale)
        ends = [e * 10 ** (scale - t.scale) for t in (one, other) for e in (t.low, t.high)]
        return AnyNumber(min(ends), max(ends), scale)
    for loose, tight in ((one, other), (other, one)):
        if isinstance(loose, AnyNumber) and isinstance(tight, Number | Float):
            return tight
        if isinstance(loose, Float) and isinstance(tight, Number) and not tight.is_dense:
            return tight
        if loose == Float(32) and tight == Float(64):
            return tight
    if isinstance(one, Number) and isinstance(other, Number) and one.scale == other.scale:
        return Number(min(one.low, other.low), max(one.high, other.high), one.scale)
    if all(isinstance(type, Enum) or type == BOOL for type in (one, other)):
        values = tuple(dict.fromkeys([*_listed(one), *_listed(other)]))
        return AnyName.around(values) if one.is_open and other.is_open else Enum(values)
    raise InputError(f"input {quote(name)} is {one} on one side and {other} on the other")


def _listed(type: Type) -> list[Value]:
    return [type.value(code) for code in range(type.count - type.is_open)]


class Recoding:
    """`names` are the joint names of the own fields, in their order."""

    def __init__(self, own: Signature, joint: Signature, names: Sequence[str]) -> None:
        self.own, self.joint = own, joint
        self._places = [joint.index(name) for name in names]
        self._fields = [joint.fields[place] for place in self._places]
        self._test = cache(self._joint_test)

    @property
    def known(self) -> Formula:
        """The joint inputs that the own fields have."""
        return all_of(
            formula_of_test(new, self._test(index, Test(((0, old.type.count - 1),))))
            for index, (old, new) in enumerate(zip(self.own, self._fields, strict=True))
            if old.type != new.type
        )

    def box(self, box: Box) -> Box:
        tests: list[Test | None] = [None] * len(self.joint)
        for index, test in enumerate(box):
            if test is not None:
                tests[self._places[index]] = self._test(index, test)
        return tuple(tests)

    def formulas(self, formulas: Sequence[Formula]) -> list[Formula]:
        """They keep their meaning wherever `known` holds."""
        bits: dict[str, Formula] = {}
        used = support(*formulas)
        for index, (old, new) in enumerate(zip(self.own, self._fields, strict=True)):
            if old.type == new.type:
                bits |= zip(old.bits, new.variables, strict=True)
            elif used.intersection(old.bits):
                # Within a piece the formulas do not change, so its first code can stand for it.
                pieces = _pieces(self.own, index, formulas)
                for place, bit in enumerate(reversed(old.bits)):
                    ones = Test.of(span for span in pieces if span[0] >> place & 1)
                    bits[bit] = formula_of_test(new, self._test(index, ones))
        return substitute(formulas, bits)

    def _joint_test(self, index: int, test: Test) -> Test:
        return _carried(test, self.own.fields[index].type, self._fields[index].type)


def _carried(test: Test, old: Type, new: Type) -> Test:
    """The joint codes whose own code passes the test."""
    if old == new:
        return test
    if null_code(new) is not None:
        values, holds_null = split_null(old, test)
        return join_null(new, _carried(values, without_null(old), without_null(new)), holds_null)
    if isinstance(new, Number | Float):
        return Test.of(
            (_first_from(old, new, low), _first_from(old, new, high + 1) - 1)
            for low, high in test.spans
        )
    own = {value: code for code, value in enumerate(_listed(old))}
    other = old.count - 1 if old.is_open else None
    codes = ((code, own.get(new.value(code), other)) for code in range(new.count))
    return Test.of((code, code) for code, was in codes if was is not None and test.holds(was))


def _first_from(old: Type, new: Type, code: int) -> int:
    """The first joint code whose own code is at least this one."""
    if isinstance(old, Number) and isinstance(new, Number) and not old.is_dense:
        return min(max(old.low + code - new.low, 0), new.count)
    low, high = 0, new.count
    while low < high:  # `bisect` takes no range that is this long
        middle = (low + high) // 2
        if _own_code(old, new, middle) < code:
            low = middle + 1
        else:
            high = middle
    return low


def _own_code(old: Type, new: Type, code: int) -> int:
    """A number beyond the largest float counts as that."""
    if not isinstance(old, Float):
        return old.code(new.text(code))
    largest = old.value(old.count - 1)
    return old.code(min(max(new.value(code), -largest), largest))


def _pieces(signature: Signature, index: int, formulas: Sequence[Formula]) -> list[Span]:
    """Spans of a field's codes, within each of which none of the formulas depends on it."""
    field = signature.fields[index]
    count = field.type.count
    starts = set(range(count)) if count <= _LISTED else _changes(signature, field, formulas)
    ordered = sorted(start for start in starts if start < count)
    return [(a, b - 1) for a, b in zip(ordered, [*ordered[1:], count], strict=True)]


def _changes(signature: Signature, field: Field, formulas: Sequence[Formula]) -> set[int]:
    """With the field's bits on top of a diagram, each path through them is a block of codes."""
    width = field.type.width
    diagram = Diagram([*field.bits, *(bit for bit in signature.bits if bit not in field.bits)])
    starts = {0}
    for formula in formulas:
        paths, last = [(diagram.bits(formula).root, 0, 0)], None
        for _ in range(_MAX_PIECES):
            if not paths:
                break
            node, depth, start = paths.pop()
            halves = node.cofactors()
            if halves is None or node.node_var() >= width:
                if last is None or node != last:
                    starts.add(start)
                last = node
                continue
            one, zero = halves if node.node_var() == depth else (node, node)
            paths += [(one, depth + 1, start | 1 << (width - 1 - depth)), (zero, depth + 1, start)]
        if paths:
            raise InputError(f"give input {quote(field.name)} the same type on both sides")
    return starts
