"""Python functions that take and return values as JSON holds them."""

import json
from typing import TypeGuard

from cegis.formats.naming import renaming_comments
from cegis.formats.writers import keywords
from cegis.formats.writers.common import Programs, banner, function_names, lines_text, spellings
from cegis.formats.writers.typed.dialect import Dialect, rule_lists
from cegis.logic.boxes import Span, Test
from cegis.logic.fields import Field
from cegis.logic.points import Cube
from cegis.logic.spec import Spec
from cegis.logic.types import Address, Bus, Enum, Number, Protocol, Type, Value

_USED = frozenset({"int", "float", "str", "tuple", "list", "cache", "Literal"})
_ADDRESS_NAMES = ("IPv4Address", "IPv6Address", "ip_address", "ip_network")
_RESERVED = keywords.PYTHON | _USED | {"round", *_ADDRESS_NAMES}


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

    def among(self, field: Field, codes: list[int], *, negated: bool) -> list[str]:
        name, values = self.names[field.name], [self.constant(field, code) for code in codes]
        if isinstance(field.type, Protocol):  # it may come by name or by number
            values = list(dict.fromkeys([*values, *map(str, codes)]))
        if len(values) > 1:
            return [f"{name} {'not ' * negated}in ({', '.join(values)})"]
        if values == ["None"]:
            return [f"{name} is {'not ' * negated}None"]
        return super().among(field, codes, negated=negated)


def write_python(spec: Spec, programs: Programs, name: str | None = None) -> str:
    signature, lists = rule_lists(programs)
    inputs = spellings(signature.names, reserved=_RESERVED)
    functions = function_names(lists, name, _RESERVED)
    dialect = _Python(inputs)
    addresses = [inputs[f.name] for f in signature if isinstance(f.type, Address)]
    parameters = [f"{inputs[f.name]}: {_parameter_annotation(f.type)}" for f in signature]
    returned = {output: _annotation(program.type) for output, program in lists.items()}
    imports = []
    if addresses:
        used = [name for name in _ADDRESS_NAMES if name.islower() or name in " ".join(parameters)]
        imports += ["from functools import cache", f"from ipaddress import {', '.join(used)}"]
    if any("Literal[" in text for text in (*parameters, *returned.values())):
        imports.append("from typing import Literal")
    lines = [banner("#"), '"""Each function computes one output."""']
    lines += renaming_comments([*inputs.items(), *functions.items()])
    lines += ["", *imports] if imports else []
    lines += ["", "_network = cache(ip_network)"] if addresses else []
    for output, program in lists.items():
        lines += ["", "", f"def {functions[output]}(", *(f"    {p}," for p in parameters)]
        lines.append(f") -> {returned[output]}:")
        lines += [f"    {address} = ip_address({address})" for address in addresses]
        for index, field in enumerate(signature):
            if _has_decimals(field.type) and any(box[index] for box, _ in program.rules):
                name = inputs[field.name]
                lines.append(f"    {name} = round({name}, {field.type.scale})  # as it is declared")
        for box, code in program.rules:
            lines.append(f"    if {dialect.condition(signature, box)}:")
            lines.append(f"        return {_literal(program.type, code)}")
        lines.append(f"    return {_literal(program.type, program.default)}")
    return lines_text(lines)


def _has_decimals(type: Type) -> TypeGuard[Number]:
    """Then a float such as 0.7 - 0.3 must count as the 0.4 that it stands for."""
    return isinstance(type, Number) and type.scale > 0 and not type.is_dense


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
    if isinstance(type, Protocol):
        return "str | int"
    if type.is_dense or type.is_open:
        return "float" if type.is_dense else "str"
    values = type.values if isinstance(type, Enum) else [type.value(0)]
    if isinstance(type, Enum) and all(isinstance(v, str | int | None) for v in values):
        return f"Literal[{', '.join(map(_text, values))}]"
    return " | ".join(dict.fromkeys("None" if v is None else v.__class__.__name__ for v in values))
