"""Delete the rules that do nothing from a table's file.

How a column is read depends on all its cells, so a rule that decides nothing may still be what
makes its column a number. The new text is therefore read from scratch and compared with the old,
and a rule stays if the file would mean something else without it.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from cegis.formats.reading import read_table_bytes
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.reader import parse_draft, parse_layout
from cegis.formats.tables.roles import Layout
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.text import read_bytes, shown
from cegis.jobs.lint.deleting import without_rules
from cegis.jobs.lint.faults import Fault, Inspection, idle_rules
from cegis.jobs.lint.findings import Finding
from cegis.jobs.lint.messages import finding_of
from cegis.jobs.lint.sameness import means_the_same
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath, write_atomically
from cegis.solvers.diagram import Space
from cegis.solvers.sat_space import on_some_space


class Fixed(NamedTuple):
    table: RuleTable  # as the file now has it
    deleted: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()


def fix_file(
    path: StrPath, skipped: Collection[str], budget: Budget, reading: Mapping[str, Any]
) -> Fixed:
    """The file is replaced in one step, once the result is verified, or else not at all."""
    if os.fspath(path) == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise InputError("--fix needs a file that it can replace", os.fspath(path))
    keywords = dict(reading)
    data, format, source = read_table_bytes(path, keywords.pop("format", None))
    options = TableOptions(**keywords)
    if options.target:
        _refuse_hidden_outcomes(parse_layout(data, format, source, options, as_rules=True))
    file = _File(data, format, source, options, budget)
    old = file.original
    search = partial(_idle_rules, old, skipped)
    idle = on_some_space(old.signature.bits, search, budget, boxes=len(old.rows))
    if idle:
        file.delete([fault.rows[0] for fault in idle])
    if file.deleted:
        if read_bytes(path)[0] != data:
            raise InputError("the file changed while it was being fixed; run again", source)
        write_atomically(path, file.data)
    gone = {row.number for row in file.deleted}
    idle.sort(key=lambda fault: fault.rows[0].number)
    deleted = tuple(finding_of(old, fault) for fault in idle if fault.rows[0].number in gone)
    if len(deleted) == len(idle):
        return Fixed(file.table, deleted)
    warning = (
        f"{source}: some rules that do nothing stay, since the table would be read differently "
        "without them; declare its columns' types in the header, or give --table rules; "
        "rules that a hit policy in the corner numbers must be deleted and renumbered by hand"
    )
    return Fixed(file.table, deleted, (warning,))


def _idle_rules(table: RuleTable, skipped: Collection[str], space: Space) -> list[Fault]:
    return idle_rules(table, partial(Inspection, space=space), skipped)


def _refuse_hidden_outcomes(layout: Layout) -> None:
    """A rule that does nothing for the targets may still decide what they leave out."""
    source = layout.grid.source
    if any(value is not None for value in layout.values):
        cause = "--fix would lose the difference between the other values; give --target COLUMN"
        raise InputError(cause, source)
    if layout.passed_over:
        name = layout.passed_over[0]
        cause = f"--fix would lose outcomes in column {shown(name)}; give --target for it too, "
        raise InputError(cause + "or --ignore if it decides nothing", source)


class _File:
    """A file's content, which changes only in ways that keep its meaning."""

    def __init__(
        self, data: bytes, format: str, source: str, options: TableOptions, budget: Budget
    ) -> None:
        self._saved, self._format, self._source = data, format, source
        self._options, self._budget = options, budget
        self.original = self._read(data)
        self._was_rules = self._is_taken_for_rules(data)
        self.data, self.table = data, self.original
        self.deleted: list[Row] = []

    def delete(self, rows: Sequence[Row]) -> None:
        """All of them, or by halving, as many as can go."""
        self._budget.check()
        gone = [*self.deleted, *rows]
        data = without_rules(self._saved, self._format, self.original, gone)
        if table := self._verified(data, gone):
            self.data, self.table, self.deleted = data, table, gone
        elif len(rows) > 1:
            self.delete(rows[: len(rows) // 2])
            self.delete(rows[len(rows) // 2 :])

    def _verified(self, data: bytes, gone: Sequence[Row]) -> RuleTable | None:
        if self._is_taken_for_rules(data) != self._was_rules:
            return None
        try:
            table = self._read(data)
            return table if means_the_same(self.original, table, gone, self._budget) else None
        except InputError:
            return None

    def _read(self, data: bytes) -> RuleTable:
        return rule_table(parse_draft(data, self._format, self._source, self._options))

    def _is_taken_for_rules(self, data: bytes) -> bool:
        """By the other commands, to which rows of plain values are observations."""
        try:
            return parse_layout(data, self._format, self._source, self._options).holds_rules
        except InputError:
            return False
