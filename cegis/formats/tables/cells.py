"""Parse the cell of a rule. The result is still text, until a vocabulary gives it a meaning.

>>> parse_condition("18 to 64, 80+").items[1]
Interval(low=Word(text='80', quoted=False), high=None, has_low=True, has_high=True)
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from cegis.runtime.errors import InputError

Syntax = Literal["values", "names"]
DASHES = frozenset("-\u2013\u2014")
WILDCARDS = DASHES | {"any", "*", ""}  # of every type
_PLAIN = re.compile(r"[\w/:?-]+(?:\.[\w/:?-]+)*")  # most cells, which need no parser
_EXAMPLES = {
    "values": "a test looks like 5, >=5, 5..9, [5..9), not(5) or 5, 7",
    "names": 'a test on names looks like a, not(a), a, b or "any text in quotes"',
}


class Word(NamedTuple):
    """A constant as it is written. Quotes make it a name, whatever it looks like."""

    text: str
    quoted: bool = False


class Interval(NamedTuple):
    """An end that is None is open."""

    low: Word | None
    high: Word | None
    has_low: bool = True
    has_high: bool = True


class Condition(NamedTuple):
    """The union of its items, or all that lies outside it."""

    items: tuple[Word | Interval, ...]
    negated: bool = False

    @property
    def words(self) -> Iterator[Word]:
        for item in self.items:
            if isinstance(item, Interval):
                yield from filter(None, (item.low, item.high))
            else:
                yield item

    @property
    def is_ordered(self) -> bool:
        return any(isinstance(item, Interval) for item in self.items)


@lru_cache(maxsize=1 << 15)
def parse_condition(cell: str, syntax: Syntax = "values") -> Condition:
    """Raises InputError, with no place, if the cell is no test."""
    if _PLAIN.fullmatch(cell):
        return Condition((Word(cell),))
    from lark import UnexpectedInput

    from cegis.formats.parsing import load_parser

    try:
        tree: Any = load_parser("cell", start=("values", "names")).parse(cell, start=syntax)
    except UnexpectedInput:
        raise InputError(_EXAMPLES[syntax]) from None
    return Condition(tuple(map(_item, tree.children)), tree.data == "outside")


def _item(node: Any) -> Word | Interval:
    parts = node.children
    match node.data:
        case "value":
            return _word(parts[0])
        case "below" | "at_most":
            return Interval(None, _word(parts[0]), has_high=node.data == "at_most")
        case "above" | "at_least":
            return Interval(_word(parts[0]), None, has_low=node.data == "at_least")
        case "both":
            return _between(*map(_item, parts))
    if len(parts) == 2:
        return Interval(_word(parts[0]), _word(parts[1]))
    opening, low, *comma, high, closing = parts
    has_low, has_high = opening.children == ["["], closing.children == ["]"]
    if comma and has_low == has_high:
        raise InputError("this may be a list or an interval; write 5, 9 or [5..9] or (5..9)")
    return Interval(_word(low), _word(high), has_low, has_high)


def _between(one: Any, other: Any) -> Interval:
    lower, upper = (one, other) if one.low else (other, one)
    if not (lower.low and upper.high):
        raise InputError("of two bounds that hold together, one is a lower and one an upper")
    return Interval(lower.low, upper.high, lower.has_low, upper.has_high)


def _word(token: Any) -> Word:
    if token.type != "STRING":
        return Word(" ".join(token.split()))
    try:
        return Word(json.loads(token, strict=False).encode().decode(), quoted=True)
    except ValueError:
        raise InputError("a backslash in quotes must be doubled") from None
