"""The verifier as an embedded library."""

import _thread
import pickle
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
import z3

import cegis
from cegis.runtime.budget import UNLIMITED
from tests.support import SHARED, needs_shared, run_python


def pigeons(holes):
    """Unsatisfiable, and far too hard for either solver."""
    clauses = ["(" + " | ".join(f"p{i}_{h}" for h in range(holes)) + ")" for i in range(holes + 1)]
    clauses += [
        f"(!p{i}_{h} | !p{j}_{h})"
        for h in range(holes)
        for i, j in combinations(range(holes + 1), 2)
    ]
    return " & ".join(clauses)


def test_every_form_of_spec_and_candidate(tmp_path):
    a, b = z3.Bools("a b")
    circuit = tmp_path / "and.bench"
    circuit.write_text("INPUT(a)\nINPUT(b)\nOUTPUT(y0)\ny0 = AND(a, b)\n")
    program, formula = cegis.parse_program("a & b"), cegis.var("a") & cegis.var("b")
    forms = ["a & b", z3.And(a, b), program, formula, circuit, str(circuit), {"y0": "a & b"}]
    for spec in [*forms, cegis.read_spec(circuit), "inputs a b\noutputs y0\nrequire y0 <-> a & b"]:
        verifier = cegis.Verifier(spec)
        assert all(verifier.check(candidate) == cegis.Verified() for candidate in forms)
        assert dict(verifier.check(z3.Or(b, a)).inputs) == {"a": False, "b": True}


def test_by_position():
    verifier = cegis.Verifier("a & !b")
    assert verifier.check(cegis.parse_program("p & !q"), by_position=True)
    assert verifier.check("p & !q", by_position=True)
    with pytest.raises(cegis.InputError, match="'p'"):
        verifier.check(cegis.parse_program("p & !q"))


def test_answers_are_frozen_values_and_only_one_is_true():
    verifier = cegis.Verifier("a & b", rule="proximity")
    answers = [
        verifier.check("a & b"),
        verifier.check("a"),
        verifier.check("a", anchor="01", radius=1),
        verifier.check("a & b", timeout=0),
    ]
    kinds = [cegis.Verified, cegis.Counterexample, cegis.NoneNearby, cegis.Unknown]
    assert list(map(type, answers)) == kinds
    assert list(map(bool, answers)) == [True, False, False, False]
    assert set(pickle.loads(pickle.dumps(answers))) == set(answers)
    with pytest.raises(AttributeError):
        answers[1].distance = 5
    with pytest.raises(TypeError):
        answers[1].inputs["a"] = False


@pytest.mark.parametrize("backend", ["table", "sat", "z3"])
def test_listing_and_contrast(backend):
    verifier = cegis.Verifier("a & b | c", rule="hamming", backend=backend)
    listed = [c.point for c in verifier.counterexamples("false", anchor="111")]
    assert listed == ["111", "011", "101", "110", "001"]
    contrast = verifier.contrast({"a": 1, "b": 0, "c": 0})
    assert (contrast.point, contrast.distance, contrast.expected["y0"]) == ("101", 1, True)
    assert verifier.contrast("111", radius=1) == cegis.NoneNearby()
    assert cegis.Verifier("a | !a").contrast("0") == cegis.NoneNearby()
    assert [type(c) for c in verifier.counterexamples("false", timeout=0)] == [cegis.Unknown]


@pytest.mark.parametrize("backend", ["sat", "z3"])
def test_a_hard_check_can_be_stopped_and_the_verifier_goes_on(backend):
    verifier = cegis.Verifier(pigeons(13), rule="any", backend=backend)

    def still_works():
        return isinstance(verifier.check("true"), cegis.Counterexample)

    assert verifier.check("false", timeout=0.2) == cegis.Unknown("time limit reached")
    assert still_works()
    threading.Timer(0.3, verifier.cancel).start()
    assert verifier.check("false", timeout=60) == cegis.Unknown("cancelled")
    assert still_works()
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        verifier.check("false", timeout=60)
    assert still_works()
    threading.Timer(0.3, verifier.close).start()
    assert isinstance(verifier.check("false", timeout=60), cegis.Unknown)
    with pytest.raises(cegis.CegisError, match="closed"):
        verifier.check("true")


