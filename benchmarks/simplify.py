"""`cegis simplify` as whole processes, on PLA files and instruction decoders.

python benchmarks/simplify.py DATA_FOLDER [--section NAME]...

It exits with 1 if a goal is missed. With --cpu it counts processor time, for a busy machine.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FILES = "duke2", "alu4", "table3", "apex1", "apex3", "apex4", "cps", "vg2"
DECODER_SECONDS, ESPRESSO_MAINPLA = 2, 172
Goals = Iterator[tuple[str, bool]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--section", action="append", choices=list(SECTIONS))
    parser.add_argument("--cpu", action="store_true")
    args = parser.parse_args()
    goals = [goal for name in args.section or SECTIONS for goal in SECTIONS[name](args)]
    print()
    for text, is_met in goals:
        print(f"{'met' if is_met else 'MISSED':7}{text}")
    sys.exit(not all(is_met for _, is_met in goals))


def run(args: argparse.Namespace, path: Path, *flags: str) -> tuple[dict[str, Any], float]:
    """The JSON result, with its total `size` and `minimal` filled in, and the seconds."""

    def clock() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime if args.cpu else time.monotonic()

    line = [sys.executable, "-m", "cegis", "simplify", str(path), *flags, "--json"]
    started = clock()
    done = subprocess.run(line, capture_output=True, check=False)
    seconds, report = clock() - started, json.loads(done.stdout or '{"status": "no answer"}')
    outputs = report.get("outputs", [])
    report.setdefault("size", sum(output["size"] or 0 for output in outputs))
    report.setdefault("minimal", bool(outputs) and all(output["minimal"] for output in outputs))
    verdict = "minimal" if report["minimal"] else report["status"]
    label = " ".join([path.name, *flags])
    print(f"{label:48}{report['size']:6} {verdict:13}{seconds:6.2f} s", flush=True)
    return report, seconds


def shared(args: argparse.Namespace) -> Goals:
    minima, table = {}, args.folder / "baselines" / "shared_minima.csv"
    if table.exists():
        with table.open(newline="") as file:
            minima = {row["file"]: row["exact_shared_terms"] for row in csv.DictReader(file)}
    reports = {
        name: run(args, args.folder / "data" / "pla" / f"{name}.pla", "--share")[0]
        for name in FILES
    }
    proved = sum(report["minimal"] for report in reports.values())
    yield f"shared minima proved: {proved} of {len(FILES)}", proved == len(FILES)
    if known := {name: int(size) for name in FILES if (size := minima.get(f"{name}.pla"))}:
        same = sum(reports[name]["size"] == size for name, size in known.items())
        yield f"recorded minima matched: {same} of {len(known)}", same == len(known)


def decoders(args: argparse.Namespace) -> Goals:
    paths = sorted((args.folder / "data" / "decoders").glob("*.pla"))
    for flags in ((), ("--share",)):
        runs = [run(args, path, *flags) for path in paths]
        slowest = max(seconds for _, seconds in runs)
        is_met = slowest < DECODER_SECONDS and all(report["minimal"] for report, _ in runs)
        yield f"slowest of the decoders{''.join(f' {f}' for f in flags)}: {slowest:.2f} s", is_met


def mainpla(args: argparse.Namespace) -> Goals:
    report, _ = run(args, args.folder / "data" / "pla" / "mainpla.pla", "--share")
    is_met = report["status"] == "solved" and report["size"] <= ESPRESSO_MAINPLA
    yield f"mainpla: {report['size']} terms, against Espresso's {ESPRESSO_MAINPLA}", is_met


SECTIONS = {section.__name__: section for section in (shared, decoders, mainpla)}

if __name__ == "__main__":
    main()
