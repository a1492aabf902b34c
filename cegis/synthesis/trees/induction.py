"""Grow a decision tree that agrees with the evidence, from the top down.

A nearest point shows thresholds that lie on its own path through the target. So the thresholds are
known, and only their order is to be guessed. A cut that belongs lower down leaves some threshold
seen on both of its sides, where the true cut leaves each on one side. The best cut is therefore
the one that duplicates the fewest thresholds, and that has itself been seen most often.
"""

from typing import NamedTuple

import numpy as np

from cegis.core.contrast.coverage import Leaf
from cegis.core.contrast.evidence import Evidence
from cegis.core.contrast.regions import FACT
from cegis.runtime.budget import Budget
from cegis.solvers.intervals import Array, Intervals, as_array

_SIGHTING = 0.3  # what each sighting of a cut is worth, against one threshold duplicated
_CROSSING = 0.03  # what it costs to cut through a box that an answer of "none" certified
_ENTROPY = 0.001  # labels only break ties


class _Node(NamedTuple):
    box: Intervals
    depth: int
    label: int  # to take if the evidence leaves a choice
    regions: Array  # indices of those that meet the box
    boundaries: Array  # likewise


class Induction:
    """For the evidence as it stands."""

    def __init__(self, evidence: Evidence, budget: Budget) -> None:
        self._regions, self._budget = evidence.regions, budget
        self._labels = evidence.type.count
        signature, boundaries = evidence.signature, evidence.boundaries
        cuts = dict.fromkeys((b.field, b.last) for b in boundaries)
        numbers = {cut: number for number, cut in enumerate(cuts)}
        self._fields = np.array([field for field, _ in cuts], int)
        self._lasts = as_array([last for _, last in cuts], signature)
        self._cut_of = np.array([numbers[b.field, b.last] for b in boundaries], int)
        points = as_array([b.point for b in boundaries], signature)
        self._points = points.reshape(len(boundaries), len(signature))

    def leaves(self, box: Intervals, depth: int, label: int) -> list[tuple[int, Leaf]]:
        """Of a tree on this box, each with its depth."""
        inside = np.flatnonzero(box.holds(self._points, self._points))
        waiting = [_Node(box, depth, label, self._regions.meeting(box), inside)]
        found = []
        while waiting:
            self._budget.check()
            node = waiting.pop()
            if (only := self._only_label(node)) is None:
                waiting += self._children(node, *self._best_cut(node))
            else:
                found.append((node.depth, (node.box, only)))
        return found

    def _only_label(self, node: _Node) -> int | None:
        labels, lacks = self._regions.label[node.regions], self._regions.is_excluded[node.regions]
        given, ruled_out = set(labels[~lacks].tolist()), set(labels[lacks].tolist())
        if len(given) > 1:
            return None
        choices = given or (node.label, *range(min(self._labels, len(ruled_out) + 1)))
        return next((label for label in choices if label not in ruled_out), None)

    def _children(self, node: _Node, field: int, last: int) -> list[_Node]:
        regions, own = self._regions, node.regions
        given = regions.label[own[~regions.is_excluded[own]]]
        label = int(np.bincount(given).argmax()) if len(given) else node.label
        sides = own[regions.low[own, field] <= last], own[regions.high[own, field] > last]
        is_below = self._points[node.boundaries, field] <= last
        boundaries = node.boundaries[is_below], node.boundaries[~is_below]
        parts = zip(node.box.cut(field, last), sides, boundaries, strict=True)
        return [_Node(box, node.depth + 1, label, side, seen) for box, side, seen in parts]

    def _best_cut(self, node: _Node) -> tuple[int, int]:
        is_inside = (self._lasts >= node.box.low[self._fields]) & (
            self._lasts < node.box.high[self._fields]
        )
        seen = node.boundaries[is_inside[self._cut_of[node.boundaries]]]
        if len(seen):
            cuts, places, counts = np.unique(
                self._cut_of[seen], return_inverse=True, return_counts=True
            )
            fields, lasts = self._fields[cuts], self._lasts[cuts]
            scores = _SIGHTING * counts - self._duplicates(seen, places, fields, lasts)
        else:
            fields, lasts = self._separating_cuts(node)
            scores = np.zeros(len(fields))
        best = 0 if len(fields) == 1 else (scores - self._untidiness(node, fields, lasts)).argmax()
        return int(fields[best]), int(lasts[best])

    def _duplicates(self, seen: Array, places: Array, fields: Array, lasts: Array) -> Array:
        """For each cut, how many of the others have been seen on both of its sides."""
        is_below = (self._points[seen][:, fields] <= lasts).astype(np.float32)
        is_of_cut = (places[:, None] == np.arange(len(fields))).astype(np.float32)
        below = is_below.T @ is_of_cut
        is_on_both = (below > 0) & (below < is_of_cut.sum(axis=0))
        np.fill_diagonal(is_on_both, False)
        return is_on_both.sum(axis=1)

    def _untidiness(self, node: _Node, fields: Array, lasts: Array) -> Array:
        regions, own = self._regions, node.regions
        sides = regions.low[own][:, fields] <= lasts, regions.high[own][:, fields] > lasts
        classes = 2 * regions.label[own] + regions.is_excluded[own]
        members = (classes == np.unique(classes)[:, None]).astype(np.float32)
        entropy = sum(_entropy(members @ side) for side in sides)
        is_stated = regions.source[own] == FACT
        return _ENTROPY * entropy + _CROSSING * (sides[0] & sides[1])[is_stated].sum(axis=0)

    def _separating_cuts(self, node: _Node) -> tuple[Array, Array]:
        """Between two regions that disagree: at known thresholds, or else halfway."""
        one, other = (self._regions.box(index).meet(node.box) for index in self._clash(node))
        gap_from, gap_to = np.minimum(one.high, other.high), np.maximum(one.low, other.low)
        is_between = (self._lasts >= gap_from[self._fields]) & (self._lasts < gap_to[self._fields])
        if is_between.any():
            return self._fields[is_between], self._lasts[is_between]
        fields = np.flatnonzero(gap_from < gap_to)
        return fields, (gap_from + gap_to - 1)[fields] // 2

    def _clash(self, node: _Node) -> tuple[int, int]:
        """Two regions that share no point, and that keep the node from having one label."""
        regions, own = self._regions, node.regions
        labels, lacks = regions.label[own], regions.is_excluded[own]
        if lacks.all():
            first = own[0]
            return first, own[~regions.box(first).meets(*regions.box(own))][0]
        first = own[~lacks][0]
        return first, own[(labels == regions.label[first]) == lacks][0]


def _entropy(counts: Array) -> Array:
    """For each column of counts, in total."""
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    return -(counts * np.log(np.where(shares > 0, shares, 1))).sum(axis=0)
