"""The PySAT back end: one incremental solver, searched under assumptions.

A search that turns out hard is broken off, and starts again once its circuits are swept.
"""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random

from cegis.logic.formula import Formula, walk
from cegis.logic.points import EVERYWHERE, Cube
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.engine import Engine
from cegis.solvers.sat import Sat, Undecided, cube_literals

_SLACK = 4000  # dead encoding that is always tolerated: it costs less than a new solver
_PATIENCE = 1000  # conflicts before the first sweep; nearly all checks of a synthesis need fewer
_BACKOFF = 4  # patience grows by this after each sweep, so that few are wasted
_SWEEP_SHARE = 8  # a sweep may waste this many times the patience: where it helps, it helps more


class SatEngine(Engine):
    def __init__(self, inputs: Sequence[str], budget: Budget = UNLIMITED) -> None:
        super().__init__(inputs, budget)
        self._patience = _PATIENCE
        self._give_up = 0  # the count of conflicts at which the present search is broken off
        self._restart()

    def _restart(self) -> None:
        self._sat = Sat()
        self._args = [self._sat.new() for _ in self.inputs]
        self._arg_of = dict(zip(self.inputs, self._args, strict=True))
        self._literals: dict[Formula, int] = {}
        self._cubes: dict[Cube, int] = {}
        self._live = 0  # the encoding's size after one query

    def tidy(self) -> None:
        weight = self._sat.weight + len(self._literals)
        self._live = self._live or weight
        if weight > 2 * self._live + _SLACK:
            self._restart()

    def _encode(self, sets: Sequence[Formula]) -> list[int]:
        sat, known = self._sat, self._literals
        sat.budget = self.budget
        for node in walk(sets, known):
            if node.op == "not":
                known[node] = -known[node.args[0]]
            elif node.op == "var":
                known[node] = self._arg_of[node.data]
            elif node.op == "cover" and node.args == self.variables:
                cubes = self._cubes
                known[node] = sat.any_of([cubes.get(c) or self._new_cube(c) for c in node.data])
            else:
                known[node] = sat.gate(node, [known[arg] for arg in node.args])
        return [known[formula] for formula in sets]

    def _new_cube(self, cube: Cube) -> int:
        literal = self._cubes[cube] = self._sat.cube(cube, self._args)
        return literal

    def _search(
        self, sets: Sequence[Formula], search: Callable[[list[int]], int | None]
    ) -> int | None:
        """Run a search on the literals of the sets. Solving and sweeping take growing turns."""
        patience, merges = self._patience, 0
        while True:
            assumed = self._encode(sets)
            self._give_up = self._sat.conflicts + patience
            try:
                return search(assumed)
            except Undecided:
                from cegis.solvers.sweeping import SweptSets

                swept = SweptSets(sets, self.variables, patience * _SWEEP_SHARE, self.budget)
            patience *= _BACKOFF
            if swept.merges > merges:  # or else what the solver has learnt is worth more
                self._restart()
                self._sat.budget = self.budget
                self._literals, merges = swept.encode(self._sat, self._args), swept.merges
            else:
                self._patience = patience

    def _decide(self, assumptions: list[int]) -> bool:
        return self._sat.solve(assumptions, self._give_up - self._sat.conflicts)

    def _solve(self, assumptions: list[int]) -> int | None:
        if not self._decide(assumptions):
            return None
        values = self._sat.model()[1 : self.size + 1]
        return int("".join(["1" if value > 0 else "0" for value in values]) or "0", 2)

    def find(self, *sets: Formula, fixed: Cube = EVERYWHERE) -> int | None:
        literals = cube_literals(fixed, self._args)
        return self._search(sets, lambda assumed: self._solve(assumed + literals))

    def contain(self, sets: Sequence[Formula], point: int) -> list[bool]:
        literals = self._encode(sets)
        self._sat.solve(cube_literals(Cube.of_point(point, self.size), self._args))
        model = self._sat.model()
        return [model[abs(literal) - 1] == literal for literal in literals]

    def first(
        self, *sets: Formula, wanted: int = 0, order: Sequence[int] | None = None
    ) -> int | None:
        return self._search(sets, lambda assumed: self._first(assumed, wanted, order))

    def _first(self, assumed: list[int], wanted: int, order: Sequence[int] | None) -> int | None:
        """Wish for every bit at once; the last wish in an unsatisfiable core is the suspect."""
        literals = cube_literals(Cube.of_point(wanted, self.size), self._args)
        wishes = literals if order is None else [literals[-1 - position] for position in order]
        forced = set(assumed)
        wishes = [-wish if -wish in forced else wish for wish in wishes]
        rank = {abs(wish): index for index, wish in enumerate(wishes)}
        trying = len(wishes)
        while True:
            if self._decide(assumed + wishes[:trying]):
                if trying == len(wishes):
                    return sum(1 << (self.size + 1 - wish) for wish in wishes if wish > 0)
                # The wishes before `trying` can be met together, and with it they cannot.
                wishes[trying] = -wishes[trying]
                trying = len(wishes)
                continue
            ranks = [rank.get(abs(literal), trying) for literal in self._sat.core()]
            trying = max((index for index in ranks if index < trying), default=-1)
            if trying < 0:
                return None

    def nearest(
        self, *sets: Formula, anchor: int, weights: Sequence[int], rng: Random | None = None
    ) -> int | None:
        if any(weight != 1 for weight in weights):
            return super().nearest(*sets, anchor=anchor, weights=weights, rng=rng)

        @cache  # a search that starts again must not draw again
        def tie_break() -> tuple[int, list[int] | None]:
            if rng is None:
                return 0, None
            order = rng.sample(range(self.size), self.size)
            return rng.getrandbits(self.size), order

        def search(assumed: list[int]) -> int | None:
            if not self._decide(assumed):
                return None
            return self._first(assumed + self._fewest_flips(assumed, anchor), *tie_break())

        return self._search(sets, search)

    def _fewest_flips(self, assumed: list[int], anchor: int) -> list[int]:
        """Assumptions that hold at exactly the nearest points.

        Core-guided MaxSAT (OLL): each core costs one flip, and a counter over it allows no more.
        """
        sat = self._sat
        soft: dict[int, list[tuple[list[int], int]]] = {
            literal: [([], 0)]
            for literal in cube_literals(Cube.of_point(anchor, self.size), self._args)
        }
        while not self._decide([*assumed, *soft]):
            core = sorted(literal for literal in sat.core() if literal in soft)
            loosened = [([-literal for literal in core], 0)]
            for literal in core:
                loosened.append(soft[literal].pop())
                if not soft[literal]:
                    del soft[literal]
            for members, bound in loosened:
                if bound + 1 < len(members):
                    soft.setdefault(sat.at_most(bound + 1, members), []).append(
                        (members, bound + 1)
                    )
        return list(soft)

    def grow(self, cube: Cube, avoid: Formula, order: Sequence[int]) -> Cube:
        assumed = self._encode([avoid])
        literals = {abs(x): x for x in cube_literals(cube, self._args)}
        droppable = [self._args[-1 - p] for p in order if cube.mask >> p & 1]
        kept = [literals[variable] for variable in sorted(literals.keys() - set(droppable))]
        # Literals to drop first are assumed last, so that cores tend to leave them out.
        pending = [literals[variable] for variable in reversed(droppable)]
        while pending:
            tried = pending.pop()
            if self._sat.solve(assumed + kept + pending):
                kept.append(tried)
            else:
                core = set(self._sat.core())
                pending = [literal for literal in pending if literal in core]
        mask = sum(1 << (self.size + 1 - abs(literal)) for literal in kept)
        return Cube(mask, cube.value & mask)
