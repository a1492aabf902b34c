"""From text to nested lists that remember their place."""

from typing import TypeAlias

from lark import Token, UnexpectedCharacters

from cegis.formats.limits import MAX_NESTING, MAX_PARSED_CHARACTERS
from cegis.formats.parsing import load_parser
from cegis.formats.text import check_size
from cegis.runtime.errors import InputError


class Form(list["Item"]):
    """What stands between a pair of brackets."""

    __slots__ = ("column", "line")
    line: int | None
    column: int | None

    @property
    def head(self) -> str:
        """The first item, if it is an atom."""
        return str(self[0]) if self and isinstance(self[0], Token) else ""


Item: TypeAlias = Form | Token


def read_items(text: str, source: str) -> list[Item]:
    check_size(text, source, MAX_PARSED_CHARACTERS)
    opened = [Form()]
    try:
        for token in load_parser("sexpr", lexer="basic").lex(text):
            if token.type == "ATOM":
                opened[-1].append(token)
            elif token.type == "OPEN":
                if len(opened) > MAX_NESTING:
                    cause = f"nested too deeply: the limit is {MAX_NESTING:,} levels"
                    raise InputError(cause, source, token.line, token.column)
                form = Form()
                form.line, form.column = token.line, token.column
                opened[-1].append(form)
                opened.append(form)
            elif len(opened) > 1:
                opened.pop()
            else:
                raise InputError("this ')' closes nothing", source, token.line, token.column)
    except UnexpectedCharacters as error:
        cause = f"this {error.char} is never closed"
        raise InputError(cause, source, error.line, error.column) from None
    if len(opened) > 1:
        raise InputError("this '(' is never closed", source, opened[1].line, opened[1].column)
    return opened[0]


def name_of(atom: Token) -> str:
    """A symbol without its bars: the inverse of `smt_symbol`."""
    if atom[0] != "|":
        return str(atom)
    return atom[1:-1].replace("%5C", "\\").replace("%7C", "|")
