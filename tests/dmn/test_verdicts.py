"""What `verify`, `diff` and `lint` may and may not say of DMN files."""

import pytest

import cegis
from cegis.formats import parse_spec
from tests.dmn.models import decision, literal, model, one_table, run, table

SCORE = ["score: integer"]
REVIEWED = one_table("FIRST", SCORE, [(">=600", '"yes"'), ("<600", '"no"'), ("-", '"review"')])
APPROVED = one_table("FIRST", SCORE, [("<600", '"no"'), ("-", '"yes"')])
AGES = decision("t", table("UNIQUE", ["age: number"], [(">=18", '"adult"'), ("<18", '"minor"')]))
LOOP = "for i in 1..{} return t"


def with_final(text):
    return model(AGES, decision("final", literal(text), "t"))


def giving(outcome):
    return one_table("FIRST", ["total: number"], [(">100", outcome), ("-", "0")])


def specs(*texts):
    return [parse_spec(text, format="dmn") for text in texts]


def verdict(old, new):
    spec, candidate = specs(old, new)
    return cegis.Verifier(spec).check(candidate).status


def test_tables_that_differ_only_on_null(tmp_path):
    code, record = run(tmp_path, "verify", REVIEWED, APPROVED)
    assert (code, record["values"]) == (1, {"score": None})
    code, record = run(tmp_path, "diff", REVIEWED, APPROVED)
    assert [change["values"] for change in record["changes"]] == [{"score": None}]


def test_a_difference_on_null_comes_after_any_other(tmp_path):
    inputs = ["a: number", "b: number"]
    old = one_table("FIRST", inputs, [("<5", "null", "1"), (">9", ">9", "1"), ("-", "-", "0")])
    new = one_table("FIRST", inputs, [("-", "-", "0")])
    assert None not in run(tmp_path, "verify", old, new)[1]["values"].values()
    assert None not in cegis.Verifier(*specs(old)).check("0").inputs.values()


def test_a_candidate_may_not_rule_out_what_the_spec_allows(tmp_path):
    rules = [('"a"', "1"), ("-", "2")]
    narrow = one_table("FIRST", ["x"], rules, values={"x": '"a", "b"'})
    wide = one_table("FIRST", ["x"], rules)
    assert verdict(narrow, wide) == "verified"
    assert run(tmp_path, "verify", wide, narrow)[0] == 1
    assert cegis.diff(*specs(narrow, wide)).status == "different"


@pytest.mark.parametrize(
    ("one", "other"),
    [('date("2024-01-01")', '"2024-01-01"'), ("1", "true"), ("1", '"1"'), ('"Gold"', '"gold"')],
)
def test_outcomes_of_two_types_differ(one, other):
    assert verdict(giving(one), giving(other)) == "counterexample"
    assert cegis.diff(*specs(giving(one), giving(other))).status == "different"


@pytest.mark.parametrize(
    ("other", "status", "changes"),
    [
        ("0.90*total", "verified", "same"),
        ("total * 0.8", "counterexample", "different"),
        ("rate * 0.9", "counterexample", "different"),
        ("total - total / 10", "unknown", "unknown"),
    ],
)
def test_computed_outcomes(other, status, changes):
    old, new = specs(giving("total * 0.9"), giving(other))
    assert cegis.Verifier(old).check(new).status == status
    assert cegis.diff(old, new).status == changes
    listed = next(cegis.Verifier(old).counterexamples(new), cegis.Verified())
    assert listed.status == status


def test_every_decision_is_compared(tmp_path):
    old, new = with_final('t = "adult"'), with_final('t != "adult"')
    assert run(tmp_path, "verify", old, new)[0] == 1
    assert len(cegis.diff(*sorted(tmp_path.glob("*.dmn"))).changes) == 3
    code, record = run(tmp_path, "verify", old, with_final("if age >= 18 then true else false"))
    assert (code, record.get("scope")) == (0, None)


def test_a_decision_that_is_not_read_is_named(tmp_path):
    old, new = with_final(LOOP.format(2)), with_final(LOOP.format(3))
    code, record = run(tmp_path, "verify", old, old)
    assert code == 0 and "'final'" in record["scope"]
    code, record = run(tmp_path, "verify", old, new)
    assert code == 3 and "'final'" in record["reason"]
    paths = sorted(tmp_path.glob("*.dmn"))
    assert cegis.diff(*paths).status == "unknown"
    assert "'final' differs" in cegis.Verifier(paths[0]).check(paths[1]).reason
    assert verdict(old, new.replace("&lt;18", "&lt;17")) == "counterexample"


def test_a_table_inside_a_context_is_not_the_whole_decision(tmp_path):
    outputs = ['<output name="a"/>', '<output name="b"/>']
    inner = table("FIRST", ["x"], [(">1", "1", "2")], outputs=outputs)

    def around(result):
        first = f'<contextEntry><variable name="t"/>{inner}</contextEntry>'
        last = f"<contextEntry>{literal(result)}</contextEntry>"
        return model(decision("d", f"<context>{first}{last}</context>"))

    old, new = around("{a: t.a, b: t.b, c: 1}"), around("{a: t.a, b: t.b, c: 2}")
    assert verdict(old, new) == "counterexample"
    code, record = run(tmp_path, "verify", old, new, flags=["--decision", "d"])
    assert code == 0 and "alone" in record["scope"]


