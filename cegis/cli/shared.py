"""Flags and steps that several commands have in common."""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

from cegis.core.rules.registry import get_rule
from cegis.core.rules.rule import Rule
from cegis.logic.spec import Spec
from cegis.runtime.budget import Budget, Stopped

EXIT_CODES = {
    **dict.fromkeys(("solved", "verified", "probably_correct"), 0),
    **dict.fromkeys(("unrealizable", "counterexample", "faulty"), 1),
    **dict.fromkeys(("unknown", "none_nearby"), 3),
}

# Not SIGINT, which a shell's background job ignores.
_ALARM = getattr(signal, "SIGALRM", signal.SIGTERM)
_LONGEST_ALARM = 1e6  # seconds; every system's timer holds this much
_READING_SLACK = 0.5  # lets a small file be read, so that the result can name its outputs
_REPEAT_SECONDS = 0.1  # an exception that is raised inside a finalizer is lost

RuleName = Annotated[
    str | None,
    Option(
        "--rule",
        metavar="NAME",
        help="smallest (default), hamming, weighted, l1, proximity, random, any, a history "
        "rule (see the manual), or module:attribute.",
    ),
]
Anchor = Annotated[str | None, Option(metavar="BITS", help="The point to measure distance from.")]
Radius = Annotated[int | None, Option(min=0, metavar="R", help="Look only this near the anchor.")]
Ties = Annotated[
    str | None, Option(metavar="smallest|random", help="How to pick among equally good points.")
]
Weights = Annotated[
    str | None, Option(metavar="a=3,b=1", help="The cost of flipping inputs, for --rule weighted.")
]
Only = Annotated[
    list[str] | None, Option(metavar="OUTPUT", help="One output, by name or index. Repeatable.")
]
Format = Annotated[
    str | None, Option("--format", metavar="NAME", help="The spec's format, if not its extension.")
]
Inputs = Annotated[
    str | None,
    Option(metavar="FIELDS", help='Types for the parameters of FILE.py:NAME, as "age: 0..120".'),
]
Timeout = Annotated[float | None, Option(min=0, metavar="S", help="Seconds for the whole command.")]
Seed = Annotated[int, Option(metavar="N", help="Seed of random choices.")]
Backend = Annotated[str, Option(metavar="auto|table|sat|z3", help="The verifier's back end.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def rule_from_flags(
    name: str | None, ties: str | None, weights: str | None, spec: Spec | None
) -> Rule | None:
    """None if no flag says anything about the rule."""
    if name is None and ties is None and weights is None:
        return None
    defaults = {} if spec is None else spec.defaults
    name = name or ("weighted" if weights else defaults.get("rule", "smallest"))
    return get_rule(name, ties=ties or defaults.get("ties"), weights=weights)


def warn(messages: Iterable[str], label: str = "warning") -> None:
    for message in messages:
        print(f"{label}: {message}", file=sys.stderr)


class Clock:
    """The time limit of a whole command."""

    def __init__(self, timeout: float | None) -> None:
        self._budget = None if timeout is None else Budget().within(timeout)
        self._started = time.monotonic()

    def remaining(self) -> float | None:
        return None if self._budget is None else self._budget.remaining()

    def leave_time_to_write(self) -> None:
        """Call it after reading a table: writing one takes up to twice as long."""
        if self._budget is not None:
            self._budget = Budget(self._budget.deadline - 2 * (time.monotonic() - self._started))

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """For reading files, which takes no budget: raise `Stopped` soon after the limit."""
        remaining = self.remaining()
        is_main = threading.current_thread() is threading.main_thread()  # no other gets signals
        if remaining is None or remaining > _LONGEST_ALARM or not is_main:
            yield
            return
        done = False

        def expire(*_: object) -> None:
            if not done:
                raise Stopped("time limit reached while reading")

        earlier = signal.signal(_ALARM, expire)
        cancel = _set_alarm(remaining + _READING_SLACK)
        try:
            yield
        finally:
            done = True
            cancel()
            signal.signal(_ALARM, earlier)


def _set_alarm(seconds: float) -> Callable[[], object]:
    """Gives a function that cancels it.

    Only the system's timer ends a blocked read or a long regular expression. Windows has none.
    """
    if hasattr(signal, "setitimer"):
        earlier = signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
        return lambda: signal.setitimer(signal.ITIMER_REAL, *earlier)
    timer = threading.Timer(seconds, _thread.interrupt_main, [_ALARM])
    timer.start()
    return lambda: (timer.cancel(), timer.join())  # type: ignore[func-returns-value]
