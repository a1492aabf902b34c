"""Write cubes, tests on fields and lists of rules in SMT-LIB."""

import json
from collections.abc import Sequence

from cegis.logic.boxes import Test
from cegis.logic.field_notation import bounds_of
from cegis.logic.fields import Field
from cegis.logic.names import smt_symbol
from cegis.logic.nulls import split_null
from cegis.logic.points import Cube
from cegis.logic.types import BOOL, Address, Bus, Duration, Enum, Nullable, Type, Value


def smt_join(op: str, args: Sequence[str]) -> str:
    """An "and" or an "or" of any number of terms."""
    if not args:
        return "true" if op == "and" else "false"
    return args[0] if len(args) == 1 else f"({op} {' '.join(args)})"


def smt_rules(rules: Sequence[tuple[str, str]], default: str) -> str:
    """The value beside the first condition that holds."""
    opened = "".join(f"(ite {condition} {value} " for condition, value in rules)
    return opened + default + ")" * len(rules)


def smt_literals(cube: Cube, inputs: Sequence[str]) -> list[str]:
    pairs = [(smt_symbol(inputs[i]), positive) for i, positive in cube.literals(len(inputs))]
    return [symbol if positive else f"(not {symbol})" for symbol, positive in pairs]


def smt_null(name: str) -> str:
    """No sort has null, so a Bool beside the field says whether it is missing."""
    return smt_symbol(f"{name} is null")


def smt_sort(type: Type) -> str:
    if isinstance(type, Nullable):
        return smt_sort(type.base)
    if isinstance(type, Duration):
        return "Int"  # seconds, or months
    if isinstance(type, Address | Bus):
        return f"(_ BitVec {type.width})"
    if type.is_dense:
        return "Real"
    kinds = {v.__class__ for v in (type.values if isinstance(type, Enum) else [type.value(0)])}
    if kinds <= {int, float}:
        return "Real" if float in kinds else "Int"
    return "Bool" if kinds == {bool} else "String"


def smt_value(type: Type, code: int) -> str:
    sort, text = smt_sort(type), type.text(code)
    if isinstance(type, Duration):
        return _smt_signed(str(code - type.zero))
    if isinstance(type, Address | Bus):
        return f"#b{code:0{type.width}b}" if type.width % 4 else f"#x{code:0{type.width // 4}x}"
    if sort == "String":
        value, values = type.value(code), getattr(type, "values", ())
        clashes = any(not isinstance(v, str) and json.dumps(v) == value for v in values)
        return _smt_string(value if isinstance(value, str) and not clashes else text)
    return _smt_real(text) if sort == "Real" else _smt_signed(text)


def _smt_real(text: str) -> str:
    return _smt_signed(text + (".0" if "." not in text else ""))


def _smt_signed(text: str) -> str:
    return f"(- {text[1:]})" if text.startswith("-") else text


def _smt_string(text: Value) -> str:
    escaped = (c if " " <= c <= "~" and c != "\\" else f"\\u{{{ord(c):x}}}" for c in text)
    return '"' + "".join(escaped).replace('"', '""') + '"'


def smt_test(field: Field, test: Test, symbol: str | None = None) -> str:
    name, type, parts = symbol or smt_symbol(field.name), field.type, []
    if isinstance(type, Nullable):
        values, holds_null = split_null(type, test)
        inner, null = smt_test(Field(field.name, type.base), values, symbol), smt_null(field.name)
        return f"(or {null} {inner})" if holds_null else f"(and (not {null}) {inner})"
    if type == BOOL and test.holds(0) != test.holds(1):
        return name if test.holds(1) else f"(not {name})"
    if type.is_open and test.holds(type.count - 1):
        return f"(not {smt_test(field, test.complement(type), symbol)})"
    if type.is_dense:
        sides = ([(a, _smt_real(b)) for a, b in bounds_of(type, span)] for span in test.spans)
        return smt_join("or", [smt_join("and", [f"({a} {name} {b})" for a, b in s]) for s in sides])
    at_most = _at_most(type)
    for low, high in test.spans if type.is_ordered else ((code, code) for code in test.codes()):
        bounds = [f"({at_most} {smt_value(type, low)} {name})"] if low > 0 else []
        if high + 1 < type.count:
            bounds.append(f"({at_most} {name} {smt_value(type, high)})")
        parts.append(
            f"(= {name} {smt_value(type, low)})" if low == high else smt_join("and", bounds)
        )
    for mask, value in test.patterns:
        masked = name if mask == type.mask else f"(bvand {name} {smt_value(type, mask)})"
        parts.append(f"(= {masked} {smt_value(type, value)})")
    return f"(not {smt_join('or', parts)})" if test.negated else smt_join("or", parts)


def _at_most(type: Type) -> str:
    if isinstance(type, Address | Bus):
        return "bvule"
    return "str.<=" if smt_sort(type) == "String" else "<="
