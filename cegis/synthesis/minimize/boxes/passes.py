"""Passes over a list that keep it right at every labelled point.

They follow Espresso's reduce, expand and irredundant (Brayton and others, 1984), with one more
freedom: a rule may hold points of another outcome, if an earlier rule decides them.
"""

from collections.abc import Iterable
from random import Random

from cegis.logic.boxes import Box
from cegis.logic.points import ones_of
from cegis.synthesis.minimize.boxes.geometry import Overlaps, box_at, corner, join
from cegis.synthesis.minimize.boxes.labels import Codes, Draft, Rule, Shape
from cegis.synthesis.minimize.boxes.sets import Avoided, LabelledSets, Points, minus

_CORNERS = 4
_JOINS = 6  # failed tries in a row to take another point into a new box


def prune(sets: LabelledSets, draft: Draft) -> Draft:
    """Without the rules that change nothing, of which the later go first."""
    boxes, rng = [box for box, _ in draft.rules], Random(0)
    overlaps, kept = Overlaps(sets.types, boxes), (1 << len(boxes)) - 1

    def is_needed_at(codes: Codes, index: int) -> bool:
        first, second, *_ = *overlaps.holding(codes, kept), None, None
        falls_to = draft.default if second is None else draft.rules[second][1]
        return first == index and falls_to != draft.rules[index][1] and sets.cares_for(codes)

    for index, box in reversed(list(enumerate(boxes))):
        sets.spend(4)
        # Most rules show at a corner that they are needed, which spares all work on sets.
        if not any(is_needed_at(corner(sets.types, box, rng), index) for _ in range(_CORNERS)):
            near = overlaps(box) & kept
            missed = _missed(sets, draft, index, near & -(2 << index)) & sets.care
            if not sets.outside(missed, (boxes[i] for i in ones_of(near & (1 << index) - 1))):
                kept ^= 1 << index
    return Draft([draft.rules[index] for index in ones_of(kept)], draft.default)


def tighten(sets: LabelledSets, draft: Draft, shape: Shape) -> Draft:
    """Prune, and cut each rule down to the points that need it."""
    *decided, _ = sets.decided(draft.rules, sets.care)
    overlaps = Overlaps(sets.types, [box for box, _ in draft.rules])
    tight, kept = Draft(list(draft.rules), draft.default), 0
    for index, (box, code) in reversed(list(enumerate(draft.rules))):
        sets.spend(12)
        if not decided[index]:
            continue
        if needed := decided[index] & _missed(sets, tight, index, overlaps(box) & kept):
            fields = (f for f, test in enumerate(box) if test or shape.width is None)
            tight.rules[index] = sets.hull(needed, box, fields), code
            kept |= 1 << index
    return Draft([tight.rules[index] for index in ones_of(kept)], draft.default)


def _missed(sets: LabelledSets, draft: Draft, index: int, later: int) -> Points:
    """Where in a rule's box the later rules and the default give another outcome.

    Outside the box, a diagram of the later rules can be far larger than that of the whole list.
    """
    box, code = draft.rules[index]
    held = sets.box(box)
    missed = sets.empty if code == draft.default else held
    for other, outcome in [draft.rules[i] for i in ones_of(later)][::-1]:
        both = held & sets.box(other)
        missed = minus(missed, both) if outcome == code else missed | both
        sets.effort.spend(15)
    return missed


def widen(sets: LabelledSets, draft: Draft, rng: Random) -> Draft:
    """Grow each rule as far as it goes, in a random order of the fields."""
    left, rules = sets.care, []
    for box, code in draft.rules:
        if left & sets.box(box):
            box = sets.widen(box, Avoided(sets, code, left), rng.sample(range(len(box)), len(box)))
            left = minus(left, sets.box(box))
            rules.append((box, code))
    return Draft(rules, draft.default)


def complete(
    sets: LabelledSets, rules: Iterable[Rule], default: int, shape: Shape, rng: Random, most: int
) -> Draft | None:
    """A right list of those rules that can be used, and new ones; None if over `most` are new."""
    left, waiting, placed = sets.care, list(rules), list[Rule]()
    while missing := sets.against(default, left):
        blocked, count = [], len(placed)
        for box, code in waiting:
            if held := left & sets.box(box):
                if sets.against(code, held):
                    blocked.append((box, code))
                else:
                    placed.append((box, code))
                    left ^= held
        waiting = blocked
        if len(placed) > count:
            continue
        if most <= 0:
            return None
        most -= 1
        for box, code in waiting:
            missing = minus(missing, sets.box(box) & sets.by_code.get(code, sets.empty))
        if waiting and not missing:
            box, code = waiting[0]
            missing = sets.against(code, left & sets.box(box))
        elif default in shape.outcomes and not waiting and rng.random() < 0.2:
            missing = left  # an exception that has the default's outcome may pay
        box, code = _new_rule(sets, missing, left, rng)
        if code not in shape.outcomes:
            return None
        placed.append((box, code))
        left = minus(left, sets.box(box))
    return Draft(placed, default)


def covering(sets: LabelledSets, regions: Iterable[tuple[Points, int]]) -> Draft:
    """A right list that decides the regions in their order, as code with early returns does."""
    left, rules, rng = sets.care, list[Rule](), Random(0)
    fields = range(len(sets.types))
    for region, code in regions:
        while missing := left & region:
            box = sets.hull(missing, (None,) * len(fields), fields)
            avoided = Avoided(sets, code, left)
            if avoided & sets.box(box):
                box, _ = _new_rule(sets, missing, left, rng)
            else:
                box = sets.widen(box, avoided, fields)
            rules.append((box, code))
            left = minus(left, sets.box(box))
    return Draft(rules[:-1], rules[-1][1])


def _new_rule(sets: LabelledSets, wanted: Points, left: Points, rng: Random) -> Rule:
    """A large box around one of the wanted points, with one label among those that are left."""
    box: Box = box_at(sets.types, sets.pick(wanted, rng))
    code = sets.label(box)
    avoided, wanted, failures = Avoided(sets, code, left), wanted & sets.by_code[code], 0
    while failures < _JOINS and (wanted := minus(wanted, sets.box(box))):
        other = sets.pick(wanted, rng, corner=rng.random() < 0.5)
        joined = join(sets.types, box, box_at(sets.types, other))
        if avoided & sets.box(joined):
            failures += 1
        else:
            box, failures = joined, 0
    return sets.widen(box, avoided, rng.sample(range(len(box)), len(box))), code
