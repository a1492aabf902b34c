"""Make a list fit to read: few tests, the user's own rules where they serve, round thresholds."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

from cegis.logic.boxes import Box, Test, tests_in
from cegis.logic.points import ones_of
from cegis.logic.types import Type
from cegis.synthesis.minimize.boxes.geometry import Overlaps, bounds, join
from cegis.synthesis.minimize.boxes.labels import Draft, Rule
from cegis.synthesis.minimize.boxes.sets import Avoided, LabelledSets, minus, replaced

_SUBSETS = 40  # of a rule's tests, that are tried for a smaller one than dropping in turn leaves


def polish(
    sets: LabelledSets, tight: Draft, stated: Sequence[Rule] = (), *, keeps_default: bool = False
) -> Draft:
    """Every rule of a tightened list only grows. `stated` rules are preferred as they stand."""
    overlaps = Overlaps(sets.types, [box for box, _ in stated])
    left, rules = sets.care, []
    for least, code in tight.rules:
        if not left & sets.box(least):
            continue
        avoided = Avoided(sets, code, left)
        box = _fewest_tests(sets, least, avoided)
        for known, outcome in (stated[index] for index in ones_of(overlaps(least))):
            sets.spend(1)
            covers = outcome == code and join(sets.types, known, least) == known
            if covers and not avoided & sets.box(known):
                if tests_in(known) > tests_in(box):
                    known = tuple(test and old for test, old in zip(box, known, strict=True))
                if tests_in(known) <= tests_in(box) and not avoided & sets.box(known):
                    box = known
                    break
        else:
            box = _rounded(sets, box, avoided)
        if keeps_default and not any(box):
            box = least
        left = minus(left, sets.box(box))
        rules.append((box, code))
    return Draft(rules, tight.default)


def _fewest_tests(sets: LabelledSets, box: Box, avoided: Avoided) -> Box:
    def serves(dropped: Sequence[int]) -> bool:
        sets.spend(8)
        return not avoided & sets.box(without(dropped))

    def without(dropped: Sequence[int]) -> Box:
        return tuple(None if field in dropped else test for field, test in enumerate(box))

    def is_blocked_nearby(field: int) -> bool:
        """A thin box beside this one costs far less than one that takes in the whole field."""
        type = sets.types[field]
        low, high = bounds(type, box[field])
        thin = [test or Test.only(t, 0) for t, test in zip(sets.types, box, strict=True)]
        beside = (Test.only(type, code) for code in (low - 1, high + 1) if 0 <= code < type.count)
        return any(avoided & sets.box(replaced(thin, field, test)) for test in beside)

    spare = [f for f, test in enumerate(box) if test and not is_blocked_nearby(f) and serves([f])]
    dropped = spare[:1]
    for field in spare[1:]:
        if serves([*dropped, field]):
            dropped.append(field)
    while len(dropped) + 1 < len(spare) and comb(len(spare), len(dropped) + 1) <= _SUBSETS:
        if not (more := next(filter(serves, combinations(spare, len(dropped) + 1)), None)):
            break
        dropped = list(more)
    return without(dropped)


def _rounded(sets: LabelledSets, box: Box, avoided: Avoided) -> Box:
    for field, type in enumerate(sets.types):
        if (test := box[field]) and sets.kinds[field] != "prefix":
            beside = avoided & sets.box(replaced(box, field, None))
            wide = sets.widest(beside, field, test) if beside else None
            if wide and not type.is_ordered:
                is_shorter = len(list(wide.codes())) == type.count - 1 and type.count > 2
                wide = wide if is_shorter and len(list(test.codes())) > 1 else test
            elif wide and sets.kinds[field] == "interval" and test.is_simple(type):
                wide = _between(type, test, wide)
            box = replaced(box, field, wide)
    return box


def _between(type: Type, least: Test, most: Test) -> Test:
    """The interval between these two that reads best. An end that can be open is left out."""
    (low, high), (lowest, highest) = least.spans[0], most.spans[0]
    top = type.count - 1
    if low == high and lowest and highest < top:
        return least
    # An interval prints its own ends; `> 17` and `< 18` print the codes beside them.
    start = lowest and max(lowest, type.roundest(lowest - (highest == top), low))
    end = top if highest == top else min(highest, type.roundest(high, highest + (not lowest)))
    return Test(((start, end),))


def reading_order(types: Sequence[Type], rules: Sequence[Rule]) -> list[Rule]:
    """Terms of a DNF or CNF: by the fields that they test, and then by their constants."""
    return sorted(
        rules, key=lambda r: [(not t, bounds(k, t)) for k, t in zip(types, r[0], strict=True)]
    )
