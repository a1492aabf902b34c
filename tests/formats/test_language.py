import pickle

import pytest
from hypothesis import given

from cegis.formats import formula_text, parse_formula, parse_program, parse_programs, read_spec
from cegis.logic.bitsets import cube_columns, evaluate
from cegis.logic.formula import variables
from cegis.logic.programs import CNF, DNF, DecisionList, Expression
from cegis.runtime.errors import InputError
from tests.formats.helpers import AWKWARD, column, programs, read, refusal, table, tangle
from tests.support import ROOT

ABC = ("a", "b", "c")
HEAD = "inputs a b / outputs y / "


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a | b & !c", lambda a, b, c: a or (b and not c)),
        ("a ^ b & c", lambda a, b, c: a ^ (b and c)),
        ("a | b ^ c", lambda a, b, c: a or (b ^ c)),
        ("a | b -> c", lambda a, b, c: not (a or b) or c),
        ("a -> b -> c", lambda a, b, c: not a or not b or c),
        ("a -> b <-> c", lambda a, b, c: (not a or b) == c),
        ("a <-> b <-> c", lambda a, b, c: (a == b) == c),
        ("NOT a AND ~b or c xor TRUE", lambda a, b, c: (not a and not b) or not c),
        ("a && 1 || b & 0 | false", lambda a, b, c: a),
        ("if a then b elif b then !c else c", lambda a, b, c: b if a else not c if b else c),
        ("a & # why\n   b\n\n# more\n| (\n  c\n)", lambda a, b, c: (a and b) or c),
        ("a & !a", lambda a, b, c: False),
        ("(a | !a) & b", lambda a, b, c: b),
    ],
)
def test_operators(text, meaning):
    expected = "".join("01"[meaning(p >> 2, p >> 1 & 1, p & 1)] for p in range(8))
    assert table(parse_program(text, ABC)) == expected


@pytest.mark.parametrize(
    ("text", "kind", "size"),
    [
        ("a & !b | c", DNF, 2),
        ("false", DNF, 0),
        ("true", DNF, 1),
        ("(a | !b) & c", CNF, 2),
        ("if a & !b then 1 elif c then 0 else 1", DecisionList, 2),
        ("!(a & b & c) ^ a & b", Expression, 10),
    ],
)
def test_shapes(text, kind, size):
    program = parse_program(text)
    assert (type(program), program.size) == (kind, size)
    assert kind is Expression or str(program) == text


def test_inputs_default_to_their_order_of_appearance():
    assert parse_program('define t = z ^ "q r"\nnothing & t | z').inputs == ("z", "q r", "nothing")


@given(programs(("a", "x[0]", "if", 'q"\\\n')))
def test_what_is_printed_parses_back(program):
    assert table(parse_program(str(program), program.inputs)) == table(program)
    assert pickle.loads(pickle.dumps(program)) == program


def test_awkward_names_parse_back():
    program = Expression(AWKWARD, tangle(AWKWARD, len(AWKWARD)))
    assert set(parse_program(str(program)).inputs) == set(AWKWARD)


def test_shared_and_deep_formulas_are_written_with_definitions():
    inputs = ("a", "b", "t1", "t2")
    chain = variables(inputs)[0]
    for level in range(6000):
        chain = ~(chain & variables(inputs)[level % 4])
    for formula in (tangle(inputs, 300), chain):
        text = formula_text(formula)
        assert text.startswith("define t3 = ") and len(text) < 100_000
        columns = dict(zip(inputs, cube_columns(4), strict=True))
        before, after = evaluate([formula, parse_formula(text, inputs)], columns, 0xFFFF)
        assert before == after
    with pytest.raises(InputError, match="shares too much"):
        _ = Expression(inputs, tangle(inputs, 300)).smt2


def test_a_long_flat_formula():
    names = [f"x{i}" for i in range(11)]
    terms = (
        " & ".join("!"[: 1 - (p >> 10 - i & 1)] + name for i, name in enumerate(names))
        for p in range(1024, 2048)
    )
    spec = read(
        f"inputs {' '.join(names)} / outputs y / require y <-> {' | '.join(terms)}", "cegis"
    )
    columns = dict(zip(names, cube_columns(11), strict=True))
    assert evaluate([spec.requires(True)], columns, (1 << 2048) - 1) == [columns["x0"]]


