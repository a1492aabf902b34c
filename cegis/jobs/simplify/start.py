"""Give a task its first program by reading the spec, where a synthesis would ask queries."""

from typing import TYPE_CHECKING

from attrs import evolve

from cegis.core.program_class import ProgramClass
from cegis.jobs.run.result import Example
from cegis.jobs.run.task import Task
from cegis.jobs.simplify.stated import Stated
from cegis.logic.programs import Program
from cegis.logic.rule_lists import RuleList
from cegis.runtime.budget import Budget, Stopped

if TYPE_CHECKING:
    from cegis.synthesis.minimize.boxes.changes import Change

_CHECK_SECONDS_A_LITERAL = 2e-5  # what the final check takes, until one has been timed
_CHECK_SECONDS_A_TEST = 1e-4


class Start:
    def __init__(self, task: Task) -> None:
        assert task.spec is not None
        self.task, self.name = task, task.problem.outputs[0]
        self.stated, self.kind = Stated(task.spec.over_parameters()), task.classes[self.name]
        self.written: Program | None = None
        self._first: Program | None = None
        self._is_read = False

    def read(self, budget: Budget) -> None:
        """Take the spec's own program, if it has one in the class."""
        progress = self.task.progress
        try:
            point = self.stated.conflict(budget)
        except Stopped as stop:
            progress.reason = str(stop)
            return
        if point is not None:
            progress.status = "unrealizable"
            progress.reason = "the spec allows no output at this input"
            progress.witness = (Example.at(self.task.problem, point, None),)
            return
        self.written, self._is_read = self.stated.as_written(self.kind), True
        if self.written is not None:
            self._hold(self.written)

    def finish(self, budget: Budget) -> None:
        """Convert a spec that is not written in the class."""
        if not self._is_read or self.written is not None:
            return
        progress = self.task.progress
        progress.reason = "interrupted"
        try:
            program = self._member(budget)
        except Stopped as stop:
            progress.reason = str(stop)
            return
        if program is None:
            progress.status = "unrealizable" if self.kind.proves_absence else "unknown"
            progress.reason = "no program of the class has the stated function"
        else:
            self._hold(program)

    def confirm(self, budget: Budget) -> None:
        """The final check, unless minimising has replaced the first program by a checked one."""
        programs = self.task.progress.programs
        if programs and programs[self.name] == self._first:
            self.task.progress.programs = self.task.reported(programs)
            self.task.confirm(budget)

    def changes(self, budget: Budget) -> "list[Change] | None":
        """What became of each stated rule."""
        before = self.written or self.stated.program
        after = self.task.progress.programs.get(self.name)
        if not (isinstance(before, RuleList) and isinstance(after, RuleList)):
            return None
        if before.rules == after.rules:
            return []
        from cegis.synthesis.minimize.boxes import rule_changes

        numbers = None
        if (table := getattr(self.task.spec, "table", None)) and hasattr(table, "outputs"):
            column = [output.name for output in table.outputs].index(self.name)
            numbers = [row.number for row in table.rows if row.outcomes[column] is not None]
        return rule_changes(before, after, numbers, budget)

    def _hold(self, program: Program) -> None:
        progress = self.task.progress
        self._first = self.kind.tidied(program)
        progress.programs = {self.name: self._first}
        each = _CHECK_SECONDS_A_TEST if isinstance(program, RuleList) else _CHECK_SECONDS_A_LITERAL
        progress.check_seconds = each * program.literals
        progress.status, progress.reason = "solved", None

    def _member(self, budget: Budget) -> Program | None:
        """A bound on the size is met, or refuted, by minimising without it."""
        task, stated, most = self.task, self.stated, self.kind.max_size
        unbounded = evolve(task.settings, max_size=None, cost="terms")
        free: ProgramClass = unbounded.classes_for(task.problem, task.spec)[self.name]
        program = stated.as_written(free) or stated.converted(
            free, budget, thorough=task.settings.thorough
        )
        if program is None or most is None or program.size <= most:
            return program
        target = stated.knowledge(budget)
        for step in free.minimize(target, program, budget):
            if step.program.size <= most:
                return step.program
            if step.lower_bound > most:
                return None
        return self.kind.consistent(target, budget, most)
