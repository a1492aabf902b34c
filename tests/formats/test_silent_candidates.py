"""A candidate may give no value only where the spec allows every value."""

import pytest

import cegis
from tests.formats.helpers import read

LOW = "inputs t: 0..9 / outputs y: {low, high} / require y == low"
BITS = "inputs a b / outputs y / require y <-> a & b"
BUS = "inputs x: bits[2] / outputs y / require y <-> x == 3"
HEAD = "inputs t: 0..9 / outputs y: {low, high} / "


def check(spec, candidate, format="cegis", **options):
    return cegis.Verifier(read(spec, "cegis")).check(read(candidate, format), **options)


@pytest.mark.parametrize(
    ("spec", "candidate", "at"),
    [
        (LOW, HEAD + "require t < 5 -> y == low", "t=5"),
        (LOW, HEAD + "assume t != 7 / require y == low", "t=7"),
        (LOW, HEAD + "require y == low / require t == 2 -> y == high", "t=2"),
        (LOW, "inputs t: 0..9 / outputs y: {high, low} / require t < 5 -> y == low", "t=5"),
        (BITS, "inputs b a / outputs y / require a -> (y <-> b)", "00"),
        (BUS, 'inputs "x[1]" "x[0]" / outputs y / example 11 -> 1 / example 0- -> 0', "x=0b10"),
        (
            "inputs t: 0..9 / outputs y: {p, q, r} / require y != r",
            "inputs t: 0..9 / outputs y: {p, q, r} / require t != 4 -> y == q",
            "t=4",
        ),
    ],
)
def test_a_spec_that_is_silent_where_it_matters_is_refused(spec, candidate, at):
    with pytest.raises(cegis.InputError, match=f"leaves 'y' open at {at}, .*exactly one value"):
        check(spec, candidate)


def test_by_position():
    silent = "inputs x: bits[2] / outputs z / assume x != 1 / require z <-> x == 3"
    with pytest.raises(cegis.InputError, match="leaves 'y' open at 01"):
        check(BITS, silent, by_position=True)
    assert check(BITS, BUS, by_position=True)


@pytest.mark.parametrize(
    ("spec", "table", "at"),
    [
        (BITS, "a,b,y / 1,1,1 / 0,0,0", "01"),
        (
            "inputs t: 0..9 / outputs y: {p, q, r} / require y != r",
            "t: 0..9,,y / <7,,p / 7,,- / >7,,q",
            "t=7",
        ),
    ],
)
def test_a_table_that_is_silent_where_it_matters_is_refused(spec, table, at):
    with pytest.raises(cegis.InputError, match=f"leaves 'y' open at {at}, .*add a r"):
        check(spec, table, "csv")


def test_silence_is_harmless_where_the_spec_is_silent_too():
    partial = HEAD + "require t < 5 -> y == high"
    assert check(partial, partial)
    assert check(partial, HEAD + "assume t < 6 / require y == high")
    assert check(partial, HEAD + "require t < 6 -> y == low").inputs == {"t": 0}


def test_a_pla_is_0_on_its_dont_cares():
    head = ".i 2 / .o 1 / .ilb a b / .ob y / "
    assert check(BITS, head + "11 1 / 0- -", "pla")
    assert check(BITS, head + "11 -", "pla").point == "11"
