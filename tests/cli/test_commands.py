"""The command contract: output, exit codes, signals and files."""

import json
import os
import signal
import subprocess
import time
from random import Random

import pytest
import z3

import cegis
from tests.support import CEGIS, ROOT, needs_posix, run_cegis, run_python, spawn_cegis

ALARM = "specs/alarm.cegis"


def test_synth_json():
    done = spawn_cegis("synth", ALARM, "--json")
    result = done.json
    assert (done.returncode, done.stderr) == (0, "")
    assert (result["version"], result["status"]) == (1, "solved")
    (output,) = result["outputs"]
    assert (output["size"], output["minimal"], output["queries"]) == (2, True, result["queries"])
    names = {name: z3.Bool(name) for name in result["inputs"]}
    (term,) = z3.parse_smt2_string(f"(assert {output['smt2']})", decls=names)
    wanted = z3.And(names["armed"], z3.Or(names["door"], names["window"]))
    assert z3.Solver().check(term != wanted) == z3.unsat


@pytest.mark.parametrize("path", sorted((ROOT / "specs").iterdir()), ids=lambda path: path.name)
def test_every_shipped_spec_and_what_is_printed_verifies(tmp_path, path):
    done = run_cegis("synth", path)
    assert done.returncode == (1 if path.stem == "unrealizable" else 0), done.stderr
    if done.returncode == 0:
        (tmp_path / "programs.txt").write_text(done.stdout)
        assert cegis.Verifier(path).check(tmp_path / "programs.txt")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cegis", "inputs a\noutputs y\nrequire y <-> a &\n", "a.cegis:3:"),
        ("a.cegis", "inputs a\noutputs y\nrequire y <-> b\n", "a.cegis:3:15"),
        ("a.cegis", "inputs a b\noutputs y\nexample 101 -> 1\n", "a.cegis:3:"),
        ("a.pla", ".i 2\n.o 1\n10 1\n101 1\n11 1\n", "a.pla:4"),
        ("gone.cegis", None, "gone.cegis"),
    ],
)
def test_a_bad_file_gives_one_message(tmp_path, name, text, message):
    if text is not None:
        (tmp_path / name).write_text(text)
    done = spawn_cegis("synth", tmp_path / name, "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("args", "code", "text"),
    [
        (["synth", ALARM, "--rule", "haming"], 2, "did you mean 'hamming'"),
        (["synth", ALARM, "--rule", "hamming", "--anchor", "10"], 2, "4 bits"),
        (["synth", ALARM, "--only", "7"], 2, "no output"),
        (["synth", ALARM, "--class", "dl", "--share"], 2, "share"),
        (["synth", ALARM, "-o", ALARM], 2, "overwrite"),
        (["synth", ALARM, "--log", ALARM], 2, "overwrite"),
        (["synth", ALARM, "--emit", "cobol"], 2, "cobol"),
        (["synth", ALARM, "--max-size", "1"], 1, "unrealizable"),
        (["synth", ALARM, "--max-queries", "1"], 3, "query limit"),
        (["synth", ALARM, "--rule", "weighted", "--weights", "door=5"], 0, "proved minimal"),
        (["synth", ALARM, "--rule", "examples/custom_rule.py:Busiest"], 0, "proved minimal"),
        (["synth", "--oracle-function", "operator:xor"], 0, "2 terms"),
        (["verify", ALARM, "--program", "armed & (door | window)"], 0, "verified"),
        (["verify", ALARM, "--program", "armed"], 1, "counterexample 0010"),
        (["verify", ALARM, "--program", "0", "--rule", "proximity", "--radius", "1"], 3, "nearby"),
        (["verify", "specs/voter.cegis", "--program", "value = s0"], 2, "--only"),
        (["verify", "specs/voter.cegis", "--program", "s0", "--only", "0"], 1, "value should"),
        (["check-rule", "examples/custom_rule.py:Busiest"], 0, "conforms"),
        (["synht"], 2, "did you mean 'synth'"),
        (["--help"], 0, "verify"),
    ],
)
def test_exit_codes(args, code, text):
    done = spawn_cegis(*args)
    assert done.returncode == code, done.stderr
    assert text in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_verify_json():
    done = spawn_cegis(
        "verify", ALARM, "--program", "0", "--rule", "hamming", "--anchor", "1000", "--json"
    )
    outputs = [{"name": "alarm", "expected": 1, "actual": 0}]
    wanted = {"status": "counterexample", "point": "1010", "distance": 1, "outputs": outputs}
    assert done.json == {"version": 1, **wanted}


