"""The rows of a prime implicant chart, as bit sets of primes.

A row is the set of primes that hold some one. A row that includes another asks for nothing
more, so whole cubes of points are skipped and wide functions are never enumerated.
"""

from collections.abc import Iterator, Sequence

from cegis.logic.points import Cube, ones_of
from cegis.solvers.sample import Sample
from cegis.synthesis.minimize.effort import Effort
from cegis.synthesis.minimize.primes import holders, pack

_FEW_ONES = 512  # up to here, a row for each one is quicker than splitting the table


class _Seen:
    """The rows found so far, as bit sets."""

    def __init__(self) -> None:
        self.settled = 0  # columns that are a row by themselves
        self._by_last: dict[int, list[int]] = {}
        self._lasts = 0

    def add(self, row: int) -> None:
        last = row.bit_length() - 1
        if row == 1 << last:
            self.settled |= row
        else:
            self._by_last.setdefault(last, []).append(row)
            self._lasts |= 1 << last

    def has_subset(self, columns: int, effort: Effort) -> bool:
        if columns & self.settled:
            return True
        lasts = columns & self._lasts
        while lasts:
            last = lasts.bit_length() - 1
            lasts ^= 1 << last
            rows = self._by_last[last]
            effort.spend(1 + len(rows) * (1 + (last >> 11)) // 8)
            for row in rows:
                if row & columns == row:
                    return True
        return False


def table_rows(sample: Sample, primes: Sequence[int], effort: Effort) -> Iterator[int]:
    size, everyone = sample.table.size, (1 << len(primes)) - 1
    having = holders(primes, 2 * size)
    # By bit position and value: the primes that allow it.
    allowing = [(everyone ^ having[p], everyone ^ having[p + size]) for p in range(size)]
    step = 1 + (len(primes) >> 13)
    count = sample.ones.bit_count()
    if sample.table.rows is not None or count <= max(_FEW_ONES, sample.table.length // 16):
        for point in sample.points(sample.ones):
            effort.spend(size * step // 4)
            row = everyone
            for position, sides in enumerate(allowing):
                row &= sides[point >> position & 1]
            yield row
        return
    decided = [everyone]  # by inputs left to split on: the primes that have none of them
    for low, high in allowing:
        decided.append(decided[-1] & low & high)
    seen, stack = _Seen(), [(size, everyone, sample.ones)]
    while stack:
        inputs, meeting, ones = stack.pop()
        effort.spend(3 * step)
        holding = meeting & decided[inputs]
        if not ones or seen.has_subset(holding, effort):
            continue
        if holding == meeting:
            seen.add(holding)
            yield holding
            continue
        inputs -= 1
        low, high = meeting & allowing[inputs][0], meeting & allowing[inputs][1]
        low_ones, high_ones = ones & (1 << (1 << inputs)) - 1, ones >> (1 << inputs)
        if low.bit_count() > high.bit_count():
            low, high, low_ones, high_ones = high, low, high_ones, low_ones
        if low == high:
            low_ones, high_ones = low_ones | high_ones, 0
        elif high == meeting:  # a point here has all the primes of its twin in the other half
            high_ones &= ~low_ones
        stack += (inputs, high, high_ones), (inputs, low, low_ones)


def cube_rows(
    terms: Sequence[Cube], free: Sequence[Cube], primes: Sequence[int], size: int, effort: Effort
) -> Iterator[int]:
    """Split each term until every prime either holds a part or misses it."""
    columns = [*primes, *(pack(cube, size) for cube in free)]
    having, everyone = holders(columns, 2 * size), (1 << len(columns)) - 1
    sides = list(zip(having[:size], having[size:], strict=True))
    seen, step = _Seen(), 1 + (len(columns) >> 12)
    seen.settled = everyone >> len(primes) << len(primes)  # don't-cares need no cover
    # One dive into each term first: it finds most essential primes, which cut the rest short.
    for diving in (True, False):
        for mask, value in terms:
            meeting = everyone
            for position in ones_of(mask):
                meeting &= ~sides[position][value >> position & 1]
            stack = [(meeting, [sides[p] for p in range(size) if not mask >> p & 1])]
            effort.spend(size * step // 2)
            while stack:
                meeting, inputs = stack.pop()
                effort.spend(2 + len(inputs) * step)
                partial, avoidable, binate = 0, 0, []
                for plain, negated in inputs:
                    plain, negated = plain & meeting, negated & meeting
                    if plain and negated:
                        binate.append((plain, negated))
                        partial |= plain | negated
                    else:
                        avoidable |= plain | negated
                holding = meeting & ~(partial | avoidable)
                if seen.has_subset(holding, effort):
                    continue
                if not binate:
                    seen.add(holding)
                    yield holding
                elif avoidable:  # the points that miss these primes have the smaller rows
                    stack.append((meeting ^ avoidable, binate))
                else:
                    focus = meeting & seen.settled or meeting
                    counts = [((plain | negated) & focus).bit_count() for plain, negated in binate]
                    split = binate.pop(counts.index(max(counts)))
                    parts = sorted(split, key=lambda gone: (gone & focus).bit_count())
                    followed = parts[1:] if diving else parts
                    stack += [(meeting ^ gone, binate) for gone in followed]
