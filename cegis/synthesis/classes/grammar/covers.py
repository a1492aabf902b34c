"""A DNF as a derivation, for a grammar that can write any: the fallback for large functions."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from cegis.logic.points import Cube
from cegis.logic.trampoline import Steps, run
from cegis.runtime.budget import Budget
from cegis.synthesis.classes.grammar.gadgets import AND, NOT, OR, Gadgets
from cegis.synthesis.classes.grammar.productions import Node, Production, Productions, term_of_node
from cegis.synthesis.classes.grammar.space import Space

T = TypeVar("T")
Literal = tuple[int, bool]


class _Writer(Generic[T]):
    """Builds terms or nodes: `apply` fills in a production, and `leaves` are the inputs."""

    def __init__(
        self, gadgets: Gadgets, leaves: Sequence[T], apply: Callable[[Production, Sequence[T]], T]
    ) -> None:
        self._leaves, self._apply = leaves, apply
        self._gates = {
            table: gadgets.gate(0, 1 + (table != NOT), table) for table in (NOT, AND, OR)
        }
        self._products: dict[Cube, T] = {}

    def flat(self, cubes: Sequence[Cube]) -> T:
        """Terms of the previous cover are reused, and with them their truth tables."""
        size, old = len(self._leaves), self._products
        self._products = {c: old.get(c) or self._product(c.literals(size)) for c in cubes}
        return self._sum(list(self._products.values()))

    def factored(self, cubes: Sequence[Cube], budget: Budget) -> T:
        """Pull out the commonest literal, for as long as two terms share one."""

        def factor(terms: list[frozenset[Literal]]) -> Steps[T]:
            parts = []
            while terms:
                budget.check()
                counts = Counter(literal for term in terms for literal in term)
                commonest, times = max(counts.items(), key=lambda item: (item[1], item[0]))
                if times == 1:
                    parts += [self._product(sorted(term)) for term in terms]
                    break
                group = [term for term in terms if commonest in term]
                terms = [term for term in terms if commonest not in term]
                common = frozenset.intersection(*group)
                part, rests = self._product(sorted(common)), [term - common for term in group]
                parts.append(self._gate(AND, part, (yield factor(rests))) if all(rests) else part)
            return self._sum(parts)

        terms = [frozenset(cube.literals(len(self._leaves))) for cube in cubes]
        return run(factor(terms)) if all(terms) else self._product([])

    def _gate(self, table: int, *children: T) -> T:
        production = self._gates[table]
        assert production is not None
        return self._apply(production, children)

    def _balanced(self, table: int, parts: list[T]) -> T:
        while len(parts) > 1:
            pairs = [self._gate(table, *parts[at : at + 2]) for at in range(0, len(parts) - 1, 2)]
            parts = pairs + parts[2 * len(pairs) :]
        return parts[0]

    def _product(self, literals: Sequence[Literal]) -> T:
        parts = [self._leaves[index] for index, plain in literals if plain]
        if negated := [self._leaves[index] for index, plain in literals if not plain]:
            parts.append(self._gate(NOT, self._balanced(OR, negated)))
        return self._balanced(AND, parts) if parts else self._gate(NOT, self._sum([]))

    def _sum(self, parts: list[T]) -> T:
        if parts:
            return self._balanced(OR, parts)
        return self._gate(AND, self._leaves[0], self._gate(NOT, self._leaves[0]))


class CoverWriter:
    def __init__(self, space: Space, gadgets: Gadgets, leaves: Sequence[Node]) -> None:
        self.flat = _Writer(gadgets, list(map(term_of_node, leaves)), Production.filled).flat
        # These nodes hold no useful table until they are rebuilt in a space.
        self.factored = _Writer(gadgets, leaves, space.node).factored

    @classmethod
    def of(cls, productions: Productions) -> "CoverWriter | None":
        """None unless the start derives each input, and has NOT, AND and OR of itself."""
        size = len(productions.inputs)
        if not size or not productions.is_recursive(0):
            return None
        space = Space(productions, dict.fromkeys(range(size), 0), 1)
        leaves: dict[int, Node] = {}
        paths = [(0, list[Production]())]
        for head, path in paths:
            for production in productions.of[head]:
                if not production.cost and all(production.holes[0] != other for other, _ in paths):
                    paths.append((production.holes[0], [production, *path]))
                elif production.pattern.op == "input":
                    node = space.node(production, ())
                    for unit in path:
                        node = space.node(unit, (node,))
                    leaves.setdefault(production.inputs.bit_length() - 1, node)
        gadgets = Gadgets(space, None)
        if len(leaves) < size or not gadgets.is_universal:
            return None
        return cls(space, gadgets, [leaves[index] for index in range(size)])
