"""Specs and candidates from other languages, against those languages' own evaluation."""

import warnings
from contextlib import suppress
from itertools import product
from random import Random

import pytest
import z3

import cegis
from cegis import InputError, Text, Verifier, assert_equivalent
from tests.support import run_python

INPUTS = "x: -3..5 y: 1..3 a b role: {admin, staff, guest}"
POINTS = [
    dict(zip(("x", "y", "a", "b", "role"), values, strict=True))
    for values in product(
        range(-3, 6), (1, 2, 3), *[(False, True)] * 2, ("admin", "staff", "guest")
    )
]
CONDITIONS = [
    *("not x > 2", "a and b | (x < y)", "not a | b", "not a & b or a ^ b", "x > 1 & y"),
    *("-1 < x <= y != 2", "bool(x and not y - 1)", "a + b + x >= 2", "a == b != (x is None)"),
    *("x < 1.5", "x != 2.5 and x >= -99", "2.0 == x or y > 99", "y <= 2 != x"),
    *("x * y - 2 >= -x", "x // y == x % y", "(x & 6 | y) ^ 1 > ~x", "x << 2 > x >> 1"),
    *("x * 0.5 < 1.25", "abs(x) == max(y, 2, min(x, 1))", "(x if a else y) in (1, 2, 9)"),
    *("x not in range(y)", "x in range(-1, 99)", "all([a, x]) or any((b, y > 2))", "a is True"),
    *("role == 'admin' or role not in ['staff']", "'guest' != role if b else sum([a, x]) < 0"),
]


def python(text):
    return Text(text, language="python")


def holding(condition, inputs=INPUTS):
    return [dict(c.inputs) for c in Verifier(condition, inputs=inputs).counterexamples(False)]


@pytest.mark.parametrize("text", CONDITIONS)
def test_a_condition_means_what_python_says(text):
    assert holding(python(text)) == [p for p in POINTS if eval(text, dict(p))]


@pytest.mark.parametrize(
    ("one", "other", "inputs"),
    [
        ("not x > 5", "x <= 5", None),
        ("not x > 5", "x <= 5", "x: 0..10"),
        ("x > 5", "x >= 6", "x: 0..10"),
        ("0 < x <= 5", "x in 1..5", "x: 0..10"),
        ("x % 2 == 1 and x < 4", "x in {1, 3}", "x: 0..10"),
        ("not (x < y or y < 0.5)", "0.5 <= y <= x", None),
        ("role in ('a', 'b') and ok", 'ok and not (role != "a" and role != "b")', None),
        ("user.role is not Role.ADMIN", "not user.role == Role.ADMIN", None),
        ("a == b", "a <-> b", None),
        ("a if c else b", "c & a | !c & b", None),
    ],
)
def test_equivalent_text(one, other, inputs):
    assert_equivalent(one, other, inputs=inputs)
    assert_equivalent(other, one, inputs=inputs)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x > 5", "x >= 6"),
        ("x > 5", "x > 5.001"),
        ("x == 1", "x != 0"),
        ("x < -7", "False"),
        ("role != 'a'", "role == 'b'"),
        ("a == b or b == c or a == c", "True"),
        ("0 < " + " < ".join("abcdefghijk") + " < 1", "False"),
    ],
)
def test_undeclared_names_are_any_values(one, other):
    with pytest.raises(AssertionError, match="not equivalent") as caught:
        assert_equivalent(one, other)
    pairs = (pair.split("=") for pair in str(caught.value).splitlines()[0].split()[3:])
    values = {name: text if text.isalpha() else float(text) for name, text in pairs}
    assert eval(one, values) != eval(other, values)


def test_a_type_is_inferred_only_where_that_is_exact():
    for attempt in (
        lambda: Verifier("x > 5"),  # a later candidate could bring finer constants
        lambda: assert_equivalent("x * 2 > 5", "x > 2"),
        lambda: assert_equivalent(python("x & y == 3"), "False"),
        lambda: assert_equivalent("x and x + 1 == 3", "False"),
    ):
        with pytest.raises(InputError, match="'x' needs a type"):
            attempt()


def test_an_output_that_is_not_bool():
    verifier = Verifier(
        "inputs n: 0..9\noutputs y: {lo, hi}\nrequire y == (if n < 5 then lo else hi)"
    )
    assert verifier.check("'hi' if n > 4 else 'lo'")
    assert verifier.check("'hi' if n > 5 else 'lo'").inputs == {"n": 5}


def test_text_that_two_languages_read_differently_is_refused():
    for text, meaning in [("a and b | c", "a & b | c"), ("not a & b", "!a & b")]:
        with pytest.raises(InputError, match="in Python"):
            assert_equivalent(meaning, text)
        with pytest.raises(InputError, match="in Python"):
            Verifier(meaning).check(text)
        assert_equivalent(meaning, Text(text))
    assert_equivalent("a and (b | c) or not a", python("a and b | c or not a"))


@pytest.mark.parametrize(
    ("one", "other", "inputs", "difference"),
    [
        ("5 if age < 18 else 10", "7 if age < 65 else 99", None, "should be 5, but is 7"),
        ("5 if age < 18 else 10", "10 if age >= 18 else 5.0", None, None),
        ("0 if x < 1 else 1 if x < 5 else 2", "0 if x < 1 else 1 if x < 6 else 2", None, "x=5 "),
        ("'a' if x < 1 else 'b'", "'a' if x < 1 else None", None, "should be b, but is null"),
        ("1 if x < 1 else 0", "x < 1", None, None),
        ("x is not True", "x is False", None, "x=null"),
        ("x", "x == True", None, "x=2"),
        ("x is True", "not (x is not True)", None, None),
        ("x or 5", "x if x != 0 else 5", "x: -3..9", None),
        ("x or 5", "x or 6", "x: -3..9", "x=0 the value should be 5, but is 6"),
        ("x * 2 - 1", "x + x + 1", "x: -3..9", "x=-3 the value should be -7, but is -5"),
        ("x", "bool(x)", "x: 0..9", "x=2"),
        ("x if x > y else y", "y if x < y else x", "x: 0..9 y: 0..9", None),
    ],
)
def test_expressions_are_compared_by_value(one, other, inputs, difference):
    if difference is None:
        assert_equivalent(one, other, inputs=inputs)
    else:
        with pytest.raises(AssertionError, match=difference):
            assert_equivalent(one, other, inputs=inputs)


