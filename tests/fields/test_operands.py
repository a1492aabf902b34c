"""Constants and fields on either side of a test, and what is written from such programs."""

import itertools

import pytest

import cegis
from cegis.formats import parse_programs, programs_of
from tests.formats.helpers import read


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("2 in a..b", lambda a, b: a <= 2 <= b),
        ("2 in {a, b}", lambda a, b: 2 in (a, b)),
        ("!(1 in {b, a..b})", lambda a, b: not (b == 1 or a <= 1 <= b)),
        ("a in {0, 2..b}", lambda a, b: a == 0 or 2 <= a <= b),
    ],
)
def test_fields_as_members(text, meaning):
    program = cegis.parse_program(text, "a: 0..3 b: 0..3")
    for a, b in itertools.product(range(4), repeat=2):
        assert program({"a": a, "b": b}) == meaning(a, b)


def test_names_that_a_table_does_not_list_cannot_be_compared():
    rows = "a,b,,y / red,red,,yes / red,any,,no / any,red,,no / any,any,,yes"
    with pytest.raises(cegis.InputError, match="declare its values"):
        cegis.Verifier(read(rows, "csv", hit="first")).check(cegis.Text("a == b"))


def test_a_value_that_is_named_like_a_field_of_its_type():
    program = cegis.parse_program("home == away", "home: {home, away} away: {home, away}")
    assert program({"home": "away", "away": "home"})
    assert not program({"home": "home", "away": "home"})


def test_a_value_that_holds_an_equals_sign_is_printed_as_it_is():
    values = ", ".join(['"a == b"', *(f"v{index}" for index in range(20))])
    program = cegis.parse_program('!(x in {"a == b", v0})', f"x: {{{values}}}")
    assert str(program) == '!(x in {"a == b", v0})'


def test_bits_may_give_a_value_of_another_type():
    program = cegis.parse_program("if a then high else low", "a b", type="{low, high}")
    assert program({"a": True, "b": False}) == "high"


def test_an_expression_over_fields_is_written_with_its_definitions_or_refused():
    spec = read("inputs t: 0..9 a / outputs y / require y <-> a ^ t > 3", "cegis")
    text = cegis.emit("cegis", spec, parse_programs("define d = t > 3\ny = a ^ d", spec))
    assert cegis.Verifier(spec).check(parse_programs(text, spec))
    with pytest.raises(cegis.InputError, match="cegis simplify"):
        cegis.emit("cegis", spec, programs_of(spec, spec))


def emitted(format, inputs, text):
    spec = read(f"inputs {inputs} / outputs y / require y <-> {text}", "cegis")
    return cegis.emit(format, spec, parse_programs(text, spec))


@pytest.mark.parametrize("type", ["0.0..1.0?", "float32?"])
def test_python_rounds_a_number_that_may_be_null(type):
    names = {}
    exec(emitted("python", f"x: {type}", "x >= 0.4"), names)
    assert [names["y"](x) for x in (0.7 - 0.3, 0.4, 0.3, None)] == [True, True, False, False]


@pytest.mark.parametrize("format", ["c", "verilog"])
def test_no_integer_stands_for_a_float_or_null(format):
    with pytest.raises(cegis.InputError, match="has no type for"):
        emitted(format, "x: float32?", "x >= 0.4")


def c_of(source, folder):
    (folder / "f.py").write_text(source)
    spec = cegis.read_spec(f"{folder}/f.py:f")
    return cegis.emit("c", spec, cegis.simplify(spec).programs, name="g")


def test_c_refuses_a_constant_that_a_double_would_change(tmp_path):
    with pytest.raises(cegis.InputError, match="too many digits"):
        c_of("def f(n: int): return 3 if n in (2**53 + 1, 7) else 4", tmp_path)


def test_a_large_float_is_not_the_power_of_ten_that_it_prints_as(tmp_path):
    source = "def f(w: float): return w < 1e23\ndef g(w: float): return w < 10**23"
    (tmp_path / "f.py").write_text(source)
    assert not cegis.Verifier(f"{tmp_path}/f.py:f").check(f"{tmp_path}/f.py:g")
    spec, names = cegis.read_spec(f"{tmp_path}/f.py:f"), {}
    exec(cegis.emit("python", spec, cegis.simplify(spec).programs), names)
    assert [names["y0"](w) for w in (9.9e22, 1e23)] == [True, False]
