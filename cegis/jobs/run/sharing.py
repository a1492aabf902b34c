"""Minimise the distinct terms over all outputs, as PLA users count them."""

from collections.abc import Sequence
from contextlib import suppress

from cegis.jobs.run.anytime import commit_best, leave_time
from cegis.jobs.run.final_check import check_bound
from cegis.jobs.run.result import SharedSize
from cegis.jobs.run.task import Task
from cegis.logic.points import Cube
from cegis.logic.programs import Program
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers.point_set import PointSet
from cegis.synthesis.classes.two_level import TwoLevelClass


class Sharing:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks = tasks
        self._minimal = False
        self._lower_bound: int | None = None

    def minimize(self, budget: Budget, overall: Budget) -> None:
        tasks = [task for task in self._tasks if task.progress.status == "solved"]
        if not tasks:
            return
        # A relation's accepted programs are only one of its solutions, so they bound nothing.
        provable = tasks == list(self._tasks) and all(task.problem.is_function for task in tasks)

        def commit(step: tuple[list[Program], int, bool], within: Budget) -> None:
            programs, lower_bound, minimal = step
            left = iter(programs)
            checked = [
                task.checked({name: next(left) for name in task.problem.outputs}, within)
                for task in tasks
            ]
            for task, confirmed in zip(tasks, checked, strict=True):
                task.progress.programs = confirmed
            terms = _distinct_terms(programs)
            by_literals = tasks[0].settings.cost == "literals"
            cost = sum(term.width for term in terms) if by_literals else len(terms)
            check_bound(lower_bound, cost, minimal)
            if provable:
                self._lower_bound, self._minimal = lower_bound, minimal

        # Calls at other arguments may reach outside the assumed inputs.
        accepted = [
            (task.progress.care if task.problem.is_pointwise else PointSet(program.inputs), program)
            for task in tasks
            for program in task.progress.programs.values()
        ]
        kind = tasks[0].classes[tasks[0].problem.outputs[0]]
        assert isinstance(kind, TwoLevelClass)
        check_seconds = sum(task.progress.check_seconds for task in tasks)
        budget = leave_time(budget, overall, check_seconds)
        with suppress(Stopped):
            commit_best(kind.minimize_shared(accepted, budget), commit, overall, check_seconds)

    def size(self) -> SharedSize:
        programs = [p for task in self._tasks for p in task.progress.programs.values()]
        size = len(_distinct_terms(programs))
        return SharedSize(size=size, minimal=self._minimal, lower_bound=self._lower_bound)


def _distinct_terms(programs: Sequence[Program]) -> set[Cube]:
    return {term for program in programs for term in TwoLevelClass.cubes(program)}
