"""Linear algebra over GF(2), for grammars that nest XOR freely.

Every production is affine in each child, so applying them to bases of the children's affine hulls
gives a basis of the nonterminal's own. A goal outside the start's hull is impossible. Where a
nonterminal has an XOR of itself, all of its hull is derivable. Smaller derivations enter first.
"""

import heapq
import math
from collections.abc import Sequence
from itertools import count, product

from cegis.logic.points import ones_of
from cegis.synthesis.classes.grammar.gadgets import AND, OR, SAME, XNOR, XOR
from cegis.synthesis.classes.grammar.productions import Node, Production
from cegis.synthesis.classes.grammar.space import Goal, Space
from cegis.synthesis.minimize.effort import Effort, TooLarge

_MAX_QUEUED = 1_000_000  # some 200 MB


class _Echelon:
    """Independent vectors, each with the mask of the given ones that it is the sum of."""

    def __init__(self) -> None:
        self._rows: dict[int, tuple[int, int]] = {}

    def reduce(self, vector: int, sources: int = 0) -> tuple[int, int]:
        while row := self._rows.get(vector.bit_length()):
            vector, sources = vector ^ row[0], sources ^ row[1]
        return vector, sources

    def add(self, vector: int, sources: int = 0) -> bool:
        vector, sources = self.reduce(vector, sources)
        if vector:
            self._rows[vector.bit_length()] = vector, sources
        return bool(vector)


class Span:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._bases: list[list[Node]] = [[] for _ in space.usable]
        self._echelons = [_Echelon() for _ in space.usable]
        self._queued: list[dict[int, int]] = [{} for _ in space.usable]  # least size, by table
        self._users: list[list[tuple[int, Production, int]]] = [[] for _ in space.usable]
        self._queue: list[tuple[int, int, int, Production, tuple[Node, ...]]] = []
        self._order = count()
        for head in space.productions.reached:
            for production in space.usable[head]:
                if production.table == OR and _is_implied(head, production, space.usable[head]):
                    continue
                if not production.holes:
                    heapq.heappush(
                        self._queue, (production.cost, next(self._order), head, production, ())
                    )
                for place, hole in enumerate(production.distinct_holes):
                    self._users[hole].append((head, production, place))
        self._adder = self._find_adder()

    @property
    def is_constructive(self) -> bool:
        return self._adder is not None

    def solve(self, goal: Goal, effort: Effort, largest_part: float = math.inf) -> Node | None:
        """A sum of basis elements of at most that size. None is a proof that nothing fits."""
        head, care = self._adder[0] if self._adder else 0, goal[0] | goal[1]
        basis, masked, wanted = self._bases[head], _Echelon(), goal[0] << 1 | 1
        for index in count():
            while index == len(basis) and self._queue and self._queue[0][0] <= largest_part:
                self._advance(effort)
            if index == len(basis) or basis[index].size > largest_part:
                break
            effort.spend((2 + index // 8) * self._space.step)
            # The extra 1 makes sums have an odd number of terms, which keeps them in the hull.
            if masked.add((basis[index].bits & care) << 1 | 1, 1 << index):
                rest, sources = masked.reduce(wanted)
                if not rest:
                    return self._sum([basis[source] for source in ones_of(sources)])
        if largest_part < math.inf:
            raise TooLarge
        return None

    def _find_adder(self) -> tuple[int, Production, list[Production]] | None:
        """A nonterminal with an XOR of itself that the start merely renames, and the renamings."""
        head, path = 0, list[Production]()
        while True:
            alternatives = self._space.usable[head]
            for production in alternatives:
                if production.holes == (head, head) and production.table in (XOR, XNOR):
                    return head, production, path
            if len(alternatives) != 1 or alternatives[0].cost:
                return None
            head, path = alternatives[0].holes[0], [alternatives[0], *path]

    def _sum(self, nodes: list[Node]) -> Node:
        if self._adder is None:
            raise TooLarge
        _, xor, path = self._adder
        if xor.table == XOR and len(nodes) > 1:
            nodes = [node for node in nodes if node.bits]
        while len(nodes) > 1:
            nodes = [*nodes[2:], self._space.node(xor, nodes[:2])]
        for production in path:
            nodes = [self._space.node(production, nodes)]
        return nodes[0]

    def _advance(self, effort: Effort) -> None:
        """Take the smallest derivation in the queue. Effort is spent before anything changes."""
        space, (_, _, head, production, children) = self._space, self._queue[0]
        node, users, work = space.node(production, children), self._users[head], 0
        if is_new := self._echelons[head].reduce(node.bits << 1 | 1)[0]:
            work = sum(math.prod(map(len, self._partners(node, each, at))) for _, each, at in users)
        if len(self._queue) + work > _MAX_QUEUED:
            raise TooLarge
        effort.spend(5 * space.step + work // 2)
        heapq.heappop(self._queue)
        if is_new:
            self._echelons[head].add(node.bits << 1 | 1)
            self._bases[head].append(node)
            for user, outer, place in users:
                self._enqueue(user, outer, self._partners(node, outer, place))

    def _partners(self, node: Node, production: Production, place: int) -> list[list[Node]]:
        lists = [
            [node] if at == place else self._bases[hole] for at, hole in enumerate(production.holes)
        ]
        if production.is_symmetric and production.table in (XOR, XNOR):
            lists[1] = lists[1][:1]  # sums with one fixed element give the whole hull
        return lists

    def _enqueue(self, head: int, production: Production, lists: list[list[Node]]) -> None:
        function, queued = self._space.function(production), self._queued[head]
        tables = product(*([node.bits for node in nodes] for nodes in lists))
        sizes = product(*([node.size for node in nodes] for nodes in lists))
        for parts, args, size in zip(product(*lists), tables, map(sum, sizes), strict=True):
            size += production.cost
            if self._space.step == 1:  # larger tables would cost too much to keep
                if queued.get(table := function(*args), math.inf) <= size:
                    continue
                queued[table] = size
            heapq.heappush(self._queue, (size, next(self._order), head, production, parts))


def _is_implied(head: int, production: Production, alternatives: Sequence[Production]) -> bool:
    """An OR is an AND plus its children. It adds nothing where all of those can be summed."""
    shapes = {(other.holes, other.table) for other in alternatives}
    needed = {(production.holes, AND), ((head, head), XOR)}
    needed |= {((hole,), SAME) for hole in production.holes if hole != head}
    return len(production.holes) == 2 and needed <= shapes
