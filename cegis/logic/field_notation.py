"""Write tests on fields as a person does, in the spec language."""

import re
from functools import lru_cache

from cegis.logic.boxes import Box, Span, Test
from cegis.logic.fields import Field, Signature
from cegis.logic.names import quote
from cegis.logic.nulls import split_null
from cegis.logic.points import Cube
from cegis.logic.types import BOOL, Address, Bus, Nullable, Type

_LISTED_VALUES = 16
_RUN = re.compile(r"[01](?:\??[01])*")  # a lone free bit reads better than a second slice


def box_text(signature: Signature, box: Box) -> str:
    return (
        " & ".join(text_of_test(f, t) for f, t in zip(signature, box, strict=True) if t) or "true"
    )


def clause_text(signature: Signature, box: Box) -> str:
    """The clause that excludes the box."""
    parts = [
        text_of_test(f, t.complement(f.type)) for f, t in zip(signature, box, strict=True) if t
    ]
    return f"({' | '.join(parts)})" if len(parts) > 1 else parts[0] if parts else "false"


@lru_cache(maxsize=1 << 14)  # a log prints most tests again at every query
def text_of_test(field: Field, test: Test) -> str:
    """Text that may stand beside `&` as it is."""
    name, type = quote(field.name), field.type
    if test.negated:
        inner = text_of_test(field, Test(test.spans, test.patterns))
        if re.fullmatch(rf"!?{re.escape(name)}\[\d+\]", inner):
            return inner[1:] if inner[0] == "!" else f"!{inner}"
        equation = re.fullmatch(rf"({re.escape(name)}(?:\[\d+:\d+\])?) == (.*)", inner)
        if equation and " & " not in inner:
            return f"{equation[1]} != {equation[2]}"
        return f"!({inner})"
    if test.is_any(type) or test == Test():
        return "true" if test != Test() else "false"
    if isinstance(type, Nullable):
        return _beside_null(Field(field.name, type.base), *split_null(type, test))
    if type == BOOL:
        return name if test.holds(1) else f"!{name}"
    if isinstance(type, Bus) and not test.spans and len(test.patterns) == 1:
        return _slices(name, type, test.patterns[0])
    others = test.complement(type)
    if type.is_open and test.holds(type.count - 1):
        return text_of_test(field, Test(others.spans, negated=True))
    if type.is_dense and (unequal := _dense(field, test, others)):
        return unequal
    if not test.patterns and len(test.spans) == 1 and test.spans[0][0] == test.spans[0][1]:
        return f"{name} == {type.text(test.spans[0][0])}"
    if type.is_ordered and not test.patterns and len(test.spans) == 1:
        sign, constant = one_sided(type, test.spans[0]) or ("in", span_text(type, test.spans[0]))
        return f"{name} {sign} {constant}"
    lacks_one = len(others.spans) == 1 and others.spans[0][0] == others.spans[0][1]
    if lacks_one and not (test.patterns or type.is_open):
        return f"{name} != {type.text(others.spans[0][0])}"
    if is_shorter_negated(type, test):
        return text_of_test(field, Test(others.spans, negated=True))
    items = item_texts(type, test)
    if len(items) == 1:
        return f"{name} {'in' if '/' in items[0] else '=='} {items[0]}"
    return f"{name} in {{{', '.join(items)}}}"


def _beside_null(field: Field, test: Test, holds_null: bool) -> str:
    """`field` and `test` are without null. Comparisons fail at null, and their negations hold."""
    name = quote(field.name)
    if test == Test() or test.is_any(field.type):
        return f"{name} == null" if holds_null else f"{name} != null"
    text = text_of_test(field, test)
    is_negation = text.startswith(("!", f"{name} != "))
    if is_negation == holds_null:
        return text
    if is_negation:
        return f"{text} & {name} != null"
    others = text_of_test(field, test.complement(field.type))
    if others.startswith(("!", f"{name} != ")):
        return f"({text} | {name} == null)"
    return f"!({others})"


def is_shorter_negated(type: Type, test: Test) -> bool:
    """Whether it holds so many of an enum's values that a person would list the others."""
    if type.is_ordered or type.is_open:
        return False
    held = sum(high - low + 1 for low, high in test.spans)
    return held > max(_LISTED_VALUES, type.count - held)


def are_named(type: Type, span: Span) -> bool:
    """Whether each end of the span stands for one value, and so can be written as it is."""
    return not type.is_dense or all(0 < c < type.count - 1 and type.roundness(c) >= 0 for c in span)


def bounds_of(type: Type, span: Span) -> list[tuple[str, str]]:
    halves = (one_sided(type, half) for half in ((span[0], type.count - 1), (0, span[1])))
    return [half for half in halves if half]


def _dense(field: Field, test: Test, others: Test) -> str | None:
    """By comparisons alone, where ranges would leave numbers out."""
    name, type = quote(field.name), field.type
    if all(are_named(type, span) for span in test.spans):
        return None
    if all(are_named(type, span) for span in others.spans):
        return text_of_test(field, Test(others.spans, negated=True))
    parts = [" & ".join(f"{name} {a} {b}" for a, b in bounds_of(type, s)) for s in test.spans]
    return parts[0] if len(parts) == 1 else f"({' | '.join(parts)})"


def one_sided(type: Type, span: Span) -> tuple[str, str] | None:
    """The sign and the constant of a span that reaches an end, with the rounder constant."""
    low, high = span
    if low == 0 and high + 1 < type.count:
        strict = type.roundness(high + 1) >= type.roundness(high)
        return ("<", type.text(high + 1)) if strict else ("<=", type.text(high))
    if low and high + 1 == type.count:
        strict = type.roundness(low - 1) > type.roundness(low)
        return (">", type.text(low - 1)) if strict else (">=", type.text(low))
    return None


def span_text(type: Type, span: Span) -> str:
    return "..".join(map(type.text, dict.fromkeys(span)))


def item_texts(type: Type, test: Test) -> list[str]:
    """The members of a set in braces."""
    if not type.is_ordered:
        return [type.text(code) for code in test.codes()]
    return [span_text(type, s) for s in test.spans] + [pattern_text(type, p) for p in test.patterns]


def pattern_text(type: Type, pattern: Cube) -> str:
    if not isinstance(type, Address):
        return f"0b{_digits(pattern, type.width)}"
    return type.block_text(pattern)


def _digits(pattern: Cube, width: int) -> str:
    places = reversed(range(width))
    return "".join(str(pattern.value >> p & 1) if pattern.mask >> p & 1 else "?" for p in places)


def _slices(name: str, type: Bus, pattern: Cube) -> str:
    if pattern.width == type.width:
        return f"{name} == {type.text(pattern.value)}"
    parts = []
    for run in _RUN.finditer(_digits(pattern, type.width)):
        high, low = type.width - 1 - run.start(), type.width - run.end()
        one_bit = f"{'!' if run[0] == '0' else ''}{name}[{high}]"
        parts.append(one_bit if high == low else f"{name}[{high}:{low}] == 0b{run[0]}")
    return " & ".join(parts)
