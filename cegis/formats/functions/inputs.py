"""Run the interpreter on symbolic arguments, until it is clear what values they take."""

import enum
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import evolve, frozen

from cegis.formats.conditions.computed import named
from cegis.formats.functions.atoms import Atoms
from cegis.formats.functions.domains import (
    SPECIALS,
    UNTYPED,
    Domain,
    annotated,
    declared,
    inferred,
    label_of,
    members_of,
)
from cegis.formats.functions.fields import ORDINARY, special_name
from cegis.formats.functions.outcomes import Ending, endings_of
from cegis.formats.functions.paths import Exit
from cegis.formats.functions.statements import Interpreter
from cegis.formats.functions.texts import parameter_of
from cegis.formats.functions.values import (
    Function,
    Holder,
    Lazy,
    Record,
    Unsupported,
    Value,
    boolean,
    lifted,
    merged,
    reported_at,
)
from cegis.logic.formula import Formula
from cegis.logic.types import BOOL, Type
from cegis.runtime.errors import InputError, close_match

Domains = dict[str, Domain]
_MAX_NESTING = 8  # of records in records


@frozen
class Run:
    """What a function does, over the variables of the atoms."""

    endings: list[Ending]
    refused: list[Exit]
    reached: Mapping[Any, list[Formula]]


class Parameters:
    """Of one function. `own` has the domain that its annotations give each input."""

    def __init__(self, function: Function) -> None:
        self.function, self.own = function, Domains()
        self._enums: dict[str, Any] = {}  # of parameters that are compared with members
        with reported_at(function.place):
            for name in function.parameters[len(function.bound) :]:
                self._add(name, function.annotations.get(name))
                self._note_default(name)
            if function.node.args.vararg and not function.parameters:
                raise Unsupported("its parameters do not name its inputs")

    def _add(self, name: str, hint: Lazy | None) -> None:
        self.own[name] = domain = annotated(hint, self.function.scope)
        if domain.of is not None and domain.of.fields is not None:
            if name.count(".") >= _MAX_NESTING:
                raise Unsupported(f"{domain.of.name} holds itself")
            for field, inner in domain.of.fields.items():
                self._add(f"{name}.{field}", inner)

    def _note_default(self, name: str) -> None:
        if self.default_of(name) == [None] and self.own[name] != UNTYPED:
            self.own[name] = self.own[name].also("None")

    def default_of(self, name: str) -> list[Any]:
        """The default, if there is one that can be read."""
        try:
            return [self.function.defaults[name]()] if name in self.function.defaults else []
        except Unsupported:
            return []

    def find_enums(self, domains: Domains) -> None:
        """A name such as GOLD stands for a member, if the code compares the input with members."""
        unknown = [
            n for n, d in domains.items() if d.objects and self.own.get(n, UNTYPED) == UNTYPED
        ]
        if any(isinstance(label_of(item), str) for n in unknown for item in domains[n].objects):
            atoms = Atoms()
            self.run(domains | dict.fromkeys(unknown, UNTYPED), atoms)
            for name in unknown:
                for item in atoms.constants[name]:
                    if isinstance(item, enum.Enum):
                        self._enums[name] = type(item)

    def run(self, domains: Domains, atoms: Atoms) -> Run:
        """Attributes that turn out to be inputs are added to `domains`."""
        function = self.function
        interpreter = Interpreter(function.scope)
        interpreter.atoms, interpreter.line = atoms, function.node.lineno
        interpreter.input_named = partial(self._value, domains, atoms)
        endings: list[Ending] = []

        def argument(name: str) -> Value:
            if name in domains:
                return self._value(domains, atoms, name)
            return lifted(function.defaults[name]())

        def call() -> None:
            names = function.parameters[len(function.bound) :]
            count = len(names) - len(function.node.args.kwonlyargs)
            args = [*function.bound, *map(argument, names[:count])]
            keywords = {name: argument(name) for name in names[count:]}
            endings.extend(
                endings_of(interpreter, interpreter.returns_of(function, args, keywords))
            )

        with reported_at(function.place):
            interpreter.attempt(call)
        return Run(endings, interpreter.refused, interpreter.reached)

    def _value(self, domains: Domains, atoms: Atoms, name: str) -> Value:
        if name.count(".") > _MAX_NESTING:
            raise Unsupported(f"attributes are nested more than {_MAX_NESTING} deep")
        own = self.own.get(name, UNTYPED)
        domain = domains.setdefault(name, UNTYPED if parameter_of(name) == name else Domain("str"))
        if domain.type == BOOL:
            value = boolean(atoms.choice(name, True))
        elif domain.kind == "listed":
            value = merged(
                (atoms.choice(name, label_of(item)), lifted(self._object(name, item)))
                for item in domain.objects
            )
        elif domain.kind != "object":
            value = lifted(named(name, domain.kind))
        elif own.of is not None and own.of.fields is not None:
            fields = {key: self._value(domains, atoms, f"{name}.{key}") for key in own.of.fields}
            value = lifted(Record(own.of, fields))
        else:
            value = lifted(Holder(name, own.of))
        if not domain.specials:
            return value
        options = {ORDINARY: value} | {
            s: lifted(v) for s, v in SPECIALS.items() if s in domain.specials
        }
        return merged((atoms.choice(special_name(name), key), v) for key, v in options.items())

    def _object(self, name: str, item: Any) -> Any:
        """The value as this function knows it, which has an enum of its own."""
        known = self.own.get(name, UNTYPED).objects
        if name in self._enums:
            known = tuple(members_of(self._enums[name]))
        members = [own for own in known if isinstance(own, enum.Enum)]
        if not members or item is None:
            return item
        for own in known:
            if label_of(own) == label_of(item):
                return own
        for own in members:
            if own.value == item:
                return own
        cause = f"{name} may be {label_of(item)}, which {type(members[0]).__name__} lacks here"
        raise self.function.place.error(cause)


