"""Concepts over real coordinates, in exact fractions."""

from collections.abc import Iterable
from fractions import Fraction
from math import prod
from typing import Any

from attrs import field, frozen

from cegis.runtime.errors import InputError

Vector = tuple[Fraction, ...]


def exact(number: Any) -> Fraction:
    """A number as it is written, so that 0.1 is one tenth."""
    if isinstance(number, Fraction):
        return number
    text = str(number).strip()
    try:
        if len(text.lower().partition("e")[2]) > 4:  # 1e999999999 would take hours to spell out
            raise ValueError(text)
        value = Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"expected a number, got {text!r}") from None
    if value and not 1e-100 <= abs(value) <= 1e100:
        raise InputError(f"a number must be 0, or from 1e-100 to 1e100 in size; got {text!r}")
    return value


def vector(numbers: Iterable[Any]) -> Vector:
    return tuple(map(exact, numbers))


def moved(point: Vector, axis: int, value: Fraction) -> Vector:
    return (*point[:axis], value, *point[axis + 1 :])


@frozen
class Box:
    """The points of the unit cube between two corners. It is empty if the corners cross."""

    low: Vector = field(converter=vector)
    high: Vector = field(converter=vector)

    def __attrs_post_init__(self) -> None:
        inside = all(0 <= side <= 1 for side in self.low + self.high)
        if not inside or not 0 < len(self.low) == len(self.high):
            raise InputError("a box needs a low and a high end, from 0 to 1, in each dimension")

    @classmethod
    def threshold(cls, end: Any) -> "Box":
        """The points x <= end of the unit interval."""
        if not 0 <= exact(end) <= 1:
            raise InputError(f"a threshold is a number from 0 to 1, not {end}")
        return cls([0], [end])

    @property
    def sides(self) -> list[tuple[Fraction, Fraction]]:
        return list(zip(self.low, self.high, strict=True))

    @property
    def is_empty(self) -> bool:
        return any(low > high for low, high in self.sides)

    @property
    def volume(self) -> Fraction:
        return Fraction(0 if self.is_empty else prod(high - low for low, high in self.sides))

    def __call__(self, point: Vector) -> bool:
        return all(low <= x <= high for x, (low, high) in zip(point, self.sides, strict=True))

    def error(self, other: "Box") -> Fraction:
        """The volume on which the two disagree."""
        common = Box(map(max, self.low, other.low), map(min, self.high, other.high))
        return self.volume + other.volume - 2 * common.volume

    def __str__(self) -> str:
        sides = (f"{float(low):.12g}:{float(high):.12g}" for low, high in self.sides)
        return "empty" if self.is_empty else ",".join(sides)


@frozen
class Halfspace:
    """The points of real space with normal . x >= offset."""

    normal: Vector = field(converter=vector)
    offset: Fraction = field(converter=exact)

    def __attrs_post_init__(self) -> None:
        if not any(self.normal):
            raise InputError("a halfspace needs a normal that is not zero")

    def excess(self, point: Vector) -> Fraction:
        """The weighted sum at the point, less the threshold."""
        return sum((w * x for w, x in zip(self.normal, point, strict=True)), -self.offset)

    def __call__(self, point: Vector) -> bool:
        return self.excess(point) >= 0

    def scaled(self) -> "Halfspace":
        """The same points, written in one way only: the largest weight is 1 or -1."""
        scale = max(map(abs, self.normal))
        return Halfspace([w / scale for w in self.normal], self.offset / scale)

    def __str__(self) -> str:
        return ",".join(f"{float(w):.12g}" for w in self.normal) + f">={float(self.offset):.12g}"
