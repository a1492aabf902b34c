"""Functions with typed parameters as oracles."""

import enum
import shutil
from decimal import Decimal
from functools import partial
from ipaddress import IPv4Address, IPv4Network
from itertools import product
from types import SimpleNamespace
from typing import Annotated, Literal

import pytest

from cegis import FunctionOracle, InputError, OracleError, synthesize
from tests.support import ROOT, run_cegis, spawn_cegis

Role = enum.Enum("Role", "admin staff guest")
Verdict = enum.Enum("Verdict", "allow review deny")
Age = Annotated[int, range(121)]


def program_of(function, inputs=None, **options):
    (output,) = synthesize(FunctionOracle(function, inputs, **options)).outputs
    return output.program


def test_types_come_from_annotations():
    seen = []

    def decide(role: Role, /, age: "Age", *, zone: Literal["in", "out"], member) -> Verdict:
        seen.append((role, age, zone, member))
        if role is Role.admin:
            return Verdict.allow
        return Verdict.review if age >= 18 and zone == "in" and member else Verdict.deny

    result = synthesize(FunctionOracle(decide))
    points = list(product(Role, range(121), ("in", "out"), (False, True)))
    assert seen == points and result.calls == len(points)
    assert (result.status, result["y0"].size, result["y0"].minimal) == ("solved", 2, True)
    for role, age, zone, member in points:
        expected = decide(role, age, zone=zone, member=member).name
        assert result["y0"].program([role, age, zone, member]) == expected


@pytest.mark.parametrize(
    ("annotation", "values"),
    [
        (Annotated[int, "a remark", "-2..1"], [-2, -1, 0, 1]),
        (Annotated[int, SimpleNamespace(gt=0), SimpleNamespace(le=3)], [1, 2, 3]),
        (Annotated[int, SimpleNamespace(metadata=[SimpleNamespace(ge=4, lt=6)])], [4, 5]),
        (Annotated[int, range(0, 30, 10)], [0, 10, 20]),
        (Annotated[Decimal, "0.1..0.3"], [Decimal("0.1"), Decimal("0.2"), Decimal("0.3")]),
        (Role | None, [*Role, None]),
        (Literal[Role.staff, 7], [Role.staff, 7]),
        (bool | None, [False, True, None]),
    ],
)
def test_every_value_of_a_type_is_tried(annotation, values):
    seen = []

    def last(x: annotation) -> bool:
        seen.append(x)
        return x == values[-1]

    program = program_of(last)
    assert seen == values and [*map(type, seen)] == [*map(type, values)]
    assert [program([value]) for value in values] == [v == values[-1] for v in values]


@pytest.mark.parametrize(
    "annotation",
    [int, str, float, "Missing", Annotated[int, "years"], enum.Flag("F", "a b"), Literal[1, True]],
)
def test_a_parameter_of_unknown_values_is_refused_by_name(annotation):
    def allowed(role: Role, age: annotation) -> bool:
        return role is Role.admin or age >= 18

    for inputs in (None, ["role", "age"], "age role"):
        with pytest.raises(InputError, match="parameter 'age'"):
            FunctionOracle(allowed, inputs)


def test_inputs_declare_what_annotations_do_not():
    def allowed(role: Role, age: int, strict: bool = False) -> bool:
        return role is Role.staff and age >= 18 + strict

    for inputs in ("role age: 0..120", "age: 0..120, role: {guest, staff}"):
        program = program_of(allowed, inputs)
        assert set(str(program).split(" & ")) == {"role == staff", "age >= 18"}
    assert str(program_of(partial(allowed, Role.staff, strict=True), "age: 0..120")) == "age >= 19"
    assert str(program_of(lambda **given: given["n"] < 5, "n: 0..9")) == "n < 5"
    with pytest.raises(InputError, match="role: 'boss' is not a value"):
        FunctionOracle(allowed, "role: {boss, staff} age: 0..9")
    with pytest.raises(InputError, match="missing a required argument: 'age'"):
        FunctionOracle(allowed, "role")


def test_bits_go_in_order_or_by_keyword():
    assert str(program_of(lambda a, b: a and not b, ["b", "a"])) == "b & !a"
    assert str(program_of(lambda a, *, b, c=1: a and not b)) == "a & !b"

    def lenient(a, strict: bool = False):
        return a

    assert synthesize(FunctionOracle(lenient)).to_json()["held"] == {"strict": "False"}


