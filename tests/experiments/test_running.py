"""However the runs are carried out, and whatever is killed on the way, the rows are the same."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from cegis import CegisError, InputError
from cegis.core.rules.registry import get_rule
from cegis.experiments import Experiment, compare
from tests.experiments.helpers import (
    finished,
    has_ended,
    read_rows,
    start_compare,
    wait_until,
    write_rules,
)
from tests.support import ROOT, needs_posix, run_cegis

RUNS = 24


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    return write_rules(tmp_path_factory.mktemp("rules"), "compared_rules")


@pytest.fixture(scope="module")
def grid(rules):
    problems = ["specs/arbiter.cegis", "--family", "dnf", "--sizes", 6]
    return [*problems, "--rules", f"random,proximity,{rules}:Slow", "--seeds", 2, "--no-report"]


@pytest.fixture(scope="module")
def serial(grid, tmp_path_factory):
    out = tmp_path_factory.mktemp("serial")
    assert run_cegis("compare", *grid, "--out", out).returncode == 0
    rows = read_rows(out, without=["seconds"])
    assert [row["status"] for row in rows] == ["solved"] * RUNS
    return rows


def test_two_jobs_give_the_serial_rows_though_a_worker_is_killed(grid, serial, tmp_path):
    driver = start_compare(*grid, "--jobs", 2, "--out", tmp_path)
    wait_until(lambda: finished(tmp_path) >= 3)
    driver.children()[0].kill()
    assert finished(tmp_path) < RUNS
    driver.communicate(timeout=90)
    assert driver.returncode == 0
    assert read_rows(tmp_path, without=["seconds"]) == serial


@needs_posix
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_comparison_resumes_and_repeats_nothing(grid, serial, tmp_path, how):
    driver = start_compare(*grid, "--out", tmp_path)
    wait_until(lambda: finished(tmp_path) >= 5)
    workers = driver.children()
    driver.send_signal(getattr(signal, how))
    driver.communicate(timeout=30)
    wait_until(lambda: all(map(has_ended, workers)), 10)
    before, journal = finished(tmp_path), tmp_path / "runs.jsonl"
    assert workers and before < RUNS
    if how == "SIGINT":
        assert driver.returncode == 130
        assert len(read_rows(tmp_path)) >= 5
    kept = journal.read_bytes()
    journal.write_bytes(kept + b'{"number": 23, "status": "sol')
    resumed = run_cegis("compare", *grid, "--out", tmp_path, "--json")
    assert resumed.json["resumed"] == before
    assert journal.read_bytes().startswith(kept)
    assert finished(tmp_path) == RUNS
    assert read_rows(tmp_path, without=["seconds"]) == serial


def test_ctrl_c_is_not_lost_in_a_finaliser(tmp_path):
    class Finalised:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    def on_progress(done, _total):
        if done == 1:
            Finalised()

    with pytest.raises(KeyboardInterrupt):
        compare(Experiment(families="dnf"), tmp_path, on_progress=on_progress)
    assert 1 <= len(read_rows(tmp_path)) <= 2


@contextmanager
def cluster(folder):
    """A scheduler and two workers on loopback, in a folder that holds no spec and no rule."""
    private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    notice, processes = folder / "scheduler.json", []

    def start(*args):
        command = [sys.executable, "-m", "dask", *map(str, args), *private]
        processes.append(psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", 0, "--scheduler-file", notice)
        wait_until(lambda: notice.exists() and notice.read_text().rstrip().endswith("}"))
        address = json.loads(notice.read_text())["address"]
        for nanny in ("--no-nanny", "--nanny"):
            start("worker", address, "--nthreads", 1, nanny, "--local-directory", folder)
        yield address, processes[1]
    finally:
        for process in reversed(processes):
            for member in [] if has_ended(process) else [process, *process.children(True)]:
                if not has_ended(member):
                    member.kill()
            process.wait()


def test_a_cluster_gives_the_serial_rows_though_a_worker_is_killed(grid, serial, rules, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "cluster").mkdir()
    out = tmp_path / "out"
    with cluster(tmp_path / "cluster") as (address, worker):
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        driver = start_compare(*grid, "--scheduler", address, "--out", out)
        wait_until(lambda: finished(out) >= 4 and worker.children())
        left_behind = worker.children()
        worker.kill()
        assert finished(out) < RUNS
        errors = driver.communicate(timeout=90)[1]
        assert driver.returncode == 0, errors
        wait_until(lambda: all(map(has_ended, left_behind)), 10)
    assert read_rows(out, without=["seconds"]) == serial
    assert all((out / row["log"]).stat().st_size for row in serial)


def test_a_worker_needs_neither_the_spec_nor_the_rule_on_disk(tmp_path):
    spec, source = tmp_path / "gone.cegis", write_rules(tmp_path, "rules_that_vanish")
    spec.write_text("inputs a b c d\noutputs y\nrequire y <-> a & b | c\n")
    experiment = Experiment(specs=spec, rules=get_rule(f"{source}:Largest"), seeds=1)

    def remove(*_):
        spec.unlink(missing_ok=True)
        source.unlink(missing_ok=True)

    comparison = compare(experiment, tmp_path / "out", report=False, on_progress=remove)
    assert [row["status"] for row in comparison.rows()] == ["solved"] * 2


def test_a_run_that_fails_is_a_row_and_is_announced(rules, tmp_path, monkeypatch):
    monkeypatch.setattr("cegis.experiments.reports.comparison_page._TOPICS", ())
    monkeypatch.setattr("cegis.experiments.running.assignments._GRACE_SECONDS", 0.5)
    names = ",".join(f"{rules}:{name}" for name in ("Hangs", "Dies", "Raises", "Hoards"))
    limits = ["--timeout", 2, "--memory", 300, "--modes", "aware", "--seeds", 1, "--jobs", 2]
    done = run_cegis(
        "compare", "specs/alarm.cegis", "--rules", f"{names},smallest", *limits, "--out", tmp_path
    )
    assert done.returncode == 0, done.stderr
    rows, page = read_rows(tmp_path), (tmp_path / "report.html").read_text()
    assert [row["status"] for row in rows] == ["timeout", "crashed", "error", "memory", "solved"]
    assert "code 7" in rows[1]["reason"] and "ZeroDivisionError" in rows[2]["reason"]
    for status in ("timeout", "crashed", "error", "memory"):
        assert f"1 {status}" in done.stdout
        assert f"1 of 5 runs ended as {status}" in done.stderr
        assert f"1 of 5 runs ended as {status}" in page


def test_a_run_that_stops_itself_keeps_its_count(rules, tmp_path):
    settings = {"specs": ROOT / "specs/comparator.cegis", "modes": "blind", "seeds": 1}
    experiment = Experiment(**settings, rules=[f"{rules}:Slow"], timeout=0.1)
    (row,) = compare(experiment, tmp_path, report=False).rows()
    assert (row["status"], row["size"]) == ("timeout", None)
    assert row["queries"] == (tmp_path / row["log"]).read_text().count('"event": "query"')


def test_a_folder_with_other_settings_is_refused(tmp_path):
    spec, rules = tmp_path / "y.cegis", write_rules(tmp_path, "rules_that_change")
    spec.write_text("inputs a b c d\noutputs y\nrequire y <-> a & b\n")
    settings = {"specs": spec, "rules": f"{rules}:Largest", "seeds": 1}

    def run(**changes):
        return compare(Experiment(**settings | changes), tmp_path / "out", report=False)

    run()
    results = (tmp_path / "out/results.csv").read_bytes()
    for change in ({"seeds": 2}, {"rules": "any"}, {"modes": "blind"}, {"classes": "cnf"}):
        with pytest.raises(InputError, match="other settings"):
            run(**change)
    spec.write_text(spec.read_text() + "# a comment changes nothing\n")
    assert run().resumed == 2
    rules.write_text(rules.read_text().replace("point + 1", "point + 10"))
    with pytest.raises(InputError, match="Largest has changed"):
        run()
    spec.write_text(spec.read_text().replace("&", "|"))
    with pytest.raises(InputError, match=r"y\.cegis has changed"):
        run()
    assert (tmp_path / "out/results.csv").read_bytes() == results


def test_results_of_unknown_origin_are_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="unknown settings"):
        compare(Experiment(families="dnf"), tmp_path)
    assert (tmp_path / "results.csv").read_text() == "mine"


@needs_posix
def test_two_comparisons_cannot_share_a_folder(tmp_path):
    experiment = Experiment(families="dnf")
    with pytest.raises(InputError, match="another comparison is running"):
        compare(experiment, tmp_path, on_progress=lambda *_: compare(experiment, tmp_path))


def test_a_scheduler_without_dask_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CegisError, match=r"pip install 'dask\[distributed\]'"):
        compare(Experiment(families="dnf"), tmp_path, scheduler="never-used")
