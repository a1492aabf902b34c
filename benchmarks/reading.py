"""How reading scales with a file's size, and how soon a file past a limit is refused.

    python benchmarks/reading.py [DATA_FOLDER] [--filter TEXT]

Each file is read in a fresh process under a 1 GB cap. Times are CPU seconds, for scaling the
least of three. With a folder, every file in it is read too.
"""

import argparse
import gc
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from random import Random
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from rich.console import Console
from rich.table import Table

from cegis import InputError, Text, Verifier, read_spec

MEMORY_CAP = 1 << 30
REFUSAL_SECONDS = 2
TOLERATED_GROWTH = 15  # for a file ten times larger
NAMES = [f"x{i}" for i in range(40)]


def bit_rows(count: int) -> list[str]:
    rng = Random(0)
    return [f"{rng.getrandbits(40):040b}" for _ in range(count)]


def formula_spec(count: int) -> str:
    rng = Random(0)
    terms = " | ".join(" & !".join(rng.sample(NAMES, 4)) for _ in range(count))
    return f"inputs {' '.join(NAMES)}\noutputs y\nrequire y <-> {terms}\n"


def chain(head: str, gate: str, count: int) -> str:
    return head + "".join(gate.format(i, i + 1) for i in range(count))


def ascii_aiger(count: int) -> str:
    gates = "".join(f"{2 * i + 6} {2 * i + 5} 2\n" for i in range(count))
    return f"aag {count + 2} 2 0 1 {count}\n2\n4\n{2 * count + 4}\n{gates}"


def dimacs(count: int) -> str:
    rng = Random(0)
    clauses = ("{} -{} {} 0\n".format(*rng.sample(range(1, 999), 3)) for _ in range(count))
    return f"p cnf 999 {count}\n" + "".join(clauses)


def table(count: int) -> str:
    rows = (f"{','.join(r[:20])},{int(r, 2)},c{r[20:23]},{r[-1]}\n" for r in bit_rows(count))
    return ",".join(NAMES[:23]) + "\n" + "".join(rows)


def rule_rows(count: int) -> list[list[str]]:
    rng = Random(0)
    rows = [["src", "port", "protocol", "action"]]
    for _ in range(count):
        block, low = f"10.{rng.randrange(256)}.{rng.randrange(256)}.0/24", rng.randrange(60_000)
        rows.append([block, f"{low}..{low + 99}", rng.choice(["tcp", "udp"]), rng.choice("abc")])
    return [*rows, ["any", "any", "any", "a"]]


def rule_lines(count: int, separator: str) -> list[str]:
    return [separator.join(row) + "\n" for row in rule_rows(count)]


def markdown(count: int) -> str:
    header, *rows = rule_lines(count, " | ")
    return "".join([header, "--- | --- | --- | ---\n", *rows])


def workbook(count: int) -> bytes:
    from openpyxl import Workbook

    book, file = Workbook(write_only=True), BytesIO()
    sheet = book.create_sheet()
    for row in rule_rows(count):
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def dmn(count: int) -> str:
    rules = "".join(
        f"<rule><inputEntry><text>[{ports}]</text></inputEntry>"
        f'<outputEntry><text>"{action}"</text></outputEntry></rule>\n'
        for _, ports, _, action in rule_rows(count)[1:-1]
    )
    return (
        f'{DMN}<decision name="y"><decisionTable hitPolicy="FIRST"><input>'
        '<inputExpression typeRef="number"><text>port</text></inputExpression></input>'
        f'<output typeRef="string"/>{rules}</decisionTable></decision></definitions>'
    )


def typed_spec(count: int) -> str:
    rows = rule_rows(count)[1:-1]
    rules = "\n elif ".join(f"src in {src} & port in {port} then {y}" for src, port, _, y in rows)
    head = "inputs src: ipv4 port: 0..65535\noutputs y: {a, b, c}\n"
    return f"{head}require y == (if {rules} else a)\n"


def condition(count: int) -> str:
    return " or ".join(f"{i} < x <= {i + 5} and y != {i % 7}" for i in range(count))


def zip_bomb() -> bytes:
    with ZipFile(file := BytesIO(workbook(1)), "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", b" " * (300 << 20))
    return file.getvalue()


