"""Learning from counterfactuals, against brute force."""

from random import Random

import numpy as np
import pytest

import cegis
from cegis.core.contrast.evidence import Evidence
from cegis.core.contrast.loop import ContrastLearner
from cegis.core.contrast.promise import Explanation, Promise
from cegis.formats import parse_signature
from cegis.logic.types import BOOL
from cegis.oracles.counterfactual import CounterfactualOracle
from cegis.solvers.intervals import Intervals
from tests.counterfactuals.targets import (
    INPUTS,
    LABELS,
    POINTS,
    distance,
    is_within,
    random_tree,
    service,
)
from tests.support import spawn_cegis

WEIGHTS = {"x": 0.5, "y": 7, "member": 2}
PROMISES = {
    None: lambda a, b: distance(a, b, "l2", WEIGHTS),
    "l1": lambda a, b: distance(a, b, "l1", WEIGHTS),
    "l2": lambda a, b: distance(a, b, "l2", WEIGHTS),
    "hamming": lambda a, b: distance(a, b, "hamming", WEIGHTS),
    "any": lambda a, b: -distance(a, b),
}


def oracle_of(explain, rule, labels=LABELS, ranges=True):
    function = explain if ranges else lambda point: explain(point, {})
    weights = None if rule in (None, "any") else WEIGHTS
    output = f"label: {{{', '.join(labels)}}}"
    return CounterfactualOracle(function, INPUTS, output=output, rule=rule, weights=weights)


def auditor(target, seed):
    """A learner that asks at random, and checks all that is certified on the way."""

    class Audit(ContrastLearner):
        def choose(self, evidence):
            known = [(point, evidence.label_at(point)) for point in POINTS]
            assert all(label in (None, target(point)) for point, label in known)
            rng = Random(f"{seed} {evidence.rounds}")
            return rng.choice([point for point, label in known if label is None]), None

    return Audit()


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("rule", PROMISES)
def test_random_trees_are_recovered_exactly(rule, ranges):
    for seed in range(6 if ranges else 2):
        labels, calls = LABELS[: 2 + seed % 2], []
        target = random_tree(Random(seed), labels)
        oracle = oracle_of(service(target, PROMISES[rule], calls), rule, labels, ranges)
        result = cegis.synthesize(oracle, blind=seed == 4, minimize=seed == 0)
        assert (result.status, result.queries, result.warnings) == ("solved", len(calls), ())
        assert all(result["label"].program(point) == target(point) for point in POINTS)


@pytest.mark.parametrize("rule", PROMISES)
def test_what_is_certified_is_true_and_the_share_is_a_lower_bound(rule):
    for seed in range(3):
        target = random_tree(Random(seed), LABELS)
        oracle = oracle_of(service(target, PROMISES[rule]), rule)
        found = cegis.synthesize(oracle, learner=auditor(target, seed), max_queries=7)["label"]
        right = sum(found.program(point) == target(point) for point in POINTS) / len(POINTS)
        assert found.status == "unknown" and 0 < found.certified <= right


@pytest.mark.parametrize("rule", [None, "l1", "hamming"])
def test_a_broken_promise_is_caught_wherever_the_answers_show_it(rule):
    def is_nearer(start, point, nearest):
        if rule is not None:
            return PROMISES[rule](start, point) < PROMISES[rule](start, nearest)
        numbers = all(
            min(start[n], nearest[n]) <= point[n] <= max(start[n], nearest[n])
            for n in ("x", "y", "member")
        )
        return numbers and point != nearest and point["colour"] == nearest["colour"]

    caught = 0
    for seed in range(6):
        target, rounds = random_tree(Random(seed), LABELS[:2]), []

        def explain(point, within, target=target, rounds=rounds):
            label, nearest = service(target, PROMISES["any"])(point, within)
            rounds.append((point, within, nearest))
            return label, nearest

        result = cegis.synthesize(oracle_of(explain, rule, LABELS[:2]), minimize=False)
        shown = [p for start, _, nearest in rounds for p in (start, nearest) if p]
        shown += [p for p in POINTS if any(n is None and is_within(p, w) for _, w, n in rounds)]
        is_shown = any(
            is_within(p, within) and target(p) != target(start) and is_nearer(start, p, nearest)
            for start, within, nearest in rounds
            for p in shown
            if nearest
        )
        assert result.warnings or not is_shown
        if result.warnings:
            caught += 1
            assert all(result["label"].program(point) == target(point) for point in POINTS)
    assert caught >= 3


