"""A column of observations as fields, with no look at the labels."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from cegis.formats.tables.cells import Word
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies import vocabulary_for
from cegis.formats.tables.vocabularies.bits import bits_of
from cegis.formats.tables.vocabularies.dates import DATE, TIME, Times
from cegis.formats.tables.vocabularies.names import refuse_lookalikes
from cegis.formats.tables.vocabularies.network import IPV4, IPV6, Addresses
from cegis.formats.tables.vocabularies.numerals import (
    amount_of,
    number_of,
    respelled,
    without_marks,
)
from cegis.formats.text import shown
from cegis.logic.fields import Field
from cegis.logic.types import Date, Enum, ObservedNumber, Type, decimals

MISSING = frozenset({"", "?"})
# Missing only among bits or numbers: in a column of words, "NA" or "none" may be a category.
NO_VALUE = MISSING | {"na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014"}
_INFINITE = re.compile(r"[+-]?inf(?:inity)?", re.IGNORECASE)
_LIKE_A_DATE = re.compile(r"[0-9]{1,4}([./-])[0-9]{1,2}\1[0-9]{2,4}(?:$|[T ])")
_NUMBERS_TO_A_WORD = 3  # with so many more numbers than words, the words are slips


class Measured(NamedTuple):
    """A field, and its code in each row."""

    field: Field
    codes: Sequence[int]


def fields_of(column: Column) -> list[Measured]:
    """A missing number counts as above all others, and adds a field that marks it."""
    if column.type is not None:
        return [_coded(column, column.type, _codes(column, column.type, column.distinct))]
    if column.kind == "text":
        return [_categories(column, {cell: cell or "?" for cell in column.distinct})]
    missing = NO_VALUE - {"-"} if "+" in column.distinct else NO_VALUE
    given = [cell for cell in column.distinct if cell.lower() not in missing]
    if column.kind is None and (bits := bits_of(given)):
        return [_bits(column, bits)]
    if numbers := numbers_in(column, given):
        type, codes = _on_a_scale(numbers, has_missing=len(given) < len(column.distinct))
    elif ordered := _ordered_type(column, given):
        type, codes = ordered, _codes(column, ordered, given)
    else:
        return [_categories(column, names_in(column))]
    fields = [_coded(column, type, dict.fromkeys(column.distinct, type.count - 1) | codes)]
    if len(given) < len(column.distinct):
        is_missing = [int(cell not in codes) for cell in column.cells]
        fields.append(Measured(Field(f"{column.name}=?"), is_missing))
    return fields


def _codes(column: Column, type: Type, cells: Sequence[str]) -> dict[str, int]:
    return column.read(cells, vocabulary_for(type, column.holding(cells)).value)


def _coded(column: Column, type: Type, codes: Mapping[str, int]) -> Measured:
    return Measured(Field(column.name, type), [codes[cell] for cell in column.cells])


def _categories(column: Column, names: Mapping[str, str]) -> Measured:
    type = Enum(tuple(dict.fromkeys(names.values())))
    return _coded(column, type, {cell: type.code(name) for cell, name in names.items()})


def _bits(column: Column, bits: Mapping[str, bool]) -> Measured:
    if len(bits) == len(column.distinct):
        return Measured(Field(column.name), [int(bits[cell]) for cell in column.cells])
    first = {bit: cell for cell, bit in reversed(list(bits.items()))}
    return _categories(column, {c: first[bits[c]] if c in bits else "?" for c in column.distinct})


def numbers_in(column: Column, cells: Sequence[str]) -> dict[str, Decimal]:
    """The number in each of these cells, or nothing if they hold categories."""
    if column.kind is None and any(re.fullmatch("0[0-9]+", cell) for cell in cells):
        return {}  # codes keep their leading zeros
    words = [cell for cell in cells if _number(without_marks(cell)) is None]
    if words:
        _refuse_slips(column, words, len(cells) - len(words))
        return {}
    plain = respelled(column, cells)
    numbers = {cell: _number(plain.get(cell, cell)) for cell in cells}
    units = {getattr(amount_of(plain.get(cell, cell)), "unit", ""): cell for cell in cells}
    if len(units.keys() - {""}) > 1:
        one, other = list(filter(None, units))[:2]
        raise column.refusal(units[other], f"it has another unit than {shown(units[one])}")
    found = {cell: number for cell, number in numbers.items() if number is not None}
    if len(found) < len(cells) and not any(map(DATE.match, cells)):
        _refuse_slips(column, [cell for cell in cells if cell not in found], len(found))
    return found if len(found) == len(cells) else {}


def _number(text: str) -> Decimal | None:
    return Decimal(text) if _INFINITE.fullmatch(text) else number_of(text)


def _refuse_slips(column: Column, words: Sequence[str], numbers: int) -> None:
    """A few words among many numbers, or one among bits, are mistakes and no categories."""
    counts = Counter(column.cells)
    is_lone = len(words) == 1 and counts[words[0]] == 1 and len(column.cells) > 3 and numbers > 1
    if column.kind == "number" or is_lone or numbers >= _NUMBERS_TO_A_WORD + len(words):
        raise column.refusal(words[0], f"it is no number, as the others are; {column.as_text}")


def _on_a_scale(
    numbers: Mapping[str, Decimal], *, has_missing: bool
) -> tuple[Type, dict[str, int]]:
    """Infinite and missing values lie just outside the others."""
    finite = {cell: number for cell, number in numbers.items() if number.is_finite()}
    scale = max(map(decimals, finite.values()), default=0)
    ratios = {cell: number.as_integer_ratio() for cell, number in finite.items()}
    units = {cell: top * 10**scale // bottom for cell, (top, bottom) in ratios.items()}
    low, high = min(units.values(), default=0), max(units.values(), default=0)
    for cell in numbers.keys() - finite.keys():
        units[cell] = high + 1 if numbers[cell] > 0 else low - 1
    low, high = min(low, *units.values()), max(high, *units.values())
    type = ObservedNumber(low, high + 1 if has_missing else high, scale)
    return type, {cell: unit - low for cell, unit in units.items()}


def _ordered_type(column: Column, cells: Sequence[str]) -> Type | None:
    sample = cells[:200]
    if not sample:
        return None
    if 2 * sum(bool(DATE.match(cell) or _LIKE_A_DATE.match(cell)) for cell in sample) > len(sample):
        return Date()
    if all(map(TIME.fullmatch, sample)):
        return Times.infer([column])
    if all(IPV4.fullmatch(cell) or IPV6.match(cell) for cell in sample):
        return Addresses.infer([column])
    return None


def names_in(column: Column) -> dict[str, str]:
    """The category of each cell. Letter case tells none apart, and `?` is a missing value."""
    refuse_lookalikes({Word(cell): (column, cell) for cell in column.distinct})
    first = {cell.casefold(): cell for cell in reversed(column.distinct)}
    return {cell: "?" if cell in MISSING else first[cell.casefold()] for cell in column.distinct}
