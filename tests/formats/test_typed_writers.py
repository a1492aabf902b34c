"""Emitted code is run at every boundary, against the rules read one by one."""

import typing
from datetime import date, timedelta
from random import Random

import pytest
import z3
from attrs import frozen

from cegis import Verifier
from cegis.formats import emit, read_programs, read_spec
from cegis.logic.boxes import Test, prefix
from cegis.logic.fields import Field, Signature
from cegis.logic.points import Cube
from cegis.logic.rule_lists import RuleList
from cegis.logic.smt_notation import smt_sort, smt_value
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Address, Bus, Enum, Number, Type
from cegis.runtime.errors import InputError
from tests.support import ROOT, run_tool


@frozen
class Day(Type):
    """A type that no writer knows."""

    count = 400
    is_ordered = True

    def value(self, code):
        return str(date(2020, 1, 1) + timedelta(code))

    def code(self, value):
        return (date.fromisoformat(value) - date(2020, 1, 1)).days

    def __str__(self):
        return "day"


TYPES = {
    "role": Enum(("admin", "Admin", 'a "b"\\\n*/ é😀', "", "class")),
    "int": Number(-128, 100),
    "amount": Number(0, 5_000_000, 2),
    "bool": BOOL,
    "instr": Bus(32),
    "src ip": Address(),
    "reinterpret_cast": Enum((10, -3, 0)),
    "bvand": Enum((None, "none", 7)),
    "rate": Enum((0.5, 2)),
    "day": Day(),
    "wide": Number(-(1 << 63), (1 << 63) - 1),
    "uint8_t": Bus(1),
    "wone": Number(5, 255),
    "cold": Number(-30, -5, 1),
    "huge": Number(0, (1 << 64) - 1),
}
SIGNATURE = Signature(tuple(Field(*item) for item in TYPES.items()))


def random_test(type, rng):
    def code():
        return rng.choice([0, type.count - 1, *(rng.randrange(type.count) for _ in range(3))])

    if not type.is_ordered:
        return Test.of((c, c) for c in range(type.count) if rng.random() < 0.6)
    spans = [tuple(sorted((code(), code()))) for _ in range(rng.choice([1, 1, 2]))]
    if not isinstance(type, Address | Bus) or rng.random() < 0.2:
        return Test.of(spans)
    mask = rng.choice([code(), prefix(0, rng.randint(1, type.width), type.width).mask])
    test = Test.of(spans[1:], [Cube(mask, code() & mask)])
    return test.complement(type) if rng.random() < 0.2 else test


def edges(type, test):
    """The codes on both sides of each of the test's boundaries."""
    codes = {0, type.count - 1, *(e + step for s in test.spans for e in s for step in (-1, 0, 1))}
    for mask, value in test.patterns:
        codes |= {value, value | (type.count - 1) & ~mask}
        codes |= {value ^ 1 << place for place in range(type.width)}
    return sorted(code for code in codes if 0 <= code < type.count)


@pytest.fixture(scope="module")
def case():
    """Programs, points, and each program's code at each point."""
    rng, programs, points = Random(5), {}, []
    for index, type in enumerate([*TYPES.values(), BOOL, BOOL]):
        form = {len(TYPES): "dnf", len(TYPES) + 1: "cnf"}.get(index, "dl")
        rules = []
        for _ in range(3):
            tested = {index % len(TYPES), *rng.sample(range(len(TYPES)), 2)}
            box = [
                random_test(f.type, rng) if i in tested else None for i, f in enumerate(SIGNATURE)
            ]
            rules.append((tuple(box), rng.randrange(type.count) if form == "dl" else form == "dnf"))
            choices = [edges(f.type, t or Test()) for f, t in zip(SIGNATURE, box, strict=True)]
            inside = [
                rng.choice([c for c in codes if t is None or t.holds(c)] or codes)
                for codes, t in zip(choices, box, strict=True)
            ]
            points += [[*inside[:i], c, *inside[i + 1 :]] for i in tested for c in choices[i]]
        default = rng.randrange(type.count) if form == "dl" else form == "cnf"
        programs[f"y{index}"] = RuleList(SIGNATURE, tuple(rules), int(default), type, form)
    programs["constant"] = RuleList(SIGNATURE, (), 1)
    table = [[p.code_at(SIGNATURE.join(codes)) for p in programs.values()] for codes in points]
    return programs, points, table


