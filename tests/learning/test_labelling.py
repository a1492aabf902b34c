"""Active learning with real labels, against scikit-learn's estimators and sums done apart."""

import io
import sys

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from cegis import InputError
from cegis.jobs.logs.file import read_log
from cegis.learning import LabellingSession, label_actively, read_rows
from tests.support import ROOT, run_cegis, run_python, spawn_cegis

X, Y = load_iris(return_X_y=True)
HELD = list(range(0, 150, 3))
PETS = "id,kg,coat,pet\n1,4,soft,cat\n2,30,rough,dog\n3,5,soft,\n4,28,rough,?\n5,?,soft,\n"


@pytest.fixture
def pets(tmp_path):
    (tmp_path / "pets.csv").write_text(PETS)
    return tmp_path / "pets.csv"


def by_coat(row):
    return "CAT" if row["coat"] == "soft" else "dog"


@pytest.mark.parametrize(
    ("strategy", "score"),
    [
        ("least_confident", lambda p: -max(p)),
        ("margin", lambda p: sorted(p)[1] - sorted(p)[2]),
        ("entropy", lambda p: -sum(x * np.log(x) for x in p if x)),
    ],
)
def test_three_classes_are_asked_about_by_the_definition(strategy, score):
    known = {row: Y[row] for row in range(1, 150, 10)}
    labels = [known.get(row) for row in range(150)]
    session = LabellingSession(X, labels, estimator=GaussianNB(), strategy=strategy)
    for _ in range(5):
        chances = GaussianNB().fit(X[list(known)], list(known.values())).predict_proba(X)
        best = max(score(chances[row]) for row in range(150) if row not in known)
        row = session.ask().subject
        assert row not in known and score(chances[row]) == pytest.approx(best)
        known[row] = session.tell(Y[row]).answer


@pytest.mark.parametrize("strategy", ["random", "margin", "vote_entropy", "kl", "density"])
def test_error_is_measured_on_rows_that_are_never_asked(strategy):
    options = {"estimator": DecisionTreeClassifier, "held_out": HELD, "max_queries": 15}
    found = label_actively(X, labels=Y, strategy=strategy, committee=3, **options)
    assert len(set(found.asked) - set(HELD)) == 15 == found.cost
    assert found.error == pytest.approx(1 - found.estimator.score(X[HELD], Y[HELD]))
    assert found.estimator.tree_.n_node_samples[0] == 15


def test_choosing_beats_drawing():
    rows = np.linspace(0, 1, 400)[:, None]

    def error(strategy):
        options = {"labels": rows[:, 0] > 0.37, "held_out": 0.5, "max_queries": 14}
        runs = [label_actively(rows, strategy=strategy, seed=s, **options) for s in range(5)]
        return sum(run.error for run in runs)

    assert 2 * error("margin") < error("random")


def test_the_built_in_estimator_is_weighted_nearest_neighbours():
    rows = np.random.default_rng(0).random((40, 3))
    found = label_actively(rows, lambda row: int(row[0] * 3), max_queries=20)
    peer = KNeighborsClassifier(weights=lambda d: 1 / (d**2 + 1e-9))
    peer.fit(rows[list(found.asked)], [found.labels[row] for row in found.asked])
    assert found.estimator.predict_proba(rows) == pytest.approx(peer.predict_proba(rows), abs=1e-6)


def test_a_committee_of_lines_differs_most_far_from_the_data():
    rows = np.array([*np.linspace(-1, 1, 8), 0.1, 9, 2])[:, None]
    labels = [*(2 * rows[:8, 0] + np.tile([0.3, -0.3], 4)), None, None, None]
    options = {"estimator": LinearRegression(), "strategy": "variance", "held_out": [3]}
    found = label_actively(rows, lambda row: 2 * row[0], labels=labels, **options)
    assert found.asked[0] == 9
    assert found.error == pytest.approx(abs(found.estimator.predict(rows[[3]])[0] - labels[3]))


def test_the_stream_asks_only_where_a_guess_risks_more_than_a_query_costs():
    known = {row: Y[row] for row in range(1, 150, 10)}
    labels, counts = [known.get(row) for row in range(150)], []
    for cost in (0.01, 0.2, 0.7):
        seen = dict(known)
        session = LabellingSession(X, labels, estimator=GaussianNB, strategy="stream", cost=cost)
        while (question := session.ask()) is not None:
            row, model = question.subject, GaussianNB().fit(X[list(seen)], list(seen.values()))
            assert 1 - model.predict_proba(X[[row]]).max() > cost
            seen[row] = session.tell(Y[row]).answer
        counts.append(len(session.result.asked))
        assert session.result.cost == pytest.approx(cost * counts[-1])
    assert counts[0] > counts[1] > counts[2] == 0


