"""`simplify` and `lint` on access lists, as whole processes.

python benchmarks/rule_lists.py DATA_FOLDER [--match TEXT]

The baseline drops, last first, each rule that changes nothing; it runs here, on a diagram of its
own. `best` is the shortest list known before, if the folder has baselines/rules.csv. Needs Unix.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import cegis
from cegis.logic.boxes import box_formula
from cegis.solvers.diagram import Diagram

MAX_SECONDS, MAX_MEGABYTES = 10, 1024
SHORT = 111  # rules: the lists whose sizes are added up


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--match", default="", help="only lists whose name holds this text")
    args = parser.parse_args()
    misses = lists(args.folder, args.match)
    print(*(f"MISSED {miss}" for miss in misses), sep="\n")
    sys.exit(bool(misses))


def run(*args):
    """The command's JSON, its seconds and its peak megabytes."""
    started, command = time.monotonic(), [sys.executable, "-m", "cegis", *map(str, args), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        text = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return json.loads(text), time.monotonic() - started, usage.ru_maxrss >> 10


def drop_only(path):
    """How many rules there are, how many never decide, and how many are left after dropping."""
    (program,) = cegis.read_spec(path).stated.values()
    # Ports and protocols first, which makes the diagrams several times smaller.
    diagram = Diagram([bit for field in program.signature.fields[::-1] for bit in field.bits])
    rules = [(diagram.bits(box_formula(program.signature, b)), code) for b, code in program.rules]
    decided, left = [], diagram.bits(program.signature.valid)
    for box, _ in rules:
        decided.append(left & box)
        left ^= decided[-1]
    kept = [(diagram.full, program.default)]
    for points, (box, code) in zip(decided[::-1], rules[::-1], strict=True):
        for later, outcome in kept[::-1]:
            if not points or (outcome != code and points & later):
                break
            points ^= points & later
        kept += [(box, code)] * bool(points)
    return len(rules), sum(not points for points in decided), len(kept) - 1


def lists(folder, match):
    baselines, known = folder / "baselines" / "rules.csv", {}
    if baselines.exists():
        with baselines.open() as file:
            known = {row["file"]: int(row["best_known"]) for row in csv.DictReader(file)}
    paths = sorted((folder / "data" / "rules").glob(f"*{match}*.csv" if match else "*.csv"))
    # All commands first: a child's peak memory counts that of the process which started it.
    runs = [(run("simplify", path, "--any-default"), run("lint", path)) for path in paths]
    print(f"{'':30}{'baseline':^19}{'simplify':^32}{'lint':^19}")
    print(f"{'list':24} rules  left    s  best   left  bound      s    MB  unreachable     s")
    misses, totals = [], [0, 0, 0]
    for path, ((report, seconds, megabytes), (found, linting, _)) in zip(paths, runs, strict=True):
        started = time.monotonic()
        stated, unreachable, dropped = drop_only(path)
        dropping, best = time.monotonic() - started, known.get(path.name, dropped)
        size, bound = (report["outputs"][0][key] for key in ("size", "lower_bound"))
        hidden = sum(finding["kind"] == "unreachable" for finding in found["findings"])
        print(
            f"{path.stem:24}{stated:6}{dropped:6}{dropping:5.1f}{best:6}{size:7}{bound:7}"
            f"{seconds:7.1f}{megabytes:6}{hidden:13}{linting:6.1f}{'  minimal' * (size == bound)}"
        )
        if size > best or seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES:
            misses.append(f"simplify on {path.stem}")
        if hidden != unreachable or linting > MAX_SECONDS:
            misses.append(f"lint on {path.stem}")
        if stated <= SHORT:
            totals = [sum(pair) for pair in zip(totals, (dropped, best, size), strict=True)]
    print("lists of up to {} rules: baseline {}, best known {}, simplify {}".format(SHORT, *totals))
    return misses


if __name__ == "__main__":
    main()
