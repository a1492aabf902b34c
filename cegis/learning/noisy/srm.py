"""Structural risk minimisation: of the best programs found at each size, take the best bound.

The search at each size is a heuristic. The bound holds for whatever program it finds.
"""

from collections.abc import Iterator
from contextlib import suppress
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from attrs import frozen

from cegis.learning.bounds import check_class, count_programs, error_bound
from cegis.learning.noisy.examples import Examples
from cegis.logic.bitsets import row_columns, select
from cegis.logic.points import EVERYWHERE, Cube
from cegis.logic.programs import CNF, DNF, DecisionList, Program, in_reading_order
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.runtime.errors import InputError

_BEAM = 12  # terms kept at each width; time grows in proportion
_CAUTION = 4  # so that a cautious rule must be right on four rows in five
_Rules = list[tuple[Cube, bool]]


class Fit(NamedTuple):
    program: Program
    training_error: float
    bound: float  # on the true error


@frozen
class Approximation:
    """A program that need not agree with every row. It is neither verified nor minimal."""

    program: Program
    training_error: float
    bound: float
    delta: float
    tried: tuple[Fit, ...]  # one for each size, from 0
    stopped: bool  # whether time ran out before the larger sizes were tried


def minimize_risk(
    examples: Examples,
    *,
    program_class: str = "dnf",
    width: int | None = None,
    max_size: int | None = None,
    delta: float = 0.05,
    timeout: float | None = None,
) -> Approximation:
    """All the bounds hold together with probability 1 - delta, if the rows are random draws."""
    check_class(program_class, width, max_size)
    if not examples.rows:
        raise InputError("there are no examples to fit")
    if not 0 < delta < 1:
        raise InputError(f"delta must lie between 0 and 1, not {delta}")
    search = _Search(examples, program_class, width, UNLIMITED.within(timeout))

    def bound(error: float, rules: _Rules, more: int = 0) -> float:
        """In the smallest class that holds these rules, and `more` that are no wider."""
        size, widest = len(rules) + more, max((term.width for term, _ in rules), default=0)
        count = count_programs(program_class, len(examples.inputs), size, widest)
        share = delta / ((size + 1) * (size + 2) * (widest + 1) * (widest + 2))  # they sum to delta
        return error_bound(error, len(examples.rows), share, concepts=count)

    def fit(rules: _Rules) -> Fit:
        error = search.wrong(rules).bit_count() / len(examples.rows)
        return Fit(search.program(rules), error, bound(error, rules))

    tried, stopped = [fit([])], True
    with suppress(Stopped):
        for rules in islice(search.by_size(), max_size):
            tried.append(fit(rules))
            if bound(0, rules, 1) >= min(f.bound for f in tried):
                break  # even a perfect fit with one more rule would lose
        stopped = False
    return Approximation(*min(tried, key=lambda f: f.bound), delta, tuple(tried), stopped)


class _Search:
    """Every class is searched as a decision list: a DNF's rules all say 1, and a CNF's 0."""

    def __init__(self, examples: Examples, kind: str, width: int | None, budget: Budget) -> None:
        self._inputs, self._kind, self._budget = examples.inputs, kind, budget
        size, count = len(examples.inputs), len(examples.rows)
        self._width = size if width is None else width
        self._columns = row_columns([point for point, _ in examples.rows], size)
        self._all = (1 << count) - 1
        (self._ones,) = row_columns([label for _, label in examples.rows], 1)
        self._default = 2 * self._ones.bit_count() > count if kind == "dl" else kind == "cnf"
        self._values = (True, False) if kind == "dl" else (not self._default,)
        self._literals = [
            (Cube(1 << bit, value << bit), column if value else self._all ^ column)
            for bit, column in enumerate(reversed(self._columns))
            for value in (1, 0)
        ]

    def program(self, rules: _Rules) -> Program:
        if self._kind == "dl":
            return DecisionList(self._inputs, tuple(rules), self._default)
        terms = in_reading_order([term for term, _ in rules], len(self._inputs))
        return (DNF if self._kind == "dnf" else CNF)(self._inputs, terms)

    def wrong(self, rules: _Rules) -> int:
        says = self._all if self._default else 0
        for term, value in reversed(rules):
            fires = select(term, self._columns, self._all)
            says = says | fires if value else says & ~fires
        return says ^ self._ones

    def by_size(self) -> Iterator[_Rules]:
        """The best found with 1, 2, ... rules, for as long as more rules help.

        Greedy growth can get stuck behind a broad, impure rule, so a cautious list runs beside it.
        """
        best: _Rules = []
        cautious: _Rules | None = []
        while True:
            places = range(len(best) + 1) if self._kind == "dl" else [0]
            options = [min((self._inserted(best, place) for place in places), key=self._cost)]
            if cautious is not None:
                longer = self._inserted(cautious, 0, _CAUTION)
                cautious = longer if self._helps(cautious, longer) else None
            if cautious is not None:
                options.append(cautious)
            elif not self._helps(best, options[0]):
                return
            best = min(map(self._refitted, options), key=self._cost)
            yield best

    def _helps(self, rules: _Rules, longer: _Rules) -> bool:
        return self.wrong(longer).bit_count() < self.wrong(rules).bit_count()

    def _refitted(self, best: _Rules) -> _Rules:
        """Choose each rule again, given the others, until none improves."""
        before = None
        while best is not before:
            before = best
            for place in range(len(best)):
                changed = self._inserted(best[:place] + best[place + 1 :], place)
                best = min(best, changed, key=self._cost)
        return best

    def _cost(self, rules: _Rules) -> tuple[int, int]:
        return self.wrong(rules).bit_count(), sum(term.width for term, _ in rules)

    def _inserted(self, rules: _Rules, place: int, caution: int = 1) -> _Rules:
        reached, wrong, options = self._all, self.wrong(rules), []
        for term, _ in rules[:place]:
            reached ^= select(term, self._columns, reached)
        for value in self._values:
            wanting = self._ones if value else self._all ^ self._ones
            term = self._best_term(reached & wrong & wanting, reached & ~wrong & ~wanting, caution)
            options.append([*rules[:place], (term, value), *rules[place:]])
        return min(options, key=self._cost)

    def _best_term(self, good: int, bad: int, caution: int) -> Cube:
        """A beam search for the term that covers the most good rows; a bad one costs `caution`."""

        def gain(rows: int) -> int:
            return (rows & good).bit_count() - caution * (rows & bad).bit_count()

        def promise(rows: int) -> float:
            """How far the rows beat chance. Gain alone would prefer terms that cover nothing."""
            return (rows & good).bit_count() - rows.bit_count() * base_rate

        base_rate = good.bit_count() / max(1, (good | bad).bit_count())
        best, best_gain = EVERYWHERE, gain(good | bad)
        beam = {good | bad: EVERYWHERE}
        for _ in range(self._width):
            narrower: dict[int, Cube] = {}
            for rows, term in beam.items():
                self._budget.check()
                for literal, holds in self._literals:
                    left = rows & holds
                    if left != rows and (left & good).bit_count() > max(best_gain, 0):
                        narrower.setdefault(
                            left, Cube(term.mask | literal.mask, term.value | literal.value)
                        )
            if not narrower:
                break
            kept = nlargest(_BEAM, narrower, key=gain) + nlargest(_BEAM, narrower, key=promise)
            if gain(kept[0]) > best_gain:
                best, best_gain = narrower[kept[0]], gain(kept[0])
            beam = {rows: narrower[rows] for rows in kept}
        return best
