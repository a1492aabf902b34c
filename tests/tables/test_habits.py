"""A clean random table, dressed in any mix of habits, gives its own function or a refusal."""

import csv
from datetime import date
from io import StringIO
from ipaddress import ip_network
from itertools import product
from random import Random

import pytest

import cegis
from cegis.runtime.errors import InputError

ANY = ["any", "-", "*", "All", "ANY", "", "n/a", "don't care"]
NAMES = ["admin", "staff", "guest"]
BLOCKS = ["10.0.0.0/8", "10.1.0.0/16", "192.168.1.0/24", "10.1.2.3/32"]
PORTS = {22: "ssh", 80: "http", 443: "https"}
PROTOCOLS = {"tcp": "6", "udp": "17", "icmp": "1"}
DAYS = [date(2024, 3, 5), date(2024, 7, 20)]
CLOCK = {"08:00": "8am", "12:30": "12:30 pm", "18:00": "6 PM"}


# Each draws a test: what it holds of, and the ways in which people write it.
def amount(rng, style):
    def numeral(number):
        return style["amount"].format(number).translate(style["marks"])

    low, high = sorted(rng.sample([5, 18, 1500, 25000], 2))
    a, b = numeral(low), numeral(high)
    return rng.choice(
        [
            (lambda v: v >= low, [f">={a}", f"{a}+", f"at least {a}", f"{a} or more"]),
            (lambda v: v < high, [f"<{b}", f"under {b}", f"less than {b}"]),
            (lambda v: low <= v <= high, [f"{a}..{b}", f"{a} to {b}", f"{a}-{b}", f">={a},<={b}"]),
            (lambda v: low <= v < high, [f"[{a}..{b})", f">= {a} and < {b}"]),
            (lambda v: v in (low, high), [f"{a}, {b}", f"{a} or {b}"]),
        ]
    )


def role(rng, _):
    a, b = rng.sample(NAMES, 2)
    return rng.choice(
        [
            (lambda v: v == a, [a, f"={a}"]),
            (lambda v: v != a, [f"not({a})", f"!{a}", f"not {a}", f"except {a}"]),
            (lambda v: v in (a, b), [f"{a}, {b}", f"{a} or {b}", f"{a};{b}"]),
        ]
    )


def source(rng, _):
    block = ip_network(rng.choice(BLOCKS))
    first = block.network_address
    ways = [block, f"{first} {block.hostmask}", f"{first} {block.netmask}", f"{first}-{block[-1]}"]
    return lambda v: ip_network(v).subnet_of(block), list(map(str, ways))


def port(rng, _):
    one = rng.choice([*PORTS])
    return rng.choice(
        [
            (lambda v: v == one, [str(one), PORTS[one], f"eq {one}"]),
            (lambda v: one <= v <= 1024, [f"{one}-1024", f"{one}:1024", f"range {one} 1024"]),
            (lambda v: v in (one, 100), [f"{one},100", f"{PORTS[one]}, 100"]),
        ]
    )


def protocol(rng, _):
    one = rng.choice([*PROTOCOLS])
    return rng.choice(
        [
            (lambda v: v == one, [one, one.upper(), *[PROTOCOLS[one]] * (one != "icmp")]),
            (lambda v: v in ("tcp", "udp"), ["tcp/udp", "6, 17", "tcp or udp"]),
            (lambda v: True, ["ip", "-1"]),
        ]
    )


def vip(rng, _):
    bit = rng.random() < 0.5
    return lambda v: v == bit, ["Y", "yes", "TRUE", "1"] if bit else ["N", "no", "False", "0"]


def since(rng, style):
    day = rng.choice(DAYS)
    text = day.strftime(style["date"])
    return lambda v: v < day.isoformat(), [f"<{text}", f"before {text}"]


def hour(rng, _):
    a, b = rng.sample([*CLOCK], 2)
    ways = [f"{a}-{b}", f"{a} to {b}", f"{CLOCK[a]} - {CLOCK[b]}"]
    return lambda v: a <= v <= b if a < b else v >= a or v <= b, ways