LIMIT = 18


def is_adult(years):
    return years >= LIMIT


@pytest.mark.parametrize(
    "function",
    [
        lambda age: age >= 18,
        lambda age, vip: vip or 18 <= age < 65,
        lambda role, vip: role == "admin" or vip,
        lambda n: n in (1, 5),
        lambda age, vip: vip and age + 1 > LIMIT,
        lambda age, vip: vip or is_adult(age),
        is_adult,
    ],
)
def test_a_number_is_not_taken_for_a_bool(function):
    with pytest.raises(InputError, match="has no annotation"):
        synthesize(FunctionOracle(function))


def test_none_is_a_value_of_an_optional_number():
    def missing(n: Annotated[int | None, range(10)]):
        return n is None or n > 7

    program = program_of(missing)
    assert [program({"n": n}) for n in (None, 7, 8)] == [True, False, True]


@pytest.mark.parametrize("name", ["f.py", "f.c", "f.csv", "f.dmn", "f.cegis", "f.smt2"])
def test_a_file_says_that_it_was_only_sampled(name, tmp_path):
    (tmp_path / "rare.py").write_text("def f(n: int, strict=False):\n    return n == 123456\n")
    flags = ["--inputs", "n: 0..99999999", "--epsilon", "0.1", "-o", name]
    done = spawn_cegis("synth", "--oracle-function", "rare:f", *flags, cwd=tmp_path)
    text = (tmp_path / name).read_text()
    assert "with strict=False" in done.stdout and "only sampled" in text and "strict=False" in text
    assert (
        not name.endswith((".csv", ".dmn")) or run_cegis("lint", name, cwd=tmp_path).returncode < 2
    )


def test_the_values_of_a_wide_field_are_not_listed_to_find_the_results():
    def size(n: Annotated[int, range(2**60)]):
        return "small" if n < 2**59 else "large"

    program = synthesize(FunctionOracle(size, epsilon=0.1))["y0"].program
    assert (program([0]), program([2**60 - 1])) == ("small", "large")


def test_results_that_are_not_declared_are_found(tmp_path):
    def discount(years: Annotated[int, range(30)]):
        return None if years < 1 else 5 if years < 10 else 20

    log = tmp_path / "log.jsonl"
    program = synthesize(FunctionOracle(discount), log=log)["y0"].program
    assert [program([years]) for years in range(30)] == [*map(discount, range(30))]
    resumed = synthesize(FunctionOracle(discount, output="y0: {null, 5, 20}"), resume=log)
    assert resumed.calls == 30 and resumed["y0"].program == program
    with pytest.raises(OracleError, match="returned 20 at years=10; that is not among"):
        program_of(discount, output="off: {null, 5}")
    with pytest.raises(OracleError, match="more than 64 different results"):
        FunctionOracle(lambda n: n, "n: 0..99")


def test_a_sampled_function_gets_exact_thresholds():
    def approve(age: Age, amount: Annotated[int, range(10**6)]) -> bool:
        return age >= 18 and amount < 412_345

    result = synthesize(FunctionOracle(approve, epsilon=0.01))
    assert result.status == "probably_correct"
    assert str(result["y0"].program) == "age >= 18 & amount < 412345"


def test_a_known_example_shows_what_sampling_misses():
    def permit(src: IPv4Address, port: Annotated[int, range(65536)]) -> bool:
        return port == 22 and src in IPv4Network("10.1.0.0/16")

    assert str(program_of(permit, epsilon=0.01)) == "false"
    point = {"src": "10.1.2.3", "port": 22}
    for example in (point, (point, True), "src=10.1.2.3,port=22", ("10.1.2.3", 22)):
        program = program_of(permit, epsilon=0.01, examples=[example])
        assert str(program) == "src in 10.1.0.0/16 & port == 22"
    with pytest.raises(InputError, match=r"returns true at src=10\.1\.2\.3 port=22, but"):
        program_of(permit, epsilon=0.01, examples=[point | {"y0": False}])


def test_a_stored_log_of_values_resumes_without_calls(tmp_path):
    def size(n):
        raise AssertionError("every label is in the log")

    log = shutil.copy(ROOT / "tests/stored/function-log-typed.jsonl", tmp_path)
    result = synthesize(FunctionOracle(size, "n: 0..5", output="y: {s, m, l}"), resume=log)
    assert [result["y"].program([n]) for n in range(6)] == list("ssmmll")