def test_a_function_fills_a_table_in_its_own_spelling(pets, tmp_path):
    table = read_rows(pets, ignore=["id"])
    assert table.rows[4] == {"kg": None, "coat": "soft"}
    found = label_actively(table, by_coat, log=tmp_path / "log")
    assert found.labels == ("cat", "dog", "cat", "dog", "cat")
    logged = [e["at"] for _, e in read_log(tmp_path / "log").events if e["event"] == "query"]
    assert tuple(logged) == found.asked and sorted(logged) == [2, 3, 4]
    pets.write_text(PETS.replace("cat", "Yes").replace("dog", "no"))
    found = label_actively(read_rows(pets), lambda row: row["coat"] == "soft")
    assert found.labels == ("Yes", "no", "Yes", "no", "Yes")


@pytest.mark.parametrize(
    "saved", ["\ufeff" + PETS.replace("\n", "\r\n"), PETS.replace(",", ";"), PETS + ",,,\n\n"]
)
def test_a_table_reads_the_same_however_it_is_saved(pets, saved):
    plain = read_rows(pets)
    pets.write_bytes(saved.encode())
    assert (read_rows(pets).rows, read_rows(pets).labels) == (plain.rows, plain.labels)


def test_a_failed_formula_is_refused(pets):
    pets.write_text(PETS.replace("30", "#DIV/0!"))
    with pytest.raises(InputError, match=r":3:2: cannot read '#DIV/0!'"):
        read_rows(pets)


def test_the_log_keeps_its_format(pets, tmp_path):
    label_actively(read_rows(pets), by_coat, log=tmp_path / "log")
    now, stored = read_log(tmp_path / "log"), read_log(ROOT / "tests/stored/label-log-v1.jsonl")
    assert now.events == stored.events and now.header.keys() >= stored.header.keys()


def test_a_person_may_pass_mistype_and_quit(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\nabc\n2.5\nquit\n"))
    found = label_actively([[1], [2], [3]], "person", regression=True)
    assert [found.labels[row] for row in found.asked] == [None, 2.5]
    assert found.reason == "the labeller stopped" and "finite number" in capsys.readouterr().err


def test_the_command_saves_the_labels(pets, tmp_path):
    (tmp_path / "vet.py").write_text("def pet(row): return 'dog' if row['kg'] == 28 else 'cat'")
    flags = "--labeller", f"{tmp_path}/vet.py:pet", "-o", tmp_path / "out.csv", "--json"
    done = spawn_cegis("active", pets, *flags)
    assert done.json["queries"] == 3, done.stderr
    filled = PETS.replace("soft,\n", "soft,cat\n").replace("rough,?", "rough,dog")
    assert (tmp_path / "out.csv").read_text() == filled


def test_the_same_command_again_keeps_what_a_person_typed(pets, tmp_path):
    command = "active", pets, "--labeller", "person", "-o", tmp_path / "out.csv"
    assert run_cegis(*command, stdin="dog\nquit\n").returncode == 0
    again = run_cegis(*command, stdin="quit\n")
    assert again.returncode == 2 and "would be lost" in again.stderr
    assert (tmp_path / "out.csv").read_text().count("dog") == 2


def test_a_labeller_sees_an_identifier_that_is_no_feature(pets):
    table = read_rows(pets)
    assert list(table.rows[1].items()) == [("id", 2), ("kg", 30), ("coat", "rough")]
    assert np.array_equal(table.features, read_rows(pets, ignore=["id"]).features)


def test_a_saved_label_stays_in_its_class(pets, tmp_path):
    pets.write_text(PETS.replace("cat", "+ve").replace("dog", "-ve"))
    labels = ("+ve", "-ve", "+ve", "-ve", None)
    read_rows(pets).save(tmp_path / "out.csv", labels)
    assert read_rows(tmp_path / "out.csv").labels == labels


def test_a_label_never_becomes_a_spreadsheet_formula(pets, tmp_path):
    read_rows(pets).save(tmp_path / "out.csv", [None, None, "=1+1", "-3", None])
    assert "soft,'=1+1\n4,28,rough,-3\n" in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": LinearSVC()}, "predict_proba"),
        ({"estimator": KNeighborsClassifier(50)}, r"predict_proba\(\) raised"),
        ({"strategy": "stream"}, "cost"),
        ({"strategy": "stream", "cost": -1}, "number from 0"),
        ({"strategy": "margin", "regression": True}, "choose from random, variance"),
        ({"held_out": 1.5}, "cannot hold out"),
        ({"held_out": [150]}, "no label"),
        ({"labels": Y[:3]}, "150 rows, but 3 labels"),
        ({"labels": None}, "no label to hide"),
        ({"labels": None, "labeller": lambda row: 1 / 0}, "ZeroDivisionError"),
        ({"labels": None, "labeller": lambda row: row}, "a text or a number"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        label_actively(X, **{"labels": Y, **options})


def test_it_does_not_need_scikit_learn():
    script = "from cegis.learning import *; label_actively([[0], [1]], sum); import sys; "
    assert "sklearn" not in run_python(script + "print(*sys.modules)").stdout.split()
