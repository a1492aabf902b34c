"""Whether two outcomes that are computed in different ways are equal."""

from functools import partial
from typing import NamedTuple

from cegis.formats.conditions.computed import Term, constant
from cegis.formats.functions.outcomes import Compound, Outcome
from cegis.formats.functions.translation import Translation
from cegis.logic.formula import FALSE, Formula, all_of, const
from cegis.runtime.errors import InputError

Cases = dict[Outcome, Formula]


class Doubt(NamedTuple):
    """Where an output is computed in two ways, which may or may not give the same."""

    output: str
    where: Formula
    expected: Outcome
    actual: Outcome


def with_equals_merged(
    translation: Translation, output: str, expected: Cases, actual: Cases, doubts: list[Doubt]
) -> Cases:
    """The candidate, with the spec's outcome wherever its own is proved equal. Adds to `doubts`."""
    merged: Cases = {}
    computed = [outcome for outcome in expected if outcome.terms]
    for own, left in actual.items():
        for other in expected if own.terms else computed:
            where = left & expected[other] & ~expected.get(own, FALSE)
            if other == own or not translation.is_possible(where):
                continue
            try:
                same = where & _equal(translation, other, own)
            except InputError:
                doubts.append(Doubt(output, where, other, own))
                continue
            merged[other] = merged.get(other, FALSE) | same
            left &= ~same
        merged[own] = merged.get(own, FALSE) | left
    return merged


def _equal(translation: Translation, one: Outcome, other: Outcome) -> Formula:
    """Raises InputError if it cannot tell."""
    a, b = one.content, other.content
    if one == other or not (one.terms or other.terms):
        return const(one == other)
    if isinstance(a, Compound) and isinstance(b, Compound):
        if (a.tag, a.keys, len(a.parts)) != (b.tag, b.keys, len(b.parts)):
            return FALSE
        return all_of(map(partial(_equal, translation), a.parts, b.parts))
    if isinstance(a, Compound) or isinstance(b, Compound):
        if {str(one), str(other)} & {"nan", "inf", "-inf"}:
            raise InputError("a computed number may overflow")
        return FALSE
    if a is None or b is None:
        return FALSE
    left, right = (side if isinstance(side, Term) else constant(side) for side in (a, b))
    if (left.kind == "str") != (right.kind == "str"):
        return FALSE
    return translation.comparer.holds("==", left, right)
