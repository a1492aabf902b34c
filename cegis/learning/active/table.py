"""A table whose label column has gaps, as features for an estimator and rows for a labeller."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen

from cegis.formats.limits import check_limit
from cegis.formats.reading import TABLE_FORMATS, format_by_extension, format_named
from cegis.formats.tables.columns import Column, find_column
from cegis.formats.tables.grid import Grid
from cegis.formats.tables.measurements import MISSING, NO_VALUE, numbers_in
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.reader import parse_layout
from cegis.formats.tables.vocabularies.numerals import number_of, plain_value
from cegis.formats.text import read_bytes
from cegis.formats.writers.table import csv_text
from cegis.learning.active.pool import Floats
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath, write_atomically

MAX_FEATURE_CELLS = 50_000_000  # 400 MB


@frozen(eq=False)
class PartlyLabelled:
    """`features` has a standardised column for each number, and one of 0 or 1 for each category.

    Identifiers and comments are no features, but `rows` has them, since a labeller may need them.
    """

    rows: tuple[dict[str, Any], ...]  # by column name: a number, a text, or None if missing
    features: Floats
    labels: tuple[Any, ...]  # None where the cell is empty or `?`
    target: str
    _grid: Grid
    _column: Column

    def save(self, path: StrPath, labels: Sequence[Any]) -> None:
        """Write the table as CSV, or as TSV if so named, with its gaps filled from `labels`."""
        column, grid, suffix = self._column, self._grid, Path(path).suffix.lower()
        if suffix in (".xlsx", ".dmn"):
            raise InputError("the labelled table is written as .csv or .tsv", os.fspath(path))
        decimal_mark = "," if column.separator != "," and "," in "".join(column.cells) else "."
        # A label that the column holds already must keep its spelling, or it would be a new class.
        spellings = {old: old for old in self.labels if isinstance(old, str)}
        filled = list(column.cells)
        for row, (old, new) in enumerate(zip(self.labels, labels, strict=True)):
            if old is None and new is not None:
                filled[row] = spellings.get(new) or _text(new, decimal_mark)
        columns = {own.header: own.cells for own in grid.columns} | {column.header: filled}
        lines = [list(columns), *zip(*columns.values(), strict=True)]
        write_atomically(
            path, csv_text(lines, "\t" if suffix == ".tsv" else column.separator or ",")
        )


def read_rows(
    path: StrPath,
    *,
    format: str | None = None,
    target: str | Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    sheet: str | None = None,
) -> PartlyLabelled:
    """Read a table, its unlabelled rows included. The label is the last column, or `target`."""
    data, source = read_bytes(path)
    format = format_named(
        format or format_by_extension(source, TABLE_FORMATS) or "csv", TABLE_FORMATS
    )
    options = TableOptions(table="data", target=target, ignore=ignore, sheet=sheet)
    layout = parse_layout(data, format, source, options)
    if len(layout.outputs) > 1 or layout.values[0] is not None:
        raise InputError("labelling takes one whole column: give its name as the target", source)
    values = {column.name: _values(column) for column in layout.inputs}
    width = sum(1 if _is_numeric(some) else len(set(some)) for some in values.values())
    check_limit(
        width * len(layout.inputs[0].cells), MAX_FEATURE_CELLS, "features in all rows", source
    )
    features = np.hstack(list(map(_encoded, values.values())))
    names = [column.name for column in layout.grid.columns]
    ignored = {find_column(name, names, source) for name in options.ignore}
    values |= {c.name: _values(c) for c in layout.annotations if c.name not in ignored}
    shown = {name: values[name] for name in names if name in values}
    rows = tuple(dict(zip(shown, row, strict=True)) for row in zip(*shown.values(), strict=True))
    (label,) = layout.outputs
    return PartlyLabelled(rows, features, tuple(_values(label)), label.name, layout.grid, label)


def _values(column: Column) -> list[Any]:
    given = [cell for cell in column.distinct if cell.lower() not in NO_VALUE]
    numbers = {} if column.kind == "text" else numbers_in(column, given)
    if numbers and all(number.is_finite() for number in numbers.values()):
        plain = {cell: plain_value(number) for cell, number in numbers.items()}
        return [plain.get(cell) for cell in column.cells]
    spelling = {cell.casefold(): cell for cell in reversed(column.cells)}  # the first one stays
    return [None if cell in MISSING else spelling[cell.casefold()] for cell in column.cells]


def _is_numeric(values: Sequence[Any]) -> bool:
    return any(isinstance(value, int | float) for value in values)


def _encoded(values: Sequence[Any]) -> Floats:
    """A missing number gets the column's mean."""
    if not _is_numeric(values):
        codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
        column = np.array([codes[value] for value in values])
        return np.asarray(column[:, None] == np.arange(len(codes)), float)
    numbers = np.array([np.nan if value is None else float(value) for value in values])
    standard: Floats = (numbers - np.nanmean(numbers)) / (np.nanstd(numbers) or 1)
    return np.nan_to_num(standard)[:, None]


def _text(label: Any, decimal_mark: str) -> str:
    """A spreadsheet would run some texts as formulas."""
    if not isinstance(label, str):
        return str(label).replace(".", decimal_mark)
    is_risky = len(label) > 1 and label[0] in "=+-@"
    return f"'{label}" if is_risky and number_of(label) is None else label
