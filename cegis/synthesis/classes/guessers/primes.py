"""The guess that the target has few terms: keep the primes that still stand, and grow more."""

from cegis.logic.points import Cube, lowest_one, ones_of
from cegis.solvers.table import Table


class PrimeCover:
    def __init__(self) -> None:
        self._table = Table(())
        self._terms: list[Cube] = []
        self._covered = 0

    def move_to(self, table: Table) -> None:
        """Keep the primes whose inputs the new table has too."""
        places = {name: 1 << place for place, name in enumerate(reversed(table.inputs))}
        bits = [places.get(name, 0) for name in reversed(self._table.inputs)]
        moved = (Cube(*(sum(bits[p] for p in ones_of(x)) for x in term)) for term in self._terms)
        self._terms = [
            new for new, old in zip(moved, self._terms, strict=True) if new.width == old.width
        ]
        self._table, self._covered = table, table.union(self._terms)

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
        """A new prime sheds its positive literals first."""
        positions = range(self._table.size)
        order = sorted(positions, key=lambda position: (not point >> position & 1, -position))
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
