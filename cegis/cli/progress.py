"""Show what a long synthesis is doing, on stderr."""

import sys
import threading
import time
from typing import Self

from cegis.jobs.run.result import Activity

_QUIET_SECONDS = 1.0  # most runs end sooner
_LINE_SECONDS = 10.0  # between lines, when stderr is not a terminal: a CI log stays short


class ProgressLine:
    """Silent for the first second, so that a short run neither shows it nor loads Rich."""

    def __init__(self) -> None:
        self._activity: Activity | None = None
        self._started = time.monotonic()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def update(self, activity: Activity) -> None:
        self._activity = activity

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _text(self) -> str:
        now, seconds = self._activity, time.monotonic() - self._started
        if now is None:
            return f"starting, {seconds:.0f} s"
        place = f"{now.outputs[0]} ({now.finished + 1} of {now.total})"
        return f"{now.phase} {place}, {now.queries} queries, {seconds:.0f} s"

    def _show(self) -> None:
        if not sys.stderr.isatty():
            while not self._done.wait(_LINE_SECONDS):
                print(self._text(), file=sys.stderr)
        elif not self._done.wait(_QUIET_SECONDS):
            from rich.console import Console
            from rich.text import Text

            with Console(stderr=True).status(Text(self._text())) as status:
                while not self._done.wait(0.2):
                    status.update(Text(self._text()))
