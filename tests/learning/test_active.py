import pickle
from collections import Counter
from math import log2
from random import Random

import numpy as np
import pytest

from cegis import assert_equivalent
from cegis.formats import parse_program, parse_spec, read_spec
from cegis.jobs.logs.file import read_log
from cegis.learning import (
    LEARNERS,
    Examples,
    Reply,
    concept_class,
    error_bound,
    learn_actively,
    minimize_risk,
    read_examples,
    run_learner,
    sample_size,
)
from cegis.learning.active import scores
from cegis.learning.active.pool import Pool
from cegis.learning.active.version_space import VersionSpace
from cegis.learning.bounds import count_programs
from cegis.runtime.budget import UNLIMITED
from cegis.runtime.errors import InputError
from cegis.synthesis.classes.registry import make_class

TARGET = parse_program("a & b | !c & d & e")
TRUTH = [TARGET(point) for point in range(32)]
ACTIVE = LEARNERS[LEARNERS.index("random") :]


@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl"])
@pytest.mark.parametrize("name", ACTIVE)
def test_every_strategy_learns_the_target(name, kind, tmp_path):
    run = run_learner(name, TARGET, program_class=kind, log=tmp_path / "log")
    assert run.status == "solved"
    assert [run.program(point) for point in range(32)] == TRUTH
    (count,) = run.queries.values()
    assert list(run.queries) == ["contrast" if "+" in name else "membership"]
    assert [labels for labels, _ in run.curve] == list(range(count + 1))
    assert run.curve[-1][1] == 0 < run.curve[-2][1]
    asked = [e["at"] for _, e in read_log(tmp_path / "log").events if e["event"] == "query"]
    assert len(set(asked)) == len(asked) == count


@pytest.mark.parametrize("name", LEARNERS)
def test_runs_are_seeded_and_can_be_pickled(name):
    first, again = (run_learner(name, TARGET, seed=3, max_queries=8) for _ in range(2))
    assert pickle.loads(pickle.dumps(first)) == again


def test_committees_and_contrasts_save_labels():
    target = parse_program("a & b & !c | d & e & f | !a & g & h")

    def labels(name):
        return sum(run_learner(name, target, seed=seed).curve[-1][0] for seed in range(8))

    assert labels("vote_entropy+contrast") < labels("vote_entropy") < labels("random")


def test_the_three_uncertainty_scores_ask_the_same_points():
    curves = {run_learner(n, TARGET).curve for n in ("least_confident", "margin", "entropy")}
    assert len(curves) == 1


def test_a_stream_asks_exactly_where_consistent_programs_disagree(tmp_path):
    target = parse_program("a & !c", tuple("abcd"))
    run = learn_actively(target, strategy="stream", max_size=1, seed=1, log=tmp_path / "log")
    left = concept_class("monomials", 4, zero=1).tables
    for _, event in read_log(tmp_path / "log").events[:-1]:
        point = int(event["at"], 2)
        assert {table >> point & 1 for table in left} == {0, 1}
        left = [table for table in left if table >> point & 1 == event["reply"]["label"]]
    assert run.status == "solved"


@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl"])
def test_a_committee_lies_in_the_version_space_and_differs(kind):
    pool = Pool(TARGET.inputs, range(32), UNLIMITED)
    space = VersionSpace(make_class(kind, TARGET.inputs, width=3), pool, UNLIMITED, Random(0))
    for point in (0, 31, 24, 7, 3):
        space.learn(point, Reply(TRUTH[point]), False)
        members = space.committee(9)
        assert all(member(p) == label for member in members for p, label in space.labels.items())
    assert len({tuple(map(member, range(32))) for member in members}) > 1


def test_a_run_says_why_it_ended():
    cut = learn_actively(TARGET, max_queries=3)
    assert (cut.status, cut.reason, len(cut.curve)) == ("unknown", "query limit reached", 4)
    assert cut.error == sum(cut.program(p) != TRUTH[p] for p in range(32)) / 32
    assert learn_actively(TARGET, width=1).status == "unrealizable"
    assert learn_actively(TARGET, timeout=0).status == "unknown"


def test_a_vacuous_spec_is_refused():
    with pytest.raises(InputError, match="contradict"):
        learn_actively(parse_spec("inputs a\noutputs y\nassume a & !a\nrequire y"))


def test_no_error_on_a_sample_is_not_solved():
    needle = parse_program(" & ".join(f"x{i}" for i in range(30)))
    run = learn_actively(needle, strategy="random", max_queries=5)
    assert (run.status, run.error) == ("unknown", 0)


