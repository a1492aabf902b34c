"""Computed values, such as `total * 0.9`, and their normal form.

Terms are interned, so equal terms are one object. Whole numbers obey the laws of a ring, and are
normalised as polynomials. Floats round, so only the order of two operands is free.

>>> a, b = named("a", "int"), named("b", "int")
>>> print(normalised(applied("-", applied("*", applied("+", b, a), constant(2)), b)))
2 * a + b
>>> value_of(applied("*", a, constant(0.5)), {"a": 3})
1.5
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, Literal
from weakref import WeakValueDictionary

from attrs import frozen

from cegis.logic.formula import Formula

# Numbers are finite. A "number" is an int or a float, and "any" is of a type not yet known.
Kind = Literal["int", "float", "number", "str", "any"]
MAX_WRITTEN_SIZE = 300  # of a term that is printed and normalised
_MAX_MONOMIALS = 100

OPERATORS: dict[str, ast.operator] = {
    "+": ast.Add(),
    "-": ast.Sub(),
    "*": ast.Mult(),
    "/": ast.Div(),
    "//": ast.FloorDiv(),
    "%": ast.Mod(),
    "**": ast.Pow(),
    "<<": ast.LShift(),
    ">>": ast.RShift(),
    "&": ast.BitAnd(),
    "|": ast.BitOr(),
    "^": ast.BitXor(),
}
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "min": min,
    "max": max,
    "abs": abs,
    "round": round,
    "int": int,
    "float": float,
    "floor": math.floor,
    "ceil": math.ceil,
    "format": format,
    "repr": repr,
    "str.format": str.format,
    "interpolate": lambda template, *values: template % values,
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_COMMUTATIVE = {"+", "*", "&", "|", "^", "min", "max"}
_TEXTUAL = {"format", "repr", "str.format", "interpolate"}


@frozen(eq=False, repr=False)
class Term:
    """An input, a constant, one of `OPERATIONS`, or a choice among `cases` by formulas."""

    op: str
    args: tuple["Term", ...]
    data: Any  # the input's name, the constant, or the formula of each case
    kind: Kind
    inputs: frozenset[str]
    depth: int
    size: float  # as a tree; infinite if it has cases, which have no text

    @property
    def is_written(self) -> bool:
        """Whether it has a text, and a normal form."""
        return self.size <= MAX_WRITTEN_SIZE

    @cached_property
    def _tree(self) -> ast.expr:
        args = [arg._tree for arg in self.args]
        if self.op == "input":
            return ast.Name(self.data)
        if self.op == "constant":
            is_negative = self.kind != "str" and self.data < 0
            if is_negative:
                return ast.UnaryOp(ast.USub(), ast.Constant(-self.data))
            return ast.Constant(self.data)
        if self.op in OPERATORS:
            return ast.BinOp(args[0], OPERATORS[self.op], args[1])
        if self.op == "interpolate":
            return ast.BinOp(args[0], ast.Mod(), ast.Tuple(args[1:]))
        return ast.Call(ast.Name(self.op), args, [])

    def __str__(self) -> str:
        return ast.unparse(self._tree) if self.is_written else "a computed value"


_interned: WeakValueDictionary[object, Term] = WeakValueDictionary()


def _term(op: str, args: tuple[Term, ...], data: Any, kind: Kind) -> Term:
    key = (op, args, repr(data) if op == "constant" else data, kind)
    term = _interned.get(key)
    if term is None:
        own = [data] if op == "input" else []
        inputs = frozenset(own).union(*(arg.inputs for arg in args))
        depth = 1 + max((arg.depth for arg in args), default=0)
        size = math.inf if op == "cases" else 1.0 + sum(arg.size for arg in args)
        term = _interned.setdefault(key, Term(op, args, data, kind, inputs, depth, size))
    return term


def named(name: str, kind: Kind) -> Term:
    """The input of that name."""
    return _term("input", (), name, kind)


def constant(value: float | str) -> Term:
    if isinstance(value, str):
        return _term("constant", (), value, "str")
    return _term("constant", (), value, "int" if isinstance(value, int) else "float")


def cases(options: Sequence[tuple[Formula, Term]]) -> Term:
    """Of whole numbers, of whose formulas exactly one holds."""
    formulas, terms = zip(*options, strict=True)
    return _term("cases", terms, formulas, "int")


def applied(op: str, *args: Term) -> Term:
    kinds = {arg.kind for arg in args}
    kind: Kind
    if op in _TEXTUAL or "str" in kinds:
        kind = "str"
    elif op in ("int", "floor", "ceil") or (op == "round" and len(args) == 1):
        kind = "int"
    elif "any" in kinds:
        kind = "any"
    else:
        is_whole = kinds == {"int"} and op not in ("/", "float")
        kind = "int" if is_whole else "number"
    return _term(op, args, None, kind)


def value_of(
    term: Term, values: Mapping[str, Any], holds: Callable[[Formula], bool] | None = None
) -> Any:
    """As Python computes it. `holds` is needed only for a term with cases."""
    known: dict[Term, Any] = {}

    def value(part: Term) -> Any:
        if part.op == "constant":
            return part.data
        if part.op == "input":
            given = values[part.data]
            return float(given) if part.kind == "float" else given
        if part not in known:
            if part.op == "cases":
                assert holds is not None
                options = zip(part.data, part.args, strict=True)
                known[part] = value(next((t for f, t in options if holds(f)), part.args[-1]))
            else:
                known[part] = OPERATIONS[part.op](*map(value, part.args))
        return known[part]

    return value(term)


def normalised(term: Term) -> Term:
    """A term with the same value. Terms with one normal form are equal at every input."""
    if not term.args or not term.is_written or term.kind == "str":
        return term
    if term.kind == "int" and term.op in ("+", "-", "*"):
        polynomial = _polynomial(term)
        return term if polynomial is None else _sum_of(polynomial)
    args = list(map(normalised, term.args))
    if term.op in _COMMUTATIVE:
        args.sort(key=lambda arg: (arg.op == "constant", str(arg)))
    return applied(term.op, *args)


Polynomial = dict[tuple[Term, ...], int]  # a coefficient for each product


def _polynomial(term: Term) -> Polynomial | None:
    """None if it is too long."""
    if term.op == "constant":
        return {(): int(term.data)}
    if term.op not in ("+", "-", "*"):
        return {(normalised(term),): 1}
    left, right = map(_polynomial, term.args)
    if left is None or right is None:
        return None
    if term.op == "*":
        parts = [
            (tuple(sorted(one + other, key=str)), a * b)
            for one, a in left.items()
            for other, b in right.items()
        ]
    else:
        sign = 1 if term.op == "+" else -1
        parts = [*left.items(), *((product, sign * b) for product, b in right.items())]
    total: Polynomial = {}
    for product, coefficient in parts:
        total[product] = total.get(product, 0) + coefficient
    return total if len(total) <= _MAX_MONOMIALS else None


def _sum_of(polynomial: Polynomial) -> Term:
    def place(product: tuple[Term, ...]) -> object:
        return polynomial[product] < 0, -len(product), list(map(str, product))

    total: Term | None = None
    for product in sorted(filter(polynomial.get, polynomial), key=place):  # type: ignore[arg-type]
        coefficient = polynomial[product]
        factor = coefficient if total is None else abs(coefficient)
        factors = product if factor == 1 and product else (constant(factor), *product)
        part = reduce(lambda a, b: applied("*", a, b), factors)
        total = part if total is None else applied("+" if coefficient > 0 else "-", total, part)
    return constant(0) if total is None else total
