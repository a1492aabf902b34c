"""Dates in their usual spellings, and times of day."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property

from cegis.formats.tables.cells import Word
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import Part, Vocabulary, tested_cells
from cegis.logic.types import Date, Time, Type
from cegis.runtime.errors import InputError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|\.)?"
DATE = re.compile(
    r"(?<![\w/])(?<![0-9]\.)(?:"
    r"[0-9]{4}([-/.])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([-/.])[0-9]{1,2}\2[0-9]{4}"
    rf"|[0-9]{{1,2}}/[0-9]{{1,2}}/[0-9]{{2}}|{_DAY}[ -]{_MONTH},?[ -][0-9]{{4}}"
    rf"|[0-9]{{1,2}}-{_MONTH}-[0-9]{{2}}|{_MONTH} {_DAY},? [0-9]{{4}}"
    r")(?:[T ]0?0:00(?::00)?Z?)?(?![0-9/]|\.[0-9])",
    re.IGNORECASE,
)
TIME = re.compile(
    r"(?<![\w:.])(?:[0-9]{1,2}(?::[0-9]{2}){0,2} ?[ap]\.?m\b\.?"
    r"|[0-9]{1,2}(?::[0-9]{2}){1,2}(?![\w:]))",
    re.IGNORECASE,
)
_PLAIN_FORMS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


def _day(text: str, numeric_forms: Sequence[str]) -> date | None:
    bare = re.sub(r"[T ]0?0:00.*|(?<=[0-9])(?:st|nd|rd|th)", "", text, flags=re.IGNORECASE)
    parts = " ".join(re.findall(r"\w+", bare)).lower().replace("sept ", "sep ")
    forms = (*_PLAIN_FORMS, *(_DAY_FIRST if "." in bare else numeric_forms))
    for form in forms:
        with suppress(ValueError):
            return datetime.strptime(parts, form).date()
    return None


def _with_iso_dates(column: Column, cells: Collection[str]) -> dict[str, str]:
    """Whether the day or the month comes first is a property of the column."""
    places = {match[0]: cell for cell in cells for match in DATE.finditer(cell)}
    ways = [{text: _day(text, forms) for text in places} for forms in (_DAY_FIRST, _MONTH_FIRST)]
    whole = [way for way in ways if all(way.values())]
    for text, cell in places.items():
        if not whole and ways[0][text] is None:
            raise column.refusal(cell, f"{text} is no date, or is not written as the others are")
        if whole and whole[0][text] != whole[-1][text]:
            cause = f"{text} may be {whole[0][text]} or {whole[-1][text]}; write it as one of those"
            raise column.refusal(cell, f"{cause}, or {column.as_text}")
    return {cell: DATE.sub(lambda match: str(whole[0][match[0]]), cell) for cell in cells}


def _unquoted(columns: Sequence[Column]) -> list[str]:
    return [cell for cell in tested_cells(columns) if not cell.startswith('"')]


class Dates(Vocabulary):
    """With the year first, with the month's name, or in an order that the column shows."""

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        for cell in _unquoted(columns):
            if (match := DATE.search(cell)) and not cell[: match.start()].endswith(("-", "_")):
                return Date()
        return None

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        return isinstance(type, Date)

    @cached_property
    def plain(self) -> dict[str, str]:
        return _with_iso_dates(self.column, tested_cells([self.column]))

    def bisect(self, word: Word) -> tuple[int, int]:
        code = self.code(word)
        return code, code + 1

    def code(self, word: Word) -> int:
        if not re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", word.text):
            raise InputError(f"expected a date such as 2024-07-01{self.way_out}")
        return self.type.code(word.text)


class Times(Vocabulary):
    """On the 24-hour clock, or with am and pm. A range may run through midnight."""

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        times = [match[0] for cell in _unquoted(columns) for match in TIME.finditer(cell)]
        if not times:
            return None
        has_seconds = any(re.search(":[0-9]{2}:(?!00)", time) for time in times)
        return Time(step=1 if has_seconds else 60)

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        return isinstance(type, Time)

    @cached_property
    def plain(self) -> dict[str, str]:
        cells = tested_cells([self.column])
        for cell in cells:
            marks = {time[0].lower().rstrip(".").endswith("m") for time in TIME.finditer(cell)}
            if len(marks) > 1:
                raise self.column.refusal(cell, "give am or pm with each of its times")
        return {cell: TIME.sub(lambda match: _on_24_hours(match[0]), cell) for cell in cells}

    def backwards(self, first: int, last: int) -> list[Part]:
        return [(first, self.type.count - 1), (0, last)]


def _on_24_hours(text: str) -> str:
    bare = re.sub("[ .]", "", text.upper())
    for form in ("%I%p", "%I:%M%p", "%I:%M:%S%p"):
        with suppress(ValueError):
            return datetime.strptime(bare, form).time().isoformat()
    return text
