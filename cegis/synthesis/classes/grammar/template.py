"""Any derivation of bounded size, as variables of a SAT solver.

The slots form a tree that every such derivation fits into: a production's largest child goes to the
first slot below it, and its other children to slots of half the size.
"""

import math
from collections.abc import Sequence
from functools import cache

from attrs import define, field

from cegis.logic.formula import Formula, walk
from cegis.logic.grammar import Derivation
from cegis.logic.points import ones_of
from cegis.logic.terms import Term, fill
from cegis.solvers.sat import TOP, Sat
from cegis.synthesis.classes.grammar.numeric import hole_name
from cegis.synthesis.classes.grammar.productions import Production, Productions

MAX_SLOTS = 3000  # every point adds clauses for every slot
_MAX_CHOICES = 150_000  # and for every production that a slot may hold


@define(eq=False)
class _Slot:
    room: float
    heads: dict[int, int] = field(factory=dict)  # by nonterminal: true if it is derived here
    # A literal that picks a production, with the slot of each of the production's children.
    choices: list[tuple[int, Production, tuple[int, ...]]] = field(factory=list)
    below: list["_Slot"] = field(factory=list)


class GrammarTemplate:
    def __init__(self, productions: Productions, sat: Sat, slots: list[_Slot]) -> None:
        self._productions, self._sat, self._slots = productions, sat, slots
        self._values: dict[int, int] = {}
        self._gates: dict[_Slot, list[tuple[int, Production, tuple[int, ...]]]] = {}
        self.used: Sequence[int] = [x for slot in slots for x in self._encode_shape(slot)]
        sat.add([slots[0].heads[0]])

    @classmethod
    def of(cls, productions: Productions, sat: Sat, size: float) -> "GrammarTemplate | None":
        """None if the template would be too large. It may also hold some larger derivations."""
        slots, choices = [_Slot(size, {0: sat.new()})], 0
        for slot in slots:
            heads = list(slot.heads)
            for head in heads:
                for production in productions.of[head]:
                    if not production.cost and production.holes[0] not in slot.heads:
                        slot.heads[production.holes[0]] = sat.new()
                        heads.append(production.holes[0])
                    elif production.cost:
                        _offer(productions, sat, slot, production)
            slots += slot.below
            choices += len(slot.choices)
            if len(slots) > MAX_SLOTS or choices > _MAX_CHOICES:
                return None
        return cls(productions, sat, slots)

    def _encode_shape(self, slot: _Slot) -> list[int]:
        """Require a production for each nonterminal derived here. Gives a literal a node."""
        sat, picks = self._sat, dict[Production, list[int]]()
        alike: dict[object, list[tuple[int, Production, tuple[int, ...]]]] = {}
        for choice in slot.choices:
            pick, production, places = choice
            picks.setdefault(production, []).append(pick)
            gate = production.formula if production.table is None else production.table
            alike.setdefault((gate, places), []).append(choice)
            for hole, place in zip(production.holes, places, strict=True):
                sat.add((-pick, slot.below[place].heads[hole]))
        for head, literal in slot.heads.items():
            ways = [
                picks.get(production, []) if production.cost else [slot.heads[production.holes[0]]]
                for production in self._productions.of[head]
            ]
            sat.add([-literal, *(pick for way in ways for pick in way)])
        self._gates[slot] = [
            (sat.any_of(pick for pick, _, _ in group), *group[0][1:]) for group in alike.values()
        ]
        most = max((production.cost for production in picks), default=0)
        return [sat.any_of(p for p, each, _ in slot.choices if each.cost > n) for n in range(most)]

    def mentions(self) -> dict[int, int]:
        """For each input, a literal: the derivation holds it. Call this once.

        Where a production's children could swap, their inputs must then come in a fixed order. That
        removes mirror images, which otherwise multiply the work of every refutation.
        """
        sat, largest = self._sat, self._productions.largest
        held: dict[_Slot, dict[int, int]] = {}
        for slot in reversed(self._slots):
            ways: dict[int, list[int]] = {}
            for pick, production, _ in slot.choices:
                for index in ones_of(production.inputs):
                    ways.setdefault(index, []).append(pick)
            for place, child in enumerate(slot.below):
                is_used = sat.any_of(pick for pick, _, places in slot.choices if place in places)
                for pick, _, _ in child.choices:
                    sat.add((-pick, is_used))
                for index, literal in held[child].items():
                    ways.setdefault(index, []).append(literal)
            held[slot] = {index: sat.any_of(literals) for index, literals in ways.items()}
            self._at_most_one([pick for pick, _, _ in slot.choices])
            mirrored = sat.any_of(
                pick
                for pick, production, _ in slot.choices
                if production.is_symmetric and slot.below[1].room >= largest[production.holes[0]]
            )
            if mirrored != -TOP:
                left, right, tied = held[slot.below[0]], held[slot.below[1]], mirrored
                for index in sorted(left.keys() | right.keys()):
                    a, b = left.get(index, -TOP), right.get(index, -TOP)
                    sat.add((-tied, a, -b))
                    tied = sat.all_of((tied, -sat.xor(a, b)))
        return held[self._slots[0]]

    def _at_most_one(self, literals: Sequence[int]) -> None:
        earlier = -TOP
        for literal in literals:
            self._sat.add((-earlier, -literal))
            earlier = self._sat.any_of((earlier, literal))

    def value(self, point: int) -> int:
        if point not in self._values:
            values: dict[_Slot, int] = {}
            for slot in reversed(self._slots):
                out = values[slot] = self._sat.new()
                for pick, production, places in self._gates[slot]:
                    args = [values[slot.below[place]] for place in places]
                    self._define(pick, out, production, args, point)
            self._values[point] = values[self._slots[0]]
        return self._values[point]

    def _define(
        self, pick: int, out: int, production: Production, args: list[int], point: int
    ) -> None:
        sat, inputs = self._sat, self._productions.inputs
        if production.table is not None and len(args) <= 3:
            for mask, bits, value in _implications(production.table, len(args)):
                given = [-x if bits >> i & 1 else x for i, x in enumerate(args) if mask >> i & 1]
                sat.add([-pick, out if value else -out, *given])
            return
        assert production.formula is not None
        named = {hole_name(index): arg for index, arg in enumerate(args)}
        for index in ones_of(production.inputs):
            named[inputs[index]] = TOP if point >> len(inputs) - 1 - index & 1 else -TOP
        literals: dict[Formula, int] = {}
        for node in walk([production.formula]) if production.formula.args else [production.formula]:
            parts = [literals[arg] for arg in node.args]
            literals[node] = named[node.data] if node.op == "var" else sat.gate(node, parts)
        sat.add((-pick, -out, literals[production.formula]))
        sat.add((-pick, out, -literals[production.formula]))

    def decode(self, model: Sequence[int]) -> Derivation:
        wanted, chosen = {self._slots[0]: 0}, dict[_Slot, tuple[Production, list[_Slot]]]()
        for slot in self._slots:
            if slot in wanted:
                production, places = self._picked(slot, wanted[slot], model)
                chosen[slot] = production, [slot.below[place] for place in places]
                wanted.update(zip(chosen[slot][1], production.holes, strict=True))
        terms: dict[_Slot, Term] = {}
        for slot, (production, children) in reversed(chosen.items()):
            terms[slot] = fill(production.pattern, [terms[child] for child in children])
        return Derivation(self._productions.inputs, terms[self._slots[0]])

    def _picked(
        self, slot: _Slot, head: int, model: Sequence[int]
    ) -> tuple[Production, tuple[int, ...]]:
        while True:
            alternatives = self._productions.of[head]
            for pick, production, places in slot.choices:
                if model[pick - 1] > 0 and production in alternatives:
                    return production, places
            units = (production.holes[0] for production in alternatives if not production.cost)
            head = next(other for other in units if model[slot.heads[other] - 1] > 0)


