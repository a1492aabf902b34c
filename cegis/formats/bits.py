"""The one step from fields to bits, for shared terms, grammars and formats that know only bits.

Each bit is named after what it says: `weight<=2`, `colour=red` or `op[3]`. So a program over
these bits can be read back as one over the fields.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from cegis.formats.limits import MAX_CLASSES, MAX_THRESHOLDS, check_limit
from cegis.formats.tables.measurements import Measured
from cegis.formats.tables.observations import Observations
from cegis.formats.tables.outcomes import Codes, code_like, is_bits
from cegis.formats.tables.vocabularies.numerals import number_of, plain_value
from cegis.logic.fields import Field, bit_signature
from cegis.logic.formula import FALSE, TRUE, Formula, any_of, at_most, ite
from cegis.logic.names import QUOTED, quote
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Enum
from cegis.runtime.errors import InputError

_COMMENT_OR_QUOTED = re.compile(f"#.*|{QUOTED}")
_NOTE = "each test on a column is read as one bit, such as {}"


def in_bits(spec: Spec) -> Spec:
    """The same problem with no fields. Observations get a bit for each test on a column."""
    if spec.signature.is_bits:
        return spec
    if isinstance(spec.table, Observations):
        table = observations_in_bits(spec.table, spec.outputs)
        notes = (*spec.notes, _NOTE.format(quote(table.inputs[0].field.name)))
        return evolve(table.spec(), format=spec.format, notes=notes, reading=spec.reading)
    outputs = [spec.field_of(name) for name in spec.outputs]
    for field in (*spec.signature, *outputs):
        if not is_bits(field.type):
            raise InputError(
                "shared terms, grammars and the formats pla, bnet and sygus take bits, buses or "
                f"a table of observations, and here is `{field}`",
                spec.source,
            )
    bits = tuple(bit for field in outputs for bit in field.bits)
    untyped = evolve(spec, outputs=bits, signature=bit_signature(spec.inputs), types={})
    return evolve(untyped, outcomes={}, stated={}, table=None)


def observations_in_bits(
    table: Observations, outputs: Sequence[str], thresholds: int | None = None
) -> Observations:
    """With at most so many `thresholds` on a column, evenly spread, or else with all."""
    if thresholds is None:
        count = sum(len(set(codes)) - 1 for field, codes in table.inputs if field.type.is_ordered)
        check_limit(count, MAX_THRESHOLDS, "thresholds to give each a bit", table.source)
    inputs = [bit for measured in table.inputs for bit in _tests(measured, thresholds)]
    if not inputs:
        raise InputError("no column tells two rows apart", table.source)
    labels: dict[Field, Codes] = {}
    for field, codes in table.labels.items():
        if field.name in outputs:
            labels |= _values(field, codes, table.source)
    return evolve(table, inputs=inputs, labels=labels)


def _tests(measured: Measured, most: int | None) -> Iterator[Measured]:
    field, codes = measured
    seen = sorted(set(codes))
    if field.type == BOOL:
        yield measured
    elif field.type.is_ordered:
        cuts = seen[:-1]
        if most is not None and len(cuts) > most:
            cuts = [cuts[(2 * index + 1) * len(cuts) // (2 * most)] for index in range(most)]
        for cut in cuts:
            name = f"{field.name}<={_text(field, cut)}"
            yield Measured(Field(name), [int(code <= cut) for code in codes])
    else:
        for value in seen:
            name = f"{field.name}={_text(field, value)}"
            yield Measured(Field(name), [int(code == value) for code in codes])


def _values(field: Field, codes: Codes, source: str) -> dict[Field, Codes]:
    """An output for each value."""
    if field.type == BOOL:
        return {field: codes}
    values = [code for code in dict.fromkeys(codes) if code is not None]
    check_limit(len(values), MAX_CLASSES, f"values of {field.name!r} to give each a bit", source)
    return {
        Field(f"{field.name}={_text(field, value)}"): [
            None if code is None else int(code == value) for code in codes
        ]
        for value in values
    }


def _text(field: Field, code: int) -> str:
    value = field.type.value(code)
    if isinstance(value, str):
        return value
    text = field.type.text(code)
    return text.rstrip("0").rstrip(".") if "." in text else text


def test_named(name: str, spec: Spec) -> str | None:
    """The test on a field that the name of a bit stands for, in the spec language."""
    if name in spec.signature.names:
        return None
    for field in spec.signature:
        if name in field.bits:
            return quote(field.name) + name.removeprefix(field.name)
        for sign in ("<=", "="):
            if name.startswith(field.name + sign):
                constant = _constant(field, name.removeprefix(field.name + sign), spec)
                return f"({quote(field.name)} {'==' if sign == '=' else sign} {constant})"
    return None


def _constant(field: Field, text: str, spec: Spec) -> str:
    """As some row spells it, if one does."""
    table = spec.table
    if isinstance(table, Observations):
        codes = dict(table.inputs)[field]
        for column in table.layout.inputs:
            if column.name == field.name and text in column.distinct:
                return field.type.text(codes[column.cells.index(text)])
    is_number = number_of(text) is not None and not isinstance(field.type, Enum)
    return text if is_number else json.dumps(text)


def with_tests(text: str, spec: Spec) -> str:
    """Programs in which the names of bits have become the tests that they stand for."""
    values = {v for field in spec.signature for v in getattr(field.type, "values", ())}

    def replacement(match: re.Match[str]) -> str:
        if match[0].startswith("#") or "\\" in match[0] or match[0][1:-1] in values:
            return match[0]
        return test_named(match[0][1:-1], spec) or match[0]

    return _COMMENT_OR_QUOTED.sub(replacement, text)


def value_named(name: str, spec: Spec) -> tuple[str, int] | None:
    """The output and the code that a name such as `Price=5` stands for."""
    for output, type in spec.types.items():
        if name.startswith(f"{output}=") and name not in spec.outputs:
            text = name.removeprefix(f"{output}=")
            number = number_of(text)
            code = code_like(type, text)
            if code is None and number is not None:
                code = code_like(type, plain_value(number))
            return None if code is None else (output, code)
    return None


def joined_values(programs: Mapping[str, Program], spec: Spec, source: str) -> dict[str, Program]:
    """One program for each output that has a Boolean one for each of its values."""
    joined: dict[str, Program] = {}
    parts: dict[str, dict[int, Formula]] = {}
    for name, program in programs.items():
        if found := value_named(name, spec):
            parts.setdefault(found[0], {})[found[1]] = program.formula
        else:
            joined[name] = program
    for output, by_code in parts.items():
        joined[output] = _one_of(by_code, spec.only([output]), source)
    return joined


def _one_of(by_code: Mapping[int, Formula], spec: Spec, source: str) -> Program:
    """Where not exactly one of the formulas holds, it gives a value that is wrong there."""
    output = spec.field_of(spec.outputs[0])
    for code in spec.allowed.keys() - by_code.keys():
        name = f"{output.name}={_text(output, code)}"
        cause = f"no program for {name!r}; to check one value, give --target COLUMN=VALUE"
        raise InputError(cause, source)
    is_one = any_of(by_code.values()) & at_most(1, list(by_code.values()))
    first, second = [*by_code, 0][:2]
    bits = []
    for place in reversed(range(output.type.width)):
        ends = [TRUE if code >> place & 1 else FALSE for code in (second, first)]
        chosen = any_of(formula for code, formula in by_code.items() if code >> place & 1)
        bits.append(ite(is_one, chosen, ite(spec.allowed[first], *ends)))
    return FieldExpression(spec.signature, output.type, tuple(bits), f"<{source}>")
