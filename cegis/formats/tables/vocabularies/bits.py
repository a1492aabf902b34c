"""The spellings of one bit, and of a bus."""

import re
from collections.abc import Collection, Sequence

from cegis.formats.tables.cells import DASHES, Word
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import (
    ANY_WORDS,
    Part,
    Vocabulary,
    condition_or_none,
    tested_cells,
    words_in,
)
from cegis.logic.boxes import Test
from cegis.logic.points import Cube
from cegis.logic.types import BOOL, Bus, Type
from cegis.runtime.errors import InputError

TICKS = frozenset("xX\u2713\u2714\u2611\u2705\u221a")
_FALSE = {"0", "0.0", "0,0", "0.00", "false", "f", "no", "n", "off", "-", "neg", "negative"}
_FALSE |= {"falsch", "nein", "faux", "non", "falso", "\u2717", "\u2718", "\u274c"}
_TRUE = {"1", "1.0", "1,0", "1.00", "true", "t", "yes", "y", "on", "+", "pos", "positive"}
_TRUE |= {"wahr", "ja", "vrai", "oui", "verdadero", "verdadeiro", "vero", *TICKS - {"x", "X"}}
_BIT_WILDCARDS = ANY_WORDS | {"x", "either", "both", "y/n", "yes/no", "t/f"}
_PATTERN = re.compile(r"(?:0b)?([01x?*-]+)")


def bit_of(cell: str) -> bool | None:
    """None if the cell is no spelling of a bit."""
    word = cell.lower()
    return word in _TRUE if word in _TRUE or word in _FALSE else None


def bits_of(cells: Collection[str]) -> dict[str, bool] | None:
    """The bit of each cell, if all are bits. Among letters, `f` and `n` are two categories."""
    bits = {}
    for cell in cells:
        bit = bit_of(cell)
        if bit is None:
            return None
        bits[cell] = bit
    words = {cell.lower() for cell in cells}
    if not bits or words in ({"f", "n"}, {"t", "y"}, {"f", "n", "t"}, {"f", "n", "y"}):
        return None
    return bits


def are_bit_strings(cells: Collection[str], *, alone: bool = True) -> bool:
    """Whether all are patterns of one length. Taken `alone`, some must be no decimal number."""
    if not cells or any(cell.strip("01bBxX?*-_ ") for cell in cells):
        return False
    bare = [_digits(cell) for cell in cells]
    if len(set(map(len, bare))) != 1 or len(bare[0]) < 2 or any(b.strip("01x?*-") for b in bare):
        return False
    return not alone or any(not re.fullmatch("-?1[01]*|0x[01]+", cell) for cell in cells)


def bus_of(cells: Collection[str]) -> Bus:
    """For cells that `are_bit_strings`."""
    return Bus(max(len(_digits(cell)) for cell in cells))


def _digits(cell: str) -> str:
    return re.sub("^0b|[_ ]", "", cell.lower())


def _has_signs(column: Column) -> bool:
    return "+" in column.distinct


def _plain_words(cells: Sequence[str]) -> list[str] | None:
    """None if some cell has quotes or an order, as no bit has."""
    conditions = map(condition_or_none, cells)
    if any(condition and condition.is_ordered for condition in conditions):
        return None
    words = words_in(cells)
    return None if any(word.quoted for word in words) else [word.text for word in words]


class Bits(Vocabulary):
    """`x` is a wildcard here, and `-` is false beside `+`."""

    wildcards = _BIT_WILDCARDS

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        for column in columns:
            _refuse_ticks(column)
        cells = tested_cells(columns, cls.wildcards)
        if not cells or bits_of(cells):
            return BOOL
        words = _plain_words(cells) if len(cells) < len(_TRUE) else None
        return BOOL if words and bits_of(words) else None

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        return type == BOOL

    def is_any(self, cell: str) -> bool:
        return super().is_any(cell) and not (cell in DASHES and _has_signs(self.column))

    def test(self, cell: str) -> Test | None:
        bit = None if self.is_any(cell) else bit_of(cell)
        return super().test(cell) if bit is None else Test.only(BOOL, int(bit))

    def code(self, word: Word) -> int:
        bit = bit_of(word.text)
        if bit is None:
            raise InputError("expected a bit, such as 0, 1, true or false")
        return int(bit)


def _refuse_ticks(column: Column) -> None:
    marks = [cell for cell in column.distinct if cell]
    if marks and "" in column.distinct and TICKS.issuperset(marks):
        cause = "beside such marks, an empty cell may mean no or any; write yes, no and any"
        raise column.refusal(marks[0], cause)


class Buses(Vocabulary):
    """As many binary digits as the bus has, some of them wildcards; or a number."""

    wildcards = ANY_WORDS | {"x"}

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        cells = tested_cells(columns, cls.wildcards)
        if any(re.search("[2-9]", cell) for cell in cells):
            return None
        words = _plain_words(cells)
        return bus_of(words) if words and are_bit_strings(words) else None

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        return isinstance(type, Bus)

    def members(self, word: Word) -> list[Part]:
        return [self._pattern(word.text)]

    def code(self, word: Word) -> int:
        pattern = self._pattern(word.text)
        if pattern.width < self.type.width:
            raise InputError("only some of its bits are given; give each bit a column of its own")
        return pattern.value

    def bisect(self, word: Word) -> tuple[int, int]:
        code = self.code(word)
        return code, code + 1

    def _pattern(self, text: str) -> Cube:
        width = self.type.width
        bare = re.sub("[_ ]", "", text.lower())
        match = _PATTERN.fullmatch(bare)
        digits = match[1] if match else ""
        if len(digits) == width:
            mask = "".join("1" if digit in "01" else "0" for digit in digits)
            return Cube(int(mask, 2), int(re.sub("[^1]", "0", digits), 2))
        if len(digits) > 1 and not re.fullmatch("0[bx][01]+", bare):
            raise InputError(f"expected {width} binary digits, or a number such as 0x1f")
        return Cube.of_point(self.type.code(bare), width)
