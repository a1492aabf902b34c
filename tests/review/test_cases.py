"""`cases`, against every single edit of small tables, and the files that it writes."""

import csv
import json
import subprocess
import sys
from random import Random

import pytest

import cegis
from tests.review.random_tables import agreeing_table, as_record, random_table
from tests.support import ROOT, run_cegis


@pytest.mark.parametrize("seed", range(30))
def test_cases_catch_every_edit_that_matters(seed, tmp_path, monkeypatch):
    if seed % 10 == 2:
        monkeypatch.setattr("cegis.solvers.sat_space.MAX_NODES", 20)
    table = (random_table if seed % 6 else agreeing_table)(Random(seed))
    result = cegis.cases(table.saved(tmp_path / "t.csv"), hit=table.hit)
    truth = {point: table.at(point) for point in table.points()}
    chosen = [tuple(case.values.values()) for case in result.cases]
    assert [(c.rule, c.expected) for c in result.cases] == [
        (truth[point][0], as_record(truth[point][1])) for point in chosen
    ]
    if table.hit == "first":
        assert {case.rule for case in result.cases} == {rule for rule, _ in truth.values()}

    def fails(edited, point):
        return not as_record(truth[point][1]).items() <= as_record(edited.at(point)[1]).items()

    for edited in table.edits():
        if table.hit == "unique" and "new" in str(edited.rows):
            continue  # that may be a conflict, for which the interpreter has no outcome
        is_caught = any(fails(edited, point) for point in chosen)
        assert is_caught or not any(fails(edited, point) for point in truth)


def test_both_sides_of_each_threshold_are_tried(tmp_path):
    text = 'src: ipv4,port: port,y\n10.0.0.0/8,"not(22, 80..90)",in\nany,any,out\n'
    (path := tmp_path / "t.csv").write_text(text)
    values = [case.values for case in cegis.cases(path).cases]
    assert {v["port"] for v in values} >= {21, 22, 23, 79, 80, 90, 91}
    assert {v["src"] for v in values} >= {"9.255.255.255", "10.0.0.0", "10.255.255.255", "11.0.0.0"}
    assert len(values) <= 10


def test_a_formula_gets_rules_of_its_own():
    result = cegis.cases("a & b | c & !d")
    points = [case.values for case in result.cases]
    for edited in ("a | c & !d", "b | c & !d", "a & b | c", "a & b | !d", "a & b", "c & !d"):
        right, wrong = (cegis.parse_program(f, list("abcd")) for f in ("a & b | c & !d", edited))
        assert any(right(point) != wrong(point) for point in points)
    assert result.status == "complete" and len(points) <= 6
    assert cegis.cases("a & b", timeout=0).status == "unknown"


@pytest.mark.parametrize("name", ["approval.cegis", "month_length.pla", "seven_segment.cegis"])
def test_cases_meet_their_spec(name):
    spec = cegis.read_spec(ROOT / "specs" / name)
    programs = cegis.simplify(spec).programs
    result = cegis.cases(spec)
    assert result.cases and result.status == "complete"
    for case in result.cases:
        assert case.expected == {name: programs[name](case.values) for name in case.expected}


def test_the_files_keep_text_as_text(tmp_path):
    odd = "=1+1'); import os #\\"
    quoted = json.dumps(odd).replace('"', '""')
    (tmp_path / "t.csv").write_text(
        f'age: 0..99,user role,,fee\n<18,"{quoted}",,"{quoted}"\nany,any,,full\n'
    )
    run = run_cegis("cases", "t.csv", "-o", "cases.csv", "--json", cwd=tmp_path)
    with (tmp_path / "cases.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(run.json["cases"]) == 4
    assert rows[1] == {
        "age": "17",
        "user role": json.dumps(odd),
        "fee": json.dumps(odd),
        "rule": "1",
    }

    source = f"def fee(age, user_role):\n    return {odd!r} if age < 18 and user_role == {odd!r}"
    (tmp_path / "fees.py").write_text(source + " else 'full'\n")
    (tmp_path / "tests").mkdir()
    run_cegis(
        "cases", "t.csv", "--function", "fees.py:fee", "-o", "tests/test_fee.py", cwd=tmp_path
    )

    def outcome():
        command = [sys.executable, "-B", "-m", "pytest", "-q", "--disable-plugin-autoload"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert "4 passed" in outcome()
    (tmp_path / "fees.py").write_text(source.replace("< 18", "<= 18") + " else 'full'\n")
    assert "1 failed, 3 passed" in outcome()
