"""From a file or a spec to its `Decider`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from cegis import formats
from cegis.formats.reading import TABLE_FORMATS, stated_format
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.jobs.decisions.decider import FREE, GAP, Decider, Origin
from cegis.jobs.decisions.formulas import Allowed, FormulaDecider
from cegis.jobs.decisions.lists import Branch, ListDecider
from cegis.logic.boxes import box_formula
from cegis.logic.formula import Formula
from cegis.logic.names import quote
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.oracles.coerce import as_spec, is_file
from cegis.oracles.forms import is_function
from cegis.runtime.errors import InputError


def spec_of(given: Any, inputs: Any, format: str | None, table: Mapping[str, Any]) -> Spec:
    """As `as_spec`, but the rows of a table are rules unless the options say otherwise."""
    is_path = is_file(given) or (isinstance(given, str) and (given == "-" or os.path.exists(given)))
    if not is_path or is_function(given):
        return as_spec(given, None if isinstance(given, Spec) else inputs)
    named = stated_format(given, format)
    options = dict(table) if named in (None, *TABLE_FORMATS) else {}
    if named in TABLE_FORMATS and named != "dmn" and not options.get("majority"):
        options.setdefault("table", "rules")
    if named != "dmn":
        options.pop("decision", None)
    if named not in ("workbook", "markdown"):
        options.pop("sheet", None)
    return formats.read_spec(given, format=format, **options)


def refuse_unused(table: Mapping[str, Any], sides: Iterable[Any]) -> None:
    """Refuse options of tables if none of the sides was read from a table."""
    if table and not any(isinstance(side, Spec) and side.table for side in sides):
        raise InputError(f"--{next(iter(table))} goes with a table")


def rules_of(spec: Spec) -> RuleTable | None:
    """The spec's table, if its rows are all that the spec says."""
    table = spec.table
    if not isinstance(table, RuleTable) or table.hit not in ("first", "unique"):
        return None
    names = tuple(output.name for output in table.outputs)
    return table if table.signature == spec.signature and names == spec.outputs else None


def decider_of(spec: Spec) -> Decider:
    if table := rules_of(spec):
        return table_decider(table)
    spec = spec.over_parameters()
    if len(spec.outputs) == 1 and (listed := stated_list(spec, spec.outputs[0])):
        return listed
    outputs = tuple(map(spec.field_of, spec.outputs))
    groups = {name: group for group in spec.groups for name in group.outputs}
    allowed = tuple(_allowed(groups[name], name) for name in spec.outputs)
    return FormulaDecider(spec.signature, outputs, allowed, spec.assume, origins_of(spec.function))


def origins_of(source: Any) -> list[tuple[Origin, Formula]]:
    """The lines of a function's reading, or the rules of a table, each with its inputs."""
    if isinstance(source, RuleTable):
        branches = table_decider(source).branches
        return [(branch.origin, box_formula(source.signature, branch.box)) for branch in branches]
    statements = {} if source is None else source.statements
    return [
        (Origin(f"line {place.line}", place.line, place.line), where)
        for (place, *_), where in statements.items()
    ]


def _allowed(group: Spec, name: str) -> Allowed:
    output = group.field_of(name)
    if group.is_function:
        return [(output.type.value(code), where) for code, where in group.allowed.items()]
    if stated_list(group, name):
        return [(output.type.value(c), where) for c, where in group.stated[name].cases.items()]
    if len(group.outputs) > 1 or not group.is_pointwise:
        cause = f"output {quote(name)} is part of a relation, so an input has no outcome of its own"
    else:
        cause = f"output `{output}` has too many values to list the inputs of each"
    raise InputError(f"{cause}; use verify", group.source)


def stated_list(spec: Spec, name: str) -> ListDecider | None:
    """The rules that the spec writes out for an output, if they are all that it asks of it."""
    program = spec.stated.get(name)
    if not isinstance(program, RuleList) or program.signature != spec.signature:
        return None
    if not spec.is_stated and spec.table is not None:
        return None
    value, count = program.type.value, len(program.rules)
    branches = [
        Branch(box, (value(code),), Origin(f"rule {number}", number))
        for number, (box, code) in enumerate(program.rules, 1)
    ]
    anything = (None,) * len(spec.signature)
    branches.append(Branch(anything, (value(program.default),), Origin("the default", count + 1)))
    return ListDecider(spec.signature, (spec.field_of(name),), tuple(branches), assume=spec.assume)


def table_decider(table: RuleTable) -> ListDecider:
    def branch(row: Row, name: str) -> Branch:
        pairs = zip(table.outputs, row.outcomes, strict=True)
        outcomes = tuple(FREE if code is None else field.type.value(code) for field, code in pairs)
        origin = Origin(name, row.number, row.line, tuple(table.remarks(row)))
        return Branch(row.box, outcomes, origin)

    branches = [branch(row, f"rule {row.number}") for row in table.rows]
    if table.default is None:
        unmatched = (None if table.unmatched == "null" else FREE,) * len(table.outputs)
        branches.append(Branch((None,) * len(table.signature), unmatched, GAP))
    else:
        branches.append(branch(table.default, "the default"))
    assume = box_formula(table.signature, table.domain)
    return ListDecider(
        table.signature, table.outputs, tuple(branches), table.hit == "first", assume
    )
