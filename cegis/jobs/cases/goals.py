"""For each small edit of a list, the inputs at which it would show.

An edit of a rule's test moves some inputs into the rule or out of it. It shows at those of them
that no earlier rule takes, and to which the later rules give another outcome.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cegis.jobs.cases.edits import slips_of
from cegis.jobs.decisions.decider import Choice
from cegis.jobs.decisions.lists import ListDecider
from cegis.logic.boxes import Box
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, minus, replaced


class Goal(NamedTuple):
    """Some case must be among these points, which lie in the box."""

    points: Points
    box: Box
    is_edit: bool = True  # whether it stands for an edit that changes an outcome


def goals_of(sets: BoxSets, rules: ListDecider, care: Points) -> Iterator[Goal]:
    """`care` holds the inputs at which a case has something to check."""
    for place in range(len(rules.branches)):
        yield from (goal for goal in _goals_of_branch(sets, rules, place, care) if goal.points)
        sets.space.tidy()


def _goals_of_branch(sets: BoxSets, rules: ListDecider, place: int, care: Points) -> Iterator[Goal]:
    box = rules.branches[place].box
    own = sets.box(box)
    if place == len(rules.branches) - 1:
        yield Goal(rules.unmatched(sets, care, (1 << place) - 1), box)
        return
    slips = [
        (field, slip)
        for field, test in enumerate(box)
        if test is not None
        for slip in slips_of(sets.types[field], test)
    ]
    edited = [replaced(box, field, slip.test) for field, slip in slips]
    reach, shows = _effects(sets, rules, place, [box, *edited], care)
    shown = sets.empty
    for (field, slip), other in zip(slips, edited, strict=True):
        sets.spend(6)
        moved, wider = own ^ sets.box(other), replaced(box, field, None)
        if points := shows & moved:
            shown |= points
            yield Goal(points, wider)
        elif slip.is_threshold:
            yield Goal(reach & moved, wider, is_edit=False)
    for wider in (replaced(box, field, None) for field, test in enumerate(box) if test):
        # A dropped test reaches far, which is dear. But it shows wherever a smaller slip does.
        moved = minus(sets.box(wider), own)
        yield Goal(shown & moved or _effects(sets, rules, place, [wider], care)[1] & moved, wider)
    yield Goal(shows & own, box)  # the rule is dropped
    yield Goal(reach & own, box)  # its outcome is changed


def _effects(
    sets: BoxSets, rules: ListDecider, place: int, boxes: Sequence[Box], care: Points
) -> tuple[Points, Points]:
    """The points of the boxes that get as far as the rule, and those of them at which a case would
    notice if the rule ceased to match, or began to."""
    box, outcomes, _ = rules.branches[place]
    reach, near = sets.empty, 0
    for other in boxes:
        reach |= sets.box(other)
        near |= rules.overlaps(other)
    reach &= care
    near &= ~(1 << place)
    if rules.is_ordered:
        earlier = near & (1 << place) - 1
        reach = rules.unmatched(sets, reach, earlier)
        near ^= earlier
    lost, gained = sets.empty, sets.empty
    for outcome, partition in zip(outcomes, rules.outcomes(sets, reach, near), strict=True):
        exposed = reach
        if isinstance(outcome, Choice) and not rules.is_ordered:  # it only hides the default
            exposed = rules.unmatched(sets, reach, near ^ 1 << len(rules.branches) - 1)
        for instead, points in partition.items():
            if instead != outcome and not isinstance(outcome, Choice):
                lost |= points
            if instead != outcome and not isinstance(instead, Choice):
                gained |= points & exposed
    own = sets.box(box)
    return reach, lost & own | minus(gained, own)
