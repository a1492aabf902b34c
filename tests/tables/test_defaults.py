"""A shortened table keeps its default, and gains no null rule."""

from itertools import product
from random import Random

import pytest

import cegis
from tests.support import run_cegis
from tests.tables.helpers import saved

FLIPPABLE = (
    "a: 0..9,b: 0..9,y / <3,any,permit / >6,any,permit / any,<3,permit / -,>6,permit / -,-,deny"
)


def test_the_default_changes_only_on_request(tmp_path):
    path = saved(tmp_path, FLIPPABLE)
    kept, free = (
        run_cegis("simplify", path).stdout,
        run_cegis("simplify", path, "--any-default").stdout,
    )
    assert "else deny" in kept and "for this default" in kept
    assert "1 rule, 2 tests, verified, proved minimal\n" in free and "else permit" in free


def test_a_gap_stays_a_gap(tmp_path):
    path = saved(tmp_path, FLIPPABLE.rpartition(" / ")[0])
    assert "null" not in run_cegis("simplify", path, "--emit", "csv").stdout
    assert "null" in run_cegis("simplify", path, "--emit", "csv", "--any-default").stdout


def test_a_default_of_yes_is_kept(tmp_path):
    text = run_cegis("simplify", saved(tmp_path, "n,ok / <5,no / any,yes"), "--emit", "csv").stdout
    assert text == "n,,ok\n<5,,no\nany,,yes\n"


def shortest(points, default, outcomes):
    """By brute force, over all boxes."""
    spans = [range(low, high + 1) for low in range(3) for high in range(low, 3)]
    boxes = [frozenset(product(a, b)) for a, b in product(spans, repeat=2)]
    level, size = {frozenset(points)}, 0
    while not any({points[p] for p in left} <= {default} for left in level):
        pure = ((left, {points[p] for p in left & box}, box) for left in level for box in boxes)
        level = {left - box for left, seen, box in pure if len(seen) == 1 and seen <= outcomes}
        size += 1
    return size


@pytest.mark.parametrize("seed", range(30))
def test_against_brute_force(seed):
    rng, cells = Random(seed), ["0", "1", "2", "0..1", "1..2"]
    rows = [
        f"{rng.choice(cells)},{rng.choice([*cells, 'any'])},,{rng.choice('pq')}" for _ in range(5)
    ]
    default = rng.choice(["p", None])
    text = "\n".join(["a: 0..2,b: 0..2,,y", *rows, *["any,any,,p"] * bool(default)])
    spec = cegis.parse_spec(text, format="csv")
    points = {point: spec.stated["y"](point) for point in product(range(3), repeat=2)}
    result = cegis.simplify(spec)["y"]
    program = result.program
    assert all(program(point) == value for point, value in points.items())
    assert None not in (program.type.value(code) for _, code in program.rules)
    if default in points.values():
        assert program.type.value(program.default) == default
        assert all(any(box) for box, _ in program.rules)
        assert result.lower_bound <= shortest(points, default, {"p", "q"}) <= result.size
