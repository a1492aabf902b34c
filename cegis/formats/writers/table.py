"""Programs as a rule table in CSV, which reads back with the same meaning.

A table is written as its source is: with the same headers, spellings and annotations. But how a
column is read depends on all its cells, and a shorter table has fewer. So the text is read back,
and where that gives another table, it is written with everything declared.
"""

import csv
import re
from collections.abc import Collection, Sequence
from io import StringIO

from attrs import frozen

from cegis.formats.tables.columns import Column, Role, parse_header
from cegis.formats.tables.observations import Observations
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.outcomes import is_bits
from cegis.formats.tables.reader import parse_draft, parse_layout
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.tables.rules import rule_table, signature_of
from cegis.formats.tables.vocabularies.bits import TICKS
from cegis.formats.writers.annotations import annotations_of, values_of
from cegis.formats.writers.cells import cell_text, quoted, value_text
from cegis.formats.writers.common import Programs
from cegis.formats.writers.rows import Rows, merged, without_conflicts
from cegis.logic.fields import Field, Signature
from cegis.logic.spec import Spec
from cegis.logic.types import (
    AnyName,
    AnyNumber,
    Bus,
    Enum,
    Nullable,
    Number,
    Protocol,
    Type,
    without_null,
)
from cegis.runtime.errors import InputError

_PLAIN_HEADER = re.compile(r"[\w#][^\"\n\r\t;|]*(?<! )")
_FORMULA = re.compile(r"[=+@]|-(?![0-9.]+(?:\.\.-?[0-9.]+)?$)")  # as a spreadsheet sees it
_RELATIVE = re.compile(r"other|rest|else|^-1$", re.IGNORECASE)  # such a word depends on the others
_MARKINGS: list[list[Role]] = [[], ["annotation"], ["annotation", "input"]]  # the plainest first

Cells = list[str]  # a column: its header, and a cell for each row


def write(spec: Spec, programs: Programs) -> str:
    signature, outputs, rows = merged(spec, programs)
    if all(is_bits(field.type) for field in (*signature, *outputs)):
        rows = without_conflicts(signature, rows)  # such a table is read as `--hit unique`
    elif _ends_in_gap(spec, outputs, rows):
        rows = rows[:-1]
    table = _Table(spec, signature, outputs, rows)
    for marked in _MARKINGS:
        text = table.text(is_spelled=True, marked=marked)
        if table.is_read_from(text):
            return text
    return table.text(is_spelled=False, marked=_MARKINGS[-1])


def csv_text(lines: Sequence[Sequence[str]], separator: str = ",") -> str:
    text = StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _ends_in_gap(spec: Spec, outputs: Sequence[Field], rows: Rows) -> bool:
    """Whether the last row gives null, as the source does where it has no rule."""
    if not isinstance(spec.table, RuleTable) or spec.table.default is not None or len(rows) < 2:
        return False
    values = values_of(outputs, rows[-1][1])
    has_fields = not all(is_bits(field.type) for field in spec.table.signature)
    return has_fields and all(value is None for value in values)


