"""And-inverter graphs: circuits of two-input ANDs, in which equal gates are built once."""

from collections.abc import Iterable, Sequence

from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.gates import TOP, Gates
from cegis.solvers.sat import Sat


class Aig(Gates):
    """Node 1 is true, the inputs follow, and each gate comes after the two that it reads."""

    def __init__(self, size: int, budget: Budget = UNLIMITED) -> None:
        self.inputs, self.budget = range(TOP + 1, TOP + 1 + size), budget
        self.fanins: dict[int, tuple[int, int]] = {}  # by gate, in order
        self._gates: dict[tuple[int, int], int] = {}

    def both(self, left: int, right: int) -> int:
        if left == -right or -TOP in (left, right):
            return -TOP
        if left in (TOP, right):
            return right
        if right == TOP:
            return left
        key = (left, right) if left < right else (right, left)
        gate = self._gates.get(key)
        if gate is None:
            gate = self._gates[key] = self.inputs.stop + len(self.fanins)
            self.fanins[gate] = key
            if not gate % 4096:
                self.budget.check()
        return gate

    def replace(self, literal: int, twin: int) -> None:
        """From now on, building that gate again gives its twin."""
        if abs(literal) in self.fanins and abs(twin) < abs(literal):
            self._gates[self.fanins[abs(literal)]] = twin if literal > 0 else -twin

    def xor(self, left: int, right: int) -> int:
        return self.both(-self.both(left, right), -self.both(-left, -right))

    def all_of(self, literals: Iterable[int]) -> int:
        layer = sorted(literals, key=abs) or [TOP]
        while len(layer) > 1:
            layer = [*map(self.both, layer[::2], layer[1::2]), *layer[len(layer) & ~1 :]]
        return layer[0]

    def simulate(self, columns: Sequence[int], full: int) -> list[int]:
        """By literal, negative ones too: the patterns at which it is true, a bit each."""
        self.budget.check()
        values = [0] * (2 * (self.inputs.stop + len(self.fanins)))
        for node, column in enumerate([full, *columns], TOP):
            values[node], values[-node] = column, full ^ column
        for gate, (left, right) in self.fanins.items():
            values[gate] = column = values[left] & values[right]
            values[-gate] = full ^ column
        return values

    def encode(self, literal: int, sat: Sat, known: dict[int, int]) -> int:
        """The literal in `sat`. `known` holds the literals that are there already, and grows."""
        stack, fanins = [abs(literal)], self.fanins
        while stack:
            node = stack[-1]
            if node in known:
                stack.pop()
                continue
            if node not in fanins:
                new = TOP if node == TOP else sat.new()
            else:
                left, right = fanins[node]
                if left not in known or right not in known:
                    stack += abs(left), abs(right)
                    continue
                new = sat.both(known[left], known[right])
            known[node], known[-node] = new, -new
        return known[literal]
