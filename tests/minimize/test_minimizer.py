"""The minimiser against exhaustive search, on every way that it can hold a function."""

from functools import cache
from itertools import combinations, product
from random import Random

import pytest

from cegis.logic.formula import TRUE, cover, variables
from cegis.logic.points import Cube
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.solvers.sample import Sample
from cegis.solvers.table import Table
from cegis.synthesis.minimize import Target, fit_cover, minimize_covers, minimizer, projection, rows
from cegis.synthesis.minimize.chart import ChartBuilder
from cegis.synthesis.minimize.effort import Effort, TooLarge
from cegis.synthesis.minimize.foil import sequential_cover
from cegis.synthesis.minimize.recombining import Recombiner
from tests.support import points_of, run_python


def names(size):
    return tuple(f"x{i}" for i in range(size))


def cube(text):
    return Cube(int(text.replace("0", "1").replace("-", "0"), 2), int(text.replace("-", "0"), 2))


@cache
def all_cubes(size):
    return [cube("".join(letters)) for letters in product("-01", repeat=size)]


def implicants(size, labels, width):
    return [
        c
        for c in all_cubes(size)
        if (width is None or c.width <= width)
        and not any(c.holds(point) for point, label in labels.items() if not label)
    ]


def rank(covers, cost):
    distinct = {term for terms in covers for term in terms}
    pair = len(distinct), sum(term.width for term in distinct)
    return pair if cost == "terms" else pair[::-1]


def optimum(size, tables, cost, width):
    """Dynamic programming over the ones still to cover, with every implicant as a choice."""
    covered = {}
    for output, labels in enumerate(tables):
        for c in implicants(size, labels, width):
            covered.setdefault(c, set()).update((output, p) for p in labels if c.holds(p))

    @cache
    def least(left):
        if not left:
            return 0, 0
        row = min(left)
        return min(
            tuple(a + b for a, b in zip(rank([[c]], cost), least(left - own), strict=True))
            for c, own in covered.items()
            if row in own
        )

    return least(frozenset((j, p) for j, labels in enumerate(tables) for p in labels if labels[p]))


def random_case(rng, size, width):
    """Labels, and a needlessly long DNF that agrees with them."""
    pool = [c for c in all_cubes(size) if 2 <= c.width <= (width or size)]
    terms = rng.sample(pool, rng.randrange(2 * size))
    known = rng.choice([0.4, 0.7, 1.0])
    labels = {p: any(t.holds(p) for t in terms) for p in range(1 << size) if rng.random() < known}
    return labels, target_of(size, labels, terms)


def target_of(size, labels, terms=None):
    if terms is None:
        terms = [Cube.of_point(point, size) for point in labels if labels[point]]
    care = cover(variables(names(size)), [Cube.of_point(point, size) for point in labels])
    return Target(TRUE if len(labels) == 1 << size else care, tuple(terms))


def agrees(terms, labels):
    return all(any(term.holds(point) for term in terms) == labels[point] for point in labels)


def minimize(size, targets, cost="terms", width=None, budget=UNLIMITED, **options):
    return minimize_covers(names(size), targets, cost=cost, width=width, budget=budget, **options)


@pytest.fixture(params=["table", "split table", "listed rows", "formulas"])
def holding(request, monkeypatch):
    def listed(inputs, care, budget):
        return Table(inputs, budget, points_of(care, inputs))

    if request.param == "split table":
        monkeypatch.setattr(rows, "_FEW_ONES", 0)
    elif request.param != "table":
        table_for = listed if request.param == "listed rows" else lambda *_: None
        monkeypatch.setattr(projection, "table_for", table_for)


def too_large(*_):
    raise TooLarge


def check_run(run, tables, cost, width, best):
    for covers in run:
        assert all(map(agrees, covers.terms, tables))
        assert all(term.width <= (width or 99) for terms in covers.terms for term in terms)
        assert covers.lower_bound <= best[0]
        assert covers.minimal == (covers.lower_bound == rank(covers.terms, cost)[0])
    ranks = [rank(covers.terms, cost) for covers in run]
    assert ranks == sorted(ranks, reverse=True)
    for terms, labels in zip(run[-1].terms, tables, strict=True):
        assert not any(agrees(terms[:i] + terms[i + 1 :], labels) for i in range(len(terms)))


@pytest.mark.parametrize("cost", ["terms", "literals"])
@pytest.mark.parametrize(("size", "outputs"), [(5, 1), (4, 2), (3, 4)])
def test_finds_and_proves_the_optimum(holding, cost, size, outputs):
    for seed in range(25):
        rng = Random(seed)
        width = rng.choice([None, None, 2, 3])
        tables, targets = zip(*(random_case(rng, size, width) for _ in range(outputs)), strict=True)
        run = list(minimize(size, targets, cost, width))
        best = optimum(size, tables, cost, width)
        check_run(run, tables, cost, width, best)
        assert run[-1].minimal and rank(run[-1].terms, cost) == best


