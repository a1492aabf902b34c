"""Where to call a function of fields, and the formula of one that was called everywhere."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from cegis.logic.fields import Signature
from cegis.logic.formula import Formula, const, ite
from cegis.logic.types import Bus

_MAX_OTHER_VALUES = 64  # of one enum, tried around one point


def all_points(signature: Signature) -> Iterator[int]:
    return map(signature.join, product(*(range(field.type.count) for field in signature)))


def formula_of_table(signature: Signature, values: Sequence[int]) -> Formula:
    """A decision diagram of one bit's values at `all_points`."""
    level, branch = [const(value) for value in values], cache(ite)
    for field in reversed(signature.fields):
        count, spare = field.type.count, (1 << field.type.width) - field.type.count
        rows = (level[start : start + count] for start in range(0, len(level), count))
        level = [node for row in rows for node in row + row[-1:] * spare]
        for bit in reversed(field.variables):
            level = [
                branch(bit, one, zero) for zero, one in zip(level[::2], level[1::2], strict=True)
            ]
    return level[0]


def search_boundaries(
    signature: Signature, point: int, codes: Mapping[int, int], found: dict[int, None]
) -> Iterator[int]:
    """Move one field at a time, and bisect for where the value changes.

    Each point that this yields must be in `codes` before the next is asked for. Those on the two
    sides of each boundary go into `found`.
    """
    start = signature.codes(point)
    for index, field in enumerate(signature):
        type, here = field.type, start[index]

        def moved(code: int, index: int = index) -> int:
            return signature.join([*start[:index], code, *start[index + 1 :]])

        if isinstance(type, Bus):
            found.update(dict.fromkeys(moved(here ^ 1 << place) for place in range(type.width)))
        if not type.is_ordered:
            found.update(dict.fromkeys(map(moved, range(min(type.count, _MAX_OTHER_VALUES)))))
            continue
        for end in (0, type.count - 1):
            same, other = here, end
            yield moved(end)
            if codes[moved(end)] == codes[point]:
                same = end
            while abs(same - other) > 1:
                middle = (same + other) // 2
                yield moved(middle)
                same, other = (
                    (middle, other) if codes[moved(middle)] == codes[point] else (same, middle)
                )
            found.update(dict.fromkeys([moved(same), moved(other)]))
