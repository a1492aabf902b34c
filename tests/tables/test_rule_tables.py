import csv
from io import StringIO
from itertools import product
from random import Random

import openpyxl
import pytest

import cegis
from cegis.formats import emit, parse_spec, read_spec
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.reader import parse_draft
from cegis.formats.tables.rules import rule_table
from cegis.runtime.errors import InputError
from tests.formats.helpers import column, read, refusal
from tests.support import SHARED, needs_shared, run_cegis
from tests.tables.helpers import saved

# Each cell with its meaning, written out apart from the reader.
NUMBERS = {
    **dict.fromkeys(["any", "-", "*", "", "ANY"], lambda v: True),
    **dict.fromkeys(["5..9", "[5..9]", "5-9", "5 - 9", "[ 5 .. 9 ]"], lambda v: 5 <= v <= 9),
    **dict.fromkeys(["(5..9)", "]5..9["], lambda v: 5 < v < 9),
    **dict.fromkeys([">=5", "≥ 5", "> = 5", "not(<5)"], lambda v: v >= 5),
    **dict.fromkeys(["!=7", "NOT (7)", "<7, >7"], lambda v: v != 7),
    "[5..9)": lambda v: 5 <= v < 9,
    "(5..9]": lambda v: 5 < v <= 9,
    "<=4": lambda v: v <= 4,
    "<5": lambda v: v < 5,
    ">-2.5": lambda v: v > -2.5,
    "-3..-1": lambda v: -3 <= v <= -1,
    "7": lambda v: v == 7,
    "1": lambda v: v == 1,
    "2, [6..8)": lambda v: v == 2 or 6 <= v < 8,
    "not([2..3), (6..8))": lambda v: not (2 <= v < 3 or 6 < v < 8),
}
NAMES = {
    "any": lambda v: True,
    "admin": lambda v: v == "admin",
    '"admin"': lambda v: v == "admin",
    "admin, staff": lambda v: v in ("admin", "staff"),
    "not(guest)": lambda v: v != "guest",
    'not("=1+1", staff)': lambda v: v not in ("=1+1", "staff"),
    '"any"': lambda v: v == "any",
}
SOME_NUMBERS = [-1e6, -3.01, -3, -2.5, -2.49, -1, 0, 1, 2, 2.99, 3, 4, 4.01, 4.99, 5, 5.001, 6, 7]
SOME_NUMBERS += [7.5, 8, 8.999, 9, 9.01, 1e9]
SOME_NAMES = ["admin", "staff", "guest", "=1+1", "any", "other", "nobody"]


def csv_text(rows, separator=","):
    text = StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def random_table(seed):
    rng = Random(seed)
    rules = [
        [rng.choice([*NUMBERS]), rng.choice([*NAMES]), "", rng.choice("pqr"), rng.choice("23")]
        for _ in range(4)
    ]
    rules[0][:2] = ">100", "admin"  # so that the columns have their types whatever is drawn

    def meaning(n, role):
        hits = (r for r in rules[1:] if NUMBERS[r[0]](n) and NAMES[r[1]](role))
        row = rules[0] if n > 100 and role == "admin" else next(hits, None)
        return {"y": row and row[3], "z": row and int(row[4])}

    return csv_text([["n", "role", "", "y", "z"], *rules]), meaning


def outcomes(spec, **values):
    return {name: program(values) for name, program in spec.stated.items()}


@pytest.mark.parametrize("cell", NUMBERS)
def test_each_way_to_write_a_test_on_numbers(cell):
    rows = [["n", "y"], [">1000", "big"], [cell, "in"], ["any", "out"]]
    spec = parse_spec(csv_text(rows, ";"), format="csv")
    for n in SOME_NUMBERS[:-1]:
        assert outcomes(spec, n=n) == {"y": "in" if NUMBERS[cell](n) else "out"}


