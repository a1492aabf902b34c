"""The function that a spec states, as a first program of some class."""

import sys
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from attrs import evolve

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import ProgramClass
from cegis.logic.formula import TRUE, any_of, support
from cegis.logic.programs import Expression, Program
from cegis.logic.rule_lists import FieldExpression, Form, RuleList, program_of
from cegis.logic.shapes import Shapes, separators
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.plugins import is_builtin
from cegis.solvers.choose import engine_for
from cegis.solvers.point_set import PointSet
from cegis.synthesis.classes.boxes import BoxClass
from cegis.synthesis.classes.lists import ListClass
from cegis.synthesis.classes.two_level import TwoLevelClass
from cegis.synthesis.minimize.boxes import Labels
from cegis.synthesis.minimize.boxes.passes import covering
from cegis.synthesis.minimize.boxes.sets import LabelledSets
from cegis.synthesis.minimize.collapse import MAX_TERMS, collapse, terms_needed
from cegis.synthesis.minimize.effort import Effort, TooLarge

_FORMS = {"dnf": "a DNF", "cnf": "a CNF", "dl": "a DNF, which a list starts from,"}
_UNITS = {"dnf": "terms", "cnf": "clauses", "dl": "rules", "expr": "nodes"}
_MAX_TREE_NODES = 100_000  # a circuit that shares more is no expression that anybody could read


class Stated:
    """For a spec that `is_function`."""

    def __init__(self, spec: Spec) -> None:
        self._spec, self._shapes = spec, Shapes(spec.inputs)
        self._given = spec.stated.get(spec.outputs[0])

    @cached_property
    def program(self) -> Program | None:
        """As it is written, in whatever form."""
        if self._given is not None or not self._forms:
            return self._given
        shapes, on = self._shapes, self._forms[0].formula
        return shapes.dnf(on) or shapes.cnf(on) or shapes.decision_list(on) or self._forms[0]

    @cached_property
    def _forms(self) -> list[Expression]:
        """Formulas that the spec spells out. One over the bits of fields would be no program."""
        spec = self._spec
        if not spec.signature.is_bits:
            return []
        found = separators(spec.requires(True), spec.requires(False))
        return [Expression(spec.inputs, formula) for formula in dict.fromkeys(found)]

    def conflict(self, budget: Budget) -> int | None:
        """A point at which the spec allows no value."""
        spec = self._spec
        is_written = self._given is not None and not isinstance(self._given, FieldExpression)
        if is_written or len(self._forms) == 1:
            return None
        engine = engine_for(spec.inputs, spec.constrained, budget)
        return engine.first(spec.assume, ~any_of(spec.allowed.values()))

    def as_written(self, kind: ProgramClass) -> Program | None:
        """The cheapest member that the spec spells out."""
        if not is_builtin(kind):  # a user's class may take any program for a member
            return None
        return min(filter(kind.contains, self._readings(kind.name)), key=kind.cost, default=None)

    def _readings(self, class_name: str) -> Iterator[Program]:
        if (given := self._given) is not None:
            yield given
        if isinstance(given, RuleList) and given.type == BOOL:  # one list can have several forms
            is_flat = all(code != given.default for _, code in given.rules)
            if class_name == "dl" or (is_flat and class_name == ("dnf", "cnf")[given.default]):
                yield evolve(given, form=cast("Form", class_name))
        shapes = self._shapes
        read = {"dnf": shapes.dnf, "cnf": shapes.cnf, "dl": shapes.decision_list}.get(class_name)
        for form in self._forms:
            if read is not None and (program := read(form.formula)) is not None:
                yield program
            elif class_name == "expr" and form.size <= _MAX_TREE_NODES:
                yield shapes.derivation(form.formula)

    def converted(self, kind: ProgramClass, budget: Budget, *, thorough: bool) -> Program | None:
        """Some member with the stated function. None is a proof if `kind.proves_absence`."""
        if isinstance(kind, TwoLevelClass | ListClass):
            program = self._collapsed(kind.name, budget, thorough)
            if kind.contains(program):
                return program
        if isinstance(kind, BoxClass) and kind.form != "cnf" and self._spec.function is not None:
            coded = self._as_coded(kind, budget)
            if kind.contains(coded) and (kind.form == "dl" or not coded.default):
                return coded
        return kind.consistent(self.knowledge(budget), budget, kind.max_size)

    def _as_coded(self, kind: BoxClass, budget: Budget) -> RuleList:
        """The order of a Python function's `return`s is a good first order of rules."""
        known = self.knowledge(budget)
        assert known.space is not None
        by_code = {int(code): points for code, points in known.by_code.items() if points}
        labels = Labels(kind.signature, known.space, by_code)
        regions = self._spec.function.regions()
        if kind.form == "dnf":  # all that is false goes to the default
            regions = [*(region for region in regions if region[1]), (TRUE, False)]
        draft = covering(
            LabelledSets(labels, Effort(sys.maxsize, budget)),
            ((known.space.bits(where), kind.type.code(value)) for where, value in regions),
        )
        return RuleList(kind.signature, tuple(draft.rules), draft.default, kind.type, kind.form)

    def knowledge(self, budget: Budget) -> Knowledge:
        spec = self._spec
        care = PointSet(spec.signature, spec.assume if spec.is_stated else spec.care)
        return Knowledge.of_target(self.program or self._least_values(), care, budget)

    def _least_values(self) -> Program:
        """Of a typed spec that writes no program: at each input, the first value that it allows."""
        spec, left, chosen = self._spec, TRUE, {}
        for code, allowed in spec.allowed.items():
            chosen[code], left = left & allowed, left & ~allowed
        return program_of(spec.signature, spec.field_of(spec.outputs[0]).type, chosen, "spec")

    def _collapsed(self, class_name: str, budget: Budget, thorough: bool) -> Program:
        spec, value = self._spec, class_name != "cnf"
        if reason := self.why_hopeless(class_name):
            raise Stopped(reason)
        sides = spec.requires(value), spec.requires(not value)
        try:
            cubes = collapse(spec.inputs, *sides, budget, thorough=thorough)
        except TooLarge:
            raise Stopped(
                f"as {_FORMS[class_name]} it grows too large{self._advice(class_name)}"
                + ("" if thorough else "; with a time limit, cegis tries for longer")
            ) from None
        program = TwoLevelClass(spec.inputs, value).program(cubes)
        return ListClass(spec.inputs).as_list(program) if class_name == "dl" else program

    def why_hopeless(self, class_name: str) -> str | None:
        """An early sign that no DNF or CNF of the function fits in memory."""
        spec, value = self._spec, class_name != "cnf"
        if class_name not in _FORMS or not spec.signature.is_bits:
            return None
        if 1 << len(spec.inputs) <= MAX_TERMS or 1 << len(support(spec.constraint)) <= MAX_TERMS:
            return None
        needed = terms_needed(spec.requires(value), spec.requires(not value))
        if needed <= MAX_TERMS:
            return None
        return (
            f"as {_FORMS[class_name]} it needs some 2^{needed.bit_length() - 1} "
            f"{'terms' if value else 'clauses'} or more, judging by random inputs"
            + self._advice(class_name)
        )

    def _advice(self, class_name: str) -> str:
        for other, unit in _UNITS.items():
            if other != class_name and (sizes := [p.size for p in self._readings_in(other)]):
                return f"; the class {other} (--class {other}) holds it in {min(sizes):,} {unit}"
        return "; try the class expr (--class expr)"

    def _readings_in(self, class_name: str) -> list[Program]:
        return [p for p in self._readings(class_name) if p is not self._given]
