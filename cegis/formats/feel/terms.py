"""Expressions of FEEL as trees, and the values of those that are constant."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from attrs import field, frozen

from cegis.formats.limits import MAX_FEEL_DEPTH, MAX_FEEL_NODES
from cegis.logic.types import Date, DateTime, Duration, Time, Type, Value
from cegis.runtime.errors import InputError

# FEEL does not compare a time that has a zone with one that has none, so these are kinds apart.
TEMPORAL: dict[str, Type] = {
    "date": Date(),
    "time": Time(step=1),
    "time in UTC": Time(step=1),
    "date and time": DateTime(),
    "date and time in UTC": DateTime(),
    "days and time duration": Duration(),
    "years and months duration": Duration(in_months=True),
}
ORDERED = frozenset({"number", *TEMPORAL})
SIGNS = ("=", "!=", "<", "<=", ">", ">=")
_LEVELS = {"if": 0, "or": 1, "and": 2, "in": 3, "+": 4, "-": 4, "*": 5, "/": 5, "**": 6}
_LEVELS |= dict.fromkeys(SIGNS, 3)
_TIGHTEST = 7
_UNPRINTABLE = re.compile("[\x7f-\x9f\ud800-\udfff\u2028\u2029\ufeff\ufffe\uffff]")


@frozen
class Constant:
    """`value` is a Decimal, a str, a bool, None, or a code of the kind's type in `TEMPORAL`."""

    kind: str
    value: Any


@frozen
class Name:
    """A variable, perhaps with a path such as `applicant.age`."""

    text: str


@frozen(cache_hash=True)
class Apply:
    """An operator or one of "call", "member", "list", "context", "tests", "unary" and "range".

    `labels` holds the function's name, the member's, the context's keys, a sign, or two brackets.
    For FEEL that could not be parsed, the operator is "unread" and the label is its text.
    The "outputs" of a rule are like a context, except that no entry sees those before it.
    """

    op: str
    args: "tuple[Term, ...]"
    labels: tuple[str, ...] = ()
    depth: int = field(init=False, eq=False)
    size: int = field(init=False, eq=False)

    def __attrs_post_init__(self) -> None:
        inner = [arg for arg in self.args if isinstance(arg, Apply)]
        object.__setattr__(self, "depth", 1 + max((arg.depth for arg in inner), default=0))
        object.__setattr__(self, "size", len(self.args) + sum(arg.size for arg in inner))
        if self.depth > MAX_FEEL_DEPTH:
            raise InputError(f"nested too deeply: the limit is {MAX_FEEL_DEPTH:,} levels")
        if self.size > MAX_FEEL_NODES:
            raise InputError(f"an expression has more than {MAX_FEEL_NODES:,} parts")


Term = Constant | Name | Apply
NULL = Constant("null", None)
YES, NO = Constant("boolean", True), Constant("boolean", False)
INPUT = Name("?")  # what an entry tests


def number(value: int | str | Decimal) -> Constant:
    """A constant of the kind "number"."""
    return Constant("number", Decimal(value))


def is_op(term: Term, *ops: str) -> bool:
    """Whether the term applies one of these operators."""
    return isinstance(term, Apply) and term.op in ops


def is_constant(term: Term) -> bool:
    """Whether it is a constant, or a list or a context of such."""
    if isinstance(term, Apply):
        return term.op in ("list", "context") and all(map(is_constant, term.args))
    return isinstance(term, Constant)


def names_in(term: Term) -> Iterator[str]:
    """Each variable, as often as it occurs."""
    if isinstance(term, Name):
        yield term.text
    elif isinstance(term, Apply):
        for arg in term.args:
            yield from names_in(arg)


def plain(constant: Constant) -> Value:
    """As JSON holds it."""
    value = constant.value
    if constant.kind == "number":
        return int(value) if value == int(value) else float(value)
    return TEMPORAL[constant.kind].value(value) if constant.kind in TEMPORAL else value


def function_of(kind: str) -> str:
    """The one that makes a value of this temporal kind from a string."""
    return "duration" if kind.endswith("duration") else kind.removesuffix(" in UTC")


def text_of(term: Term, level: int = 0) -> str:
    """The term in FEEL. Terms that differ have different texts."""
    if isinstance(term, Name):
        return term.text
    if isinstance(term, Constant):
        return _literal(term)
    if term.op not in _LEVELS:
        return _bracketed(term)
    own = _LEVELS[term.op]
    if term.op == "if":
        text = "if {} then {} else {}".format(*map(text_of, term.args))
    else:
        left = text_of(term.args[0], own + 1 if own == _LEVELS["in"] else own)
        text = f"{left} {term.op} {text_of(term.args[1], own + 1)}"
    return f"({text})" if own < level else text


def _bracketed(term: Apply) -> str:
    labels = term.labels
    if term.op == "unread":
        return labels[0]
    if term.op in ("member", "negative", "unary"):
        inner = text_of(term.args[0], _TIGHTEST)
        return f"{inner}.{labels[0]}" if term.op == "member" else labels[0] + inner
    parts = list(map(text_of, term.args))
    if term.op == "range":
        return f"{labels[0]}{parts[0]}..{parts[1]}{labels[1]}"
    if term.op == "context":
        entries = (f"{_string(key)}: {part}" for key, part in zip(labels, parts, strict=True))
        return "{" + ", ".join(entries) + "}"
    listed = ", ".join(parts)
    return f"[{listed}]" if term.op == "list" else f"{''.join(labels)}({listed})"


def _literal(constant: Constant) -> str:
    kind, value = constant.kind, constant.value
    if kind == "number":
        text = f"{value:f}" if value else "0"
        return text.rstrip("0").rstrip(".") if "." in text else text
    if kind in TEMPORAL:
        zone = "Z" if kind.endswith("UTC") else ""
        return f'{function_of(kind)}("{plain(constant)}{zone}")'
    return _string(value) if kind == "string" else json.dumps(value)


def _string(text: str) -> str:
    """FEEL has JSON's escapes, but for those of backspace and form feed."""
    quoted = json.dumps(text, ensure_ascii=False)
    lacking = {"\\b": "\\u0008", "\\f": "\\u000c"}
    quoted = re.sub(r"\\.", lambda escape: lacking.get(escape[0], escape[0]), quoted)
    return _UNPRINTABLE.sub(lambda odd: f"\\u{ord(odd[0]):04x}", quoted)
