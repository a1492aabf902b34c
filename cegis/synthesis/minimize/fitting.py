"""Find any cover of a sample within a number of terms, or prove that there is none.

The chart, reduce and expand, and a SAT template take turns. Given time, it always decides.
"""

from contextlib import suppress
from itertools import count

from cegis.logic.points import Cube
from cegis.runtime.budget import Budget
from cegis.solvers.sample import Sample
from cegis.synthesis.minimize.bounds import TemplateSearch, independent_set
from cegis.synthesis.minimize.chart import ChartBuilder
from cegis.synthesis.minimize.covering.solve import cheapest_cover
from cegis.synthesis.minimize.effort import Effort, TooLarge
from cegis.synthesis.minimize.foil import sequential_cover
from cegis.synthesis.minimize.functions import Explicit
from cegis.synthesis.minimize.reduce_expand import ReduceExpand

_FIRST_STEPS = 20_000  # small, since this runs before every query
_GROWTH = 3  # of turns, so that all earlier ones cost half of the last
_TEMPLATE_SHARE = 3  # of the three methods it alone always ends, so it gets more steps


def fit_cover(
    sample: Sample, *, max_terms: int, width: int | None, budget: Budget
) -> tuple[Cube, ...] | None:
    """The first cover found. Three methods take turns, each turn longer than the last."""
    function = Explicit(sample, budget)
    greedy = sequential_cover(sample, width)
    if greedy is None:
        return None
    if len(greedy) <= max_terms:
        return tuple(greedy)
    cover = function.irredundant(greedy[::-1])  # the last terms are the least useful
    if len(cover) <= max_terms:
        return tuple(cover)
    apart = independent_set(
        [function],
        [(0, point) for point in cover.values()],
        Effort(_FIRST_STEPS * max_terms, budget),
    )
    if len(apart) > max_terms:
        return None
    labels = {one.point: True for one in apart}
    search = ReduceExpand([function], [cover], budget, by_literals=False, width=width)
    template: TemplateSearch | None = None
    builder = ChartBuilder([function], width)
    for turn in count():
        steps = _FIRST_STEPS * _GROWTH**turn
        if chart := builder.attempt(Effort(steps, budget)):
            break
        search.run(steps // search.move_steps, max_terms)
        if len(search.best[0]) <= max_terms:
            return tuple(search.best[0])
        if TemplateSearch.suits(function, max_terms, len(labels), steps):
            template = template or TemplateSearch(function, max_terms, width, labels)
            with suppress(TooLarge):
                return template.decide(Effort(_TEMPLATE_SHARE * steps, budget))
    assert chart is not None
    for chosen, bound in cheapest_cover(chart.all_rows(), [1] * len(chart.primes), budget):
        if len(chosen) <= max_terms:
            return tuple(chart.primes[column] for column in chosen)
        if bound > max_terms:
            return None
    raise RuntimeError("the covering solver ended without an optimum")