COLUMNS = {
    amount: [0, 5, 17.5, 18, 1499, 1500, 25000, 25001],
    role: [*NAMES, "nobody"],
    source: ["9.9.9.9", "10.0.0.1", "10.1.0.0", "10.1.2.3", "192.168.1.255"],
    port: [21, 22, 80, 100, 443, 1024, 1025],
    protocol: [*PROTOCOLS, "gre"],
    vip: [False, True],
    since: ["2024-03-04", "2024-03-05", "2024-05-03", "2024-07-19", "2024-07-20"],
    hour: ["00:00", "08:00", "12:30", "12:31", "18:00", "18:01"],
}


def dressed_table(rng):
    """The text, its format, the columns, and the rules as (tests, outcome) pairs."""
    style = {
        "amount": rng.choice(["{}", "{:,}", "${:,}", "{:,.2f}", "{} kg"]),
        "marks": rng.choice([{}, {}, str.maketrans(",.", ".,")]),
        "date": rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%b %d, %Y"]),
    }
    columns, wildcard = rng.sample([*COLUMNS], rng.randint(1, 3)), rng.choice(ANY)
    rules, cells = [], []
    for number in range(rng.randint(2, 5)):
        tested = columns if number == 0 else rng.sample(columns, rng.randint(1, len(columns)))
        drawn = {column: column(rng, style) for column in tested}
        rules.append(({c: holds for c, (holds, _) in drawn.items()}, rng.choice(["permit", "log"])))
        cells.append([rng.choice(drawn[c][1]) if c in drawn else wildcard for c in columns])
    rules.append(({}, "deny"))
    cells.append([rng.choice([wildcard, "otherwise"]), *[wildcard] * (len(columns) - 1)])
    grid = [[c.__name__, *own] for c, own in zip(columns, zip(*cells, strict=True), strict=True)]
    outcomes = ["action", *(outcome for _, outcome in rules)]
    count = len(rules)
    if rng.random() < 0.15:
        rows = [["Conditions", *(f"R{n + 1}" for n in range(count))], *grid, outcomes]
    else:
        grid.insert(rng.choice([0, len(grid), len(grid)]), outcomes)
        if rng.random() < 0.4:
            grid.append(
                [rng.choice(["comment", "Notes"]), *rng.choices(["", "see <5", "old"], k=count)]
            )
        header = rng.choice([None, None, "#", "Rule", "seq", "Priority", "name", "F"])
        if header:
            step = 10 if header in ("seq", "Priority") else 1
            grid.insert(0, [header, *(str(step * (n + 1)) for n in range(count))])
        rows = [list(row) for row in zip(*grid, strict=True)]
        if header == "Priority":
            rows[1:] = rng.sample(rows[1:], count)
    return (*saved(rows, rng, is_continental=bool(style["marks"])), columns, rules)


def saved(rows, rng, *, is_continental):
    if not is_continental and rng.random() < 0.2:
        lines = [f"| {' | '.join(row)} |" for row in rows]
        lines.insert(1, "|---" * len(rows[0]) + "|")
        return "\n".join(lines).encode(), "markdown"
    if rng.random() < 0.3:
        rows = [["Our rules", *[""] * (len(rows[0]) - 1)], [], *rows]
    text = StringIO()
    csv.writer(text, delimiter=";" if is_continental else rng.choice(",;\t")).writerows(rows)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), "csv"


def differences(spec, columns, rules):
    for values in product(*(COLUMNS[column] for column in columns)):
        point = dict(zip(columns, values, strict=True))
        wanted = next(y for tests, y in rules if all(holds(point[c]) for c, holds in tests.items()))
        if spec.stated["action"]({c.__name__: v for c, v in point.items()}) != wanted:
            yield point


@pytest.mark.parametrize("batch", range(4))
def test_the_same_function_or_a_refusal(batch):
    read = 0
    for seed in range(100 * batch, 100 * batch + 100):
        data, format, columns, rules = dressed_table(Random(seed))
        try:
            spec = cegis.parse_spec(data, format=format)
        except InputError:
            continue
        read += 1
        assert not list(differences(spec, columns, rules)), seed
        written = cegis.emit("csv", spec, spec.stated)
        assert not list(differences(cegis.parse_spec(written, format="csv"), columns, rules)), seed
    assert read > 60
