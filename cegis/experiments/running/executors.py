"""Hand assignments to local processes or to a Dask cluster, a few at a time."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from cegis.experiments.running.assignments import Assignment, Receipt, carry_out
from cegis.runtime.errors import CegisError
from cegis.runtime.pool import Pool

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class Executor(NamedTuple):
    submit: Callable[[Assignment], Future[Receipt]]
    window: Callable[[], int]  # how many assignments may be under way: this keeps memory flat
    on_failure: Callable[[Assignment, BaseException], Receipt]

    def run(self, assignments: Iterator[Assignment], keep: Callable[[Receipt], None]) -> None:
        """Receipts come in the order in which they finish."""
        pending: dict[Future[Receipt], Assignment] = {}
        with _noted_interrupts() as interrupted:
            while not interrupted():
                for assignment in islice(assignments, max(0, self.window() - len(pending))):
                    pending[self.submit(assignment)] = assignment
                if not pending:
                    return
                for future in wait(pending, timeout=0.1, return_when=FIRST_COMPLETED).done:
                    assignment = pending.pop(future)
                    try:
                        receipt = future.result()
                    except Exception as error:
                        receipt = self.on_failure(assignment, error)
                    keep(receipt)


@contextmanager
def _noted_interrupts() -> Iterator[Callable[[], bool]]:
    """Raise Ctrl-C at the end of the block. Raised in one of Dask's finalisers, it is lost."""
    presses = 0

    def note(*_: object) -> None:
        nonlocal presses
        presses += 1
        if presses > 1:
            raise KeyboardInterrupt

    is_ours = threading.current_thread() is threading.main_thread()
    is_ours = is_ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if is_ours:
        signal.signal(signal.SIGINT, note)
    try:
        yield lambda: presses > 0
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if presses:
        raise KeyboardInterrupt


@contextmanager
def local_executor(jobs: int) -> Iterator[Executor]:
    def fail(_assignment: Assignment, error: BaseException) -> Receipt:
        raise error

    pool, threads = Pool(), ThreadPoolExecutor(jobs)
    try:
        yield Executor(
            lambda assignment: threads.submit(carry_out, assignment, pool), lambda: 2 * jobs, fail
        )
    finally:
        pool.close()
        threads.shutdown(cancel_futures=True)


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError:
        raise CegisError("a scheduler needs Dask: pip install 'dask[distributed]'") from None
    dask: Any = distributed

    def stopped(error: BaseException) -> CegisError:
        return CegisError(
            f"the cluster at {address} failed ({error!r}); "
            "finished runs are kept, and the same command resumes"
        )

    def fail(assignment: Assignment, error: BaseException) -> Receipt:
        if not isinstance(error, dask.KilledWorker):
            raise stopped(error) from error
        reason = "every Dask worker that took this run died"
        return Receipt(assignment.number, {"status": "crashed", "reason": reason}, b"")

    def submit(assignment: Assignment) -> Future[Receipt]:
        try:
            # Bound here, because Dask would look for tasks inside a tuple.
            future: Future[Receipt] = executor.submit(partial(carry_out, assignment))
        except Exception as error:
            raise stopped(error) from error
        return future

    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CegisError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise CegisError(f"no worker joined {address} in {_WORKER_SECONDS} s") from None
        executor = client.get_executor(pure=False)
        threads = _now_and_then(lambda: sum(client.nthreads().values()))
        yield Executor(submit, lambda: 4 * max(threads(), 2), fail)


def _now_and_then(ask: Callable[[], int], seconds: float = 5.0) -> Callable[[], int]:
    """Workers come and go, but asking the scheduler after every run would slow the driver."""
    value, due = 0, 0.0

    def latest() -> int:
        nonlocal value, due
        if time.monotonic() >= due:
            with suppress(Exception):  # a lost scheduler shows in the next receipt
                value = ask()
            due = time.monotonic() + seconds
        return value

    return latest