def test_the_alarm():
    spec = read_spec(ROOT / "specs/alarm.cegis")
    assert spec.inputs == ("door", "window", "armed", "test")
    assert column(spec) == "000-001-001-001-"
    assert spec.defaults == {"program_class": "dnf", "rule": "smallest"}


def test_examples_and_settings():
    spec = read(
        "Inputs a, class / outputs y z / example 1- -> 1- / example 0 0->0 1 / require class -> z"
        " / width 2 / MAX-SIZE 3 / anchor 01 / radius 1 / cost Literals / ties random",
        "cegis",
    )
    assert (column(spec, "y"), column(spec, "z")) == ("0-11", "11-1")
    assert spec.defaults == {
        **{"width": 2, "max_size": 3, "anchor": "01", "radius": 1},
        **{"cost": "literals", "ties": "random"},
    }


def test_warnings():
    spec = read("inputs a / outputs y z / assume a / example 0 -> 1-", "cegis")
    assert spec.warnings == (
        "nothing constrains output 'z'",
        "the example on line 4 breaks an assumption, so it has no effect",
    )


def test_a_grammar_keeps_its_alternatives_as_written():
    spec = read(HEAD + "require y / grammar S ::= a ; S & S ; !T / grammar T ::= b ; 1", "cegis")
    rules = spec.grammars["y"].rules
    assert [(term.op, len(term.args)) for term in rules["S"]] == [
        ("input", 0),
        ("and", 2),
        ("not", 1),
    ]
    assert list(rules) == ["S", "T"] and spec.defaults == {"program_class": "expr"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "require y <-> a & / class dnf", "3:18: syntax error: unexpected end of line"),
        (HEAD + "require y <-> (a", "3:17: syntax error: unexpected end of line; expected ')'"),
        (HEAD + "require y = a", "equivalence is written <->"),
        (HEAD + "require y <-> bb", "3:15: undeclared name 'bb' (did you mean 'b'?)"),
        (HEAD + "requires y", "did you mean 'require'"),
        (HEAD + "example 101 -> 1", "3:1: this example has 3 input bits, but there are 2"),
        (HEAD + "example 10 -> ", "has 0 output bits"),
        (HEAD + "assume a | y", "3:12: an assumption is about inputs alone"),
        (HEAD + "define t = t", "used before its definition on line 3"),
        (HEAD + "define a = b", "already declared"),
        (HEAD + "require y / rule os:system", "any other rule is chosen with --rule"),
        (HEAD + "require y / width 1 / width 2", "already set to 1"),
        (HEAD + "require y / anchor 1", "must be 2 bits"),
        (HEAD + "require y / grammar S ::= y", "cannot use an output"),
        (HEAD + "require y / grammar S ::= T", "undeclared name 'T'"),
        (HEAD, "nothing is asked"),
        ("inputs a true / outputs y", "needs double quotes"),
        ("inputs x[0] / outputs y", "double quotes"),
        ('inputs "\\ud800" / outputs y', "bad escape"),
        ("inputs a / outputs a", "already among the inputs"),
        ("inputs a", "no outputs"),
    ],
)
def test_errors(text, message):
    assert message in refusal(text, "cegis")


def test_files_of_programs():
    spec = read("inputs a b / outputs y z / require y ^ z", "cegis")
    found = parse_programs("# two\ndefine t = a ^ b\nz = !t\ny = a & b\n", spec)
    assert {name: table(program) for name, program in found.items()} == {"z": "1001", "y": "0001"}
    for text, message in [
        ("a", "NAME = PROGRAM"),
        ("w = a", "no output 'w'"),
        ("y = a\ny = b", "2:1: a second program"),
        ("y = z", "undeclared name 'z'"),
        ("# nothing", "no program"),
    ]:
        with pytest.raises(InputError, match=message):
            parse_programs(text, spec)


def test_shipped_specs_mean_what_they_say():
    specs = {path.stem: read_spec(path) for path in (ROOT / "specs").iterdir()}
    assert len(specs) >= 15 and not any(spec.warnings for spec in specs.values())
    assert column(specs["comparator"]) == "".join("01"[p >> 4 > p & 15] for p in range(256))
    assert column(specs["seven_segment"], "e") == "1010001010------"
    assert column(specs["priority_encoder"], "q2") == "-" + "0" * 15 + "1" * 240
    assert column(specs["unrealizable"]) == "010011!!"
    assert [group.outputs for group in specs["arbiter"].groups] == [("grant0", "grant1", "grant2")]
