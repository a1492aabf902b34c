"""Check a rule table for conflicts, gaps, and rules that do nothing."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from cegis.formats.reading import read_rule_table
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.writers.cells import cell_text
from cegis.formats.writers.table import csv_text
from cegis.jobs.lint.faults import Fault, Inspection
from cegis.jobs.lint.findings import KINDS, Finding, LintResult
from cegis.logic.boxes import Box
from cegis.logic.names import quote
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError, close_match
from cegis.runtime.files import StrPath
from cegis.solvers.diagram import MAX_INPUTS, Space
from cegis.solvers.sat_space import on_some_space

MAX_GAPS = 100  # a long access list with no last rule leaves millions
MAX_CONFLICTS = 100_000  # pairs, so that n rules can have n * n / 4
_WIDE_GAPS = 3  # of a table with thousands of bits, where each takes a second
_SPELLINGS = 1000  # rows that are searched for the spelling of a test
_NAMED_RULES = 5  # in a message


def lint(
    table: StrPath | RuleTable,
    *,
    skip: Collection[str] = (),
    max_gaps: int = MAX_GAPS,
    timeout: float | None = None,
    **reading: Any,
) -> LintResult:
    """Report the faults of a rule table, but for the kinds in `skip`.

    `reading` holds the keywords of `read_spec`, such as `hit` and `decision`. Reading a file
    counts toward `timeout`, but is not cut short by it.
    """
    budget, skipped = Budget().within(timeout), {skip} if isinstance(skip, str) else set(skip)
    for kind in sorted(skipped.difference(KINDS)):
        hint = close_match(kind, KINDS) or f"; choose from {', '.join(KINDS)}"
        raise InputError(f"there is no kind of finding {kind!r}{hint}")
    if not isinstance(table, RuleTable):
        table = read_for_lint(table, **reading)
    elif reading:
        raise InputError(f"{next(iter(reading))} goes with a file, and this table is read already")
    findings: list[Finding] = []
    incomplete: list[str] = []

    def inspect(space: Space) -> None:
        findings.clear()
        incomplete.clear()
        inspection = Inspection(rules, space)
        searches: list[tuple[set[str], Iterator[Fault], int, str]] = [
            ({"conflict"}, inspection.conflicts(), MAX_CONFLICTS, "conflicts"),
            ({"gap"}, inspection.gaps(), most_gaps, "gaps"),
            ({"unreachable", "redundant"}, inspection.idle(), len(rules.rows), "rules"),
        ]
        for kinds, faults, most, what in searches:
            if kinds <= skipped:
                continue
            for count, fault in enumerate(faults):
                budget.check()
                if count >= max(most, 1):
                    incomplete.append(f"there are more {what} than the {count:,} listed")
                    break
                if fault.kind not in skipped:
                    findings.append(_finding(rules, fault))

    rules = table
    is_wide = len(rules.signature.bits) > MAX_INPUTS
    most_gaps = min(max_gaps, _WIDE_GAPS) if is_wide else max_gaps
    try:
        on_some_space(rules.signature.bits, inspect, budget, boxes=len(rules.rows))
    except Stopped as stop:
        incomplete.append(str(stop))
    findings.sort(key=lambda finding: (KINDS.index(finding.kind), finding.rules))
    return LintResult(tuple(findings), tuple(incomplete), rules.notes, reading=rules.reading)


def read_for_lint(path: StrPath, **reading: Any) -> RuleTable:
    if reading.get("table") == "data" or reading.get("majority"):
        raise InputError("lint reads rows as rules; --table data and --majority do not")
    return read_rule_table(path, **reading)


def _finding(table: RuleTable, fault: Fault) -> Finding:
    return Finding(
        fault.kind,
        _message(table, fault),
        tuple(row.number for row in fault.rows),
        tuple(row.line for row in fault.rows),
        None if fault.point is None else table.signature.values(fault.point),
        tuple(sorted(row.number for row in fault.covered_by)),
        cells=_cells(table, fault.box) if fault.kind == "gap" else None,
        row=_row(table, fault.box) if fault.kind == "gap" else None,
        annotations=tuple(map(table.annotations, fault.rows)),
    )


def _cells(table: RuleTable, box: Box) -> dict[str, str]:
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
    places = [column.position or place for place, column in enumerate(columns, 1)]
    if len(set(places)) < len(places):
        places = list(range(1, len(columns) + 1))
    line = [""] * max(places)
    for place, column in zip(places, columns, strict=True):
        line[place - 1] = placed.get(column.name, "")
    return csv_text([line], draft.separator).removesuffix("\n")


def _message(table: RuleTable, fault: Fault) -> str:
    if fault.point is None:
        return f"{_subject(table, fault.rows[0])} matches no input"
    at = table.signature.text(fault.point)
    if fault.kind == "gap":
        cells = zip(_cells(table, fault.box).items(), fault.box, strict=True)
        tests = " ".join(f"[{quote(name)}: {cell}]" for (name, cell), test in cells if test)
        return f"no rule matches {tests or 'any input'}, first at {at}"
    if fault.kind == "conflict":
        one, other = fault.rows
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


def _subject(table: RuleTable, row: Row, *more: str) -> str:
    remarks = ", ".join([*more, *table.remarks(row)])
    return f"rule {row.number} ({remarks})" if remarks else f"rule {row.number}"


def _named(table: RuleTable, rows: Sequence[Row]) -> str:
    names = [
        "the default" if row is table.default else _subject(table, row, f"line {row.line}")
        for row in rows[:_NAMED_RULES]
    ]
    if len(rows) > _NAMED_RULES:
        names.append(f"{len(rows) - _NAMED_RULES:,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
