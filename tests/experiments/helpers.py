"""What the tests of comparisons share."""

import csv
import subprocess
import time

import psutil

from tests.support import CEGIS, ROOT

RULES = """
import os
import time

from cegis import Rule


class Largest(Rule):
    def better(self, query, point):
        print("a rule may print")
        return ~query.below(point + 1)


class Slow(Rule):
    def better(self, query, point):
        time.sleep(0.003)
        return query.below(point)


class Hangs(Rule):
    def better(self, query, point):
        time.sleep(600)


class Dies(Rule):
    def better(self, query, point):
        os._exit(7)


class Raises(Rule):
    def better(self, query, point):
        return 1 / 0


class Hoards(Rule):
    def better(self, query, point):
        self.hoard = b"x" * (400 << 20)
        time.sleep(600)
"""


def write_rules(folder, name="own_rules"):
    path = folder / f"{name}.py"
    path.write_text(RULES)
    return path


def read_rows(folder, *, without=()):
    with open(folder / "results.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [{key: value for key, value in row.items() if key not in without} for row in rows]


def start_compare(*args):
    command = [*CEGIS, "compare", *map(str, args)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return psutil.Popen(command, cwd=ROOT, text=True, **pipes)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def finished(folder):
    journal = folder / "runs.jsonl"
    return journal.read_bytes().count(b"\n") if journal.exists() else 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
