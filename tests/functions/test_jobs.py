"""Functions as specs and candidates of each job."""

import calendar
import csv
import enum
import math
import re
import runpy
import stat
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Annotated, Literal, NamedTuple

import pytest

import cegis
from cegis.oracles import rewrites
from tests.support import run_cegis

CASES = Path(__file__).parent / "cases"
SHIP, SMALL = f"{CASES}/shipping.py:ship", f"{CASES}/small.py"


def check(old, new, **options):
    return cegis.Verifier(old, **options).check(new)


@pytest.mark.parametrize(
    ("name", "values", "before", "after"),
    [
        ("fee", {"income": 90}, 2, 1),
        ("room", {"limit": 0, "used": 0}, True, False),
        ("band", {"score": 101}, "raises ValueError", "pass"),
        ("half", None, None, None),
        ("price", None, None, None),
    ],
)
def test_the_small_pairs(name, values, before, after):
    answer = check(f"{SMALL}:{name}", f"{SMALL}:{name}_changed")
    if values is None:
        assert answer.status == "verified"
    else:
        assert (answer.inputs, answer.expected["y0"], answer.actual["y0"]) == (
            values,
            before,
            after,
        )


def test_the_slip_in_the_shipping_rewrite_with_its_lines():
    done = run_cegis("verify", SHIP, f"{CASES}/shipping_rewritten.py:ship", "--json")
    record = done.json
    assert done.returncode == 1
    assert [record["values"][name] for name in ("country", "weight", "po_box")] == [
        "US",
        31750,
        True,
    ]
    assert record["lines"] == {"spec": 33, "candidate": 28}


def cell_holds(cell, value):
    """A reading of the table that owes nothing to cegis."""
    if cell.startswith("not("):
        return not cell_holds(cell[4:-1], value)
    if match := re.fullmatch(r"(-?\d+)\.\.(\d+)", cell):
        return int(match[1]) <= value <= int(match[2])
    if cell[0] in "<>":
        return eval(f"{value}{cell}")
    return cell == "any" or str(value).lower() in cell.lower().split(", ")


def test_shipping_becomes_a_table_that_agrees_at_the_boundaries(tmp_path):
    table = tmp_path / "rules.csv"
    assert run_cegis("simplify", SHIP, "-o", table).returncode == 0
    module = runpy.run_path(str(CASES / "shipping.py"))
    rows = list(csv.reader(table.read_text().splitlines()))[1:]

    def around(*limits):
        return [limit + step for limit in limits for step in (-1, 0, 1)]

    choices = [
        ["US"] * 8 + ["CA", "KP", "DE", "FR", "IT", "ES", "JP"],
        ["BASIC", "SILVER", "GOLD"],
        around(0, 450, 2000, 30000, 31750, 68000, 10**9),
        around(0, 2500, 5000, 15000, 20000, 100000, 250000),
        around(0, 9000, 9899, 20500, 96700, 96899, 99500),
        *[[False, True]] * 3,
    ]
    rng = Random(0)
    for _ in range(2000):
        values = list(map(rng.choice, choices))
        found = next(row[-1] for row in rows if all(map(cell_holds, row, values)))
        assert found == module["ship"](values[0], module["Tier"][values[1]], *values[2:])
    assert check(SHIP, table)
    assert check(table, f"{CASES}/shipping_rewritten.py:ship").inputs["weight"] == 31750


@pytest.mark.parametrize(
    "text",
    [
        "def f(n: int | None, s: str | None): return n is None or (n > 3 and s in ('a', None))",
        "def f(n: float | None): return 'none' if n is None else 1 if n <= 2 else 'x'",
        "def f(x: float): return 'low' if x < 1.5 else 'high' if x >= 1.5 else 'neither'",
        "def f(n: int, on: bool): return (n * 0.9, 1) if on and n == 17 else n",
        "def f(a, b): return a and not b",
        "def f(code): return {'US': 1, 'CA': 2, 'de': 3}.get(code.strip().upper(), 0)",
        "def f(n: int):\n  assert n != 1\n  return n > 0",
        "def f(user): return user.age >= 18 or user.role == 'admin'",
    ],
)
def test_a_table_reads_back_as_its_function(tmp_path, text):
    spec = cegis.Verifier(text).spec
    table = tmp_path / "rules.csv"
    table.write_text(cegis.emit("csv", spec, cegis.simplify(spec).programs))
    assert check(text, table), table.read_text()
    assert check(table, text), table.read_text()


