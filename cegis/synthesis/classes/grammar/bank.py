"""Enumerate bottom-up a smallest derivation of each function, for each nonterminal, by size.

Derivations with the same truth table are kept once: observational equivalence, as in TRANSIT (Udupa
et al., PLDI 2013). Up to its depth the bank is complete, so a miss there is a proof.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, product

from cegis.logic.points import ones_of
from cegis.logic.trampoline import Steps, run
from cegis.synthesis.classes.grammar.productions import Node, Production
from cegis.synthesis.classes.grammar.space import Space
from cegis.synthesis.minimize.effort import Effort, TooLarge

_MAX_BYTES = 400 << 20  # a few banks are alive at once, within 2 GB
_NODE_BYTES = 300  # a node and its places in the indexes, without its table
_PAIRS_A_STEP = 4  # combining two tables takes a quarter of a microsecond


class Bank:
    """Holds every function that a nonterminal derives in at most `depth[nonterminal]` nodes."""

    def __init__(
        self, space: Space, alternatives: Sequence[Sequence[Production]] | None = None
    ) -> None:
        """With `alternatives`, those are searched instead of the grammar's."""
        self._space, self._alternatives = space, alternatives or space.usable
        self._smallest, self._largest = space.productions.smallest, space.productions.largest
        if alternatives is not None:
            self._smallest, self._largest = [1] * len(alternatives), [math.inf] * len(alternatives)
        self.depth: list[float] = [size - 1 for size in self._smallest]
        # For each nonterminal, its derivations: by size, by size and inputs, and by truth table.
        self.levels: list[dict[int, list[Node]]] = [{} for _ in self._alternatives]
        self.groups: list[dict[int, dict[int, list[Node]]]] = [{} for _ in self._alternatives]
        self.known: list[dict[int, Node]] = [{} for _ in self._alternatives]
        self._room = _MAX_BYTES // (_NODE_BYTES + space.length // 7)

    def find(self, head: int, ones: int, zeros: int, limit: float, needed: int = 0) -> Node | None:
        """A smallest derivation held that meets the goal, which takes the inputs `needed`."""
        care = ones | zeros
        if care == self._space.full:
            node = self.known[head].get(ones)
            return node if node and node.size <= limit else None
        for size, groups in self.groups[head].items():
            if size > limit:
                break
            for mask, nodes in groups.items():
                if mask & needed == needed:
                    for node in nodes:
                        if node.bits & care == ones:
                            return node
        return None

    def grow(self, head: int, size: float, effort: Effort) -> None:
        if self.depth[head] < size:
            run(self._grow(head, size, effort))

    def grow_all(self, heads: Sequence[int], effort: Effort) -> None:
        """Deepen evenly, for as long as the effort lasts."""
        with suppress(TooLarge):
            for excess in count():
                if self.is_closed(heads[0]):
                    return
                for head in reversed(heads):
                    effort.spend(1)
                    self.grow(head, self._smallest[head] + excess, effort)

    def close_in(self, head: int, ones: int, zeros: int, effort: Effort) -> Node | None:
        """Deepen until the goal is met, or until no larger derivation can give a new function."""
        heads = [head, *ones_of(self._space.productions.below[head])]
        for size in count(1):
            for other in heads:
                self.grow(other, size, effort)
            effort.spend(len(heads) + len(self.known[head]) // 16)
            node = self.find(head, ones, zeros, size)
            if node or self.is_closed(head):
                break
        return node or self.find(head, ones, zeros, math.inf)

    def is_closed(self, head: int) -> bool:
        """Whether every production has been applied to all that is held, below this nonterminal."""
        tops = [next(reversed(levels), 0) for levels in self.levels]
        return all(
            production.cost + sum(tops[hole] for hole in production.holes) <= self.depth[other]
            for other in (head, *ones_of(self._space.productions.below[head]))
            for production in self._alternatives[other]
        )

    def _grow(self, head: int, size: float, effort: Effort) -> Steps[None]:
        while self.depth[head] < size:
            level = int(self.depth[head]) + 1
            for production in self._alternatives[head]:
                least = production.cost + sum(self._smallest[hole] for hole in production.holes)
                spare = level - least
                for hole in production.holes:
                    if self.depth[hole] < self._smallest[hole] + spare:
                        yield self._grow(hole, self._smallest[hole] + spare, effort)
            self._build(head, level, effort)
            self.depth[head] = level if level < self._largest[head] else math.inf

    def _build(self, head: int, size: int, effort: Effort) -> None:
        jobs = [
            (each, lists)
            for each in self._alternatives[head]
            for lists in self._children(each, size, effort)
        ]
        work = sum(math.prod(map(len, lists)) for _, lists in jobs) * self._space.step
        if work > effort.left * _PAIRS_A_STEP:
            raise TooLarge  # before any of it is wasted
        known, fresh = self.known[head], dict[int, Node]()
        for production, lists in jobs:
            function, own = self._space.function(production), production.inputs
            if len(lists) == 2 and production.table is not None:
                cost = 1 + len(lists[1]) * self._space.step // _PAIRS_A_STEP
                for a in lists[0]:
                    self._charge(effort, cost, fresh)
                    left = a.bits
                    for b in lists[1]:
                        if (table := function(left, b.bits)) not in known and table not in fresh:
                            fresh[table] = Node(
                                table, size, a.inputs | b.inputs, production, (a, b)
                            )
                continue
            for turn, children in enumerate(product(*lists)):
                if not turn % 16:
                    self._charge(effort, (8 if production.table else 64) * self._space.step, fresh)
                table = function(*[child.bits for child in children])
                if table not in known and table not in fresh:
                    mask = own
                    for child in children:
                        mask |= child.inputs
                    fresh[table] = Node(table, size, mask, production, children)
        if fresh:
            groups: dict[int, list[Node]] = {}
            for node in fresh.values():
                groups.setdefault(node.inputs, []).append(node)
            known.update(fresh)
            self.levels[head][size], self.groups[head][size] = list(fresh.values()), groups
            self._room -= len(fresh)
            effort.left -= len(fresh)

    def _charge(self, effort: Effort, steps: int, fresh: dict[int, Node]) -> None:
        effort.budget.check()
        effort.left -= steps
        if len(fresh) > self._room:
            self._room = 0
            raise TooLarge

    def _children(
        self, production: Production, size: int, effort: Effort
    ) -> Iterator[list[list[Node]]]:
        """Each way to share the size among the children, as the level of each."""
        partial: list[tuple[int, list[list[Node]]]] = [(size - production.cost, [])]
        for hole in production.holes[:-1]:
            effort.spend(len(partial) * len(self.levels[hole]) // 2)
            partial = [
                (left - taken, [*lists, nodes])
                for left, lists in partial
                for taken, nodes in self.levels[hole].items()
                if taken < left
            ]
        final = self.levels[production.holes[-1]] if production.holes else {}
        for left, lists in partial:
            if not production.holes:
                if not left:
                    yield []
            elif left in final and not (production.is_symmetric and lists[0][0].size > left):
                yield [*lists, final[left]]