def test_a_contradiction_costs_only_the_deduction_that_it_contradicts():
    signature = parse_signature("x: 0..99")
    evidence = Evidence(signature, BOOL, Promise())
    evidence.record(0, evidence.whole, Explanation(0, 20))
    evidence.record(99, evidence.whole, Explanation(0, 60))
    evidence.record(10, evidence.whole, Explanation(1, 9))
    assert [len(evidence.regions.meeting(Intervals(*np.array([[x], [x]])))) for x in (5, 70)] == [
        0,
        1,
    ]
    with pytest.raises(cegis.OracleError, match="disagree about the label at x=20"):
        evidence.record(20, evidence.whole, Explanation(0, 21))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda point: ("low", point), "its own counterfactual"),
        (lambda point: ("top", None), "'top' is not a value"),
        (lambda point: "low", "must return"),
        (lambda point: ("low", {**point, "x": 9}), "9 is not among"),
        (lambda point: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_an_answer_that_cannot_be_true_is_an_error(reply, cause):
    with pytest.raises(cegis.OracleError, match=cause):
        cegis.synthesize(CounterfactualOracle(reply, INPUTS, output="label: {low, high}"))


def one_box(point):
    x, y = point["x"], point["y"]
    if not (300 <= x <= 40_000 and 20 <= y <= 700):
        return False, {"x": min(max(x, 300), 40_000), "y": min(max(y, 20), 700)}
    exits = [{"x": 299, "y": y}, {"x": 40_001, "y": y}, {"x": x, "y": 19}, {"x": x, "y": 701}]
    return True, min(exits, key=lambda p: abs(p["x"] - x) + abs(p["y"] - y))


def test_without_ranges_two_queries_find_one_box_and_its_promise_proves_it():
    inputs, box = "x: 0..65535 y: 0..65535", "x in 300..40000 & y in 20..700"
    guessed = cegis.synthesize(CounterfactualOracle(one_box, inputs), max_queries=2)["y0"]
    proved = cegis.synthesize(CounterfactualOracle(one_box, inputs, box_of=True))["y0"]
    assert (str(guessed.program), guessed.status) == (box, "unknown")
    assert (str(proved.program), proved.status, proved.queries) == (box, "solved", 2)


@pytest.mark.parametrize("protocol", ["contrast", "membership"])
@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl"])
def test_a_spec_answers_and_its_log_resumes_and_replays(protocol, kind, tmp_path):
    spec, log = "a & !b | c & d", tmp_path / "run.jsonl"
    options = {"protocol": protocol, "program_class": kind}
    assert cegis.synthesize(spec, log=log, max_queries=2, **options).status == "unknown"
    result = cegis.synthesize(spec, resume=log, **options)
    assert result["y0"].minimal and cegis.Verifier(spec).check(result)
    assert (result.queries == 16) == (protocol == "membership")
    assert cegis.replay(log, spec).queries == result.queries and cegis.replay(log, spec)
    with pytest.raises(cegis.InputError, match="cannot resume"):
        cegis.synthesize(spec, resume=log, program_class=kind)


def test_replay_names_an_answer_that_was_not_the_nearest(tmp_path):
    inputs, log = "x: 0..65535 y: 0..65535", tmp_path / "run.jsonl"
    cegis.synthesize(CounterfactualOracle(one_box, inputs, box_of=True), log=log)
    spec = f"inputs {inputs}\noutputs y0\nrequire y0 == (x in 300..40000 & y in 20..700)"
    assert cegis.replay(log, spec)
    ((line, fault), _) = cegis.replay(log, spec.replace("300", "299")).faults
    assert (line, fault) == (3, "x=299 y=20 is nearer than the answer")


def test_every_kind_of_field():
    spec = """
inputs src: ipv6 op: bits[3] day: date
outputs y
require y == (src in 2001:db8::/32 & op[1] | day < "2024-03-01")
"""
    result = cegis.synthesize(spec, protocol="contrast", minimize=False)
    assert result and cegis.Verifier(spec).check(result)


def test_the_command_marks_a_guess(tmp_path):
    (tmp_path / "service.py").write_text(
        "def explain(p, within):\n"
        "    low, high = within['age']\n"
        "    other = 17 if p['age'] >= 18 else 18\n"
        "    nearest = {'age': other} if low <= other <= high else None\n"
        "    return 'adult' if other == 17 else 'minor', nearest\n"
    )
    command = ["synth", "--oracle-counterfactual", f"{tmp_path}/service.py:explain"]
    command += ["--inputs", "age: 0..120", "--outputs", "kind: {minor, adult}"]
    (found,) = spawn_cegis(*command, "--json").json["outputs"]
    assert (found["status"], found["size"], found["queries"]) == ("solved", 1, 2)
    stopped = spawn_cegis(*command, "--max-queries", "1", "--emit", "python")
    assert (
        stopped.returncode == 3
        and "kind is a guess that is certified on at least 15.7%" in stopped.stdout
    )
