"""`lint`, against brute force on small tables and against published figures."""

import csv
from itertools import combinations

import pytest

from cegis.jobs.lint.api import lint
from cegis.runtime.errors import InputError
from tests.review.faulty_tables import Table
from tests.support import SHARED, needs_shared, run_cegis


@pytest.mark.parametrize("seed", range(50))
def test_findings_are_those_of_brute_force(seed, tmp_path):
    table = Table(seed, tmp_path / "t.csv")
    conflicts, matches, decides = {}, {}, {}
    for point in table.points:
        numbers = table.matching(point)
        for pair in combinations(numbers if table.hit == "unique" else (), 2):
            if {"0", "1"} in map(set, zip(*(table.rows[n][1] for n in pair), strict=True)):
                conflicts.setdefault(pair, point)
        for number in numbers:
            matches.setdefault((number,), point)
            if number == numbers[0] or table.hit == "unique":
                decides.setdefault((number,), point)
    assert table.found("conflict") == conflicts
    unreachable, redundant = table.found("unreachable"), table.found("redundant")
    assert unreachable == {rule: point for rule, point in matches.items() if rule not in decides}
    assert redundant.items() <= decides.items()
    idle = [number for (number,) in (*unreachable, *redundant)]
    assert all(table.can_lose(s) for n in range(len(idle)) for s in combinations(idle, n + 1))
    if not idle:
        disputed = {number for pair in conflicts for number in pair}
        assert not any(table.can_lose([n]) for (n,) in decides if n not in disputed)


@pytest.mark.parametrize("seed", range(100, 125))
def test_pasting_the_gaps_in_fills_them_and_meets_no_rule(seed, tmp_path):
    table = Table(seed, tmp_path / "t.csv")
    gaps = [finding for finding in lint(table.path).findings if finding.kind == "gap"]
    unmatched = [point for point in table.points if table.outcome(point) is None]
    assert [tuple(gap.values.values()) for gap in gaps[:1]] == unmatched[:1]
    with table.path.open("a") as file:
        file.writelines(gap.row.replace("?,?", "1,1") + "\n" for gap in gaps)
    # No other rule has these outcomes, so an overlap would be a conflict.
    findings = lint(table.path, hit="unique").findings
    assert not [f for f in findings if f.kind == "gap" or max(f.rules) > len(table.rows)]


def test_gaps_between_undeclared_numbers_are_written_as_the_table_is(tmp_path):
    (path := tmp_path / "t.csv").write_text("id;age;fee\na;<=17;0\nb;18..64;9\nc;>65;5\n")
    result = lint(path, ignore="id")
    assert [(f.cells, f.row) for f in result.findings] == [
        ({"age": "(17..18)"}, ";(17..18);?"),
        ({"age": "(64..65]"}, ";(64..65];?"),
    ]
    assert lint(path, ignore="id", skip=["gap"]).status == "clean"
    cut = lint(path, ignore="id", max_gaps=1)
    assert (len(cut.findings), cut.status, bool(cut.incomplete)) == (1, "faulty", True)
    assert lint(path, ignore="id", timeout=0).status == "unknown"
    with pytest.raises(InputError, match="did you mean 'gap'"):
        lint(path, skip=["gaps"])


def test_the_command_gives_lines_and_exit_codes(tmp_path):
    (path := tmp_path / "t.csv").write_text("member,big,discount\nY,-,Y\n\n-,Y,N\nN,N,N\n")
    run = run_cegis("lint", path, "--json")
    (finding,) = run.json["findings"]
    assert (run.returncode, finding["kind"], finding["rules"]) == (1, "conflict", [1, 2])
    assert (finding["lines"], finding["values"]) == ([2, 4], {"member": True, "big": True})
    run = run_cegis("lint", path, "--hit", "first")
    assert (run.returncode, run.stdout) == (0, "no findings\n")


@needs_shared
def test_unreachable_rules_of_real_access_lists_are_the_baseline():
    with (SHARED / "baselines/rules.csv").open() as file:
        for row in (row for row in csv.DictReader(file) if int(row["rules"]) < 80):
            kinds = [finding.kind for finding in lint(SHARED / "data/rules" / row["file"]).findings]
            assert kinds.count("unreachable") == int(row["unreachable"])
            assert len(kinds) == int(row["rules"]) - int(row["irredundant"])


@needs_shared
@pytest.mark.parametrize(
    ("name", "pairs", "has_gap"),
    [
        ("intervals-1", [(1, 3)], True),
        ("intervals-3", [(1, 3), (1, 5), (3, 5), (3, 6)], True),
        ("boolean", [(1, 3), (2, 4), (3, 4)], False),
        ("enumeration", [(1, 3), (2, 3), (2, 4), (3, 4)], True),
        ("enumeration-missing", [], True),
    ],
)
def test_conflicts_in_dmn_are_those_that_its_authors_report(name, pairs, has_gap):
    findings = lint(SHARED / f"data/dmn/loan-grade-with-{name}.dmn").findings
    assert [f.rules for f in findings if f.kind == "conflict"] == pairs
    assert any(f.kind == "gap" for f in findings) == has_gap
