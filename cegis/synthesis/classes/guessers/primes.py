"""The guess that the target has few terms: keep the primes that still stand, and grow more."""

from cegis.logic.points import Cube, lowest_one, ones_of
from cegis.solvers.table import Table


class PrimeCover:
    def __init__(self, *, last_first: bool = False) -> None:
        """A new prime sheds its positive literals first or, if `last_first`, its last inputs."""
        self._last_first = last_first
        self._table = Table(())
        self._terms: list[Cube] = []
        self._covered = 0

    def move_to(self, table: Table) -> None:
        """Keep the primes whose inputs the new table has too."""
        places = {name: 1 << place for place, name in enumerate(reversed(table.inputs))}
        new_bits = [places.get(name, 0) for name in reversed(self._table.inputs)]

        def moved(bits: int) -> int:
            return sum(new_bits[place] for place in ones_of(bits))

        kept = [term for term in self._terms if moved(term.mask).bit_count() == term.width]
        self._terms = [Cube(moved(term.mask), moved(term.value)) for term in kept]
        self._table = table
        self._covered = table.union(self._terms)

    def __call__(self, ones: int, zeros: int) -> int:
        table = self._table
        if wrong := self._covered & zeros:
            if wrong.bit_count() == 1:
                point = lowest_one(wrong)
                self._terms = [term for term in self._terms if not term.holds(point)]
            else:
                self._terms = [term for term in self._terms if not table.cube(term) & wrong]
            self._covered = table.union(self._terms)
        while uncovered := ones ^ (ones & self._covered):
            table.budget.check()
            self._grow(lowest_one(uncovered), zeros)
        return self._covered

    def _grow(self, point: int, zeros: int) -> None:
        order = list(range(self._table.size))
        if not self._last_first:
            order.sort(key=lambda position: (not point >> position & 1, -position))
        bits, mask = 1 << point, 0
        for position in order:
            step = 1 << position
            mirror = bits >> step if point & step else bits << step
            if mirror & zeros:
                mask |= step
            else:
                bits |= mirror
        self._terms.append(Cube(mask, point & mask))
        self._covered |= bits
