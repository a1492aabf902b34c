"""Types that list their values."""

import enum
import json
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from attrs import field, frozen

from cegis.logic.names import quote
from cegis.logic.types.base import Type, Value, value_text
from cegis.runtime.errors import InputError, close_match


def _as_written(values: tuple[Value, ...]) -> object:
    """Python takes 1 and True for equal, but they have different texts, and texts are cached."""
    return values, tuple(isinstance(value, bool) for value in values)


@frozen(cache_hash=True)
class Enum(Type):
    """Names, or any other values, in the order of their declaration."""

    values: tuple[Value, ...] = field(eq=_as_written)

    @property
    def count(self) -> int:
        return len(self.values)

    @cached_property
    def _codes(self) -> dict[Value, int]:
        by_text = {self.text(code): code for code in range(self.count)}
        lists = {_listing(v): code for code, v in enumerate(self.values) if isinstance(v, tuple)}
        return by_text | lists | {value: code for code, value in enumerate(self.values)}

    def lists(self, value: Value) -> bool:
        """Whether the value is one of those listed, and not only the text of one."""
        return value in self._codes and self.values[self._codes[value]] == value

    def value(self, code: int) -> Value:
        return self.values[code]

    def code(self, value: Value) -> int:
        with suppress(KeyError, TypeError):
            return self._codes[value.name if isinstance(value, enum.Enum) else value]
        names = [str(known) for known in self.values]
        listing = f" of {self}" if len(str(self)) < 80 else ""
        raise InputError(f"{value!r} is not a value{listing}{close_match(str(value), names)}")

    def text(self, code: int) -> str:
        value = self.values[code]
        if isinstance(value, tuple):
            return quote(_listing(value))
        if value is None and "null" in self.values:
            return "_null"  # a program could not tell it from the name
        if not isinstance(value, str):
            return _decimal(value) if isinstance(value, float) else value_text(value)
        return '"null"' if value == "null" and None in self.values else quote(value)

    def __str__(self) -> str:
        return "{" + ", ".join(map(self.text, range(self.count))) + "}"


def _listing(values: tuple[Value, ...]) -> str:
    return json.dumps(values, ensure_ascii=False)


def _decimal(number: float) -> str:
    """The spec language has no exponents."""
    return f"{Decimal(str(number)):f}"


@frozen(cache_hash=True)
class AnyName(Enum):
    """The names that a table lists, and a last value that stands for every other name."""

    is_open = True

    @classmethod
    def around(cls, names: Collection[str]) -> "AnyName":
        other, taken = "other", {name.casefold() for name in names}
        while other in taken:
            other += "_"
        return cls((*names, other))

    def code(self, value: Value) -> int:
        other = self.count - 1
        return self._codes.get(value, other) if isinstance(value, str | None) else other
