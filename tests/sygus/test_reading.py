"""SyGuS and SMT-LIB text: what it means, against Z3, and how bad text is refused."""

import pickle
from contextlib import suppress
from random import Random

import pytest
import z3

from cegis import InputError, parse_spec, read_spec
from cegis.formats.sygus import parse_response, parse_smtlib, parse_sygus, write_problem
from cegis.formats.sygus.signatures import OPERATORS, result_sort
from cegis.logic.formula import var
from cegis.logic.points import ones_of
from cegis.solvers.table import Table
from tests.support import ROOT, SHARED, needs_shared, points_of

DECLARED = "(declare-const a Bool) (declare-const b Bool) (declare-const c Bool)\n"
HEADER = "(synth-fun f ((x Bool)) Bool) (declare-var a Bool)\n"


def models(text):
    spec = parse_smtlib(text, "t.smt2")
    return set(ones_of(Table(spec.inputs).bits(spec.requires(True))))


def z3_models(text, names):
    formula, found = z3.And(z3.parse_smt2_string(text)), set()
    for point in range(1 << len(names)):
        pairs = [(z3.Bool(n), z3.BoolVal(bool(point >> i & 1))) for i, n in enumerate(names[::-1])]
        value = z3.simplify(z3.substitute(formula, *pairs))
        assert z3.is_true(value) or z3.is_false(value)
        if z3.is_true(value):
            found.add(point)
    return found


@pytest.mark.parametrize(
    "body",
    [
        "(assert (=> a b c))",
        "(assert (xor a b c))",
        "(assert (= a b c))",
        "(assert (distinct a b c))",
        "(assert (distinct a b)) (assert (or c (and a)))",
        "(assert (let ((a b) (b a)) (and a (not b))))",
        "(assert (and (let ((a c)) (let ((a (not a))) a)) a))",
        "(define-fun g ((b Bool)) Bool (and a (not b))) (assert (let ((a c)) (g a)))",
        "(define-fun k () Bool (xor a c)) (assert (! (ite k b a) :named n)) (assert (or n c))",
        "(define-fun n ((p Bool)) Int (ite p 1 0)) (assert (<= 1 (+ (n a) (n b) (n c)) 2))",
        "(define-sort W () (_ BitVec 4)) (define-fun w ((v W)) W (bvadd v #x1))"
        "(assert (bvult (w (ite a #b1111 (_ bv3 4))) (ite b #x2 #x9)))",
        '(set-info :source |two\nlines (|) (set-info :note "a ""b"" ;") (assert |a|) ; (assert b)',
        "(assert a) (check-sat) (get-model) (exit) (assert b)",
    ],
)
def test_assertions_mean_what_they_do_to_z3(body):
    assert models(DECLARED + body) == z3_models(DECLARED + body, "abc")


@pytest.mark.parametrize("op", sorted(OPERATORS - {"not", "and", "or", "xor", "=>", "ite"}))
def test_arithmetic_agrees_with_z3_on_every_value(op):
    names, checked = "abcdef", 0
    declared = "".join(f"(declare-const {name} Bool)" for name in names)
    vectors = [" ".join(f"(ite {n} #b1 #b0)" for n in part) for part in ("abc", "def")]
    operands = {3: [f"(concat {bits})" for bits in vectors]}
    operands["Int"] = ["(+ (ite a (- 4) 0) (ite b 2 0) (ite c 1 0))", "(ite d 1 (ite e 3 2))"]
    cases = [(sort, args) for sort, pair in operands.items() for args in (pair, pair[:1])]
    cases.append(("Int", [operands["Int"][0], f"(- {operands['Int'][1]})"]))
    for sort, args in cases:
        for indices in ((), (2,), (2, 1)):
            if (result := result_sort(op, indices, [sort] * len(args))) is None:
                continue
            head = f"(_ {op} {' '.join(map(str, indices))})" if indices else op
            term = f"({head} {' '.join(args)})"
            if result == "Int":
                term, result = f"((_ int2bv 6) {term})", 6
            bits = range(result) if result != "Bool" else ()
            for test in [f"(= #b1 ((_ extract {i} {i}) {term}))" for i in bits] or [term]:
                text = f"{declared}(assert {test})"
                for_z3 = text.replace("int_to_bv", "int2bv").replace("ubv_to_int", "bv2nat")
                assert models(text) == z3_models(for_z3, names), test
                checked += 1
    assert checked


