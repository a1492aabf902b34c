"""A column that says in which order the rules take effect."""

import re
import shlex
from collections.abc import Sequence
from decimal import Decimal

from attrs import evolve

from cegis.formats.tables.columns import Column
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.roles import evidence
from cegis.formats.tables.vocabularies.numerals import number_of
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_PRIORITY = re.compile(r"(?:rule )?(?:priority|prio|priorität|precedence|salience|order|rank)")
_SEQUENCE = re.compile(r"(?:rule )?(?:seq|sequence|position|pos)(?: (?:#|no|nr|num|number))?")
_LAST = ("*", "default")  # in place of a number, on the rule that comes after all others


def order_of(
    columns: Sequence[Column], options: TableOptions
) -> tuple[list[Column], list[int] | None]:
    """The columns with that one marked, and the rows in its order unless they stand so."""
    if options.order:
        column = next(column for column in columns if column.role == "order")
        order = _as_told(column, highest_first=options.order.startswith("-"))
    else:
        found = [column for column in columns if _orders_rules(column, columns)]
        if not found:
            return list(columns), None
        column = found[0]
        order = _as_shown(column, evidence.other_inputs(columns, [column]))
    marked = [evolve(c, role="order") if c is column else c for c in columns]
    return marked, None if order == sorted(order) else order


def _numbers(column: Column) -> list[Decimal | None]:
    return [Decimal("inf") if cell.lower() in _LAST else number_of(cell) for cell in column.cells]


def _orders_rules(column: Column, columns: Sequence[Column]) -> bool:
    """A priority whose values repeat, or hold tests, is an input."""
    is_sequence = _SEQUENCE.fullmatch(column.words)
    if not (is_sequence or _PRIORITY.fullmatch(column.words)) or not evidence.is_open(column):
        return False
    others = evidence.other_inputs(columns, [column])
    if column.is_declared or not others or not evidence.is_unique(column):
        return False
    if "*" in column.cells and not (is_sequence and evidence.ends_in_catch_all(others)):
        return False
    return None not in _numbers(column)


def _as_told(column: Column, *, highest_first: bool) -> list[int]:
    keys: dict[Decimal, int] = {}
    for row, number in enumerate(_numbers(column)):
        if number is None:
            raise column.refusal(column.cells[row], "--order needs a number for each rule")
        key = -number if highest_first and number.is_finite() else number
        if keys.setdefault(key, row) != row:
            cause = f"line {column.lines[row]} has it too, so the order of the two is unknown"
            raise column.refusal(column.cells[keys[key]], cause)
    return [keys[key] for key in sorted(keys)]


def _as_shown(column: Column, inputs: Sequence[Column]) -> list[int]:
    """A rule that matches everything comes last. Without one, only the file's own order is sure."""
    upward, downward = (_as_told(column, highest_first=way) for way in (False, True))
    catch_all = evidence.catch_all_rows(inputs)
    ways = [upward] if _SEQUENCE.fullmatch(column.words) else [upward, downward]
    if upward == sorted(upward) and catch_all != [0]:
        return upward
    for order in ways:
        if catch_all == order[-1:] and (order == sorted(order) or len(ways) > 1):
            return order
    if len(column.cells) == 1 or (len(ways) == 1 and upward == sorted(upward)):
        return upward
    name = shlex.quote(column.name)
    cause = (
        f"the rules do not stand in the order of {shown(column.name)}; give --order {name} "
        f"for the lowest first, --order=-{name} for the highest, or --ignore {name}"
    )
    raise InputError(cause, column.source, column.lines[0], column.position)