DMN = '<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/">'
SCALING: dict[str, tuple[int, Callable[[int], str | bytes]]] = {
    "cegis": (3000, formula_spec),
    "pla": (
        20_000,
        lambda n: ".i 40\n.o 1\n.type fr\n" + "".join(f"{r} {r[0]}\n" for r in bit_rows(n)),
    ),
    "csv": (5000, table),
    "bnet": (2000, lambda n: chain("", "g{1}, g{0} & !a | b\n", n)),
    "aag": (20_000, ascii_aiger),
    "blif": (10_000, lambda n: chain(".inputs a g0\n.outputs g1\n", ".names g{} a g{}\n11 0\n", n)),
    "bench": (
        20_000,
        lambda n: chain("INPUT(a)\nINPUT(g0)\nOUTPUT(g1)\n", "g{1} = NAND(g{0}, a)\n", n),
    ),
    "cnf": (20_000, dimacs),
    "typed.cegis": (500, typed_spec),
    "rules.csv": (1000, lambda n: "".join(rule_lines(n, ","))),
    "rules.md": (1000, markdown),
    "rules.xlsx": (1000, workbook),
    "rules.dmn": (1000, dmn),
    "condition": (150, condition),
}
HEAD = "inputs a d0\noutputs y\n"
PAST_A_LIMIT: dict[str, Callable[[], str | bytes]] = {
    "billion-inputs.pla": lambda: ".i 1000000000\n.o 1\n",
    "billion-inputs.cnf": lambda: "p cnf 1000000000 1\n1 0\n",
    "billion-inputs.aig": lambda: "aig 1000000000 1000000000 0 1 0\n2\n",
    "million-inputs.cegis": lambda: chain("inputs", " x{}", 1_000_000),
    "million-columns.csv": lambda: chain("y", ",x{}", 1_000_000) + "\n1" + ",0" * 1_000_000,
    "million-brackets.cegis": lambda: f"{HEAD}require {'(' * 10**6}y{')' * 10**6}",
    "million-negations.cegis": lambda: f"{HEAD}require {'!' * 10**6}y",
    "million-brackets.bnet": lambda: f"y, {'(' * 10**6}a{')' * 10**6}",
    "too-many-gates.bench": lambda: chain("", "g{1} = NOT(g{0})\n", 1_100_000),
    "too-large.pla": lambda: "0" * (65 << 20),
    "too-many-rules.csv": lambda: "".join(rule_lines(110_000, ",")),
    "too-many-rules.md": lambda: markdown(110_000),
    "too-many-rules.dmn": lambda: dmn(110_000),
    "million-elements.dmn": lambda: DMN + "<a>" * 10**6,
    "wide-bus.csv": lambda: "a: bits[1000000],y\n-,1\n",
    "wide-field.cegis": lambda: "inputs a: bits[1000000000]\noutputs y\n",
    "packed.xlsx": zip_bomb,
    "long.condition": lambda: condition(100_000),
    "deep.condition": lambda: "not " * 20_000 + "x",
}


def measure_here(path: str) -> dict[str, Any]:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    gc.set_threshold(50_000)  # as the command does
    start, outcome = time.process_time(), "read"
    try:
        if path.endswith(".condition"):
            Verifier(Text(Path(path).read_text(), language="python"), inputs="x: 0..9999 y: 0..9")
        else:
            read_spec(path)
    except InputError as error:
        outcome = f"refused: {error.cause[:60]}"
    seconds = time.process_time() - start
    # Unlike ru_maxrss, this peak is not inherited from the parent. It needs Linux.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return {"outcome": outcome, "seconds": seconds, "megabytes": int(peak) / 1024}


def measure(path: Path, text: str | bytes | None = None) -> dict[str, Any]:
    if text is not None:
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    command = [sys.executable, __file__, "--measure", str(path)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        return {"outcome": "crashed", "seconds": float("inf"), "megabytes": float("inf")}
    return dict(json.loads(done.stdout))


def quickest(path: Path, text: str | bytes) -> dict[str, Any]:
    return min((measure(path, text) for _ in range(3)), key=lambda run: run["seconds"])


def scaling(folder: Path, wanted: str) -> tuple[Table, list[bool]]:
    report = Table("format", "MB of text", "seconds", "MB used", "time grew", "memory grew")
    passed = []
    for kind, (count, make) in SCALING.items():
        if wanted in kind:
            path = folder / f"sample.{kind}"
            # The tiny file shows the cost of starting up, which is left out.
            tiny, small, large = (quickest(path, make(n)) for n in (10, count, 10 * count))
            keys = ("seconds", "megabytes")
            growth = [(large[key] - tiny[key]) / max(small[key] - tiny[key], 1e-3) for key in keys]
            passed.append(large["outcome"] == "read" and max(growth) <= TOLERATED_GROWTH)
            figures = [path.stat().st_size / 1e6, *(large[key] for key in keys), *growth]
            report.add_row(kind, *(f"{figure:.1f}" for figure in figures))
    return report, passed


def refusals(folder: Path, wanted: str) -> tuple[Table, list[bool]]:
    report, passed = Table("file", "seconds", "MB used", "outcome"), []
    for name, make in PAST_A_LIMIT.items():
        if wanted in name:
            run = measure(folder / name, make())
            passed.append(run["outcome"].startswith("refused") and run["seconds"] < REFUSAL_SECONDS)
            report.add_row(name, f"{run['seconds']:.2f}", f"{run['megabytes']:.0f}", run["outcome"])
    return report, passed


def public_files(folder: Path, wanted: str) -> Table:
    report = Table("file", "seconds", "outcome", title="Refusals, and the five slowest")
    paths = [p for p in sorted(folder.glob("*/*")) if p.is_file() and wanted in p.name]
    runs = sorted(((measure(p), p.name) for p in paths), key=lambda run: -run[0]["seconds"])
    for rank, (run, name) in enumerate(runs):
        if rank < 5 or run["outcome"] != "read":
            report.add_row(name, f"{run['seconds']:.2f}", run["outcome"])
    report.caption = f"{sum(run['outcome'] == 'read' for run, _ in runs)} of {len(runs)} read"
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "data", nargs="?", type=Path, help="a folder with a subfolder for each kind"
    )
    parser.add_argument(
        "--filter", default="", help="only formats and files with this in their name"
    )
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options, console = parser.parse_args(), Console(markup=False)
    if options.measure:
        print(json.dumps(measure_here(options.measure)))
        return
    with tempfile.TemporaryDirectory() as folder:
        growth, linear = scaling(Path(folder), options.filter)
        limits, quick = refusals(Path(folder), options.filter)
    console.print(growth, limits)
    if options.data:
        console.print(public_files(options.data, options.filter))
    print(f"{sum(linear)} of {len(linear)} grew at most {TOLERATED_GROWTH}-fold on 10x the text")
    print(f"{sum(quick)} of {len(quick)} were refused within {REFUSAL_SECONDS} s and 1 GB")
    sys.exit(not all([*linear, *quick]))


if __name__ == "__main__":
    main()
