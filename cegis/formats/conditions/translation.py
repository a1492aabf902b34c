"""What a Python condition means over fields. Numbers are exact: nothing overflows or rounds."""

import ast
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from cegis.formats.conditions.arithmetic import Arithmetic, number
from cegis.formats.conditions.syntax import (
    NOT_CONSTANT,
    comparisons,
    constant_of,
    error_at,
    name_of,
    unsupported,
)
from cegis.formats.language import operands
from cegis.formats.language.operands import Constant, Sum, Tested, Word
from cegis.logic import words
from cegis.logic.boxes import Test
from cegis.logic.fields import Signature
from cegis.logic.formula import FALSE, Formula, all_of, any_of, const, iff, ite
from cegis.logic.types import BOOL, Bus, Enum, Number, Type
from cegis.runtime.errors import InputError

_SIGNS: dict[type, tuple[str, Callable[[Any, Any], bool]]] = {
    **dict.fromkeys((ast.Eq, ast.Is), ("==", operator.eq)),
    **dict.fromkeys((ast.NotEq, ast.IsNot), ("!=", operator.ne)),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
}
_MIRRORED = {ast.Lt: ast.Gt(), ast.Gt: ast.Lt(), ast.LtE: ast.GtE(), ast.GtE: ast.LtE()}
_GATES = {ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor}
_NUMBERS = (int, float, Fraction)


