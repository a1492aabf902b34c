"""Boxes as arrays of their lowest and highest codes, and distances between their points.

>>> from cegis.formats import parse_signature
>>> distance = Distance(parse_signature("age: 0..120 member"), "l1", {"age": 0.5})
>>> start, low, high = np.array([30, 0]), np.array([40, 1]), np.array([50, 1])
>>> nearest = distance.nearest(start, low, high)
>>> nearest.tolist(), distance.value(distance.cost(start, nearest))
([40, 1], 6.0)
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cegis.logic.boxes import Box, Test
from cegis.logic.fields import Signature
from cegis.logic.types import Bus, Float, Nullable, Type
from cegis.runtime.errors import InputError

Array = Any  # its last axis holds a code for each field
METRICS = ("l1", "l2", "hamming")


class Intervals(NamedTuple):
    """A box with one interval of codes on each field, both ends included."""

    low: Array
    high: Array

    @classmethod
    def whole(cls, signature: Signature) -> "Intervals":
        high = as_array([field.type.count - 1 for field in signature], signature)
        return cls(high * 0, high)

    @classmethod
    def between(cls, one: Array, other: Array) -> "Intervals":
        return cls(np.minimum(one, other), np.maximum(one, other))

    @property
    def volume(self) -> int:
        return math.prod(int(size) + 1 for size in self.high - self.low)

    @property
    def key(self) -> tuple[int, ...]:
        return (*self.low.tolist(), *self.high.tolist())

    def meets(self, low: Array, high: Array) -> Array:
        """For one other box, or for each of many."""
        return ((low <= self.high) & (high >= self.low)).all(axis=-1)

    def holds(self, low: Array, high: Array) -> Array:
        return ((low >= self.low) & (high <= self.high)).all(axis=-1)

    def meet(self, other: "Intervals") -> "Intervals":
        return Intervals(np.maximum(self.low, other.low), np.minimum(self.high, other.high))

    def cut(self, field: int, last: int) -> tuple["Intervals", "Intervals"]:
        """Its part up to this code of the field, and the rest."""
        high, low = self.high.copy(), self.low.copy()
        high[field] = last
        low[field] = last + 1
        return Intervals(self.low, high), Intervals(low, self.high)

    def without(self, other: "Intervals") -> Iterator["Intervals"]:
        """Disjoint boxes that make up the rest. The two must meet."""
        rest = self
        for field in np.flatnonzero(other.low > self.low).tolist():
            below, rest = rest.cut(field, other.low[field] - 1)
            yield below
        for field in np.flatnonzero(other.high < self.high).tolist():
            rest, above = rest.cut(field, other.high[field])
            yield above

    def tests(self, signature: Signature) -> Box:
        spans = zip(signature, self.low.tolist(), self.high.tolist(), strict=True)
        return tuple(
            None if (low, high) == (0, field.type.count - 1) else Test(((low, high),))
            for field, low, high in spans
        )


def as_array(codes: Sequence[Any], signature: Signature) -> Array:
    """Codes too large for NumPy's integers stay Python's."""
    is_narrow = all(field.type.width < 63 for field in signature)
    return np.array(codes, np.int64 if is_narrow else object)


def stacked(boxes: Iterable[Intervals], signature: Signature) -> Intervals:
    """Many boxes as one pair of arrays, with a row for each."""
    listed = list(boxes)
    shape = len(listed), len(signature)
    low = as_array([box.low for box in listed], signature).reshape(shape)
    return Intervals(low, as_array([box.high for box in listed], signature).reshape(shape))


def has_distances(type: Type) -> bool:
    """Otherwise two of its values are only equal or not."""
    return type.is_ordered and not isinstance(type, Bus | Nullable)


class Distance:
    """A weighted metric. A *cost* orders points as their distance does, and is exact for longer."""

    def __init__(
        self, signature: Signature, metric: str, weights: Mapping[str, float] | None = None
    ) -> None:
        self.signature, self.metric = signature, metric
        types = [field.type for field in signature]
        self.is_flat = np.array([metric == "hamming" or not has_distances(t) for t in types])
        scales = np.where(self.is_flat, 0, [getattr(type, "scale", 0) for type in types])
        self.unit = 10.0 ** scales.max(initial=0)
        self.weights = np.array(weight_list(signature, weights), float)
        self._steps = self.weights * self.unit / 10.0**scales
        self._floats = [(i, type) for i, type in enumerate(types) if isinstance(type, Float)]

    def parts(self, start: Array, points: Array) -> Array:
        """What each field adds to the cost."""
        gaps = np.abs(points - start).astype(float)
        for field, type in self._floats:
            gaps[..., field] = np.abs(_values(type, points[..., field]) - type.value(start[field]))
        parts = np.where(self.is_flat, gaps > 0, gaps) * self._steps
        return parts**2 if self.metric == "l2" else parts

    def cost(self, start: Array, points: Array) -> Any:
        return self.parts(start, points).sum(axis=-1)

    def value(self, cost: float) -> float:
        return float((math.sqrt(cost) if self.metric == "l2" else cost) / self.unit)

    def nearest(self, start: Array, low: Array, high: Array) -> Array:
        """In each box. Of equally near points it is the smallest."""
        clipped = np.minimum(np.maximum(start, low), high)
        is_indifferent = (self.is_flat & (clipped != start)) | (self.weights == 0)
        return np.where(is_indifferent, low, clipped)

    def farthest(self, start: Array, box: Intervals) -> Array:
        is_low = self.parts(start, box.low) >= self.parts(start, box.high)
        return np.where(is_low, box.low, box.high)


def weight_list(signature: Signature, weights: Mapping[str, float] | None) -> list[float]:
    """A field that is not named weighs 1."""
    listed = [1.0] * len(signature)
    for name, weight in (weights or {}).items():
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise InputError(f"the weight of {name!r} must be a number from 0, not {weight!r}")
        listed[signature.index(name)] = float(weight)
    return listed


def _values(type: Float, codes: Array) -> Array:
    offsets = np.asarray(codes - type.zero).astype(np.int64)
    bits = np.asarray(np.abs(offsets)).astype(f"i{type.size // 8}")
    return np.sign(offsets) * bits.view(f"f{type.size // 8}").astype(float)
