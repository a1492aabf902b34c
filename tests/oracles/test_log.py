"""Writing, resuming and replaying the query log."""

import re
from unittest.mock import patch

import pytest

import cegis
from cegis.oracles.spec_oracle import SpecOracle
from tests.support import ROOT, queries_in

SPECS = ROOT / "specs"


def queries(log):
    return [query | {"seconds": 0} for query in queries_in(log)]


def test_certified_counts(tmp_path):
    log = tmp_path / "log.jsonl"
    cegis.synthesize("inputs a b c\noutputs y\nassume a | c\nrequire y <-> a & b", log=log)
    first = queries(log)[0]
    assert (first["answer"]["point"], first["certified"], first["known"]) == ("110", 4, 5)
    assert queries(log)[-1]["certified"] == 6
    cegis.synthesize(" & ".join(f"x{index}" for index in range(70)), log=log, minimize=False)
    assert queries(log)[0]["certified"] == 2**70 - 1


@pytest.mark.parametrize("name", ["seven_segment.cegis", "arbiter.cegis", "packet_filter.cegis"])
@pytest.mark.parametrize("rule", ["smallest", "proximity", "random"])
def test_a_torn_log_resumes_without_asking_twice(tmp_path, name, rule):
    whole, torn = tmp_path / "whole.jsonl", tmp_path / "torn.jsonl"
    expected = cegis.synthesize(SPECS / name, rule=rule, log=whole)
    lines = whole.read_text().splitlines(keepends=True)
    torn.write_text("".join(lines[: len(lines) // 2]))
    kept = len(queries(torn))
    torn.write_text(torn.read_text() + lines[len(lines) // 2][:25])
    with patch.object(SpecOracle, "ask", autospec=True, side_effect=SpecOracle.ask) as ask:
        resumed = cegis.synthesize(SPECS / name, rule=rule, resume=torn)
    assert resumed.outputs == expected.outputs
    assert ask.call_count == expected.queries - kept
    assert queries(torn) == queries(whole)
    assert cegis.replay(torn, SPECS / name).status == "verified"


def test_another_run_is_not_resumed(tmp_path):
    log = tmp_path / "log.jsonl"
    cegis.synthesize("a & b", log=log)
    before = log.read_bytes()
    with pytest.raises(cegis.InputError, match="another spec"):
        cegis.synthesize("a | b", resume=log)
    with pytest.raises(cegis.InputError, match="rule 'smallest'"):
        cegis.synthesize("a & b", rule="hamming", resume=log)
    assert log.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"point": "01"', '"point": "10"', "certifies 01"),
        ('"point": "01"', '"point": "00"', "right at 00"),
        ('"expected": 1', '"expected": 0', "other values"),
        ('"certified": 1,', '"certified": 2,', "not 2"),
        ('"program": "a | b"', '"program": "a"', "result is wrong at 01"),
        ('{"y0": "b | a"}', '{"y0": "b"}', "certifies 10"),
    ],
)
def test_replay_finds_a_false_line(tmp_path, old, new, fault):
    log = tmp_path / "log.jsonl"
    cegis.synthesize("a | b", log=log)
    log.write_text(log.read_text().replace(old, new, 1))
    outcome = cegis.replay(log, "a | b")
    assert outcome.status == "faulty"
    assert any(fault in text for _, text in outcome.faults)


def test_a_log_never_loads_code(tmp_path):
    log = tmp_path / "log.jsonl"
    cegis.synthesize("a | b", log=log)
    log.write_text(log.read_text().replace('"smallest"', '"this:s"'))
    with pytest.raises(cegis.InputError, match="give it again"):
        cegis.replay(log, "a | b")


def test_the_stored_log_of_version_1(tmp_path):
    stored, spec = (
        ROOT / "tests" / "stored" / "synth-log-v1.jsonl",
        ROOT / "tests/stored/spec-v1.cegis",
    )
    outcome = cegis.replay(stored, spec)
    assert (outcome.status, outcome.queries) == ("verified", len(queries(stored)))
    resumed = cegis.synthesize(spec, resume=stored, log=tmp_path / "log.jsonl")
    assert (resumed.status, resumed.queries) == ("solved", outcome.queries)
    result = ROOT / "tests" / "stored" / "result-v1.json"
    assert cegis.Verifier(spec).check(result)


@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl", "expr"])
@pytest.mark.parametrize("function", [lambda a, b: a and b, lambda a, b: True])
@pytest.mark.parametrize("reworded", [False, True])
def test_a_finished_run_resumes_in_its_class(tmp_path, kind, function, reworded):
    log = tmp_path / "log.jsonl"
    first = cegis.synthesize(cegis.FunctionOracle(function), program_class=kind, log=log)
    if reworded:  # as if another release had proposed other programs
        log.write_text(re.sub(r'("candidate": {"y0": ")([^"]*)', r"\1(\2) ^ 0", log.read_text()))
    again = cegis.synthesize(cegis.FunctionOracle(function), program_class=kind, resume=log)
    assert (again.status, again["y0"].size) == ("solved", first["y0"].size)
    assert again.queries == first.queries + reworded
    assert [again["y0"].program(p) for p in range(4)] == [function(p > 1, p & 1) for p in range(4)]


def test_the_log_of_another_oracle_is_not_resumed(tmp_path):
    log, names = tmp_path / "log.jsonl", ["a", "b"]

    def sampled(epsilon):
        return cegis.FunctionOracle(min, names, epsilon=epsilon, exhaustive_inputs=0)

    for one, other in [
        (cegis.FunctionOracle(min, names), cegis.FunctionOracle(max, names)),
        (cegis.FunctionOracle(min, names), "a | b"),
        ("a | b", cegis.FunctionOracle(min, names)),
        (sampled(0.2), sampled(0.01)),
    ]:
        cegis.synthesize(one, log=log)
        with pytest.raises(cegis.InputError, match="cannot resume"):
            cegis.synthesize(other, resume=log)


def test_resumed_queries_count_towards_the_limit(tmp_path):
    log, spec = tmp_path / "log.jsonl", SPECS / "seven_segment.cegis"
    cegis.synthesize(spec, only="g", log=log)
    assert cegis.synthesize(spec, resume=log, max_queries=20).queries == 20
    assert [query["number"] for query in queries(log)] == list(range(1, 21))


def test_replay_checks_witnesses_and_counts(tmp_path):
    log = tmp_path / "log.jsonl"
    cegis.synthesize("a ^ b", max_size=1, log=log)
    assert cegis.replay(log, "a ^ b")
    whole = log.read_text()
    for old, new in [('"value": 1', '"value": 0'), ('null, "queries": ', 'null, "queries": 1')]:
        log.write_text(whole.replace(old, new))
        assert not cegis.replay(log, "a ^ b")


@pytest.mark.parametrize("resumed", [False, True])
def test_a_log_never_overwrites_the_spec(tmp_path, resumed):
    spec, log = tmp_path / "spec.cegis", tmp_path / "log.jsonl"
    text = "inputs a\noutputs y\nrequire y <-> a\n"
    spec.write_text(text)
    cegis.synthesize(spec, log=log)
    with pytest.raises(cegis.InputError, match="overwrite"):
        cegis.synthesize(spec, log=spec, resume=log if resumed else None)
    assert spec.read_text() == text
