"""Moments and lengths of time, in whole seconds, and lengths in whole months."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from attrs import frozen

from cegis.logic.types.base import Type, Value
from cegis.logic.types.dates import Date, Time
from cegis.runtime.errors import InputError

_DAY = 24 * 3600
_YEARS = 1000  # a duration is at most so long, either way
_CLOCK = Time(step=1)
_SECONDS = {"D": _DAY, "H": 3600, "M": 60, "S": 1}
_MONTHS = {"Y": 12, "M": 1}
_DIGITS = "([0-9]{1,15})"
_IN_SECONDS = re.compile(
    rf"(-?)P(?=.)(?:{_DIGITS}D)?(?:T(?=.)(?:{_DIGITS}H)?(?:{_DIGITS}M)?(?:{_DIGITS}S)?)?"
)
_IN_MONTHS = re.compile(rf"(-?)P(?=.)(?:{_DIGITS}Y)?(?:{_DIGITS}M)?")


@frozen
class DateTime(Type):
    """A second of a day, whose value is text such as "2024-07-01T08:30:00". It has no zone."""

    count = Date.count * _DAY
    is_ordered = True

    def value(self, code: int) -> str:
        return (datetime.min + timedelta(seconds=code)).isoformat()

    def code(self, value: Value) -> int:
        with suppress(ValueError):
            moment = datetime.fromisoformat(str(value))
            if moment.tzinfo is None and not moment.microsecond:
                return (moment - datetime.min) // timedelta(seconds=1)
        raise InputError(f"{value} is not a date and time such as 2024-07-01T08:30:00")

    def text(self, code: int) -> str:
        return f'"{self.value(code)}"'

    def roundness(self, code: int) -> int:
        day, second = divmod(code, _DAY)
        return _CLOCK.roundness(second) + (0 if second else 1 + Date().roundness(day))

    def roundest(self, low: int, high: int) -> int:
        first_midnight, day = -(-low // _DAY), high // _DAY
        if first_midnight <= day:
            return Date().roundest(first_midnight, day) * _DAY
        return day * _DAY + _CLOCK.roundest(low % _DAY, high % _DAY)

    def __str__(self) -> str:
        return "date_and_time"


@frozen
class Duration(Type):
    """Its value is text of ISO 8601: "P1DT12H", or if it counts months, "P1Y6M"."""

    in_months: bool = False
    is_ordered = True

    @property
    def zero(self) -> int:
        """The code of no time at all."""
        return _YEARS * (12 if self.in_months else 365 * _DAY)

    @property
    def count(self) -> int:
        return 2 * self.zero + 1

    @property
    def _units(self) -> dict[str, int]:
        return _MONTHS if self.in_months else _SECONDS

    def value(self, code: int) -> str:
        left, parts = abs(code - self.zero), {}
        for letter, size in self._units.items():
            number, left = divmod(left, size)
            parts[letter] = f"{number}{letter}" if number else ""
        if self.in_months:
            text = "".join(parts.values()) or "0M"
        else:
            days, clock = parts.pop("D"), "".join(parts.values())
            text = f"{days}T{clock}" if clock else days or "T0S"
        return f"-P{text}" if code < self.zero else f"P{text}"

    def code(self, value: Value) -> int:
        found = (_IN_MONTHS if self.in_months else _IN_SECONDS).fullmatch(str(value))
        if not found:
            example = "P1Y6M" if self.in_months else "P1DT12H"
            raise InputError(f"{value} is not a duration such as {example}")
        sign, *numbers = found.groups("0")
        length = sum(int(n) * size for n, size in zip(numbers, self._units.values(), strict=True))
        if length >= self.zero and value not in (self.value(0), self.value(self.count - 1)):
            raise InputError(f"{value} is too long: the limit is {_YEARS:,} years")
        return self.zero - length if sign else self.zero + length

    def text(self, code: int) -> str:
        return f'"{self.value(code)}"'

    def roundness(self, code: int) -> int:
        return sum((code - self.zero) % size == 0 for size in self._units.values())

    def roundest(self, low: int, high: int) -> int:
        if low <= self.zero <= high:
            return self.zero
        starts = (high - (high - self.zero) % size for size in self._units.values())
        return next(code for code in starts if code >= low)

    def __str__(self) -> str:
        return "duration_in_months" if self.in_months else "duration"
