"""A rule table as the candidate for a spec, and one signature for a table and its candidate."""

import re

from attrs import evolve

from cegis.formats.tables.columns import matching
from cegis.formats.tables.outcomes import code_like
from cegis.formats.tables.rule_table import Draft, RuleTable
from cegis.formats.tables.rules import rule_table, signature_of
from cegis.formats.text import shown
from cegis.logic.fields import Field
from cegis.logic.formula import Formula
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import Value
from cegis.runtime.errors import InputError, close_match
from cegis.solvers.choose import engine_for

_NUMBER = re.compile(r"(?<![\w.])-?[0-9]{1,40}(?:\.[0-9]{1,40})?|(?<=\.\.)-?[0-9.]+")


def beside(spec: Spec, candidate: Draft | str) -> Spec:
    """The spec of a rule table, with room for all that another table or a text mentions."""
    old = spec.table
    if not isinstance(old, RuleTable):
        return spec
    if isinstance(candidate, str):
        signature = signature_of([old.draft], set(_NUMBER.findall(candidate)))
    else:
        signature = signature_of([old.draft, candidate])
    table = old if signature == old.signature else rule_table(old.draft, signature)
    notes = []
    if not isinstance(candidate, str):
        programs = rule_table(candidate, signature).programs
        given = {name.casefold(): _values(program) for name, program in programs.items()}
        table = table.with_values(
            [_lacking(output, given.get(output.name.casefold(), [])) for output in table.outputs]
        )
        added = signature.names[len(old.signature) :]
        notes = [f"only {candidate.source} has the column {shown(name)}" for name in added[:1]]
    if table is old:
        return spec
    wider = table.spec()
    return evolve(wider, format=spec.format, notes=(*wider.notes, *notes))


def _values(program: RuleList) -> list[Value]:
    codes = dict.fromkeys([*(code for _, code in program.rules), program.default])
    return [program.type.value(code) for code in codes]


def _lacking(output: Field, values: list[Value]) -> list[Value]:
    return [value for value in values if code_like(output.type, value) is None]


def table_for(draft: Draft, spec: Spec) -> RuleTable:
    """Over the spec's fields, if it has any."""
    signature = None if spec.signature.is_bits else spec.signature
    if signature is not None:
        names = signature.names
        for column in draft.inputs:
            if matching(column.name, names) is None:
                cause = f"the spec has no input {shown(column.name)}"
                raise InputError(cause + close_match(column.name, names), draft.source)
        for column in draft.annotations:
            if name := matching(column.name, names):
                cause = f"{shown(name)} is an input of the spec, but an annotation here; "
                raise InputError(cause + f"call it {shown(name + ' (in)')}", draft.source)
    table = rule_table(draft, signature)
    table.check()
    return table


def lists_for(table: RuleTable, spec: Spec) -> dict[str, RuleList]:
    """By the spec's outputs, and with their types."""
    lists = {}
    for index, (name, program) in enumerate(table.programs.items()):
        found = matching(name, spec.outputs)
        if found is None:
            cause = f"the spec has no output {shown(name)}{close_match(name, spec.outputs)}"
            raise InputError(cause, table.source)
        output = spec.field_of(found)
        codes = {}
        for value in _values(program):
            old, new = program.type.code(value), code_like(output.type, value)
            is_harmless = (
                new is None and value is None and _needed(spec, found, program.cases[old]) is None
            )
            if new is None and not is_harmless:
                cause = f"it gives {program.type.text(old)}, but the spec's {shown(found)} is "
                cause += str(output.type)
                hint = "; give it a last row of `any`" if value is None else ""
                raise InputError(cause + hint, table.source)
            codes[old] = new or 0
        refuse_open_outputs(table, index, spec, found)
        rules = tuple((box, codes[code]) for box, code in program.rules)
        lists[found] = RuleList(program.signature, rules, codes[program.default], output.type)
    return lists


def refuse_open_outputs(table: RuleTable, index: int, spec: Spec, output: str) -> None:
    """A table that leaves an output free is no program where the spec needs a value."""
    care = table.care(index)
    if care.default and not care.rules:
        return
    point = _needed(spec, output, ~care.formula)
    if point is not None:
        at = spec.signature.text(point)
        cause = (
            f"it leaves {shown(output)} open at {at}, where the spec does not; "
            "add a rule for that, or a last row of `any`"
        )
        raise InputError(cause, table.source)


def _needed(spec: Spec, output: str, where: Formula) -> int | None:
    """The first of these inputs at which the spec constrains the output."""
    care = spec.only([output]).care
    return engine_for(spec.inputs, care).first(care, where)
