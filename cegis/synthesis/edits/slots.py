"""Up to k unknown edits, as variables of a SAT solver.

Each slot picks a part, an action and a test. So the constants cost k times one test, and not one
test for each part of the program.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import get_args

from cegis.logic.fields import Field
from cegis.solvers.sat import TOP, Sat
from cegis.synthesis.edits.parts import (
    OPERATORS,
    Action,
    Cases,
    Edit,
    Hole,
    Leaf,
    Measure,
    NewTest,
    Outcome,
    Part,
    is_hole,
    parts_of,
)
from cegis.synthesis.edits.unknowns import Model, UnknownTest, at_most_one, number, unknown_code

WITH_TEST: tuple[Action, ...] = ("replace", "and", "or", "insert")
# Of equally many edits, the plainest are tried first. Each tier allows more than the one before.
SAME_TESTS, NEW_TESTS, ONE_RULE, ANY_EDITS = TIERS = range(4)


class Slot:
    def __init__(
        self, sat: Sat, places: Sequence[Part], measures: Sequence[Measure], outputs: list[Field]
    ) -> None:
        self.at = {part: sat.new() for part in places}
        self.reached, seen = [], -TOP  # for each place, that this slot is there or before
        for literal in self.at.values():
            sat.add((-seen, -literal))
            seen = -sat.both(-seen, -literal)
            self.reached.append(seen)
        self.does: dict[Action, int] = {action: sat.new() for action in get_args(Action)}
        self.op = {op: sat.new() for op in OPERATORS}
        self.is_used, self.is_tight, self.neutral = seen, sat.new(), sat.new()
        self.test = UnknownTest(sat, measures)
        self.codes = {f: unknown_code(sat, f.type.count, f.type.width) for f in outputs}
        for choices in (self.does, self.op):
            at_most_one(sat, choices.values())
        for action in self.does.values():
            sat.add((-action, self.is_used))
        sat.add((-self.does["swap"], *self.op.values()))

    def decode(self, model: Model) -> Edit | None:
        if not model(self.is_used):
            return None
        part = next(part for part, literal in self.at.items() if model(literal))
        action = next(action for action, literal in self.does.items() if model(literal))
        return Edit(
            part,
            action,
            self.test.decode(model) if action in WITH_TEST else NewTest(),
            codes={output: number(bits, model) for output, bits in self.codes.items()},
            op=next(op for op, x in self.op.items() if model(x)) if action == "swap" else "",
            is_tight=model(self.is_tight),
        )


class Slots:
    """`count` edits beside the holes. A hole for a condition gets `terms` terms."""

    def __init__(
        self, sat: Sat, roots: Sequence[Part], fields: Sequence[Measure], count: int, terms: int
    ) -> None:
        self._sat, self._roots, self._fields = sat, roots, fields
        parts = parts_of(roots)
        self.places = [part for part in parts if part.actions and not is_hole(part)]
        self._leaves = [p for p in self.places if isinstance(p, Leaf) and "replace" in p.actions]
        measures = list(dict.fromkeys([*fields, *(p.measure for p in self._leaves if p.measure)]))
        outputs = list(dict.fromkeys(p.output for p in parts if isinstance(p, Cases | Outcome)))
        self.slots = [Slot(sat, self.places, measures, outputs) for _ in range(count)]
        self.tiers = [sat.new() for _ in TIERS]
        for slot in self.slots:
            self._constrain(slot)
            self._rank(slot)
        for earlier, later in pairwise(self.slots):
            self._order(earlier, later)
        for slot in self.slots[:1]:
            sat.add((-slot.is_tight, slot.does["swap"]))
        at_most_one(sat, (slot.test.is_rule for slot in self.slots), -self.tiers[ONE_RULE])
        self.values: dict[Part, list[int]] = {}
        self.fills: list[tuple[Part, UnknownTest]] = []
        for hole in filter(is_hole, parts):
            self._open(hole, terms)

    def _constrain(self, slot: Slot) -> None:
        add, does, test = self._sat.add, slot.does, slot.test
        for part, at in slot.at.items():
            add((-at, *(does[action] for action in sorted(part.actions))))
            if "drop" in part.actions:
                add((-at, slot.neutral if part.neutral else -slot.neutral))
            if isinstance(part, Leaf) and part.keeps_measure and part.measure:
                add((-at, -does["replace"], test.on[part.measure]))
                add((-at, -does["or"], test.on[part.measure]))
                add((-at, -does["replace" if part.is_member else "or"], -test.negated))
        for measure, on in test.on.items():
            if measure not in self._fields:  # it is only for the tests that have it
                add((-on, *(slot.at[leaf] for leaf in self._leaves if leaf.measure is measure)))
                add((-on, -test.is_rule))
        # A rule is inserted in a list, or is a new term or clause of a whole condition.
        add((-does["insert"], test.is_rule))
        add((-does["insert"], -test.negated))
        add((-test.is_rule, does["insert"], *(slot.at[r] for r in self._roots if r in slot.at)))
        add((-test.is_rule, does["insert"], does["and"], does["or"]))
        add((-test.is_rule, -does["or"], -test.negated))
        add((-test.is_rule, -does["and"], test.negated))
        add((-test.is_rule, -slot.is_tight))
        add((-slot.is_tight, does["swap"], does["and"], does["or"]))
        for action in ("and", "or"):
            add((-does[action], *test.on.values()))

    def _rank(self, slot: Slot) -> None:
        add, does, test, same = self._sat.add, slot.does, slot.test, -self.tiers[SAME_TESTS]
        for literal in (does["and"], does["or"], test.is_rule, *list(slot.op.values())[2:]):
            add((same, -literal))
        for leaf in self._leaves:
            replaced = same, -slot.at[leaf], -does["replace"]
            is_set = leaf.measure is None or leaf.measure.kind == "set"
            add((*replaced, test.on[leaf.measure] if leaf.measure else -TOP))
            add((*replaced, test.negated if leaf.negated and not is_set else -test.negated))
        add((-self.tiers[NEW_TESTS], -test.is_rule))
        add((-self.tiers[NEW_TESTS], -does["replace"], *test.on.values()))

    def _order(self, earlier: Slot, later: Slot) -> None:
        """Slots follow the places, so that no set of edits is tried in several orders."""
        sat, add = self._sat, self._sat.add
        for before, after in zip(earlier.reached, later.reached, strict=True):
            add((-after, before))
        same = sat.any_of(sat.both(earlier.at[p], later.at[p]) for p in self.places)
        for action in ("replace", "swap", "outcome"):
            add((-same, -later.does[action]))
        add((-same, -later.does["drop"], earlier.does["insert"]))
        add((-same, -earlier.does["drop"]))
        add((-same, -earlier.does["negate"]))
        joins = -later.is_tight, later.does["swap"]
        add((*joins, same))
        add((*joins, earlier.does["and"], earlier.does["or"]))
        add((*joins, -earlier.test.is_rule))
        for leaf in self._leaves:
            if leaf.keeps_measure:  # a cell can list values, but has no brackets
                add((-same, -later.at[leaf], later.does["or"], later.does["negate"]))
                add((-same, -later.at[leaf], -earlier.test.negated))

    def _open(self, hole: Part, terms: int) -> None:
        sat = self._sat
        if isinstance(hole, Outcome):
            self.values[hole] = unknown_code(sat, hole.output.type.count, hole.output.type.width)
        elif isinstance(hole, Leaf) and hole.measure:
            test = UnknownTest(sat, [hole.measure], hole.shape)
            self.fills.append((hole, test))
            for literal in (test.on[hole.measure], -test.is_rule):
                sat.add([literal])
            unless = -self.tiers[SAME_TESTS] if hole.shape and hole.shape.is_cell else -TOP
            sat.add((unless, test.negated if hole.negated else -test.negated))
        elif isinstance(hole, Hole):
            for _ in range(terms):
                test = UnknownTest(sat, self._fields)
                self.fills.append((hole, test))
                sat.add((-test.is_rule, -test.negated))
                sat.add((-self.tiers[SAME_TESTS], -test.is_rule))

    def forbid_new_constants(self) -> None:
        """From now on a number or an address is tested only where it was."""
        for slot in self.slots:
            for measure, on in slot.test.on.items():
                if measure.kind != "set":
                    own = [slot.at[leaf] for leaf in self._leaves if leaf.measure is measure]
                    self._sat.add((-on, *own))
                    self._sat.add((-on, slot.does["replace"]))

    @property
    def tests(self) -> list[UnknownTest]:
        return [slot.test for slot in self.slots] + [test for _, test in self.fills]

    def decode(self, model: Model) -> dict[int, Edit]:
        """By the index of each one's test."""
        edits = [slot.decode(model) for slot in self.slots]
        edits += [Edit(hole, "fill", test.decode(model)) for hole, test in self.fills]
        for hole, bits in self.values.items():
            assert isinstance(hole, Outcome)
            edits.append(Edit(hole, "fill", codes={hole.output: number(bits, model)}))
        return {index: edit for index, edit in enumerate(edits) if edit is not None}

    def outline(self, edits: Mapping[int, Edit], model: Model) -> Iterator[int]:
        """True literals that say all of these edits but the constants of their tests."""
        for index, slot in enumerate(self.slots):
            if (edit := edits.get(index)) is None:
                yield -slot.is_used
                continue
            yield from (slot.at[edit.part], slot.does[edit.action])
            details = [slot.is_tight, *([slot.op[edit.op]] if edit.op else [])]
            if edit.action in ("outcome", "insert"):
                details += [bit for bits in slot.codes.values() for bit in bits]
            if edit.action in WITH_TEST and edit.action != "insert":
                details += [slot.test.is_rule, slot.test.negated, *slot.test.on.values()]
            yield from (literal if model(literal) else -literal for literal in details)