@pytest.mark.parametrize("seed", range(12))
def test_what_is_written_keeps_the_meaning_between_and_beyond_the_constants(seed):
    text, meaning = random_table(seed)
    spec = parse_spec(text, format="csv")
    programs = cegis.simplify(spec).programs
    written = {format: emit(format, spec, programs) for format in ("csv", "dmn", "python")}
    again = [parse_spec(written[format], format=format) for format in ("csv", "dmn")]
    exec(written["python"], code := {})
    for n, role in product(SOME_NUMBERS, SOME_NAMES):
        expected = meaning(n, role)
        assert [outcomes(s, n=n, role=role) for s in (spec, *again)] == [expected] * 3
        assert {name: code[name](n, role) for name in "yz"} == expected
    assert not any(
        c[:1] in ("=", "+", "@") for r in csv.reader(StringIO(written["csv"])) for c in r
    )


def test_addresses_masks_and_dates():
    spec = read(
        "SRC: IPv4;day;y / 10.0.0.0/8, 192.168.1.1;any;a / 171.64.250.0/255.255.255.127;any;b / "
        "1.1.1.1 - 1.1.1.9;>=2024-07-01;c / any;any;d",
        "csv",
    )
    sources = ["10.9.9.9", "192.168.1.1", "171.64.250.128", "171.64.250.1", "1.1.1.9", "1.1.1.10"]
    assert [outcomes(spec, SRC=s, day="2024-07-01")["y"] for s in sources] == [*"aabdcd"]
    assert outcomes(spec, SRC="1.1.1.9", day="2024-06-30") == {"y": "d"}
    assert emit("csv", spec, spec.stated).startswith("SRC: IPv4,day,,y\n")


@pytest.mark.parametrize(
    ("text", "options", "columns"),
    [
        ("a,b,y / Y,-,Y / N,N,N", {}, ["0-11"]),
        ("a,b,y / 1,X,1 / 0,0,0", {}, ["0-11"]),
        ("a,b,y / 1,,1 / 0,0,0", {"table": "rules"}, ["0-11"]),
        ("a,b,y / 1,*,1 / *,*,0", {}, ["0011"]),
        ("a,b,y / 1,-,1 / -,1,0", {"hit": "first"}, ["-011"]),
        ("a,b,,y,z / 1,-,,1,x / 0,0,,-,1 / 1,1,,1,0", {}, ["--11", "1--0"]),
        ("a,b,,y,z / 0,0,,1,x / 0,1,,-,1 / 1,1,,0,0", {}, ["1--0", "-1-0"]),
        ("a,b,y,z / 0,0,1,0 / 1,1,0,1", {"target": ["z", "y"]}, ["0--1", "1--0"]),
        ("a,b,=>,y,z / 0,0,=>,1,0 / 1,1,,0,1", {}, ["1--0", "0--1"]),
        ("op,y / 00,0 / 01,1 / 1x,1", {}, ["0111"]),
        ("op[1:0],y / 10,0 / 11,1", {}, ["--01"]),
    ],
)
def test_truth_tables(text, options, columns):
    spec = read(text, "csv", **options)
    assert [column(spec, index) for index in range(len(spec.outputs))] == columns


@pytest.mark.parametrize("seed", range(8))
def test_a_written_table_of_bits_has_no_conflicts(seed):
    rng = Random(seed)
    rows = [
        f"{n >> 2:02b},{n >> 1 & 1},{n & 1},,{rng.getrandbits(1)},{rng.getrandbits(2):02b}"
        for n in range(16)
    ]
    spec = read(" / ".join(["op,a,b,,y,z: bits[2]", *rows]), "csv")
    programs = cegis.simplify(spec, program_class="dl").programs
    again = parse_spec(emit("csv", spec, programs), format="csv")
    assert again.table.hit == "unique"
    for point in range(16):
        assert [p(point) for p in again.stated.values()] == [p(point) for p in spec.stated.values()]


