"""Comparisons and reports of problems over fields."""

import json
import re
from xml.etree import ElementTree

import pytest

import cegis
from cegis import InputError
from cegis.experiments import Experiment, compare, report_run
from cegis.experiments.design.families import get_family
from cegis.experiments.design.family import target_of
from tests.support import queries_in

SVG = "{http://www.w3.org/2000/svg}"
POLICY = """inputs age: 10..29 amount: -5..10
outputs d: {approve, review, deny}
require d == (if age < 18 then deny elif amount in 0..6 then approve else review)
"""
POINTS = [(age, amount) for age in range(10, 30) for amount in range(-5, 11)]


def rows_of(tmp_path, **settings):
    return list(compare(Experiment(**settings), tmp_path, report=False).rows())


def test_the_smallest_counterexample_lands_on_a_boundary_at_any_width(tmp_path):
    families = ["number_thresholds:bits=32", "boxes:bits=32", "rule_lists:rules=2"]
    rows = rows_of(tmp_path, families=families, sizes=2, rules="smallest", modes="aware", seeds=2)
    assert [(row["status"], row["class"]) for row in rows[::2]] == [
        ("solved", kind) for kind in ("dnf", "dnf", "dl")
    ]
    assert max(row["queries"] for row in rows[:2]) <= 3
    assert max(row["queries"] for row in rows[2:4]) <= 4


def test_a_box_is_a_box():
    for seed in range(5):
        (box,) = target_of(get_family("boxes:bits=3"), 2, seed).stated.values()
        inside = {(x, y) for x in range(8) for y in range(8) if box({"x0": x, "x1": y})}
        xs, ys = (range(min(each), max(each) + 1) for each in zip(*inside, strict=True))
        assert inside == {(x, y) for x in xs for y in ys}


def test_a_typed_spec_has_rows_and_curves_under_other_synthesizers_too(tmp_path):
    spec = cegis.parse_spec(POLICY)
    settings = {"rules": "smallest", "modes": "aware", "seeds": 1, "learners": "parity"}
    *rows, learner = rows_of(
        tmp_path, specs=spec, synthesizers=["default", "occam", "consistent"], **settings
    )
    assert [(row["status"], row["class"], row["inputs"]) for row in rows] == [
        ("solved", "dl", 2)
    ] * 3
    assert "needs an output that is bool" in learner["reason"]
    curves = json.loads((tmp_path / "runs.jsonl").read_text().splitlines()[0])["curves"]
    first = queries_in(tmp_path / rows[0]["log"])[0]
    assert first["candidate"] == {"d": "approve"}
    assert curves["error"][0] == [0, pytest.approx(1 - 12 * 7 / len(POINTS))]
    assert (curves["error"][-1][1], curves["known"][-1][1]) == (0, 1)


def under(group, kind):
    """The points whose middles a path of this class covers, read as a person would."""
    left, top, side = map(
        float, re.findall(r"[\d.]+", group.find("*[@class='border']").get("d"))[:3]
    )
    found = set()
    for path in group.findall(f"{SVG}path[@class='{kind}']"):
        for shape in re.findall(r"M([\d.]+) ([\d.]+)h([\d.]+)v-([\d.]+)", path.get("d")):
            x, y, wide, high = map(float, shape)
            found |= {
                (age, amount)
                for age, amount in POINTS
                if x < left + (age - 9.5) / 20 * side < x + wide
                if y - high < top + side - (amount + 5.5) / 16 * side < y
            }
    return found


@pytest.mark.parametrize("blind", [False, True])
def test_a_plane_shows_the_candidate_and_exactly_what_was_certified(tmp_path, blind):
    log, spec, known = tmp_path / "run.jsonl", cegis.parse_spec(POLICY), set()
    cegis.synthesize(spec, blind=blind, minimize=False, log=log, max_queries=8)
    report_run(log, tmp_path / "run.svg")
    groups = ElementTree.parse(tmp_path / "run.svg").findall(f"{SVG}g/{SVG}g")
    for query, group in zip(queries_in(log), groups, strict=True):
        wrong = tuple(query["answer"].get("values", {"verified": 99}).values())
        certified = {point for point in POINTS if point < wrong}
        assert under(group, "hatched") == certified - known
        known |= set() if blind and wrong != (99,) else certified
        assert under(group, "veiled") == set(POINTS) - known
        program = cegis.parse_program(query["candidate"]["d"], spec.signature, type=spec.types["d"])
        assert under(group, "outcome0") == {p for p in POINTS if program(p) == "approve"}
        assert len(group.findall(f"{SVG}path[@class='outline']")) == program.size


def test_without_two_numbers_a_page_has_its_table_and_a_picture_is_refused(tmp_path):
    spec = cegis.parse_spec("inputs n: 0..9 r: {a, b}\noutputs y\nrequire y <-> n > 3 & r == b")
    cegis.synthesize(spec, log=tmp_path / "run.jsonl")
    report_run(tmp_path / "run.jsonl", tmp_path / "run.html")
    assert "wrong at n=4 r=b" in (tmp_path / "run.html").read_text()
    with pytest.raises(InputError, match="two numeric fields"):
        report_run(tmp_path / "run.jsonl", tmp_path / "run.svg")
