import runpy
import shutil
from itertools import product

import pytest
import z3
from hypothesis import given

from cegis.formats import (
    emit,
    format_of_path,
    parse_program,
    parse_spec,
    programs_of,
    read_programs,
    read_spec,
)
from cegis.formats.writers import keywords
from cegis.logic.bitsets import cube_columns, evaluate
from cegis.logic.formula import parity, variables
from cegis.logic.programs import Expression
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from tests.formats.helpers import AWKWARD, column, programs, read, tangle
from tests.support import ROOT, run_tool

READ_BACK = ("cegis", "pla", "smt2", "bnet")
GROUPS = [AWKWARD[start : start + 5] for start in (0, 5, 10, 14)]
ABC = shutil.which("berkeley-abc") or "abc"


def bits(program):
    size = len(program.inputs)
    columns = dict(zip(program.inputs, cube_columns(size), strict=True))
    return evaluate([program.formula], columns, (1 << (1 << size)) - 1)[0]


def spec_of(written):
    inputs = next(iter(written.values())).inputs
    return Spec.of_functions(inputs, {name: p.formula for name, p in written.items()})


def every_class(inputs, layers=60):
    """Under names that clash with the inputs' and with each other's."""
    a, b, c, d, e = (str(Expression(inputs, arg)) for arg in variables(inputs))
    texts = [
        *(
            "true",
            "false",
            f"!{a}",
            f"{a} & !{b} | {c} & {e}",
            f"({a} | !{b}) & !{c} & ({d} | {e})",
        ),
        *(
            f"if {a} & {b} then 0 elif !{c} then 1 elif {e} then 0 else 1",
            f"!{a} ^ {b} & !({c} ^ {d})",
        ),
    ]
    found = [parse_program(text, inputs) for text in texts]
    found.append(Expression(inputs, tangle(inputs, layers)))
    return dict(zip([*inputs, "y0", "main", "a_b"], found, strict=True))


def round_trip(format, written, folder):
    spec, path = spec_of(written), folder / f"out.{format}"
    path.write_text(emit(format, spec, written), encoding="utf-8")
    back = read_programs(path, spec)
    assert {name: bits(p) for name, p in back.items()} == {n: bits(p) for n, p in written.items()}


@pytest.mark.parametrize("format", READ_BACK)
@given(program=programs(("a", "b", "c", "d")))
def test_any_program_reads_back(format, program, tmp_path):
    round_trip(format, {"y": program}, tmp_path)


@pytest.mark.parametrize("format", READ_BACK)
@pytest.mark.parametrize("inputs", GROUPS)
def test_awkward_names_and_constants_read_back(format, inputs, tmp_path):
    round_trip(format, every_class(inputs, 2 if format == "bnet" else 60), tmp_path)


def test_a_pla_is_a_true_on_cover_and_shares_rows():
    written = {
        "p": parse_program("a & b | !a", [*"ab"]),
        "q": parse_program("a & b", [*"ab"]),
        "r": parse_program("if a & b then 0 else 1", [*"ab"]),
    }
    rows = emit("pla", spec_of(written), written).splitlines()[-5:]
    assert rows == [".p 3", "11 110", "0- 101", "-0 001", ".e"]


def test_what_a_format_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setattr("cegis.formats.writers.pla.MAX_WRITTEN_TERMS", 20)
    inputs = tuple(f"x{i}" for i in range(30))
    for format, formula in (("pla", parity(variables(inputs))), ("bnet", tangle(inputs, 60))):
        written = {"y": Expression(inputs, formula)}
        with pytest.raises(InputError, match="choose another format"):
            emit(format, spec_of(written), written)


@pytest.mark.parametrize("inputs", [*GROUPS, ("coding=utf-7", *"abcd")])
def test_python_runs(inputs, tmp_path):
    written = every_class(inputs, 300)
    (tmp_path / "out.py").write_text(emit("py", spec_of(written), written))
    functions = [f for f in runpy.run_path(tmp_path / "out.py").values() if callable(f)]
    for function, program in zip(functions, written.values(), strict=True):
        values = [function(*point) for point in product((0, 1), repeat=5)]
        assert {type(value) for value in values} == {bool}
        assert sum(value << point for point, value in enumerate(values)) == bits(program)


def test_python_compiles_when_deep_or_wide():
    inputs = tuple(f"x{i}" for i in range(4001))
    chain, *rest = variables(inputs)
    for arg in rest:
        chain = ~(chain & arg)
    written = {
        "deep": Expression(inputs, chain),
        "wide": Expression(inputs, parity(variables(inputs))),
    }
    module = {}
    exec(emit("python", spec_of(written), written), module)
    assert module["deep"](*[True] * 4001) and module["wide"](*[True] * 4001)


