"""Whole runs against brute force: with explicit and symbolic knowledge, aware and blind."""

from contextlib import nullcontext
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cegis
from cegis.core.knowledge import Knowledge
from cegis.solvers.sat_engine import SatEngine
from tests.core.brute_force import any_table, labels_of, least_cost, mismatches, spec_of
from tests.support import ROOT, queries_in

RULES = ["smallest", "hamming", "proximity", "random", "any"]
CLASSES = ["dnf", "cnf", "dl"]
bounds = st.one_of(st.none(), st.integers(0, 3))


def knowledge_held(symbolically):
    """Small problems are normally held on a table; this makes them take the wide path."""

    def always_sat(inputs, _care, budget):
        return SatEngine(inputs, budget)

    target = "cegis.core.knowledge.engine_for"
    return patch(target, always_sat) if symbolically else nullcontext()


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=30)
@given(
    table=any_table(3),
    width=bounds,
    max_size=bounds,
    blind=st.booleans(),
    symbolic=st.booleans(),
    backend=st.sampled_from(["table", "sat", "z3"]),
)
def test_verdicts_are_true(kind, rule, table, width, max_size, blind, symbolic, backend):
    with knowledge_held(symbolic):
        output = cegis.synthesize(
            spec_of(table),
            program_class=kind,
            width=width,
            max_size=max_size,
            rule=rule,
            blind=blind,
            backend=backend,
        )["y"]

    def fits(labels):
        least = least_cost(kind, labels, 3, width)
        return least is not None and (max_size is None or least <= max_size)

    if fits(labels_of(table)):
        assert (output.status, output.minimal) == ("solved", True)
        assert output.size == least_cost(kind, labels_of(table), 3, width)
        assert not mismatches(table, output.program)
    else:
        assert output.status == "unrealizable"
        witness = {int(example.point, 2): example.value for example in output.witness}
        assert witness.items() <= labels_of(table).items()
        assert not fits(witness)
        assert all(fits({p: v for p, v in witness.items() if p != gone}) for gone in witness)


@pytest.mark.parametrize("kind", CLASSES)
@given(any_table(3), st.booleans())
def test_fewest_literals(kind, table, symbolic):
    with knowledge_held(symbolic):
        output = cegis.synthesize(spec_of(table), program_class=kind, cost="literals")["y"]
    assert output.minimal
    assert output.program.literals == least_cost(kind, labels_of(table), 3, None, "literals")


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=15)
@given(any_table(5), st.booleans(), st.sampled_from([None, 4]), st.sampled_from([None, 9]))
def test_each_round_is_sound_and_makes_progress(
    tmp_path_factory, kind, rule, table, symbolic, width, max_size
):
    log, spec = tmp_path_factory.mktemp("run") / "log.jsonl", spec_of(table)
    certify = Knowledge.certify

    def checked_certify(knowledge, region, program):
        certify(knowledge, region, program)
        for point, value in enumerate(table):
            assert knowledge.value_at(point) in (None, value)  # and None at a don't-care

    with knowledge_held(symbolic), patch.object(Knowledge, "certify", checked_certify):
        options = {"program_class": kind, "width": width, "max_size": max_size, "rule": rule}
        result = cegis.synthesize(spec, minimize=False, log=log, **options)
    queries = queries_in(log)
    assert [query["number"] for query in queries] == list(range(1, result.queries + 1))
    for before, after in pairwise(queries):
        if after["answer"]["status"] == "counterexample" and not symbolic:  # else it is not counted
            assert after["known"] > before["known"]
    for far in (False, True):  # a lost bet's answers from the far corner may be met once more
        answers = [query["answer"] for query in queries if (query["anchor"] == "11111") == far]
        points = [answer["point"] for answer in answers if "point" in answer]
        assert len(set(points)) == len(points)
    for query in queries:
        text = query["candidate"]["y"]
        parts = text.split({"dnf": " | ", "cnf": " & ", "dl": " elif "}[kind])
        assert max_size is None or len(parts) <= max_size
        assert width is None or all(p.count("|" if kind == "cnf" else "&") < width for p in parts)
    if result.status == "solved":
        assert queries[-1]["answer"]["status"] == "verified"
        assert not mismatches(table, result["y"].program)


