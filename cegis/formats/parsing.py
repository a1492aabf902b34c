"""Load Lark grammars, and parse with limits and readable errors."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from cegis.formats.limits import MAX_NESTING, MAX_PARSED_CHARACTERS
from cegis.formats.text import check_size, shown
from cegis.runtime.errors import InputError

Node = Tree[Token] | Token
T = TypeVar("T")
_GRAMMARS = Path(__file__).parent / "grammars"


@cache
def load_parser(name: str, **options: Any) -> Lark:
    """The LALR parser of grammars/NAME.lark, built once. In `A+B`, B extends A.

    Options go to Lark and are hashable.
    """
    text = "\n".join((_GRAMMARS / f"{part}.lark").read_text("utf-8") for part in name.split("+"))
    if isinstance(options.get("start"), tuple):
        options["start"] = list(options["start"])
    return Lark(text, parser="lalr", **options)


def parse(
    parser: Lark,
    text: str,
    source: str,
    *,
    start: str = "start",
    wording: Mapping[str, str],
    hint: Callable[[str, set[str]], str] = lambda found, expected: "",
) -> Tree[Token]:
    """Parse a language of lines. `wording` names the terminals worth listing as expected."""
    check_size(text, source, MAX_PARSED_CHARACTERS)
    run: Any = parser.parse_interactive(text + "\n", start=start)
    stack, last = run.parser_state.state_stack, None
    depth = 0
    try:
        for last in run.iter_parse():
            depth += (last[0] == "(") - (last[0] == ")")
            # A bracket takes a few stack entries; the stack also shows nesting without brackets.
            if depth > MAX_NESTING or len(stack) > 4 * MAX_NESTING:
                cause = f"nested too deeply: the limit is {MAX_NESTING:,} levels"
                raise InputError(cause, source, last.line, last.column)
        tree: Tree[Token] = run.feed_eof(last)
        return tree
    except UnexpectedToken as error:
        word, line, column = str(error.token), error.line, error.column
    except UnexpectedCharacters as error:
        word, line, column = error.char, error.line, error.column
    expected = run.accepts()
    found = shown(word.split("\n")[0].strip()) if word.strip(" ")[:1] not in "\n" else "end of line"
    wanted = list(dict.fromkeys(words for name, words in wording.items() if name in expected))
    listing = " or ".join(filter(None, [", ".join(wanted[:-1]), *wanted[-1:]]))
    cause = f"syntax error: unexpected {found}" + (f"; expected {listing}" if wanted else "")
    raise InputError(cause + hint(word, expected), source, line, column)


def fold(root: Node, leaf: Callable[[Token], T], branch: Callable[[str, Sequence[T]], T]) -> T:
    """Evaluate a tree from its leaves, left to right, without recursion."""
    if isinstance(root, Token):
        return leaf(root)
    values: list[T] = []
    stack = [(root, iter(root.children))]
    while stack:
        tree, children = stack[-1]
        for child in children:
            if isinstance(child, Tree):
                stack.append((child, iter(child.children)))
                break
            values.append(leaf(child))
        else:
            stack.pop()
            first = len(values) - len(tree.children)
            values[first:] = [branch(tree.data, values[first:])]
    return values[0]


def leaves(root: Node) -> list[Token]:
    found: list[Token] = []
    fold(root, found.append, lambda *_: None)
    return found


def error_at(node: Node, cause: str, source: str) -> InputError:
    token = leaves(node)[0]
    return InputError(cause, source, token.line, token.column)
