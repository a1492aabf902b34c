"""`-o`, `--name` and `--check`, as a build would use them."""

import pytest
from typer import Exit

import cegis
from cegis.cli.delivery import Delivery
from tests.support import ROOT, spawn_cegis

SPEC = cegis.read_spec(ROOT / "specs/approval.cegis")


@pytest.fixture(scope="module")
def result():
    return cegis.synthesize(SPEC)


def deliver(result, file, code=0, **flags):
    with pytest.raises(Exit) as exit:
        Delivery.from_flags({"output": str(file), **flags}, None).finish(result, SPEC, code)
    return exit.value.exit_code


@pytest.mark.parametrize("extension", ["py", "h", "v", "cegis", "csv", "json"])
def test_check_passes_only_on_what_would_be_written(result, extension, tmp_path, capsys):
    file = tmp_path / f"out.{extension}"
    assert deliver(result, file, check=True) == 1 and not file.exists()
    assert "does not exist" in capsys.readouterr().err
    assert deliver(result, file) == 0
    written = file.read_bytes()
    assert deliver(cegis.synthesize(SPEC), file, check=True) == 0
    for changed, cause in [
        (written.replace(b"18", b"19"), "out of date"),
        (written + b"\xff" * 10**6, "out of date"),
        (written.rstrip(), "line ends"),
    ]:
        file.write_bytes(changed)
        assert deliver(result, file, check=True) == 1 and file.read_bytes() == changed
        assert cause in capsys.readouterr().err
    assert deliver(result, file, 3, check=True) == 3
    assert list(tmp_path.iterdir()) == [file]


def test_a_list_of_several_lines_reads_back(tmp_path):
    rules = " elif ".join(f"x in {20 * i}..{20 * i + 9} & on then v{i % 3}" for i in range(8))
    either = " | ".join(f"x in {20 * i}..{20 * i + 9} & on" for i in range(8))
    spec = cegis.parse_spec(
        "inputs x: 0..200 on\noutputs y: {v0, v1, v2, no} z\n"
        f"require y == (if {rules} else no)\nrequire z <-> {either}"
    )
    programs = cegis.synthesize(spec, minimize=False).programs
    assert all("\n" in str(program) for program in programs.values())
    (tmp_path / "out.cegis").write_text(cegis.emit("cegis", spec, programs))
    assert cegis.Verifier(spec).check(tmp_path / "out.cegis")


def test_the_flags(tmp_path):
    command = ["synth", ROOT / "specs/alarm.cegis", "--emit", "c", "-o", tmp_path / "alarm.h"]
    assert spawn_cegis(*command, "--name", "ring").returncode == 0
    assert "static inline bool ring(" in (tmp_path / "alarm.h").read_text()
    stale = spawn_cegis(*command, "--check")
    assert stale.returncode == 1 and "+static inline bool cegis_alarm(" in stale.stderr
    with pytest.raises(cegis.InputError, match="give -o FILE"):
        Delivery.from_flags({"emit": "c", "check": True}, None)


def test_a_tables_untyped_columns_take_any_value():
    table = "role,age,,fare\nstaff,any,,0\nany,(5..18),,1\nnot(guest),>=65,,1\nany,any,,2\n"
    spec, module = cegis.parse_spec(table, format="csv"), {}
    exec(cegis.emit("python", spec, cegis.simplify(spec).programs), module)
    for role in ("staff", "guest", "unheard of"):
        for age in (-7, 5, 5.001, 17.999, 18, 64.999, 65, 1e9):
            is_reduced = 5 < age < 18 or (role != "guest" and age >= 65)
            assert str(module["fare"](role, age)) == (
                "0" if role == "staff" else "1" if is_reduced else "2"
            )
