"""PySAT, made safe to interrupt, with gates that are built once and shared."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, NoReturn

from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.solvers.background import run_interruptibly
from cegis.solvers.gates import TOP as TOP
from cegis.solvers.gates import Gates
from cegis.solvers.gates import cube_literals as cube_literals

# A slice ends at either count, which on most problems takes under a tenth of a second.
_SLICE_CONFLICTS = 1000
_SLICE_PROPAGATIONS = 3_000_000
_HARD_SLICE_SECONDS = 0.05  # beside a slice this long, starting a thread costs nothing
_WIDE_GATE = 48  # near the square root of a large cover, so that both layers stay narrow
_MAX_UNARY_SUM = 600  # a unary counter propagates better than an adder, but grows with the square


class Undecided(Stopped):
    """A search has spent its conflicts. The solver can go on."""


class _Abandoned:
    """Stands in for a solver that may still be running."""

    def __getattr__(self, _name: str) -> Callable[..., NoReturn]:
        return self._refuse

    def _refuse(self, *_: object) -> NoReturn:
        raise Stopped("the solver was stopped")


class Sat(Gates):
    """An incremental solver. Literals are signed integers, as in DIMACS."""

    def __init__(self, budget: Budget = UNLIMITED) -> None:
        from pysat.solvers import Glucose4  # many small runs never need it

        self.budget = budget
        self.variables = TOP
        self.weight = 0  # literals in gates so far: a measure of the encoding's size
        self._solver: Any = Glucose4()
        self._is_hard = False
        self.add = self._solver.add_clause
        self.add([TOP])
        self._ands: dict[tuple[int, ...], int] = {}
        self._xors: dict[tuple[int, int], int] = {}
        self._counters: dict[tuple[int, ...], list[int]] = {}

    def new(self) -> int:
        self.variables += 1
        if not self.variables % 512:
            self.budget.check()
        return self.variables

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> bool:
        """Decide, or raise `Stopped` when the budget or about that many conflicts are spent."""
        # Glucose writes out of bounds if repeated assumptions make more levels than variables.
        assumptions = list(dict.fromkeys(assumptions))
        # An unsliced call either ignores Ctrl-C or leaves the solver corrupt.
        while conflicts is None or conflicts > 0:
            self.budget.check()
            verdict = self._slice(assumptions)
            if verdict is not None:
                return bool(verdict)
            conflicts = None if conflicts is None else conflicts - _SLICE_CONFLICTS
        raise Undecided("search effort spent")

    def _slice(self, assumptions: Sequence[int]) -> bool | None:
        """Glucose looks at its budget only when it restarts, which on a hard problem can be
        seconds apart. From the first sign of that, slices run where they can be left behind."""
        solver, started = self._solver, time.monotonic()
        solver.conf_budget(_SLICE_CONFLICTS)
        solver.prop_budget(_SLICE_PROPAGATIONS)

        def run() -> bool | None:
            verdict: bool | None = solver.solve_limited(assumptions, expect_interrupt=True)
            return verdict

        if not self._is_hard:
            verdict = run()
            self._is_hard = time.monotonic() - started > _HARD_SLICE_SECONDS
            return verdict
        try:
            return run_interruptibly(run, solver.interrupt, self.budget)
        except BaseException:
            self._solver = _Abandoned()
            self.add = self._solver.add_clause
            raise

    @property
    def conflicts(self) -> int:
        """The effort spent so far, which unlike time is the same in every run."""
        return int(self._solver.accum_stats()["conflicts"])

    def model(self) -> list[int]:
        """After a satisfiable call: entry v - 1 is v or -v, for every variable."""
        model: list[int] = self._solver.get_model()
        model.extend(range(-len(model) - 1, -self.variables - 1, -1))
        return model

    def core(self) -> list[int]:
        """After an unsatisfiable call: assumptions that suffice for it."""
        return self._solver.get_core() or []

    def all_of(self, literals: Iterable[int]) -> int:
        distinct = set(literals)
        distinct.discard(TOP)
        if -TOP in distinct:
            return -TOP
        if len(distinct) < 2:
            return distinct.pop() if distinct else TOP
        key = tuple(sorted(distinct))
        gate = self._ands.get(key)
        if gate is None:
            negated = [-literal for literal in key]
            if not distinct.isdisjoint(negated):
                return -TOP
            gate = self.new()
            for literal in key:
                self.add((-gate, literal))
            self.add([gate, *negated])
            self._ands[key] = gate
            self.weight += len(key)
        return gate

    def both(self, left: int, right: int) -> int:
        """`all_of` for two literals, which is most of any circuit, at half the cost."""
        if left in (TOP, -TOP, right, -right) or right in (TOP, -TOP):
            return self.all_of((left, right))
        key = (left, right) if left < right else (right, left)
        gate = self._ands.get(key)
        if gate is None:
            gate = self._ands[key] = self.new()
            add = self.add
            add((-gate, left))
            add((-gate, right))
            add((gate, -left, -right))
            self.weight += 2
        return gate

    def any_of(self, literals: Iterable[int]) -> int:
        negated = [-literal for literal in literals]
        if len(negated) > _WIDE_GATE:
            # Grouped by age, so that a cover which gains one term reuses most of its gates.
            groups = groupby(sorted(negated), lambda literal: literal // _WIDE_GATE)
            negated = [self.all_of(group) for _, group in groups]
        return -self.all_of(negated)

    def xor(self, left: int, right: int) -> int:
        sign = -1 if (left < 0) != (right < 0) else 1
        low, high = sorted((abs(left), abs(right)))
        if low == high:
            return -TOP * sign
        if low == TOP:
            return -high * sign
        gate = self._xors.get((low, high))
        if gate is None:
            gate = self.new()
            for a, b in ((low, high), (-low, -high)):
                self.add((-gate, a, b))
                self.add((gate, -a, b))
            self._xors[low, high] = gate
            self.weight += 4
        return gate * sign

    def counter(self, literals: Sequence[int], limit: int) -> list[int]:
        """Entry i is true exactly when more than i literals are, for at least i < limit."""
        key, limit = tuple(literals), min(limit, len(literals))
        sums = list(key) if len(key) < 2 else self._counters.get(key, [])
        if len(sums) < limit:
            limit = min(len(key), max(limit, 2 * len(sums)))  # so that rebuilding is rare
            half = len(key) // 2
            left = [TOP, *self.counter(key[:half], limit)[:limit], -TOP]
            right = [TOP, *self.counter(key[half:], limit)[:limit], -TOP]
            sums = [self.new() for _ in range(limit)]
            for i in range(len(left) - 1):
                for j in range(min(len(right) - 1, limit - i + 1)):
                    if i + j:
                        self.add((-left[i], -right[j], sums[i + j - 1]))
                    if i + j < limit:
                        self.add((left[i + 1], right[j + 1], -sums[i + j]))
                    self.weight += 2
            self._counters[key] = sums
        return sums

    def at_most(
        self, bound: int, literals: Sequence[int], weights: Sequence[int] | None = None
    ) -> int:
        weights = weights or [1] * len(literals)
        total = sum(weights)
        is_small = total <= _MAX_UNARY_SUM or (max(weights) == 1 and bound <= _MAX_UNARY_SUM // 8)
        if is_small and 0 <= bound < total:
            unary = [x for x, weight in zip(literals, weights, strict=True) for _ in range(weight)]
            return -self.counter(unary, bound + 1)[bound]
        return super().at_most(bound, literals, weights)
