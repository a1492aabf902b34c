"""Time limits, results and exit codes, whatever the standard streams are joined to."""

import os
import signal
import subprocess
import sys

import pytest

import cegis
from cegis.oracles.process import ProcessOracle, split_command
from tests.support import CEGIS, ROOT, needs_posix


@needs_posix
def test_the_time_limit_ends_a_stalled_read_in_a_background_job():
    with subprocess.Popen(
        [*CEGIS, "verify", "-", "--program", "a", "--timeout", "0"],
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
    ) as process:
        assert process.wait(30) == 3
        assert b"time limit reached while reading" in process.stdout.read()


def test_an_oracle_that_never_ends_its_line():
    endless = "import sys\nwhile True: sys.stdout.write(' ' * 100_000)"
    with pytest.raises(cegis.OracleError, match="limit of 32 MiB"):
        ProcessOracle([sys.executable, "-c", endless])


def test_backslashes_in_a_command():
    command = r'C:\tools\oracle.exe "D:\My specs\a.cegis" \\host\b#1'
    words = [r"C:\tools\oracle.exe", r"D:\My specs\a.cegis", r"\\host\b#1"]
    assert split_command(command, windows=True) == words
    assert split_command(r"my\ oracle 'a b' #1", windows=False) == ["my oracle", "a b", "#1"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("redirection", ["2>/dev/full", "<&- >&- 2>&-"])
def test_a_broken_stream_loses_neither_result_nor_exit_code(tmp_path, redirection):
    spec, result = tmp_path / "noted.cnf", tmp_path / "result.cegis"
    spec.write_text("p cnf 2 1\n1 2")
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *CEGIS, "synth", spec, "-o", result]
    assert subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL).returncode == 0
    assert cegis.Verifier(spec).check(result).status == "verified"


def test_pipes_are_utf8_under_a_legacy_locale():
    done = subprocess.run(
        [*CEGIS, "synth", "-", "--format", "pla"],
        cwd=ROOT,
        input=".i 1\n.o 1\n.ilb дверь\n1 1".encode(),
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "cp1251", "PYTHONUTF8": "0"},
    )
    assert 'y0 = "дверь"'.encode() in done.stdout


def test_a_typed_server_as_an_oracle():
    spec = ROOT / "specs/approval.cegis"
    with ProcessOracle([*CEGIS, "serve", spec]) as oracle:
        result = cegis.synthesize(oracle)
    assert cegis.Verifier(spec).check(result).status == "verified"
