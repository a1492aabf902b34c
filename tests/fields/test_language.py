"""Typed specs and programs, against Python's own arithmetic."""

from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cegis
from cegis.formats import parse_signature
from cegis.logic.boxes import Test, prefix
from cegis.logic.points import Cube
from tests.support import ROOT

SMALL = "a: -3..2 x: 0.5..1.2 k: {p, in, count} w: bits[3] b"
POINTS = list(
    product(range(-3, 3), [0.5, 0.9, 1.0, 1.2], ["p", "in", "count"], range(8), (False, True))
)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a in -2..0 & !x > 0.95", lambda a, x, k, w, b: -2 <= a <= 0 and x <= 0.95),
        ("a + 2 > x - -0.1", lambda a, x, k, w, b: a * 10 + 20 > round(x * 10) + 1),
        ("0 <= a | k in {in, count}", lambda a, x, k, w, b: a >= 0 or k != "p"),
        ("w == 0b1?0 ^ w[2:1] < 2", lambda a, x, k, w, b: (w in (4, 6)) != (w < 4)),
        ("count(b, w[0], a == w) >= 2", lambda a, x, k, w, b: b + w % 2 + (a == w) >= 2),
        ("(if b then a else -a) in {1, 2}", lambda a, x, k, w, b: (a if b else -a) in (1, 2)),
        ("b == (x != 1)", lambda a, x, k, w, b: b == (x != 1)),
    ],
)
def test_meaning(text, meaning):
    program = cegis.parse_program(text, SMALL)
    again = cegis.parse_program(str(program), SMALL)
    for point in POINTS[::7]:
        assert program(point) == again(point) == meaning(*point), point


def test_comparisons_do_not_chain():
    with pytest.raises(cegis.InputError, match="syntax error"):
        cegis.parse_program("k != (if b then p else in) == true", SMALL)


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ("require age >= 200", 16, "200 is out of its range"),
        ("require age == 1.5", 16, "1.5 is not among the values 0..120"),
        ("require role == admn", 17, "did you mean 'admin'"),
        ("require role < admin", 16, "no order"),
        ("require y & age", 13, "expected a condition, not age"),
        ("require age == role", 9, "expected a number, not role"),
        ("require src in 10.0.0.1/8", 16, "the block starts at 10.0.0.0"),
        ("require src in 10.0.0.0/33", 16, "from 0 to 32"),
        ("require src == 10.0.0.256", 16, "not an IPv4 address"),
        ("require op[4]", 9, "bits 3 down to 0"),
        ("require op == 0b1?", 15, "has 2 bits, not 4"),
        ("require age in 65..18", 16, "low end first"),
        ("require agee > 3", 9, "did you mean 'age'"),
        ("require sum(y) > 0", 9, "there is only count"),
        ("assume y & age > 3", 8, "about inputs alone"),
        ("example y=1 -> y=1", 9, "'y' is not an input"),
        ("example 1 -> 1", 1, "by name"),
        ("inputs n: 9..1", 11, "low end first"),
        ("inputs n: int", 11, "unknown type 'int'"),
        ("inputs n: bits[999]", 16, "1 to 256 bits"),
        ("inputs n: {a, a}", 12, "twice"),
        ('inputs "op[0]"', 8, "already among the inputs"),
    ],
)
def test_an_error_names_its_place(line, column, cause):
    inputs = "inputs age: 0..120 role: {admin, staff} src: ipv4 op: bits[4]"
    text = f"{inputs}\noutputs y\n{line}\nrequire y"
    with pytest.raises(cegis.InputError, match=cause) as caught:
        cegis.parse_spec(text)
    assert (caught.value.line, caught.value.column) == (3, column)


def test_no_name_has_become_reserved():
    target = "in & count & bits & ipv4 & bool & n in 1..2"
    spec = f"inputs in count bits ipv4 bool n: 0..3\noutputs y\nrequire y <-> {target}"
    assert str(cegis.synthesize(spec)["y"].program) == target


def test_a_spec_of_bits_may_count():
    result = cegis.synthesize("inputs a b c\noutputs y\nrequire y == (count(a, b, c) >= 2)")
    assert isinstance(result["y"].program, cegis.DNF) and result["y"].size == 3
    cegis.assert_equivalent("count(a, b, c) >= 2", result["y"].program)


FIELDS = parse_signature('n: -5.0..5.0 k: {p, "q r", n, 7} w: bits[6] src: ipv4 b')


def spans(last):
    ends = st.tuples(st.integers(0, last), st.integers(0, last)).map(sorted).map(tuple)
    return st.lists(ends, min_size=1, max_size=2).map(Test.of)


blocks = st.builds(prefix, st.integers(0, 2**32 - 1), st.integers(1, 32), st.just(32))
patterns = st.builds(lambda m, v: Cube(m, m & v), st.integers(1, 63), st.integers(0, 63))
tests = (
    spans(100),
    spans(3),
    *(s.map(lambda c: Test((), (c,))) for s in (patterns, blocks)),
    spans(1),
)
rules = st.lists(
    st.tuples(st.tuples(*(st.none() | t for t in tests)), st.integers(0, 3)), max_size=4
)


@given(rules, st.sampled_from(["dl", "dnf", "cnf"]))
def test_what_is_printed_parses_back(listed, form):
    program = cegis.RuleList(FIELDS, tuple(listed), 2, FIELDS.fields[1].type)
    if form != "dl":
        terms = tuple((box, int(form == "dnf")) for box, _ in listed)
        program = cegis.RuleList(FIELDS, terms, int(form == "cnf"), form=form)
    again = cegis.parse_program(str(program), FIELDS, type=program.type)
    assert cegis.Verifier(program).check(again)
    assert form == "cnf" or isinstance(again, cegis.RuleList)


@pytest.mark.parametrize("name", ["approval", "firewall", "decoder"])
def test_a_damaged_spec_gives_only_our_errors(name):
    text, rng = (ROOT / "specs" / f"{name}.cegis").read_text(), Random(0)
    words = [*text.split(), "..", "{", "}", "-", "[", "0b", "0x", "??", "1e9", "if", "/"]
    refused = 0
    for _ in range(120):
        start = rng.randrange(len(text))
        try:
            cegis.parse_spec(text[:start] + rng.choice(words) + text[start + rng.randrange(6) :])
        except cegis.InputError:
            refused += 1
    assert refused
