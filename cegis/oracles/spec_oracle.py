"""The oracle of a spec: each group of outputs is a problem of its own."""

from typing import Any

from cegis.core.answers import Answer
from cegis.core.oracle import Oracle
from cegis.core.questions import Problem, Question
from cegis.logic.formula import Formula, calls_in
from cegis.logic.spec import Spec
from cegis.oracles.checker import EquivalenceChecker
from cegis.oracles.teaching import Teaching
from cegis.solvers.choose import engine_for
from cegis.solvers.point_set import PointSet


class SpecOracle(Oracle):
    default_rule = "smallest"

    def __init__(self, spec: Spec, backend: str = "auto", teaching: Teaching | None = None) -> None:
        self._teaching = teaching or Teaching()
        self.keeps_rule = self._teaching.oracle_rule is None
        self.spec, self._backend = spec, backend
        self.inputs, self.outputs, self.source = spec.inputs, spec.outputs, spec.source
        self.signature, self.types, self.warnings = spec.signature, spec.types, spec.warnings
        self.groups = {group.outputs: group for group in spec.groups}
        self._narrowed: dict[tuple[str, ...], Spec] = {}
        self._checker: EquivalenceChecker | None = None

    def problems(self) -> list[Problem]:
        problems = []
        for outputs, group in self.groups.items():
            spec = self._spec(outputs)
            calls = [] if spec is group else calls_in(group.constraint)
            aliases = tuple(arg.data for arg in calls[0].args) if calls else None
            care, is_function = _public(spec)
            points = PointSet(spec.signature, care)
            flags = is_function, spec.is_pointwise
            problems.append(Problem(points, outputs, *flags, spec.parameters, aliases, spec.types))
        return problems

    def checker_of(self, outputs: tuple[str, ...]) -> EquivalenceChecker:
        if self._checker is None or self._checker.spec is not self._spec(outputs):
            self._checker = EquivalenceChecker(self._spec(outputs), self._backend, many=True)
        return self._checker

    def ask(self, question: Question) -> Answer:
        return self._teaching.answer(self.checker_of(tuple(question.programs)), question)

    def settings(self) -> dict[str, Any]:
        return self._teaching.settings()

    def part(self, outputs: tuple[str, ...]) -> "SpecOracle":
        """An oracle for one problem alone, which is cheap to send to a worker."""
        return SpecOracle(self.groups[outputs], self._backend, self._teaching)

    def _spec(self, outputs: tuple[str, ...]) -> Spec:
        if outputs not in self._narrowed:
            self._narrowed[outputs] = self.groups[outputs].over_parameters()
        return self._narrowed[outputs]

    def __reduce__(self) -> tuple[Any, ...]:
        return SpecOracle, (self.spec, self._backend, self._teaching)


def _public(spec: Spec) -> tuple[Formula, bool]:
    """The care set, and whether a region fixes the values in it."""
    if not (spec.is_function and spec.outputs[0] in spec.types):
        return spec.care, spec.is_function
    if spec.is_stated:
        return spec.assume, True
    engine = engine_for(spec.inputs, spec.assume)
    if engine.find(spec.assume, ~spec.care) is None:
        return spec.assume, True
    if engine.find(spec.narrowed) is None:
        return spec.care, True
    return spec.care | spec.narrowed, False
