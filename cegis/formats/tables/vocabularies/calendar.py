"""Days of the week and months. They are names, but `Mon-Fri` lists five of them."""

import re
from collections.abc import Sequence
from typing import cast

from cegis.formats.tables.cells import Interval, Word
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import Part, Vocabulary, splits, tested_cells, words_in
from cegis.logic.types import Enum, Type
from cegis.runtime.errors import InputError

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_GROUPS = {"weekday": "mon-fri", "weekdays": "mon-fri", "weekend": "sat-sun", "weekends": "sat-sun"}
_GROUPS |= {"daily": "mon-sun", "every day": "mon-sun"}
_RANGE_MARK = re.compile(r" ?(?:[-\u2013\u2014]|\.\.) ?| (?:to|through|thru) ", re.IGNORECASE)

Cycle = Sequence[str]


def _place(text: object, cycle: Cycle) -> int | None:
    """Of a name, or of its first three letters or more."""
    stem = str(text).lower().rstrip(".")
    if len(stem) < 3:
        return None
    return next((place for place, name in enumerate(cycle) if name.startswith(stem)), None)


def _ends(text: str, cycle: Cycle) -> tuple[int, int] | None:
    """Of a range, or twice the place of one name."""
    text = _GROUPS.get(text.lower(), text)
    for low, high in [(text, text), *splits(text, _RANGE_MARK)]:
        first, last = _place(low, cycle), _place(high, cycle)
        if first is not None and last is not None:
            return first, last
    return None


def mentions_calendar_range(text: str) -> bool:
    """Whether it is a range of days or months."""
    if not _RANGE_MARK.search(text):
        return False
    return any(_ends(text, cycle) for cycle in (_DAYS, _MONTHS))


class Calendar(Vocabulary):
    """Inferred only where plain names would be wrong: for ranges, or two spellings of one day."""

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        cells = tested_cells(columns)
        if len(cells) > 1000 or any('"' in cell for cell in cells):
            return None
        texts = [word.text for word in words_in(cells)]
        for cycle in (_DAYS, _MONTHS):
            places = {text.lower(): _place(text, cycle) for text in texts}
            singles = [place for place in places.values() if place is not None]
            has_range = any(map(mentions_calendar_range, cells))
            has_group = bool(singles) and len(singles) < len(places)
            has_twins = len(set(singles)) < len(singles)
            if (has_range or has_group or has_twins) and all(_ends(text, cycle) for text in texts):
                return Enum(tuple(name[:3].title() for name in cycle))
        return None

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        return _cycle_of(type) is not None

    def members(self, word: Word) -> list[Part]:
        cycle = cast(Cycle, _cycle_of(self.type))
        ends = _ends(word.text, cycle)
        if ends is None:
            raise InputError(f"{word.text!r} is not a value of {self.type}")
        first, last = ends
        places = {(first + step) % len(cycle) for step in range((last - first) % len(cycle) + 1)}
        values = cast(Enum, self.type).values
        return [(code, code) for code, value in enumerate(values) if _place(value, cycle) in places]

    def between(self, interval: Interval) -> list[Part]:
        if not (interval.low and interval.high and interval.has_low and interval.has_high):
            raise InputError("write a range of days or months with both its ends, as in Mon-Fri")
        return self.members(Word(f"{interval.low.text}-{interval.high.text}"))


def _cycle_of(type: Type) -> Cycle | None:
    if not isinstance(type, Enum) or type.count not in (len(_DAYS), len(_MONTHS)):
        return None
    cycle = _DAYS if type.count == len(_DAYS) else _MONTHS
    places = {_place(value, cycle) for value in type.values}
    return cycle if places == set(range(len(cycle))) else None
