"""Find a smaller cover where the primes are too many to list. It proves nothing.

A move reduces a term to the 1s that it alone covers and expands it over an uncovered one, as
Espresso does (Brayton, Hachtel, McMullen and Sangiovanni-Vincentelli, 1984). As in
`covering.weighting`, the search stays just below the best cost while uncovered rows grow heavier. A
row is a point or cube of ones that some term must hold. Where the ones are too many, a row is added
only when a cover is found to miss it.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import count
from operator import and_, or_
from random import Random
from typing import NamedTuple

from cegis.logic.bitsets import row_columns
from cegis.logic.points import Cube, ones_of
from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.covering.weighting import Selection
from cegis.synthesis.minimize.functions import Function
from cegis.synthesis.minimize.primes import pack, unpack

_ALL_ROWS = 10_000  # with fewer ones than this, all are rows from the start
_MERGES = 40  # uncovered rows that a new term tries to take in; each costs a check
_NEIGHBOURS = 8  # nearest terms that may stretch to a row; farther ones seldom can


class _Term(NamedTuple):
    literals: int
    outputs: frozenset[int]
    rows: Sequence[int]


class ReduceExpand:
    def __init__(
        self,
        functions: Sequence[Function],
        covers: Sequence[Mapping[Cube, int]],
        budget: Budget,
        *,
        by_literals: bool,
        width: int | None,
    ) -> None:
        """`covers` are as `Function.irredundant` gives them."""
        self._functions, self._budget, self._rng = functions, budget, Random(0)
        self._size, self._by_literals = functions[0].size, by_literals
        self._width = self._size if width is None else width
        self._first = covers
        self.best = [list(terms) for terms in covers]
        self._rows: list[int] = []  # packed, so that an AND is the smallest cube around two
        self._output_of: list[int] = []
        self._complete: list[bool] = []  # by output: its rows hold all its ones
        self._rows_of: list[int] = []  # by output, as a bit set
        for output, (function, terms) in enumerate(zip(functions, covers, strict=True)):
            blocks = function.blocks(_ALL_ROWS // len(functions))
            self._complete.append(blocks is not None)
            blocks = blocks or [Cube.of_point(point, self._size) for point in terms.values()]
            self._rows_of.append((1 << len(blocks)) - 1 << len(self._rows))
            self._rows += [pack(block, self._size) for block in blocks]
            self._output_of += [output] * len(blocks)
        self._having = list(row_columns(self._rows, 2 * self._size))[::-1]  # rows, by literal
        self._selection = Selection(range(len(self._rows)))
        self._terms: dict[int, _Term] = {}
        self._names, self._newest = count(), -1
        served: dict[Cube, list[int]] = {}
        for output, terms in enumerate(covers):
            for cube in terms:
                served.setdefault(cube, []).append(output)
        for cube, outputs in served.items():
            budget.check()
            self._add(pack(cube, self._size), outputs)
        self._limit = self._selection.cost
        self._checked = [set(terms) for terms in covers]
        self.move_steps = 200 + (20 + self._size) * max(function.steps for function in functions)

    def run(self, moves: int, floor: int) -> bool:
        """Make that many moves, or stop at a cover that costs `floor`. True if `best` improved."""
        selection, before = self._selection, self._limit
        for _ in range(moves):
            self._budget.check()
            if self._limit <= floor:
                break
            if selection.uncovered:
                row = self._rng.choice(tuple(selection.uncovered))
                if not self._stretch_term(row):
                    self._make_term(row)
            elif selection.cost < self._limit:
                self._check()
            while selection.loss and selection.cost >= self._limit:
                self._remove(selection.least_useful(self._newest))
            selection.raise_weights()
        return self._limit < before

    def _check(self) -> None:
        """All rows are covered: either this is the best cover yet, or it shows new rows."""
        loss = self._selection.loss
        for name in list(loss):
            if not loss[name] and all(self._complete[j] for j in self._terms[name].outputs):
                self._remove(name)
        covers: list[list[Cube]] = [[] for _ in self._functions]
        for term in self._terms.values():
            for output in term.outputs:
                covers[output].append(unpack(term.literals, self._size))
        for output, (function, terms) in enumerate(zip(self._functions, covers, strict=True)):
            if self._complete[output] or self._checked[output].issubset(terms):
                continue
            point = function.missed(terms, self._rng)
            if point is None:
                self._checked[output] = set(terms)
                continue
            bit = 1 << self._selection.new_row()
            self._rows.append(pack(Cube.of_point(point, self._size), self._size))
            self._output_of.append(output)
            self._rows_of[output] |= bit
            for literal in ones_of(self._rows[-1]):
                self._having[literal] |= bit
        if not self._selection.uncovered:
            self.best, self._limit = covers, self._selection.cost

    def _stretch_term(self, row: int) -> bool:
        """Move a nearby term so that it also covers the row, and loses none that needs it."""
        rows, times, noise = self._rows, self._selection.times, self._rng.random
        lacking = ~rows[row]
        gaps = {
            name: (term.literals & lacking).bit_count() + noise()
            for name, term in self._terms.items()
        }
        for name in sorted(gaps, key=gaps.__getitem__)[:_NEIGHBOURS]:
            own = [row, *[r for r in self._terms[name].rows if times[r] == 1]]
            core = reduce(and_, map(rows.__getitem__, own))
            outputs = set(map(self._output_of.__getitem__, own))
            if self._admits(core, outputs):
                term = self._expand(core, outputs)
                if term.bit_count() <= self._width:
                    self._remove(name)
                    self._add(term, outputs)
                    return True
        return False

    def _make_term(self, row: int) -> None:
        output = self._output_of[row]
        outputs = {output}
        term = self._expand(self._rows[row], outputs)
        if term.bit_count() <= self._width:
            self._add(term, outputs)
            return
        block = unpack(self._rows[row], self._size)
        for cube in self._first[output]:
            if cube.covers(block):
                self._add(pack(cube, self._size), [output])
                return

    def _expand(self, term: int, outputs: set[int]) -> int:
        """Take in heavy uncovered rows, adding their outputs, then grow to a prime."""
        weights, noise = self._selection.weights, self._rng.random
        wanted = sorted(self._selection.uncovered, key=lambda row: -weights[row] * (1 + noise()))
        for row in wanted[:_MERGES]:
            merged, output = term & self._rows[row], self._output_of[row]
            if self._admits(merged, [output] if merged == term else [output, *outputs - {output}]):
                term = merged
                outputs.add(output)
        # With some noise, drop first the literals that shut out the most rows.
        rows = reduce(or_, (self._rows_of[output] for output in outputs))
        total = rows.bit_count() + 1
        order = sorted(
            ones_of(term),
            key=lambda literal: (
                ((rows & self._having[literal]).bit_count() - total) * (0.5 + noise())
            ),
        )
        if len(outputs) == 1:
            positions = [literal % self._size for literal in order]
            prime = self._functions[min(outputs)].grow(unpack(term, self._size), positions)
            return pack(prime, self._size)
        for literal in order:
            if self._admits(term ^ 1 << literal, outputs):
                term ^= 1 << literal
        return term

    def _admits(self, term: int, outputs: Iterable[int]) -> bool:
        cube = unpack(term, self._size)
        return all(self._functions[output].admits(cube) for output in outputs)

    def _add(self, term: int, outputs: Iterable[int]) -> None:
        cube = unpack(term, self._size)
        inside = reduce(and_, map(self._having.__getitem__, ones_of(term)), -1)
        served = set(outputs)
        for output, function in enumerate(self._functions):
            if output not in served and inside & self._rows_of[output] and function.admits(cube):
                served.add(output)
        rows = list(ones_of(inside & reduce(or_, (self._rows_of[output] for output in served))))
        self._newest = next(self._names)
        self._terms[self._newest] = _Term(term, frozenset(served), rows)
        self._selection.add(self._newest, rows, max(1, cube.width) if self._by_literals else 1)

    def _remove(self, name: int) -> None:
        self._selection.remove(name)
        del self._terms[name]
