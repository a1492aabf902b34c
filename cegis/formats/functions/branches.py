"""The branches of a function that no input can take."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cegis.formats.functions import usage
from cegis.formats.functions.reading import Reading
from cegis.logic.formula import any_of
from cegis.runtime.budget import UNLIMITED, Budget


class DeadBranch(NamedTuple):
    line: int  # of its test, if it has one
    message: str


def dead_branches(reading: Reading, budget: Budget = UNLIMITED) -> list[DeadBranch]:
    """Of the function's own lines, since a helper may have other callers. Only the outermost."""
    reading.translation.engine.budget = budget
    try:
        return sorted(_Search(reading).function())
    finally:
        reading.translation.engine.budget = UNLIMITED


class _Search:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._function = reading, reading.code.function

    def _runs(self, node: ast.AST) -> bool:
        translation, paths = self._reading.translation, self._reading.run.reached.get(node, [])
        return translation.is_possible(translation.formula(any_of(paths)))

    def function(self) -> Iterator[DeadBranch]:
        node = self._function.node
        if isinstance(node, ast.FunctionDef):
            yield from self._block(node.body, node.lineno, "")
        for part in usage.own_nodes(node):
            if isinstance(part, ast.IfExp) and self._runs(part):
                for arm, truth in ((part.body, "never"), (part.orelse, "always")):
                    if not self._runs(arm):
                        test, value = ast.unparse(part.test), ast.unparse(arm)
                        cause = f"`{value}` is never chosen: `{test}` {truth} holds here"
                        yield DeadBranch(arm.lineno, cause)

    def _block(self, body: Sequence[ast.stmt], line: int, cause: str) -> Iterator[DeadBranch]:
        """`line` and `cause` say why, if not even its first statement runs."""
        for index, statement in enumerate(body):
            if self._runs(statement):
                yield from self._within(statement)
                continue
            if index:
                line, cause = (
                    statement.lineno,
                    "this never runs: no input gets past the lines above",
                )
            if not _says_it_is_dead(statement):
                yield DeadBranch(line, cause)
            return

    def _within(self, node: ast.stmt) -> Iterator[DeadBranch]:
        if isinstance(node, ast.If | ast.While):
            test = f"this branch never runs: `{ast.unparse(node.test)}`"
            yield from self._block(node.body, node.lineno, f"{test} never holds here")
            cause = f"{test} on line {node.lineno} always holds"
            yield from self._otherwise(node.orelse, cause)
        elif isinstance(node, ast.Match):
            for case in node.cases:
                cause = (
                    f"this branch never runs: `case {ast.unparse(case.pattern)}` never matches here"
                )
                yield from self._block(case.body, case.pattern.lineno, cause)
        elif isinstance(node, ast.For | ast.Try):
            yield from self._block(node.body, node.lineno, "this loop never runs")
            for handler in getattr(node, "handlers", ()):
                yield from self._block(handler.body, handler.lineno, "this never catches anything")
            yield from self._otherwise(node.orelse, "this `else` never runs")

    def _otherwise(self, body: Sequence[ast.stmt], cause: str) -> Iterator[DeadBranch]:
        if body:
            yield from self._block(body, body[0].lineno, cause)


def _says_it_is_dead(statement: ast.stmt) -> bool:
    text = ast.unparse(statement)
    if isinstance(statement, ast.Expr | ast.Return):
        return "assert_never(" in text
    return text.startswith(("assert False", "raise AssertionError"))
