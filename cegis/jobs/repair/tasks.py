"""The problems of a repair: each asks its own questions, and some share one search."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any

from cegis.core.history import History
from cegis.core.knowledge import Knowledge
from cegis.core.questions import Programs, Question, functions_of
from cegis.core.safeguards import Impossible
from cegis.core.synthesizer import Synthesizer
from cegis.jobs.repair.result import Change
from cegis.jobs.run.result import Example
from cegis.jobs.run.task import Asking, Task
from cegis.logic.formula import any_of
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers.choose import engine_for
from cegis.synthesis.edits.least_change import polish
from cegis.synthesis.edits.parts import Edit, Original, parts_of
from cegis.synthesis.edits.search import Checking, Search
from cegis.synthesis.synthesizers.joint import ValueSearch


class _Refuted(Exception):
    pass


class _OneCandidate(Synthesizer):
    """The search stands outside the loop, since one search may serve several problems."""

    name = "repair"
    candidate: Programs | None = None

    def propose(self, history: History) -> Programs:
        candidate, self.candidate = self.candidate, None
        if candidate is None:
            raise _Refuted
        return candidate


class RepairTask(Task):
    conflict: int | None = None  # an input at which the spec allows nothing

    def start(self, budget: Budget) -> History:
        self._one, self._is_known = _OneCandidate(), False
        self._begin()
        self._start_loop(budget, {}, self._one)
        return self._loop.history

    def check(self, programs: Programs) -> Generator[tuple[Task, Question], None, bool]:
        """Once a function has been accepted it is known everywhere, and nothing more is asked."""
        history, own = self._loop.history, {name: programs[name] for name in self.problem.outputs}
        if self._is_known:
            return True
        while self._loop.accepted is None or own != self._loop.accepted.question.programs:
            self._loop.synthesizer, self._one.candidate = self._one, own
            try:
                yield from self._questions()
            except (_Refuted, Impossible):
                for point, relation in history.constraints[-1:]:
                    if ValueSearch({}).solve([(point, relation)], history.budget) is None:
                        self.conflict = point
                        raise Impossible from None
                if history.candidate == own:  # else a resumed log has answered for another
                    return False
        if self.problem.is_function:
            examples = history.knowledge.examples
            history.knowledge = Knowledge.of_target(
                own[self.problem.outputs[0]], history.care, history.budget
            )
            history.knowledge.examples, self._is_known = examples, True
        return True


class Unit:
    """Problems whose programs share parts, with their one search."""

    def __init__(self, original: Original, tasks: Sequence[RepairTask]) -> None:
        self.original, self.tasks = original, tasks
        self.search: Search | None = None
        self.changes: dict[str, tuple[Change, ...]] = {}

    @property
    def edits(self) -> list[Edit]:
        return self.search.best.edits if self.search and self.search.best else []

    @property
    def is_solved(self) -> bool:
        return self.tasks[0].outcome.status == "solved"

    def find(self, budget: Budget) -> Asking:
        try:
            self.search = Search(self.original, [task.start(budget) for task in self.tasks], budget)
            yield from self._checked(self.search.find())
            self.settle("interrupted while minimizing")
        except Stopped as stop:
            self.settle(str(stop))
        except Impossible:
            self._explain()

    def improve(self, phase: Budget, overall: Budget) -> Asking:
        search, reason = self.search, None
        if search is None or search.best is None:
            return
        search.limit(phase)
        try:
            yield from self._checked(search.lessen())
            yield from self._checked(polish(search))
        except Stopped as stop:
            reason = f"{stop} while minimizing"
        finally:
            self.settle(reason)
        for task in self.tasks:
            task.confirm(overall)
        with suppress(Stopped):
            for task in self.tasks if not search.holes else ():
                self.changes |= _changes(self.original, task, overall)

    def settle(self, reason: str | None) -> None:
        search = self.search
        for task in self.tasks:
            outcome, outcome.reason = task.outcome, reason
            if search is not None and search.best is not None:
                programs = search.programs(search.best)
                outcome.status = "solved"
                outcome.programs = {name: programs[name] for name in task.problem.outputs}
                outcome.minimal = search.spent == search.refuted + 1
            if search is not None and len(search.outputs) == 1:
                outcome.lower_bound = search.holes + search.refuted + 1

    def _checked(self, steps: Checking[None]) -> Asking:
        verdict: Any = None
        while True:
            try:
                programs = steps.send(verdict)
            except StopIteration:
                return
            for task in self.tasks:
                if not (verdict := (yield from task.check(programs))):
                    break

    def _explain(self) -> None:
        self.settle("it shares rules or definitions with an output that has no repair")
        for task in self.tasks:
            if task.conflict is not None:
                outcome = task.outcome
                outcome.status, outcome.reason = (
                    "unrealizable",
                    "the spec allows no output at this input",
                )
                outcome.witness = (Example.at(task.problem, task.conflict, None),)


def sharing_parts(original: Original, tasks: Sequence[RepairTask]) -> list[list[RepairTask]]:
    groups: list[tuple[set[object], list[RepairTask]]] = []
    for task in tasks:
        roots = (original.roots[name] for name in task.problem.outputs)
        own: set[object] = {part for part in parts_of(roots) if part.actions}
        members: list[RepairTask] = []
        for group in [group for group in groups if group[0] & own]:
            groups.remove(group)
            own, members = own | group[0], members + group[1]
        groups.append((own, [*members, task]))
    return [members for _, members in groups]


def _changes(original: Original, task: Task, budget: Budget) -> dict[str, tuple[Change, ...]]:
    """This is for the report alone, so it may read the spec."""
    spec, new = task.spec, task.outcome.programs
    assert spec is not None
    old = {name: original.program(name, []) for name in new}
    engine = engine_for(spec.inputs, budget=budget)
    was_wrong, changes = spec.violated_by(functions_of(old)), {}
    for name, program in new.items():
        before, after = old[name].functions(name), program.functions(name)
        differs = original.signature.valid & any_of(before[bit] ^ after[bit] for bit in before)
        value = original.outputs[name].type.value
        points = (
            (engine.first(differs, where), where is was_wrong) for where in (was_wrong, ~was_wrong)
        )
        changes[name] = tuple(
            Change(
                original.signature.values(p),
                value(old[name].code_at(p)),
                value(program.code_at(p)),
                needed,
            )
            for p, needed in points
            if p is not None
        )
    return changes
