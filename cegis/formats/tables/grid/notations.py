"""Rows and cells that speak about a table: a hit policy, allowed values, units and totals."""

import re
from decimal import Decimal

from attrs import evolve

from cegis.formats.tables.cells import WILDCARDS
from cegis.formats.tables.columns import Column
from cegis.formats.tables.grid.header import Grid
from cegis.formats.tables.vocabularies.base import condition_or_none
from cegis.formats.tables.vocabularies.bits import bits_of
from cegis.formats.tables.vocabularies.numerals import number_of
from cegis.formats.text import shown
from cegis.logic.types import Enum
from cegis.runtime.errors import InputError

_HITS = {"F": "first", "FIRST": "first", "U": "unique", "UNIQUE": "unique", "A": "unique"}
_OTHER_HITS = re.compile(r"[PRO]|C[+<>#]?|COLLECT|RULE ORDER|OUTPUT ORDER")
_UNIT = re.compile(
    r"[(\[][^\W\d][\w/%° ]*[)\]]|[(\[]?[%$€£¥][)\]]?|(?:in )?(?:"
    r"[mck]?[gml]|t|lbs?|oz|mi|ft|m?s|sec|min|h|hrs?|yrs?|°[cf]|[kmgt]b|k?wh?|km/h|mph|pcs"
    r"|(?:year|month|week|day|hour|minute|second|unit|item|point|piece|mile|dollar|euro)s?"
    r"|percent|usd|eur|gbp|chf|jpy|number|integer|string|boolean|text|date|yes/no|y/n)",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?|summe:?|gesamt:?", re.IGNORECASE)
_DIGIT = re.compile("[0-9]")


def without_extra_rows(grid: Grid) -> Grid:
    """The grid with rules or observations alone, and with what its other rows declare."""
    for step in (_with_hit_policy, _without_units, _without_totals):
        if len(grid.columns[0].cells) > 1:
            grid = step(grid)
    return grid


def hit_policy(corner: str, source: str, line: int) -> str | None:
    """What the corner of a table in DMN's notation says."""
    if _OTHER_HITS.fullmatch(corner.upper()):
        cause = f"the hit policy {corner} is not read; those that are: F, U and A"
        raise InputError(cause, source, line, 1)
    return _HITS.get(corner.upper())


def _with_hit_policy(grid: Grid) -> Grid:
    corner, *others = grid.columns
    numbers = list(corner.cells[1:] if corner.cells[0] == "" else corner.cells)
    is_counted = numbers == [str(number) for number in range(1, len(numbers) + 1)]
    is_word = corner.header.upper() in ("FIRST", "UNIQUE", "COLLECT")
    if not (is_counted and len(others) > 1 and (corner.header.isupper() or is_word)):
        return grid
    if all(number_of(cell) is not None for column in others for cell in column.distinct):
        return grid  # observations, of which the first column happens to be called A
    hit = hit_policy(corner.header, grid.source, grid.header_line)
    if hit is None:
        return grid
    columns = [evolve(corner, name="#", header="#", role="annotation"), *others]
    grid = evolve(grid, columns=columns, hit=hit, holds_rules=True)
    grid = grid.noted(f"{corner.header} in the corner is the hit policy")
    if corner.cells[0]:
        return grid
    grid = evolve(grid, columns=[_with_allowed_values(column) for column in columns])
    return _without_row(grid, 0, "lists the values that each column allows")


def _with_allowed_values(column: Column) -> Column:
    allowed = column.cells[0]
    if allowed.lower() in WILDCARDS or _UNIT.fullmatch(allowed) or column.is_declared:
        return column
    listed = condition_or_none(allowed, "names")
    if listed is None or listed.negated:
        return evolve(column, allowed=allowed)
    words = list(dict.fromkeys(listed.words))
    if bits_of([word.text for word in words]) or any(
        _DIGIT.match(word.text) and not word.quoted for word in words
    ):
        return evolve(column, allowed=allowed)
    return evolve(column, type=Enum(tuple(word.text for word in words)))


def _without_units(grid: Grid) -> Grid:
    """The first row, if it has only units, and numbers stand below them."""
    filled = [column for column in grid.columns if column.cells[0] not in ("", "-")]
    if not filled:
        return _without_row(grid, 0, "has only dashes and empty cells")
    if not all(_UNIT.fullmatch(column.cells[0]) for column in filled):
        return grid
    if any(column.cells.count(column.cells[0]) > 1 for column in filled):
        return grid
    if not any(_DIGIT.search(cell) for column in filled for cell in column.cells[1:4]):
        return grid
    return _without_row(grid, 0, "gives the units")


def _without_totals(grid: Grid) -> Grid:
    first, *others = grid.columns
    label = first.cells[-1]
    if not _TOTAL.fullmatch(label) or first.cells.count(label) > 1 or first.is_declared:
        return grid
    filled = [column for column in others if column.cells[-1] not in ("", "-")]
    if not all(map(_adds_up, filled)):
        cause = "it looks like a row of totals, but does not add up; delete it, or add quotes"
        raise first.refusal(label, cause)
    return _without_row(grid, len(first.cells) - 1, f"({shown(label)}) holds totals")


def _adds_up(column: Column) -> bool:
    *parts, total = map(number_of, column.cells)
    return total == sum(part or Decimal(0) for part in parts)


def _without_row(grid: Grid, index: int, reason: str) -> Grid:
    lines = grid.columns[0].lines
    kept = [row != index for row in range(len(lines))]
    grid = evolve(grid, columns=[column.rows(kept) for column in grid.columns])
    return grid.noted(f"line {lines[index]} {reason}")
