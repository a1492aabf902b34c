"""Find the point that a rule asks for, with the region that the search proved empty.

A rule is asked for each region once, and that very formula is what the solver refutes. So the
region is true whatever the rule does, even if it keeps state or is no order.

>>> from cegis.logic.formula import var
>>> from cegis.solvers.table import Table
>>> query, table = Query(("a", "b", "c"), anchor=0b111), Table(("a", "b", "c"))
>>> best = best_point(Hamming(), query, table, ~var("a") & ~var("b"), Random(0))
>>> f"{best.point:03b}", table.bits(best.empty()).bit_count()
('001', 4)
"""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

from cegis.core.rules.builtin import L1, AnyMismatch, Hamming, Proximity, RandomMismatch, Smallest
from cegis.core.rules.distances import Metric
from cegis.core.rules.history_rules import TiedRule
from cegis.core.rules.rule import Query, Rule, admitted_region, better_region, certified_region
from cegis.logic.formula import TRUE, Formula
from cegis.runtime.errors import InputError
from cegis.solvers.engine import Engine


class Best(NamedTuple):
    point: int | None  # None if no point is admitted
    # The admitted points that beat it, or else all that are admitted. Few callers need them built.
    empty: Callable[[], Formula]


def best_point(rule: Rule, query: Query, engine: Engine, among: Formula, rng: Random) -> Best:
    """An admitted point of `among` that no other beats."""
    admitted = admitted_region(rule, query)
    # Exact types only: a subclass may have changed the regions that these shortcuts assume.
    if type(rule) is Smallest or (type(rule) is Proximity and rule.ties == "smallest"):
        point = engine.first(among, admitted)
    elif isinstance(rule, Hamming) and type(rule) in (Hamming, L1):
        point = _nearest(rule, query, engine, among & admitted, rng)
    elif type(rule) in (Proximity, RandomMismatch):
        point = engine.draw(among, admitted, rng=rng)
    elif type(rule) is AnyMismatch:
        point = engine.find(among)
    else:
        point, better = descend(rule, query, engine, among & admitted, rng)
        return Best(point, lambda: admitted & better)
    return Best(point, partial(certified_region, rule, query, point))


def _nearest(
    rule: Hamming, query: Query, engine: Engine, among: Formula, rng: Random
) -> int | None:
    ties = rng if rule.ties == "random" else None
    if query.signature.is_bits:  # the engines count flipped bits by themselves
        weights = query.weight_list(rule.weights)
        return engine.nearest(among, anchor=query.anchor, weights=weights, rng=ties)
    return _bisect_distance(rule.metric(query), engine, among, ties)


def _bisect_distance(
    metric: Metric, engine: Engine, among: Formula, rng: Random | None
) -> int | None:
    if (point := engine.first(among)) is None:
        return None
    low, high = 0, metric.steps(point)
    while low < high:
        middle = (low + high) // 2
        point = engine.find(among, metric.within(middle))
        if point is None:
            low = middle + 1
        else:
            high = metric.steps(point)
    ball = metric.within(high)
    return engine.first(among, ball) if rng is None else engine.draw(among, ball, rng=rng)


def descend(
    rule: Rule, query: Query, engine: Engine, among: Formula, rng: Random
) -> tuple[int | None, Formula]:
    """The search that serves every rule: move to a better point until there is none.

    Random steps keep the chain short whatever the order, and are the same on every back end.
    """
    # Where ties go to the smallest, the smallest better point gains a whole rank at each step.
    is_ranked = isinstance(rule, TiedRule) and rule.ties == "smallest"
    choose = engine.first if is_ranked else partial(engine.scatter, rng=rng)
    visited: set[int] = set()
    best, better = None, TRUE
    step = choose(among)
    while step is not None:
        if step in visited:
            raise InputError(f"rule {rule.name}: better() has a cycle, so no point is best")
        visited.add(step)
        best, better = step, better_region(rule, query, step)
        step = choose(among, better)
    return best, better
