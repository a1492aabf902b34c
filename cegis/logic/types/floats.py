"""Binary floating-point numbers, as fitted models compare them."""

import math
import struct
from decimal import Decimal

from attrs import frozen

from cegis.logic.types.base import Type, Value
from cegis.runtime.errors import InputError

_LAYOUTS = {32: ("<f", "<I", 0x7F7FFFFF), 64: ("<d", "<Q", 0x7FEFFFFFFFFFFFFF)}
_MOST_DIGITS = 17


@frozen
class Float(Type):
    """The finite numbers of IEEE 754 of this size. Any other number stands for the nearest one."""

    size: int = 32
    is_ordered = True

    @property
    def zero(self) -> int:
        """The code of 0. Another number's lies as far from it as the bits of its magnitude say."""
        return _LAYOUTS[self.size][2]

    @property
    def count(self) -> int:
        return 2 * self.zero + 1

    def value(self, code: int) -> float:
        as_float, as_integer, _ = _LAYOUTS[self.size]
        (magnitude,) = struct.unpack(as_float, struct.pack(as_integer, abs(code - self.zero)))
        return float(-magnitude if code < self.zero else magnitude)

    def code(self, value: Value) -> int:
        as_float, as_integer, _ = _LAYOUTS[self.size]
        try:
            number = float(value)
            (bits,) = struct.unpack(as_integer, struct.pack(as_float, abs(number)))
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"{value!r} is not a finite {self}")
        return int(self.zero - bits if number < 0 else self.zero + bits)

    def text(self, code: int) -> str:
        return f"{self._shortest(self.value(code), code, code):f}"

    def roundness(self, code: int) -> int:
        return _MOST_DIGITS - len(self._shortest(self.value(code), code, code).as_tuple().digits)

    def roundest(self, low: int, high: int) -> int:
        if low <= self.zero <= high:
            return self.zero
        return self.code(self._shortest(self.value((low + high) // 2), low, high))

    def _shortest(self, number: float, low: int, high: int) -> Decimal:
        """The number with as few digits as keep it between these codes."""
        for digits in range(_MOST_DIGITS):
            rounded = Decimal(f"{number:.{digits}e}")
            is_finite = abs(float(rounded)) <= self.value(self.count - 1)
            if is_finite and low <= self.code(rounded) <= high:
                break
        return rounded.normalize()

    def __str__(self) -> str:
        return f"float{self.size}"
