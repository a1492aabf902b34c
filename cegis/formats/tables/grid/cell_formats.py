"""What a workbook's cells hold besides their values: errors, number formats and merges."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO, StringIO
from itertools import product
from typing import Any
from xml.etree import ElementTree

from attrs import Factory, define

Place = tuple[int, int]  # row and column, from 0
_UNSAVED = "is a formula with no saved value; open the workbook, and save it again"
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_MAX_REPEATS = 100_000  # of an OpenDocument row or cell; more only pad the sheet


@define
class Details:
    """Of one sheet."""

    faults: dict[Place, str] = Factory(dict)  # each as the end of a sentence about the cell
    formats: dict[Place, str] = Factory(dict)  # in Excel's notation
    merged: list[tuple[Place, Place]] | None = None  # None where calamine reports them


def details_of(data: bytes, sheet: str) -> Details:
    """For a workbook that calamine could open."""
    if not data.startswith(b"PK"):
        return _of_xls(data, sheet)
    with zipfile.ZipFile(BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return _of_ods(archive.read("content.xml"), sheet)
        pages = (name for name in archive.namelist() if "worksheets/" in name)
        has_formulas = any(_FORMULA.search(archive.read(name)) for name in pages)
    with warnings.catch_warnings(action="ignore"):  # about features that play no part here
        return _of_xlsx(data, sheet, has_formulas)


def _failed(text: object) -> str:
    return f"holds the error {text}"


def _of_xlsx(data: bytes, sheet: str, has_formulas: bool) -> Details:
    from openpyxl import load_workbook

    def cells(*, data_only: bool) -> Iterator[Any]:
        with closing(load_workbook(BytesIO(data), read_only=True, data_only=data_only)) as book:
            page = book[sheet]
            page.reset_dimensions()  # some writers record them wrongly
            yield from (cell for row in page.iter_rows() for cell in row if hasattr(cell, "row"))

    details, valueless = Details(), set()
    for cell in cells(data_only=True):
        place = cell.row - 1, cell.column - 1
        if cell.data_type == "e":
            details.faults[place] = _failed(cell.value)
        elif cell.value is None and cell.data_type == "n":  # an empty text is a value
            valueless.add(place)
        elif cell.data_type in ("n", "d") and cell.number_format != "General":
            details.formats[place] = cell.number_format
    if has_formulas and valueless:
        for cell in cells(data_only=False):
            place = cell.row - 1, cell.column - 1
            if cell.data_type == "f" and place in valueless:
                details.faults[place] = _UNSAVED
    return details


def _of_xls(data: bytes, sheet: str) -> Details:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=StringIO())
    details = Details()
    for row, cells in enumerate(book.sheet_by_name(sheet).get_rows()):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                details.faults[row, column] = _failed(xlrd.error_text_from_code.get(cell.value))
            elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                format = book.format_map[book.xf_list[cell.xf_index].format_key]
                details.formats[row, column] = format.format_str or ""
    return details


def _of_ods(content: bytes, sheet: str) -> Details:
    details, row = Details(merged=[]), 0
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    table = next(table for table in tables if table.get(f"{_TABLE}name") == sheet)
    for line in table.iter(f"{_TABLE}table-row"):
        height, column = int(line.get(f"{_TABLE}number-rows-repeated", 1)), 0
        for cell in line:
            width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if height * width <= _MAX_REPEATS:
                _note_ods_cell(
                    cell, range(row, row + height), range(column, column + width), details
                )
            column += width
        row += height
    return details


def _note_ods_cell(
    cell: ElementTree.Element, rows: range, columns: range, details: Details
) -> None:
    place, kind = (rows[0], columns[0]), cell.get(f"{_OFFICE}value-type")
    text = "".join(cell.itertext())
    has_formula = f"{_TABLE}formula" in cell.attrib
    if cell.get(f"{_CALC}value-type") == "error" or (
        has_formula and text.startswith(("#", "Err:"))
    ):
        details.faults[place] = _failed(text)
    elif has_formula and kind is None and not len(cell):
        details.faults[place] = _UNSAVED
    elif kind == "percentage":
        details.formats |= dict.fromkeys(product(rows, columns), "0%")
    elif kind == "float" and re.fullmatch("0[0-9]+", text):
        details.formats |= dict.fromkeys(product(rows, columns), "0" * len(text))
    elif kind == "date" and 0 < len(re.findall(r"\w+", text)) < 3:
        details.formats[place] = "d-mmm"
    down, across = (
        int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns")
    )
    if down * across > 1 and details.merged is not None:
        details.merged.append((place, (place[0] + down - 1, place[1] + across - 1)))
