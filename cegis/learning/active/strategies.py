"""The names of the active strategies. Kept apart from their code, which needs NumPy."""

from cegis.runtime.errors import InputError, check_name

SCORED = ("least_confident", "margin", "entropy", "vote_entropy", "kl")
STRATEGIES = ("random", *SCORED, "density", "expected_error", "stream", "synthesis")
PASSIVE = "passive"  # it chooses nothing, and may be shown a point again
FOR_CLASSES = ("random", *SCORED, "density", "stream")  # those that work with any estimator
FOR_NUMBERS = ("random", "variance", "stream")
_MAX_COMMITTEE = 200  # each member is fitted again and again; published committees have under 20
_MAX_BETA = 100  # beyond it, densities underflow


def check_strategy(
    strategy: str, known: tuple[str, ...], committee: int, beta: float | None
) -> None:
    check_name("strategy", strategy, known)
    if not 2 <= committee <= _MAX_COMMITTEE:
        raise InputError(f"a committee has 2 to {_MAX_COMMITTEE} members, not {committee}")
    if beta is not None and strategy not in (*SCORED, "density", "variance"):
        raise InputError(f"beta weights a score, and the strategy {strategy} has none")
    if beta is not None and not 0 <= beta <= _MAX_BETA:
        raise InputError(f"beta must be from 0 to {_MAX_BETA}, not {beta}")


def check_cost(cost: float) -> float:
    if not (isinstance(cost, int | float) and cost >= 0):
        raise InputError(f"a query's cost must be a number from 0, not {cost!r}")
    return cost
