"""A synthesis that its caller steps: `ask` for a question, and `tell` the answer."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import ClassVar, Self, Unpack

from cegis.core.answers import Answer
from cegis.core.counter import QueryCounter
from cegis.core.oracle import Oracle, answer_of, checked_names
from cegis.core.questions import EQUIVALENCE, Problem, Question, Round
from cegis.jobs.logs.file import LogFile
from cegis.jobs.logs.opening import open_log
from cegis.jobs.logs.rounds import logged_queries
from cegis.jobs.options import SessionOptions
from cegis.jobs.run.result import Interrupted, Result
from cegis.jobs.run.schedule import Schedule
from cegis.jobs.run.settings import settings_for
from cegis.jobs.run.sharing import Sharing
from cegis.jobs.run.task import Asking, Task
from cegis.logic.fields import Signature, bit_signature
from cegis.logic.formula import TRUE, Formula
from cegis.logic.spec import Only, find_output, output_keys
from cegis.oracles.checker import check_assumptions
from cegis.oracles.coerce import as_condition
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath, refuse_overwriting
from cegis.runtime.keywords import takes


class Session:
    """Learns `outputs` as functions of `inputs`, or else whatever `oracle` announces.

    Typed fields are given as text, such as `age: 0..120 member`.
    `care` says where their values matter. The other keywords are those of `synthesize`.
    """

    _task_type: ClassVar[type[Task]] = Task
    _schedule_type: ClassVar[type[Schedule]] = Schedule

    @takes(SessionOptions)
    def __init__(
        self,
        inputs: Sequence[str] | Signature | None = None,
        outputs: Sequence[str] = ("y0",),
        *,
        care: str | Formula = TRUE,
        oracle: Oracle | None = None,
        **options: Unpack[SessionOptions],
    ) -> None:
        """Give either the `inputs` or an `oracle`."""
        self._started = time.monotonic()
        budget = Budget().within(options.get("timeout"))
        if (inputs is None) == (oracle is None):
            raise InputError("a session takes either `inputs` or an `oracle`")
        self._oracle = oracle or _Caller(() if inputs is None else inputs, outputs, care)
        self._settings, self._warnings = settings_for(self._oracle, options)
        problems = self._problems(options.get("only"))
        self._counter = QueryCounter(self._settings.max_queries)
        self._schedule = self._schedule_type(self._counter, options.get("on_activity"))
        with ExitStack() as stack:
            earlier = self._open(options.get("log"), options.get("resume"), stack)
            events = [record for _, record in earlier.events] if earlier else []
            self._oracle.share_log(events, self._counter.log)
            self._tasks = [self._task(problem, earlier) for problem in problems]
            # A query limit or a resumed log makes the order of queries matter.
            if self._settings.max_queries is None and not earlier:
                self._add_workers(stack)
            self._resources = stack.pop_all()
        self._sharing = Sharing(self._tasks) if self._settings.share else None
        self._steps = self._run(budget)
        self._pending: tuple[Task, Question] | None = None
        self._final: Result | None = None

    def _problems(self, only: Only) -> list[Problem]:
        oracle = self._oracle
        names = {
            find_output(key, tuple(oracle.outputs), oracle.source) for key in output_keys(only)
        }
        problems = [p for p in oracle.problems() if not names or names.intersection(p.outputs)]
        if self._settings.share:
            parameters = {p.parameters_of(name) for p in problems for name in p.outputs}
            if len(parameters) > 1:
                cause = "outputs share terms only if they have the same inputs"
                raise InputError(cause, oracle.source)
        return problems

    def _task(self, problem: Problem, earlier: LogFile | None) -> Task:
        oracle = self._oracle
        spec = oracle.groups[problem.outputs] if isinstance(oracle, SpecOracle) else None
        asked = logged_queries(earlier, problem) if earlier else []
        if earlier and problem.promise is None and self._is_of_another_oracle(earlier):
            asked = [query.without_acceptance() for query in asked]
        if problem.promise is None:
            self._counter.counts[EQUIVALENCE] += len(asked)
            return self._task_type(problem, spec, self._settings, self._counter, asked)
        from cegis.jobs.run.contrast_task import ContrastTask

        self._counter.counts[problem.promise.kind] += len(asked)
        return ContrastTask(problem, spec, self._settings, self._counter, asked)

    def _add_workers(self, stack: ExitStack) -> None:
        count = min(self._settings.jobs, len(self._tasks))
        if isinstance(self._oracle, SpecOracle) and EQUIVALENCE in self._oracle.kinds and count > 1:
            from cegis.jobs.run.parallel import Workers

            self._schedule.workers = Workers(count, self._oracle, self._counter)
            stack.callback(self._schedule.workers.close)

    def ask(self) -> Question | None:
        """The question that awaits its answer, or None once the work is done."""
        if self._pending is None and self._final is None:
            self._pending = next(self._steps, None)
            if self._pending is None:
                self.close()
        return None if self._pending is None else self._pending[1]

    def tell(self, answer: Answer) -> Round[Answer]:
        """If the answer cannot be true, this raises and the question stays open."""
        if self._pending is None:
            raise InputError("no question awaits an answer: ask() first")
        task, question = self._pending
        round = task.tell(question, answer)
        self._pending = None
        self._schedule.finish(None)
        return round

    @property
    def result(self) -> Result:
        """What has been found so far."""
        if self._final is not None:
            return self._final
        found = {result.name: result for task in self._tasks for result in task.results()}
        return Result(
            inputs=self._oracle.signature.names,
            outputs=tuple(found[name] for name in self._oracle.outputs if name in found),
            queries=self._counter.total,
            seconds=time.monotonic() - self._started,
            shared=None if self._sharing is None else self._sharing.size(),
            examples=sum(task.progress.examples for task in self._tasks),
            calls=self._oracle.calls,
            warnings=(*self._warnings, *(w for t in self._tasks for w in t.progress.warnings)),
            held=dict(self._oracle.held),
            reading=self._oracle.spec.reading if isinstance(self._oracle, SpecOracle) else None,
        )

    def close(self) -> Result:
        """End the run where it stands, and its log. A finished session has closed itself."""
        if self._final is None:
            for task in self._tasks:
                task.keep_guess()
            self._final = self.result
            self._pending = None
            with self._resources:
                self._steps.close()
                if self._counter.log is not None:
                    self._counter.log({"event": "end", "result": self._final.to_json()})
        return self._final

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self._resources.close()

    def _run(self, budget: Budget) -> Asking:
        if isinstance(self._oracle, SpecOracle):
            with suppress(Stopped):
                self._warnings += check_assumptions(self._oracle.spec, budget)
        yield from self._schedule.learn(self._tasks, budget)
        phase = budget.within(self._settings.minimize_seconds)
        if self._settings.minimize and self._sharing is not None:
            self._schedule.begin("minimizing", self._tasks)
            self._sharing.minimize(phase, budget)
        elif self._settings.minimize:
            yield from self._schedule.minimize(self._tasks, phase, budget)

    def _open(
        self, log: StrPath | None, resume: StrPath | None, stack: ExitStack
    ) -> LogFile | None:
        if log is None and resume is None:
            return None
        oracle = self._oracle
        refuse_overwriting(log, oracle.source)
        digest = oracle.spec.digest() if isinstance(oracle, SpecOracle) else None
        header = {
            "spec": {"source": oracle.source, "sha256": digest},
            "inputs": oracle.inputs,
            "outputs": oracle.outputs,
            "settings": self._settings.to_json() | oracle.settings(),
        }
        writer, earlier = open_log(header, log, resume)
        stack.callback(writer.close)
        self._counter.log = writer.write
        if earlier and self._is_of_another_oracle(earlier):
            # Only the user can know whether another command answers for the same target.
            self._warnings.append(
                f"the log's counterexamples came from {earlier.header['spec'].get('source')}, "
                "and are trusted; this oracle must accept the result"
            )
        return earlier

    def _is_of_another_oracle(self, log: LogFile) -> bool:
        is_outside = not isinstance(self._oracle, SpecOracle)
        return is_outside and log.header["spec"].get("source") != self._oracle.source


def answer_all(session: Session, oracle: Oracle) -> None:
    """Step the session to its end. Ctrl-C raises `Interrupted`, with the result so far."""
    try:
        while (question := session.ask()) is not None:
            session.tell(answer_of(oracle, question))
    except KeyboardInterrupt:
        raise Interrupted(session.close()) from None


class _Caller(Oracle):
    """Stands for whoever steps the session."""

    source, default_rule = "<session>", "smallest"

    def __init__(
        self, inputs: Sequence[str] | Signature, outputs: Sequence[str], care: str | Formula
    ) -> None:
        self.declare(_declared(inputs), _declared(outputs))
        self.care = as_condition(care, self.signature)

    def ask(self, question: Question) -> Answer:
        raise InputError("this session's caller answers its questions")


def _declared(names: Sequence[str] | Signature) -> str | Signature:
    if isinstance(names, str | Signature):
        return names
    return bit_signature(checked_names(names))
