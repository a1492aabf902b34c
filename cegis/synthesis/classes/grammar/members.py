"""A grammar's derivations as a program class."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import Improvement, ProgramClass, Template
from cegis.logic.formula import TRUE, support
from cegis.logic.grammar import Derivation, Grammar
from cegis.logic.points import Cube
from cegis.logic.programs import Program
from cegis.logic.shapes import Shapes
from cegis.logic.terms import Term
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.solvers.point_set import formula_of
from cegis.solvers.sample import Sample
from cegis.solvers.sat import Sat
from cegis.synthesis.classes.grammar.covers import CoverWriter
from cegis.synthesis.classes.grammar.goals import Spaces
from cegis.synthesis.classes.grammar.productions import Node, Productions, term_of_node
from cegis.synthesis.classes.grammar.search import FIRST_STEPS, Search
from cegis.synthesis.classes.grammar.space import Goal
from cegis.synthesis.classes.grammar.template import GrammarTemplate
from cegis.synthesis.classes.two_level import TwoLevelClass
from cegis.synthesis.minimize.effort import Effort, TooLarge

_SHRINK_STEPS = 40_000  # a few hundredths of a second: rival solvers do not minimise at all
_THOROUGH_SHRINK_STEPS = 500_000  # for a user who gave a time limit
_MAX_TEMPLATE_COST = 12  # beyond it, a refutation can take minutes
_MAX_REACH = 2  # each step has four times the numeric instances
_FEW_INPUTS = 6  # up to here, decomposition alone is quick on every function


class GrammarClass(ProgramClass):
    """Without a grammar: all terms of not, and, or and xor. `thorough` minimises for longer."""

    name = "expr"

    def __init__(
        self,
        inputs: Sequence[str],
        grammar: Grammar | None = None,
        max_size: int | None = None,
        *,
        thorough: bool = False,
    ) -> None:
        self.inputs, self.max_size, self._thorough = tuple(inputs), max_size, thorough
        self._grammar, self._is_default = grammar or Grammar.default(self.inputs), grammar is None
        self._budget = UNLIMITED  # of the call under way, for what is prepared on first use
        self._reach = 0  # how far numeric nonterminals are written out
        self._dnfs = TwoLevelClass(self.inputs, True)
        # The latest program's term, and the node or the cover that it was made from.
        self._origin: tuple[Term, Node | list[Cube]] | None = None

    @cached_property
    def _productions(self) -> Productions:
        return Productions(self._grammar, self.inputs, self._budget, self._reach)

    @cached_property
    def _spaces(self) -> Spaces:
        return Spaces(self._productions)

    @cached_property
    def _covers(self) -> CoverWriter | None:
        return CoverWriter.of(self._productions) if len(self.inputs) > _FEW_INPUTS else None

    def contains(self, program: Program) -> bool:
        fits = self.max_size is None or program.size <= self.max_size
        return fits and self._grammar.derives(program)

    def template(self, sat: Sat, cost: int) -> Template | None:
        self._budget, size = sat.budget, cost if self.max_size is None else min(cost, self.max_size)
        if size > _MAX_TEMPLATE_COST:
            return None
        template = GrammarTemplate.of(self._productions, sat, size)
        # What was left out of the productions is arithmetic, which takes more than one node.
        if template is None or (size > 1 and not self._productions.is_whole):
            return None
        sat.add([sat.at_most(size, template.used)])
        return template

    def fit_sample(self, sample: Sample, budget: Budget, max_size: int | None) -> Program | None:
        self._budget, limit = budget, math.inf if max_size is None else max_size
        while True:
            program = self._fit(sample, budget, limit)
            if program is not None or self._productions.is_whole:
                return program
            if self._reach == _MAX_REACH:
                raise Stopped("nothing fits in the part of the grammar that can be searched")
            self._reach, self._origin = self._reach + 1, None
            for prepared in ("_productions", "_spaces", "_covers"):
                vars(self).pop(prepared, None)

    def _fit(self, sample: Sample, budget: Budget, limit: float) -> Program | None:
        if self._productions.smallest[0] == math.inf:
            return None
        search, goal = self._spaces.whole(sample, budget)
        if self._covers or not search.space.axes:
            with suppress(TooLarge):
                effort = Effort(FIRST_STEPS, budget)
                return self._program(self._spaces.guess(sample, limit, effort))
        if self._covers and (cover := self._dnfs.fit_sample(sample, budget, None)):
            program = self._program(list(self._dnfs.cubes(cover)))
            if program.size <= limit:
                return program
        found = search.decide(goal, limit, budget)
        return None if found is None else self._program(found)

    def _program(self, found: Node | Term | list[Cube]) -> Derivation:
        if isinstance(found, Term):
            return Derivation(self.inputs, found)
        if isinstance(found, list):
            assert self._covers is not None
            self._origin = self._covers.flat(found), found
        else:
            self._origin = term_of_node(found), found
        return Derivation(self.inputs, self._origin[0])

    def proposer(self, knowledge: Knowledge, budget: Budget) -> Callable[[], Program | None]:
        """Where covers can be written, the shorter of a cover and a decomposition."""
        self._budget = budget
        if self.max_size is not None or not self._covers:
            return super().proposer(knowledge, budget)
        propose_cover, losses, pause = self._dnfs.proposer(knowledge, budget), 0, 0

        def guess() -> Program | None:
            effort = Effort(FIRST_STEPS * (1 if losses else 4), budget)
            with suppress(TooLarge):
                return knowledge.fit_with(
                    lambda sample: self._program(self._spaces.guess(sample, math.inf, effort))
                )
            return None

        def propose() -> Program | None:
            nonlocal losses, pause
            pause -= 1
            own = guess() if pause < 0 else None
            if own and own.literals <= len(support(own.formula)):  # no cover has fewer
                return own
            cover = propose_cover()
            if own and (cover is None or own.literals <= cover.literals):
                losses = 0
                return own
            if pause < 0:  # while covers win, little time goes to the rest
                losses += 1
                pause = losses * losses // 8
            return cover and self._program(list(self._dnfs.cubes(cover)))

        return propose

    def minimize(
        self, target: Knowledge, program: Program, budget: Budget
    ) -> Iterator[Improvement]:
        assert isinstance(program, Derivation)
        self._budget = budget
        origin = self._origin[1] if self._origin and self._origin[0] is program.term else None
        if origin is None and (dnf := Shapes(self.inputs).dnf(program.formula)):
            origin = list(dnf.terms)
        node = origin if isinstance(origin, Node) else None
        if isinstance(origin, list) and self._covers:
            node = self._covers.factored(origin, budget)
            if node.size < program.size:
                program = self._program(node)
                yield Improvement(program)
        floor: float = 0
        if target.table is None and program.size <= self._spaces.floor(support(program.formula)):
            used = sorted(support(program.formula))
            floor = self._spaces.floor(name for name in used if target.depends_on(name, program))
        usual = _SHRINK_STEPS * max(1, min(program.size // 40, 8))  # large programs gain the most
        for steps in [usual, _THOROUGH_SHRINK_STEPS] if self._thorough else [usual]:
            with suppress(TooLarge):
                search, goal, proves = self._as_goal(target, program, budget)
                for smaller in search.shrink(goal, node, program.size, steps, budget):
                    node, program = smaller, self._program(smaller)
                    yield Improvement(program)
                floor = max(floor, search.exact.floor(0, goal) if proves else 0)
        floor = int(min(program.size, floor)) if self._productions.is_whole else 1
        yield Improvement(program, floor, minimal=floor == program.size)

    def _as_goal(
        self, target: Knowledge, program: Program, budget: Budget
    ) -> tuple[Search, Goal, bool]:
        """The whole target as a goal, and whether a bound for that goal holds for the target."""
        if target.table is not None:
            return *self._spaces.whole(target.sample(), budget), True
        # Any other input can be set to a constant, which the default grammar has.
        proves = self._is_default and formula_of(target.care) is TRUE
        return *self._spaces.of_formula(program.formula, formula_of(target.care), budget), proves
