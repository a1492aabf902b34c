"""The names and types on `inputs` and `outputs` lines."""

import re
from decimal import Decimal

from lark import Token, Tree

from cegis.formats.language.syntax import is_name, name_of, statements
from cegis.formats.limits import MAX_BUS_BITS, check_signals
from cegis.formats.parsing import Node, error_at, leaves
from cegis.formats.text import decode, shown
from cegis.logic.fields import Field, Signature
from cegis.logic.types import (
    NAMED_TYPES,
    NULLABLE_BOOL,
    Address,
    Bus,
    Enum,
    Number,
    Port,
    Protocol,
    Type,
    Value,
    with_null,
)
from cegis.runtime.errors import InputError, close_match

MAX_FIXED_DIGITS = 15  # a fixed-point value is given out as a float, which holds this many exactly
_DECIMAL = re.compile(r"-?\d{1,70}(\.\d{1,70})?")


def parse_signature(text: str, source: str = "<inputs>") -> Signature:
    """Fields as an `inputs` line lists them, such as `age: 0..120 member`."""
    line = "inputs " + " ".join(decode(text, source).split("\n"))
    try:
        nodes = statements(line, source, "spec")[0].children
        signature = Signature(tuple(field_of(node, source) for node in nodes))
    except InputError as error:
        raise InputError(f"{error.cause}, in {shown(text)}", source) from None
    check_signals(len(signature.bits), 1, source)
    return signature


def field_of(node: Node, source: str) -> Field:
    if isinstance(node, Token):
        return Field(name_of(node, source))
    name, declared, *question_mark = node.children
    type = _type(declared, source)
    if question_mark and isinstance(type, Address | Bus | Port | Protocol):
        raise error_at(declared, f"a field of type {type} cannot be null", source)
    return Field(name_of(name, source), with_null(type) if question_mark else type)


def _type(node: Node, source: str) -> Type:
    kind, parts = (node.data, node.children) if isinstance(node, Tree) else ("", [])
    if kind == "set":
        if list(map(_text, parts)) == ["false", "true", "null"]:
            return NULLABLE_BOOL
        values = [_member(part, source) for part in parts]
        if len(set(values)) < len(values):
            raise error_at(node, "this enum lists a value twice", source)
        return Enum(tuple(values))
    if kind == "range":
        return _range(_text(parts[0]), _text(parts[1]), node, source)
    if kind == "bus" and _text(parts[0]).lower() == "bits":
        width = _text(parts[1])
        if not (width.isdecimal() and len(width) < 9 and 1 <= int(width) <= MAX_BUS_BITS):
            raise error_at(
                parts[1], f"a bus has 1 to {MAX_BUS_BITS} bits, not {shown(width)}", source
            )
        return Bus(int(width))
    word = leaves(node)[0].lower()
    if kind or word not in NAMED_TYPES:
        cause = f"unknown type {shown(word)}{close_match(word, (*NAMED_TYPES, 'bits'))}"
        choices = ", ".join(["LOW..HIGH", "{a, b}", "bits[N]", *NAMED_TYPES])
        raise error_at(node, f"{cause}; write one of {choices}", source)
    return NAMED_TYPES[word]


def _range(low: str, high: str, node: Node, source: str) -> Number:
    if not (_DECIMAL.fullmatch(low) and _DECIMAL.fullmatch(high)):
        raise error_at(
            node, "a range has two decimal numbers of up to 70 digits, as in 0..120", source
        )
    scale = max(len(end.partition(".")[2]) for end in (low, high))
    ends = [
        int(whole + part.ljust(scale, "0"))
        for whole, _, part in (end.partition(".") for end in (low, high))
    ]
    if ends[0] > ends[1]:
        raise error_at(node, "this range holds no value; write its low end first", source)
    if scale and max(map(abs, ends)) >= 10**MAX_FIXED_DIGITS:
        raise error_at(node, f"a fixed-point number has at most {MAX_FIXED_DIGITS} digits", source)
    return Number(ends[0], ends[1], scale)


def _member(node: Node, source: str) -> Value:
    if is_name(node):
        return name_of(node, source, is_value=True)
    text = _text(node)
    if text in ("true", "false"):
        return text == "true"
    if getattr(node, "data", "") == "range" or not _DECIMAL.fullmatch(text):
        raise error_at(
            node, "an enum's value is a name, a number, or text in double quotes", source
        )
    return float(Decimal(text)) if "." in text else int(text)


def _text(node: Node) -> str:
    return "".join(leaves(node))
