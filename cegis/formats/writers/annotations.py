"""The annotations of a table's rules, carried over to the rules that take their place."""

from collections.abc import Iterator, Sequence

from cegis.formats.tables.columns import Column
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.writers.rows import Rows
from cegis.logic.boxes import Box, Test, box_holds
from cegis.logic.fields import Field
from cegis.logic.types import Value

_MAX_PAIRS = 2_000_000  # of a changed old rule and a new one, that are compared


def annotations_of(
    table: RuleTable, outputs: Sequence[Field], rows: Rows
) -> Iterator[tuple[Column, list[str]]]:
    """Each annotation column, with a cell for each of the new rows."""
    if not table.draft.annotations:
        return
    sources = _sources(table, outputs, rows)
    for column in table.draft.annotations:
        cells = [[column.cells[row.number - 1] for row in own] for own in sources]
        if column.role == "order":
            yield column, _in_order(table, column, sources)
        else:
            yield column, ["; ".join(dict.fromkeys(filter(None, own))) for own in cells]


def values_of(outputs: Sequence[Field], codes: Sequence[int | None]) -> list[Value]:
    """Of one row's outcomes. A free one is None."""
    pairs = zip(outputs, codes, strict=True)
    return [None if code is None else field.type.value(code) for field, code in pairs]


def _sources(table: RuleTable, outputs: Sequence[Field], rows: Rows) -> list[list[Row]]:
    """For each new row, the same old rule, or else the old rules whose first input it holds."""
    names = [field.name for field in table.outputs]
    places = [names.index(field.name) for field in outputs]

    def key(row: Row) -> tuple[Box, tuple[int | None, ...]]:
        return row.box, tuple(row.outcomes[place] for place in places)

    old = [*table.rows, *filter(None, [table.default])]
    same = {key(row): row for row in reversed(old)}
    sources = [[same[row]] if row in same else [] for row in rows]
    kept = {own[0].number for own in sources if own}
    changed = [index for index, own in enumerate(sources) if not own]
    if len(changed) * (len(old) - len(kept)) > _MAX_PAIRS:
        return sources
    for row in old:
        if row.number in kept:
            continue
        corner = _corner(row.box)
        for index in changed:
            box, codes = rows[index]
            if codes == key(row)[1] and box_holds(box, corner):
                sources[index].append(row)
                break
    return sources


def _corner(box: Box) -> list[int]:
    return [0 if test is None else _first_code(test) for test in box]


def _first_code(test: Test) -> int:
    starts = [low for low, _ in test.spans] + [pattern.value for pattern in test.patterns]
    return min(starts, default=0)


def _in_order(table: RuleTable, column: Column, sources: Sequence[Sequence[Row]]) -> list[str]:
    """Each rule keeps its number if those still ascend. Otherwise they are dealt out anew."""
    old = [*table.rows, *filter(None, [table.default])]
    place = {row.number: index for index, row in enumerate(old)}
    places = [place[own[0].number] if own else -1 for own in sources]
    if -1 in places or places != sorted(set(places)):
        if len(sources) > len(old):
            return [str(number) for number in range(1, len(sources) + 1)]
        places = [*range(len(sources) - 1), len(old) - 1]
    return [column.cells[old[index].number - 1] for index in places]
