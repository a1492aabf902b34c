"""Find terms that outputs can share, when the multi-output primes are too many to list.

Each round multiplies primes or terms of different outputs around random points, picks a few
promising products, and solves the small chart of those, the terms in use and their mergers.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

from cegis.logic.points import Cube, ones_of
from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.chart import Chart
from cegis.synthesis.minimize.covering.matrix import Matrix
from cegis.synthesis.minimize.covering.solve import good_cover
from cegis.synthesis.minimize.effort import Effort, TooLarge
from cegis.synthesis.minimize.primes import holders, pack, unpack
from cegis.synthesis.minimize.rows import cube_rows

_MIN_POINTS = 600  # a small cover is sampled several times a term, to vary the products
MAX_FACTORS = 30_000  # each is looked at for every point of a round
_PAIRS_A_TERM = 20  # nearest pairs tried for a merger; distant terms enclose a zero
_MAX_PAIRED = 1000  # terms, as the pairs are quadratic
_MAX_ENTRIES = 500_000  # a larger chart is too slow to solve in every round


class Recombiner:
    """It needs no solver: every term that it makes lies in a factor of each output it serves."""

    def __init__(
        self, covers: Sequence[Sequence[Cube]], size: int, width: int | None, budget: Budget
    ) -> None:
        self.covers = covers
        self._size, self._width = size, size if width is None else width
        self._budget, self._rng = budget, Random(0)
        # With more terms than this the chart was too large, so each keeps to its own outputs.
        self._lean_above = math.inf
        self.use_factors([[pack(term, size) for term in terms] for terms in covers])

    def use_factors(self, factors: Sequence[Sequence[int]]) -> None:
        """Packed implicants, by output. Its primes are the best, unless they are very many."""
        self._factors = [term for terms in factors for term in terms]
        self._output_of = [output for output, terms in enumerate(factors) for _ in terms]

    def improve(self, by_literals: bool, effort: Effort) -> None:
        """One round, which leaves `covers` no dearer. It may raise `TooLarge`."""
        steps, served = effort.left, dict[int, set[int]]()
        for output, cover in enumerate(self.covers):
            for cube in cover:
                served.setdefault(pack(cube, self._size), set()).add(output)
        used, factors = len(served), _Index(self._factors, self._size)
        if is_lean := used > self._lean_above:
            for term, outputs in self._promising(served, factors, effort).items():
                served.setdefault(term, set()).update(outputs)
        else:
            found = [
                *self._mergers(served, factors, effort),
                *self._promising(served, factors, effort),
            ]
            for term in [*served, *found]:  # each may serve every output that has room for it
                served.setdefault(term, set()).update(self._admitting(term, factors, effort))
        try:
            self._choose(served, used, by_literals, effort)
        except TooLarge:
            if is_lean:
                raise
            self._lean_above = used // 2
            self.improve(by_literals, Effort(steps, self._budget))

    def _choose(
        self, served: dict[int, set[int]], used: int, by_literals: bool, effort: Effort
    ) -> None:
        """Solve the chart of these terms, of which the first are in use."""
        size = self._size
        terms, rows, entries = list(served), [], 0
        for output, cover in enumerate(self.covers):
            own = [column for column, term in enumerate(terms) if output in served[term]]
            rows.append(list[frozenset[int]]())
            for row in cube_rows(cover, (), [terms[column] for column in own], size, effort):
                rows[-1].append(frozenset([own[index] for index in ones_of(row)]))
                entries += row.bit_count()
                if entries > _MAX_ENTRIES:
                    raise TooLarge
        chart = Chart([unpack(term, size) for term in terms], rows)
        costs = [max(1, term.bit_count()) if by_literals else 1 for term in terms]
        effort.spend(5 * entries)
        chosen = good_cover(chart.all_rows(), costs, self._budget)
        if sum(costs[column] for column in chosen) <= sum(costs[:used]):
            self.covers = chart.covers(chosen)

    def _admitting(self, term: int, factors: "_Index", effort: Effort) -> set[int]:
        return {self._output_of[index] for index in ones_of(factors.holding(term, effort))}

    def _mergers(self, used: dict[int, set[int]], factors: "_Index", effort: Effort) -> list[int]:
        """Terms that can stand for two in use: the smallest cube around both."""
        pairs = list(combinations(list(used)[:_MAX_PAIRED], 2))
        effort.spend(len(pairs))
        pairs.sort(key=lambda pair: (pair[0] ^ pair[1]).bit_count())
        return [
            a & b
            for a, b in pairs[: _PAIRS_A_TERM * min(len(used), _MAX_PAIRED)]
            if used[a] | used[b] <= self._admitting(a & b, factors, effort)
        ]

    def _promising(
        self, used: dict[int, set[int]], factors: "_Index", effort: Effort
    ) -> dict[int, set[int]]:
        """A few products, with their outputs, that together cover random points of the terms."""
        size = self._size
        points: list[tuple[int, set[int]]] = []
        pool: dict[int, set[int]] = {}
        for term, outputs in list(used.items()) * (1 + _MIN_POINTS // len(used)):
            mask, value = unpack(term, size)
            point = pack(Cube.of_point(value | self._rng.getrandbits(size) & ~mask, size), size)
            points.append((point, outputs))
            around = list(ones_of(factors.holding(point, effort)))
            pool.update(self._products(around, outputs, effort))
        terms = list(pool)
        index, rows = _Index(terms, size), set[int]()
        serving = holders([sum(1 << j for j in pool[term]) for term in terms], len(self.covers))
        for point, outputs in points:
            holding = index.holding(point, effort)
            rows.update(holding & serving[output] for output in outputs)
        rows.discard(0)
        effort.spend(sum(row.bit_count() for row in rows))
        matrix = Matrix([list(ones_of(row)) for row in sorted(rows)], [1] * len(terms))
        return {terms[column]: pool[terms[column]] for column in matrix.greedy(self._budget)}

    def _products(
        self, around: list[int], outputs: set[int], effort: Effort
    ) -> Iterator[tuple[int, set[int]]]:
        """A chain of products, each serving one more output at the price of fewest literals."""
        factors, output_of = self._factors, self._output_of
        product, served = 0, set[int]()
        options = [i for i in around if output_of[i] in outputs]  # the first factor is drawn
        while options:
            effort.spend(2 + len(around) // 2)
            sizes = [(factors[i] | product).bit_count() for i in options]
            wanted = min(sizes) if product else self._rng.choice(sizes)
            if wanted > self._width:
                return
            fitting = [i for i, size in zip(options, sizes, strict=True) if size == wanted]
            product |= factors[self._rng.choice(fitting)]
            served = served | {output_of[i] for i in around if factors[i] & product == factors[i]}
            yield product, served
            options = around = [i for i in around if output_of[i] not in served]


class _Index:
    """Finds the terms that hold a point or a cube. All are packed."""

    def __init__(self, terms: Sequence[int], size: int) -> None:
        self._having, self._count = holders(terms, 2 * size), len(terms)

    def holding(self, point: int, effort: Effort) -> int:
        effort.spend(len(self._having) * (2 + (self._count >> 12)) // 4)
        outside = 0
        for literal, terms in enumerate(self._having):
            if not point >> literal & 1:
                outside |= terms
        return (1 << self._count) - 1 ^ outside
