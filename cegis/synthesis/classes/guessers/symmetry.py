"""The guess that inputs which have been interchangeable so far will stay so."""

from typing import NamedTuple

from cegis.solvers.table import Table


class _Swap(NamedTuple):
    """Exchanging two inputs moves the points of `source` up by `shift`, and those back."""

    high: int
    low: int
    source: int
    shift: int


class Symmetry:
    def __init__(self, table: Table, refuted: set[tuple[str, str]]) -> None:
        """`refuted` holds the pairs of inputs known not to be interchangeable, and is added to."""
        self._budget, columns = table.budget, table.columns[::-1]
        self._names, self._refuted = table.inputs[::-1], refuted
        self._swaps = [
            _Swap(
                high, low, columns[low] ^ (columns[low] & columns[high]), (1 << high) - (1 << low)
            )
            for high in range(table.size)
            for low in range(high)
            if (self._names[high], self._names[low]) not in refuted
        ]

    def extend(self, ones: int, zeros: int) -> tuple[int, int]:
        """The known points, with their images under the swaps that the evidence supports."""
        return self._close(ones, zeros, self._believed(ones, zeros))

    def _believed(self, ones: int, zeros: int) -> list[_Swap]:
        """Unrefuted swaps that both a one and a zero confirm, best confirmed first."""
        evidence = []
        for swap in self._swaps:
            moved_ones, moved_zeros = ((bits & swap.source) << swap.shift for bits in (ones, zeros))
            if moved_ones & zeros or moved_zeros & ones:
                self._refuted.add((self._names[swap.high], self._names[swap.low]))
            else:
                count = min((moved_ones & ones).bit_count(), (moved_zeros & zeros).bit_count())
                evidence.append((count, swap))
        self._swaps = [swap for _, swap in evidence]
        believed = [swap for count, swap in sorted(evidence, key=lambda e: -e[0]) if count]
        # An input about which nothing is known yet probably joins those that are symmetric.
        symmetric = {position for swap in believed for position in (swap.high, swap.low)}
        return believed + [
            swap for swap in self._swaps if swap.low in symmetric and swap.high not in symmetric
        ]

    def _close(self, ones: int, zeros: int, swaps: list[_Swap]) -> tuple[int, int]:
        while True:
            self._budget.check()
            before = ones, zeros
            for _, _, source, shift in swaps:
                new_ones = (ones & source) << shift | ones >> shift & source
                new_zeros = (zeros & source) << shift | zeros >> shift & source
                if not (new_ones & zeros or new_zeros & ones):
                    ones, zeros = ones | new_ones, zeros | new_zeros
            if (ones, zeros) == before:
                return before