def test_both_versions_give_one_problem():
    rules = "((Other Bool (x)) (Start Bool ((not Other) (Constant Bool))))"
    rest = "(declare-var a Bool)(constraint (let ((t {}a)) (f t)))(check-synth)"
    old = parse_sygus(f"(synth-fun f ((x Bool)) Bool {rules})" + rest.format("Bool "), "1.sl")
    declared = "((Start Bool) (Other Bool))"
    new = parse_sygus(f"(synth-fun f ((x Bool)) Bool {declared} {rules})" + rest.format(""), "2.sl")
    assert (old.is_v1, new.is_v1) == (True, False)
    assert old.grammars["f"].start == "Start"
    assert write_problem(old) == write_problem(pickle.loads(pickle.dumps(new)))


def test_assumptions_cover_earlier_constraints_and_may_call_functions():
    spec = parse_sygus(HEADER + "(constraint (f a)) (assume a) (check-synth)", "t.sl")
    assert points_of(spec.violated_by({"f": var("x")}), spec.inputs) == set()
    spec = parse_sygus(HEADER + "(assume (f a)) (constraint a) (check-synth)", "t.sl")
    assert points_of(spec.violated_by({"f": ~var("x")}), spec.inputs) == {0}


def test_a_file_that_may_be_cut_short_is_refused():
    with pytest.raises(InputError, match="check-synth"):
        parse_sygus(HEADER + "(constraint (f a))", "t.sl")


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        ("(declare-var n Int)", "input 'n' has sort Int"),
        ("(declare-var n (_ BitVec 8))", "has sort (_ BitVec 8)"),
        ("(declare-var s String)", "sort 'String' is not supported"),
        ("(declare-var s (Array Int Int))", "sort 'Array' is not supported"),
        ("(synth-fun g ((n Int)) Bool)", "parameter 'n' of 'g' has sort Int"),
        ("(synth-fun g () Int)", "result of 'g' has sort Int"),
        ("(declare-var a Bool)", "'a' is already defined"),
        ("(declare-fun u (Bool) Bool)", "uninterpreted functions"),
        ("(constraint (f a a))", "'f' cannot be applied to (Bool Bool)"),
        ("(constraint (and a 1))", "'and' cannot be applied to (Bool Int)"),
        ("(constraint (f x))", "'x' is not defined"),
        ("(constraint f)", "'f' needs arguments"),
        ("(constraint (AND a a))", "did you mean 'and'"),
        ("(constraint 1)", "expected sort Bool, not Int"),
        ("(constraint (= 0 (div 1 (ite a 1 0))))", "divisor"),
        ("(constraint (forall ((y Bool)) y))", "quantifiers"),
        ("(define-fun r ((p Bool)) Bool (r p))", "'r' is not defined"),
        ("(constraint (f a)", "never closed"),
        ("(constraint (f |a))", "never closed"),
        ("(constraint (f a)))", "closes nothing"),
        ("(constrant (f a))", "did you mean 'constraint'"),
        ("(check-synth) (constraint a)", "single problem"),
        ("(push 1)", "push is not supported"),
        ("(synth-fun g () Bool ((S Bool)) ((S Bool (a))))", "'a', which is not a parameter"),
        ("(synth-fun g () Bool ((S Bool)) ((S Bool ((f S)))))", "'f', which is not a parameter"),
        ("(synth-fun g () Bool ((S Bool) (T Bool)) ((S Bool (T))))", "'T' needs"),
        ("(synth-fun g () Bool ((Start Bool (Other))))", "'Other' is not defined"),
    ],
)
def test_refusals_name_the_line_and_the_cause(second_line, cause):
    with pytest.raises(InputError) as refusal:
        parse_sygus(HEADER + second_line, "bad.sl")
    assert (refusal.value.file, refusal.value.line) == ("bad.sl", 2)
    assert cause in refusal.value.cause


