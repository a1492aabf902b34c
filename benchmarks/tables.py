"""Rule tables and observations: python benchmarks/tables.py DATA_FOLDER [PART ...].

`rules`: change one row of each access list, and find the smallest packet on which the versions
differ. Z3, on an encoding made here from the text of the cells, must agree.
`data`: recover a rule of three terms from 10,000 and from 100,000 rows.
"""

import csv
import ipaddress
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import z3

# A child reports its own peak, which it would otherwise inherit from this process.
_CHILD = """
import atexit, re, sys
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
atexit.register(lambda: print(peak() if sys.platform == "linux" else 0, file=sys.stderr))
from cegis.cli import main
main()
"""


def run(*arguments: object) -> tuple[dict[str, Any], float, float]:
    """The command's JSON, its seconds and its peak in MB."""
    started = time.monotonic()
    command = [sys.executable, "-c", _CHILD, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    if not done.stdout:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout), time.monotonic() - started, int(done.stderr.split()[-1]) / 1024


def matches(cell: str, value: Any, kind: str) -> Any:
    if cell == "any":
        return z3.BoolVal(True)
    if cell.startswith("not("):
        return z3.Not(matches(cell[4:-1], value, kind))
    if "," in cell:
        return z3.Or([matches(part.strip(), value, kind) for part in cell.split(",")])
    if kind == "ipv4":
        base, _, length = cell.partition("/")
        mask = number(length) if "." in length else 2**32 - 2 ** (32 - int(length or 32))
        return value & mask == number(base) & mask
    for sign, compare in ((">=", z3.UGE), ("<=", z3.ULE), (">", z3.UGT), ("<", z3.ULT)):
        if cell.startswith(sign):
            return compare(value, int(cell[len(sign) :]))
    low, _, high = cell.partition("..")
    return z3.And(z3.UGE(value, number(low)), z3.ULE(value, number(high or low)))


def number(value: object) -> int:
    text = str(value).lower()
    if "." in text:
        return int(ipaddress.IPv4Address(text))
    return int({"true": 1, "false": 0}.get(text, text))


def z3_agrees(old: list[list[str]], new: list[list[str]], answer: dict[str, Any]) -> bool:
    """The versions differ at the reported packet and at none below it, or else nowhere."""
    heads = [head.split(": ") for head in old[0][:-1]]
    widths = [{"ipv4": 32, "bool": 1}.get(k) or int(k[3:]).bit_length() for _, k in heads]
    fields = [z3.BitVec(name, width) for (name, _), width in zip(heads, widths, strict=True)]

    def permits(rows: list[list[str]]) -> Any:
        result = z3.BoolVal(False)
        for *cells, action in reversed(rows[1:]):
            tests = zip(cells, fields, (kind for _, kind in heads), strict=True)
            result = z3.If(z3.And([matches(*test) for test in tests]), action == "permit", result)
        return result

    solver = z3.SolverFor("QF_BV")
    solver.add(permits(old) != permits(new))
    if answer["status"] == "verified":
        return bool(solver.check() == z3.unsat)
    values = [number(answer["values"][name]) for name, _ in heads]
    packet, found = z3.Concat(fields), z3.Concat(list(map(z3.BitVecVal, values, widths)))
    differs = solver.check(packet == found) == z3.sat
    return bool(differs and solver.check(z3.ULT(packet, found)) == z3.unsat)


def rules(data: Path, work: Path) -> bool:
    print("table, rules, changed rule, answer, seconds, Z3 agrees")
    agreed = []
    for path in sorted((data / "rules").glob("*.csv")):
        old = list(csv.reader(path.read_text().splitlines()))
        new, row = [list(cells) for cells in old], random.Random(path.name).randrange(1, len(old))
        new[row][-1] = "deny" if old[row][-1] == "permit" else "permit"
        with (work / "new.csv").open("w", newline="") as file:
            csv.writer(file).writerows(new)
        answer, seconds, _ = run("verify", path, work / "new.csv")
        agreed.append(z3_agrees(old, new, answer))
        print(
            f"{path.stem}, {len(old) - 1}, {row}, {answer['status']}, {seconds:.2f}, {agreed[-1]}"
        )
    return all(agreed)


def observations(data: Path, work: Path) -> bool:
    print("table, terms, proved minimal, queries, seconds, MB")
    paths = []
    for count in (10_000, 100_000):
        rng, lines = random.Random(count), ["age,income,score,ok"]
        for _ in range(count):
            age, income, score = rng.randint(18, 90), rng.randint(0, 200_000), rng.random()
            score = round(score, 4)
            terms = (
                age > 30 and income > 120_000,
                age <= 45 and score > 0.8,
                income <= 20_000 and score <= 0.3,
            )
            lines.append(f"{age},{income},{score},{any(terms):d}")
        paths.append(work / f"{count}_rows.csv")
        paths[-1].write_text("\n".join(lines))
    sizes = []
    for path in paths:
        result, seconds, peak = run("synth", path)
        output = result["outputs"][0]
        sizes.append(output["size"])
        print(path.stem, sizes[-1], output["minimal"], result["queries"], sep=", ", end=", ")
        print(f"{seconds:.1f}, {peak:.0f}")
    return sizes == [3, 3]


if __name__ == "__main__":
    parts = {"rules": rules, "data": observations}
    with tempfile.TemporaryDirectory() as folder:
        results = [
            parts[name](Path(sys.argv[1], "data"), Path(folder)) for name in sys.argv[2:] or parts
        ]
    sys.exit(not all(results))
