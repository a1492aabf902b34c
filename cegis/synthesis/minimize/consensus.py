"""List all primes of a function that is given as cubes, and those that several outputs share.

Both multiply two sets of terms and keep the products that no other absorbs, so neither looks at
points. The lists are complete, or else `TooLarge` is raised. Terms are packed as in `primes`.
"""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from operator import or_

from cegis.logic.points import Cube, ones_of
from cegis.synthesis.minimize.effort import Effort, TooLarge
from cegis.synthesis.minimize.primes import MAX_PRIMES, holders, pack

_LOCAL_ROUNDS = 4  # short products that absorb others; each costs a pass over the rest
_CANDIDATES = 100_000  # products gathered before absorbing


def consensus_primes(cubes: Iterable[Cube], size: int, effort: Effort) -> list[int]:
    """The primes of an OR of cubes, by Tison's method: all consensus terms, input by input.

    Any order of inputs gives the same primes. The one with the fewest pairs goes first.
    """
    terms = _absorb({pack(cube, size) for cube in cubes}, 2 * size, effort)
    inputs, counted = list(range(size)), 0
    while inputs:
        if 8 * abs(len(terms) - counted) > counted:  # the counts are only a guide, and dear
            counts = [having.bit_count() for having in holders(terms, 2 * size)]
            counted = len(terms)
            inputs.sort(key=lambda position: -counts[position] * counts[position + size])
        position = inputs.pop()
        plain, negated = 1 << position, 1 << position + size
        effort.spend(len(terms) // 8)
        left = [term ^ plain for term in terms if term & plain]
        right = [term ^ negated for term in terms if term & negated]
        if not left or not right:
            continue
        left, right = sorted((left, right), key=len)
        inside, joined = _products(left, right, size, effort)
        if inside or joined:
            terms = _absorb(joined.union(inside, terms), 2 * size, effort)
        if len(terms) > MAX_PRIMES:
            raise TooLarge
    return terms


def share(
    terms: Sequence[int],
    own: Sequence[int],
    output: int,
    size: int,
    effort: Effort,
    ones: Sequence[Cube] | None = None,
) -> list[int]:
    """The multi-output primes so far, times the primes of one more output. Start from [0].

    Here an output's bit says that the term does not serve it, so that subsets still absorb.
    Given the output's `ones`, products that meet none of them are left out.
    """
    inside, joined = _products(terms, own, size, effort, ones)
    unserved = 1 << 2 * size + output
    others = [term | unserved for term in terms if term not in inside]
    return others + _absorb(joined | inside, 2 * size + output, effort)


def _products(
    left: Sequence[int],
    right: Sequence[int],
    size: int,
    effort: Effort,
    ones: Sequence[Cube] | None = None,
) -> tuple[set[int], set[int]]:
    """The left terms that lie in a right one, and the products that the others have."""
    right = sorted(right, key=int.bit_count, reverse=True)
    having = holders([*right, *(pack(cube, size) for cube in ones or ())], 2 * size)
    clashing = having[size:] + having[:size]
    everyone, literals = (1 << len(right)) - 1, (1 << 2 * size) - 1

    def clashing_with(term: int) -> int:
        found = 0
        while term:
            term ^= 1 << (literal := term.bit_length() - 1)
            found |= clashing[literal]
        return found

    # Three cubes share a point if each two of them do.
    at_one = [everyone & ~clashing_with(pack(cube, size)) for cube in ones or ()]

    @cache
    def near(missed_ones: int) -> int:
        met = ones_of(missed_ones ^ (1 << len(at_one)) - 1)
        return everyone if ones is None else reduce(or_, map(at_one.__getitem__, met), 0)

    inside: set[int] = set()
    joined: set[int] = set()
    most, step = _CANDIDATES, 2 + (len(right) >> 11)
    for term in left:
        clash = clashing_with(term & literals)
        # Short partners go first, and each rules out all that would add the same literals and more.
        partners, products, lacking = near(clash >> len(right)) & ~clash, [], ~term
        while partners:
            added = right[partners.bit_length() - 1] & lacking
            if not added:
                inside.add(term)
                break
            products.append(term | added)
            absorbed = partners
            while added:
                added ^= 1 << (literal := added.bit_length() - 1)
                absorbed &= having[literal]
            partners ^= absorbed
        else:
            joined.update(_thinned(products))
        effort.spend(3 + step * len(products))
        if len(joined) > most:
            joined = set(_absorb(joined, max(joined).bit_length(), effort))
            most = max(most, 2 * len(joined))
            if len(joined) > MAX_PRIMES:
                raise TooLarge
    return inside, joined


def _thinned(terms: list[int]) -> list[int]:
    """Without those that the few shortest absorb, which is far cheaper to see here than later."""
    if len(terms) <= _LOCAL_ROUNDS:
        return terms
    kept, rest = list[int](), sorted(terms, key=int.bit_count)
    while rest and len(kept) < _LOCAL_ROUNDS:
        kept.append(short := rest[0])
        rest = [term for term in rest if term & short != short]
    return kept + rest


def _absorb(terms: set[int], bits: int, effort: Effort) -> list[int]:
    """The terms of which no other is a subset."""
    effort.spend(len(terms) * (1 + bits // 64))
    ordered = sorted(terms, key=int.bit_count, reverse=True)
    having = holders(ordered, bits)
    kept, alive = [], (1 << len(ordered)) - 1
    while alive:
        index = alive.bit_length() - 1
        kept.append(ordered[index])
        supersets = alive = alive ^ 1 << index
        rest = ordered[index]
        while rest and supersets:
            rest ^= 1 << (literal := rest.bit_length() - 1)
            supersets &= having[literal]
        alive ^= supersets
        effort.spend(4 + (index >> 11))
    return kept
