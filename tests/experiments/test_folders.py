"""Stored comparisons resume and open, whichever release wrote them."""

import json
import shutil

import pytest

from cegis import InputError
from cegis.experiments import Experiment, compare, report_comparison
from tests.experiments.helpers import read_rows
from tests.support import ROOT, run_cegis

STORED = ROOT / "tests/stored"


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    """They take seconds, and test_reports.py draws them from a folder too."""
    monkeypatch.setattr("cegis.experiments.reports.comparison_page._TOPICS", ())


@pytest.fixture(params=["comparison-1", "comparison-2"])
def stored(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / request.param)


def test_a_folder_of_the_first_release_resumes_under_its_own_policy(tmp_path):
    out = shutil.copytree(STORED / "comparison-1", tmp_path / "out")
    experiment, rows = Experiment.read(STORED / "experiment-1.toml"), read_rows(out)
    assert compare(experiment, out, report=False).resumed == 2
    assert [{key: row[key] for key in rows[0]} for row in read_rows(out)] == rows
    (out / "runs.jsonl").write_text((out / "runs.jsonl").read_text().splitlines(True)[0])
    comparison = compare(experiment, out, report=False)
    assert [(r["status"], r["policy"]) for r in comparison.rows()] == [("solved", "one_anchor")] * 2
    assert "cegis 0.1.0 began" in comparison.warnings[0]
    assert report_comparison(out).warnings == comparison.warnings
    assert '"policy": "one_anchor"' in (out / rows[1]["log"]).read_text()


def test_a_folder_is_drawn_again_from_itself_alone(stored):
    before = {name: (stored / name).read_bytes() for name in ("runs.jsonl", "results.csv")}
    done = run_cegis("report", ".", "--baseline", "smallest,blind", cwd=stored)
    assert done.returncode == 0 and "ratio to smallest, blind" in done.stdout
    assert "ratio to smallest, blind" in (stored / "report.html").read_text()
    assert "\\toprule" in (stored / "tables.tex").read_text()
    assert before == {name: (stored / name).read_bytes() for name in before}
    rows = read_rows(stored)
    again = list(report_comparison(stored).rows())
    for key in ("spec", "output", "rule", "seed", "queries"):
        assert [str(row[key] or "") for row in again] == [row[key].lstrip("0") for row in rows]


def test_without_a_stored_grid_the_rows_give_the_same_summary(tmp_path):
    experiment = Experiment(
        specs=ROOT / "specs/alarm.cegis",
        families=["thresholds"],
        sizes=[3, 6],
        rules=["smallest", "random"],
        seeds=1,
    )
    made = compare(experiment, tmp_path, report=False)
    assert "optimum" in str(made) and report_comparison(tmp_path).to_json()["pairwise"]
    assert str(report_comparison(tmp_path)) == str(made)
    record = json.loads((tmp_path / "experiment.json").read_text())
    (tmp_path / "experiment.json").write_text(json.dumps(record | {"version": 1, "grid": None}))
    assert str(report_comparison(tmp_path)) == str(made)
    header, *lines = (tmp_path / "results.csv").read_text().splitlines(True)
    (tmp_path / "results.csv").write_text("".join([header, *sorted(lines, reverse=True)]))
    with pytest.raises(InputError, match="not as a finished comparison left it"):
        report_comparison(tmp_path)


def test_an_unfinished_or_foreign_folder_is_refused(stored, tmp_path):
    with pytest.raises(InputError, match="no comparison's folder"):
        report_comparison(tmp_path)
    (stored / "runs.jsonl").write_text((stored / "runs.jsonl").read_text().splitlines(True)[0])
    with pytest.raises(InputError, match="only 1 of"):
        report_comparison(stored)


def damaged(value):
    """The JSON value with one part replaced, in every way."""
    yield from (None, -1, "x", [], {})
    if isinstance(value, dict):
        yield from (value | {key: new} for key in value for new in damaged(value[key]))
    elif isinstance(value, list) and value:
        yield from ([new, *value[1:]] for new in damaged(value[0]))


@pytest.mark.parametrize("name", ["experiment.json", "runs.jsonl"])
def test_a_damaged_folder_is_refused_with_its_cause_or_shown(stored, name):
    text, refused = (stored / name).read_text(), 0
    first, rest = text.split("\n", 1) if name == "runs.jsonl" else (text, "")
    for changed in damaged(json.loads(first)):
        (stored / name).write_text(f"{json.dumps(changed)}\n{rest}")
        try:
            report_comparison(stored)
        except InputError:
            refused += 1
    assert refused > 20
