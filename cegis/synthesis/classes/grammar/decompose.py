"""Top-down search that follows the function's own structure. Fast, but it proves nothing.

A goal is split into two simpler ones under one of the grammar's gates, or passed down through a
gate of one child. Choices are taken in order of the size that their inputs alone would force.
"""

import math
from typing import NamedTuple

from cegis.logic.trampoline import Steps, run
from cegis.synthesis.classes.grammar.bank import Bank
from cegis.synthesis.classes.grammar.bounds import Bounds
from cegis.synthesis.classes.grammar.gadgets import MUX, NOT, XNOR, XOR, Gadgets
from cegis.synthesis.classes.grammar.productions import Node, Production
from cegis.synthesis.classes.grammar.space import Goal, Space
from cegis.synthesis.classes.grammar.splits import DISJOINT, WEAK, Split, Splitter
from cegis.synthesis.minimize.effort import Effort

_MAX_REMEMBERED_BITS = 1 << 29  # 64 MB, for each of several memories
_NO_TRAIL: frozenset[tuple[int, bool]] = frozenset()


class Subgoal(NamedTuple):
    """A goal that depends on the inputs of `mask` alone."""

    goal: Goal
    mask: int

    def negated(self) -> "Subgoal":
        return Subgoal((self.goal[1], self.goal[0]), self.mask)


class Shared:
    """What searches of every width have in common."""

    def __init__(self, space: Space, bank: Bank, bounds: Bounds, gadgets: Gadgets) -> None:
        self.space, self.bank, self.bounds, self.gadgets = space, bank, bounds, gadgets
        self._splitters: dict[tuple[Goal, bool], Splitter] = {}

    def splitter(self, target: Subgoal, is_xor: bool) -> Splitter:
        splitter = self._splitters.get((target.goal, is_xor))
        if splitter is None:
            if len(self._splitters) * (4 * self.space.length + 8000) > _MAX_REMEMBERED_BITS:
                self._splitters.clear()
            splitter = Splitter(self.space, target.goal, target.mask, is_xor=is_xor)
            self._splitters[target.goal, is_xor] = splitter
        return splitter

    def narrowed(self, head: int, goal: Goal, allowed: int) -> Subgoal | None:
        """The goal without the inputs that it can spare, dearest first."""
        space, mask = self.space, self.space.essential(*goal)
        if mask & ~allowed:
            return None
        ones, zeros = (space.spread(points, space.mask & ~allowed) for points in goal)
        if ones & zeros:
            return None
        spare = [1 << index for index in space.axes if (allowed & ~mask) >> index & 1]
        for bit in sorted(spare, key=lambda bit: -self.bounds[bit][head]):
            wider = space.spread(ones, bit), space.spread(zeros, bit)
            if wider[0] & wider[1]:
                mask |= bit
            else:
                ones, zeros = wider
        return Subgoal((ones, zeros), mask)


