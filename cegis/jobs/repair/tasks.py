"""The problems of a repair: each asks its own questions, and some share one search."""

from collections.abc import Sequence
from contextlib import suppress

from cegis.core.history import History
from cegis.core.knowledge import Knowledge
from cegis.core.questions import Programs, functions_of
from cegis.core.safeguards import Impossible
from cegis.jobs.repair.result import Change
from cegis.jobs.run.result import Example
from cegis.jobs.run.task import Asking, Task
from cegis.logic.formula import any_of
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers.choose import engine_for
from cegis.synthesis.edits.least_change import polish
from cegis.synthesis.edits.parts import Edit, Original, parts_of
from cegis.synthesis.edits.search import Checking, Search
from cegis.synthesis.edits.synthesizer import FewestEdits, has_conflict


class RepairTask(Task):
    """Its synthesizer is that of its `Unit`."""

    def start(self, synthesizer: FewestEdits, budget: Budget) -> History:
        self._is_known = False
        self._begin()
        self._start_loop(budget, {}, synthesizer)
        return self.history

    @property
    def history(self) -> History:
        return self._loop.history

    def has_accepted(self, programs: Programs | None) -> bool:
        """Once a function is known everywhere, the search checks each candidate by itself."""
        accepted = self._loop.accepted
        return self._is_known or (accepted is not None and programs == accepted.question.programs)

    def ask_until_accepted(self) -> Asking:
        yield from self._questions()
        if self.problem.is_function:
            history = self.history
            (program,) = history.candidate.values()
            examples = history.knowledge.examples
            history.knowledge = Knowledge.of_target(program, history.care, history.budget)
            history.knowledge.examples = examples
            self._is_known = True


class Unit:
    """Problems whose programs share parts, with their one search."""

    def __init__(self, original: Original, tasks: Sequence[RepairTask]) -> None:
        self.original, self.tasks = original, tasks
        self.search: Search | None = None
        self._synthesizer = FewestEdits()
        self.changes: dict[str, tuple[Change, ...]] = {}

    @property
    def edits(self) -> list[Edit]:
        return self.search.best.edits if self.search and self.search.best else []

    @property
    def is_solved(self) -> bool:
        return self.tasks[0].progress.status == "solved"

    def find(self, budget: Budget) -> Asking:
        try:
            histories = [task.start(self._synthesizer, budget) for task in self.tasks]
            self.search = Search(self.original, histories, budget)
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
            for stage in (search.lessen(), polish(search)):
                with suppress(Impossible):  # the stage has no further candidate
                    yield from self._checked(stage)
        except Stopped as stop:
            reason = f"{stop} while minimizing"
        finally:
            self.settle(reason)
        for task in self.tasks:
            task.confirm(overall)
        if not search.holes:
            with suppress(Stopped):
                for task in self.tasks:
                    self.changes |= _changes(self.original, task, overall)

    def settle(self, reason: str | None) -> None:
        search = self.search
        for task in self.tasks:
            progress = task.progress
            progress.reason = reason
            if search is not None and search.best is not None:
                programs = search.programs(search.best)
                progress.status = "solved"
                progress.programs = {name: programs[name] for name in task.problem.outputs}
                progress.minimal = search.spent == search.refuted + 1
            if search is not None and len(search.outputs) == 1:
                progress.lower_bound = search.holes + search.refuted + 1

    def _checked(self, steps: Checking[None]) -> Asking:
        """Run the loop of each problem in turn, until all have accepted the same candidate."""
        synthesizer = self._synthesizer
        synthesizer.follow(steps)
        while synthesizer.candidate is not None:
            waiting = (t for t in self.tasks if not t.has_accepted(synthesizer.part_for(t.problem)))
            if task := next(waiting, None):
                yield from task.ask_until_accepted()
            else:
                synthesizer.advance(was_accepted=True)

    def _explain(self) -> None:
        self.settle("it shares rules or definitions with an output that has no repair")
        for task in self.tasks:
            if has_conflict(task.history):
                point, _ = task.history.constraints[-1]
                task.progress.status = "unrealizable"
                task.progress.reason = "the spec allows no output at this input"
                task.progress.witness = (Example.at(task.problem, point, None),)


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
    spec, new = task.spec, task.progress.programs
    assert spec is not None
    old = {name: original.program(name, []) for name in new}
    engine = engine_for(spec.inputs, budget=budget)
    was_wrong, changes = spec.violated_by(functions_of(old)), {}
    for name, program in new.items():
        before, after = old[name].functions(name), program.functions(name)
        differs = original.signature.valid & any_of(before[bit] ^ after[bit] for bit in before)
        value = original.outputs[name].type.value
        found = []
        for where, is_required in ((was_wrong, True), (~was_wrong, False)):
            if (point := engine.first(differs, where)) is not None:
                values = value(old[name].code_at(point)), value(program.code_at(point))
                found.append(Change(original.signature.values(point), *values, is_required))
        changes[name] = tuple(found)
    return changes
