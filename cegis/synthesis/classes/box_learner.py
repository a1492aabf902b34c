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
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from operator import and_, or_
from typing import Any

from cegis.core.knowledge import Knowledge
from cegis.logic.boxes import Box, Test, box_holds, formula_of_test, prefix
from cegis.logic.fields import Signature
from cegis.logic.points import Cube, ones_of
from cegis.logic.rule_lists import RuleList
from cegis.logic.types import Address, Bus, Type
from cegis.synthesis.classes.box_priors import upper_ends

Set = Any  # of the knowledge's space


class BoxLearner:
    def __init__(self, knowledge: Knowledge, start: RuleList) -> None:
        assert knowledge.space is not None
        self._knowledge, self._space, self.program = knowledge, knowledge.space, start
        self._signature: Signature = start.signature
        self._types = [field.type for field in start.signature]
        self._rules, self._previous = list(start.rules), [-2] * len(self._types)
        fields = start.signature.fields
        self._test_set = cache(lambda i, test: self._space.bits(formula_of_test(fields[i], test)))
        self._corners = 0  # mended points with a field at its first value, less the others

    def __call__(self) -> RuleList:
        knowledge = self._knowledge
        self._known = reduce(or_, knowledge.by_code.values(), self._space.full ^ self._space.full)
        while (point := knowledge.refute(self.program)) is not None:
            self._space.budget.check()
            code = knowledge.value_at(point)
            assert code is not None
            self._mend(self._signature.codes(point), int(code))
            old = self.program
            self.program = RuleList(
                old.signature, tuple(self._rules), old.default, old.type, old.form
            )
        return self.program

    def _mend(self, at: list[int], code: int) -> None:
        rules, default = self._rules, self.program.default
        self._creeps = [abs(a - b) == 1 for a, b in zip(at, self._previous, strict=True)]
        self._previous = at
        self._corners += (
            1 if any(c == 0 and t.count > 2 for c, t in zip(at, self._types, strict=True)) else -1
        )
        while True:
            index = next((i for i, (box, _) in enumerate(rules) if box_holds(box, at)), len(rules))
            if (rules[index][1] if index < len(rules) else default) == code:
                return
            if index == len(rules) or not self._cut(index, at):
                break
        if self.program.form != "dl" and code == default:  # no term may hold it: grow others anew
            rules[:] = [rule for rule in rules if not box_holds(rule[0], at)]
            return
        wrong = self._known ^ self._knowledge.by_code[code]
        if not self._stretch(index, at, code, wrong):
            self._open(index, at, code, wrong)

    def _set(self, box: Sequence[Test | None]) -> Set:
        sets = [self._test_set(index, test) for index, test in enumerate(box) if test]
        return reduce(and_, reversed(sets)) if sets else self._space.full

    def _reaching(self, points: Set, index: int, box: Box) -> Set:
        """Those of these points of the box that no rule above the index takes."""
        for other, _ in self._rules[:index]:
            if points and _overlap(other, box):
                points ^= points & self._set(other)
        return points

    def _cut(self, index: int, at: list[int]) -> bool:
        box, code = self._rules[index]
        left = self._reaching(self._set(box) & self._knowledge.by_code[code], index, box)
        needed = left ^ left  # the known points that only this rule gets right
        for other, outcome in self._rules[index + 1 :]:
            if left and _overlap(other, box):
                taken = left & self._set(other)
                left, needed = left ^ taken, needed | taken if outcome != code else needed
        needed = needed | left if self.program.default != code else needed
        if (kept := self._space.lowest(needed)) is None:
            del self._rules[index]
            return True
        for field, own in enumerate(self._signature.codes(kept)):

            def keeps(test: Test, field: int = field) -> bool:
                return bool(needed & self._test_set(field, test) == needed)

            if own != at[field]:
                options = _cuts(self._types[field], box[field], at[field], own)
                if self._corners > 0 and isinstance(self._types[field], Address):
                    # Had the block ended, the corner would lie just past it: this is an exception.
                    options = (
                        test for test in options if test.holds(at[field] - 1) or not at[field]
                    )
                if at[field] < own and _is_number(self._types[field]):
                    # The first needed point was a corner too, so the box probably starts there.
                    start = Test(((own, self._types[field].count - 1),))
                    if keeps(start):
                        self._rules[index] = (
                            _with(box, field, start.meet(box[field] or start)),
                            code,
                        )
                        return True
                if test := next(filter(keeps, options), None):
                    if self._creeps[field] and _is_number(self._types[field]):
                        test = _halfway(test, at[field] > own, keeps)
                    self._rules[index] = _with(box, field, test), code
                    return True
        return False

    def _stretch(self, index: int, at: list[int], code: int, wrong: Set) -> bool:
        """Widen a rule that misses the point in one field only, if the gap suggests one rule."""
        for place in reversed(range(min(index, len(self._rules)))):
            box, outcome = self._rules[place]
            missed = (
                [f for f, test in enumerate(box) if test and not test.holds(at[f])]
                if outcome == code
                else []
            )
            if len(missed) == 1 and (old := box[field := missed[0]]):
                if (
                    self._corners > 0
                    and _is_number(self._types[field])
                    and at[field] + 1 < old.spans[0][0]
                ):
                    continue  # corners come in order, so one further down starts another rule
                for test in _hulls(
                    self._types[field], old, at[field], self._creeps[field], self._tests(field)
                ):
                    wider = _with(box, field, None if test.is_any(self._types[field]) else test)
                    if not self._reaching(self._set(wider) & wrong, place, wider):
                        self._rules[place] = wider, code
                        return True
        return False

    def _open(self, index: int, at: list[int], code: int, wrong: Set) -> None:
        for other, _ in self._rules[:index]:
            wrong ^= wrong & self._set(other)
        box: list[Test | None] = [
            Test.only(type, c) for type, c in zip(self._types, at, strict=True)
        ]

        def takes(field: int, test: Test | None) -> bool:
            if fits := not wrong & self._set(_with(tuple(box), field, test)):
                box[field] = None if test is None or test.is_any(self._types[field]) else test
            return fits

        for field in reversed(range(len(box))):
            # A corner lies at a field's first value if the rule has no test there, unless hidden.
            wider = self._set(_with(tuple(box), field, None))
            if (
                self._corners <= 0
                or not at[field]
                or wider & self._known & (self._set(box) ^ self._space.full)
            ):
                takes(field, None)
        for field in reversed(range(len(box))):
            type, value = self._types[field], at[field]
            if box[field] is None or not type.is_ordered:
                continue
            if isinstance(type, Bus):  # the 0s first: under `smallest`, freeing one moves upwards
                for place in sorted(range(type.width), key=lambda place: value >> place & 1):
                    ((mask, bits),) = (box[field] or Test((), (Cube(0, 0),))).patterns
                    takes(field, Test((), (Cube(mask & ~(1 << place), bits & ~(1 << place)),)))
                continue
            guesses = upper_ends(type, value, self._tests(field))
            if not any(takes(field, test) for test in guesses) and _is_number(type):
                _last_true(value, type.count - 1, lambda high: takes(field, Test(((value, high),))))  # noqa: B023
        self._rules.insert(index, (tuple(box), code))
        self._drop_inside(index)

    def _drop_inside(self, index: int) -> None:
        """Drop the rules inside this one that change nothing, or each would cost its own cuts."""
        box, code = self._rules[index]
        inside, kept = self._set(box), list[tuple[Box, int]]()
        for place in reversed(range(len(self._rules))):
            other, outcome = self._rules[place]
            is_idle = (
                place != index
                and _overlap(other, box)
                and self._set(other) & inside == self._set(other)
            )
            if is_idle and place < index:
                between = self._rules[place + 1 : index]
                is_idle = outcome == code and all(
                    c == code or not _overlap(b, other) for b, c in between
                )
            if not is_idle:
                kept.append((other, outcome))
        self._rules[:] = reversed(kept)

    def _tests(self, field: int) -> Counter[Test]:
        return Counter(test for box, _ in self._rules if (test := box[field]))


