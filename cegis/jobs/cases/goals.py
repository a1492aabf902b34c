"""For each small edit of a list, the inputs at which it would show.

An edit of a rule's test moves some inputs into the rule or out of it. It shows at those of them
that no earlier rule takes, and to which the later rules give another outcome.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cegis.jobs.cases.edits import slips_of
from cegis.jobs.decisions.decider import Choice, Outcomes
from cegis.jobs.decisions.lists import ListDecider
from cegis.logic.boxes import Box
from cegis.logic.points import ones_of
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
    box, outcomes, _ = rules.branches[place]
    is_last = place == len(rules.branches) - 1
    # No single edit reaches an input that fails two of the rule's tests.
    loosened = [replaced(box, field, None) for field, test in enumerate(box) if test]
    reach, near = sets.empty, 0
    for wider in loosened or [box]:
        reach |= sets.box(wider)
        near |= rules.overlaps(wider)
    near &= ~(1 << place)
    earlier = near & (1 << place) - 1
    reach &= care
    untaken = sets.outside(reach, (rules.branches[other].box for other in ones_of(earlier)))
    own = sets.box(box)
    if is_last:
        yield Goal(untaken, box)
        return
    if rules.is_ordered:
        reach, near = untaken, near ^ earlier
    lost, gained = _effects(sets, rules, outcomes, reach, near)
    yield from _goals_of_tests(sets, box, reach, lost & own | minus(gained, own))
    yield Goal(lost & own, box)  # the rule is dropped
    yield Goal(reach & own, box)  # its outcome is changed


def _effects(
    sets: BoxSets, rules: ListDecider, outcomes: Outcomes, reach: Points, others: int
) -> tuple[Points, Points]:
    """Where a case would notice that a rule has ceased to match, and where that it has begun to."""
    lost, gained = sets.empty, sets.empty
    for outcome, partition in zip(outcomes, rules.outcomes(sets, reach, others), strict=True):
        exposed = reach
        if isinstance(outcome, Choice) and not rules.is_ordered:  # it only hides the default
            boxes = [rules.branches[other].box for other in ones_of(others)]
            exposed = sets.outside(reach, boxes[:-1])
        for other, points in partition.items():
            if other != outcome and not isinstance(outcome, Choice):
                lost |= points
            if other != outcome and not isinstance(other, Choice):
                gained |= points & exposed
    return lost, gained


def _goals_of_tests(sets: BoxSets, box: Box, reach: Points, shows: Points) -> Iterator[Goal]:
    for field, test in enumerate(box):
        if test is None:
            continue
        wider = replaced(box, field, None)
        sensitive, reached = shows & sets.box(wider), reach & sets.box(wider)
        for edited, is_threshold in slips_of(sets.types[field], test):
            sets.spend(6)
            moved = sets.test(field, test) ^ (sets.test(field, edited) if edited else sets.full)
            if points := sensitive & moved:
                yield Goal(points, wider)
            elif is_threshold:
                yield Goal(reached & moved, wider, is_edit=False)
