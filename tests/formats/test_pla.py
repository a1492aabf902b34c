import pytest
from hypothesis import given
from hypothesis import strategies as st

from cegis.formats import read_spec
from cegis.formats.rows import first_overlap
from cegis.logic.formula import TRUE, variables
from tests.formats.helpers import column, cubes, read, refusal
from tests.support import SHARED, needs_shared


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("f", "1000"), ("fd", "10-0"), ("fr", "10--"), ("fdr", "10--"), ("r", "1011"), ("dr", "10-1")],
)
def test_types(kind, expected):
    assert (
        column(read(f".i 2 / .o 1 / .type {kind} / 00 1 / 01 0 / 10 - / 11 ~", "pla")) == expected
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".i 3 / .o 1 / .type fr / 110 1 / 100 0", "----0-1-"),
        (".i 3 / .o 1 / 110 1 / 100 0", "00000010"),
        (".i 2 / .o 1", "0000"),
        (".i 2 / .o 1 / -- 1", "1111"),
        (".i 2 / .o 1 / -- -", "----"),
        (".i 2 / .o 1 / 1- 1 / 11 -", "001-"),
        (".i 2 / .o 1 / 12 4 / 00 2 / 01 3", "-011"),
        ("A title / .I 2 / .O 1 / 1 / 0 | 1# note / 0\t1|1 / .END", "0110"),
        (".i 0 / .o 1 / 1", "1"),
    ],
)
def test_rows(text, expected):
    spec = read(text, "pla")
    assert column(spec) == expected and not spec.warnings


def test_an_output_is_one_cover_over_the_inputs():
    spec = read(".i 2 / .o 2 / .ilb a / b / .ob p q / 1- 10 / -1 11", "pla")
    assert (spec.inputs, spec.outputs) == (("a", "b"), ("p", "q"))
    on = spec.only(["p"]).requires(True)
    assert (on.op, on.args, len(on.data)) == ("cover", variables("ab"), 2)
    assert spec.care is TRUE


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (".phase 0", ".phase is ignored"),
        (".p 0", "announces 0 rows, but there are 1"),
        (".ilb a", "the rest get default names"),
        (".ilb a a", "a later 'a' is called 'a_2'"),
        ("0 00", "none after its 2 inputs"),
    ],
)
def test_warnings(text, warning):
    spec = read(f".i 2 / .o 1 / {text} / 11 1", "pla")
    assert column(spec) == "0001" and warning in spec.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("#.phase 0", "inverted"), (".p 2", "cut short"), (".typ fr", "'.type'"), (".e", "after .e")],
)
def test_what_may_change_the_function_is_refused(text, cause):
    assert cause in refusal(f".i 2 / .o 1 / {text} / 11 1", "pla")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("11 1 / 1 1 / 00 1", ":4: this row has 2 symbols, but .i 2 and .o 1 need 3"),
        ("111 1", ":3: this row has 4 symbols"),
        ("1 1 / .e", ":3: this row has 2 symbols"),
        ("1x 1", ":3: 'x' cannot stand in the input part"),
        (".type fr / 1- 1 / -1 0", "is 1 on line 4 and 0 on line 5 at input '11'"),
        (".type fr / 11 3", "disagree"),
        ("11 1 / .type fr", "must come before"),
        (".ilb a b c", "gives 3 names"),
        (".i two", "whole number"),
        *[(f"{word} 1", f"{word} (") for word in (".mv", ".pair", ".symbolic", ".kiss")],
    ],
)
def test_errors(text, message):
    assert message in refusal(f".i 2 / .o 1 / {text}", "pla")


@given(st.lists(cubes(4), max_size=4), st.lists(cubes(4), max_size=4))
def test_overlaps(ones, zeros):
    meeting = [
        (a, b) for a in ones for b in zeros if any(a.holds(p) and b.holds(p) for p in range(16))
    ]
    assert first_overlap(ones, zeros, 4) in (meeting or [None])


@needs_shared
def test_public_files_with_known_functions():
    folder = SHARED / "data/pla"
    assert column(read_spec(folder / "xor5.pla")) == "".join(
        str(p.bit_count() % 2) for p in range(32)
    )
    assert column(read_spec(folder / "9sym.pla")) == "".join(
        "01"[3 <= p.bit_count() <= 6] for p in range(512)
    )
    partly_named = read_spec(folder / "newxcpla1.pla")
    assert partly_named.outputs[14:16] == ("byteEX", "y15") and len(partly_named.warnings) == 1
