"""C functions of integers and enums."""

import json

from cegis.formats.naming import Namer, renaming_comments
from cegis.formats.writers import keywords
from cegis.formats.writers.common import Programs, c_file, c_function_names, identifier, spellings
from cegis.formats.writers.typed.dialect import (
    Dialect,
    as_integer,
    integer_note,
    integer_range,
    is_named,
    rule_lists,
    value_names,
    value_notes,
)
from cegis.logic.fields import Field
from cegis.logic.points import Cube
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Address, Bus
from cegis.runtime.errors import InputError

_SIGN = 1 << 63


class _C(Dialect):
    def __init__(self, names: dict[str, str], enums: dict[Field, list[str]]) -> None:
        super().__init__(names)
        self._enums = enums

    def constant(self, field: Field, code: int) -> str:
        if field in self._enums:
            return self._enums[field][code]
        if field.type == BOOL:
            return self.constants[code]
        if field.type.is_dense:
            return repr(float(field.type.value(code)))
        if isinstance(field.type, Address | Bus):
            return f"0x{code:0{(field.type.width + 3) // 4}x}u"
        number = as_integer(field.type, code)
        return "INT64_MIN" if number == -_SIGN else f"{number}{'u' * (number >= _SIGN)}"

    def matches(self, field: Field, pattern: Cube) -> list[str]:
        name = self.names[field.name]
        if pattern.width < field.type.width:
            name = f"({name} & {self.constant(field, pattern.mask)})"
        return [f"{name} == {self.constant(field, pattern.value)}"]


def write_c(
    spec: Spec, programs: Programs, name: str | None = None, *, header: bool = False
) -> str:
    signature, lists = rule_lists(programs)
    functions = c_function_names(lists, name)
    inputs = spellings(signature.names, reserved=keywords.C | keywords.C_INTEGERS)
    results = {output: Field(output, program.type) for output, program in lists.items()}
    fields = dict.fromkeys([*signature, *results.values()])
    prefix, namer = f"{name or 'cegis'}_", Namer([*functions.values(), *inputs.values()])
    enums = {f: value_names(f, prefix, namer) for f in fields if is_named(f.type)}
    types = {
        f: namer.fresh(identifier(f"{prefix}{f.name}_t")) if f in enums else _scalar_type(f)
        for f in fields
    }
    dialect = _C(inputs, enums)
    lines = renaming_comments(inputs.items(), "//")
    lines += [f"// {note}" for f in fields if not f.type.is_dense and (note := integer_note(f))]
    lines += ["#include <stdbool.h>", "#include <stdint.h>"]
    for field, constants in enums.items():
        lines += ["", *value_notes(field, constants), "typedef enum {"]
        lines += [*(f"    {constant}," for constant in constants), f"}} {types[field]};"]
    parameters = ", ".join(f"{types[f]} {inputs[f.name]}" for f in signature) or "void"
    for output, program in lists.items():
        result, body = results[output], []
        for box, code in program.rules:
            test = dialect.condition(signature, box)
            body.append(f"    if ({test}) return {dialect.constant(result, code)};")
        lines += ["", f"// Output {json.dumps(output)}."]
        lines.append(
            f"{'static inline ' * header}{types[result]} {functions[output]}({parameters}) {{"
        )
        for index, field in enumerate(signature):
            tests = (box[index] for box, _ in program.rules)
            if not any(t and (t.patterns or t.spans) and not t.is_any(field.type) for t in tests):
                lines.append(f"    (void){inputs[field.name]};")
        lines += [*body, f"    return {dialect.constant(result, program.default)};", "}"]
    return c_file(lines, header=header)


def _scalar_type(field: Field) -> str:
    """Numbers get 32 bits at least, so that a value out of range is not wrapped into it."""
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
