"""The result of a decision table under each hit policy, given where each rule matches."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cegis.formats.dmn.cases import Cases, check_values, chosen, only
from cegis.formats.dmn.tables import Table
from cegis.formats.feel.operations import applied
from cegis.formats.feel.terms import NULL, Apply, Constant, Term, number
from cegis.formats.tables.rule_table import RuleTable
from cegis.logic.boxes import box_formula
from cegis.logic.formula import FALSE, TRUE, Formula, any_of
from cegis.solvers.diagram import Space
from cegis.solvers.sat_space import on_some_space

Collected = tuple[Term, ...]
Ranks = dict[Term, int]  # an order of results that two models share


def result_of(
    table: Table,
    rules: RuleTable,
    matches: Sequence[Formula],
    value: Callable[[Term], Cases],
    ranks: Ranks,
) -> Cases:
    """`rules` is the table by itself. Where rules overlap that may not, engines give null."""
    order = list(table.order or range(len(table.rules)))
    unmatched = table.result(len(table.rules)) if table.has_defaults else _nothing(table.policy)
    if table.hit != "all":
        clash = _clash(table, matches) if rules.conflicts(1) else FALSE
        branches, left = [(clash, only(NULL))], ~clash
        for index in order:
            branches.append((left & matches[index], value(table.result(index))))
            left &= ~matches[index]
        return chosen([*branches, (left, value(unmatched))])
    if table.policy == "COLLECT":  # its list has no order of its own
        for index in order:
            ranks.setdefault(table.result(index), len(ranks))
        order.sort(key=lambda index: ranks[table.result(index)])

    def collect(space: Space) -> list[tuple[Collected, Formula]]:
        return list(_collected(table, rules, matches, order, space))

    found = on_some_space(rules.signature.bits, collect, boxes=len(order))
    return chosen(
        (where, value(_aggregate(table.policy, hits) if hits else unmatched))
        for hits, where in found
    )


def _nothing(policy: str) -> Term:
    if policy in ("COLLECT", "RULE ORDER", "OUTPUT ORDER"):
        return Apply("list", ())
    return number(0) if policy == "COLLECT COUNT" else NULL


def _clash(table: Table, matches: Sequence[Formula]) -> Formula:
    groups: dict[object, list[Formula]] = {}  # of the rules that may overlap
    for index, where in enumerate(matches):
        key = index if table.policy == "UNIQUE" else table.result(index)
        groups.setdefault(key, []).append(where)
    earlier, clashes = FALSE, []
    for where in map(any_of, groups.values()):
        clashes.append(earlier & where)
        earlier |= where
    return any_of(clashes)


def _aggregate(policy: str, hits: Collected) -> Term:
    function = policy.partition("COLLECT ")[2].lower().replace("count", "sum")
    listed = Apply("list", hits)
    return Apply("call", (listed,), (function,)) if function else listed


def _with_hit(policy: str, hits: Collected, result: Term) -> Collected:
    """Constants are aggregated at once, so that different rules with one sum are one case."""
    hits = (*hits, number(1) if policy == "COLLECT COUNT" else result)
    whole = _aggregate(policy, hits)
    if isinstance(whole, Apply) and whole.op == "call":
        total = applied(whole.op, whole.args, whole.labels)
        return (total,) if isinstance(total, Constant) else hits
    return hits


def _collected(
    table: Table, rules: RuleTable, matches: Sequence[Formula], order: Sequence[int], space: Space
) -> Iterator[tuple[Collected, Formula]]:
    """Adds one rule at a time. The table's own fields tell which rules can match together."""
    signature = rules.signature
    boxes = {row.number - 1: row.box for row in rules.rows}
    possible = space.bits(signature.valid, box_formula(signature, rules.domain))
    states: dict[Collected, tuple[Formula, Any]] = {(): (TRUE, possible)}
    for index in order:
        held = space.bits(box_formula(signature, boxes[index]))
        following: dict[Collected, tuple[Formula, Any]] = {}
        for hits, (where, points) in states.items():
            inside = points & held
            outside = points ^ inside
            if outside:
                _add(following, hits, where & ~matches[index] if inside else where, outside)
            if inside:
                more = _with_hit(table.policy, hits, table.result(index))
                _add(following, more, where & matches[index] if outside else where, inside)
        check_values(len(following))
        states = following
    return ((hits, where) for hits, (where, _) in states.items())


def _add(
    states: dict[Collected, tuple[Formula, Any]], hits: Collected, where: Formula, points: Any
) -> None:
    if hits in states:
        where, points = states[hits][0] | where, states[hits][1] | points
    states[hits] = where, points
