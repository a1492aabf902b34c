"""The loop over small fields, against brute force."""

import json
from functools import cache
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cegis
from cegis.solvers.choose import table_for
from tests.support import ROOT

HEADER = "inputs n: -2..2  k: {p, q, r}  b\n"
POINTS = list(product(range(-2, 3), "pqr", (False, True)))
OUTCOMES = ["x", "y", "z"]
RULES = ["smallest", "hamming", "l1", "proximity", "random"]


def tables(values):
    """Runs of one value, as real rules have; None is a don't-care."""
    runs = st.lists(st.tuples(st.sampled_from([*values, None]), st.integers(1, 9)), min_size=1)
    return runs.map(lambda pairs: ([v for v, count in pairs for _ in range(count)] * 30)[:30])


def spec_of(table, type="{x, y, z}"):
    rows = [
        f"example n={n}, k={k}, b={str(b).lower()} -> o={str(value).lower()}"
        for (n, k, b), value in zip(POINTS, table, strict=True)
        if value is not None
    ]
    return cegis.parse_spec(f"{HEADER}outputs o: {type}\nrequire true\n" + "\n".join(rows))


@cache
def boxes():
    spans = [range(low, high + 1) for low in range(-2, 3) for high in range(low, 3)]
    sides = product(spans, ["p", "q", "r", "pq", "pr", "qr", "pqr"], [{0}, {1}, {0, 1}])
    return [
        sum(
            1 << i
            for i, p in enumerate(POINTS)
            if all(x in s for x, s in zip(p, side, strict=True))
        )
        for side in sides
    ]


def fits(table, rules, form):
    """Whether some list of at most so many rules does: take pure boxes off in every order."""
    sets = {v: sum(1 << i for i, x in enumerate(table) if x == v) for v in set(table) - {None}}
    if form != "dl":
        wanted, other = (sets.get(v, 0) for v in (form == "dnf", form != "dnf"))
        left = {wanted}
        for _ in range(rules):
            left |= {s & ~box for s in left for box in boxes() if not box & other}
        return 0 in left
    left = {sum(sets.values())}
    for _ in range(rules):
        left |= {
            s & ~box
            for s in left
            for box in boxes()
            if sum(bool(s & box & x) for x in sets.values()) == 1
        }
    return any(sum(bool(s & x) for x in sets.values()) <= 1 for s in left)


@pytest.mark.parametrize("form", ["dl", "dnf", "cnf"])
@settings(max_examples=15)
@given(
    st.data(), st.sampled_from(RULES), st.booleans(), st.booleans(), st.sampled_from([None, 1, 2])
)
def test_verdicts_are_true(tmp_path_factory, form, data, rule, blind, on_diagram, max_size):
    table = data.draw(tables(OUTCOMES if form == "dl" else [False, True]))
    spec, log = (
        spec_of(table, "{x, y, z}" if form == "dl" else "bool"),
        tmp_path_factory.mktemp("run") / "log",
    )
    options = {"program_class": form, "rule": rule, "blind": blind, "max_size": max_size}
    with patch("cegis.core.knowledge.table_for", (lambda *_: None) if on_diagram else table_for):
        output = cegis.synthesize(spec, log=log, **options)["o"]
    if max_size is not None and not fits(table, max_size, form):
        assert output.status == "unrealizable"
        shown = {tuple(example.inputs.values()): example.value for example in output.witness}
        assert shown.items() <= dict(zip(POINTS, table, strict=True)).items()
        assert not fits([shown.get(point) for point in POINTS], max_size, form)
    else:
        assert all(
            value in (None, output.program(p)) for p, value in zip(POINTS, table, strict=True)
        )
        if output.minimal and 0 < output.size <= 3:
            assert not fits(table, output.size - 1, form)
    assert cegis.replay(log, spec).status == "verified"


@pytest.mark.parametrize("backend", ["table", "sat", "z3"])
@settings(max_examples=15)
@given(
    tables(OUTCOMES),
    st.sampled_from(RULES[:3]),
    st.sampled_from(POINTS),
    st.sampled_from([(), ("k",)]),
)
def test_answers_obey_the_rule_and_regions_are_true(backend, table, rule, anchor, fixed):
    verifier = cegis.Verifier(spec_of(table), rule=rule, backend=backend)
    answer = verifier.check("if n < 0 & k != q then y else x", anchor=anchor, fixed=fixed)

    def rank(point):
        apart = [a != b for a, b in zip(point, anchor, strict=True)]
        return {
            "smallest": 0,
            "hamming": sum(apart),
            "l1": abs(point[0] - anchor[0]) + sum(apart[1:]),
        }[rule], point

    looked_at = {
        p: v for p, v in zip(POINTS, table, strict=True) if v and (not fixed or p[1] == anchor[1])
    }
    wrong = [p for p, v in looked_at.items() if v != ("y" if p[0] < 0 and p[1] != "q" else "x")]
    if not wrong:
        assert answer.status in ("verified", "none_nearby" if fixed else "verified")
        return
    best = min(wrong, key=rank)
    assert (tuple(answer.inputs.values()), answer.expected["o"]) == (best, looked_at[best])
    assert rule == "smallest" or answer.distance == rank(best)[0]
    assert [p for p in POINTS if p in answer.region] == [
        p for p in looked_at if rank(p) < rank(best)
    ]
    assert answer.region.count() == sum(rank(p) < rank(best) for p in looked_at)


