"""What functions do, as formulas over fields, and the spec that one states.

>>> from cegis.formats.functions.locating import code_in
>>> reading = read_alone(code_in("def fee(age: int): return 5 if age < 18 else 12"))
>>> reading.spec().stated["y0"]({"age": 17})
5
"""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import Any

from attrs import Factory, evolve, frozen

from cegis.formats.conditions.comparing import Comparer
from cegis.formats.conditions.computed import Term, value_of
from cegis.formats.functions.atoms import Atoms, Choice
from cegis.formats.functions.domains import SPECIALS, declared, open_type
from cegis.formats.functions.fields import (
    ORDINARY,
    Arguments,
    is_finer_than_floats,
    owner_of,
    real_values,
    special_field,
    special_name,
)
from cegis.formats.functions.inputs import Domains, Parameters, Run, first_domains, refusal, settled
from cegis.formats.functions.locating import Code
from cegis.formats.functions.outcomes import Ending, Labels, Outcome
from cegis.formats.functions.texts import normalised_as, parameter_of
from cegis.formats.functions.values import Place
from cegis.formats.limits import MAX_FUNCTION_OUTCOMES, check_limit
from cegis.logic.bitsets import evaluate
from cegis.logic.boxes import Test, formula_of_test
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import FALSE, Formula, any_of, const, substitute, support
from cegis.logic.points import to_values
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Spec
from cegis.logic.types import (
    BOOL,
    AnyName,
    AnyNumber,
    Enum,
    Type,
    Value,
    null_code,
    with_null,
    without_null,
)
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for

OUTPUT = "y0"
_SAMPLED = (-2, 100)  # an input that only enters outcomes still needs values to tell them apart
_WORDS = {"int": "any whole number", "str": "any text"}


@frozen
class Room:
    """What something other than the functions needs of their inputs."""

    constants: Mapping[str, Sequence[Any]] = Factory(dict)  # those under "" are for all inputs
    fields: Sequence[Field] = ()  # further inputs
    closed: Signature | None = None  # all the inputs that there are
    budget: Budget = UNLIMITED  # for the proofs that reading takes

    @classmethod
    def for_text(cls, text: str) -> "Room":
        numbers = re.findall(r"(?<![\w.])-?\d{1,30}(?:\.\d{1,12})?|(?<=\.\.)-?\d{1,30}", text)
        quoted = re.findall(r"""["']([^"'\n]*)["']""", text)
        words = re.findall(r"[=!]= *([^\W\d]\w*)", text)
        return cls({"": [*map(Decimal, numbers), *quoted, *words]})


class Translation:
    """From the variables of atoms to the bits of fields."""

    def __init__(self, signature: Signature, atoms: Atoms, budget: Budget) -> None:
        self.signature = signature
        # Null comes last, so the other values keep their codes.
        bases = (Field(field.name, getattr(field.type, "base", field.type)) for field in signature)
        self.comparer = Comparer(Signature(tuple(bases)), self.formula)
        self.engine = engine_for(signature.bits, signature.valid, budget)
        self._atoms = {variable.data: (atom, place) for atom, variable, place in atoms}
        self._known: dict[str, Formula] = {}

    def formula(self, formula: Formula) -> Formula:
        return self.formulas([formula])[0]

    def formulas(self, formulas: Sequence[Formula]) -> list[Formula]:
        needed = support(*formulas)
        for name, (atom, place) in self._atoms.items():
            if name in needed and name not in self._known:
                self._known[name] = self._translated(atom, place)
        return substitute(formulas, self._known)

    def _translated(self, atom: Any, place: Place | None) -> Formula:
        if isinstance(atom, Choice):
            return self._chosen(*atom)
        assert place is not None
        try:
            return self.comparer.holds(*atom)
        except InputError as error:
            raise InputError(error.cause, place.source, place.line) from None

    def _chosen(self, name: str, value: Any) -> Formula:
        owner, names = owner_of(name), self.signature.names
        if owner not in names:
            return self._has(name, value)
        is_null = FALSE
        if null_code(self.field(owner).type) is not None:
            is_null = self._has(owner, None)
        if value == "None":
            return is_null
        return ~is_null & self._has(name, value) if name in names else ~is_null

    def _has(self, name: str, value: Any) -> Formula:
        field = self.field(name)
        code = field.type.code(value)
        if field.type == BOOL:
            return field.variables[0] if code else ~field.variables[0]
        return formula_of_test(field, Test.of([(code, code)]))

    def field(self, name: str) -> Field:
        return self.signature.fields[self.signature.index(name)]

    def is_possible(self, *formulas: Formula) -> bool:
        if any(formula is FALSE for formula in formulas):
            return False
        return self.engine.find(self.signature.valid, *formulas) is not None

    def holds(self, formula: Formula, point: int) -> bool:
        return bool(evaluate([formula], to_values(point, self.signature.bits))[0])

    def value_at(self, point: int, term: Term) -> Any:
        values = real_values(self.signature, point)
        return value_of(term, values, lambda case: self.holds(self.formula(case), point))


