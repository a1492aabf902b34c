"""Exhaustive top-down search, met by the bank.

At each production, all children but a largest one are taken from the bank. They fix what the last
must be, with don't-cares, and the search goes on there. So a bank of size s decides every size up
to 2s + 2.
"""

import math
from collections.abc import Iterator
from itertools import product

from cegis.logic.trampoline import Steps, run
from cegis.synthesis.classes.grammar.bank import Bank
from cegis.synthesis.classes.grammar.bounds import Bounds
from cegis.synthesis.classes.grammar.productions import Node, Production
from cegis.synthesis.classes.grammar.space import Goal, Space
from cegis.synthesis.minimize.effort import Effort

_MAX_REMEMBERED_BITS = 1 << 30  # 128 MB


class Exact:
    def __init__(self, space: Space, bank: Bank, bounds: Bounds) -> None:
        self._space, self._bank, self._bounds = space, bank, bounds
        self._largest = space.productions.largest
        self._failed: dict[tuple[int, Goal], float] = {}  # the size up to which there is nothing

    def floor(self, head: int, goal: Goal) -> float:
        """What is proved so far: no smaller derivation meets the goal."""
        floor = self._bounds[self._space.essential(*goal)][head]
        return max(floor, self._failed.get((head, goal), 0) + 1)

    def within(self, head: int, goal: Goal, limit: int, effort: Effort) -> Node | None:
        """A derivation of at most that size. None is a proof."""
        if len(self._failed) * (self._space.length + 1000) > _MAX_REMEMBERED_BITS:
            self._failed.clear()
        if self.floor(head, goal) > limit:
            return None
        return run(self._search(head, goal, self._space.essential(*goal), limit, effort))

    def _search(
        self, head: int, goal: Goal, needed: int, limit: int, effort: Effort
    ) -> Steps[Node | None]:
        space, bank, bounds, failed = self._space, self._bank, self._bounds, self._failed
        effort.spend(10 * space.step)
        if node := bank.find(head, *goal, limit, needed):
            return node
        if bank.depth[head] < limit:
            for production in space.usable[head]:
                if not production.holes and bank.depth[head] < production.cost <= limit:
                    node = space.node(production, ())
                    if node.bits & (goal[0] | goal[1]) == goal[0]:
                        return node
                for place, last in enumerate(production.distinct_holes):
                    for room, rest, lists in self._siblings(
                        production, place, needed, limit, effort
                    ):
                        is_banked = bank.depth[last] >= room
                        for others in product(*lists):
                            effort.spend(space.step)
                            left = space.residual(
                                production, [other.bits for other in others], place, goal
                            )
                            if left is None or failed.get((last, left), 0) >= room:
                                continue
                            effort.spend(3 * space.step)
                            mask = space.essential(*left, rest)
                            if bounds[mask][last] > room:
                                continue
                            if is_banked:
                                effort.spend(3 * space.step)
                                node = bank.find(last, *left, room, mask)
                            else:
                                node = yield self._search(last, left, mask, room, effort)
                            if node:
                                return space.node(
                                    production, (*others[:place], node, *others[place:])
                                )
        failed[head, goal] = limit if limit < self._largest[head] else math.inf
        return None

    def _siblings(
        self, production: Production, place: int, needed: int, limit: int, effort: Effort
    ) -> Iterator[tuple[int, int, tuple[list[Node], ...]]]:
        """Choices for the other children, with the size and the inputs left for the largest."""
        bank, bounds, last = self._bank, self._bounds, production.holes[place]
        holes = production.holes[:place] + production.holes[place + 1 :]
        stack: list[tuple[int, int, int, tuple[list[Node], ...]]]
        stack = [(limit - production.cost, 0, needed & ~production.inputs, ())]
        while stack:
            room, biggest, rest, lists = stack.pop()
            if len(lists) == len(holes):
                if bounds[rest][last] <= room:
                    yield room, rest, lists
                continue
            hole, is_final = holes[len(lists)], len(lists) + 1 == len(holes)
            most = min(room // 2, room - biggest, self._largest[hole], self._largest[last])
            for size in range(1, int(most) + 1):
                bank.grow(hole, size, effort)
                groups = bank.groups[hole].get(size, {})
                effort.spend(1 + len(groups) // 4)
                for mask, nodes in groups.items():
                    if not is_final:
                        stack.append(
                            (room - size, max(biggest, size), rest & ~mask, (*lists, nodes))
                        )
                    elif bounds[rest & ~mask][last] <= room - size:
                        yield room - size, rest & ~mask, (*lists, nodes)
