"""The first release knew the variables of a DIMACS file by number alone."""

import shutil

import cegis
from tests.support import ROOT, run_cegis

STORED = ROOT / "tests/stored/dimacs-log-v1"
MODEL = STORED / "model.dimacs"


def test_a_stored_result_verifies():
    assert cegis.Verifier(MODEL).check(STORED / "result.json")


def test_a_stored_log_replays_and_resumes(tmp_path):
    assert cegis.replay(STORED / "run.jsonl", MODEL).status == "verified"
    log, result = shutil.copy(STORED / "run.jsonl", tmp_path), tmp_path / "result.pla"
    assert cegis.synthesize(MODEL, resume=log).status == "solved"
    assert run_cegis("synth", MODEL, "--resume", log, "-o", result).returncode == 0
    assert cegis.Verifier(MODEL).check(result).status == "verified"
