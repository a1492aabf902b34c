"""Answers with several examples or a pair, and oracles that do not keep the believed rule."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cegis
from tests.core.brute_force import any_table, labels_of, least_cost, mismatches, spec_of
from tests.support import ROOT, records_in


@given(any_table(4), st.integers(1, 4), st.booleans())
def test_an_answer_lists_the_best_points_and_the_nearest_passing_one(
    tmp_path_factory, table, count, pairs
):
    log, spec = tmp_path_factory.mktemp("run") / "log", spec_of(table)
    result, examples = cegis.synthesize(spec, examples=count, pairs=pairs, log=log), 0
    for record in records_in(log):
        if "point" in record.get("answer", ()):
            wrong = mismatches(table, cegis.parse_program(record["candidate"]["y"], spec.inputs))
            right = sorted(
                set(labels_of(table)) - set(wrong), key=lambda p: ((p ^ wrong[0]).bit_count(), p)
            )
            given = [record["answer"], *record["answer"].get("others", ())]
            assert [int(example["point"], 2) for example in given] == wrong[:count] + right[:pairs]
            examples += len(given)
    assert result.examples == examples and not mismatches(table, result["y"].program)
    assert cegis.replay(log, spec)
    assert cegis.synthesize(spec, examples=count, pairs=pairs, resume=log).outputs == result.outputs


@given(
    any_table(3),
    st.sampled_from(["smallest", "hamming", "proximity"]),
    st.sampled_from([None, "hamming", "proximity"]),
    st.sampled_from([0, 0.7]),
    st.sampled_from([None, 1, 2]),
    st.integers(1, 2),
)
def test_a_straying_oracle_causes_no_false_verdict(table, rule, own, fidelity, max_size, examples):
    options = {"rule": rule, "oracle_rule": own, "fidelity": fidelity, "examples": examples}
    output = cegis.synthesize(spec_of(table), max_size=max_size, pairs=examples > 1, **options)["y"]
    least = least_cost("dnf", labels_of(table), 3)
    fits = max_size is None or least <= max_size
    assert (output.status, output.size) == (("solved", least) if fits else ("unrealizable", None))


def test_straying_costs_queries_and_its_log_is_not_trusted_without_it(tmp_path):
    spec, log = ROOT / "specs" / "comparator.cegis", tmp_path / "log"
    strayed = cegis.synthesize(spec, oracle_rule="random", log=log)
    assert strayed.queries > cegis.synthesize(spec).queries
    assert "break its rule" in strayed.warnings[0]
    with pytest.raises(cegis.InputError, match="cannot resume"):
        cegis.synthesize(spec, resume=log)
