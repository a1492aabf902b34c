"""A column of a table: its cells with their places, and what its header declares."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import Literal, NamedTuple, TypeVar

from attrs import evolve, frozen

from cegis.formats.limits import MAX_BUS_BITS, check_limit
from cegis.formats.tables.cells import parse_condition
from cegis.formats.text import shown
from cegis.logic.types import (
    NAMED_TYPES,
    Address,
    Bus,
    Enum,
    Number,
    Port,
    Protocol,
    Type,
    with_null,
)
from cegis.runtime.errors import InputError, close_match

T = TypeVar("T")
Role = Literal["input", "outcome", "annotation", "order"]
# What is declared of a column whose values are not: "string" is FEEL's, whose names have quotes.
Kind = Literal["number", "text", "string"]

_MARKED_ROLES: dict[str, Role] = {
    "in": "input",
    "input": "input",
    "out": "outcome",
    "output": "outcome",
    "outcome": "outcome",
    "note": "annotation",
}
_KINDS: dict[str, Kind] = {"number": "number", "text": "text"}
_MARK = re.compile(rf"(.+?) ?\(({'|'.join(_MARKED_ROLES)})\)", re.IGNORECASE)
_END = r"([+-]?[0-9]{1,40}(?:\.[0-9]{1,40})?)"
_SLICE = re.compile(r"(.+?) ?\[ ?([0-9]{1,9}) ?(?::|\.\.) ?0 ?\]")  # op[3:0]
_QUOTED = re.compile(r'("(?:[^"\\]|\\.)+")(?: ?: ?(.+))?')
_MEANT_AS_TYPE = re.compile(r"\{|bits ?\[|ipv[0-9]$|[-+0-9. ]*\.\.", re.IGNORECASE)
_LISTED = 12


@frozen(kw_only=True, slots=False)
class Column:
    """The cells under one header. Errors about them name their place."""

    name: str
    header: str  # as written
    cells: Sequence[str]
    lines: Sequence[int]  # of each cell
    source: str
    position: int | None = None  # in the file, from 1; None if the file has it another way round
    separator: str | None = ","  # of the file, which hints at its decimal mark; None for FEEL
    role: Role | None = None  # where the file says it
    type: Type | None = None  # where the file says it
    kind: Kind | None = None
    allowed: str | None = None  # a test that all values pass

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.cells))

    @cached_property
    def words(self) -> str:
        """Its name in lower case, with blanks between the words: `srcPort` gives `src port`."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\w)(?=#)", " ", self.name)
        return " ".join(re.findall(r"[^\W_]+|#|№", spaced.lower()))

    @property
    def is_declared(self) -> bool:
        return self.type is not None or self.kind is not None

    @property
    def adds_null(self) -> bool:
        """Whether the header says `number?`, so that null is a value beside the numbers."""
        return self.kind == "number" and "number?" in self.header.lower()

    def rows(self, kept: Sequence[bool]) -> "Column":
        """With only some of its cells."""
        cells, lines = compress(self.cells, kept), compress(self.lines, kept)
        return evolve(self, cells=list(cells), lines=list(lines))

    def holding(self, cells: Iterable[str]) -> "Column":
        """With only the rows that have one of these cells."""
        wanted = set(cells)
        return self.rows([cell in wanted for cell in self.cells])

    def read(self, cells: Iterable[str], meaning: Callable[[str], T]) -> dict[str, T]:
        """What each of the cells means."""
        found = {}
        for cell in cells:
            try:
                found[cell] = meaning(cell)
            except InputError as error:
                if error.file:
                    raise
                raise self.refusal(cell, error.cause) from None
        return found

    def refusal(self, cell: str, cause: str) -> InputError:
        """An error at the first place where the column has this cell."""
        subject = f"cannot read {shown(cell)} in column {shown(self.name)}"
        if cell not in self.cells:
            return InputError(f"{subject}: {cause}", self.source)
        row = self.cells.index(cell)
        message = f"{subject}, row {row + 1}: {cause}"
        return InputError(message, self.source, self.lines[row], self.position)

    @property
    def as_text(self) -> str:
        """The way out of most doubts about a cell."""
        return f"the header {shown(self.name + ': text')} takes the cells as they stand"