@pytest.mark.parametrize("cost", ["terms", "literals"])
@pytest.mark.parametrize("outputs", [1, 2])
def test_without_a_chart_it_searches_and_claims_only_what_holds(
    holding, monkeypatch, cost, outputs
):
    monkeypatch.setattr(ChartBuilder, "_all_primes", too_large)
    monkeypatch.setattr(minimizer, "_FIRST_STEPS", 20_000)
    monkeypatch.setattr(minimizer, "_PATIENT_TURNS", 1)
    reached = 0
    for seed in range(12):
        rng = Random(seed)
        width = rng.choice([None, 3])
        tables, targets = zip(*(random_case(rng, 4, width) for _ in range(outputs)), strict=True)
        run = list(minimize(4, targets, cost, width))
        best = optimum(4, tables, cost, width)
        check_run(run, tables, cost, width, best)
        reached += rank(run[-1].terms, cost)[0] == best[0]
        assert run[-1].minimal or (cost, outputs) != ("terms", 1)
    assert reached >= 10


TWO_COSTS = {0b11110: True, 0b11101: True, 0b01100: False, 0b10100: False, 0b11000: False}


@pytest.mark.parametrize(
    ("cost", "max_terms", "expected"),
    [
        ("terms", None, {"111--"}),
        ("literals", None, {"---1-", "----1"}),
        ("literals", 1, {"111--"}),
    ],
)
def test_the_two_costs_differ(holding, cost, max_terms, expected):
    target = target_of(5, TWO_COSTS, [cube("111--")])
    *_, last = minimize(5, [target], cost, max_terms=max_terms)
    assert set(last.terms[0]) == set(map(cube, expected))
    assert last.minimal


@pytest.mark.parametrize("cost", ["terms", "literals"])
def test_a_cap_on_terms_holds_for_each_shared_output(cost):
    def choices(labels, cap):
        options = implicants(3, labels, None)
        sets = (terms for k in range(cap + 1) for terms in combinations(options, k))
        return [terms for terms in sets if agrees(terms, labels)]

    binding = 0
    for seed in range(60):
        rng = Random(seed)
        whole, left = rng.choice([c for c in all_cubes(3) if c.width == 1]), rng.randrange(3)
        halves = [Cube(whole.mask | 1 << left, whole.value | bit << left) for bit in (0, 1)]
        cubes = [whole, *halves] if seed % 2 else rng.choices(all_cubes(3), k=3)
        tables = [{p: c.holds(p) for p in range(8) if rng.random() < 0.9} for c in cubes]
        targets = [target_of(3, labels, [c]) for labels, c in zip(tables, cubes, strict=True)]
        best = min(rank(covers, cost) for covers in product(*(choices(t, 1) for t in tables)))
        run = list(minimize(3, targets, cost, max_terms=1))
        check_run(run, tables, cost, None, best)
        assert run[-1].minimal and rank(run[-1].terms, cost) == best
        assert max(map(len, run[-1].terms)) <= 1
        binding += best != optimum(3, tables, cost, None)
    assert binding


@pytest.mark.parametrize("cost", ["terms", "literals"])
@pytest.mark.parametrize(
    ("labels", "given", "expected"),
    [
        ({0: False, 1: False, 2: False, 3: False}, [], []),
        ({0: True, 1: True, 2: True, 3: True}, ["0-", "1-"], ["--"]),
        ({}, ["--"], []),
        ({}, ["01"], []),
        ({1: True}, ["01"], ["--"]),
        ({0: False, 1: False, 3: True}, ["11"], ["1-"]),
    ],
)
def test_constants_and_dont_cares(holding, cost, labels, given, expected):
    *_, last = minimize(2, [target_of(2, labels, map(cube, given))], cost)
    assert last.terms == (tuple(map(cube, expected)),)
    assert last.minimal


def test_wide_functions_cost_by_the_answer():
    pairs = [Cube(1 << i | 1 << i + 100, 1 << i | 1 << i + 100) for i in range(60)]
    split = [Cube(c.mask | 1 << 70, c.value | bit << 70) for c in pairs for bit in (0, 1)]
    *_, last = minimize(200, [Target(TRUE, tuple(split))])
    assert set(last.terms[0]) == set(pairs)
    assert last.minimal


def wide_sample(size, count):
    rng = Random(1)
    hidden = [cube("110".ljust(size, "-")), cube("011".rjust(size, "-"))]
    points = [rng.getrandbits(size) for _ in range(count)]
    return {point: any(term.holds(point) for term in hidden) for point in points}


def test_a_wide_sample_with_countless_primes_is_still_proved(monkeypatch):
    monkeypatch.setattr(minimizer, "_FIRST_STEPS", 100_000)
    labels = wide_sample(64, 200)
    *_, last = minimize(64, [target_of(64, labels)])
    assert agrees(last.terms[0], labels)
    assert (len(last.terms[0]), last.minimal) == (2, True)


