"""How a column spells the tests on one type."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import ClassVar

from cegis.formats.tables.cells import WILDCARDS, Condition, Interval, Syntax, Word, parse_condition
from cegis.formats.tables.columns import Column
from cegis.logic.boxes import Span, Test
from cegis.logic.points import Cube
from cegis.logic.types import Type
from cegis.runtime.errors import InputError

Part = Span | Cube  # some codes of a type
ANY_WORDS = WILDCARDS | {
    *("all", "anything", "anyone", "anybody", "anywhere", "anytime", "any time", "any value"),
    *("everyone", "everybody", "everything", "everywhere", "otherwise", "else"),
    *("don't care", "dont care", "don\u2019t care", "do not care", "irrelevant"),
    *("(any)", "<any>", "(all)", "--", "---", "\u2212"),
}
_DASH = re.compile(r" ?[-\u2013\u2014~] ?")


class Vocabulary:
    """Reads the cells of one column. This one knows a type's own values, and ranges of them."""

    syntax: ClassVar[Syntax] = "values"
    wildcards: ClassVar[frozenset[str]] = ANY_WORDS
    range_mark: ClassVar[re.Pattern[str]] = _DASH

    def __init__(self, type: Type, column: Column) -> None:
        self.type, self.column = type, column

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        """The type of undeclared columns of one name, if their cells are of this vocabulary."""
        return None

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        """Whether this is the vocabulary of that type."""
        return True

    @cached_property
    def plain(self) -> dict[str, str]:
        """Cells in their usual spelling, where it takes the whole column to tell what that is."""
        return {}

    @property
    def way_out(self) -> str:
        """The tail of a message about a word that does not suit an inferred type."""
        return "" if self.column.is_declared else f"; {self.column.as_text}"

    def check(self) -> None:
        """Refuse cells that can each be read, but not side by side."""

    def is_any(self, cell: str) -> bool:
        return cell.lower() in self.wildcards

    def test(self, cell: str) -> Test | None:
        """The values that a cell admits, or None for all. Raises InputError with no place."""
        if self.is_any(cell):
            return None
        condition = parse_condition(self.plain.get(cell, cell), self.syntax)
        parts: list[Part] = []
        for item in condition.items:
            parts += self.between(item) if isinstance(item, Interval) else self.members(item)
        self._refuse_overlapping_bounds(condition)
        patterns = [part for part in parts if isinstance(part, Cube)]
        test = Test.of([part for part in parts if not isinstance(part, Cube)], patterns)
        if condition.negated:
            test = test.complement(self.type)
        return None if test.is_any(self.type) else test

    def value(self, cell: str) -> int:
        """The code of a cell that holds one value, as an observation does."""
        return self.code(Word(self.plain.get(cell, cell)))

    def code(self, word: Word) -> int:
        return self.type.code(word.text)

    def bisect(self, word: Word) -> tuple[int, int]:
        """The first code from the word's value on, and the first above it."""
        return self.type.bisect(word.text)

    def is_value(self, text: str) -> bool:
        try:
            self.bisect(Word(text))
        except InputError:
            return False
        return True

    def members(self, word: Word) -> list[Part]:
        """What a word stands for: a value, or a range such as `5-9`."""
        if self.type.is_ordered and not self.is_value(word.text):
            for low, high in splits(word.text, self.range_mark):
                if self.is_value(low) and self.is_value(high):
                    return self.between(Interval(Word(low), Word(high)))
        code = self.code(word)
        return [(code, code)]

    def between(self, interval: Interval) -> list[Part]:
        if not self.type.is_ordered:
            raise InputError("its values have no order")
        low = (0, 0) if interval.low is None else self.bisect(interval.low)
        end = self.type.count
        high = (end, end) if interval.high is None else self.bisect(interval.high)
        first = low[0] if interval.has_low else low[1]
        after = high[1] if interval.has_high else high[0]
        if low[0] > high[0]:
            return self.backwards(first, after - 1)
        return [(first, after - 1)]

    def backwards(self, first: int, last: int) -> list[Part]:
        """The meaning of a range whose end comes before its start."""
        raise InputError("this interval runs backwards")

    def _refuse_overlapping_bounds(self, condition: Condition) -> None:
        """Nobody writes `>=18, <65` to match everyone. FEEL defines it so, and is left alone."""
        if len(condition.items) < 2 or self.column.separator is None:
            return
        bounds = [item for item in condition.items if isinstance(item, Interval)]
        starts = [self.between(bound)[0][0] for bound in bounds if bound.high is None]
        ends = [self.between(bound)[0][1] for bound in bounds if bound.low is None]
        if starts and ends and min(starts) <= max(ends):
            raise InputError(
                "a list holds where any of its items does, so this one holds for every value; "
                "for both bounds at once, write `and` between them"
            )


def splits(text: str, mark: re.Pattern[str] = _DASH) -> Iterable[tuple[str, str]]:
    """The ways to take the text for the two ends of a range."""
    for found in list(mark.finditer(text, 1))[:6]:  # two dates have five dashes
        yield text[: found.start()], text[found.end() :]


def tested_cells(columns: Iterable[Column], wildcards: frozenset[str] = ANY_WORDS) -> list[str]:
    """The distinct cells of these columns that are no wildcards."""
    cells = (cell for column in columns for cell in (*column.distinct, column.allowed or ""))
    return [cell for cell in dict.fromkeys(cells) if cell.lower() not in wildcards]


def condition_or_none(cell: str, syntax: Syntax = "values") -> Condition | None:
    """For inference, which meets the cells of every type."""
    try:
        return parse_condition(cell, syntax)
    except InputError:
        return None


def words_in(cells: Iterable[str]) -> list[Word]:
    """The distinct words of the cells. One that is no test counts as a word."""
    words: list[Word] = []
    for cell in cells:
        condition = condition_or_none(cell)
        words += [Word(cell)] if condition is None else condition.words
    return list(dict.fromkeys(words))
