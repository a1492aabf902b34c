"""The order of work: learn every output first, then share out the time for minimising."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from attrs import Factory, define

from cegis.core.counter import QueryCounter
from cegis.jobs.run.result import Activity
from cegis.jobs.run.task import Asking, Task
from cegis.runtime.budget import Budget

if TYPE_CHECKING:
    from cegis.jobs.run.parallel import Workers

Phase = Literal["learning", "minimizing"]
_WORTH_ANOTHER_TURN = 1.5  # times the last share: a turn starts over, so less would gain nothing


@define
class Schedule:
    counter: QueryCounter
    on_activity: Callable[[Activity], None] | None
    workers: "Workers | None" = None  # they answer their own questions
    _phase: Phase = "learning"
    _waiting: list[Task] = Factory(list)
    _total: int = 0

    def learn(self, tasks: Sequence[Task], budget: Budget) -> Asking:
        self.begin("learning", tasks)
        if self.workers is not None:
            self.workers.run(tasks, budget, None, self.finish)
            return
        for task in tasks:
            yield from task.learn(budget)
            self.finish(task)

    def minimize(self, tasks: Sequence[Task], phase: Budget, overall: Budget) -> Asking:
        """Each task gets a fair share. Those that ran out go again while that gives them more."""
        width = 1 if self.workers is None else self.workers.count
        given = 0.0  # seconds, to each task in the last turn
        while left := [task for task in tasks if task.progress.may_improve]:
            share = phase.remaining() * min(1.0, width / len(left))
            if given and share <= _WORTH_ANOTHER_TURN * given:
                return
            given = max(share, 1e-9)
            self.begin("minimizing", left)
            if self.workers is not None:
                self.workers.run(left, overall, (share, phase.deadline), self.finish)
                continue
            for index, task in enumerate(left):
                seconds = phase.remaining() / (len(left) - index)
                yield from task.minimize(phase.within(seconds), overall)
                self.finish(task)

    def begin(self, phase: Phase, tasks: Sequence[Task]) -> None:
        self._phase, self._waiting = phase, list(tasks)
        self._total = sum(len(task.problem.outputs) for task in tasks)
        self.finish(None)

    def finish(self, task: Task | None) -> None:
        """Announce where the run stands, now that this task, if any, is through its phase."""
        if task is not None:
            self._waiting.remove(task)
        if self.on_activity is not None and self._waiting:
            finished = self._total - sum(len(task.problem.outputs) for task in self._waiting)
            outputs, queries = self._waiting[0].problem.outputs, self.counter.total
            self.on_activity(Activity(self._phase, outputs, finished, self._total, queries))
