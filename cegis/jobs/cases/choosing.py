"""Meet many goals with few cases. A case stays a set of inputs for as long as it can."""

from collections.abc import Iterator
from itertools import islice

from cegis.jobs.cases.goals import Goal
from cegis.logic.boxes import Box
from cegis.logic.points import ones_of
from cegis.solvers.diagram import Diagram
from cegis.synthesis.minimize.boxes.geometry import Overlaps
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points

_REINDEXED = 64  # boxes that may wait outside the index
_TRIES = 200  # cases that a goal is tried on; a missed one only costs a case more
_SAT_TRIES = 4  # where each try is a call of a solver


class Chooser:
    """Each goal narrows the first case that it meets, or else becomes a case."""

    def __init__(self, sets: BoxSets) -> None:
        self._sets = sets
        self._tries = _TRIES if isinstance(sets.space, Diagram) else _SAT_TRIES
        self.cases: list[Points] = []
        self._boxes: list[Box] = []
        self._members: dict[Box, list[int]] = {}  # the cases that started within each box
        self._index, self._indexed = Overlaps(sets.types, []), 0

    def add(self, goal: Goal) -> None:
        for case in islice(self._candidates(goal.box), self._tries):
            self._sets.spend(1)
            if both := self.cases[case] & goal.points:
                self.cases[case] = both
                return
        if goal.box not in self._members:
            self._boxes.append(goal.box)
        self._members.setdefault(goal.box, []).append(len(self.cases))
        self.cases.append(goal.points)

    def _candidates(self, box: Box) -> Iterator[int]:
        """The latest first, since they come from the same rule."""
        if len(self._boxes) - self._indexed > _REINDEXED:
            self._index, self._indexed = Overlaps(self._sets.types, self._boxes), len(self._boxes)
        for other in reversed(self._boxes[self._indexed :]):
            yield from self._members[other]
        for place in reversed(list(ones_of(self._index(box)))):
            yield from self._members[self._boxes[place]]
