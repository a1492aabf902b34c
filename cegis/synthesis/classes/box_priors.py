"""Guess where a new test ends from the others on its field: exact ports, /24s, known constants.

Only this run's other rules count as evidence, so the first box always reaches as far as it can.
"""

from collections import Counter

from cegis.logic.boxes import Test, prefix
from cegis.logic.points import lowest_one
from cegis.logic.types import Address, Type

_UNSEEN = 0.02  # the weight of a prefix length that no rule has yet, against one that one rule has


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
