"""Each learner finds its target within its bound, however the oracle breaks ties."""

from fractions import Fraction
from math import ceil, log2

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from cegis.formats import parse_program, parse_spec
from cegis.learning import (
    Box,
    ConceptClass,
    Domain,
    Halfspace,
    complexity,
    concept_class,
    learn,
    oracle_for,
)
from cegis.learning.oracles.finite import under_every_tie
from cegis.logic.points import Cube
from cegis.logic.programs import DNF, DecisionList
from cegis.runtime.errors import InputError
from tests.learning.brute_force import l1
from tests.learning.random_classes import MODELS, classes

seeds = st.integers(0, 10**6)
coordinates = st.fractions(0, 1, max_denominator=20)
boxes = st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=3).map(
    lambda sides: Box(map(min, sides), map(max, sides))
)


def cost(run):
    return sum(count for kind, count in run.queries.items() if kind != "right_guess")


def worst(*args, **options):
    runs = list(under_every_tie(lambda ties: learn(*args, ties=ties, **options)))
    assert {run.status for run in runs} == {"solved"}
    return max(map(cost, runs))


def searches(m):
    return ceil(log2(m + 1))


@pytest.mark.parametrize(
    ("learner", "model", "bound"),
    [
        ("monotone_monomial", "min", lambda m: 1),
        ("monotone_monomial", "prox", searches),
        ("monotone_monomial", "sd", lambda m: 2),
        ("monomial_or_clause", "min", lambda m: 2),
        ("monomial_or_clause", "prox", lambda m: 2 * searches(m)),
        ("monomial_or_clause", "sd", lambda m: 4),
        ("parity", "mq", lambda m: m),
        ("parity", "min", lambda m: max(1, m - 1)),
        ("parity", "prox", lambda m: max(1, m - 1)),
    ],
)
@settings(max_examples=20)
@given(st.integers(1, 3), seeds)
def test_boolean_learners(learner, model, bound, m, seed):
    assert worst(learner, m=m, model=model, seed=seed) <= bound(m)


@pytest.mark.parametrize("seed", range(4))
def test_a_thousand_variables_take_two_queries(seed):
    run = learn("monomial_or_clause", m=1000, seed=seed, ties="random")
    assert (run.status, dict(run.queries)) == ("solved", {"contrast": 2})
    assert run.hypothesis == run.target


def test_binary_search_on_a_large_cube():
    run = learn("monomial_or_clause", m=100, model="prox")
    assert run.hypothesis == run.target
    assert run.queries["proximity"] <= 2 * searches(100)


@settings(max_examples=30)
@given(st.integers(2, 4), st.integers(1, 3), st.integers(1, 3), seeds, st.booleans())
def test_monotone_dnf(m, s, z, seed, simulated):
    options = {"m": m, "parameters": {"s": s, "z": z}, "model": "sd" if simulated else "min"}
    assert worst("monotone_dnf", seed=seed, **options) <= s * (1 + simulated)


@settings(max_examples=40)
@given(
    st.permutations(range(6)), st.integers(0, 63), st.lists(st.booleans(), min_size=1, max_size=7)
)
def test_decision_lists(order, signs, bits):
    rules = tuple(
        (Cube(1 << i, signs & 1 << i), bit) for i, bit in zip(order, bits[:-1], strict=False)
    )
    target = DecisionList(tuple("abcdef"), rules, bits[-1])
    blocks = sum(bits[i] != bits[i - 1] for i in range(1, len(bits)))
    run = learn("decision_list", target)
    assert [run.program(p) for p in range(64)] == [target(p) for p in range(64)]
    assert cost(run) <= max(1, 4 * blocks * 6)
    assert sum(run.queries.values()) == 64


@settings(max_examples=60)
@given(classes(most=7), st.sampled_from(MODELS), st.booleans())
def test_the_optimal_learner_meets_the_exact_value(concepts, model, aware):
    options = {"concepts": concepts, "model": model, "aware": aware}
    value = complexity(concepts, model, aware=aware).value
    most = max(worst("optimal", name, **options) for name in concepts.names)
    assert most <= value + model.startswith("cegis")
    assert most >= value or not aware  # a fixed target may be kinder than the blind game


@settings(max_examples=40)
@given(classes(most=7), st.sampled_from([*MODELS, "sd"]), st.booleans(), seeds)
def test_halving(concepts, model, aware, seed):
    most = worst("halving", concepts=concepts, model=model, aware=aware, seed=seed)
    assert most <= (len(concepts) - 1) * (2 if model == "sd" else 1)


def test_halving_thresholds_is_binary_search_and_may_stop_early():
    line = concept_class("thresholds", n=64)
    assert {cost(learn("halving", name, concepts=line, model="mq")) for name in line.names} == {6}
    rough = [learn("halving", n, concepts=line, model="mq", epsilon=0.125) for n in line.names]
    assert {cost(run) for run in rough} == {3}
    assert max(run.error for run in rough) <= 0.125


@settings(max_examples=30)
@given(st.lists(seeds, min_size=1, max_size=7), seeds)
def test_vc_dimension_one(parents, flip):
    paths = [0]  # the root paths of a tree, under any relabelling, have VC dimension 1
    for point, parent in enumerate(parents):
        paths.append(paths[parent % len(paths)] | 1 << point)
    flip %= 1 << len(parents)
    concepts = ConceptClass.of_tables(Domain.grid(len(parents)), (path ^ flip for path in paths))
    assert max(worst("vc_one", name, concepts=concepts) for name in concepts.names) <= 2


