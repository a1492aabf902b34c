"""Calls, comprehensions, and the built-in functions that go through a container."""

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from cegis.formats.conditions.computed import Term
from cegis.formats.functions.containers import Method
from cegis.formats.functions.expressions import Expressions, only
from cegis.formats.functions.paths import Ended, Exit
from cegis.formats.functions.relations import sample, unreadable
from cegis.formats.functions.values import (
    UNBOUND,
    External,
    Thrown,
    Unsupported,
    Value,
    is_plain,
    lifted,
    lowered,
    merged,
)
from cegis.logic.formula import TRUE, Formula

Step = Callable[[Value, Value], Any]  # from the result so far and an item, the next result
Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
_COLLECTING = (tuple, list, set, frozenset, sorted, dict)
_FOLDING = (any, all, next, sum, min, max)


class Loops(Expressions):
    def called(self, node: ast.Call) -> Value:
        callee = self.evaluate(node.func)
        target = callee.options[0][1] if len(callee.options) == 1 else None
        if isinstance(target, External) and target.name == "typing.cast" and len(node.args) == 2:
            return self.evaluate(node.args[1])
        if node.args and any(target is function for function in _FOLDING):
            return self._folded(target, node)
        if target is len and len(node.args) == 1 and isinstance(node.args[0], ast.ListComp):
            return self.fold(node.args[0], lifted(0), lambda n, _: self._added(n, lifted(1)))
        if any(isinstance(arg, ast.Starred) for arg in node.args):
            args = self.spread(node.args)
        else:
            args = [self._argument(arg, target) for arg in node.args]
        keywords = self._keywords(node)
        self.line = node.lineno
        self.calling(node, target)
        return self.apply(partial(self.call, args, keywords), callee)

    def calling(self, node: ast.Call, target: Any) -> None:
        """Told of each call, once its arguments are known."""

    def _argument(self, node: ast.expr, target: Any) -> Value:
        is_lazy = target is enumerate or target is zip  # so a generator may never reach its end
        is_join = isinstance(target, Method) and target.name == "join"
        is_consumed = is_join or any(target is function for function in _COLLECTING)
        if is_consumed and isinstance(node, ast.GeneratorExp):
            return self.comprehended(node)
        return self.evaluate(node, is_iterated=is_consumed or is_lazy)

    def _keywords(self, node: ast.Call) -> dict[str, Value]:
        if any(keyword.arg is None for keyword in node.keywords):
            raise Unsupported("a call with ** is not supported")
        return {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}

    def _folded(self, function: Any, node: ast.Call) -> Value:
        first, *others = node.args
        named = [keyword.arg for keyword in node.keywords]
        if function in (min, max) and named in ([], ["default"]):
            return self._extreme(function.__name__, node)
        if named or len(others) > (function in (sum, next)):
            raise Unsupported(f"this call of {function.__name__} is not supported")
        if function is sum:
            start = self.evaluate(others[0]) if others else lifted(0)
            if any(isinstance(sample(item), str | bytes) for _, item in start.options):
                raise Unsupported("sum() cannot join texts; use join()")
            return self.fold(first, start, self._added)
        if function is next:
            if not isinstance(first, ast.GeneratorExp):
                raise Unsupported("next is supported only on a generator expression")
            return self._search(first, lambda item: (TRUE, item), others)
        stop = function is any  # the truth of the item that decides

        def decides(item: Value) -> tuple[Formula, Value]:
            truth = self.truth(self.call([item], {}, bool))
            return truth if stop else ~truth, lifted(stop)

        def step(result: Value, item: Value) -> Value:
            return self.either(decides(item)[0], lambda: stop, lambda: result)

        if isinstance(first, ast.ListComp):  # a list is made in full
            return self.fold(first, lifted(not stop), step)
        return self._search(first, decides, [ast.Constant(not stop, lineno=node.lineno)])

    def _added(self, total: Value, item: Value) -> Value:
        for _, part in item.options:
            is_float = isinstance(part, float) and not part.is_integer()
            if is_float or (isinstance(part, Term) and part.kind in ("float", "number")):
                raise Unsupported(
                    "sum() rounds floats differently in each version of Python; "
                    "use +, or declare whole numbers"
                )
        return self.arithmetic("+", total, item)

    def _extreme(self, name: str, node: ast.Call) -> Value:
        def better(best: Any, item: Any) -> Any:
            return item if best is UNBOUND else self.extreme(name, best, item)

        def finish(best: Any) -> Any:
            if best is UNBOUND and default is None:
                raise Thrown(ValueError)
            return default if best is UNBOUND else best

        source = node.args[0]
        if len(node.args) > 1 or isinstance(source, ast.Starred):
            if node.keywords or len(node.args) == 1:
                raise Unsupported(f"this call of {name} is not supported")
            source = ast.Tuple(node.args, lineno=node.lineno)
        default = self._keywords(node).get("default")
        return self.apply(finish, self.fold(source, lifted(UNBOUND), partial(self.apply, better)))

    def _search(
        self,
        source: ast.expr,
        decides: Callable[[Value], tuple[Formula, Value]],
        default: list[ast.expr],
    ) -> Value:
        """Stop at the first item that decides, so that the later ones cannot raise."""
        fallback = self.evaluate(default[0]) if default else None
        start, failures = self.path, self.failures
        variables, found = self.frame.variables, list[Exit]()

        def step(nothing: Value, item: Value) -> Value:
            condition, result = decides(item)
            found.append(Exit(self.path & condition, variables, result))
            self.narrow(~condition)
            return nothing

        def exhaust() -> Value:
            self.fold(source, lifted(None), step, in_order=not isinstance(source, ast.Set))
            if fallback is None:
                raise Thrown(StopIteration)
            return fallback

        if end := self.attempt(exhaust):
            found.append(end._replace(variables=variables))
        self.join(found)
        if failures == self.failures:
            self.path = start
        return merged((exit.path, exit.result) for exit in found)

    def comprehended(self, node: Comprehension) -> Value:
        def add(items: list[Any], item: Value) -> Any:
            return self.structural(lambda: [*items, lowered(item)])

        def step(result: Value, item: Value) -> Value:
            return self.apply(lambda items: add(items, item), result)

        items = self._comprehension(node, lifted([]), step, not isinstance(node, ast.SetComp))
        if isinstance(node, ast.SetComp):
            return self.apply(partial(self.native, set), items)
        return self.apply(self._as_dict, items) if isinstance(node, ast.DictComp) else items

    def _as_dict(self, items: list[Any]) -> Any:
        pairs = [only(lifted(item)) for item in items]
        for key, _ in pairs:
            if not is_plain(key):
                raise unreadable(key)
        return self.structural(dict, pairs)

    def fold(self, source: ast.expr, start: Value, step: Step, *, in_order: bool = True) -> Value:
        """Go through a container, or through a comprehension without making one."""
        if isinstance(source, ast.GeneratorExp | ast.ListComp):
            return self._comprehension(source, start, step, in_order)
        return self._through(source, start, step, in_order)

    def _comprehension(
        self, source: Comprehension, start: Value, step: Step, in_order: bool
    ) -> Value:
        _refuse_assignments(source)
        if isinstance(source, ast.DictComp):
            element: ast.expr = ast.Tuple([source.key, source.value], lineno=source.lineno)
        else:
            element = source.elt

        def nested(level: int, tests: list[ast.expr], result: Value) -> Any:
            if tests:
                passed = partial(nested, level, tests[1:], result)
                return self.either(self.holds(tests[0]), passed, lambda: result)
            if level == len(source.generators):
                return step(result, self.evaluate(element))
            loop = source.generators[level]

            def iteration(result: Value, item: Value) -> Any:
                self.bind(loop.target, item)
                return nested(level + 1, loop.ifs, result)

            return self._through(loop.iter, result, iteration, in_order)

        variables, raised = self.frame.variables, len(self.raised)
        around = self.frame.around
        self.frame.around = variables if around is None else around
        end = self.attempt(partial(nested, 0, [], start))
        self.frame.around = around
        # The loop's variables are its own.
        self.raised[raised:] = [e._replace(variables=variables) for e in self.raised[raised:]]
        if end is None:
            raise Ended
        self.frame.variables = variables
        result: Value = end.result
        return result

    def _through(self, source: ast.expr, start: Value, step: Step, in_order: bool) -> Value:
        _refuse_assignments(source)

        def loop(container: Any) -> Value:
            result = start
            for item in self.items_of(container, in_order=in_order):
                self.spend()
                result = lifted(step(result, lifted(item)))
            return result

        return self.apply(loop, self.evaluate(source, is_iterated=True))

    def bind(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.assign(target.id, value)
        elif isinstance(target, ast.Tuple | ast.List):
            self.apply(partial(self._unpack, target.elts), value)
        else:
            raise Unsupported(f"assigning to {ast.unparse(target)} has effects")

    def _unpack(self, targets: list[ast.expr], container: Any) -> None:
        stars = [isinstance(target, ast.Starred) for target in targets]
        items = unpacked(self.items_of(container), stars)
        if items is None:
            raise Thrown(ValueError)
        for target, item in zip(targets, items, strict=True):
            self.bind(target.value if isinstance(target, ast.Starred) else target, lifted(item))


def unpacked(items: list[Any], stars: list[bool]) -> list[Any] | None:
    """An item for each target, and a list for the starred one. None if they do not fit."""
    if not any(stars):
        return items if len(items) == len(stars) else None
    if len(items) < len(stars) - 1:
        return None
    start = stars.index(True)
    end = len(items) - (len(stars) - start - 1)
    return [*items[:start], items[start:end], *items[end:]]


def _refuse_assignments(node: ast.expr) -> None:
    if any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):
        raise Unsupported(":= is not supported here")