@frozen(eq=False)
class Reading:
    """One function over a signature. It is the `function` of the spec that it states."""

    code: Code
    translation: Translation
    domains: Domains
    endings: Sequence[Ending]  # over the bits of the fields, in the order of the source
    run: Run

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
        return " or ".join(
            [_WORDS.get(domain.kind, "any number") if is_open else str(type), *words]
        )

    def program(self, labels: Labels, type: Type | None = None) -> FieldExpression:
        cases = {labels.of(outcome): where for outcome, where in self.cases.items()}
        return program_of(self.signature, type or type_of(list(cases)), cases, self.code.source)

    def spec(self) -> Spec:
        program = self.program(Labels())
        details: dict[str, Any] = {"source": self.code.source, "format": "python", "function": self}
        details["notes"] = (f"{self.code.source} is read for {self.scope}",)
        for outcome in self.cases:
            if outcome.terms or str(outcome).startswith("raises "):
                details["notes"] += (f"in rules and programs, `{outcome.label}` is only a name",)
                break
        if self.signature.for_outputs([program.type]).is_bits:
            return Spec.of_functions(self.signature.bits, {OUTPUT: program.formula}, **details)
        return stating(self.signature, {OUTPUT: program}, **details)


def type_of(labels: Sequence[Value]) -> Type:
    return BOOL if all(isinstance(label, bool) for label in labels) else Enum(tuple(labels))


def program_of(
    signature: Signature, type: Type, cases: Mapping[Value, Formula], source: str
) -> FieldExpression:
    codes = {type.code(label): where for label, where in cases.items()}
    places = reversed(range(type.width))
    bits = tuple(any_of(f for code, f in codes.items() if code >> place & 1) for place in places)
    return FieldExpression(signature, type, bits, f"<{source}>")


def stating(signature: Signature, programs: Mapping[str, FieldExpression], **details: Any) -> Spec:
    outcomes = {n: tuple(range(p.type.count)) for n, p in programs.items() if p.type != BOOL}
    return evolve(Spec.of_programs(signature, programs, **details), outcomes=outcomes)


def read_together(codes: Sequence[Code], room: Room | None = None) -> list[Reading]:
    """Over one signature, which is that of the first, with room for the constants of all."""
    room = room or Room()
    sides = [Parameters(code.function) for code in codes]
    types = {name: type for code in reversed(codes) for name, type in code.types.items()}
    if room.closed is None:
        domains = first_domains(sides, types)
    else:
        domains = _closed_domains(sides[0], room.closed)
    return _read(codes, sides, domains, room)


def read_alone(code: Code, room: Room | None = None) -> Reading:
    """A NaN is left out where it only does what a very small or a very large number does."""
    (reading,) = read_together([code], room)
    kept = {field.name for field in (room or Room()).fields}
    domains = {
        name: evolve(domain, specials=domain.specials - {"nan"})
        if "nan" in domain.specials and special_name(name) not in kept and _is_idle(reading, name)
        else domain
        for name, domain in reading.domains.items()
    }
    if domains == reading.domains or (room and room.closed):
        return reading
    return _read([code], [Parameters(code.function)], domains, room or Room())[0]


