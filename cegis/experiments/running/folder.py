"""A comparison's folder. `runs.jsonl` gains a line as each job ends; the rest is made from it."""

import csv
import io
import json
import os
import platform
import re
import sys
from array import array
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import metadata
from operator import index
from pathlib import Path
from typing import Any

from attrs import evolve

from cegis.experiments.design.instances import RESULTS_FILE, SETTINGS_FILE
from cegis.experiments.design.plan import Plan, Run
from cegis.experiments.running.assignments import Receipt
from cegis.experiments.running.rows import COLUMNS, cell, row_of
from cegis.experiments.running.stored import as_version_1, grid_of, stored_plan
from cegis.runtime.errors import InputError
from cegis.runtime.files import JsonLinesWriter, StrPath, write_atomically

FOLDER_VERSION = 2
JOURNAL_FILE, REPORT_FILE, LATEX_FILE = "runs.jsonl", "report.html", "tables.tex"
_LIBRARIES = ("z3-solver", "python-sat", "highspy", "numpy", "matplotlib")
_MISSING = -1
_DAMAGED = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError


class Folder:
    def __init__(self, path: StrPath, plan: Plan) -> None:
        self.path, self.plan = Path(path), plan
        self.record: dict[str, Any] = {}  # of experiment.json
        self._journal = self.path / JOURNAL_FILE
        self._offsets = array("q", [_MISSING]) * plan.jobs  # of each job's line
        self._end = 0

    @classmethod
    def finished_at(cls, path: StrPath, baseline: str | None = None) -> "Folder":
        """For reading: it needs no spec, and loads no code."""
        file, journal = Path(path, SETTINGS_FILE), Path(path, JOURNAL_FILE)
        if not (file.is_file() and journal.is_file()):
            cause = f"this is no comparison's folder: it lacks {SETTINGS_FILE} or {JOURNAL_FILE}"
            raise InputError(cause, os.fspath(path))
        record = _read_record(file)
        with journal.open("rb") as lines:
            jobs = sum(line.endswith(b"\n") for line in lines)
        try:
            plan = stored_plan(record, Path(path), jobs)
            plan = plan if baseline is None else evolve(plan, named_baseline=baseline)
            _ = plan.baseline  # refuses a wrong one
            folder = cls(path, plan)
        except _DAMAGED as error:
            if isinstance(error, InputError):
                raise
            raise InputError("these are not the settings of a comparison", str(file)) from None
        folder.record = record
        folder._index()
        if folder.finished < plan.runs:
            cause = f"only {folder.finished} of {plan.runs} runs have ended"
            raise InputError(f"{cause}; its `cegis compare` command resumes", os.fspath(path))
        return folder

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Take the folder for this process, and find what has finished."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder: {error.strerror}", str(self.path)) from error
        with _locked(self.path):
            self._settle()
            (self.path / "logs").mkdir(exist_ok=True)
            self._writer = JsonLinesWriter(self._journal, append=True)
            with closing(self._writer):
                self._index()
                os.truncate(self._journal, self._end)  # a kill may have torn the last line
                yield

    def _settle(self) -> None:
        file, settings = self.path / SETTINGS_FILE, self.plan.settings()
        if not file.exists():
            for name in (JOURNAL_FILE, RESULTS_FILE, REPORT_FILE, LATEX_FILE, "figures"):
                if (self.path / name).exists():
                    cause = f"this folder has a {name} of unknown settings; choose another"
                    raise InputError(cause, str(self.path))
            record = {"version": FOLDER_VERSION, "settings": settings, "versions": _versions()}
            write_atomically(
                file, json.dumps(record | {"grid": grid_of(self.plan)}, indent=1) + "\n"
            )
        self.record = _read_record(file)
        held = self.record["settings"]
        for key in {**settings, **held}:
            if held.get(key) != settings.get(key) and key != "cegis":  # a later release goes on
                change = _difference(key, held.get(key), settings.get(key))
                cause = f"this folder holds a comparison with other settings ({change})"
                raise InputError(f"{cause}; choose another folder", str(self.path))
        if self.record["version"] == 1:
            self.plan = as_version_1(self.plan)

    def _index(self) -> None:
        with self._journal.open("rb") as file:
            for line_number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    break
                try:
                    record = json.loads(line)
                    if not _is_whole(record, self.plan.runs):
                        raise ValueError
                    if record["number"] < self.plan.jobs:
                        self._offsets[record["number"]] = self._end
                except _DAMAGED:
                    cause = "this line is damaged; delete it, and its run is repeated"
                    raise InputError(cause, str(self._journal), line_number) from None
                self._end += len(line)

    def has(self, number: int) -> bool:
        return self._offsets[number] != _MISSING

    @property
    def finished(self) -> int:
        """Runs, not counting optima."""
        return sum(map(self.has, range(self.plan.runs)))

    def keep(self, receipt: Receipt) -> None:
        record = {"number": receipt.number, **receipt.outcome}
        if receipt.log:
            record["log"] = _log_name(receipt.number, self.plan.run(receipt.number))
            write_atomically(self.path / record["log"], receipt.log)
        self._writer.write(record)
        self._offsets[receipt.number], self._end = self._end, self._journal.stat().st_size

    def records(self, numbers: range) -> Iterator[dict[str, Any]]:
        """Those that have finished, in the grid's order."""
        with self._journal.open("rb") as file:
            for number in filter(self.has, numbers):
                file.seek(self._offsets[number])
                yield json.loads(file.readline())

    def rows(self) -> Iterator[dict[str, Any]]:
        for record in self.records(range(self.plan.runs)):
            yield row_of(self.plan.run(record["number"]), record)

    def write_results(self) -> None:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(COLUMNS)
        writer.writerows([cell(row[column]) for column in COLUMNS] for row in self.rows())
        write_atomically(self.path / RESULTS_FILE, text.getvalue().encode(errors="replace"))


