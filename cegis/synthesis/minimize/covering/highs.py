"""Set covering as a 0-1 program, and its relaxation, on HiGHS."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cegis.runtime.budget import Budget, Stopped
from cegis.solvers import highs
from cegis.solvers.highs import Row
from cegis.synthesis.minimize.covering.matrix import Matrix

_TOLERANCE = 1e-4  # taken off a bound in floating point before it is rounded up
_RELAXING = {"solver": "ipm", "run_crossover": "off", "presolve": "off"}


class Limit(NamedTuple):
    """The sum of coefficient times column is at most `bound`."""

    coefficients: Mapping[int, int]
    bound: int


class Progress(NamedTuple):
    chosen: Sequence[int]
    bound: int  # no cover costs less


def relax(matrix: Matrix, budget: Budget) -> tuple[float, dict[int, float]]:
    """A lower bound from the linear relaxation, and what taking each column adds to it.

    Both are worked out here from the solver's row prices, and hold however inexact those are.
    """
    costs = {column: matrix.costs[column] for column in matrix.columns}
    rows = _rows(matrix.rows.values(), costs)
    solver = highs.load(list(costs.values()), rows, _RELAXING, integers=0, most=math.inf)
    highs.run(solver, solver.cbIpmInterrupt, budget)
    duals = solver.getSolution().row_dual
    prices = dict.fromkeys(matrix.rows, 0.0)
    prices.update((row, dual) for row, dual in zip(matrix.rows, duals, strict=False) if dual > 0)
    extra = {
        column: costs[column] - sum(map(prices.__getitem__, own))
        for column, own in matrix.columns.items()
    }
    bound = sum(prices.values()) + sum(value for value in extra.values() if value < 0)
    return bound - _TOLERANCE, extra


def optimize(
    rows: Sequence[Collection[int]],
    costs: Mapping[int, int],
    start: Collection[int],
    budget: Budget,
    *,
    limits: Sequence[Limit] = (),
    nodes: int | None = None,
) -> Iterator[Progress]:
    """Yield the best cover and bound once: at the end, or just before being stopped.

    `start` is a cover that obeys the limits.
    """
    names, taken = list(costs), set(start)
    options = {"mip_rel_gap": 0.0} | ({} if nodes is None else {"mip_max_nodes": nodes})
    constraints = _rows(rows, names, limits)
    solver = highs.load(list(costs.values()), constraints, options, integers=len(names))
    solution = solver.getSolution()
    solution.col_value = [float(column in taken) for column in names]
    solver.setSolution(solution)
    best, bound = list(start), 0.0

    def note_cover(values: Sequence[float]) -> None:
        nonlocal best
        chosen = {column for column, value in zip(names, values, strict=True) if value > 0.5}
        if (
            sum(costs[c] for c in chosen) < sum(costs[c] for c in best)
            and not any(chosen.isdisjoint(row) for row in rows)
            and all(sum(n for c, n in terms.items() if c in chosen) <= top for terms, top in limits)
        ):
            best = sorted(chosen)

    def note_bound(value: float) -> None:
        nonlocal bound
        if math.isfinite(value):
            bound = max(bound, value - _TOLERANCE)

    solver.cbMipImprovingSolution.subscribe(lambda event: note_cover(event.data_out.mip_solution))
    solver.cbMipInterrupt.subscribe(lambda event: note_bound(event.data_out.mip_dual_bound))
    try:
        highs.run(solver, solver.cbMipInterrupt, budget)
    except (Stopped, KeyboardInterrupt):
        yield Progress(best, math.ceil(bound))
        raise
    if solver.getSolution().value_valid:
        note_cover(solver.getSolution().col_value)
    note_bound(solver.getInfo().mip_dual_bound)
    if solver.getModelStatus().name == "kOptimal":  # its bound may stop short of a whole number
        note_bound(round(solver.getInfo().objective_function_value))
    yield Progress(best, math.ceil(bound))


def _rows(
    rows: Iterable[Collection[int]], columns: Iterable[int], limits: Sequence[Limit] = ()
) -> list[Row]:
    """Each row is met at least once. HiGHS numbers the columns in the order given."""
    place = {column: index for index, column in enumerate(columns)}.__getitem__
    met = [Row(list(map(place, row)), [1.0] * len(row), 1.0, math.inf) for row in rows]
    kept = [Row(list(map(place, terms)), terms.values(), -math.inf, top) for terms, top in limits]
    return met + kept