def test_a_dont_care_in_a_region_teaches_nothing():
    spec = "inputs a b\noutputs y\nrequire a ^ b -> y"
    assert str(cegis.synthesize(spec)["y"].program) == "true"
    assert cegis.synthesize(spec, max_size=1, width=0).status == "solved"


def test_none_nearby_is_not_acceptance():
    rare = "a & b & c & d"
    assert cegis.synthesize(rare, rule="proximity", anchor="0000", radius=1).status == "unknown"
    assert str(cegis.synthesize(rare, rule="proximity")["y0"].program) == rare


@given(any_table(4), st.integers(0, 2), st.booleans())
def test_a_fixed_radius_moves_the_anchor_until_one_candidate_has_passed(table, radius, symbolic):
    with knowledge_held(symbolic):
        result = cegis.synthesize(spec_of(table), rule="proximity", radius=radius)
    assert not mismatches(table, result["y"].program)


def test_a_short_term_that_greedy_growth_misses():
    # `a` alone excludes most zeros, but then takes two more literals; `b & c` suffices.
    zeros = ["001111", "001110", "010111", "010110", "101111", "110111"]
    rows = "".join(f"{bits} 0\n" for bits in zeros)
    spec = cegis.parse_spec(f".i 6\n.o 1\n.type fr\n111111 1\n{rows}", format="pla")
    assert str(cegis.synthesize(spec, width=2, minimize=False)["y0"].program) == "x1 & x2"


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ("", {}, "false"),
        ("-- 1", {}, "true"),
        ("-- -", {}, "false"),
        ("01 1\n00 -\n1- -", {}, "true"),
        ("11 1\n10 -", {}, "x0"),
        ("00 1\n01 1\n10 1", {}, "!x0 | !x1"),
        ("00 1\n01 1\n10 1", {"program_class": "cnf"}, "(!x0 | !x1)"),
    ],
)
def test_known_programs(rows, options, expected):
    spec = cegis.parse_spec(f".i 2\n.o 1\n{rows}\n", format="pla")
    assert str(cegis.synthesize(spec, **options)["y0"].program) == expected


def test_what_minimal_counts():
    rows = "11110 1\n11101 1\n01100 0\n10100 0\n11000 0"
    spec = cegis.parse_spec(f".i 5\n.o 1\n.ilb a b c d e\n.type fr\n{rows}", format="pla")
    assert str(cegis.synthesize(spec)["y0"].program) == "a & b & c"
    assert str(cegis.synthesize(spec, cost="literals")["y0"].program) == "d | e"


def test_a_long_flat_formula():
    terms = (
        " & ".join(("" if point >> (10 - i) & 1 else "!") + f"x{i}" for i in range(11))
        for point in range(1024, 2048)
    )
    assert str(cegis.synthesize(" | ".join(terms))["y0"].program) == "x0"


def test_a_rare_class_is_never_the_constant():
    assert cegis.synthesize("a & !b & c", program_class="dl")["y0"].size == 1
    assert cegis.synthesize("a & !b & c", program_class="dl", width=1)["y0"].size == 3


def test_a_limit_claims_nothing():
    output = cegis.synthesize("a ^ b ^ c ^ d", max_queries=2)["y0"]
    assert (output.status, output.minimal, output.queries) == ("unknown", False, 2)
    assert output.reason == "query limit reached"
    assert cegis.synthesize("a ^ b ^ c ^ d", timeout=0).status == "unknown"
    assert cegis.synthesize("a ^ b ^ c ^ d")["y0"].size == 8


