"""Parse the spec language, and turn its expressions into formulas."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from lark import Token, Tree

from cegis.formats.parsing import Node, error_at, fold, load_parser, parse
from cegis.formats.text import shown
from cegis.logic.formula import Formula, all_of, any_of, const, iff, ite, parity
from cegis.logic.names import OPERATOR_WORDS, QUOTED
from cegis.runtime.errors import close_match

_STATEMENTS = (
    *("inputs", "outputs", "assume", "require", "define", "example", "grammar"),
    *("class", "rule", "width", "max-size", "cost", "anchor", "radius", "ties"),
)
_QUOTED_OR_COMMENT = re.compile(rf"{QUOTED}|#[^\n]*")
# One pattern each, starting with a literal: together they would be tried at every character.
_FIELD_SIGNS = (
    *(r":(?<!::)(?!:)", "==", "!=", r"<(?!->)", r">(?<!->)", r"\?\?", r"ount(?<=\b[Cc]ount) *\("),
    *(r" in +[{\d]", r"(?m)^ *example\b.*="),
)
_WORDING = {
    "_REQUIRE": "a statement",
    "NAME": "a name",
    "CONSTANT": "a constant",
    "_NOT": "'!'",
    "_OPEN": "'('",
    "BITS": "bits",
    "VALUE": "a value",
    "_IMPLIES": "an operator such as '->'",
    "RPAR": "')'",
    "_EQUALS": "'='",
    "_DERIVES": "'::='",
    "_THEN": "'then'",
    "_ELSE": "'else'",
    "_NL": "the end of the line",
}


def statements(text: str, source: str, start: str, *, typed: bool = False) -> list[Tree[Token]]:
    """The lines of a "spec" or of "programs". Only text that needs it gets the larger grammar."""
    grammar = "cegis+fields" if typed or uses_fields(text) else "cegis"
    parser = load_parser(grammar, start=("spec", "programs"))
    tree = parse(parser, text, source, start=start, wording=_WORDING, hint=_hint)
    return [line for line in tree.children if isinstance(line, Tree)]


def uses_fields(text: str) -> bool:
    """Whether it has a sign that the language of bits lacks."""
    found = [sign for sign in _FIELD_SIGNS if re.search(sign, text)]
    code = _QUOTED_OR_COMMENT.sub('""', text) if found else ""
    return any(re.search(sign, code) for sign in found)


def operands_of(node: Node, op: str) -> Sequence[Node]:
    return node.children if isinstance(node, Tree) and node.data == op else [node]


def _hint(found: str, expected: set[str]) -> str:
    if "_REQUIRE" in expected:
        return close_match(found, _STATEMENTS)
    if found.startswith(("=", "<=")) and "_IFF" in expected:
        return " (equivalence is written <-> or ==, and implication ->)"
    if found[:1] in ("'", "+", "*", "\u00b7", "\u2032") and "_AND" in expected:
        return " (textbook notation is not read: write A'B + C as !A & B | C)"
    if "_AND" in expected and (found[:1].isalpha() or found[:1] == "("):
        return " (an operator is missing: a product is written A & B)"
    if expected & {"NAME", "_AND"} and re.match(r"[\[.'\u201c\u201d\d]|-(?!>)|<(?!-)", found):
        return ' (a name with other characters goes in straight double quotes, as "x[0]")'
    return ""


def name_of(token: Node, source: str, *, is_value: bool = False) -> str:
    assert isinstance(token, Token)
    if token.type != "QUOTED":
        if token.lower() in OPERATOR_WORDS:
            cause = f"unexpected {shown(token.value)}; as a name it needs double quotes"
            raise error_at(token, cause, source)
        return str(token)
    try:
        name: str = json.loads(token, strict=False)
        name.encode()
    except ValueError:
        cause = "bad escape in a quoted name; a backslash is written \\\\"
        raise error_at(token, cause, source) from None
    if not name and not is_value:
        raise error_at(token, "a name cannot be empty", source)
    return name


def is_name(node: Node) -> bool:
    return isinstance(node, Token) and node.type in ("NAME", "QUOTED")


def constant_of(node: Node) -> bool | None:
    if isinstance(node, Token) and node.type == "CONSTANT":
        return node.lower() in ("1", "true")
    return None


def combine(op: str, args: Sequence[Formula]) -> Formula:
    """The formula of one operator of the grammar."""
    match op:
        case "not":
            return ~args[0]
        case "and":
            return all_of(args)
        case "or":
            return any_of(args)
        case "xor":
            return parity(args)
        case "implies":
            return any_of([*(~arg for arg in args[:-1]), args[-1]])
        case "iff":
            return reduce(iff, args)
    rest = args[-1]
    for at in reversed(range(0, len(args) - 1, 2)):
        rest = ite(args[at], args[at + 1], rest)
    return rest


class Scope:
    """The names that an expression may use. A definition is shared, never expanded."""

    def __init__(self, names: Mapping[str, Formula], source: str) -> None:
        self.names, self.source = dict(names), source
        self._defined_at: dict[str, int | None] = {}

    def define(self, lines: Iterable[Tree[Token]]) -> None:
        definitions = [line.children for line in lines if line.data == "define"]
        for token, _ in definitions:
            assert isinstance(token, Token)
            name = name_of(token, self.source)
            if name in self.names or name in self._defined_at:
                raise error_at(token, f"{shown(name)} is already declared", self.source)
            self._defined_at[name] = token.line
        for token, body in definitions:
            self._bind(name_of(token, self.source), body)

    def _bind(self, name: str, body: Node) -> None:
        self.names[name] = self.formula(body)

    def formula(self, node: Node) -> Formula:
        return fold(node, self.leaf, combine)

    def is_about_output(self, token: Token) -> bool:
        return self.leaf(token).has_call

    def leaf(self, token: Token) -> Formula:
        if token.type == "CONSTANT":
            return const(bool(constant_of(token)))
        name = name_of(token, self.source)
        if name in self.names:
            return self.names[name]
        raise error_at(token, self._unknown(name), self.source)

    def _unknown(self, name: str) -> str:
        """Why a name has no meaning here."""
        if name in self._defined_at:
            return f"{shown(name)} is used before its definition on line {self._defined_at[name]}"
        return f"undeclared name {shown(name)}{close_match(name, tuple(self.names))}"
