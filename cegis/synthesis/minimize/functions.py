"""What minimisers ask of a function with don't-cares, and the answers of a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random

from cegis.logic.bitsets import row_columns
from cegis.logic.points import Cube, lowest_one, ones_of
from cegis.runtime.budget import Budget
from cegis.solvers.sample import Sample


class Obstacles:
    """Zeros, or cubes of them, as bit sets: all, and those that each literal leaves in."""

    def __init__(self, everyone: int, sides: Sequence[tuple[int, int]]) -> None:
        self._everyone, self._sides = everyone, sides  # sides[bit position][value]

    def admits(self, cube: Cube) -> bool:
        inside, sides, (mask, value) = self._everyone, self._sides, cube
        while mask and inside:
            position = mask.bit_length() - 1
            mask ^= 1 << position
            inside &= sides[position][value >> position & 1]
        return not inside

    def grow(self, cube: Cube, order: Sequence[int]) -> Cube:
        inside, sides, (mask, value) = self._everyone, self._sides, cube
        later = [inside]  # those that the literals still to be tried leave in
        for position in reversed(order):
            later.append(later[-1] & sides[position][value >> position & 1])
        later.pop()
        for position in order:
            if inside & later.pop():
                inside &= sides[position][value >> position & 1]
            else:
                mask ^= 1 << position
        return Cube(mask, value & mask)


class Function(ABC):
    def __init__(self, size: int, budget: Budget) -> None:
        self.size, self.budget = size, budget

    @property
    @abstractmethod
    def steps(self) -> int:
        """About what `admits` costs, as `Effort` counts."""

    @abstractmethod
    def blocks(self, most: int) -> Sequence[Cube] | None:
        """The ones, if they are at hand as no more than that many points or cubes."""

    @abstractmethod
    def admits(self, cube: Cube) -> bool:
        """Whether the cube holds no zero."""

    @abstractmethod
    def grow(self, cube: Cube, order: Sequence[int]) -> Cube:
        """Drop an admitted cube's literals where possible. `order` lists all its bit positions."""

    @abstractmethod
    def missed(self, terms: Sequence[Cube], rng: Random) -> int | None:
        """A one that the terms leave out."""

    @abstractmethod
    def spilled(self, term: Cube, rng: Random) -> int | None:
        """A zero in the term."""

    @abstractmethod
    def irredundant(self, terms: Sequence[Cube]) -> dict[Cube, int]:
        """Drop needless terms, earliest first. Each that stays gets a one that it alone covers."""

    def sensitive(self, point: int) -> int:
        """The mask of the inputs that turn this one into a zero. Each term around it has them."""
        flips = (1 << position for position in range(self.size))
        return sum(bit for bit in flips if not self.admits(Cube.of_point(point ^ bit, self.size)))

    def remote_one(self, term: Cube, terms: Iterable[Cube]) -> int | None:
        """A one of the term that is not even next to another of the terms, if one is at hand."""
        return None

    def tidy_cover(self, terms: Sequence[Cube]) -> dict[Cube, int]:
        """`irredundant`, after making every term prime."""
        primes: dict[Cube, None] = {}
        for term in terms:
            self.budget.check()
            primes[self.grow(term, list(ones_of(term.mask)))] = None
        return self.irredundant(sorted(primes, key=lambda prime: -prime.width))


class Explicit(Function):
    def __init__(self, sample: Sample, budget: Budget) -> None:
        super().__init__(sample.table.size, budget)
        self.sample, self.table = sample, sample.table

    @cached_property
    def _zeros(self) -> Obstacles:
        zeros, columns = self.sample.zeros, self.table.columns
        if zeros.bit_count() * 8 < self.table.length:
            points = self.sample.points(zeros)
            zeros, columns = (1 << len(points)) - 1, row_columns(points, self.size)
        return Obstacles(zeros, [(zeros & ~column, zeros & column) for column in columns[::-1]])

    @cached_property
    def steps(self) -> int:
        length = min(self.table.length, 8 * self.sample.zeros.bit_count())
        return 2 + self.size // 4 + (length >> 12)

    def blocks(self, most: int) -> Sequence[Cube] | None:
        if self.sample.ones.bit_count() > most:
            return None
        return [Cube.of_point(point, self.size) for point in self.sample.points(self.sample.ones)]

    def admits(self, cube: Cube) -> bool:
        return self._zeros.admits(cube)

    def grow(self, cube: Cube, order: Sequence[int]) -> Cube:
        return self._zeros.grow(cube, order)

    def missed(self, terms: Sequence[Cube], rng: Random) -> int | None:
        return self._draw(self.sample.ones & ~self.table.union(terms), rng)

    def spilled(self, term: Cube, rng: Random) -> int | None:
        return self._draw(self.sample.zeros & self.table.cube(term), rng)

    def _draw(self, bits: int, rng: Random) -> int | None:
        if not bits:
            return None
        start = rng.randrange(bits.bit_length())
        return self.table.point(start + lowest_one(bits >> start))

    def irredundant(self, terms: Sequence[Cube]) -> dict[Cube, int]:
        ones = self.sample.ones
        planes = [0] * len(terms).bit_length()  # how often each one is covered, in binary
        for term in terms:
            self.budget.check()
            carry, digit = ones & self.table.cube(term), 0
            while carry:
                planes[digit], carry = planes[digit] ^ carry, planes[digit] & carry
                digit += 1
        kept = {}
        for term in terms:
            self.budget.check()
            alone = borrow = ones & self.table.cube(term)
            for plane in planes[1:]:
                alone ^= alone & plane
            if alone:
                kept[term] = self.table.point(lowest_one(alone))
                continue
            for digit, plane in enumerate(planes):
                planes[digit], borrow = plane ^ borrow, borrow & ~plane
        return kept
