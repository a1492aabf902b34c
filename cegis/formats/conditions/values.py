"""The value of a Python expression, which need not be a bool."""

import ast
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from cegis.formats.conditions.syntax import NOT_CONSTANT, constant_of, unsupported
from cegis.formats.conditions.translation import Meaning
from cegis.formats.language.operands import Sum, Tested, Word, as_sum
from cegis.logic.bitsets import evaluate
from cegis.logic.boxes import Test
from cegis.logic.fields import Signature
from cegis.logic.formula import TRUE, Formula, any_of
from cegis.logic.points import to_values
from cegis.logic.types import BOOL, Enum, Type, Value

Pieces = Iterator[tuple[Formula, ast.expr]]


class Cases(NamedTuple):
    """Where the expression gives each constant, and where each number that it computes."""

    constants: dict[Value, Formula]
    computed: list[tuple[Formula, ast.expr]]


class Values:
    """Python's `==` tells which values are the same, so 1 is True."""

    def __init__(self, signature: Signature) -> None:
        self._signature, self._meaning = signature, Meaning(signature)

    def cases(self, tree: ast.expr) -> Cases:
        parts: dict[Value, list[Formula]] = {}
        computed = []
        for where, leaf in self._leaves(tree, TRUE):
            constants = self._constants(leaf)
            if constants is None:
                computed.append((where, leaf))
            for constant, formula in (constants or {}).items():
                parts.setdefault(constant, []).append(where & formula)
        return Cases({constant: any_of(listed) for constant, listed in parts.items()}, computed)

    def _leaves(self, node: ast.expr, where: Formula) -> Pieces:
        """`and` and `or` give one of their operands."""
        truth = self._meaning.truth
        if isinstance(node, ast.IfExp):
            yield from self._leaves(node.body, where & truth(node.test))
            yield from self._leaves(node.orelse, where & ~truth(node.test))
        elif isinstance(node, ast.BoolOp) and not self._is_condition(node):
            for operand in node.values[:-1]:
                stops = truth(operand) if isinstance(node.op, ast.Or) else ~truth(operand)
                yield from self._leaves(operand, where & stops)
                where &= ~stops
            yield from self._leaves(node.values[-1], where)
        else:
            yield where, node

    def _is_condition(self, node: ast.expr) -> bool:
        if isinstance(node, ast.BoolOp):
            return all(map(self._is_condition, node.values))
        if isinstance(node, ast.IfExp):
            return self._is_condition(node.body) and self._is_condition(node.orelse)
        if (constant := constant_of(node)) is not NOT_CONSTANT:
            return isinstance(constant, bool)
        return isinstance(self._meaning.value(node), Formula)

    def _constants(self, leaf: ast.expr) -> dict[Value, Formula] | None:
        if (constant := constant_of(leaf)) is not NOT_CONSTANT:
            return {constant: TRUE}
        value = self._meaning.value(leaf)
        if (
            isinstance(value, Sum)
            and not value.scale
            and 0 <= value.integer.low <= value.integer.high <= 1
        ):
            value = self._meaning.truth(leaf)
        if isinstance(value, Formula):
            return {False: ~value, True: value}
        if isinstance(value, Word) and isinstance(value.type, Enum):
            codes = enumerate(value.type.values)
            return {v: Tested(value, Test.only(value.type, code)).formula for code, v in codes}
        return None

    def code_bits(self, tree: ast.expr, type: Type | None) -> tuple[Type, tuple[Formula, ...]]:
        """The code of its value in that type, or else in the least type that has its constants."""
        constants, computed = self.cases(tree)
        for _, leaf in computed:
            raise unsupported(
                leaf, "is a number, not a condition or a constant; compare it, or add bool(...)"
            )
        if type is None:
            type = BOOL if set(constants) <= {False, True} else Enum(tuple(constants))
        if type == BOOL and not set(constants) <= {False, True}:
            raise unsupported(tree, "has other values than True and False; add bool(...)")
        codes = {type.code(constant): where for constant, where in constants.items()}
        places = reversed(range(type.width))
        return type, tuple(
            any_of(f for c, f in codes.items() if c >> place & 1) for place in places
        )

    def same(self, one: Cases, other: Cases) -> Formula:
        """Where two expressions are equal."""
        shared = one.constants.keys() & other.constants.keys()
        parts = [one.constants[value] & other.constants[value] for value in shared]
        pairs = [(a, b) for a in one.computed for b in (*other.computed, *_numbers(other))]
        pairs += [(a, b) for a in other.computed for b in _numbers(one)]
        for (here, left), (there, right) in pairs:
            parts.append(here & there & self._meaning.holds(left, ast.Eq(), right))
        return any_of(parts)

    def at(self, cases: Cases, point: int) -> Value:
        """The value at one input."""
        bits = to_values(point, self._signature.bits)
        for constant, where in cases.constants.items():
            if evaluate([where], bits)[0]:
                return constant
        leaf = next(leaf for where, leaf in cases.computed if evaluate([where], bits)[0])
        value = self._meaning.value(leaf)
        if isinstance(value, Word):
            return self._signature.values(point)[value.field.name]
        integer, scale = as_sum(value)
        digits = evaluate(integer.bits, bits)
        units = sum(digit << place for place, digit in enumerate(digits))
        units -= digits[-1] << len(digits)
        return float(Decimal(units).scaleb(-scale)) if scale else units


def _numbers(cases: Cases) -> Pieces:
    for constant, where in cases.constants.items():
        if not isinstance(constant, str | None):
            yield where, ast.Constant(constant + 0)
