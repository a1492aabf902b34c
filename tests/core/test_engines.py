"""Every back end against brute force."""

import pickle
import threading
from random import Random
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cegis.logic import formula as f
from cegis.logic.points import Cube
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers.choose import engine_for
from cegis.solvers.sat import Sat
from tests.support import points_of

INPUTS = tuple("abcde")
ARGS = f.variables(INPUTS)
points = st.integers(0, 31)
cubes = st.builds(lambda mask, value: Cube(mask, mask & value), points, points)
weights = st.lists(st.sampled_from([0, 1, 1, 2, 3, 700]), min_size=5, max_size=5)


def _compound(inner):
    some = st.lists(inner, min_size=2, max_size=4)
    five = st.lists(inner, min_size=5, max_size=5)
    return st.one_of(
        inner.map(lambda x: ~x),
        some.map(f.all_of),
        some.map(f.any_of),
        some.map(f.parity),
        st.builds(f.cover, five, st.lists(cubes, max_size=3)),
        st.builds(f.at_most, st.sampled_from([0, 1, 2, 3, 701, 1402]), five, weights),
    )


leaves = st.one_of(
    st.sampled_from(ARGS),
    st.builds(f.cover, st.just(ARGS), st.lists(cubes, max_size=6)),
    st.builds(f.below, st.just(ARGS), points),
    st.builds(f.at_most, st.integers(0, 4), st.just(ARGS)),
)
formulas = st.recursive(leaves, _compound, max_leaves=12)
backends = pytest.mark.parametrize("backend", ["table", "sat", "z3"])


@backends
@given(st.lists(st.tuples(formulas, formulas, points, weights), min_size=1, max_size=3))
def test_searches_match_brute_force(backend, questions):
    engine = engine_for(INPUTS, backend=backend)
    for one, other, anchor, costs in questions:
        members = points_of(one, INPUTS) & points_of(other, INPUTS)
        assert engine.find(one, other) in (members or {None})
        assert engine.draw(one, other, rng=Random(1)) in (members or {None})
        assert engine.first(one, other) == min(members, default=None)
        nearest_first = min(members, key=anchor.__xor__, default=None)
        assert engine.first(one, other, wanted=anchor) == nearest_first
        for ws in (costs, [1] * 5):
            ranked = [
                (sum(w for i, w in enumerate(ws) if (p ^ anchor) >> (4 - i) & 1), p)
                for p in members
            ]
            nearest = min(ranked)[1] if members else None
            assert engine.nearest(one, other, anchor=anchor, weights=ws) == nearest


@backends
@given(formulas, points, st.permutations(range(5)))
def test_a_grown_cube_is_prime(backend, avoid, point, order):
    avoid &= ~f.cover(ARGS, [Cube.of_point(point, 5)])
    members = points_of(avoid, INPUTS)
    cube = engine_for(INPUTS, backend=backend).grow(Cube.of_point(point, 5), avoid, order)
    assert cube.holds(point)
    assert not any(map(cube.holds, members))
    for mask in (cube.mask ^ 1 << bit for bit in range(5) if cube.mask >> bit & 1):
        assert any(map(Cube(mask, point & mask).holds, members))


def test_explicit_draws_are_uniform():
    engine, rng = engine_for(INPUTS), Random(0)
    lopsided = f.cover(ARGS, [Cube(0b11100, 0), Cube(31, 31)])
    draws = [engine.draw(lopsided, rng=rng) for _ in range(2000)]
    assert all(330 < draws.count(point) < 470 for point in (0, 1, 2, 3, 31))


@backends
def test_deep_formulas_need_no_recursion(backend):
    deep = ARGS[0]
    for level in range(20_000):
        deep = (deep | ARGS[1]) & ARGS[2] if level % 2 else deep ^ ARGS[3]
    deep = pickle.loads(pickle.dumps(deep))
    assert engine_for(INPUTS, backend=backend).first(deep) == 0b01100


def test_large_covers_on_every_path():
    rng, inputs = Random(0), [f"x{index}" for index in range(17)]
    masks = [0x1FFFF & ~(1 << rng.randrange(17)) & ~0b1110 for _ in range(700)]
    terms = [Cube(mask, rng.getrandbits(17) & mask) for mask in masks]
    large = f.cover(f.variables(inputs), terms)
    for backend in ("table", "sat", "z3"):
        engine = engine_for(inputs, backend=backend)
        for point in [rng.getrandbits(17) for _ in range(40)] + [t.value for t in terms[:20]]:
            inside = engine.find(large, fixed=Cube.of_point(point, 17)) is not None
            assert inside == any(term.holds(point) for term in terms)


def test_a_slice_that_overruns_is_left_behind_and_its_solver_refuses():
    release, sat = threading.Event(), Sat(Budget().within(0.2))
    sat._is_hard, sat._solver = True, Mock(solve_limited=lambda *_, **__: release.wait(60))
    with pytest.raises(Stopped, match="time limit"):
        sat.solve()
    release.set()
    sat.budget = Budget()
    with pytest.raises(Stopped, match="was stopped"):
        sat.solve()


@backends
@pytest.mark.parametrize("bits", [29, 30, 31, 32, 63, 64, 70])
def test_weights_and_bounds_of_any_size(backend, bits):
    rng, engine = Random(bits), engine_for(INPUTS, backend=backend)
    for costs in ([1 << bits, 1, 1 << bits, 2, 5], [rng.getrandbits(bits) for _ in INPUTS]):
        for bound in (2, sum(costs[:2]) - 1, sum(costs[:2]), sum(costs[1:]), sum(costs) - 1):
            within = f.at_most(bound, ARGS, costs)
            listed = f.cover(ARGS, [Cube.of_point(p, 5) for p in points_of(within, INPUTS)])
            assert engine.find(within ^ listed) is None
