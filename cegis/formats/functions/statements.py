"""Statements."""

import ast
import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from cegis.formats.functions import usage
from cegis.formats.functions.calls import Calls
from cegis.formats.functions.expressions import SYMBOLS, only
from cegis.formats.functions.paths import Action, Ended, Exit
from cegis.formats.functions.relations import unreadable
from cegis.formats.functions.values import (
    External,
    Raised,
    Thrown,
    Unsupported,
    Value,
    is_plain,
    lifted,
    lowered,
    merged,
)
from cegis.formats.limits import MAX_OPEN_ITERATIONS
from cegis.formats.text import shown
from cegis.logic.formula import FALSE, TRUE, Formula

Choices = list[tuple[Callable[[], Formula], Action]]
_UPDATES = ("append", "add", "extend", "update")


class Interpreter(Calls):
    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.spend()
            self.line = statement.lineno
            self.reached[statement].append(self.path)
            self._execute(statement)

    def _execute(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.AnnAssign(value=None) | ast.Expr(value=ast.Constant()):
                pass
            case ast.Expr(
                value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method), args=[arg])
            ) if method in _UPDATES and name in self.frame.locals:
                self._update(name, method, self.evaluate(arg))
            case ast.Expr():
                self.evaluate(node.value)
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name), slice=key)]):
                value = self.evaluate(node.value)
                self._update(name, "__setitem__", self.evaluate(key), value)
            case ast.Assign():
                value = self.evaluate(node.value)
                for target in node.targets:
                    self.bind(target, value)
            case ast.AnnAssign(value=ast.expr() as given):
                self.bind(node.target, self.evaluate(given))
            case ast.AugAssign(target=ast.Name(id=name)) if type(node.op) in SYMBOLS:
                self._augment(name, SYMBOLS[type(node.op)], node.value)
            case ast.FunctionDef(decorator_list=[]):
                self.assign(node.name, lifted(self.local_function(node)))
            case ast.Import(names=[ast.alias(name="math", asname=None)]):
                self.assign("math", lifted(External("math")))
            case ast.Return():
                self._return(node.value)
            case ast.Raise():
                self._raise(node)
            case ast.Assert():
                self.either(self.holds(node.test), lambda: None, partial(self._fail, node))
            case ast.If():
                self._if(node)
            case ast.Match():
                self._match(node)
            case ast.For():
                source = self.evaluate(node.iter, is_iterated=True)
                self.apply(partial(self._for, node), source)
            case ast.While():
                self._while(node)
            case ast.Break() | ast.Continue():
                is_break = isinstance(node, ast.Break)
                (self._jumps.breaks if is_break else self._jumps.continues).append(self.here())
                raise Ended
            case ast.Try(finalbody=[]):
                self._try(node)
            case _:
                raise Unsupported(f"{shown(self.place.text)} is not supported")

    def _raise(self, node: ast.Raise) -> None:
        def throw(exception: Any) -> None:
            if isinstance(exception, Raised):
                raise Thrown(exception.of)
            if isinstance(exception, type) and issubclass(exception, BaseException):
                raise Thrown(exception)
            raise Thrown(TypeError) if is_plain(exception) else unreadable(exception)

        value = self._jumps.handled if node.exc is None else self.evaluate(node.exc)
        if value is None:
            raise Unsupported("a bare raise is supported only in an except block")
        if node.cause is not None:
            self.evaluate(node.cause)
        self.apply(throw, value)

    def _fail(self, node: ast.Assert) -> None:
        if node.msg is not None:
            self.evaluate(node.msg)
        self.line = node.lineno
        raise Thrown(AssertionError)

    def _augment(self, name: str, op: str, node: ast.expr) -> None:
        old, operand = self.variable(name), self.evaluate(node)
        if any(isinstance(item, list | set | dict) for _, item in old.options):
            self._require_own(name)
            if op == "+":
                self._update(name, "extend", operand)
                return
        self.assign(name, self.arithmetic(op, old, operand))

    def _require_own(self, name: str) -> None:
        function = self.frame.function
        if function is None or not usage.is_own_container(function.node, name):
            raise Unsupported(f"changing {name} may have effects, as other code can hold it")

    def _update(self, name: str, method: str, first: Value, *rest: Value) -> None:
        """Nothing else holds the container, so a changed copy can take its place."""

        def changed(container: Any, operand: Any = first) -> Any:
            if not isinstance(container, list | set | dict) or not hasattr(container, method):
                raise unreadable(container)
            if method == "append":
                operand = lowered(first)
            elif method == "extend":
                operand = self.items_of(operand)
            elif not is_plain(operand):
                raise unreadable(operand)
            result = copy.copy(container)
            self.structural(getattr(result, method), operand, *map(lowered, rest))
            return self.structural(lambda: result)

        self._require_own(name)
        operands = [] if method == "append" else [first]
        self.assign(name, self.apply(changed, self.variable(name), *operands))

    def _if(self, node: ast.If) -> None:
        def test(branch: ast.If) -> Formula:
            self.reached[branch].append(self.path)
            return self.holds(branch.test)

        choices: Choices = []
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
            choices.append((partial(test, branch), partial(self.block, branch.body)))
            rest = branch.orelse
        self.first([*choices, (lambda: TRUE, partial(self.block, rest))])

    def _match(self, node: ast.Match) -> None:
        def test(case: ast.match_case) -> Formula:
            self.line = case.pattern.lineno
            holds, guard = self.matches(case.pattern, subject), case.guard
            if guard is None:
                return holds
            guarded = self.either(holds, lambda: self.evaluate(guard), lambda: False)
            return self.truth(guarded)

        subject = self.evaluate(node.subject)
        choices: Choices = [(partial(test, c), partial(self.block, c.body)) for c in node.cases]
        self.first([*choices, (lambda: TRUE, lambda: None)])

    def _iterate(self, body: list[ast.stmt], leaving: list[Exit | None]) -> None:
        """One round of a loop. The inputs that break out are added to `leaving`."""
        jumps = self._jumps
        outer = jumps.breaks, jumps.continues
        jumps.breaks, jumps.continues = [], []
        end = self.attempt(partial(self.block, body))
        leaving += jumps.breaks
        staying = [end, *jumps.continues]
        jumps.breaks, jumps.continues = outer
        self.join(staying)

    def _for(self, node: ast.For, container: Any) -> None:
        def loop() -> None:
            for item in self.items_of(container):
                self.bind(node.target, lifted(item))
                self._iterate(node.body, leaving)
            self.block(node.orelse)

        leaving: list[Exit | None] = []
        end = self.attempt(loop)
        self.join([*leaving, end])

    def _while(self, node: ast.While) -> None:
        def loop() -> None:
            open_rounds = 0  # those in which some inputs left
            while open_rounds <= MAX_OPEN_ITERATIONS:
                before = self.path
                condition = self.holds(node.test)
                if (path := self.path & ~condition) is not FALSE:
                    finished.append(self.here()._replace(path=path))
                self.narrow(condition)
                self._iterate(node.body, leaving)
                open_rounds += self.path is not before
            self.line = node.lineno
            raise Unsupported(f"this loop may run more than {MAX_OPEN_ITERATIONS} times")

        def finish() -> None:
            self.join(finished)
            self.block(node.orelse)

        leaving: list[Exit | None] = []
        finished: list[Exit] = []
        self.attempt(loop)
        self.join([*leaving, self.attempt(finish)])

    def _try(self, node: ast.Try) -> None:
        mark = len(self.raised)
        body = self.attempt(partial(self.block, node.body))
        pending = self.raised[mark:]
        del self.raised[mark:]
        ends = [body and self.attempt(partial(self.block, node.orelse))]
        for handler in node.handlers:
            if pending:
                ends.append(self.attempt(partial(self._handle, handler, pending)))
        self.raised += pending
        self.join(ends)

    def _handle(self, handler: ast.ExceptHandler, pending: list[Exit]) -> None:
        """Takes what it catches out of `pending`."""
        self.line = handler.lineno
        self.join(pending)
        named = BaseException if handler.type is None else only(self.evaluate(handler.type))
        listed = named if isinstance(named, tuple) else (named,)
        classes = tuple(only(lifted(item)) for item in listed)
        for item in classes:
            if not isinstance(item, type):
                raise unreadable(item)
        caught = [exit for exit in pending if issubclass(exit.result, classes)]
        pending[:] = [exit for exit in pending if not issubclass(exit.result, classes)]
        self.join(caught)
        exception = merged((exit.path, lifted(Raised(exit.result))) for exit in caught)
        if handler.name is not None:
            self.assign(handler.name, exception)
        jumps, outer = self._jumps, self._jumps.handled
        jumps.handled = exception
        try:
            self.block(handler.body)
        finally:
            jumps.handled = outer
        variables = self.frame.variables
        self.frame.variables = {name: v for name, v in variables.items() if name != handler.name}
