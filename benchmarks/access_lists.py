"""Queries needed to learn real access lists, aware of the rule and blind to it.

python benchmarks/access_lists.py DATA_FOLDER, where the folder holds data/rules. The learner was
tuned on the lists in TUNED. Each other list is cut to its last 50 rules. Queries are divided by the
length of the shortest list that is known: from baselines/rules.csv, or else from `cegis.simplify`.
"""

import argparse
import csv
import resource
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import cegis

MODES = {"aware": {}, "blind": {"blind": True}, "random": {"rule": "random"}}
TUNED = (
    *("acl1_100", "fw1_100", "ipc1_100", "boza_108", "boza_109", "boza_110", "soza_121"),
    *("soza_140", "soza_150", "yoza_103", "yoza_168", "yoza_178", "yoza_2001"),
)
KEPT_RULES = 50


class Target(NamedTuple):
    path: Path
    rules: int
    plain: str  # the recorded queries of a plain box learner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", default="held-out,tuned")
    parser.add_argument("--modes", default="aware,blind,random")
    parser.add_argument("--timeout", type=float, default=20, help="seconds a run")
    parser.add_argument("--match", default="")
    args = parser.parse_args()
    paths = sorted(p for p in (args.folder / "data/rules").glob("*.csv") if args.match in p.name)
    with tempfile.TemporaryDirectory() as scratch:
        sets = {"held-out": held_out(paths, Path(scratch)), "tuned": tuned(paths, args.folder)}
        for name in args.sets.split(","):
            if targets := list(sets[name]):
                learn(name, targets, args.modes.split(","), args.timeout)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def learn(title: str, targets: list[Target], modes: list[str], timeout: float) -> None:
    ratios = {mode: [] for mode in modes}
    print(f"{title:26}{'rules':>6}{'plain':>6}", *(f"{mode:>16}" for mode in modes))
    for path, rules, plain in targets:
        print(f"{path.stem:26}{rules:6}{plain:>6}", end="")
        for mode, column in ratios.items():
            started = time.monotonic()
            result = cegis.synthesize(path, minimize=False, timeout=timeout, **MODES[mode])
            column.append((result.queries / (rules + 1), bool(result)))
            count = f"{'' if result else '>'}{result.queries}"
            print(f"{count:>9} {time.monotonic() - started:5.1f} s", end="", flush=True)
        print()
    for mode, column in ratios.items():
        mean, solved = geometric_mean(r for r, _ in column), sum(done for _, done in column)
        bound = "" if solved == len(column) else "more than "
        print(f"{mode}: {solved} of {len(column)} learned, queries / (rules + 1) {bound}{mean:.2f}")


def tuned(paths: list[Path], folder: Path) -> Iterator[Target]:
    baseline = folder / "baselines" / "rules.csv"
    lines = baseline.read_text().splitlines() if baseline.exists() else []
    recorded = {row["file"]: row for row in csv.DictReader(lines)}
    for path in paths:
        if path.stem.endswith(TUNED):
            if row := recorded.get(path.name):
                yield Target(path, int(row["best_known"]), row["learner_queries"])
            else:
                yield Target(path, shortest(path), "-")


def held_out(paths: list[Path], scratch: Path) -> Iterator[Target]:
    for path in paths:
        if not path.stem.endswith(TUNED):
            header, *rules, default = path.read_text().splitlines()
            cut = scratch / path.name
            cut.write_text("\n".join([header, *rules[-KEPT_RULES:], default]) + "\n")
            yield Target(cut, shortest(cut), "-")


def shortest(path: Path) -> int:
    (output,) = cegis.simplify(path, any_default=True, timeout=5).outputs
    return output.program.size


if __name__ == "__main__":
    main()
