"""A problem's rounds so far: all that a synthesizer, a query policy or a rule is shown."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import filterfalse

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
        self.problem, self.inputs, self.care = problem, problem.inputs, problem.care
        self.signature = problem.signature
        self.rule, self.anchor, self.radius = rule, anchor, radius  # as the user fixed them
        self.classes, self.budget = classes or {}, budget
        self.rounds: list[Round[Answer]] = []
        self.counterexamples: list[int] = []
        self.candidate = Candidate()  # what is about to be asked
        self.constraints: list[tuple[int, Formula]] = []  # that no one value can express, by point
        self.keeps_rounds = True  # else only the last: thousands of large programs are dear
        self.has_certified = blind or is_builtin(
            rule
        )  # a user's rule may certify nothing by mistake
        self.number = 1  # of the coming round
        self.is_blind, self._seed = blind, seed
        self._passed: tuple[Candidate | None, int, PointSet] = None, 0, self.care
        self._standing: list[Program] | None = None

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
        return self._passed[1] if self._passed[0] == self.candidate else 0

    @property
    def unchecked(self) -> PointSet:
        """The care points that none of those answers covered."""
        return self._passed[2] if self.passes else self.care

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
        answer, point, self.candidate = round.answer, round.point, round.question.programs
        if isinstance(answer, Counterexample) and point is not None:
            self._take(answer, point, round.question.anchor)
            if self.problem.is_function:
                for other in answer.others:
                    self._take_other(other, Round(round.question, other).point or 0)
        if isinstance(answer, NoneNearby) and round.region is not None:
            self._passed = self.candidate, self.passes + 1, self.unchecked & ~round.region.bound
        else:
            self._passed = None, 0, self.care
        if self.is_blind and not isinstance(answer, Verified):  # all that "blind" does
            round = round.without_region()
        if self.problem.is_function:
            self.knowledge.certify(round.region, self.candidate[self.problem.outputs[0]])
        self.has_certified = self.has_certified or (point is not None and bool(round.region))
        if not self.keeps_rounds:
            self.rounds.clear()
        self.rounds.append(round)
        self.number += 1
        return round

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """Lift the deadline from the work of taking a round in, which is brief."""
        knowledge = self.knowledge if self.problem.is_function else None
        tables = [] if knowledge is None else knowledge.engines
        for engine in tables:
            engine.budget = UNLIMITED
        try:
            yield
        finally:
            for engine in tables:
                engine.budget = self.budget

    def forget_regions(self, is_refuted: Callable[[Round[Answer]], bool] | None = None) -> None:
        """Those of some rounds. Without a test, go on blind, from the examples alone."""
        old, self._standing = self.knowledge, None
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
        value = answer.expected.get(name)
        if self.problem.is_function and (value is not None or name in answer.nulls):
            knowledge, type = self.knowledge, self.problem.type_of(name)
            value = Field(name, type).code(value)
            value = bool(value) if type == BOOL else value
            if (old := knowledge.examples.get(point, value)) != value:
                both = "0 and 1" if type == BOOL else f"{type.text(old)} and {type.text(value)}"
                raise OracleError(f"the oracle has labelled {answer.point} both {both}")
            if value == self.candidate[name].code_at(point):
                raise OracleError(
                    f"the oracle gave {answer.point} as a counterexample, but the candidate is "
                    f"{int(value) if type == BOOL else type.text(value)} there, as it expects"
                )
            if not knowledge.cares_for(point):
                raise OracleError(f"the oracle gave {answer.point}, which is outside its care set")
            knowledge.anchor = knowledge.anchor if knowledge.examples else anchor
            knowledge.add_example(point, value)
        elif value is not None or name in answer.nulls:
            if relation is None:  # only one value is allowed here, though elsewhere several are
                relation = relation_of(Field(name, self.problem.type_of(name)), value, answer.point)
            self._constrain(point, relation, answer)
        elif relation is None or (self.problem.is_function and relation is not FALSE):
            raise OracleError(f"the oracle gave no value of {name} at {answer.point}")
        else:
            self._constrain(point, relation, answer)
        self.counterexamples.append(point)

    def _take_other(self, example: Counterexample, point: int) -> None:
        name = self.problem.outputs[0]
        if example.expected[name] != example.actual[name]:
            return self._take(example, point, self.knowledge.anchor)
        code = self.candidate[name].code_at(point)
        if self.knowledge.examples.get(point, code) != code:
            raise OracleError(f"the oracle has given {example.point} two labels")
        return self.knowledge.add_example(point, code)

    def _constrain(self, point: int, relation: Formula, answer: Counterexample) -> None:
        if self._meets(relation):
            raise OracleError(f"the candidate meets the relation given for {answer.point}")
        self.constraints.append((point, relation))

    def _meets(self, relation: Formula) -> bool:
        atoms = {name: split_atom(name) for name in support(relation)}
        functions = {
            k: (f, p.inputs) for n, p in self.candidate.items() for k, f in p.functions(n).items()
        }
        values = {
            name: holds(functions[bit][0], int(at or "0", 2), functions[bit][1])
            for name, (bit, at) in atoms.items()
        }
        return bool(evaluate([relation], values)[0])
