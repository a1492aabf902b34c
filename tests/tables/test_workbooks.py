"""What a spreadsheet holds besides its values."""

import zipfile
from datetime import time
from pathlib import Path

import openpyxl
import pytest

from tests.support import run_cegis
from tests.tables.helpers import saved

SHEETS = Path(__file__).with_name("sheets")


@pytest.mark.parametrize(
    ("name", "means"),
    [
        ("merged_across.xlsx", "src,dst,action / 10.0.0.0/8,10.0.0.0/8,permit / any,any,deny"),
        ("merged_down.ods", "role,age,action / admin,>=18,permit / admin,<18,review / -,-,deny"),
        ("hidden_sheet.xlsx", "age,action / >=18,permit / any,deny"),
        ("percent.xlsx", "rate,action / >50%,review / 10%,special / any,ok"),
    ],
)
def test_it_is_read_as_it_is_shown(name, means, tmp_path):
    assert run_cegis("verify", SHEETS / name, saved(tmp_path, means)).returncode == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("error_cell.xlsx", "cell A3 holds the error"),
        ("formula_uncached.xlsx", "cell A3 is a formula with no saved value"),
        ("ranges_became_dates.xlsx", "cell A2 is a date in the format d-mmm"),
    ],
)
def test_a_cell_that_lost_its_meaning_is_refused(name, cause):
    done = run_cegis("lint", SHEETS / name)
    assert done.returncode == 2 and cause in done.stderr


def test_merged_titles_groups_codes_and_times(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Tariff"], ["Input", None, "Output"], ["zip", "at", "y"], [2110, time(8), "a"]]
    for row in [*rows, ["any", "any", "b"]]:
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A2:B2")
    book.active["A4"].number_format = "00000"
    book.save(path := tmp_path / "t.xlsx")
    answer = run_cegis("verify", path, "--program", "b", "--json").json
    assert answer["values"] == {"zip": "02110", "at": "08:00"}


def test_errors_in_the_other_formats(tmp_path):
    book = pytest.importorskip("xlwt").Workbook()
    sheet = book.add_sheet("S")
    for row, cells in enumerate([["n", "y"], ["<5", "a"], [None, "b"]]):
        for column, cell in enumerate(cells):
            if cell:
                sheet.write(row, column, cell)
    sheet.row(2).set_cell_error(0, 0x07)
    book.save(str(old := tmp_path / "t.xls"))
    assert "cell A3 holds the error #DIV/0!" in run_cegis("lint", old).stderr
    with (
        zipfile.ZipFile(SHEETS / "merged_down.ods") as given,
        zipfile.ZipFile(path := tmp_path / "t.ods", "w") as changed,
    ):
        for name in given.namelist():
            cell = b'office:value-type="string"><text:p>&lt;18'
            failed = b'table:formula="of:=1/0" office:string-value=""><text:p>#DIV/0!'
            changed.writestr(name, given.read(name).replace(cell, failed))
    assert "cell B3 holds the error #DIV/0!" in run_cegis("lint", path).stderr