def test_inputs_that_no_rule_matches():
    text = "role,age,y / admin,-,in / staff,>=18,out"
    spec = read(text, "csv")
    assert outcomes(spec, role="staff", age=17.5) == {"y": None}
    assert "no rule matches" in spec.warnings[0]
    assert cegis.simplify(read(text, "csv", unmatched="free"))["y"].size == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,y / Y,-,Y / -,Y,N", ":3: rules 1 and 2 conflict at a=true b=true"),
        ("r,n,y / a,<5,p / b,>=1B,q", ":3:2: cannot read '>=1B' in column 'n', row 2"),
        ("r,n,y / a,<5,p / b,[1..2,q", ":3:2: cannot read '[1..2'"),
        ("r,n,y / a,<5,p / b,9..5,q", "runs backwards"),
        ("n;y / <10,000;p / any;q", "may mean 10000 or 10.000"),
        ("n: 0..9,y / 10,p / any,q", "not among the values 0..9"),
        ("n: 0...9,y / 1,p / any,q", ":1:1: header"),
        ("n: bits[999999],y / 1,p / any,q", "too many bits"),
        ("s: ipv4,y / 10.0.0.0/33,p / any,q", "from 0 to 32"),
        ('"r: {a, b}",y / c,p / any,q', "not a value"),
    ],
)
def test_errors(text, message):
    assert message in refusal(text, "csv")


def test_conflicts_are_all_found():
    rng = Random(0)
    for _ in range(30):
        rows = [
            [*(rng.choice("01-") for _ in "abc"), "", *rng.choices("01-", k=2)] for _ in range(5)
        ]
        rows[-1][0] = "1"
        text = csv_text([["a", "b", "c", "", "y", "z"], *rows])
        table = rule_table(parse_draft(text, "csv", "t", TableOptions()))
        clash = lambda x, y: any({a, b} == {"0", "1"} for a, b in zip(x, y, strict=True))  # noqa: E731
        expected = {
            (i + 1, j + 1)
            for j in range(5)
            for i in range(j)
            if not clash(rows[i][:3], rows[j][:3]) and clash(rows[i][4:], rows[j][4:])
        }
        assert {(one.number, other.number) for one, other, _ in table.conflicts()} == expected


OLD = "role,age,y / admin,any,in / staff,<18,out / any,any,maybe"


@pytest.mark.parametrize(
    ("new", "values", "rules"),
    [
        ("AGE,Role,Y / <18,STAFF,Out / -,admin,in / -,-,maybe", None, None),
        (OLD.replace("<18", "<=17"), {"role": "staff", "age": 17.1}, (2, 3)),
        (OLD.replace("<18", "[-5..18)"), {"role": "staff", "age": -6}, (2, 3)),
        (OLD.replace("admin", '"admin, root"'), {"role": "root", "age": 0}, (3, 1)),
        (OLD.replace("out", "new"), {"role": "staff", "age": 0}, (2, 2)),
        (OLD.rpartition(" / ")[0], {"role": "staff", "age": 18}, (3, None)),
        (
            OLD.replace("age", "age: 0..17").replace("<18", "-"),
            {"role": "staff", "age": 18},
            (3, 2),
        ),
    ],
)
def test_two_versions(tmp_path, new, values, rules):
    paths = saved(tmp_path, OLD, "old.csv"), saved(tmp_path, new, "new.csv")
    answer = run_cegis("verify", *paths, "--json").json
    assert answer["status"] == ("counterexample" if values else "verified")
    assert answer.get("values") == values
    if rules:
        assert tuple(rule and rule["rule"] for rule in answer["rules"].values()) == rules


def test_constants_that_the_table_lacks_are_never_rounded(tmp_path):
    text = 'if role == admin then "in" elif role == staff & age {} then out else maybe'
    for test, status in (
        ("< 18", "verified"),
        ("<= 17.99", "counterexample"),
        ("in 0..18", "counterexample"),
    ):
        done = run_cegis("verify", saved(tmp_path, OLD), "--program", text.format(test), "--json")
        assert done.json["status"] == status
    verifier = cegis.Verifier(read(OLD, "csv"))
    for test in ("<= 17.9", "< 18 & age >= 0", "< 18 | role == root", "< 18 | age == 5000"):
        with pytest.raises(InputError):
            verifier.check(text.format(test))
    with pytest.raises(InputError, match="does not list"):
        verifier.check(read(OLD.replace("admin", '"admin, root"'), "csv"))


