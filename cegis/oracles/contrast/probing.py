"""Rule out leaves by supposing each in turn, which often leaves the solver nothing to do.

If a point reaches some leaf, then in every other tree it reaches one that meets that leaf, and at
a joint cost below the limit. If even the best of those do not win the vote, the leaf is of no use.
"""

from typing import Any

import numpy as np

from cegis.oracles.contrast.neighbourhood import Goal, Neighbourhood
from cegis.runtime.budget import Budget

_MAX_LEAVES = 2000  # the work grows with their square


def probed(near: Neighbourhood, goal: Goal, leaves: Any, limit: float, budget: Budget) -> Any:
    """Those of the leaves that a point below the limit which meets the goal may reach."""
    model = near.model
    if not 0 < len(leaves) <= _MAX_LEAVES:
        return leaves
    leaves = leaves[np.argsort(model.tree_of[leaves], kind="stable")]
    go_together = _joint_costs(near, leaves) < limit
    while True:
        budget.check()
        trees, firsts = np.unique(model.tree_of[leaves], return_index=True)
        if len(trees) < model.size:
            return leaves[:0]
        is_useful = np.ones(len(leaves), bool)
        for direction, need in zip(*goal, strict=True):
            votes = np.where(go_together, model.scores[leaves] @ direction, -np.inf)
            best = np.maximum.reduceat(votes, firsts, axis=1).sum(axis=1)
            is_useful &= best + model.base @ direction >= need
        if is_useful.all():
            return leaves
        leaves, go_together = leaves[is_useful], go_together[is_useful][:, is_useful]


def _joint_costs(near: Neighbourhood, leaves: Any) -> Any:
    """For each pair, of the nearest point in both; infinite if they do not meet."""
    low, high = near.model.low[leaves], near.model.high[leaves]
    fields = np.arange(len(near.origin))
    parts = near.field_cost(fields, near.clipped(near.origin, leaves))
    extras = parts - near.field_cost(fields, near.origin)
    costs = parts.sum(axis=1)[:, None] + extras.sum(axis=1)
    for field in fields:
        moved = np.flatnonzero(
            (low[:, field] > near.origin[field]) | (high[:, field] < near.origin[field])
        )
        extra = extras[moved, field]
        costs[np.ix_(moved, moved)] -= np.minimum(extra[:, None], extra)  # the way is shared
        is_apart = (low[moved, field, None] > high[:, field]) | (
            high[moved, field, None] < low[:, field]
        )
        costs[moved] = np.where(is_apart, np.inf, costs[moved])
    return np.maximum(costs, costs.T)
