"""Columns of a DMN table. FEEL's literals carry their types, so nothing is guessed."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from attrs import evolve, frozen

from cegis.formats.feel.checks import ANY, Check, comparisons_in, passes
from cegis.formats.feel.fields import WHOLE_NUMBERS, codes_passing, constant_of, type_for
from cegis.formats.feel.terms import (
    NO,
    NULL,
    TEMPORAL,
    YES,
    Apply,
    Constant,
    Term,
    is_constant,
    plain,
    text_of,
)
from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies import type_of
from cegis.formats.tables.vocabularies.nulls import about_values
from cegis.formats.text import shown
from cegis.logic.boxes import Test
from cegis.logic.fields import Field
from cegis.logic.types import BOOL, AnyName, AnyNumber, Enum, Time, Type, Value, with_null

_OTHER = Constant("string", "\0")  # no entry names it


@frozen(kw_only=True, slots=False)
class FeelInput(Column):
    """All the columns of a table that test one expression."""

    term: Term
    checks: Mapping[str, Check]  # by cell
    domain: Check = ANY  # the values that the model allows
    declared: str | None = None  # the kind of its values, or one of `WHOLE_NUMBERS`
    places: tuple[int, ...] = ()  # among the table's inputs, from 0
    given: tuple[Constant, ...] = ()  # values that other decisions feed it

    @cached_property
    def constants(self) -> list[Constant]:
        """Those that its entries name, null included."""
        checks = (self.domain, *self.checks.values())
        return list(dict.fromkeys(part.constant for c in checks for part in comparisons_in(c)))

    @property
    def value_kind(self) -> str:
        return _kind([self])

    def tests(self, type: Type) -> list[Test | None]:
        """For each rule, and last for the values that the model allows."""

        def test(cell: str) -> Test | None:
            found = codes_passing(self.checks.get(cell, self.domain), type)
            return None if found.is_any(type) else found

        domain = f"{self.allowed} "  # no cell ends in a blank
        tests = self.read([*self.distinct, domain], test)
        return [tests[cell] for cell in (*self.cells, domain)]


@frozen(kw_only=True, slots=False)
class FeelOutput(Column):
    """An output of a table."""

    terms: Mapping[str, Term]  # by cell
    declared: str | None = None
    beside: tuple[Term, ...] = ()  # the outcomes of a table that it is compared with

    @cached_property
    def values(self) -> dict[Term, Value]:
        return outcome_values([*self.beside, *self.terms.values()])

    def outcomes(self) -> tuple[Field, list[int | None]]:
        """The output, and the code of each cell."""
        values = {cell: self.values[term] for cell, term in self.terms.items()}
        type = outcome_type(values.values())
        return Field(self.name, type), [type.code(values[cell]) for cell in self.cells]

    def entry(self, value: Value) -> str:
        """The text of an outcome: as this column spells it, if it does."""
        for term, own in self.values.items():
            if own == value and isinstance(own, bool) == isinstance(value, bool):
                cells = (cell for cell, other in self.terms.items() if other == term and cell)
                return next(cells, text_of(term))
        constants = [term for term in self.terms.values() if isinstance(term, Constant)]
        kind = next((term.kind for term in constants if term != NULL), self.declared)
        if kind in TEMPORAL and value is not None:
            return text_of(Constant(str(kind), TEMPORAL[str(kind)].code(value)))
        return text_of(constant_of(value))


def outcome_values(terms: Iterable[Term]) -> dict[Term, Value]:
    """Each as JSON holds it, or as its FEEL if it would then pass for an earlier one."""
    values: dict[Term, Value] = {}
    taken: set[Value] = set()
    for term in dict.fromkeys(terms):
        value = _outcome(term)
        word = text_of(term) if term in (YES, NO) else value  # as a program prints it
        is_taken = value in taken or word in taken or value == "null"
        while is_taken:
            value = word = (
                text_of(term) if value == _outcome(term) != text_of(term) else f"{value}'"
            )
            is_taken = value in taken
        values[term] = value
        taken |= {value, word}
    return values


def _outcome(term: Term) -> Value:
    if isinstance(term, Constant):
        return plain(term)
    if isinstance(term, Apply) and term.op == "list" and is_constant(term):
        return tuple(map(_outcome, term.args))
    return text_of(term)


def outcome_type(values: Iterable[Value]) -> Type:
    """A type that has just these values, or else `bool`."""
    listed = tuple(dict.fromkeys(values)) or (None,)
    if listed != (None,) and all(isinstance(value, bool | None) for value in listed):
        return with_null(BOOL) if None in listed else BOOL
    return Enum(listed)


def input_type(columns: Sequence[Column]) -> Type:
    """One type for the columns of one name, of which some are in FEEL. The first is the spec's."""
    own = [column for column in columns if isinstance(column, FeelInput)]
    others = [column for column in columns if not isinstance(column, FeelInput)]
    if columns[0] is own[0]:
        others = list(map(about_values, others))
    kind = _kind(own)
    named = (constant for column in own for constant in (*column.constants, *column.given))
    constants = [constant for constant in named if constant.kind == kind]
    if columns[0] is not own[0]:
        return _with_room(type_of(others), others, constants)
    spec = own[0]
    type = type_for(spec.declared if spec.declared in WHOLE_NUMBERS else kind, constants)
    if kind == "string" and not passes(spec.domain, _OTHER):
        type = Enum(tuple(dict.fromkeys(c.value for c in constants if passes(spec.domain, c))))
    elif others and (constants or spec.declared):
        type = _with_room(type, others, constants)
    elif others:
        type = type_of(others)
    return with_null(type) if passes(spec.domain, NULL) or not type.count else type