def first_domains(
    sides: Sequence[Parameters], types: Mapping[str, Type], absent: Collection[str] = ()
) -> Domains:
    """The first function's inputs. Another's annotation may tell that one of them is an object."""
    first, *others = sides
    domains = {n: d for n, d in first.own.items() if n.partition(".")[0] not in absent}
    for side in others:
        for name, domain in side.own.items():
            root = name.partition(".")[0]
            if root in first.own and domain.of and domains.get(name, UNTYPED) == UNTYPED:
                domains[name] = evolve(domain, specials=frozenset())
            elif root not in first.own and root not in side.function.defaults:
                cause = f"{first.function.name} has no parameter {root!r}"
                cause += f"{close_match(root, list(first.own))}; parameters match by name"
                raise side.function.place.error(cause)
    for name, type in types.items():
        if name.partition(".")[0] not in domains:
            hint = close_match(name, list(domains))
            raise InputError(f"{first.function.name} has no parameter {name!r}{hint}")
        try:
            domains[name] = declared(domains.get(name, UNTYPED), type)
        except InputError as error:
            raise InputError(f"{name}: {error.cause}") from None
    return domains


def settled(
    sides: Sequence[Parameters], domains: Domains, *, is_closed: bool = False
) -> tuple[Domains, Atoms, list[Run]]:
    """Read the functions again for as long as that tells more of their inputs.

    If the inputs are `is_closed`, none of them gains a special value.
    """
    while True:
        for side in sides:
            side.find_enums(domains)
        atoms = Atoms()
        runs = [side.run(domains, atoms) for side in sides]
        if any(domain.kind == "any" for domain in domains.values()):
            for run in runs:  # what lies beyond a refusal could change a type
                if run.refused:
                    raise run.refused[0].as_refusal()
        better = _refined(sides, domains, atoms, is_closed)
        if better == domains:
            return _in_one_form(domains, atoms), atoms, runs
        domains = better


def _in_one_form(domains: Domains, atoms: Atoms) -> Domains:
    """Without the normalised texts that are only steps on the way to another."""
    forms: dict[str, str] = {}
    for name in reversed(domains):  # a parameter comes before what is made from it
        met = [item for item in atoms.constants[name] if item is not None]
        is_value = bool(atoms.uses[name] & {"returned", "number"})
        if met or is_value:
            other = forms.setdefault(parameter_of(name), name)
            if other != name and not is_value and not any(met) and "strip(" not in other:
                atoms.stand_ins[name] = other  # changing the case of a text never empties it
                atoms.constants[other].append("")
            elif other != name:
                raise InputError(
                    f"the code looks at both {name} and {other}; list the values to try, "
                    f'as in --inputs "{parameter_of(name)}: {{a, A}}"'
                )
    return {n: d for n, d in domains.items() if parameter_of(n) == n or n in forms.values()}


def _refined(
    sides: Sequence[Parameters], domains: Domains, atoms: Atoms, is_closed: bool
) -> Domains:
    found = Domains()
    for name, domain in domains.items():
        owner = name.rpartition(".")[0]
        if parameter_of(name) != name:
            if domains[parameter_of(name)].kind != "listed":
                found[name] = domain
            continue
        if owner in domains and (owner not in found or found[owner].kind != "object"):
            continue  # it is a member's name or value
        constants, uses = atoms.constants[name], atoms.uses[name]
        is_untyped = sides[0].own.get(name, UNTYPED) == UNTYPED
        defaults = [item for side in sides for item in side.default_of(name)] if is_untyped else []
        if domain.kind == "any":
            constants = [*constants, *(d for d in defaults if _tells_type(d))]
            has_attributes = any(other.startswith(f"{name}.") for other in domains)
            if has_attributes and not any(isinstance(item, enum.Enum) for item in constants):
                if uses - {"is"} or any(item is not None for item in constants):
                    raise InputError(f"cannot tell the type of {name}; annotate it")
                domain = Domain("object").also(*(["None"] if constants else []))
            else:
                domain = inferred(name, constants, uses)
                for side in sides[1:]:
                    domain = _as_annotated(domain, side.own.get(name, UNTYPED))
            if is_closed:
                domain = evolve(domain, specials=frozenset())
        elif not is_closed:
            if is_untyped and None in [*constants, *defaults] and domain.kind != "listed":
                domain = domain.also("None")
            if "infinity" in uses and domain.kind in ("float", "number") and domain.type is None:
                domain = domain.also("inf", "-inf")
        found[name] = domain
    return found


def _as_annotated(found: Domain, other: Domain) -> Domain:
    """A candidate's annotation may say what kind of number is meant, but may hide no range."""
    is_number = found.kind == "number" and other.kind in ("int", "float")
    is_tested = found.type == BOOL and other.kind in ("int", "float", "str")
    if is_number or is_tested:
        return Domain(other.kind, specials=found.specials | other.specials)
    return found


def _tells_type(default: Any) -> bool:
    return default is None or (
        isinstance(default, int | float | str | enum.Enum) and not isinstance(default, bool)
    )
