"""Tell a table of rules from one of observations."""

import re
from collections.abc import Sequence
from itertools import combinations

from cegis.formats.tables.cells import DASHES
from cegis.formats.tables.columns import Column
from cegis.formats.tables.grid import Grid
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.roles import bands, evidence
from cegis.formats.tables.roles.annotations import IDENTIFIER
from cegis.formats.tables.vocabularies.base import tested_cells
from cegis.formats.tables.vocabularies.bits import are_bit_strings, bit_of, bits_of
from cegis.formats.tables.vocabularies.names import ambiguity_of
from cegis.formats.tables.vocabularies.numerals import number_of
from cegis.logic.types import Bus
from cegis.runtime.errors import InputError

_HANDWRITTEN_ROWS = 100  # a longer table with no test is more likely data
_MEASURED_VALUES = 6  # so many numbers in a column were measured, not chosen for rules
_MISSING_MARKS = frozenset({"?", "na", "nan", "#n/a"})


def holds_rules(
    columns: Sequence[Column], grid: Grid, options: TableOptions, *, as_rules: bool
) -> bool:
    """Refuses a table that may be either, unless it is wanted `as_rules`."""
    if options.table is not None:
        return options.table == "rules"
    inputs = [column for column in columns if column.role in (None, "input")]
    if options.asks_for_rules or grid.holds_rules or any(map(evidence.has_test, inputs)):
        return True
    inputs = [column for column in inputs if not IDENTIFIER.fullmatch(column.words)] or inputs
    outputs = [column for column in columns if column.role == "outcome"]
    if not inputs:
        return False
    if _is_truth_table_with_buses([*inputs, *outputs]) or bands.has_bands(inputs):
        return True
    if _ends_in_default(inputs) or _is_access_list(inputs, outputs):
        return True
    try:
        if _has_blanks_of_rules(inputs) or _has_ranges_of_rules(inputs):
            return True
        _refuse_words_of_rules(inputs)
        return False
    except InputError:
        if as_rules:
            return True
        raise


def _is_truth_table_with_buses(columns: Sequence[Column]) -> bool:
    has_bus = False
    for column in columns:
        cells = [cell for cell in tested_cells([column]) if cell.lower() != "x"]
        if isinstance(column.type, Bus) or are_bit_strings(cells):
            has_bus = True
        elif cells and not bits_of(cells):
            return False
    return has_bus


def _has_blanks_of_rules(inputs: Sequence[Column]) -> bool:
    """A dash or an empty cell means "any" in a rule, and "missing" in an observation."""
    dashed = [c for c in inputs if DASHES.intersection(c.distinct) and "+" not in c.distinct]
    is_long = len(inputs[0].cells) > _HANDWRITTEN_ROWS
    unmeasured = [column for column in dashed if not _holds_numbers(column)]
    if unmeasured and (not is_long or all(map(evidence.holds_bits, inputs))):
        return True
    for column in unmeasured:
        raise _either(column, "-", "any value or a missing one")
    blank = dashed or [column for column in inputs if "" in column.distinct]
    if blank and not is_long and _are_exhaustive(inputs):
        return True
    if blank and not (is_long or _look_observed(inputs)):
        cell = next(filter(evidence.is_blank, blank[0].distinct))
        raise _either(blank[0], cell, "any value or a missing one")
    return False


def _are_exhaustive(inputs: Sequence[Column]) -> bool:
    """Whether the rows, read as rules on bits, match each input exactly once."""
    if not all(map(evidence.holds_bits, inputs)):
        return False
    rows = [
        [None if evidence.is_blank(c) else bit_of(c) for c in row]
        for row in evidence.rows_of(inputs)
    ]
    if sum(2 ** row.count(None) for row in rows) != 2 ** len(inputs):
        return False
    pairs = (zip(one, other, strict=True) for one, other in combinations(rows, 2))
    return all(any({a, b} == {False, True} for a, b in cells) for cells in pairs)


def _has_ranges_of_rules(inputs: Sequence[Column]) -> bool:
    """`18-64` is a test in a rule, and a category in a survey."""
    ranged = [column for column in inputs if not column.is_declared and evidence.has_range(column)]
    ranged += [c for c in inputs if c.type and c.type.is_ordered and evidence.has_range(c)]
    if not ranged:
        return False
    if not _repeats_rows(inputs):
        return True
    if len(inputs[0].cells) > _HANDWRITTEN_ROWS:
        return False
    raise _either(ranged[0], ranged[0].cells[0], "a test or a category")


def _refuse_words_of_rules(inputs: Sequence[Column]) -> None:
    """In a short table, `n/a`, `eth+` or `admin, staff` may be the only sign of rules."""
    if len(inputs[0].cells) > _HANDWRITTEN_ROWS or _look_observed(inputs):
        return
    for column in inputs:
        if column.kind == "text" or evidence.holds_bits(column):
            continue
        listed = getattr(column.type, "values", ())
        for cell in column.distinct:
            if cell not in listed and _may_be_test(cell, column):
                raise _either(column, cell, "a test or a value")


def _may_be_test(cell: str, column: Column) -> bool:
    if cell.lower() in evidence.DEFAULT_WORDS or not re.search(r"[^\W\d]|, ", cell):
        return False
    items = re.split(r", | ?[/;|&] ?| and ", cell)
    is_plain_list = ", " in cell and all(item.islower() or item.isdecimal() for item in items)
    has_known_item = len(items) > 1 and not set(items).isdisjoint(column.distinct)
    return is_plain_list or has_known_item or ambiguity_of(cell) is not None


def _ends_in_default(inputs: Sequence[Column]) -> bool:
    """With one column, a last row of `other` may as well be a category."""
    words = {column.cells[-1].lower() for column in inputs}
    is_marked = not words <= {"other", "others", "", *DASHES} or len(words) > 1
    is_word = not words.isdisjoint(evidence.DEFAULT_WORDS)
    return (
        is_word and is_marked and evidence.ends_in_catch_all(inputs) and not _repeats_rows(inputs)
    )


def _is_access_list(inputs: Sequence[Column], outputs: Sequence[Column]) -> bool:
    """A short list of verdicts on packets permits what it lists, and leaves nothing to guess."""
    if len(inputs[0].cells) > _HANDWRITTEN_ROWS or _repeats_rows(inputs):
        return False
    cells = {cell.lower() for column in outputs for cell in column.distinct}
    return cells <= evidence.VERDICTS and evidence.is_about_packets(inputs)


def _look_observed(inputs: Sequence[Column]) -> bool:
    for column in inputs:
        if _MISSING_MARKS.intersection(map(str.lower, column.distinct)):
            return True
        if len(column.distinct) >= _MEASURED_VALUES and _holds_numbers(column):
            return True
    return _repeats_rows(inputs)


def _holds_numbers(column: Column) -> bool:
    cells = tested_cells([column])[:20]
    is_numeric = all(
        number_of(cell.replace(",", "")) is not None or cell[0].isdigit() for cell in cells
    )
    return bool(cells) and is_numeric and not bits_of(cells) and not evidence.has_range(column)


def _repeats_rows(inputs: Sequence[Column]) -> bool:
    rows = evidence.rows_of(inputs)
    return len(set(rows)) < len(rows)


def _either(column: Column, cell: str, meanings: str) -> InputError:
    cause = f"it may be {meanings}; give --table rules for the first, or --table data"
    return column.refusal(cell, cause)
