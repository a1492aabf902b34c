"""The type of a column of rules, and the vocabulary in which its cells are read.

A vocabulary knows how the values of a type and the tests on them are spelled, and which words
mean "any". A type that needs no more than its own `code` gets the plain `Vocabulary`.
"""

from collections.abc import Sequence

from attrs import evolve

from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import Vocabulary
from cegis.formats.tables.vocabularies.bits import Bits, Buses
from cegis.formats.tables.vocabularies.calendar import Calendar
from cegis.formats.tables.vocabularies.dates import Dates, Times
from cegis.formats.tables.vocabularies.names import Names
from cegis.formats.tables.vocabularies.network import Addresses, Ports, Protocols
from cegis.formats.tables.vocabularies.nulls import WithNull, about_values
from cegis.formats.tables.vocabularies.numbers import Numbers
from cegis.logic.types import Enum, Number, Time, Type, null_code, with_null

# The first that recognises a column takes it. Names come last, and refuse what they cannot be.
_VOCABULARIES: tuple[type[Vocabulary], ...] = (
    Protocols,
    Bits,
    Ports,
    Buses,
    Addresses,
    Dates,
    Times,
    Numbers,
    Calendar,
    Names,
    Vocabulary,
)
_DECLARED: dict[str, type[Vocabulary]] = {"number": Numbers, "text": Names, "string": Names}


def type_of(columns: Sequence[Column]) -> Type:
    """One type for the columns of one name, in the tables that are compared."""
    for column in columns:
        if isinstance(column.type, Time) and Times.infer(columns) == Time(step=1):
            return Time(step=1)
        if column.type is not None and (column is columns[0] or not _is_narrow(column.type)):
            return column.type
    if any(column.adds_null for column in columns):
        return with_null(type_of([evolve(about_values(c), header=c.name) for c in columns]))
    kinds = [_DECLARED[column.kind] for column in columns if column.kind]
    inferred = (vocabulary.infer(columns) for vocabulary in kinds or _VOCABULARIES)
    return next(type for type in inferred if type is not None)


def _is_narrow(type: Type) -> bool:
    """A candidate's own range or list may not hide inputs that its spec has."""
    return type.__class__ in (Number, Enum)


def vocabulary_for(type: Type, column: Column) -> Vocabulary:
    """The reader of this column's cells, once it has found nothing amiss among them."""
    if null_code(type) is not None:
        return WithNull(type, column, vocabulary_for)
    chosen = next(vocabulary for vocabulary in _VOCABULARIES if vocabulary.serves(type, column))
    vocabulary = chosen(type, column)
    vocabulary.check()
    return vocabulary
