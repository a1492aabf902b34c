"""Names. A name is what can be nothing else: a word that may be a test is understood or refused."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import cast

from cegis.formats.feel.fields import JOINTLY
from cegis.formats.tables.cells import WILDCARDS, Word, parse_condition
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import ANY_WORDS, Part, Vocabulary, tested_cells
from cegis.formats.tables.vocabularies.calendar import mentions_calendar_range
from cegis.formats.text import shown
from cegis.logic.boxes import Test
from cegis.logic.types import AnyName, Enum, Type
from cegis.runtime.errors import InputError

# Each stands for every name that its column does not list.
OTHER_WORDS = frozenset({"other", "others", "all other", "all others", "any other", "rest"})
OTHER_WORDS |= {"the rest", "anything else", "everything else", "everyone else", "anyone else"}
_COMPARATIVE = r"(?:above|below|over|under|higher|lower|more|less|better|worse|up|later|earlier)"
_DOUBTS = {
    r"[*?\\^~%]|\+$|\$$|^\.|^/.+/$": "it may be a pattern",
    r"\.\.|^(\w) ?[-\u2013] ?(?!\1)\w$": "it may be a range, and names have no order",
    r"^([^\W\d]+) ?[0-9]+ ?(?:[-\u2013]|to) ?\1 ?[0-9]+$": "it may be a range of names",
    r"[/ :][0-9]+[-:][0-9]+$|^(?:tcp|udp)[/ :](?:any|all)$": "it may hold a range",
    rf"\b(?:or|and|&) {_COMPARATIVE}$|^at (?:least|most) |^{_COMPARATIVE} than ": (
        "it may be a comparison, and names have no order"
    ),
    r"\b(?:not|except|excluding|excl|unless|but|neither)\b(?!-)": (
        "it may be a negation, which is written not(a, b)"
    ),
    r"^(?:n/a|n\.a\.|both|either|(?:any|all|every) .*)$": "it may mean any",
    r"^(?:ditto|same|same as above|as above|idem|''|\u3003|\u201d)$": "it may be a ditto",
    r"^(?:contains|matches|like|(?:starts|begins|ends) with|(?:one|none) of)\b|^in ?\(": (
        "it may be a test; list the names, as in a, b"
    ),
    r"^(?![0-9]+$|[0-9]{2}(?::[0-9]{2}){5}$)[0-9][0-9 ./:-]*[/:][0-9 ./:-]*$": (
        "it is no number, date, time or address"
    ),
    r" or ": "it may be a list, which is written a, b",
}
_DOUBT_PATTERNS = {re.compile(sign, re.IGNORECASE): cause for sign, cause in _DOUBTS.items()}
_ALTERNATIVES = re.compile(r"\S+(?: or \S+)+", re.IGNORECASE)
_ORDERING = re.compile(rf" {_COMPARATIVE}$", re.IGNORECASE)
_JOINED = re.compile(r" ?[/&+] ?| (?:and|to|through|-) ", re.IGNORECASE)
_AMOUNTS = {"some", "none", "partial", "few", "most"}  # beside these, `all` is one more value


class Names(Vocabulary):
    """Outside quotes, letter case tells no names apart."""

    syntax = "names"

    @classmethod
    def infer(cls, columns: Sequence[Column]) -> Type | None:
        found: dict[Word, tuple[Column, str]] = {}
        for column in columns:
            by_cell = column.read(_listing_cells(column), partial(_words_of, column))
            for cell, words in by_cell.items():
                for word in words:
                    found.setdefault(word, (column, cell))
        _refuse_compounds(found)
        refuse_lookalikes(found)
        return AnyName.around(spellings(found))

    @classmethod
    def serves(cls, type: Type, column: Column) -> bool:
        return isinstance(type, Enum)

    def check(self) -> None:
        words = {cell.lower(): cell for cell in self.column.distinct}
        if "all" in words and self.is_any("all") and words.keys() & _AMOUNTS:
            cause = f"it may mean any, or be one more value; {self.column.as_text}"
            raise self.column.refusal(words["all"], cause)

    def is_any(self, cell: str) -> bool:
        if self.column.kind == "text":
            return cell.lower() in WILDCARDS
        if cell.lower() in WILDCARDS:
            return True
        return cell.lower() in ANY_WORDS and (self.type.is_open or self._find(Word(cell)) is None)

    def test(self, cell: str) -> Test | None:
        if self.is_any(cell):
            return None
        if self.column.kind == "text":
            return Test.only(self.type, self.code(_as_it_stands(cell)))
        code = None if self.type.is_open else self._find(Word(cell))
        if code is not None:
            return Test.only(self.type, code)
        if cell.lower() in OTHER_WORDS:
            return self._listed.complement(self.type)
        if not self.type.is_open and (negation := re.fullmatch("(?i)not (.+)", cell)):
            cell = f"not({negation[1]})"
        return super().test(cell)

    def members(self, word: Word) -> list[Part]:
        words = [word] if self._find(word) is not None else _alternatives(word)
        return [(code, code) for code in map(self.code, words)]

    def code(self, word: Word) -> int:
        code = self._find(word)
        if code is None and self.type.is_open:
            raise InputError(f"the spec's table does not list this name; {JOINTLY}")
        return self.type.code(word.text) if code is None else code

    @cached_property
    def _codes(self) -> tuple[dict[str, int], dict[str, int | None]]:
        """By spelling, and by folded spelling where that tells."""
        values = cast(Enum, self.type).values
        listed = values[:-1] if self.type.is_open else values
        exact = {v if isinstance(v, str) else self.type.text(c): c for c, v in enumerate(listed)}
        folded: dict[str, int | None] = {}
        for text, code in exact.items():
            folded[text.casefold()] = None if text.casefold() in folded else code
        return exact, folded

    def _find(self, word: Word) -> int | None:
        exact, folded = self._codes
        if word.quoted or word.text in exact:
            return exact.get(word.text)
        return folded.get(word.text.casefold())

    @cached_property
    def _listed(self) -> Test:
        tests = self.column.read(_listing_cells(self.column), self.test).values()
        named = (t for t in tests if t and not (self.type.is_open and t.holds(self.type.count - 1)))
        return Test.of(span for test in named for span in test.spans)


def _listing_cells(column: Column) -> list[str]:
    """Those that name some values."""
    return tested_cells([column], WILDCARDS if column.kind == "text" else ANY_WORDS | OTHER_WORDS)


def _as_it_stands(cell: str) -> Word:
    if re.fullmatch(r'"(?:[^"\\]|\\.)*"', cell):
        return next(parse_condition(cell, "names").words)
    return Word(cell, quoted=True)


def _words_of(column: Column, cell: str) -> list[Word]:
    if column.kind == "text":
        return [_as_it_stands(cell)]
    if isinstance(column.type, Enum) and cell in column.type.values:
        return [Word(cell)]
    try:
        written = list(parse_condition(cell, "names").words)
    except InputError as error:
        raise InputError(f"{error.cause}; {column.as_text}") from None
    words = [part for word in written for part in _alternatives(word)]
    for word in words:
        cause = None if word.quoted or column.type else ambiguity_of(word.text)
        if cause:
            raise InputError(f"{cause}; for a name, add quotes, or {column.as_text}")
    return words


def ambiguity_of(name: str) -> str | None:
    """Why the text may be something other than a name."""
    if name.lower() in ANY_WORDS | OTHER_WORDS:
        return "it may mean any"
    if mentions_calendar_range(name):
        return "it may stand for several days or months, but other cells are none"
    for pattern, cause in _DOUBT_PATTERNS.items():
        if pattern.search(name):
            return cause
    return None


def _alternatives(word: Word) -> list[Word]:
    """`admin or staff` is two names. With longer parts it may be one, and stays so."""
    if word.quoted or not _ALTERNATIVES.fullmatch(word.text) or _ORDERING.search(word.text):
        return [word]
    return [Word(part) for part in re.split(" or ", word.text, flags=re.IGNORECASE)]


def _refuse_compounds(found: dict[Word, tuple[Column, str]]) -> None:
    """`admin/staff` is no new name where `staff` is one too."""
    names = {word.text.casefold() for word in found}
    for word, (column, cell) in found.items():
        parts = [] if word.quoted or column.type else _JOINED.split(word.text)
        known = [part for part in parts if part.casefold() in names]
        if len(parts) > 1 and known:
            cause = f"it may include {shown(known[0])}; write a list as a, b, or a name in quotes"
            raise column.refusal(cell, cause)


def refuse_lookalikes(found: dict[Word, tuple[Column, str]]) -> None:
    """Names that differ in blanks or punctuation alone are most likely one name and a slip."""
    first: dict[str, str] = {}
    for word, (column, cell) in found.items():
        if word.quoted or column.is_declared:
            continue
        folded = word.text.casefold()
        key = re.sub(
            r"[\s_\u200b]|(?<![0-9])-|[.'!]+$|^'", "", unicodedata.normalize("NFKC", folded)
        )
        other = first.setdefault(key or folded, word.text)
        if other.casefold() != folded:
            cause = f"it looks like {shown(other)}; spell them alike, or {column.as_text}"
            raise column.refusal(cell, cause)


def spellings(words: Iterable[Word]) -> list[str]:
    """The distinct names, each as it is first written."""
    names: dict[str, None] = {}
    folded: set[str] = set()
    for text, quoted in words:
        if quoted or text.casefold() not in folded:
            names[text] = None
            folded.add(text.casefold())
    return list(names)
