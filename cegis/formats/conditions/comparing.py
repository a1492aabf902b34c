"""Where a comparison of computed values holds.

Whole numbers become circuits. Floats round, which no exact circuit would show, so a comparison of
floats is worked out with Python's own: by bisection if it is monotone, or else value by value.
"""

import ast
import math
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from itertools import product

from cegis.formats.conditions.arithmetic import Arithmetic, number
from cegis.formats.conditions.computed import COMPARISONS, OPERATORS, Term, value_of
from cegis.formats.language.operands import MIRRORED, Sum, Word, as_sum
from cegis.logic.boxes import Test, formula_of_test
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula, all_of, any_of
from cegis.logic.names import quote
from cegis.logic.types import Enum
from cegis.runtime.errors import InputError

MAX_TRIED_VALUES = 100_000  # of the inputs of one comparison
_MAX_TRIED_STEPS = 3_000_000  # values times the size of the terms, over all comparisons
_ROUNDINGS = ("round", "int", "float", "floor", "ceil")


class Comparer:
    """The formulas of comparisons over one signature."""

    def __init__(
        self, signature: Signature, over_bits: Callable[[Formula], Formula] = lambda f: f
    ) -> None:
        """`over_bits` translates the formulas of a term's cases."""
        self._fields = {field.name: field for field in signature}
        self._over_bits, self._arithmetic = over_bits, Arithmetic()
        self._sums: dict[Term, Sum] = {}
        self._steps = 0.0

    def holds(self, sign: str, left: Term, right: Term) -> Formula:
        """Raises InputError where that cannot be told exactly."""
        if left.op == "constant":
            sign, left, right = MIRRORED[sign], right, left
        if left.op == "input" and right.op == "constant":
            return _against(self._fields[left.data], sign, right)
        fields = [f for name, f in self._fields.items() if name in left.inputs | right.inputs]
        _require_bounds(fields, f"{left} {sign} {right}")
        if all(side.kind == "int" or not side.args for side in (left, right)):
            with suppress(InputError):
                return self._arithmetic.compare(sign, self._sum(left), self._sum(right))
        if right.op == "constant" and _is_monotone(left):
            return _bisected(fields[0], sign, left, right.data)
        return self._tried(fields, sign, left, right)

    def _sum(self, term: Term) -> Sum:
        if term not in self._sums:
            self._sums[term] = self._circuit(term)
        return self._sums[term]

    def _circuit(self, term: Term) -> Sum:
        if term.op == "constant":
            return number(term.data)
        if term.op == "input":
            field = self._fields[term.data]
            return as_sum(Word(field, field.variables, field.type))
        if any(arg.kind != "int" for arg in term.args) or term.kind != "int":
            raise InputError("floats round")
        arithmetic, args = self._arithmetic, list(map(self._sum, term.args))
        match term.op:
            case "cases":
                chosen = args[-1]
                for formula, arg in zip(term.data[:-1], args, strict=False):
                    chosen = arithmetic.choose(self._over_bits(formula), arg, chosen)
                return chosen
            case "//" | "%":
                return arithmetic.divided(OPERATORS[term.op], *args)
            case "min" | "max":
                return arithmetic.extreme("<" if term.op == "min" else ">", *args)
            case "abs":
                return arithmetic.extreme(">", args[0], arithmetic.unary(ast.USub(), args[0]))
            case op if op in OPERATORS:
                return arithmetic.binary(OPERATORS[op], *args)
        raise InputError(f"{term.op} has no circuit")

    def _tried(self, fields: list[Field], sign: str, left: Term, right: Term) -> Formula:
        count = math.prod(field.type.count for field in fields)
        self._steps += count * (left.size + right.size) if count <= MAX_TRIED_VALUES else 0
        if count > MAX_TRIED_VALUES or self._steps > _MAX_TRIED_STEPS or not fields:
            raise InputError(
                f"`{left} {sign} {right}` rounds, or is too large for a circuit, so each value of "
                f"its inputs must be tried, and they are too many; narrow them with --inputs"
            )
        *outer, inner = sorted(fields, key=lambda field: field.type.count)
        listed = list(enumerate(map(inner.type.value, range(inner.type.count))))
        parts = []
        for codes in product(*(range(field.type.count) for field in outer)):
            fixed = list(zip(outer, codes, strict=True))
            values = {field.name: field.type.value(code) for field, code in fixed}
            spans = []
            for code, value in listed:
                values[inner.name] = value
                with suppress(ArithmeticError, ValueError):  # the code raises before it compares
                    if COMPARISONS[sign](value_of(left, values), value_of(right, values)):
                        spans.append((code, code))
            tests = [formula_of_test(field, Test.of([(code, code)])) for field, code in fixed]
            parts.append(all_of([*tests, formula_of_test(inner, Test.of(spans))]))
        return any_of(parts)


def _against(field: Field, sign: str, right: Term) -> Formula:
    type, value = field.type, right.data
    if isinstance(type, Enum):
        code = type.code(value)
        if code == type.count - 1:
            raise InputError(f"the values of {quote(field.name)} do not list {value!r}")
        return formula_of_test(field, Test.only(type, code))
    value += 0  # True is 1
    first, after = type.bisect(value)
    if type.is_dense and (first == 0 or after == type.count):
        raise InputError(f"{value} is farther out than the numbers of {quote(field.name)}")
    return formula_of_test(field, Test.compared(type, "=" if sign == "==" else sign, value))


def _require_bounds(fields: list[Field], comparison: str) -> None:
    unbounded = [field for field in fields if field.type.is_dense or field.type.is_open]
    if unbounded:
        names = " and ".join(field.name for field in unbounded)
        example = " ".join(
            f"{field.name}: {'{a, b}' if field.type.is_open else '0..1000'}" for field in unbounded
        )
        raise InputError(f'`{comparison}` needs bounds on {names}; add --inputs "{example}"')


def _is_monotone(term: Term) -> bool:
    """Whether it is one input, put through steps that each keep or each reverse the order."""
    while term.args:
        moving = [arg for arg in term.args if arg.op != "constant"]
        fixed = [arg.data for arg in term.args if arg.op == "constant"]
        if len(moving) != 1 or term.kind == "str" or not all(map(math.isfinite, fixed)):
            return False
        is_first = moving[0] is term.args[0]
        if not (
            term.op in ("+", "-", "*", "min", "max") or (is_first and term.op in ("/", *_ROUNDINGS))
        ):
            return False
        term = moving[0]
    return True


def _bisected(field: Field, sign: str, term: Term, limit: float) -> Formula:
    def value(code: int) -> float:
        computed: float = value_of(term, {field.name: field.type.value(code)})
        return computed

    count = field.type.count
    if count.bit_length() > 62:
        raise InputError(f"`{term}` rounds, and the range of {field.name} is too wide for that")
    rises = value(0) <= value(count - 1)

    def where(is_past: Callable[[float], bool]) -> Formula:
        """`is_past` holds of all values from some value on."""
        cut = bisect_left(range(count), True, key=lambda code: is_past(value(code)) == rises)
        return formula_of_test(field, Test.of([(cut, count - 1) if rises else (0, cut - 1)]))

    reached, passed = where(lambda v: v >= limit), where(lambda v: v > limit)
    return {"<": ~reached, "<=": ~passed, "==": reached & ~passed, ">=": reached, ">": passed}[sign]
