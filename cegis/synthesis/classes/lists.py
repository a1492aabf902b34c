"""The class of decision lists."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from operator import or_
from random import Random

from attrs import evolve, frozen

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import Improvement, Template
from cegis.logic.points import Cube, ones_of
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
        assert isinstance(program, DecisionList)
        return _Shortening(self, target, program, budget).improvements()


class _Shortening:
    """Greedy restarts from above and SAT from both ends, with doubling effort."""

    def __init__(
        self, kind: ListClass, target: Knowledge, program: DecisionList, budget: Budget
    ) -> None:
        self._kind, self._target, self._budget = kind, target, budget
        self._best = program
        self._lower = 0  # proved, on the cost
        self._rng = Random(0)
        self._searches: dict[int, _BoundedSearch] = {}  # by cost

    def improvements(self) -> Iterator[Improvement]:
        if self._keep(self._target.fit_with(partial(polished, self._best))):
            yield Improvement(self._best)
        self._lower = self._bound_from_inputs()
        effort = _FIRST_EFFORT
        while self._lower < self._cost:
            yield Improvement(self._best, self._lower)
            restarts = _RESTARTS * effort // _FIRST_EFFORT if self._best.size > 3 else 1
            for _ in range(restarts):
                if self._lower < self._cost and self._keep(self._target.fit_with(self._reworked)):
                    yield Improvement(self._best, self._lower)
            while self._lower < self._cost and self._decide(self._lower, effort):
                yield Improvement(self._best, self._lower)
            while self._lower < self._cost and self._decide(self._cost - 1, effort):
                yield Improvement(self._best, self._lower)
            effort *= 2
        yield Improvement(self._best, self._cost, minimal=True)

    @property
    def _cost(self) -> int:
        return self._kind.cost(self._best)

    def _rank(self, program: Program) -> tuple[int, int]:
        return self._kind.cost(program), program.literals + program.size

    def _keep(self, found: Program | None) -> bool:
        if found is None or not self._kind.contains(found):
            return False
        if self._rank(found) >= self._rank(self._best):
            return False
        assert isinstance(found, DecisionList)
        self._best = found
        return True

    def _reworked(self, sample: Sample) -> Program | None:
        """A greedy list, which mostly starts from some rules of the best one."""
        start = [rule for rule in self._best.rules if self._rng.random() < 0.7]
        if self._rng.random() >= 0.8:
            start = []
        found = greedy_list(sample, self._kind.width, self._rng, start)
        return None if found is None else polished(found, sample)

    def _decide(self, cost: int, effort: int) -> bool:
        """Find a list of at most this cost, or prove that there is none. False if out of reach."""
        if cost * len(self._kind.inputs) > _MAX_TEMPLATE_CELLS:
            return False
        still_open = range(self._lower, self._cost)
        self._searches = {c: search for c, search in self._searches.items() if c in still_open}
        if cost not in self._searches:
            self._searches[cost] = _BoundedSearch(self._kind, cost, self._budget)
        search = self._searches[cost]
        search.conflicts = effort
        try:
            found = self._target.fit_with(search.solve)
        except Stopped:
            self._budget.check()
            return False
        if found is None:
            self._lower = cost + 1
        elif not self._keep(found):
            raise AssertionError(f"the search for a list of cost {cost} gave {found}")
        return True

    def _bound_from_inputs(self) -> int:
        """Every input on which the target depends must occur in some rule."""
        kind, program = self._kind, self._best
        used = reduce(or_, (term.mask for term, _ in program.rules), 0)
        names = [kind.inputs[-1 - position] for position in ones_of(used)]
        essential = sum(self._target.depends_on(name, program) for name in reversed(names))
        if kind.counts_literals or not essential:
            return essential
        return math.ceil(essential / (kind.width or essential))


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
            is_one = self._template.value(point)
            self._sat.add([is_one if sample.ones & sample.table.single(point) else -is_one])
        return None

    def _solve(self) -> bool:
        before = self._sat.conflicts
        verdict = self._sat.solve(conflicts=self.conflicts)
        if self.conflicts is not None:
            self.conflicts -= self._sat.conflicts - before + 20  # a new point costs time too
        return verdict
