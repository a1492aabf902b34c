"""The one pool of worker processes. Each is watched for time and memory, and replaced if it dies.

They are plain subprocesses. A Dask worker may not use `multiprocessing`, and a pool from there
loses all its calls when one of them has to be killed. Calls come pickled on standard input, and
messages go to standard output. A worker ends when its input closes, so it never outlives its owner.
"""

import math
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, NamedTuple

import psutil

from cegis.runtime.errors import CegisError
from cegis.runtime.packing import pack

_POLL_SECONDS = 0.02  # between looks at a worker's memory


class Channel(NamedTuple):
    """What a function is given in the worker."""

    send: Callable[[Any], None]
    is_stopped: Callable[[], bool]
    folder: str  # the worker's own, which is removed with it


class Lost(CegisError):
    """The worker died or was killed. `status` is "crashed", "memory" or "timeout"."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(f"a worker was lost: {reason}")
        self.status, self.reason = status, reason


class Worker:
    def __init__(self) -> None:
        self.folder, self.calls, self.is_usable = tempfile.mkdtemp(prefix="cegis-"), 0, True
        path = os.pathsep.join(entry or os.getcwd() for entry in sys.path)
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", __name__, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the owner to handle
        )
        self._replies: SimpleQueue[Any] = SimpleQueue()
        self._writing = threading.Lock()
        listen = self._process.stdout, self._replies.put
        threading.Thread(target=_listen, args=listen, daemon=True).start()

    def call(
        self,
        packed: bytes,
        on_message: Callable[[Any], None],
        seconds: float = math.inf,
        memory: float = math.inf,
    ) -> Any:
        """Run a pickled function of a `Channel`, within `memory` MiB and `seconds` a message."""
        self.calls += 1
        self.write(packed)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(psutil.Error):
                if self._process.memory_info().rss > memory * 2**20:
                    raise self.kill("memory", f"used more than {memory} MiB")
            with suppress(Empty):
                match self._replies.get(timeout=_POLL_SECONDS):
                    case ("message", message):
                        on_message(message)
                        deadline = time.monotonic() + seconds
                    case ("result", result):
                        return result
                    case ("error", error):
                        raise error
                    case _:
                        self.kill()
                        raise Lost("crashed", f"its process ended with code {self._process.wait()}")
        raise self.kill("timeout", "time limit reached")

    def write(self, request: bytes) -> None:
        """An empty request asks the call under way to stop."""
        with suppress(OSError, ValueError), self._writing:  # if it has died, `call` says so
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def kill(self, status: str = "crashed", reason: str = "") -> Lost:
        self.is_usable = False
        with suppress(psutil.Error):
            self._process.kill()
        return Lost(status, reason)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class Pool:
    """One worker for each thread that calls `use` at the same time."""

    def __init__(self) -> None:
        self._lock, self._closed = threading.Lock(), False
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()

    def use(self, work: Callable[[Worker], Any], fresh: bool = False) -> Any:
        with self._lock:
            if self._closed:
                raise CegisError("the work has ended")
            if fresh and self._idle:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle and not fresh else Worker()
            self._busy.add(worker)
        try:
            return work(worker)
        finally:
            with self._lock:
                self._busy.remove(worker)
                if worker.is_usable and not self._closed:
                    self._idle.append(worker)
                else:
                    worker.close()

    def stop(self) -> None:
        """Ask the calls under way to return what they have."""
        for worker in list(self._busy):
            worker.write(b"")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()


def _listen(stream: BinaryIO, put: Callable[[Any], None]) -> None:
    """Hand on each pickle, and None at the end."""
    with suppress(Exception), stream:
        while True:
            put(pickle.load(stream))
    put(None)


def _serve(folder: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a user's code may print
    calls, stopped = SimpleQueue[bytes](), threading.Event()

    def take(request: bytes | None) -> None:
        if request is None:
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(0)
        if request:
            calls.put(request)
        else:
            stopped.set()

    def reply(kind: str, value: Any) -> None:
        with suppress(OSError):  # nobody listens, and `take` is about to end the process
            replies.write(pack((kind, value)))
            replies.flush()

    threading.Thread(target=_listen, args=(requests, take), daemon=True).start()
    channel = Channel(lambda message: reply("message", message), stopped.is_set, folder)
    while True:
        try:
            reply("result", pickle.loads(calls.get())(channel))
        except Exception as error:
            reply("error", error)


if __name__ == "__main__":
    _serve(sys.argv[1])
