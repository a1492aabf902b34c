"""`diff` and `cases` on what is no table: fitted trees, specs with examples, and functions."""

import runpy
import sys
from itertools import product

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import cegis
from cegis.jobs.cases.writing import pytest_of
from tests.support import ROOT

GRID = np.array(list(product(range(12), repeat=2)))


def tree(depth):
    labels = np.where(GRID[:, 0] + 2 * GRID[:, 1] > 14, "high", "low")
    return DecisionTreeClassifier(max_depth=depth, random_state=0).fit(GRID, labels)


def test_two_trees_differ_where_their_predictions_do():
    old, new = tree(2), tree(5)
    differing = (old.predict(GRID) != new.predict(GRID)).sum()
    assert cegis.diff(old, new, inputs="x0: 0..11 x1: 0..11").count == differing
    for change in cegis.diff(old, new).changes:
        row = [list(change.values.values())]
        assert [change.before["y0"], change.after["y0"]] == [*old.predict(row), *new.predict(row)]


@pytest.mark.parametrize("header", ["x0: 0..11,x1: 0..11", "x0,x1"])
def test_a_tree_against_a_table(tmp_path, header):
    (path := tmp_path / "t.csv").write_text(f"{header},y\n>=3,>=5,high\nany,any,low\n")
    model = tree(3)
    result = cegis.diff(model, path)
    for change in result.changes:
        x0, x1 = change.values.values()
        assert change.before == {"y": model.predict([[x0, x1]])[0]} != change.after
        assert change.after == {"y": "high" if x0 >= 3 and x1 >= 5 else "low"}
    by_table = np.where((GRID[:, 0] >= 3) & (GRID[:, 1] >= 5), "high", "low")
    assert result.changes
    assert result.count == ((by_table != model.predict(GRID)).sum() if ":" in header else None)


def test_cases_of_a_tree_are_its_predictions():
    model = tree(4)
    cases = cegis.cases(model).cases
    rows = [list(case.values.values()) for case in cases]
    assert [case.expected["y0"] for case in cases] == list(model.predict(rows))
    assert len(set(model.apply(rows))) == model.get_n_leaves()


def test_examples_that_agree_leave_a_spec_its_rules():
    text = (ROOT / "specs/firewall.cegis").read_text()
    assert {case.rule for case in cegis.cases(text).cases} == {1, 2, 3, 4, 5, 6}
    with pytest.raises(cegis.InputError, match=r"no value of action .* src=10\.20\.3\.4"):
        cegis.cases(text.replace("-> action=log", "-> action=deny"))


SOURCE = """\
import enum
from dataclasses import dataclass
class Tier(enum.Enum):
    BASIC = 1
    GOLD = 2
@dataclass
class Order:
    total: int
    tier: Tier
def price(order: Order, /, coupon: int | None):
    if order.total < 0:
        raise ValueError
    if coupon is None:
        return (Tier.BASIC, {"due": order.total})
    if order.tier is Tier.GOLD and order.total >= 100:
        return order.total * 0.5
    return Tier.GOLD if coupon > 7 else [0]
def band(score: int, late: bool):
    if score >= 50 and not late:
        return "pass"
    return "fail"
"""


def test_a_change_names_the_lines_of_functions(tmp_path):
    (tmp_path / "a.py").write_text(SOURCE)
    (tmp_path / "b.py").write_text("\n" + SOURCE.replace(">= 50", ">= 45"))
    (change,) = cegis.diff(f"{tmp_path}/a.py:band", f"{tmp_path}/b.py:band").changes
    assert (change.when, change.count) == ("score in 45..49 & !late", 5)
    assert change.rules == change.lines == {"before": 21, "after": 21}
    (tmp_path / "t.csv").write_text("score,late,,band\n>=50,any,,pass\nany,any,,fail\n")
    (change,) = cegis.diff(f"{tmp_path}/a.py:band", tmp_path / "t.csv").changes
    assert (change.rules, change.count) == ({"before": 21, "after": 1}, None)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("", ""),
        ("< 0", "< 1"),
        (">= 100", "> 100"),
        ("> 7", "> 6"),
        ("order.tier is Tier.GOLD and", ""),
    ],
)
def test_the_tests_of_a_function_pass_on_it_and_on_no_slip(tmp_path, monkeypatch, right, wrong):
    monkeypatch.setattr("sys.path", [*sys.path])
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    (tmp_path / "prices.py").write_text(SOURCE)
    result = cegis.cases(f"{tmp_path}/prices.py:price")
    (tmp_path / "t.py").write_text(pytest_of(result, f"{tmp_path}/prices.py:price", tmp_path))
    (tmp_path / "prices.py").write_text(SOURCE.replace(right, wrong))
    tests = runpy.run_path(tmp_path / "t.py")
    del sys.modules["prices"]
    failures = 0
    for case in tests["CASES"]:
        try:
            tests["test_outcome"](*case.values)
        except (AssertionError, ValueError):
            failures += 1
    assert bool(failures) == bool(right) and {case.rule for case in result.cases} == {
        12,
        14,
        16,
        17,
    }
