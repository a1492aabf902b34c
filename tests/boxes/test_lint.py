"""`lint`, against brute force on small tables and against published figures."""

import csv
import json
from functools import cached_property
from itertools import combinations, product
from random import Random

import pytest

from cegis.jobs.lint.api import lint
from cegis.runtime.errors import InputError
from tests.support import SHARED, needs_shared, run_cegis

# For each header, its values, and its cells with the values that they match.
COLUMNS = {
    "n: -2..2": (range(-2, 3), {"<0": {-2, -1}, "0..1": {0, 1}, "-2, 2": {-2, 2}, ">=1": {1, 2}}),
    "e: {a, b, c}": ("abc", {"a": {"a"}, "not(a)": {"b", "c"}, "a, b": {"a", "b"}, "c": {"c"}}),
    "w: bits[2]": (range(4), {"0b?1": {1, 3}, "0b0?": {0, 1}, "0b10": {2}}),
    "p: bool": ((False, True), {"1": {True}, "0": {False}}),
    "q: bool": ((False, True), {"Y": {True}, "N": {False}}),
}


class Table:
    """A random table of two outputs, of which the second may be left free among bits."""

    def __init__(self, seed, path):
        rng, self.path = Random(seed), path
        self.hit, are_bits = rng.choice(["first", "unique"]), rng.random() < 0.4
        self.headers = rng.sample(list(COLUMNS)[2 * are_bits :], rng.randint(1, 3))
        options = [["any", *COLUMNS[header][1]] for header in self.headers]
        cells = [[rng.choice(cells) for cells in options] for _ in range(rng.randint(1, 7))]
        cells += [["any"] * len(options)] * (rng.random() < 0.4)
        self.rows = {
            number: (row, [rng.choice("001"), rng.choice("000-" if are_bits else "0")])
            for number, row in enumerate(cells, 1)
        }
        self.default = len(cells) if set(cells[-1]) == {"any"} else None
        self.points = list(product(*(COLUMNS[header][0] for header in self.headers)))
        with path.open("w", newline="") as file:
            lines = [[*cells, "", *outcomes] for cells, outcomes in self.rows.values()]
            csv.writer(file).writerows([[*self.headers, "", "y: bool", "z: bool"], *lines])

    def matching(self, point, without=()):
        return [
            number
            for number, (cells, _) in self.rows.items()
            if number != self.default and number not in without
            if all(
                cell == "any" or value in COLUMNS[header][1][cell]
                for header, cell, value in zip(self.headers, cells, point, strict=True)
            )
        ]

    def outcome(self, point, without=()):
        numbers = self.matching(point, without) or [self.default]
        if numbers == [None]:
            return None
        given = [self.rows[n][1] for n in (numbers[:1] if self.hit == "first" else numbers)]
        return [set(values) - {"-"} for values in zip(*given, strict=True)]

    def can_lose(self, numbers):
        return all(self.outcome(point) == self.outcome(point, numbers) for point in self.points)

    @cached_property
    def findings(self):
        return lint(self.path, hit=self.hit).findings

    def found(self, kind):
        return {f.rules: tuple(f.values.values()) for f in self.findings if f.kind == kind}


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
    (finding,) = json.loads(run.stdout)["findings"]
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
