"""The nearest point at which a forest or a boosted model predicts otherwise.

A greedy descent finds a good point. No better one lies outside its ball, so only the leaves that
meet the ball go into the exact program.
"""

from typing import Any

import numpy as np

from cegis.formats.models.ensemble import Ensemble
from cegis.oracles.contrast.descent import good_point
from cegis.oracles.contrast.milp import LeafProgram
from cegis.oracles.contrast.neighbourhood import Goal, Neighbourhood, goals_of
from cegis.oracles.contrast.probing import probed
from cegis.oracles.contrast.request import Found, Request
from cegis.runtime.budget import Budget, Stopped

_SLACK = 1 + 1e-12  # so that a point exactly at the radius is within it


class EnsembleSearch:
    def __init__(self, model: Ensemble) -> None:
        self._model, self.signature, self.output = model, model.signature, model.output

    def label(self, point: list[int]) -> int:
        return self._model.label(point)

    def nearest(self, request: Request, budget: Budget) -> Found | None:
        if any(test is not None and not test.spans for test in request.allowed):
            return None
        return _Search(Neighbourhood(self._model, request), request, budget).run()


class _Search:
    def __init__(self, near: Neighbourhood, request: Request, budget: Budget) -> None:
        self._near, self._request, self._budget = near, request, budget
        self._leaf_costs = near.cost(near.clipped(near.origin, slice(None)))
        self._best: Any = None
        self._limit = np.inf  # a better point costs less
        if request.radius is not None:
            self._limit = np.nextafter(request.radius * _SLACK, np.inf)
        self._bound = float(near.cost(near.origin))

    def run(self) -> Found | None:
        goals = goals_of(self._near.model, self._request)
        try:
            if self._offer(self._near.origin):
                return self._found()
            for goal in goals:
                if len(leaves := self._useful_leaves(goal)):
                    self._offer(good_point(self._near, goal, leaves, self._accepts, self._budget))
            for goal in goals:
                if self._best is None or self._request.must_be_nearest:
                    self._prove(goal, is_last=goal is goals[-1])
        except Stopped:
            if self._best is None:
                raise
            return self._found(self._bound)
        return None if self._best is None else self._found()

    def _found(self, lower_bound: float | None = None) -> Found:
        point, cost = self._near.codes(self._best), float(self._near.cost(self._best))
        return Found(point, self._near.model.label(point), cost, lower_bound)

    def _accepts(self, ranks: Any) -> bool:
        return self._request.wants(self._near.model.label(self._near.codes(ranks)))

    def _offer(self, ranks: Any) -> bool:
        is_better = ranks is not None and self._near.cost(ranks) < self._limit
        if is_better and self._accepts(ranks):
            self._best, self._limit = ranks, self._near.cost(ranks)
            return True
        return False

    def _useful_leaves(self, goal: Goal) -> Any:
        """Those within the limit that could win the vote if every other tree did its best."""
        model = self._near.model
        leaves = np.flatnonzero(self._leaf_costs < self._limit)
        for direction, need in zip(*goal, strict=True):
            votes, trees = model.scores[leaves] @ direction, model.tree_of[leaves]
            best = np.full(model.size, -np.inf)
            np.maximum.at(best, trees, votes)
            spare = best.sum() + model.base @ direction - need
            leaves = leaves[best[trees] - votes <= spare]
        return leaves

    def _prove(self, goal: Goal, *, is_last: bool) -> None:
        leaves = probed(self._near, goal, self._useful_leaves(goal), self._limit, self._budget)
        if not len(leaves):
            return
        program = LeafProgram(self._near, goal, leaves, self._limit)
        try:
            while (ranks := program.solve(self._budget)) is not None and not self._offer(ranks):
                program.exclude(ranks)
        except Stopped:
            if is_last:
                self._bound = program.lower_bound
            self._offer(program.incumbent)
            self._bound = min(self._bound, self._limit)
            raise