def _read_record(file: Path) -> dict[str, Any]:
    try:
        record = dict(json.loads(file.read_bytes()))
        version = record["version"]
        record |= {key: dict(record[key]) for key in ("settings", "versions")}
    except _DAMAGED:
        raise InputError("these are not the settings of a comparison", str(file)) from None
    if version not in range(1, FOLDER_VERSION + 1):
        cause = f"version {version!r}; this release reads versions up to {FOLDER_VERSION}"
        raise InputError(cause, str(file))
    return record


def _is_whole(record: dict[str, Any], runs: int) -> bool:
    """Whether a line has what the summary reads. It may also raise."""
    if index(record["number"]) >= runs:
        return isinstance(record.get("optimum"), int | None)
    steps = [step for curve in record.get("curves", {}).values() for step in curve]
    numbers = [*record.get("queries", {}).values(), *(x for q, v in steps for x in (q, v))]
    needed = {"queries", "seconds"} if record["status"] == "solved" else {"reason"}
    is_sound = all(
        0 <= x < 1e15
        for x in (record["number"], record.get("seconds", 0), record.get("examples", 0), *numbers)
    )
    return is_sound and needed <= record.keys() and isinstance(record["status"], str)


def _log_name(number: int, run: Run) -> str:
    instance = run.instance
    name = Path(instance.name).stem if instance.family is None else instance.name
    parts = (name, "+".join(instance.outputs), run.contender.label, f"seed{run.seed}")
    words = "-".join(re.sub(r"[^A-Za-z0-9]+", "_", part).strip("_")[-40:] for part in parts)
    return f"logs/{number:05}-{words}.jsonl"


def _difference(key: str, held: Any, given: Any) -> str:
    if isinstance(held, dict) and isinstance(given, dict):
        changed = (name for name in {**given, **held} if held.get(name) != given.get(name))
        return f"{next(changed)} has changed"
    there, here = (
        text if len(text) < 90 else text[:87] + "..." for text in map(str, (held, given))
    )
    return f"{key}: {there} there, {here} here"


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "platform": platform.platform()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("another comparison is running in this folder", str(folder)) from None
        except OSError:  # a network file system may have no locks
            pass
        yield
    finally:
        os.close(descriptor)
