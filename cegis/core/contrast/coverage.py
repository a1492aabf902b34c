"""Which points of a box the evidence does not yet show to have some label."""

import heapq
from collections.abc import Callable, Sequence
from itertools import count

import numpy as np

from cegis.core.contrast.evidence import Evidence
from cegis.runtime.budget import Budget
from cegis.solvers.intervals import Array, Intervals

Leaf = tuple[Intervals, int]  # a box, and the code of the label that a learner gives it
_BALL_SPLITS = 16  # where ranges can be asked about, one query is cheaper than more of these
_SHARE_STEPS = 5000


class Coverage:
    """It remembers what is left of each box, since evidence only grows until some is retracted."""

    def __init__(self, evidence: Evidence, budget: Budget) -> None:
        self._evidence, self._budget = evidence, budget
        self._left: dict[tuple[tuple[int, ...], int], list[Intervals]] = {}
        self._retractions = 0

    def open_point(self, leaf: Leaf, pick: Callable[[Intervals], Array]) -> Array | None:
        """A point that is not proved to have the leaf's label. None proves that all have it."""
        evidence, (box, label) = self._evidence, leaf
        if self._retractions != evidence.retractions:
            self._retractions = evidence.retractions
            self._left.clear()
        left = self._left.setdefault((box.key, label), [box])
        splits = 0
        while left:
            self._budget.check()
            piece = left[-1]
            if (region := self._largest_proof(piece, label)) is not None:
                left[-1:] = piece.without(region)
                continue
            point = pick(piece)
            if evidence.code_at(point) != label:
                return point
            if self._is_in_ball(piece, label):
                left.pop()
                continue
            splits += 1
            if splits > _BALL_SPLITS and evidence.promise.takes_ranges:
                return point
            assert evidence.balls is not None
            left[-1:] = evidence.balls.halves(piece)
        return None

    def share(self, leaves: Sequence[Leaf]) -> float:
        """A lower bound on the share of all points at which these leaves are proved right."""
        balls, order, proved = self._evidence.balls, count(), 0
        waiting = [(-box.volume, next(order), box, label) for box, label in leaves]
        heapq.heapify(waiting)
        for _ in range(_SHARE_STEPS + len(leaves)):
            if not waiting:
                break
            *_, box, label = heapq.heappop(waiting)
            pieces: Sequence[Intervals] = ()
            if (region := self._largest_proof(box, label)) is not None:
                proved += box.meet(region).volume
                pieces = list(box.without(region))
            elif self._is_in_ball(box, label):
                proved += box.volume
            elif balls and box.volume > 1 and any(True for _ in balls.meeting(box)):
                pieces = balls.halves(box)
            for piece in pieces:
                heapq.heappush(waiting, (-piece.volume, next(order), piece, label))
        return proved / self._evidence.whole.volume

    def _largest_proof(self, box: Intervals, label: int) -> Intervals | None:
        regions = self._evidence.regions
        found = self._evidence.proofs_in(box)
        found = found[regions.label[found] == label]
        if not len(found):
            return None
        low, high = regions.box(found).meet(box)
        return regions.box(found[np.log((high - low + 1).astype(float)).sum(axis=1).argmax()])

    def _is_in_ball(self, box: Intervals, label: int) -> bool:
        balls = self._evidence.balls
        if not (balls and self._evidence.trusts_deductions):
            return False
        return any(ball.label == label and balls.holds(ball, box) for ball, _ in balls.meeting(box))