class Meaning:
    """The formulas and the numbers of expressions over one signature."""

    def __init__(self, signature: Signature) -> None:
        self._signature, self._fields = signature, {field.name: field for field in signature}
        self._arithmetic = Arithmetic()
        self._values: dict[ast.AST, Formula | Word | Sum] = {}

    def truth(self, node: ast.expr) -> Formula:
        if isinstance(node, ast.BoolOp):
            return (all_of if isinstance(node.op, ast.And) else any_of)(
                map(self.truth, node.values)
            )
        if isinstance(node, ast.IfExp):
            return ite(self.truth(node.test), self.truth(node.body), self.truth(node.orelse))
        if (constant := constant_of(node)) is not NOT_CONSTANT:
            return const(bool(constant))
        value = self.value(node)
        if isinstance(value, Word) and isinstance(value.type, Enum):
            return _where(value, bool)
        return value if isinstance(value, Formula) else ~self.holds(node, ast.Eq(), ast.Constant(0))

    def value(self, node: ast.expr) -> Formula | Word | Sum:
        if node not in self._values:
            try:
                self._values[node] = self._value(node)
            except InputError as error:
                raise error if error.line else error_at(node, error.cause) from None
        return self._values[node]

    def _value(self, node: ast.expr) -> Formula | Word | Sum:
        if isinstance(constant := constant_of(node), _NUMBERS):
            return const(constant) if isinstance(constant, bool) else number(constant)
        if (name := name_of(node)) is not None:
            field = self._fields.get(name) or self._signature.fields[self._signature.index(name)]
            return (
                field.variables[0]
                if field.type == BOOL
                else Word(field, field.variables, field.type)
            )
        match node:
            case ast.BoolOp(values=values):  # these give one of their operands, whatever its type
                if all(isinstance(self.value(value), Formula) for value in values):
                    return self.truth(node)
            case ast.UnaryOp(op=ast.Not()):
                return ~self.truth(node.operand)
            case ast.UnaryOp(op=ast.Invert()) if isinstance(self.value(node.operand), Formula):
                raise unsupported(node, "is -1 or -2 in Python, and so always true; write `not`")
            case ast.UnaryOp():
                return self._arithmetic.unary(node.op, self._sum(node.operand))
            case ast.Compare():
                return all_of(self.holds(*link) for link in comparisons(node))
            case ast.BinOp():
                left, right = self.value(node.left), self.value(node.right)
                if (
                    isinstance(left, Formula)
                    and isinstance(right, Formula)
                    and type(node.op) in _GATES
                ):
                    gate: Formula = _GATES[type(node.op)](left, right)
                    return gate
                return self._arithmetic.binary(node.op, self._sum(node.left), self._sum(node.right))
            case ast.IfExp():
                test = self.truth(node.test)
                then = self.value(node.body)
                otherwise = self.value(node.orelse)
                if isinstance(then, Formula) and isinstance(otherwise, Formula):
                    return ite(test, then, otherwise)
                return self._arithmetic.choose(test, self._sum(node.body), self._sum(node.orelse))
            case ast.Call(func=ast.Name(id=function), keywords=[]):
                if (result := self._call(function, node.args)) is not None:
                    return result
        raise unsupported(node)

    def _call(self, function: str, args: Sequence[ast.expr]) -> Formula | Sum | None:
        arithmetic = self._arithmetic
        match function, args:
            case "bool", [arg]:
                return self.truth(arg)
            case "int", [arg] if not self._sum(arg).scale:
                return self._sum(arg)
            case "abs", [arg]:
                return arithmetic.extreme(
                    ">", self._sum(arg), arithmetic.unary(ast.USub(), self._sum(arg))
                )
            case "all" | "any", [ast.List(elts=items) | ast.Tuple(elts=items)]:
                return (all_of if function == "all" else any_of)(map(self.truth, items))
            case "sum", [ast.List(elts=items) | ast.Tuple(elts=items)]:
                return reduce(
                    lambda a, b: arithmetic.binary(ast.Add(), a, b),
                    map(self._sum, items),
                    number(0),
                )
            case "min" | "max", [_, _, *_]:
                sign = "<" if function == "min" else ">"
                return reduce(lambda a, b: arithmetic.extreme(sign, a, b), map(self._sum, args))
        return None

    def _sum(self, node: ast.expr) -> Sum:
        value = self.value(node)
        if isinstance(value, Formula):
            return Sum(words.Integer((value, FALSE), 0, 1))
        if isinstance(value, Word) and not _is_number(value.type):
            raise error_at(node, f"{value} can only be compared with constants and its like")
        return operands.as_sum(value)

    def holds(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Formula:
        if isinstance(op, ast.In | ast.NotIn):
            return self._contains(right, left) ^ const(isinstance(op, ast.NotIn))
        if constant_of(left) is not NOT_CONSTANT and constant_of(right) is NOT_CONSTANT:
            left, op, right = right, _MIRRORED.get(type(op), op), left
        sign, holds = _SIGNS[type(op)]
        value, constant = self.value(left), constant_of(right)
        if isinstance(op, ast.Is | ast.IsNot) and not _is_singleton(right, value):
            raise error_at(left, "`is` goes with None, an enum's member, or two bools; write ==")
        is_bool = isinstance(value, Formula) and name_of(left) is not None
        suits_a_bool = constant in (0, 1) and sign in ("==", "!=")
        if is_bool and constant.__class__ in _NUMBERS and not suits_a_bool:
            name = name_of(left)
            cause = f"{name} is a bool, but `{name} {sign} {constant}` takes it for a number"
            raise error_at(left, cause)
        try:
            if isinstance(value, Word) and not _is_number(value.type):
                if constant is not NOT_CONSTANT:
                    return _against(value, sign, holds, constant)
                if (
                    isinstance(other := self.value(right), Word)
                    and not value.type.is_dense
                    and not value.type.is_open
                ):
                    return operands.compare_computed(sign, value, other)
            elif isinstance(value, Word) and constant.__class__ in _NUMBERS:
                return self._arithmetic.threshold(sign, value, constant)
            if sign in ("==", "!=") and constant is None:
                return const(sign == "!=")
            other = self.value(right)
            if sign in ("==", "!=") and isinstance(value, Formula) and isinstance(other, Formula):
                return iff(value, other) ^ const(sign == "!=")
            return self._arithmetic.compare(sign, self._sum(left), self._sum(right))
        except InputError as error:
            raise error if error.line else error_at(right, error.cause) from None

    def _contains(self, members: ast.expr, item: ast.expr) -> Formula:
        match members:
            case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
                return any_of([self.holds(item, ast.Eq(), member) for member in items])
            case ast.Call(func=ast.Name(id="range"), args=[_] | [_, _] as ends, keywords=[]):
                low, high = [ast.Constant(0), *ends][-2:]
                if not any(self._sum(part).scale for part in (item, low, high)):
                    return self.holds(item, ast.GtE(), low) & self.holds(item, ast.Lt(), high)
        raise unsupported(
            members, "is neither a list of values nor a range of whole numbers without a step"
        )


def _is_number(type: Type) -> bool:
    return isinstance(type, Number | Bus) and not type.is_dense


def _is_singleton(node: ast.expr, other: Formula | Word | Sum) -> bool:
    constant = constant_of(node)
    if isinstance(constant, bool):
        is_mixed = isinstance(other, Word) and isinstance(other.type, Enum)
        return isinstance(other, Formula) or (is_mixed and _has_both_bools(other))
    return constant is None or (isinstance(node, ast.Attribute) and constant is not NOT_CONSTANT)


def _has_both_bools(word: Any) -> bool:
    """Then 0 and 1, which equal them, are no further values."""
    return sum(isinstance(value, bool) for value in word.type.values) == 2


def _where(word: Word, holds: Callable[[Any], bool]) -> Formula:
    codes = [code for code in range(word.type.count) if holds(word.type.value(code))]
    return Tested(word, Test.of(zip(codes, codes, strict=True))).formula


def _against(word: Word, sign: str, holds: Callable[[Any, Any], bool], value: Any) -> Formula:
    type = word.type
    if isinstance(type, Enum) and not isinstance(value, str):
        if sign not in ("==", "!=") and not all(
            isinstance(v, _NUMBERS) for v in (value, *type.values)
        ):
            raise InputError(f"the values of {word} have no order for {sign}")
        return _where(word, lambda own: holds(own, value))
    constant = Constant(str(value), isinstance(value, str))
    if sign not in ("==", "!="):
        return Tested(word, operands.order_test(type, sign, constant)).formula
    if type.is_dense:
        return (
            _against(word, "<=", holds, value)
            ^ _against(word, "<", holds, value)
            ^ const(sign == "!=")
        )
    return Tested(word, operands.equal_test(type, constant)).formula ^ const(sign == "!=")
