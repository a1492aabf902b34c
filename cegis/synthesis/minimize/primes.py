"""List all prime implicants of a truth table, or of listed ones and zeros; or raise `TooLarge`.

A term is packed into one integer: its plain literals, above them its negated ones, and above
those a bit for each output. One term then absorbs another when its bits are a subset.
"""

from collections.abc import Callable, Iterator, Sequence

from cegis.logic.bitsets import row_columns
from cegis.logic.points import Cube, lowest_one, ones_of
from cegis.solvers.sample import Sample
from cegis.synthesis.minimize.effort import Effort, TooLarge

MAX_PRIMES = 400_000  # the chart of more would pass 2 GB
_MAX_CANDIDATE_BITS = 150_000_000  # transposing takes a few bytes for each
_MAX_MEMO_WORDS = 3_000_000  # keeps a memo to some 100 MB
_SPARSE = 30  # setting one bit costs as much as transposing this many


def pack(cube: Cube, size: int) -> int:
    return cube.value | (cube.mask ^ cube.value) << size


def unpack(term: int, size: int) -> Cube:
    every = (1 << size) - 1
    return Cube((term | term >> size) & every, term & every)


def holders(terms: Sequence[int], bits: int) -> tuple[int, ...]:
    """For each bit position, the set of the terms that have it."""
    if len(terms) * bits > _MAX_CANDIDATE_BITS:
        raise TooLarge
    if sum(map(int.bit_count, terms)) * _SPARSE > len(terms) * bits:
        return row_columns(terms, bits)[::-1]
    having = [0] * bits
    for index, term in enumerate(terms):
        bit = 1 << index
        while term:
            term ^= 1 << (position := term.bit_length() - 1)
            having[position] |= bit
    return tuple(having)


def table_primes(samples: Sequence[Sample], width: int, effort: Effort) -> Sequence[int]:
    """The multi-output primes of full truth tables that cover a one, with their outputs.

    A prime either ignores the first input, and is a prime of what both halves of the table
    allow, or else is a prime of just one half.
    """
    size, outputs = samples[0].table.size, len(samples)
    memo: dict[tuple[int, int, int, int], tuple[int, ...]] = {}
    stored = 0

    def primes(allowed: int, ones: int, inputs: int, room: int) -> tuple[int, ...]:
        nonlocal stored
        if not allowed & ones or room < 0:
            return ()
        if not inputs:
            return (allowed << 2 * size,)
        key = allowed, ones & allowed, inputs, min(room, inputs)
        found = memo.get(key)
        if found is None:
            inputs -= 1
            half = outputs << inputs
            lower = (1 << half) - 1
            low, high = allowed & lower, allowed >> half
            low_ones, high_ones = ones & lower, ones >> half
            both = low & high
            found = primes(both, low_ones | high_ones, inputs, room)
            if low != high:
                shared, plain, negated = set(found), 1 << inputs, 1 << inputs + size
                if low != both:
                    own = primes(low, low_ones, inputs, room - 1)
                    found += tuple([term | negated for term in own if term not in shared])
                if high != both:
                    own = primes(high, high_ones, inputs, room - 1)
                    found += tuple([term | plain for term in own if term not in shared])
            if len(found) > MAX_PRIMES:
                raise TooLarge
            effort.spend(7 + len(found) // 4 + (half >> 11))
            stored += 8 + len(found) + (half >> 6)
            if stored > _MAX_MEMO_WORDS:
                memo.clear()
                stored = 0
            memo[key] = found
        return found

    effort.spend(outputs << size >> 6)
    allowed = _interleave([sample.table.full ^ sample.zeros for sample in samples], size)
    try:
        return primes(allowed, _interleave([sample.ones for sample in samples], size), size, width)
    finally:
        memo.clear()  # the closure is a cycle, which would keep it for a while


def _interleave(tables: Sequence[int], size: int) -> int:
    """One table, in which every point has a bit for each of the given ones."""
    if len(tables) << size > _MAX_CANDIDATE_BITS:
        raise TooLarge
    digits = bytearray(len(tables) << size)
    for index, table in enumerate(reversed(tables)):
        digits[index :: len(tables)] = format(table, f"0{1 << size}b").encode()
    return int(digits, 2)


def sample_primes(sample: Sample, width: int, effort: Effort) -> Iterator[int]:
    """The primes that cover a one of a table."""
    table, size = sample.table, sample.table.size
    plain, every = table.columns[::-1], (1 << size) - 1

    def shutting_out(index: int) -> int:
        return (point := table.point(index)) ^ every | point << size

    agreeing = [*plain, *(table.full ^ column for column in plain)]
    return _hitting_sets(agreeing, shutting_out, sample.ones, sample.zeros, width, effort)


def listed_primes(
    ones: Sequence[Cube], zeros: Sequence[Cube], size: int, width: int, effort: Effort
) -> Iterator[int]:
    """The primes that meet a cube of ones, where all that is not listed is a don't-care."""
    opposed = [pack(Cube(mask, mask ^ value), size) for mask, value in (*zeros, *ones)]
    everyone, of_zeros = (1 << len(opposed)) - 1, (1 << len(zeros)) - 1
    agreeing = [everyone ^ clashing for clashing in holders(opposed, 2 * size)]
    return _hitting_sets(
        agreeing, opposed.__getitem__, everyone ^ of_zeros, of_zeros, width, effort
    )


def _hitting_sets(
    agreeing: Sequence[int],
    shutting_out: Callable[[int], int],
    ones: int,
    zeros: int,
    width: int,
    effort: Effort,
) -> Iterator[int]:
    """Minimal sets of literals that shut out every zero and leave a one (Murakami and Uno's MMCS).

    `agreeing` gives the rows that a literal leaves in, and `shutting_out` the literals that do not
    leave a row in. Branch on those of one remaining zero. A branch ends when an earlier literal no
    longer has a zero to itself.
    """
    size, step = len(agreeing) // 2, 1 + ((ones | zeros).bit_length() >> 12)
    stack: list[tuple[int, int, int, int, list[int]]] = []
    if ones:
        stack.append((0, (1 << 2 * size) - 1, ones, zeros, []))
    while stack:
        term, open_literals, ones, zeros, private = stack.pop()
        if not zeros:
            yield term
            continue
        if len(private) >= width:
            continue
        open_literals &= ~(term << size | term >> size)  # the opposites of its own
        choices = min(
            open_literals & shutting_out(lowest_one(zeros)),
            open_literals & shutting_out(zeros.bit_length() - 1),
            key=int.bit_count,
        )
        effort.spend(3 + choices.bit_count() * step)
        is_last = len(private) + 1 == width
        for literal in ones_of(choices):
            open_literals ^= 1 << literal
            column = agreeing[literal]
            inside, left = ones & column, zeros & column
            if inside and not (is_last and left):
                still = [own & column for own in private]
                if all(still):
                    still.append(zeros ^ left)
                    stack.append((term | 1 << literal, open_literals, inside, left, still))
