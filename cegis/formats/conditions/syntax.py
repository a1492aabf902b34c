"""Parse a Python condition, and tell where the spec language would read its text otherwise."""

import ast
import math
import re
from collections.abc import Iterator
from typing import Any

from cegis.formats.limits import check_limit
from cegis.formats.text import decode, shown
from cegis.logic.words import MAX_WIDTH
from cegis.runtime.errors import InputError

SOURCE = "<condition>"
MAX_CHARACTERS = 100_000
MAX_DEPTH = 150  # Python's own parser stops at 200 brackets
NOT_CONSTANT = object()
_BOOLS = {"false": False, "true": True}  # as cegis prints them
BIT_OPERATORS = (ast.BitAnd, ast.BitOr, ast.BitXor)
_ONLY_PYTHON = (
    *(ast.Mult, ast.FloorDiv, ast.Mod, ast.LShift, ast.RShift, ast.IfExp, ast.Is, ast.IsNot),
    *(ast.NotIn, ast.Tuple, ast.List, ast.Call, ast.Attribute),
)
# So that most text need not be parsed twice.
_MAY_BE_PYTHON = re.compile(r"[<>=\[.%*]|\b(?:i[fns]|bool|all|any)\b")
_TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*+"|#.*|\w+|<?->|[<>=!]=|[()|^&=,]')
_NEW_FORMULA = {"then", "elif", "else", "assume", "require", "define", "->", "<->", "=", ","}


def parse_condition(text: str) -> ast.expr:
    check_limit(len(text), MAX_CHARACTERS, "characters", SOURCE)
    try:
        tree = ast.parse(decode(text, SOURCE).strip(), SOURCE, "eval").body
    except SyntaxError as error:
        raise InputError(error.msg, SOURCE, error.lineno or None, error.offset or None) from None
    except (RecursionError, MemoryError):
        raise too_deep() from None
    except ValueError as error:
        raise InputError(str(error), SOURCE) from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        for node in level:
            if isinstance(value := getattr(node, "value", None), int) and value >> MAX_WIDTH:
                raise error_at(node, f"an integer needs more than {MAX_WIDTH} bits")
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep()
    return tree


def is_python(text: str) -> bool:
    """Whether the text parses as a Python expression."""
    try:
        parse_condition(text)
    except InputError:
        return False
    return True


def too_deep() -> InputError:
    return InputError(f"this condition is nested more than {MAX_DEPTH} levels deep", SOURCE)


def error_at(node: ast.AST, cause: str) -> InputError:
    if not hasattr(node, "lineno"):  # not made from text
        return InputError(cause)
    return InputError(cause, SOURCE, node.lineno, getattr(node, "col_offset", 0) + 1)


def unsupported(node: ast.AST, why: str = "is not supported in a condition") -> InputError:
    return error_at(node, f"{shown(ast.unparse(node))} {why}")


def name_of(node: ast.AST) -> str | None:
    """Of an input, which may have dots: `user.age`. `Role.ADMIN`, with its capital, is a value."""
    if isinstance(node, ast.Name):
        return node.id if constant_of(node) is NOT_CONSTANT else None
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name) or node.id[0].isupper():
        return None
    return ".".join([node.id, *reversed(parts)])


def constant_of(node: ast.AST) -> Any:
    """A number, a bool, a string or None, or else NOT_CONSTANT."""
    match node:
        case ast.Constant(value=value) if not isinstance(value, bytes | complex | type(...)):
            return NOT_CONSTANT if isinstance(value, float) and math.isinf(value) else value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float()) as operand):
            value = constant_of(operand)
            return value if value is NOT_CONSTANT else -value
        case ast.Name(id=name) if name in _BOOLS and hasattr(node, "lineno"):
            return _BOOLS[name]
        case ast.Attribute(value=ast.Name()) if name_of(node) is None:
            return node.attr
    return NOT_CONSTANT


def comparisons(node: ast.Compare) -> Iterator[tuple[ast.expr, ast.cmpop, ast.expr]]:
    """The links of a chain such as `0 < x <= 5`."""
    return zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)


def guessed_condition(text: str, *, declared: bool) -> ast.expr | None:
    """For text of no stated language: its tree, if it looks like Python and not like a spec.

    Never where the two bind its operators differently. Unless types are `declared`, the spec
    language has no use for a comparison.
    """
    if not _MAY_BE_PYTHON.search(text):
        return None
    tree = parse_condition(text)
    nodes = list(ast.walk(tree))
    compared = [
        side for n in nodes if isinstance(n, ast.Compare) for side in (n.left, *n.comparators)
    ]
    if precedence_clash(text) or any(
        isinstance(side, ast.BinOp) and isinstance(side.op, BIT_OPERATORS) for side in compared
    ):
        return None
    if any(isinstance(node, ast.Call) and name_of(node.func) == "count" for node in nodes):
        return None
    is_python = any(
        isinstance(node, _ONLY_PYTHON) or len(getattr(node, "ops", ())) > 1 for node in nodes
    )
    return tree if is_python or (compared and ("'" in text or not declared)) else None


def precedence_clash(text: str) -> str | None:
    """For text in the spec language, where `and` and `&` are one operator, as are `not` and `!`."""
    if len(text) > MAX_CHARACTERS:  # too long to have been meant as Python
        return None
    if "and" not in text and "not" not in text:  # most candidates, so a check need not scan them
        return None
    levels: list[set[str]] = [set()]  # the operators met within each open bracket
    for token in _TOKEN.findall(text):
        seen = levels[-1]
        if token == "(":
            levels.append(set())
        elif token == ")" and len(levels) > 1:
            levels.pop()
        elif token in _NEW_FORMULA or token == "or":
            seen.clear()
        elif token in ("and", "not", "|", "^", "&"):
            if token == "and":
                seen.discard("not")
            clashes = {"and": "|^", "|": ("and", "not"), "^": ("and", "not"), "&": ("not",)}
            for other in sorted(seen.intersection(clashes.get(token, ()))):
                word, sign = (token, other) if token == "and" else (other, token)
                return (
                    f"`{word}` is mixed with `{sign}`: here `{word}` binds tighter, "
                    f"and in Python `{sign}` does; add brackets"
                )
            seen.add(token)
    return None