def test_lint_finds_branches_that_never_run():
    (finding,) = cegis.lint(f"{SMALL}:dead_branch").findings
    assert (finding.kind, finding.lines) == ("unreachable", (73,))
    assert cegis.lint(SHIP).status == "clean"
    both = "def f(x: {}):\n  if x < 1:\n    return 0\n  if x >= 1:\n    return 1\n  return 2"
    assert [f.lines for f in cegis.lint(cegis.Text(both.format("int"))).findings] == [(6,)]
    assert cegis.lint(cegis.Text(both.format("float"))).status == "clean"  # a NaN gets there


def test_diff_names_lines_and_never_guesses():
    (change,) = cegis.diff(f"{SMALL}:fee", f"{SMALL}:fee_changed").changes
    assert (change.values, change.count) == ({"income": 90}, 5)
    assert (
        cegis.diff("def f(n: int): return n / 2", "def f(n: int): return n * 0.5").status
        == "unknown"
    )


def test_the_standard_library_is_read_from_its_own_files():
    def leap(year):
        return year % 400 == 0 if year % 100 == 0 else not year & 3

    years = "year: 1..9999"
    assert check(f"{calendar.__file__}:isleap", leap, inputs=years)
    assert check(calendar.isleap, lambda year: year % 4 == 0, inputs=years).inputs == {"year": 100}
    assert check(f"{stat.__file__}:S_ISDIR", lambda mode: mode >> 12 == 4, inputs="mode: bits[16]")
    with pytest.raises(cegis.InputError, match=r'calendar.py:\d+: .*--inputs "year: '):
        cegis.Verifier(calendar.isleap)


class Size(enum.Enum):
    SMALL = 1
    LARGE = 2

    @property
    def limit(self):
        return 10 * self.value


class Address(NamedTuple):
    country: Literal["us", "ca"]


@dataclass(frozen=True)
class Order:
    size: Size
    count: Annotated[int, range(100)]
    address: Address | None = None


def test_records_are_inputs_as_objects_and_from_their_file():
    assert check(fits, f"{__file__}:fits")
    with pytest.raises(AssertionError, match=r"order.count\W*=10 .*order.address\W*=null"):
        cegis.assert_equivalent(fits, lambda order: order.count < order.size.value * 10)


def fits(order: Order):
    if order.address is None:
        return order.count <= order.size.limit
    return order.count < order.size.limit


@pytest.mark.parametrize(
    ("old", "new", "inputs", "status"),
    [
        ("2 * (n + 1)", "n + n + 2", None, "verified"),
        ("max(n, 0)", "n if n > 0 else 0", None, "verified"),
        ("n * 0.9", "0.9 * n", None, "verified"),
        ("n * 0.9", "n * 0.8", None, "counterexample"),
        ("n * n", "n", None, "counterexample"),
        ("n * 0.1", "n / 10", None, "counterexample"),
        ("n / 2", "n * 0.5", None, "unknown"),
        ("n / 2", "n * 0.5", "n: 0..999", "verified"),
        ("n >> 1", "n // 2", "n: -99999999..99999999", "verified"),
        ("n * 3 if n == 5 else 0", "15 if n == 5 else 0", None, "verified"),
        ("n", "'= n'", None, "counterexample"),
        (
            "1 // n if n == 0 else 0",
            "'raises ZeroDivisionError' if n == 0 else 0",
            None,
            "counterexample",
        ),
    ],
)
def test_computed_outcomes(old, new, inputs, status):
    answer = check(f"def f(n: int): return {old}", f"def f(n: int): return {new}", inputs=inputs)
    assert answer.status == status


