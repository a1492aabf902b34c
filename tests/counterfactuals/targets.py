"""Small random trees, and services that explain them by trying every point."""

from itertools import product
from random import Random

INPUTS = "x: 0..6 y: 0.0..0.4 colour: {red, green, blue} member"
VALUES = {
    "x": list(range(7)),
    "y": [0.0, 0.1, 0.2, 0.3, 0.4],
    "colour": ["red", "green", "blue"],
    "member": [False, True],
}
POINTS = [dict(zip(VALUES, row, strict=True)) for row in product(*VALUES.values())]
LABELS = ["low", "mid", "high"]


def random_tree(rng: Random, labels, depth=4):
    if not depth or rng.random() < 0.1:
        label = rng.choice(labels)
        return lambda point: label
    name = rng.choice(list(VALUES))
    values = VALUES[name]
    left = rng.sample(values, 1) if name == "colour" else values[: rng.randrange(1, len(values))]
    below, above = (random_tree(rng, labels, depth - 1) for _ in range(2))
    return lambda point: below(point) if point[name] in left else above(point)


def distance(one, other, metric="l1", weights=None):
    total = 0
    for name in VALUES:
        is_number = name in ("x", "y") and metric != "hamming"
        gap = abs(one[name] - other[name]) if is_number else one[name] != other[name]
        total += ((weights or {}).get(name, 1) * gap) ** (2 if metric == "l2" else 1)
    return round(total, 9)


def is_within(point, ranges):
    return all(
        point[name] in ends if isinstance(ends, set) else ends[0] <= point[name] <= ends[1]
        for name, ends in ranges.items()
    )


def service(target, rank, calls=None):
    """It gives the other-labelled point that `rank(start, point)` puts first."""

    def explain(point, within):
        label = target(point)
        others = [p for p in POINTS if is_within(p, within) and target(p) != label]
        if calls is not None:
            calls.append(point)
        return label, min(others, key=lambda p: rank(point, p), default=None)

    return explain