@frozen
class _Table:
    spec: Spec
    signature: Signature
    outputs: Sequence[Field]
    rows: Rows

    def text(self, *, is_spelled: bool, marked: Collection[Role]) -> str:
        """The headers say which columns have the `marked` roles."""
        columns = [self._input(index, is_spelled) for index in range(len(self.signature))]
        if "input" in marked:
            columns = [[f"{header} (in)", *cells] for header, *cells in columns]
        columns.append([""] * (len(self.rows) + 1))
        columns += [self._output(index, is_spelled) for index in range(len(self.outputs))]
        before, after = self._annotations("annotation" in marked)
        return csv_text(list(zip(*before, *columns, *after, strict=True)))

    def is_read_from(self, text: str) -> bool:
        try:
            draft = parse_draft(text, "csv", "<result>", TableOptions())
            if draft.order is not None or len(draft.lines) != len(self.rows):
                return False
            if self._looks_like_data(text):
                return False
            alone = signature_of([draft])
            table = rule_table(draft, self.signature)
        except InputError:
            return False
        if alone.names != self.signature.names or len(table.outputs) != len(self.outputs):
            return False
        for own, field, column in zip(alone, self.signature, draft.inputs, strict=True):
            if set(column.cells) != {"any"} and type_family(own.type) != type_family(field.type):
                return False
        read = [*table.rows, *filter(None, [table.default])]
        outcomes = [values_of(self.outputs, codes) for _, codes in self.rows]
        return outcomes == [values_of(table.outputs, row.outcomes) for row in read]

    def _looks_like_data(self, text: str) -> bool:
        """Among observations, a `-` that the source spelled for "any" would mean "missing"."""
        if self.signature.is_bits or all(all(box) for box, _ in self.rows):
            return False
        return not parse_layout(text, "csv", "<result>", TableOptions()).holds_rules

    def _source(self, name: str) -> Column | None:
        table = self.spec.table
        if isinstance(table, Observations | RuleTable):
            sides = table.layout if isinstance(table, Observations) else table.draft
            columns = (*sides.inputs, *sides.outputs)
            return next((c for c in columns if c.name == name and c.separator), None)
        return None

    def _input(self, index: int, is_spelled: bool) -> Cells:
        field, table = self.signature.fields[index], self.spec.table
        source, spellings = self._source(field.name), {}
        if source and is_spelled and isinstance(table, RuleTable):
            for row in reversed(table.rows):
                cell = source.cells[row.number - 1]
                if row.box[index] and _can_be_kept(cell, source) and not _RELATIVE.search(cell):
                    spellings[row.box[index]] = cell
        cells = [
            spellings.get(box[index]) or _with_zeros(cell_text(field.type, box[index]), source)
            for box, _ in self.rows
        ]
        if source and is_spelled:
            cells = self._as_written(source, cells)
        if source and is_spelled and (source.kind != "text" or all(map(_is_one_name, cells))):
            return [_kept_header(field, source), *cells]
        quotes = field.type.is_open and not is_spelled
        plain = [cell_text(field.type, box[index], quotes=quotes) for box, _ in self.rows]
        return [_declared_header(field), *plain]

    def _as_written(self, source: Column, cells: Cells) -> Cells:
        """A rule that survives keeps its own cell, though others spell that test differently."""
        table = self.spec.table
        if not isinstance(table, RuleTable) or table.signature != self.signature:
            return cells
        old = {row.box: row for row in filter(None, [table.default, *reversed(table.rows)])}
        kept = list(cells)
        for index, (box, _) in enumerate(self.rows):
            cell = source.cells[old[box].number - 1] if box in old else ""
            if cell == "-" or (cell and _can_be_kept(cell, source) and not _RELATIVE.search(cell)):
                kept[index] = cell
        return kept

    def _output(self, index: int, is_spelled: bool) -> Cells:
        field = self.outputs[index]
        source = self._source(field.name) if is_spelled else None
        spellings = self._spellings(field, source) if source else {}
        cells = [
            spellings.get(codes[index]) or value_text(field.type, codes[index])
            for _, codes in self.rows
        ]
        if source and source.type in (None, field.type):
            return [_kept_header(field, source), *cells]
        return [
            _declared_header(field) if isinstance(field.type, Bus) else _name(field.name),
            *cells,
        ]

    def _spellings(self, field: Field, source: Column) -> dict[int | None, str]:
        """How the source first writes each outcome."""
        table = self.spec.table
        if isinstance(table, Observations):
            pairs = list(zip(table.labels.get(field, ()), source.cells, strict=False))
        elif field in table.outputs:
            rows, place = [*table.rows, *filter(None, [table.default])], table.outputs.index(field)
            pairs = [(row.outcomes[place], source.cells[row.number - 1]) for row in rows]
        else:
            return {}
        if "=" in field.name or not TICKS.isdisjoint(source.distinct):
            return {}
        return {code: cell for code, cell in reversed(pairs) if _can_be_kept(cell, source)}

    def _annotations(self, is_marked: bool) -> tuple[list[Cells], list[Cells]]:
        """Those that stand before the inputs, and those that stand after the outcomes."""
        table, before, after = self.spec.table, list[Cells](), list[Cells]()
        if not isinstance(table, RuleTable) or table.signature != self.signature:
            return before, after
        first_input = table.draft.inputs[0].position or 2
        for column, cells in annotations_of(table, self.outputs, self.rows):
            name = _name(column.name)
            header = f"{name} (note)" if is_marked else name
            texts = [f"'{cell}" if _FORMULA.match(cell) and cell != "-" else cell for cell in cells]
            side = before if (column.position or 0) < first_input else after
            side.append([header, *texts])
        return before, after


def type_family(type: Type) -> object:
    """Types of one family give a cell the same meaning."""
    if isinstance(type, Nullable) and isinstance(type.base, Number):
        return Nullable, Number
    if isinstance(type, Enum) and not isinstance(type, Protocol):
        return Enum
    return Number if isinstance(type, Number) else type


def _can_be_kept(cell: str, source: Column) -> bool:
    has_own_commas = source.separator != "," and re.search("[0-9],[0-9]", cell)
    return not (has_own_commas or _FORMULA.match(cell))


def _is_one_name(cell: str) -> bool:
    return not (cell.startswith("not(") or ", " in cell)


def _with_zeros(cell: str, source: Column | None) -> str:
    """Where the source writes codes of one length, such as 02110, so does the result."""
    if source is None or not any(own[:1] == "0" and own[1:2].isdigit() for own in source.distinct):
        return cell
    lengths = {len(digits) for own in source.distinct for digits in re.findall("[0-9]+", own)}
    has_only_codes = re.fullmatch(r'[0-9<>=.,"()\[\] not]+', cell) and not re.search(
        r"\d\.\d", cell
    )
    if len(lengths) > 1 or not has_only_codes:
        return cell
    return re.sub('"?([0-9]+)"?', lambda digits: digits[1].zfill(max(lengths)), cell)


def _name(name: str) -> str:
    is_plain = _PLAIN_HEADER.fullmatch(name) and "  " not in name
    return name if is_plain and parse_header(name) == (name, None, None, None) else quoted(name)


def _kept_header(field: Field, source: Column) -> str:
    if _FORMULA.match(source.header):
        return _declared_header(field) if source.is_declared else quoted(field.name)
    return re.sub(r"(?i) ?\((?:in|input)\)$", "", source.header)


def _declared_header(field: Field) -> str:
    name, type = _name(field.name), field.type
    if isinstance(type, AnyName):
        return name
    if isinstance(type, AnyNumber):
        return f"{name}: number"
    if (base := without_null(type)) != type:
        return _declared_header(Field(field.name, base)) + "?"
    if isinstance(type, Enum) and not isinstance(type, Protocol):
        values = ", ".join(value_text(type, code) for code in range(type.count))
        return f"{name}: {{{values}}}"
    return f"{name}: {type}"