def _offer(productions: Productions, sat: Sat, slot: _Slot, production: Production) -> None:
    """Add the production to the slot's choices, once for each child that may be its largest."""
    arity, room = len(production.holes), slot.room - production.cost
    if sum(productions.smallest[hole] for hole in production.holes) > room:
        return
    is_free = production.is_symmetric or room == math.inf or not arity
    for largest in range(1 if is_free else arity):
        places = tuple(0 if at == largest else at + (at < largest) for at in range(arity))
        slot.choices.append((sat.new(), production, places))
        for hole, place in zip(production.holes, places, strict=True):
            while len(slot.below) <= place:
                slot.below.append(_Slot(0))
            child = slot.below[place]
            child.room = max(
                child.room, room // 2 if place and room < math.inf else room - arity + 1
            )
            if hole not in child.heads:
                child.heads[hole] = sat.new()


@cache
def _implications(table: int, arity: int) -> list[tuple[int, int, int]]:
    """The prime implicants of a gate and of its negation: (mask, bits, value)."""
    found: list[tuple[int, int, int]] = []
    rows = range(1 << arity)
    for mask in sorted(rows, key=int.bit_count):
        for bits in (bits for bits in rows if bits & mask == bits):
            values = {table >> row & 1 for row in rows if row & mask == bits}
            if len(values) == 1 and not any(m & mask == m and bits & m == b for m, b, _ in found):
                found.append((mask, bits, values.pop()))
    return found
