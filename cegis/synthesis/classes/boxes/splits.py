"""The tests on one field that may part wanted codes from avoided ones, counted in bulk."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cegis.logic.boxes import Test, prefix
from cegis.logic.points import Cube
from cegis.logic.types import Address, Bus, Type

_SEEDS = 200  # addresses whose blocks are tried: any block that matters holds one of them

Array = Any


class Splits(NamedTuple):
    """A family of tests. The arrays count the wanted and the avoided codes that each holds."""

    kept: Array
    admitted: Array
    test: Callable[[int], Test]


def as_array(codes: list[int], type: Type) -> Array:
    return np.array(codes, np.int64 if type.width < 63 else object)


def holds(test: Test, codes: Array) -> Array:
    found = np.zeros(len(codes), bool)
    for low, high in test.spans:
        found |= (low <= codes) & (codes <= high)
    for mask, value in test.patterns:
        found |= codes & mask == value
    return found != test.negated


def splits(type: Type, wanted: Array, avoided: Array, *, holes: bool) -> Iterator[Splits]:
    """With `holes`, also the complements of address blocks that hold no wanted code."""
    wanted, avoided = np.sort(wanted), np.sort(avoided)
    between = partial(_between, wanted, avoided)

    def opposite(some: Splits) -> Splits:
        kept, admitted = len(wanted) - some.kept, len(avoided) - some.admitted
        return Splits(kept, admitted, lambda i: some.test(i).complement(type))

    if isinstance(type, Bus):
        places = np.arange(type.width).astype(wanted.dtype)
        ones, others = ((c[:, None] >> places & 1).sum(0).astype(int) for c in (wanted, avoided))
        yield Splits(ones, others, lambda i: Test((), (Cube(1 << i, 1 << i),)))
        yield Splits(
            len(wanted) - ones, len(avoided) - others, lambda i: Test((), (Cube(1 << i, 0),))
        )
    elif isinstance(type, Address):
        yield _blocks(type, wanted, between)
        if holes:
            around = opposite(_blocks(type, avoided, between))
            yield around._replace(kept=around.kept * (around.kept == len(wanted)))
    elif type.is_ordered:
        ends = np.unique(wanted)
        exact = between(ends, ends)
        yield exact._replace(kept=exact.kept * (exact.kept > 1))  # once is a coincidence
        yield between(ends * 0, ends)
        yield between(ends, ends * 0 + type.count - 1)
    else:
        names = np.union1d(wanted, avoided)
        single = between(names, names)
        yield single
        yield opposite(single)


def _between(wanted: Array, avoided: Array, lows: Array, highs: Array) -> Splits:
    kept, admitted = (
        codes.searchsorted(highs, "right") - codes.searchsorted(lows) for codes in (wanted, avoided)
    )
    return Splits(kept, admitted, lambda i: Test(((int(lows[i]), int(highs[i])),)))


def _blocks(type: Type, addresses: Array, between: Callable[[Array, Array], Splits]) -> Splits:
    width = type.width
    sizes = as_array([1 << place for place in range(width)], type)
    bases = addresses[:: len(addresses) // _SEEDS + 1, None] & -sizes

    def block(index: int) -> Test:
        return Test((), (prefix(int(bases.flat[index]), width - index % width, width),))

    return between(bases.ravel(), (bases + sizes - 1).ravel())._replace(test=block)


def settled(type: Type, test: Test, wanted: Array, stops: Array) -> Test:
    """A number's bound goes halfway to the stops. A block shrinks: the next miss shows its size."""
    if isinstance(type, Address):
        inside = wanted[holds(test, wanted)]
        length = type.width - int(inside.min() ^ inside.max()).bit_length()
        return Test((), (prefix(int(inside[0]), length, type.width),))
    if isinstance(type, Bus) or not type.is_ordered:
        return test
    ((low, high),) = test.spans
    if low == 0:
        stop = int(stops.min())
        return Test(((0, (int(wanted[wanted < stop].max()) + stop) // 2),))
    if high == type.count - 1:
        stop = int(stops.max())
        return Test((((int(wanted[wanted > stop].min()) + stop + 1) // 2, high),))
    return test