def test_standard_input_and_a_person():
    piped = spawn_cegis("synth", "-", "--format", "pla", stdin=".i 2\n.o 1\n1- 1\n")
    assert piped.stdout.startswith("y0 = x0\n")
    asked = spawn_cegis("synth", "--ask", "--inputs", "a,b", stdin="10\nok\n")
    assert asked.stdout.startswith("y0 = ")
    assert asked.stderr.count("is this right?") == 2


def test_a_rule_from_an_entry_point(tmp_path, monkeypatch):
    info = tmp_path / "my_rules-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-rules\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[cegis.rules]\nbusiest = custom_rule:Busiest\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    assert cegis.Verifier("a | b", rule="busiest").check("false").point == "11"


def test_a_run_without_a_result_keeps_the_old_file(tmp_path):
    out = tmp_path / "out.pla"
    assert spawn_cegis("synth", "specs/voter.cegis", "-o", out).returncode == 0
    good = out.read_text()
    assert ".o 2" in good
    assert (
        spawn_cegis("synth", "specs/voter.cegis", "-o", out, "--max-queries", "5").returncode == 3
    )
    assert out.read_text() == good


@needs_posix
def test_a_full_disk_and_a_closed_pipe(tmp_path):
    import resource

    out, command = tmp_path / "out.cegis", [*CEGIS, "synth"]
    for flag in ("-o", "--log"):
        out.write_text("good" if flag == "-o" else "")
        done = subprocess.run(
            [*command, "specs/comparator.cegis", flag, out],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            capture_output=True,
            text=True,
            cwd=ROOT,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        )
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert out.read_text() == ("good" if flag == "-o" else "")
    assert list(tmp_path.iterdir()) == [out]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*command, ALARM], stdout=writer, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def hard_to_minimize(tmp_path):
    """Two random functions with many don't-cares: quick to learn, and far too slow to prove."""
    rng, path = Random(0), tmp_path / "random.pla"
    rows = (f"{point:09b} {rng.choice('01-')}{rng.choice('01-')}\n" for point in range(512))
    path.write_text(".i 9\n.o 2\n" + "".join(rows))
    return path


@needs_posix
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_writes_the_best_result_and_leaves_no_child(tmp_path, jobs):
    spec, log, out = hard_to_minimize(tmp_path), tmp_path / "log.jsonl", tmp_path / "out.cegis"
    flags = ["--class", "dl", "--jobs", str(jobs), "--log", log, "-o", out, "--json"]
    process = subprocess.Popen(
        [*CEGIS, "synth", spec, *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        cwd=ROOT,
    )
    while process.poll() is None and not (log.exists() and log.read_text().count("verified") == 2):
        time.sleep(0.1)
    time.sleep(3)
    os.killpg(process.pid, signal.SIGINT)
    # The pipes close only when every process that inherited them has ended.
    stdout, stderr = process.communicate(timeout=20)
    assert process.returncode == 130
    assert b"Traceback" not in stderr
    outputs = json.loads(stdout)["outputs"]
    assert [(output["status"], output["minimal"]) for output in outputs] == [("solved", False)] * 2
    assert cegis.Verifier(spec).check(out)


def test_a_timeout_keeps_a_verified_program_and_its_bound(tmp_path):
    spec = hard_to_minimize(tmp_path)
    done = spawn_cegis("synth", spec, "--class", "dl", "--only", "0", "--timeout", "5", "--json")
    (output,) = done.json["outputs"]
    assert (done.returncode, output["status"], output["minimal"]) == (0, "solved", False)
    assert 0 < output["lower_bound"] < output["size"]


def test_help_loads_no_solver():
    script = (
        "import sys, cegis.cli; cegis.cli.exit_code(lambda: cegis.cli.dispatch(['--help'])); "
        "assert not {'z3', 'pysat', 'lark', 'typer', 'numpy'} & set(sys.modules)"
    )
    assert "Usage: cegis" in run_python(script).stdout


@needs_posix
def test_a_failed_write_still_prints_the_result():
    done = spawn_cegis("synth", ALARM, "-o", "/dev/full")
    assert done.returncode == 2
    assert done.stdout.startswith("alarm = door & armed | window & armed")


def test_a_users_function_keeps_its_file_and_stays_off_stdout(tmp_path):
    source = "def noisy(a, b):\n    print('hello')\n    return a and b\n"
    (tmp_path / "mine.py").write_text(source)
    args = ["synth", "--oracle-function", "mine:noisy"]
    assert spawn_cegis(*args, "--json", cwd=tmp_path).json["calls"] == 4
    for flags in (["-o", "mine.py"], ["-o", "x.blif"], ["-o", "a.json", "--log", "a.json"]):
        assert spawn_cegis(*args, *flags, cwd=tmp_path).returncode == 2
    assert (tmp_path / "mine.py").read_text() == source
