"""A lower bound from witnesses: a few labelled points each, of which no rule can serve two.

In a DNF a witness is a point that some term must hold. In a list it is two neighbours with
different labels: the first rule that holds either has its label, so it cannot hold the other.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, zip_longest
from random import Random
from typing import NamedTuple

from cegis.logic.boxes import Kind, Test, prefix
from cegis.logic.points import Cube, ones_of
from cegis.logic.types import Type
from cegis.synthesis.minimize.boxes.geometry import Overlaps, bounds, box_at, corner, join
from cegis.synthesis.minimize.boxes.labels import Codes, Draft, Sample
from cegis.synthesis.minimize.boxes.sets import LabelledSets

# Witnesses are compared in pairs, by a few operations on sets or on integers.
_MAX_POINTS = 120
_MAX_EDGES = 1500
_TRIES = 6  # for each end of each test


class _Side(NamedTuple):
    """One of two neighbours, and the widest test that holds it without the other."""

    codes: Codes
    label: int
    field: int
    widest: Test


def term_witnesses(sets: LabelledSets, draft: Draft, rng: Random) -> list[Sample]:
    """For a DNF or CNF: corners of what each term alone holds."""
    if not draft.rules:
        return []
    code = draft.rules[0][1]
    wanted, avoided = sets.by_code[code], sets.against(code, sets.care)
    *forward, _ = sets.decided(draft.rules, wanted)
    *backward, _ = sets.decided(draft.rules[::-1], wanted)
    own = [points for a, b in zip(forward, backward[::-1], strict=True) if (points := a & b)]
    corners = (tuple(sets.pick(points, rng)) for points in (own * _TRIES)[:_MAX_POINTS])
    points = list(dict.fromkeys(corners))
    boxes, linked = [box_at(sets.types, codes) for codes in points], [0] * len(points)
    for a, b in combinations(range(len(points)), 2):
        if not avoided & sets.box(join(sets.types, boxes[a], boxes[b])):
            linked[a] |= 1 << b
            linked[b] |= 1 << a
    return [{points[index]: code} for index in _unlinked(linked, rng)]


def rule_witnesses(
    sets: LabelledSets, draft: Draft, kinds: Sequence[Kind], rng: Random, *, by_test: bool = False
) -> list[Sample]:
    """For any list. With `by_test`, no single test can serve two."""
    edges: dict[frozenset[_Side], tuple[_Side, _Side]] = {}
    for edge in _edges(sets, draft, kinds, rng):
        edges[frozenset(edge)] = edge
        if len(edges) == _MAX_EDGES:
            break
    count = len(edges)
    sides = [edge[which] for which in (0, 1) for edge in edges.values()]
    # Sets of sides: by label, by field, and for each field by code and by test.
    groups: dict[object, int] = {}
    at: list[dict[int, int]] = [{} for _ in kinds]
    tests: list[dict[Test, int]] = [{} for _ in kinds]
    for index, side in enumerate(sides):
        for key in (("label", side.label), side.field):
            groups[key] = groups.get(key, 0) | 1 << index
        tests[side.field][side.widest] = tests[side.field].get(side.widest, 0) | 1 << index
        for field, code in enumerate(side.codes):
            at[field][code] = at[field].get(code, 0) | 1 << index
    inside: dict[tuple[int, Test], int] = {}
    around: dict[tuple[int, int], int] = {}
    for field, listed in enumerate(tests):
        for test, owners in listed.items():
            sets.effort.spend(len(at[field]) // 8)
            low, high = bounds(sets.types[field], test)
            for code in [c for c in at[field] if low <= c <= high and test.holds(c)]:
                inside[field, test] = inside.get((field, test), 0) | at[field][code]
                around[field, code] = around.get((field, code), 0) | owners
    linked = [0] * count
    for index, side in enumerate(sides):
        others = sum(around.get(key, 0) for key in enumerate(side.codes))
        others &= inside[side.field, side.widest] & groups["label", side.label]
        others &= groups[side.field] if by_test else -1
        linked[index % count] |= others >> count | others & (1 << count) - 1
    chosen = _unlinked(linked, rng)
    return [{side.codes: side.label for side in sides[index::count]} for index in chosen]


def _edges(
    sets: LabelledSets, draft: Draft, kinds: Sequence[Kind], rng: Random
) -> Iterator[tuple[_Side, _Side]]:
    """Neighbours across the faces of the rules, near their corners."""
    types, overlaps = sets.types, Overlaps(sets.types, [box for box, _ in draft.rules])

    @cache
    def label(codes: Codes) -> int | None:
        sets.effort.spend(6 * len(codes))
        first = next(overlaps.holding(codes), None)
        code = draft.default if first is None else draft.rules[first][1]
        return code if sets.cares_for(codes) else None

    # A long list has edges enough at the corners that no earlier rule hides.
    decided = list(sets.decided(draft.rules[:_MAX_POINTS], sets.care))[:-1]
    for attempt in range(_TRIES * 2):
        for (box, code), points in zip_longest(draft.rules, decided):
            codes = corner(types, box, rng)
            rivals = [r[0] for i in ones_of(overlaps(box)) if (r := draft.rules[i])[1] != code]
            sets.effort.spend(len(rivals))
            if rivals and attempt % 3:  # a face may part two outcomes only inside another rule
                inside = zip(box, corner(types, rng.choice(rivals), rng), codes, strict=True)
                codes = tuple(new if not t or t.holds(new) else old for t, new, old in inside)
            if points and attempt and label(codes) != code:
                codes = tuple(sets.pick(points, rng))
            for field in (field for field, test in enumerate(box) if test):
                type, kind, own = types[field], kinds[field], codes[field]
                other = _across(type, kind, box[field] or Test(), own, rng)
                pair = codes, (*codes[:field], other, *codes[field + 1 :])
                if 0 <= other < type.count:
                    inner, outer = map(label, pair)
                    if inner is not None and outer is not None and inner != outer:
                        yield (
                            _Side(pair[0], inner, field, _without(type, kind, own, other)),
                            _Side(pair[1], outer, field, _without(type, kind, other, own)),
                        )


def _across(type: Type, kind: Kind, test: Test, code: int, rng: Random) -> int:
    """A code just outside the test; on a pattern, one that differs from `code` in one bit."""
    if kind in ("prefix", "pattern"):
        fixed = list(ones_of(test.patterns[0].mask)) or [0]
        return code ^ 1 << (fixed[0] if kind == "prefix" else rng.choice(fixed))
    if kind == "set":
        return rng.choice(rng.choice(test.complement(type).spans or ((code, code),)))
    low, high = bounds(type, test)
    return rng.choice(
        ([low - 1] if code == low else []) + ([high + 1] if code == high else []) or [code]
    )


def _without(type: Type, kind: Kind, code: int, other: int) -> Test:
    """It includes every test of the kind that holds `code` and not `other`."""
    if kind == "interval":
        return Test(((other + 1, type.count - 1) if other < code else (0, other - 1),))
    if kind == "prefix":
        return Test((), (prefix(code, type.width + 1 - (code ^ other).bit_length(), type.width),))
    if kind == "pattern":
        return Test((), (Cube(code ^ other, code & ~other),))
    return Test(((other, other),)).complement(type)


def _unlinked(linked: Sequence[int], rng: Random) -> list[int]:
    """Many vertices with no link between them: always take one with the fewest links left."""
    best: list[int] = []
    for _ in range(max(1, min(20, 1000 // (len(linked) + 1)))):
        order, chosen = rng.sample(range(len(linked)), len(linked)), []
        left = (1 << len(linked)) - 1
        while order:
            chosen.append(min(order, key=lambda vertex: (linked[vertex] & left).bit_count()))
            left &= ~(linked[chosen[-1]] | 1 << chosen[-1])
            order = [vertex for vertex in order if left >> vertex & 1]
        best = max(best, chosen, key=len)
    return best
