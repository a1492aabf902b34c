"""Keep a list of boxes in agreement with all that is known, by mending one mistake at a time.

At a point where the list is wrong, the rule that fires there is cut back to leave the point out,
if nothing known needs that part. If the point is still wrong, a rule with its outcome is stretched
over it, or a new box is opened from it upwards. Under `smallest` each counterexample is a corner,
so a box over d numbers takes d + 1 of them. Under any rule, no mend spoils a known point of a
first-match list, and a boundary that creeps is bisected.

>>> import cegis
>>> result = cegis.synthesize("x in 100..199 & y >= 7", inputs="x: 0..999 y: 0..999")
>>> print(result["y0"].program, result.queries)
x in 100..199 & y >= 7 3
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial, reduce
from operator import and_, or_
from typing import Any

from cegis.core.knowledge import Knowledge
from cegis.logic.boxes import Box, Test, box_holds, formula_of_test
from cegis.logic.points import EVERYWHERE, Cube
from cegis.logic.rule_lists import RuleList
from cegis.logic.types import Address, Bus
from cegis.synthesis.classes.boxes import bounds

Set = Any  # of the knowledge's space


class BoxMending:
    """A point is given by the codes of its fields, as `at`, and a rule by its index."""

    def __init__(self, knowledge: Knowledge, start: RuleList) -> None:
        assert knowledge.space is not None
        self.program = start
        self._knowledge = knowledge
        self._space = knowledge.space
        self._signature = start.signature
        self._types = [field.type for field in start.signature]
        self._rules = list(start.rules)
        self._test_set = cache(self._points_of_test)
        self._known: Set = self._space.full ^ self._space.full
        self._previous: list[int] | None = None  # the point that was mended last
        self._creeps = [False] * len(self._types)  # by field: this point is one step from that
        self._corners = 0  # mended points with a field at its first value, less the others

    def __call__(self) -> RuleList:
        knowledge = self._knowledge
        self._known = reduce(or_, knowledge.by_code.values(), self._space.full ^ self._space.full)
        while (point := knowledge.refute(self.program)) is not None:
            self._space.budget.check()
            at = self._signature.codes(point)
            self._observe(at)
            self._mend(at, int(knowledge.value_at(point)))
            old = self.program
            rules = tuple(self._rules)
            self.program = RuleList(old.signature, rules, old.default, old.type, old.form)
        return self.program

    def _observe(self, at: list[int]) -> None:
        """Note what the point suggests about how the mistakes come."""
        if self._previous is not None:
            self._creeps = [abs(a - b) == 1 for a, b in zip(at, self._previous, strict=True)]
        self._previous = at
        fields = zip(at, self._types, strict=True)
        is_corner = any(code == 0 and type.count > 2 for code, type in fields)
        self._corners += 1 if is_corner else -1

    @property
    def _meets_corners(self) -> bool:
        """Whether most mistakes have been the lowest corners of boxes, as under `smallest`."""
        return self._corners > 0

    def _mend(self, at: list[int], code: int) -> None:
        rules, default = self._rules, self.program.default
        while True:
            index = next((i for i, (box, _) in enumerate(rules) if box_holds(box, at)), len(rules))
            outcome = rules[index][1] if index < len(rules) else default
            if outcome == code:
                return
            if index == len(rules) or not self._cut(index, at):
                break
        if self.program.form != "dl" and code == default:  # no term may hold it: grow others anew
            rules[:] = [rule for rule in rules if not box_holds(rule[0], at)]
            return
        wrong = self._known ^ self._knowledge.by_code[code]
        if not self._stretch(index, at, code, wrong):
            self._open(index, at, code, wrong)

    def _cut(self, index: int, at: list[int]) -> bool:
        """Leave the point out of the rule, if no known point suffers."""
        box, code = self._rules[index]
        needed = self._needing(index)
        kept = self._space.lowest(needed)
        if kept is None:
            del self._rules[index]
            return True
        for field, own in enumerate(self._signature.codes(kept)):
            if own != at[field] and (test := self._cut_test(field, box, at[field], own, needed)):
                self._rules[index] = _with(box, field, test), code
                return True
        return False

    def _needing(self, index: int) -> Set:
        """The known points that only this rule gets right."""
        box, code = self._rules[index]
        left = self._reaching(self._set(box) & self._knowledge.by_code[code], index, box)
        needed = left ^ left
        for other, outcome in self._rules[index + 1 :]:
            if left and _overlap(other, box):
                taken = left & self._set(other)
                left ^= taken
                if outcome != code:
                    needed |= taken
        if self.program.default != code:
            needed |= left
        return needed

    def _cut_test(self, field: int, box: Box, out: int, kept: int, needed: Set) -> Test | None:
        """A narrower test that fails `out` and holds the needed points, the first at `kept`."""
        type = self._types[field]

        def keeps(test: Test) -> bool:
            return bool(needed & self._test_set(field, test) == needed)

        if out < kept and bounds.is_number(type):
            # The first needed point was a corner too, so the box probably starts there.
            start = Test(((kept, type.count - 1),))
            if keeps(start):
                return start.meet(box[field] or start)
        for test in bounds.cuts(type, box[field], out, kept):
            if (
                self._meets_corners
                and isinstance(type, Address)
                and out
                and not test.holds(out - 1)
            ):
                continue  # had the block ended, the corner would lie just past it
            if not keeps(test):
                continue
            if self._creeps[field] and bounds.is_number(type):
                return bounds.halfway(test, out > kept, keeps)
            return test
        return None

    def _stretch(self, index: int, at: list[int], code: int, wrong: Set) -> bool:
        """Widen a rule that misses the point in one field only, if the gap suggests one rule."""
        for place in reversed(range(index)):
            box, outcome = self._rules[place]
            if outcome != code:
                continue
            missed = [(f, test) for f, test in enumerate(box) if test and not test.holds(at[f])]
            if len(missed) != 1:
                continue
            ((field, old),) = missed
            type = self._types[field]
            if self._meets_corners and bounds.is_number(type) and at[field] + 1 < old.spans[0][0]:
                continue  # corners come in order, so one further down starts another rule
            seen = self._tests(field)
            for test in bounds.hulls(type, old, at[field], self._creeps[field], seen):
                wider = _with(box, field, None if test.is_any(type) else test)
                if not self._reaching(self._set(wider) & wrong, place, wider):
                    self._rules[place] = wider, code
                    return True
        return False

    def _open(self, index: int, at: list[int], code: int, wrong: Set) -> None:
        """Insert a rule for the point, and widen it for as long as it takes in no wrong point."""
        for other, _ in self._rules[:index]:
            wrong ^= wrong & self._set(other)
        box: list[Test | None] = list(map(Test.only, self._types, at))
        fields = range(len(box))[::-1]
        for field in fields:
            if self._may_be_untested(box, field, at[field]):
                self._widen(box, field, wrong, None)
        for field in fields:
            if box[field] is not None and self._types[field].is_ordered:
                self._widen_upwards(box, field, at[field], wrong)
        self._rules.insert(index, (tuple(box), code))
        self._drop_inside(index)

    def _may_be_untested(self, box: list[Test | None], field: int, value: int) -> bool:
        """A corner lies at a field's first value if the rule has no test there, unless hidden."""
        if not self._meets_corners or not value:
            return True
        wider = self._set(_with(box, field, None))
        return bool(wider & self._known & (self._set(box) ^ self._space.full))

    def _widen_upwards(self, box: list[Test | None], field: int, value: int, wrong: Set) -> None:
        type = self._types[field]
        widen = partial(self._widen, box, field, wrong)
        if isinstance(type, Bus):  # the 0s first: under `smallest`, freeing one moves upwards
            for place in sorted(range(type.width), key=lambda place: value >> place & 1):
                test = box[field]
                mask, bits = EVERYWHERE if test is None else test.patterns[0]
                others = ~(1 << place)
                widen(Test((), (Cube(mask & others, bits & others),)))
            return
        for test in bounds.upper_ends(type, value, self._tests(field)):
            if widen(test):
                return
        if bounds.is_number(type):
            bounds.last_true(value, type.count - 1, lambda high: widen(Test(((value, high),))))

    def _widen(self, box: list[Test | None], field: int, wrong: Set, test: Test | None) -> bool:
        """Give the box this test, unless it would then hold a wrong point."""
        if wrong & self._set(_with(box, field, test)):
            return False
        box[field] = None if test is None or test.is_any(self._types[field]) else test
        return True

    def _drop_inside(self, index: int) -> None:
        """Drop the rules inside this one that change nothing, or each would cost its own cuts."""
        box, code = self._rules[index]
        inside = self._set(box)

        def is_idle(place: int) -> bool:
            other, outcome = self._rules[place]
            if place == index or not _overlap(other, box):
                return False
            points = self._set(other)
            if points & inside != points:
                return False
            if place > index:
                return True
            between = self._rules[place + 1 : index]
            return outcome == code and all(c == code or not _overlap(b, other) for b, c in between)

        self._rules[:] = [rule for place, rule in enumerate(self._rules) if not is_idle(place)]

    def _points_of_test(self, field: int, test: Test) -> Set:
        return self._space.bits(formula_of_test(self._signature.fields[field], test))

    def _set(self, box: Sequence[Test | None]) -> Set:
        sets = [self._test_set(index, test) for index, test in enumerate(box) if test]
        return reduce(and_, reversed(sets)) if sets else self._space.full

    def _reaching(self, points: Set, index: int, box: Box) -> Set:
        """Those of these points of the box that no rule above the index takes."""
        for other, _ in self._rules[:index]:
            if points and _overlap(other, box):
                points ^= points & self._set(other)
        return points

    def _tests(self, field: int) -> Counter[Test]:
        return Counter(test for box, _ in self._rules if (test := box[field]))


def _with(box: Sequence[Test | None], field: int, test: Test | None) -> Box:
    return (*box[:field], test, *box[field + 1 :])


def _overlap(one: Box, other: Box) -> bool:
    """False only if the boxes share no point."""
    for a, b in zip(one, other, strict=True):
        if not (a and b and len(a.spans) + len(a.patterns) == 1 == len(b.spans) + len(b.patterns)):
            continue
        if a.spans and b.spans:
            ((a_low, a_high),), ((b_low, b_high),) = a.spans, b.spans
            if a_high < b_low or b_high < a_low:
                return False
        elif a.patterns and b.patterns and not (a.negated or b.negated):
            (x,), (y,) = a.patterns, b.patterns
            if (x.value ^ y.value) & x.mask & y.mask:
                return False
    return True
