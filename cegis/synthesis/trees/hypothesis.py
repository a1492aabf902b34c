"""Keep a decision tree in agreement with the evidence, and ask about its leaves, widened.

>>> import cegis
>>> spec = "if age < 18 then false else income > 50 | age >= 65"
>>> result = cegis.synthesize(spec, inputs="age: 0..120 income: 0..200", protocol="contrast")
>>> result.status, result["y0"].size
('solved', 2)
"""

from collections import Counter

import numpy as np

from cegis.core.contrast.coverage import Leaf
from cegis.core.contrast.evidence import Evidence
from cegis.logic.rule_lists import Form, RuleList
from cegis.runtime.budget import Budget
from cegis.solvers.intervals import Intervals, stacked
from cegis.synthesis.trees.induction import Induction

_GROWTH = 1.04  # of the regions, after which the tree is grown anew rather than mended


class TreeHypothesis:
    """Leaves nearer the root come first: mistakes there tell most about the order of the cuts."""

    def __init__(self, evidence: Evidence, budget: Budget) -> None:
        self._evidence, self.budget = evidence, budget
        self._set([(0, (evidence.whole, 0))])
        self._heard = self._grown_at = self._retractions = 0

    def _set(self, leaves: list[tuple[int, Leaf]]) -> None:
        self._depths = sorted(leaves, key=lambda pair: pair[0])
        self._leaves = [leaf for _, leaf in self._depths]
        self._boxes = stacked((box for box, _ in self._leaves), self._evidence.signature)
        self._labels = np.array([label for _, label in self._leaves])

    def leaves(self) -> list[Leaf]:
        evidence, regions = self._evidence, self._evidence.regions
        is_wrong = np.zeros(len(self._leaves), bool)
        for index in range(self._heard, regions.count):
            disagrees = (self._labels == regions.label[index]) == regions.is_excluded[index]
            is_wrong |= disagrees & regions.box(index).meets(*self._boxes)
        is_stale = is_wrong.any() and regions.count > _GROWTH * self._grown_at
        if is_stale or evidence.retractions != self._retractions:
            self._grow()
        elif is_wrong.any():
            self._mend(is_wrong.tolist())
        self._heard = regions.count
        return self._leaves

    def _grow(self) -> None:
        evidence = self._evidence
        self._set(Induction(evidence, self.budget).leaves(evidence.whole, 0, 0))
        self._grown_at, self._retractions = evidence.regions.count, evidence.retractions

    def _mend(self, is_wrong: list[bool]) -> None:
        induction, leaves = Induction(self._evidence, self.budget), []
        for (depth, (box, label)), wrong in zip(self._depths, is_wrong, strict=True):
            leaves += induction.leaves(box, depth, label) if wrong else [(depth, (box, label))]
        self._set(leaves)

    def widened(self, leaf: Leaf) -> Intervals:
        """First as far as the tree gives the same label, and then as far as the evidence allows."""
        evidence, (_, label) = self._evidence, leaf
        obstacles = evidence.regions.contradicting(evidence.whole, label, False)
        return self._widened(self._within_tree(leaf), evidence.regions.box(obstacles))

    def _within_tree(self, leaf: Leaf) -> Intervals:
        others = self._labels != leaf[1]
        return self._widened(leaf[0], Intervals(self._boxes.low[others], self._boxes.high[others]))

    def _widened(self, box: Intervals, obstacles: Intervals) -> Intervals:
        """Move each bound out until it meets an obstacle. Those that keep fewest out go first."""
        whole = self._evidence.whole
        low, high = box.low.copy(), box.high.copy()
        fields = np.flatnonzero((low > 0) | (high < whole.high))
        starts, ends = obstacles.low[:, fields], obstacles.high[:, fields]
        is_apart = (starts > high[fields]) | (ends < low[fields])
        for column in np.argsort(is_apart.sum(axis=0), kind="stable"):
            field, start, end = fields[column], starts[:, column], ends[:, column]
            is_only = is_apart[:, column] & (is_apart.sum(axis=1) == 1)
            above, below = start[is_only & (start > high[field])], end[is_only & (end < low[field])]
            high[field] = above.min() - 1 if len(above) else whole.high[field]
            low[field] = below.max() + 1 if len(below) else 0
            is_apart[:, column] = (start > high[field]) | (end < low[field])
        return Intervals(low, high)

    def program(self, form: Form) -> RuleList:
        """The tree's function. A list's default is the label that leaves the fewest rules."""
        evidence, leaves = self._evidence, self.leaves()
        kept: dict[int, list[Intervals]] = {label: [] for _, label in leaves}
        for box, label in leaves:
            if not any(other.holds(*box) for other in kept[label]):
                kept[label].append(self._within_tree((box, label)))
        ((commonest, _),) = Counter({k: len(boxes) for k, boxes in kept.items()}).most_common(1)
        default = {"dnf": 0, "cnf": 1, "dl": commonest}[form]
        rules = tuple(
            (box.tests(evidence.signature), label)
            for label, boxes in kept.items()
            for box in boxes
            if label != default
        )
        return RuleList(evidence.signature, rules, default, evidence.type, form)
