import json

import pytest

from cegis.formats import programs_of, read_programs
from cegis.logic.programs import DNF
from cegis.runtime.errors import InputError
from tests.formats.helpers import read, table

SPEC = read("inputs a b / outputs y z / require y ^ z", "cegis")
RESULT = {"version": 1, "outputs": [{"name": "y", "program": "a & !b"}, {"name": "z"}]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.cegis", "y = a & !b"),
        ("c.txt", "y = a & !b"),
        ("c.cegis", "inputs b a\noutputs y\nrequire y <-> a & !b"),
        ("c.JSON", json.dumps(RESULT)),
        ("c", json.dumps(RESULT, indent=1)),
        ("c.pla", ".i 3\n.o 1\n.ilb b spare a\n.ob y\n0-1 1\n1-1 -"),
        ("c.bench", "INPUT(b)\nINPUT(a)\nOUTPUT(y)\nn = NOT(b)\ny = AND(a, n)"),
        ("c.bnet", "y, a & !b"),
        ("c.smt2", "(define-fun y ((p Bool) (q Bool)) Bool (and p (not q)))"),
        ("c.out", "(\n(define-fun y ((a Bool) (b Bool)) Bool (and a (not b)))\n)"),
    ],
)
def test_every_kind_of_candidate(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    ((output, program),) = read_programs(tmp_path / name, SPEC).items()
    assert (output, program.inputs, table(program)) == ("y", ("a", "b"), "0010")


def test_by_position():
    swapped = read(".i 2 / .o 2 / .ilb b a / .ob z y / 10 10", "pla")
    assert table(programs_of(swapped, SPEC)["z"]) == "0100"
    assert programs_of(swapped, SPEC, by_position=True)["y"] == DNF(("a", "b"), ((3, 2),))


@pytest.mark.parametrize(
    ("text", "format", "by_position", "message"),
    [
        (".i 2 / .o 1 / 11 1", "pla", False, "no output 'y0'.*--by-position"),
        (".i 2 / .o 1 / .ob y / 11 1", "pla", False, "no input 'x0'.*--by-position"),
        ("y, a & c", "bnet", False, "no input 'c'"),
        (".i 3 / .o 1", "pla", True, "3 inputs and 1 outputs, against 2 and 2"),
        ("inputs a b / outputs y z / require y | z", "cegis", False, "relation"),
    ],
)
def test_mismatches(text, format, by_position, message):
    with pytest.raises(InputError, match=message):
        programs_of(read(text, format), SPEC, by_position=by_position)


def test_a_rule_may_use_only_its_regulators():
    with pytest.raises(InputError, match="'a' may not depend on 'a'"):
        programs_of(read("a, a & b", "bnet"), read("a, b", "bnet"))


@pytest.mark.parametrize(
    "text", ["{", "{}", "[]", '{"version": 2}', '{"version": 1, "outputs": [3]}']
)
def test_other_json(text, tmp_path):
    (tmp_path / "c.json").write_text(text)
    with pytest.raises(InputError, match=r"c\.json"):
        read_programs(tmp_path / "c.json", SPEC)
