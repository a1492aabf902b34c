"""Python's operators on exact numbers, within a limit on the circuit that they make."""

import ast
from fractions import Fraction

from cegis.formats.language import operands
from cegis.formats.language.operands import Sum, Tested, Word
from cegis.logic import words
from cegis.logic.boxes import Test
from cegis.logic.formula import Formula
from cegis.logic.types import Number, exact
from cegis.runtime.errors import InputError

MAX_ADDERS = 30_000  # of one bit. A product of two 32-bit numbers takes 4,000
_BITS_AN_ADDER = 2  # of a comparison with a constant, which make about as many gates
_MAX_DECIMALS = 30
_BITWISE = {ast.BitAnd: "bvand", ast.BitOr: "bvor", ast.BitXor: "bvxor"}


def number(value: float | Fraction) -> Sum:
    fraction = Fraction(value) if isinstance(value, int) else exact(value)
    for scale in range(_MAX_DECIMALS + 1):
        if (units := fraction * 10**scale).denominator == 1:
            return Sum(words.integer(int(units)), scale)
    raise InputError(f"{value} has more than {_MAX_DECIMALS} decimals")


class Arithmetic:
    def __init__(self) -> None:
        self._adders = 0

    def unary(self, op: ast.unaryop, a: Sum) -> Sum:
        if isinstance(op, ast.UAdd):
            return a
        if isinstance(op, ast.USub):
            return self.binary(ast.Sub(), number(0), a)
        return self.binary(ast.BitXor(), number(-1), a)

    def binary(self, op: ast.operator, a: Sum, b: Sum) -> Sum:
        if isinstance(op, ast.Add | ast.Sub):
            self._spend(a, b)
            return operands.add("+" if isinstance(op, ast.Add) else "-", a, b)
        x, y = a.integer, b.integer
        if isinstance(op, ast.Mult):
            self._spend(a, b, squared=True)
            return Sum(words.OPERATIONS["*"](x, y), a.scale + b.scale)
        if isinstance(op, ast.Div | ast.Pow | ast.MatMult):
            raise InputError("`/`, `**` and `@` are not supported; multiply instead")
        if a.scale or b.scale:
            raise InputError("this operator is for whole numbers")
        if isinstance(op, ast.LShift | ast.RShift):
            if not 0 <= y.low == y.high < words.MAX_WIDTH:
                raise InputError(f"a shift must be by a constant below {words.MAX_WIDTH}")
            step = ast.Mult() if isinstance(op, ast.LShift) else ast.FloorDiv()
            return self.binary(step, a, number(1 << y.low))
        if isinstance(op, ast.FloorDiv | ast.Mod):
            if y.low <= 0:  # only then does Python round as SMT-LIB does
                raise InputError("`//` and `%` need a divisor that is always positive")
            self._spend(a, b, squared=True, times=4)
            return Sum(words.OPERATIONS["mod" if isinstance(op, ast.Mod) else "div"](x, y))
        self._spend(a, b)
        bits = words.OPERATIONS[_BITWISE[type(op)]](*words.aligned(x, y))
        half = 1 << len(bits) - 1
        return Sum(words.Integer(bits, -half if min(x.low, y.low) < 0 else 0, half - 1))

    def divided(self, op: ast.operator, a: Sum, b: Sum) -> Sum:
        """`//` or `%` by a whole number of either sign. By zero, the result means nothing."""
        low, high = b.integer.low, b.integer.high
        if low > 0:
            return self.binary(op, a, b)
        is_negative = self.compare("<", b, number(0))

        def mirrored(value: Sum) -> Sum:
            return self.choose(is_negative, self.unary(ast.USub(), value), value)

        size = Sum(words.Integer(mirrored(b).integer.bits, 1, max(-low, high, 1)))
        result = self.binary(op, mirrored(a), size)
        return mirrored(result) if isinstance(op, ast.Mod) else result

    def compare(self, sign: str, a: Sum, b: Sum) -> Formula:
        self._spend(a, b)
        return operands.compare_computed(sign, a, b)

    def threshold(self, sign: str, word: Word, constant: float | Fraction) -> Formula:
        """A number or a bus against a constant, which needs no adder: a tree has thousands."""
        self._count(1 + word.type.width // _BITS_AN_ADDER)
        type = word.type if isinstance(word.type, Number) else Number(0, word.type.count - 1)
        return Tested(word, Test.compared(type, sign, constant)).formula

    def choose(self, condition: Formula, a: Sum, b: Sum) -> Sum:
        self._spend(a, b)
        scale = max(a.scale, b.scale)
        return Sum(words.choose_integer(condition, a.rescaled(scale), b.rescaled(scale)), scale)

    def extreme(self, sign: str, a: Sum, b: Sum) -> Sum:
        return self.choose(self.compare(sign, a, b), a, b)

    def _spend(self, a: Sum, b: Sum, *, squared: bool = False, times: int = 1) -> None:
        widths = len(a.integer.bits), len(b.integer.bits)
        gap = 4 * abs(a.scale - b.scale)  # bits of the power of ten that aligns the decimals
        self._count(times * (sum(widths) ** 2 if squared else (max(widths) + gap) * (1 + gap // 2)))

    def _count(self, adders: int) -> None:
        self._adders += adders
        if self._adders > MAX_ADDERS:
            raise InputError(f"this arithmetic takes more than {MAX_ADDERS:,} one-bit operations")
