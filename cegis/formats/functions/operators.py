"""Arithmetic and formatting of options. On constants they are Python's own."""

import enum
import math
import operator
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from cegis.formats.conditions import computed
from cegis.formats.conditions.computed import OPERATIONS, Term
from cegis.formats.functions.relations import (
    SAMPLES,
    Relations,
    as_term,
    as_tuple,
    is_nan,
    kind_of,
    sample,
    unreadable,
)
from cegis.formats.functions.values import (
    MAX_ITEMS,
    Class,
    External,
    Thrown,
    Unsupported,
    Value,
    definition_of,
    is_plain,
    lifted,
    too_large,
)

MAX_TERM_DEPTH = 150
_MAX_EXPONENT = 8  # of a power of an input
_MAX_BITS = 30_000  # of a constant power or shift
_MERGED_TERMS, _MERGED_CONSTANTS = 32, 300  # more options than these become one term
_WIDE_FORMAT = re.compile(r"(?:%\([^%]*\)|[%:])[^%{}a-zA-Z]*(?:\d{5}|\*)|%[^%a-zA-Z]*c")
# Text that is made from inputs in a way that is not followed. It will do for a message.
MESSAGE = External("this text")


class Operators(Relations):
    def arithmetic(self, op: str, left: Value, right: Value) -> Value:
        return self.apply(lambda a, b: self.binary(op, a, b), _compact(left), _compact(right))

    def binary(self, op: str, a: Any, b: Any) -> Any:
        if op == "+" and MESSAGE in (a, b):
            other = b if a is MESSAGE else a
            if other is MESSAGE or kind_of(other) == "str":
                return MESSAGE
        if op == "%" and isinstance(a, str):
            return self._interpolated(a, as_tuple(b))
        if isinstance(a, Term) or isinstance(b, Term):
            return self._computed(op, a, b)
        if op == "|" and any(isinstance(side, type | External | Class) for side in (a, b)):
            return External("typing.Union", (a, b))
        if op == "+" and isinstance(a, tuple | list) and isinstance(b, tuple | list):
            return self.structural(operator.add, a, b)
        _check_growth(op, a, b)
        result = self.native(OPERATIONS[op], a, b)
        if isinstance(result, complex):
            raise Unsupported("this is a complex number")
        return result

    def _computed(self, op: str, a: Any, b: Any) -> Any:
        term, kinds = a if isinstance(a, Term) else b, {kind_of(a), kind_of(b)}
        if "any" in kinds and kinds & {"str", None}:
            raise unreadable(term)
        self.native(OPERATIONS[op], _harmless(a), _harmless(b))  # raises TypeError as Python would
        if None in kinds or ("str" in kinds and op != "+"):
            raise unreadable(term)
        terms = [side for side in (a, b) if isinstance(side, Term)]
        is_gate = op in ("&", "|", "^") and all(isinstance(s, Term | bool) for s in (a, b))
        self.atoms.note("gate" if is_gate else "number", *terms)
        if op in ("&", "|", "^", "<<", ">>"):
            if "number" in kinds:
                raise Unsupported(f"cannot tell whether the operands of {op} are whole numbers")
            self.atoms.note("whole", *terms)
        if op in ("/", "//", "%"):
            self.throw_if(self.equal(b, 0), ZeroDivisionError)
        elif op in ("<<", ">>"):
            self.throw_if(self.ordered("<", b, 0), ValueError)
        elif op == "**":
            return self._power(a, b)
        if is_nan(a) or is_nan(b):
            return math.nan
        if op in ("+", "-") and any(isinstance(s, float) and math.isinf(s) for s in (a, b)):
            return OPERATIONS[op](sample(a), sample(b))
        return self.term(op, a, b)

    def _power(self, base: Any, exponent: Any) -> Any:
        if not isinstance(exponent, int) or not 1 <= exponent <= _MAX_EXPONENT:
            raise Unsupported(f"an exponent must be a whole constant from 1 to {_MAX_EXPONENT}")
        if base.kind != "int":
            return self.term("**", base, exponent)
        power = base
        for _ in range(exponent - 1):
            power = self.term("*", power, base)
        return power

    def term(self, op: str, *args: Any) -> Term:
        term = computed.applied(op, *map(as_term, args))
        if term.depth > MAX_TERM_DEPTH:
            raise Unsupported(f"this value is computed in more than {MAX_TERM_DEPTH} steps")
        return term

    def _interpolated(self, template: str, values: Any) -> Value:
        if isinstance(values, dict):
            return self.formatted("%", template, values)
        items = values if isinstance(values, tuple) else (values,)
        return self.formatted("interpolate", template, *items)

    def formatted(self, op: str, *parts: Any, named: Collection[str] = ()) -> Value:
        """Text that is made from values, as a message is."""
        return self.apply(partial(self._formatted, op, named), *map(lifted, parts))

    def _formatted(self, op: str, named: Collection[str], *items: Any) -> Any:
        _check_format(op, items)
        terms = [item for item in items if isinstance(item, Term)]
        unknown = [item for item in items if not _has_known_text(item)]
        if unknown and op == "format" and items[1] != "":
            raise unreadable(items[0])

        def text_with(samples: Mapping[str, Any]) -> Any:
            stand_ins = [samples[item.kind] if isinstance(item, Term) else item for item in items]
            stand_ins = [item if _has_known_text(item) else "" for item in stand_ins]
            return self.native(OPERATIONS[op], *stand_ins, **dict.fromkeys(named, 1))

        try:
            text = text_with(SAMPLES)
        except Thrown:
            if unknown:  # the fault may be the stand-in's
                raise unreadable(unknown[0]) from None
            raise
        if numbers := [term for term in terms if term.kind == "number"]:
            try:
                text_with({**SAMPLES, "number": 1.0})
            except Thrown:  # as `:d` does, for a float alone
                raise unreadable(numbers[0]) from None
        if not (unknown or named or terms):
            return text
        if named or any(isinstance(item, enum.Enum) or not kind_of(item) for item in items):
            return MESSAGE
        self.atoms.note("text", *terms)
        return self.term(op, *items)


