"""The cheapest choice of one leaf in each tree that wins the vote, as a mixed-integer program.

A variable says that a field has moved past a threshold, another that a leaf is reached, and a row
counts the vote (Misic, "Optimization of tree ensembles", 2020). Only the leaves that a better
point could reach take part, which leaves a small program.
"""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np

from cegis.oracles.contrast.neighbourhood import Goal, Neighbourhood
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers import highs

Step = tuple[int, int]  # a field, and a rank away from the origin that it reaches or passes
_OPTIONS = {
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 1e-9,
    "mip_heuristic_effort": 0.0,
    # The descent has mostly found the best point already, so all effort goes into the proof.
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_pscost_minreliable": 0,
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
    "mip_pool_soft_limit": 1,  # cuts cost more than they save on programs so small
    "mip_lp_age_limit": 2,
    "presolve": "off",
}


class LeafProgram:
    """Among the points that cost less than `limit`. Its first columns are the leaves."""

    def __init__(self, near: Neighbourhood, goal: Goal, leaves: Any, limit: float) -> None:
        self._near, self._leaves, self._limit = near, leaves, limit
        self._rows: list[tuple[list[int], list[float], float, float]] = []
        self._steps: dict[Step, int] = {}
        self._base = float(near.cost(near.origin))
        self.lower_bound = self._base
        self.incumbent: Any = None  # the ranks of the best solution so far
        self._add_trees(goal)
        self._add_thresholds()
        self._solver = self._loaded()

    def _add_trees(self, goal: Goal) -> None:
        model, leaves = self._near.model, self._leaves
        trees = model.tree_of[leaves]
        for tree in range(model.size):
            own = np.flatnonzero(trees == tree).tolist()
            self._rows.append((own, [1.0] * len(own), 1, 1))
        for direction, need in zip(*goal, strict=True):
            votes = (model.scores[leaves] @ direction).tolist()
            self._rows.append(
                (list(range(len(votes))), votes, need - model.base @ direction, np.inf)
            )

    def _add_thresholds(self) -> None:
        """A tree's leaves beyond a step need it, and those short of it forbid it."""
        near, model = self._near, self._near.model
        low, high = model.low[self._leaves], model.high[self._leaves]
        trees = model.tree_of[self._leaves].tolist()
        groups = defaultdict(list)
        for needs_step, is_bound, ranks in (
            (True, low > near.origin, low),
            (True, high < near.origin, high),
            (False, (high >= near.origin) & (high < near.highest), high + 1),
            (False, (low <= near.origin) & (low > near.lowest), low - 1),
        ):
            places, fields = np.nonzero(is_bound)
            reached = ranks[places, fields]
            extra = near.field_cost(fields, reached) - near.field_cost(fields, near.origin[fields])
            is_near = self._base + extra < self._limit
            for column, field, rank in np.column_stack([places, fields, reached])[is_near].tolist():
                away = rank - int(near.origin[field])
                groups[trees[column], field, away > 0, needs_step].append((abs(away), rank, column))
        for (_, field, _, needs_step), entries in groups.items():
            entries.sort(reverse=needs_step)  # the strictest first, since it implies the others
            columns = [column for *_, column in entries]
            for count, (_, rank, _) in enumerate(entries, 1):
                if count == len(entries) or entries[count][1] != rank:
                    step = self._steps.setdefault((field, rank), len(trees) + len(self._steps))
                    sign, most = (-1.0, 0) if needs_step else (1.0, 1)
                    self._rows.append(
                        ([*columns[:count], step], [1.0] * count + [sign], -np.inf, most)
                    )

    def _step_costs(self) -> list[float]:
        """Each step pays for the way from the one before, which must be taken too."""
        near, costs = self._near, [0.0] * (len(self._leaves) + len(self._steps))
        chains = defaultdict(list)
        for field, rank in self._steps:
            chains[field, rank > near.origin[field]].append(rank)
        firsts = defaultdict(list)
        for (field, is_upward), ranks in chains.items():
            ranks.sort(reverse=not is_upward)
            firsts[field].append(self._steps[field, ranks[0]])
            for before, rank in pairwise([near.origin[field], *ranks]):
                column = self._steps[field, rank]
                costs[column] = near.field_cost(field, rank) - near.field_cost(field, before)
                if before != near.origin[field]:
                    self._rows.append(([column, self._steps[field, before]], [1, -1], -np.inf, 0))
        self._rows += [(both, [1, 1], 0, 1) for both in firsts.values() if len(both) == 2]
        return costs

    def _loaded(self) -> Any:
        costs = self._step_costs()
        self._scale = max(costs) or 1.0  # the solver's tolerances are absolute
        scaled = [cost / self._scale for cost in costs]
        rows = [highs.Row(*row) for row in self._rows]
        options = _OPTIONS | {"objective_bound": (self._limit - self._base) / self._scale}
        return highs.load(scaled, rows, options, integers=len(self._steps))

    def solve(self, budget: Budget) -> Any:
        """The ranks of the cheapest solution, or None if there is none below the limit."""
        solver = self._solver

        def note(event: Any) -> None:
            bound = self._base + event.data_out.mip_dual_bound * self._scale
            self.lower_bound = max(self.lower_bound, min(bound, self._limit))

        def keep(event: Any) -> None:
            self.incumbent = self._ranks(event.data_out.mip_solution)

        solver.cbMipInterrupt.subscribe(note)
        solver.cbMipImprovingSolution.subscribe(keep)
        highs.run(solver, solver.cbMipInterrupt, budget)
        status = solver.getModelStatus().name
        if status in ("kInfeasible", "kObjectiveBound"):
            return None
        if status != "kOptimal":
            raise Stopped(f"the solver ended with {status}")
        ranks = self._ranks(solver.getSolution().col_value)
        return ranks if self._near.cost(ranks) < self._limit else None

    def exclude(self, ranks: Any) -> None:
        """Forbid the leaves that these ranks reach together: the model itself votes otherwise."""
        own = np.flatnonzero((self._near.clipped(ranks, self._leaves) == ranks).all(axis=1))
        self._solver.addRow(-np.inf, len(own) - 1, len(own), own, np.ones(len(own)))

    def _ranks(self, values: Any) -> Any:
        origin = self._near.origin
        ranks = origin.copy()
        for (field, rank), column in self._steps.items():
            if values[column] > 0.5 and abs(rank - origin[field]) > abs(
                ranks[field] - origin[field]
            ):
                ranks[field] = rank
        return ranks
