"""Outputs that constrain each other."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cegis
from tests.core.brute_force import least_costs

PAIRS = list(product((0, 1), repeat=2))
# For each of the four inputs, the pairs of output values that are allowed there.
relations = st.lists(st.sets(st.sampled_from(PAIRS), min_size=1), min_size=4, max_size=4)


def spec_of(allowed):
    def both(names, bits):
        return " & ".join("!" * (1 - bit) + name for name, bit in zip(names, bits, strict=True))

    cases = [
        f"{both('ab', point)} & {both('yz', pair)}"
        for point, pairs in zip(PAIRS, allowed, strict=True)
        for pair in pairs
    ]
    return "inputs a b\noutputs y z\nrequire " + " | ".join(cases)


@pytest.mark.parametrize("kind", ["dnf", "cnf", "dl"])
@pytest.mark.parametrize("rule", ["smallest", "proximity", "any"])
@settings(max_examples=25)
@given(relations, st.sampled_from([None, 1]), st.sampled_from([None, 1]))
def test_verdicts_are_true(kind, rule, allowed, width, max_size):
    costs = {f: c for f, c in least_costs(kind, 2, width).items() if c <= (max_size or 9)}
    totals = [
        costs[y] + costs[z]
        for y, z in product(costs, repeat=2)
        if all((y >> p & 1, z >> p & 1) in allowed[p] for p in range(4))
    ]
    options = {"program_class": kind, "rule": rule, "width": width, "max_size": max_size}
    result = cegis.synthesize(spec_of(allowed), **options)
    assert result.status == ("solved" if totals else "unrealizable")
    if totals:
        y, z = result.outputs
        assert all((y.program(p), z.program(p)) in allowed[p] for p in range(4))
        assert (y.minimal, z.minimal, y.size + z.size) == (True, True, min(totals))


def test_acceptance_does_not_reveal_a_relation():
    result = cegis.synthesize("inputs a b\noutputs g0 g1\nrequire g0 ^ g1\nrequire a & b -> g0")
    assert [str(output.program) for output in result.outputs] == ["true", "false"]
    assert result["g0"].queries == result["g1"].queries == result.queries


def test_outputs_that_only_share_a_line_are_learned_apart():
    spec = cegis.parse_spec(
        "inputs a b\noutputs y z\nrequire a -> y & !z\nrequire !(b & z | b & !y)"
    )
    assert [group.outputs for group in spec.groups] == [("y",), ("z",)]


def test_an_impossible_relation_shows_its_input():
    result = cegis.synthesize("inputs a b\noutputs y z\nrequire y ^ z\nrequire a & !b -> y & z")
    assert [example.point for example in result["y"].witness] == ["10"]
    assert "allows no output" in result["y"].reason


def test_expected_is_none_where_a_relation_fixes_no_value():
    verifier = cegis.Verifier("inputs a\noutputs y z\nrequire y ^ z\nrequire a -> y")
    assert dict(verifier.check("y = 0\nz = 0").expected) == {"y": None, "z": None}
    assert dict(verifier.check("y = 0\nz = 1").expected) == {"y": True, "z": False}
