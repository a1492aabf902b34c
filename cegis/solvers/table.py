"""The truth-table back end: a set is one big integer, a bit for each point or listed row."""

from collections.abc import Iterable, Sequence
from random import Random
from weakref import WeakKeyDictionary

from cegis.logic import bitsets
from cegis.logic.formula import Formula, walk
from cegis.logic.points import EVERYWHERE, Cube, lowest_one
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.engine import Engine

MAX_TABLE_INPUTS = 24
_CUBE_CACHE_BITS = 1 << 29  # 64 MB
_SET_CACHE_BITS = 1 << 28  # 32 MB, beyond the sets of the first query


class Table(Engine):
    """Holds all 2**n points or, given `rows`, only those: searches see no other point."""

    def __init__(
        self, inputs: Sequence[str], budget: Budget = UNLIMITED, rows: Iterable[int] | None = None
    ) -> None:
        super().__init__(inputs, budget)
        self.rows = None if rows is None else sorted(set(rows))
        if self.rows is None:
            self.length = 1 << self.size
            self.columns = bitsets.cube_columns(self.size)
        else:
            self.length = len(self.rows)
            self.columns = bitsets.row_columns(self.rows, self.size)
        self.full = (1 << self.length) - 1
        self._row_of = {row: index for index, row in enumerate(self.rows or ())}
        self._column_of = dict(zip(self.inputs, self.columns, strict=True))
        self._sets: WeakKeyDictionary[Formula, int] = WeakKeyDictionary()
        self._cubes: dict[Cube, int] = {}
        self._lasting = 0  # sets that the first query left: mostly those of the spec

    def tidy(self) -> None:
        """A history keeps old candidates and regions alive, and their sets must not pile up."""
        self._lasting = self._lasting or len(self._sets)
        if (len(self._sets) - self._lasting) * (self.length + 2000) > _SET_CACHE_BITS:
            sets = list(self._sets.items())  # the next query builds on the newest
            self._sets = WeakKeyDictionary(sets[: self._lasting] + sets[-64:])

    def point(self, index: int) -> int:
        """The point that a bit stands for."""
        return index if self.rows is None else self.rows[index]

    def single(self, point: int) -> int:
        """The set of one point; empty if the table does not list it."""
        index = point if self.rows is None else self._row_of.get(point)
        return 0 if index is None else 1 << index

    def cube(self, cube: Cube) -> int:
        bits = self._cubes.get(cube)
        if bits is None:
            if cube.width == self.size:
                return self.single(cube.value)
            self.budget.check()
            if len(self._cubes) * (self.length + 2000) > _CUBE_CACHE_BITS:
                self._cubes.clear()
            if self.rows is None:
                bits = bitsets.cube_bits(cube, self.size)
            else:
                bits = bitsets.select(cube, self.columns, self.full)
            self._cubes[cube] = bits
        return bits

    def union(self, cubes: Iterable[Cube]) -> int:
        if self.rows is None and self.size > 16:
            return bitsets.cover_bits(list(cubes), self.size)
        bits = 0
        for cube in cubes:
            bits |= self.cube(cube)
        return bits

    def bits(self, *sets: Formula) -> int:
        """The intersection of the sets."""
        known, common = self._sets, self.full
        for count, node in enumerate(walk(sets, known)):
            if not count % 64:
                self.budget.check()
            if node.op == "var":
                known[node] = self._column_of[node.data]
            elif node.op == "cover" and (cubes := self._own_cubes(node)) is not None:
                known[node] = self.union(cubes)
            else:
                known[node] = bitsets.apply(node, [known[arg] for arg in node.args], self.full)
        for formula in sets:
            common &= known[formula]
        return common

    def _own_cubes(self, node: Formula) -> Iterable[Cube] | None:
        """A cover's cubes over this table's inputs, if its arguments allow that."""
        return node.data if node.args == self.variables else None

    def find(self, *sets: Formula, fixed: Cube = EVERYWHERE) -> int | None:
        return self.lowest(bitsets.select(fixed, self.columns, self.bits(*sets)))

    def contain(self, sets: Sequence[Formula], point: int) -> list[bool]:
        single = self.single(point)
        if not single or len(sets) > 8:
            return super().contain(sets, point)
        return [bool(self.bits(formula) & single) for formula in sets]

    def first(
        self, *sets: Formula, wanted: int = 0, order: Sequence[int] | None = None
    ) -> int | None:
        bits = self.bits(*sets)
        if wanted or order is not None:
            for position in reversed(range(self.size)) if order is None else order:
                bit = 1 << position
                bits = bitsets.select(Cube(bit, wanted & bit), self.columns, bits) or bits
        return self.lowest(bits)

    def draw(self, *sets: Formula, rng: Random) -> int | None:
        return self.uniform(self.bits(*sets), rng)

    def nearest(
        self, *sets: Formula, anchor: int, weights: Sequence[int], rng: Random | None = None
    ) -> int | None:
        bits = self.bits(*sets)
        flips = [
            column ^ self.full if anchor >> (self.size - 1 - index) & 1 else column
            for index, column in enumerate(self.columns)
        ]
        for plane in reversed(bitsets.sum_planes(flips, weights)):
            bits = bits ^ (bits & plane) or bits
        return self.lowest(bits) if rng is None else self.uniform(bits, rng)

    def lowest(self, bits: int) -> int | None:
        return self.point(lowest_one(bits)) if bits else None

    def uniform(self, bits: int, rng: Random) -> int | None:
        if not bits:
            return None
        rank, index = rng.randrange(bits.bit_count()), 0
        while bits != 1:
            half = bits.bit_length() // 2
            low = bits & ((1 << half) - 1)
            count = low.bit_count()
            if rank < count:
                bits = low
            else:
                bits, rank, index = bits >> half, rank - count, index + half
        return self.point(index)