@pytest.mark.parametrize("inputs", GROUPS)
def test_c_runs(inputs, tmp_path):
    written = every_class(inputs)
    code = emit("c", spec_of(written), written)
    names = [line[5:].partition("(")[0] for line in code.splitlines() if line.startswith("bool ")]
    calls = "".join(
        f'for (int p = 32; p--;) printf("%d", {name}(p & 16, p & 8, p & 4, p & 2, p & 1));'
        '\nputs("");\n'
        for name in names
    )
    headers = "#include <math.h>\n#include <stdio.h>\n"
    (tmp_path / "main.c").write_text(f"{headers}{code}int main(void) {{{calls}}}\n")
    run_tool("cc", "-Wall", "-Wextra", "-Werror", "main.c", "-o", "main", cwd=tmp_path)
    assert [int(row, 2) for row in run_tool("./main", cwd=tmp_path).stdout.split()] == [
        *map(bits, written.values())
    ]


@pytest.mark.parametrize(
    ("format", "words", "command"),
    [
        ("v", keywords.VERILOG, "iverilog -g2012 out.v"),
        ("h", keywords.C, "c++ -std=c++20 -fsyntax-only -x c++ out.h"),
    ],
)
def test_keywords_are_renamed(format, words, command, tmp_path):
    inputs = tuple(sorted(words | {"bool", "wreal", "endclass", "static_cast", "co_await"}))
    written = {"y": parse_program("bool & !wreal", inputs)}
    (tmp_path / f"out.{format}").write_text(emit(format, spec_of(written), written))
    run_tool(*command.split(), cwd=tmp_path)


@pytest.mark.parametrize(
    ("format", "one", "several"),
    [
        ("python", "def f(", "def f_q("),
        ("c", "\nbool f(", "\nbool f_q("),
        ("h", "static inline bool f(", "static inline bool f_q("),
        ("verilog", "module f(", "module f("),
        ("smt2", "(define-fun f (", "(define-fun f_q ("),
    ],
)
def test_a_chosen_name(format, one, several):
    written = {"p": parse_program("a & b", [*"ab"]), "q": parse_program("a", [*"ab"])}
    assert one in emit(format, spec_of(written), {"p": written["p"]}, name="f")
    assert several in emit(format, spec_of(written), written, name="f")


@pytest.mark.parametrize("inputs", GROUPS)
@pytest.mark.parametrize(("format", "tool"), [("pla", "abc"), ("v", "abc"), ("v", "yosys")])
def test_hardware_tools_read_the_same_functions(inputs, format, tool, tmp_path):
    written = every_class(inputs, 20)
    spec = spec_of(written)
    (tmp_path / f"in.{format}").write_text(emit(format, spec, written))
    if tool == "abc":
        run_tool(ABC, "-c", f"read in.{format}; strash; write_blif out.blif", cwd=tmp_path)
    else:
        run_tool(
            "yosys", "-qp", "read_verilog -sv in.v; techmap; write_blif out.blif", cwd=tmp_path
        )
    back = read_programs(tmp_path / "out.blif", spec, by_position=True)
    assert [*map(bits, back.values())] == [*map(bits, written.values())]


def test_z3_reads_the_same_functions():
    classes = every_class(("and", "not", "true", "t1", "a|b")).values()
    written = {f"f{index}": program for index, program in enumerate(classes)}
    text = emit("smt2", spec_of(written), written)
    names = [line.split()[1] for line in text.splitlines() if line.startswith("(")]
    for name, program in zip(names, written.values(), strict=True):
        for point in range(0, 32, 5):
            args = " ".join(("false", "true")[point >> place & 1] for place in range(4, -1, -1))
            (value,) = z3.parse_smt2_string(f"{text}(assert ({name} {args}))")
            assert z3.is_true(z3.simplify(value)) == program(point)


def test_a_network_is_written_back():
    spec = read_spec(ROOT / "specs/lactose.bnet")
    rules = programs_of(spec, spec)
    assert parse_spec(emit("bnet", spec, rules), format="bnet").digest() == spec.digest()
    table = parse_spec(emit("pla", spec, rules), format="pla")
    assert [*map(bits, programs_of(table, spec).values())] == [*map(bits, rules.values())]


def test_a_sygus_problem_asks_the_same():
    spec = read_spec(ROOT / "specs/seven_segment.cegis")
    text = emit("sygus", spec, {})
    back = parse_spec(text, format="sygus").over_parameters()
    assert text.startswith("; Written by cegis") and column(back, "e") == column(spec, "e")


def test_format_names():
    assert [format_of_path(name) for name in ("a.V", "a.py", "a.sl", "a.txt", "a.tsv")] == [
        *("verilog", "python", "sygus", None, None)
    ]
    with pytest.raises(InputError, match="did you mean 'verilog'"):
        emit("verylog", read("y, a", "bnet"), {})


@pytest.mark.parametrize("format", [*READ_BACK, "python", "c", "header", "verilog"])
def test_stored_samples_of_version_1(format):
    spec = read('inputs a "b[0]" c / outputs y / require y <-> a & !"b[0]" | c', "cegis")
    written = {"y": parse_program('a & !"b[0]" | c', spec.inputs)}
    path = ROOT / f"tests/stored/emitted-1/{format}.txt"
    assert emit(format, spec, written) == path.read_text()
    if format in READ_BACK:
        assert bits(read_programs(path, spec)["y"]) == bits(written["y"])
