"""What `lint`, `simplify` and `repair` wrote in version 1 of their formats still opens."""

import json
import shutil

import pytest

from tests.support import ROOT, run_cegis

STORED = ROOT / "tests" / "stored" / "editing-1"


@pytest.mark.parametrize(
    "result", ["repair.json", "simplified.json", "simplified.csv", "simplified.dmn"]
)
def test_a_result_verifies_against_its_own_spec_alone(result):
    assert run_cegis("verify", "old.csv", result, cwd=STORED).stdout == "verified\n"
    assert "counterexample" in run_cegis("verify", "new.csv", result, cwd=STORED).stdout


def test_the_log_of_a_repair_replays_and_resumes(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    assert "verified: 2 queries" in run_cegis("replay", "repair.jsonl", cwd=folder).stdout
    resumed = run_cegis("repair", "old.csv", "new.csv", "--resume", "repair.jsonl", cwd=folder)
    assert "1 edit, verified" in resumed.stdout


def test_findings_keep_their_fields():
    (then,) = json.loads((STORED / "findings.json").read_text())["findings"]
    (now,) = run_cegis("lint", "old.csv", "--json", cwd=STORED).json["findings"]
    assert now.items() >= (then | {"message": now["message"]}).items()
