"""A rule table as the candidate for a spec, and one signature for a table and its candidate."""

from collections.abc import Collection, Mapping, Sequence

from attrs import evolve

from cegis.formats.silence import ADD_A_RULE, needed, refuse_silence
from cegis.formats.tables.columns import matching
from cegis.formats.tables.feel import FeelOutput
from cegis.formats.tables.outcomes import code_like, has
from cegis.formats.tables.rule_table import Draft, Row, RuleTable
from cegis.formats.tables.rules import rule_table, signature_of
from cegis.formats.text import shown
from cegis.logic.boxes import Box, Test, box_formula
from cegis.logic.fields import Field, Signature
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import Type, Value, without_null
from cegis.runtime.errors import InputError, close_match
from cegis.solvers.choose import engine_for


def table_beside(spec: Spec, draft: Draft | None, numbers: Collection[str]) -> Spec:
    """The spec of a rule table, with room for all that another table mentions, or for numbers."""
    old = spec.table
    if not isinstance(old, RuleTable):
        return spec
    if draft is None:
        return widened_spec(spec, signature_of([old.draft], numbers), {}, "")
    signature = signature_of([old.draft, draft])
    domain = old.domain if signature == old.signature else rule_table(old.draft, signature).domain
    given = values_given(_fenced(rule_table(aligned(draft, spec), signature), domain))
    return widened_spec(spec, signature, given, draft.source, is_exact=_are_feel(spec, draft))


def is_composed(spec: Spec, candidate: Draft | None) -> bool:
    """Whether either is more of a DMN file than one table in which one rule decides."""
    drafts = (getattr(spec.table, "draft", None), candidate)
    return any(draft and draft.dmn and not draft.dmn.is_rule_table for draft in drafts)


def widened_spec(
    spec: Spec,
    signature: Signature,
    given: Mapping[str, Sequence[Value]],
    source: str,
    *,
    is_exact: bool = False,
) -> Spec:
    """The spec of a rule table over these fields, with room for the values that `source` gives."""
    old = spec.table
    table = old if signature == old.signature else rule_table(old.draft, signature)
    values = {name.casefold(): own for name, own in given.items()}
    table = table.with_values(
        [lacking(f, values.get(f.name.casefold(), []), is_exact=is_exact) for f in table.outputs]
    )
    if table is old:
        return spec
    added = signature.names[len(old.signature) :]
    notes = [f"only {source} has the column {shown(name)}" for name in added[:1]]
    wider = table.spec()
    return evolve(wider, format=spec.format, notes=(*wider.notes, *notes))


def _are_feel(spec: Spec, candidate: Draft) -> bool:
    """Then outcomes are equal only if they are the same, in letter case and in type."""
    return isinstance(spec.table, RuleTable) and bool(spec.table.draft.policy and candidate.policy)


def aligned(candidate: Draft, spec: Spec) -> Draft:
    """So that none of its outcomes passes for another of the spec, as a date could for a string."""
    if not _are_feel(spec, candidate):
        return candidate
    terms = {column.name: tuple(column.values) for column in spec.table.draft.outputs}
    outputs = [
        evolve(column, beside=terms.get(column.name, ()))
        for column in candidate.outputs
        if isinstance(column, FeelOutput)
    ]
    return evolve(candidate, outputs=outputs)


def _fenced(table: RuleTable, domain: Box) -> RuleTable:
    """A DMN table gives null for the inputs of the domain that its lists of values rule out."""
    boxes, anything = [], (None,) * len(domain)
    for index, (field, own) in enumerate(zip(table.signature, table.domain, strict=True)):
        outside = own.complement(field.type) if own and table.draft.policy else Test()
        if outside != Test() and outside.meet(domain[index] or outside) != Test():
            boxes.append((*anything[:index], outside, *anything[index + 1 :]))
    if not boxes:
        return table
    table = table.with_values([[None]] * len(table.outputs))
    nulls = tuple(output.type.code(None) for output in table.outputs)
    fence = (Row(0, table.draft.lines[0] if table.draft.lines else 1, b, nulls, ()) for b in boxes)
    return evolve(table, rows=(*fence, *table.rows), hit="first", domain=anything)


def values_given(table: RuleTable) -> dict[str, list[Value]]:
    """By output."""
    return {name: _values(program) for name, program in table.programs.items()}


def _values(program: RuleList) -> list[Value]:
    codes = dict.fromkeys([*(code for _, code in program.rules), program.default])
    return [program.type.value(code) for code in codes]


def lacking(output: Field, values: Sequence[Value], *, is_exact: bool) -> list[Value]:
    """Those that the output does not have, not even in another spelling unless `is_exact`."""
    return [value for value in values if code_for(output.type, value, is_exact=is_exact) is None]


def code_for(type: Type, value: Value, *, is_exact: bool) -> int | None:
    """Of a candidate's outcome in the type of the spec's output, if that has it."""
    return code_like(type, value) if has(type, value) or not is_exact else None


def table_for(draft: Draft, spec: Spec) -> RuleTable:
    """Over the spec's fields, if it has any."""
    signature = None if spec.signature.is_bits else spec.signature
    if signature is None and draft.policy:  # a spec of bits has no null
        own = signature_of([draft])
        bits = Signature(tuple(Field(field.name, without_null(field.type)) for field in own))
        table = rule_table(draft, bits)
        table.check()
        return table
    if signature is not None:
        names = signature.names
        for column in draft.inputs:
            if matching(column.name, names) is None:
                cause = f"the spec has no input {shown(column.name)}"
                raise InputError(cause + close_match(column.name, names), draft.source)
        refuse_annotated_inputs(draft, names, "the spec")
    table = rule_table(aligned(draft, spec), signature)
    table.check()
    if signature is None or not any(table.domain) or not draft.policy:
        return table
    outside = ~box_formula(signature, table.domain)
    if engine_for(spec.inputs).find(spec.assume, outside) is None:
        return table
    return _fenced(
        table, spec.table.domain if isinstance(spec.table, RuleTable) else (None,) * len(signature)
    )


def refuse_annotated_inputs(draft: Draft, inputs: Collection[str], owner: str) -> None:
    """A column that one side tests may not be passed over on the other."""
    for column in draft.annotations:
        if name := matching(column.name, inputs):
            cause = f"{shown(name)} is an input of {owner}, but an annotation here; "
            raise InputError(cause + f"call it {shown(name + ' (in)')}", draft.source)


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
            old = program.type.code(value)
            new = code_for(output.type, value, is_exact=_are_feel(spec, table.draft))
            is_harmless = (
                new is None and value is None and needed(spec, found, program.cases[old]) is None
            )
            if new is None and not is_harmless:
                cause = f"it gives {program.type.text(old)}, but the spec's {shown(found)} is "
                cause += str(output.type)
                hint = "; give it a last row of `any`" if value is None else ""
                raise InputError(cause + hint, table.source)
            codes[old] = new or 0
        refuse_silence(spec, found, ~table.care(index).formula, table.source, ADD_A_RULE)
        rules = tuple((box, codes[code]) for box, code in program.rules)
        lists[found] = RuleList(program.signature, rules, codes[program.default], output.type)
    return lists
