"""Fitted models, against their own `predict` on every point of a grid."""

from importlib import import_module
from itertools import product

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import cegis
from cegis.runtime.budget import Stopped
from tests.support import run_tool

GRID = np.array(list(product(range(9), np.arange(6) / 10, range(5))))
INPUTS = "a: 0..8 b: 0.0..0.5 c: 0..4"
MODELS = {
    "sklearn.tree:DecisionTreeClassifier": {"random_state": 0},
    "sklearn.ensemble:RandomForestClassifier": {"n_estimators": 6, "random_state": 0},
    "sklearn.ensemble:ExtraTreesClassifier": {"n_estimators": 5, "max_depth": 3, "random_state": 0},
    "sklearn.ensemble:GradientBoostingClassifier": {"n_estimators": 6, "learning_rate": 0.5},
    "sklearn.ensemble:HistGradientBoostingClassifier": {"max_iter": 6, "min_samples_leaf": 5},
    "xgboost:XGBClassifier": {"n_estimators": 6, "max_depth": 3, "n_jobs": 1},
    "lightgbm:LGBMClassifier": {
        "n_estimators": 8,
        "verbose": -1,
        "min_child_samples": 5,
        "n_jobs": 1,
    },
}


def fitted(name, classes):
    module, _, kind = name.partition(":")
    pytest.importorskip(module)
    rng = np.random.default_rng(classes)
    rows = GRID[rng.integers(len(GRID), size=120)]
    noisy = rows @ [0.1, 2, -0.2] + rng.normal(0, 0.2, len(rows))
    labels = np.digitize(noisy, np.quantile(noisy, np.arange(1, classes) / classes))
    return getattr(import_module(module), kind)(**MODELS[name]).fit(rows, labels), rng


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", MODELS)
def test_on_a_grid_the_answer_is_the_nearest_that_the_model_predicts_otherwise(name, classes):
    model, rng = fitted(name, classes)
    verifier, labels = cegis.Verifier(model, inputs=INPUTS), model.predict(GRID)
    for turn, index in enumerate(rng.integers(len(GRID), size=8)):
        row, options = GRID[index], {"weights": {"b": 7.5}}
        is_wanted = labels != labels[index]
        if turn % 2:
            options |= {"to": turn % classes, "fixed": ["c"], "within": {"a": (2, 6)}}
            is_wanted = (
                (labels == turn % classes) & (GRID[:, 2] == row[2]) & (abs(GRID[:, 0] - 4) <= 2)
            )
        found = verifier.contrast(row, **options)
        distances = (abs(GRID - row) @ [1, 7.5, 1])[is_wanted]
        assert getattr(found, "distance", np.inf) == pytest.approx(distances.min(initial=np.inf))
        if is_wanted.any():
            assert model.predict([list(found.inputs.values())])[0] == found.expected["y0"]
    reason = verifier.reason(row)
    is_held = np.all([GRID[:, "abc".index(name)] == v for name, v in reason.items()], axis=0)
    assert (labels[is_held] == labels[index]).all()


@pytest.mark.parametrize("name", MODELS)
def test_with_floats_it_flips_the_model_and_one_step_back_does_not(name):
    model, rng = fitted(name, 2)
    verifier = cegis.Verifier(model)
    kind = np.float64 if "Hist" in name or "LGBM" in name else np.float32
    for row in GRID[rng.integers(len(GRID), size=5)] + 0.01:
        nearest = np.array(list(verifier.contrast(row).inputs.values()))
        assert model.predict([nearest])[0] != model.predict([row])[0]
        for field in np.flatnonzero(nearest != row):
            back = nearest.copy()
            back[field] = np.nextafter(kind(nearest[field]), kind(row[field]))
            assert model.predict([back])[0] == model.predict([row])[0]


def test_a_tree_is_a_spec_whose_code_and_table_agree_with_it_at_every_threshold(tmp_path):
    model, _ = fitted("sklearn.tree:DecisionTreeClassifier", 3)
    result, spec = cegis.simplify(model, timeout=5), cegis.Verifier(model).spec
    (tmp_path / "rules.csv").write_text(cegis.emit("csv", spec, result.programs))
    assert cegis.Verifier(model).check(tmp_path / "rules.csv")
    rows = []
    for field, threshold in zip(model.tree_.feature, model.tree_.threshold, strict=True):
        for row, step in product(GRID[::23], (-1e-7, -1e-12, 0, 1e-12, 1e-7)):
            rows.append([threshold + step if i == field else v for i, v in enumerate(row.tolist())])
    code = {}
    exec(cegis.emit("python", spec, result.programs), code)
    assert [code["y0"](*row) for row in rows] == model.predict(rows).tolist()
    calls = "".join('printf("%d", cegis_y0({}, {}, {}));'.format(*map(float, r)) for r in rows[::7])
    main = f"#include <stdio.h>\nint main() {{ {calls} }}"
    (tmp_path / "main.c").write_text(cegis.emit("c", spec, result.programs) + main)
    run_tool("cc", "main.c", "-o", "main", cwd=tmp_path)
    printed = run_tool("./main", cwd=tmp_path).stdout
    assert list(map(int, printed)) == model.predict(rows[::7]).tolist()


def test_rows_and_names_of_pandas():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(GRID, columns=["age", "rate", "debt"])
    model = RandomForestClassifier(5, random_state=0).fit(
        frame, np.where(frame.age > 4, "yes", "no")
    )
    verifier = cegis.Verifier(model, inputs="age: 0..8")
    for row in (frame.iloc[3], frame.iloc[[3]], frame.values[3], dict(frame.iloc[3])):
        found = verifier.contrast(row, to="yes")
        assert found.inputs == {"age": 5, "rate": 0.0, "debt": 3.0}


def test_at_a_deadline_it_gives_the_best_so_far_with_a_bound(monkeypatch):
    def out_of_time(*args):
        raise Stopped("time limit reached")

    model, _ = fitted("sklearn.ensemble:GradientBoostingClassifier", 2)
    exact = [cegis.Verifier(model).contrast(row) for row in GRID[::25]]
    monkeypatch.setattr("cegis.oracles.contrast.milp.LeafProgram.solve", out_of_time)
    monkeypatch.setattr("cegis.oracles.contrast.ensembles.probed", out_of_time)
    hurried = [cegis.Verifier(model).contrast(row) for row in GRID[::25]]
    bounded = [
        (h, e)
        for h, e in zip(hurried, exact, strict=True)
        if getattr(h, "lower_bound", None) is not None
    ]
    assert bounded and all(e.lower_bound is None for e in exact)
    for early, proved in bounded:
        assert early.lower_bound <= proved.distance <= early.distance
        assert "not proved nearest" in str(early)


def test_what_cannot_be_read_is_refused_by_name():
    labels = GRID[:, 0] > 3
    for model in (
        LogisticRegression().fit(GRID, labels),
        DecisionTreeRegressor().fit(GRID, labels),
    ):
        with pytest.raises(cegis.InputError, match=f"cannot read a {type(model).__name__}"):
            cegis.Verifier(model)
    with pytest.raises(cegis.InputError, match="not fitted"):
        cegis.Verifier(DecisionTreeClassifier())
    forest = cegis.Verifier(RandomForestClassifier(3).fit(GRID, labels))
    with pytest.raises(cegis.InputError, match="contrasts and reasons alone"):
        forest.check("x0 > 3")
    with pytest.raises(cegis.InputError, match="not a finite"):
        forest.contrast([np.nan, 0, 0])
