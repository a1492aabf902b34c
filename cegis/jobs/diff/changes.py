"""Find every change of outcome, grouped by the rules that decide it on each side.

Two lists can differ only where a rule that one of them lacks decides: elsewhere the first match is
the same rule in both. So the lists are aligned as text would be, and only those regions are split.
The work then follows the size of the edit more than that of the lists.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from cegis.jobs.decisions.decider import Origin, Outcomes, Split
from cegis.jobs.decisions.lists import ListDecider
from cegis.jobs.diff.conditions import Condition, condition_of
from cegis.jobs.diff.filters import Wanted, may_be
from cegis.jobs.diff.pairing import Pair
from cegis.logic.boxes import Box
from cegis.logic.formula import Formula
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, minus

_MANY_BOXES = 200  # of edited rules, beyond which it is quicker to look everywhere


class Verdict(NamedTuple):
    origin: Origin
    outcomes: Outcomes


class Cell(NamedTuple):
    """Inputs that are decided alike on each side."""

    points: Points
    before: Verdict
    after: Verdict


class Comparison:
    def __init__(self, pair: Pair, sets: BoxSets, where: Formula) -> None:
        self._pair, self._sets = pair, sets
        scope, near = self._suspects(sets.valid & sets.space.bits(where))
        self._before = pair.old.split(sets, scope, near)
        self._after = pair.new.split(sets, scope, near)
        self.different = sets.empty
        for old, new in zip(self._before.outcomes, self._after.outcomes, strict=True):
            for outcome, points in old.items():
                self.different |= minus(points, new.get(outcome, sets.empty))

    def _suspects(self, scope: Points) -> tuple[Points, list[Box] | None]:
        """The part of the scope that can differ, and boxes around it."""
        sets, old, new = self._sets, self._pair.old, self._pair.new
        if not (isinstance(old, ListDecider) and isinstance(new, ListDecider)):
            return scope, None
        if old.is_ordered != new.is_ordered:
            return scope, None
        if sets.space.bits(old.assume) != sets.space.bits(new.assume):
            return scope, None
        edited = list(_edited(old, new))
        if len(edited) > _MANY_BOXES:
            return scope, None
        suspects = sets.empty
        for side, place in edited:
            box = side.branches[place].box
            earlier = side.boxes_before(side.branches[place].origin, box) if side.is_ordered else ()
            suspects |= sets.outside(scope & sets.box(box), earlier)
        return suspects, [side.branches[place].box for side, place in edited]

    def keep(self, was: Sequence[Wanted], now: Sequence[Wanted]) -> None:
        """Only the changes in which an output loses a value of `was`, and gains one of `now`."""
        sets, before, after = self._sets, self._before.outcomes, self._after.outcomes
        if was:
            lost = sets.empty
            for output, value in was:
                had, has = (side[output].get(value, sets.empty) for side in (before, after))
                lost |= minus(had, has)
            self.different &= lost
        if now:
            gained = sets.empty
            for output, value in now:
                for outcome, points in after[output].items():
                    if may_be(outcome, value):
                        changed = minus(points, before[output].get(outcome, sets.empty))
                        gained |= minus(changed, before[output].get(value, sets.empty))
            self.different &= gained

    def cells(self) -> Iterator[Cell]:
        """They are disjoint, and together are all that is different."""
        sets, (old, new, *_) = self._sets, self._pair
        # Starting from the finer side keeps the sets small.
        for region in max(self._after.regions, self._before.regions, key=len).values():
            left = self.different & region
            while (point := sets.space.lowest(left)) is not None:
                sets.space.budget.check()
                before = Verdict(*old.at(sets, self._before, point))
                after = Verdict(*new.at(sets, self._after, point))
                points = _with(_with(left, self._before, before), self._after, after)
                yield Cell(points, before, after)
                left ^= points

    def condition(self, cell: Cell) -> Condition:
        sides = ((self._pair.old, cell.before.origin), (self._pair.new, cell.after.origin))

        def earlier(frame: Box) -> list[Box]:
            boxes = (box for side, origin in sides for box in side.boxes_before(origin, frame))
            return list(dict.fromkeys(boxes))

        bounds = [side.box_of(origin) for side, origin in sides]
        return condition_of(self._sets, cell.points, bounds, earlier)


def _with(points: Points, split: Split, verdict: Verdict) -> Points:
    points &= split.regions[verdict.origin]
    for partition, outcome in zip(split.outcomes, verdict.outcomes, strict=True):
        points &= partition[outcome]
    return points


def _edited(old: ListDecider, new: ListDecider) -> Iterator[tuple[ListDecider, int]]:
    """The branches outside a sequence that both lists have. The last ones face each other."""
    numbers: dict[object, int] = {}
    ours, theirs = (
        [numbers.setdefault((box, outcomes), len(numbers)) for box, outcomes, _ in side.branches]
        for side in (old, new)
    )
    for kind, i, j, k, m in SequenceMatcher(None, ours[:-1], theirs[:-1]).get_opcodes():
        if kind != "equal":
            yield from ((old, place) for place in range(i, j))
            yield from ((new, place) for place in range(k, m))
    if ours[-1] != theirs[-1]:
        yield old, len(ours) - 1