def test_text_may_be_normalised_in_one_way():
    old = "def f(s: str): return s.lower() in ('yes', 'y', 'No')"
    assert check(old, "def f(s):\n  t = s.lower()\n  return t == 'y' or t == 'yes'")
    assert check(old, "def f(s): return s.lower() == 'yes'").inputs == {"s": "y"}
    assert check(old, "def f(s): return s.lower() in ('y', 'yes') if s else False")
    assert check(old, "def f(s): return not s or s.lower() in ('y', 'yes')").inputs == {"s": ""}
    raw = "def f(s): return s in ('yes', 'y')"
    with pytest.raises(cegis.InputError, match=r"both s and lower\(s\)"):
        check(old, raw)
    assert check(old, raw, inputs="s: {y, Y}").inputs == {"s": "Y"}


def test_parameters_without_annotations():
    assert check("def f(a, b, c): return a and (b or c)", "def f(a, b, c): return a & b | c & a")
    assert check("def f(a): return a & 6", "def f(a): return a & 2").status == "counterexample"
    assert check("def f(a): return a is True", "def f(a): return bool(a)").inputs == {"a": 2}
    assert check("def f(a=None): return a is None", "def f(a=None): return not a").inputs == {
        "a": 0
    }


def test_a_candidate_cannot_hide_inputs(tmp_path):
    assert not check("def f(x): return x > 5", "def f(x: bool): return False")
    assert not check("def f(x): return x == 5", "def f(x: str): return False")
    assert check("def f(x): return x >= 18", "def f(x: int): return x > 17")
    table = tmp_path / "rules.csv"
    table.write_text("x: 0..9,,y\n>5,,high\nany,,low\n")
    function = "def f(x: int): return 'high' if 5 < x < 50 else 'low'"
    assert check(table, function)
    assert check(function, table).inputs == {"x": 50}


def test_floats_have_nan_and_infinities():
    answer = check("def f(x: float): return x < 5", "def f(x: float): return not x >= 5")
    assert math.isnan(answer.inputs["x"])
    third = check("def f(x: float): return x > 1 / 3", "def f(x: float): return x > 0.5")
    assert 1 / 3 < third.inputs["x"] <= 0.5
    finite = "import math\ndef f(x: float): return x > 0 and math.isfinite(x)"
    assert check("def f(x: float): return x > 0", finite).inputs == {"x": math.inf}
    assert cegis.Verifier("def f(x: float): return x > 0").spec.signature.names == ("x",)


def test_an_autograder_takes_a_def_as_text():
    verifier = cegis.Verifier("age >= 18 & (member | age >= 65)", inputs="age: 0..120 member")

    def grade(text):
        return verifier.check(cegis.Text(text, language="python"), timeout=5)

    assert grade(
        "def ok(member, age):\n  if age < 18:\n    return False\n  return member or age > 64"
    )
    assert grade("def ok(age, member):\n  if age >= 18:\n    return member").actual == {"y0": None}
    with pytest.raises(cegis.InputError, match="did you mean 'member'"):
        grade("def ok(age, memebr): return memebr")


def test_a_hard_submission_ends_with_its_time_limit():
    verifier = cegis.Verifier("a > b", inputs="a: 2..4000000000 b: 2..4000000000")
    factors = f"def f(a, b): return a * b == {2**61 - 1}"
    assert verifier.check(cegis.Text(factors), timeout=0.3).status == "unknown"


def test_a_function_against_specs_programs_and_assumptions(tmp_path):
    adult, spec = f"{SMALL}:adult", tmp_path / "adult.cegis"
    spec.write_text("inputs age: 0..120\noutputs ok\nrequire ok <-> age > 17\n")
    assert check(spec, adult)
    assert check(adult, spec)
    assert check(adult, "age >= 200").inputs == {"age": 18}
    assert check(adult, cegis.Text("not age < 18", language="python"))
    assert check(adult, "lambda age: age > 17").status == "counterexample"
    assert check(adult, "lambda age: age >= 500", assume="age >= 1000")
    assert check(adult, cegis.synthesize(adult))
    listed = cegis.Verifier(f"{SMALL}:fee").counterexamples(f"{SMALL}:fee_changed")
    assert [answer.inputs["income"] for answer in listed] == [90, 91, 92, 93, 94]


