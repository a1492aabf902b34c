"""The inputs of a table that the decisions before it can give."""

from collections.abc import Sequence
from functools import cache, cached_property
from random import Random

from attrs import evolve

from cegis.formats.dmn.cases import Cases
from cegis.formats.dmn.composition import Composition
from cegis.formats.dmn.decisions import Use
from cegis.formats.dmn.dependence import dependence
from cegis.formats.dmn.subjects import Binding
from cegis.formats.dmn.tables import bare_rules
from cegis.formats.feel.checks import Check, Compare
from cegis.formats.feel.fields import codes_passing
from cegis.formats.feel.terms import NULL, Constant, Name
from cegis.formats.tables.feel import FeelInput
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.tables.rules import signature_of
from cegis.logic.bitsets import evaluate
from cegis.logic.boxes import Box, Test, formula_of_test
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import TRUE, Formula, all_of, any_of, iff, substitute, support
from cegis.logic.types import null_code
from cegis.runtime.budget import Budget
from cegis.solvers.engine import Engine
from cegis.solvers.sat_engine import SatEngine

_SAMPLES = 1 << 15


class Feeding:
    """A whole model, evaluated once for all of its tables."""

    def __init__(self, composition: Composition, budget: Budget) -> None:
        self.composition, self.budget = composition, budget
        self.evaluation = composition.evaluations[0]
        self._engine: Engine | None = None

    @cached_property
    def inputs(self) -> Signature:
        return signature_of(self.composition.subjects)

    @cached_property
    def _binding(self) -> Binding:
        return Binding(self.evaluation, self.composition.subjects[0], self.inputs)

    @cached_property
    def possible(self) -> Formula:
        return self.inputs.valid & self._binding.allowed

    @cached_property
    def bound(self) -> dict[Formula, Formula]:
        """Each formula over conditions that a table uses, as one over the bits of the inputs."""
        subjects = self.evaluation.conditions.subjects.values()
        formulas = [formula for subject in subjects for formula in subject.conditions.values()]
        formulas += self._used
        return dict(zip(formulas, self._binding.formulas(formulas), strict=True))

    @cached_property
    def _used(self) -> list[Formula]:
        formulas = []
        for use in (use for uses in self.evaluation.uses.values() for use in uses):
            formulas += [use.allowed, *use.matches]
            formulas += [where for cases in use.values for where in cases.values()]
        return formulas

    @cached_property
    def samples(self) -> dict[Formula, int]:
        """The random inputs in each formula that a table uses. They spare most proofs."""
        rng, everywhere = Random(0), (1 << _SAMPLES) - 1
        columns = {bit: rng.getrandbits(_SAMPLES) for bit in self.inputs.bits}
        for field in self.inputs:  # a code that is no value becomes null, and so do some others
            (kept,) = evaluate([Signature((field,)).valid], columns, everywhere)
            if (null := null_code(field.type)) is not None:
                kept &= (
                    rng.getrandbits(_SAMPLES)
                    | rng.getrandbits(_SAMPLES)
                    | rng.getrandbits(_SAMPLES)
                )
            for place, bit in enumerate(reversed(field.bits)):
                rest = everywhere ^ kept if (null or 0) >> place & 1 else 0
                columns[bit] = columns[bit] & kept | rest
        formulas = self._used
        roots = [self.possible, *(self.bound[formula] for formula in formulas)]
        possible, *values = evaluate(roots, columns, everywhere)
        return {formula: possible & value for formula, value in zip(formulas, values, strict=True)}

    def engine(self, room: int) -> Engine:
        """One for all tables, so that they share its encoding. Its first bits are spare ones."""
        if self._engine is None or self._engine.size < room + len(self.inputs.bits):
            spare = [f"\0{place}" for place in range(2 * room)]
            self._engine = SatEngine((*spare, *self.inputs.bits), self.budget)
        return self._engine

    def reach(self, name: str) -> "Reach | None":
        """None if the table's inputs are simply inputs, or if not all that feeds it is known."""
        uses = self.evaluation.uses.get(name, [])
        owner = self.evaluation.model.tables[name][0]
        if owner.name in self.composition.unread or (owner.is_function and self.composition.unread):
            return None
        for use in uses:
            terms = {term for cases in use.values for term in cases}
            if len(terms) == len(use.values) and all(isinstance(term, Name) for term in terms):
                return None
        return Reach(self, name, uses) if uses else None


