"""What every type of a field provides."""

import json
from abc import ABC, abstractmethod
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, ClassVar

from cegis.logic.names import quote
from cegis.runtime.errors import InputError

Value = Any  # as callers and JSON hold it: a bool, int, float, str or None


class Type(ABC):
    """The values of a field, numbered by codes from 0 in the order of the values."""

    is_ordered: ClassVar[bool] = False  # `<` orders its codes, and in Python its values alike
    is_dense: ClassVar[bool] = False  # its ends, and codes of negative roundness, stand for many
    is_open: ClassVar[bool] = False  # its last code stands for every value that it does not list

    @property
    @abstractmethod
    def count(self) -> int:
        """The valid codes are those below it."""

    @property
    def width(self) -> int:
        return max(1, (self.count - 1).bit_length())

    @property
    def mask(self) -> int:
        """A one for each bit of a code."""
        return (1 << self.width) - 1

    @abstractmethod
    def value(self, code: int) -> Value: ...

    @abstractmethod
    def code(self, value: Value) -> int:
        """Of a value, or of its text. Raises InputError if the type has no such value."""

    def text(self, code: int) -> str:
        """The value in the spec language."""
        return str(self.value(code))

    def bisect(self, constant: Value) -> tuple[int, int]:
        """If ordered: the first code from the constant on, and the first above it."""
        return self.code(constant), self.code(constant) + 1

    def roundness(self, code: int) -> int:
        """Of two thresholds that serve alike, a person would pick the one where this is higher."""
        return 0

    def roundest(self, low: int, high: int) -> int:
        """The roundest code from `low` to `high`."""
        return low

    @abstractmethod
    def __str__(self) -> str:
        """As it is declared."""


def value_text(value: Value) -> str:
    """For a person to read."""
    if isinstance(value, str):
        looks_like_address_or_date = value.replace(".", "").replace("-", "").isdigit()
        return value if looks_like_address_or_date and not value.isdigit() else quote(value)
    if isinstance(value, float):
        return f"{Decimal(str(value)).normalize():f}"
    return json.dumps(value, default=str)


def exact(number: Value) -> Fraction:
    """A number or its text as it was written, so that 0.1 is a tenth."""
    if isinstance(number, float) and number.is_integer():
        return Fraction(number)  # Python compares 1e23 as the whole number that it is, below 10**23
    if not isinstance(number, bool):
        with suppress(ValueError, ZeroDivisionError):
            text = str(number)
            if len(text.lower().partition("e")[2]) < 5:  # a longer exponent would fill the memory
                return Fraction(text)
    raise InputError(f"{number!r} is not a number")