def test_a_verifier_takes_no_number_for_its_truth():
    fare = Verifier("5 if age < 18 else 10", inputs="age: 0..120")
    assert fare.check("5 if age <= 18 else 10").inputs == {"age": 18}
    for number in ("5 if age < 18 else 0", "age"):
        with pytest.raises(InputError, match="bool"):
            Verifier("age > 0", inputs="age: 0..120").check(python(number))
    assert Verifier("a", inputs="a n: 0..3", assume=python("n")).check("a & n > 0")


def test_the_nearest_number_is_found_by_default():
    verifier = Verifier("age <= 20 | age >= 60", inputs="age: 0..120")
    assert verifier.contrast({"age": 59}).inputs == {"age": 60}


def test_names_without_types():
    assert Verifier("a & b", inputs="b a").spec.inputs == ("b", "a")
    assert str(cegis.simplify("t < 5 & t < 10")["y0"].program) == "t < 5"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a and\n b", "<condition>:1:6"),
        ("a and rol == 1", "1:7: 'rol' is not an input .did you mean 'role'"),
        ("role == 'admn'", "did you mean 'admin'"),
        ("role < 'staff'", "no order"),
        ("~a", "always true"),
        ("(x or 3) > 2", "not supported"),
        ("y % x", "always positive"),
        ("x < 0x" + "f" * 5000, "more than 512 bits"),
        ("a > 5", "a is a bool, but `a > 5` takes it for a number$"),
        ("x is 1", "write =="),
        ("-" * 5000 + "x", "nested"),
        ("x" + " * x" * 100, "one-bit operations"),
        ("a or " * 30000, "too many characters"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        Verifier(python(text), inputs=INPUTS)


def test_mutated_conditions_raise_only_our_errors():
    rng, verifier, read = Random(0), Verifier("a", inputs=INPUTS), 0
    pieces = [
        *" ".join(CONDITIONS).split(),
        "None",
        "1e999",
        "b'x'",
        "*a",
        "...",
        "\0",
        "A.b",
        "()",
    ]
    for _ in range(600):
        words = rng.choice(CONDITIONS).split()
        words[rng.randrange(len(words))] = rng.choice(pieces)
        with suppress(InputError):
            read += verifier.check(python(" ".join(words))).status != "unknown"
        with suppress(InputError, AssertionError), warnings.catch_warnings(action="ignore"):
            assert_equivalent(" ".join(words), "a")
    assert read > 50


def test_text_is_never_a_file_and_never_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "solution.cegis").write_text("a & b")
    verifier = Verifier("a & b")
    assert verifier.check("solution.cegis") and verifier.check(Text("y0 = b & a"))
    for text in (Text("solution.cegis"), python("solution.cegis"), python("open('made', 'w')")):
        for attempt in (verifier.check, lambda text: Verifier(text, inputs=["a", "b"])):
            with pytest.raises(InputError):
                attempt(text)
    assert [path.name for path in tmp_path.iterdir()] == ["solution.cegis"]


def test_sympy():
    sympy = pytest.importorskip("sympy")
    a, b, x, y = sympy.symbols("a b x y")
    for term in (
        sympy.ITE(a, sympy.Xor(a, b, x > 0), ~b),
        sympy.Equivalent(a, b, sympy.Ne(x, y)) | (a >> (x**2 - y / 2 <= 1.5)) & (abs(x) > 2),
    ):
        points = [p for p in POINTS if p["role"] == "admin"]
        found = [p for p in holding(term) if p["role"] == "admin"]
        assert found == [
            p for p in points if term.xreplace({s: sympy.S(p[s.name]) for s in (a, b, x, y)})
        ]
    assert_equivalent(~(x > 5) & a, "a and x <= 5")
    assert str(cegis.synthesize(a & b | a & ~b)["y0"].program) == "a"


def test_other_libraries_are_not_imported():
    code = "import cegis, sys; cegis.assert_equivalent('x > 1', '1 < x'); print(*sys.modules)"
    assert not {"sympy", "z3"} & set(run_python(code).stdout.split())


def test_z3_variables_are_fields():
    x, y, n = z3.BitVec("x", 16), z3.BitVec("y", 16), z3.Int("n")
    assert_equivalent(x + y == (x ^ y) + 2 * (x & y), True)
    assert Verifier(x + y == x | y).check(True).inputs == {"x": 1, "y": 1}
    assert Verifier(z3.UGT(x, 500)).check("x >= 500").inputs == {"x": 500}
    assert Verifier(n * n > 50, inputs="n: -9..9").check(n > 7).inputs == {"n": -9}
    bounded = Verifier(n * n > 50, assume=[n >= -9, n <= 99, n % 2 == 0])
    assert [c.inputs["n"] for c in bounded.counterexamples(n > 7)] == [-8]
    assert_equivalent(n > 5, n >= 6, assume=z3.And(n >= 0, n < 1000))
    result = cegis.synthesize(z3.And(n >= 18, z3.Bool("member")), inputs="n: 0..120")
    assert str(result["y0"].program) == "n >= 18 & member"
