"""The values in a column of outcomes."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal

from cegis.formats.tables.cells import DASHES, Word, parse_condition
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies import vocabulary_for
from cegis.formats.tables.vocabularies.bits import TICKS, are_bit_strings, bits_of, bus_of
from cegis.formats.tables.vocabularies.names import refuse_lookalikes, spellings
from cegis.formats.tables.vocabularies.numerals import (
    amount_of,
    number_of,
    plain_value,
    respelled,
    without_marks,
)
from cegis.logic.fields import Field
from cegis.logic.types import BOOL, Bus, Enum, Type, Value
from cegis.runtime.errors import InputError

Codes = list[int | None]  # for each row; None leaves the output free
_FREE_BIT = re.compile(r"[xX?*-]+|(?i:any)")
_CODE = re.compile(r"0[0-9]+")


def outcomes_of_rules(column: Column, inputs_are_bits: bool) -> tuple[Field, Codes]:
    """`-` leaves the output free. An empty cell is null, but in a truth table it is free too."""
    if _holds_marks(column):
        return Field(column.name), [int(cell in TICKS) for cell in column.cells]
    free = {"*"} if "+" in column.distinct else {"*", *DASHES}
    given = [cell for cell in column.distinct if cell.lower() not in {"", "null", *free}]
    type, codes = typed_outcomes(column, given, may_be_bus=inputs_are_bits)
    for cell in codes:
        if cell.lower() == "any" and not column.is_declared:
            cause = "it may be an outcome, or leave the output free; add quotes, or write -"
            raise column.refusal(cell, cause)
    nulls = [cell for cell in column.distinct if cell.lower() == "null"]
    if "" in column.distinct and not (inputs_are_bits and is_bits(type)):
        nulls.append("")
    if nulls:
        wider = widened(type, codes.values(), [None])
        codes = {cell: wider.code(type.value(code)) for cell, code in codes.items()}
        codes |= dict.fromkeys(nulls, wider.code(None))
        type = wider
    return Field(column.name, type), [codes.get(cell) for cell in column.cells]


def _holds_marks(column: Column) -> bool:
    """An action that is taken has an X, and one that is not has nothing."""
    marks = set(column.distinct) - DASHES - {""}
    has_others = len(marks) < len(column.distinct)
    return bool(marks) and has_others and marks <= TICKS and not column.is_declared


def typed_outcomes(
    column: Column, cells: Collection[str], *, may_be_bus: bool = False
) -> tuple[Type, dict[str, int]]:
    """The type of these cells, and the code of each. Among bits, `x` has none."""
    fixed = [cell for cell in cells if not _FREE_BIT.fullmatch(cell) or cell == "-"]
    type = column.type
    if type is None and column.kind is None:
        if bits_of(fixed) or not (fixed or (cells and not may_be_bus)):
            type = BOOL
        elif may_be_bus and are_bit_strings(fixed):
            type = bus_of(fixed)
    if type is not None:
        vocabulary = vocabulary_for(type, column.holding(cells))

        def code(cell: str) -> int:
            return vocabulary.code(_word(cell)) if cell.startswith('"') else vocabulary.value(cell)

        return type, column.read(fixed if is_bits(type) else cells, code)
    values = _values(column, cells)
    type = Enum(tuple(dict.fromkeys(values.values())))
    return type, {cell: type.code(value) for cell, value in values.items()}


def _word(cell: str) -> Word:
    """An outcome is one value, so it needs no quotes even with a comma in it."""
    if not cell.startswith('"'):
        return Word(" ".join(cell.split()))
    first, *others = parse_condition(cell, "names").words
    if others:
        raise InputError("an outcome is one value")
    return first


def _values(column: Column, cells: Collection[str]) -> dict[str, Value]:
    words = column.read(cells, _word)
    if column.kind == "text":
        return {cell: word.text for cell, word in words.items()}
    bare = [cell for cell, word in words.items() if not word.quoted]
    plain = respelled(column, [cell for cell in bare if number_of(without_marks(cell)) is not None])
    numbers = {cell: number_of(plain.get(cell, cell)) for cell in bare}
    amounts = {cell: number for cell, number in numbers.items() if number is not None}
    if any(map(_CODE.fullmatch, amounts)):
        amounts = {}  # codes, such as 01234, are names
    names = {cell: word for cell, word in words.items() if cell not in amounts}
    _refuse_stray_words(column, [cell for cell in bare if cell in names], amounts)
    refuse_lookalikes({word: (column, cell) for cell, word in names.items()})
    listed = spellings(names.values())
    first = {name.casefold(): name for name in reversed(listed)}
    values: dict[str, Value] = {
        cell: word.text if word.quoted else first[word.text.casefold()]
        for cell, word in names.items()
    }
    values |= _amounts(amounts, plain, among_names=bool(names) and column.separator is not None)
    return {cell: values[cell] for cell in cells}


def _refuse_stray_words(column: Column, words: Collection[str], numbers: Collection[str]) -> None:
    if not numbers or column.separator is None:
        return
    for word in words:
        if len(words) < len(numbers) or re.search("[0-9]", word):
            cause = f"it is no number, as the others are; add quotes, or {column.as_text}"
            raise column.refusal(word, cause)


def _amounts(
    numbers: Mapping[str, Decimal], plain: Mapping[str, str], *, among_names: bool
) -> dict[str, Value]:
    """`5%` and `$5` are kept as written, but two spellings of one amount are one outcome."""
    units = {cell: getattr(amount_of(plain.get(cell, cell)), "unit", "") for cell in numbers}
    if not among_names and not any(units.values()):
        return {cell: plain_value(number) for cell, number in numbers.items()}
    has_one_unit = len(set(filter(None, units.values()))) < 2
    first: dict[object, str] = {}
    return {
        cell: first.setdefault(number if has_one_unit else (number, units[cell]), cell)
        for cell, number in numbers.items()
    }


def is_bits(type: Type) -> bool:
    return type == BOOL or isinstance(type, Bus)


def widened(type: Type, used: Iterable[int], more: Iterable[Value]) -> Type:
    """A type that also has these values."""
    lacking = [value for value in more if not has(type, value)]
    if not lacking:
        return type
    codes = range(type.count) if isinstance(type, Enum) or type == BOOL else sorted(set(used))
    return Enum(tuple(dict.fromkeys([*map(type.value, codes), *lacking])))


def has(type: Type, value: Value) -> bool:
    with suppress(InputError):
        return bool(type.value(type.code(value)) == value)
    return False


def code_like(type: Type, value: Value) -> int | None:
    """Of the value as another table spells it: in any letter case, or with its currency."""
    if has(type, value):
        return type.code(value)
    if not isinstance(type, Enum):
        return None
    alike = [code for code, own in enumerate(type.values) if _key(own) == _key(value)]
    return alike[0] if len(alike) == 1 else None


def _key(value: Value) -> object:
    if not isinstance(value, str):
        return (value, "")
    amount = None if _CODE.fullmatch(value) else amount_of(re.sub(r",(?=\d{3}\b)", "", value))
    return (plain_value(amount.number), amount.unit) if amount and amount.unit else value.casefold()
