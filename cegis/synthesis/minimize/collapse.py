"""Turn any formula into a cover of primes, or tell early that every cover is too large.

A function of few inputs goes through its truth table (Minato and Morreale); a wider one gets a
prime around each 1 that a SAT solver still finds. The cover is right, but need not be smallest.
"""

from collections.abc import Sequence
from random import Random

from cegis.logic.bitsets import evaluate, sum_planes
from cegis.logic.formula import Formula, cover, support
from cegis.logic.points import Cube
from cegis.runtime.budget import Budget
from cegis.solvers.isop import Isop
from cegis.solvers.subcube import Subcube
from cegis.synthesis.minimize.effort import TooLarge

MAX_TERMS = 200_000  # more take minutes to check, and megabytes to print
_TABLE_INPUTS = 20  # a table then takes 128 kB for each node of the formula
_PATIENT_LITERALS = 150_000  # tried by SAT, which takes some seconds
_POINTS = 512  # for the estimate; each costs a bit for each input in one pass over the formula
_MAX_FLIPPED = 256  # inputs; leaving some out only lowers the estimate
_WITNESSES = 32  # points that an estimate rests on, so that it is hardly ever twice too high


def collapse(
    inputs: Sequence[str], ones: Formula, zeros: Formula, budget: Budget, *, thorough: bool
) -> list[Cube]:
    """Raises `TooLarge` past `MAX_TERMS` or, unless `thorough`, when SAT has tried for long."""
    used = support(ones, zeros)
    positions = [place for place, name in enumerate(reversed(inputs)) if name in used]
    mask = sum(1 << position for position in positions)
    if len(used) <= _TABLE_INPUTS:
        table = Subcube(inputs, mask, 0, budget)
        found = Isop(table).cover(table.bits(ones), table.bits(~zeros), MAX_TERMS)
        if found is None:
            raise TooLarge
        return list(map(table.lift, found))
    from cegis.solvers.sat_engine import SatEngine

    finder, grower = SatEngine(inputs, budget), SatEngine(inputs, budget)
    terms: list[Cube] = []
    while (point := finder.find(ones, ~cover(finder.variables, terms))) is not None:
        if len(terms) >= (MAX_TERMS if thorough else _PATIENT_LITERALS // len(used)):
            raise TooLarge
        terms.append(grower.grow(Cube(mask, point & mask), zeros, positions))
        finder.tidy()
    return terms


def terms_needed(ones: Formula, zeros: Formula) -> int:
    """An estimate from below, on random points, of the terms in any cover. It is no proof.

    Where flipping any of s inputs turns a 1 into a 0, a term that holds the 1 has s literals,
    and so at most a share 2**-s of all points. A share p of such 1s takes p * 2**s terms.
    """
    names, rng, block = sorted(support(ones, zeros)), Random(0), (1 << _POINTS) - 1
    # One evaluation serves all: the first block holds the points, and each other flips one input.
    shifts = {name: (at + 1) * _POINTS for at, name in enumerate(names[:_MAX_FLIPPED])}
    copies = sum(1 << shift for shift in (0, *shifts.values()))
    columns = {
        name: rng.getrandbits(_POINTS) * copies ^ (block << shifts[name] if name in shifts else 0)
        for name in names
    }
    is_one, is_zero = evaluate([ones, zeros], columns, block * copies)
    flips = [is_zero >> shift & is_one & block for shift in shifts.values()]
    planes = sum_planes(flips, [1] * len(flips))
    counts = [
        sum((p >> at & 1) << digit for digit, p in enumerate(planes)) for at in range(_POINTS)
    ]
    ranked = enumerate(sorted(filter(None, counts), reverse=True), 1)
    return max(((rank << s) // _POINTS for rank, s in ranked if rank >= _WITNESSES), default=0)
