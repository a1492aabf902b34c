"""Tables that are nearly alike, or nearly mean something else, each with its known answer."""

import pytest

import cegis
from tests.dmn.models import decision, literal, model, one_table, table
from tests.support import run_cegis
from tests.tables.helpers import saved


def diff_of(folder, old, new, ending="csv"):
    return cegis.diff(saved(folder, old, f"old.{ending}"), saved(folder, new, f"new.{ending}"))


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("A B F", "A B N", 3),
        ("A B on", "A B positive", 3),
        ("5 7 0", '5 7 """off"""', 3),
        ("yes no no", "yes no maybe", 3),
        ("0 1 2", "0 1 2.0", 0),
        ("Permit Deny Log", "permit deny log", 0),
    ],
)
def test_outcomes_are_the_same_only_if_they_spell_one_value(tmp_path, old, new, changed):
    rules = "n: 0..8,grade / <3,{} / <6,{} / any,{}"
    result = diff_of(tmp_path, rules.format(*old.split()), rules.format(*new.split()))
    assert result.count == changed


def test_two_new_outcomes_are_not_both_an_old_one(tmp_path):
    rules = "n: 0..8,y / <3,yes / <6,no / <7,{} / any,{}"
    result = diff_of(tmp_path, rules.format("no", "yes"), rules.format("off", "maybe"))
    assert 6 in [change.values["n"] for change in result.changes]


@pytest.mark.parametrize("first", ["10.1.1.0/24", '"10.1.1.0/24, 10.1.3.0/25"'])
def test_no_exception_lies_within_another(tmp_path, first):
    rules = f"src,action / {first},deny / 10.1.1.0/25,deny / 10.1.3.0/24,deny / 10.0.0.0/8,{{}}"
    rules += " / any,drop"
    (change,) = diff_of(tmp_path, rules.format("permit"), rules.format("deny")).changes
    assert change.count == 2**24 - 512
    assert (change.when.count("/24"), change.when.count("/25")) == (2, 0)


@pytest.mark.parametrize(
    ("cell", "addresses"),
    [
        ("0.0.0.0/255.255.255.255", 1),
        ("0.0.0.0 mask 255.255.255.255", 1),
        ("0.0.0.0 255.255.255.255", 2**32),
        ("0.0.0.0/0.0.0.0", 2**32),
        ("10.0.0.1 255.255.255.255", 1),
    ],
)
def test_a_mask_of_all_ones(tmp_path, cell, addresses):
    rules = f"src,action / {cell},{{}} / any,deny"
    assert diff_of(tmp_path, rules.format("permit"), rules.format("deny")).count == addresses


@pytest.mark.parametrize("cell", ["<>5", "!5", "not 5", "except 5", "!=5", "NOT (5)"])
def test_null_passes_a_negation_in_any_spelling(tmp_path, cell):
    rules = "n: 0..9?,y / {},a / any,b"
    assert diff_of(tmp_path, rules.format(cell), "n: 0..9?,y / 5,b / any,a").status == "same"


def test_null_after_a_negation_is_refused(tmp_path):
    done = run_cegis("lint", saved(tmp_path, 'n: 0..9?,y / "not(5), null",a / any,b'))
    assert (done.returncode, "null may pass or not" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("n,,action,log / <5,,permit,yes / <9,,permit,no / any,,deny,no", "action"),
        ("n,action (out),log (out) / <5,permit,yes / <9,permit,no / any,deny,no", "action"),
        ("n,action / <5,drop / <9,deny / any,permit", "action=permit"),
    ],
)
def test_fix_loses_no_outcome_that_is_not_the_target(tmp_path, text, target):
    path = saved(tmp_path, text)
    before = path.read_bytes()
    done = run_cegis("lint", path, "--fix", "--target", target)
    assert (done.returncode, "--fix would lose" in done.stderr, path.read_bytes()) == (
        2,
        True,
        before,
    )


def test_fix_takes_a_target_that_is_the_only_outcome(tmp_path):
    path = saved(tmp_path, "n,,y,comment / <5,,a,old / <9,,a,new / any,,b,rest")
    assert run_cegis("lint", path, "--fix", "--target", "y").returncode == 0
    assert "old" not in path.read_text()


@pytest.mark.parametrize("targets", [["y", "Y"], ["y=1", "y=yes"]])
def test_a_target_that_is_named_twice_is_one_output(tmp_path, targets):
    path = saved(tmp_path, "a,b,y / 1,2,yes / 2,3,no / 5,1,yes")
    assert len(cegis.read_spec(path, target=targets).outputs) == 1


def test_the_number_of_a_table_holds_for_both_pages(tmp_path):
    def page(name, *limits):
        tables = (f"| n | y |\n|---|---|\n| <{limit} | a |\n| any | b |\n" for limit in limits)
        return saved(tmp_path, "\nText\n\n".join(tables), name)

    old = page("old.md", 5, 7)
    assert run_cegis("verify", old, page("new.md", 7, 9), "--sheet", "2").returncode == 1
    assert run_cegis("verify", old, page("new.md", 1, 7), "--sheet", "2").returncode == 0
    assert run_cegis("verify", old, page("new.md", 7), "--sheet", "2").returncode == 0


def test_an_output_of_a_rule_does_not_see_the_one_before_it(tmp_path):
    outputs = ['<output name="state"/>', '<output name="was"/>']
    step = decision("t", table("FIRST", ["n"], [("-", '"closed"', "state")], outputs=outputs))

    def ending_in(text):
        return model(step, decision("last", literal(text), "t")).replace(
            "<decision ", '<inputData name="state"/><decision ', 1
        )

    tested = ending_in('t.was = "closed"')
    assert diff_of(tmp_path, tested, ending_in('state = "closed"'), "dmn").status == "same"
    assert diff_of(tmp_path, tested, ending_in("true"), "dmn").status == "different"


def test_the_keys_of_a_context_have_no_order(tmp_path):
    old, new = (one_table("FIRST", ["n"], [(">1", c)]) for c in ("{a: 1, b: 2}", "{b: 2, a: 1}"))
    assert diff_of(tmp_path, old, new, "dmn").status == "same"


def test_a_sum_that_overflows_stays_an_expression(tmp_path):
    huge = model(decision("d", literal("sum(9 * 10 ** 200, 9 * 10 ** 200)")))
    assert diff_of(tmp_path, huge, huge, "dmn").status == "same"
