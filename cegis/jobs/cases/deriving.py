"""A list of rules for one output of a spec that writes none, so that there is something to edit."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from cegis.jobs.decisions.decider import FREE, NOBODY, Choice, Outcome, Split
from cegis.jobs.decisions.lists import Branch, ListDecider
from cegis.jobs.decisions.reading import stated_list
from cegis.jobs.decisions.regions import cover, smallest, united
from cegis.logic.fields import Field
from cegis.logic.names import quote
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points

MAX_RULES = 1000  # of one output; a sum of two fields can need millions
_LEAST_RULES = 16  # that each outcome gets, however many there are

Cells = Sequence[tuple[Outcome, Points]]


class Plan(NamedTuple):
    """A list whose edits are to be caught."""

    rules: ListDecider
    care: Points  # where the spec gives its outputs a value
    cells: Cells = ()  # sets that each need a case besides
    is_written: bool = True  # whether the spec has these very rules
    is_whole: bool = True  # if not, some inputs have another outcome than the list gives


def plan_for(sets: BoxSets, spec: Spec, split: Split, place: int, output: Field) -> Plan:
    """Code keeps the order of its lines. Otherwise either end may be the better default."""
    if impossible := split.outcomes[place].get(Choice(frozenset())):
        at = sets.signature.text(smallest(sets, impossible))
        raise InputError(f"no value of {quote(output.name)} meets the spec at {at}", spec.source)
    values = [(v, p) for v, p in split.outcomes[place].items() if not isinstance(v, Choice)]
    cells, care = [], sets.empty
    for region in split.regions.values():
        for value, points in reversed(values):
            if both := region & points:
                cells.append((value, both))
                care |= both
    has_lines = set(split.regions) != {NOBODY}
    if not has_lines and (written := stated_list(spec, output.name)):
        return Plan(written, care)
    plan, boxes = _covered(sets, output, cells, care, MAX_RULES)
    if has_lines:
        return plan
    backward, fewer = _covered(sets, output, cells[::-1], care, boxes)
    return backward if backward.is_whole and (fewer < boxes or not plan.is_whole) else plan


def _covered(
    sets: BoxSets, output: Field, cells: Cells, care: Points, most: int
) -> tuple[Plan, int]:
    """With its number of boxes. A rule may overlap earlier ones, as a branch of an `if` does."""
    later = care
    branches, is_whole, total = [], True, 0
    for value, points in cells[:-1]:
        later ^= points
        room = max(most - total, _LEAST_RULES)
        boxes = list(islice(cover(sets, points, later), room + 1))
        is_whole &= len(boxes) <= room
        total += len(boxes)
        branches += [Branch(box, (value,), NOBODY) for box in united(boxes)]
    default = cells[-1][0] if cells else FREE
    branches.append(Branch((None,) * len(sets.types), (default,), NOBODY))
    rules = ListDecider(sets.signature, (output,), tuple(branches))
    return Plan(rules, care, cells, is_written=False, is_whole=is_whole), total
