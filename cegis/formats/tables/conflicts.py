"""Which rules of a table may not match one input, and do.

Each rule is first tested against the union of those before it, so a sound table takes one pass.
Pairs come as the places of the earlier and the later rule, with the smallest input of both.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from cegis.solvers.diagram import Space

Outcomes = tuple[int | None, ...]  # a code for each output; None leaves it free
Pair = tuple[int, int, int]


def overlapping(sets: Sequence[Any], space: Space) -> Iterator[Pair]:
    """`sets` holds the inputs that each rule matches."""
    matched = space.full ^ space.full
    for later, points in enumerate(sets):
        if points & matched:
            for earlier in range(later):
                if both := points & sets[earlier]:
                    yield earlier, later, space.lowest(both) or 0
        matched |= points


def disagreeing(sets: Sequence[Any], outcomes: Sequence[Outcomes], space: Space) -> Iterator[Pair]:
    """Those that overlap, and give some output two values."""
    empty = space.full ^ space.full
    given: dict[int, Any] = {}  # for each output, where earlier rules give it a value
    giving: dict[tuple[int, int], Any] = {}  # and where they give it each value
    for later, points in enumerate(sets):
        is_suspect = False
        for output, code in enumerate(outcomes[later]):
            if code is not None:
                some, same = given.get(output, empty), giving.get((output, code), empty)
                is_suspect |= (points & some) != (points & same)
                given[output], giving[output, code] = some | points, same | points
        if not is_suspect:
            continue
        giving.clear()  # the unions no longer tell agreement, so look at each pair
        for earlier in range(later):
            if _differ(outcomes[earlier], outcomes[later]) and (both := points & sets[earlier]):
                yield earlier, later, space.lowest(both) or 0


def _differ(one: Outcomes, other: Outcomes) -> bool:
    return any(a != b and None not in (a, b) for a, b in zip(one, other, strict=True))