def _is_idle(reading: Reading, name: str) -> bool:
    cases = list(reading.cases.values())
    number, special = map(reading.translation.field, (name, special_name(name)))

    def at(field: Field, code: int) -> dict[str, Formula]:
        return {bit: const(code >> place & 1) for place, bit in enumerate(reversed(field.bits))}

    as_nan = substitute(cases, at(special, special.code("nan")))
    for end in (0, without_null(number.type).count - 1):
        as_end = substitute(cases, at(special, special.code(ORDINARY)) | at(number, end))
        differs = any_of(one ^ other for one, other in zip(as_nan, as_end, strict=True))
        if not reading.translation.is_possible(differs):
            return True
    return False


def _closed_domains(side: Parameters, signature: Signature) -> Domains:
    roots = {(owner_of(name) or name).partition(".")[0] for name in signature.names}
    absent = [name for name in side.own if name.partition(".")[0] not in roots]
    for name in absent:
        is_read = "." in name or side.own[name].kind == "object" or name in side.function.defaults
        if not is_read:
            _refuse_input(side, name, signature)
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


def _refuse_input(side: Parameters, name: str, signature: Signature) -> None:
    place = side.function.scope.place(side.function.node.lineno)
    try:
        signature.index(name)
    except InputError as error:
        raise InputError(f"{error.cause} of the spec", place.source, place.line) from None


def _read(
    codes: Sequence[Code], sides: Sequence[Parameters], domains: Domains, room: Room
) -> list[Reading]:
    domains, atoms, runs = settled(sides, domains, is_closed=room.closed is not None)
    if room.closed is not None:
        for name in [name for name, domain in domains.items() if domain.kind != "object"]:
            _refuse_input(sides[0], name, room.closed)
    translation = Translation(room.closed or _signature(domains, atoms, room), atoms, room.budget)
    readings = []
    for code, run in zip(codes, runs, strict=True):
        for exit in run.refused:
            try:
                is_reached = translation.is_possible(translation.formula(exit.path))
            except InputError:
                is_reached = True
            if is_reached:
                raise refusal(exit)
        wheres = translation.formulas([ending.where for ending in run.endings])
        endings = [e._replace(where=where) for e, where in zip(run.endings, wheres, strict=True)]
        endings.sort(key=lambda ending: [place.line for place in reversed(ending.places)])
        readings.append(Reading(code, translation, domains, endings, run))
    return readings


def _signature(domains: Domains, atoms: Atoms, room: Room) -> Signature:
    """Special fields come first, so that the smallest input has ordinary values if it can."""
    fields = []
    for name, domain in domains.items():
        if specials := domain.specials if domain.kind == "object" else domain.specials - {"None"}:
            fields.append(special_field(name, specials))
    has_specials = bool(fields) or any(parameter_of(name) != name for name in domains)
    for name, domain in domains.items():
        if domain.kind == "object":
            continue
        constants = [*atoms.constants[name], *room.constants.get(name, ())]
        constants += room.constants.get("", ())
        if "returned" in atoms.uses[name]:
            constants += _SAMPLED if domain.kind != "str" else [normalised_as(name, "text")]
        if parameter_of(name) != name:
            constants = [c for c in constants if isinstance(c, str) and normalised_as(name, c) == c]
        type = domain.type or open_type(name, domain.kind, constants)
        fields.append(Field(name, with_null(type) if "None" in domain.specials else type))
    names = {field.name for field in fields}
    fields += [field for field in room.fields if field.name not in names]
    has_specials |= any(is_finer_than_floats(field.type) for field in fields)
    return (Arguments if has_specials else Signature)(tuple(fields or [Field("unused")]))


def constants_of(type: Type) -> list[Any]:
    """Constants that make an open type as wide and as fine as this one."""
    type = without_null(type)
    if isinstance(type, AnyName):
        return list(type.values[:-1])
    if isinstance(type, AnyNumber):
        low, high = (Decimal(end).scaleb(-type.scale) for end in (type.low, type.high))
        step = Decimal(1).scaleb(1 - max(type.scale, 1))
        return [low + step, high - 1]
    return list(map(type.value, range(type.count))) if isinstance(type, Enum) else [0, type.count]
