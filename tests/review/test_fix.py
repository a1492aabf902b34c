"""`lint --fix`, whole gaps, and the reports for CI."""

import os
from itertools import combinations

import pytest

import cegis
from tests.review.faulty_tables import Table
from tests.support import run_cegis

PARCELS = (
    "# who carries what\n"
    '"zone: {home, near, far}", weight: 0..30 ,,carrier,note\n'
    "any,>20,,freight,  heavy\n"
    'far,>25,,air,"déjà\nvu"\n'
    "\n"
    "home,<=2,,post,small\n"
    "any,  any,,van,the rest"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_only_the_dead_rule_goes(tmp_path, encoding, end):
    (path := tmp_path / "t.csv").write_bytes(PARCELS.replace("\n", end).encode(encoding))
    result = cegis.lint(path, fix=True)
    expected = PARCELS.replace('far,>25,,air,"déjà\nvu"\n', "")
    assert path.read_bytes() == expected.replace("\n", end).encode(encoding)
    assert (result.status, [finding.rules for finding in result.fixed]) == ("clean", [(2,)])


@pytest.mark.parametrize("seed", range(40))
def test_fixing_changes_no_outcome_and_leaves_no_idle_rule(seed, tmp_path):
    table = Table(seed, tmp_path / "t.csv")
    lines = table.path.read_bytes().splitlines(keepends=True)
    result = cegis.lint(table.path, hit=table.hit, fix=True)
    gone = [number for finding in result.fixed for number in finding.rules]
    assert table.can_lose(gone)
    assert table.path.read_bytes() == b"".join(x for n, x in enumerate(lines) if n not in gone)
    assert result.warnings or {finding.kind for finding in result.findings} <= {"gap", "conflict"}


def test_a_page_keeps_its_prose(tmp_path):
    rows = ["| age | fee |\n|---|---|\n| <18 | 0 |\n", "| <10 | 1 |\n", "| any | 9 |\n"]
    (path := tmp_path / "t.md").write_text("# Fees\n\n" + "".join(rows) + "\nThat is all.\n")
    assert run_cegis("lint", path, "--fix").returncode == 0
    assert path.read_text() == "# Fees\n\n" + rows[0] + rows[2] + "\nThat is all.\n"


def test_a_rule_stays_if_its_column_would_be_read_differently(tmp_path):
    text = "n,role,,fee\n1,a,,low\n>5,b,,high\n1,a,,mid\nany,any,,high\n"
    (path := tmp_path / "t.csv").write_text(text)
    result = cegis.lint(path, fix=True)
    assert path.read_text() == text.replace("1,a,,mid\n", "")  # with 1 alone, n would be a bool
    assert result.warnings and [finding.kind for finding in result.findings] == ["redundant"]


def test_an_interrupted_fix_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    (path := tmp_path / "t.csv").write_bytes(PARCELS.encode())
    assert cegis.lint(path, fix=True, timeout=0).status == "unknown"
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        cegis.lint(path, fix=True)
    assert path.read_bytes() == PARCELS.encode() and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("seed", range(200, 240))
def test_gaps_are_the_connected_parts_of_what_is_unmatched(seed, tmp_path):
    table = Table(seed, tmp_path / "t.csv")
    unmatched = [point for point in table.points if table.outcome(point) is None]
    part = {point: {point} for point in unmatched}
    for one, other in combinations(unmatched, 2):
        moved = [(h, a, b) for h, a, b in zip(table.headers, one, other, strict=True) if a != b]
        header, a, b = moved[0]
        if len(moved) == 1 and (header[0] != "n" or abs(a - b) == 1):
            both = part[one] | part[other]
            part |= dict.fromkeys(both, both)
    gaps = [tuple(f.values.values()) for f in table.findings if f.kind == "gap"]
    assert gaps == sorted({min(points) for points in part.values()})


def test_many_files_and_their_reports(tmp_path):
    (tmp_path / "a, b.csv").write_text(
        'age,,fee,note\n<18,,0,x\n<9,,1,"100% [a](b) {0}\n::error::x"\n>20,,2,y\n'
    )
    (tmp_path / "good.csv").write_text("age,fee\n<18,0\nany,2\n")
    files = ["a, b.csv", "absent.csv", "good.csv"]
    run = run_cegis("lint", *files, "--json", cwd=tmp_path)
    reports = run.json["files"]
    assert (run.returncode, [r["status"] for r in reports]) == (2, ["faulty", "refused", "clean"])
    assert [finding["kind"] for finding in reports[0]["findings"]] == ["unreachable", "gap"]

    dead, _, refused = run_cegis("lint", *files, "--github", cwd=tmp_path).stdout.splitlines()
    assert dead.startswith("::warning file=a%2C b.csv,line=3,") and "100%25" in dead
    assert refused.startswith("::error file=absent.csv,")

    run = run_cegis("lint", *files[::2], "--sarif", cwd=tmp_path)
    dead, _ = run.json["runs"][0]["results"]
    assert run.returncode == 1 and r"\[a\](b) {{0}}" in dead["message"]["text"]
    assert dead["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b.csv"},
        "region": {"startLine": 3},
    }
