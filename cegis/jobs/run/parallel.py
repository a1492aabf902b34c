"""Run a spec's tasks in the pool's workers, with the results that they would have here."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from queue import SimpleQueue

from cegis.core.counter import QueryCounter, Record
from cegis.core.oracle import answer_of
from cegis.jobs.run.settings import Settings
from cegis.jobs.run.task import Progress, Task
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.budget import Budget
from cegis.runtime.packing import pack
from cegis.runtime.pool import Channel, Pool, Worker

Share = tuple[float, float] | None  # for minimising: each task's seconds, and the phase's deadline
_PATIENCE_SECONDS = 1.5  # after Ctrl-C: a worker's last check may take one second


class Workers:
    def __init__(self, count: int, oracle: SpecOracle, counter: QueryCounter) -> None:
        self.count, self._oracle, self._counter = count, oracle, counter
        self._pool, self._threads = Pool(), ThreadPoolExecutor(count)
        self._records: SimpleQueue[Record] = SimpleQueue()

    def run(
        self,
        tasks: Sequence[Task],
        budget: Budget,
        share: Share,
        on_done: Callable[[Task | None], None],
    ) -> None:
        running: dict[Future[Progress], Task] = {}
        try:
            for task in tasks:
                settings, part = task.settings, self._oracle.part(task.problem.outputs)
                work = partial(
                    _work,
                    part,
                    settings,
                    task.progress,
                    self._counter.log is not None,
                    budget.deadline,
                    share,
                )
                call = partial(
                    Worker.call, packed=pack(work, settings.plugins), on_message=self._records.put
                )
                running[self._threads.submit(self._pool.use, call)] = task
            while running:
                self._collect(running, on_done)
        except KeyboardInterrupt:
            running = {future: task for future, task in running.items() if not future.cancel()}
            self._pool.stop()
            give_up = time.monotonic() + _PATIENCE_SECONDS
            while running and time.monotonic() < give_up:
                self._collect(running, on_done)
            raise

    def _collect(
        self, running: dict[Future[Progress], Task], on_done: Callable[[Task | None], None]
    ) -> None:
        finished = wait(running, timeout=0.01).done
        while not self._records.empty():
            record = self._records.get()
            if record["event"] == "query":
                self._counter.count(record["kind"], record)
                on_done(None)
            elif self._counter.log is not None:
                self._counter.log(record)
        for future in finished:
            task = running.pop(future)
            task.progress = future.result()
            on_done(task)

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)


def _work(
    oracle: SpecOracle,
    settings: Settings,
    progress: Progress,
    logs: bool,
    deadline: float,
    share: Share,
    channel: Channel,
) -> Progress:
    budget = Budget(deadline, channel.is_stopped)
    counter = QueryCounter(log=channel.send if logs else None)
    task = Task(oracle.problems()[0], oracle.spec, settings, counter)
    task.progress = progress
    steps = task.learn(budget)
    if share is not None:
        steps = task.minimize(Budget(share[1], budget.cancelled).within(share[0]), budget)
    for _, question in steps:
        task.tell(question, answer_of(oracle, question))
        if not logs:
            channel.send({"event": "query", "kind": question.kind})
    return progress