class Reach:
    """Ties a table's own fields to the model's inputs, for a SAT solver to ask what can occur."""

    def __init__(self, feeding: Feeding, name: str, uses: Sequence[Use]) -> None:
        self._feeding, self._uses = feeding, uses
        table = feeding.evaluation.table(name)[0]
        self._columns = [
            evolve(
                c, given=tuple(t for use in uses for t in use.values[i] if isinstance(t, Constant))
            )
            for i, c in enumerate(table.inputs)
        ]
        self.rules: RuleTable = bare_rules(evolve(table.draft, inputs=self._columns))
        signature = self.rules.signature
        self._engine = feeding.engine(len(signature.bits))
        self._spare = dict(zip(signature.bits, self._engine.variables, strict=False))
        self._own = cache(self._renamed)
        self._tied_uses = any_of(map(self._tied, uses))
        self._link = self._tied_uses & feeding.possible & self._own(signature.valid)

    @property
    def doubt(self) -> str | None:
        """Why an input that is taken to occur may still be impossible."""
        feeding = self._feeding
        if feeding.composition.doubt is None:
            return None
        used = support(self._tied_uses)
        pairs = zip(feeding.evaluation.conditions.subjects, feeding.inputs, strict=True)
        terms = [term for term, field in pairs if not used.isdisjoint(field.bits)]
        return dependence(terms, feeding.composition.unread)

    def _renamed(self, formula: Formula) -> Formula:
        """The table's fields take spare bits, since their names may also be the model's."""
        return substitute([formula], self._spare)[0]

    def _test(self, field: Field, check: Check) -> Formula:
        return self._own(formula_of_test(field, codes_passing(check, field.type)))

    def _tied(self, use: Use) -> Formula:
        parts = zip(self.rules.signature, self._columns, use.values, strict=True)
        return self._feeding.bound[use.allowed] & all_of(self._tie(*part) for part in parts)

    def _tie(self, field: Field, column: FeelInput, cases: Cases) -> Formula:
        """The field has the constant that it is given, or passes the tests that its value does."""
        bound, options = self._feeding.bound, []
        for term, where in cases.items():
            same = TRUE  # unless a value of the field stands for the term
            if isinstance(term, Constant) and (term == NULL or term.kind == column.value_kind):
                same = self._test(field, Compare("=", term))
            elif subject := self._feeding.evaluation.conditions.subjects.get(term):
                known = subject.conditions
                checks = [c for c in (*column.checks.values(), column.domain) if c in known]
                same = all_of(iff(bound[known[c]], self._test(field, c)) for c in checks)
            options.append(bound[where] & same)
        return any_of(options)

    def can_be(self, box: Box, outside: Sequence[Box] = ()) -> bool:
        """Whether an input that can occur lies in the box, and in none of the others."""
        inside, *others = (self._box(own) for own in (box, *outside))
        return self._engine.find(self._link, inside, *(~other for other in others)) is not None

    def _box(self, box: Box) -> Formula:
        pairs = zip(self.rules.signature, box, strict=True)
        return all_of(self._own(formula_of_test(field, test)) for field, test in pairs if test)

    def can_decide(self, row: Row, earlier: Sequence[Row]) -> bool:
        """Whether the rule matches an input that can occur, and that the others do not match."""
        samples = self._feeding.samples
        for use in self._uses:
            left = samples[use.allowed] & samples[use.matches[row.number - 1]]
            for other in earlier:
                left &= ~samples[use.matches[other.number - 1]]
            if left:
                return True
        return self.can_be(row.box, [other.box for other in earlier])

    def first(self, where: Formula) -> int | None:
        """The smallest input that can occur, among those of a formula over the table's bits."""
        shift = self._engine.size - len(self._spare)
        order = list(reversed(range(shift, self._engine.size)))
        point = self._engine.first(self._link, self._renamed(where), order=order)
        return None if point is None else point >> shift

    def _was_sampled(self, index: int, value: Constant) -> bool:
        samples = self._feeding.samples
        uses = (use for use in self._uses if value in use.values[index])
        return any(samples[use.allowed] & samples[use.values[index][value]] for use in uses)

    @cached_property
    def domain(self) -> Box:
        """The table's own, narrowed for each input that is only ever given constants."""
        tests = list(self.rules.domain)
        anything: list[Test | None] = [None] * len(tests)
        for index, (field, column) in enumerate(
            zip(self.rules.signature, self._columns, strict=True)
        ):
            terms = {term for use in self._uses for term in use.values[index]}
            kinds = {term.kind if isinstance(term, Constant) else None for term in terms}
            if kinds <= {"null", column.value_kind}:
                possible = []
                for constant in dict.fromkeys(column.given):
                    test = codes_passing(Compare("=", constant), field.type)
                    box = (*anything[:index], test, *anything[index + 1 :])
                    if self._was_sampled(index, constant) or self.can_be(box):
                        possible.append(test)
                tests[index] = Test.of(span for test in possible for span in test.spans)
        return tuple(tests)
