"""A problem that is learned from counterfactuals, or from labels alone."""

from copy import deepcopy
from typing import Any, cast

from cegis.core.answers import Unknown
from cegis.core.contrast.coverage import Coverage
from cegis.core.contrast.evidence import Evidence
from cegis.core.contrast.loop import ContrastLoop
from cegis.core.contrast.promise import Explanation
from cegis.core.knowledge import Knowledge
from cegis.core.questions import Question, Round
from cegis.jobs.logs.explanations import describe_explanation, logged_explanation
from cegis.jobs.run.task import Asking, Task
from cegis.logic.points import Cube
from cegis.logic.programs import CNF, DNF, DecisionList, Program
from cegis.logic.rule_lists import Form, RuleList
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import is_builtin
from cegis.synthesis.trees.hypothesis import TreeHypothesis


class ContrastTask(Task):
    """Its guess is kept even if it stops early, with the share of inputs where that is proved."""

    _is_learning = False
    _unanswered: Unknown | None = None

    def learn(self, budget: Budget) -> Asking:
        problem, settings = self.problem, self.settings
        assert problem.promise is not None
        (self._name,) = problem.outputs
        self._begin()
        output = problem.type_of(self._name)
        evidence = Evidence(
            problem.signature, output, problem.promise, blind=settings.blind, warn=self._warn
        )
        self._tree = TreeHypothesis(evidence, budget)
        coverage = Coverage(evidence, budget)
        learner = deepcopy(settings.learner)
        self._contrast = ContrastLoop(evidence, self._tree, coverage, settings.seed, learner)
        self._is_learning = True
        try:
            yield from self._questions()
            self._accept(budget)
        except Stopped as stop:
            self.progress.reason = str(stop)
            self.keep_guess()

    def _questions(self) -> Asking:
        problem, loop = self.problem, self._contrast
        while self._earlier:
            loop.tell(*logged_explanation(self._earlier.popleft(), problem))
        while (asked := loop.ask()) is not None:
            self._counter.begin()
            self._tree.budget.check()
            point, within = asked
            question = Question(
                loop.evidence.promise.kind,
                point,
                signature=problem.signature,
                number=self.progress.queries + 1,
                budget=self._tree.budget,
                within=within,
                output=self._name,
            )
            yield self, question
            if self._unanswered is not None:
                raise Stopped(self._unanswered.reason)

    def tell(self, question: Question, answer: Any) -> Round[Any]:
        round, seconds = Round(question, answer), self._counter.waited
        if isinstance(answer, Unknown):
            self._unanswered = answer
            return round
        if not isinstance(answer, Explanation):
            raise InputError(f"the answer to a {question.kind} query cannot be {answer!r}")
        self._contrast.tell(question.subject, question.within, answer)
        self.progress.queries += 1
        self.progress.examples += 1 if answer.nearest is None else 2
        self._counter.record(
            round, lambda _: describe_explanation(round, self.problem) | {"seconds": seconds}
        )
        return round

    def keep_guess(self) -> None:
        if not self._is_learning or not self._contrast.evidence.rounds:
            return
        self._is_learning = False
        self._tree.budget = UNLIMITED
        self.progress.programs = {self._name: self._guess()}
        self.progress.certified = self._contrast.coverage.share(self._tree.leaves())

    def _guess(self) -> Program:
        name = self.classes[self._name].name
        program = self._tree.program(cast(Form, name) if name in ("dnf", "cnf") else "dl")
        return _of_cubes(program) if self.problem.signature.is_bits else program

    def _accept(self, budget: Budget) -> None:
        progress, kind, guess = self.progress, self.classes[self._name], self._guess()
        member: Program | None = guess
        if not (is_builtin(kind) and kind.contains(guess)):
            target = Knowledge.of_target(guess, self.problem.care, budget)
            member = kind.consistent(target, budget, kind.max_size)
        if member is None and not kind.proves_absence:
            raise Stopped(f"{kind.name} found no member that fits, and is not `is_complete`")
        self._is_learning = False
        if member is None:
            progress.status, progress.reason = "unrealizable", "no program of the class equals it"
            return
        progress.programs = self.reported({self._name: member})
        progress.status, progress.reason = "solved", None
        self.confirm(budget, {self._name: guess})


def _of_cubes(program: RuleList) -> Program:
    rules = []
    for box, code in program.rules:
        mask = program.signature.join([int(test is not None) for test in box])
        value = program.signature.join([int(test is not None and test.holds(1)) for test in box])
        rules.append((Cube(mask, value), bool(code)))
    if program.form == "dl":
        return DecisionList(program.inputs, tuple(rules), bool(program.default))
    return (DNF if program.form == "dnf" else CNF)(program.inputs, tuple(c for c, _ in rules))
