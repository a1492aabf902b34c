"""The guess that the target has a small decision diagram: its truth table repeats itself."""

from cegis.solvers.table import Table

_RECALL = 64  # earlier blocks of one size that are tried


def repeat_blocks(table: Table, ones: int, zeros: int) -> int:
    """Fill each half, quarter, ... of the table with a copy of an earlier one that fits.

    A copy may be inverted, which is how parities and adders repeat.
    """
    return _Filler(table).fill(table.size, ones, zeros)


class _Filler:
    def __init__(self, table: Table) -> None:
        self._budget = table.budget
        self._full = [(1 << (1 << level)) - 1 for level in range(table.size + 1)]
        self._seen: list[dict[int, None]] = [{} for _ in self._full]  # most recently used last

    def fill(self, level: int, ones: int, zeros: int) -> int:
        if not ones or not zeros:
            return self._full[level] if ones else 0
        if level > 8:
            self._budget.check()
        block = self._guess(level, ones, zeros)
        earlier = self._seen[level]
        earlier.pop(block, None)
        earlier[block] = None
        if len(earlier) > _RECALL:
            del earlier[next(iter(earlier))]
        return block

    def _guess(self, level: int, ones: int, zeros: int) -> int:
        half, low, fill = 1 << (level - 1), self._full[level - 1], self.fill
        ones_0, ones_1 = ones & low, ones >> half
        zeros_0, zeros_1 = zeros & low, zeros >> half
        if not (ones_0 & zeros_1 or ones_1 & zeros_0):  # the halves may be equal
            both = fill(level - 1, ones_0 | ones_1, zeros_0 | zeros_1)
            return both | both << half
        for block in reversed(self._seen[level]):
            if block & ones == ones and not block & zeros:
                return block
        for block in reversed(self._seen[level]):
            if block & zeros == zeros and not block & ones:
                return block ^ self._full[level]
        if not (ones_0 & ones_1 or zeros_0 & zeros_1):  # the halves may be opposite
            first = fill(level - 1, ones_0 | zeros_1, zeros_0 | ones_1)
            return first | (first ^ low) << half
        return fill(level - 1, ones_0, zeros_0) | fill(level - 1, ones_1, zeros_1) << half
