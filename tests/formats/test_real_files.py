"""Files as other tools write them, and files that other tools must be able to read."""

from itertools import product

import pytest
import z3

import cegis
from cegis.formats import emit, parse_program, parse_spec, read_programs
from cegis.formats.foreign import refuse_foreign
from cegis.formats.sygus import write_response
from cegis.runtime.errors import InputError
from tests.formats.helpers import column, read, refusal

MODEL = "c 1 Car / c 2 Radio / c 3 Navi / p cnf 3 2 / 1 0 / -3 2 0"


def test_dimacs_variables_match_by_name():
    verifier = cegis.Verifier(read(MODEL, "dimacs"))
    swapped = MODEL.replace("2 Radio", "2 Navi").replace("3 Navi", "3 Radio")
    assert verifier.check(read(swapped, "dimacs")).point == "101"
    assert verifier.check(read(swapped.replace("-3 2", "-2 3"), "dimacs")).status == "verified"


@pytest.mark.parametrize(
    ("comments", "inputs"),
    [
        ("c 2 Radio", ("x0", "Radio", "x2")),
        ("c 1 Air con / c 2 Sun roof / c 3$ aux", ("Air con", "Sun roof", "aux")),
        ("C var 1 a / c 2: b / c 3 = c", ("a", "b", "c")),
        ("c 1 a / c 2 a / c 3 x0", ("a", "a_2", "x0")),
        ("c 3 variables / c 1 clause / c 1 -2 0 / c 4 d", ("x0", "x1", "x2")),
        ("c 2 pigeons in one hole", ("x0", "x1", "x2")),
    ],
)
def test_which_dimacs_comments_are_names(comments, inputs):
    assert read(f"{comments} / p cnf 3 1 / 1 0", "dimacs").inputs == inputs
    assert read(f"p cnf 3 1 / 1 0 / {comments}", "dimacs").inputs == inputs


@pytest.mark.parametrize(
    ("format", "text", "values", "warning"),
    [
        ("dimacs", "p cnf 2 2 / 1 0 / -2", "0010", "does not end in 0"),
        ("pla", ".i 2 / .o 1 / .design x / 11 1", "0001", "'.design' on line 3"),
        ("blif", ".inputs a b / .outputs y / .clock c / .names a b y / 11 1", "0001", "'.clock'"),
        ("blif", ".inputs a / .outputs y / .names a y / 0 1 / .names u t / 1 1", "10", "'u'"),
        ("bench", "INPUT(a) / OUTPUT(y) / t = NOT(u) / y = NOT(a)", "10", "'u' on line 3"),
    ],
)
def test_read_with_a_warning(format, text, values, warning):
    spec = read(text, format)
    assert column(spec) == values
    assert warning in " ".join(spec.warnings)


@pytest.mark.parametrize(
    "labels", ["a RD# #WR", "a RD# #WR # active low", "a RD# #WR #low", "a / RD# #WR"]
)
def test_pla_labels_run_to_the_next_blank(labels):
    spec = read(f".i 3 / .o 1 / .ilb {labels} / .ob CS# / 111 1#a comment", "pla")
    assert (spec.inputs, spec.outputs, spec.warnings) == (("a", "RD#", "#WR"), ("CS#",), ())


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("maj(a, b, c, d)", lambda *xs: sum(xs) > 2),
        ("MAJ(a, !b, c & d)", lambda a, b, c, d: a + (not b) + (c and d) > 1),
        ("all(a, any(b, c), !d)", lambda a, b, c, d: a and (b or c) and not d),
        ("sumgt(a, b, c, d, 1)", lambda *xs: sum(xs) > 1),
        ("sumlt(a, b, c, d, 2)", lambda *xs: sum(xs) < 2),
        ("sumis(a, a, b, c, d, 3), 1.0", lambda *xs: xs[0] + sum(xs) == 3),
    ],
)
def test_boolnet_operators(rule, holds):
    spec = read(f"targets, factors, probabilities / a, {rule}", "bnet").over_parameters()
    assert column(spec) == "".join("01"[bool(holds(*xs))] for xs in product((0, 1), repeat=4))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("b, 0.5", "probabilistic"),
        ("b[-2]", "time delays"),
        ("timegt(3)", "previous state"),
        ("sumgt(a, b)", "ends in a number"),
        ("most(a, b)", "unknown operator"),
    ],
)
def test_what_a_network_cannot_hold(rule, message):
    assert message in refusal(f"a, {rule}", "bnet")


def test_boolnet_operators_are_not_written_as_names():
    spec = parse_spec("inputs Any sumgt\noutputs maj\nrequire maj <-> Any & sumgt")
    text = emit("bnet", spec, {"maj": parse_program("Any & sumgt", spec.inputs)})
    assert text.endswith("maj_, Any_ & sumgt_\n")
    assert read(text, "bnet").inputs == ("maj", "Any", "sumgt")


GATES = ".i 3 / .o 3 / .ilb not and_ bvadd / .ob and xor str.len / 11- 100 / 0-1 011"
IN_A_GRAMMAR = """(set-logic UF)
(define-fun abs ((mod Bool) (b Bool)) Bool (and mod (not b)))
(synth-fun select ((div Bool) (b Bool)) Bool
  ((store Bool)) ((store Bool (div b (abs store store)))))
(declare-var exp Bool) (declare-var y Bool)
(constraint (= (select exp y) (and exp y))) (check-synth)"""


def test_reserved_symbols_are_renamed_in_answers(tmp_path):
    spec = read(GATES, "pla")
    programs = cegis.synthesize(spec).programs
    uses = "(assert (and (and__2 true true false) (xor true (xor_ true true true))))"
    assert z3.is_true(z3.simplify(z3.parse_smt2_string(emit("smt2", spec, programs) + uses)[0]))
    for text in (emit("smt2", spec, programs), write_response(spec, programs)):
        assert "|" not in text
        (tmp_path / "answer.smt2").write_text(text)
        assert cegis.Verifier(spec).check(read_programs(tmp_path / "answer.smt2", spec))


def test_an_answer_keeps_the_names_of_its_problem():
    spec = read(IN_A_GRAMMAR, "sygus")
    assert "(define-fun select ((div " in write_response(spec, cegis.synthesize(spec).programs)


@pytest.mark.parametrize(("text", "format"), [(GATES, "pla"), (IN_A_GRAMMAR, "sygus")])
def test_cvc5_solves_the_problem_that_was_meant(text, format, tmp_path):
    cvc5 = pytest.importorskip("cvc5")
    spec, solver = read(text, format), cvc5.Solver(cvc5.TermManager())
    solver.setOption("sygus", "true")
    parser, answer = cvc5.InputParser(solver), ""
    problem = emit("sygus", spec, {}).replace("(set-logic UF)", "(set-logic ALL)")
    parser.setStringInput(cvc5.InputLanguage.SYGUS_2_1, problem, "problem")
    while not (command := parser.nextCommand()).isNull():
        answer += command.invoke(solver, parser.getSymbolManager())
    (tmp_path / "answer.sl").write_text(answer)
    assert cegis.Verifier(spec).check(tmp_path / "answer.sl").status == "verified"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("// adder\nmodule top (input a, output y);\nassign y = a;\nendmodule", "Verilog"),
        ("library ieee;\nENTITY top IS\nend;", "VHDL"),
        ('<?xml version="1.0"?>\n<project source="2.7.1" version="1.0">', "Logisim circuit"),
        ("a b | y\n~~~~~~~\n0 0 | 1", "Logisim truth table"),
    ],
)
def test_foreign_formats_are_named(text, name):
    with pytest.raises(InputError, match=name):
        refuse_foreign(text, "file")
