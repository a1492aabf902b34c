"""How the built-in query policies move the anchor and the radius."""

from random import Random

import pytest

import cegis

NAMES = [f"x{index}" for index in range(40)]


def long_term(joint, negated):
    rng = Random(0)
    return joint.join("!" * (rng.random() < negated) + name for name in rng.sample(NAMES, 24))


def questions(target, **options):
    verifier, asked = cegis.Verifier(target, inputs=NAMES, rule=options["rule"]), []
    session = cegis.Session(inputs=NAMES, outputs=["y0"], minimize=False, **options)
    while (question := session.ask()) is not None:
        answer = verifier.check(question.programs, anchor=question.anchor, radius=question.radius)
        asked.append(session.tell(answer))
    cegis.assert_equivalent(target, str(session.result["y0"].program), inputs=NAMES)
    return asked


@pytest.mark.parametrize(("rule", "most"), [("hamming", 8), ("proximity", 30)])
@pytest.mark.parametrize(
    ("joint", "negated", "kind"),
    [(" & ", 0.5, "dnf"), (" & ", 1, "dnf"), (" | ", 0, "cnf"), (" | ", 0.5, "dl")],
)
def test_a_long_term_takes_few_queries(rule, most, joint, negated, kind):
    assert len(questions(long_term(joint, negated), rule=rule, program_class=kind)) <= most


@pytest.mark.parametrize("options", [{"policy": "one_anchor"}, {"anchor": 0}])
def test_the_anchor_can_be_kept_still(options):
    result = cegis.synthesize(
        long_term(" & ", 0.5), inputs=NAMES, rule="hamming", minimize=False, **options
    )
    assert result.status == "solved" and result.queries > 10


def test_the_radius_is_bisected_after_a_counterexample():
    asked = questions(" & ".join(NAMES[:20]), rule="proximity")
    first = next(index for index, round in enumerate(asked) if round.point is not None)
    cleared, found = asked[first - 1].question.radius, asked[first].point.bit_count()
    assert cleared + 1 < found and asked[first + 1].question.radius == (cleared + found) // 2


def test_a_lost_bet_costs_little_among_unused_inputs():
    used = NAMES[1::5]
    target = " ^ ".join(used)
    asked = questions(target, rule="hamming", program_class="cnf")
    plain = cegis.synthesize(target, rule="hamming", program_class="cnf", minimize=False)
    assert any(round.question.anchor for round in asked) and len(asked) <= plain.queries + 3


@pytest.mark.parametrize("stop", [4, 5, 9])
@pytest.mark.parametrize("rule", ["hamming", "proximity"])
def test_a_resumed_run_is_the_same_run(rule, stop, tmp_path):
    target, log = long_term(" & ", 0.8), tmp_path / "run.jsonl"
    options = {"inputs": NAMES, "rule": rule, "minimize": False}
    whole = cegis.synthesize(target, **options)
    cegis.synthesize(target, log=log, max_queries=stop, **options)
    assert cegis.synthesize(target, resume=log, **options).queries == whole.queries


@pytest.mark.parametrize("name", ["default", "one_anchor"])
def test_the_built_in_policies_conform(name):
    cegis.check_policy(name, inputs="ab")


@pytest.mark.parametrize("seed", range(6))
def test_a_target_of_two_terms_ends_the_bet(seed):
    rng = Random(seed)
    target = " | ".join(" & ".join("!" + x for x in rng.sample(NAMES[:12], 6)) for _ in range(2))
    asked = questions(target, rule="hamming")
    assert sum(bool(round.question.anchor) for round in asked) <= 4