def _with_room(type: Type, others: Sequence[Column], constants: Sequence[Constant]) -> Type:
    """A type like this one, for both the constants and the columns that are not in FEEL."""
    if isinstance(type, AnyNumber):
        cells = [text_of(constant) for constant in constants if constant.kind == "number"]
        numbers = evolve(others[0], cells=cells, separator=None, kind="number", allowed=None)
        return type_of([evolve(column, type=None) for column in (*others, numbers)])
    if isinstance(type, AnyName):
        listed = type_of([evolve(c, type=None, kind=c.kind or "string") for c in others])
        names = [*getattr(listed, "values", ())][:-1]
        names += [c.value if c.kind == "string" else text_of(c) for c in constants]
        return AnyName.around(dict.fromkeys(names))
    return Time(step=1) if isinstance(type, Time) and _has_seconds(constants) else type


def _has_seconds(constants: Sequence[Constant]) -> bool:
    return any(constant.kind == "time" and constant.value % 60 for constant in constants)


def _kind(columns: Sequence[FeelInput]) -> str:
    """What the constants say. Camunda declares `date` for a date and time."""
    first: dict[str, tuple[FeelInput, Constant]] = {}
    for column in columns:
        for constant in column.constants:
            first.setdefault(constant.kind, (column, constant))
    first.pop("null", None)
    if "date and time" in first:
        first.pop("date", None)
    declared = [column.declared for column in columns if column.declared]
    kinds = ["number" if name in WHOLE_NUMBERS else name for name in declared]
    given = [constant.kind for column in columns for constant in column.given if constant != NULL]
    kind = next(iter([*kinds, *first, *given]), "string")
    kind = next((own for own in first if own.startswith(kind)), kind)
    for other, (column, constant) in first.items():
        if other != kind:
            cause = f"{shown(text_of(constant))} is no {kind}, as {shown(column.name)} is"
            cells = (c for c, check in column.checks.items() if _names(check, constant))
            raise column.refusal(next(cells, column.allowed or ""), cause)
    return kind


def _names(check: Check, constant: Constant) -> bool:
    return any(part.constant == constant for part in comparisons_in(check))
