"""`diff` and `cases` on what is no table: fitted trees, specs with examples, and functions."""

from itertools import product

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import cegis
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
