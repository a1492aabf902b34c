"""Points and cubes. A point is an integer whose most significant bit is the first input."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cegis.runtime.errors import InputError

PointLike = str | int | Mapping[str, Any] | Sequence[Any]


class Cube(NamedTuple):
    """The points that equal `value` on the bits of `mask`: a conjunction of literals."""

    mask: int
    value: int  # zero outside the mask

    @classmethod
    def of_point(cls, point: int, size: int) -> "Cube":
        return cls((1 << size) - 1, point)

    @property
    def width(self) -> int:
        return self.mask.bit_count()

    def holds(self, point: int) -> bool:
        return point & self.mask == self.value

    def covers(self, other: "Cube") -> bool:
        return other.mask & self.mask == self.mask and other.value & self.mask == self.value

    def literals(self, size: int) -> list[tuple[int, bool]]:
        """(input index, polarity) pairs, in input order."""
        return [(size - 1 - b, bool(self.value >> b & 1)) for b in ones_of(self.mask)][::-1]


EVERYWHERE = Cube(0, 0)


def ones_of(number: int) -> Iterator[int]:
    """Positions of the set bits, lowest first, in time linear in the number's length."""
    digits = bin(number)
    last = len(digits) - 1
    at = digits.rfind("1")
    while at >= 0:
        yield last - at
        at = digits.rfind("1", 0, at)


def lowest_one(number: int) -> int:
    return (number ^ (number - 1)).bit_length() - 1


def to_bits(point: int, size: int) -> str:
    return format(point, f"0{size}b") if size else ""


def to_values(point: int, inputs: Sequence[str]) -> dict[str, bool]:
    return {name: bit == "1" for name, bit in zip(inputs, to_bits(point, len(inputs)), strict=True)}


def to_point(given: PointLike, inputs: Sequence[str], what: str = "a point") -> int:
    """Read a bit string, an integer, a sequence of bits or a mapping from input names."""
    size = len(inputs)
    if isinstance(given, int):
        if not 0 <= given < 1 << size:
            raise InputError(f"{what} over {size} inputs cannot be {given}")
        return given
    if isinstance(given, Mapping):
        for name in inputs:
            if name not in given:
                raise InputError(f"{what} gives no value for input {name!r}")
        given = [given[name] for name in inputs]
    if isinstance(given, Sequence) and not isinstance(given, str):
        given = "".join(str(int(bit)) if bit in (0, 1) else "?" for bit in given)
    if not isinstance(given, str) or len(given) != size or given.strip("01"):
        raise InputError(f"{what} must be {size} bits, one for each input; got {given!r}")
    return int(given or "0", 2)
