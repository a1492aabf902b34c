"""Open the logs, programs and experiment files that earlier releases wrote.

A log is about the spec as it was read then, and names it by a digest. So a table is read again as
the log's own records describe it, and that reading is used if its digest is the logged one.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve

from cegis.formats.bits import in_bits
from cegis.formats.feel.fields import WHOLE_NUMBERS
from cegis.formats.language.declarations import parse_signature
from cegis.formats.tables.cells import parse_condition
from cegis.formats.tables.columns import Column
from cegis.formats.tables.measurements import NO_VALUE, Measured, fields_of
from cegis.formats.tables.observations import Observations
from cegis.formats.tables.outcomes import Codes
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.tables.vocabularies.bits import bit_of
from cegis.logic.fields import Field, Signature, bit_signature
from cegis.logic.formula import substitute, var
from cegis.logic.names import QUOTED, quote
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, AnyName, AnyNumber, Date, Enum, Number
from cegis.runtime.errors import InputError

Record = dict[str, Any]
_DAY = r"([0-9]{4}-[0-9]{2}-[0-9]{2})"
_FEEL_DATE = re.compile(rf'date\s*\(\s*"{_DAY}"\s*\)|@"{_DAY}"|({QUOTED})|,')
_DMN_TYPES = {"boolean": BOOL, "date": Date(), **WHOLE_NUMBERS}
_COMPARISON = re.compile(
    rf"(?P<name>{QUOTED}|\w++)(?: (?P<sign><=|>) (?P<constant>{QUOTED}|-?[0-9.]+))?"
)


def with_quoted_thresholds(records: Sequence[Record]) -> None:
    """Release 0.1 printed the input `"age<=30"` as `age <= 30`, and its negation as `age > 30`."""
    inputs = records[0].get("inputs")
    if not isinstance(inputs, list) or not any("<=" in str(name) for name in inputs):
        return
    bits = {}
    for name in map(str, inputs):
        column, _, constant = name.rpartition("<=")
        bits[quote(column), constant] = quote(name)

    def bit(match: re.Match[str]) -> str:
        found = bits.get((match["name"], (match["constant"] or "").strip('"')))
        if found is None or not match["sign"]:
            return match[0]
        return found if match["sign"] == "<=" else f"!{found}"

    for record in records:
        with suppress(KeyError, TypeError, AttributeError):  # whoever uses the record says why
            for holder, key in _program_texts(record):
                holder[key] = _COMPARISON.sub(bit, holder[key])


def _program_texts(record: Record) -> Iterator[tuple[Record, str]]:
    if record["event"] == "query":
        yield from ((record["candidate"], output) for output in record["candidate"])
    elif record["event"] == "end":
        outputs = record["result"]["outputs"]
        yield from ((output, "program") for output in outputs if output["program"])


def spec_as_logged(spec: Spec, header: Record, events: Sequence[Record]) -> Spec:
    """The reading of the spec that the log is about, or else the spec as it is."""
    named = header.get("spec")
    digest = named.get("sha256") if isinstance(named, dict) else None
    if digest in (None, spec.digest()):
        return spec
    fields = next((event["fields"] for event in events if "fields" in event), None)
    for reread in (_in_bits, _numbered, _observed_as, _with_fields, _dmn_without_null):
        with suppress(InputError, KeyError, TypeError, ValueError, StopIteration):
            found = reread(spec, header, fields)
            if found.digest() == digest:
                return evolve(found, source=spec.source, format=spec.format, notes=spec.notes)
    return spec


def _in_bits(spec: Spec, *_: object) -> Spec:
    return in_bits(spec)


def variable_names(spec: Spec) -> dict[str, str]:
    """The name of each variable that the first release, and so its programs, knew by number."""
    if spec.format != "dimacs":
        return {}
    names = {f"x{i}": name for i, name in enumerate(spec.inputs) if name != f"x{i}"}
    return names if names.keys().isdisjoint(spec.inputs) else {}


def with_variable_names(text: str, spec: Spec) -> str:
    """A stored program of a DIMACS file, over the names that the file gives."""
    names = variable_names(spec)
    return re.sub(rf"{QUOTED}|\w+", lambda m: quote(names[m[0]]) if m[0] in names else m[0], text)


def table_options(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Of an experiment file. Observations are always read as `typed` asked."""
    return {key: value for key, value in stored.items() if key != "typed"}


def _numbered(spec: Spec, *_: object) -> Spec:
    """The first release knew a DIMACS file's variables by number alone."""
    inputs = tuple(f"x{index}" for index in range(len(spec.inputs)))
    names = {name: var(number) for name, number in zip(spec.inputs, inputs, strict=True)}
    assume, constraint = substitute([spec.assume, spec.constraint], names)
    numbered = evolve(spec, inputs=inputs, signature=bit_signature(inputs))
    return evolve(numbered, assume=assume, constraint=constraint)


