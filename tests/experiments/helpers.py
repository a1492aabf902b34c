"""What the tests of comparisons share."""

import csv
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO

import psutil

from cegis import cli
from cegis.cli.exits import exit_code
from tests.support import ROOT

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


def call_cegis(folder, *args):
    """The command, without the half second that a process takes to start."""
    out, errors = StringIO(), StringIO()
    with chdir(folder), redirect_stdout(out), redirect_stderr(errors):
        code = exit_code(lambda: cli.dispatch(list(map(str, args))))
    return subprocess.CompletedProcess(args, code, out.getvalue(), errors.getvalue())


def start_compare(*args):
    command = [sys.executable, "-m", "cegis", "compare", *map(str, args)]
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
