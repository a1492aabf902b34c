"""What every run of a learner shares: its limits, its log and its result."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from typing import Any

from attrs import evolve, field, frozen

from cegis.core.answers import FrozenMap
from cegis.core.counter import QueryCounter
from cegis.jobs.logs.file import start_log
from cegis.logic.programs import Program
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath


@frozen(kw_only=True)
class LearningRun:
    """Status, error and curve come from comparing with the target, which no learner sees."""

    status: str  # solved, approximate, unrealizable or unknown
    reason: str = ""
    hypothesis: str | None = None
    program: Program | None = None  # the hypothesis, where it is Boolean
    error: float | None = None  # the share of the points that it labels wrongly
    curve: tuple[tuple[int, float], ...] = ()  # (queries so far, error)
    target: str | None = None
    queries: Mapping[str, int] = FrozenMap({})  # by kind
    notes: tuple[str, ...] = ()
    seconds: float = field(default=0.0, eq=False)

    @property
    def size(self) -> int | None:
        return None if self.program is None else self.program.size

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "status": self.status,
            "reason": self.reason or None,
            "target": self.target,
            "hypothesis": self.hypothesis,
            "size": self.size,
            "error": self.error,
            "queries": dict(self.queries),
            "curve": [list(step) for step in self.curve],
            "seconds": round(self.seconds, 6),
        }


Play = Callable[[QueryCounter, Budget], LearningRun]


def check_limits(max_queries: int | None, timeout: float | None) -> None:
    if max_queries is not None and max_queries < 0:
        raise InputError(f"the query limit must be 0 or more, not {max_queries}")
    if timeout is not None and not timeout >= 0:
        raise InputError(f"the timeout must be 0 or more, not {timeout}")


def conduct(
    play: Play,
    command: str,
    header: Mapping[str, Any],
    *,
    max_queries: int | None,
    timeout: float | None,
    log: StrPath | None,
) -> LearningRun:
    """Run under the limits, count and log the queries, and turn a stop into "unknown"."""
    check_limits(max_queries, timeout)
    started = time.perf_counter()
    with ExitStack() as stack:
        write = None
        if log is not None:
            write = stack.enter_context(closing(start_log(log, command, header))).write
        counter = QueryCounter(max_queries, write)
        try:
            run = play(counter, UNLIMITED.within(timeout))
        except Stopped as stop:
            run = LearningRun(status="unknown", reason=str(stop))
        if not run.curve and run.error is not None:
            run = evolve(run, curve=((counter.total, run.error),))
        run = evolve(run, queries=FrozenMap(counter.counts), seconds=time.perf_counter() - started)
        if write is not None:
            write({"event": "end", **run.to_json()})
    return run
