"""Check a rule table for conflicts, gaps, and rules that do nothing."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from attrs import evolve

from cegis.formats.reading import read_table_bytes
from cegis.formats.saving import as_saved
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.reader import parse_draft
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.text import read_bytes
from cegis.jobs.lint.faults import Fault, Inspection
from cegis.jobs.lint.findings import KINDS, Finding, LintResult
from cegis.jobs.lint.fix import fix_file
from cegis.jobs.lint.messages import finding_of
from cegis.oracles.forms import Text, as_code
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError, close_match
from cegis.runtime.files import StrPath, write_atomically
from cegis.solvers.diagram import MAX_INPUTS, Space
from cegis.solvers.sat_space import on_some_space

if TYPE_CHECKING:
    from cegis.formats.dmn.reach import Reach
    from cegis.formats.dmn.selection import Selection

MAX_GAPS = 100
MAX_CONFLICTS = 100_000  # pairs, so that n rules can have n * n / 4
_GAP_BOXES = 100  # that are listed of one gap, unless `max_gaps` is higher
_FED_GAP_BOXES = 20  # the same, in a table that other decisions feed
_WIDE_GAPS = 3  # of a table with thousands of bits, where each box takes a second


def lint(
    table: "StrPath | RuleTable | Selection | Text | Callable[..., Any]",
    *,
    inputs: str | None = None,
    skip: Collection[str] = (),
    max_gaps: int = MAX_GAPS,
    fix: bool = False,
    timeout: float | None = None,
    **reading: Any,
) -> LintResult:
    """Report the faults of a rule table, but for the kinds in `skip`.

    Of a Python function, whose parameters `inputs` may declare, it reports the dead branches.
    With `fix`, the rules that do nothing are first deleted from the file.
    `reading` holds the keywords of `read_spec`, such as `hit` and `decision`. Reading a file
    counts toward `timeout`, but is not cut short by it.
    """
    budget, skipped = Budget().within(timeout), {skip} if isinstance(skip, str) else set(skip)
    if unknown := skipped.difference(KINDS):
        kind = min(unknown)
        hint = close_match(kind, KINDS) or f"; choose from {', '.join(KINDS)}"
        raise InputError(f"there is no kind of finding {kind!r}{hint}")
    if (code := as_code(table)) is not None:
        from cegis.jobs.lint.functions import lint_function

        given = [name for name, value in (reading | {"fix": fix}).items() if value]
        if given:
            raise InputError(f"--{given[0]} goes with a table", code.source)
        return lint_function(code.narrowed(inputs), skipped, budget)
    if inputs is not None or isinstance(table, Text) or callable(table):
        raise InputError("--inputs and text go with a Python function; a table is a file")
    if not isinstance(table, str | os.PathLike):
        if reading or fix:
            option = next(iter(reading), "fix")
            raise InputError(f"{option} goes with a file, and this table is read already")
        return _linted(table, skipped, max_gaps, budget)
    if not fix:
        return _linted(read_for_lint(table, **reading), skipped, max_gaps, budget)
    _refuse_observations(reading)
    try:
        if fixed := _fixed_model(table, skipped, budget, reading):
            model, deleted = fixed
            return evolve(_linted(model, skipped, max_gaps, budget), fixed=tuple(deleted))
        done = fix_file(table, skipped, budget, reading)
    except Stopped as stop:
        return LintResult((), (f"{stop}; the file is unchanged",))
    result = _inspected(done.table, skipped, max_gaps, budget)
    return evolve(result, fixed=done.deleted, warnings=(*result.warnings, *done.warnings))


def _linted(
    read: "RuleTable | Selection", skipped: set[str], max_gaps: int, budget: Budget
) -> LintResult:
    if isinstance(read, RuleTable):
        return _inspected(read, skipped, max_gaps, budget)
    from cegis.jobs.lint.dmn import ModelLint

    return ModelLint(read, budget).findings(
        lambda table, reach: _inspected(table, skipped, max_gaps, budget, reach)
    )


def _fixed_model(
    path: StrPath, skipped: set[str], budget: Budget, reading: Mapping[str, Any]
) -> "tuple[Selection, list[Finding]] | None":
    """The model as its file now has it, and what was deleted. None if the file is not DMN."""
    if not os.path.isfile(path):
        return None
    data, format, source = read_table_bytes(path, reading.get("format"))
    if format != "dmn":
        return None
    from cegis.jobs.lint.dmn import ModelLint

    selection = _selection(data, source, reading)
    text, deleted = ModelLint(selection, budget).fixed(skipped)
    if not deleted:
        return selection, []
    if read_bytes(path)[0] != data:
        raise InputError("the file changed while it was being fixed; run again", source)
    write_atomically(path, as_saved(data, selection.model.document.text, text))
    return _selection(text, source, reading), deleted


def _selection(content: str | bytes, source: str, reading: Mapping[str, Any]) -> "Selection":
    from cegis.formats.dmn.selection import Selection

    keywords = {key: value for key, value in reading.items() if key != "format"}
    return Selection.read(content, source, TableOptions(**keywords))


def _inspection(table: RuleTable, space: Space, reach: "Reach | None") -> Inspection:
    if table.draft.policy is None:
        return Inspection(table, space)
    from cegis.jobs.lint.decision_tables import DecisionInspection

    return DecisionInspection(table, space, reach)


def _inspected(
    table: RuleTable, skipped: set[str], max_gaps: int, budget: Budget, reach: "Reach | None" = None
) -> LintResult:
    findings: list[Finding] = []
    incomplete: list[str] = []
    most_gaps, most_boxes = max_gaps, max(max_gaps, _GAP_BOXES)
    if reach is not None and max_gaps <= MAX_GAPS:
        most_boxes = _FED_GAP_BOXES
    if len(table.signature.bits) > MAX_INPUTS:
        most_gaps, most_boxes = min(max_gaps, _WIDE_GAPS), _WIDE_GAPS

    def inspect(space: Space) -> None:
        findings.clear()
        incomplete.clear()
        inspection = _inspection(table, space, reach)
        searches: list[tuple[set[str], Iterator[Fault], int, str]] = [
            ({"conflict", "duplicate"}, inspection.conflicts(), MAX_CONFLICTS, "conflicts"),
            ({"unreachable", "redundant"}, inspection.idle(), len(table.rows), "rules"),
            ({"gap"}, inspection.gaps(most_boxes), most_gaps, "gaps"),
        ]
        for kinds, faults, most, what in searches:
            if kinds <= skipped:
                continue
            for count, fault in enumerate(faults):
                budget.check()
                if count >= max(most, 1):
                    incomplete.append(f"there are more {what} than the {count:,} listed")
                    break
                if fault.kind not in skipped and (fault.rows or fault.boxes):
                    findings.append(finding_of(table, fault))
                if not fault.is_whole:
                    listed = f"the {most_boxes:,} boxes listed"
                    incomplete.append(f"the last gap has more than {listed}, and others may follow")

    try:
        on_some_space(table.signature.bits, inspect, budget, boxes=len(table.rows))
    except Stopped as stop:
        incomplete.append(str(stop))
    findings.sort(key=lambda finding: (KINDS.index(finding.kind), finding.rules))
    return LintResult(tuple(findings), tuple(incomplete), table.notes, reading=table.reading)


def read_for_lint(path: StrPath, **reading: Any) -> "RuleTable | Selection":
    _refuse_observations(reading)
    data, format, source = read_table_bytes(path, reading.pop("format", None))
    if format == "dmn":
        return _selection(data, source, reading)
    return rule_table(parse_draft(data, format, source, TableOptions(**reading)))


def _refuse_observations(reading: Mapping[str, Any]) -> None:
    if reading.get("table") == "data" or reading.get("majority"):
        raise InputError("lint reads rows as rules; --table data and --majority do not")
