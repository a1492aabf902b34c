"""Run a native call that cannot be sliced, so that deadlines and Ctrl-C still take effect."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from cegis.runtime.budget import Budget

T = TypeVar("T")
THREAD_NAME = "cegis-solver"
_POLL_SECONDS = 0.02  # too short for a person to notice, too long to cost anything
_PATIENCE_SECONDS = 0.5  # for an interrupt to take effect; a stop must end within two seconds


def run_interruptibly(work: Callable[[], T], interrupt: Callable[[], object], budget: Budget) -> T:
    """The result of `work`, which must release the GIL.

    After an exception the solver may still be running: never use it again.
    """
    results: list[T] = []
    errors: list[BaseException] = []
    done = threading.Event()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            done.set()

    budget.check()
    try:
        threading.Thread(target=run, name=THREAD_NAME, daemon=True).start()
        while not done.wait(_POLL_SECONDS):
            budget.check()
    except BaseException:
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while not done.is_set() and time.monotonic() < give_up:
            interrupt()  # repeated, since one that comes before the search starts is lost
            done.wait(_POLL_SECONDS)
        raise
    if errors:
        raise errors[0]
    return results[0]
