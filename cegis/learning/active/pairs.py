"""Learning from contrastive pairs that the learner did not choose.

A point and a nearest one with the other label differ only in inputs that matter. And undoing any
one of those differences gives the first label back, which marks the boundary on each of them.
"""

from collections.abc import Callable, Mapping
from random import Random

from cegis.core.program_class import ProgramClass
from cegis.learning.active.pool import Pool
from cegis.learning.active.version_space import VersionSpace
from cegis.learning.oracles.messages import Reply
from cegis.logic.points import ones_of
from cegis.logic.programs import Program
from cegis.runtime.budget import Budget


class PairSpace(VersionSpace):
    """Prefers programs over the inputs in which some pair has differed."""

    def __init__(
        self,
        kind: ProgramClass,
        pool: Pool,
        budget: Budget,
        rng: Random,
        cares_for: Callable[[int], bool],
    ) -> None:
        self._cares_for, self._relevant = cares_for, 0
        super().__init__(kind, pool, budget, rng)

    def learn(self, point: int, reply: Reply, is_contrast: bool) -> None:
        differing = 0 if reply.point is None else point ^ reply.point
        self._relevant |= differing
        for bit in ones_of(differing):
            if self._cares_for(beside := reply.point ^ 1 << bit):
                self._knowledge.add_example(beside, bool(reply.label))
        super().learn(point, reply, is_contrast)

    def _fit(self, labels: Mapping[int, bool]) -> Program | None:
        projected = {point & self._relevant: label for point, label in labels.items()}
        if all(projected[point & self._relevant] == label for point, label in labels.items()):
            program = super()._fit(projected)
            if program is not None and all(program(p) == label for p, label in labels.items()):
                return program
        return super()._fit(labels)
