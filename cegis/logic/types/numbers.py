"""Numbers: a declared range, the range of some observations, or all numbers."""

import math
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

from attrs import frozen

from cegis.logic.types.base import Type, Value, exact
from cegis.runtime.errors import InputError


@frozen
class Number(Type):
    """From `low` to `high`, both in units of the last of `scale` decimals."""

    low: int
    high: int
    scale: int = 0
    is_ordered = True

    @property
    def count(self) -> int:
        return self.high - self.low + 1

    def value(self, code: int) -> int | float:
        return float(self.text(code)) if self.scale else self.low + code

    def code(self, value: Value) -> int:
        first, after = self.bisect(value)
        if first == after:
            step = f", in steps of {Decimal(f'1e-{self.scale}'):f}" if self.scale else ""
            raise InputError(f"{value} is not among the values {self}{step}")
        return first

    def text(self, code: int) -> str:
        whole, part = divmod(self.low + code, 10**self.scale)
        return self._decimal(self.low + code) if part else str(whole)

    def bisect(self, constant: Value) -> tuple[int, int]:
        place = exact(constant) * 10**self.scale - self.low
        first, after = (
            min(max(c, 0), self.count) for c in (math.ceil(place), math.floor(place) + 1)
        )
        return first, after

    def roundness(self, code: int) -> int:
        digits = str(self.low + code)
        zeros = len(digits) - len(digits.rstrip("0"))
        return 1000 if digits == "0" else 2 * zeros + (digits.rstrip("0")[-1] == "5")

    def roundest(self, low: int, high: int) -> int:
        """A multiple of the largest step of ..., 100, 50, 10, 5, 1 that has one there."""
        ends = self.low + low, self.low + high
        for power in reversed(range(len(str(max(map(abs, ends)))) + 1)):
            for step in (5 * 10**power, 10**power):
                first, last = -(-ends[0] // step), ends[1] // step
                if first <= last:
                    return int((first + last) // 2 * step) - self.low
        return low

    def _decimal(self, units: int) -> str:
        return f"{Decimal(f'{units}e-{self.scale}'):f}"

    def __str__(self) -> str:
        return f"{self._decimal(self.low)}..{self._decimal(self.high)}"


@frozen
class ObservedNumber(Number):
    """The range of a column of observations. Nobody declared it, so a test may look beyond it."""


def decimals(number: Decimal) -> int:
    """How many digits it needs after the point."""
    return len(f"{number:f}".partition(".")[2].rstrip("0"))


@frozen
class AnyNumber(Number):
    """All numbers, on a grid one digit finer than a table's constants.

    An even unit stands for itself, an odd one for all that lies between its neighbours, and the
    ends for all beyond. Tests name even units alone, so what holds on the grid holds everywhere.
    """

    is_dense = True

    @classmethod
    def around(cls, constants: Collection[Decimal]) -> "AnyNumber":
        scale = max(map(decimals, constants), default=0) + 1
        low = min(0, math.ceil(min(constants, default=1)) - 1)
        high = 10 ** len(str(math.ceil(max([Decimal(0), *constants]))))
        return cls(low * 10**scale, high * 10**scale, scale)

    def value(self, code: int) -> int | float:
        text = self.text(code)
        return float(text) if "." in text else int(text)

    def text(self, code: int) -> str:
        return self._decimal(self.low + code).rstrip("0").rstrip(".")

    def code(self, value: Value) -> int:
        place = self._place(value)
        return min(max(math.floor(place) | (place % 2 != 0), 0), self.count - 1)

    def bisect(self, constant: Value) -> tuple[int, int]:
        place = self._place(constant)
        if place % 2 or not 0 <= place < self.count:
            raise InputError(
                f"{constant} is finer or farther out than the table's own numbers; "
                "declare the column's range in its header, as in `age: 0.0..120.0`"
            )
        return int(place), int(place) + 1

    def roundness(self, code: int) -> int:
        return -1 if code % 2 else Number.roundness(self, code)

    def _place(self, number: Value) -> Fraction:
        return Fraction(exact(number) * 10**self.scale - self.low)


@frozen
class AnyInteger(AnyNumber):
    """All whole numbers. Each stands for itself, and the ends for all beyond."""

    @classmethod
    def around(cls, constants: Collection[Decimal]) -> "AnyInteger":
        low = min(0, math.floor(min(constants, default=1)) - 1)
        return cls(low, 10 ** len(str(math.ceil(max([Decimal(0), *constants])) + 1)))

    def text(self, code: int) -> str:
        return str(self.low + code)

    def code(self, value: Value) -> int:
        place = self._place(value)
        if place.denominator != 1:
            raise InputError(f"{value} is not a whole number")
        return min(max(int(place), 0), self.count - 1)

    def bisect(self, constant: Value) -> tuple[int, int]:
        if not 0 <= self._place(constant) <= self.count - 1:
            raise InputError(f"{constant} is farther out than the spec's own numbers")
        return Number.bisect(self, constant)

    def roundness(self, code: int) -> int:
        return Number.roundness(self, code)
