"""Write changed rules into a table in CSV, TSV or Markdown. Other cells keep their bytes."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from io import StringIO
from typing import NamedTuple

from cegis.formats.tables.columns import Column, matching
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.writers.cells import cell_text, value_text
from cegis.runtime.errors import InputError

Holes = Collection[tuple[int, int]]  # the line and the column of each


class RowChange(NamedTuple):
    old: Row | None  # None for a rule that is added
    new: Row | None  # None for one that is dropped, and `old` itself for one that stays
    place: Row | None  # the old row that it replaces or stands before; None after the last


def input_columns(table: RuleTable) -> dict[int, Column]:
    """By the index of the field that each tests."""
    names = table.signature.names
    return {names.index(matching(c.name, names) or c.name): c for c in table.draft.inputs}


class CellWriter:
    def __init__(self, text: str, table: RuleTable, holes: Holes, *, is_markdown: bool) -> None:
        self._lines, self._table, self._holes = text.split("\n"), table, holes
        self._separator, self._is_markdown = table.draft.separator, is_markdown
        self._columns = input_columns(table)

    def texts(self, changes: Sequence[RowChange]) -> Iterator[str]:
        """Second comes one with the rules numbered anew, as a hit policy in the corner needs."""
        yield self._text(changes, [])
        draft = self._table.draft
        numbers = [str(number) for number in range(1, len(draft.lines) + 1)]
        if counting := [c.position or 0 for c in draft.annotations if list(c.cells) == numbers]:
            yield self._text(changes, counting)

    def _text(self, changes: Sequence[RowChange], counting: Sequence[int]) -> str:
        """The columns at the positions `counting` get the number of each rule."""
        written = [[line] for line in self._lines]  # what each line becomes
        count = 0
        for old, new, place in changes:
            line = (place or self._table.all_rows[-1]).line
            group = written[line - 1]
            if new is None:
                self._split(group.pop(), line)  # which refuses a rule of several lines
                continue
            count += 1
            texts = self._new_cells(old, new) | dict.fromkeys(counting, str(count))
            if old is None:
                at = len(group) if place is None else len(group) - 1
                group.insert(at, self._line(line, texts, keeps_others=False))
            elif texts:
                group[-1] = self._line(line, texts, keeps_others=True)
        return "\n".join(line for group in written for line in group)

    def _line(self, number: int, texts: dict[int, str], *, keeps_others: bool) -> str:
        """That line with these cells, by position. All keep their blanks."""
        line = self._lines[number - 1]
        edge = re.match(r"\s*\|", line) if self._is_markdown else None
        start = edge[0] if edge else ""
        cells = self._split(line[len(start) :], number)
        for index, cell in enumerate(cells):
            if index + 1 in texts or not keeps_others:
                cells[index] = self._padded(texts.get(index + 1, ""), cell)
        return start + self._separator.join(cells)

    def _split(self, line: str, number: int) -> list[str]:
        """The cells, each with its quotes and blanks."""
        if self._is_markdown:
            return re.split(r"(?<!\\)\|", line)
        padding = "" if self._separator == " " else " *"
        cell = rf' *"(?:[^"]|"")*"{padding}| *[^{self._separator}]*'
        cells = [
            x[1:] for x in re.findall(f"[{self._separator}](?:{cell})", self._separator + line)
        ]
        if any(cell.lstrip().startswith('"') and cell.count('"') % 2 for cell in cells):
            cause = "cannot rewrite a rule that takes several lines; remove the line break"
            raise InputError(cause, self._table.source, number)
        return cells

    def _new_cells(self, old: Row | None, new: Row) -> dict[int, str]:
        """By position. A value that another row has is spelled as it is there."""
        texts = {}
        for place, column in self._columns.items():
            type, test = self._table.signature.fields[place].type, new.box[place]
            if old is None or old.box[place] != test or self._is_hole(old, column):
                alike = (cell for row, cell in self._written(column) if row.box[place] == test)
                usual = cell_text(type, test) if test else self._wildcard()
                texts[column.position or 0] = next(alike, usual)
        for place, column in enumerate(self._table.draft.outputs):
            type, code = self._table.outputs[place].type, new.outcomes[place]
            is_new = old is None or old.outcomes[place] != code or self._is_hole(old, column)
            if is_new and code is not None:
                alike = (cell for row, cell in self._written(column) if row.outcomes[place] == code)
                texts[column.position or 0] = next(alike, value_text(type, code))
        return texts

    def _written(self, column: Column) -> Iterator[tuple[Row, str]]:
        """The rows with their cells in this column, holes aside."""
        pairs = zip(self._table.all_rows, column.cells, strict=False)
        return ((row, cell) for row, cell in pairs if not self._is_hole(row, column))

    def _is_hole(self, row: Row, column: Column) -> bool:
        return (row.line, column.position) in self._holes

    def _wildcard(self) -> str:
        cells = (c.lower() for column in self._columns.values() for c in column.cells)
        return next((cell for cell in cells if cell in ("-", "*", "any")), "any")

    def _padded(self, text: str, like: str) -> str:
        if self._is_markdown:
            text = text.replace("|", "\\|")
        elif text:
            quoted = StringIO()
            csv.writer(quoted, delimiter=self._separator, lineterminator="").writerow([text])
            text = quoted.getvalue()
        indent = len(like) - len(like.lstrip(" "))
        if not like.endswith(" "):
            return " " * indent + text
        return f"{' ' * min(indent, len(like) // 2)}{text} ".ljust(len(like))
