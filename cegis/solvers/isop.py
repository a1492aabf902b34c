"""Turn a truth table into an irredundant cover of primes (the Minato-Morreale method).

>>> Isop(Table(("a", "b"))).cover(0b1110, 0b1110, 10)
[Cube(mask=1, value=1), Cube(mask=2, value=2)]
"""

from cegis.logic.points import EVERYWHERE, Cube
from cegis.solvers.table import Table

_MAX_REMEMBERED = 400_000  # terms, over all remembered parts: some tens of megabytes


class _TooLarge(Exception):
    pass


class Isop:
    """Remembers the parts it has covered, since one guess differs little from the next."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._full = [(1 << (1 << level)) - 1 for level in range(table.size + 1)]
        self._memory: dict[tuple[int, int, int], tuple[list[Cube], int]] = {}
        self._remembered = 0

    def cover(self, lower: int, upper: int, most: int) -> list[Cube] | None:
        """Terms that cover `lower` and stay inside `upper`; None if more than `most` come out."""
        if self._remembered > _MAX_REMEMBERED:
            self._memory, self._remembered = {}, 0
        try:
            return list(self._cover(self._table.size, lower, upper, most)[0])
        except _TooLarge:
            return None

    def _cover(self, level: int, lower: int, upper: int, most: int) -> tuple[list[Cube], int]:
        if not lower:
            return [], 0
        if upper == self._full[level]:
            return [EVERYWHERE], upper
        key = level, lower, upper
        if key not in self._memory:
            self._table.budget.check()
            half, low = 1 << (level - 1), self._full[level - 1]
            lower_0 = lower & low
            lower_1 = lower >> half
            upper_0 = upper & low
            upper_1 = upper >> half
            terms_0, done_0 = self._cover(level - 1, lower_0 & (low ^ upper_1), upper_0, most)
            terms_1, done_1 = self._cover(level - 1, lower_1 & (low ^ upper_0), upper_1, most)
            rest = lower_0 & (low ^ done_0) | lower_1 & (low ^ done_1)
            terms, done = self._cover(level - 1, rest, upper_0 & upper_1, most)
            if len(terms_0) + len(terms_1) + len(terms) > most:
                raise _TooLarge
            terms = terms + [Cube(mask | half, value) for mask, value in terms_0]
            terms += [Cube(mask | half, value | half) for mask, value in terms_1]
            self._memory[key] = terms, done | done_0 | (done | done_1) << half
            self._remembered += len(terms) + (half >> 8)
        return self._memory[key]
