"""The three protocols side by side, with a user's learner and oracle."""

import pytest

import cegis
from cegis.experiments import Experiment, compare, report_comparison

OWN = """
import cegis


class FirstUnknown(cegis.ContrastLearner):
    def choose(self, evidence):
        points = range(2 ** len(evidence.signature))
        return next(point for point in points if evidence.label_at(point) is None), None


def service(spec):
    verifier = cegis.Verifier(spec)

    def explain(point, within):
        anywhere, found = verifier.contrast(point), verifier.contrast(point, within=within)
        return anywhere.actual["y"], getattr(found, "inputs", None)

    return cegis.CounterfactualOracle(explain, spec.signature, output="y")
"""


def test_every_call_is_counted_under_its_kind(tmp_path):
    (tmp_path / "own_protocol.py").write_text(OWN)
    (tmp_path / "t.cegis").write_text("inputs a b c d\noutputs y\nrequire y == (a & b | c & !d)")
    experiment = Experiment(
        specs=tmp_path / "t.cegis",
        rules="smallest",
        synthesizers=["default", "occam"],
        protocols=["equivalence", "contrast", "membership"],
        learners=f"{tmp_path}/own_protocol.py:FirstUnknown",
        oracles=f"{tmp_path}/own_protocol.py:service",
        seeds=1,
    )
    made = compare(experiment, tmp_path / "out", report=False)
    rows = {row["learner"]: row for row in made.rows()}
    assert {row["status"] for row in rows.values()} == {"solved"} and len(rows) == 8
    assert rows["membership"]["membership"] == 16
    alone = cegis.synthesize(tmp_path / "t.cegis", protocol="contrast")
    assert rows["contrast, aware"]["contrast"] == alone.queries
    assert rows["FirstUnknown, aware"]["queries"] < rows["FirstUnknown, blind"]["queries"]
    assert rows["oracle service, aware"]["contrast"] == rows["oracle service, aware"]["queries"]
    assert str(report_comparison(tmp_path / "out")) == str(made)
    (best,) = made.to_json()["best_against_best"]
    fewest = [
        min(row["queries"] for row in made.rows() if row["aware"] is mode) for mode in (True, False)
    ]
    assert abs(best["ratio"]["value"] - fewest[0] / fewest[1]) < 1e-9


def test_rows_of_an_edited_oracle_are_not_mixed_with_old_ones(tmp_path):
    module = tmp_path / "edited_oracle.py"
    module.write_text(OWN)
    (tmp_path / "t.cegis").write_text("inputs a b\noutputs y\nrequire y == (a & b)")
    settings = {"specs": tmp_path / "t.cegis", "rules": "smallest", "seeds": 1}
    experiment = Experiment(**settings, oracles=f"{module}:service")
    compare(experiment, tmp_path / "out", report=False)
    module.write_text(f"{OWN}\nCHANGED = True\n")
    with pytest.raises(cegis.InputError, match="service has changed"):
        compare(experiment, tmp_path / "out", report=False)
    with pytest.raises(cegis.InputError, match="width"):
        compare(Experiment(**settings, protocols="contrast", width=2), tmp_path / "other")


def test_the_default_finds_one_box_blind_in_as_few_queries_as_occam():
    box, inputs = "x in 12945..40651 & y in 9665..43279", "x: 0..65535 y: 0..65535"
    default, occam = (
        cegis.synthesize(box, inputs=inputs, blind=True, synthesizer=name).queries
        for name in ("default", "occam")
    )
    assert default <= occam


def test_one_stray_answer_costs_an_equivalence_learner_only_the_regions_that_it_contradicts():
    names = ["a", "b", "c", "d", "e", "f"]
    verifier, session = cegis.Verifier("a & b | c & !d | e & f", inputs=names), cegis.Session(names)
    while question := session.ask():
        wrong = list(verifier.counterexamples(question.programs))
        answer = wrong[-1 if question.number == 2 else 0] if wrong else cegis.Verified()
        session.tell(question.counterexample(answer.point) if wrong else answer)
    blind = cegis.synthesize(verifier.spec, blind=True)
    (warning,) = session.result.warnings
    assert "contradict are dropped" in warning and session.result.queries < blind.queries
    assert verifier.check(session.result)
