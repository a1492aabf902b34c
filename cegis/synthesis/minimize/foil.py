"""Cover the 1s of a table with terms that avoid its 0s, one term at a time.

Literals are added by information gain, as in FOIL (Quinlan, "Learning logical definitions from
relations", 1990). Among hundreds of columns that finds the terms which fit many rows, where
dropping literals from a row ends in a prime that fits a few by accident. The cover is right but
need not be small. A failure is a proof, since an exact search backs up the greedy one.
"""

from collections.abc import Iterable
from math import log2

from cegis.logic.bitsets import select
from cegis.logic.points import EVERYWHERE, Cube, lowest_one, ones_of
from cegis.solvers.sample import Sample
from cegis.solvers.table import Table


def sequential_cover(
    sample: Sample, width: int | None, start: Iterable[Cube] = ()
) -> list[Cube] | None:
    """Keep the terms of `start` that hit no 0, and grow a term from each 1 that is left.

    None proves that no DNF of this width fits.
    """
    table = sample.table
    kept = [term for term in start if not table.cube(term) & sample.zeros]
    uncovered = sample.ones ^ (sample.ones & table.union(kept))
    while uncovered:
        point = table.point(lowest_one(uncovered))
        term = term_through(table, point, sample.zeros, uncovered, width)
        if term is None:
            return None
        kept.append(term)
        uncovered ^= uncovered & table.cube(term)
    return kept


def term_through(
    table: Table, point: int, avoid: int, wanted: int, width: int | None
) -> Cube | None:
    """A term that holds `point` and many of `wanted`, and none of `avoid`.

    None proves that no term of that width holds the point and avoids the rest.
    """
    term = foil_term(table, point, avoid, wanted)
    if width is None or term.width <= width:
        return term
    # Greedy choices can miss a short term.
    return narrow_term(table, avoid, width, point=point)


def foil_term(table: Table, point: int, avoid: int, wanted: int) -> Cube:
    """Add the point's literals by information gain, then drop those that became needless."""
    agreeing = {
        position: column if point >> position & 1 else table.full ^ column
        for position, column in enumerate(reversed(table.columns))
    }
    chosen: list[int] = []
    bad, good = avoid, wanted
    while bad:
        table.budget.check()
        bad_count, good_count = bad.bit_count(), good.bit_count() + 1
        before = log2(good_count / (good_count + bad_count))
        best, best_gain = -1, -float("inf")
        for position, agree in agreeing.items():
            left = (bad & agree).bit_count()
            if left < bad_count:
                kept = (good & agree).bit_count() + 1
                gain = kept * (log2(kept / (kept + left)) - before)
                if gain > best_gain:
                    best, best_gain = position, gain
        chosen.append(best)
        bad, good = bad & agreeing[best], good & agreeing[best]
    mask = sum(1 << position for position in chosen)
    for position in chosen:
        fewer = mask ^ 1 << position
        if not select(Cube(fewer, point & fewer), table.columns, avoid):
            mask = fewer
    return Cube(mask, point & mask)


def narrow_term(
    table: Table, avoid: int, width: int, *, point: int | None = None, touch: int | None = None
) -> Cube | None:
    """Exact search for a term within the width that avoids `avoid`.

    It must hold `point`, or some member of `touch`. Some literal has to exclude each point to
    avoid, so the search branches on the literals that exclude the first one left.
    """
    everything = (1 << table.size) - 1
    # Each entry: a term, what it has yet to avoid, what it touches, and barred literals by value.
    stack = [(EVERYWHERE, avoid, table.full if touch is None else touch, (0, 0))]
    while stack:
        table.budget.check()
        term, bad, good, (no_zero, no_one) = stack.pop()
        if not bad:
            return term
        if term.width >= width:
            continue
        enemy = table.point(lowest_one(bad))
        choices = everything if point is None else point ^ enemy
        barred = term.mask | (enemy & no_zero) | (~enemy & no_one)
        for position in ones_of(choices & ~barred):
            bit = 1 << position
            literal = Cube(bit, bit & ~enemy)
            touched = select(literal, table.columns, good)
            if touched or touch is None:
                longer = Cube(term.mask | bit, term.value | literal.value)
                still_bad = select(literal, table.columns, bad)
                stack.append((longer, still_bad, touched, (no_zero, no_one)))
            # That branch tries every term with this literal, so its siblings need not.
            no_zero, no_one = no_zero | (bit & enemy), no_one | literal.value
    return None
