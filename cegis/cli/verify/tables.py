"""What an answer means in terms of a table: its rows, its rules, and what it leaves open."""

from collections.abc import Iterator, Mapping

from cegis.cli.verify.request import Record, Report
from cegis.core.answers import Counterexample
from cegis.formats.tables.observations import Observations
from cegis.formats.tables.rule_table import RuleTable
from cegis.logic.boxes import box_formula
from cegis.logic.fields import Signature
from cegis.logic.formula import TRUE, all_of
from cegis.logic.names import quote
from cegis.logic.spec import Spec
from cegis.solvers.choose import engine_for

_ROWS_SHOWN = 5  # of those that one point stands for


def add_origin(report: Report, answer: Counterexample, spec: Spec, rules: RuleTable | None) -> None:
    """The rules or rows behind a counterexample."""
    point = int(answer.point or "0", 2)
    if isinstance(spec.table, Observations):
        rows = report.record["rows"] = _observed_rows(spec.table, point)
        for row in rows:
            cells = " ".join(f"{quote(name)}={cell}" for name, cell in row["cells"].items())
            report.add_line(f"{spec.source}:{row['line']}: {cells}")
    sides = {"spec": spec.table, "candidate": rules}
    tables = {role: table for role, table in sides.items() if isinstance(table, RuleTable)}
    for role, rule, line in deciding_rules(tables, spec, point):
        report.record.setdefault("rules", {})[role] = rule
        report.add_line(line)


def scope_of(spec: Spec, record: Record) -> str | None:
    """The words after "verified" if the table leaves some freedom, which the record gets too."""
    table = spec.table
    if isinstance(table, Observations):
        lists_all = len(set(table.points())) == 1 << len(spec.inputs)
        if lists_all and all(None not in codes for codes in table.labels.values()):
            return None
        record["scope"] = f"the {len(table.lines):,} rows that {spec.source} lists"
        return f"on {record['scope']}; other inputs are left open"
    if not isinstance(table, RuleTable):
        return None
    fixed = all_of(table.care(index).formula for index in range(len(table.outputs)))
    if fixed is TRUE:
        return None
    possible = table.signature.valid & box_formula(table.signature, table.domain)
    point = engine_for(spec.inputs).first(possible, ~fixed)
    if point is None:
        return None
    record["scope"] = f"the inputs for which {spec.source} has an outcome"
    record["open"] = table.signature.values(point)
    return f"on {record['scope']}; it leaves others open, such as {table.signature.text(point)}"


def deciding_rules(
    tables: Mapping[str, RuleTable], spec: Spec, point: int
) -> Iterator[tuple[str, Record | None, str]]:
    """For the spec and the candidate: the rule, if any matches, for JSON and as a line of text."""
    for role, table in tables.items():
        if (own := _point_for(table.signature, spec, point)) is None:
            continue
        if (row := table.deciding(own)) is None:
            yield role, None, f"{table.source}: no rule matches"
            continue
        if not row.number:
            yield role, None, f"{table.source}: its lists of input values rule this input out"
            continue
        name = "the default" if row is table.default else f"rule {row.number}"
        count = len(table.draft.inputs)
        cells = f"{' | '.join(row.cells[:count])} -> {' | '.join(row.cells[count:])}"
        record: Record = {"rule": row.number, "line": row.line, "default": row is table.default}
        if annotations := table.annotations(row):
            record["annotations"] = annotations
        if remarks := table.remarks(row):
            name += f" ({', '.join(remarks)})"
        yield role, record, f"{table.source}:{row.line}: {name} decides: {cells}"


def _point_for(signature: Signature, spec: Spec, point: int) -> int | None:
    bits = dict(zip(spec.inputs, f"{point:0{len(spec.inputs)}b}", strict=False))
    if not bits.keys() >= set(signature.bits):
        return None
    return int("".join(bits[name] for name in signature.bits), 2)


def _observed_rows(table: Observations, point: int) -> list[Record]:
    """The first rows that the point stands for."""
    layout = table.layout
    columns = [*layout.annotations, *layout.inputs, *layout.outputs]
    return [
        {"line": table.lines[row], "cells": {column.name: column.cells[row] for column in columns}}
        for row in table.rows_at({point})[:_ROWS_SHOWN]
    ]
