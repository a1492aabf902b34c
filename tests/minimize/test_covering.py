"""Each covering method against trying every set of columns."""

from itertools import combinations
from random import Random

import pytest

from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.synthesis.minimize.covering import solve
from cegis.synthesis.minimize.covering.branching import branch
from cegis.synthesis.minimize.covering.highs import optimize, relax
from cegis.synthesis.minimize.covering.matrix import Matrix
from cegis.synthesis.minimize.covering.weighting import WeightingSearch

COLUMNS = 11


def instance(seed):
    rng = Random(seed)
    rows = [frozenset(rng.sample(range(COLUMNS), rng.choice([2, 3, 3, 4]))) for _ in range(22)]
    return rows, [rng.randint(1, 1 + seed % 3) for _ in range(COLUMNS)]


def is_cover(rows, chosen):
    return not any(row.isdisjoint(chosen) for row in rows)


def all_covers(rows):
    subsets = (c for k in range(COLUMNS + 1) for c in combinations(range(COLUMNS), k))
    return [chosen for chosen in subsets if is_cover(rows, chosen)]


def price(costs, chosen):
    return sum(costs[column] for column in chosen)


@pytest.mark.parametrize("seed", range(15))
def test_every_method_agrees_with_exhaustion(seed):
    rows, costs = instance(seed)
    covers = all_covers(rows)
    least, matrix = min(price(costs, chosen) for chosen in covers), Matrix(rows, costs)
    everything = list(matrix.columns)
    search = WeightingSearch(matrix, everything, UNLIMITED)
    search.run(500, 0)
    branched, complete = branch(matrix, everything, 10**6, UNLIMITED)
    (solved,) = optimize(rows, dict(enumerate(costs)), everything, UNLIMITED)
    assert complete and solved.bound == least
    for chosen in (search.best, branched, solved.chosen):
        assert is_cover(rows, chosen) and price(costs, chosen) == least
    assert 0 < matrix.quick_bound(UNLIMITED) <= least
    bound, extra = relax(matrix, UNLIMITED)
    assert bound > least / 4
    assert all(price(costs, c) >= bound + extra.get(column, 0) for c in covers for column in c)


def test_branching_admits_when_it_was_cut_short():
    matrix = Matrix(*instance(0))
    assert not branch(matrix, list(matrix.columns), 30, UNLIMITED)[1]


@pytest.mark.parametrize("only_highs", [False, True])
def test_both_costs_are_proved_in_turn(monkeypatch, only_highs):
    if only_highs:
        monkeypatch.setattr(solve, "_BRANCH_COLUMNS", 0)
        monkeypatch.setattr(WeightingSearch, "run", lambda *_: False)
    for seed in range(30):
        rows, first = instance(seed)
        second = Random(seed).choices(range(1, 6), k=COLUMNS)
        best = min((price(first, c), price(second, c)) for c in all_covers(rows))
        steps = list(solve.cheapest_cover(rows, first, UNLIMITED))
        assert all(is_cover(rows, chosen) and bound <= best[0] for chosen, bound in steps)
        assert price(first, steps[-1].chosen) == steps[-1].bound
        *_, (tied, proved) = solve.break_ties(rows, first, second, steps[-1].chosen, UNLIMITED)
        assert proved and is_cover(rows, tied)
        assert (price(first, tied), price(second, tied)) == best


def test_highs_hands_over_its_incumbent_when_stopped():
    rng = Random(0)
    rows = [frozenset(rng.sample(range(300), 6)) for _ in range(900)]
    polls, seen = iter(range(75)), []
    budget = Budget(cancelled=lambda: next(polls, None) is None)
    with pytest.raises(Stopped):
        for progress in optimize(rows, dict.fromkeys(range(300), 1), range(300), budget):
            seen.append(progress)
    ((chosen, bound),) = seen
    assert is_cover(rows, chosen) and bound < len(chosen) < 300
