"""`compare`: run what is missing of an experiment, then summarise all of it."""

import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from attrs import frozen

from cegis.experiments.analysis.measurements import Measurements
from cegis.experiments.analysis.summary import Summary, summarize
from cegis.experiments.analysis.tables import summary_text
from cegis.experiments.design.experiment import Experiment
from cegis.experiments.design.plan import Plan
from cegis.experiments.running.assignments import Assignment, Receipt
from cegis.experiments.running.executors import cluster_executor, local_executor
from cegis.experiments.running.folder import Folder
from cegis.jobs.run.settings import check_count
from cegis.runtime.files import StrPath
from cegis.runtime.version import __version__

_OPTIMUM_HANG_SECONDS = 10.0  # the search has a shorter limit of its own


@frozen(repr=False)
class Comparison:
    """A finished comparison. `str()` gives the tables that `cegis compare` prints."""

    _folder: Folder
    _summary: Summary
    resumed: int  # runs that the folder already held

    @property
    def folder(self) -> Path:
        return self._folder.path

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._summary.warnings

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows of results.csv, as numbers, booleans and None where those apply."""
        return self._folder.rows()

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        head = {"version": 1, "folder": str(self.folder), "resumed": self.resumed}
        return head | self._summary.to_json()

    def __str__(self) -> str:
        return summary_text(self._summary)

    def __repr__(self) -> str:
        return f"<Comparison of {self._folder.plan.runs} runs in {self.folder}>"


def compare(
    experiment: Experiment,
    out: StrPath,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    report: bool = True,
    on_progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Run the experiment into the folder `out`, or resume it there.

    Runs take `jobs` local processes, or the Dask cluster at the address `scheduler`.
    `on_progress` is called with the runs finished and their total.
    """
    check_count("jobs", jobs, 1)
    folder = Folder(out, Plan.of(experiment))
    with folder.opened():
        resumed = folder.finished
        try:
            _run_missing(folder, jobs, scheduler, on_progress or (lambda _done, _total: None))
        except KeyboardInterrupt:
            folder.write_results()
            raise
        folder.write_results()
        return _summarised(folder, resumed, report)


def report_comparison(folder: StrPath, *, baseline: str | None = None) -> Comparison:
    """Draw a finished comparison again, from its folder alone."""
    found = Folder.finished_at(folder, baseline)
    return _summarised(found, found.finished, True)


def _summarised(folder: Folder, resumed: int, report: bool) -> Comparison:
    notices = []
    if (release := folder.record["settings"].get("cegis")) != __version__:
        notices.append(
            f"cegis {release} began this comparison, and its runs may count other numbers of "
            f"queries than those of {__version__}"
        )
    measurements = Measurements.read(folder)
    summary = summarize(measurements, notices)
    if report:
        from cegis.experiments.reports.comparison_page import write_report

        write_report(folder, measurements, summary)
    return Comparison(folder, summary, resumed)


def _run_missing(
    folder: Folder, jobs: int, scheduler: str | None, on_progress: Callable[[int, int], None]
) -> None:
    plan, finished = folder.plan, folder.finished
    assignments = (
        Assignment(
            number,
            pickle.dumps(plan.job(number)),
            plan.options.timeout if number < plan.runs else _OPTIMUM_HANG_SECONDS,
            plan.options.memory,
            __version__,
        )
        for number in range(plan.jobs)
        if not folder.has(number)
    )
    on_progress(finished, plan.runs)
    if all(map(folder.has, range(plan.jobs))):
        return

    def keep(receipt: Receipt) -> None:
        nonlocal finished
        folder.keep(receipt)
        if receipt.number < plan.runs:
            finished += 1
            on_progress(finished, plan.runs)

    with local_executor(jobs) if scheduler is None else cluster_executor(scheduler) as executor:
        executor.run(assignments, keep)