def test_only_listed_rows_are_asked():
    table = parse_spec("a,b,c,y\n0,0,1,0\n1,0,1,1\n1,1,0,1\n0,1,0,0\n", format="csv", target="y")
    for name in ("synthesis", "kl+contrast"):
        run = run_learner(name, table)
        assert (run.status, run.hypothesis) == ("solved", "a")


def test_scores_have_their_textbook_values():
    p = scores.two_labels(np.array([0.0, 0.25, 0.5]))
    assert scores.least_confident(p).tolist() == [0, 0.25, 0.5]
    assert scores.margin(p).tolist() == [0, 0.5, 1]
    assert scores.entropy(p) == pytest.approx([0, 0.811278, 1])
    divergence = sum(a * log2(a / b) for a, b in ((0.9, 0.7), (0.1, 0.3), (0.5, 0.7), (0.5, 0.3)))
    assert scores.kl(scores.two_labels(np.array([[0.9], [0.5]]))) == pytest.approx([divergence / 2])
    density = Pool("ab", [0b00, 0b01, 0b11], UNLIMITED).density
    assert density == pytest.approx([1.5 / 3, 2 / 3, 1.5 / 3])


def test_bounds_have_their_textbook_values():
    assert sample_size(0.1, 0.05, concepts=3**10) == 140
    assert sample_size(0.1, 0.05, vc_dimension=3) == 1686
    assert error_bound(0.1, 1000, 0.05, concepts=1000) == pytest.approx(0.17279, abs=1e-5)
    assert error_bound(0, 1000, 0.05, vc_dimension=3) == pytest.approx(0.16398, abs=1e-5)
    with pytest.raises(InputError):
        sample_size(0, 0.05, concepts=2)


def test_program_counts_are_upper_bounds():
    assert count_programs("dnf", 3, 2, 2) >= len(concept_class("dnf", 3, s=2, z=2, zero=1))
    assert count_programs("dl", 3, 3, 1) >= len(concept_class("decision_lists", 3))


@pytest.mark.parametrize(("kind", "size"), [("dnf", 2), ("cnf", 6), ("dl", 2)])
def test_risk_minimisation_sees_through_noise(kind, size):
    rng = Random(1)
    rows = [(p, TRUTH[p] != (rng.random() < 0.1)) for p in rng.choices(range(32), k=6000)]
    found = minimize_risk(Examples.of(TARGET.inputs, rows), program_class=kind)
    learned = [found.program(point) for point in range(32)]
    assert (learned, found.program.size) == (TRUTH, size)
    assert found.training_error == sum(learned[p] != label for p, label in rows) / len(rows)
    assert 0.1 < found.bound == min(fit.bound for fit in found.tried) < 0.25


def test_pure_noise_yields_a_constant():
    rng = Random(0)
    rows = [(rng.getrandbits(5), rng.random() < 0.3) for _ in range(500)]
    assert str(minimize_risk(Examples.of("abcde", rows)).program) == "false"


def test_examples_are_read_as_a_spec_is_but_may_conflict(tmp_path):
    path, text = tmp_path / "t.csv", "colour;n;y\nred;1;yes\nblue;5;no\nred;9;no\n"
    path.write_text(text)
    spec, clean = read_spec(path), read_examples(path)
    assert clean.inputs == ("colour=red", "colour=blue", "n<=1", "n<=5")
    assert learn_actively(spec).program(clean.rows[0][0])
    path.write_text(text + "red;1;no\n")
    assert Counter(label for _, label in read_examples(path).rows) == {True: 1, False: 3}


def test_passive_pairs_find_the_inputs_that_matter():
    target = parse_program("x3 & !x17 & x21 | x8 & x11", [f"x{index}" for index in range(24)])
    plain, pairs = (
        [run_learner(name, target, seed=seed) for seed in range(2)]
        for name in ("passive", "passive+contrast")
    )
    for run in plain + pairs:
        assert_equivalent(target, run.program)
    assert 3 * sum(r.queries["contrast"] for r in pairs) < sum(
        r.queries["membership"] for r in plain
    )


def test_a_passive_learner_is_shown_the_same_points_whatever_the_target(tmp_path):
    def shown(text):
        run_learner("passive", parse_program(text, tuple("abcd")), log=tmp_path / "log")
        return [event["at"] for _, event in read_log(tmp_path / "log").events[:-1]]

    short, long = shown("a & b"), shown("a ^ b ^ c ^ d")
    assert long[: len(short)] == short and len(set(long)) < len(long)


def test_a_dear_query_is_not_asked_in_the_stream():
    options = {"strategy": "stream", "max_size": 2}
    free, dear, dearest = (learn_actively(TARGET, cost=c, **options) for c in (0, 0.3, 0.5))
    assert free.queries["membership"] > dear.queries["membership"] and not dearest.queries
