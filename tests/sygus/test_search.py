"""Every method of search, against brute force on random grammars."""

import math
from contextlib import suppress
from functools import cache
from random import Random

import pytest

from cegis.core.knowledge import Knowledge
from cegis.logic.formula import cover, variables
from cegis.logic.grammar import Derivation
from cegis.logic.points import Cube
from cegis.logic.terms import Term
from cegis.runtime.budget import UNLIMITED
from cegis.solvers.point_set import PointSet
from cegis.solvers.sample import Sample
from cegis.solvers.sat import Sat
from cegis.synthesis.classes.grammar import GrammarClass
from cegis.synthesis.classes.grammar.goals import Spaces
from cegis.synthesis.classes.grammar.productions import Productions, term_of_node
from cegis.synthesis.classes.grammar.splits import WEAK
from cegis.synthesis.classes.grammar.witnesses import SatSearch, enumerate_on_witnesses
from cegis.synthesis.minimize.effort import Effort, TooLarge
from tests.sygus.reference import grammar_of, least_fit, least_sizes, random_rules

SEEDS = range(18, 62)


@cache
def case(seed):
    """Inputs, a grammar, and labellings with the least size that fits each."""
    rng = Random(seed)
    inputs = ("a", "b", "c")[: 2 + (seed % 4 == 0 or seed % 8 == 1)]
    rules = random_rules(rng, inputs, layered=seed % 2 == 0)
    sizes, points = least_sizes(inputs, rules), range(1 << len(inputs))
    targets = sorted(sizes, key=sizes.get)[-3:] + [[rng.random() < 0.5 for _ in points]] * 3
    samples = [
        {p: f[p] for p in points if i % 2 or rng.random() < 0.7} for i, f in enumerate(targets)
    ]
    return inputs, grammar_of(inputs, rules), [(s, least_fit(sizes, s)) for s in samples]


def assert_fits(found, inputs, grammar, labels, limit=math.inf):
    if not isinstance(found, Derivation):
        program = Derivation(inputs, found if isinstance(found, Term) else term_of_node(found))
        assert isinstance(found, Term) or found.size == program.size
        found = program
    assert grammar.derives(found)
    assert {point: found(point) for point in labels} == labels
    assert found.size <= limit


@pytest.mark.parametrize("seed", SEEDS)
def test_fit_decides_and_respects_the_size_bound(seed):
    inputs, grammar, samples = case(seed)
    kind = GrammarClass(inputs, grammar)
    for labels, least in samples:
        sample = Sample.of(inputs, labels)
        if least == math.inf:
            assert kind.fit_sample(sample, UNLIMITED.within(20), None) is None
            continue
        assert_fits(kind.fit_sample(sample, UNLIMITED.within(20), None), inputs, grammar, labels)
        assert kind.fit_sample(sample, UNLIMITED.within(20), least - 1) is None
        assert_fits(
            kind.fit_sample(sample, UNLIMITED.within(20), least), inputs, grammar, labels, least
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_minimising_claims_only_what_is_true(seed):
    inputs, grammar, samples = case(seed)
    for labels, least in samples:
        kind = GrammarClass(inputs, grammar)
        if program := kind.fit_sample(Sample.of(inputs, labels), UNLIMITED, None):
            care = cover(variables(inputs), [Cube.of_point(p, len(inputs)) for p in labels])
            target = Knowledge.of_target(program, PointSet(inputs, care), UNLIMITED)
            *_, last = kind.minimize(target, program, UNLIMITED)
            assert_fits(last.program, inputs, grammar, labels)
            assert last.lower_bound <= least <= last.program.size
            assert last.minimal == (last.lower_bound == last.program.size)
            assert last.minimal or least > 12


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", ["exact", "decompose", "span", "witnesses", "sat"])
def test_each_method_alone_is_sound(method, seed, monkeypatch):
    monkeypatch.setattr("cegis.synthesis.classes.grammar.bank.Bank.grow_all", lambda *_: None)
    inputs, grammar, samples = case(seed)
    productions = Productions(grammar, inputs)
    if productions.smallest[0] == math.inf:
        assert all(least == math.inf for _, least in samples)
        return
    for labels, least in samples:
        search, goal = Spaces(productions).whole(Sample.of(inputs, labels), UNLIMITED)
        bounded = {min(least, 13) - 1, min(least, 13), min(productions.largest[0], 15)}
        for limit in bounded if method in ("exact", "sat") else [math.inf]:
            effort = Effort(200_000, UNLIMITED)
            with suppress(TooLarge):
                match method:
                    case "exact":
                        found = search.exact.within(0, goal, limit, effort)
                    case "decompose":
                        found = search.decompose(goal, limit, WEAK, effort)
                    case "span":
                        found = search.span.solve(goal, effort)
                    case "witnesses":
                        found = enumerate_on_witnesses(search.space, goal, effort)
                    case _:
                        found = SatSearch(search.space, limit, effort).solve(goal, effort)
                if found is None:
                    assert least > limit or least == math.inf
                else:
                    assert_fits(found, inputs, grammar, labels, limit)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_template_holds_exactly_the_derivations_of_its_size(seed):
    inputs, grammar, samples = case(seed)
    for labels, least in samples[::2]:
        for cost in (min(least, 9) - 1, min(least, 9)):
            sat = Sat()
            template = GrammarClass(inputs, grammar).template(sat, cost)
            values = [template.value(p) if v else -template.value(p) for p, v in labels.items()]
            assert sat.solve(values) == (least <= cost)
            if least <= cost:
                assert_fits(template.decode(sat.model()), inputs, grammar, labels, cost)
