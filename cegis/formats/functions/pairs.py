"""A spec and a candidate, of which one or both are functions, over one signature and one output.

Equal outcomes share a code. Two computed outcomes that are written differently may still be equal:
where exact arithmetic shows that, the candidate gets the spec's code, and where it cannot tell,
the inputs are a `Doubt`, which only Python's own arithmetic at one input can resolve.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from attrs import evolve, frozen

from cegis.formats.functions.domains import label_of
from cegis.formats.functions.doubts import Cases, Doubt, with_equals_merged
from cegis.formats.functions.fields import owner_of
from cegis.formats.functions.inputs import Parameters
from cegis.formats.functions.locating import Code
from cegis.formats.functions.outcomes import Compound, Labels, Outcome
from cegis.formats.functions.programs import labelled_program, stating, type_of
from cegis.formats.functions.reading import OUTPUT, Reading, read_alone, read_together
from cegis.formats.functions.room import Room, constants_of
from cegis.formats.functions.texts import parameter_of
from cegis.formats.functions.translation import Translation
from cegis.formats.functions.values import is_plain
from cegis.formats.tables.columns import matching
from cegis.formats.tables.outcomes import has
from cegis.formats.tables.rule_table import Draft, RuleTable
from cegis.formats.tables.rules import rule_table, signature_of
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import FALSE, TRUE, Formula, all_of, any_of, call, const, iff, variables
from cegis.logic.programs import Expression, Program
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Spec
from cegis.logic.types import Value, without_null
from cegis.runtime.errors import InputError

Side = Code | Draft | Spec
Origin = Reading | RuleTable | None  # of a side, where it has lines or rules to name
_OPEN = Outcome(Compound("left open"))


class NotAllOutputs(InputError):
    """The other side has several outputs, and the function does not give a value for each."""


@frozen(eq=False)
class Pair:
    spec: Spec
    candidate: Spec  # it states a program for each output
    doubts: Sequence[Doubt]
    origins: tuple[Origin, Origin]
    translation: Translation
    outcomes: Mapping[tuple[str, Value], Outcome]  # by output and label
    is_narrowed: bool = False  # whether the candidate's declarations bound the spec's inputs

    @property
    def warnings(self) -> list[str]:
        """What a caller could notice, though both sides agree on every full set of arguments."""
        old, new = self.origins
        if not (isinstance(old, Reading) and isinstance(new, Reading)):
            return []
        ours, theirs = Parameters(old.code.function), Parameters(new.code.function)
        found = []
        for name in ours.function.parameters:
            before, after = (list(map(label_of, side.default_of(name))) for side in (ours, theirs))
            if name not in theirs.function.parameters:
                found.append(f"{new.code.source} has no parameter {name}")
            elif before and all(map(is_plain, before + after)) and before != after:
                found.append(f"the default of {name} differs, which is not compared")
        return found

    def worked_out(self, outcome: Outcome, point: int) -> Outcome:
        try:
            return outcome.with_values(partial(self.translation.value_at, point))
        except (ArithmeticError, ValueError) as error:
            return Outcome(Compound(f"raises {type(error).__name__}"))

    def shown(self, values: Mapping[str, Value], point: int) -> dict[str, Value]:
        """The values of the outputs, with those that are computed worked out."""
        found = dict(values)
        for name, label in values.items():
            outcome = self.outcomes.get((name, label))
            if outcome is not None and outcome.terms:
                found[name] = self.worked_out(outcome, point).label
        return found


def paired(spec: Side, candidate: Side, room: Room | None = None) -> Pair:
    """One side at least is a function. Parameters and columns match by name."""
    room = room or Room()
    if isinstance(spec, Code) and isinstance(candidate, Code):
        old, new = read_together([spec, candidate], room)
        return _aligned({OUTPUT: (old.cases, new.cases)}, TRUE, (old, new), old)
    is_spec = isinstance(spec, Code)
    code, other = (spec, candidate) if is_spec else (candidate, spec)
    assert isinstance(code, Code)
    assert not isinstance(other, Code)
    table = None
    if isinstance(other, Draft):
        reading = _beside_table(code, other, room, is_spec)
        table = rule_table(other, reading.signature)
        other = table.spec()
    elif is_spec:
        reading = _beside_spec(code, other, room)
    else:
        (reading,) = read_together([code], evolve(room, closed=_as_fields(other.signature)))
    pair = against(reading, other, is_spec=is_spec, table=table)
    return evolve(pair, is_narrowed=is_spec and reading.code.types != code.types)


def against(
    reading: Reading, other: Spec, *, is_spec: bool, table: RuleTable | None = None
) -> Pair:
    """For a spec whose inputs are among those of the reading."""
    sides = {}
    for index, name in enumerate(other.outputs):
        own = reading.cases if len(other.outputs) == 1 else _part(reading, index, other)
        labels = Labels()
        for outcome in own:
            labels.of(outcome)
        theirs = _cases_of(other, name, labels, is_candidate=is_spec)
        if is_spec:
            sides[name if len(other.outputs) > 1 else OUTPUT] = own, theirs
        else:
            sides[name] = theirs, own
    if is_spec:
        return _aligned(sides, TRUE, (reading, table), reading)
    return _aligned(sides, other.assume, (table, reading), reading)


def programs_for(code: Code, spec: Spec) -> dict[str, Program]:
    """A function as programs of the spec's own types, where those have room for it."""
    pair, programs = paired(spec, code), dict[str, Program]()
    for doubt in pair.doubts:
        cause = f"cannot tell where `{doubt.actual}` is {doubt.expected}; use `cegis verify`"
        raise InputError(cause, code.source)
    for name, program in pair.candidate.stated.items():
        type, cases = spec.field_of(name).type, {}
        for own, where in program.cases.items():
            if own < program.type.count and pair.translation.is_possible(spec.assume, where):
                if not has(type, value := program.type.value(own)):
                    raise InputError(
                        f"it gives {value}, but the spec's {name} is {type}", code.source
                    )
                cases[value] = where
        programs[name] = labelled_program(spec.signature, type, cases, code.source)
        if spec.signature.is_bits:
            programs[name] = Expression(spec.inputs, programs[name].formula)
    return programs


