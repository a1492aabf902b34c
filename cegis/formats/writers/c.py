"""C functions of integers and enums."""

import json
import zlib
from decimal import Decimal

from cegis.formats.naming import Namer, renaming_comments
from cegis.formats.writers import keywords
from cegis.formats.writers.common import (
    Programs,
    banner,
    function_names,
    identifier,
    lines_text,
    spellings,
)
from cegis.formats.writers.dialect import (
    Dialect,
    as_integer,
    fields_in,
    integer_note,
    integer_range,
    is_named,
    signatures_of,
    stand_ins_for_nan,
    tested_names,
    value_names,
    value_notes,
)
from cegis.logic.fields import Field
from cegis.logic.names import quote
from cegis.logic.points import Cube
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Address, Bus, Float, without_null
from cegis.runtime.errors import InputError

_SIGN = 1 << 63
_RESERVED = keywords.C | keywords.C_INTEGERS
_PREFIX = "cegis_"  # the C library already has an `alarm` and a `y0`
_FLOATS = ("float", "double")
_INFINITY = "1e300 * 1e300"  # <math.h> would bring many names that a field might have


class _C(Dialect):
    def __init__(self, names: dict[str, str], enums: dict[Field, list[str]]) -> None:
        super().__init__(names)
        self._enums = enums

    def constant(self, field: Field, code: int) -> str:
        if field in self._enums:
            return self._enums[field][code]
        if field.type == BOOL:
            return self.constants[code]
        if isinstance(field.type, Float):
            return f"{field.type.value(code):.8e}f"
        if field.type.is_dense:
            return _double(field, field.type.text(code))
        if isinstance(field.type, Address | Bus):
            return f"0x{code:0{(field.type.width + 3) // 4}x}u"
        number = as_integer(field.type, code)
        if number == -_SIGN:
            return "INT64_MIN"
        return f"{number}u" if number >= _SIGN else str(number)

    def matches(self, field: Field, pattern: Cube) -> list[str]:
        name = self.names[field.name]
        if pattern.width < field.type.width:
            name = f"({name} & {self.constant(field, pattern.mask)})"
        return [f"{name} == {self.constant(field, pattern.value)}"]


def _double(field: Field, number: str) -> str:
    text = repr(float(number))
    if Decimal(number) not in (Decimal(text), Decimal(float(number))):
        cause = f"{quote(field.name)} meets {number}, which has too many digits for a C double"
        raise InputError(f"{cause}; declare its range, or choose another format")
    return text


def write(spec: Spec, programs: Programs, name: str | None = None) -> str:
    return lines_text([banner("//"), *_code(spec, programs, name, storage="")])


def write_header(spec: Spec, programs: Programs, name: str | None = None) -> str:
    lines = _code(spec, programs, name, storage="static inline ")
    # Named after the content, so that one header never silently hides a different one.
    guard = f"CEGIS_{zlib.crc32(lines_text(lines).encode()):08X}_H"
    opening = [banner("//"), f"#ifndef {guard}", f"#define {guard}", ""]
    return lines_text([*opening, *lines, "", "#endif"])


def _code(spec: Spec, programs: Programs, name: str | None, storage: str) -> list[str]:
    signatures = signatures_of(spec, programs)
    functions = _function_names(programs, name)
    given = fields_in(signatures)
    inputs = spellings((field.name for field in given), reserved=_RESERVED)
    results = {output: Field(output, program.type) for output, program in programs.items()}
    fields = dict.fromkeys([*given, *results.values()])
    prefix = f"{name}_" if name else _PREFIX
    namer = Namer([*functions.values(), *inputs.values()])
    enums = {f: value_names(f, prefix, namer) for f in fields if is_named(f.type)}
    types = {
        f: namer.fresh(identifier(f"{prefix}{f.name}_t")) if f in enums else _scalar_type(f)
        for f in fields
    }
    lines = renaming_comments(inputs.items(), "//")
    lines += [f"// {note}" for f in fields if types[f] not in _FLOATS and (note := integer_note(f))]
    lines.append("#include <stdbool.h>")
    if any(field.type != BOOL for field in fields):
        lines.append("#include <stdint.h>")
    for field, constants in enums.items():
        lines += ["", *value_notes(field, constants), "typedef enum {"]
        lines += [*(f"    {constant}," for constant in constants), f"}} {types[field]};"]
    for output, program in programs.items():
        signature, result = signatures[output], results[output]
        parameters = ", ".join(f"{types[f]} {inputs[f.name]}" for f in signature) or "void"
        lines += ["", f"// Output {json.dumps(output)}."]
        lines.append(f"{storage}{types[result]} {functions[output]}({parameters}) {{")
        tested = tested_names(program)
        lines += [f"    (void){inputs[name]};" for name in signature.names if name not in tested]
        floats = {field.name for field in signature if types[field] in _FLOATS}
        for input_name, infinity in stand_ins_for_nan(spec, program).items():
            if input_name in floats:
                own, sign = inputs[input_name], "-" if infinity < 0 else ""
                lines.append(f"    if ({own} != {own}) {own} = {sign}{_INFINITY}; // NaN")
        lines += [*_statements(program, result, _C(inputs, enums)), "}"]
    return lines


def _statements(program: Program, result: Field, dialect: Dialect) -> list[str]:
    definitions, rules, last = dialect.body(program)
    lines = [f"    const bool {part} = {text};" for part, text in definitions]
    lines += [f"    if ({test}) return {dialect.constant(result, code)};" for test, code in rules]
    value = last if isinstance(last, str) else dialect.constant(result, last)
    return [*lines, f"    return {value};"]


def _function_names(programs: Programs, name: str | None) -> dict[str, str]:
    if name is None:
        return {output: _PREFIX + stem for output, stem in spellings(programs).items()}
    return function_names(programs, name, _RESERVED | {"main"})


def _scalar_type(field: Field) -> str:
    """Numbers get 32 bits at least, so that a value out of range is not wrapped into it."""
    if isinstance(field.type, Float):
        return "float"
    if isinstance(without_null(field.type), Float):
        raise InputError(f"C has no type for `{field}`; declare a range, as in 0.0..99.9?")
    if field.type == BOOL or field.type.is_dense:
        return "bool" if field.type == BOOL else "double"
    low, high = integer_range(field.type)
    is_bits = isinstance(field.type, Address | Bus)
    for width in (8, 16, 32, 64) if is_bits else (32, 64):
        if not is_bits and -(1 << width - 1) <= low and high < 1 << width - 1:
            return f"int{width}_t"
        if low >= 0 and high < 1 << width:
            return f"uint{width}_t"
    raise InputError(f"{field} does not fit a C integer of 64 bits; choose another format")
