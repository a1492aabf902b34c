"""What the answers of a counterfactual oracle certify.

An answer at x gives *facts*: the label of x, that the nearest point c has another, or that no
permitted point has. The promise adds *deductions*. If the metric grows with each field's distance,
every other point of the box between x and c is nearer than c, and so has the label of x. If the
metric is known, so has the whole open ball. A blind run draws no deductions, and differs in
nothing else.

>>> from cegis.formats import parse_signature
>>> from cegis.logic.types import BOOL
>>> signature = parse_signature("x: 0..9 y: 0..9")
>>> evidence = Evidence(signature, BOOL, Promise())
>>> answer = Explanation(label=0, nearest=signature.point([3, 4]))
>>> evidence.record(signature.point([0, 0]), evidence.whole, answer)
>>> [evidence.label_at(point) for point in ([3, 3], [3, 4], [4, 4])]
[False, True, None]
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cegis.core.contrast.balls import Ball, Balls
from cegis.core.contrast.promise import NO_METRIC, Explanation, Promise
from cegis.core.contrast.regions import FACT, Regions
from cegis.logic.fields import Signature
from cegis.logic.types import Bus, Type, Value
from cegis.runtime.errors import OracleError
from cegis.solvers.intervals import METRICS, Array, Distance, Intervals, as_array, has_distances


class Boundary(NamedTuple):
    """A nearest point that differs from its start in this field, so a threshold may lie there."""

    point: Array
    field: int
    last: int  # the code below the threshold


class _Fact(NamedTuple):
    box: Intervals
    label: int
    is_excluded: bool  # the box has any label but that one


class Evidence:
    """For a learner to read. Only the loop writes it."""

    def __init__(
        self,
        signature: Signature,
        type: Type,
        promise: Promise,
        *,
        blind: bool = False,
        warn: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.signature, self.type, self.promise = signature, type, promise
        self.whole = Intervals.whole(signature)
        self.regions = Regions(signature)
        self.boundaries: list[Boundary] = []
        self.rounds = 0
        self.retractions = 0  # of deductions. After the first, no proof rests on the others
        self._deduces = not blind and promise.metric != NO_METRIC
        self._warn = warn
        self._corners: dict[bool, Array] = {}  # of the promised box: by whether it is the upper
        self._is_ordered = np.array([has_distances(field.type) for field in signature])
        self._is_ordered &= promise.metric != "hamming"
        self._is_ordered |= np.array([field.type.count == 2 for field in signature])
        self._is_weighed = np.ones(len(signature), bool)
        self.balls: Balls | None = None
        if promise.metric in METRICS:
            distance = Distance(signature, promise.metric, promise.weights)
            self._is_weighed = distance.weights > 0
            if not any(isinstance(field.type, Bus) for field in signature):  # its bits would count
                self.balls = Balls(distance)

    @property
    def trusts_deductions(self) -> bool:
        return not self.retractions

    def label_at(self, point: Any) -> Value:
        """The label, if it is certified, or else None. The point is given by its values."""
        code = self.code_at(self.codes(self.signature.point(point)))
        return None if code is None else self.type.value(code)

    def codes(self, point: int) -> Array:
        return as_array(self.signature.codes(point), self.signature)

    def code_at(self, point: Array) -> int | None:
        for index in self.proofs_in(Intervals(point, point)):
            return int(self.regions.label[index])
        ball = self.balls.holding(point) if self.balls and self.trusts_deductions else None
        return None if ball is None else ball.label

    def proofs_in(self, box: Intervals) -> Array:
        """The regions that meet the box and on whose label a proof may rest."""
        regions = self.regions
        found = regions.meeting(box)
        found = found[~regions.is_excluded[found]]
        return found if self.trusts_deductions else found[regions.source[found] == FACT]

    def record(self, asked: int, within: Intervals, answer: Explanation) -> None:
        """Take in an answer. One that contradicts a fact raises, and changes nothing."""
        start, label = self.codes(asked), answer.label
        nearest = None if answer.nearest is None else self.codes(answer.nearest)
        labelled = within if nearest is None else Intervals(start, start)
        facts = [_Fact(labelled, label, is_excluded=False)]
        if nearest is not None:
            self._check_nearest(start, nearest, within)
            there = Intervals(nearest, nearest)
            if self.type.count == 2:
                facts.append(_Fact(there, 1 - label, is_excluded=False))
            else:
                facts.append(_Fact(there, label, is_excluded=True))
        for fact in facts:
            self._check_fact(*fact)
        self.rounds += 1
        for fact in facts:
            self._retract_against(*fact)
            self.regions.add(*fact, source=FACT)
        if nearest is not None:
            for field in np.flatnonzero(nearest != start).tolist():
                last = nearest[field] - 1 if nearest[field] > start[field] else nearest[field]
                self.boundaries.append(Boundary(nearest, field, int(last)))
        if nearest is not None and self._deduces:
            self._deduce(start, nearest, within, label)

    def add_from_ball(self, point: Array, ball: Ball) -> None:
        """Keep one of a ball's points as a region, which a learner's boxes can respect."""
        self._add_deduced([(Intervals(point, point), ball.label)], ball.round)

    def _check_nearest(self, start: Array, nearest: Array, within: Intervals) -> None:
        if (start == nearest).all():
            raise OracleError(f"the oracle gave {self._text(start)} as its own counterfactual")
        if not within.holds(nearest, nearest):
            raise OracleError(
                f"the oracle gave {self._text(nearest)}, outside the permitted ranges"
            )

    def _check_fact(self, box: Intervals, label: int, is_excluded: bool) -> None:
        regions = self.regions
        clashes = regions.contradicting(box, label, is_excluded)
        for index in clashes[regions.source[clashes] == FACT]:
            place = self._text(box.meet(regions.box(index)).low)
            raise OracleError(f"the oracle's answers disagree about the label at {place}")
        if is_excluded:
            there = regions.meeting(box)
            ruled_out = {label, *regions.label[there[regions.is_excluded[there]]].tolist()}
            if len(ruled_out) == self.type.count:
                raise OracleError(f"the oracle's answers leave no label for {self._text(box.low)}")

    def _deduce(self, start: Array, nearest: Array, within: Intervals, label: int) -> None:
        boxes = [(box, label) for box in self._nearer_boxes(start, nearest)]
        if not self._add_deduced(boxes, self.rounds):
            return
        if self.balls is not None:
            ball = self.balls.around(start, nearest, within, label, self.rounds)
            if self._is_contradicted(ball):
                return
            self.balls.add(ball)
        if self.promise.box_of is not None and within.key == self.whole.key:
            self._deduce_box(start, start if label == self.promise.box_of else nearest)

    def _nearer_boxes(self, start: Array, nearest: Array) -> Iterator[Intervals]:
        """For each field that differs, the points between the two that come closer in it."""
        between = Intervals.between(np.where(self._is_ordered, start, nearest), nearest)
        for field in np.flatnonzero((nearest != start) & self._is_weighed):
            low, high = between.low.copy(), between.high.copy()
            if not self._is_ordered[field]:
                low[field] = high[field] = start[field]
            elif nearest[field] > start[field]:
                high[field] -= 1
            else:
                low[field] += 1
            yield Intervals(low, high)

    def _deduce_box(self, start: Array, corner: Array) -> None:
        """The box's points nearest to two opposite corners of the space span it (Theorem 7)."""
        for is_upper, end in enumerate(self.whole):
            if (start == end).all():
                self._corners[bool(is_upper)] = corner
        if len(self._corners) == 2:
            inside, label = Intervals.between(*self._corners.values()), self.promise.box_of or 0
            outside = [(box, 1 - label) for box in self.whole.without(inside)]
            self._add_deduced([(inside, label), *outside], self.rounds)
            self._corners.clear()

    def _add_deduced(self, boxes: list[tuple[Intervals, int]], round: int) -> bool:
        """Unless something contradicts them. Then they go, with any deduction that does."""
        places = [self._retract_against(box, label, False) for box, label in boxes]
        if any(places):
            self._retract(round, next(filter(None, places)))
            return False
        for box, label in boxes:
            self.regions.add(box, label, False, source=round)
        return True

    def _retract_against(self, box: Intervals, label: int, is_excluded: bool) -> str | None:
        """Drop the deductions that contradict this claim. Gives a place where anything does."""
        regions, place = self.regions, None
        for index in regions.contradicting(box, label, is_excluded):
            place = self._text(box.meet(regions.box(index)).low)
            if regions.source[index] != FACT:
                self._retract(int(regions.source[index]), place)
        if self.balls:
            for ball, point in self.balls.contradicting(box, label, is_excluded):
                place = self._text(point)
                self._retract(ball.round, place)
        return place

    def _is_contradicted(self, ball: Ball) -> bool:
        assert self.balls is not None
        regions = self.regions
        clashes = regions.contradicting(ball.within, ball.label, False)
        points = self.balls.distance.nearest(ball.centre, *regions.box(clashes).meet(ball.within))
        is_inside = self.balls.distance.cost(ball.centre, points) < ball.cost
        found = list(
            zip(regions.source[clashes[is_inside]].tolist(), points[is_inside], strict=True)
        )
        found += [(other.round, point) for other, point in self.balls.overlapping(ball)]
        for source, point in found:
            for round in {source, ball.round} - {FACT}:
                self._retract(round, self._text(point))
        return bool(found)

    def _retract(self, round: int, place: str) -> None:
        if not self.retractions:
            self._warn(
                f"the oracle broke its promise: answer {round} was not the nearest, as {place} "
                "shows; the result rests on labels and on answers of none alone"
            )
        self.retractions += 1
        self.regions.drop(round)
        if self.balls:
            self.balls.drop(round)

    def _text(self, point: Array) -> str:
        return self.signature.text(self.signature.join(point.tolist()))
