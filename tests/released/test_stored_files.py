"""Files as the second release wrote them still open, whole."""

import json
import shutil

import pytest

import cegis
from cegis.experiments import Experiment, compare, report_comparison, report_run
from tests.support import ROOT

FILES = ROOT / "tests" / "stored" / "release-2" / "files"
LOGS = sorted(path.name for path in FILES.glob("[ao][lprf]*.jsonl"))
WRITTEN = [
    *(path.name for path in FILES.glob("*-written.*")),
    *("alarm-list.cegis", "alarm.json", "approval.json", "arbiter.json", "office.json"),
]


def spec_of(name):
    stem = name.partition(".")[0].partition("-")[0]
    return FILES / ("office.csv" if stem == "office" else f"{stem}.cegis")


@pytest.mark.parametrize("name", sorted(WRITTEN))
def test_programs_verify(name):
    assert cegis.Verifier(spec_of(name)).check(FILES / name)


@pytest.mark.parametrize("name", LOGS)
def test_logs_replay(name):
    assert cegis.replay(FILES / name, spec_of(name)).faults == ()


@pytest.mark.parametrize("stem", ["alarm", "approval", "arbiter"])
def test_stopped_logs_resume(stem, tmp_path):
    log = shutil.copy(FILES / f"{stem}-stopped.jsonl", tmp_path)
    result = cegis.synthesize(spec_of(stem), resume=log)
    released = json.loads((FILES / f"{stem}.json").read_text())
    assert [output.size for output in result.outputs] == [o["size"] for o in released["outputs"]]
    assert cegis.replay(log, spec_of(stem))


def test_a_log_and_a_comparison_are_reported(tmp_path):
    folder = shutil.copytree(FILES / "comparison", tmp_path / "comparison")
    assert len(list(report_comparison(folder).rows())) == 8
    report_run(FILES / "alarm.jsonl", tmp_path / "run.html")
    assert "armed" in (tmp_path / "run.html").read_text()


def test_an_unfinished_comparison_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))
    journal = tmp_path / "files" / "comparison" / "runs.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(True)[:3]))
    experiment = Experiment(specs="alarm.cegis", rules=["smallest", "random"], seeds=2)
    resumed = compare(experiment, "comparison", report=False)
    assert len(list(resumed.rows())) == 8 and "cegis 0.1.0 began" in resumed.warnings[-1]