@pytest.mark.parametrize("bits", [8, 32])
def test_the_smallest_counterexample_lands_on_each_boundary(bits):
    def queries(fields, target):
        declared = " ".join(f"{name}: 0..{2**bits - 1}" for name in fields)
        result = cegis.synthesize(target, inputs=declared)
        assert str(result["y0"].program) == target
        return result.queries

    assert max(queries("a", "a >= 77"), queries("a", "a < 77"), queries("a", "a in 3..77")) <= 3
    assert queries("abc", "a in 3..77 & b in 20..21 & c in 100..203") <= 3 + 2


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("anchor", [None, "a=60000"])
def test_no_rule_makes_a_boundary_creep(rule, anchor):
    options = {"rule": rule, "anchor": anchor, "blind": True, "max_queries": 400}
    result = cegis.synthesize("a in 1234..20001", inputs="a: 0..65535", **options)
    assert str(result["y0"].program) == "a in 1234..20001"


def test_the_approval_policy():
    output = cegis.synthesize(ROOT / "specs" / "approval.cegis")["decision"]
    assert (output.size, output.minimal) == (2, True)
    assert " ".join(str(output.program).split()) == (
        "if role == admin then approve "
        "elif age >= 18 & amount < 10000 & src in 10.0.0.0/8 then review else deny"
    )


def test_a_free_threshold_is_round():
    spec = "inputs age: 0..120\noutputs ok\nexample age=0..43 -> ok=0\nexample age=58..120 -> ok=1"
    assert str(cegis.synthesize(spec)["ok"].program) in ("age >= 50", "age > 50")


def test_a_typed_run_resumes_and_its_json_holds_values(tmp_path):
    spec, log = ROOT / "specs" / "firewall.cegis", tmp_path / "log.jsonl"
    assert cegis.synthesize(spec, log=log, max_queries=5).status == "unknown"
    resumed = cegis.synthesize(spec, resume=log)
    assert resumed.outputs == cegis.synthesize(spec).outputs
    assert resumed.to_json()["inputs"] == ["src", "dst", "protocol", "port"]
    first = json.loads(log.read_text().splitlines()[2])["answer"]
    assert first["values"] == {"src": "0.0.0.0", "dst": "192.0.2.10", "protocol": "tcp", "port": 80}
    assert first["outputs"] == [{"name": "action", "expected": "permit", "actual": "deny"}]


def test_a_typed_session_by_hand():
    session = cegis.Session("age: 0..120", "fare: {child, full, senior}")
    while (question := session.ask()) is not None:
        fares = ["child"] * 16 + ["full"] * 49 + ["senior"] * 56
        wrong = [age for age in range(121) if question.programs["fare"]({"age": age}) != fares[age]]
        session.tell(
            question.counterexample({"age": wrong[0]}, fares[wrong[0]])
            if wrong
            else cegis.Verified()
        )
    assert (session.result["fare"].size, session.result.queries) == (2, 3)


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ("outputs o: {x, y, z}\nrequire n < 0 -> o != x\nrequire b -> o != y", "solved"),
        ("outputs o: {x, y, z} c\nrequire c -> o == y\nrequire n > 0 -> c", "solved"),
        ("outputs o: 0..1000\nrequire o == n + 500", "solved"),
        ("outputs o: {x, y, z}\nrequire n < 1 -> o == x\nrequire n > -1 -> o == y", "unrealizable"),
        ("outputs o: {x, y} c\nrequire c <-> o == x\nrequire b -> c & o == y", "unrealizable"),
    ],
)
def test_outputs_with_some_freedom_claim_no_minimum(tmp_path, lines, status):
    result = cegis.synthesize(HEADER + lines, log=tmp_path / "log")
    assert (result.status, result["o"].minimal) == (status, False)
    assert cegis.replay(tmp_path / "log", HEADER + lines)
    assert status != "solved" or cegis.Verifier(HEADER + lines, backend="z3").check(result)


def test_a_price_is_an_outcome_like_any_other():
    spec = "inputs kg: 0.0..30.0\noutputs price: 0.00..99.99\n"
    spec += "require price == (if kg <= 2 then 4.99 else 12.50)"
    output = cegis.synthesize(spec)["price"]
    assert (output.size, output.minimal, output.program({"kg": 2.1})) == (1, True, 12.5)


def test_a_counterfactual_keeps_fixed_fields_and_assumptions():
    loan = cegis.Verifier(
        "age >= 30 | income > 50.5", inputs="age: 0..120 income: 0.0..200.0", rule="l1"
    )
    start = {"age": 28, "income": 40}
    assert dict(loan.contrast(start).inputs) == {"age": 30, "income": 40}
    nearest = loan.contrast(start, fixed=["age"])
    assert (dict(nearest.inputs), nearest.distance) == ({"age": 28, "income": 50.6}, 10.6)
    capped = cegis.Verifier(loan.spec, assume="income < 50")
    assert capped.contrast(start, fixed=["age"]) == cegis.NoneNearby()


def test_the_stored_typed_samples_of_version_1(tmp_path):
    names = "typed-spec-v1.cegis", "typed-log-v1.jsonl", "typed-result-v1.json"
    spec, log, result = (ROOT / "tests" / "stored" / name for name in names)
    assert cegis.replay(log, spec) and cegis.Verifier(spec).check(result)
    assert cegis.synthesize(spec, examples=2, pairs=True, resume=log, log=tmp_path / "log")
