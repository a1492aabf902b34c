"""Find the header among the rows of a sheet, and make columns of what lies below it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from attrs import evolve, frozen

from cegis.formats.limits import MAX_INPUTS, check_limit
from cegis.formats.tables.cells import WILDCARDS
from cegis.formats.tables.columns import Column, Role, parse_header
from cegis.formats.tables.vocabularies.bits import bit_of
from cegis.formats.tables.vocabularies.numerals import number_of
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

SAMPLE_ROWS = 200
_ARROWS = ("|", "||", "->", "=>", "\u2192")  # a column of these stands for the empty one
_GROUPS: dict[str, Role] = {
    **dict.fromkeys(("condition", "input", "if", "when", "cause", "criteria"), "input"),
    **dict.fromkeys(("action", "output", "outcome", "result", "then", "effect"), "outcome"),
    **dict.fromkeys(("conclusion", "decision"), "outcome"),
    "annotation": "annotation",
}
_LIKE_A_TEST = re.compile(r"(?:[<>]=?|[≤≥\[(]|[0-9.]+ ?(?:\.\.|[-/]))? ?[$€£]?-?[0-9][0-9.,/:]*\W?")
# What a spreadsheet shows where a formula failed.
_ERROR = re.compile(
    r"#(?:DIV/0!|REF!|NAME\?|VALUE!|NUM!|NULL!|SPILL!|CALC!|ERROR!|#{2,})|Err:5\d\d"
)


class Row(NamedTuple):
    """A row that is not empty."""

    line: int
    cells: list[str]


class Sheet(NamedTuple):
    """The rows of a file, titles and header included."""

    rows: Sequence[Row]
    source: str
    origin: str  # for the note on the table's shape
    separator: str


@frozen(kw_only=True)
class Grid:
    """The named columns of a table."""

    columns: Sequence[Column]
    header_line: int
    origin: str
    notes: tuple[str, ...] = ()
    gaps: tuple[int, ...] = ()  # the positions of empty columns, which part off the outcomes
    hit: str | None = None  # the hit policy, where the table states one
    holds_rules: bool = False  # its layout is one that only rules have

    @property
    def source(self) -> str:
        return self.columns[0].source

    def noted(self, note: str) -> "Grid":
        return evolve(self, notes=(*self.notes, note))


def grid_of(sheet: Sheet) -> Grid:
    """Titles, comment lines and repeats of the header are left out."""
    rows, source = [row for row in sheet.rows if not _is_comment(row)] or sheet.rows, sheet.source
    width = usual_width(rows[:SAMPLE_ROWS])[0]
    check_limit(width, MAX_INPUTS, "columns", source)
    if width < 2:
        cause = "a table needs two columns or more, separated by commas, semicolons or tabs"
        raise InputError(cause, source)
    start = _header_index(rows[:SAMPLE_ROWS], width)
    header, *body = rows[start:]
    if len(header.cells) != width:
        width = _filled_width(header.cells)
    body = [_fitted(row, width, header.line, source) for row in body]
    header = _fitted(header, width, header.line, source)
    notes = []
    groups = [""] * width
    if start and _is_group_row(rows[start - 1], header):
        start -= 1
        notes.append(f"line {rows[start].line} groups the columns")
        header, groups = _under_groups(rows[start], header)
    notes += [f"line {row.line} is taken as a title" for row in rows[:start][:3]]
    others = [row for row in body if row.cells != header.cells]
    if others and _is_data(header.cells, others):
        notes.append(f"line {header.line} looks like data, so the table is read without a header")
        body.insert(0, header)
        last = _filled_width(header.cells) - 1
        header = Row(0, [*(f"x{index}" for index in range(last)), "y0", *[""] * (width - last - 1)])
    elif len(others) < len(body):
        notes.append("repeats of the header are skipped")
        body = others
    if not body:
        raise InputError("this table has a header but no rows", source, header.line)
    columns = _columns(header, groups, body, sheet)
    return Grid(
        columns=columns,
        header_line=header.line,
        origin=sheet.origin,
        notes=tuple(notes),
        gaps=_gaps(columns),
    )


def column_of(header: str, line: int, **parts: object) -> Column:
    """A column with what its header declares. `parts` are the other fields of `Column`."""
    column = Column(name=header, header=header, **parts)  # type: ignore[arg-type]
    for cell in filter(_ERROR.fullmatch, column.distinct):
        raise column.refusal(cell, "a formula failed there")
    try:
        name, type, kind, role = parse_header(header)
    except InputError as error:
        cause = f"header {shown(header)}: {error.cause}"
        raise InputError(cause, column.source, line, column.position) from None
    return evolve(column, name=name, type=type, kind=kind, role=role or column.role)


def refuse_repeated_names(columns: Sequence[Column], line: int) -> None:
    for name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise InputError(f"two columns are called {shown(name)}", columns[0].source, line)


def role_of_group(title: str) -> Role | None:
    """What a heading such as `Conditions` or `THEN` makes of the columns or rows under it."""
    word = title.lower().rstrip(":")
    return _GROUPS.get(word) or _GROUPS.get(word.removesuffix("s"))


def usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if not _is_comment(row)) or Counter([0])
    return max(widths.items(), key=lambda item: item[::-1])


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and not any(row.cells[1:])


def _filled_width(cells: Sequence[str]) -> int:
    return max(index + 1 for index, cell in enumerate(cells) if cell)


def _filled(row: Row) -> set[int]:
    return {index for index, cell in enumerate(row.cells) if cell and cell not in _ARROWS}


def _header_index(rows: Sequence[Row], width: int) -> int:
    """The first row that names every column in use, or after which only data follows."""
    for index, row in enumerate(rows[:-1]):
        below = rows[index + 1 :]
        names = [cell for cell in row.cells if cell and cell not in _ARROWS]
        if row.cells[0].startswith("#") and len(row.cells) != width:
            continue
        if len(names) < 2 or (len(set(names)) == 1 and _may_be_header(below)):
            continue  # a title, perhaps merged across the table
        is_whole = set().union(*map(_filled, below)) - {0} <= _filled(row)
        groups_columns = len(set(names)) < len(names) or _has_groups(names)
        if (is_whole and not groups_columns) or not _may_be_header(below):
            return index
    return len(rows) - 1 if len(_filled(rows[0])) < 2 <= len(_filled(rows[-1])) else 0


def _has_groups(names: Sequence[str]) -> bool:
    roles = set(map(role_of_group, names))
    return roles >= {"input", "outcome"} and None not in roles and len(names) > 2


def _may_be_header(rows: Sequence[Row]) -> bool:
    """Whether no cell of the first row could be one more value of its column."""
    first, *others = rows
    cells = enumerate(first.cells)
    return bool(others) and not any(_is_like_data(cell, i, others) for i, cell in cells if cell)


def _is_like_data(cell: str, index: int, rows: Sequence[Row]) -> bool:
    if cell.lower() in WILDCARDS or _LIKE_A_TEST.fullmatch(cell) or number_of(cell) is not None:
        return True
    if len(cell) > 1 and bit_of(cell) is not None and cell.lower() not in ("no", "pos"):
        return True
    return any(cell in row.cells[index : index + 1] for row in rows[:SAMPLE_ROWS])


def _is_data(cells: Sequence[str], rows: Sequence[Row]) -> bool:
    if len(cells) > 2 and list(cells) == [str(index) for index in range(len(cells))]:
        return False  # the names that pandas gives by default
    return all(cell == "?" or _is_like_data(cell, i, rows) for i, cell in enumerate(cells))


def _is_group_row(upper: Row, header: Row) -> bool:
    titles = set(filter(None, upper.cells))
    if len(upper.cells) < len(header.cells) or len(titles) < 2:
        return False
    names = list(filter(None, header.cells))
    completes = len(set(names)) < len(names) or not _filled(upper) <= _filled(header)
    return completes or any(map(role_of_group, titles))


def _under_groups(upper: Row, header: Row) -> tuple[Row, list[str]]:
    """A column takes its group's name where it has none, or none of its own."""
    names, groups, group = [], [], ""
    for title, name in zip(upper.cells, header.cells, strict=False):
        group = title or group
        groups.append(group)
        is_shared = name and header.cells.count(name) > 1
        names.append(f"{group} {name}".strip() if is_shared else name or title)
    return Row(header.line, names), groups


