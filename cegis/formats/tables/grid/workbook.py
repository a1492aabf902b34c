"""The rows of a workbook's sheet.

Calamine reads the values. It gives a failed formula as an empty cell, which would mean "any", and
knows no formats, so `cell_formats` asks each kind of file what else a cell holds.
"""

import re
import unicodedata
import zipfile
from datetime import datetime, time, timedelta
from io import BytesIO
from typing import Any

from cegis.formats.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_limit
from cegis.formats.tables.columns import among, matching
from cegis.formats.tables.grid.cell_formats import Details, details_of
from cegis.formats.tables.grid.header import Row, Sheet
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_CELL_REFERENCE = re.compile(rb"""\sr=["']([A-Z]{1,3})([0-9]{1,7})["']""")
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')  # in a number format


def read_workbook(data: bytes, sheet: str | None, source: str) -> Sheet:
    """The named sheet, or else the first that is visible."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        _check_unpacked(data, source)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        names = book.sheet_names
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        name = (visible or names)[0] if sheet is None else matching(sheet, names)
        if name is None:
            raise InputError(f"no sheet {shown(str(sheet))}{among(names)}", source)
        details = details_of(data, name)
        page = book.get_sheet_by_name(name, load_merged_cells=details.merged is None)
        values = page.to_python(skip_empty_area=False)
        merged = details.merged
        if merged is None:
            merged = page.merged_cell_ranges or []
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        raise InputError(f"cannot read this workbook: {error}", source) from None
    for (row, column), cause in details.faults.items():
        raise _refusal(row, column, cause, source)
    cells = _texts(values, details, source)
    for (top, left), (bottom, right) in merged:  # a merged cell holds for all that it covers
        for line in cells[top : bottom + 1]:
            covered = line[left : right + 1]
            line[left : right + 1] = cells[top][left : left + 1] * len(covered)
    rows = [Row(number, line) for number, line in enumerate(cells, 1) if any(line)]
    if not rows:
        raise InputError(f"sheet {shown(name)} is empty; --sheet names another", source)
    origin = f"on sheet {shown(name)}"
    if sheet is None and len(names) > 1:
        origin += ", the first visible one of several (--sheet)"
    return Sheet(rows, source, origin, "\t")


def _refusal(row: int, column: int, cause: str, source: str) -> InputError:
    from openpyxl.utils import get_column_letter

    name = f"{get_column_letter(column + 1)}{row + 1}"
    return InputError(f"cell {name} {cause}", source, row + 1, column + 1)


def _texts(values: list[list[Any]], details: Details, source: str) -> list[list[str]]:
    cells = [[_text(value) for value in line] for line in values]
    for (row, column), format in details.formats.items():
        if row >= len(values) or column >= len(values[row]):
            continue
        value, signs = values[row][column], _LITERALS.sub("", format).lower()
        if isinstance(value, int | float):
            if "%" in signs:
                cells[row][column] = f"{value * 100:.15g}%"
            elif re.fullmatch("00+", signs):  # a code with leading zeros
                cells[row][column] = cells[row][column].zfill(len(signs))
        elif hasattr(value, "year") and "m" in signs and not ("y" in signs and "d" in signs):
            cause = (
                f"is a date in the format {format}, which is what a spreadsheet makes of a range "
                "such as 1-4; write 1..4, or for a date, show its day and year"
            )
            raise _refusal(row, column, cause, source)
    return cells


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that a spreadsheet shows
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, timedelta) and value == timedelta(days=1):
        return "24:00"
    return unicodedata.normalize("NFC", str(value)).strip()


def _check_unpacked(data: bytes, source: str) -> None:
    """The library holds a sheet's whole rectangle, however few cells are filled."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_limit(size, MAX_UNPACKED_BYTES, "bytes when unpacked", source)
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            rows, letters = 0, {b"A"}
            for cell in _CELL_REFERENCE.finditer(archive.read(name)):
                rows = max(rows, int(cell[2]))
                letters.add(cell[1])
            width = max(sum((c - 64) * 26**p for p, c in enumerate(w[::-1])) for w in letters)
            check_limit(rows * width, MAX_SHEET_CELLS, "cells in a sheet", source)
