"""The reading of a function against really calling it."""

import enum
import math
import os
from itertools import product
from random import Random

import pytest

import cegis
from cegis.formats.functions.locating import code_in
from cegis.formats.functions.outcomes import Compound
from cegis.formats.functions.reading import read_together
from cegis.formats.functions.room import Room
from cegis.logic.bitsets import evaluate
from cegis.logic.points import ones_of
from tests.functions.random_functions import HEADER, Generator

COUNT = int(os.environ.get("CEGIS_RANDOM_FUNCTIONS", "16"))
DOMAIN = {
    "a": range(-3, 5),
    "b": range(-2, 3),
    "flag": (False, True),
    "tier": ("LOW", "MID", "TOP"),
    "maybe": (None, 0, 1, 3),
    "name": ("", "x", "z"),
}
BOUNDS = "a: -3..4 b: -2..2 maybe: 0..3"
POINTS = [dict(zip(DOMAIN, values, strict=True)) for values in product(*DOMAIN.values())]


def called(namespace, name, values):
    arguments = dict(values)
    if "tier" in arguments:
        arguments["tier"] = namespace["Tier"][values["tier"]]
    try:
        return plain(namespace[name](**arguments))
    except Exception as error:
        return f"raises {type(error).__name__}"


def plain(result):
    if isinstance(result, dict):
        return tuple(map(plain, result.values()))
    if isinstance(result, tuple | list):
        return tuple(map(plain, result))
    if isinstance(result, float) and not math.isfinite(result):
        return repr(result)
    return f"Tier.{result.name}" if isinstance(result, enum.Enum) else result


def content(outcome):
    if not isinstance(outcome.content, Compound):
        return outcome.content
    return tuple(map(content, outcome.content.parts)) or outcome.content.tag


def assert_agrees(text, points, inputs=None):
    namespace = {}
    exec(text, namespace)
    room = Room({name: [point[name] for point in points] for name in points[0]})
    (reading,) = read_together([code_in(text, preferred="f").narrowed(inputs)], room)
    codes = [reading.signature.point(values) for values in points]
    columns = {
        bit: sum((code >> place & 1) << row for row, code in enumerate(codes))
        for place, bit in enumerate(reversed(reading.signature.bits))
    }
    sets = evaluate(list(reading.cases.values()), columns, (1 << len(codes)) - 1)
    assert sum(rows.bit_count() for rows in sets) == len(points), text
    assert sum(sets) == (1 << len(points)) - 1, text
    for outcome, rows in zip(reading.cases, sets, strict=True):
        for row in ones_of(rows):
            value = outcome.with_values(lambda t: reading.translation.value_at(codes[row], t))  # noqa: B023
            assert content(value) == called(namespace, "f", points[row]), (text, points[row])


@pytest.mark.parametrize("arithmetic", [False, True])
def test_random_functions_read_as_they_run(arithmetic):
    refused = []
    for seed in range(COUNT):
        text = HEADER + Generator(Random(seed), arithmetic=arithmetic).function("f")
        try:
            assert_agrees(text, POINTS, BOUNDS if arithmetic else None)
        except cegis.InputError as error:
            refused.append((seed, error.cause[:70]))
    assert len(refused) <= 1 + COUNT // 10, refused


def test_random_rewrites_get_the_verdict_of_brute_force(tmp_path):
    verdicts = set()
    for seed in range(COUNT):
        rng = Random(seed)
        old = Generator(rng, arithmetic=False).function("f")
        place = rng.choice([i for i, letter in enumerate(old) if letter in "0123"])
        new = old[:place] + rng.choice("123") + old[place + 1 :]
        (tmp_path / "old.py").write_text(HEADER + old)
        one, other = {}, {}
        exec(HEADER + old, one)
        exec(HEADER + new, other)
        try:
            verifier = cegis.Verifier(tmp_path / "old.py:f", inputs=BOUNDS)
        except cegis.InputError:
            continue
        answer = verifier.check(HEADER + new)
        verdicts.add(answer.status)
        if answer.status == "counterexample":
            assert called(one, "f", answer.inputs) != called(other, "f", answer.inputs), (old, new)
        else:
            assert answer, (old, new)
            assert all(called(one, "f", p) == called(other, "f", p) for p in POINTS), (old, new)
    assert verdicts == {"verified", "counterexample"}


FLOATS = [{"x": x} for x in (math.nan, -1.5, 0.0, 0.1, 0.5, 2.0, 7.25)]
INTEGERS = [{"x": x} for x in range(-6, 12)]


@pytest.mark.parametrize(
    ("body", "points", "inputs"),
    [
        ("return 'a' if x < 0.1 else 'b' if x >= 0.5 else 'c'", FLOATS, None),
        ("return x != x, not x <= 0.5, min(x, 0.1) < 0", FLOATS, None),
        ("return max(x, 0.5), max(0.5, x), x * 2 + 1", FLOATS, None),
        ("return math.isinf(x), x > 1", [*FLOATS, {"x": math.inf}, {"x": -math.inf}], None),
        ("return 'FDCBA'[bisect.bisect([0, 2, 5, 9], x)]", INTEGERS, None),
        ("return (7 // x, 7 % x, -7 // x, x // -2) < (0, 0, 2, 1)", INTEGERS, "x: -6..11"),
        ("return 1 << x > 40", INTEGERS, "x: -6..11"),
        ("return x * 0.1 == 0.3 or round(x / 4) == 2", INTEGERS, "x: -6..11"),
        (
            "n = 0\n    while x > 0:\n        x //= 2\n        n += 1\n    return n",
            INTEGERS,
            "x: -6..11",
        ),
        ("return 1 if x < 2 else 2 * f(x - 3)", INTEGERS, "x: -6..11"),
        ("k = 4\n    big = lambda: x > k\n    return [big() for k in (1, 9)]", INTEGERS, None),
        ("raise KeyError(f'{[x]}' + '%s %s' % (x, None), '{n}'.format(n=x))", INTEGERS, None),
        ("return x > 1 / 3, x <= math.pi", FLOATS, None),
        ("return x == True, x > False", INTEGERS, None),
        ("if x > 3:\n        y = 1\n    return y", INTEGERS, None),
        (
            "r = ['a']\n    if x > 3:\n        r.append('b')\n    r += ['c']\n    return r",
            INTEGERS,
            None,
        ),
        ("big = lambda n: n > k\n    k = 4\n    return big(x)", INTEGERS, None),
        (
            "t = 0\n    for k in range(9):\n        if x > k:\n            t += x * k\n"
            "    return t > 50",
            INTEGERS,
            "x: -6..11",
        ),
        (
            "for k, w in {1: 'a', 4: 'b'}.items():\n"
            "        if x < k:\n            return w.upper()",
            INTEGERS,
            None,
        ),
    ],
)
def test_particular_constructs(body, points, inputs):
    kind = "int" if points is INTEGERS else "float"
    assert_agrees(f"import bisect, math\ndef f(x: {kind}):\n    {body}\n", points, inputs)
