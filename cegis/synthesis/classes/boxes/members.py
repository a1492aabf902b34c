"""DNFs, CNFs and first-match lists whose literals are simple tests on fields."""

from collections.abc import Callable, Iterator, Mapping

from attrs import frozen

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import Improvement, ProgramClass
from cegis.logic.boxes import tests_in
from cegis.logic.fields import Signature
from cegis.logic.programs import Program
from cegis.logic.rule_lists import Form, RuleList
from cegis.logic.types import Type
from cegis.runtime.budget import Budget
from cegis.solvers.point_set import PointSet
from cegis.solvers.sample import Sample
from cegis.solvers.table import Table
from cegis.synthesis.classes.boxes.mending import BoxMending
from cegis.synthesis.minimize.boxes import Labels, fit_boxes, shorten

_MANY_ROWS = 100  # with fewer, mending boxes takes little time, and needs no numpy


@frozen
class BoxClass(ProgramClass):
    signature: Signature
    type: Type
    form: Form
    width: int | None = None
    max_size: int | None = None
    counts_literals: bool = False
    keeps_default: bool = False  # while minimising

    @property
    def inputs(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.signature.bits

    @property
    def name(self) -> str:
        return self.form

    def cost(self, program: Program) -> int:
        return program.literals if self.counts_literals else program.size

    def contains(self, program: Program) -> bool:
        return (
            isinstance(program, RuleList)
            and program.signature == self.signature
            and program.type == self.type
            and program.form == self.form
            and self._is_within(program, self.max_size)
        )

    def _is_within(self, program: RuleList, max_size: int | None) -> bool:
        if max_size is not None and program.size > max_size:
            return False
        return self.width is None or all(tests_in(box) <= self.width for box, _ in program.rules)

    def proposer(self, knowledge: Knowledge, budget: Budget) -> Callable[[], Program | None]:
        learner = _learner(knowledge, self._empty)

        def propose() -> Program | None:
            nonlocal learner
            program = learner()
            if self._is_within(program, self.max_size):
                return program
            found = self._fit_exactly(knowledge, budget, self.max_size)
            learner = _learner(knowledge, found or self._empty)
            return found

        return propose

    def consistent(
        self, knowledge: Knowledge, budget: Budget, max_size: int | None
    ) -> Program | None:
        program = _learner(knowledge, self._empty)()
        if self._is_within(program, max_size):
            return program
        return self._fit_exactly(knowledge, budget, max_size)

    def fit_labels(
        self, labels: Mapping[int, int], budget: Budget, max_size: int | None
    ) -> Program | None:
        rows = Table(self.inputs, budget, labels)
        knowledge = Knowledge(PointSet(self.signature), budget, rows)
        for point, code in labels.items():
            knowledge.add_example(point, code)
        return self.consistent(knowledge, budget, max_size)

    def fit_sample(self, sample: Sample, budget: Budget, max_size: int | None) -> Program | None:
        return self.fit_labels(sample.labels(), budget, max_size)

    def minimize(
        self, target: Knowledge, program: Program, budget: Budget
    ) -> Iterator[Improvement]:
        assert isinstance(program, RuleList)
        cost = "literals" if self.counts_literals else "terms"
        steps = shorten(
            self._labels(target),
            program,
            cost=cost,
            width=self.width,
            max_size=self.max_size,
            keeps_default=self.keeps_default,
            budget=budget,
        )
        for better, bound in steps:
            yield Improvement(better, bound, bound == self.cost(better))

    def _fit_exactly(
        self, knowledge: Knowledge, budget: Budget, max_size: int | None
    ) -> RuleList | None:
        return fit_boxes(
            self._labels(knowledge),
            self.type,
            self.form,
            max_size=max_size,
            width=self.width,
            budget=budget,
        )

    def _labels(self, knowledge: Knowledge) -> Labels:
        assert knowledge.space is not None
        by_code = {int(code): points for code, points in knowledge.by_code.items() if points}
        return Labels(self.signature, knowledge.space, by_code)

    @property
    def _empty(self) -> RuleList:
        return RuleList(self.signature, (), int(self.form == "cnf"), self.type, self.form)


def _learner(knowledge: Knowledge, start: RuleList) -> Callable[[], RuleList]:
    rows = None if knowledge.table is None else knowledge.table.rows
    if knowledge.is_scattered or len(rows or ()) > _MANY_ROWS:
        from cegis.synthesis.classes.boxes.covering import BoxCovering

        return BoxCovering(knowledge, start)
    return BoxMending(knowledge, start)
