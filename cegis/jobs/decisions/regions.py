"""Sets of inputs as boxes: their smallest point, their size, and the boxes that cover them."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from cegis.logic.boxes import Box, Test
from cegis.logic.fields import Signature
from cegis.logic.nulls import not_null
from cegis.logic.points import Cube
from cegis.logic.types import Float, Type, without_null
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.solvers.diagram import Diagram, Space
from cegis.solvers.sat_space import SatSpace, on_some_space
from cegis.synthesis.minimize.boxes.geometry import box_at
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, minus
from cegis.synthesis.minimize.effort import Effort

T = TypeVar("T")
_BOXES = 4000  # the room that a diagram gets before a SAT solver takes over: some 200 MB


def with_sets(signature: Signature, work: Callable[[BoxSets], T], budget: Budget) -> T:
    """Do the work on a decision diagram, or if that explodes, again with a SAT solver."""

    def on(space: Space) -> T:
        return work(BoxSets(signature, space, Effort(sys.maxsize, budget)))

    return on_some_space(signature.bits, on, budget, boxes=_BOXES)


def lift_deadline(sets: BoxSets) -> None:
    """What was found in time is still to be reported, which takes a little more work."""
    sets.effort.budget = sets.space.budget = UNLIMITED
    if isinstance(sets.space, SatSpace):
        sets.space.engine.budget = UNLIMITED


def without_nulls(sets: BoxSets, points: Points) -> Points:
    return points & sets.box(tuple(map(not_null, sets.types)))


def smallest(sets: BoxSets, points: Points) -> int:
    """Of a set that is not empty. An input with a null is taken only if there is no other."""
    return sets.space.lowest(without_nulls(sets, points) or points) or 0


def some_point(sets: BoxSets, points: Points) -> int:
    """The smallest, unless a SAT solver would need a call for each of its bits."""
    if isinstance(sets.space, SatSpace):
        return sets.space.engine.find((without_nulls(sets, points) or points).formula) or 0
    return smallest(sets, points)


def weight(sets: BoxSets, points: Points) -> int:
    """How many codes the set has, by which sets are ranked. A SAT solver cannot count: 0."""
    return int(points.bit_count()) if isinstance(sets.space, Diagram) else 0


def count(sets: BoxSets, points: Points) -> int | None:
    """How many inputs the set has. None if they are infinitely many, or cannot be counted."""
    if not isinstance(sets.space, Diagram):
        return None
    if any(_is_endless(sets, points, field) for field in range(len(sets.types))):
        return None
    return weight(sets, points)


def _is_endless(sets: BoxSets, points: Points, field: int) -> bool:
    """Whether the points have a code of the field that stands for many values."""
    type = sets.types[field]
    if type.is_open:
        return bool(points & sets.test(field, Test.only(type, type.count - 1)))
    values = without_null(type)
    last = values.count - 1
    if isinstance(values, Float):  # each stands for the numbers that round to it
        return bool(points & sets.test(field, Test(((0, last),))))
    if not values.is_dense:
        return False
    odd = (Cube(1, 1),) if has_codes_between(values) else ()
    many = sets.test(field, Test(((0, 0), (last, last)), odd))
    return bool(points & many & sets.test(field, Test(((0, last),))))


def has_codes_between(type: Type) -> bool:
    """Whether every odd code stands for the numbers between its neighbours."""
    return type.is_dense and type.roundness(1) < 0


def cover(sets: BoxSets, points: Points, avoided: Points) -> Iterator[Box]:
    """Large boxes, which together hold the points and none of those that are avoided."""
    fields = range(len(sets.types))
    while (point := sets.space.lowest(points)) is not None:
        box = sets.widen(box_at(sets.types, sets.signature.codes(point)), avoided, fields[::-1])
        yield box
        points = minus(points, sets.box(box))


def united(boxes: Sequence[Box]) -> list[Box]:
    """The same points in fewer boxes: those that differ in one field become one."""
    boxes = list(boxes)
    for field in reversed(range(len(boxes[0]) if boxes else 0)):
        merged: dict[object, Box] = {}
        for box in boxes:
            test = box[field]
            if test is None or test.negated:
                merged[box] = box
                continue
            key = box[:field], box[field + 1 :]
            if key in merged and (other := merged[key][field]):
                test = Test.of((*other.spans, *test.spans), (*other.patterns, *test.patterns))
            merged[key] = (*box[:field], test, *box[field + 1 :])
        boxes = list(merged.values())
    return boxes
