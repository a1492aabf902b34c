"""Do one job of a comparison in a worker of the pool, and turn any failure into its row."""

import pickle
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cegis.experiments.design.families import Parities
from cegis.experiments.design.family import target_of
from cegis.experiments.running.measure import Outcome, curves, measure
from cegis.jobs.synthesize import synthesize
from cegis.runtime.errors import CegisError
from cegis.runtime.pool import Channel, Lost, Pool, Worker
from cegis.runtime.version import __version__

_GRACE_SECONDS = 2.0  # for a run to stop by itself, and report its count
_START_SECONDS = 120.0  # a cluster's shared disk can make imports this slow
_LOG = "run.jsonl"
_OF_THIS_PROCESS = Pool()  # on a Dask worker: its processes serve later assignments too


class Assignment(NamedTuple):
    number: int
    packed_job: bytes
    timeout: float
    memory: int  # MiB
    version: str


class Receipt(NamedTuple):
    number: int
    outcome: dict[str, Any]
    log: bytes


def carry_out(assignment: Assignment, pool: Pool | None = None) -> Receipt:
    if assignment.version != __version__:
        raise CegisError(f"a worker has cegis {__version__}, and the driver {assignment.version}")
    for fresh in (False, True):
        # A worker may have been killed from outside, or have held the memory of earlier runs.
        receipt: Receipt = (pool or _OF_THIS_PROCESS).use(
            partial(_attempt, assignment, fresh), fresh
        )
        if receipt.outcome.get("status") not in ("crashed", "memory"):
            break
    return receipt


def _attempt(assignment: Assignment, is_last: bool, worker: Worker) -> Receipt:
    log, outcomes, started = Path(worker.folder, _LOG), list[Outcome](), time.monotonic()
    log.unlink(missing_ok=True)
    try:
        if not worker.calls:
            worker.call(pickle.dumps(_warm_up), print, _START_SECONDS)
        started, packed = time.monotonic(), pickle.dumps(partial(_do, assignment.packed_job))
        drawn = worker.call(
            packed, outcomes.append, assignment.timeout + _GRACE_SECONDS, assignment.memory
        )
        outcomes[0].setdefault("curves", drawn)
    except Lost as lost:
        if is_last and worker.calls == 1:  # no fault of this run, so it must not be its row
            raise CegisError(f"a worker cannot start: {lost.reason}") from None
        if not outcomes or lost.status == "crashed":
            outcomes[:] = [{"status": lost.status, "reason": lost.reason}]
    outcomes[0].setdefault("seconds", time.monotonic() - started)
    return Receipt(assignment.number, outcomes[0], log.read_bytes() if log.exists() else b"")


def _warm_up(_: Channel) -> None:
    """So that no run is timed with the imports."""
    synthesize(target_of(Parities(), 2, 0), minimize=False)


def _do(packed_job: bytes, channel: Channel) -> dict[str, Any]:
    """The outcome is sent first, so that drawing the curves can never cost a run its result."""
    log = str(Path(channel.folder, _LOG))
    try:
        job = pickle.loads(packed_job)
        channel.send(measure(job, log))
    except MemoryError:
        channel.send({"status": "memory", "reason": "out of memory"})
    except CegisError as error:
        channel.send({"status": "error", "reason": str(error)})
    except Exception as error:
        channel.send({"status": "crashed", "reason": f"{type(error).__name__}: {error}"})
    else:
        with suppress(Exception):
            return curves(job, log)
    return {}
