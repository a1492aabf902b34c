"""Decision tables as textbooks draw them: a row for each condition, and a column for each rule."""

import re
from collections.abc import Sequence

from attrs import evolve

from cegis.formats.tables.columns import Column, Role
from cegis.formats.tables.grid.header import (
    Grid,
    Row,
    Sheet,
    column_of,
    refuse_repeated_names,
    role_of_group,
)
from cegis.formats.tables.grid.notations import hit_policy
from cegis.formats.tables.vocabularies.bits import TICKS
from cegis.formats.tables.vocabularies.numerals import number_of
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_RULE_NAME = re.compile(
    r"(r|rule|regel|case|test|test case|tc|#|) ?#?0*([0-9]{1,6})", re.IGNORECASE
)
_CORNER = re.compile(r"|rules?|#|stub|decision table|.*\bconditions?\b.*", re.IGNORECASE)
_TITLE_ROWS = 10


def turned(sheet: Sheet) -> Grid | None:
    """The table with its rules as rows, if the sheet has them as columns."""
    for index, header in enumerate(sheet.rows[:_TITLE_ROWS]):
        body = sheet.rows[index + 1 :]
        rules = _rule_places(header.cells)
        if rules and len(body) > 1 and _has_stub(header, body, rules.start, sheet.source):
            return _grid(sheet, header, body, rules)
        if len(set(filter(None, header.cells))) > 2:
            break
    return None


def _rule_places(cells: Sequence[str]) -> range:
    """Where the row ends in rule names that count from 1, as in R1, R2, R3."""
    end = max(index + 1 for index, cell in enumerate(cells) if cell)
    numbered = end - 1 if cells[end - 1].lower() in ("else", "otherwise") else end
    for start in (1, 2):
        matches = [_RULE_NAME.fullmatch(cell) for cell in cells[start:numbered]]
        numbers = [int(match[2]) if match else 0 for match in matches]
        if len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1)):
            return range(start, end)
    return range(0)


def _has_stub(header: Row, body: Sequence[Row], width: int, source: str) -> bool:
    """Whether the cells to the left of the rules can be the names of conditions and actions."""
    names = [row.cells[width - 1] for row in body if any(row.cells[width:])]
    if len(set(names)) < len(names) or any(number_of(name) is not None for name in names):
        return False
    corner, first_rule = header.cells[0], header.cells[width]
    has_sections = any(role_of_group(row.cells[0]) == "outcome" for row in body)
    if _CORNER.fullmatch(corner) or role_of_group(corner) or has_sections:
        return True
    if len(corner) == 1 or first_rule.lower().startswith(("rule", "regel")):
        return True
    if corner.lower().endswith(("(in)", "(note)")):
        return False
    cause = (
        "the rules may be columns here; if so, write Conditions in the first cell, "
        f"and if not, {shown(corner + ' (in)')}"
    )
    raise InputError(cause, source, header.line, 1)


def _grid(sheet: Sheet, header: Row, body: Sequence[Row], rules: range) -> Grid:
    def column(row: Row, name: str, role: Role | None) -> Column:
        if len(row.cells) < rules.stop or any(row.cells[rules.stop :]) or not name:
            cause = f"this row needs a name, and a cell for each of the {len(rules)} rules"
            raise InputError(cause, sheet.source, row.line)
        return column_of(
            name,
            row.line,
            cells=row.cells[rules.start : rules.stop],
            lines=[row.line] * len(rules),
            source=sheet.source,
            separator=sheet.separator,
            role=role,
        )

    columns = [column(header, "rule", "annotation")]
    role: Role | None = None
    for row in body:
        section = role_of_group(row.cells[0])
        is_heading = section is not None and set(row.cells) <= {row.cells[0], ""}
        if is_heading or (section and rules.start == 2):
            role = None if section == "input" else section
        if not is_heading:
            columns.append(column(row, " ".join(row.cells[: rules.start][-1].split()), role))
    refuse_repeated_names(columns, header.line)
    if role is None:
        columns = _with_marked_actions(columns)
    grid = Grid(
        columns=columns, header_line=header.line, origin=sheet.origin, holds_rules=True
    ).noted("each rule is a column of the file")
    corner = header.cells[0]
    return evolve(grid, hit=hit_policy(corner, sheet.source, header.line) if corner else None)


def _with_marked_actions(columns: list[Column]) -> list[Column]:
    """With no heading to say so, the last rows are actions if they hold nothing but marks."""
    count = len(columns)
    while count > 2 and set(columns[count - 1].distinct) <= {*TICKS, "", "-"}:
        count -= 1
    return [*columns[:count], *(evolve(column, role="outcome") for column in columns[count:])]
