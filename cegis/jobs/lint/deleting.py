"""Take rules out of a table's file, and leave every other byte as it is."""

import csv
from collections.abc import Sequence

from cegis.formats.saving import without_lines
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.text import decode
from cegis.runtime.errors import InputError


def without_rules(data: bytes, format: str, table: RuleTable, rows: Sequence[Row]) -> bytes:
    """`table` was read from `data`. The caller checks what the result means."""
    if format not in ("csv", "tsv", "markdown"):
        cause = f"--fix cannot edit the format {format}; lint without it, and delete by hand"
        raise InputError(cause, table.source)
    if len(set(table.draft.lines)) < len(table.draft.lines):
        cause = "--fix deletes lines, and the rules of this table are not lines of their own"
        raise InputError(cause, table.source)
    text = decode(data, table.source)
    lines = text.split("\n")
    numbers: set[int] = set()
    for row in rows:
        numbers.update(range(row.line, row.line + _height(lines, row, table)))
    return without_lines(data, text, numbers)


def _height(lines: Sequence[str], row: Row, table: RuleTable) -> int:
    """How many lines the rule takes: in CSV, a cell in quotes may hold line breaks."""
    if table.draft.origin.startswith("in Markdown"):
        return 1
    rest = (lines[index] for index in range(row.line - 1, len(lines)))
    reader = csv.reader(rest, delimiter=table.draft.separator, skipinitialspace=True)
    next(reader)
    return reader.line_num
