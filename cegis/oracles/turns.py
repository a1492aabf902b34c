"""Let the calls of several threads take turns, and cancel those that are under way."""

import threading
from collections.abc import Callable
from typing import TypeVar

from cegis.core.answers import Unknown
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.runtime.errors import CegisError

T = TypeVar("T")
_POLL_SECONDS = 0.02


class Turns:
    """Of one verifier. If that works for a call of another, `outer` is the budget of that call.

    It must not refer to its verifier: in a cycle, the collector could free Z3 objects in any order.
    """

    def __init__(self, outer: Budget = UNLIMITED) -> None:
        self._outer = outer
        self._lock = threading.RLock()  # so that one lost to Ctrl-C cannot lock its thread out
        self._cancellations = 0
        self._is_closed = False

    def budget(self, timeout: float | None) -> Budget:
        """For a call that starts now, which only a later `cancel` ends."""
        seen, outer = self._cancellations, self._outer

        def is_cancelled() -> bool:
            return self._cancellations != seen or bool(outer.cancelled and outer.cancelled())

        return Budget(outer.deadline, is_cancelled).within(timeout)

    def take(self, work: Callable[[], T], budget: Budget) -> T | Unknown:
        """Wait for the other calls, and then do the work."""
        try:
            while not self._lock.acquire(timeout=_POLL_SECONDS):
                budget.check()
            try:
                self.require_open()
                return work()
            finally:
                self._lock.release()
        except Stopped as stop:
            return Unknown(str(stop))

    def require_open(self) -> None:
        if self._is_closed:
            raise CegisError("the verifier is closed")

    def cancel(self) -> None:
        self._cancellations += 1

    def close(self, release: Callable[[], None]) -> None:
        """`release` is called once no call is under way."""
        self._is_closed = True
        self.cancel()
        with self._lock:
            release()
