"""Random tables and models against a plain interpreter."""

from random import Random

import pytest

import cegis
from cegis.formats import emit, parse_spec
from tests.dmn.models import (
    POINTS,
    POLICIES,
    assert_valid,
    decision,
    literal,
    matching,
    model,
    random_rules,
    result,
    table_of,
)


def sound_rules(rng, policy, count):
    """Those of some random rules that keep the policy."""
    rules = []
    for rule in random_rules(rng, count):
        more = [*rules, rule]
        hit = (p for p in POINTS if matching(more, **p))
        if all(result(policy, more, **p) is not None for p in hit):
            rules = more
    return rules


def value(program, point, policy):
    found = program(point)
    return sorted(found) if policy == "COLLECT" else found


@pytest.mark.parametrize("policy", POLICIES)
def test_a_table_and_what_is_written_give_the_standards_results(policy):
    for seed in range(3):
        rules = sound_rules(Random(seed), policy, 7)
        text = model(decision("d", table_of(policy, rules)))
        spec = parse_spec(text, format="dmn")
        written = emit("dmn", spec, cegis.simplify(spec, timeout=5).programs)
        assert written.count("<rule") <= len(rules)
        assert written.split("<rule")[0] == text.split("<rule")[0]
        assert_valid(written)
        for program in (spec.stated["d"], parse_spec(written, format="dmn").stated["d"]):
            for point in POINTS:
                expected = result(policy, rules, **point)
                expected = sorted(expected) if policy == "COLLECT" else expected
                assert value(program, point, policy) == expected, (seed, point)


def chain(seed):
    rng = Random(seed)
    first = rng.choice(["FIRST", "UNIQUE", "ANY", "PRIORITY", "COLLECT SUM", "COLLECT COUNT"])
    upper, lower = random_rules(rng, 3), random_rules(rng, 5)
    text = model(
        decision("b", table_of("FIRST", lower, number="a"), "a"),
        decision("a", table_of(first, upper)),
        decision("c", literal("if b > 1 or n = null then a + b else not(n >= 2)"), "a", "b"),
    )
    return text, lambda point: result(first, upper, **point), lower


@pytest.mark.parametrize("seed", range(15))
def test_decisions_that_feed_each_other(seed):
    text, upper, lower = chain(seed)
    programs = parse_spec(text, format="dmn").stated
    for point in POINTS:
        a, n = upper(point), point["n"]
        b = result("FIRST", lower, a, point["s"])
        total = None if None in (a, b) else a + b
        c = total if n is None or (b or 0) > 1 else n < 2
        assert [programs[name](point) for name in "ab"] == [a, b], point
        assert programs["c"](point) in (c, str(c).lower(), str(c)), point


@pytest.mark.parametrize("seed", range(16))
def test_lint_reports_what_can_occur_and_fix_keeps_every_result(seed, tmp_path):
    text, upper, lower = chain(seed)
    (path := tmp_path / "m.dmn").write_text(text)
    findings = [f for f in cegis.lint(path).findings if f.decision == "b"]
    given = {(upper(point), point["s"]) for point in POINTS}
    speaks = [any("null" in rule[place] for rule in lower) for place in (0, 1)]
    gaps = {
        pair
        for pair in given
        if not matching(lower, *pair) and all(s or v is not None for s, v in zip(speaks, pair))  # noqa: B905
    }
    shown = [f.values for f in findings if f.kind == "gap"]
    assert bool(shown) == bool(gaps)
    assert {values["a"] for values in shown} <= {a for a, _ in gaps}
    deciding = {hits[0] + 1 for pair in given if (hits := matching(lower, *pair))}
    idle = set(range(1, len(lower) + 1)) - deciding
    if lower[-1][:2] == ("-", "-"):
        idle.discard(len(lower))  # the default is never reported
    assert {f.rules[0] for f in findings if f.kind == "unreachable"} == idle
    fixed = cegis.lint(path, fix=True)
    assert not [f for f in fixed.findings if f.kind in ("unreachable", "redundant")]
    before, after = (parse_spec(t, format="dmn").stated for t in (text, path.read_text()))
    assert all(before[name](point) == after[name](point) for name in "ab" for point in POINTS)


@pytest.mark.parametrize("policy", ["FIRST", "UNIQUE", "ANY"])
@pytest.mark.parametrize("seed", range(3))
def test_a_repair_keeps_the_policy_and_meets_the_spec(policy, seed, tmp_path):
    rng = Random(seed)
    right = sound_rules(rng, policy, 5)
    wrong = [*right[1:], *random_rules(rng, 1)] if seed % 2 else right[1:] or random_rules(rng, 1)
    for name, rules in (("right", right), ("wrong", wrong)):
        (tmp_path / f"{name}.dmn").write_text(model(decision("d", table_of(policy, rules))))
    repaired = cegis.repair(tmp_path / "right.dmn", tmp_path / "wrong.dmn", timeout=20)
    assert f'hitPolicy="{policy}"' in repaired.text
    assert_valid(repaired.text)
    program = parse_spec(repaired.text, format="dmn").stated["d"]
    assert all(program(point) == result(policy, right, **point) for point in POINTS)
