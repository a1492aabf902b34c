"""The parts of a definition that have no inputs: constants, annotations and decorators."""

import ast
from functools import partial
from typing import Any

from cegis.formats.functions.expressions import only
from cegis.formats.functions.statements import Interpreter
from cegis.formats.functions.values import (
    External,
    Frame,
    Scope,
    Unsupported,
    lifted,
)
from cegis.formats.text import shown

_ROLES = {f"builtins.{role}": role for role in ("property", "staticmethod", "classmethod")}
_ROLES["functools.cached_property"] = "property"
_TRANSPARENT = {"functools.cache", "functools.lru_cache", "typing.final", "typing.override"}
_TRANSPARENT |= {"typing.no_type_check", "enum.unique", "functools.total_ordering"}
RECORDS = {"dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.define", "attr.frozen"}


def constant(node: ast.expr, scope: Scope, known: dict[str, Any] | None = None) -> Any:
    """The value of an expression that has no inputs. `known` holds a class's earlier names."""
    interpreter = Interpreter(scope)
    interpreter.frame = Frame(scope, {name: lifted(item) for name, item in (known or {}).items()})
    end = interpreter.attempt(partial(interpreter.evaluate, node))
    for exit in interpreter.refused:
        line = "" if "(line " in exit.result else f" (line {exit.places[0].line})"
        raise Unsupported(exit.result + line)
    if end is None:
        raise Unsupported(f"line {node.lineno} raises {interpreter.raised[0].result.__name__}")
    return only(end.result)


def annotation(node: ast.expr | str, scope: Scope) -> Any:
    if isinstance(node, str):
        try:
            node = ast.parse(node.strip(), mode="eval").body
        except (SyntaxError, ValueError):
            raise Unsupported(f"{shown(str(node))} is not a type") from None
    value = constant(node, scope)
    return annotation(value, scope) if isinstance(value, str) else value


def decorators_of(node: ast.FunctionDef | ast.ClassDef, scope: Scope) -> list[str]:
    """Their full names. One that may change the meaning is refused."""
    names = []
    for decorator in node.decorator_list:
        try:
            found = constant(getattr(decorator, "func", decorator), scope)
        except Unsupported:
            found = None
        name = found.name if isinstance(found, External) else ""
        if name not in {*_ROLES, *_TRANSPARENT, *RECORDS}:
            place = scope.place(decorator.lineno)
            cause = f"the decorator @{ast.unparse(decorator)} may change what {node.name} does"
            raise Unsupported(cause, place)
        names.append(name)
    return names


def role_of(node: ast.FunctionDef, scope: Scope) -> str:
    roles = [_ROLES[name] for name in decorators_of(node, scope) if name in _ROLES]
    return roles[0] if roles else "function"
