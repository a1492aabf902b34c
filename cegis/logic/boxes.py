"""Tests on fields, and boxes: one test, or none, for each field."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, Literal

from attrs import frozen

from cegis.logic.fields import Field, Signature
from cegis.logic.formula import TRUE, Formula, all_of, any_of, below
from cegis.logic.points import Cube
from cegis.logic.types import Address, Bus, Type

Span = tuple[int, int]  # codes, both ends included
Kind = Literal["interval", "set", "prefix", "pattern"]


def kind_of(type: Type) -> Kind:
    """What a simple test of this type is."""
    if isinstance(type, Address | Bus):
        return "prefix" if isinstance(type, Address) else "pattern"
    return "interval" if type.is_ordered else "set"


@frozen(cache_hash=True)
class Test:
    """A set of one field's codes: spans, and on a bus or an address also patterns of bits.

    Those that cegis finds are *simple*: one span of a number, any set of an enum's values, one
    prefix of an address, one pattern on a bus. A user's table may hold any.
    """

    __test__ = False  # not for pytest

    spans: tuple[Span, ...] = ()  # in order, with gaps between
    patterns: tuple[Cube, ...] = ()
    negated: bool = False  # only where there are patterns

    @classmethod
    def of(cls, spans: Iterable[Span] = (), patterns: Iterable[Cube] = ()) -> "Test":
        merged: list[Span] = []
        for low, high in sorted(span for span in spans if span[0] <= span[1]):
            if merged and low <= merged[-1][1] + 1:
                merged[-1] = merged[-1][0], max(high, merged[-1][1])
            else:
                merged.append((low, high))
        return cls(tuple(merged), tuple(dict.fromkeys(patterns)))

    @classmethod
    def only(cls, type: Type, code: int) -> "Test":
        if isinstance(type, Address | Bus):
            return cls((), (Cube.of_point(code, type.width),))
        return cls(((code, code),))

    @classmethod
    def compared(cls, type: Type, sign: str, value: Any) -> "Test":
        """Where `x SIGN value` holds, for any of the six signs. The value may lie between codes."""
        first, after = type.bisect(value)
        spans = {"<": (0, first - 1), "=": (first, after - 1), ">": (after, type.count - 1)}
        return cls.of(spans[part] for part in ("<>" if sign == "!=" else sign))

    def holds(self, code: int) -> bool:
        for low, high in self.spans:
            if low <= code <= high:
                return not self.negated
        return any(code & mask == value for mask, value in self.patterns) != self.negated

    def complement(self, type: Type) -> "Test":
        if self.patterns:
            return Test(self.spans, self.patterns, not self.negated)
        ends = [-1, *(end for span in self.spans for end in span), type.count]
        return Test.of((a + 1, b - 1) for a, b in zip(ends[::2], ends[1::2], strict=True))

    def meet(self, other: "Test") -> "Test | None":
        """The intersection, if one test can say it."""
        if not (self.patterns or other.patterns):
            pairs = ((a, b) for a in self.spans for b in other.spans)
            return Test.of((max(a[0], b[0]), min(a[1], b[1])) for a, b in pairs)
        if self.spans or other.spans or self.negated or other.negated:
            return None
        both = ((a, b) for a in self.patterns for b in other.patterns)
        return Test.of(
            (),
            (
                Cube(a.mask | b.mask, a.value | b.value)
                for a, b in both
                if not (a.value ^ b.value) & a.mask & b.mask
            ),
        )

    def is_any(self, type: Type) -> bool:
        return not self.negated and (
            self.spans == ((0, type.count - 1),) or (0, 0) in self.patterns
        )

    def is_simple(self, type: Type) -> bool:
        if not isinstance(type, Address | Bus):
            return not type.is_ordered or len(self.spans) == 1
        if self.spans or self.negated or len(self.patterns) != 1:
            return False
        free = self.patterns[0].mask ^ type.mask
        return isinstance(type, Bus) or not free & (free + 1)

    def codes(self) -> Iterator[int]:
        """Of its spans."""
        return (code for low, high in self.spans for code in range(low, high + 1))


Box = tuple[Test | None, ...]  # by field; None is any value


def prefix(code: int, length: int, width: int) -> Cube:
    """The block of the codes that share this many leading bits with this one."""
    mask = ((1 << length) - 1) << (width - length)
    return Cube(mask, code & mask)


def block_ends(type: Type, pattern: Cube) -> Span:
    """No code that matches the pattern lies outside them."""
    return pattern.value, min(pattern.value | pattern.mask ^ type.mask, type.count - 1)


def box_holds(box: Box, codes: Iterable[int]) -> bool:
    return all(test is None or test.holds(code) for test, code in zip(box, codes, strict=True))


def tests_in(box: Box) -> int:
    return len(box) - box.count(None)


# Formulas compare by identity, so these caches are what lets an engine translate a box once.
@lru_cache(maxsize=1 << 15)
def box_formula(signature: Signature, box: Box) -> Formula:
    """At valid codes. What it gives at the others means nothing."""
    return all_of(formula_of_test(f, test) for f, test in zip(signature, box, strict=True) if test)


@lru_cache(maxsize=1 << 15)
def formula_of_test(field: Field, test: Test) -> Formula:
    return among(field.variables, test, field.type.count)


def among(bits: tuple[Formula, ...], test: Test, count: int) -> Formula:
    """The bits, most significant first, spell a code of the test, given one below `count`."""
    parts = [
        (~below(bits, low) if low else TRUE) & (below(bits, high + 1) if high + 1 < count else TRUE)
        for low, high in test.spans
    ]
    for pattern in test.patterns:
        parts.append(all_of(bits[i] if one else ~bits[i] for i, one in pattern.literals(len(bits))))
    return ~any_of(parts) if test.negated else any_of(parts)
