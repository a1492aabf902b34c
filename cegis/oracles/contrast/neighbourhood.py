"""An ensemble as one start sees it: what each rank of each field costs, and what wins the vote."""

from typing import Any, NamedTuple

import numpy as np

from cegis.formats.models.ensemble import Ensemble
from cegis.oracles.contrast.request import Request
from cegis.runtime.errors import InputError
from cegis.solvers.intervals import weight_list

_ROUNDING = 1e-5  # of a vote. A point that falls short by less is put to the model itself


class Goal(NamedTuple):
    """Every row of `directions`, times the scores of the classes, must reach its `needs`."""

    directions: Any
    needs: Any

    def margin(self, totals: Any) -> Any:
        return (totals @ self.directions.T - self.needs).min(axis=-1)


def goals_of(model: Ensemble, request: Request) -> list[Goal]:
    """One of them holds at each wanted point."""
    unit = np.eye(len(model.base))

    def beating(winner: int, rivals: list[int]) -> Goal:
        needs = [0.5 if rival < winner else -0.5 for rival in rivals]
        if not model.counts_votes:
            needs = [-_ROUNDING] * len(rivals)
        return Goal(unit[winner] - unit[rivals], np.array(needs))

    classes = range(len(unit))
    if request.target is None:
        return [beating(other, [request.label]) for other in classes if other != request.label]
    rivals = [other for other in classes if other != request.target]
    return [beating(request.target, rivals or [request.target])]


class Neighbourhood:
    """`origin` holds the cheapest permitted rank of each field. Costs grow away from it."""

    def __init__(self, model: Ensemble, request: Request) -> None:
        self.model, self._start = model, request.start
        self._spans = []
        for field, test in zip(model.signature, request.allowed, strict=True):
            if test is not None and len(test.spans) != 1:
                raise InputError(
                    f"for an ensemble, the range of {field.name!r} must be one interval"
                )
            self._spans.append((0, field.type.count - 1) if test is None else test.spans[0])
        clipped = [
            min(max(c, low), high) for c, (low, high) in zip(self._start, self._spans, strict=True)
        ]
        self._clipped, self.origin = clipped, model.ranks(clipped)
        self.lowest, self.highest = (model.ranks(ends) for ends in zip(*self._spans, strict=True))
        weights = weight_list(model.signature, request.weights)
        tables = [
            self._costs(field, weight, request.metric) for field, weight in enumerate(weights)
        ]
        self._offsets = np.cumsum([0, *map(len, tables[:-1])])
        self._table = np.concatenate(tables)

    def _costs(self, field: int, weight: float, metric: str) -> Any:
        model, origin = self.model, self.origin[field]
        type = model.signature.fields[field].type
        firsts, lasts = model.edges[field]
        values = np.concatenate(
            [lasts[:origin], [type.value(self._clipped[field])], firsts[origin + 1 :]]
        )
        gaps = np.abs(values - type.value(self._start[field]))
        costs = weight * (gaps > 0 if metric == "hamming" else gaps)
        costs[: self.lowest[field]] = costs[self.highest[field] + 1 :] = np.inf
        return costs

    def field_cost(self, field: Any, rank: Any) -> Any:
        return self._table[self._offsets[field] + rank]

    def cost(self, ranks: Any) -> Any:
        return self._table[self._offsets + ranks].sum(axis=-1)

    def clipped(self, ranks: Any, leaves: Any) -> Any:
        """For each of these leaves, its ranks that are nearest to the given ones."""
        return np.clip(ranks, self.model.low[leaves], self.model.high[leaves])

    def codes(self, ranks: Any) -> list[int]:
        """The nearest point that has these ranks."""
        point = list(self._clipped)
        for field in np.flatnonzero(ranks != self.origin).tolist():
            rank = int(ranks[field])
            is_above = rank > self.origin[field]
            point[field] = (
                self.model.starts[field][rank] if is_above else self.model.last_code(field, rank)
            )
        return point
