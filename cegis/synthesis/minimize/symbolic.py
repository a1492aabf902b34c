"""A function that is too wide for a table: a cover and a care set, with SAT to ask of them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random

from cegis.logic.bitsets import evaluate, row_columns
from cegis.logic.formula import TRUE, Formula, cover, variables
from cegis.logic.points import Cube
from cegis.logic.shapes import Shapes
from cegis.runtime.budget import Budget
from cegis.solvers.engine import Engine
from cegis.synthesis.minimize.effort import Effort
from cegis.synthesis.minimize.functions import Function, Obstacles

_SOLVER_STEPS = 80  # an easy SAT call, which is mostly overhead


class Symbolic(Function):
    """1 on the terms and 0 elsewhere, as far as `care` reaches."""

    def __init__(
        self,
        inputs: Sequence[str],
        care: Formula,
        terms: Sequence[Cube],
        listed: Sequence[Cube],
        budget: Budget,
    ) -> None:
        """`listed` are cubes that `care` mentions. They only make the work faster."""
        super().__init__(len(inputs), budget)
        self.inputs, self.care, self.terms, self._listed = inputs, care, terms, listed
        self._args = variables(inputs)
        function = cover(self._args, terms)
        self._ones, self._zeros = care & function, care & ~function

    def _new_engine(self) -> Engine:
        from cegis.solvers.sat_engine import SatEngine

        return SatEngine(self.inputs, self.budget)

    @cached_property
    def _zeros_engine(self) -> Engine:
        return self._new_engine()

    @cached_property
    def _ones_engine(self) -> Engine:
        """Kept apart, since the covers that it is asked about pile up in it."""
        return self._new_engine()

    @cached_property
    def sides(self) -> tuple[list[Cube], list[Cube]] | None:
        """The ones and the zeros as cubes, if `care` is a union of cubes that are each pure."""
        listed = None if self.care is TRUE else Shapes(self.inputs).dnf(self.care)
        if listed is None:
            return None
        ones, zeros, terms = list[Cube](), list[Cube](), set(self.terms)
        for cube in listed.terms:
            self.budget.check()
            mask, value = cube
            meeting = (
                [cube] if cube in terms else [t for t in terms if not (t[1] ^ value) & mask & t[0]]
            )
            is_plain = not meeting or any(term.covers(cube) for term in meeting)
            if not is_plain and self._zeros_engine.find(self._zeros, fixed=cube) is not None:
                return None
            (ones if meeting else zeros).append(cube)
        return ones, zeros

    def _as_cubes(self, points: Formula) -> list[Cube] | None:
        """The ones or the zeros as a union of listed cubes, if they are one."""
        if self.sides is not None:
            ones, zeros = self.sides
            return zeros if points is self._zeros else ones
        if not self._listed:
            return None
        engine = self._zeros_engine
        if engine.find(points, ~cover(self._args, self._listed)) is not None:
            return None
        cubes = [cube for cube in self._listed if engine.find(~points, fixed=cube) is None]
        return cubes if engine.find(points, ~cover(self._args, cubes)) is None else None

    @cached_property
    def _obstacles(self) -> Obstacles | None:
        cubes = self._as_cubes(self._zeros)
        if cubes is None:
            return None
        everyone = (1 << len(cubes)) - 1
        plain = row_columns([value for _, value in cubes], self.size)[::-1]
        negated = row_columns([mask ^ value for mask, value in cubes], self.size)[::-1]
        sides = [(everyone ^ a, everyone ^ b) for a, b in zip(plain, negated, strict=True)]
        return Obstacles(everyone, sides)

    @property
    def steps(self) -> int:
        return self.size // 4 + (2 if self._obstacles else _SOLVER_STEPS)

    def blocks(self, most: int) -> Sequence[Cube] | None:
        cubes = self._as_cubes(self._ones) if self._obstacles else None
        return cubes if cubes is not None and len(cubes) <= most else None

    def admits(self, cube: Cube) -> bool:
        if self._obstacles:
            return self._obstacles.admits(cube)
        return self._zeros_engine.find(self._zeros, fixed=cube) is None

    def grow(self, cube: Cube, order: Sequence[int]) -> Cube:
        if self._obstacles:
            return self._obstacles.grow(cube, order)
        return self._zeros_engine.grow(cube, self._zeros, order)

    def missed(self, terms: Sequence[Cube], rng: Random) -> int | None:
        self._ones_engine.tidy()
        return self._ones_engine.scatter(self._ones, ~cover(self._args, terms), rng=rng)

    def spilled(self, term: Cube, rng: Random) -> int | None:
        self._ones_engine.tidy()
        return self._ones_engine.scatter(self._zeros, cover(self._args, [term]), rng=rng)

    def irredundant(self, terms: Sequence[Cube]) -> dict[Cube, int]:
        engine, kept = self._ones_engine, dict.fromkeys(terms, 0)
        for term in list(kept):
            del kept[term]
            mask, value = term
            touching = [other for other in kept if not (other[1] ^ value) & mask & other[0]]
            alone = engine.find(self._ones, ~cover(self._args, touching), fixed=term)
            if alone is not None:
                kept[term] = alone
            engine.tidy()
        return kept

    def sensitive(self, point: int) -> int:
        every = (1 << self.size) - 1  # bit i of a column: its value once input i is flipped
        columns = {
            name: every * (point >> position & 1) ^ 1 << position
            for position, name in enumerate(reversed(self.inputs))
        }
        return evaluate([self._zeros], columns, every)[0]

    def remote_one(self, term: Cube, terms: Iterable[Cube]) -> int | None:
        """Espresso's test for an essential prime: its consensus terms leave part of it out."""
        near = [
            Cube(mask & ~term.mask, value & ~term.mask)
            for mask, value in terms
            if ((value ^ term.value) & mask & term.mask).bit_count() < 2 and (mask, value) != term
        ]
        self._ones_engine.tidy()
        return self._ones_engine.find(self._ones, ~cover(self._args, near), fixed=term)

    def free_cubes(self, effort: Effort) -> list[Cube]:
        """The don't-cares as cubes."""
        cubes: list[Cube] = []
        if self.care is TRUE:
            return cubes
        engine, free, order = self._new_engine(), ~self.care, range(self.size)
        while (point := engine.find(free, ~cover(self._args, cubes))) is not None:
            effort.spend(100 * self.size + 20 * len(cubes))
            cubes.append(engine.grow(Cube.of_point(point, self.size), self.care, order))
            engine.tidy()
        return cubes
