"""Rows, curves and summaries, against single runs and brute force."""

import statistics
from itertools import combinations

import numpy as np
import pytest

import cegis
from cegis.experiments import Experiment, compare
from cegis.experiments.analysis.measurements import MeanCurve
from cegis.experiments.design.candidates import Candidates
from cegis.experiments.design.families import get_family
from cegis.experiments.design.family import target_of
from tests.experiments.helpers import read_rows
from tests.support import ROOT, points_of, queries_in, records_in

ADDER = ROOT / "specs/full_adder.cegis"
FAMILY = "monotone_dnf:terms=1,width=3"  # 14 monomials at four inputs, if narrower ones count


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    experiment = Experiment(
        specs=ADDER,
        families=[FAMILY, "parities"],
        sizes=4,
        rules=["smallest", "random"],
        learners=["parity", "vote_entropy+contrast"],
        seeds=3,
    )
    return compare(experiment, tmp_path_factory.mktemp("results"), report=False)


def test_the_grid_is_whole_and_begins_with_the_promised_columns(comparison):
    rows = read_rows(comparison.folder)
    assert ",".join(rows[0]).startswith("spec,output,class,rule,aware,seed,status,queries,size,sec")
    keys = {(r["spec"], r["output"], r["rule"], r["aware"], r["learner"], r["seed"]) for r in rows}
    assert len(keys) == len(rows) == 4 * 6 * 3


def test_a_row_is_what_a_single_synthesis_gives(comparison):
    for row in comparison.rows():
        if row["rule"]:
            family = row["family"] and get_family(row["family"])
            spec = target_of(family, 4, row["seed"]) if family else cegis.read_spec(ADDER)
            settings = {"rule": row["rule"], "blind": not row["aware"], "seed": row["seed"]}
            alone = cegis.synthesize(spec, only=row["output"], minimize=False, **settings)
            assert (row["queries"], row["size"]) == (alone.queries, alone[row["output"]].size)


def test_a_kept_log_replays_against_its_spec(comparison):
    row = next(comparison.rows())
    replayed = cegis.replay(comparison.folder / row["log"], cegis.read_spec(ADDER))
    assert (replayed.status, replayed.queries) == ("verified", row["queries"])


def test_each_kind_of_query_is_counted_apart(comparison):
    rows = [row for row in comparison.rows() if row["learner"]]
    for row in rows:
        kinds = [record.get("kind") for record in records_in(comparison.folder / row["log"])]
        assert (row["membership"], row["contrast"]) == tuple(
            map(kinds.count, ("membership", "contrast"))
        )
        assert row["queries"] == row["membership"] + row["contrast"]
    assert any(row["membership"] and row["contrast"] for row in rows)


def test_the_summary_agrees_with_the_rows_and_with_known_optima(comparison):
    sections = {s["title"]: s["lines"] for s in comparison.to_json()["sections"]}
    aware, blind, random = sections["Parities, 4 inputs, class dnf"][:3]

    def counts(rule, is_aware):
        wanted = ("parities", rule, is_aware)
        rows = comparison.rows()
        return [r["queries"] for r in rows if (r["family"], r["rule"], r["aware"]) == wanted]

    ours, theirs = counts("smallest", True), counts("random", True)
    assert (aware["policy"], aware["median"]) == ("smallest, aware", statistics.median(ours))
    expected = statistics.geometric_mean(a / b for a, b in zip(ours, theirs, strict=True))
    assert aware["against_baseline"]["value"] == pytest.approx(expected)
    assert counts("random", False) == theirs  # which is why a summary shows it once
    # A parity takes a counterexample for each input, and then the accepting query.
    assert [line["optimum"] for line in (aware, blind, random)] == [5, 5, 5]
    # The smallest positive point of a monomial spells it out.
    assert sections["Monotone 1-term DNFs, width 3, 4 inputs, class dnf"][0]["optimum"] == 2


def test_curves_match_brute_force(comparison):
    masks = [sum(bits) for k in (1, 2, 3) for bits in combinations((1, 2, 4, 8), k)]
    monomials = [{point for point in range(16) if point & mask == mask} for mask in masks]
    curves = {run.get("log"): run["curves"] for run in records_in(comparison.folder / "runs.jsonl")}
    rows = [r for r in comparison.rows() if (r["family"], r["rule"]) == (FAMILY, "smallest")]
    assert len(rows) == 6
    for row in rows:
        spec = target_of(get_family(FAMILY), 4, row["seed"])
        target, known = points_of(spec.requires(True), spec.inputs), set()
        for count, query in enumerate(queries_in(comparison.folder / row["log"]), 1):

            def value(name, at, drawn=curves[row["log"]]):
                return [value for queries, value in drawn[name] if queries <= at][-1]

            point = int(query["answer"].get("point", "1111"), 2)
            is_told_all = row["aware"] or "point" not in query["answer"]
            known |= set(range(point + 1)) if is_told_all else {point}
            guess = cegis.parse_program(query["candidate"]["y0"], spec.inputs)
            assert value("known", count) == len(known) / 16
            assert value("standing", count) == sum(not (m ^ target) & known for m in monomials)
            assert (
                value("error", count - 1) == sum(guess(p) != (p in target) for p in range(16)) / 16
            )


def test_bounded_classes_are_listed_whole():
    inputs = ("a", "b", "c")
    assert len(Candidates(inputs).listed()) == 256
    assert len(Candidates(inputs, max_size=1).listed()) == 3**3 + 1
    assert 0b11111110 in Candidates(inputs, program_class="cnf", max_size=1).listed().tables
    assert Candidates((*inputs, "d")).listed() is None


def test_a_mean_curve_keeps_the_last_value_of_a_short_run():
    mean = MeanCurve()
    mean.add([(0, 0.0), (1, 1.0)])
    mean.add([(0, 0.0), (2, 0.5), (4, 1.0)])
    assert list(mean.at(np.arange(6.0))) == [0, 0.5, 0.75, 0.75, 1, 1]
