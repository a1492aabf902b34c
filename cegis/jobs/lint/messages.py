"""Put a table's faults into words."""

from collections.abc import Sequence
from functools import partial, reduce

from cegis.formats.feel.fields import entry_of
from cegis.formats.tables.reading import enumerated
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.writers.cells import cell_text
from cegis.formats.writers.table import csv_text
from cegis.jobs.lint.faults import Fault
from cegis.jobs.lint.findings import Finding
from cegis.logic.boxes import Box
from cegis.logic.names import quote
from cegis.synthesis.minimize.boxes.geometry import join

_SPELLINGS = 1000  # rows that are searched for the spelling of a test
_NAMED_RULES = 5  # in a message
_NAMED_BOXES = 3  # likewise


def finding_of(table: RuleTable, fault: Fault) -> Finding:
    """The fault as it is reported."""
    boxes = tuple(_cells(table, box) for box in fault.boxes)
    return Finding(
        fault.kind,
        _message(table, fault),
        tuple(row.number for row in fault.rows),
        tuple(row.line for row in fault.rows),
        None if fault.point is None else table.signature.values(fault.point),
        tuple(sorted(row.number for row in fault.covered_by)),
        cells=boxes[0] if boxes else None,
        row="\n".join(_row(table, box) for box in fault.boxes) or None,
        boxes=boxes,
        annotations=tuple(map(table.annotations, fault.rows)),
    )


def _cells(table: RuleTable, box: Box) -> dict[str, str]:
    if table.draft.policy:
        kinds = (getattr(column, "value_kind", None) for column in table.draft.inputs)
        parts = zip(table.signature, box, kinds, strict=True)
        return {field.name: entry_of(field.type, test, kind) for field, test, kind in parts}
    return {f.name: cell_text(f.type, test) for f, test in zip(table.signature, box, strict=True)}


def _row(table: RuleTable, box: Box) -> str:
    """Each cell in its column of the file, and spelled as the table spells that test."""
    draft = table.draft
    placed = {column.name: "?" for column in draft.outputs}
    for index, (column, cell) in enumerate(
        zip(draft.inputs, _cells(table, box).values(), strict=True)
    ):
        alike = (
            row.cells[index] for row in table.rows[:_SPELLINGS] if row.box[index] == box[index]
        )
        placed[column.name] = next(alike, cell)
    columns = draft.columns
    if draft.policy:
        return " | ".join(placed[column.name] for column in columns)
    places = [column.position or place for place, column in enumerate(columns, 1)]
    if len(set(places)) < len(places):
        places = list(range(1, len(columns) + 1))
    line = [""] * max(places)
    for place, column in zip(places, columns, strict=True):
        line[place - 1] = placed.get(column.name, "")
    return csv_text([line], draft.separator).removesuffix("\n")


def _message(table: RuleTable, fault: Fault) -> str:
    if fault.is_starved:
        subject = _subject(table, fault.rows[0])
        return f"{subject} never decides: the decisions before it give it no such input"
    if fault.point is None:
        return f"{_subject(table, fault.rows[0])} matches no input"
    at = table.signature.text(fault.point)
    if fault.kind == "gap":
        return f"no rule matches {_gap(table, fault)}, first at {at}"
    if fault.kind == "duplicate":
        return f"{_named(table, fault.rows)} are duplicates, so their outcome counts twice at {at}"
    if fault.kind == "conflict":
        one, other = fault.rows
        if one.outcomes == other.outcomes:
            cause = "which UNIQUE forbids even where they agree"
            return f"{_named(table, fault.rows)} both match {at}, {cause}"
        differences = (
            f"{quote(output.name)} is {output.type.text(a)} or {output.type.text(b)}"
            for output, a, b in zip(table.outputs, one.outcomes, other.outcomes, strict=True)
            if a is not None and b is not None and a != b
        )
        return f"{_named(table, fault.rows)} both match {at}, where {' and '.join(differences)}"
    (row,), others = fault.rows, _named(table, fault.covered_by)
    if fault.kind == "redundant":
        return f"{_subject(table, row)} can go: the same outcome comes from {others}, as at {at}"
    differs = any(other.outcomes != row.outcomes for other in fault.covered_by)
    alike = ", with another outcome" if differs else ""
    return f"{_subject(table, row)} never decides: it is hidden by {others}{alike}, as at {at}"


def _gap(table: RuleTable, fault: Fault) -> str:
    """Its boxes if they are few, and otherwise the box around them."""
    boxes = fault.boxes
    if not fault.is_whole:
        return f"{_tests(table, boxes[0])} and over {len(boxes) - 1:,} boxes next to it"
    if len(boxes) <= _NAMED_BOXES:
        return " or ".join(_tests(table, box) or "any input" for box in boxes)
    around = _tests(table, reduce(partial(join, [field.type for field in table.signature]), boxes))
    region = f"a region of {len(boxes):,} boxes"
    return f"{region} within {around}" if around else region


def _tests(table: RuleTable, box: Box) -> str:
    cells = zip(_cells(table, box).items(), box, strict=True)
    return " ".join(f"[{quote(name)}: {cell}]" for (name, cell), test in cells if test)


def _subject(table: RuleTable, row: Row, *more: str) -> str:
    remarks = ", ".join([*more, *table.remarks(row)])
    return f"rule {row.number} ({remarks})" if remarks else f"rule {row.number}"


def _named(table: RuleTable, rows: Sequence[Row]) -> str:
    names = [
        "the default" if row is table.default else _subject(table, row, f"line {row.line}")
        for row in rows[:_NAMED_RULES]
    ]
    return enumerated(names, len(rows))
