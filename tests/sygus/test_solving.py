"""Whole runs on SyGuS problems, and with the default grammar."""

import pickle
import time
from random import Random

import pytest

from cegis import InputError, parse_program, parse_spec, read_spec, synthesize
from cegis.formats.sygus import parse_response, write_failure, write_response
from cegis.logic.grammar import Derivation
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers.sample import Sample
from cegis.synthesis.classes.grammar import GrammarClass
from tests.support import ROOT, SHARED, needs_shared, points_of, run_cegis
from tests.sygus.reference import grammar_of, problem

VOTE = ROOT / "specs/majority_nand.sl"


def solve(text, **options):
    """The result, after checking any answer by brute force and through its printed forms."""
    spec = parse_spec(text, format="sygus")
    result = synthesize(spec, **options)
    if result.status == "solved":
        programs = {output.name: output.program for output in result.outputs}
        reread = parse_response(write_response(spec, programs), "response", spec)
        assert not points_of(
            spec.violated_by({n: p.formula for n, p in reread.items()}), spec.inputs
        )
        for program in programs.values():
            parsed = parse_program(str(program), program.inputs).formula
            assert not points_of(parsed ^ program.formula, program.inputs)
            assert pickle.loads(pickle.dumps(program)) == program
    return result


def with_grammar(rules, target, inputs="xyz", before=""):
    parameters = " ".join(f"({name} Bool)" for name in inputs)
    declared = "".join(f"(declare-var {name} Bool)" for name in inputs)
    stated = f"(constraint (= (f {' '.join(inputs)}) {target}))"
    return f"{before}(synth-fun f ({parameters}) Bool {rules}){declared}{stated}(check-synth)"


def one_rule(alternatives):
    return f"((B Bool)) ((B Bool ((Variable Bool) {alternatives})))"


@pytest.mark.parametrize(
    ("alternatives", "target", "inputs"),
    [
        ("(and B B) (or B B)", "(xor x y)", "xy"),
        ("(and B B) (or B B)", "(or (and a b c) (and d e) (and g h (not i)))", "abcdeghi"),
        ("(xor B B) (not B)", "(xor a b c d (and e g) h i)", "abcdeghi"),
        ("(and B B) (xor B B)", "(not (and a b c d e g))", "abcdeg"),
    ],
)
def test_recursive_grammars_are_proved_to_fall_short(alternatives, target, inputs):
    text = with_grammar(one_rule(alternatives), target, inputs)
    assert solve(text, timeout=20).status == "unrealizable"


@pytest.mark.parametrize("rule", ["smallest", "hamming", "proximity", "random", "any"])
@pytest.mark.parametrize("blind", [False, True])
def test_every_rule_reaches_the_same_minimum(rule, blind):
    (output,) = solve(VOTE.read_text(), rule=rule, blind=blind).outputs
    assert (output.program.size, output.minimal) == (13, True)
    assert "nand2" in output.program.smt2


def test_a_size_bound_is_kept_or_refuted():
    assert solve(VOTE.read_text(), max_size=12).status == "unrealizable"
    assert solve(VOTE.read_text(), max_size=13, minimize=False).outputs[0].program.size == 13


@pytest.mark.parametrize(
    "rules",
    [
        "((T Bool) (V Bool)) ((T Bool (true false (ite V T T))) (V Bool (a b c d)))",
        """((D Bool) (C Bool) (V Bool))
        ((D Bool (C (or D C))) (C Bool (V (not V) (and C C))) (V Bool (a b c d)))""",
        """((B Bool) (I Int)) ((B Bool (a b c d (<= I I)))
        (I Int ((Constant Int) (+ I I) (ite B I I))))""",
    ],
    ids=["decision trees", "normal form", "open arithmetic"],
)
def test_grammars_of_other_shapes(rules):
    text = with_grammar(rules, "(xor (and a b) (or c d))", "abcd")
    assert solve(text, timeout=30, minimize=False).status == "solved"


