"""Python functions that take and return values as JSON holds them."""

import json

from cegis.formats.naming import renaming_comments
from cegis.formats.writers import keywords
from cegis.formats.writers.common import Programs, banner, function_names, lines_text, spellings
from cegis.formats.writers.dialect import (
    Dialect,
    fields_in,
    signatures_of,
    stand_ins_for_nan,
    tested_names,
)
from cegis.logic.boxes import Span, Test
from cegis.logic.fields import Field, Signature
from cegis.logic.nulls import split_null
from cegis.logic.points import Cube
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.logic.types import (
    Address,
    AnyInteger,
    Bus,
    Duration,
    Enum,
    Float,
    Nullable,
    Number,
    Protocol,
    Type,
    Value,
    null_code,
    without_null,
)
from cegis.runtime.errors import InputError

_LINE = 100  # characters
_USED = frozenset({"int", "float", "str", "tuple", "list", "cache", "Literal"})
_ADDRESS_NAMES = ("IPv4Address", "IPv6Address", "ip_address", "ip_network")
_RESERVED = keywords.PYTHON | _USED | {"round", "array", "isnan", *_ADDRESS_NAMES}


class _Python(Dialect):
    conjunction, disjunction, negation = " and ", " or ", "not "
    constants = ("False", "True")

    def constant(self, field: Field, code: int) -> str:
        literal = _literal(field.type, code)
        return f"ip_address({literal})" if isinstance(field.type, Address) else literal

    def matches(self, field: Field, pattern: Cube) -> list[str]:
        name, type = self.names[field.name], field.type
        if not isinstance(type, Address):
            masked = name if pattern.width == type.width else f"{name} & {pattern.mask:#x}"
            return [f"{masked} == {pattern.value:#x}"]
        if Test((), (pattern,)).is_simple(type):
            return [f'{name} in _network("{type.block_text(pattern)}")']
        version = [f"{name}.version == 4"] if type.version is None else []
        mask, value = (bits & 0xFFFFFFFF for bits in pattern)  # only IPv4 has such masks
        return [*version, f"int({name}) & {mask:#x} == {value:#x}"]

    def within(self, field: Field, span: Span) -> list[str]:
        type, name = field.type, self.names[field.name]
        if type != Address(None) or not isinstance(type, Address):
            return super().within(field, span)
        ends = [type.address(code) for code in span]  # two families have no order in Python
        low, high = (f"({-end.version}, {int(end):#x})" for end in ends)
        return [f"{low} <= (-{name}.version, int({name})) <= {high}"]

    def _passes(self, field: Field, test: Test) -> list[str]:
        type, name = field.type, self.names[field.name]
        if isinstance(type, Duration):
            raise InputError(f"cannot write `{field}` as Python; choose another format")
        if not isinstance(type, Nullable):
            return super()._passes(field, test)
        values, holds_null = split_null(type, test)
        if values == Test() and holds_null:
            return [f"{name} is None"]
        conditions = self._passes(Field(field.name, type.base), values)
        if holds_null:
            return self._any([[f"{name} is None"], conditions]) if conditions else []
        return [f"{name} is not None", *conditions]

    def among(self, field: Field, codes: list[int], *, negated: bool) -> list[str]:
        name, values = self.names[field.name], [self.constant(field, code) for code in codes]
        if isinstance(field.type, Protocol):  # it may come by name or by number
            values = list(dict.fromkeys([*values, *map(str, codes)]))
        if len(values) > 1:
            return [f"{name} {'not in' if negated else 'in'} ({', '.join(values)})"]
        if values == ["None"]:
            return [f"{name} {'is not' if negated else 'is'} None"]
        return super().among(field, codes, negated=negated)


def write(spec: Spec, programs: Programs, name: str | None = None) -> str:
    signatures = signatures_of(spec, programs)
    fields = fields_in(signatures)
    inputs = spellings((field.name for field in fields), reserved=_RESERVED)
    functions = function_names(programs, name, _RESERVED)
    # Python would take a comment on line 2 that holds `coding=` for the file's encoding.
    lines = [banner("#"), '"""Each function computes one output."""']
    lines += renaming_comments([*inputs.items(), *functions.items()])
    nans = {output: stand_ins_for_nan(spec, program) for output, program in programs.items()}
    lines += _preamble(fields, programs, has_nans=any(nans.values()))
    for output, program in programs.items():
        lines += ["", ""]
        signature = signatures[output]
        lines += _function(functions[output], signature, program, _Python(inputs), nans[output])
    return lines_text(lines)


