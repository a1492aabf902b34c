"""Settle the types of a rule table's columns, and read its cells with them."""

import re
from collections.abc import Collection, Sequence

from attrs import evolve

from cegis.formats.limits import MAX_RULES, check_limit, check_signals
from cegis.formats.tables.columns import Column, matching
from cegis.formats.tables.feel import FeelInput, FeelOutput, input_type
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.outcomes import is_bits, outcomes_of_rules
from cegis.formats.tables.roles import Layout, evidence
from cegis.formats.tables.rule_table import Draft, Row, RuleTable
from cegis.formats.tables.vocabularies import type_of, vocabulary_for
from cegis.formats.tables.vocabularies.numerals import number_of
from cegis.logic.boxes import Test
from cegis.logic.fields import Field, Signature
from cegis.logic.types import AnyNumber, Enum, Type, without_null
from cegis.runtime.errors import InputError

_DEFAULT_MARKS = {"default", "(default)", "fallback", "otherwise", "else"}


def draft_of(layout: Layout, options: TableOptions) -> Draft:
    """The rows of a grid, taken as rules."""
    grid = layout.grid
    options.refuse(["majority"], "goes with observations (--table data), not rules", grid.source)
    outputs = [
        column if value is None else _one_value(column, value)
        for column, value in zip(layout.outputs, layout.values, strict=True)
    ]
    is_listed = options.listed is not None
    return Draft(
        inputs=_with_default_words(layout.inputs, layout.order),
        outputs=outputs,
        annotations=layout.annotations,
        lines=(layout.annotations or layout.inputs)[0].lines,
        source=grid.source,
        hit=options.hit or grid.hit or ("first" if _is_ordered(layout) else None),
        unmatched=options.unmatched or ("null" if is_listed else None),
        order=layout.order,
        origin=grid.origin,
        notes=grid.notes,
    )


def _is_ordered(layout: Layout) -> bool:
    return any(column.role == "order" for column in layout.annotations)


def _one_value(column: Column, value: str) -> Column:
    cells = [str(cell.strip('"').casefold() == value.casefold()) for cell in column.cells]
    if "True" not in cells:
        raise InputError(f"column {column.name!r} never holds {value!r}", column.source)
    name = f"{column.name}={value}"
    return evolve(column, name=name, header=name, cells=cells, type=None, kind=None)


def _with_default_words(inputs: Sequence[Column], order: Sequence[int] | None) -> list[Column]:
    """In a last row that tests nothing else, `default` and `other` mean any."""
    last = len(inputs[0].cells) - 1 if order is None else order[-1]
    columns = list(inputs)
    for row in evidence.catch_all_rows(inputs):
        for index, column in enumerate(columns):
            cell = column.cells[row]
            word = cell.lower()
            if word not in evidence.DEFAULT_WORDS | _DEFAULT_MARKS or _is_name(column, cell):
                continue
            if row == last:
                columns[index] = evolve(
                    column, cells=[*column.cells[:row], "any", *column.cells[row + 1 :]]
                )
            elif word in _DEFAULT_MARKS:
                raise column.refusal(
                    cell, "a default comes last; move it, or for a name add quotes"
                )
    return columns


def _is_name(column: Column, cell: str) -> bool:
    if column.kind == "text":
        return True
    if isinstance(column.type, Enum):
        return matching(cell, column.type.values) is not None
    return cell.lower() == "default" and column.cells.count(cell) > 1


def signature_of(drafts: Sequence[Draft], more: Collection[str] = ()) -> Signature:
    """Fields that serve all the tables, with room for `more` numbers."""
    named: dict[str, list[Column]] = {}
    for draft in drafts:
        check_limit(len(draft.lines), MAX_RULES, "rules", draft.source)
        earlier = list(named)
        for column in draft.inputs:
            name = matching(column.name, earlier) or column.name
            if all(isinstance(c, FeelInput) for c in (column, *named.get(name, ()))):
                name = column.name  # in FEEL, letter case tells names apart
            named.setdefault(name, []).append(column)
    numbers = [text for text in more if number_of(text) is not None]
    fields = []
    for name, columns in named.items():
        type = column_type(columns)
        if numbers and isinstance(without_null(type), AnyNumber):
            lines, source = [1] * len(numbers), columns[0].source
            extra = Column(name=name, header=name, cells=numbers, lines=lines, source=source)
            type = column_type([*columns, evolve(extra, separator=None, kind="number")])
        fields.append(Field(name, type))
    return Signature(tuple(fields))


def column_type(columns: Sequence[Column]) -> Type:
    """One type for the columns of one name, in the tables that are compared."""
    has_feel = any(isinstance(column, FeelInput) for column in columns)
    return input_type(columns) if has_feel else type_of(columns)


def rule_table(draft: Draft, signature: Signature | None = None) -> RuleTable:
    """`signature` has a field for each input column, and may have more."""
    signature = signature or signature_of([draft])
    check_signals(len(signature.bits), len(draft.outputs), draft.source)
    tests: list[Sequence[Test | None]] = [[None] * len(draft.lines)] * len(signature)
    domain: list[Test | None] = [None] * len(signature)
    inputs_are_bits = True
    for column in draft.inputs:
        index = signature.index(matching(column.name, signature.names) or column.name)
        type = signature.fields[index].type
        *tests[index], domain[index] = _tests(column, type)
        inputs_are_bits &= is_bits(type)
    read = [
        c.outcomes() if isinstance(c, FeelOutput) else outcomes_of_rules(c, inputs_are_bits)
        for c in draft.outputs
    ]
    outputs = tuple(field for field, _ in read)
    are_bits = inputs_are_bits and all(is_bits(field.type) for field in outputs)
    parts = zip(
        draft.lines,
        zip(*tests, strict=True),
        zip(*(codes for _, codes in read), strict=True),
        zip(*(column.cells for column in (*draft.inputs, *draft.outputs)), strict=True),
        strict=True,
    )
    rows = [Row(number, *part) for number, part in enumerate(parts, 1)]
    if draft.order is not None:
        rows = [rows[index] for index in draft.order]
    hit = draft.hit or ("unique" if are_bits else "first")
    default = rows.pop() if draft.has_default and rows and _is_default(rows[-1], hit) else None
    table = RuleTable(
        signature=signature,
        outputs=outputs,
        rows=tuple(rows),
        default=default,
        hit=hit,
        unmatched=draft.unmatched or ("free" if are_bits else "null"),
        domain=tuple(domain),
        draft=draft,
    )
    if hit == "all" or table.unmatched == "free" or table.gap is None:
        return table
    return table.with_values([[None]] * len(outputs))


def _is_default(last: Row, hit: str) -> bool:
    """Where rules must agree, one whose tests happen to hold everywhere is no default."""
    tests = [cell for cell in last.cells[: -len(last.outcomes)] if re.search("[0-9,]", cell)]
    return not any(last.box) and (hit == "first" or not tests)


def _tests(column: Column, type: Type) -> list[Test | None]:
    """For each rule, and last for the values that the column allows."""
    if isinstance(column, FeelInput):
        return column.tests(type)
    allowed = column.allowed or ""
    tests = column.read(
        dict.fromkeys([*column.distinct, allowed]), vocabulary_for(type, column).test
    )
    return [tests[cell] for cell in (*column.cells, allowed)]
