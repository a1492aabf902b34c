"""Tables as people type them, through the commands."""

import tomllib
from pathlib import Path

import pytest

from tests.support import run_cegis
from tests.tables.helpers import dead_rules, saved

CASES = tomllib.loads(Path(__file__).with_name("everyday_tables.toml").read_text())
REFUSED = {
    *("switched_off_row", "no_outcome_column", "not_applicable", "two_bounds_with_comma"),
    *("not_as_a_word", "outcome_called_any", "glob"),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_rightly_or_refused(name, tmp_path):
    case = CASES[name]
    path = saved(tmp_path, case["text"], "table" + case.get("suffix", ".csv"))
    short = tmp_path / "short.csv"
    done = run_cegis("simplify", path, "-o", short)
    if name in REFUSED:
        assert done.returncode == 2 and case["or_names"] in done.stderr
        return
    assert done.returncode == 0, done.stderr
    others = [short]
    if "means" in case:
        others.append(saved(tmp_path, case["means"], "means.csv"))
        assert run_cegis("verify", others[-1], path).returncode == 0
    else:
        assert dead_rules(run_cegis("lint", path, "--json")) == case["dead"]
    for other in others:
        done = run_cegis("verify", path, other)
        assert done.returncode == 0, done
