"""Read a user's class from a table: a row for each concept and a column for each point."""

import re
from collections.abc import Sequence

from cegis.formats.tables.grid.delimited import read_delimited
from cegis.formats.tables.grid.header import grid_of
from cegis.formats.tables.vocabularies.bits import bit_of
from cegis.formats.text import decode, read_bytes, shown
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import MAX_POINTS, Coordinates, Domain, TooLarge, input_names
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath

_NUMBER = r"[+-]?[0-9]{1,15}(?:\.[0-9]{1,15})?"
_COORDINATES = re.compile(rf"{_NUMBER}(?::{_NUMBER})*")
_BITS = re.compile(r"[bB]?([01]+)(?:\.0+)?")  # a spreadsheet may have made numbers of them


def read_concepts(path: StrPath) -> ConceptClass:
    """The format is in docs/reference/learning.md."""
    data, source = read_bytes(path)
    grid = grid_of(read_delimited(decode(data, source), source))
    columns = {column.header: column.cells for column in grid.columns}
    first = next(iter(columns))
    if first.lower() != "concept":
        raise InputError("the header must start with `concept`, and then name each point", source)
    called = columns.pop(first)
    if not columns:
        raise InputError("the header names no point", source)
    if len(columns) > MAX_POINTS:
        raise TooLarge(f"{len(columns):,} points are too many; the limit is {MAX_POINTS:,}", source)
    domain, headings = _domain(list(columns), source)
    names: dict[int, str] = {}
    taken: dict[str, int] = {}
    for row, (name, line) in enumerate(zip(called, grid.columns[0].lines, strict=True)):
        table = 0
        for point, heading in enumerate(headings):
            cell = columns[heading][row]
            if (bit := bit_of(cell)) is None or cell in ("+", "-"):
                cause = f"the label at point {heading} must be 0 or 1, not {shown(cell)}"
                raise InputError(cause, source, line)
            table |= bit << point
        if name and taken.setdefault(name, table) != table:
            raise InputError(f"two concepts are called {shown(name)}", source, line)
        names.setdefault(table, name)
    return ConceptClass.of_tables(domain, names, names)


def _domain(headings: list[str], source: str) -> tuple[Domain, Sequence[str]]:
    """The points, and their headings in the domain's order."""
    bits = [match[1] for match in map(_BITS.fullmatch, headings) if match]
    numeric = [heading for heading in headings if _COORDINATES.fullmatch(heading)]
    points: list[Coordinates]
    names, inputs = headings, None
    if len(bits) == len(headings):
        if len(set(map(len, bits))) > 1:
            cause = (
                "the points are bit strings of different lengths; if a spreadsheet drops "
                "leading zeros, write them as b001, and write positions on a line as +10"
            )
            raise InputError(cause, source)
        points, names, inputs = [tuple(map(int, b)) for b in bits], bits, input_names(len(bits[0]))
    elif len(numeric) == len(headings):
        points = [tuple(map(float, heading.split(":"))) for heading in headings]
        if len(set(map(len, points))) > 1:
            raise InputError("the points do not all have the same number of coordinates", source)
    elif numeric:
        odd = next(heading for heading in headings if heading not in numeric)
        raise InputError(f"{shown(odd)} is not written like the other points", source)
    else:
        points = [(index,) for index in range(len(headings))]
    if len(set(points)) < len(points):
        raise InputError("two columns stand for the same point", source)
    ordered, called, columns = zip(*sorted(zip(points, names, headings, strict=True)), strict=True)
    return Domain(ordered, called, inputs), columns
