"""A combinational Verilog module whose ports are buses."""

import re
from pathlib import PurePath

from attrs import evolve

from cegis.formats.naming import Namer, renaming_comments
from cegis.formats.writers import keywords
from cegis.formats.writers.common import (
    IDENTIFIER,
    Programs,
    banner,
    checked_name,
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
    value_names,
    value_notes,
)
from cegis.logic import notation
from cegis.logic.fields import Field
from cegis.logic.formula import Formula
from cegis.logic.points import Cube
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Address, Bus, Float, Type, without_null
from cegis.runtime.errors import InputError

_ESCAPABLE = r"[A-Za-z0-9_][A-Za-z0-9_\[\]<>=.+:?-]*"
_CHAIN = 200  # rules in one expression: parsers recurse along it
_BINARY_DIGITS = 12  # a wider constant reads better in hexadecimal


class _Verilog(Dialect):
    constants = ("1'b0", "1'b1")

    def __init__(self, names: dict[str, str], enums: dict[Field, list[str]]) -> None:
        super().__init__(names)
        self._enums = enums

    def constant(self, field: Field, code: int) -> str:
        if field in self._enums:
            return self._enums[field][code]
        if isinstance(field.type, Address | Bus) or field.type == BOOL:
            return _bits(code, field.type.width)
        number, (width, signed) = as_integer(field.type, code), _shape(field.type)
        digits = f"{width}'{'sd' if signed else 'd'}{abs(number)}"
        return f"-{digits}" if number < 0 else digits

    def matches(self, field: Field, pattern: Cube) -> list[str]:
        name, width, parts = self.names[field.name], field.type.width, []
        for run in re.finditer("1+", f"{pattern.mask:0{width}b}"):
            size, low = len(run[0]), width - run.end()
            places = f"[{low + size - 1}:{low}]" if size > 1 else f"[{low}]"
            if size == width:
                places = ""
            parts.append(f"{name}{places} == {_bits(pattern.value >> low & (1 << size) - 1, size)}")
        return parts


def write(spec: Spec, programs: Programs, name: str | None = None) -> str:
    given = fields_in(signatures_of(spec, programs))
    if set(given) <= set(spec.signature):
        given = list(spec.signature)  # also those that no output reads
    results = {output: Field(output, program.type) for output, program in programs.items()}
    fields = dict.fromkeys([*given, *results.values()])
    for field in fields:
        if isinstance(without_null(field.type), Float):
            raise InputError(f"Verilog has no type for `{field}`; declare a range, as in 0.0..99.9")
    lists = {output: p for output, p in programs.items() if isinstance(p, RuleList)}
    legal = IDENTIFIER if lists else _ESCAPABLE  # a circuit's ports keep names such as `a[0]`
    inputs = spellings((field.name for field in given), legal, keywords.VERILOG)
    outputs = spellings(programs, legal, keywords.VERILOG, taken=inputs.values())
    lines = [banner("//"), *renaming_comments([*inputs.items(), *outputs.items()], "//")]
    lines += [f"// {note}" for note in map(integer_note, fields) if note]
    namer = Namer([*inputs.values(), *outputs.values()])
    inputs, outputs = _escaped(inputs), _escaped(outputs)
    enums = {f: value_names(f, "", namer) for f in fields if is_named(f.type)}
    dialect = _Verilog(inputs, enums)
    ports = ", ".join([*inputs.values(), *outputs.values()])
    lines.append(f"module {_module_name(spec, name)}({ports});")
    lines += [f"  input {_range(f.type)}{inputs[f.name]};" for f in given]
    lines += [f"  output {_range(f.type)}{outputs[f.name]};" for f in results.values()]
    for field, constants in enums.items():
        lines += ["", *(f"  {note}" for note in value_notes(field, constants))]
        for code, constant in enumerate(constants):
            lines.append(
                f"  localparam {_range(field.type)}{constant} = {field.type.width}'d{code};"
            )
    for output, program in lists.items():
        lines += ["", *_assignments(outputs[output], results[output], program, dialect, namer)]
    gates = {outputs[output]: p.formula for output, p in programs.items() if output not in lists}
    return lines_text([*lines, *_gates(gates, dialect, namer), "endmodule"])


def _module_name(spec: Spec, name: str | None) -> str:
    if name is not None:
        return checked_name(name, keywords.VERILOG)
    (module,) = spellings([PurePath(spec.source).stem], reserved=keywords.VERILOG).values()
    return module


def _escaped(names: dict[str, str]) -> dict[str, str]:
    return {own: name if name.isidentifier() else f"\\{name} " for own, name in names.items()}


def _gates(formulas: dict[str, Formula], dialect: Dialect, namer: Namer) -> list[str]:
    """An assignment for each port. What the formulas share gets a wire."""
    bitwise = evolve(dialect.notation, negation="~", operators=(" & ", " | ", " ^ "))
    wires, bodies = notation.write(list(formulas.values()), bitwise, namer.taken)
    assigned = [*wires, *zip(formulas, bodies, strict=True)]
    lines = [f"  wire {wire};" for wire, _ in wires]
    return lines + [f"  assign {target} = {text};" for target, text in assigned]


def _assignments(
    port: str, result: Field, program: RuleList, dialect: Dialect, namer: Namer
) -> list[str]:
    """A chain of choices. A long one goes on in further wires."""
    chains = [program.rules[i : i + _CHAIN] for i in range(0, len(program.rules) or 1, _CHAIN)]
    wires = [namer.fresh(f"{port}_rest") for _ in chains[1:]]
    lines = [f"  wire {_range(result.type)}{wire};" for wire in wires]
    default = dialect.constant(result, program.default)
    for wire, rules, rest in zip([port, *wires], chains, [*wires, default], strict=True):
        lines.append(f"  assign {wire} =")
        for box, code in rules:
            test = dialect.condition(program.signature, box)
            lines.append(f"    {test} ? {dialect.constant(result, code)} :")
        lines.append(f"    {rest};")
    return lines


def _shape(type: Type) -> tuple[int, bool]:
    """The width of its integers, and whether they are signed."""
    low, high = integer_range(type)
    if low < 0:
        return max(~low, high).bit_length() + 1, True
    return max(1, high.bit_length()), False


def _range(type: Type) -> str:
    width, signed = _shape(type)
    if type == BOOL:
        return ""
    return f"signed [{width - 1}:0] " if signed else f"[{width - 1}:0] "


def _bits(value: int, width: int) -> str:
    return f"{width}'b{value:0{width}b}" if width <= _BINARY_DIGITS else f"{width}'h{value:x}"