def _observed_as(spec: Spec, header: Record, fields: str | None) -> Spec:
    """Release 0.1 gave observations a bit for some tests, and an output for each label."""
    table = spec.table
    if not isinstance(table, Observations):
        return spec
    columns = [*table.layout.inputs, *table.layout.annotations]
    if fields is None:
        inputs = [_bit_named(name, columns) for name in header["inputs"]]
    else:
        inputs = [_field_like(field, columns) for field in parse_signature(fields)]
    known = {field.name: (field, codes) for field, codes in table.labels.items()}
    labels = dict(known.get(name) or _label_named(name, table) for name in header["outputs"])
    found = evolve(table, inputs=inputs, labels=labels)
    return found.spec() if fields is None else evolve(found.spec(), signature=found.signature)


def _bit_named(name: str, columns: Sequence[Column]) -> Measured:
    def holding(column: Column) -> list[bool] | None:
        rest = name.removeprefix(column.name)
        if not rest:
            return [bool(bit_of(cell)) for cell in column.cells]
        if rest == "=?":
            return [cell.lower() in NO_VALUE for cell in column.cells]
        if rest.startswith("="):
            return [_is_spelled(cell, rest[1:]) for cell in column.cells]
        if not rest.startswith("<="):
            return None
        field, codes = fields_of(column)[0]
        after = field.type.bisect(rest[2:])[1]
        return [code < after for code in codes]

    found = (holding(column) for column in columns if name.startswith(column.name))
    return Measured(Field(name), list(map(int, next(filter(None, found)))))


def _is_spelled(cell: str, value: str) -> bool:
    return cell == value or (bit_of(cell) is not None and bit_of(cell) == bit_of(value))


def _field_like(field: Field, columns: Sequence[Column]) -> Measured:
    column = next(c for c in columns if field.name in (c.name, f"{c.name}=?"))
    readings = [evolve(column, kind="text"), column] if isinstance(field.type, Enum) else [column]
    found = (measured for reading in readings for measured in fields_of(reading))
    return next(measured for measured in found if str(measured.field) == str(field))


def _label_named(name: str, table: Observations) -> tuple[Field, Codes]:
    column = next(c for c in table.layout.outputs if name.startswith(f"{c.name}="))
    codes = next(codes for field, codes in table.labels.items() if field.name == column.name)
    wanted = codes[column.cells.index(name.removeprefix(f"{column.name}="))]
    return Field(name), [None if code is None else int(code == wanted) for code in codes]


def _with_fields(spec: Spec, header: Record, fields: str | None) -> Spec:
    """Release 0.1 took ports for any numbers, and protocols for any names."""
    table = spec.table
    if not isinstance(table, RuleTable) or fields is None or spec.format == "dmn":
        return spec
    today = {str(field): field for field in table.signature}
    logged = parse_signature(fields)
    types = {f.name: (today.get(str(f)) or _undeclared(f)).type for f in logged}
    inputs = [evolve(column, type=types[column.name]) for column in table.draft.inputs]
    signature = Signature(tuple(map(Field, types, types.values())))
    then = rule_table(evolve(table.draft, inputs=inputs), signature)
    found = then.with_values([getattr(f.type, "values", ()) for f in table.outputs]).spec()
    if _tests(found.table) != _tests(table):
        return spec  # a word was misread then, so the log's answers are about another table
    return found


def _dmn_without_null(spec: Spec, header: Record, fields: str | None) -> Spec:
    """Release 0.1 read one table of a model, with no null and with the types of CSV."""
    draft = spec.table.draft.dmn.table_draft() if spec.format == "dmn" else None
    if draft is None:
        return spec
    inputs = [_as_csv(column) for column in draft.inputs]
    outputs = [_as_csv(column) for column in draft.outputs]
    for place, column in enumerate(outputs):
        cells = ["null" if cell in ("", "-") else cell for cell in column.cells]
        is_number = any(cell[-1].isdigit() for cell in cells)
        outputs[place] = evolve(
            column, cells=cells, kind="number" if is_number else None, type=None
        )
    return rule_table(evolve(draft, inputs=inputs, outputs=outputs, policy=None, dmn=None)).spec()


def _as_csv(column: Any) -> Column:
    def plain(cell: str) -> str:
        return _FEEL_DATE.sub(lambda match: match[1] or match[2] or match[3] or ", ", cell)

    allowed = plain(re.sub(r",\s*null\s*$|^\s*null\s*,", "", column.allowed or ""))
    type = _DMN_TYPES.get(column.declared)
    if allowed.startswith('"'):
        names = dict.fromkeys(word.text for word in parse_condition(allowed).words)
        type, allowed = Enum(tuple(names)), ""
    return Column(
        name=column.name,
        header=column.header,
        cells=list(map(plain, column.cells)),
        lines=column.lines,
        source=column.source,
        position=column.position,
        separator=None,
        type=type,
        kind=column.declared if column.declared in ("number", "string") else None,
        allowed=allowed,
    )


def _undeclared(field: Field) -> Field:
    type = field.type
    if isinstance(type, Number):
        type = AnyNumber(type.low, type.high, type.scale)
    elif isinstance(type, Enum):
        type = AnyName(type.values)
    return Field(field.name, type)


def _tests(table: RuleTable) -> list[tuple[bool, ...]]:
    return [tuple(test is None for test in row.box) for row in table.rows]
