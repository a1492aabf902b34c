"""The unlabelled points that an active learner may look at."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random

import numpy as np
from numpy.typing import NDArray

from cegis.logic.formula import Formula
from cegis.logic.points import ones_of
from cegis.runtime.budget import Budget
from cegis.solvers.engine import Engine
from cegis.solvers.table import Table

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MAX_WHOLE = 16_384  # a larger care set is sampled, since every point is scored in each round
SAMPLE_SIZE = 4096  # estimates an error to within about 0.015
_SOLVER_DRAWS = 256  # where random points miss the care set: each takes a SAT call for each input


class Pool:
    def __init__(self, inputs: Sequence[str], points: Iterable[int], budget: Budget) -> None:
        self.table = Table(inputs, budget, points)
        self.points = self.table.rows or []
        self.index = {point: index for index, point in enumerate(self.points)}

    @classmethod
    def of_care(cls, engine: Engine, care: Formula, rng: Random) -> "Pool":
        """The whole care set if it is small, and otherwise a sample of it."""
        inputs, budget = engine.inputs, engine.budget
        if isinstance(engine, Table):
            points = [engine.point(index) for index in ones_of(engine.bits(care))]
            whole = len(points) <= MAX_WHOLE
            return cls(inputs, points if whole else rng.sample(points, SAMPLE_SIZE), budget)
        tried = Table(inputs, budget, (rng.getrandbits(len(inputs)) for _ in range(SAMPLE_SIZE)))
        points = [tried.point(index) for index in ones_of(tried.bits(care))]
        draws = (engine.draw(care, rng=rng) for _ in range(_SOLVER_DRAWS - len(points)))
        return cls(inputs, [*points, *(point for point in draws if point is not None)], budget)

    def __len__(self) -> int:
        return len(self.points)

    def flags(self, bits: int) -> Flags:
        """A set of the table's rows as an array."""
        packed = np.frombuffer(bits.to_bytes(len(self) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self), bitorder="little").astype(np.bool_)

    @cached_property
    def density(self) -> Floats:
        """Each point's mean similarity to the pool: the share of inputs on which two agree."""
        total = np.zeros(len(self))
        for column in map(self.flags, self.table.columns):
            total += np.where(column, column.mean(), 1 - column.mean())
        return total / max(1, self.table.size)
