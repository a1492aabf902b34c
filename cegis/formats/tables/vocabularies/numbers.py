"""Tests on numbers."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from cegis.formats.feel.fields import JOINTLY
from cegis.formats.tables.cells import Word
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import (
    Part,
    Vocabulary,
    condition_or_none,
    splits,
    tested_cells,
)
from cegis.formats.tables.vocabularies.numerals import (
    Amount,
    amount_of,
    number_of,
    respelled,
    without_marks,
)
from cegis.formats.text import shown
from cegis.logic.types import AnyNumber, Number, ObservedNumber, Type
from cegis.runtime.errors import InputError

_LEADING_ZERO = re.compile(r"0[0-9]+")
_MULTIPLIER = re.compile(r"[$€£¥₹]?(?:[kKMB]|mn|bn|mio\.?|thousand|million|billion)|[$€£¥₹].+")
_OPENS_WITH_BOUND = re.compile(r"[\[(\]] ?-?[0-9.]+ ?(?:[,;]|\.\.)")
_MAY_HOLD_NUMBER = re.compile(r"\d")


class Numbers(Vocabulary):
    """A currency or a unit is dropped, so the column may have only one."""

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        is_declared = any(column.kind == "number" for column in columns)
        if not is_declared and not _holds_numbers(tested_cells(columns)):
            return None
        found = [(column, *pair) for column in columns for pair in cls(_ANY, column)._amounts()]
        _refuse_two_units(found)
        return AnyNumber.around([_scaled(amount, column.type) for column, _, amount in found])

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        return isinstance(type, Number)

    @cached_property
    def plain(self) -> dict[str, str]:
        cells = tested_cells([self.column])
        return respelled(self.column, cells, self.column.type or self.type, are_tests=True)

    def check(self) -> None:
        _refuse_two_units([(self.column, *pair) for pair in self._amounts()])

    def bisect(self, word: Word) -> tuple[int, int]:
        first, after = self.type.bisect(self._number(word))
        if isinstance(self.type, AnyNumber) and (not first or after == self.type.count):
            raise InputError(f"it is farther out than the spec's own numbers; {JOINTLY}")
        return first, after

    def code(self, word: Word) -> int:
        if isinstance(self.type, AnyNumber):
            return self.bisect(word)[0]
        return self.type.code(self._number(word))

    def is_value(self, text: str) -> bool:
        return amount_of(text) is not None

    def members(self, word: Word) -> list[Part]:
        if isinstance(self.type, ObservedNumber) and self.is_value(word.text):
            first, after = self.bisect(word)  # a number that no row has matches none
            return [(first, after - 1)]
        return super().members(word)

    def _number(self, word: Word) -> str:
        amount = amount_of(word.text)
        if amount is None:
            raise InputError(f"{shown(word.text)} is not a number{self.way_out}")
        return f"{_scaled(amount, self.column.type or self.type):f}"

    def _amounts(self) -> Iterator[tuple[str, Amount]]:
        """Each number that can be read, with its cell. `test` refuses the rest."""
        for cell in tested_cells([self.column]):
            condition = condition_or_none(self.plain.get(cell, cell))
            if condition is None:
                continue
            for word in condition.words:
                for amount in _amounts_in(word.text):
                    yield cell, amount


_ANY = AnyNumber.around([])


def _amounts_in(text: str) -> list[Amount]:
    """The number, or the ends of `5-9`, or nothing."""
    if amount := amount_of(text):
        return [amount]
    for low, high in splits(text):
        if (first := amount_of(low)) and (last := amount_of(high)):
            return [first, last]
    return []


def _holds_numbers(cells: Sequence[str]) -> bool:
    """Whether some cell is a number or a test on numbers, and the others are no codes."""
    values: list[Word] = []
    for cell in filter(_MAY_HOLD_NUMBER.search, cells):
        if _OPENS_WITH_BOUND.match(cell):
            return True
        condition = condition_or_none(without_marks(cell))
        if condition is None:
            continue
        for word in condition.words:
            ends = [] if word.quoted else _amounts_in(word.text)
            if ends and (condition.is_ordered or len(ends) == 2):
                return True
            values.append(word)
    if any(cell.startswith('"') or _has_code(cell) for cell in cells):
        return False
    return any(number_of(word.text) is not None for word in values)


def _has_code(cell: str) -> bool:
    return any(map(_LEADING_ZERO.fullmatch, cell.split(", ")))


def _scaled(amount: Amount, type: Type | None) -> Decimal:
    """A percentage is a fraction where the declared range ends at 1."""
    if amount.unit != "%" or not isinstance(type, Number) or type.is_dense:
        return amount.number
    top = type.value(type.count - 1)
    if 1 < top < 10:
        raise InputError(f"in {type}, a percentage may be a fraction or not; write a plain number")
    return amount.number / 100 if top <= 1 else amount.number


def _refuse_two_units(found: Sequence[tuple[Column, str, Amount]]) -> None:
    units: dict[str, str] = {}
    for column, cell, amount in found:
        if _MULTIPLIER.fullmatch(amount.unit):
            raise column.refusal(cell, "write the number in full")
        if amount.unit and not (amount.unit == "%" and column.type):
            units.setdefault(amount.unit.lower().rstrip("s.") or "s", cell)
        if len(units) > 1:
            raise column.refusal(
                cell, f"it has another unit than {shown(next(iter(units.values())))}"
            )
    bare = [(column, cell, a.number) for column, cell, a in found if a.number and not a.unit]
    if "%" in units and bare and all(abs(number) <= 1 for _, _, number in bare):
        column, cell, _ = bare[0]
        cause = f"beside {shown(units['%'])} it may be a fraction or a percentage; add a % sign, "
        raise column.refusal(cell, cause + f"or declare '{column.name}: 0.00..1.00'")
