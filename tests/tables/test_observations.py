import shutil
from itertools import combinations, product
from random import Random

import pytest

import cegis
from cegis.formats import emit, parse_spec, read_spec
from tests.formats.helpers import column, read, refusal
from tests.support import ROOT, run_cegis
from tests.tables.helpers import saved


def table(rows, header="a,b,y"):
    return " / ".join([header, *(",".join(map(str, row)) for row in rows)])


def labelled(count, top, seed=0):
    rng = Random(seed)
    points = {(rng.randrange(top), rng.randrange(top)) for _ in range(count)}
    return [
        (a, b, int(a > top * 0.6 or (b <= top * 0.3 and a > top * 0.2))) for a, b in sorted(points)
    ]


def fewest_boxes(rows):
    ones = {row[:2] for row in rows if row[2]}
    spans = [
        [(low, high) for low in values for high in values] for values in zip(*ones, strict=True)
    ]
    inside = (
        frozenset(r[:2] for r in rows if a[0] <= r[0] <= a[1] and b[0] <= r[1] <= b[1])
        for a, b in product(*spans)
    )
    boxes = {box for box in inside if box <= ones}
    return next(n for n in range(9) if any(set().union(*c) == ones for c in combinations(boxes, n)))


@pytest.mark.parametrize("seed", range(4))
def test_minimal_holds_over_all_thresholds(seed):
    rng, count = Random(seed), 10 + 6 * (seed % 2)
    columns = (
        rng.sample(range(99), count),
        rng.sample(range(99), count),
        [i % 2 for i in range(count)],
    )
    rows = list(zip(*columns, strict=True))
    spec, fewest = read(table(rows), "csv"), fewest_boxes(rows)
    result = cegis.synthesize(spec)
    assert (result["y"].size, result["y"].minimal, result.inputs) == (fewest, True, ("a", "b"))
    assert all(result["y"].program((a, b)) == y for a, b, y in rows)
    short = cegis.synthesize(spec, max_size=fewest - 1)["y"]
    assert short.status == "unrealizable" and "(lines " in short.reason


def test_a_large_table(tmp_path):
    rows = labelled(700, 10**6)
    spec = read(table(rows), "csv")
    result = cegis.synthesize(spec, log=tmp_path / "log")
    program = result["y"].program
    assert (program.size, result["y"].minimal) == (2, True)
    assert all(program((a, b)) == y for a, b, y in rows[::10])
    assert cegis.Verifier(spec).check(result) and cegis.replay(tmp_path / "log", spec)
    written = parse_spec(emit("csv", spec, result.programs), format="csv").stated["y"]
    assert all(written({"a": a, "b": b}) == y for a, b, y in rows)


@pytest.mark.parametrize("count", [30, 700])
def test_a_users_own_thresholds(count):
    rows = labelled(count, 10**6)
    verifier = cegis.Verifier(read(table(rows), "csv"))
    edge = min(a for a, b, _ in rows if a > 600_000 and b > 300_000)
    for sign, bound in product((">", ">="), (600_000, edge, edge + 0.5)):
        text = f"a {sign} {bound} | b <= 300000 & a > 200000"
        holds = eval(f"lambda a, b: {text.replace('|', 'or').replace('&', 'and')}")
        assert bool(verifier.check(text)) == all(holds(a, b) == y for a, b, y in rows)


def test_the_inputs_do_not_depend_on_the_labels():
    rows = labelled(40, 1000)
    others = [(a, b, (a + b) % 2) for a, b, _ in rows]
    one, other = (read(table(given), "csv") for given in (rows, others))
    assert (one.inputs, one.signature) == (other.inputs, other.signature)


@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl"])
def test_names_bits_and_missing_numbers_among_many_rows(kind):
    rng = Random(1)
    rows = [
        (rng.choice(["?", "inf", *range(60)]), rng.choice("pqrs"), rng.randrange(2))
        for _ in range(200)
    ]
    rows = [
        (n, c, f, int(n == "?" or (n != "inf" and n < 20 and c != "p") or (f and c == "s")))
        for n, c, f in rows
    ]
    spec = read(table(rows, "n,c,f,y"), "csv")
    result = cegis.synthesize(spec, program_class=kind)
    assert result["y"].size <= 4 and cegis.Verifier(spec).check(str(result["y"].program))


def test_typed_labels_and_dates():
    text = "day,grade / 2024-01-05,low / 2024-03-20,low / 2024/07/09,mid / 2025-02-01,top"
    program = cegis.synthesize(read(text, "csv"))["grade"].program
    assert program.size == 2 and program({"day": "2024-02-02"}) == "low"
    result = cegis.synthesize(read(text, "csv", target="grade=low"))
    assert str(result["grade=low"].program) == 'day <= "2024-07-01"'


