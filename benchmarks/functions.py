"""Verdicts on pairs of Python functions, beside CrossHair's `diffbehavior`.

python benchmarks/functions.py [--crosshair PROGRAM] [--limit SECONDS]

Each time is that of a whole command, start-up included. CrossHair is not a dependency: install
`crosshair-tool` anywhere. It reports the differences that it finds, and proves nothing unless it
says that it has tried all paths.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CASES = Path(__file__).parents[1] / "tests" / "functions" / "cases"
PAIRS = [
    ("shipping.ship", "shipping_rewritten.ship", "counterexample"),
    ("small.fee", "small.fee_changed", "counterexample"),
    ("small.room", "small.room_changed", "counterexample"),
    ("small.band", "small.band_changed", "counterexample"),
    ("small.half", "small.half_changed", "verified"),
    ("small.price", "small.price_changed", "verified"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crosshair", default=shutil.which("crosshair"))
    parser.add_argument("--limit", type=float, default=30, help="seconds for each CrossHair run")
    args = parser.parse_args()
    for old, new, right in PAIRS:
        seconds, lines = timed(cegis("verify", as_path(old), as_path(new)), 60)
        verdict = lines[0]
        assert verdict == right, (old, verdict)
        report = f"{old:14} cegis {seconds:5.2f} s {verdict:15}"
        if args.crosshair:
            report += crosshair(args.crosshair, old, new, args.limit)
        print(report, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "rules.csv")
        seconds, _ = timed(cegis("simplify", as_path(PAIRS[0][0]), "-o", str(table)), 60)
        rows = len(table.read_text().splitlines()) - 1
    print(f"shipping.ship as a table: {rows} rows in {seconds:.2f} s")


def cegis(*args: str) -> list[str]:
    return [sys.executable, "-m", "cegis", *args]


def as_path(name: str) -> str:
    return name.replace(".", ".py:")


def crosshair(program: str, old: str, new: str, limit: float) -> str:
    """With its defaults and, if it then gives up, again with the whole time limit."""
    patient = ["--per_condition_timeout", str(limit), "--max_uninteresting_iterations", "1000000"]
    reports = []
    for name, options in (("CrossHair", []), ("with more time", patient)):
        seconds, lines = timed([program, "diffbehavior", old, new, *options], limit + 15)
        verdict = "no verdict"
        if any(line.startswith("Given:") for line in lines):
            verdict = "a difference"
        elif any("All paths exhausted" in line for line in lines):
            verdict = "all paths tried"
        reports.append(f" {name} {seconds:5.2f} s {verdict}")
        if verdict != "no verdict":
            break
    return ";".join(reports)


def timed(command: list[str], limit: float) -> tuple[float, list[str]]:
    """The seconds that a command takes, and the lines of its output."""
    environment = {**os.environ, "PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    started = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=CASES,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        signal.signal(signal.SIGALRM, lambda *_: process.kill())
        signal.alarm(int(limit))
        lines = [line.strip() for line in process.stdout or ()]
        signal.alarm(0)
    return time.perf_counter() - started, lines


if __name__ == "__main__":
    main()