def test_nine_input_symmetric_function_takes_84_terms():
    labels = {point: 3 <= point.bit_count() <= 6 for point in range(512)}
    first, second = (list(minimize(9, [target_of(9, labels)])) for _ in range(2))
    assert agrees(first[-1].terms[0], labels)
    assert (len(first[-1].terms[0]), first[-1].lower_bound) == (84, 84)
    assert first == second


def test_stopping_at_any_moment_leaves_a_valid_cover_and_bound():
    rng = Random(3)
    labels = {point: rng.random() < 0.6 for point in range(128) if rng.random() < 0.7}
    targets = [target_of(7, labels)]
    *_, final = minimize(7, targets)
    for checks in (0, 3, 30, 300):
        fuse, seen = iter(range(checks)), []
        budget = Budget(cancelled=lambda fuse=fuse: next(fuse, None) is None)
        with pytest.raises(Stopped):
            for covers in minimize(7, targets, budget=budget):
                seen.append(covers)
        assert agrees(seen[-1].terms[0], labels)
        assert seen[-1].lower_bound <= len(final.terms[0]) <= len(seen[-1].terms[0])


@pytest.mark.parametrize("with_chart", [True, False])
def test_fit_cover_succeeds_exactly_from_the_optimum_on(monkeypatch, with_chart):
    if not with_chart:
        monkeypatch.setattr(ChartBuilder, "_all_primes", too_large)
    for seed in range(40):
        rng = Random(seed)
        width = rng.choice([None, 3])
        labels, _ = random_case(rng, 5, width)
        sample, least = Sample.of(names(5), labels), optimum(5, [labels], "terms", width)[0]
        terms = fit_cover(sample, max_terms=least, width=width, budget=UNLIMITED)
        assert agrees(terms, labels) and len(terms) == least
        assert all(term.width <= (width or 5) for term in terms)
        if least:
            assert fit_cover(sample, max_terms=least - 1, width=width, budget=UNLIMITED) is None


def test_fit_cover_refutes_a_width_and_handles_wide_samples():
    parity = Sample.of(names(3), {point: point.bit_count() % 2 == 1 for point in range(8)})
    assert fit_cover(parity, max_terms=8, width=2, budget=UNLIMITED) is None
    labels = wide_sample(80, 300)
    sample = Sample.of(names(80), labels)
    assert agrees(fit_cover(sample, max_terms=2, width=None, budget=UNLIMITED), labels)
    assert fit_cover(sample, max_terms=1, width=None, budget=UNLIMITED) is None


def test_wide_listed_cubes_merge_across_dont_cares(monkeypatch):
    monkeypatch.setattr(minimizer, "_FIRST_STEPS", 50_000)
    rng, size = Random(2), 40
    ones, zeros = [], []
    for index in range(40):
        mask = rng.getrandbits(size) | rng.getrandbits(size) | 0b11
        (ones if index % 4 in (1, 2) else zeros).append(
            Cube(mask, rng.getrandbits(size) & mask & ~0b11 | index % 4)
        )
    args = variables(names(size))
    *_, last = minimize(size, [Target(cover(args, ones) | cover(args, zeros), tuple(ones))])
    assert set(last.terms[0]) == {Cube(0b11, 0b01), Cube(0b11, 0b10)}
    assert last.minimal


@pytest.mark.parametrize("overflows", [0, 1])
def test_recombining_finds_terms_that_no_output_has_as_a_prime(overflows, monkeypatch):
    """Also after a chart that was too large."""
    choose, failures = Recombiner._choose, [TooLarge()] * overflows

    def overflowing(*args):
        if failures:
            raise failures.pop()
        choose(*args)

    monkeypatch.setattr(Recombiner, "_choose", overflowing)
    tail = "1" * 5 + "-" * 23
    covers = [[cube(head + tail)] for head in ("0--", "1--", "-0-", "-1-", "00-", "01-", "10-")]
    recombiner = Recombiner(covers, 31, None, UNLIMITED)
    for _ in range(3):
        recombiner.improve(False, Effort(10**7, UNLIMITED))
    assert {term for terms in recombiner.covers for term in terms} == {
        cube(head + tail) for head in ("00-", "01-", "10-", "11-")
    }


def test_small_functions_load_no_solver():
    code = """
import sys
from cegis.runtime.budget import UNLIMITED
from cegis.logic.formula import TRUE
from cegis.logic.points import Cube
from cegis.synthesis.minimize import Target, minimize_covers
cyclic = Target(TRUE, tuple(Cube(7, point) for point in range(1, 7)))
*_, last = minimize_covers("abc", [cyclic], cost="terms", width=None, budget=UNLIMITED)
print(len(last.terms[0]), last.minimal, {"numpy", "highspy", "pysat"} & set(sys.modules))
"""
    assert run_python(code).stdout == "3 True set()\n"


def test_foil_recovers_short_terms_among_many_columns():
    labels = wide_sample(200, 1000)
    terms = sequential_cover(Sample.of(names(200), labels), None)
    assert agrees(terms, labels)
    assert [term.width for term in terms] == [3, 3]
