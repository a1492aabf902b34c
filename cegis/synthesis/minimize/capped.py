"""Find the cheapest shared cover in which no output has more than so many terms.

The cap makes this a 0-1 program rather than set covering. HiGHS solves it exactly.
"""

from collections.abc import Iterator, Sequence

from cegis.logic.points import Cube
from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.chart import Chart
from cegis.synthesis.minimize.covering.highs import Limit, optimize


def capped_covers(
    chart: Chart,
    costs: Sequence[int],
    max_terms: int,
    start: Sequence[Sequence[Cube]],
    budget: Budget,
) -> Iterator[tuple[list[list[Cube]], int]]:
    """Covers and bounds, as `optimize` reports them. `start` is within the cap.

    Besides a column for each prime, which bears its cost, there is a free one for each use of
    a prime by an output.
    """
    prices = dict(enumerate(costs))
    rows: list[list[int]] = []
    limits: list[Limit] = []
    uses: list[dict[int, int]] = []
    taken: set[int] = set()
    for own_rows, terms in zip(chart.rows, start, strict=True):
        budget.check()
        columns = sorted(set[int]().union(*own_rows))
        use = {column: len(prices) + index for index, column in enumerate(columns)}
        uses.append(use)
        prices.update(dict.fromkeys(use.values(), 0))
        rows += [[use[column] for column in row] for row in own_rows]
        limits.append(Limit(dict.fromkeys(use.values(), 1), max_terms))
        limits += [Limit({used: 1, column: -1}, 0) for column, used in use.items()]
        for term in terms:
            budget.check()
            # A term whose primes are in no row is not needed.
            for column in [c for c in columns if chart.primes[c].covers(term)][:1]:
                taken |= {column, use[column]}
    for chosen, bound in optimize(rows, prices, taken, budget, limits=limits):
        picked = set(chosen)
        covers = []
        for own_rows, use in zip(chart.rows, uses, strict=True):
            columns = [column for column, used in use.items() if used in picked]
            covers += Chart(chart.primes, [own_rows]).covers(columns)
        yield covers, bound
