"""Learners on the Boolean cube that list nothing, so the number of inputs may be large."""

from collections.abc import Callable, Sequence

from cegis.learning.oracles.messages import Reply
from cegis.learning.oracles.oracle import CountingOracle, NotInClass
from cegis.logic.formula import parity, var
from cegis.logic.points import Cube
from cegis.logic.programs import CNF, DNF, Expression, in_reading_order

Contrast = Callable[[int], Reply]  # a nearest-point query, asked directly or simulated


def by_proximity(oracle: CountingOracle, radii: Sequence[float]) -> Contrast:
    """Proposition 6: a nearest point from ceil(log2(s + 1)) proximity queries, for s radii."""

    def contrast(point: int) -> Reply:
        low, high, best = 0, len(radii), None  # len(radii) stands for "no opposite point"
        while low < high:
            middle = (low + high) // 2
            reply = oracle.proximity(point, radii[middle])
            if reply.point is None:
                low, best = middle + 1, best or reply
            else:
                high, best = middle, reply
        found: Reply = best or oracle.proximity(point, 0)
        return found

    return contrast


def learn_monotone_monomial(contrast: Contrast, inputs: tuple[str, ...]) -> DNF:
    """Example 3: one query. The positive point nearest to all zeros is the monomial."""
    reply = contrast(0)
    if reply.label != (reply.point is None):
        raise NotInClass("the target is no monotone monomial")
    return DNF(inputs, (Cube(reply.point or 0, reply.point or 0),))


def learn_monomial_or_clause(contrast: Contrast, inputs: tuple[str, ...]) -> DNF | CNF:
    """Theorem 7: two queries, at all zeros and at all ones."""
    ones = (1 << len(inputs)) - 1
    bottom = contrast(0)
    if bottom.point is None:
        return DNF(inputs, (Cube(0, 0),) if bottom.label else ())
    top = contrast(ones)
    flips = bottom.point, ones ^ top.point
    if (term := _monomial(flips, (bool(bottom.label), bool(top.label)))) is not None:
        return DNF(inputs, (term,))
    if (term := _monomial(flips, (not bottom.label, not top.label))) is not None:
        return CNF(inputs, (term,))
    raise NotInClass("the target is neither a monomial nor a clause")


def _monomial(flips: tuple[int, int], labels: tuple[bool, bool]) -> Cube | None:
    """The monomial that flips these bits of all zeros and of all ones, if there is one."""
    plain, negated = (0 if label else bits for bits, label in zip(flips, labels, strict=True))
    # A positive point is left by breaking exactly one literal.
    for bits, label, literals in zip(flips, labels, (negated, plain), strict=True):
        if label and not (bits.bit_count() == 1 and bits & literals):
            return None
    return None if plain & negated else Cube(plain | negated, plain)


def learn_parity(
    oracle: CountingOracle, inputs: tuple[str, ...], contrast: Contrast | None = None
) -> Expression:
    """Example 5: the labels of m unit vectors, or m - 1 queries if one may be a contrast.

    The contrast at 0...011 names one relevant input, and its label ties the last two together.
    """
    size, relevant = len(inputs), {}
    reply = contrast(0b11) if contrast is not None and size > 1 else None
    if reply is not None and reply.point is None:
        return Expression(inputs, parity([]))
    if reply is not None:
        relevant[(reply.point ^ 0b11).bit_length() - 1] = True
    for bit in range(size):
        if bit < 2 and reply is not None and 1 - bit in relevant:
            relevant.setdefault(bit, relevant[1 - bit] != reply.label)
        elif bit not in relevant:
            relevant[bit] = oracle.membership(1 << bit)
    chosen = [name for index, name in enumerate(inputs) if relevant[size - 1 - index]]
    return Expression(inputs, parity(map(var, chosen)))


def learn_monotone_dnf(contrast: Contrast, inputs: tuple[str, ...], most_terms: int) -> DNF:
    """Theorem 21: one term a query, if the oracle measures by the version-space distance."""
    terms: list[Cube] = []
    while len(terms) < most_terms:
        point = contrast(0).point
        if point is None or any(term.holds(point) for term in terms):
            break
        terms.append(Cube(point, point))
    return DNF(inputs, in_reading_order(terms, len(inputs)))
