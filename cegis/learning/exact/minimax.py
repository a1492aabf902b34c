"""Solve a learning game exactly, by asking "do d queries suffice?" for growing d.

>>> from cegis.learning import complexity, concept_class
>>> complexity(concept_class("thresholds", n=8), "mq").value
3
"""

from collections.abc import Iterable
from functools import reduce
from operator import and_

from cegis.learning.exact.game import Game, Move
from cegis.logic.trampoline import Steps, run
from cegis.runtime.budget import UNLIMITED, Budget, Stopped

_MAX_MEMORY_BITS = 1 << 32
_ENTRY_BITS = 800

# A reply is packed as legal << n | kept, so that one AND restricts both halves to a state.
_Packed = frozenset[int]


class Minimax:
    """Remembers, for each version space met, the bounds proved on its value."""

    def __init__(self, game: Game, budget: Budget = UNLIMITED) -> None:
        self.game, self.budget = game, budget
        self._count, self._all = len(game.concepts), game.concepts.everything
        self._lower: dict[int, int] = {}
        self._upper: dict[int, int] = {}
        self._capacity = _MAX_MEMORY_BITS // (self._count + _ENTRY_BITS)
        self._opening: set[_Packed] | None = None

    def bounds(self, space: int) -> tuple[int, int]:
        """What is proved so far. Every useful question removes at least one concept."""
        if self.game.is_over(space):
            return 0, 0
        return self._lower.get(space, 1), self._upper.get(space, space.bit_count() - 1)

    def value(self, space: int) -> int:
        while True:
            lower, upper = self.bounds(space)
            if lower >= upper:
                return upper
            self.suffices(space, lower)

    def best_move(self, space: int) -> Move:
        """A question that an optimal learner asks."""
        rest = self.value(space) - 1
        options = [(self.game.successors(space, m[1]), m) for m in self.game.moves(space)]
        options.sort(key=lambda option: max(map(int.bit_count, option[0]), default=0))
        return next(
            move
            for successors, move in options
            if space not in successors and all(self.suffices(s, rest) for s in successors)
        )

    def suffices(self, space: int, queries: int) -> bool:
        lower, upper = self.bounds(space)
        if not lower <= queries < upper:
            return queries >= upper
        if self._opening is None:
            self._opening = self._pack(self._all)
        return run(self._search(space, queries, self._opening))

    def _pack(self, space: int) -> set[_Packed]:
        game, shift = self.game, self._count
        return {
            frozenset(
                outcome.legal << shift | game.after(self._all, outcome)
                for outcome in outcomes
                if not outcome.reply.accepted
            )
            for _, outcomes in game.moves(space)
        }

    def _search(self, space: int, queries: int, inherited: Iterable[_Packed]) -> Steps[bool]:
        self.budget.check()
        if len(self._lower) + len(self._upper) > self._capacity:
            raise Stopped("memory limit reached")
        game, lower, everything = self.game, self._lower, self._all
        static = game.replies.is_static
        both = space << self._count | space
        moves = {
            frozenset([part for reply in move if (part := reply & both) > everything])
            for move in (inherited if static else self._pack(space))
        }
        # A reply that every concept may give makes its question useless from here on.
        moves = {move for move in moves if both not in move}
        if static and not game.epsilon and (floor := self._floor(space, moves)) > queries:
            lower[space] = floor
            return False
        for successors in self._promising(space, moves):
            if any(lower.get(successor, 0) >= queries for successor in successors):
                continue
            for successor in successors:
                least, most = self.bounds(successor)
                if most >= queries and (
                    least >= queries or not (yield self._search(successor, queries - 1, moves))
                ):
                    break
            else:
                self._upper[space] = queries
                return True
            # Fewer concepts are never harder, so a subset that needs too many settles it.
            if static and lower.get(successor, 0) > queries:
                break
        lower[space] = queries + 1
        return False

    def _promising(self, space: int, moves: set[_Packed]) -> list[list[int]]:
        """Each useful move's successors, largest first; the moves that split best come first."""
        everything = self._all
        distinct = {frozenset([reply & everything for reply in move]) for move in moves}
        options = [sorted(s, key=int.bit_count, reverse=True) for s in distinct if space not in s]
        options.sort(key=lambda successors: [s.bit_count() for s in successors[:2]])
        return options

    def _floor(self, space: int, moves: set[_Packed]) -> int:
        """A lower bound, from counting and from an oracle that stalls."""
        shift, everything, size = self._count, self._all, space.bit_count()
        # A tree of some depth has only so many ends; acceptance adds one to each node.
        branches = max(map(len, moves), default=1)
        floor, ends = 0, 1
        while ends < size and floor < size:
            floor, ends = floor + 1, ends * branches + self.game.is_cegis
        popular = [max(m, key=lambda r: (r >> shift).bit_count(), default=0) for m in moves]
        floor = max(floor, _stalling(space, {space ^ reply >> shift for reply in popular}))
        if not self.game.aware:
            # A blind learner keeps more, which counts if one target can give all these replies.
            vague = [max(m, key=lambda r: (r & everything).bit_count(), default=0) for m in moves]
            if reduce(and_, vague, -1) > everything:
                floor = max(floor, _stalling(space, {space & ~reply for reply in vague}))
        return floor


def _stalling(space: int, removals: set[int]) -> int:
    """The fewest questions that can leave one concept, if each removes one of these sets."""
    by_count, left = 0, space.bit_count()
    for count in sorted(map(int.bit_count, removals), reverse=True):
        if left > 1:
            by_count += 1
        left -= count
    # A question must be asked if it alone removes some concept, unless that one is the last.
    once = twice = 0
    for removed in removals:
        once, twice = once | removed, twice | once & removed
    return max(by_count, sum(1 for removed in removals if removed & ~twice) - (once == space))


def halving_worst_case(game: Game) -> int:
    """The most queries that the halving learner can need: an upper bound on the value."""
    level, depth = {game.concepts.everything}, 0
    known: dict[int, set[int]] = {}
    while level := {space for space in level if not game.is_over(space)}:
        for space in level - known.keys():
            known[space] = game.successors(space, game.halving_move(space)[1])
        level, depth = set().union(*(known[space] for space in level)), depth + 1
    return depth