def written(format, programs, **options):
    signature = next(iter(programs.values())).signature
    return emit(format, Spec.of_programs(signature, programs), programs, **options)


def integer(type, code):
    """As the manual says that C and Verilog hold a value."""
    if isinstance(type, Number):
        return type.low + code
    return type.value(code) if type == TYPES["reinterpret_cast"] else int(code)


def integers(case):
    programs, points, table = case
    types = [program.type for program in programs.values()]
    return (
        [[*map(integer, TYPES.values(), codes)] for codes in points],
        [number for codes in table for number in map(integer, types, codes)],
    )


def test_python(case):
    programs, points, table = case
    module = {}
    exec(written("python", programs), module)
    for codes, expected in zip(points, table, strict=True):
        values = SIGNATURE.values(SIGNATURE.join(codes)).values()
        wanted = [p.type.value(code) for p, code in zip(programs.values(), expected, strict=True)]
        assert [module[name](*values) for name in programs] == wanted
    hints = typing.get_type_hints(module["y0"])
    assert hints["role"] == hints["return"] == typing.Literal[TYPES["role"].values]
    assert (hints["int_"], hints["amount"], hints["day"]) == (int, float, str)


def test_c(case, tmp_path):
    points, expected = integers(case)
    rows = ",\n".join("{" + ", ".join(f"{n % 2**64}u" for n in row) + "}" for row in points)
    arguments = ", ".join(f"(long long)p[i][{k}]" for k in range(len(TYPES)))
    calls = "".join(f'printf("%lld ", (long long)cegis_{y}({arguments}));\n' for y in case[0])
    (tmp_path / "main.c").write_text(
        f"#include <stdio.h>\n{written('c', case[0])}"
        f"unsigned long long p[][{len(TYPES)}] = {{{rows}}};"
        f"int main(void) {{ for (int i = 0; i < {len(points)}; i++) {{ {calls} }} }}\n"
    )
    run_tool("cc", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c", "-o", "main", cwd=tmp_path)
    found = run_tool("./main", cwd=tmp_path).stdout.split()
    assert [int(n) % 2**64 for n in found] == [n % 2**64 for n in expected]


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_a_header_can_be_included_twice_in_two_files(case, compiler, tmp_path):
    (tmp_path / "rules.h").write_text(written("h", case[0]))
    (tmp_path / "more.h").write_text(written("h", case[0], name="more"))
    includes = '#include "rules.h"\n#include "rules.h"\n#include "more.h"\n'
    (tmp_path / "a.c").write_text(includes)
    (tmp_path / "b.c").write_text(includes + "int main(void) { (void)more_y0; (void)cegis_y0; }\n")
    run_tool(compiler, "-Wall", "-Wextra", "-Werror", "a.c", "b.c", cwd=tmp_path)


def simulate(code, points, folder):
    ports = [line.strip() for line in code.splitlines() if line.startswith(("  input", "  output"))]
    names = [port.split()[-1][:-1] for port in ports]
    inputs, outputs = names[: len(points[0])], names[len(points[0]) :]
    lines = [port.replace("input", "reg").replace("output", "wire") for port in ports]
    lines += [f"dut it({', '.join(names)});", "initial begin"]
    for row in points:
        lines += [f"{name} = 64'd{n % 2**64};" for name, n in zip(inputs, row, strict=True)]
        lines.append(f'#1 $display("{"%0d " * len(outputs)}", {", ".join(outputs)});')
    (folder / "all.v").write_text("\n".join([code, "module bench;", *lines, "end endmodule\n"]))
    run_tool("iverilog", "-g2012", "all.v", cwd=folder)
    return [*map(int, run_tool("vvp", "a.out", cwd=folder).stdout.split())]


def test_verilog(case, tmp_path):
    points, expected = integers(case)
    code = written("verilog", case[0], name="dut")
    assert "  input [31:0] instr;" in code
    assert simulate(code, points, tmp_path) == expected
    (tmp_path / "dut.v").write_text(code)
    run_tool("yosys", "-qp", "read_verilog dut.v; check -assert", cwd=tmp_path)


def test_a_long_list_in_verilog(tmp_path):
    type = Number(0, 4000)
    rules = tuple(((Test.of([(0, i)]),), 4000 - i) for i in range(3000))
    code = written("v", {"y": RuleList(Signature((Field("x", type),)), rules, 7, type)}, name="dut")
    found = simulate(code, [[0], [199], [200], [2999], [3000]], tmp_path)
    assert found == [4000, 3801, 3800, 1001, 7]


def test_smtlib(case):
    programs, points, table = case
    claims = []
    for codes, expected in zip(points, table, strict=True):
        arguments = " ".join(map(smt_value, TYPES.values(), codes))
        for (name, program), code in zip(programs.items(), expected, strict=True):
            claims.append(f"(= ({name} {arguments}) {smt_value(program.type, code)})")
    (claim,) = z3.parse_smt2_string(f"{written('smt2', programs)}(assert (and {' '.join(claims)}))")
    assert z3.is_true(z3.simplify(claim))


def test_the_smt2_term_means_what_is_printed():
    signature = Signature(tuple(Field(n, TYPES[n]) for n in ("role", "amount", "src ip")))
    box = (Test.of([(0, 0)]), Test.of([(0, 999)]), Test.of((), [prefix(10 << 24, 8, 32)]))
    program = RuleList(signature, ((box, 0),), 1, TYPES["reinterpret_cast"])
    role, amount, src = z3.String("role"), z3.Real("amount"), z3.BitVec("src ip", 32)
    fires = z3.And(role == "admin", amount <= z3.Q(999, 100), z3.LShR(src, 24) == 10)
    declared = "".join(f"(declare-const |{f.name}| {smt_sort(f.type)})" for f in signature)
    solver = z3.Solver()
    solver.from_string(f"{declared}(declare-const y Int)(assert (= y {program.smt2}))")
    assert solver.check() == z3.sat
    assert solver.check(z3.Int("y") != z3.If(fires, 10, -3)) == z3.unsat


def test_what_cannot_be_written_is_refused(case):
    for format in ("pla", "bnet", "sygus"):
        with pytest.raises(InputError, match=r"holds only bits.*python"):
            written(format, case[0])
    with pytest.raises(InputError, match=r"key: bits\[65\] does not fit"):
        written("c", {"y": RuleList(Signature((Field("key", Bus(65)),)), (), 0)})
    one = {"y": case[0]["y0"]}
    for format, name in [("c", "a b"), ("c", "main"), ("py", "int"), ("v", "wire"), ("cegis", "f")]:
        with pytest.raises(InputError, match="name"):
            written(format, one, name=name)


@pytest.mark.parametrize("format", ["cegis", "python", "c", "verilog", "smt2"])
def test_stored_samples_of_version_1(format):
    folder = ROOT / "tests/stored/emitted-typed-1"
    spec = read_spec(folder / "spec.cegis")
    programs = read_programs(folder / "cegis.txt", spec)
    assert Verifier(spec).check(programs)
    stored, now = (folder / f"{format}.txt").read_text(), emit(format, spec, programs)
    if format == "python":  # it gets its addresses in another way, so compare the rules alone
        stored, now = (text[text.index("    if ") :] for text in (stored, now))
    assert now == stored