def _preamble(fields: list[Field], programs: Programs, *, has_nans: bool) -> list[str]:
    annotations = [_parameter_annotation(field.type) for field in fields]
    annotations += [_annotation(program.type) for program in programs.values()]
    mentioned = " ".join(annotations)
    has_addresses = any(isinstance(field.type, Address) for field in fields)
    lines = []
    if any(isinstance(without_null(field.type), Float) for field in fields):
        lines.append("from array import array")
    if has_addresses:
        used = [name for name in _ADDRESS_NAMES if name.islower() or name in mentioned]
        lines += ["from functools import cache", f"from ipaddress import {', '.join(used)}"]
    if has_nans:
        lines.append("from math import isnan")
    if "Literal[" in mentioned:
        lines.append("from typing import Literal")
    if has_addresses:
        lines += ["", "_network = cache(ip_network)"]
    return ["", *lines] if lines else []


def _function(
    name: str, signature: Signature, program: Program, dialect: Dialect, nans: dict[str, float]
) -> list[str]:
    parameters = [f"{dialect.names[f.name]}: {_parameter_annotation(f.type)}" for f in signature]
    result = _annotation(program.type)
    lines = [f"def {name}({', '.join(parameters)}) -> {result}:"]
    if len(lines[0]) > _LINE:
        lines = [f"def {name}(", *(f"    {text}," for text in parameters), f") -> {result}:"]
    tested = tested_names(program)
    for field in signature:
        own = dialect.names[field.name]
        if field.name in nans:
            guard = f"{own} is not None and " if isinstance(field.type, Nullable) else ""
            lines.append(f"    if {guard}isnan({own}):  # as the source treats it")
            lines.append(f'        {own} = float("{nans[field.name]}")')
        if isinstance(field.type, Address):
            lines.append(f"    {own} = ip_address({own})")
        elif field.name in tested and (rounding := _rounding(own, without_null(field.type))):
            if isinstance(field.type, Nullable):
                lines += [f"    if {own} is not None:", f"        {rounding}"]
            else:
                lines.append(f"    {rounding}")
    definitions, rules, last = dialect.body(program)
    lines += [f"    {part} = {text}" for part, text in definitions]
    for condition, code in rules:
        lines += [f"    if {condition}:", f"        return {_literal(program.type, code)}"]
    value = f"bool({last})" if isinstance(last, str) else _literal(program.type, last)
    return [*lines, f"    return {value}"]


def _rounding(name: str, type: Type) -> str | None:
    """A statement, where a float such as 0.7 - 0.3 must count as the 0.4 that it stands for."""
    if isinstance(type, Float):
        return f'{name} = array("f", [{name}])[0]  # rounded to a float32'
    if isinstance(type, Number) and type.scale > 0 and not type.is_dense:
        return f"{name} = round({name}, {type.scale})  # as it is declared"
    return None


def _parameter_annotation(type: Type) -> str:
    if isinstance(type, Address):
        versions = (4, 6) if type.version is None else (type.version,)
        return " | ".join([*(f"IPv{version}Address" for version in versions), "str"])
    return _annotation(type)


def _literal(type: Type, code: int) -> str:
    if isinstance(type, Bus):
        return hex(code)
    return _text(type.value(code))


def _text(value: Value) -> str:
    is_plain = isinstance(value, str) and value.isprintable()
    return json.dumps(value, ensure_ascii=False) if is_plain else ascii(value)


def _annotation(type: Type) -> str:
    if isinstance(type, Nullable) or (type.is_open and null_code(type) is not None):
        return f"{_annotation(without_null(type))} | None"
    if isinstance(type, Protocol):
        return "str | int"
    if isinstance(type, AnyInteger):
        return "int"
    if type.is_dense or type.is_open:
        return "float" if type.is_dense else "str"
    values = type.values if isinstance(type, Enum) else [type.value(0)]
    if isinstance(type, Enum) and all(isinstance(v, str | int | None) for v in values):
        return f"Literal[{', '.join(map(_text, values))}]"
    return " | ".join(dict.fromkeys("None" if v is None else v.__class__.__name__ for v in values))
