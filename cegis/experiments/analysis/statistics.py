"""Quartiles that allow for unfinished runs, and paired ratios with intervals.

An interval is the moderated t interval of the targets' log ratios (Smyth, "Linear models and
empirical Bayes methods for assessing differential expression in microarray experiments", 2004).
Query counts often tie, so a few targets can show no spread at all, and Student's own interval would
claim certainty. Moderating shrinks the variance toward a prior one.
"""

import math
from functools import cache
from typing import Literal, NamedTuple

import mpmath
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
MIN_TARGETS = 5  # with fewer, an honest interval spans a factor of three or more
_PRIOR_SPREAD = math.log(2)  # targets differ by a factor of about two
_PRIOR_FREEDOM = 2  # the prior counts as so many targets


def quantile(values: Numbers, share: float) -> float | None:
    """NaN is left out and infinity ranks last. None if the quantile is not a finite number."""
    ranked = np.sort(values[~np.isnan(values)])
    if not ranked.size:
        return None
    place = share * (ranked.size - 1)
    low, high = float(ranked[math.floor(place)]), float(ranked[math.ceil(place)])
    return None if math.isinf(high) else low + (high - low) * (place % 1)


class Counts(NamedTuple):
    """By instance and seed."""

    spent: Numbers  # queries until the run ended or was stopped; NaN if it has no count
    capped: NDArray[np.bool_]  # it was stopped, so it needs more


@frozen
class Ratio:
    """A geometric mean over targets. A capped run enters with the queries that it had spent."""

    value: float
    low: float | None  # of a 95% interval; None with too few targets, or with capped runs
    high: float | None
    pairs: int
    wins: int  # pairs with a ratio below 1
    losses: int
    targets: int
    capped: int  # pairs with a capped run
    bound: Literal["upper", "lower", "neither"] | None  # what `value` then is of the uncapped one


def paired_ratio(first: Counts, second: Counts, redrawn: NDArray[np.bool_]) -> Ratio | None:
    """Where `redrawn` is set, each seed of an instance is a target of its own.

    Elsewhere the seeds repeat one target, and count as one, or the interval would narrow falsely.
    """
    paired = np.isfinite(first.spent) & np.isfinite(second.spent)
    if not (paired & ~(first.capped & second.capped)).any():
        return None
    logs = np.zeros(paired.shape)
    logs[paired] = np.log(np.maximum(first.spent[paired], 1) / np.maximum(second.spent[paired], 1))
    apart = redrawn | (len(paired) == 1)  # with one target, seeds are all that varies
    repeated = ~apart & paired.any(axis=1)
    means = logs[repeated].sum(axis=1) / paired[repeated].sum(axis=1)
    targets = np.concatenate([logs[apart][paired[apart]], means])
    # A pair of which one run proved the problem unrealizable has no ratio to be biased.
    counted = np.logical_and(*(np.isfinite(c.spent) | c.capped for c in (first, second)))
    capped = counted & (first.capped | second.capped)
    bound: Literal["upper", "lower", "neither"] | None = None
    if capped.any():
        above, below = (bool((c.capped & counted).any()) for c in (first, second))
        is_open = (above and below) or (capped & ~paired).any()
        bound = "neither" if is_open else "lower" if above else "upper"
    low = high = None
    if targets.size >= MIN_TARGETS and bound is None:
        low, high = map(math.exp, mean_interval(targets))
    pairs, wins, losses = (int(chosen.sum()) for chosen in (paired, logs < 0, logs > 0))
    value = math.exp(targets.mean())
    return Ratio(value, low, high, pairs, wins, losses, targets.size, int(capped.sum()), bound)


def mean_interval(values: Numbers) -> tuple[float, float]:
    """A 95% interval for the mean of log ratios."""
    mean = float(values.mean())
    freedom = _PRIOR_FREEDOM + values.size - 1
    squares = _PRIOR_FREEDOM * _PRIOR_SPREAD**2 + ((values - mean) ** 2).sum()
    margin = _student_point(freedom) * math.sqrt(squares / freedom / values.size)
    return mean - margin, mean + margin


@cache
def _student_point(freedom: int) -> float:
    """Where the two tails of Student's t, an incomplete beta function, hold 5%."""

    def tails(t: float) -> float:
        x = freedom / (freedom + t * t)
        return float(mpmath.betainc(freedom / 2, 0.5, 0, x, regularized=True))

    return float(mpmath.findroot(lambda t: tails(t) - 0.05, (1.9, 4.4), solver="anderson"))
