"""What the tests of formats share."""

import pytest
from hypothesis import strategies as st

from cegis.formats import parse_spec
from cegis.logic.formula import FALSE, TRUE, all_of, any_of, at_most, cover, parity, variables
from cegis.logic.points import Cube
from cegis.logic.programs import CNF, DNF, DecisionList, Expression
from cegis.runtime.errors import InputError
from tests.support import points_of

AWKWARD = (
    *("x[0]", "x_0", "a b", "if", "True", "int", "wire", "t1", "größe", "1st", "#c", "bool"),
    *('"); import os #', "*/ ??/", "line\nbreak", "back\\slash|", "coding=utf-7", "`define", ".e"),
)


def read(text, format, **options):
    """` / ` stands for a line break."""
    return parse_spec(text.replace(" / ", "\n"), format=format, **options)


def refusal(text, format, **options):
    with pytest.raises(InputError) as caught:
        read(text, format, **options)
    return str(caught.value)


def column(spec, output=0):
    """An output's required value at every point, in order: 0, 1, - (free) or ! (impossible)."""
    part = spec.only([output])
    ones, zeros = (points_of(part.requires(value), spec.inputs) for value in (True, False))
    return "".join("-01!"[2 * (p in ones) + (p in zeros)] for p in range(1 << len(spec.inputs)))


def table(program):
    ones = points_of(program.formula, program.inputs)
    return "".join("01"[point in ones] for point in range(1 << len(program.inputs)))


def cubes(size):
    numbers = st.integers(0, (1 << size) - 1)
    return st.builds(lambda mask, value: Cube(mask, mask & value), numbers, numbers)


def formulas(inputs):
    args = variables(inputs)

    def grown(inner):
        lists = st.lists(inner, min_size=2, max_size=3)
        return st.one_of(
            inner.map(lambda formula: ~formula),
            *(lists.map(gate) for gate in (all_of, any_of, parity)),
            st.builds(
                lambda k, parts: at_most(k, parts, [2, 1, 3][: len(parts)]),
                st.integers(0, 4),
                lists,
            ),
            st.builds(
                cover, st.lists(inner, min_size=2, max_size=2), st.lists(cubes(2), max_size=2)
            ),
        )

    return st.recursive(st.sampled_from([*args, *args, TRUE, FALSE]), grown, max_leaves=10)


def programs(inputs):
    terms = st.lists(cubes(len(inputs)), max_size=4).map(tuple)
    rules = st.lists(st.tuples(cubes(len(inputs)), st.booleans()), max_size=4).map(tuple)
    return st.one_of(
        st.builds(DNF, st.just(inputs), terms),
        st.builds(CNF, st.just(inputs), terms),
        st.builds(DecisionList, st.just(inputs), rules, st.booleans()),
        st.builds(Expression, st.just(inputs), formulas(inputs)),
    )


def tangle(inputs, layers):
    """A formula that is small as a graph and astronomically large as a tree."""
    args = variables(inputs)
    left, right = args[:2]
    for layer in range(layers):
        arg = args[layer % len(args)]
        left, right = left ^ (right & arg), right ^ (left | ~arg)
    return left ^ right
