"""Code that is generated from a function agrees with that function, also at NaN."""

import ctypes
import math

import pytest

import cegis
from tests.support import run_tool

TESTS = ["not near or w > 20", "not (near and w <= 20)", "near and w < 20", "not w >= 20 and near"]
WEIGHTS = [math.nan, math.inf, -math.inf, 19.5, 20.0, 20.5]


def run(text):
    names = {}
    exec(text, names)
    return names


def generated(folder, test, format):
    source = f"def f(w: float, near: bool):\n    return 7 if {test} else 3\n"
    (folder / "f.py").write_text(source)
    spec = cegis.read_spec(f"{folder}/f.py:f")
    return run(source)["f"], cegis.emit(format, spec, cegis.simplify(spec).programs, name="g")


@pytest.mark.parametrize("test", TESTS)
def test_python(tmp_path, test):
    source, code = generated(tmp_path, test, "python")
    for weight in WEIGHTS:
        assert run(code)["g"](weight, True) == source(weight, True)


@pytest.mark.parametrize("test", TESTS[:2])
def test_c(tmp_path, test):
    source, code = generated(tmp_path, test, "c")
    (tmp_path / "g.c").write_text(code)
    run_tool("cc", "-shared", "-fPIC", "-o", "g.so", "g.c", cwd=tmp_path)
    compiled = ctypes.CDLL(tmp_path / "g.so").g
    for weight in WEIGHTS:
        assert compiled(ctypes.c_double(weight), ctypes.c_bool(True)) == source(weight, True)
