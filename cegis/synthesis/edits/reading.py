"""Read the program that is to be repaired."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from attrs import evolve

from cegis import formats
from cegis.formats.candidates import CandidateFile
from cegis.formats.silence import refuse_silence
from cegis.formats.text import decode, shown
from cegis.logic.boxes import box_formula
from cegis.logic.fields import Field
from cegis.logic.formula import TRUE, Formula, any_of
from cegis.logic.names import quote
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.logic.types import Bus
from cegis.runtime.errors import InputError, close_match
from cegis.synthesis.edits.parts import Original

if TYPE_CHECKING:
    from cegis.formats.tables.rule_table import Draft, RuleTable
    from cegis.synthesis.edits.cells import RowChange

_HOLE = "??"
_TEXT_TABLES = ("csv", "tsv", "markdown")


def read_original(
    file: CandidateFile, spec: Spec, wanted: Sequence[str], table: Mapping[str, Any]
) -> tuple[Spec, Original]:
    """With the spec, which if it is a table gains room for the program's constants."""
    if file.format == "dmn":
        return _decision_table(file, spec, wanted, table)
    if file.format not in ("cegis", *_TEXT_TABLES):
        cause = f"cannot edit {file.format}: give programs in the spec language, or a rule table"
        raise InputError(cause, file.source)
    text = decode(file.data, file.source)
    if file.format in _TEXT_TABLES:
        return _table(file, text, spec, wanted, table)
    from cegis.synthesis.edits.text import TextOriginal

    if spec.table is not None:
        from cegis.formats.widening import beside

        spec = beside(spec, text)

    def parse(body: str, output: str) -> Program:
        return formats.parse_program(body, spec.signature, type=outputs[output].type)

    outputs = {name: spec.field_of(name) for name in spec.outputs}
    return spec, TextOriginal(text, file.source, spec.signature, outputs, wanted, parse)


def _table(
    file: CandidateFile, text: str, spec: Spec, wanted: Sequence[str], options: Mapping[str, Any]
) -> tuple[Spec, Original]:
    from cegis.formats.tables.columns import matching
    from cegis.formats.tables.grid.markdown import is_markdown
    from cegis.formats.tables.reader import candidate_draft
    from cegis.formats.tables.rules import rule_table
    from cegis.formats.widening import beside
    from cegis.synthesis.edits.cells import CellWriter
    from cegis.synthesis.edits.table import TableFile, TableOriginal

    draft = candidate_draft(file.data, file.format, file.source, options, as_rules=True)
    assert draft is not None
    columns = (*draft.inputs, *draft.outputs)
    if any(column.position is None for column in columns) or draft.order is not None:
        cause = (
            "repair edits a table with a row for each rule, in order, "
            "and a column for each input and outcome"
        )
        raise InputError(cause, file.source)
    draft, holes = _without_holes(draft, spec)
    spec = beside(spec, draft)
    names = spec.signature.names
    for name in (column.name for column in draft.inputs if not matching(column.name, names)):
        cause = f"the spec has no input {shown(name)}{close_match(name, names)}"
        raise InputError(cause, file.source)
    table = _typed_as(rule_table(draft, spec.signature), spec, wanted)
    if not holes:  # with holes, which rule decides is not known yet
        matched = any_of(box_formula(table.signature, row.box) for row in table.all_rows)
        _refuse_open_outputs(spec, table, matched)

    def read(edited: str) -> "RuleTable":
        draft = candidate_draft(edited, file.format, file.source, options, as_rules=True)
        assert draft is not None
        return _typed_as(rule_table(draft, spec.signature), spec, wanted)

    writer = CellWriter(
        text, table, holes, is_markdown=file.format == "markdown" or is_markdown(text)
    )
    written = TableFile(text, writer.texts, read, partial(_refuse_open_outputs, spec))
    return spec, TableOriginal(written, table, holes)