class Decomposer:
    """Tries the tiers of splits up to `width`. Unless `eager`, it goes on to look for smaller."""

    def __init__(self, shared: Shared, width: int, *, eager: bool) -> None:
        self._shared, self._width, self._eager = shared, width, eager
        # The best derivation, or else None and the size up to which none was found.
        self._memory: dict[object, tuple[Node | None, float]] = {}
        self._active: set[tuple[int, Goal]] = set()
        self._effort: Effort

    def solve(self, head: int, goal: Goal, limit: float, effort: Effort) -> Node | None:
        space = self._shared.space
        if len(self._memory) * (2 * space.length + 2000) > _MAX_REMEMBERED_BITS:
            self._memory.clear()
        self._effort, self._active = effort, set()
        return run(self._solve(head, goal, space.mask, limit))

    def _solve(self, head: int, goal: Goal, allowed: int, limit: float) -> Steps[Node | None]:
        shared = self._shared
        self._effort.spend((5 + 2 * len(shared.space.axes)) * shared.space.step)
        target = shared.narrowed(head, goal, allowed)
        if target is None or (head, target.goal) in self._active:
            return None
        floor = shared.bounds[target.mask][head]
        if floor > limit or floor == math.inf:
            return None
        best = shared.bank.find(head, *goal, limit, shared.space.essential(*goal))
        if best:
            return best
        self._active.add((head, target.goal))
        for tier in range(self._width + 1):
            if node := (yield self._derive(head, target, tier, limit, _NO_TRAIL)):
                best, limit = node, node.size - 1
                if self._eager:
                    break
        self._active.remove((head, target.goal))
        return best

    def _derive(
        self,
        head: int,
        target: Subgoal,
        tier: int,
        limit: float,
        trail: frozenset[tuple[int, bool]],
    ) -> Steps[Node | None]:
        """`trail` holds the nonterminals and polarities that this target must not return to."""
        shared, key = self._shared, (head, target.goal, tier, trail)
        space, floors = shared.space, shared.bounds[target.mask]
        best, tried = self._memory.get(key, (None, 0))
        if best or tried >= limit or floors[head] > limit:
            return best if best and best.size <= limit else None
        self._effort.spend(15 * space.step)
        given = limit
        if tier == DISJOINT and (best := self._at_hand(head, target, limit)):
            limit = 0 if best.size <= shared.bank.depth[head] else best.size - 1
        options = self._options(head, target, tier, limit)
        for estimate, _, gadget, split in options:
            if estimate > limit or (best and self._eager):
                break
            if gadget.table == MUX:
                node = yield self._by_cases(gadget, target, limit)
            elif split is not None:
                node = yield self._by_split(gadget, target, split, limit)
            else:
                child, inner = gadget.holes[0], target.negated() if gadget.table == NOT else target
                further = _NO_TRAIL
                if child == head or space.productions.below[child] >> head & 1:
                    further = trail | {(head, target.goal[0] < target.goal[1])}
                if (child, inner.goal[0] < inner.goal[1]) in further:
                    continue
                room = _share(limit - gadget.cost, gadget.weights[0])
                node = yield self._derive(child, inner, tier, room, further)
                node = node and space.node(gadget, (node,))
            if node:
                best, limit = node, node.size - 1
        self._memory[key] = best, given
        return best

    def _at_hand(self, head: int, target: Subgoal, limit: float) -> Node | None:
        space, bank, (ones, zeros) = self._shared.space, self._shared.bank, target.goal
        if node := bank.find(head, ones, zeros, limit, target.mask):
            return node
        for production in space.usable[head]:
            if not production.holes and bank.depth[head] < production.cost <= limit:
                node = space.node(production, ())
                if node.bits & (ones | zeros) == ones:
                    return node
        return None

    def _options(
        self, head: int, target: Subgoal, tier: int, limit: float
    ) -> list[tuple[float, float, Production, Split | None]]:
        shared, bounds = self._shared, self._shared.bounds
        options: list[tuple[float, float, Production, Split | None]] = []
        if not limit:
            return options
        for gadget in shared.gadgets[head]:
            if len(gadget.holes) == 1:
                size = gadget.cost + gadget.weights[0] * bounds[target.mask][gadget.holes[0]]
                options.append((size, math.inf, gadget, None))
            elif gadget.table == MUX:
                if tier == WEAK or (tier == DISJOINT and target.mask.bit_count() == 1):
                    options.append((bounds[target.mask][head], -1, gadget, None))
            elif target.mask.bit_count() > 1:
                (first, second), (a, b) = gadget.holes, gadget.weights
                splits = self._splitter(gadget, target).splits(tier, self._effort)
                self._effort.spend(len(splits) // 2)
                for split in splits:
                    left, right = split.left, split.right
                    if tier == DISJOINT and left > right and gadget.is_symmetric:
                        continue
                    size = gadget.cost + a * bounds[left][first] + b * bounds[right][second]
                    imbalance = abs(left.bit_count() - right.bit_count())
                    options.append((size, imbalance, gadget, split))
        options = [option for option in options if option[0] <= limit and option[0] < math.inf]
        return sorted(options, key=lambda option: option[:2])

    def _splitter(self, gadget: Production, target: Subgoal) -> Splitter:
        """An OR is an AND for the negated goal."""
        assert gadget.table is not None
        is_xor = gadget.table in (XOR, XNOR)
        flipped = target.goal[0] < target.goal[1] if is_xor else gadget.table.bit_count() == 3
        return self._shared.splitter(target.negated() if flipped else target, is_xor)

    def _by_split(
        self, gadget: Production, target: Subgoal, split: Split, limit: float
    ) -> Steps[Node | None]:
        space, (first, second), (a, b) = self._shared.space, gadget.holes, gadget.weights
        reserved = gadget.cost + b * self._shared.bounds[0 if split.goal else split.right][second]
        goals = self._splitter(gadget, target).left_goals(split, self._effort)
        if _negates_left(gadget, target):
            goals = [(zeros, ones) for ones, zeros in goals]
        best = None
        for goal in goals:
            left = yield self._solve(first, goal, split.left, _share(limit - reserved, a))
            if left and (rest := space.residual(gadget, [left.bits], 1, target.goal)):
                room = _share(limit - gadget.cost - a * left.size, b)
                if right := (yield self._solve(second, rest, split.right, room)):
                    best = space.node(gadget, (left, right))
                    limit = best.size - 1
                    if self._eager:
                        break
        return best

    def _by_cases(self, mux: Production, target: Subgoal, limit: float) -> Steps[Node | None]:
        space, best = self._shared.space, None
        halves = self._shared.splitter(target, False).halves(self._effort)
        for index, low, high in halves:
            literal = space.columns[index], space.axes[index][1]
            for goals in ((literal, high, low), (literal[::-1], low, high)):
                children: list[Node] = []
                for hole, goal in zip(mux.holes, goals, strict=True):
                    room = limit - mux.cost - sum(child.size for child in children)
                    allowed = target.mask ^ 1 << index if children else 1 << index
                    if not (child := (yield self._solve(hole, goal, allowed, room))):
                        break
                    children.append(child)
                else:
                    best = space.node(mux, children)
                    if self._eager:
                        return best
                    limit = best.size - 1
        return best


def _negates_left(gadget: Production, target: Subgoal) -> bool:
    """Whether the first child is the negation of the g that `_splitter` speaks of."""
    if gadget.table in (XOR, XNOR):
        return (target.goal[0] < target.goal[1]) != (gadget.table == XNOR)
    return gadget.table in (0b0001, 0b0100, 0b1110, 0b1011)


def _share(room: float, copies: int) -> float:
    return room if room == math.inf else room // copies
