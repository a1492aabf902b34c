"""Oracles that are not formulas: callables, processes and people."""

import io
import sys
import threading

import pytest

import cegis
from cegis.oracles.server import serve
from tests.support import CEGIS, ROOT, queries_in, records_in

# Answers with the LARGEST mismatch of a table, whatever it declares.
SERVER = """
import json, sys, time, cegis
table, mood = sys.argv[1:]
print(json.dumps({"version": 1, "inputs": list("abc"), "outputs": ["y"], "rule": "smallest",
                  "care": "true"}), flush=True)
for number, line in enumerate(sys.stdin):
    program = cegis.parse_program(json.loads(line)["program"], [*"abc"])
    wrong = [p for p in range(8) if program(p) != int(table[p])]
    if number == 1:
        if mood == "dies":
            sys.exit(7)
        if mood == "hangs":
            time.sleep(600)
        if mood == "babbles":
            print("hello", flush=True)
        if mood == "fickle":
            wrong = [last]
    reply = {"status": "verified"}
    if wrong:
        last = wrong[-1]
        outputs = [{"name": "y", "expected": 1 - program(last), "actual": int(program(last))}]
        reply = {"status": "counterexample", "point": f"{last:03b}", "outputs": outputs}
    print(json.dumps(reply), flush=True)
"""


def mock_server(table, mood="steady", **options):
    return cegis.ProcessOracle([sys.executable, "-c", SERVER, table, mood], **options)


def test_a_small_callable_is_verified_and_called_once_a_point():
    seen = []

    def majority(a, b, c):
        seen.append((a, b, c))
        return a + b + c >= 2

    result = cegis.synthesize(cegis.FunctionOracle(majority), rule="hamming")
    assert (result.status, str(result["y0"].program)) == ("solved", "a & b | a & c | b & c")
    assert result.calls == len(seen) == len(set(seen)) == 8


def test_a_wide_callable_is_only_probably_correct(tmp_path):
    names, log = [f"x{index}" for index in range(40)], tmp_path / "log.jsonl"

    def target(*bits):
        return (bits[3] and not bits[20]) or (bits[7] and bits[39])

    with pytest.raises(cegis.InputError, match="epsilon"):
        cegis.FunctionOracle(target, names)
    result = cegis.synthesize(cegis.FunctionOracle(target, names, epsilon=0.01, delta=0.1), log=log)
    assert (result.status, result["y0"].minimal) == ("probably_correct", False)
    queries = queries_in(log)
    assert {query["certified"] for query in queries} == {0}
    assert queries[-1]["answer"]["samples"] >= 100 * (2.302 + 0.693 * len(queries))
    points = [format(index * 0x9E3779B97F4A7C15 % 2**40, "040b") for index in range(500)]
    errors = [p for p in points if result["y0"].program(p) != target(*(b == "1" for b in p))]
    assert len(errors) <= 15


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (lambda a: 1 / 0, "ZeroDivisionError"),
        (lambda a: "yes", "returned 'yes' at 0"),
        (lambda a: sys.exit(), "SystemExit"),
        (lambda a: threading.Event().wait(3), "no answer within"),
    ],
)
def test_a_failing_callable(function, complaint):
    with pytest.raises(cegis.OracleError, match=complaint):
        cegis.synthesize(cegis.FunctionOracle(function, timeout=0.5))


def test_a_resumed_callable_is_not_called_again(tmp_path):
    log, seen = tmp_path / "log.jsonl", []

    def flaky(a, b, c):
        seen.append((a, b, c))
        if len(seen) == 5:
            raise OSError("unplugged")
        return a ^ b ^ c

    with pytest.raises(cegis.OracleError):
        cegis.synthesize(cegis.FunctionOracle(flaky), log=log)
    assert cegis.synthesize(cegis.FunctionOracle(flaky), resume=log)["y0"].size == 4
    assert len(seen) == 9  # only the call that failed is made twice


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("seven_segment.cegis", "smallest"),
        ("comparator.cegis", "proximity"),
        ("arbiter.cegis", "hamming"),
        ("unrealizable.cegis", "smallest"),
    ],
)
def test_our_own_server_teaches_what_the_spec_does(name, rule):
    spec = ROOT / "specs" / name
    with cegis.ProcessOracle([*CEGIS, "serve", spec]) as oracle:
        remote = cegis.synthesize(oracle, rule=rule)
    assert remote.outputs == cegis.synthesize(spec, rule=rule).outputs
    assert not remote.warnings


