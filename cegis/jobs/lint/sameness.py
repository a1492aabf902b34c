"""Prove that a table which has lost some rules still means the same."""

from collections.abc import Sequence

from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.writers.table import type_family
from cegis.logic.boxes import Box, box_formula
from cegis.logic.types import Value
from cegis.runtime.budget import Budget
from cegis.solvers.diagram import Space
from cegis.solvers.sat_space import on_some_space
from cegis.synthesis.minimize.boxes.sets import Points, minus

Said = tuple[tuple[int, Value], ...]  # each output that a row gives a value, with that value


def means_the_same(old: RuleTable, new: RuleTable, gone: Sequence[Row], budget: Budget) -> bool:
    """`new` was read by itself, from the text of `old` without the rows that are `gone`."""
    if _shape(old) != _shape(new):
        return False
    own_fields = new.signature
    new = rule_table(new.draft, old.signature)
    for index, (was, now) in enumerate(zip(old.signature, own_fields, strict=True)):
        is_tested = any(row.box[index] for row in new.rows)
        if is_tested and type_family(was.type) != type_family(now.type):
            return False
    numbers = {row.number for row in gone}
    if new.domain != old.domain or _rules(new, set()) != _rules(old, numbers):
        return False
    # The rules that stay are the same, so only the boxes of the others can have changed.
    boxes = [row.box for row in gone]
    if (old.default is None) != (new.default is None):
        boxes = [(None,) * len(old.signature)]

    def compare(space: Space) -> bool:
        scope = space.full ^ space.full
        for box in boxes:
            scope |= space.bits(box_formula(old.signature, box))
        scope &= space.bits(old.signature.valid, box_formula(old.signature, old.domain))
        before, after = _meaning(old, scope, space), _meaning(new, scope, space)
        empty = scope ^ scope
        return all(before.get(key, empty) == after.get(key, empty) for key in before | after)

    return on_some_space(old.signature.bits, compare, budget, boxes=len(old.rows))


def _shape(table: RuleTable) -> object:
    outputs = [output.name for output in table.outputs]
    return table.signature.names, outputs, table.hit, table.unmatched


def _rules(table: RuleTable, without: set[int]) -> list[tuple[Box, Said]]:
    return [(row.box, _said(table, row)) for row in table.all_rows if row.number not in without]


def _said(table: RuleTable, row: Row) -> Said:
    codes = enumerate(row.outcomes)
    return tuple((i, table.outputs[i].type.value(code)) for i, code in codes if code is not None)


def _meaning(table: RuleTable, scope: Points, space: Space) -> dict[object, Points]:
    """Where each output is given each value, and under the key None, where nothing matches."""
    given: dict[object, Points] = {}

    def record(row: Row, points: Points) -> None:
        for key in _said(table, row):
            given[key] = given[key] | points if key in given else points

    left = scope
    for row in table.rows:
        space.budget.check()
        box = space.bits(box_formula(table.signature, row.box))
        record(row, (left if table.hit == "first" else scope) & box)
        left = minus(left, box)
    if table.default is None:
        given[None] = left
    else:
        record(table.default, left)
    return given
