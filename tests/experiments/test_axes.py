"""Families, synthesizers, query policies and baselines as parts of a grid."""

import math
import pickle
import statistics

import pytest

import cegis
from cegis import InputError
from cegis.experiments import Experiment, Family, compare
from cegis.experiments.analysis.tables import verdict_tables
from cegis.experiments.design.candidates import Candidates
from cegis.experiments.design.families import get_family
from cegis.experiments.design.family import target_of
from cegis.experiments.design.plan import Plan
from cegis.learning.concepts.domain import input_names
from tests.experiments.helpers import read_rows
from tests.support import ROOT, points_of, run_cegis

OWN = ROOT / "examples/own_learner.py"
SYNTHESIZERS = ["default", "consistent", "occam", "halving"]
OVER_BITS = "decision_lists dnf monotone_dnf monomials clauses parities thresholds"


class FromTheTop(cegis.QueryPolicy):
    def choose(self, history):
        return 2 ** len(history.inputs) - 1, None


@pytest.mark.parametrize("name", OVER_BITS.split())
def test_a_family_draws_varied_targets_from_among_its_members(name):
    family = get_family(name.replace("dnf", "dnf:terms=2,width=2"))
    specs = [target_of(family, 4, seed) for seed in range(30)]
    drawn = {frozenset(points_of(s.requires(True), s.inputs)) for s in specs}
    members = Candidates(input_names(4), pickle.dumps(family)).members()
    listed = {frozenset(points_of(member.formula, member.inputs)) for member in members}
    assert len(drawn) > 5 and drawn <= listed and len(listed) == len(members)
    assert target_of(family, 4, 7).digest() == specs[7].digest()


@pytest.mark.parametrize(("name", "ones"), [("monomials", 4), ("clauses", 28)])
def test_a_width_is_the_number_of_literals(name, ones):
    for seed in range(5):
        spec = target_of(get_family(f"{name}:width=3"), 5, seed)
        assert len(points_of(spec.requires(True), spec.inputs)) == ones


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    experiment = Experiment(
        families="thresholds", sizes=6, rules=["random", "smallest"], synthesizers=SYNTHESIZERS
    )
    return compare(experiment, tmp_path_factory.mktemp("axes"), report=False)


def queries(comparison, **wanted):
    return [row["queries"] for row in comparison.rows() if wanted.items() <= row.items()]


def test_the_reference_synthesizers_know_the_family(comparison):
    assert {row["status"] for row in comparison.rows()} == {"solved"}
    assert {row["policy"] for row in comparison.rows()} == {"default"}
    assert max(queries(comparison, synthesizer="halving")) <= math.log2(64) + 1
    # The smallest mistake of a threshold that is too high is the first point above the target's.
    assert max(queries(comparison, synthesizer="occam", rule="smallest", aware=True)) <= 3


def test_a_ratio_is_taken_within_one_synthesizer(comparison):
    lines = comparison.to_json()["sections"][0]["lines"]
    for name in SYNTHESIZERS:
        ours = queries(comparison, synthesizer=name, rule="smallest", aware=False)
        theirs = queries(comparison, synthesizer=name, rule="random", aware=False)
        expected = statistics.geometric_mean(a / b for a, b in zip(ours, theirs, strict=True))
        (line,) = (line for line in lines if line["policy"] == f"smallest, blind ({name})")
        assert line["against_baseline"]["value"] == pytest.approx(expected)
    table, _ = verdict_tables(comparison._summary)
    assert table.header == ["ratio", *SYNTHESIZERS, "verdict"]
    assert [row[0] for row in table.rows] == [
        "smallest, aware / random",
        "smallest, blind / random",
        "smallest, aware / blind",
    ]


def test_the_table_of_each_against_each_is_reciprocal_and_agrees_with_the_lines(comparison):
    summary = comparison.to_json()
    for place, table in enumerate(summary["pairwise"]):
        assert table["contenders"] == ["random", "smallest, aware", "smallest, blind"]
        line, ratios = summary["sections"][0]["lines"][3 * place + 1], table["ratios"]
        assert (ratios[1][0], ratios[1][2]) == (line["against_baseline"], line["against_blind"])
        assert ratios[0][1]["low"] == pytest.approx(1 / ratios[1][0]["high"])
    assert place == 3


@pytest.mark.parametrize(
    ("baseline", "twin"),
    [
        (None, "random (occam, policy default)"),
        ("smallest", "smallest, aware (occam, policy default)"),
        ("smallest, blind", "smallest, blind (occam, policy default)"),
        ("halving", "hamming, blind (halving, policy default)"),
        ("FromTheTop", "hamming, blind (occam, policy FromTheTop)"),
        ("synthesizer=default,random", "random (default, policy default)"),
        ("parity", "parity (learner)"),
        ("occam", None),
    ],
)
def test_the_baseline_replaces_only_what_it_names(baseline, twin):
    plan = Plan.of(
        Experiment(
            families="dnf",
            synthesizers=SYNTHESIZERS,
            policies=["default", FromTheTop],
            learners="parity",
            baseline=baseline,
        )
    )
    labels = [contender.label for contender in plan.contenders]
    found = plan.baseline.twins[labels.index("hamming, blind (occam, policy default)")]
    assert (None if found is None else labels[found]) == twin


