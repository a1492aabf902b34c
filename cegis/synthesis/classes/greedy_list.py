"""Fit a decision list to a sample: take a term that is pure on the points that remain.

Any pure term will do, so being stuck proves that no list of the width exists (Rivest, "Learning
decision lists", 1987). The choice among pure terms only affects the length.
"""

from collections.abc import Iterator, Sequence
from random import Random

from cegis.logic.points import Cube, ones_of
from cegis.logic.programs import DecisionList
from cegis.solvers.sample import Sample
from cegis.solvers.table import Table
from cegis.synthesis.minimize.foil import narrow_term, term_through

Rules = list[tuple[Cube, bool]]
_SEEDS = 3  # terms grown for each value at each step


def greedy_list(
    sample: Sample, width: int | None, rng: Random, start: Sequence[tuple[Cube, bool]] = ()
) -> DecisionList | None:
    """A list that fits the sample, beginning with those rules of `start` that still fit."""
    table, left = sample.table, [sample.zeros, sample.ones]
    rules: Rules = []
    offered = list(start)
    while left[0] and left[1]:
        table.budget.check()
        rule = _first_pure(table, offered, left) or _best_rule(table, left, width, rng)
        if rule is None:
            return None
        rules.append(rule)
        term, value = rule
        left[value] ^= left[value] & table.cube(term)
    return DecisionList(table.inputs, tuple(rules), bool(left[1]))


def _first_pure(table: Table, offered: Rules, left: list[int]) -> tuple[Cube, bool] | None:
    for index, (term, value) in enumerate(offered):
        bits = table.cube(term)
        if bits & left[value] and not bits & left[not value]:
            return offered.pop(index)
    return None


def _best_rule(
    table: Table, left: list[int], width: int | None, rng: Random
) -> tuple[Cube, bool] | None:
    def share(rule: tuple[Cube, bool]) -> float:
        term, value = rule
        taken = (table.cube(term) & left[value]).bit_count()
        return taken / (left[value].bit_count() + taken) - term.width * 1e-9  # ties: the shorter

    found = [(term, v) for v in (True, False) for term in _pure_terms(table, left, v, width, rng)]
    for value in (True, False):
        if not found and width is not None:
            term = narrow_term(table, left[not value], width, touch=left[value])
            if term is not None:
                found.append((term, value))
    return max(found, key=share, default=None)


def _pure_terms(
    table: Table, left: list[int], value: bool, width: int | None, rng: Random
) -> Iterator[Cube]:
    good, bad = left[value], left[not value]
    if width == 0:
        return
    for position, column in enumerate(reversed(table.columns)):
        for bits, literal in ((column, 1 << position), (table.full ^ column, 0)):
            if not bits & bad and bits & good:
                yield Cube(1 << position, literal)
    if width == 1:
        return
    for _ in range(_SEEDS):
        point = table.uniform(good, rng)
        assert point is not None
        term = term_through(table, point, bad, good, None)
        if term is not None and (width is None or term.width <= width):
            yield term


def polished(program: DecisionList, sample: Sample) -> DecisionList:
    """Without the rules and literals that the sample does not need."""
    table, rules = sample.table, list(program.rules)
    while True:
        before = list(rules)
        # wrong_after[i]: the points that rules i, i + 1, ... and the default would get wrong.
        wrong_after = [sample.zeros if program.default else sample.ones]
        for term, value in reversed(rules):
            bits, wrong = table.cube(term), wrong_after[-1]
            wrong_after.append(
                wrong ^ (wrong & bits) | bits & (sample.zeros if value else sample.ones)
            )
        wrong_after.reverse()
        reaching, rules = sample.ones | sample.zeros, []
        for index, (term, value) in enumerate(before):
            table.budget.check()
            if not reaching & wrong_after[index + 1]:
                continue
            bad = reaching & (sample.zeros if value else sample.ones)
            for position in ones_of(term.mask):
                shorter = Cube(term.mask ^ 1 << position, term.value & ~(1 << position))
                if not table.cube(shorter) & bad:
                    term = shorter
            rules.append((term, value))
            reaching ^= reaching & table.cube(term)
        if rules == before:
            return DecisionList(program.inputs, tuple(rules), program.default)
