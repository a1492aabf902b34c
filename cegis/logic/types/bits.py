"""One bit, and a bus of bits."""

from contextlib import suppress

from attrs import frozen

from cegis.logic.types.base import Type, Value, exact
from cegis.runtime.errors import InputError


@frozen
class Bool(Type):
    """False or true."""

    count = 2

    def value(self, code: int) -> bool:
        return bool(code)

    def code(self, value: Value) -> int:
        word = value.lower() if isinstance(value, str) else value
        if word not in (0, 1, "0", "1", "false", "true"):
            raise InputError(f"expected true or false, not {value!r}")
        return int(word in (1, "1", "true"))

    def text(self, code: int) -> str:
        return "true" if code else "false"

    def __str__(self) -> str:
        return "bool"


BOOL = Bool()


@frozen
class Bus(Type):
    """An unsigned word, whose bits can be tested one by one."""

    bits: int
    is_ordered = True

    @property
    def count(self) -> int:
        return 1 << self.bits

    def value(self, code: int) -> int:
        return code

    def code(self, value: Value) -> int:
        with suppress(ValueError):
            number = int(value, 0) if isinstance(value, str) else exact(value)
            if number == int(number) and 0 <= number < self.count:
                return int(number)
        raise InputError(f"{value} does not fit {self}")

    def text(self, code: int) -> str:
        return (
            f"0b{code:0{self.bits}b}" if self.bits <= 12 else f"0x{code:0{(self.bits + 3) // 4}x}"
        )

    def __str__(self) -> str:
        return f"bits[{self.bits}]"
