"""Simplify each table of a DMN model within its file, under the table's own hit policy."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from attrs import evolve

from cegis.formats.dmn.editing import Revision, revised
from cegis.formats.dmn.selection import Selection
from cegis.formats.dmn.shortening import confirm, is_change, shortest, written_rules
from cegis.formats.dmn.tables import Table
from cegis.formats.tables.rules import rule_table
from cegis.formats.text import shown
from cegis.formats.writers.rows import merged
from cegis.jobs.run.result import OutputResult
from cegis.jobs.simplify.api import simplify
from cegis.jobs.simplify.result import Simplification
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError

_SEARCHING = 0.7  # of a time limit; the rest is for writing and checking
_DEFAULT_SECONDS = 30.0  # of searching, for all the tables together


class TableChange(NamedTuple):
    """What became of one table. Rules have the numbers that they had."""

    decision: str
    before: int
    after: int
    dropped: list[int]
    changed: list[int]
    added: int


class SimplifiedModel(NamedTuple):
    text: str
    tables: list[TableChange]
    result: Simplification  # the shortest lists, which need not suit a table's hit policy


def simplify_model(selection: Selection, options: Mapping[str, Any]) -> SimplifiedModel:
    """`options` are those of `simplify`. A table that cannot be read stays, with a warning."""
    names, started = selection.table_names, time.monotonic()
    if not names:
        raise InputError("this holds no decision table", selection.model.source)
    timeout = options.get("timeout")
    budget = Budget().within(timeout)
    search = budget.within(_DEFAULT_SECONDS if timeout is None else timeout * _SEARCHING)
    revisions, results, warnings, errors = [], {}, list[str](), []
    for place, name in enumerate(names):
        own = dict(options)
        if timeout is not None or len(names) > 1:
            own["timeout"] = search.remaining() / (len(names) - place)
        try:
            table = Table(selection.model, name, selection.options.hit)
            revision, result = _simplified(table, own, budget)
        except (InputError, Stopped) as error:
            warnings.append(f"the table {shown(name)} stays as it is: {error}")
            if isinstance(error, InputError):
                errors.append(error)
            continue
        revisions.append(revision)
        warnings += [f"the table {shown(name)} stays as it is: {n}" for n in table.draft.notes]
        if result is not None:
            results[name] = result
    if len(errors) == len(names):
        raise errors[0]
    changed = list(filter(is_change, revisions))
    text = revised(selection.model.document, changed)
    confirm(changed, text)
    joined = _joined(results, len(names) == 1)
    joined = evolve(joined, seconds=time.monotonic() - started, warnings=tuple(warnings))
    return SimplifiedModel(text, list(map(_change, revisions)), joined)


def _simplified(
    table: Table, options: dict[str, Any], budget: Budget
) -> tuple[Revision, Simplification | None]:
    rules = rule_table(table.draft)
    if rules.hit == "all":
        return shortest(table, rules, None, budget), None
    spec = rules.spec()
    options["program_class"] = options.get("program_class") or "dl"
    result = simplify(spec, **options)
    listed = merged(spec, result.programs)[2] if result else None
    return shortest(table, rules, listed, budget), result


def _joined(results: Mapping[str, Simplification], is_alone: bool) -> Simplification:
    if is_alone and results:
        return next(iter(results.values()))
    outputs: list[OutputResult] = []
    for name, result in results.items():
        is_single = len(result.outputs) == 1
        outputs += [
            evolve(o, name=name if is_single else f"{name}.{o.name}") for o in result.outputs
        ]
    inputs = dict.fromkeys(name for result in results.values() for name in result.inputs)
    return Simplification(inputs=tuple(inputs), outputs=tuple(outputs), queries=0, seconds=0.0)


def _change(revision: Revision) -> TableChange:
    old = {row.number: row for row in written_rules(revision.table, revision.rules)}
    new = {row.number: row for row in revision.rows if row.number}
    changed = [
        number
        for number, row in new.items()
        if (row.box, row.outcomes) != (old[number].box, old[number].outcomes)
    ]
    dropped, count = sorted(old.keys() - new.keys()), len(revision.rows)
    return TableChange(
        revision.table.name, len(old), count, dropped, sorted(changed), count - len(new)
    )
