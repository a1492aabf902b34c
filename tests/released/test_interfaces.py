"""What the releases promised: their names, arguments, flags and JSON.

Their manuals are run by test_docs.py. The files in tests/stored are never regenerated.
"""

import inspect
import json
from functools import reduce
from importlib import import_module

import pytest

from tests.released.helpers import assert_holds
from tests.support import ROOT, run_cegis

RELEASES = sorted((ROOT / "tests" / "stored").glob("release-*"))
RUNS = json.loads((RELEASES[0] / "json.json").read_text())
REMOVED = {"--typed"}  # as the changelog says


def promised(file):
    return [
        pytest.param(key, names, id=f"{release.name}-{key}")
        for release in RELEASES
        for key, names in json.loads((release / file).read_text()).items()
    ]


@pytest.mark.parametrize(("reference", "arguments"), promised("api.json"))
def test_names_and_arguments(reference, arguments):
    module, _, path = reference.partition(":")
    found = reduce(getattr, path.split("."), import_module(module))
    if arguments:
        names = [name for name in inspect.signature(found).parameters if name != "self"]
        positional = [name for name in arguments if not name.endswith("=")]
        assert names[: len(positional)] == positional
        assert {name.rstrip("=") for name in arguments} <= set(names)


@pytest.mark.parametrize(("command", "flags"), promised("flags.json"))
def test_flags(command, flags):
    words = run_cegis(command, "--help").stdout.replace(",", " ").split()
    assert set(flags) - REMOVED <= set(words)


# Observations are fields now, as the changelog says.
@pytest.mark.parametrize("command", [run for run in RUNS if "shipping.csv" not in run])
def test_json(command):
    done = run_cegis(*command.split(), "--json")
    assert done.returncode == RUNS[command]["exit"]
    assert_holds(done.json, RUNS[command]["json"])
