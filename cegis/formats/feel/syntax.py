"""Parse FEEL.

>>> text_of(Parser(["Pre-tax total"]).expression("Pre-tax total*(1+rate)"))
'Pre-tax total * (1 + rate)'
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from cegis.formats.feel.operations import applied, temporal
from cegis.formats.feel.terms import (
    INPUT,
    NO,
    NULL,
    YES,
    Apply,
    Constant,
    Name,
    Term,
    is_op,
    number,
    text_of,
)
from cegis.formats.limits import MAX_FEEL_CHARACTERS
from cegis.formats.parsing import load_parser
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

KEYWORDS = "and|or|if|then|else|in|between|instance|for|some|every|function|true|false|null"
_WORD = rf"(?!(?:{KEYWORDS})\b)\w+"
PLAIN_NAME = re.compile(rf"(?![0-9]){_WORD}(?: {_WORD})*")
_FUNCTIONS = ("not", "date", "time", "duration")  # which an input of that name would hide
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U(0[0-9a-fA-F]{5}|10[0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\"}
_MAX_DIGITS = 80


def feel_name(name: str) -> str:
    """The name, or one like it that is no expression and hides no function."""
    if PLAIN_NAME.fullmatch(name) and name not in _FUNCTIONS:
        return name
    return "_" + re.sub(r"\W", "_", name)


class Parser:
    """Whether `a-b` is a name or a difference depends on the names that a model declares."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        odd = {name for name in names if re.match(r"[^\W\d][^`]*$", name)}
        odd = {
            name
            for name in odd
            if not (PLAIN_NAME.fullmatch(name) or name in ("true", "false", "null"))
        }
        patterns = (r"\s+".join(map(re.escape, name.split())) for name in sorted(odd, key=len))
        choices = "|".join(reversed(list(patterns))) or "(?!)"
        self._odd = re.compile(rf'"(?:[^"\\]|\\.)*+"|`[^`]*+`|(?<!\w)({choices})(?!\w)', re.DOTALL)
        self._parsed: dict[str, tuple[Term, ...]] = {}

    def tests(self, text: str) -> tuple[Term, ...]:
        """The items of an input entry. Raises InputError, with no place."""
        if text not in self._parsed:
            if len(text) > MAX_FEEL_CHARACTERS:
                raise InputError(f"too long: the limit is {MAX_FEEL_CHARACTERS:,} characters")
            marked = self._odd.sub(lambda name: f"`{name[1]}`" if name[1] else name[0], text)
            try:
                found: Any = _lark().parse(marked)
            except UnexpectedInput as error:
                rest = marked[error.pos_in_stream or 0 :].replace("`", "")
                raise InputError(f"this FEEL is not read, from {shown(rest)} on") from None
            self._parsed[text] = found
        return self._parsed[text]

    def expression(self, text: str) -> Term:
        """An output entry or a literal expression."""
        first, *others = self.tests(text)
        if others or is_op(first, "unary", "tests"):
            raise InputError(f"{shown(text_of(first))} begins a test, where a value is expected")
        return first


@cache
def _lark() -> Lark:
    return load_parser("feel", start="tests", transformer=_Terms())


def _name(token: Token) -> str:
    return " ".join(token.strip("`").split())


def _string(token: Token) -> str:
    """An unknown escape stands for itself, as in a regular expression."""

    def character(escape: re.Match[str]) -> str:
        if escape[3] is None:
            return chr(int(escape[1] or escape[2], 16))
        return _ESCAPED.get(escape[3], escape[0])

    halves = _ESCAPE.sub(character, token[1:-1]).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")


@v_args(inline=True)
class _Terms(Transformer[Token, Any]):
    """A method for each rule of the grammar. Only literals are computed here."""

    def tests(self, *items: Term) -> tuple[Term, ...]:
        return items

    def unary(self, sign: Token, operand: Term) -> Term:
        return Apply("unary", (operand,), (str(sign),))

    def conditional(self, *parts: Term) -> Term:
        return Apply("if", parts)

    def binary(self, left: Term, op: Token, right: Term) -> Term:
        return Apply(str(op), (left, right))

    def between(self, subject: Term, low: Term, _: Token, high: Term) -> Term:
        return Apply("in", (subject, Apply("range", (low, high), ("[", "]"))))

    def negative(self, _: Token, operand: Term) -> Term:
        return applied("negative", [operand], ("-",))

    def member_of(self, whole: Term, key: Token) -> Term:
        return Apply("member", (whole,), (_name(key),))

    def number(self, token: Token) -> Term:
        if len(token) > _MAX_DIGITS:
            raise InputError(f"a number has at most {_MAX_DIGITS} digits")
        return number(str(token))

    def string(self, token: Token) -> Term:
        return Constant("string", _string(token))

    def temporal(self, token: Token) -> Term:
        return temporal(_string(token)) or Apply("call", (self.string(token),), ("@",))

    def word(self, token: Token) -> Term:
        return {"true": YES, "false": NO, "null": NULL}[token]

    def name(self, token: Token) -> Term:
        return Name(_name(token))

    def input(self) -> Term:
        return INPUT

    def call(self, function: Token, args: tuple[Term, ...] | None) -> Term:
        name = _name(function)
        if name in ("date", "time", "date and time", "duration"):
            return applied("call", args or (), (name,))
        return Apply("call", args or (), (name,))

    def group(self, items: tuple[Term, ...]) -> Term:
        return items[0] if len(items) == 1 else Apply("tests", items)

    def list(self, items: tuple[Term, ...] | None) -> Term:
        return Apply("list", items or ())

    def entry(self, key: Token, value: Term) -> tuple[str, Term]:
        return _string(key) if key.type == "STRING" else _name(key), value

    def context(self, *entries: tuple[str, Term] | None) -> Term:
        members = dict(filter(None, entries))
        return Apply("context", tuple(members.values()), tuple(members))

    def closed_range(self, low: Term, high: Term, end: str) -> Term:
        return Apply("range", (low, high), ("[", end))

    def open_range(self, low: Term, high: Term, end: str) -> Term:
        return Apply("range", (low, high), ("(", end))

    def closed(self) -> str:
        return "]"

    def open(self) -> str:
        return ")"