def _as_fields(signature: Signature) -> Signature:
    return Signature(signature.fields) if signature.is_bits else signature


def _beside_table(code: Code, draft: Draft, room: Room, is_spec: bool) -> Reading:
    """A range or a list in a header declares the parameter. Other columns only need room.

    A candidate's header may not hide inputs, so it counts only if the function needs bounds.
    """
    own = Parameters(code.function).own
    types, constants, more = dict(code.types), dict(room.constants), []
    for field, column in zip(signature_of([draft]), draft.inputs, strict=True):
        name = matching(field.name, list(own)) or field.name
        if parameter_of(owner_of(name) or name).partition(".")[0] not in own and is_spec:
            cause = f"{code.function.name} has no parameter {field.name!r}"
            raise InputError(cause, draft.source)
        constants[name] = constants_of(field.type)
        more.append(Field(name, field.type))
        is_declared = column.type is not None and not without_null(field.type).is_dense
        if is_declared and name in own and own[name].type is None:
            types.setdefault(name, field.type)
    room = evolve(room, constants=constants, fields=more)
    try:
        reading = read_alone(code if is_spec else evolve(code, types=types), room)
    except InputError:
        if not is_spec or types == code.types:
            raise
        reading = read_alone(evolve(code, types=types), room)
    for name in reading.domains:
        raw = constants.get(parameter_of(name), ())
        if parameter_of(name) != name and any(isinstance(item, str) for item in raw):
            cause = f"{code.function.name} tests {name}; give the column that name"
            raise InputError(cause, draft.source)
    return reading


def _beside_spec(code: Code, other: Spec, room: Room) -> Reading:
    """A parameter that has no bounds of its own takes the candidate's."""
    own = Parameters(code.function).own
    types = dict(code.types)
    for field in other.signature:
        if not owner_of(field.name):
            domain = own.get(field.name)
            mine = types.get(field.name) or (domain and domain.type)
            values = getattr(mine, "values", None)
            if mine is None or (values and set(values) == set(getattr(field.type, "values", ()))):
                types[field.name] = field.type
    reading = read_alone(evolve(code, types=types), evolve(room, fields=other.signature.fields))
    for field in other.signature:
        if field not in reading.signature.fields:
            cause = f"{code.function.name} has no input `{field}`; it has {reading.scope}"
            raise InputError(cause, other.source)
    return reading


