"""Fields that may be null, moments and durations."""

from itertools import product
from random import Random

import pytest
import z3

import cegis
from cegis.formats import emit, parse_program, parse_signature, parse_spec
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies import vocabulary_for
from cegis.formats.writers.cells import cell_text
from cegis.logic.boxes import Test
from cegis.logic.fields import Field, Signature
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, AnyName, DateTime, Duration, Number, with_null

TYPES = [with_null(type) for type in (Number(3, 6), BOOL, AnyName.around(["a", "b"]))]


def every_test(type):
    for bits in product((0, 1), repeat=type.count):
        if any(bits) and not all(bits):
            yield Test.of((code, code) for code, bit in enumerate(bits) if bit)


@pytest.mark.parametrize("type", TYPES, ids=str)
def test_every_test_means_the_same_as_text_as_a_cell_and_as_python(type):
    signature = Signature((Field("x", type),))
    for test in every_test(type):
        program = RuleList(signature, (((test,), 1),), 0)
        spec = Spec.of_programs(signature, {"y": program})
        exec(emit("python", spec, {"y": program}), code := {})
        again = parse_program(str(program), signature)
        for place in range(type.count):
            value = type.value(place)
            assert again({"x": value}) == code["y"](value) == test.holds(place), str(program)
        cell = cell_text(type, test)
        column = Column(name="x", header="x", cells=[cell], lines=[1], source="t")
        assert vocabulary_for(type, column).test(cell) == test, cell


def test_a_comparison_fails_at_null_and_its_negation_holds():
    def at_null(text):
        return parse_program(text, "age: 0..120? member: bool?")({"age": None, "member": None})

    assert not any(map(at_null, ["age < 18", "age >= 18", "age in 0..120", "member"]))
    assert all(map(at_null, ["!(age < 18)", "age != 5", "age == null", "member == null"]))


def test_a_declaration_reads_back():
    signature = parse_signature("a: 0..9? b: bool? c: date? d: duration e: date_and_time")
    assert parse_signature(str(signature)) == signature


def test_null_is_learned_and_written_as_smt():
    spec = parse_spec("inputs age: 0..120?\noutputs y\nrequire y <-> age >= 18")
    result = cegis.synthesize(spec)
    assert str(result["y"].program) in ("age >= 18", "age > 17")
    solver = z3.Solver()
    solver.from_string(emit("smt2", spec, result.programs) + "(assert (y 30 true))")
    assert solver.check() == z3.unsat


@pytest.mark.parametrize("type", [DateTime(), Duration(), Duration(in_months=True)], ids=str)
def test_values_of_time_have_their_codes(type):
    rng = Random(0)
    for code in (0, type.count - 1, *(rng.randrange(type.count) for _ in range(200))):
        assert type.code(type.value(code)) == code
        high = min(code + rng.choice([0, 5, 10**4, 10**6]), type.count - 1)
        assert code <= type.roundest(code, high) <= high


def test_durations_are_compared_by_length():
    assert Duration().code("PT36H") == Duration().code("P1DT12H") > Duration().code("-P2D")
    assert Duration(in_months=True).value(Duration(in_months=True).code("P18M")) == "P1Y6M"
