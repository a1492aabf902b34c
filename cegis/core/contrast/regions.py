"""Boxes, each with a label that its points have, or one that they lack."""

import numpy as np

from cegis.logic.fields import Signature
from cegis.solvers.intervals import Array, Intervals, as_array

FACT = 0  # the source of a region that the oracle stated; a deduction's is its round
_DROPPED = -1
_FIRST_ROOM = 64


class Regions:
    """In arrays with a row for each, which never moves."""

    def __init__(self, signature: Signature) -> None:
        self.count = 0
        self.low = as_array([[0] * len(signature)] * _FIRST_ROOM, signature)
        self.high = self.low.copy()
        self.label = np.zeros(_FIRST_ROOM, int)
        self.is_excluded = np.zeros(_FIRST_ROOM, bool)  # its points have any label but that one
        self.source = np.zeros(_FIRST_ROOM, int)

    def box(self, index: Array) -> Intervals:
        return Intervals(self.low[index], self.high[index])

    def add(self, box: Intervals, label: int, is_excluded: bool, *, source: int) -> None:
        row = {"low": box.low, "high": box.high, "label": label}
        row |= {"is_excluded": is_excluded, "source": source}
        for name, value in row.items():
            column = getattr(self, name)
            if self.count == len(column):
                column = np.concatenate([column, column])
                setattr(self, name, column)
            column[self.count] = value
        self.count += 1

    def drop(self, source: int) -> None:
        self.source[self.source == source] = _DROPPED

    def meeting(self, box: Intervals) -> Array:
        """Their indices."""
        used = slice(self.count)
        return np.flatnonzero(box.meets(*self.box(used)) & (self.source[used] != _DROPPED))

    def contradicting(self, box: Intervals, label: int, is_excluded: bool) -> Array:
        """Those that cannot be true if the box has, or lacks, this label."""
        found = self.meeting(box)
        is_same, lacks = self.label[found] == label, self.is_excluded[found]
        return found[is_same & ~lacks] if is_excluded else found[is_same == lacks]
