"""The open balls that answers certify under a known metric."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cegis.solvers.intervals import Array, Distance, Intervals, stacked

_ROUNDING = 1e-9  # of a cost: a point as far as the nearest must never count as nearer
_MAX_SPLITS = 200  # in the search for a point that two balls share


class Ball(NamedTuple):
    """The points `within` whose cost from the centre is below `cost` have the label."""

    centre: Array
    cost: float
    within: Intervals
    label: int
    round: int


class Balls:
    """With a box around each, so that most are ruled out at once."""

    def __init__(self, distance: Distance) -> None:
        self.distance = distance
        self._balls: list[Ball] = []
        self._bounds = stacked([], distance.signature)

    def __len__(self) -> int:
        return len(self._balls)

    def around(
        self, centre: Array, nearest: Array, within: Intervals, label: int, round: int
    ) -> Ball:
        cost = self.distance.cost(centre, nearest) * (1 - _ROUNDING)
        ends = (self._reach(centre, end, cost) for end in within)
        return Ball(centre, cost, Intervals(*ends), label, round)

    def _reach(self, centre: Array, end: Array, cost: float) -> Array:
        """How far each field can move towards that end, by bisection."""
        near, far = centre, end
        while (near != far).any():
            step = np.sign(far - near)
            middle = near + step * ((abs(far - near) + 1) // 2)
            is_inside = self.distance.parts(centre, middle) < cost
            near = np.where(is_inside, middle, near)
            far = np.where(is_inside, far, middle - step)
        return near

    def add(self, ball: Ball) -> None:
        self._balls.append(ball)
        self._bounds = Intervals(*map(np.vstack, zip(self._bounds, ball.within, strict=True)))

    def drop(self, round: int) -> None:
        self._balls = [ball for ball in self._balls if ball.round != round]
        self._bounds = stacked((ball.within for ball in self._balls), self.distance.signature)

    def meeting(self, box: Intervals) -> Iterator[tuple[Ball, Array]]:
        """Each with a point that it shares with the box."""
        for ball in [self._balls[index] for index in np.flatnonzero(box.meets(*self._bounds))]:
            if (point := self._shared(ball, box)) is not None:
                yield ball, point

    def _shared(self, ball: Ball, box: Intervals) -> Array | None:
        point = self.distance.nearest(ball.centre, *box.meet(ball.within))
        return point if self.distance.cost(ball.centre, point) < ball.cost else None

    def holding(self, point: Array) -> Ball | None:
        return next((ball for ball, _ in self.meeting(Intervals(point, point))), None)

    def holds(self, ball: Ball, box: Intervals) -> bool:
        cost = self.distance.cost(ball.centre, self.distance.farthest(ball.centre, box))
        return bool(ball.within.holds(*box) and cost < ball.cost)

    def contradicting(
        self, box: Intervals, label: int, is_excluded: bool
    ) -> list[tuple[Ball, Array]]:
        return [(b, point) for b, point in self.meeting(box) if (b.label == label) == is_excluded]

    def overlapping(self, ball: Ball) -> Iterator[tuple[Ball, Array]]:
        """Those of another label that share a point with it, as far as a short search shows."""
        for other, _ in self.contradicting(ball.within, ball.label, False):
            if (point := self._common(ball, other)) is not None:
                yield other, point

    def _common(self, one: Ball, other: Ball) -> Array | None:
        boxes = [one.within.meet(other.within)]
        if self.distance.value(self.distance.cost(one.centre, other.centre)) >= sum(
            self.distance.value(ball.cost) for ball in (one, other)
        ):
            return None
        for _ in range(_MAX_SPLITS):
            if not boxes:
                break
            box = boxes.pop()
            point = self._shared(one, box)
            if point is None or self._shared(other, box) is None:
                continue
            if self.holds(other, Intervals(point, point)):
                return point
            boxes += self.halves(box)
        return None

    def halves(self, box: Intervals) -> tuple[Intervals, Intervals]:
        """Cut across the field in which it is longest. It must hold more than one point."""
        lengths = np.where(box.low < box.high, self.distance.parts(box.low, box.high), -1)
        field = int(lengths.argmax())
        return box.cut(field, (box.low[field] + box.high[field]) // 2)
