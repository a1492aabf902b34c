"""What the cells of a column show, before it has a type."""

import re
from collections.abc import Sequence

from cegis.formats.tables.cells import DASHES
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import ANY_WORDS, condition_or_none, tested_cells
from cegis.formats.tables.vocabularies.bits import Bits, are_bit_strings, bits_of
from cegis.formats.tables.vocabularies.calendar import mentions_calendar_range
from cegis.formats.tables.vocabularies.names import OTHER_WORDS
from cegis.formats.tables.vocabularies.network import IPV4, IPV6, PORT_HEADER, PROTOCOL_HEADER

# A last row with one of these, and no test, is the default.
DEFAULT_WORDS = OTHER_WORDS | {"default", "(default)", "fallback", "catch-all", "catch all"}
VERDICTS = frozenset(
    {"permit", "deny", "allow", "accept", "drop", "reject", "block", "pass", "grant"}
)
_MAY_BE_TEST = re.compile(r"[<>≤≥≠!+(\[ ]|\.\.")
_NUMERIC = re.compile(r"[-+$€£ ]*[0-9.]|[A-Za-z]{3,9}\.? [0-9]")
_BLOCK = re.compile(r"/|[0-9] +[0-9]|[*xX]$|^host |[0-9] ?- ?[0-9]")
_RANGE = re.compile(r"[$€£]?[0-9][0-9.,:]*%? ?[-\u2013] ?[$€£]?[0-9][0-9.,:]* ?\S{0,3}|[0-9.]+\+")


def is_open(column: Column) -> bool:
    """Whether its role is still to be decided."""
    return column.role is None


def is_blank(cell: str) -> bool:
    """A wildcard among rules, but a missing value among observations."""
    return not cell or cell in DASHES


def has_wildcard(column: Column) -> bool:
    """Dashes count here, and empty cells do not."""
    if any(cell in DASHES for cell in column.distinct) and "+" not in column.distinct:
        return True
    return _has_any_word(column)


def _has_any_word(column: Column) -> bool:
    words = {cell.lower() for cell in column.distinct if not is_blank(cell)}
    if words & ANY_WORDS or (PROTOCOL_HEADER.fullmatch(column.words) and words & {"ip", "-1"}):
        return True
    others = [cell for cell in tested_cells([column]) if cell.lower() != "x"]
    return "x" in words and bool(bits_of(others)) and (len(others) > 1 or others[0] in "01")


def has_test(column: Column) -> bool:
    """Whether some cell can only be a test or a wildcard. Blanks and plain ranges do not count."""
    if _has_any_word(column):
        return True
    cells = tested_cells([column], Bits.wildcards)
    if are_bit_strings(cells) and any(cell.strip("01b_ ") for cell in cells):
        return True
    return any(map(_is_test, cells))


def _is_test(cell: str) -> bool:
    if _BLOCK.search(cell) and (IPV4.search(cell) or IPV6.search(cell)):
        return True
    if not _MAY_BE_TEST.search(cell) or _RANGE.fullmatch(cell) or len(cell) > 1000:
        return False
    if cell.startswith("!") or re.match(r"not ?\(|<>|≠", cell, re.IGNORECASE):
        return len(cell) > 1
    condition = condition_or_none(re.sub(r"(?<=[0-9]),(?=[0-9])", "", cell))
    if condition is None or not condition.is_ordered:
        return False
    return all(_NUMERIC.match(word.text) for word in condition.words)


def has_range(column: Column) -> bool:
    """Whether it has cells such as `18-64` or `65+`, which observations use for categories."""
    ranges = [cell for cell in column.distinct if _RANGE.fullmatch(cell)]
    if any(not re.fullmatch("[0-9]{4}-[0-9]{2}(?:-[0-9]+)?|[0-9]+(-[0-9]+){2}", r) for r in ranges):
        return True
    return any(map(mentions_calendar_range, column.distinct))


def holds_values(column: Column) -> bool:
    """Whether no cell is a test or a wildcard."""
    return not (has_test(column) or has_wildcard(column))


def holds_bits(column: Column) -> bool:
    return bits_of(tested_cells([column], Bits.wildcards)) is not None


def is_about_packets(columns: Sequence[Column]) -> bool:
    """Whether some column holds ports or addresses."""
    return any(PORT_HEADER.fullmatch(c.words) or IPV4.match(c.cells[0]) for c in columns)


def is_unique(column: Column) -> bool:
    return len(column.distinct) == len(column.cells)


def rows_of(columns: Sequence[Column]) -> list[tuple[str, ...]]:
    return list(zip(*(column.cells for column in columns), strict=True))


def catch_all_rows(columns: Sequence[Column]) -> list[int]:
    """The rows that test none of these columns."""
    rows = list(range(len(columns[0].cells))) if columns else []
    for column in columns:
        wild = ANY_WORDS | DEFAULT_WORDS
        if PROTOCOL_HEADER.fullmatch(column.words):
            wild |= {"ip", "-1"}
        rows = [row for row in rows if column.cells[row].lower() in wild]
    return rows


def ends_in_catch_all(columns: Sequence[Column]) -> bool:
    """Whether the last row, and no other, tests none of these columns."""
    return bool(columns) and catch_all_rows(columns) == [len(columns[0].cells) - 1]


def other_inputs(columns: Sequence[Column], but: Sequence[Column]) -> list[Column]:
    names = {column.name for column in but}
    return [c for c in columns if c.role in (None, "input") and c.name not in names]
