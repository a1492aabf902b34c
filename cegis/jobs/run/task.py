"""One problem's way from nothing to a checked, minimised answer."""

import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from typing import Any

from attrs import Factory, define

from cegis.core.answers import Answer, Counterexample, ProbablyCorrect, Unknown
from cegis.core.counter import QueryCounter
from cegis.core.knowledge import Knowledge
from cegis.core.loop import Loop
from cegis.core.program_class import Improvement, ProgramClass
from cegis.core.questions import Problem, Programs, Question, Round, round_of
from cegis.core.safeguards import Impossible, Safeguards
from cegis.core.synthesizer import Synthesizer
from cegis.jobs.logs.rounds import QueryRecord, describe_problem, describe_round
from cegis.jobs.run.anytime import commit_best, leave_time
from cegis.jobs.run.final_check import check_bound, check_text, prove
from cegis.jobs.run.result import Example, OutputResult, Status
from cegis.jobs.run.settings import Settings
from cegis.logic.formula import Formula
from cegis.logic.spec import Spec
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import is_builtin
from cegis.solvers.point_set import PointSet
from cegis.synthesis.synthesizers.joint import ValueSearch
from cegis.synthesis.synthesizers.relation import RelationSynthesizer

Asking = Generator[tuple["Task", Question], None, None]  # `tell` the task before the next step
_EXPLAIN_SECONDS = 5.0  # the verdict stands by then; a shorter witness is only a courtesy


@define
class Progress:
    """How far a task has come. It is valid at every moment, so a stop loses nothing."""

    care: PointSet
    queries: int = 0
    examples: int = 0
    status: Status = "unknown"
    reason: str | None = "not reached"
    programs: Programs = Factory(dict)
    minimal: bool = False
    lower_bound: int | None = None
    witness: tuple[Example, ...] = ()
    certified: float | None = None
    settled: bool = False  # more time for minimising would change nothing
    check_seconds: float = 0.0
    constraints: list[tuple[int, Formula]] = Factory(list)  # learned about a relation
    warnings: list[str] = Factory(list)

    @property
    def may_improve(self) -> bool:
        return self.status == "solved" and not self.settled


