"""The loop stepped by hand, and what its answers certify."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cegis
from tests.core.brute_force import any_table, labels_of, least_cost, mismatches, spec_of
from tests.support import ROOT, records_in

RULES = ["smallest", "hamming", "proximity", "random"]


def step(session, verifier, **more):
    while (question := session.ask()) is not None:
        where = {"anchor": question.anchor, "radius": question.radius}
        session.tell(verifier.check(question.programs, **where, **more))
    return session.result


@given(any_table(3), st.sampled_from(RULES), st.sampled_from(RULES), st.sampled_from([None, 1]))
def test_verdicts_are_true_whatever_the_verifier_knows(table, believed, followed, max_size):
    """The session is told neither the don't-cares nor, perhaps, the right rule."""
    followed = believed if "proximity" in (believed, followed) else followed
    session = cegis.Session(list("abc"), ["y"], rule=believed, max_size=max_size)
    output = step(session, cegis.Verifier(spec_of(table), rule=followed))["y"]
    least = least_cost("dnf", labels_of(table), 3)
    if max_size is not None and least > max_size:
        assert output.status == "unrealizable"
    else:
        assert (output.size, output.minimal) == (least, True)
        assert not mismatches(table, output.program)


def test_it_asks_what_synthesize_asks():
    spec = cegis.read_spec(ROOT / "specs" / "full_adder.cegis")
    stepped = step(cegis.Session(spec.inputs, spec.outputs), cegis.Verifier(spec))
    assert stepped.outputs == cegis.synthesize(spec).outputs


def test_answers_from_a_person_of_your_own(tmp_path):
    log, target = tmp_path / "log.jsonl", cegis.parse_program("a & !b | c")

    def run(**options):
        session = cegis.Session(target.inputs, **options)
        while (question := session.ask()) is not None:
            wrong = [p for p in range(8) if question.programs["y0"](p) != target(p)]
            session.tell(question.counterexample(wrong[0]) if wrong else cegis.Verified())
        return session.result

    assert run(log=log, max_queries=2).status == "unknown"
    resumed = run(resume=log)
    assert (resumed.outputs, str(resumed["y0"].program)) == (run().outputs, str(target))
    assert cegis.replay(log, target).status == "verified"


def test_a_false_answer_leaves_the_question_open():
    session = cegis.Session(["a", "b"], care="a | b")
    with pytest.raises(cegis.InputError, match="ask"):
        session.tell(cegis.Verified())
    question = session.ask()
    with pytest.raises(cegis.InputError, match="an answer is"):
        session.tell(True)
    with pytest.raises(cegis.OracleError, match="outside its care set"):
        session.tell(question.counterexample("00"))
    assert session.ask() is question
    assert (session.result.status, session.result.queries) == ("unknown", 0)
    assert session.tell(question.counterexample("10")).region.count() == 1


def test_an_unknown_setting_is_named():
    with pytest.raises(cegis.InputError, match="did you mean 'blind'"):
        cegis.Session(["a"], blnd=True)


@given(any_table(4), st.sampled_from(RULES), st.integers(0, 15), st.sampled_from(["table", "sat"]))
def test_an_answer_shows_its_region(table, rule, anchor, backend):
    program = cegis.parse_program("a ^ d", tuple("abcd"))
    verifier = cegis.Verifier(spec_of(table), rule=rule, backend=backend)
    answer = pickle.loads(pickle.dumps(verifier.check(program, anchor=anchor)))
    cared, point = list(labels_of(table)), int(getattr(answer, "point", "0"), 2)
    order = {"smallest": lambda p: p, "hamming": lambda p: ((p ^ anchor).bit_count(), p)}
    rank = order.get(rule, lambda p: 0)
    expected = cared if answer else [p for p in cared if rank(p) < rank(point)]
    assert list(answer.region) == [p for p in range(16) if p in answer.region] == expected
    assert answer.region.count() == len(expected)


def test_a_verifiers_own_rule_is_logged_with_its_regions(tmp_path):
    log = tmp_path / "log.jsonl"
    step(cegis.Session(list("abc"), log=log), cegis.Verifier("a | b & c", rule="hamming"))
    records = records_in(log)
    assert all("region" in record for record in records if record["event"] == "query")
    faults = cegis.replay(log, "a | b & c").faults
    assert faults and all("not the rule's" in fault for _, fault in faults)