def test_majority():
    text = "a,b,y / 1,1,1 / 1,1,1 / 1,1,0 / 1,0,0 / 0,1,0 / 0,0,0 / 0,0,1"
    assert "--majority" in refusal(text, "csv")
    spec = read(text, "csv", majority=True)
    assert column(spec) == "-001" and "outvoted: 1; left free by a tie: 2" in spec.notes[-1]


@pytest.mark.parametrize("name", ["credit", "date", "shipping"])
def test_what_the_first_release_stored_still_opens(name, tmp_path):
    stored = ROOT / "tests/stored/tables-1"
    spec = read_spec(stored / f"{name}.csv")
    assert cegis.Verifier(spec).check(stored / f"{name}.json")
    assert cegis.replay(stored / f"{name}.jsonl", spec)
    result = cegis.synthesize(spec, resume=shutil.copy(stored / f"{name}.jsonl", tmp_path))
    assert result.status == "solved" and cegis.Verifier(spec).check(result)


@pytest.mark.parametrize(
    ("days", "first"),
    [
        ("05/01/2024 20/03/2024", "2024-01-05"),
        ("5/1/2024 5/20/2024", "2024-05-01"),
        ("05.01.2024 03.02.2024", "2024-01-05"),
        ("5-Jan-2024 1-Feb-2024", "2024-01-05"),
    ],
)
def test_dates_are_ordered(days, first):
    verifier = cegis.Verifier(read(table(zip(days.split(), "01", strict=True), "d,y"), "csv"))
    assert verifier.check(f'd > "{first}"') and not verifier.check(f'd >= "{first}"')
    assert verifier.check(f'"d={days.split()[1]}"')


def test_a_price_table_gives_one_list():
    text = "Age,Price / 4,5 / 17,5 / 18,12 / 64,12 / 65,9 / 80,9"
    program = cegis.synthesize(read(text, "csv"))["Price"].program
    assert program.size == 2 and ".." not in str(program)
    assert [program({"Age": age}) for age in (17, 18, 64, 65)] == [5, 12, 12, 9]


@pytest.mark.parametrize(
    ("flags", "name"),
    [("--share", "r.cegis"), ("--share", "r.json"), ("", "r.pla"), ("--class expr", "r.cegis")],
)
def test_results_over_bits_are_read_back_over_the_fields(flags, name, tmp_path):
    text = "n,colour,y / 1,red,a / 2,blue,a / 5,red,b / 7,blue,c"
    path, log, result = saved(tmp_path, text), tmp_path / "log", tmp_path / name
    done = run_cegis("synth", path, *flags.split(), "-o", result, "--log", log)
    assert done.returncode == 0 and '"n<=1"' in done.stderr
    assert (
        run_cegis("verify", path, result).returncode
        == run_cegis("replay", log, path).returncode
        == 0
    )
    other = saved(tmp_path, text.replace("5,red,b", "5,red,b / 7,red,a"), "other.csv")
    assert run_cegis("verify", other, result).returncode == 1


STORED = ROOT / "tests/stored/tables-2"


@pytest.mark.parametrize("log", sorted(STORED.glob("*.jsonl")), ids=lambda log: log.stem)
def test_stored_logs_replay_and_resume(log, tmp_path):
    path = STORED / f"{log.stem.partition('-')[0]}.csv"
    assert cegis.replay(log, path)
    result = cegis.synthesize(path, resume=shutil.copy(log, tmp_path))
    assert result.status == "solved" and cegis.replay(tmp_path / log.name, path)


@pytest.mark.parametrize(
    "name",
    [
        *("grades.json", "grades.cegis", "rules.json", "rules.cegis", "prices-typed.json"),
        *("prices-no-id.json", "prices-no-id.pla", "prices-no-id.csv"),
    ],
)
def test_stored_programs_verify(name):
    path = STORED / f"{name.partition('.')[0].partition('-')[0]}.csv"
    assert (done := run_cegis("verify", path, STORED / name)).returncode == 0, done


def test_a_stored_program_that_told_two_spellings_apart_is_shown_wrong(tmp_path):
    assert run_cegis("verify", STORED / "prices.csv", STORED / "prices.cegis").returncode == 1
    as_text = saved(tmp_path, (STORED / "prices.csv").read_text().replace("Zone", "Zone: text"))
    assert run_cegis("verify", as_text, STORED / "prices.cegis").returncode == 0