@pytest.mark.parametrize("backend", ["sat", "z3"])
def test_verifiers_work_in_separate_threads(backend):
    names = [f"x{index}" for index in range(24)]

    def work(index):
        verifier = cegis.Verifier(f"x{index} & x23", inputs=names, backend=backend)
        return {verifier.check("false").point for _ in range(10)}

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(work, range(4)))
    assert found == [{"0" * i + "1" + "0" * (22 - i) + "1"} for i in range(4)]


def test_old_candidates_do_not_pile_up():
    names = [f"x{index}" for index in range(30)]
    verifier, sizes = cegis.Verifier("x1 & x2", inputs=names), []
    for a, b, c in list(combinations(names, 3))[:3000]:
        verifier.check(cegis.var(a) & cegis.var(b) | cegis.var(c))
        sizes.append(verifier._checker(None, UNLIMITED)._engine._sat.variables)
    assert max(sizes[1500:]) < 1.5 * max(sizes[:1500])


def test_the_host_is_left_alone():
    script = """
import signal, sys, cegis
before = signal.getsignal(signal.SIGINT), sys.getrecursionlimit()
names = [f"x{i}" for i in range(30)]
for backend in ("sat", "z3"):
    assert cegis.Verifier("x1 & x2", inputs=names, backend=backend).check("x1").point
assert before == (signal.getsignal(signal.SIGINT), sys.getrecursionlimit())
assert sys.modules["z3.z3"]._main_ctx is None
assert not {"typer", "rich", "matplotlib", "dask", "numpy", "cegis.cli"} & set(sys.modules)
"""
    done = run_python(script)
    assert (done.stdout, done.stderr) == ("", "")


def test_assert_equivalent():
    cegis.assert_equivalent("a", "a & b | a & !b")
    with pytest.raises(AssertionError, match=r"a=0 b=1\s+y0 should be 0, but is 1"):
        cegis.assert_equivalent("a & b", "b")
    with pytest.raises(AssertionError, match="undecided"):
        cegis.assert_equivalent("a", "a", timeout=0)


@needs_shared
@pytest.mark.parametrize("name", ["ctrl", "int2float", "cavlc", "router", "dec"])
def test_circuits_equal_their_other_format(name):
    blif, aig = (SHARED / "data" / "circuits" / f"{name}.{end}" for end in ("blif", "aig"))
    cegis.assert_equivalent(blif, aig)
    cegis.assert_equivalent(aig, blif)


def test_repeated_assumptions_do_not_corrupt_the_solver():
    script = """
import random, cegis
names, rng = [f"x{i}" for i in range(40)], random.Random(0)
for _ in range(1500):
    a, b, c = map(cegis.var, rng.sample(names, 3))
    verifier = cegis.Verifier(a ^ b ^ c, inputs=names, rule="hamming")
    assert verifier.check(a & b, anchor=rng.getrandbits(40)).distance <= 1
"""
    run_python(script)  # a corrupted solver would crash the process


def test_a_dropped_verifier_is_freed_at_once():
    verifier = cegis.Verifier("a & b", backend="z3")
    verifier.check("a")
    reference = weakref.ref(verifier)
    del verifier
    assert reference() is None


def test_a_deadline_covers_waiting_for_another_thread():
    with cegis.Verifier(pigeons(13), rule="any") as verifier:
        threading.Thread(target=verifier.check, args=["false"]).start()
        time.sleep(0.2)
        assert verifier.check("true", timeout=0.1) == cegis.Unknown("time limit reached")


def test_a_long_listing_and_a_contrast_under_another_rule():
    verifier = cegis.Verifier(" | ".join("abcdefgh"))
    assert [int(c.point, 2) for c in verifier.counterexamples("false")] == list(range(1, 256))
    assert cegis.Verifier("a | b | c | d", rule="proximity").contrast("0000").point == "0001"
