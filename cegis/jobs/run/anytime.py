"""Keep the best that a search has found, however it ends."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from cegis.runtime.budget import Budget, Stopped

T = TypeVar("T")
_GRACE_SECONDS = 1.0  # for checking the last improvement after a limit or Ctrl-C


def leave_time(budget: Budget, overall: Budget, check_seconds: float) -> Budget:
    """End early enough for the last improvement to be checked before the overall deadline."""
    reserve = max(0.0, 2 * check_seconds - _GRACE_SECONDS / 2)
    return Budget(min(budget.deadline, overall.deadline - reserve), budget.cancelled)


def commit_best(
    steps: Iterable[T], commit: Callable[[T, Budget], None], overall: Budget, check_seconds: float
) -> None:
    """Run an anytime search, and commit its last step. A commit takes about `check_seconds`."""
    last: T | None = None
    # A check too slow for the grace after Ctrl-C is made along the way, now and then.
    due = 0.0 if check_seconds > _GRACE_SECONDS / 2 else math.inf
    try:
        for last in steps:
            if time.monotonic() >= due:
                commit(last, overall)
                due = time.monotonic() + 4 * check_seconds
    except KeyboardInterrupt:
        if last is not None:
            with suppress(Stopped):
                commit(last, Budget().within(_GRACE_SECONDS))
        raise
    except Stopped:
        if last is not None:
            commit(last, _for_last_check(overall))
        raise
    if last is not None:
        commit(last, _for_last_check(overall))


def _for_last_check(overall: Budget) -> Budget:
    grace = Budget().within(_GRACE_SECONDS)
    cancelled = overall.cancelled is not None and overall.cancelled()
    return grace if cancelled or overall.deadline < grace.deadline else overall
