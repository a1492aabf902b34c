"""Two columns that hold the ends of one interval, such as `Min age` and `Max age`."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from attrs import evolve

from cegis.formats.tables.cells import WILDCARDS
from cegis.formats.tables.columns import Column
from cegis.formats.tables.roles import evidence
from cegis.formats.tables.roles.annotations import unsure
from cegis.formats.tables.vocabularies.numerals import number_of
from cegis.formats.text import shown

_ENDS = {"min": "max", "minimum": "maximum", "from": "to", "low": "high", "lower": "upper"}
_ENDS |= {"start": "end", "von": "bis"}
_SHORT_TABLE = 30  # rows: no longer a table has bands that cannot be told from measurements


def _pairs(columns: Sequence[Column]) -> Iterator[tuple[Column, Column, str]]:
    """The columns of the low and the high end, with the name of what they bound."""
    undecided = {c.words: c for c in columns if evidence.is_open(c) and not c.is_declared}
    for words, low in undecided.items():
        for first, last in _ENDS.items():
            high = undecided.get(re.sub(rf"^{first}\b|\b{first}$", last, words))
            if high is None or high is low or not (_holds_ends(low) and _holds_ends(high)):
                continue
            name = re.sub(rf"^{first}[\W_]*|[\W_]*{first}$", "", low.name, flags=re.IGNORECASE)
            yield low, high, name


def _holds_ends(column: Column) -> bool:
    ends = [cell for cell in column.distinct if cell.lower() not in WILDCARDS]
    is_plain = all(re.fullmatch(r"[-$€£]*[0-9][0-9.,:/ -]*[%€]?", cell) for cell in ends)
    return is_plain and not evidence.holds_bits(column)


def has_bands(columns: Sequence[Column]) -> bool:
    """Whether some pair holds intervals that follow one another, as measurements do not."""
    for low, high, _ in _pairs(columns):
        ends = {(_number(a), _number(b)) for a, b in zip(low.cells, high.cells, strict=True)}
        bands = sorted((a, b) for a, b in ends if a is not None and b is not None)
        are_apart = all(one[1] <= other[0] for one, other in pairwise(bands))
        if len(ends) <= _SHORT_TABLE and are_apart and all(a <= b for a, b in bands):
            return True
    return False


def _number(cell: str) -> Decimal | None:
    return number_of(re.sub(r"(?<=[0-9])[-:,](?=[0-9])", "", cell))


def with_joined_bands(columns: Sequence[Column]) -> list[Column]:
    """Of rules. Each such pair becomes one column of intervals, with both ends included."""
    joined = list(columns)
    for low, high, name in _pairs(columns):
        if not name or name in (column.name for column in joined):
            raise unsure(
                low, f"with {shown(high.name)}, the ends of intervals; write those as 5..9"
            )
        _refuse_shared_ends(low, high)
        cells = list(map(_interval, low.cells, high.cells))
        both = evolve(low, name=name, header=name, cells=cells, position=None, role="input")
        joined = [both if column is low else column for column in joined if column is not high]
    return joined


def _refuse_shared_ends(low: Column, high: Column) -> None:
    bands = [(a, b) for a, b in zip(low.cells, high.cells, strict=True) if a != b]
    starts = {start for start, _ in bands if start.lower() not in WILDCARDS}
    for _, end in bands:
        if end in starts:
            cause = (
                f"it is also a {shown(low.name)}, so it is unclear which band has it; "
                "write one column of intervals, as in [5..9)"
            )
            raise high.refusal(end, cause)


def _interval(low: str, high: str) -> str:
    if low.lower() in WILDCARDS:
        return "any" if high.lower() in WILDCARDS else f"<={high}"
    if high.lower() in WILDCARDS:
        return f">={low}"
    return low if low == high else f"{low}..{high}"
