"""FEEL's operators and commonest functions, on constants.

>>> text_of(applied("+", (number("0.1"), number("0.2"))))
'0.3'
>>> text_of(applied("*", (Name("total"), NULL)))
'null'
"""

import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, DecimalException
from functools import reduce
from typing import Any

from cegis.formats.feel.terms import (
    NULL,
    ORDERED,
    TEMPORAL,
    Apply,
    Constant,
    Name,
    Term,
    function_of,
    is_constant,
    is_op,
    number,
    text_of,
)
from cegis.runtime.errors import InputError

_DECIMAL128 = Context(prec=34, Emax=200, Emin=-200)  # beyond these, a result is left uncomputed
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": _DECIMAL128.add,
    "-": _DECIMAL128.subtract,
    "*": _DECIMAL128.multiply,
    "/": _DECIMAL128.divide,
    "**": _DECIMAL128.power,
}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OF_A_NUMBER: dict[str, Callable[..., Any]] = {
    "abs": lambda value: value.copy_abs(),
    "floor": lambda value: value.to_integral_value(ROUND_FLOOR),
    "ceiling": lambda value: value.to_integral_value(ROUND_CEILING),
}
_DAY, _CLOCK = "[0-9]{4}-[0-9]{2}-[0-9]{2}", "[0-9]{2}:[0-9]{2}:[0-9]{2}"
_SHAPES = {
    "date": _DAY,
    "time": _CLOCK,
    "time in UTC": rf"{_CLOCK}(?:Z|\+00:00)",
    "date and time": f"{_DAY}T{_CLOCK}",
    "date and time in UTC": f"{_DAY}T{_CLOCK}(?:Z|[-+][0-9]{{2}}:[0-9]{{2}})",
    "days and time duration": "-?P(?:[0-9]+D)?(?:T.+)?",
    "years and months duration": "-?P[0-9YM]+",
}
_MAX_STRING = 10_000  # characters that joining may make


def temporal(text: str, function: str | None = None) -> Constant | None:
    """What `@"text"`, or one of date(), time(), date and time() and duration(), makes of it."""
    if function == "date and time" and re.fullmatch(_DAY, text):
        text += "T00:00:00"
    text = re.sub(r"(?<=:[0-9]{2})\.0+(?![0-9])", "", text)
    for kind, shape in _SHAPES.items():
        if function in (None, function_of(kind)) and re.fullmatch(shape, text):
            with suppress(ValueError, OverflowError):
                return Constant(kind, _code(kind, text))
    return None


def _code(kind: str, text: str) -> int:
    if kind == "date and time in UTC":
        text = datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None).isoformat()
    return TEMPORAL[kind].code(text[:8] if kind == "time in UTC" else text)


def compared(sign: str, left: Constant, right: Constant) -> bool | None:
    """None where FEEL gives null: for an order with null, and for values of two kinds."""
    if sign in ("=", "!="):
        if left.kind != right.kind and NULL not in (left, right):
            return None
        return (left == right) == (sign == "=")
    if left.kind != right.kind or left.kind not in (*ORDERED, "string"):
        return None
    return bool(_ORDERINGS[sign](left.value, right.value))


def applied(op: str, args: Sequence[Term], labels: tuple[str, ...] = ()) -> Term:
    """The result if it can be computed, and otherwise the term that stands for it."""
    found: Term | None = None
    if op == "member":
        found = _member(args[0], labels[0])
    elif op == "call":
        found = _called(labels[0], args)
    elif (op in _ARITHMETIC or op == "negative") and NULL in args:
        found = NULL
    elif op == "negative" and _kinds(args) == {"number"}:
        found = number(_values(args)[0].copy_negate())
    elif op in _ARITHMETIC:
        found = _computed(op, args)
    return found or Apply(op, tuple(args), labels)


def commuted(term: Term) -> Term:
    """The normal form of an outcome. Numbers round, so only the order of two operands is free."""
    if not isinstance(term, Apply):
        return term
    args = list(map(commuted, term.args))
    if term.op == "context" and is_constant(term):  # no entry uses another, so they have no order
        members = dict(zip(term.labels, args, strict=True))
        keys = tuple(sorted(members))
        return Apply("context", tuple(members[key] for key in keys), keys)
    is_sum = term.op == "+" and ("number" in _kinds(args) or any(is_op(a, "*", "/") for a in args))
    if term.op == "*" or is_sum:  # `+` also joins strings
        args.sort(key=lambda arg: (isinstance(arg, Constant), text_of(arg)))
    return Apply(term.op, tuple(args), term.labels)


def _kinds(args: Sequence[Term]) -> set[str | None]:
    return {arg.kind if isinstance(arg, Constant) else None for arg in args}


def _values(args: Sequence[Term]) -> list[Any]:
    return [arg.value for arg in args if isinstance(arg, Constant)]


def _computed(op: str, args: Sequence[Term]) -> Constant | None:
    kinds, values = _kinds(args), _values(args)
    if kinds == {"string"} and op == "+":
        if sum(map(len, values)) > _MAX_STRING:
            raise InputError(f"it joins strings to more than {_MAX_STRING:,} characters")
        return Constant("string", "".join(values))
    if kinds != {"number"}:
        return None
    if op == "/" and not values[1]:
        return NULL
    with suppress(DecimalException):
        result = _ARITHMETIC[op](*values)
        return number(result) if result.is_finite() else NULL
    return None


def _member(whole: Term, key: str) -> Term | None:
    if isinstance(whole, Name):
        return Name(f"{whole.text}.{key}")
    if isinstance(whole, Apply) and whole.op == "context":
        return whole.args[whole.labels.index(key)] if key in whole.labels else NULL
    if isinstance(whole, Apply) and whole.op == "list":
        return Apply("list", tuple(applied("member", [item], (key,)) for item in whole.args))
    return NULL if whole == NULL else None


def _called(function: str, args: Sequence[Term]) -> Term | None:
    kinds, values = _kinds(args), _values(args)
    if len(args) == 1 and kinds == {"string"}:
        return temporal(values[0], function)
    if function == "date" and len(args) == 3 and kinds == {"number"}:
        return temporal("{:0>4}-{:0>2}-{:0>2}".format(*map(text_of, args)), function)
    if function in _OF_A_NUMBER and len(args) == 1 and kinds <= {"number", "null"}:
        return NULL if NULL in args else number(_OF_A_NUMBER[function](values[0]))
    if function in ("sum", "min", "max", "count") and args:
        first = args[0]
        if len(args) == 1 and isinstance(first, Apply) and first.op == "list":
            return _aggregated(function, first.args)
        if function != "count" and not any(is_op(arg, "list") for arg in args):
            return _aggregated(function, args)
    return None


def _aggregated(function: str, items: Sequence[Term]) -> Constant | None:
    kinds = _kinds(items)
    if function == "count":
        return number(len(items))
    if not items or NULL in items:
        return NULL
    if function == "sum":
        if kinds == {"number"}:
            with suppress(DecimalException):
                return number(reduce(_DECIMAL128.add, _values(items)))
        return None
    if len(kinds) > 1 or (kind := kinds.pop()) not in (*ORDERED, "string"):
        return None
    return Constant(str(kind), (min if function == "min" else max)(_values(items)))
