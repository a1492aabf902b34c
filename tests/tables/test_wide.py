"""Tables that no decision diagram holds."""

import threading
from random import Random

import pytest

import cegis
from cegis.solvers import diagram
from tests.support import run_cegis
from tests.tables.helpers import saved


def random_table(seed, columns, rules):
    rng = Random(seed)
    lines = [",".join(f"c{n}: 0..5" for n in range(columns)) + ",,y"]
    for _ in range(rules):
        cells = rng.choices(["any", "any", "<3", ">=2", "1..4", "5"], k=columns)
        lines.append(",".join(cells) + ",," + rng.choice("pq"))
    return "\n".join(lines)


@pytest.mark.parametrize("hit", ["first", "unique"])
@pytest.mark.parametrize("seed", range(6))
def test_sat_finds_what_the_diagram_finds(seed, hit, tmp_path, monkeypatch):
    path = saved(tmp_path, random_table(seed, 4, 9))
    expected = cegis.lint(path, hit=hit)
    monkeypatch.setattr("cegis.solvers.sat_space.MAX_NODES", 20)
    assert cegis.lint(path, hit=hit) == expected and expected.findings


def test_many_wide_buses_on_a_small_stack(tmp_path):
    def table(columns):
        header = ",".join(f"b{n}: bits[256]" for n in range(columns))
        rows = [",".join([cell] * columns) + ",,1" for cell in ("0x5", "0x6", "0x5")]
        return saved(tmp_path, " / ".join([header + ",,y", *rows]), f"{columns}.csv")

    def lint_both():
        for columns in (diagram.MAX_INPUTS // 256, 40):
            found.append(cegis.lint(table(columns), skip=["gap"]).findings)

    found, before = [], threading.stack_size(512 << 10)
    try:
        (thread := threading.Thread(target=lint_both)).start()
    finally:
        threading.stack_size(before)
    thread.join()
    assert [[finding.rules for finding in findings] for findings in found] == [[(3,)], [(3,)]]
    assert run_cegis("simplify", table(40)).returncode == 0
