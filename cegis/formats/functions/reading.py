"""What functions do, as formulas over fields, and the spec that one states.

>>> from cegis.formats.functions.locating import code_in
>>> reading = read_alone(code_in("def fee(age: int): return 5 if age < 18 else 12"))
>>> reading.spec().stated["y0"]({"age": 17})
5
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from math import inf
from typing import Any

from attrs import Factory, evolve, frozen

from cegis.formats.functions.domains import SPECIALS, declared
from cegis.formats.functions.fields import (
    ORDINARY,
    owner_of,
    special_name,
)
from cegis.formats.functions.inputs import Domains, Parameters, Run, first_domains, settled
from cegis.formats.functions.locating import Code
from cegis.formats.functions.outcomes import Ending, Labels, Outcome
from cegis.formats.functions.paths import Exit
from cegis.formats.functions.programs import labelled_program, stating, type_of
from cegis.formats.functions.room import Room, signature_for
from cegis.formats.functions.translation import Translation
from cegis.formats.functions.values import Place, reported_at
from cegis.formats.limits import MAX_FUNCTION_OUTCOMES, check_limit
from cegis.logic.bitsets import evaluate
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import FALSE, Formula, any_of, const, substitute
from cegis.logic.points import to_values
from cegis.logic.spec import Spec
from cegis.logic.types import (
    Value,
    null_code,
    without_null,
)
from cegis.runtime.errors import InputError

OUTPUT = "y0"
_WORDS = {"int": "any whole number", "str": "any text"}


@frozen(eq=False)
class Reading:
    """One function over a signature. It is the `function` of the spec that it states."""

    code: Code
    translation: Translation
    domains: Domains
    endings: Sequence[Ending]  # over the bits of the fields, in the order of the source
    run: Run
    nan_as: Mapping[str, float] = Factory(dict)  # for a NaN that is left out, an infinity like it

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a worker process needs only the formulas

    @property
    def signature(self) -> Signature:
        return self.translation.signature

    @cached_property
    def cases(self) -> dict[Outcome, Formula]:
        """Where it has each outcome that some input gets."""
        parts: dict[Outcome, list[Formula]] = {}
        for ending in self.endings:
            parts.setdefault(ending.outcome, []).append(ending.where)
        check_limit(len(parts), MAX_FUNCTION_OUTCOMES, "outcomes", self.code.source)
        cases = {outcome: any_of(wheres) for outcome, wheres in parts.items()}
        return {key: where for key, where in cases.items() if self.translation.is_possible(where)}

    @property
    def statements(self) -> dict[tuple[Place, ...], Formula]:
        """For each `return` or `raise`, with the calls that lead to it, where it decides."""
        found: dict[tuple[Place, ...], Formula] = {}
        for ending in self.endings:
            found[ending.places] = found.get(ending.places, FALSE) | ending.where
        return found

    def regions(self) -> list[tuple[Formula, Value]]:
        """In the order of the source, what each statement decides, and its outcome's label."""
        labels = Labels()
        known = {outcome: labels.of(outcome) for outcome in self.cases}
        return [(e.where, known[e.outcome]) for e in self.endings if e.outcome in known]

    def deciding(self, point: int) -> tuple[Place, ...]:
        """The line that returns or raises at this input, and then the calls that led to it."""
        holds = evaluate([e.where for e in self.endings], to_values(point, self.signature.bits))
        return self.endings[holds.index(1)].places

    @property
    def scope(self) -> str:
        """The values of each input. Neighbours with the same values are named together."""
        described = [(name, self._values_of(name)) for name in self.domains]
        runs = groupby((pair for pair in described if pair[1]), key=lambda pair: pair[1])
        return "; ".join(f"{', '.join(name for name, _ in run)}: {text}" for text, run in runs)

    def _values_of(self, name: str) -> str:
        domain = self.domains[name]
        words = [special for special in SPECIALS if special in domain.specials]
        if domain.kind == "object":
            return "an object or None" if words else ""
        type = self.translation.field(name).type
        type = without_null(type) if words else type
        is_open = type.is_dense or type.is_open
        values = _WORDS.get(domain.kind, "any number") if is_open else str(type)
        return " or ".join([values, *words]) + (", but not nan" if name in self.nan_as else "")

    def spec(self) -> Spec:
        labels = Labels()
        cases = {labels.of(outcome): where for outcome, where in self.cases.items()}
        program = labelled_program(self.signature, type_of(list(cases)), cases, self.code.source)
        details: dict[str, Any] = {"source": self.code.source, "format": "python", "function": self}
        details["notes"] = (f"{self.code.source} is read for {self.scope}",)
        for outcome in self.cases:
            if outcome.terms or str(outcome).startswith("raises "):
                details["notes"] += (f"in rules and programs, `{outcome.label}` is only a name",)
                break
        if self.signature.for_outputs([program.type]).is_bits:
            return Spec.of_functions(self.signature.bits, {OUTPUT: program.formula}, **details)
        return stating(self.signature, {OUTPUT: program}, **details)


