"""A short condition for a set of inputs: a box, less some exceptions, or a few boxes."""

from collections.abc import Callable, Sequence
from itertools import filterfalse, islice

from attrs import evolve, frozen

from cegis.jobs.decisions.regions import cover, united
from cegis.logic.boxes import Box, Test, tests_in
from cegis.logic.field_notation import box_text, clause_text, text_of_test
from cegis.logic.fields import Signature
from cegis.logic.points import Cube
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, minus, replaced

MAX_BOXES = 256  # that are searched for; a sum of two fields can need millions
_SHOWN = 3  # boxes in a condition for people


@frozen
class Condition:
    """The inputs of `frame` that are in none of `exceptions`, and in one of `options` if any."""

    signature: Signature
    frame: Box
    exceptions: Sequence[Box] = ()
    options: Sequence[Box] = ()
    is_exact: bool = True  # if not, the frame only holds the inputs

    @property
    def is_box(self) -> bool:
        return self.is_exact and not (self.exceptions or self.options)

    def text(self) -> str | None:
        """In the spec language."""
        return self._text() if self.is_exact else None

    def brief(self) -> str:
        """For people, who are spared a long list of boxes."""
        if not self.is_exact:
            return f"part of {self._frame()}"
        if len(self.options) > _SHOWN:
            return f"{len(self.options):,} boxes within {self._frame()}"
        if len(self.exceptions) > _SHOWN:
            return f"{self._frame()}, less {len(self.exceptions):,} exceptions"
        return self._text() if any(self.frame) or not self.is_box else self._frame()

    def _frame(self) -> str:
        return box_text(self.signature, self.frame) if any(self.frame) else "all inputs"

    def _text(self) -> str:
        parts = [box_text(self.signature, self.frame)] if any(self.frame) else []
        parts += map(self._excluded, self.exceptions)
        if self.options:
            either = " | ".join(box_text(self.signature, box) for box in self.options)
            parts.append(f"({either})" if parts else either)
        return " & ".join(parts) or "true"

    def _excluded(self, box: Box) -> str:
        if self.signature.has_only_bools:
            return clause_text(self.signature, box)
        if tests_in(box) > 1:
            return f"!({box_text(self.signature, box)})"
        field, test = next((f, test) for f, test in zip(self.signature, box, strict=True) if test)
        return text_of_test(field, test.complement(field.type))


def condition_of(
    sets: BoxSets, points: Points, bounds: Sequence[Box], earlier: Callable[[Box], list[Box]]
) -> Condition:
    """The points lie in each box of `bounds`, and in none that `earlier` gives for a box."""
    fields = range(len(sets.types))
    frame = sets.hull(points, _simple_meet(sets, bounds), fields)
    outside = minus(sets.valid & sets.box(frame), points)
    if not outside:
        return Condition(sets.signature, frame)
    # The rules themselves are the exceptions that a reader knows. Later ones tend to be wider.
    exceptions, left = [], outside
    for box in (*_excluded_by(sets, bounds), *reversed(earlier(frame))):
        sets.spend(4)
        if held := left & sets.box(box):
            exceptions.append(box)
            left ^= held
            if not left:
                return _tidied(sets, frame, exceptions, ())
    options = list(islice(cover(sets, points, outside), MAX_BOXES + 1))
    most = min(len(options), MAX_BOXES)
    more = list(islice(cover(sets, left, points), most + 1))
    found = []
    if len(options) <= MAX_BOXES:
        found.append(_tidied(sets, frame, (), options))
    if len(more) <= most:
        found.append(_tidied(sets, frame, exceptions + more, ()))
    return min(found, key=_length, default=Condition(sets.signature, frame, is_exact=False))


def _length(condition: Condition) -> int:
    return len(condition.text() or "")


def _simple_meet(sets: BoxSets, boxes: Sequence[Box]) -> Box:
    """A box of simple tests that holds the common points of these."""
    frame: list[Test | None] = [None] * len(sets.types)
    for box in boxes:
        for field, (type, test) in enumerate(zip(sets.types, box, strict=True)):
            if test is not None and test.is_simple(type):
                other = frame[field]
                frame[field] = test if other is None else other.meet(test)
    return tuple(frame)


def _excluded_by(sets: BoxSets, boxes: Sequence[Box]) -> list[Box]:
    """What the tests that are not simple, and so not in the frame, rule out."""
    anything = (None,) * len(sets.types)
    return [
        replaced(anything, field, test.complement(type))
        for box in boxes
        for field, (type, test) in enumerate(zip(sets.types, box, strict=True))
        if test is not None and not test.is_simple(type)
    ]


def _tidied(
    sets: BoxSets, frame: Box, exceptions: Sequence[Box], options: Sequence[Box]
) -> Condition:
    """Tests that the frame implies go, and boxes of one test become part of the frame."""
    exceptions = _shortened(sets, frame, exceptions)
    options = _shortened(sets, frame, options)
    if len(options) == 1 and (both := _meet(frame, options[0])):
        frame, options = both, ()
    kept = []
    for box in exceptions:
        pairs = zip(sets.types, box, strict=True)
        opposite = tuple(test and test.complement(type) for type, test in pairs)
        if tests_in(box) == 1 and (both := _meet(frame, opposite)):
            frame = both
        else:
            kept.append(box)
    return Condition(sets.signature, frame, kept, options)


def _shortened(sets: BoxSets, frame: Box, boxes: Sequence[Box]) -> list[Box]:
    """Each box was chosen for what those before it lack, but later ones may hold it whole."""
    needed, left = [], sets.valid & sets.box(frame)
    for box in reversed(boxes):
        sets.spend(4)
        if len(boxes) == 1 or left & sets.box(box):
            needed.append(_within(sets, frame, box))
            left = minus(left, sets.box(box))
    return [tuple(test and _widest_patterns(test) for test in box) for box in united(needed[::-1])]


def _widest_patterns(test: Test) -> Test:
    """Without those that lie in another, as a /25 does in its /24."""
    patterns, masks = set(test.patterns), {pattern.mask for pattern in test.patterns}

    def is_held(own: Cube) -> bool:
        wider = (mask for mask in masks if mask != own.mask and mask & own.mask == mask)
        return any(Cube(mask, own.value & mask) in patterns for mask in wider)

    return evolve(test, patterns=tuple(filterfalse(is_held, test.patterns)))


def _within(sets: BoxSets, frame: Box, box: Box) -> Box:
    def is_implied(field: int, test: Test) -> bool:
        own = frame[field]
        return own is not None and not minus(sets.test(field, own), sets.test(field, test))

    return tuple(
        None if test is None or is_implied(field, test) else test for field, test in enumerate(box)
    )


def _meet(one: Box, other: Box) -> Box | None:
    """If one test for each field can say it."""
    tests = []
    for a, b in zip(one, other, strict=True):
        test = a.meet(b) if a and b else a or b
        if test is None and a:
            return None
        tests.append(test)
    return tuple(tests)
