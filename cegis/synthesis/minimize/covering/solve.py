"""Find a cheapest set cover, and prove it, reporting every improvement.

Reductions leave independent cyclic cores. Each goes through ever dearer methods until its cover
meets its bound: branch and bound, local search, the linear relaxation, HiGHS.

>>> from cegis.runtime.budget import UNLIMITED
>>> sorted(good_cover([{0, 1}, {1, 2}, {3}], [1, 1, 1, 1], UNLIMITED))
[1, 3]
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence

from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.covering.branching import branch
from cegis.synthesis.minimize.covering.highs import Limit, Progress, optimize, relax
from cegis.synthesis.minimize.covering.matrix import Matrix
from cegis.synthesis.minimize.covering.weighting import WeightingSearch

_BRANCH_COLUMNS = 150  # on more, branching in Python seldom ends
_BRANCH_STEPS = 60_000  # about the time that loading HiGHS takes
_BATCH = 100  # swaps between reports
_WIDE_GAP = 5  # columns between a cover and its bound, beyond which a proof is unlikely
_PROMISING_PER_ROW = 4  # columns of least reduced cost: few, so that swaps are quick
_MAX_EXACT_ENTRIES = 600_000  # beyond this HiGHS needs too much memory
_TIE_ENTRIES = 6000  # a tie-break is a courtesy, so HiGHS gets only small cores
_TIE_NODES = 50  # and only a short search of those


def cheapest_cover(
    rows: Sequence[Collection[int]], costs: Sequence[int], budget: Budget
) -> Iterator[Progress]:
    """Ever better covers and bounds, until they meet or a core proves too large."""
    matrix = Matrix(rows, costs)
    taken = matrix.reduce(budget)
    cores = [_Core(part, part.greedy(budget), budget) for part in matrix.components()]
    stages = [_Core.branch, _Core.search, _Core.relax, _Core.optimize]
    return _work(cores, stages, taken, matrix.cost(taken))


def good_cover(
    rows: Sequence[Collection[int]], costs: Sequence[int], budget: Budget
) -> Sequence[int]:
    """A cheap cover, found with little effort."""
    matrix = Matrix(rows, costs)
    taken = matrix.reduce(budget)
    cores = [_Core(part, part.greedy(budget), budget) for part in matrix.components()]
    *_, last = _work(cores, [lambda core: core.search(patience=1)], taken, 0)
    return last.chosen


def break_ties(
    rows: Sequence[Collection[int]],
    first: Sequence[int],
    second: Sequence[int],
    start: Collection[int],
    budget: Budget,
) -> Iterator[tuple[Sequence[int], bool]]:
    """Lower the second cost of `start`, whose first cost is least, with a bounded effort.

    Each cover comes with whether it is proved best.
    """
    scale = sum(second[column] for column in start) + 1
    matrix = Matrix(rows, [a * scale + b for a, b in zip(first, second, strict=True)])
    taken = matrix.reduce(budget)
    kept = matrix.survivors(start)
    cores = [_Core(p, p.prune(p.columns.keys() & kept), budget) for p in matrix.components()]
    stages = [_Core.branch, _Core.search_tie, lambda core: core.settle_tie(first, second)]
    for chosen, bound in _work(cores, stages, taken, matrix.cost(taken)):
        yield chosen, matrix.cost(chosen) == bound


def _work(
    cores: Sequence["_Core"],
    stages: Sequence[Callable[["_Core"], Iterator[None]]],
    taken: list[int],
    spent: int,
) -> Iterator[Progress]:
    def progress() -> Progress:
        chosen = taken + [column for core in cores for column in core.best]
        return Progress(chosen, spent + sum(core.bound for core in cores))

    yield progress()
    for stage in stages:
        unsolved = [core for core in cores if core.gap]
        for core in unsolved:
            for _ in stage(core):
                yield progress()
        if unsolved:
            yield progress()


class _Core:
    """A connected matrix that reductions cannot shrink. Stages yield when there is news."""

    def __init__(self, matrix: Matrix, start: list[int], budget: Budget) -> None:
        self.matrix, self.best, self.budget = matrix, start, budget
        self.bound = matrix.quick_bound(budget)

    @property
    def gap(self) -> int:
        return self.matrix.cost(self.best) - self.bound

    def branch(self) -> Iterator[None]:
        if len(self.matrix.columns) <= _BRANCH_COLUMNS:
            self.best, complete = branch(self.matrix, self.best, _BRANCH_STEPS, self.budget)
            if complete:
                self.bound += self.gap
        yield from ()

    def search(self, matrix: Matrix | None = None, patience: int = 10) -> Iterator[None]:
        """Swap columns until `patience` swaps a row have brought nothing."""
        search = WeightingSearch(matrix or self.matrix, self.best, self.budget)
        idle = 0
        while self.gap and idle < patience * len(self.matrix.rows):
            idle += _BATCH
            if search.run(_BATCH, self.bound):
                self.best, idle = search.best, 0
                yield

    def relax(self) -> Iterator[None]:
        """Bound by the relaxation, search the columns that it favours, drop hopeless ones."""
        matrix = self.matrix
        bound, extra = relax(matrix, self.budget)
        self.bound = max(self.bound, math.ceil(bound))
        yield
        promising = set(self.best)
        for row in matrix.rows.values():
            promising.update(sorted(row, key=extra.__getitem__)[:_PROMISING_PER_ROW])
        is_hard = self.gap * len(self.best) > _WIDE_GAP * matrix.cost(self.best)
        yield from self.search(self._only(promising), 300 if is_hard else 20)
        room = matrix.cost(self.best) - 1 - bound
        self.matrix = self._only({c for c in extra if extra[c] <= room}.union(self.best))

    def _only(self, columns: set[int]) -> Matrix:
        return Matrix([row & columns for row in self.matrix.rows.values()], self.matrix.costs)

    def optimize(self) -> Iterator[None]:
        if self.matrix.entries > _MAX_EXACT_ENTRIES:
            return
        costs = {column: self.matrix.costs[column] for column in self.matrix.columns}
        rows = list(self.matrix.rows.values())
        for chosen, bound in optimize(rows, costs, self.best, self.budget):
            self.best, self.bound = list(chosen), max(self.bound, bound)
            yield

    def search_tie(self) -> Iterator[None]:
        """Briefly, where HiGHS comes next."""
        return self.search(patience=1) if self.matrix.entries <= _TIE_ENTRIES else self.search()

    def settle_tie(self, first: Sequence[int], second: Sequence[int]) -> Iterator[None]:
        if self.matrix.entries > _TIE_ENTRIES:
            return
        columns, rows = self.matrix.columns, list(self.matrix.rows.values())
        held = Limit({c: first[c] for c in columns}, sum(first[c] for c in self.best))
        costs = {column: second[column] for column in columns}
        for chosen, bound in optimize(
            rows, costs, self.best, self.budget, limits=[held], nodes=_TIE_NODES
        ):
            self.best = list(chosen)
            if sum(second[column] for column in chosen) <= bound:
                self.bound += self.gap
            yield