def read_together(codes: Sequence[Code], room: Room | None = None) -> list[Reading]:
    """Over one signature, which is that of the first, with room for the constants of all."""
    room = room or Room()
    sides = [Parameters(code.function) for code in codes]
    types = {name: type for code in reversed(codes) for name, type in code.types.items()}
    with reported_at(codes[0].function.place):
        if room.closed is None:
            domains = first_domains(sides, types)
        else:
            domains = _closed_domains(sides[0], room.closed)
        return _read(codes, sides, domains, room)


def read_alone(code: Code, room: Room | None = None) -> Reading:
    """A NaN is left out where it only does what a very small or a very large number does."""
    room = room or Room()
    (reading,) = read_together([code], room)
    kept = {field.name for field in room.fields}
    domains, nan_as = dict(reading.domains), {}
    for name, domain in reading.domains.items():
        may_go = "nan" in domain.specials and special_name(name) not in kept
        if may_go and (infinity := _end_like_nan(reading, name)):
            domains[name] = evolve(domain, specials=domain.specials - {"nan"})
            nan_as[name] = infinity
    if not nan_as or room.closed:
        return reading
    (reading,) = _read([code], [Parameters(code.function)], domains, room)
    return evolve(reading, nan_as=nan_as)


def _end_like_nan(reading: Reading, name: str) -> float | None:
    cases = list(reading.cases.values())
    number, special = map(reading.translation.field, (name, special_name(name)))

    def at(field: Field, code: int) -> dict[str, Formula]:
        return {bit: const(code >> place & 1) for place, bit in enumerate(reversed(field.bits))}

    as_nan = substitute(cases, at(special, special.code("nan")))
    for infinity, end in ((-inf, 0), (inf, without_null(number.type).count - 1)):
        as_end = substitute(cases, at(special, special.code(ORDINARY)) | at(number, end))
        differs = any_of(one ^ other for one, other in zip(as_nan, as_end, strict=True))
        if not reading.translation.is_possible(differs):
            return infinity
    return None


def _closed_domains(side: Parameters, signature: Signature) -> Domains:
    roots = {(owner_of(name) or name).partition(".")[0] for name in signature.names}
    absent = [name for name in side.own if name.partition(".")[0] not in roots]
    for name in absent:
        is_read = "." in name or side.own[name].kind == "object" or name in side.function.defaults
        if not is_read:
            _require_input(name, signature)
    defaulted = [name for name in absent if name in side.function.defaults]
    types = {f.name: f.type for f in signature if f.name.partition(".")[0] in side.own}
    domains = first_domains([side], types, defaulted)
    for name, domain in domains.items():
        specials = frozenset[str]()
        if domain.kind != "listed" and name in types and null_code(types[name]) is not None:
            specials |= {"None"}
        if special_name(name) in signature.names:
            type = signature.fields[signature.index(special_name(name))].type
            specials |= SPECIALS.keys() & set(getattr(type, "values", ()))
        domains[name] = evolve(domain, specials=specials)
        if domain.kind == "listed" and name in types:
            domains[name] = declared(evolve(domain, specials=specials), types[name])
    return domains


def _require_input(name: str, signature: Signature) -> None:
    try:
        signature.index(name)
    except InputError as error:
        raise InputError(f"{error.cause} of the spec") from None


def _read(
    codes: Sequence[Code], sides: Sequence[Parameters], domains: Domains, room: Room
) -> list[Reading]:
    domains, atoms, runs = settled(sides, domains, is_closed=room.closed is not None)
    if room.closed is not None:
        for name in [name for name, domain in domains.items() if domain.kind != "object"]:
            _require_input(name, room.closed)
    translation = Translation(
        room.closed or signature_for(domains, atoms, room), atoms, room.budget
    )
    readings = []
    for code, run in zip(codes, runs, strict=True):
        if _is_reached(translation, run.refused):
            reached = (exit for exit in run.refused if _is_reached(translation, [exit]))
            raise next(reached, run.refused[0]).as_refusal()
        wheres = translation.formulas([ending.where for ending in run.endings])
        endings = [e._replace(where=where) for e, where in zip(run.endings, wheres, strict=True)]
        endings.sort(key=lambda ending: [place.line for place in reversed(ending.places)])
        readings.append(Reading(code, translation, domains, endings, run))
    return readings


def _is_reached(translation: Translation, exits: Sequence[Exit]) -> bool:
    """True also if that cannot be told."""
    try:
        return translation.is_possible(translation.formula(any_of(exit.path for exit in exits)))
    except InputError:
        return True
