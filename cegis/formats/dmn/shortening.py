"""Fewer rules for a table under its own hit policy, and the proof that they mean the same."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from attrs import evolve

from cegis.formats.dmn.editing import Revision, numbered
from cegis.formats.dmn.model import Model
from cegis.formats.dmn.tables import Table
from cegis.formats.tables.feel import FeelOutput
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.writers.rows import Rows
from cegis.logic.boxes import Test, box_formula
from cegis.logic.formula import FALSE, Formula, any_of
from cegis.logic.types import null_code
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.choose import engine_for
from cegis.solvers.diagram import Space
from cegis.solvers.sat_space import on_some_space


def shortest(
    table: Table, rules: RuleTable, listed: Rows | None = None, budget: Budget = UNLIMITED
) -> Revision:
    """The table's own rules with some dropped and merged, unless the equivalent list is shorter."""
    own = written_rules(table, rules)
    if table.disputed:  # a change could mean something else to some engine
        return Revision(table, rules, sorted(own, key=lambda row: row.number))
    rows = own
    while True:
        prune = partial(_needed, table, rules, rows)
        fewer = on_some_space(rules.signature.bits, prune, budget, boxes=len(rows))
        fewer = fewer if rules.hit == "all" else _merged(rules, fewer)
        if len(fewer) == len(rows):
            break
        rows = fewer
    if listed is not None and table.policy in ("FIRST", "UNIQUE", "ANY"):
        other = as_rules(table, rules, listed)
        if len(other) < len(rows) and not evolve(rules, rows=tuple(other)).conflicts(1):
            return Revision(table, rules, other)
    return Revision(table, rules, sorted(rows, key=lambda row: row.number))


def written_rules(table: Table, rules: RuleTable) -> list[Row]:
    """In the order in which they are tried, without the default outputs."""
    return [row for row in rules.all_rows if row.number <= len(table.rules)]


def as_rules(table: Table, rules: RuleTable, listed: Rows) -> list[Row]:
    """A list, whose last row needs no rule if the table gives that where none matches."""
    rows = [Row(0, 0, box, codes, ()) for box, codes in listed]
    if rows[-1].outcomes == _unmatched(table, rules):
        rows.pop()
    return numbered(written_rules(table, rules), rows)


def _unmatched(table: Table, rules: RuleTable) -> tuple[int | None, ...]:
    if table.has_defaults and rules.default is not None:
        return rules.default.outcomes
    return tuple(null_code(output.type) for output in rules.outputs)


def _needed(table: Table, rules: RuleTable, rows: Sequence[Row], space: Space) -> list[Row]:
    """Without those that nothing reaches, and those whose inputs are decided alike after them."""
    signature = rules.signature
    left, reached = space.bits(signature.valid, box_formula(signature, rules.domain)), []
    for row in rows:
        space.budget.check()
        points = space.bits(box_formula(signature, row.box))
        if decided := left & points:
            reached.append((row, points, decided))
            left = left if rules.hit == "all" else left ^ decided
    if rules.hit == "all":
        return [row for row, _, _ in reached]
    kept, empty = [], space.full ^ space.full
    giving: dict[object, Any] = {_unmatched(table, rules): space.full} if table.has_defaults else {}
    for row, points, decided in reversed(reached):
        space.budget.check()
        if decided & giving.get(row.outcomes, empty) != decided:
            kept.append(row)
            giving = {outcomes: where ^ (where & points) for outcomes, where in giving.items()}
            giving[row.outcomes] = giving.get(row.outcomes, empty) | points
    return kept[::-1]


def _merged(rules: RuleTable, rows: Sequence[Row]) -> list[Row]:
    """Rules that differ in one entry become one, unless another outcome stands between them."""
    for index, field in enumerate(rules.signature):
        groups: dict[object, Row] = {}
        run = 0
        for place, row in enumerate(rows):
            run += rules.hit == "first" and row.outcomes != rows[place - 1].outcomes
            before, after = row.box[:index], row.box[index + 1 :]
            first = groups.setdefault((run, row.outcomes, before, after), row)
            if first is not row:
                one, other = first.box[index], row.box[index]
                both = one and other and Test.of([*one.spans, *other.spans])
                allowed = rules.domain[index] or Test.of([(0, field.type.count - 1)])
                test = None if both is None or both.meet(allowed) == allowed else both
                groups[run, row.outcomes, before, after] = evolve(
                    first, box=(*before, test, *after)
                )
        rows = list(groups.values())
    return list(rows)


def difference(revision: Revision, model: Model) -> Formula:
    """Where the table, as it is read from the revised model, gives other results than before."""
    old, signature = revision.rules, revision.rules.signature
    draft = Table(model, revision.table.name).draft
    outputs = []
    for column, earlier in zip(draft.outputs, old.draft.outputs, strict=True):
        assert isinstance(column, FeelOutput)
        assert isinstance(earlier, FeelOutput)
        outputs.append(evolve(column, beside=tuple(earlier.values)))
    new = rule_table(evolve(draft, outputs=outputs), signature)
    possible = signature.valid & box_formula(signature, old.domain)
    if old.hit == "all":  # such a table only loses rules
        kept = {row.number for row in revision.rows}
        gone = [row for row in written_rules(revision.table, old) if row.number not in kept]
        assert len(new.all_rows) + len(gone) == len(old.all_rows)
        return possible & any_of(box_formula(signature, row.box) for row in gone)
    assert old.conflicts(1) or not new.conflicts(1)
    differences = []
    for before, after in zip(old.programs.values(), new.programs.values(), strict=True):
        now = {after.type.value(code): where for code, where in after.cases.items()}
        for code, where in before.cases.items():
            differences.append(where & ~now.get(before.type.value(code), FALSE))
    return possible & any_of(differences)


def confirm(revisions: Sequence[Revision], text: str, budget: Budget = UNLIMITED) -> None:
    """The final check of a revised file, whose tables must each give what they gave."""
    model = Model(text, "<result>")
    for revision in revisions:
        engine = engine_for(revision.rules.signature.bits, budget=budget)
        if engine.find(difference(revision, model)) is not None:
            raise AssertionError(f"the written table {revision.table.name!r} is not its source")


def is_change(revision: Revision) -> bool:
    """Whether it differs from the table as it is written."""
    own = written_rules(revision.table, revision.rules)
    return list(revision.rows) != sorted(own, key=lambda row: row.number)