def test_a_decision_may_have_the_name_of_its_input():
    (spec,) = specs(one_table("FIRST", ["y"], [(">1", "5"), ("-", "6")]))
    program = cegis.simplify(spec).programs["y"]
    assert [program({"y": y}) for y in (2, 1, None)] == [5, 6, 6]


def test_only_rule_order_cares_for_the_order_of_rules():
    rules = [(">1", '"a"'), (">2", '"b"')]
    for policy, status in (("COLLECT", "verified"), ("RULE ORDER", "counterexample")):
        old, new = (one_table(policy, ["x"], own) for own in (rules, rules[::-1]))
        assert verdict(old, new) == status


def test_fields_that_depend_on_each_other_say_so(tmp_path):
    inputs = ["speed", "speed - limit"]
    old = one_table("UNIQUE", inputs, [("<5", ">0", "1"), (">=5", "-", "2")])
    code, record = run(tmp_path, "verify", old, old.replace(">1<", ">3<"))
    assert code == 1 and "depend on each other" in record["doubt"]
    (gap,) = cegis.lint(tmp_path / "0.dmn").findings
    assert "may be impossible" in gap.message


def findings(folder, text, **options):
    (path := folder / "m.dmn").write_text(text)
    return [(f.kind, f.rules, f.values) for f in cegis.lint(path, **options).findings]


@pytest.mark.parametrize(
    ("policy", "column", "rules", "expected"),
    [
        ("UNIQUE", "x", ["<5", ">=5"], []),
        ("UNIQUE", "x", ["null", "<600", ">600"], [("gap", (), {"x": 600})]),
        ("UNIQUE", "x", ["not(null)"], [("gap", (), {"x": None})]),
        ("UNIQUE", "x", ["<=5", ">=5"], [("conflict", (1, 2), {"x": 5})]),
        ("ANY", "x", ["<=5", ">=5"], []),
        ("UNIQUE", "a.b - c", ["<5", ">5"], [("gap", (), {"a.b - c": 5})]),
        ("COLLECT", "x", ["5", "[1..9]", "5"], [("duplicate", (1, 3), {"x": 5})]),
        ("COLLECT SUM", "x", ["5", "(7..7)"], [("unreachable", (2,), None)]),
        (
            "FIRST",
            "x",
            ['[time("08:00:00")..time("18:00:00")]', '@"09:00:00"', "-"],
            [("unreachable", (2,), {"x": "09:00:00"})],
        ),
        (
            "UNIQUE",
            "x: dayTimeDuration",
            ['< duration("PT36H")', '> duration("P1DT12H")'],
            [("gap", (), {"x": "P1DT12H"})],
        ),
    ],
)
def test_faults_under_each_policy(policy, column, rules, expected, tmp_path):
    text = one_table(policy, [column], [(rule, "1") for rule in rules])
    assert findings(tmp_path, text, skip=["redundant"]) == expected


def test_a_gap_counts_only_if_the_decisions_before_it_reach_it(tmp_path):
    def priced(*rules):
        return model(AGES, decision("p", table("UNIQUE", ["t", "age"], rules), "t"))

    whole = [('"adult"', ">=18", "9"), ('"minor"', "<18", "5")]
    assert findings(tmp_path, priced(*whole)) == []
    assert findings(tmp_path, priced(whole[0])) == [("gap", (), {"t": "minor", "age": 0})]
    starved = priced(*whole, ('"minor"', ">65", "0"))
    assert findings(tmp_path, starved) == [("unreachable", (3,), None)]


def test_a_table_that_is_not_read_leaves_lint_undecided(tmp_path):
    odd = decision("odd", table("FIRST", ["x"], [("< limit", "1")]))
    code, record = run(tmp_path, "lint", model(AGES, odd))
    assert code == 3 and record["incomplete"] == ["the table 'odd' is not read"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (model(decision("a", literal("b"), "b"), decision("b", literal("a"), "a")), "each other"),
        (model(decision("a", literal("(" * 5000 + "1"))), "not read"),
        (model(decision("a", literal("-" * 5000 + "x"))), "nested too deeply"),
        (
            one_table(
                "COLLECT",
                [f"x{i}" for i in range(14)],
                [(*"-" * i, "1", *"-" * (13 - i), str(i)) for i in range(14)],
            ),
            "4,096",
        ),
        (
            APPROVED.replace("<inputExpression", '<inputExpression expressionLanguage="juel"'),
            "juel",
        ),
        (one_table("FIRST", ["x: string"], [("5", "1")]), "'5' is no string"),
        (one_table("FIRST", ["x"], [('time("08:00:00.5")', "1")]), "whole seconds"),
    ],
    ids=range(7),
)
def test_refusals(text, message):
    with pytest.raises(cegis.InputError, match=message):
        parse_spec(text, format="dmn")
