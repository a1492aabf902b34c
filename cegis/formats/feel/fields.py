"""From an input entry to a test on a field, and back."""

from collections.abc import Collection
from decimal import Decimal
from functools import reduce

from cegis.formats.feel.checks import RANGE_SIGNS, AllOf, Check, Compare, Not, passes
from cegis.formats.feel.operations import temporal
from cegis.formats.feel.terms import NULL, TEMPORAL, Constant, number, plain, text_of
from cegis.formats.text import shown
from cegis.logic.boxes import Span, Test
from cegis.logic.field_notation import are_named, is_shorter_negated, one_sided
from cegis.logic.nulls import join_null, split_null
from cegis.logic.types import (
    BOOL,
    Address,
    AnyName,
    AnyNumber,
    Bus,
    DateTime,
    Enum,
    Number,
    Protocol,
    Time,
    Type,
    Value,
    null_code,
    without_null,
)
from cegis.runtime.errors import InputError

JOINTLY = "`cegis verify` makes room for the constants of both files"
_BRACKETS = {sign: bracket for bracket, sign in RANGE_SIGNS.items()}
WHOLE_NUMBERS = {  # Camunda's
    "integer": Number(-(2**31), 2**31 - 1),
    "long": Number(-(2**63), 2**63 - 1),
}


def type_for(kind: str, constants: Collection[Constant]) -> Type:
    """A type, without null, that tells these constants of the kind from all other values."""
    if kind == "number":
        return AnyNumber.around([constant.value for constant in constants])
    if kind == "string":
        return AnyName.around(dict.fromkeys(constant.value for constant in constants))
    return BOOL if kind == "boolean" else (TEMPORAL | WHOLE_NUMBERS)[kind]


def kind_of(type: Type) -> str:
    """FEEL's name for the values of a type. It has no addresses or buses, so they are numbers."""
    type = without_null(type)
    if isinstance(type, Protocol):
        return "string"
    if isinstance(type, Enum):
        kinds = {constant_of(value).kind for value in type.values}
        return kinds.pop() if len(kinds) == 1 else "Any"
    if isinstance(type, Time):
        return "time"
    named = (kind for kind, own in TEMPORAL.items() if own == type)
    return "boolean" if type == BOOL else next(named, "number")


def constant_of(value: Value) -> Constant:
    """Of a value as JSON holds it."""
    if value is None:
        return NULL
    if isinstance(value, bool | str):
        return Constant("boolean" if isinstance(value, bool) else "string", value)
    return number(str(value))


def constant_at(type: Type, code: int, kind: str | None = None) -> Constant:
    """`kind` tells whether times are in UTC."""
    if isinstance(type, Address | Bus):
        return number(code)
    if isinstance(type, Number):
        return number(Decimal(type.text(code)))
    if not type.is_ordered:
        return constant_of(
            str(type.value(code)) if isinstance(type, Protocol) else type.value(code)
        )
    seconds = type.step if isinstance(type, Time) else 1
    return Constant(kind if kind in TEMPORAL else kind_of(type), code * seconds)


def codes_passing(check: Check, type: Type) -> Test:
    """The codes that pass. Raises InputError, with no place, if the type cannot tell."""
    base = without_null(type)
    return join_null(type, _on_values(check, base, base != type), passes(check, NULL))


def _on_values(check: Check, type: Type, is_strict: bool) -> Test:
    every = Test.of([(0, type.count - 1)])
    if isinstance(check, Not):
        return _on_values(check.part, type, is_strict).complement(type)
    if not isinstance(check, Compare):
        parts = [_on_values(part, type, is_strict) for part in check.parts]
        if isinstance(check, AllOf):
            return reduce(lambda one, other: one.meet(other) or Test(), parts, every)
        return Test.of(span for part in parts for span in part.spans)
    if check.sign == "!=":
        return _on_values(Not(Compare("=", check.constant)), type, is_strict)
    if check.constant == NULL:
        return Test()
    if type.is_ordered:
        return _ordered(type, check.sign, check.constant)
    return _listed(type, check, is_strict)


