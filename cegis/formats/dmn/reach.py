"""The inputs of a table that the decisions before it can give."""

from collections.abc import Sequence
from functools import cached_property

from attrs import evolve

from cegis.formats.dmn.cases import Cases
from cegis.formats.dmn.composition import Composition
from cegis.formats.dmn.decisions import Use
from cegis.formats.dmn.dependence import dependence
from cegis.formats.dmn.subjects import Binding
from cegis.formats.feel.checks import Compare
from cegis.formats.feel.fields import codes_passing
from cegis.formats.feel.terms import NULL, Constant, Name, is_op
from cegis.formats.tables.feel import FeelInput
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.tables.rules import rule_table, signature_of
from cegis.logic.boxes import Box, Test, box_formula, formula_of_test
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula, all_of, any_of, iff, substitute, support
from cegis.runtime.budget import Budget
from cegis.solvers.engine import Engine
from cegis.solvers.sat_engine import SatEngine


class Feeding:
    """A whole model, evaluated once for all of its tables."""

    def __init__(self, composition: Composition, budget: Budget) -> None:
        self.composition, self.budget = composition, budget
        self.evaluation = composition.evaluations[0]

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
        self.rules: RuleTable = rule_table(evolve(table.draft, inputs=self._columns))
        fields = (Field(f"\0{i}", field.type) for i, field in enumerate(self.rules.signature))
        self._own = Signature(tuple(fields))  # so that no name is also one of the model's
        link = any_of(map(self._tied, uses))
        composition = feeding.composition
        subjects = composition.subjects[0]
        used = support(link)
        conditions = feeding.evaluation.conditions.subjects
        columns = [
            column
            for column in subjects.inputs
            if isinstance(column, FeelInput)
            and any(f.data in used for f in conditions[column.term].conditions.values())
        ]
        subjects = evolve(subjects, inputs=columns)
        inputs = signature_of([subjects])
        binding = Binding(feeding.evaluation, subjects, inputs)
        self._link = binding.formulas([link])[0] & binding.allowed & inputs.valid & self._own.valid
        self._engine: Engine = SatEngine((*self._own.bits, *inputs.bits), feeding.budget)
        self._shift = len(inputs.bits)
        self.doubt = dependence([column.term for column in columns], composition.unread)

    def _tied(self, use: Use) -> Formula:
        parts = zip(self._own, self._columns, use.values, strict=True)
        return use.allowed & all_of(self._tie(*part) for part in parts)

    def _tie(self, field: Field, column: FeelInput, cases: Cases) -> Formula:
        """The field has the constant that it is given, or passes the tests that its value does."""
        conditions, options = self._feeding.evaluation.conditions, []
        for term, where in cases.items():
            if isinstance(term, Constant) and (term == NULL or term.kind == column.value_kind):
                test = codes_passing(Compare("=", term), field.type)
                options.append(where & formula_of_test(field, test))
            elif isinstance(term, Constant) or is_op(term, "list", "context"):
                options.append(where)  # no value of the field stands for it
            else:
                known = conditions.subject(term).conditions
                checks = [c for c in (*column.checks.values(), column.domain) if c in known]
                tests = (formula_of_test(field, codes_passing(c, field.type)) for c in checks)
                options.append(where & all_of(map(iff, (known[c] for c in checks), tests)))
        return any_of(options)

    def can_be(self, box: Box, outside: Sequence[Box] = ()) -> bool:
        """Whether an input that can occur lies in the box, and in none of the others."""
        others = (~box_formula(self._own, other) for other in outside)
        return self._engine.find(self._link, box_formula(self._own, box), *others) is not None

    def first(self, where: Formula) -> int | None:
        """The smallest input that can occur, among those of a formula over the table's bits."""
        renaming = zip(self.rules.signature.bits, self._engine.variables, strict=False)
        (own,) = substitute([where], dict(renaming))
        order = list(reversed(range(self._shift, self._engine.size)))
        point = self._engine.first(self._link, own, order=order)
        return None if point is None else point >> self._shift

    @cached_property
    def domain(self) -> Box:
        """The table's own, narrowed for each input that is only ever given constants."""
        tests = list(self.rules.domain)
        anything: list[Test | None] = [None] * len(tests)
        for index, (field, column) in enumerate(zip(self._own, self._columns, strict=True)):
            terms = {term for use in self._uses for term in use.values[index]}
            kinds = {term.kind if isinstance(term, Constant) else None for term in terms}
            if kinds <= {"null", column.value_kind}:
                codes = (codes_passing(Compare("=", c), field.type) for c in set(column.given))
                boxes = ((*anything[:index], test, *anything[index + 1 :]) for test in codes)
                possible = (box[index] for box in boxes if self.can_be(box))
                tests[index] = Test.of(span for test in possible if test for span in test.spans)
        return tuple(tests)
