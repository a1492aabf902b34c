"""DNFs, and CNFs as their dual: a CNF is a DNF of the points where it is 0."""

from collections.abc import Callable, Iterator, Sequence

from attrs import frozen

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import Improvement, Template
from cegis.logic.points import Cube
from cegis.logic.programs import CNF, DNF, Program, in_reading_order
from cegis.runtime.budget import Budget
from cegis.solvers.point_set import PointSet, formula_of
from cegis.solvers.sample import Sample
from cegis.solvers.sat import Sat
from cegis.solvers.table import MAX_TABLE_INPUTS
from cegis.synthesis import minimize
from cegis.synthesis.classes.guessers import Committee
from cegis.synthesis.classes.relevant import RelevantInputs
from cegis.synthesis.classes.symbolic_repair import SymbolicRepair
from cegis.synthesis.classes.term_class import TermClass
from cegis.synthesis.minimize.foil import sequential_cover
from cegis.synthesis.minimize.templates import DnfTemplate

# A large table makes each query dearer but allows better guesses, which pays in a long run.
_PATIENCE = 300


@frozen
class TwoLevelClass(TermClass):
    inputs: tuple[str, ...]
    value: bool  # of the points that terms cover: True for a DNF, False for a CNF
    width: int | None = None
    max_size: int | None = None
    counts_literals: bool = False

    @property
    def name(self) -> str:
        return "dnf" if self.value else "cnf"

    def extended(self, program: Program | None, term: Cube) -> list[Program]:
        return [self.program(() if program is None else (term, *self.cubes(program)))]

    def program(self, cubes: Sequence[Cube]) -> Program:
        return (DNF if self.value else CNF)(self.inputs, tuple(cubes))

    @staticmethod
    def cubes(program: Program) -> tuple[Cube, ...]:
        assert isinstance(program, DNF | CNF)
        return program.terms if isinstance(program, DNF) else program.excluded

    def contains(self, program: Program) -> bool:
        return (
            isinstance(program, DNF if self.value else CNF)
            and (self.max_size is None or program.size <= self.max_size)
            and (self.width is None or all(c.width <= self.width for c in self.cubes(program)))
        )

    def tidied(self, program: Program) -> Program:
        return self.program(in_reading_order(self.cubes(program), len(self.inputs)))

    def fit_sample(self, sample: Sample, budget: Budget, max_size: int | None) -> Program | None:
        sample = sample if self.value else sample.inverted()
        cubes = (
            sequential_cover(sample, self.width)
            if max_size is None
            else minimize.fit_cover(sample, max_terms=max_size, width=self.width, budget=budget)
        )
        return None if cubes is None else self.program(cubes)

    def proposer(self, knowledge: Knowledge, budget: Budget) -> Callable[[], Program | None]:
        return _Proposer(self, knowledge, budget)

    def minimize(
        self, target: Knowledge, program: Program, budget: Budget
    ) -> Iterator[Improvement]:
        for (best,), lower_bound, minimal in self.minimize_shared([(target.care, program)], budget):
            yield Improvement(best, lower_bound, minimal)

    def minimize_shared(
        self, accepted: Sequence[tuple[PointSet, Program]], budget: Budget
    ) -> Iterator[tuple[list[Program], int, bool]]:
        """Ever fewer distinct terms over (care set, program) pairs, the bound, and if it is met."""
        for covers in minimize.minimize_covers(
            self.inputs,
            [minimize.Target(formula_of(care), self.cubes(program)) for care, program in accepted],
            cost="literals" if self.counts_literals else "terms",
            width=self.width,
            max_terms=self.max_size,
            budget=budget,
        ):
            yield list(map(self.program, covers.terms)), covers.lower_bound, covers.minimal

    def template(self, sat: Sat, cost: int) -> Template:
        terms = max(cost, 1) if self.counts_literals else cost  # `true` is a term of no literal
        terms = terms if self.max_size is None else min(terms, self.max_size)
        return _Template(self, DnfTemplate(sat, len(self.inputs), terms, self.width))


class _Proposer:
    """The width and the examples pick the method, so a blind run takes the same branches."""

    def __init__(self, kind: TwoLevelClass, knowledge: Knowledge, budget: Budget) -> None:
        self._kind, self._knowledge, self._budget = kind, knowledge, budget
        self._committee = Committee(is_scattered=knowledge.is_scattered)
        self._relevant = RelevantInputs(knowledge, kind.value, self._committee)
        self._symbolic = SymbolicRepair(knowledge, kind.value, kind.width)
        self._terms: list[Cube] = []  # of the last proposal

    def __call__(self) -> Program | None:
        kind, knowledge = self._kind, self._knowledge
        drags_on = len(knowledge.examples) > _PATIENCE and len(kind.inputs) <= MAX_TABLE_INPUTS
        if knowledge.table is None and drags_on:
            knowledge.tabulate()
        terms = self._without_table() if knowledge.table is None else self._on_table()
        if terms is not None and kind.max_size is not None and len(terms) > kind.max_size:
            small = kind.consistent(knowledge, self._budget, kind.max_size)
            terms = None if small is None else list(kind.cubes(small))
        if terms is None:
            return None
        self._terms = terms
        return kind.program(terms)

    def _on_table(self) -> list[Cube] | None:
        sample = self._knowledge.sample()
        if not self._kind.value:
            sample = sample.inverted()
        if self._kind.width is None and sample.table.rows is None:
            self._committee.score(sample)
            terms = self._committee.guess(sample, self._knowledge.care_bits(sample.table))
            if terms is not None:
                return terms
        return sequential_cover(sample, self._kind.width, self._terms)

    def _without_table(self) -> list[Cube] | None:
        if self._kind.width is None and (terms := self._relevant()) is not None:
            return terms
        self._knowledge.unfocus()
        is_certified = self._knowledge.last_certified == self._kind.program(self._terms)
        return self._symbolic(self._terms, is_certified)


class _Template:
    def __init__(self, kind: TwoLevelClass, slots: DnfTemplate) -> None:
        self._kind, self._slots = kind, slots
        self.used: Sequence[int] = slots.literals if kind.counts_literals else slots.used

    def value(self, point: int) -> int:
        return self._slots.value(point) * (1 if self._kind.value else -1)

    def decode(self, model: Sequence[int]) -> Program:
        return self._kind.program(self._slots.cubes(model))
