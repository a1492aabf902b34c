"""What a program gives under its slots' edits. One definition serves two logics: the literals of
a SAT solver at one point, and sets of points under one of its models."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from operator import and_
from typing import Protocol

from cegis.logic.formula import Formula
from cegis.solvers.sat import TOP, Sat
from cegis.synthesis.edits.parts import (
    OPERATORS,
    Bracketed,
    Branch,
    Cases,
    Chain,
    Hole,
    Leaf,
    Outcome,
    Part,
)
from cegis.synthesis.edits.slots import Slot, Slots


class Logic(Protocol):
    true: int
    false: int

    def no(self, x: int) -> int: ...
    def all(self, xs: Iterable[int]) -> int: ...
    def ite(self, condition: int, then: int, otherwise: int) -> int: ...


class Sets:
    """A set of points is an integer, a bit for each."""

    true, false = -1, 0

    def no(self, x: int) -> int:
        return ~x

    def all(self, xs: Iterable[int]) -> int:
        return reduce(and_, xs, -1)

    def ite(self, condition: int, then: int, otherwise: int) -> int:
        return condition & then | ~condition & otherwise


class Literals:
    true, false = TOP, -TOP

    def __init__(self, sat: Sat) -> None:
        self._sat = sat

    def no(self, x: int) -> int:
        return -x

    def all(self, xs: Iterable[int]) -> int:
        return self._sat.all_of(xs)

    def ite(self, condition: int, then: int, otherwise: int) -> int:
        sat = self._sat
        if condition == TOP or then == otherwise:
            return then
        if condition == -TOP:
            return otherwise
        if then in (TOP, -TOP):
            return -then * sat.both(-condition, -then * otherwise)
        if otherwise in (TOP, -TOP):
            return -otherwise * sat.both(condition, -otherwise * then)
        gate, add = sat.new(), sat.add
        add((-condition, -then, gate))
        add((-condition, then, -gate))
        add((condition, -otherwise, gate))
        add((condition, otherwise, -gate))
        return gate


class Inputs(Protocol):
    """The points at which to evaluate."""

    def truth(self, leaf: Leaf) -> int: ...
    def holds(self, formula: Formula) -> int: ...
    def cells(self, row: Chain) -> Sequence[Part] | None:
        """Those of a row that matter here, or None if it cannot decide."""


class Meaning:
    """`switch` gives the value of a slot's literal."""

    def __init__(self, slots: Slots, logic: Logic, switch: Callable[[int], int]) -> None:
        self._slots, self._logic, self._switch = slots, logic, switch
        self._at: dict[Part, list[tuple[int, Slot, int]]] = {}
        self._joins = [self._all(slot.is_tight, -slot.does["swap"]) for slot in slots.slots]
        for index, slot in enumerate(slots.slots):
            for part, literal in slot.at.items():
                if (at := switch(literal)) != logic.false:
                    self._at.setdefault(part, []).append((index, slot, at))
        self._swaps: dict[Part, tuple[int, int, list[int]]] = {}

    def values(
        self, roots: Sequence[Part], inputs: Inputs, tests: Sequence[int], holes: Mapping[Part, int]
    ) -> tuple[list[list[int]], int]:
        """The bits of each root, and where rules conflict, given the value of each new test.

        `holes` overrides what fills a hole.
        """
        logic, slots = self._logic, self._slots.slots
        self._inputs, self._tests, self._known = inputs, tests, dict[Part, list[int]]()
        self._holes = dict[Part, int]()
        for (hole, _), test in zip(self._slots.fills, tests[len(slots) :], strict=True):
            self._holes[hole] = self._any([self._holes.get(hole, logic.false), test])
        self._holes |= holes
        self._clashes: list[int] = []
        self._effects = [(logic.false, logic.true)] * (len(slots) + 1)
        for index in reversed(range(len(slots))):
            test = tests[index]
            if index + 1 < len(slots):
                joined = logic.ite(test, *self._effects[index + 1][::-1])
                test = logic.ite(self._joins[index + 1], joined, test)
            self._effects[index] = self._effect(slots[index], test)
        return [self._bits(root) for root in roots], self._any(self._clashes)

    def _all(self, *literals: int) -> int:
        return self._logic.all(map(self._switch, literals))

    def _any(self, values: Iterable[int]) -> int:
        logic = self._logic
        return logic.no(logic.all(map(logic.no, values)))

    def _effect(self, slot: Slot, test: int) -> tuple[int, int]:
        """What its edit makes of a false condition, and of a true one."""
        ite, does = self._logic.ite, {a: self._switch(x) for a, x in slot.does.items()}
        dropped = self._all(slot.does["drop"], slot.neutral)
        if_false = ite(
            self._any([does["replace"], does["or"]]), test, self._any([does["negate"], dropped])
        )
        if_true = ite(
            self._any([does["replace"], does["and"]]), test, self._any([does["or"], dropped])
        )
        return if_false, if_true

    def _bits(self, part: Part) -> list[int]:
        if part not in self._known:
            if isinstance(part, Cases):
                self._known[part] = self._cases(part)
            elif isinstance(part, Bracketed) and not part.actions and not part.negates:
                self._known[part] = self._bits(part.inner)
            elif isinstance(part, Outcome):
                self._known[part] = self._outcome(part)
            else:
                self._known[part] = [self._edited(part, self._condition(part))]
        return self._known[part]

    def _edited(self, part: Part, value: int) -> int:
        logic = self._logic
        for index, _, at in self._at.get(part, ()):
            if index and ("and" in part.actions or "or" in part.actions):
                at = logic.all((at, logic.no(self._joins[index])))
            value = logic.ite(at, logic.ite(value, *self._effects[index][::-1]), value)
        return value

    def _condition(self, part: Part) -> int:
        logic = self._logic
        if isinstance(part, Hole) or part in self._holes:
            return self._holes[part]
        if isinstance(part, Leaf):
            return self._bits(part.definition)[0] if part.definition else self._inputs.truth(part)
        if isinstance(part, Bracketed):
            (inner,) = self._bits(part.inner)
            return logic.no(inner) if part.negates else inner
        assert isinstance(part, Chain)
        operands = self._inputs.cells(part) if part.is_row else part.operands
        if operands is None:
            return logic.false
        if part.is_row and len(operands) == len(self._slots.slots) and self._all_fail(operands):
            pairs = enumerate(zip(self._slots.slots, operands, strict=True))  # each takes a slot
            return logic.all(
                x for i, (s, c) in pairs for x in (self._switch(s.at[c]), self._effects[i][0])
            )
        return self._chain(part, [self._bits(operand)[0] for operand in operands])

    def _all_fail(self, cells: Sequence[Part]) -> bool:
        return all(
            isinstance(cell, Leaf)
            and not (cell.definition or cell.shape)
            and self._inputs.truth(cell) == self._logic.false
            for cell in cells
        )

    def _chain(self, chain: Chain, values: list[int]) -> int:
        """A swapped operator binds either tighter than the chain's own, or looser."""
        logic, ite = self._logic, self._logic.ite
        own = [logic.true if bit == "1" else logic.false for bit in OPERATORS[chain.op]]

        def apply(table: Sequence[int], left: int, right: int) -> int:
            return ite(left, ite(right, table[3], table[2]), ite(right, table[1], table[0]))

        if not any(sign in self._at for sign in chain.signs):
            if chain.op in ("and", "or"):
                return logic.all(values) if chain.op == "and" else self._any(values)
            return reduce(lambda left, right: apply(own, left, right), values)
        if len(values) == 2:
            return apply(self._swap(chain.signs[0], own)[2], *values)
        neutral = logic.true if chain.op == "and" else logic.false
        run, group, if_false, if_true = neutral, values[0], logic.false, logic.true
        for sign, value in zip(chain.signs, values[1:], strict=True):
            tight, loose, table = self._swap(sign, own)
            closed = apply(own, run, group)
            total = ite(closed, if_true, if_false)
            if_false = ite(loose, ite(total, table[2], table[0]), if_false)
            if_true = ite(loose, ite(total, table[3], table[1]), if_true)
            run = ite(tight, run, ite(loose, neutral, closed))
            group = ite(tight, apply(table, group, value), value)
        return ite(apply(own, run, group), if_true, if_false)

    def _swap(self, sign: Part, own: list[int]) -> tuple[int, int, list[int]]:
        """Whether it is swapped for a tight operator or a loose one, and its truth table."""
        if sign not in self._swaps:
            logic, tight, loose, table = self._logic, [], [], own
            for _, slot, at in self._at.get(sign, ()):
                tight.append(logic.all((at, self._switch(slot.is_tight))))
                loose.append(logic.all((at, self._switch(-slot.is_tight))))
                new = (
                    self._any(
                        self._switch(x) for op, x in slot.op.items() if OPERATORS[op][i] == "1"
                    )
                    for i in range(4)
                )
                table = [logic.ite(at, *pair) for pair in zip(new, table, strict=True)]
            self._swaps[sign] = self._any(tight), self._any(loose), table
        return self._swaps[sign]

    def _outcome(self, part: Outcome) -> list[int]:
        if part.bits is None:
            return list(map(self._switch, self._slots.values[part]))
        bits = list(map(self._inputs.holds, part.bits))
        for _, slot, at in self._at.get(part, ()):
            bits = self._choose(at, list(map(self._switch, slot.codes[part.output])), bits)
        return bits

    def _choose(self, condition: int, then: list[int], otherwise: list[int]) -> list[int]:
        return [self._logic.ite(condition, *pair) for pair in zip(then, otherwise, strict=True)]

    def _cases(self, cases: Cases) -> list[int]:
        logic, steps = self._logic, list[tuple[int, list[int]]]()
        passed: list[Branch] = []  # between rules that cannot fire, all places are alike
        for rule, outcome in zip(cases.rules, cases.outcomes, strict=True):
            passed.append(rule)
            fires = self._bits(rule.condition)[0] if rule.condition else logic.true
            if outcome is None or fires == logic.false:
                continue
            for index, slot in enumerate(self._slots.slots):
                here = self._any(self._switch(slot.at[r]) for r in passed if r in self._at)
                inserted = logic.all((here, self._switch(slot.does["insert"]), self._tests[index]))
                if inserted != logic.false:
                    steps.append((inserted, list(map(self._switch, slot.codes[cases.output]))))
            drops = (self._all(s.at[rule], s.does["drop"]) for _, s, _ in self._at.get(rule, ()))
            steps.append((logic.all((fires, *map(logic.no, drops))), self._bits(outcome)))
            passed = []
        bits = steps.pop()[1]
        for fires, then in reversed(steps):
            bits = self._choose(fires, then, bits)
        if cases.is_exclusive:
            earlier = logic.false
            for fires, _ in steps:
                self._clashes.append(logic.all((fires, earlier)))
                earlier = self._any((fires, earlier))
        elif cases.must_agree:
            for fires, then in steps:
                differs = (logic.ite(a, logic.no(b), b) for a, b in zip(then, bits, strict=True))
                self._clashes.append(logic.all((fires, self._any(differs))))
        return bits
