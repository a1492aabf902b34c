"""Each rule on each back end: the answer obeys the rule, and what it certifies is true."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cegis
from cegis.core.rules.builtin import Smallest
from cegis.core.rules.registry import get_rule
from cegis.core.rules.rule import Query, certified_region
from cegis.core.rules.search import best_point, descend
from cegis.logic.counting import count_if_easy
from cegis.solvers.choose import engine_for
from tests.core.brute_force import any_table, mismatches, spec_of
from tests.support import points_of

INPUTS = tuple("abcd")
WEIGHTS = {"a": 3, "c": 0}
RULES = {
    "smallest": get_rule("smallest"),
    "hamming": cegis.Hamming(),
    "hamming-random": cegis.Hamming(ties="random"),
    "weighted": cegis.Hamming(weights=WEIGHTS),
    "proximity": cegis.Proximity(),
    "proximity-smallest": cegis.Proximity(ties="smallest"),
    "random": get_rule("random"),
    "any": get_rule("any"),
}
candidates = st.sampled_from(["false", "true", "a & !b | c", "(a | d) & (!b | c)", "a ^ b ^ d"])
radii = st.one_of(st.none(), st.integers(0, 4))


def legal_points(name, wrong, anchor, radius):
    costs = [3, 1, 0, 1] if name == "weighted" else [1] * 4
    far = {p: sum(c for i, c in enumerate(costs) if (p ^ anchor) >> (3 - i) & 1) for p in wrong}
    if RULES[name].uses_anchor and radius is not None:
        wrong = [p for p in wrong if far[p] <= radius]
    if name.startswith(("hamming", "weighted")):
        wrong = [p for p in wrong if far[p] == min(far.values())]
    is_determined = name in ("smallest", "hamming", "weighted", "proximity-smallest")
    return wrong[:1] if is_determined else wrong


@pytest.mark.parametrize("backend", ["table", "sat", "z3"])
@pytest.mark.parametrize("name", RULES)
@given(any_table(4), candidates, st.integers(0, 15), radii)
def test_the_answer_obeys_the_rule(backend, name, table, text, anchor, radius):
    rule, program = RULES[name], cegis.parse_program(text, INPUTS)
    wrong = mismatches(table, program)
    answer = cegis.Verifier(spec_of(table), rule=rule, backend=backend).check(
        program, anchor=anchor, radius=radius
    )
    legal, point = legal_points(name, wrong, anchor, radius), None
    if legal:
        point = int(answer.point, 2)
        assert point in legal
        assert (answer.expected["y"], answer.actual["y"]) == (table[point], 1 - table[point])
    else:
        cared = [p for p, value in enumerate(table) if value is not None]
        unseen = rule.uses_anchor and any(
            not legal_points(name, [p], anchor, radius) for p in cared
        )
        assert answer == (cegis.NoneNearby() if unseen else cegis.Verified())
    region = certified_region(rule, Query(INPUTS, anchor, radius), point)
    assert points_of(region, INPUTS).isdisjoint(wrong)
    assert count_if_easy(region, 4) in (None, len(points_of(region, INPUTS)))


@pytest.mark.parametrize("name", ["smallest", "hamming", "weighted", "proximity-smallest"])
@given(any_table(4), st.integers(0, 15))
def test_fast_searches_equal_the_general_one(name, table, anchor):
    among, query = spec_of(table).requires(True), Query(INPUTS, anchor)
    engine, rule = engine_for(INPUTS, backend="sat"), RULES[name]
    fast = best_point(rule, query, engine, among, Random(0)).point
    assert fast == descend(rule, query, engine, among, Random(0))[0]


@pytest.mark.parametrize("backend", ["table", "sat", "z3"])
def test_known_answers(backend):
    target = "a & !b & !c & !d | b & c & d"
    verifier = cegis.Verifier(target, rule="hamming", backend=backend)
    assert verifier.check("false", anchor="0000").point == "1000"
    assert verifier.check("false", anchor="0110").point == "0111"
    assert verifier.check("false", rule="smallest").point == "0111"
    assert cegis.Verifier("a ^ b ^ c", rule="hamming", backend=backend).check(False).point == "001"
    holes = cegis.Verifier("(a | !a) & b", rule="any", backend=backend).check("false")
    assert list(holes.inputs) == ["a", "b"]
    assert holes.inputs["b"]


def test_a_subclass_does_not_inherit_a_shortcut():
    class Largest(Smallest):
        def better(self, query, point):
            return ~query.below(point + 1)

    wide = [f"x{index}" for index in range(40)]
    answer = cegis.Verifier("x3 & !x7", inputs=wide, rule=Largest()).check("false")
    assert answer.point == "1" * 7 + "0" + "1" * 32


@pytest.mark.parametrize("name", ["hamming", "weighted", "proximity-smallest", "any"])
def test_built_in_rules_conform(name):
    cegis.check_rule(RULES[name], inputs=["a", "b", "c"])


@pytest.mark.parametrize(
    ("method", "region", "complaint"),
    [
        ("better", lambda _, query, point: query.below(point + 1), "better than itself"),
        ("better", lambda _, q, p: q.below(p) & ~q.below(max(0, p - 1)), "not transitive"),
        ("admits", lambda _, query: cegis.var("a"), "does not admit"),
    ],
)
def test_conformance_finds_faults(method, region, complaint):
    with pytest.raises(AssertionError, match=complaint):
        cegis.check_rule(type("Faulty", (cegis.Rule,), {method: region})())


@pytest.mark.parametrize(
    ("better", "complaint"),
    [
        (lambda *_: cegis.TRUE, "cycle"),
        (lambda *_: True, "must return a Formula"),
        (lambda *_: cegis.var("nobody"), "'nobody' is not an input"),
        (lambda *_: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_faulty_rule_is_named(better, complaint):
    with pytest.raises(cegis.InputError, match=complaint):
        cegis.Verifier("a | b", rule=type("Faulty", (cegis.Rule,), {"better": better})).check("0")


def test_a_weight_for_no_input_is_refused():
    with pytest.raises(cegis.InputError, match="'alpah'"):
        cegis.Verifier("alpha | b", rule=cegis.Hamming(weights={"alpah": 2})).check("0")