def test_a_grammar_may_count_with_integers():
    rules = """((B Bool) (N Int) (K Int) (V Bool))
        ((B Bool ((<= K (+ N N N)))) (N Int ((ite V 1 0))) (K Int (1 2 3)) (V Bool (x y z)))"""
    (output,) = solve(with_grammar(rules, "(ite x (or y z) (and y z))")).outputs
    assert output.program.smt2.startswith("(<= 2 (+ (ite")
    assert output.minimal
    assert solve(with_grammar(rules, "(xor x y)")).status == "unrealizable"


def test_a_grammar_searched_in_part_proves_nothing():
    rules = "((B Bool) (N Int)) ((B Bool ((< N N))) (N Int ((ite x 9 7) (Constant Int))))"
    assert not solve(with_grammar(rules, "false")).outputs[0].minimal
    assert solve(with_grammar(rules, "(not x)")).status == "unknown"  # (< (ite x 9 7) 8) would do


def test_version_1_keeps_its_let_and_its_form_of_response():
    text = with_grammar("((Start Bool (x y (let ((t Bool Start)) (and t (not y))))))", "(> 0 1)")
    spec, (output,) = parse_spec(text, format="sygus"), solve(text).outputs
    assert output.program.smt2 == "(and y (not y))"
    assert write_response(spec, {"f": output.program}) == (
        "(define-fun f ((x Bool) (y Bool) (z Bool)) Bool (let ((t Bool y)) (and t (not y))))\n"
    )
    assert write_failure(spec, True) == "(fail)\n"


def test_an_invariant_is_inductive():
    state = "(p Bool) (q Bool) (r Bool)"
    (output,) = solve(
        f"""(synth-inv inv ({state}))
        (define-fun pre ({state}) Bool (and p (not q) (not r)))
        (define-fun step ({state} (p! Bool) (q! Bool) (r! Bool)) Bool
          (and (= p! r) (= q! p) (= r! q)))
        (define-fun post ({state}) Bool (not (and p q)))
        (inv-constraint inv pre step post) (check-synth)"""
    ).outputs
    assert [output.program(bits) for bits in ("100", "010", "011", "101")] == [1, 1, 0, 0]


def test_functions_that_constrain_each_other():
    result = solve(
        f"""(synth-fun f ((x Bool) (y Bool)) Bool {one_rule("(and B B) (not B)")})
        (synth-fun g ((y Bool) (x Bool)) Bool {one_rule("(or B B)")})
        (declare-var a Bool) (declare-var b Bool)
        (constraint (= (xor a b) (and (f a b) (g b a)))) (constraint (= (f a b) (f b a)))
        (check-synth)"""
    )
    assert [(o.program.size, o.minimal) for o in result.outputs] == [(4, True), (3, True)]


def test_a_derivation_is_checked_by_its_form_not_its_meaning():
    grammar = grammar_of(("a", "b"), {"N0": [("and", "N1", "N1")], "N1": ["a", ("not", "b")]})
    spec = parse_spec(problem(("a", "b"), {"N0": ["a"]}), format="sygus")
    for body, derives in {
        "(and a a)": True,
        "(and (not b) a)": True,
        "a": False,
        "(and a a a)": False,
        "(and a (not a))": False,
        "(or a a)": False,
    }.items():
        text = f"(define-fun f ((a Bool) (b Bool)) Bool {body})"
        assert grammar.derives(parse_response(text, "r", spec)["f"]) == derives


def test_responses_match_parameters_by_position():
    spec = read_spec(VOTE)
    text = "unsat (define-fun vote ((c Bool) (q Bool) (a Bool)) Bool (nand2 c q))"
    assert parse_response(text, "r", spec)["vote"].smt2 == "(nand2 a b)"
    for text, cause in {
        "infeasible": "failure",
        "(define-fun vote ((a Bool)) Bool a)": "takes 3 parameters",
        "(define-fun veto () Bool true)": "no define-fun for 'vote'",
    }.items():
        with pytest.raises(InputError, match=cause):
            parse_response(text, "r", spec)


def test_the_command_stands_in_for_a_solver(tmp_path):
    done = run_cegis("synth", VOTE)
    assert (done.returncode, done.stdout[:20]) == (0, "(\n(define-fun vote (")
    (tmp_path / "answer.sl").write_text(done.stdout)
    assert run_cegis("verify", VOTE, tmp_path / "answer.sl").returncode == 0
    for flags, expected in (
        (["--max-size", 3], (1, "infeasible\n")),
        (["--max-queries", 1], (3, "fail\n")),
    ):
        done = run_cegis("synth", VOTE, *flags)
        assert (done.returncode, done.stdout) == expected


