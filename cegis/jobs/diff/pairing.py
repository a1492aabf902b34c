"""Bring two specs to the same inputs and outputs."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cegis.formats.tables.candidates import refuse_annotated_inputs
from cegis.formats.tables.columns import Column, matching
from cegis.formats.tables.outcomes import code_like
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.tables.rules import column_type, rule_table
from cegis.formats.tables.vocabularies.bits import bit_of
from cegis.formats.text import shown
from cegis.jobs.decisions.decider import GAP, Decider
from cegis.jobs.decisions.lists import Branch, ListDecider
from cegis.jobs.decisions.reading import decider_of, rules_of, table_decider
from cegis.jobs.decisions.recoding import Recoding, joint_type
from cegis.logic.fields import Field, Signature
from cegis.logic.spec import Only, Spec, find_output, output_keys
from cegis.logic.types import Enum, Type, Value
from cegis.runtime.errors import InputError, close_match

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,9})?")
_NO_NAME = "y0"  # the output of a function or a bare formula


class Pair(NamedTuple):
    old: Decider
    new: Decider
    outputs: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def pair_of(old: Spec, new: Spec, only: Only) -> Pair:
    one, other = _beside(old, new, is_old=True), _beside(new, old, is_old=False)
    warnings = [*_lone_inputs(old, new), *_lone_inputs(new, old)]
    if one.signature != other.signature:
        one, other = _on_joint_fields(one, other)
    ours, theirs = _matched_outputs(old, new, only)
    # A spreadsheet's Permit is its permit. In code and in DMN, they are two outcomes.
    is_loose = any(rules_of(spec) and spec.format != "dmn" for spec in (old, new))
    renamed = [
        _spellings(one.values(a), other.values(b)) if is_loose else {}
        for a, b in zip(ours, theirs, strict=True)
    ]
    names = tuple(
        new.outputs[b] if old.outputs[a] == _NO_NAME else old.outputs[a]
        for a, b in zip(ours, theirs, strict=True)
    )
    one, other = one.giving(ours, [{}] * len(ours)), other.giving(theirs, renamed)
    return Pair(one, other, names, tuple(warnings))


def pair_with_nothing(spec: Spec, only: Only, *, is_old: bool) -> Pair:
    """For a file that was added or deleted. On the side that lacks it, no rule matches."""
    whole = pair_of(spec, spec, only)
    gap = Branch((None,) * len(whole.old.signature), (None,) * len(whole.outputs), GAP)
    nothing = ListDecider(whole.old.signature, whole.old.outputs, (gap,))
    return whole._replace(new=nothing) if is_old else whole._replace(old=nothing)


def _beside(spec: Spec, other: Spec, *, is_old: bool) -> Decider:
    """A table's undeclared columns are typed with all that the other side knows of them."""
    table, their_table = rules_of(spec), rules_of(other)
    if table is None or spec.signature == other.signature:
        return decider_of(spec)
    refuse_annotated_inputs(table.draft, other.signature.names, other.source)
    fields = []
    for field in table.signature:
        type, column = field.type, _column(table, field.name)
        name = matching(field.name, other.signature.names)
        if name is not None and column is not None and column.type is None:
            theirs = other.signature.fields[other.signature.index(name)].type
            twin = _column(their_table, name)
            if twin is not None and twin.type is None:
                type = column_type([column, twin] if is_old else [twin, column])
            elif not (theirs.is_open or theirs.is_dense) or _is_untested(table, field):
                type = theirs
        fields.append(Field(field.name, type))
    signature = Signature(tuple(fields))
    if signature != table.signature:
        with suppress(InputError):  # such as a name that the other side does not declare
            table = rule_table(table.draft, signature)
        table.check()
    return table_decider(table)


def _column(table: RuleTable | None, name: str) -> Column | None:
    columns = table.draft.inputs if table else ()
    return next((column for column in columns if column.name == name), None)


def _is_untested(table: RuleTable, field: Field) -> bool:
    place = table.signature.index(field.name)
    return not any(row.box[place] for row in table.rows)


def _lone_inputs(spec: Spec, other: Spec) -> list[str]:
    names = other.signature.names
    return [
        f"only {spec.source} has the input {shown(name)}"
        for name in spec.signature.names
        if matching(name, names) is None
    ]


def _on_joint_fields(old: Decider, new: Decider) -> tuple[Decider, Decider]:
    types: dict[str, Type] = {field.name: field.type for field in old.signature}
    names = []
    for field in new.signature:
        name = matching(field.name, old.signature.names)
        if name is None or (name != field.name and name in new.signature.names):
            name = field.name
        types[name] = joint_type(name, types.get(name, field.type), field.type)
        names.append(name)
    joint = Signature(tuple(Field(name, type) for name, type in types.items()))
    return (
        old.over(Recoding(old.signature, joint, old.signature.names)),
        new.over(Recoding(new.signature, joint, names)),
    )


def _matched_outputs(old: Spec, new: Spec, only: Only) -> tuple[list[int], list[int]]:
    """The places of the outputs that are compared, on each side."""
    keys = output_keys(only)
    if len(old.outputs) == len(new.outputs) == 1:
        for key in keys:
            find_output(key, (*old.outputs, *new.outputs), old.source)
        return [0], [0]
    wanted = [find_output(key, old.outputs, old.source) for key in keys] or list(old.outputs)
    for names, side in ((wanted, new), (() if keys else new.outputs, old)):
        for name in names:
            if matching(name, side.outputs) is None:
                hint = close_match(name, side.outputs) or "; to compare only some, give --only"
                raise InputError(f"it has no output {shown(name)}{hint}", side.source)
    ours = [old.outputs.index(name) for name in dict.fromkeys(wanted)]
    theirs = [new.outputs.index(matching(old.outputs[p], new.outputs) or "") for p in ours]
    return ours, theirs


def _spellings(ours: Sequence[Value], theirs: Sequence[Value]) -> dict[Value, Value]:
    """Their values that are ours in another letter case, with a currency, or read as a name."""
    lacking = Enum(tuple(value for value in ours if value not in theirs))
    renamed = {}
    for value in (value for value in theirs if value not in ours):
        code = code_like(lacking, value)
        alike = [own for own in lacking.values if _spells(own, value) or _spells(value, own)]
        if code is not None:
            renamed[value] = lacking.value(code)
        elif len(alike) == 1:
            renamed[value] = alike[0]
    uses = Counter(renamed.values())  # two outcomes that they tell apart must stay apart
    return {value: own for value, own in renamed.items() if uses[own] == 1}


def _spells(name: Value, value: Value) -> bool:
    """`yes` is true beside `no`, but a name beside `maybe`. So is a number among names."""
    if not isinstance(name, str) or isinstance(value, str):
        return False
    if isinstance(value, bool):
        return bit_of(name) is value
    return _NUMBER.fullmatch(name) is not None and float(name) == value