def test_the_log_of_a_function_replays_until_a_line_is_false(tmp_path):
    log, fee = tmp_path / "run.jsonl", f"{SMALL}:fee"
    queries = cegis.synthesize(fee, log=log).queries
    done = run_cegis("replay", log)
    assert (done.returncode, done.stdout.split(" checked")[0]) == (
        0,
        f"verified: {queries} queries",
    )
    with pytest.raises(cegis.InputError, match="another spec"):
        cegis.replay(log, f"{SMALL}:fee_changed")
    log.write_text(log.read_text().replace('"expected": 2', '"expected": 0'))
    assert cegis.replay(log, fee).status == "faulty"


def test_a_table_is_repaired_whatever_its_outcome_is_called(tmp_path):
    table = tmp_path / "rules.csv"
    table.write_text("income,,fee\n>=95,,2\n>=50,,1\nany,,0\n")
    assert cegis.repair(f"{SMALL}:fee", table).text == table.read_text().replace("95", "90")


@pytest.mark.parametrize(
    "expression",
    ["'%(a)s' % {'a': 1}", "'%(a)s' % {'b': 1}", "'%s' % {'a': 1}", "'%s %s' % Pair(1, 2)"],
)
def test_formats_give_what_python_gives(expression):
    header = "from collections import namedtuple\nPair = namedtuple('Pair', 'a b')\n"
    namespace = {}
    exec(header, namespace)
    try:
        body = f"return {eval(expression, namespace)!r}"
    except KeyError:
        body = "raise KeyError"
    assert check(f"{header}def f(x: bool): return {expression}", f"def f(x): {body}")


def test_a_default_in_a_class_is_no_constant():
    header = "class User:\n  admin = False\n  AGE = 18\n"
    old = f"{header}def f(user: User): return True if user.admin else user.age >= user.AGE"
    assert check(old, "def f(user): return user.age >= 18").inputs["user.admin"] is True
    assert check(old, "def f(user): return user.age >= 18 or bool(user.admin)")


def test_a_check_of_a_function_that_is_cancelled_while_reading_is_unknown(monkeypatch):
    verifier, pair_of = cegis.Verifier(f"{SMALL}:price"), rewrites.pair_of

    def read_and_cancel(*sides, **options):
        pair = pair_of(*sides, **options)
        verifier.cancel()
        return pair

    monkeypatch.setattr(rewrites, "pair_of", read_and_cancel)
    assert verifier.check(f"{SMALL}:price_changed").status == "unknown"


@pytest.fixture
def generated(tmp_path):
    """A spec of two outputs, and the code that is written for it, which rounds its input."""
    spec, code = tmp_path / "room.cegis", tmp_path / "room.py"
    spec.write_text(
        "inputs t: -20.0..45.0\noutputs heat cool\n"
        "require heat <-> t < 18.5\nrequire cool <-> t > 26.3\n"
    )
    assert run_cegis("synth", spec, "-o", code).returncode == 0
    return spec, code


@pytest.mark.parametrize("command", ["verify", "diff"])
@pytest.mark.parametrize(("only", "exit_code"), [("cool", 0), ("1", 0), ("heat", 1)])
def test_a_function_gives_the_one_output_that_is_named(generated, command, only, exit_code):
    spec, code = generated
    assert run_cegis(command, spec, f"{code}:cool", "--only", only).returncode == exit_code


def test_a_tuple_is_not_taken_for_the_one_output_that_is_named(tmp_path):
    spec, code = tmp_path / "related.cegis", tmp_path / "related.py"
    spec.write_text("inputs a b\noutputs x y z\nrequire x <-> a & b\nrequire y ^ z\n")
    code.write_text(
        "def every(a: bool, b: bool):\n    return a and b, a, not a\n"
        "def first(a: bool, b: bool):\n    return a and b\n"
    )
    assert cegis.Verifier(spec).check(f"{code}:first", only="x")
    with pytest.raises(cegis.InputError, match="'y' is part of a relation"):
        cegis.Verifier(spec).check(f"{code}:every", only="x")


def test_a_function_of_one_output_does_not_pass_for_all(generated):
    spec, code = generated
    assert cegis.Verifier(spec).check(f"{code}:cool", only=1)
    with pytest.raises(cegis.InputError, match="has 2 outputs"):
        cegis.Verifier(spec).check(f"{code}:cool")
