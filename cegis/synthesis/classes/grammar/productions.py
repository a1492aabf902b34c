"""A grammar as the searches use it: numbered Boolean nonterminals and flat productions."""

import heapq
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, starmap

from attrs import define, frozen

from cegis.logic.bitsets import cube_columns, evaluate
from cegis.logic.formula import Formula, support
from cegis.logic.grammar import Grammar
from cegis.logic.points import ones_of
from cegis.logic.terms import Term, fill, holes, tree_count
from cegis.logic.trampoline import Steps, run
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.synthesis.classes.grammar.numeric import BooleanPatterns, hole_name

_MAX_TABULATED_HOLES = 6  # its table then fits 64 bits


@frozen(eq=False)
class Production:
    """One alternative. Its children, one for each of `holes`, are derived from those."""

    holes: tuple[int, ...]
    cost: int  # nodes of the pattern itself
    pattern: Term
    uses: tuple[int, ...]  # the child at each nonterminal of the pattern
    # Where it depends on its children alone: bit i is its value when child j is bit j of i.
    table: int | None
    formula: Formula | None = None  # otherwise, over `hole_name`s and inputs
    inputs: int = 0  # bit i: the formula depends on input i

    @cached_property
    def is_symmetric(self) -> bool:
        if self.table is None or len(self.holes) != 2 or self.holes[0] != self.holes[1]:
            return False
        return self.table >> 1 & 1 == self.table >> 2 & 1

    @property
    def distinct_holes(self) -> tuple[int, ...]:
        """Without the second of two children that could swap."""
        return self.holes[:1] if self.is_symmetric else self.holes

    @cached_property
    def weights(self) -> tuple[int, ...]:
        return tuple(map(self.uses.count, range(len(self.holes))))

    def filled(self, children: Sequence[Term]) -> Term:
        return fill(self.pattern, [children[use] for use in self.uses])


@define(eq=False, weakref_slot=False)  # never changed, but a frozen class is slower to build
class Node:
    """A derivation, evaluated in some `Space`."""

    bits: int  # its truth table
    size: int
    inputs: int  # the mask of those that it mentions
    production: Production
    children: tuple["Node", ...]


def term_of_node(root: Node) -> Term:
    terms: dict[int, Term] = {}

    def build(node: Node) -> Steps[Term]:
        if not node.children:
            return node.production.pattern
        if id(node) not in terms:
            parts = []
            for child in node.children:
                parts.append((yield build(child)))
            terms[id(node)] = node.production.filled(parts)
        return terms[id(node)]

    return run(build(root))


class Productions:
    """Nonterminal 0 is the start. Every production can be completed; unit ones form no cycle."""

    def __init__(
        self, grammar: Grammar, inputs: Sequence[str], budget: Budget = UNLIMITED, reach: int = 0
    ) -> None:
        patterns = BooleanPatterns(grammar, budget, reach)
        self.inputs, self.is_whole, self.names = tuple(inputs), patterns.is_whole, list(patterns.of)
        self._index_of = {name: index for index, name in enumerate(inputs)}
        self._number = {name: number for number, name in enumerate(self.names)}
        self.of = [_cheapest(starmap(self._production, pairs)) for pairs in patterns.of.values()]
        self.smallest = self._smallest()
        self.of = [
            [
                production
                for production in alternatives
                if all(self.smallest[h] < math.inf for h in production.holes)
            ]
            for alternatives in self.of
        ]
        self._merge_unit_cycles()
        self.below = _reachable(
            [
                [h for production in alternatives for h in production.holes]
                for alternatives in self.of
            ]
        )
        self.reached = sorted({0, *ones_of(self.below[0])})
        self.largest = self._largest()

    def mask_of(self, inputs: Iterable[str]) -> int:
        return sum(1 << self._index_of[name] for name in inputs)

    def is_recursive(self, nonterminal: int) -> bool:
        return bool(self.below[nonterminal] >> nonterminal & 1)

    def _production(self, pattern: Term, formula: Formula) -> Production:
        children = tuple(self._number[hole.data] for hole in holes(pattern))
        names = [hole_name(index) for index in range(len(children))]
        inputs = self.mask_of(support(formula).difference(names))
        cost, uses = tree_count(pattern) - len(children), tuple(range(len(children)))
        table = None
        if not inputs and len(children) <= _MAX_TABULATED_HOLES:
            columns = dict(zip(reversed(names), cube_columns(len(names)), strict=True))
            (table,) = evaluate([formula], columns, (1 << (1 << len(names))) - 1)
        return Production(children, cost, pattern, uses, table, formula, inputs)

    def _smallest(self) -> list[float]:
        """The size of each nonterminal's smallest derivation, by Knuth's form of Dijkstra."""
        sizes = [math.inf] * len(self.of)
        users: list[list[tuple[int, Production]]] = [[] for _ in self.of]
        queue: list[tuple[float, int]] = []
        for head, alternatives in enumerate(self.of):
            for production in alternatives:
                for hole in set(production.holes):
                    users[hole].append((head, production))
                if not production.holes:
                    heapq.heappush(queue, (production.cost, head))
        while queue:
            size, done = heapq.heappop(queue)
            if size < sizes[done]:
                sizes[done] = size
                for head, production in users[done]:
                    heapq.heappush(
                        queue, (production.cost + sum(sizes[h] for h in production.holes), head)
                    )
        return sizes

    def _merge_unit_cycles(self) -> None:
        units = _reachable(
            [[each.holes[0] for each in alternatives if not each.cost] for alternatives in self.of]
        )
        own = list(self.of)
        for head in range(len(own)):
            if units[head] >> head & 1:
                cycle = [other for other in ones_of(units[head]) if units[other] >> head & 1]
                alternatives = (production for other in cycle for production in own[other])
                self.of[head] = _cheapest(
                    each for each in alternatives if each.cost or each.holes[0] not in cycle
                )

    def _largest(self) -> list[float]:
        sizes = [math.inf] * len(self.of)
        for head in sorted(range(len(sizes)), key=lambda n: self.below[n].bit_count()):
            if not self.is_recursive(head):
                totals = (each.cost + sum(sizes[h] for h in each.holes) for each in self.of[head])
                sizes[head] = max(totals, default=0)
        return sizes


def _cheapest(alternatives: Iterable[Production]) -> list[Production]:
    """Of productions that do the same, one of least cost."""
    kept: dict[object, Production] = {}
    others = count()
    for production in sorted(alternatives, key=lambda production: production.cost):
        key = (production.holes, production.table) if production.table is not None else next(others)
        kept.setdefault(key, production)
    return list(kept.values())


def _reachable(edges: Sequence[Sequence[int]]) -> list[int]:
    """For each vertex, the mask of those that one or more edges lead to."""
    masks = [sum(1 << target for target in set(targets)) for targets in edges]
    order, changed = list(range(len(edges))), True
    while changed:
        changed = False
        order.reverse()  # grammars are written top-down or bottom-up: either takes a few sweeps
        for vertex in order:
            mask = masks[vertex]
            for target in edges[vertex]:
                mask |= masks[target]
            changed |= mask != masks[vertex]
            masks[vertex] = mask
    return masks
