"""The gates that a grammar offers, directly or in disguise.

`(and M M)` and `(xor M false)` pass a child through, and a grammar of AND and NOT has an XOR that
uses each child twice. Such gadgets let one decomposition serve every grammar.
"""

from contextlib import suppress
from functools import cached_property
from itertools import permutations, product

from cegis.logic.terms import Term, fill, holes, nonterminal, tree_count
from cegis.runtime.budget import UNLIMITED
from cegis.synthesis.classes.grammar.bank import Bank
from cegis.synthesis.classes.grammar.productions import Production, term_of_node
from cegis.synthesis.classes.grammar.space import Space
from cegis.synthesis.minimize.effort import Effort, TooLarge

SAME, NOT = 0b10, 0b01
AND, OR, XOR, XNOR = 0b1000, 0b1110, 0b0110, 0b1001
_FIRST, _SECOND, _FULL = 0b1010, 0b1100, 0b1111
MUX, _MUX_COLUMNS = 0b11011000, (0b10101010, 0b11001100, 0b11110000)
_GATES = frozenset({XOR, XNOR, *(1 << i for i in range(4)), *(_FULL ^ 1 << i for i in range(4))})
_MAX_HOLES = 4  # each child has four roles, so this makes 256 cases
_DERIVING_STEPS = 20_000  # two children have only 16 functions, so this is ample


class Gadgets:
    """Gates of one to three children, for each nonterminal. Constants come from the bank."""

    def __init__(self, space: Space, bank: Bank | None) -> None:
        self._space, self._bank = space, bank
        self._found: dict[int, list[Production]] = {}

    def __getitem__(self, head: int) -> list[Production]:
        if head not in self._found:
            found = [
                g
                for production in self._space.usable[head]
                for g in self._special_cases(production)
            ]
            if self._space.productions.is_recursive(head):
                found += self._composed(head, {g.table for g in found if set(g.holes) == {head}})
            kept: list[Production] = []
            for gadget in sorted(found, key=lambda g: g.cost + 2 * len(g.uses)):
                if not any(_dominates(other, gadget) for other in kept):
                    kept.append(gadget)
            self._found[head] = kept + self._muxes(head)
        return self._found[head]

    def gate(self, head: int, arity: int, table: int) -> Production | None:
        """A gate from a nonterminal to itself."""
        gates = (g for g in self[head] if g.table == table and g.holes == (head,) * arity)
        return next(gates, None)

    def _muxes(self, head: int) -> list[Production]:
        """If-then-else productions, with their children in that order."""
        found = []
        for production in self._space.usable[head]:
            if len(production.holes) == 3 and production.table:
                for uses in permutations(range(3)):
                    columns = [_MUX_COLUMNS[use] for use in uses]
                    if self._solid.function(production)(*columns) == MUX:
                        children = tuple(production.holes[uses.index(child)] for child in range(3))
                        found.append(
                            Production(children, production.cost, production.pattern, uses, MUX)
                        )
        return found

    @cached_property
    def _solid(self) -> Space:
        return Space(self._space.productions, {}, 8)

    @cached_property
    def is_universal(self) -> bool:
        """Whether the start has NOT, AND and OR of itself."""
        return all(self.gate(0, arity, table) for arity, table in ((1, NOT), (2, AND), (2, OR)))

    @cached_property
    def _plane(self) -> Space:
        """The four values of two children."""
        return Space(self._space.productions, {}, 4)

    def _constant(self, head: int, value: int) -> Term | None:
        for production in self._space.usable[head]:
            if not production.holes and production.cost == 1 and production.table == value & 1:
                return production.pattern
        if self._bank is None or not self._space.axes:  # a few points do not show what is constant
            return None
        node = self._bank.known[head].get(self._space.full * (value & 1))
        return None if node is None else term_of_node(node)

    def _special_cases(self, production: Production) -> list[Production]:
        """The production with some children equal, or constant."""
        if production.table is None or not 0 < len(production.holes) <= _MAX_HOLES:
            return []
        found, function = [], self._plane.function(production)
        for roles in product((_FIRST, _SECOND, 0, _FULL), repeat=len(production.holes)):
            table, cast = function(*roles), list(zip(roles, production.holes, strict=True))
            free = sorted({pair for pair in cast if pair[0] in (_FIRST, _SECOND)})
            if [role for role, _ in free] == [_FIRST] and table in (_FIRST, _FULL ^ _FIRST):
                table &= 0b11
            elif [role for role, _ in free] != [_FIRST, _SECOND] or table not in _GATES:
                continue
            parts = [
                hole if pair in free else self._constant(pair[1], pair[0])
                for pair, hole in zip(cast, holes(production.pattern), strict=True)
            ]
            if all(parts):
                pattern = fill(production.pattern, filter(None, parts))
                uses = tuple(free.index(pair) for pair in cast if pair in free)
                children = tuple(hole for _, hole in free)
                found.append(
                    Production(children, tree_count(pattern) - len(uses), pattern, uses, table)
                )
        return found

    def _composed(self, head: int, present: set[int | None]) -> list[Production]:
        """Gates that take several productions, found among the derivations over two children."""
        productions = self._space.productions
        if {AND, OR, XOR, NOT} <= present:
            return []
        marks = [nonterminal(productions.names[head]) for _ in range(2)]
        alternatives: list[list[Production]] = [[] for _ in productions.of]
        for other in productions.reached:
            if productions.below[other] >> head & 1 and productions.below[head] >> other & 1:
                alternatives[other] = [
                    each for each in productions.of[other] if each.table is not None
                ]
            for value in (0, _FULL):
                if constant := self._constant(other, value):
                    alternatives[other].append(
                        Production((), tree_count(constant), constant, (), value & 1)
                    )
        plane = Space(productions, {}, 4)
        for mark, table in zip(marks, (_FIRST, _SECOND), strict=True):
            alternatives[head].append(leaf := Production((), 1, mark, (), None))
            plane.functions[leaf] = lambda table=table: table
        bank, effort, found = Bank(plane, alternatives), Effort(_DERIVING_STEPS, UNLIMITED), []
        with suppress(TooLarge):
            for table in (_FULL ^ _FIRST, AND, OR, XOR, XNOR):
                is_needed = table != XNOR or XOR not in present
                if is_needed and (node := bank.close_in(head, table, _FULL ^ table, effort)):
                    pattern = term_of_node(node)
                    uses = tuple(marks.index(hole) for hole in holes(pattern))
                    cost = node.size - len(uses)
                    if table in _GATES:
                        found.append(Production((head, head), cost, pattern, uses, table))
                    else:
                        found.append(Production((head,), cost, pattern, (0,) * len(uses), NOT))
        return found


def _dominates(a: Production, b: Production) -> bool:
    if (a.holes, a.table) != (b.holes, b.table):
        return False
    return a.cost <= b.cost and all(x <= y for x, y in zip(a.weights, b.weights, strict=True))
