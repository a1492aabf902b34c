"""A near point that wins the vote, found greedily. Its cost confines the exact search."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cegis.oracles.contrast.neighbourhood import Goal, Neighbourhood
from cegis.runtime.budget import Budget

_MOVES = 150  # leaves that are tried at each step
_STEPS = 40


def good_point(
    near: Neighbourhood, goal: Goal, leaves: Any, accepts: Callable[[Any], bool], budget: Budget
) -> Any:
    """Its ranks, or None. Each step enters the leaf that gains the most votes for its cost."""
    model, ranks = near.model, near.origin
    gains = (model.scores[leaves] @ goal.directions.T).mean(axis=1)
    (margin,) = goal.margin(model.totals(ranks[None]))
    best, best_cost = None, np.inf
    for _ in range(_STEPS):
        budget.check()
        moves = near.clipped(ranks, leaves)
        extra = np.maximum(near.cost(moves) - near.cost(ranks), 1e-12)
        own = np.zeros(model.size)
        is_own = (moves == ranks).all(axis=1)
        own[model.tree_of[leaves[is_own]]] = gains[is_own]
        promise = (gains - own[model.tree_of[leaves]]) / extra
        tried = np.argsort(-promise)[: min(_MOVES, np.count_nonzero(promise > 0))]
        if not len(tried):
            break
        margins = goal.margin(model.totals(moves[tried]))
        if (margins >= 0).any():
            winners = moves[tried[margins >= 0]]
            found = _retreated(near, goal, winners[near.cost(winners).argmin()])
            if near.cost(found) < best_cost and accepts(found):
                best, best_cost = found, near.cost(found)
        step = ((margins - margin) / extra[tried]).argmax()
        if (
            margins[step] <= margin
            or margins[step] >= 0
            or near.cost(moves[tried[step]]) >= best_cost
        ):
            break
        ranks, margin = moves[tried[step]], margins[step]
    return best


def _retreated(near: Neighbourhood, goal: Goal, ranks: Any) -> Any:
    """Move fields back towards the start, for as long as the vote holds."""
    while True:
        moves = [ranks]
        for field in np.flatnonzero(ranks != near.origin):
            between = np.arange(
                near.origin[field], ranks[field], np.sign(ranks[field] - near.origin[field])
            )
            moved = np.tile(ranks, (len(between), 1))
            moved[:, field] = between
            moves.append(moved)
        options = np.vstack(moves)
        options = options[goal.margin(near.model.totals(options)) >= 0]
        cheapest = options[near.cost(options).argmin()]
        if near.cost(cheapest) >= near.cost(ranks):
            return ranks
        ranks = cheapest
