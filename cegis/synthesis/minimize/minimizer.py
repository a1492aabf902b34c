"""Find the cheapest DNFs of known functions, with a lower bound, at any time.

The exact method is that of Quine and McCluskey: list the primes, and solve the covering problem of
their chart. While the chart is too large, searches and bounds that need none take turns with it.
Every cover is right and no dearer than the last, and every bound is proved.

>>> import cegis
>>> found = cegis.simplify("a & b | !a & c | b & c")["y0"]
>>> print(found.program, found.lower_bound)
a & b | !a & c 2
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Literal

from cegis.logic.points import Cube
from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.bounds import TemplateSearch, forced_literals, independent_set
from cegis.synthesis.minimize.capped import capped_covers
from cegis.synthesis.minimize.chart import Chart, ChartBuilder
from cegis.synthesis.minimize.covering.solve import break_ties, cheapest_cover
from cegis.synthesis.minimize.covers import Covers, Target
from cegis.synthesis.minimize.effort import Effort, TooLarge
from cegis.synthesis.minimize.foil import sequential_cover
from cegis.synthesis.minimize.functions import Explicit, Function
from cegis.synthesis.minimize.projection import Projection
from cegis.synthesis.minimize.recombining import MAX_FACTORS, Recombiner
from cegis.synthesis.minimize.reduce_expand import ReduceExpand

_FIRST_STEPS = 1_000_000  # about a second, in which most charts are built
_SHARED_FACTOR = 3  # more for a chart of several outputs, which has the time of them all
_STEPS_PER_TERM = 200  # a large cover has a large chart, so its first turn is longer
_GROWTH = 5  # of turns: steep, since an unfinished stage of the chart starts over
_TIE_TURNS = 2  # once the primary cost is proved, no later turn is taken
_PATIENT_TURNS = 4  # after these, a search that can prove nothing must improve to go on
_SEARCH_SHARE = 2  # the searches get this fraction of the chart's steps
_BATCH = 50  # moves between reports
_ROUND_STEPS = 10_000_000  # of recombining
_IDLE_ROUNDS = 10  # of recombining without gain, after which it is given up
_FAST_PROGRESS = 0.97  # a round that cuts the cost to this fraction is not charged for
_MAX_TEMPLATE_TERMS = 16  # the orders of more terms are too many for SAT to refute


def minimize_covers(
    inputs: Sequence[str],
    targets: Sequence[Target],
    *,
    cost: Literal["terms", "literals"],
    width: int | None,
    budget: Budget,
    max_terms: int | None = None,
) -> Iterator[Covers]:
    """Ever better covers and bounds; keep the last. A term shared by targets counts once.

    The targets' own terms obey `width` and `max_terms`, and so does every cover. Unless the
    budget ends it, the same call always yields the same covers.
    """
    projection = Projection(inputs, targets)
    best = _Best([projection.narrow(t.terms) for t in targets], cost == "literals", max_terms)

    def work() -> Iterator[None]:
        yield
        if any(best.covers):
            yield from _Minimizer(projection.functions(budget), best, width, budget).run()

    reported = None
    for _ in work():
        state = best.rank, best.bound, best.covers
        if state != reported:
            reported = state
            terms = tuple(map(projection.widen, best.covers))
            yield Covers(terms, best.bound, best.is_minimal)


class _Best:
    """The best covers so far, and what is proved about them."""

    def __init__(
        self, covers: Sequence[Sequence[Cube]], by_literals: bool, max_terms: int | None
    ) -> None:
        self.by_literals, self.max_terms = by_literals, max_terms
        self.covers, self.rank = covers, self._rank(covers)
        self.bound, self.tie_proved = 0, not any(covers)

    def _rank(self, covers: Sequence[Sequence[Cube]]) -> tuple[int, int]:
        distinct = {term for terms in covers for term in terms}
        literals = sum(term.width for term in distinct)
        return (literals, len(distinct)) if self.by_literals else (len(distinct), literals)

    @property
    def is_minimal(self) -> bool:
        return self.rank[0] <= self.bound

    def offer(self, covers: Iterable[Iterable[Cube]]) -> bool:
        """Keep the covers unless they are worse. False if they have too many terms."""
        listed = [tuple(terms) for terms in covers]
        if self.max_terms is not None and max(map(len, listed)) > self.max_terms:
            return False
        if (rank := self._rank(listed)) <= self.rank:
            self.covers, self.rank = listed, rank
        return True

    def prove(self, bound: int) -> None:
        self.bound = max(self.bound, bound)


class _Minimizer:
    """Each method yields whenever `best` may have changed."""

    def __init__(
        self, functions: Sequence[Function], best: _Best, width: int | None, budget: Budget
    ) -> None:
        self.functions, self.best, self.width, self.budget = functions, best, width, budget
        self._recombiner: Recombiner | None = None
        self._idle_rounds = 0
        self._search: ReduceExpand | None = None
        self._searched = 0  # the primary cost when that search last had a turn
        self._template: TemplateSearch | None = None
        self._labels: dict[int, bool] = {}
        self._witnesses: list[dict[Cube, int]] = []  # by output: a one of each term's own

    def run(self) -> Iterator[None]:
        best, builder = self.best, ChartBuilder(self.functions, self.width)
        first = _FIRST_STEPS * (1 if len(self.functions) == 1 else _SHARED_FACTOR)
        first = max(first, _STEPS_PER_TERM * sum(map(len, best.covers)))
        for turn in count():
            steps = first * _GROWTH**turn
            if chart := builder.attempt(Effort(steps, self.budget)):
                yield from self._solve(chart)
                return
            before = best.rank
            yield from self._recombine(steps, builder.own_primes)
            yield from self._reduce_expand(steps // _SEARCH_SHARE)
            yield from self._refute(steps // _SEARCH_SHARE)
            if best.tie_proved or (best.is_minimal and turn + 1 >= _TIE_TURNS):
                return
            is_stuck = best.rank == before and builder.is_hopeless and self._template is None
            if is_stuck and turn + 1 >= _PATIENT_TURNS:
                return

    def _solve(self, chart: Chart) -> Iterator[None]:
        best, rows = self.best, chart.all_rows()
        widths, units = [prime.width for prime in chart.primes], [1] * len(chart.primes)
        first, second = (widths, units) if best.by_literals else (units, widths)
        free = [column for column, price in enumerate(first) if not price]  # the term `true`
        chosen: Sequence[int] = ()
        fits = False
        unpaid = [row for row in rows if row.isdisjoint(free)]
        for chosen, bound in cheapest_cover(unpaid, first, self.budget):
            best.offer(chart.covers([*free, *chosen]))
            best.prove(bound)
            yield
        if sum(first[column] for column in chosen) > best.bound:
            return  # not proved
        for tied, proved in break_ties(rows, first, second, [*free, *chosen], self.budget):
            fits = best.offer(chart.covers(tied))
            best.tie_proved = fits and proved
            yield
        if best.max_terms is not None and not fits:
            scale = max(second) * best.max_terms * len(self.functions) + 1
            costs = [a * scale + b for a, b in zip(first, second, strict=True)]
            for covers, bound in capped_covers(
                chart, costs, best.max_terms, best.covers, self.budget
            ):
                best.offer(covers)
                best.prove(bound // scale)
                best.tie_proved = best.rank[0] * scale + best.rank[1] <= bound
                yield

    def _recombine(self, steps: int, primes: Sequence[Sequence[int]]) -> Iterator[None]:
        best, functions = self.best, self.functions
        if len(functions) == 1:
            return
        if self._recombiner is None:
            self._recombiner = Recombiner(best.covers, functions[0].size, self.width, self.budget)
        if len(primes) == len(functions) and sum(map(len, primes)) <= MAX_FACTORS:
            self._recombiner.use_factors(primes)
        self._recombiner.covers = best.covers
        while steps > 0 and self._idle_rounds < _IDLE_ROUNDS and not best.is_minimal:
            effort, before = Effort(_ROUND_STEPS, self.budget), best.rank[0]
            try:
                self._recombiner.improve(best.by_literals, effort)
            except TooLarge:
                self._idle_rounds = _IDLE_ROUNDS
                return
            best.offer(self._recombiner.covers)
            self._idle_rounds = 0 if best.rank[0] < before else self._idle_rounds + 1
            if best.rank[0] > before * _FAST_PROGRESS:
                steps -= _ROUND_STEPS - effort.left
            yield

    def _reduce_expand(self, steps: int) -> Iterator[None]:
        best, functions = self.best, self.functions
        if self._search is None or best.rank[0] < self._searched:
            if len(functions) == 1:
                self._offer([self._first_cover(functions[0])])
            else:  # growing each output's terms would undo their sharing
                self._offer([f.irredundant(c) for f, c in zip(functions, best.covers, strict=True)])
            yield
            yield from self._bound_by_independent_set(steps // 4)
            if best.tie_proved:
                return
            self._search = ReduceExpand(
                functions,
                self._witnesses,
                self.budget,
                by_literals=best.by_literals,
                width=self.width,
            )
        for _ in range(1 + steps // self._search.move_steps // _BATCH):
            if self._search.run(_BATCH, best.bound):
                found = zip(functions, self._search.best, strict=True)
                self._offer([function.irredundant(terms) for function, terms in found])
                yield
        self._searched = best.rank[0]
        if not best.is_minimal:
            yield from self._bound_by_independent_set(steps // 4)

    def _first_cover(self, function: Function) -> dict[Cube, int]:
        cover = function.tidy_cover(self.best.covers[0])
        if self.width is None and isinstance(function, Explicit) and function.table.rows:
            afresh = sequential_cover(function.sample, None) or []
            return min(cover, function.irredundant(afresh[::-1]), key=len)
        return cover

    def _offer(self, covers: list[dict[Cube, int]]) -> None:
        self._witnesses = covers
        self.best.offer(covers)

    def _bound_by_independent_set(self, steps: int) -> Iterator[None]:
        """Bound the cost by ones that need a term each. Those of small terms are likeliest."""
        best, functions, effort = self.best, self.functions, Effort(steps, self.budget)
        terms = [(term, j) for j, witnesses in enumerate(self._witnesses) for term in witnesses]

        def ones() -> Iterator[tuple[int, int]]:
            near = []
            for term, output in sorted(terms, key=lambda pair: -pair[0].width):
                function, witnesses = functions[output], self._witnesses[output]
                point = function.remote_one(term, witnesses) if len(functions) == 1 else None
                if point is None:
                    near.append((output, witnesses[term]))
                else:
                    yield output, point
            yield from near

        apart = independent_set(functions, ones(), effort)
        self._labels.update((one.point, True) for one in apart)
        bounds = len(apart), sum(forced_literals(functions[one.output], one) for one in apart)
        first, second = bounds[::-1] if best.by_literals else bounds
        best.prove(first)
        best.tie_proved = best.is_minimal and best.rank[1] <= second
        yield

    def _refute(self, steps: int) -> Iterator[None]:
        """Raise the bound on a single function's terms, one at a time."""
        best, function, effort = self.best, self.functions[0], Effort(steps, self.budget)
        while len(self.functions) == 1 and not best.by_literals and not best.is_minimal:
            suits = TemplateSearch.suits(function, best.bound, len(self._labels), steps)
            if best.bound > _MAX_TEMPLATE_TERMS or not suits:
                self._template = None
                return
            if self._template is None or self._template.terms != best.bound:
                self._template = TemplateSearch(function, best.bound, self.width, self._labels)
            try:
                terms = self._template.decide(effort)
            except TooLarge:
                return
            if terms is None:
                best.prove(best.bound + 1)
            else:
                best.offer([function.tidy_cover(terms)])
            yield
