"""0-1 programs and their relaxations, on HiGHS."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cegis.runtime.budget import Budget, Stopped
from cegis.solvers.background import run_interruptibly
from cegis.synthesis.minimize.covering.matrix import Matrix

_TOLERANCE = 1e-4  # taken off a bound in floating point before it is rounded up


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
    solver = _load(list(matrix.rows.values()), costs, (), integral=False)
    solver.setOptionValue("solver", "ipm")
    solver.setOptionValue("run_crossover", "off")
    solver.setOptionValue("presolve", "off")
    _run(solver, solver.cbIpmInterrupt, budget)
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
    solver = _load(rows, costs, limits, integral=True)
    solver.setOptionValue("mip_rel_gap", 0.0)
    if nodes is not None:
        solver.setOptionValue("mip_max_nodes", nodes)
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
        _run(solver, solver.cbMipInterrupt, budget)
    except (Stopped, KeyboardInterrupt):
        yield Progress(best, math.ceil(bound))
        raise
    if solver.getSolution().value_valid:
        note_cover(solver.getSolution().col_value)
    note_bound(solver.getInfo().mip_dual_bound)
    if solver.getModelStatus().name == "kOptimal":  # its bound may stop short of a whole number
        note_bound(round(solver.getInfo().objective_function_value))
    yield Progress(best, math.ceil(bound))


def _load(
    rows: Sequence[Collection[int]],
    costs: Mapping[int, int],
    limits: Sequence[Limit],
    *,
    integral: bool,
) -> Any:
    import highspy

    position = {column: index for index, column in enumerate(costs)}
    starts, indices = [0], list[int]()
    for row in (*rows, *(limit.coefficients for limit in limits)):
        indices += map(position.__getitem__, row)
        starts.append(len(indices))
    model: Any = highspy.HighsLp()
    model.num_col_, model.num_row_ = len(costs), len(starts) - 1
    model.col_cost_ = list(costs.values())
    model.col_lower_ = [0.0] * len(costs)
    model.col_upper_ = [1 if integral else math.inf] * len(costs)
    model.row_lower_ = [1.0] * len(rows) + [-math.inf] * len(limits)
    model.row_upper_ = [math.inf] * len(rows) + [limit.bound for limit in limits]
    model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    model.a_matrix_.start_, model.a_matrix_.index_ = starts, indices
    values = [value for limit in limits for value in limit.coefficients.values()]
    model.a_matrix_.value_ = [1.0] * starts[len(rows)] + values
    if integral:
        model.integrality_ = [highspy.HighsVarType.kInteger] * len(costs)
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.passModel(model)
    return solver


def _run(solver: Any, polled: Any, budget: Budget) -> None:
    stop: list[bool] = []
    polled.subscribe(lambda event: event.interrupt(bool(stop)))
    # Some phases poll rarely but do watch the clock. The budget ends first, and raises.
    solver.setOptionValue("time_limit", budget.remaining() + 0.1)
    run_interruptibly(solver.run, lambda: stop.append(True), budget)
