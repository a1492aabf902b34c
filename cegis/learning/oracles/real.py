"""Oracles over real coordinates. A contrast may be a limit: a point on the boundary."""

from fractions import Fraction
from math import isqrt
from typing import Any

from cegis.core.questions import Question
from cegis.learning.concepts.shapes import Box, Halfspace, Vector, exact, moved, vector
from cegis.learning.oracles.messages import Reply, opposite
from cegis.learning.oracles.oracle import CountingOracle
from cegis.runtime.errors import InputError


def real_distance(given: object) -> str:
    if given not in (None, "l1", "l2"):
        raise InputError(f"the distance between real points is l1 or l2, not {given!r}")
    return str(given or "l1")


class _RealOracle(CountingOracle):
    def _point_name(self, point: Vector) -> list[float]:
        return [float(x) for x in point]

    @staticmethod
    def _read(point: Any, dimensions: int) -> Vector:
        if len(point) != dimensions:
            raise InputError(f"a point needs {dimensions} coordinates, not {len(point)}")
        return vector(point)


class BoxOracle(_RealOracle):
    """For a box or threshold in the unit cube. An adversary answers from as far as it may."""

    def __init__(self, target: Box, distance: str = "l1", **options: Any) -> None:
        super().__init__(**options)
        self._box = target
        self._power = 1 if real_distance(distance) == "l1" else 2

    def _answer(self, question: Question) -> Reply:
        if question.kind not in ("membership", "contrast", "proximity"):
            raise self._refuse(question)
        point = self._read(question.subject, len(self._box.low))
        if not all(0 <= x <= 1 for x in point):
            raise InputError("a point's coordinates must lie from 0 to 1")
        label = self._box(point)
        if question.kind == "membership":
            return Reply(label)
        exits = self._exits(point, label)
        away = [self._away(point, start) for start, _, _ in exits]
        if question.kind == "contrast":
            limit = min(away, default=Fraction(0))
        else:
            limit = exact(question.radius) ** self._power
        found = []
        for (start, axis, end), gap in zip(exits, away, strict=True):
            if gap <= limit:
                found += [start, self._slide(point, start, axis, end, limit - gap)]
        legal = [opposite(label, other) for other in dict.fromkeys(found)] or [Reply(label)]
        return self._pick(legal, lambda reply: self._away(point, reply.point or point))

    def _exits(self, point: Vector, inside: bool) -> list[tuple[Vector, int, Fraction]]:
        """Segments with the other label: their nearest point, their axis and their far end."""
        sides = list(enumerate(self._box.sides))
        if inside:
            return [
                (moved(point, axis, face), axis, Fraction(wall))
                for axis, faces in sides
                for wall, face in enumerate(faces)
                if face != wall
            ]
        if self._box.is_empty:
            return []
        nearest = tuple(min(max(point[axis], low), high) for axis, (low, high) in sides)
        return [(nearest, axis, low if point[axis] > low else high) for axis, (low, high) in sides]

    def _slide(
        self, point: Vector, start: Vector, axis: int, end: Fraction, spare: Fraction
    ) -> Vector:
        """Move from `start` towards `end` until the spare distance is used up."""
        offset = abs(start[axis] - point[axis])
        reach = offset + spare
        if self._power == 2:
            root = Fraction(isqrt(int((offset**2 + spare) * 4**128)), 2**128)  # rounded down
            reach = max(offset, root)
        return moved(start, axis, min(max(end, point[axis] - reach), point[axis] + reach))

    def _away(self, point: Vector, other: Vector) -> Fraction:
        """The l1 distance, or the square of l2, which stays exact."""
        pairs = zip(point, other, strict=True)
        return sum((abs(a - b) ** self._power for a, b in pairs if a != b), Fraction(0))


class HalfspaceOracle(_RealOracle):
    """For a halfspace under l2, where the nearest opposite point is unique."""

    def __init__(self, target: Halfspace, **options: Any) -> None:
        super().__init__(**options)
        self._target = target

    def _answer(self, question: Question) -> Reply:
        if question.kind not in ("membership", "contrast"):
            raise self._refuse(question)
        normal = self._target.normal
        point = self._read(question.subject, len(normal))
        if question.kind == "membership":
            return Reply(self._target(point))
        step = self._target.excess(point) / sum(w * w for w in normal)
        foot = tuple(x - step * w for x, w in zip(point, normal, strict=True))
        return opposite(self._target(point), foot)
