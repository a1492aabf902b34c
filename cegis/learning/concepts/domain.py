"""A finite set of points with coordinates, and the distances between them."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from numbers import Real

from attrs import frozen

from cegis.runtime.errors import InputError, check_name
from cegis.runtime.plugins import load_attribute

Coordinates = tuple[float, ...]
Distance = Callable[[Coordinates, Coordinates], float]

MAX_POINTS = 4096  # each point ranks all the others, so the work is quadratic
# The share of the remaining concepts that label two points differently. It changes every round.
VERSION_SPACE = "version_space"
_DISTANCES: dict[str, Distance] = {
    "l1": lambda x, y: sum(abs(a - b) for a, b in zip(x, y, strict=True)),
    "l2": lambda x, y: math.sqrt(sum((a - b) ** 2 for a, b in zip(x, y, strict=True))),
    "hamming": lambda x, y: sum(a != b for a, b in zip(x, y, strict=True)),
    "discrete": lambda x, y: int(x != y),
}


class TooLarge(InputError):
    """A class, or a game on it, is too large to list. Raised before any long computation."""


@frozen
class Domain:
    """Points in lexicographic order. Oracles and learners refer to a point by its index."""

    points: tuple[Coordinates, ...]
    names: tuple[str, ...]
    inputs: tuple[str, ...] | None = None  # set where the points are bit strings

    @classmethod
    def cube(cls, inputs: int | Sequence[str]) -> "Domain":
        """All bit strings. A point's index is then the point itself, read in binary."""
        size = inputs if isinstance(inputs, int) else len(inputs)
        points = _grid(2, size)
        names = input_names(size) if isinstance(inputs, int) else tuple(inputs)
        return cls(points, tuple("".join(map(str, point)) for point in points), names)

    @classmethod
    def grid(cls, side: int, dimensions: int = 1) -> "Domain":
        points = _grid(side, dimensions)
        return cls(points, tuple(":".join(map(str, point)) for point in points))

    def __len__(self) -> int:
        return len(self.points)


def input_names(size: int) -> tuple[str, ...]:
    return tuple(f"x{index}" for index in range(size))


def _grid(side: int, dimensions: int) -> tuple[Coordinates, ...]:
    if dimensions > MAX_POINTS.bit_length() or side**dimensions > MAX_POINTS:
        raise TooLarge(f"{side}^{dimensions} points are too many; the limit is {MAX_POINTS:,}")
    return tuple(product(range(side), repeat=dimensions))


def get_distance(distance: str | Distance) -> Distance:
    """A built-in name, `module:attribute`, or a function of two tuples of coordinates."""
    if isinstance(distance, str) and ":" not in distance:
        known = (*_DISTANCES, VERSION_SPACE)
        check_name("distance", distance, known, ", or give module:attribute")
        return _DISTANCES[distance]
    function = load_attribute(distance) if isinstance(distance, str) else distance

    def checked(x: Coordinates, y: Coordinates) -> float:
        try:
            value = function(x, y)
        except Exception as error:
            raise InputError(f"the distance raised {error!r} on {x} and {y}") from error
        if not isinstance(value, Real) or not float(value) >= 0:
            raise InputError(f"the distance from {x} to {y} must be 0 or more, not {value!r}")
        return float(value)

    return checked
