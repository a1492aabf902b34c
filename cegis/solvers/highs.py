"""Linear and mixed-integer programs on HiGHS, run so that deadlines and Ctrl-C take effect."""

import threading
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

from cegis.runtime.budget import Budget
from cegis.solvers.background import run_interruptibly


class Row(NamedTuple):
    """The sum of coefficient times column lies between the bounds."""

    columns: Collection[int]
    coefficients: Collection[float]
    lower: float
    upper: float


def load(
    costs: Sequence[float],
    rows: Sequence[Row],
    options: Mapping[str, object],
    *,
    integers: int,
    most: float = 1.0,
) -> Any:
    """A solver for the cheapest columns from 0 to `most`, of which the last are `integers`."""
    import highspy

    model: Any = highspy.HighsLp()
    model.num_col_, model.num_row_ = len(costs), len(rows)
    model.col_cost_ = costs
    model.col_lower_, model.col_upper_ = [0.0] * len(costs), [most] * len(costs)
    model.row_lower_ = [row.lower for row in rows]
    model.row_upper_ = [row.upper for row in rows]
    model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    model.a_matrix_.start_ = [0, *accumulate(len(row.columns) for row in rows)]
    model.a_matrix_.index_ = list(chain.from_iterable(row.columns for row in rows))
    model.a_matrix_.value_ = list(chain.from_iterable(row.coefficients for row in rows))
    if integers:
        kinds, others = highspy.HighsVarType, len(costs) - integers
        model.integrality_ = [kinds.kContinuous] * others + [kinds.kInteger] * integers
    solver = highspy.Highs()
    for name, value in {"output_flag": False, "threads": 1, **options}.items():
        solver.setOptionValue(name, value)
    solver.passModel(model)
    return solver


def run(solver: Any, polled: Any, budget: Budget) -> None:
    """`polled` is the solver's callback that asks whether to stop, such as `cbMipInterrupt`."""
    stop = threading.Event()
    polled.subscribe(lambda event: event.interrupt(stop.is_set()))
    # Some phases poll rarely but do watch the clock. The budget ends first, and raises.
    solver.setOptionValue("time_limit", budget.remaining() + 0.1)
    run_interruptibly(solver.run, stop.set, budget)
