"""Intervals cover what they claim, and capped runs never pass for finished ones."""

import numpy as np
import pytest

from cegis.experiments.analysis.statistics import (
    MIN_TARGETS,
    Counts,
    mean_interval,
    paired_ratio,
    quantile,
)
from cegis.experiments.analysis.tables import ratio_text

REDRAWN = np.array([True])


def counts(values, cap=np.inf):
    values = np.atleast_2d(np.array(values, dtype=float))
    return Counts(np.minimum(values, cap), values > cap)


def scaled(factors):
    return lambda rng, n: (100 * factors(rng, n), np.full(n, 100))


# Each draws the queries of two contenders on n targets.
POPULATIONS = {
    "log-normal": scaled(lambda rng, n: rng.lognormal(-0.7, 0.8, n)),
    "skewed": scaled(lambda rng, n: np.exp(-rng.exponential(0.6, n))),
    "heavy tails": scaled(lambda rng, n: np.exp(0.3 * rng.standard_t(3, n))),
    "mostly ties": scaled(lambda rng, n: rng.choice([1, 0.5], n, p=[0.8, 0.2])),
    "small counts": lambda rng, n: (2 + rng.poisson(2, n), 2 + rng.geometric(0.15, n)),
}


@pytest.mark.parametrize("population", POPULATIONS)
def test_intervals_cover_at_least_92_percent_at_every_size_that_gets_one(population):
    draw, rng, trials = POPULATIONS[population], np.random.default_rng(1), 600
    truth = np.exp(np.log(np.divide(*draw(rng, 500_000))).mean())
    for size in (1, 2, 3, 4, 5, 6, 8, 12, 20, 50):
        pairs = (map(counts, draw(rng, size)) for _ in range(trials if size >= MIN_TARGETS else 1))
        ratios = [paired_ratio(*pair, REDRAWN) for pair in pairs]
        if size < MIN_TARGETS:
            assert ratio_text(ratios[0]) == f"{ratios[0].value:.2f}"
        else:
            covered = sum(r.low <= truth <= r.high for r in ratios) / trials
            assert covered >= 0.92, size
    assert covered < 0.99  # with many targets it is not needlessly wide


def test_equal_ratios_get_the_interval_of_the_prior():
    margin = 2.447 * np.log(2) * np.sqrt(2 / 6 / 5)  # Student's point for 6 degrees of freedom
    assert mean_interval(np.zeros(5)) == pytest.approx((-margin, margin), abs=0.001)


def test_repeating_a_target_does_not_narrow_the_interval():
    first, fixed = np.array([[2.0], [4], [5], [16], [8]]), np.zeros(5, bool)
    once = paired_ratio(counts(first), counts(np.full((5, 1), 8)), fixed)
    often = paired_ratio(counts(np.repeat(first, 50, axis=1)), counts(np.full((5, 50), 8)), fixed)
    assert once.low < once.value < once.high
    assert (often.low, often.high) == pytest.approx((once.low, once.high))
    assert (once.wins, once.losses, often.targets) == (3, 1, 5)


def test_capped_runs_turn_a_ratio_into_a_true_bound():
    quick, slow = [5, 6, 7, 8, 9, 10], [20, 25, 30, 90, 200, 400]
    truth = paired_ratio(counts(quick), counts(slow), REDRAWN).value
    upper = paired_ratio(counts(quick, 40), counts(slow, 40), REDRAWN)
    lower = paired_ratio(counts(slow, 40), counts(quick, 40), REDRAWN)
    assert truth < upper.value and lower.value < 1 / truth
    assert (ratio_text(upper), ratio_text(lower)) == ("<= 0.23 (3 capped)", ">= 4.30 (3 capped)")
    assert upper.low is upper.high is None


def test_a_ratio_that_is_no_bound_says_so():
    both = paired_ratio(counts([5, 50, 6], 40), counts([50, 5, 7], 40), REDRAWN)
    lost = Counts(np.array([[np.nan, 8, 9]]), np.array([[True, False, False]]))
    assert ratio_text(both).startswith("~ ")
    assert paired_ratio(counts([4, 4, 4]), lost, REDRAWN).bound == "neither"
    assert paired_ratio(counts([50], 40), counts([60], 40), REDRAWN) is None


def test_unfinished_runs_rank_last_and_are_not_dropped():
    values = np.array([3, 1, np.inf, np.nan, np.inf, 2])
    assert [quantile(values, share) for share in (0.25, 0.5, 0.75)] == [2, 3, None]