def _decision_table(
    file: CandidateFile, spec: Spec, wanted: Sequence[str], options: Mapping[str, Any]
) -> tuple[Spec, Original]:
    from cegis.formats.dmn.editing import Revision, revised
    from cegis.formats.tables.candidates import aligned, is_composed, table_for
    from cegis.formats.tables.reader import candidate_draft
    from cegis.formats.tables.rules import rule_table
    from cegis.formats.widening import beside
    from cegis.synthesis.edits.table import TableFile, TableOriginal

    draft = file.draft(spec, options)
    assert draft is not None
    if draft.dmn.table is None:
        raise InputError("repair edits one table of a model; name it with --decision", file.source)
    if draft.hit == "all" or draft.order is not None or is_composed(spec, draft):
        cause = (
            "repair edits a DMN table whose hit policy, like its spec's, is FIRST, UNIQUE or ANY"
        )
        raise InputError(cause, file.source)
    spec = beside(spec, draft)
    if not all(row.number for row in table_for(evolve(draft, hit="first"), spec).rows):
        cause = "its lists of input values rule out inputs of the spec, so no rule can mend it"
        raise InputError(cause, file.source)
    rules = _typed_as(rule_table(aligned(draft, spec), spec.signature), spec, wanted)
    table, document = draft.dmn.table, draft.dmn.table.model.document

    def write(changes: "Sequence[RowChange]") -> list[str]:
        rows = [change.new for change in changes if change.new is not None]
        return [revised(document, [Revision(table, rules, rows)])]

    def read(edited: str) -> "RuleTable":
        draft = candidate_draft(edited, "dmn", file.source, options, as_rules=True)
        assert draft is not None
        return _typed_as(rule_table(aligned(draft, spec), spec.signature), spec, wanted)

    written = TableFile(document.text, write, read, partial(_refuse_open_outputs, spec))
    return spec, TableOriginal(written, rules)


def _refuse_open_outputs(spec: Spec, table: "RuleTable", among: Formula = TRUE) -> None:
    """A repair gives a rule to inputs that have none, but a rule's `-` is not for it to change."""
    for index, output in enumerate(table.outputs):
        silent = among & ~table.care(index).formula
        refuse_silence(spec, output.name, silent, table.source, f"write {_HOLE} for the `-`")


def _without_holes(draft: "Draft", spec: Spec) -> "tuple[Draft, set[tuple[int, int]]]":
    """Each hole's line and column. On a bus of two bits, `??` is a pattern."""
    patterns = {field.name for field in spec.signature if field.type == Bus(2)}
    holes, sides = set[tuple[int, int]](), []
    for columns in (draft.inputs, draft.outputs):
        sides.append(list(columns))
        for index, column in enumerate(columns):
            if _HOLE in column.cells and column.name not in patterns:
                pairs = zip(draft.lines, column.cells, strict=True)
                holes |= {(line, column.position or 0) for line, cell in pairs if cell == _HOLE}
                other = next((cell for cell in column.cells if cell != _HOLE), "-")
                stand_in = "any" if columns is draft.inputs else other
                cells = [stand_in if cell == _HOLE else cell for cell in column.cells]
                sides[-1][index] = evolve(column, cells=cells)
    has_default = not any((draft.lines[-1], c.position) in holes for c in draft.inputs)
    return evolve(draft, inputs=sides[0], outputs=sides[1], has_default=has_default), holes


def _typed_as(table: "RuleTable", spec: Spec, wanted: Sequence[str]) -> "RuleTable":
    """With the names and the codes of the spec's outputs."""
    from cegis.formats.tables.columns import matching

    outputs, own_names = [], [output.name for output in table.outputs]
    if spec.function is not None and len(own_names) == 1:  # a function's result has no name
        own_names = list(spec.outputs)
    for name in own_names:
        if (found := matching(name, spec.outputs)) is None:
            cause = f"the spec has no output {shown(name)}{close_match(name, spec.outputs)}"
            raise InputError(cause, table.source)
        outputs.append(spec.field_of(found))
    for name in sorted({output.name for output in outputs}.symmetric_difference(wanted)):
        cause = f"no column for output {shown(name)}; to repair only some, name them (--only)"
        shared = f"its rules also decide {shown(name)}, so --only must name that too"
        raise InputError(cause if name in wanted else shared, table.source)

    def recoded(code: int | None, old: Field, new: Field, line: int) -> int | None:
        if code is None:
            return None
        value = old.type.value(code)
        names = [v for v in getattr(new.type, "values", ()) if isinstance(v, str)]
        try:
            return new.type.code(
                matching(value, names) or value if isinstance(value, str) else value
            )
        except InputError:
            cause = (
                f"it gives {old.type.text(code)}, but the spec's {quote(new.name)} is {new.type}"
            )
            raise InputError(cause, table.source, line) from None

    rows = []
    for row in filter(None, (*table.rows, table.default)):
        triples = zip(row.outcomes, table.outputs, outputs, strict=True)
        rows.append(evolve(row, outcomes=tuple(recoded(*triple, row.line) for triple in triples)))
    default = rows.pop() if table.default else None
    return evolve(table, outputs=tuple(outputs), rows=tuple(rows), default=default)
