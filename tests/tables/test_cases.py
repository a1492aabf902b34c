"""Tables as people type them, through the commands."""

import tomllib
from pathlib import Path

import pytest

from tests.tables.commands import dead_rules, run, saved

CASES = tomllib.loads(Path(__file__).with_name("typed_by_people.toml").read_text())
REFUSED = {
    *("switched_off_row", "no_outcome_column", "not_applicable", "two_bounds_with_comma"),
    *("not_as_a_word", "outcome_called_any", "glob"),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_rightly_or_refused(name, tmp_path):
    case = CASES[name]
    path = saved(tmp_path, case["text"], "table" + case.get("suffix", ".csv"))
    short = tmp_path / "short.csv"
    done = run("simplify", path, "-o", short)
    if name in REFUSED:
        assert done.code == 2 and case["or_names"] in done.err
        return
    assert done.code == 0, done.err
    others = [short]
    if "means" in case:
        others.append(saved(tmp_path, case["means"], "means.csv"))
        assert run("verify", others[-1], path).code == 0
    else:
        assert dead_rules(run("lint", path, "--json")) == case["dead"]
    for other in others:
        done = run("verify", path, other)
        assert done.code == 0, done