def test_a_broken_rule_is_noticed_and_the_run_goes_on():
    with mock_server("01101001") as oracle:
        result = cegis.synthesize(oracle)
    cegis.assert_equivalent("a ^ b ^ c", result["y"].program)
    assert "break its rule" in result.warnings[0]


def test_a_false_region_never_proves_unrealizable():
    # The first answer claims that 111 is the only 1, which no term of one literal can express.
    with mock_server("00001111") as oracle:
        assert str(cegis.synthesize(oracle, width=1)["y"].program) == "a"
    with mock_server("01101001") as oracle:
        output = cegis.synthesize(oracle, width=1)["y"]
    assert output.status == "unrealizable"
    assert all(example.value == example.point.count("1") % 2 for example in output.witness)


@pytest.mark.parametrize(
    ("mood", "complaint"),
    [
        ("dies", "exit code 7"),
        ("hangs", "no answer within"),
        ("babbles", "not a JSON object"),
        ("fickle", "both 0 and 1"),
    ],
)
def test_a_failing_process_leaves_a_whole_log(tmp_path, mood, complaint):
    log = tmp_path / "log.jsonl"
    with mock_server("01101001", mood) as oracle, pytest.raises(cegis.OracleError, match=complaint):
        oracle._timeout = 1 if mood == "hangs" else 60
        cegis.synthesize(oracle, log=log)
    assert oracle._process.poll() is not None
    assert [record["event"] for record in records_in(log)][:3] == ["start", "task", "query"]


def test_a_person():
    prompts = io.StringIO()
    oracle = cegis.PersonOracle(["a", "b"], answers=io.StringIO("1\n1 0\nOK\n"), prompts=prompts)
    result = cegis.synthesize(oracle, rule="smallest")
    assert (str(result["y0"].program), result.queries) == ("a", 2)
    assert "must be 2 bits" in prompts.getvalue()
    with pytest.raises(cegis.OracleError, match="answers ended"):
        cegis.synthesize(cegis.PersonOracle(["a"], answers=io.StringIO(), prompts=prompts))


def test_the_server_survives_bad_requests():
    bad = [
        *(b"nonsense", b"[1]", b"\xff", b"[" * 100_000, b"{}", b'{"program": 3}'),
        *(b'{"program": "a &"}', b'{"program": "z"}', b'{"program": {"y0": 1}}'),
        *(b'{"program": "a", "anchor": "1"}', b'{"program": "a", "radius": -1}'),
        *(b'{"program": "a", "rule": "os:getcwd"}', b'{"program": "specs/alarm.cegis"}'),
        *(b'{"program": "a", "only": [[]]}', b'{"program": "a", "ancor": "11"}'),
        *(b'{"program": "a", "rule": "weighted", "weights": {"a": "x"}}', b'{"contrast": "2"}'),
        *(b'{"program": "a", "timeout": 1' + b"0" * 400 + b"}", b'{"contrast": "11", "only": [1]}'),
    ]
    good = [b'{"id": 7, "program": "a", "rule": "hamming", "anchor": "01"}', b'{"contrast": "11"}']
    hello, *replies = serve(cegis.Verifier("a & b"), bad + good, {})
    assert (hello["inputs"], hello["rule"], hello["care"]) == (
        ("a", "b"),
        "smallest",
        {"y0": "true"},
    )
    assert [reply["status"] for reply in replies] == ["error"] * len(bad) + ["counterexample"] * 2
    assert (replies[-2]["id"], replies[-2]["point"], replies[-2]["distance"]) == (7, "10", 2)
    assert replies[-1]["point"] == "01"
