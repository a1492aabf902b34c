"""The value of an expression."""

import ast
import types
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from cegis.formats.conditions.computed import OPERATORS, Term
from cegis.formats.functions.library import Library, View
from cegis.formats.functions.paths import Action
from cegis.formats.functions.relations import unreadable
from cegis.formats.functions.values import (
    UNBOUND,
    External,
    Frame,
    Function,
    Scope,
    Thrown,
    Unsupported,
    Value,
    boolean,
    is_plain,
    lifted,
    lowered,
)
from cegis.formats.text import shown
from cegis.logic.formula import FALSE, TRUE, Formula

SYMBOLS = {type(node): symbol for symbol, node in OPERATORS.items()}
_ORDERS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_CONVERSIONS = {ord("r"): "repr", ord("s"): "format"}


class Expressions(Library):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.reached: dict[ast.AST, list[Formula]] = defaultdict(list)

    def called(self, node: ast.Call) -> Value:
        raise NotImplementedError

    def comprehended(self, node: ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
        raise NotImplementedError

    def evaluate(self, node: ast.expr, *, is_iterated: bool = False) -> Value:
        self.spend()
        outer, self.line = self.line, node.lineno
        value = lifted(self._evaluate(node))
        if not is_iterated and any(isinstance(item, View) for _, item in value.options):
            raise Unsupported("this can only be looped over; wrap it in list() or tuple()")
        self.line = outer
        return value

    def holds(self, node: ast.expr) -> Formula:
        """Where its value is true."""
        if isinstance(node, ast.BoolOp):
            return self.truth(self._short_circuit(node, lambda part: boolean(self.holds(part))))
        value, self.line = self.evaluate(node), node.lineno
        return self.truth(self.apply(lambda item: boolean(self.truth_of(item)), value))

    def assign(self, name: str, value: Value) -> None:
        self.frame.variables = {**self.frame.variables, name: value}

    def _evaluate(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=value) if is_plain(value):
                return value
            case ast.Constant(value=types.EllipsisType()):
                return External("builtins.Ellipsis")
            case ast.Name(id=name):
                return self.variable(name)
            case ast.NamedExpr():
                self.assign(node.target.id, self.evaluate(node.value))
                return self.variable(node.target.id)
            case ast.BoolOp():
                return self._short_circuit(node, self.evaluate)
            case ast.IfExp():
                return self._conditional(node)
            case ast.UnaryOp(op=ast.Not()):
                return boolean(~self.holds(node.operand))
            case ast.UnaryOp():
                return self.apply(partial(self._unary, node.op), self.evaluate(node.operand))
            case ast.BinOp() if type(node.op) in SYMBOLS:
                left, right = self.evaluate(node.left), self.evaluate(node.right)
                return self.arithmetic(SYMBOLS[type(node.op)], left, right)
            case ast.Compare():
                return self._chain(self.evaluate(node.left), node.ops, node.comparators)
            case ast.Attribute():
                return self.apply(partial(self.attribute, node.attr), self.evaluate(node.value))
            case ast.Subscript():
                container, key = self.evaluate(node.value), self.evaluate(node.slice)
                return self.apply(self.subscript, container, key)
            case ast.Slice():
                ends = [node.lower, node.upper, node.step]
                values = [self.evaluate(end) if end else lifted(None) for end in ends]
                return self.apply(partial(self.native, slice), *values)
            case ast.Tuple():
                return self.structural(tuple, map(lowered, self.spread(node.elts)))
            case ast.List():
                return self.structural(list, map(lowered, self.spread(node.elts)))
            case ast.Set():
                members = self.spread(node.elts, in_order=False)
                return self.apply(lambda *items: self.native(set, items), *members)
            case ast.Dict():
                return self._dict(node)
            case ast.JoinedStr():
                return self._text(node)
            case ast.Lambda():
                return self.local_function(node)
            case ast.Call():
                return self.called(node)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self.comprehended(node)
        raise Unsupported(f"{shown(ast.unparse(node))} is not supported")

    def variable(self, name: str) -> Value:
        frame: Frame | None = self.frame
        while frame is not None and name not in self._visible(frame) and name not in frame.locals:
            frame = None if frame.function is None else frame.function.outer
        if frame is None:
            return lifted(self.frame.scope.lookup(name))
        if frame.is_over:
            raise Unsupported(f"{name} belongs to a call that has returned")
        value = self._visible(frame).get(name, lifted(UNBOUND))
        bound = tuple(option for option in value.options if option[1] is not UNBOUND)
        error = UnboundLocalError if frame is self.frame else NameError
        if not bound:
            raise Thrown(error)
        for where, item in value.options:
            if item is UNBOUND:
                self.throw_if(where, error)
                return Value(bound)
        return value

    def _visible(self, frame: Frame) -> Mapping[str, Value]:
        return frame.variables if frame is self.frame or frame.around is None else frame.around

    def local_function(self, node: ast.FunctionDef | ast.Lambda) -> Function:
        if self.frame.around is not None:
            raise Unsupported("a lambda in a comprehension is not supported")
        values = {name: self.evaluate(default) for name, default in defaults_of(node).items()}
        defaults = {name: partial(lifted, value) for name, value in values.items()}
        return Function(node, self.frame.scope, defaults, outer=self.frame)

    def spread(self, nodes: Sequence[ast.expr], *, in_order: bool = True) -> list[Value]:
        """The values, with starred ones taken apart."""
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                container = only(self.evaluate(node.value, is_iterated=True))
                values += map(lifted, self.items_of(container, in_order=in_order))
            else:
                values.append(self.evaluate(node))
        return values

    def _short_circuit(self, node: ast.BoolOp, evaluate: Callable[[ast.expr], Value]) -> Value:
        """`and` and `or` give the operand at which they stop."""
        stops_at = isinstance(node.op, ast.Or)
        operands: list[Value] = []

        def stops(part: ast.expr) -> Formula:
            operands.append(evaluate(part))
            truth = self.truth(operands[-1])
            return truth if stops_at else ~truth

        def operand() -> Value:
            options = operands[-1].options
            kept = [(where, _known_to_be(stops_at, item)) for where, item in options]
            return Value(tuple(option for option in kept if option[1] is not UNBOUND) or options)

        def last() -> Value:
            value = evaluate(node.values[-1])
            self.atoms.note("truth", *(item for _, item in value.options if isinstance(item, Term)))
            return value

        choices: list[tuple[Callable[[], Formula], Action]]
        choices = [(partial(stops, part), operand) for part in node.values[:-1]]
        return self.first([*choices, (lambda: TRUE, last)])

    def _conditional(self, node: ast.IfExp) -> Value:
        def arm(part: ast.expr) -> Value:
            self.reached[part].append(self.path)
            return self.evaluate(part)

        self.reached[node].append(self.path)
        condition = self.holds(node.test)
        return self.either(condition, partial(arm, node.body), partial(arm, node.orelse))

    def _unary(self, op: ast.unaryop, item: Any) -> Any:
        if not isinstance(item, Term):
            method = {ast.USub: lambda x: -x, ast.UAdd: lambda x: +x, ast.Invert: lambda x: ~x}
            return self.native(method[type(op)], item)
        if item.kind == "str":
            raise Thrown(TypeError)
        if isinstance(op, ast.Invert):
            return self.binary("^", item, -1)
        return self.binary("*", -1, item) if isinstance(op, ast.USub) else item

    def _chain(self, left: Value, ops: list[ast.cmpop], rest: list[ast.expr]) -> Value:
        op = ops[0]
        if isinstance(op, ast.In | ast.NotIn) and isinstance(rest[0], ast.Set) and len(ops) == 1:
            right = lifted(tuple(map(lowered, self.spread(rest[0].elts, in_order=False))))
        else:
            right = self.evaluate(rest[0], is_iterated=isinstance(op, ast.In | ast.NotIn))
        relation: Callable[[Any, Any], Formula]
        if isinstance(op, ast.In | ast.NotIn):
            relation = self.contains
        elif isinstance(op, ast.Is | ast.IsNot):
            relation = self.identical
        elif isinstance(op, ast.Eq | ast.NotEq):
            relation = self.equal
        else:
            relation = partial(self.ordered, _ORDERS[type(op)])
        holds = self.test(relation, left, right)
        if isinstance(op, ast.NotIn | ast.IsNot | ast.NotEq):
            holds = ~holds
        if len(ops) == 1 or holds is FALSE:
            return boolean(holds)
        return self.either(holds, partial(self._chain, right, ops[1:], rest[1:]), lambda: False)

    def _dict(self, node: ast.Dict) -> dict[Any, Any]:
        pairs = []
        for key, value in zip(node.keys, node.values, strict=True):
            if key is not None:
                pairs.append((only(self.evaluate(key)), lowered(self.evaluate(value))))
            elif isinstance(inner := only(self.evaluate(value)), dict):
                pairs += inner.items()
            else:
                raise unreadable(inner)
        for own, _ in pairs:
            if not is_plain(own):
                raise unreadable(own)
        made: dict[Any, Any] = self.structural(dict, pairs)
        return made

    def _text(self, node: ast.JoinedStr) -> Value:
        pieces = []
        for part in node.values:
            if not isinstance(part, ast.FormattedValue):
                pieces.append(self.evaluate(part))
                continue
            value = self.evaluate(part.value)
            if part.conversion != -1:
                op = _CONVERSIONS.get(part.conversion)
                if op is None:
                    raise Unsupported("the conversion !a is not supported")
                value = self.formatted(op, value) if op == "repr" else self.formatted(op, value, "")
            style = self.evaluate(part.format_spec) if part.format_spec else ""
            pieces.append(self.formatted("format", value, style))
        return self.total(pieces[0], pieces[1:]) if pieces else lifted("")


def only(value: Value) -> Any:
    """The option of a value that is the same for all inputs."""
    if len(value.options) != 1:
        raise Unsupported("this must be the same for all inputs")
    return value.options[0][1]


def defaults_of(node: ast.FunctionDef | ast.Lambda) -> dict[str, ast.expr]:
    args = node.args
    positional = reversed([*args.posonlyargs, *args.args])
    pairs = [
        *reversed(list(zip(positional, reversed(args.defaults), strict=False))),
        *zip(args.kwonlyargs, args.kw_defaults, strict=True),
    ]
    return {arg.arg: default for arg, default in pairs if default is not None}


def _known_to_be(truth: bool, item: Any) -> Any:
    """The option where it has this truth, or UNBOUND if it cannot."""
    if is_plain(item):
        return item if bool(item) == truth else UNBOUND
    if isinstance(item, Term) and not truth:
        return {"int": 0, "str": ""}.get(item.kind, item)
    return item