class Task:
    """Learns one problem's outputs, checks them, and minimises them."""

    def __init__(
        self,
        problem: Problem,
        spec: Spec | None,  # for its grammars and the final check alone
        settings: Settings,
        counter: QueryCounter,
        earlier: Sequence[QueryRecord] = (),
    ) -> None:
        self.problem, self.spec, self.settings = problem, spec, settings
        self.progress = Progress(problem.care, len(earlier))
        self._counter = counter
        self._earlier = deque(query for query in earlier if query.was_answered)

    @cached_property
    def classes(self) -> dict[str, ProgramClass]:
        return self.settings.classes_for(self.problem, self.spec)

    def learn(self, budget: Budget) -> Asking:
        progress = self.progress
        self._begin()
        self._start_loop(budget, self.classes)
        try:
            yield from self._questions()
            self._accept(budget)
        except Stopped as stop:
            progress.reason = str(stop)
        except Impossible:
            progress.status = "unrealizable"
            progress.reason = "no program of the class meets the spec"
            with suppress(Stopped):
                if self.settings.explain:
                    self._explain(budget.within(_EXPLAIN_SECONDS))
        del self._loop  # its tables and solvers are large

    def keep_guess(self) -> None:
        """The run is ending early. A task whose guesses are of use without a proof reports one."""

    def _begin(self) -> None:
        self.progress.reason = "interrupted"
        if self._counter.log is not None and not self.progress.queries:
            self._counter.log(describe_problem(self.problem))

    def _start_loop(
        self, budget: Budget, classes: dict[str, ProgramClass], given: Synthesizer | None = None
    ) -> None:
        settings, problem = self.settings, self.problem
        history = settings.history_for(problem, classes, budget)
        history.constraints = self.progress.constraints
        history.number = self.progress.queries - len(self._earlier) + 1
        # A user's rule may have kept state, so only the regions that were logged are proved.
        logged = is_builtin(settings.rule) or all("region" in q.record for q in self._earlier)
        prototype = given or settings.synthesizer
        guard = Safeguards(history, prototype, settings.trusted and logged, self._warn)
        if given is not None:
            synthesizer = given
        elif problem.is_function:
            synthesizer = deepcopy(prototype)
        else:
            synthesizer = RelationSynthesizer(history)
        self._loop = Loop(history, synthesizer, deepcopy(settings.policy), guard)

    def _questions(self) -> Asking:
        """Resuming is telling the loop its old answers."""
        self._loop.accepted = None
        while (question := self._loop.ask()) is not None:
            if self._earlier:
                logged = self._earlier.popleft()
                self._take(logged.round(self.problem, question.rule, question.programs))
                continue
            self._counter.begin()
            yield self, question
            answer = self._loop.history.rounds[-1].answer
            if isinstance(answer, Unknown):
                raise Stopped(answer.reason)

    def tell(self, question: Question, answer: Answer) -> Round[Answer]:
        if not isinstance(answer, Answer):
            cause = f"an answer is Verified(), a Counterexample or the like, not {answer!r}"
            raise InputError(cause)
        history, seconds = self._loop.history, self._counter.waited
        round = round_of(question, answer, self.problem.care)
        # A verifier of the caller's may follow any rule, and a list certifies more than its head.
        verbatim = answer.region is not None and (self.settings.lists or not self.settings.trusted)
        with history.unhurried():  # an answer that has been paid for is never dropped
            self._take(round)
            self.progress.queries += 1
            self._counter.record(
                round, lambda _: describe_round(round, history, verbatim) | {"seconds": seconds}
            )
        return round

    def _take(self, round: Round[Answer]) -> None:
        self._loop.tell(round)
        if isinstance(round.answer, Counterexample):
            self.progress.examples += 1 + len(round.answer.others)

    def _accept(self, budget: Budget) -> None:
        progress, accepted, history = self.progress, self._loop.accepted, self._loop.history
        assert accepted is not None and accepted.region is not None
        programs = self.reported(accepted.question.programs)
        if len(history.counterexamples) > 2 and not history.has_certified:
            self._warn(f"the rule '{history.rule.name}' certified no point, so it saved no query")
        progress.programs, progress.status, progress.reason = programs, "solved", None
        if isinstance(accepted.answer, ProbablyCorrect):
            progress.status, progress.reason = "probably_correct", str(accepted.answer)
        else:
            progress.care = accepted.region
        self.confirm(budget, accepted.question.programs)

    def confirm(self, budget: Budget, accepted: Programs | None = None) -> None:
        """The final check of programs that are known to be right, and so stand if time runs out."""
        programs = self.progress.programs
        try:
            self._prove(programs, accepted or programs, budget)
        except Stopped as stop:
            grounds = "the verifier accepted it" if self.progress.queries else "the spec states it"
            self._warn(f"{grounds}, but the second check did not end: {stop}")

    def _warn(self, message: str) -> None:
        self.progress.warnings.append(f"{', '.join(self.problem.outputs)}: {message}")
        if self._counter.log is not None:
            self._counter.log(
                {"event": "warning", "outputs": self.problem.outputs, "message": message}
            )

    def _explain(self, budget: Budget) -> None:
        """Few inputs that rule out every program, with the value required at each if it is one."""
        history, synthesizer = self._loop.history, self._loop.synthesizer
        free = ValueSearch({})  # of any class
        labels: dict[int, int] = {}
        in_any_class = bool(history.constraints) and free.solve(history.constraints, budget) is None
        if in_any_class:
            points = free.core()
        elif isinstance(synthesizer, RelationSynthesizer):
            points = synthesizer.core()
        else:
            kind = history.program_class
            labels = kind.unfittable_core(kind.refuting_labels(history.knowledge, budget), budget)
            points = sorted(labels)
        self.progress.witness = tuple(Example.at(self.problem, p, labels.get(p)) for p in points)
        claim = "the spec allows no output" if in_any_class else "no program of the class is right"
        place = "this input" if len(points) == 1 else "these inputs together"
        self.progress.reason = f"{claim} at {place}"
        table: Any = self.spec and self.spec.table
        if hasattr(table, "rows_at"):
            lines = [str(table.lines[row]) for row in table.rows_at(set(points))]
            self.progress.reason += f" (lines {', '.join(lines)})"

    def checked(self, programs: Programs, budget: Budget) -> Programs:
        """Improved programs as they will be reported, once every check has confirmed them."""
        if self._tidied(programs) == self.progress.programs:
            return self.progress.programs
        reported = self.reported(programs)
        self._prove(reported, self.progress.programs, budget)
        return reported

    def reported(self, programs: Programs) -> Programs:
        """Tidied, once they are known to lie in their classes."""
        if not all(self.classes[name].contains(p) for name, p in programs.items()):
            raise AssertionError(f"the result for {', '.join(programs)} is outside its class")
        return self._tidied(programs)

    def _tidied(self, programs: Programs) -> Programs:
        return {name: self.classes[name].tidied(program) for name, program in programs.items()}

    def _prove(self, programs: Programs, accepted: Programs, budget: Budget) -> None:
        started = time.monotonic()
        texts: dict[str, Formula] = {}
        for name, program in programs.items():
            texts |= check_text(program, name, budget)
        accepted = accepted if self.problem.is_function else programs
        prove(programs, texts, self.spec, accepted, self.progress.care, budget)
        self.progress.check_seconds = time.monotonic() - started

    def minimize(self, budget: Budget, overall: Budget) -> Asking:
        """Improve within `budget`. The last check may run on within `overall`."""
        progress = self.progress
        progress.reason = "interrupted while minimizing"
        try:
            if self.problem.is_function or not self.problem.signature.is_bits:
                for name in self.problem.outputs:
                    self._minimize_function(name, budget, overall)
            else:
                yield from self._minimize_relation(budget)
            progress.settled = True
            progress.reason = None if progress.minimal else "no proof of minimality within reach"
        except Stopped as stop:
            progress.reason = None if progress.minimal else f"{stop} while minimizing"

    def _minimize_function(self, name: str, budget: Budget, overall: Budget) -> None:
        """For a relation, the accepted values are only one of its solutions, and bound nothing."""
        progress = self.progress
        kind, program = self.classes[name], progress.programs[name]

        def commit(step: Improvement, within: Budget) -> None:
            progress.programs = self.checked({**progress.programs, name: step.program}, within)
            bound = max(progress.lower_bound or 0, step.lower_bound)
            check_bound(bound, kind.cost(step.program), step.minimal)
            if kind.proves_absence and self.problem.is_function:
                progress.lower_bound = bound
                progress.minimal = progress.minimal or step.minimal

        budget = leave_time(budget, overall, progress.check_seconds)
        target = Knowledge.of_target(program, progress.care, budget)
        commit_best(kind.minimize(target, program, budget), commit, overall, progress.check_seconds)

    def _minimize_relation(self, budget: Budget) -> Asking:
        """Acceptance does not reveal a relation, so each cheaper guess costs further queries."""
        progress = self.progress
        self._start_loop(budget, self.classes)
        history, synthesizer = self._loop.history, self._loop.synthesizer
        assert isinstance(synthesizer, RelationSynthesizer)
        with suppress(Impossible):
            while cost := sum(self.classes[n].cost(p) for n, p in progress.programs.items()):
                if not synthesizer.demand_cost(history, cost - 1):
                    return
                yield from self._questions()
                progress.programs = self.checked(history.candidate, budget)
        progress.minimal = True

    def results(self) -> Iterator[OutputResult]:
        progress = self.progress
        for name in self.problem.outputs:
            yield OutputResult(
                name=name,
                status=progress.status,
                program=progress.programs.get(name),
                minimal=progress.minimal,
                lower_bound=progress.lower_bound,
                queries=progress.queries,
                reason=progress.reason,
                witness=progress.witness,
                certified=progress.certified,
            )