def _is_number(type: Type) -> bool:
    return type.is_ordered and not isinstance(type, Address | Bus)


def _with(box: Box, field: int, test: Test | None) -> Box:
    return (*box[:field], test, *box[field + 1 :])


def _overlap(one: Box, other: Box) -> bool:
    """False only if the boxes share no point."""
    for a, b in zip(one, other, strict=True):
        if a and b and len(a.spans) + len(a.patterns) == 1 == len(b.spans) + len(b.patterns):
            if (
                a.spans
                and b.spans
                and (a.spans[0][1] < b.spans[0][0] or b.spans[0][1] < a.spans[0][0])
            ):
                return False
            if a.patterns and b.patterns and not (a.negated or b.negated):
                (x,), (y,) = a.patterns, b.patterns
                if (x.value ^ y.value) & x.mask & y.mask:
                    return False
    return True


def _cuts(type: Type, test: Test | None, out: int, kept: int) -> Iterator[Test]:
    """The largest simple parts of the test that hold `kept` and not `out`."""
    if isinstance(type, Address):
        yield Test((), (prefix(kept, type.width + 1 - (out ^ kept).bit_length(), type.width),))
    elif isinstance(type, Bus):
        mask, value = test.patterns[0] if test else (0, 0)
        for place in reversed(list(ones_of(out ^ kept))):
            yield Test((), (Cube(mask | 1 << place, value | kept & 1 << place),))
    else:
        last = type.count - 1
        rest = [(0, out - 1)] if kept < out or not type.is_ordered else []
        if kept > out or not type.is_ordered:
            rest.append((out + 1, last))
        yield Test.of(rest).meet(test or Test(((0, last),))) or Test()


