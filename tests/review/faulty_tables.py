"""Random tables with gaps, conflicts and idle rules, and a plain interpreter of them."""

import csv
from functools import cached_property
from itertools import product
from random import Random

from cegis import lint

# For each header, its values, and its cells with the values that they match.
COLUMNS = {
    "n: -2..2": (range(-2, 3), {"<0": {-2, -1}, "0..1": {0, 1}, "-2, 2": {-2, 2}, ">=1": {1, 2}}),
    "e: {a, b, c}": ("abc", {"a": {"a"}, "not(a)": {"b", "c"}, "a, b": {"a", "b"}, "c": {"c"}}),
    "w: bits[2]": (range(4), {"0b?1": {1, 3}, "0b0?": {0, 1}, "0b10": {2}}),
    "p: bool": ((False, True), {"1": {True}, "0": {False}}),
    "q: bool": ((False, True), {"Y": {True}, "N": {False}}),
}


class Table:
    """A random table of two outputs, of which the second may be left free among bits."""

    def __init__(self, seed, path):
        rng, self.path = Random(seed), path
        self.hit, are_bits = rng.choice(["first", "unique"]), rng.random() < 0.4
        self.headers = rng.sample(list(COLUMNS)[2 * are_bits :], rng.randint(1, 3))
        options = [["any", *COLUMNS[header][1]] for header in self.headers]
        cells = [[rng.choice(cells) for cells in options] for _ in range(rng.randint(1, 7))]
        cells += [["any"] * len(options)] * (rng.random() < 0.4)
        self.rows = {
            number: (row, [rng.choice("001"), rng.choice("000-" if are_bits else "0")])
            for number, row in enumerate(cells, 1)
        }
        self.default = len(cells) if set(cells[-1]) == {"any"} else None
        self.points = list(product(*(COLUMNS[header][0] for header in self.headers)))
        with path.open("w", newline="") as file:
            lines = [[*cells, "", *outcomes] for cells, outcomes in self.rows.values()]
            csv.writer(file).writerows([[*self.headers, "", "y: bool", "z: bool"], *lines])

    def matching(self, point, without=()):
        return [
            number
            for number, (cells, _) in self.rows.items()
            if number != self.default and number not in without
            if all(
                cell == "any" or value in COLUMNS[header][1][cell]
                for header, cell, value in zip(self.headers, cells, point, strict=True)
            )
        ]

    def outcome(self, point, without=()):
        numbers = self.matching(point, without) or [self.default]
        if numbers == [None]:
            return None
        given = [self.rows[n][1] for n in (numbers[:1] if self.hit == "first" else numbers)]
        return [set(values) - {"-"} for values in zip(*given, strict=True)]

    def can_lose(self, numbers):
        return all(self.outcome(point) == self.outcome(point, numbers) for point in self.points)

    @cached_property
    def findings(self):
        return lint(self.path, hit=self.hit).findings

    def found(self, kind):
        return {f.rules: tuple(f.values.values()) for f in self.findings if f.kind == kind}