def test_a_table_as_the_candidate_for_a_spec_or_a_circuit():
    spec = parse_spec(
        "inputs n: 0..9 on\noutputs y: {a, b}\nrequire y == (if n < 5 & on then a else b)"
    )
    assert cegis.Verifier(spec).check(read("on,n,y / 1,<=4,a / -,-,b", "csv"))
    assert cegis.Verifier(spec).check(read("n,y / <=4,a / -,b", "csv")).inputs == {
        "n": 0,
        "on": False,
    }
    assert cegis.Verifier({"y": "a | b"}).check(read("b,a,y / 1,-,1 / -,1,1 / 0,0,0", "csv"))


def test_outputs_before_the_inputs_must_be_named():
    text = "y,,role,age / in,,admin,any / out,,any,>=18 / in,,any,any"
    with pytest.raises(InputError, match="read as outputs, but 'role' holds tests"):
        read(text, "csv")
    assert outcomes(read(text, "csv", target="y"), role="staff", age=18) == {"y": "out"}


def test_markdown_and_workbooks(tmp_path):
    page = (
        "# Policy\n\n| n | role | y |\n|:--|---|--:|\n| `<5` | a | p |\n| - | - | q |\n\nThe end.\n"
    )
    (tmp_path / "t.md").write_text(page)
    spec = read_spec(tmp_path / "t.md")
    assert str(spec.stated["y"]) == "if n < 5 & role == a then p else q"
    book = openpyxl.Workbook()
    book.active.append(["nothing here"])
    sheet = book.create_sheet("Rules")
    for row in (
        ["Policy"],
        [],
        ["n", "role", "y"],
        ["<5", "a", "p"],
        [7.0, None, "r"],
        ["-", "-", "q"],
    ):
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    book.save(path := tmp_path / "t.xlsx")
    expected = "if n < 5 & role == a then p elif n == 7 & role == a then r else q"
    assert str(read_spec(path, sheet="rules").stated["y"]) == expected
    with pytest.raises(InputError, match="there are 'Sheet', 'Rules'"):
        read_spec(path, sheet="other")
    sheet["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="too many cells"):
        read_spec(path)


@pytest.mark.parametrize("format", ["csv", "dmn", "markdown"])
def test_damaged_tables_raise_only_our_errors(format):
    rng, text = Random(0), random_table(0)[0]
    if format == "dmn":
        text = emit("dmn", spec := parse_spec(text, format="csv"), spec.stated)
    if format == "markdown":
        text = "|op: bits[2]|s: ipv4|d||y|\n|--|--|--|--|--|\n"
        text += "|1x|1.2.3.0/24|<2024-01-01||01|\n|-|-|-||10|"
    read_well = 0
    for _ in range(150):
        at = rng.randrange(len(text))
        piece = rng.choice([*'"(),.<-x0:|\n\\', "", "null", "1e999", "not("])
        try:
            parse_spec(text[:at] + piece + text[at + rng.randrange(3) :], format=format)
            read_well += 1
        except InputError:
            pass
    assert 0 < read_well < 150


@needs_shared
def test_public_access_lists():
    for path in (SHARED / "data/rules").glob("*.csv"):
        table = rule_table(parse_draft(path.read_bytes(), "csv", path.name, TableOptions()))
        assert len(table.rows) + 2 == len(path.read_text().splitlines()) and not table.warnings


def test_a_circuit_and_a_typed_spec_match_by_the_names_of_bits():
    table = read("op[1:0],,y[1:0] / 1x,,01 / 0x,,10", "csv")
    typed = parse_spec(
        "inputs op: bits[2]\noutputs y: bits[2]\nrequire y == (if op[1] then 0b01 else 0b10)"
    )
    pla = ".i 2 / .o 2 / .ilb op[1] op[0] / .ob y[1] y[0] / 1- 01 / {} 10"
    right, wrong = (read(pla.format(row), "pla") for row in ("0-", "00"))
    assert cegis.Verifier(table).check(right) and cegis.Verifier(right).check(typed)
    assert cegis.Verifier(table).check(wrong).inputs == {"op": 1}
    assert not cegis.Verifier(wrong).check(typed)
