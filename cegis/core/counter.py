"""The one place where queries are counted. Totals and logs both come from here."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from attrs import Factory, define

from cegis.core.questions import A, Round
from cegis.runtime.budget import Stopped

Record = dict[str, Any]
Log = Callable[[Record], None]


@define
class QueryCounter:
    """Counts each kind of query apart, and hands a record of each to `log`, if there is one."""

    limit: int | None = None
    log: Log | None = None
    counts: Counter[str] = Factory(Counter)
    _asked_at: float = 0.0

    @property
    def total(self) -> int:
        return self.counts.total()

    def begin(self) -> None:
        """Call before a question goes out. Raises `Stopped` at the limit."""
        if self.limit is not None and self.total >= self.limit:
            raise Stopped("query limit reached")
        self._asked_at = time.perf_counter()

    @property
    def waited(self) -> float:
        """Seconds since the question went out."""
        return round(time.perf_counter() - self._asked_at, 6)

    def record(self, round: Round[A], describe: Callable[[Round[A]], Record]) -> None:
        """Count a round. `describe` runs only for a log."""
        self.count(round.question.kind, None if self.log is None else describe(round))

    def count(self, kind: str, record: Record | None = None) -> None:
        """Count a query that was put elsewhere: in a worker, or in the run that this resumes."""
        self.counts[kind] += 1
        if self.log is not None and record is not None:
            self.log({"event": "query", "kind": kind, **record, "number": self.total})
