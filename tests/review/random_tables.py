"""Small random tables with a plain interpreter of their own, and their single edits."""

import csv
from itertools import product

from attrs import evolve, frozen

FREE = "free"
VALUES = {
    "n: 0..6": range(7),
    "e: {a, b, c}": "abc",
    "p: bool": (False, True),
    "m: 1..5": range(1, 6),
}


@frozen
class Table:
    """A cell is None, a range of numbers, or a set of other values."""

    rows: tuple  # each (cells, outcomes)
    values: dict = VALUES
    hit: str = "first"

    def points(self):
        return list(product(*self.values.values()))

    def matching(self, point):
        return [
            number
            for number, (cells, _) in enumerate(self.rows, 1)
            if all(cell is None or value in cell for cell, value in zip(cells, point, strict=True))
        ]

    def at(self, point):
        """The deciding rule, and the outcomes."""
        if any(x not in known for x, known in zip(point, self.values.values(), strict=True)):
            return None, (FREE, FREE)
        numbers = self.matching(point)
        if not numbers:
            return None, (None, None)
        given = [self.rows[n - 1][1] for n in (numbers[:1] if self.hit == "first" else numbers)]
        columns = zip(*given, strict=True)
        return numbers[0], tuple(next((x for x in c if x != FREE), FREE) for c in columns)

    def saved(self, path):
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*self.values, "", "y", "z"])
            for cells, outcomes in self.rows:
                texts = ["-" if outcome == FREE else outcome for outcome in outcomes]
                writer.writerow([*map(cell_text, cells), "", *texts])
        return path

    def replacing(self, index, *rows):
        return evolve(self, rows=(*self.rows[:index], *rows, *self.rows[index + 1 :]))

    def edits(self):
        """Each rule or test dropped, threshold moved by a step, and outcome changed."""
        for index, (cells, outcomes) in enumerate(self.rows):
            yield self.replacing(index)
            for place, outcome in enumerate(outcomes):
                if outcome != FREE:
                    changed = (*outcomes[:place], "new", *outcomes[place + 1 :])
                    yield self.replacing(index, (cells, changed))
            for place, cell in enumerate(cells):
                others = [] if cell is None else [None]
                if isinstance(cell, range):
                    others += [range(cell.start + step, cell.stop) for step in (-1, 1)]
                    others += [range(cell.start, cell.stop + step) for step in (-1, 1)]
                elif cell is not None:
                    others += [cell - {value} for value in cell]
                for other in others:
                    changed = (*cells[:place], other, *cells[place + 1 :])
                    yield self.replacing(index, (changed, outcomes))


def cell_text(cell):
    if isinstance(cell, range):
        return f"{cell[0]}..{cell[-1]}"
    return "any" if cell is None else ", ".join(sorted(map(str, cell)))


def random_row(rng, values=VALUES):
    cells = []
    for known in values.values():
        if isinstance(known, range):
            low, high = sorted(rng.choices(known, k=2))
            cell = range(low, high + 1) if high - low + 1 < len(known) else None
        else:
            cell = frozenset(rng.sample(list(known), rng.randint(1, len(known) - 1)))
        cells.append(cell if rng.random() < 0.55 else None)
    return tuple(cells), (rng.choice(["red", "green", "blue"]), rng.choice(["up", "up", FREE]))


def random_table(rng, values=VALUES):
    rows = [random_row(rng, values) for _ in range(rng.randint(2, 7))]
    rows[0] = rows[0][0], ("red", "up")
    if rng.random() < 0.6:
        rows.append(((None,) * len(values), ("blue", "down")))
    return Table(tuple(rows), values)


def agreeing_table(rng):
    """For `--hit unique`: each output has one value, which some rules leave free."""
    rows = [row for row in (random_row(rng) for _ in range(6)) if set(row[0]) != {None}]
    outcomes = [("red", "up"), *rng.choices([("red", FREE), (FREE, "up")], k=len(rows))]
    return Table(tuple(zip((row[0] for row in rows), outcomes, strict=False)), hit="unique")


def as_record(outcomes):
    return {name: x for name, x in zip("yz", outcomes, strict=True) if x != FREE}
