"""A SymPy expression as a Python condition. SymPy is not imported: its classes go by name."""

import ast
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from cegis.formats.conditions.syntax import MAX_DEPTH, too_deep
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_MAX_POWER = 8


def _call(name: str, *args: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(args), [])


def _chain(op: ast.cmpop, first: ast.expr, *rest: ast.expr) -> ast.expr:
    return ast.Compare(first, [op] * len(rest), list(rest))


def _folded(op: ast.operator, *args: ast.expr) -> ast.expr:
    """As a balanced tree, so that a long sum is not a deep one."""
    if len(args) < 3:
        return reduce(lambda left, right: ast.BinOp(left, op, right), args)
    half = len(args) // 2
    return ast.BinOp(_folded(op, *args[:half]), op, _folded(op, *args[half:]))


_BUILDERS: dict[str, Callable[..., ast.expr]] = {
    "BooleanTrue": lambda: ast.Constant(True),
    "BooleanFalse": lambda: ast.Constant(False),
    "Not": lambda a: ast.UnaryOp(ast.Not(), a),
    "And": lambda *args: ast.BoolOp(ast.And(), list(args)),
    "Or": lambda *args: ast.BoolOp(ast.Or(), list(args)),
    "Xor": lambda *args: _folded(ast.BitXor(), *(_call("bool", a) for a in args)),
    "Implies": lambda a, b: ast.BoolOp(ast.Or(), [ast.UnaryOp(ast.Not(), a), b]),
    "Equivalent": lambda *args: _chain(ast.Eq(), *(_call("bool", a) for a in args)),
    "ITE": ast.IfExp,
    "Equality": partial(_chain, ast.Eq()),
    "Unequality": partial(_chain, ast.NotEq()),
    "StrictLessThan": partial(_chain, ast.Lt()),
    "LessThan": partial(_chain, ast.LtE()),
    "StrictGreaterThan": partial(_chain, ast.Gt()),
    "GreaterThan": partial(_chain, ast.GtE()),
    "Add": partial(_folded, ast.Add()),
    "Mul": partial(_folded, ast.Mult()),
    "Mod": partial(_folded, ast.Mod()),
    **{name: partial(_call, name.lower()) for name in ("Abs", "Min", "Max")},
}


def from_sympy(expression: Any) -> ast.expr:
    done: dict[Any, ast.expr] = {}

    def convert(term: Any, depth: int) -> ast.expr:
        if depth > MAX_DEPTH:
            raise too_deep()
        if term not in done:
            done[term] = _node(term, [convert(arg, depth + 1) for arg in term.args])
        return done[term]

    return convert(expression, 0)


def _node(term: Any, args: list[ast.expr]) -> ast.expr:
    kind = type(term).__name__
    if term.is_Symbol:
        return ast.Name(str(term))
    if term.is_Rational or term.is_Float:
        number: Any = Fraction(str(term))
        return ast.Constant(int(number) if number.denominator == 1 else number)
    if kind == "Pow" and term.exp.is_Integer and 0 < term.exp <= _MAX_POWER:
        return _folded(ast.Mult(), *[args[0]] * int(term.exp))
    if kind not in _BUILDERS:
        raise InputError(f"SymPy's {kind} is not supported, in {shown(str(term))}")
    return _BUILDERS[kind](*args)
