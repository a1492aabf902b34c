"""A list of rules for one output of a spec that writes none, so that there is something to edit."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from cegis.jobs.decisions.decider import FREE, NOBODY, Choice, Outcome, Split
from cegis.jobs.decisions.lists import Branch, ListDecider
from cegis.jobs.decisions.reading import stated_list
from cegis.jobs.decisions.regions import cover, united
from cegis.logic.fields import Field
from cegis.logic.spec import Spec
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
    plan = _covered(sets, output, cells, care)
    if plan.is_whole or has_lines:
        return plan
    backward = _covered(sets, output, cells[::-1], care)
    return backward if backward.is_whole else plan


def _covered(sets: BoxSets, output: Field, cells: Cells, care: Points) -> Plan:
    """A rule may overlap earlier ones, as a branch of an `if` does."""
    later = care
    most = max(MAX_RULES // max(len(cells) - 1, 1), _LEAST_RULES)
    branches, is_whole = [], True
    for value, points in cells[:-1]:
        later ^= points
        boxes = list(islice(cover(sets, points, later), most + 1))
        is_whole &= len(boxes) <= most
        branches += [Branch(box, (value,), NOBODY) for box in united(boxes)]
    default = cells[-1][0] if cells else FREE
    branches.append(Branch((None,) * len(sets.types), (default,), NOBODY))
    rules = ListDecider(sets.signature, (output,), tuple(branches))
    return Plan(rules, care, cells, is_written=False, is_whole=is_whole)
