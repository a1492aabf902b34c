"""Calls of functions whose source is at hand, which are read in place."""

import ast
from collections.abc import Sequence
from functools import partial
from typing import Any

from attrs import Factory, define

from cegis.formats.functions import usage
from cegis.formats.functions.paths import Ended, Exit
from cegis.formats.functions.patterns import Patterns
from cegis.formats.functions.values import (
    Frame,
    Function,
    Scope,
    Thrown,
    Unsupported,
    Value,
    lifted,
    lowered,
    merged,
)
from cegis.formats.limits import MAX_CALL_DEPTH
from cegis.formats.text import shown


@define
class _Jumps:
    """Of one call."""

    returns: list[Exit] = Factory(list)
    breaks: list[Exit] = Factory(list)
    continues: list[Exit] = Factory(list)
    handled: Value | None = None  # what a bare `raise` raises


class Calls(Patterns):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._jumps, self._depth = _Jumps(), 0
        self._last_call: ast.Call | None = None
        self._inlined: tuple[ast.Call | None, list[Exit]] = None, []

    def returns_of(
        self, function: Function, args: list[Value], keywords: dict[str, Value]
    ) -> list[Exit]:
        """Read a call. What it raises is added to `raised`."""
        if self._depth >= MAX_CALL_DEPTH:
            raise Unsupported(f"calls are nested more than {MAX_CALL_DEPTH} deep")
        variables = _arguments(function, args, keywords)
        node, caller, jumps, place = function.node, self.frame, self._jumps, self.place
        frame = Frame(function.scope, variables, usage.locals_of(node), function)
        self.frame, self._jumps, raised = frame, _Jumps(), len(self.raised)
        self._depth += 1
        self.attempt(partial(self._body, node))
        self._depth -= 1
        returns, frame.is_over = self._jumps.returns, True
        self.frame, self._jumps = caller, jumps
        trail = (place,) if self._depth else ()
        self.raised[raised:] = [
            exit._replace(variables=caller.variables, places=(*exit.places, *trail))
            for exit in self.raised[raised:]
        ]
        return [exit._replace(variables=caller.variables) for exit in returns]

    def calling(self, node: ast.Call, target: Any) -> None:
        self._last_call = node if isinstance(target, Function) else None

    def invoke(self, function: Function, args: list[Value], keywords: dict[str, Value]) -> Value:
        start, failures = self.path, self.failures
        call, self._last_call = self._last_call, None
        returns = self.returns_of(function, args, keywords)
        self._inlined = call, returns
        self.join(returns)
        if failures == self.failures:
            self.path = start
        return merged((exit.path, exit.result) for exit in returns)

    def _body(self, node: ast.FunctionDef | ast.Lambda) -> None:
        self.line = node.lineno
        if blocker := usage.blocker_in(node):
            self.line = blocker.lineno
            raise Unsupported(f"{shown(ast.unparse(blocker))} is not supported")
        if isinstance(node, ast.Lambda):
            self._return(node.body)
        else:
            self.block(node.body)
            self.line = node.end_lineno or node.lineno
            self._return(None)

    def block(self, statements: Sequence[ast.stmt]) -> None:
        raise NotImplementedError

    def _return(self, node: ast.expr | None) -> None:
        self._inlined = None, []
        value = lifted(None) if node is None else self.evaluate(node)
        call, returns = self._inlined
        if node is not None and call is node:  # the line that decides is in the callee
            for exit in returns:
                self._jumps.returns.append(exit._replace(places=(*exit.places, self.place)))
        else:
            self._jumps.returns.append(self.here(value))
        raise Ended


def _arguments(
    function: Function, args: list[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    """The value of each parameter."""
    declared = function.node.args
    positional = [arg.arg for arg in (*declared.posonlyargs, *declared.args)]
    values = dict(zip(positional, args, strict=False))
    by_keyword = {arg.arg for arg in (*declared.args, *declared.kwonlyargs)}
    extra = {name: lowered(value) for name, value in keywords.items() if name not in by_keyword}
    has_too_many = len(args) > len(positional) and declared.vararg is None
    if has_too_many or (extra and not declared.kwarg) or by_keyword & values.keys() & set(keywords):
        raise Thrown(TypeError)
    values |= {name: value for name, value in keywords.items() if name in by_keyword}
    for name in function.parameters:
        if name not in values:
            if name not in function.defaults:
                raise Thrown(TypeError)
            values[name] = lifted(function.defaults[name]())
    if declared.vararg is not None:
        values[declared.vararg.arg] = lifted(tuple(map(lowered, args[len(positional) :])))
    if declared.kwarg is not None:
        values[declared.kwarg.arg] = lifted(extra)
    return values
