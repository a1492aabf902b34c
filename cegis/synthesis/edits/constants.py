"""Choose a test's constants, among all that fit the points known.

A solver's own choice is arbitrary, and may move a threshold by one for each query.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import Literal

from cegis.logic.boxes import Test, block_ends, prefix
from cegis.logic.points import Cube
from cegis.synthesis.edits.encoding import Attempt, Codes
from cegis.synthesis.edits.parts import Hole, Leaf, Measure, NewTest, Shape

# "guess" keeps old constants where it can, and else errs on the side that the smallest
# counterexample corrects at once. "halve" bounds the queries under any rule. "near" is the old test
# with the least change.
FitKind = Literal["guess", "halve", "near", "narrow", "wide", "round"]


def refitted(attempt: Attempt, index: int, fit_kind: FitKind, fields: Sequence[Measure]) -> Attempt:
    """With other constants in one test. It is left alone if none would fit."""
    edit, is_rule = attempt.by_index[index], attempt.is_rule(index)
    if not (edit.test.tests or is_rule):
        return attempt
    inside, outside = attempt.needs(index)
    if isinstance(edit.part, Hole) and not inside:
        return attempt.with_test(index, NewTest(negated=True))
    if negated := edit.test.negated:
        inside, outside = outside, inside
    if is_rule:
        tests = _box(inside, outside, fit_kind, fields) if inside else edit.test.tests
    else:
        (measure,), leaf = edit.test.tests, edit.part
        ins, outs = ({codes[measure] for codes in side} for side in (inside, outside))
        old, shape = None, None
        if isinstance(leaf, Leaf) and leaf.measure is measure and edit.action != "and":
            shape = None if leaf.shape and leaf.shape.is_cell else leaf.shape
            if edit.action == "replace":
                old = leaf.test if leaf.negated == negated else leaf.test.complement(measure.type)
        if not ins and measure.kind != "set" and fit_kind in ("near", "wide"):
            ins = set(ends_of(edit.test.tests[measure], measure)[:1])
        tests = {measure: _fit(measure, ins, outs, fit_kind, old, shape)}
    fits = all(_holds(tests, c) for c in inside) and not any(_holds(tests, c) for c in outside)
    return attempt.with_test(index, NewTest(tests, negated)) if fits else attempt


def narrowest(measure: Measure, code: int) -> Test:
    return _fit(measure, [code], (), "narrow")


def ends_of(test: Test, measure: Measure) -> list[int]:
    """The first and the last code of each of its spans and patterns."""
    blocks = (block_ends(measure.type, pattern) for pattern in test.patterns)
    return [code for ends in (*test.spans, *blocks) for code in ends]


def halfway(one: NewTest, other: NewTest) -> NewTest:
    """Between the ends of their spans, rounded towards `one`; and else as `other`."""
    tests = dict(other.tests)
    for measure in {**one.tests, **tests}:
        if measure.kind == "interval" and Test() not in (
            one.tests.get(measure),
            tests.get(measure),
        ):
            everything = Test.of([(0, measure.type.count - 1)])
            ours, theirs = (side.tests.get(measure, everything).spans[0] for side in (one, other))
            low, high = (
                a + abs(b - a) // 2 * (1 if b > a else -1)
                for a, b in zip(ours, theirs, strict=True)
            )
            tests[measure] = _writable(measure, low, high)
            if tests[measure] == everything and measure not in one.tests:
                del tests[measure]
    return NewTest(tests, other.negated)


def _holds(tests: Mapping[Measure, Test], codes: Codes) -> bool:
    return all(test.holds(codes[measure]) for measure, test in tests.items())


def _box(
    inside: list[Codes], outside: list[Codes], fit_kind: FitKind, fields: Sequence[Measure]
) -> dict[Measure, Test]:
    """From the smallest box, field by field. A field at its first value is likeliest to be free."""
    ins = {m: {codes[m] for codes in inside} for m in fields}
    box = {m: _fit(m, ins[m], (), "narrow") for m in fields}
    if fit_kind != "narrow":
        for measure in sorted(fields, key=lambda m: min(ins[m]) > 0):
            del box[measure]
            if outs := {codes[measure] for codes in outside if _holds(box, codes)}:
                box[measure] = _fit(measure, ins[measure], outs, fit_kind)
    return {m: box[m] for m in fields if m in box and not box[m].is_any(m.type)}


def _fit(
    measure: Measure,
    ins: Collection[int],
    outs: Collection[int],
    fit_kind: FitKind,
    old: Test | None = None,
    shape: Shape | None = None,
) -> Test:
    count = measure.type.count
    step = 2 if shape and measure.type.is_dense else 1
    if shape is not None:
        ins = {*ins, *(end for end in (shape.low, shape.high) if end is not None)}
        ins = ins or list(
            islice((c for c in range(count - 2 * step + 1, -1, -step) if c not in outs), 1)
        )
    if measure.kind == "set":
        more = old.codes() if old else range(count) if fit_kind == "wide" else ()
        return Test.of((c, c) for c in {*ins, *(c for c in more if c not in outs)})
    if not ins:  # trying one value after another would never show that none will do
        return Test()
    if measure.kind != "interval":
        return Test((), (_pattern(measure, ins, outs, fit_kind, old),))
    low, high = min(ins), max(ins)
    if not (shape and shape.single):
        lowest = max((code + 1 for code in outs if code < low), default=0)
        highest = min((code - 1 for code in outs if code > high), default=count - 1)
        was = (old.spans[0][0], old.spans[-1][1]) if old and old.spans else None
        is_exact = was is not None and was[0] == was[1] and low == high and fit_kind == "guess"
        low, high = low - low % step, high + high % step
        low = _end(measure, low, lowest + lowest % step, was and was[0], fit_kind, step)
        if not is_exact:
            high = _end(measure, high, highest - highest % step, was and was[1], fit_kind, step)
        if shape is not None and step > 1:
            low, high = (min(max(end, 2), count - 3) for end in (low, high))
        if shape is not None:
            low = low if shape.low is None else shape.low
            high = high if shape.high is None else shape.high
    return _writable(measure, low, high)


def _writable(measure: Measure, low: int, high: int) -> Test:
    """The first and last of "any number" stand for all beyond, so no test may end beside them."""
    last = measure.type.count - 1
    if measure.type.is_dense:
        low, high = {1: 0, last: last - 1}.get(low, low), {0: 1, last - 1: last}.get(high, high)
    return Test.of([(low, high)])


def _end(
    measure: Measure, inner: int, outer: int, old: int | None, fit_kind: FitKind, step: int
) -> int:
    """One end of a span, anywhere from `inner` to `outer`."""
    least, most = sorted((inner, outer))
    if fit_kind in ("narrow", "wide"):
        return inner if fit_kind == "narrow" else outer
    if old is not None and (fit_kind == "near" or least <= old <= most):
        return min(max(old, least), most)
    if old is None and outer in (0, measure.type.count - 1):
        return outer
    if fit_kind in ("guess", "near"):
        return most
    code = measure.type.roundest(least, most) if fit_kind == "round" else (least + most) // 2
    return code - code % step


def _pattern(
    measure: Measure,
    ins: Collection[int],
    outs: Collection[int],
    fit_kind: FitKind,
    old: Test | None,
) -> Cube:
    width, first = measure.type.width, min(ins)
    differing = reduce(or_, (code ^ first for code in ins))
    was = old.patterns[0] if old and old.patterns and not old.negated else None
    if measure.kind == "prefix":
        longest = width - differing.bit_length()
        shortest = max((width + 1 - (code ^ first).bit_length() for code in outs), default=0)
        aligned = width + 1 - (first & -first).bit_length() if first else 0
        length = {"narrow": longest, "wide": shortest, "guess": aligned}.get(fit_kind)
        length = (shortest + longest) // 2 if length is None else length
        if was is not None and (fit_kind == "near" or shortest <= was.width <= longest):
            length = was.width
        return prefix(first, min(max(length, shortest), longest), width)
    agreeing = (1 << width) - 1 ^ differing
    mask = agreeing if fit_kind == "narrow" else agreeing & was.mask if was else 0
    if was is not None and fit_kind == "near":
        mask &= ~(was.value ^ first)
    for code in sorted(outs, key=lambda code: ((code ^ first) & agreeing).bit_count()):
        if (apart := (code ^ first) & agreeing) and not apart & mask:
            mask |= 1 << apart.bit_length() - 1
    return Cube(mask, first & mask)
