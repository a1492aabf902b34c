"""The nearest point in a list of rules whose tests are intervals.

The nearest point of a box is the start, clipped into it. So the search clips into all boxes at
once, and takes the best. If an earlier rule decides that point otherwise, the box is cut around
that rule, and its pieces compete in its place.
"""

import heapq
import math
from itertools import count, product
from typing import Any

import numpy as np

from cegis.logic.boxes import Box, Span, Test
from cegis.logic.fields import Signature
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import Bus, Nullable, Type
from cegis.oracles.contrast.request import Found, Request
from cegis.runtime.budget import Budget
from cegis.solvers.intervals import Distance, Intervals, as_array, stacked

_MAX_PIECES = 1000  # of one rule whose tests are several intervals each
_EXACT_BITS = 48  # of a field whose distances a float still adds up exactly
_MAX_COMPARED = 2000  # rules: whether they leave anything to the default takes their square


class BoxSearch:
    def __init__(self, spec: Spec, boxes: list[tuple[Intervals, int]], default: int) -> None:
        self.signature, self.output = spec.signature, spec.field_of(spec.outputs[0])
        self._boxes = stacked((box for box, _ in boxes), self.signature)
        if spec.format != "model" and not self._is_partition():
            boxes = [*boxes, (Intervals.whole(self.signature), default)]
            self._boxes = stacked((box for box, _ in boxes), self.signature)
        self._labels = np.array([label for _, label in boxes])

    @classmethod
    def of(cls, spec: Spec) -> "BoxSearch | None":
        """If the spec is such a list, and assumes nothing."""
        program, signature = spec.stated.get(spec.outputs[0]), spec.signature
        if not (
            isinstance(program, RuleList) and spec.is_stated and spec.assume is signature.valid
        ):
            return None
        if any(isinstance(f.type, Bus | Nullable) or f.type.width > _EXACT_BITS for f in signature):
            return None
        boxes = []
        for box, label in program.rules:
            if (pieces := _pieces(signature, box)) is None:
                return None
            boxes += [(piece, label) for piece in pieces]
        return cls(spec, boxes, program.default)

    def _is_partition(self) -> bool:
        """As a tree's leaves are. Then no search has to prove that the default is out of reach."""
        boxes = [Intervals(*ends) for ends in zip(*self._boxes, strict=True)]
        total = Intervals.whole(self.signature).volume
        if len(boxes) > _MAX_COMPARED or sum(box.volume for box in boxes) != total:
            return False
        return all(np.count_nonzero(box.meets(*self._boxes)) == 1 for box in boxes)

    def label(self, point: list[int]) -> int:
        return int(self._labels[self._deciding(as_array(point, self.signature))])

    def _deciding(self, point: Any) -> int:
        return int(Intervals(point, point).meets(*self._boxes).argmax())

    def nearest(self, request: Request, budget: Budget) -> Found | None:
        distance = Distance(self.signature, request.metric, request.weights)
        start, order = as_array(request.start, self.signature), count()
        wanted = (
            self._labels != request.label
            if request.target is None
            else self._labels == request.target
        )
        # An entry is the best of a batch of boxes. The others wait in the batch.
        waiting: list[tuple[Any, ...]] = []

        def enter(boxes: Intervals) -> None:
            is_some = (boxes.low <= boxes.high).all(axis=1)
            if is_some.any():
                low, high = boxes.low[is_some], boxes.high[is_some]
                points = distance.nearest(start, low, high)
                costs = distance.cost(start, points)
                best = min(np.flatnonzero(costs == costs.min()), key=lambda i: points[i].tolist())
                heapq.heappush(
                    waiting, (costs[best], points[best].tolist(), next(order), best, low, high)
                )

        rules = Intervals(self._boxes.low[wanted], self._boxes.high[wanted])
        for allowed in _pieces(self.signature, request.allowed, math.inf) or ():
            enter(rules.meet(allowed))
        while waiting:
            budget.check()
            cost, point, _, best, low, high = heapq.heappop(waiting)
            if request.radius is not None and distance.value(cost) > request.radius:
                break
            rule = self._deciding(as_array(point, self.signature))
            if wanted[rule]:
                return Found(point, int(self._labels[rule]), distance.value(cost))
            # Inside that rule, a point can be wanted only through an earlier rule's own box.
            obstacle = Intervals(self._boxes.low[rule], self._boxes.high[rule])
            box = Intervals(low[best], high[best])
            enter(stacked(box.without(obstacle), self.signature))
            enter(Intervals(np.delete(low, best, 0), np.delete(high, best, 0)))
        return None


def _pieces(signature: Signature, box: Box, most: float = _MAX_PIECES) -> list[Intervals] | None:
    """Boxes of intervals that make up this one, unless it has a mask that is no prefix."""
    spans = [_spans(field.type, test) for field, test in zip(signature, box, strict=True)]
    listed = [some for some in spans if some is not None]
    if len(listed) < len(spans) or math.prod(map(len, listed)) > most:
        return None
    ends = (as_array(piece, signature).reshape(len(signature), 2) for piece in product(*listed))
    return [Intervals(pairs[:, 0], pairs[:, 1]) for pairs in ends]


def _spans(type: Type, test: Test | None) -> tuple[Span, ...] | None:
    if test is None:
        return ((0, type.count - 1),)
    if not test.patterns:
        return test.spans
    blocks = [(value, value | mask ^ type.mask) for mask, value in test.patterns]
    if any((high - low) & (high - low + 1) for low, high in blocks):
        return None
    plain = Test.of([*test.spans, *((low, min(high, type.count - 1)) for low, high in blocks)])
    return (plain.complement(type) if test.negated else plain).spans
