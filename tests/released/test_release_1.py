"""What the first release promised: its names, arguments, flags and JSON.

Its manual is run by test_docs.py. The files in tests/stored/release-1 are never regenerated.
"""

import inspect
import json
from functools import reduce
from importlib import import_module

import pytest

from tests.support import ROOT, run_cegis

STORED = ROOT / "tests" / "stored" / "release-1"
API, FLAGS, RUNS = (
    json.loads((STORED / f"{name}.json").read_text()) for name in ("api", "flags", "json")
)
# A better learner may ask fewer queries, and find another program or witness that is as good.
MAY_DIFFER = {"seconds", "queries", "program", "smt2", "literals", "witness", "reason"}


@pytest.mark.parametrize("reference", API)
def test_names_and_arguments(reference):
    module, _, path = reference.partition(":")
    found = reduce(getattr, path.split("."), import_module(module))
    if API[reference]:
        names = [name for name in inspect.signature(found).parameters if name != "self"]
        positional = [name for name in API[reference] if not name.endswith("=")]
        assert names[: len(positional)] == positional
        assert {name.rstrip("=") for name in API[reference]} <= set(names)


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    words = run_cegis(command, "--help").stdout.replace(",", " ").split()
    assert set(FLAGS[command]) <= set(words)


# Observations are fields now, as the changelog says.
@pytest.mark.parametrize("command", [run for run in RUNS if "shipping.csv" not in run])
def test_json(command):
    done = run_cegis(*command.split(), "--json")
    assert done.returncode == RUNS[command]["exit"]
    assert_holds(json.loads(done.stdout), RUNS[command]["json"])


def assert_holds(now, released):
    assert type(now) is type(released)
    if isinstance(released, dict):
        for key, value in released.items():
            assert type(now[key]) is type(value), key
            if key not in MAY_DIFFER:
                assert_holds(now[key], value)
    elif isinstance(released, list):
        for pair in zip(now, released, strict=True):
            assert_holds(*pair)
    else:
        assert now == released
