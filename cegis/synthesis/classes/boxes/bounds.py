"""Where a rule's test on one field might end, when it is opened, cut back or stretched.

The guesses follow the other tests on the field: exact ports, /24s, known constants. Only this run's
rules count as evidence, so the first box always reaches as far as it can.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from cegis.logic.boxes import Test, kind_of, prefix
from cegis.logic.points import Cube, lowest_one, ones_of
from cegis.logic.types import Address, Bus, Type

_UNSEEN = 0.02  # the weight of a prefix length that no rule has yet, against one that one rule has


def is_number(type: Type) -> bool:
    """Whether a simple test on it is a range."""
    return kind_of(type) == "interval"


def upper_ends(type: Type, low: int, seen: Counter[Test]) -> list[Test]:
    """Tests that start at `low`, the likeliest first."""
    if isinstance(type, Address):
        return _blocks(low, type.width, seen)
    known = [test for test, _ in seen.most_common() if test.spans[0][0] == low]
    singles = sum(count for test, count in seen.items() if test.spans[0][0] == test.spans[0][1])
    exact = [Test(((low, low),))] if 2 * singles >= seen.total() > 0 else []
    return [*known, *exact, Test(((low, type.count - 1),))]


def _blocks(base: int, width: int, seen: Counter[Test]) -> list[Test]:
    shortest = width - lowest_one(base) if base else 0
    blocks = [Test((), (prefix(base, length, width),)) for length in range(shortest, width + 1)]
    lengths = Counter(test.patterns[0].width for test in seen)

    def odds(block: Test) -> tuple[int, float]:
        """Bayes: the shorter the prefix, the less its base's trailing zeros are a coincidence."""
        length = block.patterns[0].width
        return seen[block], (lengths[length] + _UNSEEN) * 2.0 ** (width - length)

    return sorted(blocks, key=odds, reverse=True)


def cuts(type: Type, test: Test | None, out: int, kept: int) -> Iterator[Test]:
    """The largest simple parts of the test that hold `kept` and not `out`."""
    if isinstance(type, Address):
        length = type.width + 1 - (out ^ kept).bit_length()
        yield Test((), (prefix(kept, length, type.width),))
    elif isinstance(type, Bus):
        mask, value = test.patterns[0] if test else (0, 0)
        for place in reversed(list(ones_of(out ^ kept))):
            bit = 1 << place
            yield Test((), (Cube(mask | bit, value | (kept & bit)),))
    else:
        last = type.count - 1
        rest = []
        if kept < out or not type.is_ordered:
            rest.append((0, out - 1))
        if kept > out or not type.is_ordered:
            rest.append((out + 1, last))
        yield Test.of(rest).meet(test or Test(((0, last),))) or Test()


def hulls(type: Type, test: Test, code: int, creeps: bool, seen: Counter[Test]) -> Iterator[Test]:
    """Simple tests around this one and the code, the likeliest first."""
    if isinstance(type, Bus):
        ((mask, value),) = test.patterns
        apart = (value ^ code) & mask
        if apart.bit_count() == 1:
            yield Test((), (Cube(mask ^ apart, value & ~apart),))
    elif isinstance(type, Address):
        yield from _larger_blocks(test.patterns[0], code, type.width, seen)
    elif type.is_ordered:
        yield from _longer_ranges(type, test, code, creeps, seen)
    else:
        yield Test.of([*test.spans, (code, code)])


def _larger_blocks(block: Cube, code: int, width: int, seen: Counter[Test]) -> list[Test]:
    """Those with the same base, if the code is the first address past the block."""
    base, size = block.value, block.mask & -block.mask
    if code != base + size or base & size:
        return []
    larger = (prefix(base, length, width) for length in range(block.width))
    aligned = [Test((), (cube,)) for cube in larger if cube.value == base]
    return sorted(aligned, key=lambda test: not seen[test])


def _longer_ranges(
    type: Type, test: Test, code: int, creeps: bool, seen: Counter[Test]
) -> Iterator[Test]:
    ((low, high),) = test.spans
    if code == high + 1:
        yield from (longer for longer in upper_ends(type, low, seen) if longer.holds(code))
        yield Test(((low, code),))
    elif code < low:
        if creeps:  # or a boundary far below would be approached step by step
            for shift in range(code.bit_length()):
                yield Test(((code - (code >> shift), high),))
        yield Test(((code, high),))


def halfway(test: Test, is_upper: bool, keeps: Callable[[Test], bool]) -> Test:
    """Move the end that was just cut on, halfway to the last point that is needed."""
    ((low, high),) = test.spans

    def shorter(by: int) -> Test:
        span = (low, high - by) if is_upper else (low + by, high)
        return Test((span,))

    most = last_true(0, high - low, lambda by: keeps(shorter(by)))
    return shorter(most // 2)


def last_true(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """For a condition that holds at `low`, and up to some point. Codes are too large for bisect."""
    while low < high:
        middle = (low + high + 1) // 2
        if holds(middle):
            low = middle
        else:
            high = middle - 1
    return low
