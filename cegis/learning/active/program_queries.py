"""A version space as an active learner's model, and the strategies that need one."""

from collections.abc import Iterator
from itertools import combinations
from random import Random
from typing import Any

import numpy as np
from attrs import define

from cegis.learning.active import scores
from cegis.learning.active.pool import Floats
from cegis.learning.active.sampling import rows_to_label
from cegis.learning.active.strategies import PASSIVE
from cegis.learning.active.version_space import VersionSpace
from cegis.logic.formula import Formula, cover
from cegis.logic.points import Cube, ones_of
from cegis.solvers.engine import Engine

_LOOKAHEAD = 12  # points tried each round by expected error reduction: each costs two fits
_DRAWS_A_POINT = 20  # by then a passive learner has almost surely been shown the whole pool


@define(eq=False)
class ProgramModel:
    """Its rows are those of the version space's pool."""

    space: VersionSpace
    engine: Engine
    care: Formula
    rng: Random
    committee: int
    cost: float  # of a query in the stream, where a wrong guess costs 1
    has_soft_votes: bool  # whether a member gives chances, or only its label
    _order: Any = None
    is_fitted = True

    def points(self, strategy: str, beta: float) -> Iterator[int]:
        """The points to ask about, until none is left."""
        space = self.space
        if strategy == PASSIVE:
            for _ in range(_DRAWS_A_POINT * len(space.pool)):
                yield self.engine.draw(self.care, rng=self.rng) or 0
        elif strategy == "synthesis":
            while (built := self._synthesize()) is not None:
                yield built
        elif strategy == "expected_error":
            while space.open_rows:
                yield self._least_risk()
        else:
            self._order = np.arange(len(space.pool))
            if strategy in ("random", "stream"):
                self._order = np.array(
                    self.rng.sample(range(len(space.pool)), len(space.pool)), int
                )
            for row in rows_to_label(self, strategy, beta, self.rng):
                yield space.pool.points[row]

    def open_rows(self) -> list[int]:
        is_open = self.space.pool.flags(self.space.open_rows)
        rows: list[int] = self._order[is_open[self._order]].tolist()
        return rows

    def predictions(self, rows: list[int]) -> Floats:
        return self.space.probabilities(self.space.hypothesis)[rows]

    def committee_predictions(self, rows: list[int]) -> Floats:
        space, members = self.space, self.space.committee(self.committee)
        if self.has_soft_votes:
            return np.stack([space.probabilities(member) for member in members])[:, rows]
        votes = np.stack([space.pool.flags(space.pool.table.bits(m.formula)) for m in members])
        return scores.two_labels(votes[:, rows].astype(float))

    def density(self, rows: list[int]) -> Floats:
        return self.space.pool.density[rows]

    def is_worth_asking(self, row: int, loss: float) -> bool:
        """Whether a guess risks more than a query costs, and consistent programs disagree."""
        point = self.space.pool.points[row]
        if loss <= self.cost:
            return False
        return self.space.supposing(point, not self.space.hypothesis(point)) is not None

    def _least_risk(self) -> int:
        """Of a few open points, the one whose label leaves the least expected error."""
        space, pool = self.space, self.space.pool
        now, rows = space.probabilities(space.hypothesis), list(ones_of(space.open_rows))

        def risk(row: int) -> float:
            total, rest = 0.0, pool.flags(space.open_rows ^ 1 << row)
            for label, chance in ((True, now[row, 1]), (False, now[row, 0])):
                program = space.supposing(pool.points[row], label)
                if program is None:  # the class has already settled this label
                    return float("inf")
                known = list(space.known)
                known[label] |= 1 << row
                uncertainty = scores.least_confident(space.probabilities(program, known))
                total += chance * uncertainty[rest].sum()
            return total

        return pool.points[min(self.rng.sample(rows, min(_LOOKAHEAD, len(rows))), key=risk)]

    def _synthesize(self) -> int | None:
        """Solve for a point, in the pool or not, on which two members disagree; else for any."""
        engine, members = self.engine, self.space.committee(self.committee)
        engine.tidy()
        pairs = list(combinations(members, 2))
        for one, other in self.rng.sample(pairs, min(len(pairs), 2 * len(members))):
            point = engine.draw(self.care, one.formula ^ other.formula, rng=self.rng)
            if point is not None:
                return point
        known = cover(engine.variables, [Cube.of_point(p, engine.size) for p in self.space.labels])
        return engine.draw(self.care, ~known, rng=self.rng)
