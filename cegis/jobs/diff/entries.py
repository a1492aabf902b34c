"""Put the cells in which two sides differ into words, and into the order of a report."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

from cegis.jobs.decisions.decider import outcomes_record, outcomes_text
from cegis.jobs.decisions.regions import count, smallest, weight, without_nulls
from cegis.jobs.diff.changes import Cell
from cegis.jobs.diff.conditions import Condition
from cegis.jobs.diff.result import Change, Entry
from cegis.synthesis.minimize.boxes.geometry import join
from cegis.synthesis.minimize.boxes.sets import BoxSets, minus


class Described(NamedTuple):
    cell: Cell
    condition: Condition
    change: Change
    weight: int
    first: int  # its smallest point
    needs_null: bool


def described(sets: BoxSets, outputs: Sequence[str], cell: Cell, condition: Condition) -> Described:
    first = smallest(sets, cell.points)
    change = Change(
        when=condition.text(),
        before=outcomes_record(outputs, cell.before.outcomes),
        after=outcomes_record(outputs, cell.after.outcomes),
        values=sets.signature.values(first),
        count=count(sets, cell.points),
        origins=(cell.before.origin, cell.after.origin),
    )
    needs_null = not without_nulls(sets, cell.points)
    return Described(cell, condition, change, weight(sets, cell.points), first, needs_null)


def rank(parts: Sequence[Described]) -> tuple[bool, int, int]:
    """The largest first, and then by the smallest input. What shows only at null comes last."""
    needs_null = all(part.needs_null for part in parts)
    return needs_null, -sum(part.weight for part in parts), min(part.first for part in parts)


def entries_of(
    sets: BoxSets, outputs: Sequence[str], parts: Sequence[Described]
) -> tuple[Entry, ...]:
    """A new rule that takes one box from several old ones is one entry, and so is the reverse."""
    groups: list[tuple[Sequence[Described], Condition]] = []
    left = list(parts)
    for side in ("after", "before"):
        alike: dict[object, list[Described]] = {}
        for part in left:
            key = getattr(part.cell, side), part.cell.before.outcomes, part.cell.after.outcomes
            alike.setdefault(key, []).append(part)
        left = []
        for group in alike.values():
            if len(group) > 1 and (box := _as_box(sets, group)):
                groups.append((group, box))
            else:
                left += group
    groups += [([part], part.condition) for part in left]
    groups.sort(key=lambda group: rank(group[0]))
    return tuple(_entry(sets, outputs, group, condition) for group, condition in groups)


def _as_box(sets: BoxSets, parts: Sequence[Described]) -> Condition | None:
    box = reduce(partial(join, sets.types), (part.condition.frame for part in parts))
    left = sets.valid & sets.box(box)
    if weight(sets, left) != sum(part.weight for part in parts):
        return None
    for part in parts:  # weights settle it on a diagram, but a SAT solver has none
        left = minus(left, part.cell.points)
    return None if left else Condition(sets.signature, box)


def _entry(
    sets: BoxSets, outputs: Sequence[str], parts: Sequence[Described], condition: Condition
) -> Entry:
    counts = [part.change.count for part in parts]
    return Entry(
        changes=tuple(part.change for part in parts),
        when=condition.brief(),
        before=outcomes_text(outputs, parts[0].cell.before.outcomes),
        after=outcomes_text(outputs, parts[0].cell.after.outcomes),
        example=sets.signature.text(min((part.needs_null, part.first) for part in parts)[1]),
        count=None if None in counts else sum(filter(None, counts)),
    )
