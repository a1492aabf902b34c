"""Limits on work that do not depend on the clock, so that equal runs give equal results."""

from cegis.runtime.budget import Budget

_CHECK_EVERY = 5000  # steps: some milliseconds, so that reading the clock costs nothing


class TooLarge(Exception):
    """A method gave up. This says nothing about the function."""


class Effort:
    """Counts steps of very roughly a microsecond each, and watches the budget meanwhile."""

    def __init__(self, steps: int, budget: Budget) -> None:
        self.left = self._next_check = steps
        self.budget = budget

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < self._next_check:
            self.budget.check()
            if self.left < 0:
                raise TooLarge
            self._next_check = max(0, self.left - _CHECK_EVERY)