def _part(reading: Reading, index: int, other: Spec) -> Cases:
    """One of several outputs is an item of the tuple. An exception stands for all of them."""
    cases: Cases = {}
    for outcome, where in reading.cases.items():
        content = outcome.content
        if isinstance(content, Compound) and len(content.parts) == len(other.outputs):
            is_named = set(content.keys) == set(other.outputs)
            outcome = content.parts[content.keys.index(other.outputs[index]) if is_named else index]
            is_fit = is_named or content.tag == "tuple"
        else:
            is_fit = str(outcome).startswith("raises ")
        if not is_fit:
            cause = f"it gives {outcome}, but {other.source} has {len(other.outputs)} outputs"
            raise NotAllOutputs(
                f"{cause}; to check one of them, name it (--only)", reading.code.source
            )
        cases[outcome] = cases.get(outcome, FALSE) | where
    return cases


def _cases_of(spec: Spec, name: str, labels: Labels, *, is_candidate: bool) -> Cases:
    """Where a spec allows each outcome, or where a candidate allows it alone."""
    group = spec.only([name])
    if not group.is_function:
        cause = f"{name!r} is part of a relation, or has too many values to check a function by"
        raise InputError(cause, spec.source)
    type, cases = spec.field_of(name).type, Cases()
    for code, allowed in group.allowed.items():
        outcome = labels.outcome_for(type.value(code))
        where = allowed & group.requires(code) if is_candidate else allowed
        cases[outcome] = cases.get(outcome, FALSE) | where
    if is_candidate:
        cases[_OPEN] = ~any_of(cases.values())
    elif len(cases) > 1:
        cases[_OPEN] = all_of(cases.values())
    return cases


def _source_of(origin: Origin) -> str:
    if origin is None:
        return "<spec>"
    return origin.code.source if isinstance(origin, Reading) else origin.source


def _aligned(
    sides: Mapping[str, tuple[Cases, Cases]],
    assume: Formula,
    origins: tuple[Origin, Origin],
    reading: Reading,
) -> Pair:
    translation, signature = reading.translation, reading.signature
    args = variables(signature.bits)
    names = [_source_of(origin) for origin in origins]
    wanted: dict[str, FieldExpression] = {}
    given: dict[str, FieldExpression] = {}
    outcomes: dict[tuple[str, Value], Outcome] = {}
    required = []
    doubts: list[Doubt] = []
    for name, (expected, actual) in sides.items():
        free = expected.pop(_OPEN, FALSE)
        actual = {key: where for key, where in actual.items() if translation.is_possible(where)}
        actual = with_equals_merged(translation, name, expected, actual, doubts)
        labels = Labels()
        known = {labels.of(outcome): outcome for outcome in (*expected, *actual)}
        outcomes |= {(name, label): outcome for label, outcome in known.items()}
        type = type_of(list(known))
        for programs, cases, source in ((wanted, expected, names[0]), (given, actual, names[1])):
            labelled = {labels.of(outcome): where for outcome, where in cases.items()}
            programs[name] = labelled_program(signature, type, labelled, source)
        bits = [call(bit, args) for bit in reversed(Field(name, type).bits)]
        options = [free]
        for outcome, where in expected.items():
            code = type.code(labels.of(outcome))
            spelled = (iff(bit, const(code >> place & 1)) for place, bit in enumerate(bits))
            options.append(all_of([where, *spelled]))
        required.append(any_of(options))
    spec = stating(signature, wanted, assume=assume, source=names[0])
    if not isinstance(origins[0], Reading):  # it may allow several outcomes
        spec = evolve(spec, constraint=all_of(required), stated={}, is_stated=False)
    candidate = stating(signature, given, source=names[1])
    return Pair(spec, candidate, doubts, origins, translation, outcomes)
