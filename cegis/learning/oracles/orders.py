"""A contrast rule's regions, listed point by point on a finite domain."""

from graphlib import CycleError, TopologicalSorter

from attrs import frozen

from cegis.core.rules.builtin import AnyMismatch, Hamming, RandomMismatch, Smallest
from cegis.core.rules.rule import Query, Rule, admitted_region, better_region, depends_on_history
from cegis.learning.concepts.domain import Domain, get_distance
from cegis.logic.points import ones_of
from cegis.runtime.errors import InputError
from cegis.solvers.table import Table


@frozen
class Ranking:
    admitted: int  # a set of points
    better: list[list[int]]  # for each point, the admitted ones that beat it


def rule_rankings(rule: Rule, domain: Domain, anchor: int = 0) -> dict[int | None, Ranking]:
    """One order for each radius that a query may name; None is unlimited."""
    if depends_on_history(rule):
        raise InputError(f"the rule {rule.name} reads the history, and a game needs a fixed rule")
    if domain.inputs is None:
        return {None: _grid_ranking(rule, domain)}
    table = Table(domain.inputs, rows=(int(name, 2) for name in domain.names))
    points = [table.point(index) for index in range(table.length)]
    plain = Query(domain.inputs, anchor)
    radii = sorted({rule.distance(plain, point) for point in points}) if rule.uses_radius else []
    orders = {}
    for radius in (None, *radii[:-1]):
        query = Query(domain.inputs, anchor, radius)
        admitted = table.bits(admitted_region(rule, query))
        better = [
            list(ones_of(admitted & table.bits(better_region(rule, query, point))))
            for point in points
        ]
        try:
            TopologicalSorter(dict(enumerate(better))).prepare()
        except CycleError:
            raise InputError(f"rule {rule.name}: better() has a cycle") from None
        orders[radius] = Ranking(admitted, better)
    return orders


def _grid_ranking(rule: Rule, domain: Domain) -> Ranking:
    """Rules speak of bits, so only the plain built-in ones carry over, with l1 as distance."""
    count = len(domain)
    ranks: list[tuple[float, int]]
    if type(rule) in (AnyMismatch, RandomMismatch):
        ranks = [(0, 0)] * count
    elif type(rule) is Smallest:
        ranks = [(0, index) for index in range(count)]
    elif type(rule) is Hamming and rule.weights is None:
        l1, origin = get_distance("l1"), (0,) * len(domain.points[0])
        ordered = rule.ties == "smallest"
        ranks = [(l1(point, origin), i if ordered else 0) for i, point in enumerate(domain.points)]
    else:
        raise InputError(f"the rule {rule.name} needs a class whose points are bit strings")
    better = [[other for other in range(count) if ranks[other] < rank] for rank in ranks]
    return Ranking((1 << count) - 1, better)