def doubling(sort, first):
    steps = (f"(define-fun m{i + 1} ((p {sort})) {sort} (m{i} (m{i} p)))" for i in range(60))
    return f"(define-fun m0 ((p {sort})) {sort} {first})" + "".join(steps)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(constraint " + "(not " * 1_000_000, "nested too deeply"),
        (doubling("Bool", "(and (or p a) (f p))") + "(constraint (m60 a))", "expand past"),
        (f"(constraint (= 1 (+{f' {10**152}' * 99})))", "more than 512 bits"),
        ("(constraint (= (_ bv0 1000000000) #b0))", "1 to 512 bits"),
        (f"(constraint (= 1 {'9' * 100_000}))", "1 to 512 bits"),
    ],
    ids=range(5),
)
def test_limits(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_sygus(HEADER + text, "big.sl")


def test_depth_below_the_limit_needs_no_recursion():
    lets = "(let ((a (xor a b))) " * 5001 + "a" + ")" * 5001
    formula = parse_smtlib(f"{DECLARED}(assert {lets})", "deep.smt2").requires(True)
    assert Table("abc").bits(formula) == 0b00111100


SEED_TEXTS = [
    (ROOT / "specs/majority_nand.sl").read_text(),
    """(define-sort W (BitVec 2)) (synth-inv i ((s Bool)) ((Start Bool (s z (= N N) (let ((z Bool
    Start)) (not z)))) (N Int ((Constant Int) (ite Start 1 0))))) (declare-primed-var s Bool)
    (define-fun p ((s Bool)) Bool (! (= ((_ extract 0 0) #b01) (_ bv1 1)) :named q))
    (define-fun t ((s Bool) (s! Bool)) Bool s!) (inv-constraint i p t p)
    (chc-constraint ((u Bool)) u (i u)) (assume s) (check-synth)""",
    DECLARED + "(define-const d Bool (let ((e a)) e)) (assert (=> d (< (ite b 1 0) 1)))",
    "((define-fun h ((p Bool)) Bool p) (define-fun vote ((p Bool) (q Bool) (r Bool)) Bool (h p)))",
]


@pytest.mark.parametrize("index", range(len(SEED_TEXTS)))
def test_mutated_files_raise_only_our_errors(index):
    spec, rng = parse_sygus(SEED_TEXTS[0], "vote.sl"), Random(index)
    read = [parse_sygus, parse_sygus, parse_smtlib, lambda *a: parse_response(*a, spec)][index]
    read(SEED_TEXTS[index], "seed")
    words = SEED_TEXTS[index].replace("(", "( ").replace(")", " )").replace("\n", " \n ").split(" ")
    atoms = [place for place, word in enumerate(words) if word not in ("(", ")", "", "\n")]
    for _ in range(700):
        changed = list(words)
        for place in rng.sample(atoms, rng.randint(1, 2)):
            other = words[rng.choice(atoms)]
            changed[place] = rng.choice([other, other, "", "()", f"({other})", f"{other} 0", "||"])
        with suppress(InputError):
            read(" ".join(changed), "mutant")


def test_awkward_names_and_shared_circuits_survive_writing():
    defines = "".join(f'define d{i + 1} = (d{i} ^ t) & (d{i} | "and")\n' for i in range(40))
    spec = parse_spec(
        f'inputs "and" "a|b c" t "1" "true"\noutputs "or" y\ndefine d0 = "a|b c"\n{defines}'
        'assume "1" | t\nrequire "or" <-> d40\nrequire y -> "true"\ngrammar S ::= t ; S & !S ; 1\n'
    )
    text = write_problem(spec)
    again = parse_sygus(text, "written.sl")
    assert len(text) < 5000
    assert again.inputs == ("and_", "a|b c", "t", "1", "true_")
    assert again.outputs == ("or_", "y")
    table, programs = Table(spec.inputs), {"or": var("t"), "y": var("1")}
    wrong = again.violated_by({"or_": var("t"), "y": var("1")})
    assert Table(again.inputs).bits(wrong) == table.bits(spec.violated_by(programs))
    assert "(t (and S (not S)) true)" in write_problem(again)


@needs_shared
def test_every_public_file_is_read_or_refused_with_its_cause():
    refused = {}
    for path in sorted((SHARED / "data/sygus").iterdir()):
        try:
            spec = read_spec(path)
        except InputError as error:
            refused[path.name] = error.cause
        else:
            assert spec.is_v1 == path.name.startswith("v1_")
            assert parse_sygus(write_problem(spec), "again.sl").parameters == spec.parameters
    assert list(refused) == ["CrCy_6-P10_6-P10.sl", "v1_t13.sl"]
    assert "sort Int" in refused["CrCy_6-P10_6-P10.sl"]
    assert "'IntExpr' is not defined" in refused["v1_t13.sl"]
