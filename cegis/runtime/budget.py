"""Deadlines and cancellation. Every long loop calls `Budget.check`."""

import math
import time
from collections.abc import Callable

from attrs import frozen

from cegis.runtime.errors import InputError


class Stopped(Exception):
    """Work ended undecided. Public entry points turn this into "unknown"."""


@frozen
class Budget:
    deadline: float = math.inf  # on the clock of time.monotonic
    cancelled: Callable[[], bool] | None = None

    def within(self, seconds: float | None) -> "Budget":
        """This budget, cut to at most `seconds` from now."""
        if seconds is None:
            return self
        if math.isnan(seconds):
            raise InputError("a time limit is a number of seconds")
        return Budget(min(self.deadline, time.monotonic() + seconds), self.cancelled)

    def remaining(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def check(self) -> None:
        if self.cancelled is not None and self.cancelled():
            raise Stopped("cancelled")
        if time.monotonic() >= self.deadline:
            raise Stopped("time limit reached")


UNLIMITED = Budget()