def _check_format(op: str, items: Sequence[Any]) -> None:
    """Refuse what could fill the memory, fail for some values, or run the user's code."""
    template = f":{items[1]}" if op == "format" else "" if op == "repr" else items[0]
    if _WIDE_FORMAT.search(template) or (op == "format" and template.endswith("c")):
        raise Unsupported("this format is not supported")
    for item in items:
        own = definition_of(type(item))
        if own and own.members.keys() & {"__str__", "__repr__", "__format__"}:
            raise Unsupported(f"{own.name} defines its own text")


def _has_known_text(item: Any) -> bool:
    return is_plain(sample(item)) and not isinstance(item, set | frozenset)


def _harmless(item: Any) -> Any:
    """A value of the same type, on which an operator can fail only for the type."""
    kind = kind_of(item)
    return item if kind is None else SAMPLES[kind]


def _compact(value: Value) -> Value:
    """A sum of n optional parts has 2^n options, but makes a small circuit."""
    items = [item for _, item in value.options]
    has_terms = any(isinstance(item, Term) for item in items)
    if len(items) <= (_MERGED_TERMS if has_terms else _MERGED_CONSTANTS):
        return value
    if any(kind_of(item) != "int" or isinstance(item, bool | enum.Enum) for item in items):
        return value
    return lifted(computed.cases([(where, as_term(item)) for where, item in value.options]))


def _check_growth(op: str, a: Any, b: Any) -> None:
    """Refuse a result that would fill the memory, before it is made."""
    if isinstance(a, int) and isinstance(b, int):
        bits = {"**": (abs(a) - 1).bit_length() * b, "<<": b}.get(op, 0)
        if bits > _MAX_BITS:
            raise too_large()
    elif op == "*":
        for times, items in ((a, b), (b, a)):
            is_sequence = isinstance(items, str | bytes | tuple | list)
            if isinstance(times, int) and is_sequence and times * len(items) > MAX_ITEMS:
                raise too_large()
    elif op == "%" and isinstance(a, bytes):
        raise Unsupported("formatting bytes is not supported")
