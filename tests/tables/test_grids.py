import pytest

from cegis.formats import read_spec
from tests.formats.helpers import column, read, refusal
from tests.support import SHARED, needs_shared


@pytest.mark.parametrize(
    "text",
    [
        "a,b,y / 0,1,1 / 1,0,0 / 1,1,1",
        "a;b;y / no;Yes;TRUE / YES;no;false / yes;yes;True",
        "a\tb\ty / n\tt\t1.0 / y\tf\t0.0 / y\tt\t1.0",
        "a b  y / 0 1  1 / 1 0  0 / 1 1  1",
        'sep=| / "a" | "b" | "y" / 0|1|1 / 1|0|0 / 1|1|1',
        "Survey of 2024,, / ,, / a,b,y / 0,1,1 /  / 1,0,0 / 1,1,1 / ,,",
        "# made by hand, today / a, b, y, / 0, 1, 1, / 1, 0, 0, / 1, 1, 1,",
        ",a,b,y / 0,0,1,1 / 1,1,0,0 / 2,1,1,1",
        "a,b,y / 0,1,1 / a,b,y / 1,0,0 / 1,1,1 / 1,1,1",
        "a,b,y / 0,1,1 / 1,0,0 / 1,1,1 / 0,0,x",
    ],
)
def test_the_same_table_as_people_save_it(text):
    spec = read(text, "csv")
    assert (spec.inputs, spec.outputs, column(spec)) == (("a", "b"), ("y",), "-101")


def test_a_table_without_a_header_keeps_its_first_row():
    spec = read("0,1,1 / 1,0,0 / 1,1,1", "csv")
    assert (spec.inputs, column(spec)) == (("x0", "x1"), "-101")
    assert "without a header" in spec.notes[-1]


@pytest.mark.parametrize(
    ("cells", "fields"),
    [
        ("red blue ? Red", 'c: {red, blue, "?"}'),
        ("y n ? Y", 'c: {y, n, "?"}'),
        ("f n f n", "c: {f, n}"),
        ("NA EU NA US", "c: {NA, EU, US}"),
        ("10 9 1e2 -1.50", "c: -1.5..100.0"),
        ("1,5 2,25 10 n/a", 'c: 1.50..10.01 "c=?"'),
        ("$1,200.50 $900 $3,000 $5", "c: 5.0..3000.0"),
        ("02110 2110 10001 02110", 'c: {"02110", "2110", "10001"}'),
        ("8:00 17:30 9am 8:00", "c: time"),
        ("10.0.0.1 10.0.0.2 10.9.0.1 1.1.1.1", "c: ipv4"),
    ],
)
def test_the_fields_of_observations(cells, fields):
    rows = [f"{cell};1" for cell in cells.split()]
    assert str(read(" / ".join(["c;y", *rows]), "csv", table="data").signature) == fields


def test_targets():
    text = "kind,a=b,size / cat,0,1 / dog,1,1.0 / ?,1,2 / eel,0,3"
    assert str(read(text, "csv", target="kind").field_of("kind")) == "kind: {cat, dog, eel}"
    assert read(text, "csv", target="KIND=Dog").outputs == ("kind=dog",)
    assert "line 4" in read(text, "csv", target="kind=dog").notes[-1]
    assert read(text, "csv", target="a=b").outputs == ("a=b",)
    assert [*read(text, "csv", target="size=1").table.labels.values()] == [[1, 1, 0, 0]]
    assert "did you mean 'kind'" in refusal(text, "csv", target="kin")
    assert "never holds 'fox'; there are 'cat'" in refusal(text, "csv", target="kind=fox")
    assert "goes with a table" in refusal(".i 1 / .o 1", "pla", target="y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,y / 0,1 / 1,1 /  / 0,0", "lines 2 and 5"),
        ("a,b,y / 0,1,1 / 1,1 / 0,0,1", ":3: this row has 2 cells, but the header on line 1 has 3"),
        ("a,b,y / 0,1,1 / 1,1,1,1 / 0,0,1", ":3: this row has 4 cells"),
        ("a,y / 0,1,1 / 1,0,1", ":2: this row has 3 cells, but the header on line 1 has 2"),
        ("a,b,y / 0,1 / 1,0", ":2: this row has 2 cells"),
        ("a,a,y / 0,1,1", "two columns are called 'a'"),
        ("a,,y / 0,1,1 / 1,1,0", "column 2 has values but no name"),
        ('a,y / 0,1 / "1,0 / 1,1', ":3: a quote is out of place"),
        ("a;y / 1,200;1 / 999;0", "1,200 may mean 1200 or 1.200"),
        ("c,y / 1,0 / 2,1 / 3,0 / 4,1 / oops,0", ":6:1: cannot read 'oops'"),
        ("a,b,y / 0,0,0 / 0,1,1 / 1,0,l / 1,1,1", ":4:3: cannot read 'l'"),
        ("a,b,y / 0,0,0 / 0,l,1 / 1,0,1 / 1,1,1", ":3:2: cannot read 'l'"),
        ("c,y / dark red,0 / dark-red,1", "looks like 'dark red'"),
        ("a,y", "no rows"),
        ("y / 1 / 0", "two columns"),
    ],
)
def test_errors(text, message):
    assert message in refusal(text, "csv")


@needs_shared
def test_public_tables():
    votes = read_spec(SHARED / "data/tables/house-votes-84.csv", target="Party=democrat")
    assert (len(votes.signature), *map(sum, votes.table.labels.values())) == (16, 267)
    cars = read_spec(SHARED / "data/tables/car.csv", target="Evaluation=unacc")
    assert "Lug Boot" in cars.signature.names and [*map(sum, cars.table.labels.values())] == [1210]
