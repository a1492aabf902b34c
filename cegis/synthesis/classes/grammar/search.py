"""Find a derivation that meets a goal within a size, or prove that there is none.

No one method suits every grammar, so they take turns, each with a share of effort that doubles
until one decides. Effort is counted in steps, so equal runs give equal answers.

>>> import cegis
>>> print(cegis.synthesize("a & b | a & c", program_class="expr")["y0"].size)
5
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import count

from cegis.logic.terms import Term
from cegis.logic.trampoline import Steps, run
from cegis.runtime.budget import Budget
from cegis.synthesis.classes.grammar.bank import Bank
from cegis.synthesis.classes.grammar.bounds import Bounds
from cegis.synthesis.classes.grammar.decompose import Decomposer, Shared
from cegis.synthesis.classes.grammar.exact import Exact
from cegis.synthesis.classes.grammar.gadgets import Gadgets
from cegis.synthesis.classes.grammar.productions import Node
from cegis.synthesis.classes.grammar.space import Goal, Space
from cegis.synthesis.classes.grammar.span import Span
from cegis.synthesis.classes.grammar.splits import DISJOINT, ONE_SHARED, WEAK
from cegis.synthesis.classes.grammar.template import MAX_SLOTS
from cegis.synthesis.classes.grammar.witnesses import SatSearch, enumerate_on_witnesses
from cegis.synthesis.minimize.effort import Effort, TooLarge

FIRST_STEPS = 30_000  # hundredths of a second, so that an unsuited method wastes little
_WARM_UP_STEPS = 5_000  # enough to bank the literals, constants and smallest gates
_REWRITE_STEPS = 5_000  # for one subterm, so that all of them get a turn
_SAT_SHARE = 4  # on shallow grammars, SAT is the method that refutes best

# Gives a derivation, or None as a proof that there is none, or raises TooLarge.
Method = Callable[[Effort], Node | Term | None]


class Search:
    """Everything that is kept about one space, from goal to goal."""

    def __init__(self, space: Space, bounds: Bounds, budget: Budget) -> None:
        self.space, self._bounds, self._productions = space, bounds, space.productions
        self.bank = Bank(space)
        steps = _WARM_UP_STEPS if space.axes else _WARM_UP_STEPS // 8  # only cubes are reused
        warm_up = Effort(steps + 20 * space.step * len(space.columns), budget)
        self.bank.grow_all(self._productions.reached, warm_up)
        self.gadgets = Gadgets(space, self.bank)
        self.exact = Exact(space, self.bank, bounds)
        shared = Shared(space, self.bank, bounds, self.gadgets)
        widths = (DISJOINT, ONE_SHARED, WEAK) if space.axes else ()
        self._eager = {width: Decomposer(shared, width, eager=True) for width in widths}
        self._careful = [Decomposer(shared, width, eager=False) for width in widths]
        self._sat: SatSearch | None = None

    @cached_property
    def span(self) -> Span:
        return Span(self.space)

    def decide(self, goal: Goal, limit: float, budget: Budget) -> Node | Term | None:
        """A derivation of at most that size. None is a proof."""
        limit = min(limit, self._productions.largest[0])
        floor = self.exact.floor(0, goal)
        if floor > limit or floor == math.inf:
            return None
        for turn in count():
            for method in self._methods(goal, limit, turn):
                with suppress(TooLarge):
                    return method(Effort(FIRST_STEPS * self.space.step << turn, budget))
        raise AssertionError("unreachable")

    def guesses(self, goal: Goal, limit: float, effort: Effort) -> list[Node]:
        """What the bank holds or else, if they are quickly found, a parity and a decomposition."""
        if node := self.bank.find(0, *goal, limit):
            return [node]
        found = []
        with suppress(TooLarge):
            if self.span.is_constructive:
                found.append(self.span.solve(goal, effort, self._productions.smallest[0]))
        with suppress(TooLarge):
            if self._eager:
                found.append(self._eager[WEAK].solve(0, goal, limit, effort))
        return [node for node in found if node and node.size <= limit]

    def _methods(self, goal: Goal, limit: float, turn: int) -> Iterator[Method]:
        is_recursive = self._productions.largest[0] == math.inf
        yield partial(self.decompose, goal, limit, DISJOINT)
        yield partial(self.decompose, goal, limit, ONE_SHARED)
        if self.gadgets.is_universal:
            yield partial(self.decompose, goal, limit, WEAK)
        if is_recursive:
            yield partial(self._within, limit, partial(self.span.solve, goal))
        yield partial(self._deepen, goal, limit)
        yield partial(self.decompose, goal, limit, WEAK)
        if is_recursive:
            yield partial(self._within, limit, partial(enumerate_on_witnesses, self.space, goal))
        if turn or not is_recursive:
            yield partial(self._by_sat, goal, limit, turn)

    def decompose(self, goal: Goal, limit: float, width: int, effort: Effort) -> Node:
        node = self.bank.find(0, *goal, limit)
        if node is None and self._eager:
            node = self._eager[width].solve(0, goal, limit, effort)
        if node is None:
            raise TooLarge
        return node

    def _within(
        self, limit: float, method: Callable[[Effort], Node | None], effort: Effort
    ) -> Node | None:
        """For a method that ignores sizes."""
        node = method(effort)
        if node and node.size > limit:
            raise TooLarge
        return node

    def _deepen(self, goal: Goal, limit: float, effort: Effort) -> Node | None:
        start = self._bounds[self.space.essential(*goal)][0]
        while (size := self.exact.floor(0, goal)) <= limit and size < math.inf:
            self.bank.grow_all(self._productions.reached, Effort(effort.left // 16, effort.budget))
            size = min(limit, size + (size - start) // 3)
            if node := self.exact.within(0, goal, int(size), effort):
                return node
        return None

    def _by_sat(self, goal: Goal, limit: float, turn: int, effort: Effort) -> Term | None:
        size = min(limit, self.exact.floor(0, goal) + 2 * turn)
        if self._productions.largest[0] <= MAX_SLOTS:
            size = limit
            effort.left *= _SAT_SHARE
        if self._sat is None or self._sat.size != size:
            self._sat = SatSearch(self.space, size, effort)
        term = self._sat.solve(goal, effort)
        if term is None and size < limit:
            raise TooLarge
        return term

    def shrink(
        self, goal: Goal, best: Node | None, size: int, steps: int, budget: Budget
    ) -> Iterator[Node]:
        """Ever smaller derivations than one of that size, for about that much effort."""
        for method in self._shrinkers(goal):
            if size <= self.exact.floor(0, goal):
                return
            with suppress(TooLarge):
                if node := method(best, size, Effort(steps, budget)):
                    best, size = node, node.size
                    yield node

    def _shrinkers(self, goal: Goal) -> Iterator[Callable[[Node | None, int, Effort], Node | None]]:
        for careful in self._careful:
            yield lambda _, size, effort, by=careful: by.solve(0, goal, size - 1, effort)  # type: ignore[misc]
        yield partial(self._rewrite, goal)
        yield partial(self._smallest, goal)

    def _smallest(self, goal: Goal, _: Node | None, size: int, effort: Effort) -> Node | None:
        self.bank.grow_all(self._productions.reached, Effort(effort.left // 8, effort.budget))
        while (floor := self.exact.floor(0, goal)) < size:
            if node := self.exact.within(0, goal, int(floor), effort):
                return node
        return None

    def _rewrite(self, goal: Goal, root: Node | None, size: int, effort: Effort) -> Node | None:
        """Solve each subterm afresh, from the leaves up, with all the freedom of its context."""
        space = self.space
        if root is None or root.inputs & ~space.mask:
            return None

        def improved(head: int, node: Node, goal: Goal) -> Steps[Node]:
            if effort.left <= 0 or node.size <= self.exact.floor(head, goal):
                return node
            production, children = node.production, list(node.children)
            for place, hole in enumerate(production.holes):
                others = [child.bits for at, child in enumerate(children) if at != place]
                inner = space.residual(production, others, place, goal)
                children[place] = yield improved(hole, children[place], inner or (0, 0))
            node = space.node(production, children)
            if effort.left > 0:
                for careful in self._careful[:2]:
                    share = Effort(_REWRITE_STEPS * space.step, effort.budget)
                    with suppress(TooLarge):
                        node = careful.solve(head, goal, node.size - 1, share) or node
                    effort.left -= _REWRITE_STEPS * space.step - share.left
            return node

        best = run(improved(0, space.rebuilt(root), goal))
        return best if best.size < size else None
