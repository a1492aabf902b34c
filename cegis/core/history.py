"""A problem's rounds so far: all that a synthesizer, a query policy or a rule is shown."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from cegis.core.answers import Answer, Counterexample, NoneNearby, Verified
from cegis.core.atoms import relation_of, split_atom
from cegis.core.knowledge import Knowledge
from cegis.core.program_class import ProgramClass
from cegis.core.questions import Candidate, Problem, Round
from cegis.core.rules.rule import Rule
from cegis.logic.bitsets import evaluate, holds
from cegis.logic.fields import Field
from cegis.logic.formula import FALSE, Formula, support
from cegis.logic.programs import Program
from cegis.logic.types import BOOL
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.plugins import call_plugin, is_builtin
from cegis.solvers.point_set import PointSet


class _Passes(NamedTuple):
    """A run of answers of "none nearby" about one candidate."""

    candidate: Candidate
    length: int
    unchecked: PointSet


class History:
    """For plug-ins to read; only the loop writes it. Points are integers, as for a rule."""

    def __init__(
        self,
        problem: Problem,
        rule: Rule,
        classes: Mapping[str, ProgramClass] | None = None,
        *,
        blind: bool = False,
        anchor: int | None = None,
        radius: int | None = None,
        seed: int = 0,
        budget: Budget = UNLIMITED,
    ) -> None:
        self.problem = problem
        self.inputs, self.signature, self.care = problem.inputs, problem.signature, problem.care
        self.rule, self.anchor, self.radius = rule, anchor, radius  # as the user fixed them
        self.classes = classes or {}
        self.budget = budget
        self.is_blind = blind
        self.rounds: list[Round[Answer]] = []
        self.counterexamples: list[int] = []
        self.candidate = Candidate()  # what is about to be asked
        self.constraints: list[tuple[int, Formula]] = []  # that no one value can express, by point
        self.keeps_rounds = True  # else only the last: thousands of large programs are dear
        # A user's rule may certify nothing by mistake, and then the user is warned.
        self.has_certified = blind or is_builtin(rule)
        self.number = 1  # of the coming round
        self._seed = seed
        self._passes: _Passes | None = None
        self._standing: list[Program] | None = None  # the version space, when it was last asked for

    @cached_property
    def knowledge(self) -> Knowledge:
        return Knowledge(self.care, self.budget, is_scattered=self.rule.is_random)

    @property
    def seed(self) -> str:
        """For the coming round's random choices."""
        return f"{self._seed}:{self.number}"

    @property
    def program_class(self) -> ProgramClass:
        if len(self.classes) != 1 or not self.problem.is_function:
            raise InputError("there is no class here: that needs the synthesis of a function")
        return next(iter(self.classes.values()))

    @property
    def version_space(self) -> list[Program]:
        """The members of the class that agree with all that is known."""
        members = self._standing
        if members is None:
            members = self.program_class.listed(self.budget)
        known = self.knowledge
        if known.table is None or self.program_class.type != BOOL:
            members = [member for member in members if known.refute(member) is None]
        elif known.count():  # a third of the work, which counts with thousands of members
            members = list(filterfalse(known.sample().errors, members))
        self._standing = members
        return list(self._standing)

    @property
    def passes(self) -> int:
        """How often the candidate has been answered "none nearby"."""
        if self._passes is None or self._passes.candidate != self.candidate:
            return 0
        return self._passes.length

    @property
    def unchecked(self) -> PointSet:
        """The care points that none of those answers covered."""
        if self._passes is None or not self.passes:
            return self.care
        return self._passes.unchecked

    def has_passed_everywhere(self) -> bool:
        """Whether the answers of "none nearby" together cover the care set."""
        far = self.rounds[-1].question.anchor ^ ((1 << len(self.inputs)) - 1)
        if holds(self.unchecked.bound, far, self.inputs) and self.knowledge.cares_for(far):
            return False  # no search is needed
        return self.unchecked.first(self.budget) is None

    def fixed_rule(self) -> Rule:
        """The pure rule of the coming round."""
        rule = call_plugin(self.rule, "for_round", self)
        if not isinstance(rule, Rule):
            raise InputError(f"rule {self.rule.name}: for_round() must return a Rule, not {rule!r}")
        return rule

    def record(self, round: Round[Answer]) -> Round[Answer]:
        """Take a round in, and give it as the learner sees it. A false one changes nothing."""
        answer, point = round.answer, round.point
        self.candidate = round.question.programs
        if isinstance(answer, Counterexample) and point is not None:
            self._take(answer, point, round.question.anchor)
            if self.problem.is_function:
                for other in answer.others:
                    self._take_other(other, round.question.point_of(other))
        if isinstance(answer, NoneNearby) and round.region is not None:
            unchecked = self.unchecked & ~round.region.bound
            self._passes = _Passes(self.candidate, self.passes + 1, unchecked)
        else:
            self._passes = None
        if self.is_blind and not isinstance(answer, Verified):  # all that "blind" does
            round = round.without_region()
        if self.problem.is_function:
            self.knowledge.certify(round.region, self.candidate[self.problem.outputs[0]])
        if not self.has_certified and point is not None and round.region:
            self.has_certified = True
        if not self.keeps_rounds:
            self.rounds.clear()
        self.rounds.append(round)
        self.number += 1
        return round

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """Lift the deadline from the work of taking a round in, which is brief."""
        engines = self.knowledge.engines if self.problem.is_function else []
        for engine in engines:
            engine.budget = UNLIMITED
        try:
            yield
        finally:
            for engine in engines:
                engine.budget = self.budget

    def forget_regions(self, is_refuted: Callable[[Round[Answer]], bool] | None = None) -> None:
        """Those of some rounds. Without a test, go on blind, from the examples alone."""
        old = self.knowledge
        self._standing = None
        self.is_blind = is_refuted is None
        self.knowledge = Knowledge(self.care, self.budget, is_scattered=old.is_scattered)
        self.knowledge.anchor = old.anchor
        for point, value in old.examples.items():
            self.knowledge.add_example(point, value)
        for index, round in enumerate(self.rounds):
            if is_refuted is None or is_refuted(round):
                self.rounds[index] = round.without_region()
            else:
                self.knowledge.certify(round.region, *round.question.programs.values())

    def _take(self, answer: Counterexample, point: int, anchor: int) -> None:
        name, relation = self.problem.outputs[0], answer.relation
        output = Field(name, self.problem.type_of(name))
        value = answer.expected.get(name)
        has_value = value is not None or name in answer.nulls
        if has_value and self.problem.is_function:
            self._take_value(answer, point, output, anchor)
        elif has_value:
            if relation is None:  # only one value is allowed here, though elsewhere several are
                relation = relation_of(output, value, answer.point)
            self._constrain(point, relation, answer)
        elif relation is None or (self.problem.is_function and relation is not FALSE):
            raise OracleError(f"the oracle gave no value of {name} at {answer.point}")
        else:
            self._constrain(point, relation, answer)
        self.counterexamples.append(point)

    def _take_value(self, answer: Counterexample, point: int, output: Field, anchor: int) -> None:
        knowledge, type = self.knowledge, output.type
        code = output.code(answer.expected.get(output.name))
        if (old := knowledge.examples.get(point, code)) != code:
            both = "0 and 1" if type == BOOL else f"{type.text(old)} and {type.text(code)}"
            raise OracleError(f"the oracle has labelled {answer.point} both {both}")
        if code == self.candidate[output.name].code_at(point):
            raise OracleError(
                f"the oracle gave {answer.point} as a counterexample, but the candidate is "
                f"{code if type == BOOL else type.text(code)} there, as it expects"
            )
        if not knowledge.cares_for(point):
            raise OracleError(f"the oracle gave {answer.point}, which is outside its care set")
        if not knowledge.examples:
            knowledge.anchor = anchor
        knowledge.add_example(point, bool(code) if type == BOOL else code)

    def _take_other(self, example: Counterexample, point: int) -> None:
        """A further example, at which the candidate may be wrong or right."""
        name = self.problem.outputs[0]
        if example.expected[name] != example.actual[name]:
            self._take(example, point, self.knowledge.anchor)
            return
        code = self.candidate[name].code_at(point)
        if self.knowledge.examples.get(point, code) != code:
            raise OracleError(f"the oracle has given {example.point} two labels")
        self.knowledge.add_example(point, code)

    def _constrain(self, point: int, relation: Formula, answer: Counterexample) -> None:
        if self._meets(relation):
            raise OracleError(f"the candidate meets the relation given for {answer.point}")
        self.constraints.append((point, relation))

    def _meets(self, relation: Formula) -> bool:
        """Whether the candidate satisfies a relation among its values at some points."""
        atoms = support(relation)
        values = {}
        for output, program in self.candidate.items():
            functions = program.functions(output)
            for name in atoms:
                bit, at = split_atom(name)
                if bit in functions:
                    values[name] = holds(functions[bit], int(at or "0", 2), program.inputs)
        return bool(evaluate([relation], values)[0])