def test_encoded_contrasts_spell_the_target():
    concepts = concept_class("monomials", 3)  # 27 codes of at most 2 of 8 points
    assert max(worst("encoded", name, concepts=concepts) for name in concepts.names) <= 2 + 1


@settings(max_examples=60)
@given(boxes, st.sampled_from(["min", "prox", "mq"]), st.sampled_from(["l1", "l2"]), seeds)
def test_boxes(box, model, distance, seed):
    k, epsilon, ties = len(box.low), 1 / 64, ("first", "random", "adversarial")[seed % 3]
    run = learn("box", box, model=model, distance=distance, epsilon=epsilon, ties=ties, seed=seed)
    assert run.error <= epsilon
    if model == "min":
        assert (run.status, cost(run)) == ("solved", 2)
    elif model == "prox":
        steps = 2 * k / epsilon if distance == "l1" else 8 * k**3 / epsilon**2
        assert cost(run) <= 2 * (1 + ceil(log2(steps)))
    elif box((Fraction(1, 2),) * k):
        assert cost(run) <= 1 + 2 * k * ceil(log2(2 * k / epsilon))


@given(coordinates, st.sampled_from([("min", 1), ("prox", 11), ("mq", 10)]))
def test_thresholds(end, model_and_bound):
    model, bound = model_and_bound
    run = learn("threshold", end, model=model, epsilon=2**-10, ties="adversarial")
    assert abs(float(run.hypothesis.removeprefix("0:")) - end) <= 2**-10 + 1e-9
    assert cost(run) <= bound


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=5), st.integers(-3, 3))
def test_halfspaces(normal, offset):
    assume(any(normal))
    run = learn("halfspace", Halfspace(normal, offset))
    assert run.status == "solved"
    assert cost(run) == 1 or (offset == 0 and cost(run) <= len(normal) + 1)


@given(boxes, st.data(), st.sampled_from(["l1", "l2"]), st.sampled_from(["random", "adversarial"]))
def test_a_box_oracle_keeps_to_the_radius(box, data, distance, ties):
    point, radius = [data.draw(coordinates) for _ in box.low], data.draw(coordinates)
    oracle, power = oracle_for(box, distance=distance, ties=ties), int(distance[1])

    def away(reply):
        return sum(abs(a - b) ** power for a, b in zip(point, reply.point, strict=True))

    near, nearest = oracle.proximity(point, radius), oracle.contrast(point)
    assert (near.point is not None) == (
        nearest.point is not None and away(nearest) <= radius**power
    )
    if near.point is not None:
        assert away(nearest) <= away(near) <= radius**power
        assert near.label or box(near.point)


@given(st.integers(0, 255), st.integers(0, 7), st.integers(0, 3))
def test_the_cube_oracle_agrees_with_the_listed_one(table, point, radius):
    target = DNF(("a", "b", "c"), tuple(Cube(7, p) for p in range(8) if table >> p & 1))
    concepts = ConceptClass.of_tables(Domain.cube(3), [table])
    cube, listed = oracle_for(target), oracle_for(0, concepts=concepts)
    for oracle_method, args in [
        ("membership", [point]),
        ("contrast", [point]),
        ("proximity", [point, radius]),
        ("example", [True]),
        ("example", [False]),
    ]:
        assert getattr(cube, oracle_method)(*args) == getattr(listed, oracle_method)(*args)
    assert cube.counts == {"membership": 1, "contrast": 1, "proximity": 1, "example": 2}


def test_l1_and_l2_differ_on_a_grid():
    grid = Domain.grid(4, 2)
    far, diagonal = grid.points.index((0, 3)), grid.points.index((2, 2))
    concepts = ConceptClass.of_tables(grid, [1 << far | 1 << diagonal])
    for distance, nearest in (("l1", far), (l1, far), ("l2", diagonal)):
        assert oracle_for(0, concepts=concepts, distance=distance).contrast(0).point == nearest


@pytest.mark.parametrize("learner", ["monotone_monomial", "monomial_or_clause", "decision_list"])
def test_a_target_outside_the_class_is_never_solved(learner):
    assert learn(learner, parse_program("a ^ b ^ c")).status == "unrealizable"


def test_dont_cares_prove_nothing_about_the_class():
    spec = parse_spec("inputs a b\noutputs y\nassume a | b\nrequire y <-> a & b")
    assert learn("monotone_monomial", spec).status == "unknown"


def test_limits_end_undecided():
    for limit in ({"max_queries": 1}, {"timeout": 0}):
        run = learn("monomial_or_clause", "a & !b", **limit)
        assert (run.status, run.hypothesis) == ("unknown", None)


@pytest.mark.parametrize(
    ("args", "options", "message"),
    [
        (["boxx"], {}, "did you mean 'box'"),
        (["box"], {}, "needs a target"),
        (["box", "0.5:0.1"], {}, "low end first"),
        (["threshold", "1e999999999"], {}, "expected a number"),
        (["halfspace", "1>=1e999"], {}, "1e100"),
        (["threshold", "0.5"], {"epsilon": 0}, "epsilon"),
        (["parity"], {"m": 3, "distance": "l2"}, "no use for"),
        (["parity"], {"m": 30, "ties": "adversarial"}, "must list the class"),
        (["vc_one"], {"concepts": concept_class("parities", 2)}, "VC dimension 1"),
    ],
)
def test_bad_settings(args, options, message):
    with pytest.raises(InputError, match=message):
        learn(*args, **options)
