"""A spec and its candidate may list the values of an enum in different orders."""

from itertools import permutations

import pytest

import cegis


def spec(inputs, outputs, at_b="low"):
    return cegis.parse_spec(f"""
        inputs k: {{{", ".join(inputs)}}}
        outputs y: {{{", ".join(outputs)}}}
        require k == a -> y == high
        require k == b -> y == {at_b}
        require k == c -> y == mid
    """)


@pytest.mark.parametrize("inputs", list(permutations("abc")))
@pytest.mark.parametrize("outputs", [("low", "mid", "high"), ("high", "low", "mid")])
def test_values_match_by_name(inputs, outputs):
    verifier = cegis.Verifier(spec("abc", ("low", "mid", "high")))
    assert verifier.check(spec(inputs, outputs))
    answer = verifier.check(spec(inputs, outputs, at_b="mid"))
    assert (answer.inputs, answer.actual) == ({"k": "b"}, {"y": "mid"})


def test_true_is_not_written_as_the_1_of_an_earlier_spec():
    for no, yes in (("0", "1"), ("false", "true")):
        result = cegis.synthesize(f"a == {yes}", inputs=f"a: {{{no}, {yes}, other}}")
        assert str(result["y0"].program) == f"a == {yes}"