class Header(NamedTuple):
    """What a header says."""

    name: str
    type: Type | None = None
    kind: Kind | None = None
    role: Role | None = None


def parse_header(header: str) -> Header:
    """`name`, `name: type` or `name[3:0]`, perhaps with a role such as `(out)` after it."""
    if marked := _MARK.fullmatch(header):
        return parse_header(marked[1])._replace(role=_MARKED_ROLES[marked[2].lower()])
    if quoted := _QUOTED.fullmatch(header):
        name = next(parse_condition(quoted[1], "names").words).text
        return _declaration(name, quoted[2] or "") or Header(name)
    if bus := _SLICE.fullmatch(header):
        return Header(bus[1], _bus(int(bus[2]) + 1))
    end = header.index("{") if header.endswith("}") and "{" in header else None
    colon = header.rfind(":", 0, end)
    if colon <= 0:
        return Header(header)
    # Any other colon is part of the name.
    return _declaration(header[:colon].strip(), header[colon + 1 :].strip()) or Header(header)


def _declaration(name: str, text: str) -> Header | None:
    if text.lower() == "number?":
        return Header(name, kind="number")
    if text.lower() in _KINDS:
        return Header(name, kind=_KINDS[text.lower()])
    type = _type(text)
    return None if type is None else Header(name, type)


def _type(text: str) -> Type | None:
    if text.endswith("?") and not text.endswith("??"):
        base = _type(text[:-1].strip())
        if isinstance(base, Address | Bus | Port | Protocol):
            raise InputError(f"a column of type {base} cannot be null")
        return base and with_null(base)
    if text.lower() in NAMED_TYPES:
        return NAMED_TYPES[text.lower()]
    if bus := re.fullmatch(r"bits ?\[ ?([0-9]{1,9}) ?\]", text, re.IGNORECASE):
        return _bus(int(bus[1]))
    if ends := re.fullmatch(rf"{_END} ?\.\. ?{_END}", text):
        scale = max(len(end.partition(".")[2]) for end in ends.groups())
        low, high = (int(Decimal(f"{end}e{scale}")) for end in ends.groups())
        if low > high:
            raise InputError("this range is empty")
        return Number(low, high, scale)
    if text.startswith("{") and text.endswith("}"):
        names = tuple(word.text for word in parse_condition(text, "names").words)
        if len(set(names)) == len(names):
            return Enum(names)
    if _MEANT_AS_TYPE.match(text):
        choices = ", ".join(["0..120", "{a, b}", "bits[8]", *NAMED_TYPES, *_KINDS])
        raise InputError(f"a type is one of {choices}")
    return None


def _bus(bits: int) -> Bus:
    check_limit(bits, MAX_BUS_BITS, "bits in a column", "")
    if not bits:
        raise InputError("a bus needs a bit")
    return Bus(bits)


def find_column(name: str, names: Collection[str], source: str) -> str:
    """The name that a flag means, or an error that lists the choices."""
    found = matching(name, names)
    if found is None:
        hint = close_match(name, list(names)) or among(list(names))
        raise InputError(f"no column {shown(name)}{hint}", source)
    return found


def matching(name: str, names: Collection[str]) -> str | None:
    """The same name, or else the only one that differs in blanks and letter case alone."""
    if name in names:
        return name
    folded = " ".join(name.split()).casefold()
    matches = [other for other in names if other.casefold() == folded]
    return matches[0] if len(matches) == 1 else None


def among(choices: Sequence[str]) -> str:
    """The tail of a message, which lists the choices."""
    more = ", ..." if len(choices) > _LISTED else ""
    return f"; there are {', '.join(map(shown, choices[:_LISTED]))}{more}"