def _fitted(row: Row, width: int, header: int, source: str) -> Row:
    if len(row.cells) == width:
        return row
    if len(row.cells) < width or any(row.cells[width:]):
        cause = f"this row has {len(row.cells)} cells, but the header on line {header} has {width}"
        raise InputError(cause, source, row.line)
    return Row(row.line, row.cells[:width])


def _columns(header: Row, groups: Sequence[str], body: Sequence[Row], sheet: Sheet) -> list[Column]:
    lines = [row.line for row in body]
    shared = {"lines": lines, "source": sheet.source, "separator": sheet.separator}
    has_outcome_group = "outcome" in map(role_of_group, groups)
    columns = []
    by_column = zip(
        header.cells, groups, zip(*(row.cells for row in body), strict=True), strict=True
    )
    for position, (heading, group, cells) in enumerate(by_column, 1):
        name = " ".join(heading.split())
        if name in ("", *_ARROWS) and set(cells) <= {"", *_ARROWS}:
            continue
        role = role_of_group(group) if has_outcome_group else None
        if not name and position == 1 and len(set(cells)) == len(cells):
            name, role = "#", "annotation"  # as pandas writes its index
        if not name:
            raise InputError(f"column {position} has values but no name", sheet.source, header.line)
        role = None if role == "input" else role  # a rule's number often stands in that group
        columns.append(
            column_of(name, header.line, cells=cells, position=position, role=role, **shared)
        )
    refuse_repeated_names(columns, header.line)
    return columns


def _gaps(columns: Sequence[Column]) -> tuple[int, ...]:
    positions = [column.position or 0 for column in columns]
    return tuple(before + 1 for before, after in pairwise(positions) if after - before > 1)