@pytest.mark.parametrize(
    ("baseline", "label"),
    [
        ("contrast,blind", "contrast, blind (learner)"),
        ("contrast, aware (learner)", "contrast, aware (learner)"),
        ("random (learner)", "random (learner)"),
        ("random", "random"),
    ],
)
def test_any_learner_can_be_the_baseline(baseline, label):
    axes = {"protocols": ["equivalence", "contrast"], "learners": "random"}
    plan = Plan.of(Experiment(families="dnf", **axes, baseline=baseline))
    labels = [contender.label for contender in plan.contenders]
    assert labels[plan.baseline.twins[labels.index("smallest, aware")]] == label


def test_a_baseline_with_two_meanings_is_refused():
    axes = {"synthesizers": SYNTHESIZERS, "policies": ["default", FromTheTop]}
    with pytest.raises(InputError, match="synthesizer=default or policy=default"):
        Plan.of(Experiment(families="dnf", **axes, baseline="default"))


def test_a_policy_reaches_the_run(tmp_path):
    settings = {"rules": "hamming", "modes": "aware", "seeds": 1, "policies": FromTheTop}
    (row,) = compare(Experiment(families="dnf", sizes=6, **settings), tmp_path, report=False).rows()
    assert row["policy"].endswith("FromTheTop")
    assert (tmp_path / row["log"]).read_text().count('"anchor": "111111"') == row["queries"]


def test_a_file_gives_its_own_family_and_synthesizer_and_rules_get_the_version_space(tmp_path):
    (tmp_path / "e.toml").write_text(
        f"families = '{OWN}:Pairs'\nsynthesizers = ['default', '{OWN}:Largest']\nsizes = 6\n"
        "rules = ['most_eliminating', 'random']\nmodes = 'aware'\nseeds = 2\nminimize = true\n"
    )
    comparison = compare(Experiment.read(tmp_path / "e.toml"), tmp_path / "out", report=False)
    rows = list(comparison.rows())
    assert [(row["status"], row["minimal"]) for row in rows] == [("solved", True)] * 8
    assert "Pairs, 6 inputs" in str(comparison) and " Largest " in str(comparison)


class Strays(Family):
    def members(self, inputs):
        return inputs

    def draw(self, inputs, rng):
        return " ^ ".join(inputs)


class Numbers(Family):
    def draw(self, inputs, rng):
        return 7


@pytest.mark.parametrize(
    ("family", "size", "cause"),
    [
        (Strays, 6, "none of its members"),
        (Numbers, 6, "must give Programs"),
        ("parities", 11, "too large to list"),
    ],
)
def test_a_family_that_cannot_serve_is_an_error_and_no_verdict(tmp_path, family, size, cause):
    settings = {"rules": "smallest", "modes": "aware", "seeds": 1, "synthesizers": "consistent"}
    experiment = Experiment(families=family, sizes=size, **settings)
    (row,) = compare(experiment, tmp_path, report=False).rows()
    assert row["status"] == "error" and cause in row["reason"]


def test_a_cap_shows_in_the_ratio(tmp_path):
    settings = {"rules": ["random", "smallest"], "modes": "aware", "max_queries": 12}
    comparison = compare(Experiment(families="dnf", sizes=8, **settings), tmp_path, report=False)
    ratio = comparison.to_json()["sections"][0]["lines"][1]["against_baseline"]
    assert ratio["capped"] == 5 and ratio["bound"] and ratio["low"] is None
    assert "(5 capped)" in str(comparison) and "Raise the limit" in str(comparison)


def test_a_learner_on_a_relation_names_no_flag_that_compare_lacks(tmp_path):
    experiment = Experiment(
        specs=ROOT / "specs/arbiter.cegis", rules=[], learners="parity", seeds=1
    )
    (row,) = compare(experiment, tmp_path, report=False).rows()
    assert "is a relation" in row["reason"] and "--only" not in row["reason"]


def test_richer_answers_and_a_straying_oracle_are_what_a_single_synthesis_gives(tmp_path):
    flags = "--family dnf --sizes 6 --rules smallest --modes aware --seeds 1 --no-report --json"
    flags += " --examples 1,3 --pairs --oracle-rule hamming --fidelity 1,0.5 --baseline fidelity=1"
    done = run_cegis("compare", *flags.split(), cwd=tmp_path)
    rows, spec = read_rows(tmp_path / "comparison"), target_of(get_family("dnf"), 6, 0)
    assert len({(r["examples_per_answer"], r["pairs"], r["fidelity"]) for r in rows}) == 8
    for row in rows:
        alone = cegis.synthesize(
            spec,
            examples=int(row["examples_per_answer"]),
            pairs=row["pairs"] == "true",
            oracle_rule=row["oracle_rule"],
            fidelity=float(row["fidelity"]),
            minimize=False,
        )
        assert row["status"] == "solved"
        assert (int(row["queries"]), int(row["examples"])) == (alone.queries, alone.examples)
    faithful, straying = done.json["sections"][0]["lines"][-2:]
    assert straying["mean_examples"] == alone.examples > alone.queries
    assert straying["against_baseline"]["value"] == pytest.approx(
        alone.queries / faithful["median"]
    )
