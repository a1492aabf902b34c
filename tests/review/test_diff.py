"""`diff`, against brute force on small tables, and as its users run it."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from itertools import product
from random import Random

import pytest
from markdown_it import MarkdownIt

import cegis
from tests.review.random_tables import (
    VALUES,
    agreeing_table,
    as_record,
    random_row,
    random_table,
)
from tests.support import ROOT, run_cegis

WIDER = {
    "n: 2..9": range(2, 10),
    "e: {d, c, a}": "dca",
    "p: bool": (False, True),
    "m: 1..5": range(1, 6),
}
ACL = """src: ipv4,dst_port: port,protocol: protocol,action
10.20.0.0/16,443,tcp,deny
10.0.0.0/8,"80, 443",tcp,permit
any,any,any,deny
"""


def saved(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_text(text)
    return [folder / name.replace("_", ".") for name in texts]


def assert_as_brute_force(old, new, folder, inputs, points):
    result = cegis.diff(old.saved(folder / "a.csv"), new.saved(folder / "b.csv"), hit=old.hit)
    groups = defaultdict(list)
    for point in points:
        if old.at(point)[1] != new.at(point)[1]:
            groups[old.at(point), new.at(point)].append(point)
    assert result.status == ("different" if groups else "same")
    assert result.count == sum(map(len, groups.values()))
    assert [c.count for c in result.changes] == sorted(map(len, groups.values()), reverse=True)
    for change in result.changes:
        first = tuple(change.values.values())
        (was, before), (now, after) = key = old.at(first), new.at(first)
        group, when = groups.pop(key), cegis.parse_program(change.when, inputs)
        assert [point for point in points if when(point)] == group and first == group[0]
        assert (change.count, change.rules) == (len(group), {"before": was, "after": now})
        assert (change.before, change.after) == (as_record(before), as_record(after))
    assert sum(entry.count for entry in result.entries) == result.count


@pytest.mark.parametrize("seed", range(40))
def test_changes_are_disjoint_complete_and_counted(seed, tmp_path):
    rng = Random(seed)
    old = new = random_table(rng)
    for _ in range(rng.randint(1, 3)):
        index = rng.randrange(1, len(new.rows))
        row, other = new.rows[index], rng.choice(old.rows)
        new = new.replacing(
            index, *rng.choice([[random_row(rng)], [random_row(rng), row], [other]])
        )
    if seed % 5 == 0:
        new = random_table(rng)
    if seed % 8 == 0:
        old, new = agreeing_table(rng), agreeing_table(rng)
    assert_as_brute_force(old, new, tmp_path, " ".join(VALUES), old.points())


@pytest.mark.parametrize("seed", range(5))
def test_sides_that_declare_other_values(seed, tmp_path):
    rng = Random(seed)
    points = list(product(range(10), "abcd", (False, True), range(1, 6)))
    inputs = "n: 0..9 e: {a, b, c, d} p m: 1..5"
    assert_as_brute_force(random_table(rng), random_table(rng, WIDER), tmp_path, inputs, points)


def test_a_sat_solver_finds_the_same_changes(tmp_path, monkeypatch):
    paths = [random_table(Random(n)).saved(tmp_path / f"{n}.csv") for n in (1, 2)]
    expected = {(c.when, *c.rules.values()) for c in cegis.diff(*paths).changes}
    monkeypatch.setattr("cegis.solvers.sat_space.MAX_NODES", 20)
    changes = cegis.diff(*paths).changes
    assert {(c.when, *c.rules.values()) for c in changes} == expected and changes[0].count is None


def test_an_opened_box_is_one_entry(tmp_path):
    opened = ACL.replace("action\n", "action\n10.20.99.0/24,443,tcp,permit\n")
    paths = saved(tmp_path, a_csv=ACL, b_csv=opened)
    run = run_cegis("diff", *paths, "--to", "permit")
    assert run.returncode == 1 and run.stdout.splitlines()[:3] == [
        "src in 10.20.99.0/24 & dst_port == 443 & protocol == tcp",
        "  was deny by rule 1 (line 2), and is now permit by rule 1 (line 2)",
        "  256 inputs, first at src=10.20.99.0 dst_port=443 protocol=tcp",
    ]
    assert cegis.diff(*paths, to="deny").status == "same"
    assert cegis.diff(*paths, from_="deny", where="src in 10.20.99.0/25").count == 128
    assert cegis.diff(*paths, timeout=0).status == "unknown"
    with pytest.raises(cegis.InputError, match="neither side has the outcome 'premit'"):
        cegis.diff(*paths, to="premit")


def test_a_box_taken_from_several_rules_is_printed_once(tmp_path):
    opened = ACL.replace("action\n", "action\n10.20.99.0/24,any,any,permit\n")
    old, new = saved(
        tmp_path, a_csv=ACL.replace("80, 443", "443"), b_csv=opened.replace("80, ", "")
    )
    result = cegis.diff(old, new)
    assert [change.rules["before"] for change in result.changes] == [3, 1]
    assert [(e.when, e.count) for e in result.entries] == [("src in 10.20.99.0/24", 2**32)]
    assert cegis.diff(old, new, max_changes=1).incomplete


def test_large_counts_are_exact_and_endless_ones_are_null(tmp_path):
    old = "src: ipv6,role,age,fee\n::1,staff,5,low\nany,any,any,high\n"
    paths = saved(
        tmp_path, a_csv=old, b_csv=old.replace("::1", "any"), c_csv=old.replace("5", ">4.5")
    )
    assert cegis.diff(paths[0], paths[1]).count == 2**128 - 1
    (change,) = cegis.diff(paths[0], paths[2]).changes
    assert change.count is None and 4.5 < change.values["age"] < 5


def test_specs_and_tables_meet(tmp_path):
    spec = "inputs x: {} y: 0..9\noutputs ok\nrequire ok == (x + y > 2000)\n"
    narrow, wide, table = saved(
        tmp_path,
        a_cegis=spec.format("0..3000"),
        b_cegis=spec.format("-5..3000"),
        c_csv="y,x,,ok\nany,>2000,,yes\nany,any,,no\n",
    )
    (change,) = cegis.diff(narrow, wide).changes
    assert (change.when, change.before, change.after) == ("x < 0", {}, {"ok": False})
    (change,) = cegis.diff(narrow, table).changes
    when = cegis.parse_program(change.when, "x: 0..3000 y: 0..9")
    near = list(product(range(1985, 2005), range(10)))
    assert [p for p in near if when(p)] == [(x, y) for x, y in near if x <= 2000 < x + y]
    assert change.count == 45


def test_bits_and_relations():
    (change,) = cegis.diff("a & b", "a & (b | c)").changes
    assert (change.when, change.count) == ("a & !b & c", 1)
    with pytest.raises(cegis.InputError, match="relation"):
        cegis.diff(ROOT / "specs/arbiter.cegis", ROOT / "specs/arbiter.cegis")


def test_text_stays_text_in_markdown(tmp_path):
    odd = "a|b ``<img src=x> [c](d) \\\\| *e* @f"
    old = f'role,,y,note\n"""{odd}""",,no,"{odd}"\nany,,yes,x\n'
    paths = saved(tmp_path, a_csv=old, b_csv=old.replace(",no,", ",maybe,"))
    page = run_cegis("diff", *paths, "--markdown").stdout
    tokens = MarkdownIt().enable("table").parse(page)
    spans = [child for token in tokens for child in token.children or ()]
    assert sum(token.type == "td_open" for token in tokens) == 5
    assert {span.type for span in spans} == {"text", "code_inline"}
    assert f'role == "{odd}"' in [span.content for span in spans]


def test_git_runs_it(tmp_path):
    def git(*args):
        options = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.check_output(
            ["git", *options, *args], cwd=tmp_path, text=True, env=environment
        )

    command = f"'{sys.executable}' -m cegis diff --json"
    saved(tmp_path, a_csv=ACL)
    git("init", "-q")
    git("add", "a.csv")
    added = json.loads(git("-c", f"diff.external={command}", "diff", "--cached"))
    assert {change["before"]["action"] for change in added["changes"]} == {None}
    saved(tmp_path, a_csv=ACL.replace("80, 443", "80, 443, 8080"))
    (change,) = json.loads(git("difftool", "-y", "-x", command))["changes"]
    assert change["when"] == "src in 10.0.0.0/8 & dst_port == 8080 & protocol == tcp"
