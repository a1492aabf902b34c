"""What is known at single points, and the edits that fit it."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from itertools import product
from operator import and_

from attrs import evolve, frozen

from cegis.core.atoms import split_atom
from cegis.logic.bitsets import evaluate
from cegis.logic.formula import Formula, support, walk
from cegis.logic.points import ones_of, to_point, to_values
from cegis.runtime.budget import Budget
from cegis.solvers.sat import TOP, Sat
from cegis.synthesis.edits.parts import (
    Cases,
    Chain,
    Edit,
    Hole,
    Leaf,
    Measure,
    NewTest,
    Original,
    Part,
    is_hole,
    parts_of,
)
from cegis.synthesis.edits.semantics import Literals, Meaning, Sets
from cegis.synthesis.edits.slots import Slots
from cegis.synthesis.edits.unknowns import Model

Codes = Mapping[Measure, int]
MATCHED = ""  # stands beside the output bits, and is the name of none


class Facts:
    """Points, with what the spec asks at them. A set of them is an integer."""

    def __init__(self, original: Original, outputs: Sequence[str]) -> None:
        self.signature, self.fields = original.signature, original.measures
        self.roots = [original.roots[name] for name in outputs]
        self.bits = [bit for name in outputs for bit in original.outputs[name].bits]
        if original.matched is not None:
            self.roots.append(original.matched)
            self.bits.append(MATCHED)
        parts = parts_of(self.roots)
        self.holes = [part for part in parts if isinstance(part, Hole)]
        leaves = (part for part in parts if isinstance(part, Leaf))
        self._leaves = [leaf for leaf in leaves if leaf.measure or not leaf.definition]
        measures = dict.fromkeys(leaf.measure for leaf in self._leaves if leaf.measure)
        self._computed = [measure for measure in measures if measure not in self.fields]
        lists = [root for root in self.roots if isinstance(root, Cases)]
        self.rows = [
            (row, all(cases.outcomes[i] and not cases.must_agree for cases in lists))
            for i, rule in enumerate(lists[0].rules if lists else ())
            if isinstance(row := rule.condition, Chain) and row.is_row
        ]
        self.index: dict[int, int] = {}
        self.codes: list[Codes] = []
        self.required: dict[tuple[int, Formula], None] = {}  # by index: formulas over atoms
        self._truth = dict.fromkeys(self._leaves, 0)
        self._columns = dict.fromkeys(self.signature.bits, 0)

    def add(self, point: int, relation: Formula | None = None) -> int:
        if point not in self.index:
            bit, values = 1 << len(self.codes), to_values(point, self.signature.bits)
            self.index[point] = len(self.codes)
            by_name = dict(zip(self.signature.names, self.signature.codes(point), strict=True))
            codes = {measure: by_name[measure.field.name] for measure in self.fields}
            for measure in self._computed:
                codes[measure] = to_point(evaluate(measure.bits, values), measure.field.bits)
            self.codes.append(codes)
            for name in filter(values.__getitem__, values):
                self._columns[name] |= bit
            for leaf in self._leaves:
                if leaf.measure is None:
                    self._truth[leaf] |= bit * evaluate([leaf.formula], values)[0]
                elif leaf.test.holds(codes[leaf.measure]) != leaf.negated:
                    self._truth[leaf] |= bit
        if relation is not None:
            self.required[self.index[point], relation] = None
        return self.index[point]

    def truth(self, leaf: Leaf) -> int:
        return self._truth[leaf]

    def holds(self, formula: Formula) -> int:
        return -formula.data if formula.op == "const" else evaluate([formula], self._columns, -1)[0]

    def cells(self, row: Chain) -> Sequence[Part]:
        return row.operands

    def passing(self, new: NewTest) -> int:
        tests = new.tests.items()
        inside = (all(test.holds(codes[m]) for m, test in tests) for codes in self.codes)
        return sum(1 << index for index, holds in enumerate(inside) if holds != new.negated)

    def broken(self, values: Sequence[int], among: int) -> int:
        """The points of `among` at which these sets, one for each output bit, break the spec."""
        by_bit, wrong = dict(zip(self.bits, values, strict=True)), 0
        for index, relation in self.required:
            if among >> index & 1:
                atoms = {x: by_bit[split_atom(x)[0]] >> index & 1 for x in support(relation)}
                wrong |= (1 - evaluate([relation], atoms)[0]) << index
        return wrong


class _OnePoint:
    """A row decides only if each cell that fails takes an edit, and each earlier match does too."""

    def __init__(self, facts: Facts, index: int, edits: int) -> None:
        self._facts, self._index = facts, index
        self._cells: dict[Chain, Sequence[Part] | None] = {}
        for row, hides_later in facts.rows:
            holes = [cell for cell in row.operands if is_hole(cell)]
            cells = (cell for cell in row.operands if isinstance(cell, Leaf) and not cell.shape)
            failing = [cell for cell in cells if not facts.truth(cell) >> index & 1]
            spare = edits - len(failing)
            self._cells[row] = None if spare < 0 else row.operands if spare else [*failing, *holes]
            if hides_later and not failing and not holes:
                edits -= 1

    def truth(self, leaf: Leaf) -> int:
        return TOP if self._facts.truth(leaf) >> self._index & 1 else -TOP

    def holds(self, formula: Formula) -> int:
        return TOP if self._facts.holds(formula) >> self._index & 1 else -TOP

    def cells(self, row: Chain) -> Sequence[Part] | None:
        return self._cells[row]


class Encoding:
    """Is there a repair of at most `count` edits that fits the facts?"""

    def __init__(self, facts: Facts, count: int, terms: int, budget: Budget) -> None:
        self.facts, self.count, self.terms = facts, count, terms
        self.sat = Sat(budget)
        self.slots = Slots(self.sat, facts.roots, facts.fields, count, terms)
        self.fills_holes = self.sat.new()  # unless this is assumed, they take any values
        self._switches = self.sat.variables
        self._logic = Literals(self.sat)
        self._meaning = Meaning(self.slots, self._logic, lambda literal: literal)
        self._values: list[dict[str, int]] = []
        self._required = 0
        self._foci: dict[int, int] = {}

    def values_at(self, point: int) -> dict[str, int]:
        """The literal of each output bit."""
        index = self.facts.add(point)
        self._catch_up()
        return self._values[index]

    def focus(self) -> int:
        """A literal that confines edits of cells to those that alone could mend a known mistake."""
        facts, sat = self.facts, self.sat
        if not facts.rows or self.slots.fills or self.slots.values:
            return TOP
        unedited = Meaning(self.slots, Sets(), lambda literal: -(literal < 0))
        values, clash = unedited.values(facts.roots, facts, [0] * self.count, {})
        wrong = facts.broken([bit for bits in values for bit in bits], -1) | clash
        if wrong not in self._foci:
            self._foci[wrong] = focus = sat.new()
            for row, _ in facts.rows:
                truths = [facts.truth(cell) for cell in row.operands if isinstance(cell, Leaf)]
                for index, cell in enumerate(row.operands):
                    if not reduce(and_, truths[:index] + truths[index + 1 :], wrong):
                        for part, slot in product(parts_of([cell]), self.slots.slots):
                            sat.add((-focus, -slot.at.get(part, -TOP)))
        return self._foci[wrong]

    def solve(self, assumptions: Sequence[int], conflicts: int | None) -> "Attempt | None":
        self._catch_up()
        if not self.sat.solve(assumptions, conflicts):
            return None
        values = self.sat.model()[: self._switches]

        def model(literal: int) -> bool:
            return values[abs(literal) - 1] == literal

        return Attempt(_Outline(self, model), self.slots.decode(model))

    def _catch_up(self) -> None:
        facts, sat = self.facts, self.sat
        for index in range(len(self._values), len(facts.codes)):
            tests = [test.holds(facts.codes[index]) for test in self.slots.tests]
            filled = list(zip(self.slots.fills, tests[self.count :], strict=True))
            holes: dict[Part, int] = {
                hole: self._logic.ite(
                    self.fills_holes, sat.any_of(x for (h, _), x in filled if h is hole), sat.new()
                )
                for hole in facts.holes
            }
            point = _OnePoint(facts, index, self.count)
            values, clash = self._meaning.values(facts.roots, point, tests, holes)
            sat.add([-clash])
            literals = (bit for bits in values for bit in bits)
            self._values.append(dict(zip(facts.bits, literals, strict=True)))
        for index, relation in list(facts.required)[self._required :]:
            gates: dict[Formula, int] = {}
            for node in walk([relation]):
                gates[node] = (
                    self._values[index][split_atom(node.data)[0]]
                    if node.op == "var"
                    else sat.gate(node, [gates[arg] for arg in node.args])
                )
            sat.add([gates[relation]])
        self._required = len(facts.required)


@frozen(eq=False)
class _Outline:
    """A model, for all but the constants of its tests."""

    encoding: Encoding
    model: Model

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.encoding.slots, Sets(), lambda literal: -self.model(literal))


@frozen
class Attempt:
    """Edits, by the index of their tests among the slots'."""

    _outline: _Outline
    by_index: Mapping[int, Edit]

    @property
    def edits(self) -> list[Edit]:
        return list(self.by_index.values())

    @property
    def outline(self) -> list[int]:
        return list(self._outline.encoding.slots.outline(self.by_index, self._outline.model))

    def is_rule(self, index: int) -> bool:
        tests = self._outline.encoding.slots.tests
        return index < len(tests) and self._outline.model(tests[index].is_rule)

    def with_test(self, index: int, test: NewTest) -> "Attempt":
        changed = {index: evolve(self.by_index[index], test=test)}
        return Attempt(self._outline, {**self.by_index, **changed})

    def needs(self, index: int) -> tuple[list[Codes], list[Codes]]:
        """With the other edits as they are: where this test must hold, and where it must not."""
        encoding, edits = self._outline.encoding, self.by_index
        facts, count = encoding.facts, len(encoding.slots.tests)
        tests = [
            facts.passing(edits[i].test) if i in edits and i != index else 0 for i in range(count)
        ]
        results = []
        for outcome in (Sets.false, Sets.true):
            tests[index] = outcome
            values, clash = self._outline.meaning.values(facts.roots, facts, tests, {})
            results.append(([bit for bits in values for bit in bits], clash))
        matters = 0
        for one, other in zip(results[0][0], results[1][0], strict=True):
            matters |= one ^ other
        everything = (1 << len(facts.codes)) - 1
        ones, zeros = ((facts.broken(bits, matters) | c) & everything for bits, c in results)
        return [facts.codes[i] for i in ones_of(ones)], [facts.codes[i] for i in ones_of(zeros)]
