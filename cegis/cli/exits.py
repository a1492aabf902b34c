"""The standard streams and the exit code, which must stay true whatever they are joined to."""

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from cegis.runtime.errors import CegisError

BAD_INPUT, UNDECIDED, CRASHED, INTERRUPTED, CLOSED_PIPE = 2, 3, 70, 130, 141


class _Messages(io.TextIOWrapper):
    """Standard error. A message that cannot be written is no reason to lose the result."""

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError:
            _abandon(self)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError:
            _abandon(self)


def prepare_streams() -> None:
    """Files and pipes are UTF-8, a terminal keeps its encoding, and a closed stream is empty."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # in order, so each gets its own number and no file does
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if sys.stderr is sys.__stderr__ and isinstance(old := sys.stderr, io.TextIOWrapper):
        sys.stderr = _Messages(old.buffer, old.encoding, old.errors, line_buffering=True)


def exit_code(run: Callable[[], object]) -> int:
    """Run a command, and turn whatever ends it into a message and a code."""
    try:
        try:
            run()
        except SystemExit as stop:
            return stop.code if isinstance(stop.code, int) else 0
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except CegisError as error:
        return _fail(str(error), BAD_INPUT)
    except MemoryError:
        return _fail("out of memory", UNDECIDED)
    except OSError as error:
        _abandon(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return CLOSED_PIPE
        return _fail(f"{error.filename or 'output'}: {error.strerror or error}", BAD_INPUT)
    except Exception:  # Python's own exit code, 1, would read as a proof
        import traceback

        traceback.print_exc()
        return _fail("this is a fault in cegis, or in code that it was told to load", CRASHED)
    return 0


@contextlib.contextmanager
def past_typer() -> Iterator[None]:
    """Typer would report these two as exit 1, which here means "proved wrong"."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        _abandon(sys.stdout)
        sys.exit(CLOSED_PIPE)


def _abandon(stream: Any) -> None:
    """Or Python would try to flush it again as it exits."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _fail(message: str, code: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return code