def _ordered(type: Type, sign: str, constant: Constant) -> Test:
    if isinstance(type, Address) and constant.kind == "string":
        constant = number(type.code(constant.value))
    if isinstance(type, Address | Bus):
        type = Number(0, type.count - 1)
    if isinstance(type, DateTime) and constant.kind == "date":
        constant = temporal(plain(constant), "date and time") or constant
    if constant.kind.removesuffix(" in UTC") != kind_of(type):
        raise _mismatch(constant, type)
    value = text_of(constant) if constant.kind == "number" else plain(constant)
    if isinstance(type, AnyNumber):
        try:
            first, after = type.bisect(value)
        except InputError:
            first = after = 0
        if not first or after == type.count:
            raise InputError(f"it is finer or farther out than the spec's numbers; {JOINTLY}")
    return Test.compared(type, sign, value)


def _listed(type: Type, check: Compare, is_strict: bool) -> Test:
    """Unless `is_strict`, the type is another format's, in which 0 and 1 may be truth values."""
    constant, value = check.constant, plain(check.constant)
    if check.sign != "=":
        if constant.kind != "number" or kind_of(type) != "number":
            raise InputError("its values have no order")
        codes = (code for code in range(type.count) if passes(check, constant_at(type, code)))
        return Test.of((code, code) for code in codes)
    if not isinstance(type, Enum):
        if constant.kind != "boolean" and (is_strict or value not in (0, 1)):
            raise _mismatch(constant, type)
        return Test.only(type, int(value))
    if isinstance(type, Protocol):
        return Test.only(type, type.code(value))
    if constant.kind != "string" and not type.lists(value) and kind_of(type) != constant.kind:
        if is_strict:
            raise _mismatch(constant, type)
        value = text_of(constant)
    if type.lists(value) and not (type.is_open and type.code(value) == type.count - 1):
        return Test.only(type, type.code(value))
    if type.is_open:
        raise InputError(f"no rule of the spec names {shown(str(value))}; {JOINTLY}")
    return Test()


def _mismatch(constant: Constant, type: Type) -> InputError:
    return InputError(f"{shown(text_of(constant))} is no {kind_of(type)}, as the input is")


def entry_of(type: Type, test: Test | None, kind: str | None = None) -> str:
    """An entry for a test without patterns. No order is negated, since engines differ on that."""
    if test is None or test.is_any(type):
        return "-"
    base, (values, holds_null) = without_null(type), split_null(type, test)
    has_null = null_code(type) is not None
    is_open = base.is_open and values.holds(base.count - 1)
    if values.is_any(base) or is_open or is_shorter_negated(base, values):
        others = _items(base, values.complement(base), kind)
        return f"not({', '.join([*others, 'null'] if has_null and not holds_null else others)})"
    items = _items(base, values, kind)
    return ", ".join([*items, "null"] if holds_null else items)


def _items(type: Type, test: Test, kind: str | None) -> list[str]:
    if not type.is_ordered:
        return [text_of(constant_at(type, code)) for code in test.codes()]
    if isinstance(type, Address | Bus):
        type = Number(0, type.count - 1)
    return [_interval(type, span, kind) for span in test.spans]


def _interval(type: Type, span: Span, kind: str | None) -> str:
    """Each end has the constant that the printed rule has."""
    low, high = span
    if low == high and are_named(type, span):
        return text_of(constant_at(type, low, kind))
    codes = {">": low - 1, ">=": low, "<": high + 1, "<=": high}
    halves = (one_sided(type, half) for half in ((low, type.count - 1), (0, high)))
    signs = [half[0] for half in halves if half]
    if len(signs) == 2 and isinstance(type, Number) and not type.is_dense:
        signs = [">=", "<="]
    ends = [text_of(constant_at(type, codes[sign], kind)) for sign in signs]
    if len(signs) == 1:
        return signs[0] + ends[0]
    return f"{_BRACKETS[signs[0]]}{ends[0]}..{ends[1]}{_BRACKETS[signs[1]]}"
