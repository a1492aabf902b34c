"""The class of decision lists."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from attrs import evolve, frozen

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import Improvement, Template
from cegis.logic.points import Cube
from cegis.logic.programs import DecisionList, Program
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers.sample import Sample
from cegis.solvers.sat import Sat
from cegis.synthesis.classes.greedy_list import greedy_list, polished
from cegis.synthesis.classes.term_class import TermClass
from cegis.synthesis.classes.two_level import TwoLevelClass
from cegis.synthesis.minimize.templates import ListTemplate

_FIRST_EFFORT = 2000  # conflicts; doubled each round
_RESTARTS = 20  # of the greedy method, each round
_MAX_TEMPLATE_CELLS = 4000  # rules times inputs, past which SAT has no chance


@frozen
class ListClass(TermClass):
    inputs: tuple[str, ...]
    width: int | None = None
    max_size: int | None = None
    counts_literals: bool = False

    name = "dl"

    def extended(self, program: Program | None, term: Cube) -> list[Program]:
        if not isinstance(program, DecisionList):
            return [DecisionList(self.inputs, (), value) for value in (False, True)]
        return [evolve(program, rules=((term, value), *program.rules)) for value in (False, True)]

    def contains(self, program: Program) -> bool:
        return (
            isinstance(program, DecisionList)
            and (self.max_size is None or program.size <= self.max_size)
            and (self.width is None or all(t.width <= self.width for t, _ in program.rules))
        )

    def template(self, sat: Sat, cost: int) -> Template:
        rules = cost if self.max_size is None else min(cost, self.max_size)
        return _Template(self, ListTemplate(sat, len(self.inputs), rules, self.width))

    def fit_sample(self, sample: Sample, budget: Budget, max_size: int | None) -> Program | None:
        program = greedy_list(sample, self.width, Random(0))
        if program is not None and max_size is not None and program.size > max_size:
            program = polished(program, sample)
            if program.size > max_size:
                by_rules = ListClass(self.inputs, self.width)
                return _BoundedSearch(by_rules, max_size, budget).solve(sample)
        return program

    def proposer(self, knowledge: Knowledge, budget: Budget) -> Callable[[], Program | None]:
        if self.width is None and self.max_size is None:
            propose_dnf = TwoLevelClass(self.inputs, True).proposer(knowledge, budget)
            return lambda: self.as_list(propose_dnf())
        rng = Random(0)
        rules: Sequence[tuple[Cube, bool]] = ()
        bounded: _BoundedSearch | None = None

        def fit(sample: Sample) -> Program | None:
            nonlocal rules, bounded
            program = greedy_list(sample, self.width, rng, rules)
            if program is None:
                return None
            program = polished(program, sample)
            rules = program.rules
            if self.max_size is None or program.size <= self.max_size:
                return program
            by_rules = ListClass(self.inputs, self.width)
            bounded = bounded or _BoundedSearch(by_rules, self.max_size, budget)
            return bounded.solve(sample)

        return lambda: knowledge.fit_with(fit)

    def as_list(self, dnf: Program | None) -> DecisionList:
        assert dnf is not None
        terms = TwoLevelClass.cubes(dnf)
        if any(not term.mask for term in terms):
            return DecisionList(self.inputs, (), True)
        return DecisionList(self.inputs, tuple((term, True) for term in terms), False)

    def minimize(
        self, target: Knowledge, program: Program, budget: Budget
    ) -> Iterator[Improvement]:
        """Greedy restarts from above and SAT from both ends, with doubling effort."""
        assert isinstance(program, DecisionList)
        best, rng, effort = program, Random(0), _FIRST_EFFORT
        searches: dict[int, _BoundedSearch] = {}

        def keep(found: Program | None) -> bool:
            nonlocal best
            if found is None or not self.contains(found) or rank(found) >= rank(best):
                return False
            assert isinstance(found, DecisionList)
            best = found
            return True

        def rank(found: Program) -> tuple[int, int]:
            return self.cost(found), found.literals + found.size

        def reworked(sample: Sample) -> Program | None:
            start = [rule for rule in best.rules if rng.random() < 0.7]
            found = greedy_list(sample, self.width, rng, start if rng.random() < 0.8 else ())
            return None if found is None else polished(found, sample)

        if keep(target.fit_with(lambda sample: polished(program, sample))):
            yield Improvement(best)
        lower = self._lower_bound(target, best)
        while lower < self.cost(best):
            yield Improvement(best, lower)
            for _ in range(_RESTARTS * effort // _FIRST_EFFORT if best.size > 3 else 1):
                if lower < self.cost(best) and keep(target.fit_with(reworked)):
                    yield Improvement(best, lower)
            for upwards in (True, False):
                while lower < self.cost(best):
                    bound = lower if upwards else self.cost(best) - 1
                    if bound * len(self.inputs) > _MAX_TEMPLATE_CELLS:
                        break
                    searches = {k: s for k, s in searches.items() if lower <= k < self.cost(best)}
                    if bound not in searches:
                        searches[bound] = _BoundedSearch(self, bound, budget)
                    searches[bound].conflicts = effort
                    try:
                        found = target.fit_with(searches[bound].solve)
                    except Stopped:
                        budget.check()
                        break
                    lower = lower if keep(found) else bound + 1
                    yield Improvement(best, lower)
            effort *= 2
        yield Improvement(best, self.cost(best), minimal=True)

    def _lower_bound(self, target: Knowledge, program: DecisionList) -> int:
        """Every input on which the target depends must occur in some rule."""
        essential = 0
        for index, name in enumerate(self.inputs):
            if any(term.mask >> (len(self.inputs) - 1 - index) & 1 for term, _ in program.rules):
                essential += target.depends_on(name, program)
        if self.counts_literals or not essential:
            return essential
        return -(-essential // (self.width or essential))


class _Template:
    def __init__(self, kind: ListClass, slots: ListTemplate) -> None:
        self._kind, self._slots = kind, slots
        self.used: Sequence[int] = slots.literals if kind.counts_literals else slots.used

    def value(self, point: int) -> int:
        return self._slots.value(point)

    def decode(self, model: Sequence[int]) -> Program:
        bits = self._slots.bits(model)
        rules = tuple(zip(self._slots.cubes(model), bits, strict=False))
        return DecisionList(self._kind.inputs, rules, bits[-1])


class _BoundedSearch:
    """Lists of at most some cost. Points enter the solver only when a solution gets them wrong.

    Later samples must agree with earlier ones.
    """

    def __init__(self, kind: ListClass, cost: int, budget: Budget) -> None:
        self._sat, self._rng = Sat(budget), Random(0)
        self._template = kind.template(self._sat, cost)
        self._sat.add([self._sat.at_most(cost, self._template.used)])
        self.conflicts: int | None = None  # what is left to spend

    def solve(self, sample: Sample) -> Program | None:
        while self._solve():
            program = self._template.decode(self._sat.model())
            point = sample.table.uniform(sample.errors(program), self._rng)
            if point is None:
                assert isinstance(program, DecisionList)
                return polished(program, sample)
            is_1 = bool(sample.ones & sample.table.single(point))
            self._sat.add([self._template.value(point) * (1 if is_1 else -1)])
        return None

    def _solve(self) -> bool:
        before = self._sat.conflicts
        verdict = self._sat.solve(conflicts=self.conflicts)
        if self.conflicts is not None:
            self.conflicts -= self._sat.conflicts - before + 20  # a new point costs time too
        return verdict
