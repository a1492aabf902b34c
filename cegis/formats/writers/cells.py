"""Tests and values as the cells of a table, spelled so that no reader can take them otherwise."""

import json
import re
from collections import Counter
from functools import lru_cache, partial

from cegis.formats.tables.roles.evidence import DEFAULT_WORDS
from cegis.formats.tables.vocabularies.bits import Bits, bit_of
from cegis.formats.tables.vocabularies.dates import DATE
from cegis.formats.tables.vocabularies.names import ambiguity_of
from cegis.logic.boxes import Span, Test
from cegis.logic.field_notation import is_shorter_negated, one_sided, pattern_text
from cegis.logic.nulls import split_null
from cegis.logic.points import Cube
from cegis.logic.types import (
    BOOL,
    Address,
    AnyInteger,
    AnyName,
    AnyNumber,
    Bus,
    Enum,
    Number,
    Protocol,
    Type,
    null_code,
    without_null,
)

# A letter comes first, so no spreadsheet takes it for a formula, and no reader for a number.
_BARE = re.compile(r"[^\W\d]\w*(?:[ .-]\w+)*")
_SPECIAL = Bits.wildcards | DEFAULT_WORDS | {"null", "total", "totals", "sum"}
_STRUCTURE = re.compile(r" (?:and|to|through) |^eq |^neq ", re.IGNORECASE)


def cell_text(type: Type, test: Test | None, *, quotes: bool = False) -> str:
    """An input cell. With `quotes`, all names have them."""
    if test is None or test.is_any(type):
        return "any"
    if null_code(type) is not None:
        return _beside_null(without_null(type), *split_null(type, test), quotes)
    holds_others = isinstance(type, AnyName) and test.holds(type.count - 1)
    if test.negated or holds_others or is_shorter_negated(type, test):
        return f"not({cell_text(type, test.complement(type), quotes=quotes)})"
    if quotes:
        return ", ".join(quoted(type.value(code)) for code in test.codes())
    if not type.is_ordered:
        return ", ".join(value_text(type, code) for code in test.codes())
    spans = [span_cell(type, span) for span in test.spans]
    if isinstance(type, AnyNumber) and spans in (["0"], ["1"]):
        return f"{spans[0]}..{spans[0]}"  # alone in its column, it would be taken for a bit
    patterns = [half for pattern in test.patterns for half in _as_netmasks(type, pattern)]
    return ", ".join(spans + [pattern_text(type, pattern) for pattern in patterns])


def _beside_null(type: Type, test: Test, holds_null: bool, quotes: bool) -> str:
    """`type` and `test` are without null."""
    if test == Test() or test.is_any(type):
        return "null" if holds_null else "not(null)"
    text = cell_text(type, test, quotes=quotes)
    if text.startswith("not("):
        return text if holds_null else f"{text[:-1]}, null)"
    return f"{text}, null" if holds_null else text


def _as_netmasks(type: Type, pattern: Cube) -> list[Cube]:
    """In a table, a mask whose first bit is 0 would be taken for a wildcard mask."""
    first = 1 << 31
    if type != Address() or pattern.mask & first or not pattern.mask:
        return [pattern]
    return [Cube(pattern.mask | first, pattern.value | bit) for bit in (0, first)]


def span_cell(type: Type, span: Span) -> str:
    """Each end has the constant that the printed rule has."""
    low, high = span

    text = partial(value_text, type)
    is_dense = isinstance(type, AnyNumber)
    above, below = one_sided(type, (low, type.count - 1)), one_sided(type, (0, high))
    is_open = [half is not None and len(half[0]) == 1 for half in (above, below)]
    has_open_end = is_dense and any(is_open) and not isinstance(type, AnyInteger)
    if low == high and not (has_open_end or (is_dense and None in (above, below))):
        return text(low)
    if above is None and below is not None:
        return below[0] + text(high + is_open[1])
    if below is None and above is not None:
        return above[0] + text(low - is_open[0])
    if not has_open_end:
        return f"{text(low)}..{text(high)}"
    ends = f"{text(low - is_open[0])}..{text(high + is_open[1])}"
    return f"{'[('[is_open[0]]}{ends}{'])'[is_open[1]]}"


def value_text(type: Type, code: int) -> str:
    """An output cell, or a constant in a test."""
    if type == BOOL or isinstance(type, Number | Bus):
        return type.text(code)
    value = type.value(code)
    if not isinstance(value, str):
        return type.text(code)
    if not isinstance(type, Enum) or isinstance(type, Protocol):
        return value
    has_twin = _spellings(type)[_folded(value)] > 1
    is_plain = _is_plain_name(value) and not has_twin and not _has_numbers(type)
    return value if is_plain else quoted(value)


def _is_plain_name(text: str) -> bool:
    if not _BARE.fullmatch(text) or text.lower() in _SPECIAL or bit_of(text) is not None:
        return False
    return not (ambiguity_of(text) or _STRUCTURE.search(text) or DATE.search(text))


def _folded(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


@lru_cache(maxsize=64)
def _spellings(type: Enum) -> Counter[str]:
    return Counter(_folded(str(value)) for value in type.values)


@lru_cache(maxsize=64)
def _has_numbers(type: Enum) -> bool:
    """Among numbers, a bare word would be refused as a slip."""
    return any(value.__class__ in (int, float) for value in type.values)


def quoted(text: str) -> str:
    """As a name, whatever it looks like."""
    return json.dumps(text, ensure_ascii=not text.isprintable())
