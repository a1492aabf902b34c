"""Reorder a list, and merge two rules into the box around them wherever some order allows it.

Each rule *owns* the points that it decides. It must stand before every rule of another outcome
that holds one of them, and any order that respects this gives a right list. So two rules merge
if the box around them holds no point of another outcome whose owner must stand after either.
"""

from collections.abc import Iterator
from itertools import islice
from random import Random

from cegis.logic.boxes import Box
from cegis.logic.points import ones_of
from cegis.synthesis.minimize.boxes.geometry import Overlaps, bounds, corner, join
from cegis.synthesis.minimize.boxes.labels import Codes, Draft
from cegis.synthesis.minimize.boxes.sets import LabelledSets, minus

_CORNERS = 2
_PAIRS = 6000  # tried in one pass: all those of about 150 rules, and the nearest ones of more


class Precedence:
    """Sets of rules are integers, with a bit for each.

    If `rough`, a rule owns its whole box. That allows fewer merges, and builds no large set.
    """

    def __init__(self, sets: LabelledSets, draft: Draft, *, rough: bool = False) -> None:
        self.sets, self.default, self.rng = sets, draft.default, Random(0)
        self.rules = dict(enumerate(draft.rules))
        boxes = [box for box, _ in draft.rules]
        if rough:
            self.owned, self.rest, self.step = list(map(sets.box, boxes)), None, sets.box_step
        else:
            *self.owned, self.rest = sets.decided(draft.rules, sets.care)
            self.step = sets.step
        self.overlaps = Overlaps(sets.types, boxes)
        self.grown = 0  # rules that `overlaps` knows at a smaller size
        self.with_code = dict.fromkeys((code for _, code in draft.rules), 0)
        for index, (_, code) in self.rules.items():
            self.with_code[code] |= 1 << index
        self.after = [0] * len(self.rules)  # directly or not
        for index, (box, code) in reversed(self.rules.items()):
            for other in ones_of(self.overlaps(box) & ~self.with_code[code] & -(2 << index)):
                if not self.after[index] >> other & 1:
                    sets.effort.spend(3 * self.step)
                    if self.owned[index] & sets.box(self.rules[other][0]):
                        self.after[index] |= 1 << other | self.after[other]

    def merge(self) -> bool:
        """Merge what can be, and tell whether anything was."""
        count = len(self.rules)
        for first, second in islice(self._pairs(), _PAIRS):
            if first in self.rules and second in self.rules:
                self._merge(first, second)
        return len(self.rules) < count

    def _pairs(self) -> Iterator[tuple[int, int]]:
        """Rules of one outcome, starting with the neighbours when sorted from any field on."""
        types, seen = self.sets.types, set()
        keys = {i: list(map(bounds, types, box)) for i, (box, _) in self.rules.items()}
        orders = [
            sorted(ones_of(group), key=lambda i: keys[i][field:] + keys[i][:field])
            for group in self.with_code.values()
            for field in range(len(types))
        ]
        for distance in range(1, max(map(len, orders), default=0)):
            for order in orders:
                self.sets.effort.spend(len(order))
                for a, b in zip(order, order[distance:], strict=False):
                    if (pair := (min(a, b), max(a, b))) not in seen:
                        seen.add(pair)
                        yield pair

    def _merge(self, first: int, second: int) -> None:
        sets, code = self.sets, self.rules[first][1]
        box = join(sets.types, self.rules[first][0], self.rules[second][0])
        after = self.after[first] | self.after[second]
        corners = (corner(sets.types, box, self.rng) for _ in range(_CORNERS))
        if sets.is_total and any(self._blocks(codes, code, after) for codes in corners):
            return
        if code != self.default and self._meets_rest(box, first, second):
            return
        others = (self.overlaps(box) | self.grown) & ~self.with_code[code]
        if any(self._owners(box, others & after)):
            return
        before = sum(self._owners(box, others & ~after)) | 1 << first | 1 << second
        del self.rules[second]
        self.rules[first] = box, code
        self.owned[first] |= self.owned[second]
        self.owned[second] = sets.empty
        self.grown |= 1 << first
        for index in self.rules:
            if self.after[index] & before or before >> index & 1:
                self.after[index] |= after | (index != first) << first
        sets.effort.spend(len(self.rules))

    def _blocks(self, codes: Codes, code: int, after: int) -> bool:
        """Most pairs fail at a corner of their box, which spares all work on sets."""
        self.sets.effort.spend(4 * len(codes))
        owner = next(self.overlaps.holding(codes), None)
        if owner is None:
            return code != self.default
        is_other = not self.with_code[code] >> owner & 1
        return is_other and bool(after >> owner & 1)

    def _meets_rest(self, box: Box, first: int, second: int) -> bool:
        """Whether the box around two rules may hold a point that is left to the default."""
        held = self.sets.box(box)
        self.sets.effort.spend(6 * self.step)
        if self.rest is not None:
            return bool(self.rest & held)
        return bool(minus(held & self.sets.valid, self.owned[first] | self.owned[second]))

    def _owners(self, box: Box, among: int) -> Iterator[int]:
        held = self.sets.box(box)
        for index in ones_of(among):
            self.sets.effort.spend(2 * self.step)
            if self.owned[index] & held:
                yield 1 << index

    def ordered(self, rng: Random | None = None) -> Draft:
        """A right list: as near to the old order as may be, or shuffled."""
        wanted = list(self.rules)
        if rng:  # a rule can grow over those before it, so one outcome at a time is put back
            delay = {code: 2 * rng.random() for code in self.with_code}
            wanted.sort(key=lambda index: delay[self.rules[index][1]] + rng.random())
        before: dict[int, list[int]] = {index: [] for index in wanted}
        for index in sorted(wanted, key=lambda i: -self.after[i].bit_count()):
            for other in ones_of(self.after[index]):
                before.get(other, []).append(index)
        self.sets.effort.spend(sum(map(len, before.values())) // 2)
        order = dict.fromkeys(i for index in wanted for i in (*before[index], index))
        return Draft([self.rules[index] for index in order], self.default)