def _hulls(type: Type, test: Test, code: int, creeps: bool, seen: Counter[Test]) -> Iterator[Test]:
    """Simple tests around this one and the code, the likeliest first."""
    if isinstance(type, Address | Bus):
        ((mask, value),) = test.patterns
        apart = (value ^ code) & mask
        if isinstance(type, Bus):
            yield from (
                [Test((), (Cube(mask ^ apart, value & ~apart),))] if apart.bit_count() == 1 else []
            )
        elif code == value + (mask & -mask) and not value & mask & -mask:  # the block was too small
            blocks = (
                Test((), (prefix(value, length, type.width),)) for length in range(mask.bit_count())
            )
            aligned = [block for block in blocks if block.patterns[0].value == value]
            yield from sorted(aligned, key=lambda block: not seen[block])
    elif not type.is_ordered:
        yield Test.of([*test.spans, (code, code)])
    else:
        ((low, high),) = test.spans
        if code == high + 1:
            yield from (t for t in upper_ends(type, low, seen) if t.holds(code))
        if code < low and creeps:  # or a boundary far below would be approached step by step
            yield from (
                Test(((code - (code >> shift), high),)) for shift in range(code.bit_length())
            )
        if code < low or code == high + 1:
            yield Test(((min(low, code), max(high, code)),))


def _halfway(test: Test, is_upper: bool, keeps: Callable[[Test], bool]) -> Test:
    """Move the end that was just cut on, halfway to the last point that is needed."""
    ((low, high),) = test.spans

    def shorter(by: int) -> Test:
        return Test(((low, high - by) if is_upper else (low + by, high),))

    return shorter(_last_true(0, high - low, lambda by: keeps(shorter(by))) // 2)


def _last_true(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """For a condition that holds at `low`, and up to some point."""
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if holds(middle) else (low, middle - 1)
    return low
