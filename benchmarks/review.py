"""`diff` and `cases` on access lists, as whole processes.

python benchmarks/review.py DATA_FOLDER [--section diff|scale|wide|cases] [--match TEXT]

Each list gets one to five random edits, and `verify` runs beside `diff` on the same pair. The
mutants of the last section are made and run here, on the text of the list, with no help from
cegis. Needs Unix.
"""

import argparse
import csv
import sys
import tempfile
from ipaddress import ip_address, ip_network
from pathlib import Path
from random import Random

from rule_lists import run

DIFF_SECONDS, DIFF_MEGABYTES, CASES_SECONDS = 3, 500, 5
SHORT = 111  # rules: the lists that get cases
WIDTHS = {"ipv4": 32, "0..65535": 16, "0..255": 8, "bool": 1}
NARROW = [  # the widest first
    ["10.20.99.0/24", "any", "any", "443", "6", "false"],
    ["10.20.99.0/24", "198.51.100.0/24", "any", "443", "6", "false"],
    ["10.20.99.0/24", "198.51.100.0/24", "any", "any", "99", "false"],
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sections = {"diff": diffs, "scale": scale, "wide": wide, "cases": cases}
    parser.add_argument("--section", action="append", choices=list(sections))
    parser.add_argument("--match", default="", help="only lists whose name holds this text")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    paths = sorted(p for p in (args.folder / "data/rules").glob("*.csv") if args.match in p.name)
    misses = []
    with tempfile.TemporaryDirectory() as folder:
        for name in args.section or sections:
            misses += sections[name](paths, Path(folder), Random(args.seed))
            print()
    print(*(f"MISSED {miss}" for miss in misses), sep="\n")
    sys.exit(bool(misses))


def read(path):
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    return header, rows


def save(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def edited(rows, count, rng):
    """A rule is dropped, moved, given another outcome, or has a cell dropped or replaced."""
    rows = [list(row) for row in rows]
    for _ in range(count):
        index, kind = rng.randrange(len(rows) - 1), rng.randrange(5)
        column = rng.randrange(len(rows[0]) - 1)
        if kind == 0:
            del rows[index]
        elif kind == 1:
            rows.insert(rng.randrange(len(rows) - 2), rows.pop(index))
        elif kind == 2:
            rows[index][-1] = "permit" if rows[index][-1] == "deny" else "deny"
        else:
            rows[index][column] = "any" if kind == 3 else rng.choice(rows)[column]
    return rows


def opened(header, rows):
    """A rule that permits a box of which the list denies all, if one is found."""
    widths = widths_of(header)

    def meet(one, other):
        pairs = zip(map(spans, one, widths), map(spans, other, widths), strict=True)
        return all(a[0] <= b[1] and b[0] <= a[1] for (a,), (b,) in pairs)

    for index in reversed(range(len(rows))):
        for narrow in NARROW if rows[index][-1] == "deny" else []:
            pairs = zip(rows[index][:-1], narrow, strict=False)
            box = [other if cell == "any" else cell for cell, other in pairs]
            if all(row[-1] == "deny" or not meet(row, box) for row in rows[:index]):
                return [*box, "permit"]
    return None


def widths_of(header):
    return [WIDTHS[name.partition(": ")[2]] for name in header[:-1]]


def diffs(paths, folder, rng):
    print(f"{'list':24} rules edits changes  diff s    MB  verify s  entries for an opened box")
    misses = []
    for number, path in enumerate(paths):
        header, rows = read(path)
        edits = 5 if len(rows) > SHORT else number % 5 + 1
        new = save(folder / "new.csv", header, edited(rows, edits, rng))
        report, seconds, megabytes = run("diff", path, new)
        verdict, verifying, _ = run("verify", path, new)
        entries = "-"
        if opening := opened(header, rows):
            changes = run("diff", path, save(new, header, [opening, *rows]))[0]["changes"]
            entries = f"{len({change['entry'] for change in changes})} ({len(changes)} in JSON)"
        print(
            f"{path.stem:24}{len(rows):6}{edits:6}{len(report['changes']):8}{seconds:8.2f}"
            f"{megabytes:6}{verifying:10.2f}  {entries}"
        )
        agrees = (report["status"] == "same") == (verdict["status"] == "verified")
        is_one = entries.split()[0] in ("1", "-")
        if seconds > DIFF_SECONDS or megabytes > DIFF_MEGABYTES or not (is_one and agrees):
            misses.append(f"diff on {path.stem}")
    return misses


def scale(paths, folder, rng):
    """Longer lists repeat the longest, each copy with its addresses in other networks."""
    header, rows = max(map(read, paths), key=lambda table: len(table[1]))
    print("  rules  diff s    MB   (five edits)")
    for size in (100, 1000, 10_000):
        copies = [moved(row, n) for n in range(size // len(rows) + 2) for row in rows[:-1]]
        listed = [*copies[: size - 1], rows[-1]]
        old = save(folder / "old.csv", header, listed)
        new = save(folder / "new.csv", header, edited(listed, 5, rng))
        _, seconds, megabytes = run("diff", old, new)
        print(f"{size:7}{seconds:8.2f}{megabytes:6}")
    return []


def moved(row, copy):
    def shifted(cell):
        if cell == "any" or ip_network(cell).prefixlen < 8:
            return cell
        first, rest = cell.split(".", 1)
        return f"{(int(first) + 7 * copy) % 256}.{rest}"

    return [shifted(row[0]), shifted(row[1]), *row[2:]]


def wide(paths, folder, rng, columns=30):
    """100 rules that each test five columns at random, so that nearly all of them overlap."""
    header = [*(f"c{column}: 0..100" for column in range(columns)), "action"]
    rows = []
    for _ in range(100):
        cells = ["any"] * columns
        for column in rng.sample(range(columns), 5):
            cells[column] = rng.choice(["<", ">="]) + str(rng.randrange(10, 91))
        rows.append([*cells, rng.choice(["permit", "deny"])])
    rows.append([*["any"] * columns, "deny"])
    old = save(folder / "old.csv", header, rows)
    new = save(folder / "new.csv", header, edited(rows, 5, rng))
    print(f"100 rules over {columns} columns")
    for job in (("diff", old, new), ("cases", old)):
        report, seconds, megabytes = run(*job)
        print(f"{job[0]:6}{seconds:8.2f} s{megabytes:6} MB  {report.get('status')}")
    return []


def cases(paths, folder, rng):
    print(f"{'list':24} rules cases a rule       s  mutants caught  by as many random inputs")
    misses = []
    for path in paths:
        header, rows = read(path)
        if len(rows) > SHORT:
            continue
        report, seconds, _ = run("cases", path)
        widths = widths_of(header)
        rules = [(list(map(spans, row, widths)), row[-1]) for row in rows]
        points = [list(map(number, case["values"].values())) for case in report["cases"]]
        random = [[rng.getrandbits(width) for width in widths] for _ in points]
        ours, theirs = caught(rules, widths, points), caught(rules, widths, random)
        print(
            f"{path.stem:24}{len(rows):6}{len(points):6}{len(points) / len(rows):7.1f}"
            f"{seconds:8.2f}{len(ours):16}{len(theirs):10}"
        )
        if seconds > CASES_SECONDS or theirs - ours:
            misses.append(f"cases on {path.stem}")
    return misses


def number(value):
    return int(ip_address(value)) if isinstance(value, str) else int(value)


def spans(cell, width):
    """The cell as ranges of numbers, each with a mask of the bits that must be as at its start."""
    if cell == "any" or cell.startswith(">"):
        low = 0 if cell == "any" else int(cell.lstrip(">=")) + ("=" not in cell)
        return [(low, (1 << width) - 1, 0)]
    if width < 32:
        ends = [int({"true": 1, "false": 0}.get(end, end)) for end in cell.split("..")]
        return [(ends[0], ends[-1], 0)]
    address, _, mask = cell.partition("/")
    if "." in mask:
        return [(number(address), number(address) | number(mask) ^ 0xFFFFFFFF, number(mask))]
    return [(int(ip_network(cell)[0]), int(ip_network(cell)[-1]), 0)]


def mutants(cells, outcome, widths):
    """Of one rule: dropped, with another outcome, less a test, or with a range one off."""
    yield [[]] * len(cells), outcome
    yield cells, "other"
    for column, (cell, width) in enumerate(zip(cells, widths, strict=True)):
        others = [spans("any", width)]
        for low, high, mask in cell:
            if cell != others[0] and not mask:
                ends = ((low - 1, high), (low + 1, high), (low, high - 1), (low, high + 1))
                others += [[(*pair, 0)] for pair in ends]
        for other in others:
            yield [*cells[:column], other, *cells[column + 1 :]], outcome


def holds(cells, point):
    pairs = zip(cells, point, strict=True)
    return all(any(a <= x <= b and not (x ^ a) & mask for a, b, mask in cell) for cell, x in pairs)


def caught(rules, widths, points):
    """The mutants that give some point another outcome."""
    matches = [[i for i, (cells, _) in enumerate(rules) if holds(cells, p)] for p in points]
    found = set()
    for index, rule in enumerate(rules):
        # A single edit reaches no point that an earlier rule takes, or that fails two tests.
        near = [
            (point, rules[own[0]][1], next((rules[i][1] for i in own if i > index), None))
            for point, own in zip(points, matches, strict=True)
            if own[0] >= index
            if sum(not holds([cell], [x]) for cell, x in zip(rule[0], point, strict=True)) < 2
        ]
        for kind, (cells, outcome) in enumerate(mutants(*rule, widths)):
            if any(right != (outcome if holds(cells, p) else later) for p, right, later in near):
                found.add((index, kind))
    return found


if __name__ == "__main__":
    main()
