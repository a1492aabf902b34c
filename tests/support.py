"""What all tests share: paths, ways to run a command, logs, and brute force."""

import io
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest

from cegis import cli
from cegis.cli.exits import exit_code

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
CEGIS = [sys.executable, "-m", "cegis"]
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public data sets are absent")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, locks or a shell")


class Done(subprocess.CompletedProcess):
    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


def run_cegis(*args, stdin="", cwd=ROOT):
    """The command in this process, which is much quicker than starting one."""
    given, out, errors = (
        io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", write_through=True)
        for text in (stdin, "", "")
    )
    on_terminate = signal.getsignal(signal.SIGTERM)
    with chdir(cwd), patch("sys.stdin", given), redirect_stdout(out), redirect_stderr(errors):
        code = exit_code(lambda: cli.dispatch(list(map(str, args))))
    signal.signal(signal.SIGTERM, on_terminate)
    return Done(args, code, out.buffer.getvalue().decode(), errors.buffer.getvalue().decode())


def spawn_cegis(*args, stdin="", cwd=ROOT):
    """The command as a process: to test its contract, or where it imports a test's own file."""
    command = [*CEGIS, *map(str, args)]
    done = subprocess.run(
        command, input=stdin, cwd=cwd, capture_output=True, text=True, timeout=120
    )
    return Done(args, done.returncode, done.stdout, done.stderr)


def run_tool(*command, cwd=ROOT):
    """Another program, which must succeed. The test is skipped if it is not installed."""
    if not os.path.dirname(command[0]) and not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def run_python(script):
    """In a fresh interpreter, which has imported nothing yet."""
    return run_tool(sys.executable, "-c", script)


def records_in(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def queries_in(log):
    return [record for record in records_in(log) if record["event"] == "query"]


def value_at(formula, values):
    """A plain recursive evaluator, independent of the product's."""
    args = [value_at(arg, values) for arg in formula.args]
    match formula.op:
        case "const":
            return formula.data
        case "var":
            return values[formula.data]
        case "not":
            return not args[0]
        case "and":
            return all(args)
        case "or":
            return any(args)
        case "xor":
            return sum(args) % 2 == 1
        case "cover":
            point = sum(arg << i for i, arg in enumerate(reversed(args)))
            return any(point & mask == value for mask, value in formula.data)
    weights, bound = formula.data
    return sum(w for w, arg in zip(weights, args, strict=True) if arg) <= bound


def points_of(formula, inputs):
    """The set of points at which a formula holds, by brute force."""
    last = len(inputs) - 1
    return {
        point
        for point in range(1 << len(inputs))
        if value_at(formula, {name: bool(point >> (last - i) & 1) for i, name in enumerate(inputs)})
    }
