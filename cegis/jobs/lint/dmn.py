"""Lint every table of a DMN model, and delete the rules that do nothing."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from attrs import evolve

from cegis.formats.dmn.composition import Composition
from cegis.formats.dmn.editing import Revision, revised
from cegis.formats.dmn.model import Model
from cegis.formats.dmn.reach import Feeding, Reach
from cegis.formats.dmn.selection import Selection
from cegis.formats.dmn.shortening import difference, written_rules
from cegis.formats.dmn.tables import Table
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.text import shown
from cegis.jobs.lint.decision_tables import DecisionInspection
from cegis.jobs.lint.faults import Fault, idle_rules
from cegis.jobs.lint.findings import Finding, LintResult
from cegis.jobs.lint.messages import finding_of
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for
from cegis.solvers.diagram import Space
from cegis.solvers.sat_space import on_some_space


class _Subject(NamedTuple):
    table: Table
    rules: RuleTable
    reach: Reach | None


class ModelLint:
    """The tables that are selected, each with what the whole model can give it."""

    def __init__(self, selection: Selection, budget: Budget) -> None:
        self._selection, self._budget = selection, budget
        self._names = selection.table_names
        self._refused: dict[str, InputError] = {}  # by table
        self._warnings: dict[str, str] = {}  # by cause, so that a table's decision adds none
        if not self._names:
            raise InputError("this holds no decision table", selection.model.source)

    def _subjects(self) -> Iterator[_Subject]:
        selection, feeding = self._selection, self._feeding()
        for name in self._names:
            self._budget.check()
            try:
                if feeding is None:
                    table = Table(selection.model, name, selection.options.hit)
                    rules = rule_table(table.draft)
                else:
                    table, rules = feeding.evaluation.table(name)
            except InputError as error:
                if len(self._names) == 1:
                    raise
                self._refused[name] = error
                self._warnings[str(error)] = f"the table {shown(name)} is not read: {error}"
                continue
            reach = None
            with suppress(InputError):  # then the table is taken by itself
                reach = feeding.reach(name) if feeding else None
            if selection.options.target or selection.options.ignore:
                rules = rule_table(table.draft_with(selection.options))
                reach = None
            yield _Subject(table, reach.rules if reach else rules, reach)
        if len(self._refused) == len(self._names):
            raise self._refused[self._names[0]]

    def _feeding(self) -> Feeding | None:
        model, options = self._selection.model, self._selection.options
        whole = Selection(model, evolve(options, decision=None))
        if whole.name is not None:
            return None
        try:
            composition = Composition(whole)
        except InputError as error:
            warning = f"each table is taken by itself: {error}"
            self._warnings[warning] = warning
            return None
        if options.decision is None:
            for name, cause in composition.unread.items():
                self._warnings[str(cause)] = f"the decision {shown(name)} is not read: {cause}"
        return Feeding(composition, self._budget)

    def findings(self, inspected: Callable[[RuleTable, Reach | None], LintResult]) -> LintResult:
        results: dict[str, LintResult] = {}
        incomplete: list[str] = []
        try:
            for table, rules, reach in self._subjects():
                result = inspected(rules, reach)
                doubt = reach.doubt if reach else rules.draft.doubt
                findings = tuple(self._placed(f, table.name, doubt) for f in result.findings)
                results[table.name] = evolve(result, findings=findings)
                incomplete += [self._prefix(table.name) + cause for cause in result.incomplete]
        except Stopped as stop:
            incomplete.append(str(stop))
        incomplete += [f"the table {shown(name)} is not read" for name in self._refused]
        readings = {name: result.reading for name, result in results.items()}
        reading = {"rows": "rules", "decisions": readings}
        return LintResult(
            tuple(finding for result in results.values() for finding in result.findings),
            tuple(incomplete),
            tuple(note for result in results.values() for note in result.notes),
            tuple(self._warnings.values()),
            readings.get(self._names[0]) if len(self._names) == 1 else reading,
        )

    def _prefix(self, name: str) -> str:
        return f"in {shown(name)}, " if len(self._names) > 1 else ""

    def _placed(self, finding: Finding, name: str, doubt: str | None = None) -> Finding:
        message = self._prefix(name) + finding.message
        if doubt and finding.kind in ("gap", "conflict"):
            message += f"; this may be impossible, since {doubt}"
            finding = evolve(finding, doubt=doubt)
        return evolve(finding, message=message, decision=name)

    def fixed(self, skipped: Collection[str]) -> tuple[str, list[Finding]]:
        """The model's text without its idle rules, once that is proved to mean the same."""
        self._selection.options.refuse(
            ["target", "ignore"], "does not go with --fix for DMN", self._selection.model.source
        )
        revisions, deleted = [], []
        for table, rules, reach in self._subjects():
            search = partial(_idle_rules, rules, reach, skipped)
            idle = on_some_space(rules.signature.bits, search, self._budget, boxes=len(rules.rows))
            gone = {fault.rows[0].number for fault in idle}
            if idle and not table.disputed:
                whole = rule_table(evolve(rules.draft, unmatched="null"), rules.signature)
                kept = [row for row in written_rules(table, whole) if row.number not in gone]
                kept.sort(key=lambda row: row.number)
                revisions.append((Revision(table, whole, kept), reach))
                idle.sort(key=lambda fault: fault.rows[0].number)
                deleted += [self._placed(finding_of(rules, fault), table.name) for fault in idle]
        text = revised(self._selection.model.document, [revision for revision, _ in revisions])
        model = Model(text, self._selection.model.source)
        for revision, reach in revisions:
            wrong = difference(revision, model)
            engine = engine_for(revision.rules.signature.bits, budget=self._budget)
            if (reach.first(wrong) if reach else engine.find(wrong)) is not None:
                raise AssertionError(f"the fixed table {revision.table.name!r} is not its source")
        return text, deleted


def _idle_rules(
    table: RuleTable, reach: Reach | None, skipped: Collection[str], space: Space
) -> list[Fault]:
    return idle_rules(table, partial(DecisionInspection, space=space, reach=reach), skipped)