def test_assumptions_that_contradict_are_refused():
    text = "inputs a\noutputs y\nassume a\nassume !a\nrequire y"
    for job in (cegis.synthesize, cegis.simplify, lambda spec: cegis.Verifier(spec).check("a")):
        with pytest.raises(cegis.InputError, match="contradict"):
            job(text)
    with pytest.raises(cegis.InputError, match="contradict"):
        cegis.assert_equivalent("a", "!a", assume=["b", "!b"])


def test_a_log_replaces_only_a_log(tmp_path):
    (path := tmp_path / "notes.txt").write_text("precious")
    with pytest.raises(cegis.InputError, match="no query log"):
        cegis.synthesize("a & b", log=path)
    assert path.read_text() == "precious"
    assert all(cegis.synthesize("a & b", log=tmp_path / "log") for _ in range(2))


def test_the_input_that_allows_no_output_is_shown():
    output = cegis.synthesize("inputs a b\noutputs y\nrequire a -> y\nrequire b -> !y")["y"]
    assert output.status == "unrealizable"
    assert [(example.point, example.value) for example in output.witness] == [("11", None)]


@pytest.mark.parametrize("rule", ["smallest", "hamming", "proximity"])
def test_wide_targets(rule):
    header = f"inputs {' '.join(f'x{i}' for i in range(48))}\noutputs y\nrequire y <-> "
    dnf = "x2 & !x40 | x9 & x11 & !x30 | !x17 & x47"
    assert str(cegis.synthesize(header + dnf, rule=rule)["y"].program) == dnf
    chain = header + "x5 | !x33 & (x8 | x41)"
    output = cegis.synthesize(chain, rule=rule, program_class="dl", width=1)["y"]
    assert (output.size, output.minimal) == (4, True)


def test_a_run_that_drags_on_moves_to_a_table():
    header = f"inputs {' '.join(f'x{i}' for i in range(19))}\noutputs y\nrequire y <-> "
    spec = header + " ^ ".join(f"x{i}" for i in range(1, 19, 3))
    with (
        patch("cegis.synthesis.classes.two_level._PATIENCE", 5),
        patch.object(
            Knowledge, "tabulate", autospec=True, side_effect=Knowledge.tabulate
        ) as tabulate,
    ):
        output = cegis.synthesize(spec)["y"]
    assert tabulate.call_count == 1
    assert output.size == 32
    assert output.queries < 32


@pytest.mark.parametrize("rule", ["smallest", "hamming", "proximity"])
def test_knowing_the_rule_saves_queries(rule):
    spec = ROOT / "specs" / "comparator.cegis"
    aware, blind = (cegis.synthesize(spec, rule=rule, blind=b).queries for b in (False, True))
    assert aware < blind


@pytest.mark.parametrize("rule", ["random", "any"])
def test_blind_changes_nothing_where_nothing_is_implied(rule):
    spec = ROOT / "specs" / "comparator.cegis"
    aware, blind = (cegis.synthesize(spec, rule=rule, blind=b).outputs for b in (False, True))
    assert aware == blind


def test_z3_has_the_last_word():
    accepts_all = patch(
        "cegis.oracles.checker.EquivalenceChecker.answer", return_value=cegis.Verified()
    )
    with accepts_all, pytest.raises(AssertionError, match="final check refutes"):
        cegis.synthesize("a & b")


@pytest.mark.parametrize("name", ["seven_segment.cegis", "lactose.bnet"])
def test_jobs_change_no_result(tmp_path, name):
    spec, log = ROOT / "specs" / name, tmp_path / "log.jsonl"
    alone, together = cegis.synthesize(spec), cegis.synthesize(spec, jobs=2, log=log)
    assert (together.outputs, together.queries) == (alone.outputs, alone.queries)
    checked = cegis.replay(log, spec)
    assert (checked.status, checked.queries) == ("verified", alone.queries)


def test_sharing_counts_a_term_once():
    outputs = {"y": "a & b | !a & c", "z": "a & b | !a & !c", "w": "!a"}
    result = cegis.synthesize(outputs, share=True)
    assert (result.shared.size, result.shared.minimal) == (3, True)
    cegis.assert_equivalent(outputs, result)