def numbered(size, formula):
    names = " ".join(f"x{index}" for index in range(size))
    return parse_spec(f"inputs {names}\noutputs y\nrequire y <-> ({formula})\n")


@pytest.mark.parametrize("rule", ["smallest", "random"])
@pytest.mark.parametrize(
    ("size", "formula", "least"),
    [
        (10, "x0 & x1 ^ (x2 | x3) ^ x4 & (x5 ^ x6) ^ x9", 15),
        (24, "x0 & x11 ^ (x2 | x23)", 7),
        (30, " ^ ".join(f"x{index}" for index in range(30)), 59),
    ],
)
def test_the_default_grammar_finds_read_once_forms(size, formula, least, rule):
    (output,) = synthesize(numbered(size, formula), program_class="expr", rule=rule).outputs
    assert (output.program.size, output.minimal) == (least, True)


def test_a_wide_cover_is_factored():
    terms = (f"x0 & x{i} & x{i + 1}" for i in range(1, 25, 2))
    (output,) = synthesize(numbered(40, " | ".join(terms)), program_class="expr").outputs
    assert (output.program.literals, output.minimal) == (25, True)


def test_a_hopeless_search_stops_undecided():
    inputs, rng = tuple("abcdeghi"), Random(0)
    sample = Sample.of(inputs, {point: rng.random() < 0.5 for point in range(256)})
    with pytest.raises(Stopped):
        GrammarClass(inputs).fit_sample(sample, Budget(time.monotonic() + 0.5), 60)


def test_macros_that_double_within_a_grammar_are_refused():
    macros = "(define-fun m0 ((p Bool) (q Bool)) Bool (xor (and p q) (or p (not q))))"
    for i in range(60):
        macros += f"(define-fun m{i + 1} ((p Bool) (q Bool)) Bool (m{i} (m{i} p q) q))"
    with pytest.raises(InputError, match="expand past"):
        solve(with_grammar(one_rule("(m60 B B)"), "x", before=macros))


@needs_shared
def test_the_public_problems_are_decided():
    impossible = set()
    for path in sorted((SHARED / "data/sygus").iterdir()):
        if path.name not in ("CrCy_6-P10_6-P10.sl", "v1_t13.sl", "CrCy_10-sbox2-D7-sIn1.sl"):
            result = solve(path.read_text(), minimize=False)
            if result.status != "solved":
                assert result.status == "unrealizable"
                impossible.add(path.name)
            assert all(isinstance(o.program, Derivation | None) for o in result.outputs)
    assert impossible == {"CrCy_10-sbox2-D5-sIn79.sl", "cvc5_simple-not-in-grammar.sy"}


def test_an_open_ended_int_grammar_is_widened_until_it_fits():
    text = """
    (synth-fun f ((x Bool) (y Bool) (z Bool)) Bool ((S Bool) (I Int))
      ((S Bool ((>= I I))) (I Int (2 (ite x 1 0) (ite y 1 0) (ite z 1 0) (+ I I)))))
    (declare-var a Bool) (declare-var b Bool) (declare-var c Bool)
    (constraint (= (f a b c) (or (and a b) (and b c) (and a c))))
    (check-synth)
    """
    spec = parse_spec(text, format="sygus")
    program = synthesize(spec)["f"].program
    assert [program(point) for point in range(8)] == [p.bit_count() >= 2 for p in range(8)]
    assert "ignores the spec's grammar" in synthesize(spec, program_class="dnf").warnings[0]


def test_one_node_is_minimal_although_the_grammar_is_searched_in_part():
    text = """(set-logic ALL)
    (synth-fun h ((p Bool)) Bool ((B Bool) (N Int))
      ((B Bool (p (< N N))) (N Int ((Constant Int)))))
    (constraint (h true)) (constraint (not (h false))) (check-synth)"""
    found = synthesize(parse_spec(text, format="sygus"))["h"]
    assert (found.size, found.minimal) == (1, True)
