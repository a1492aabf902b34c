"""The signature of some functions, with room for the constants of all that they meet."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from attrs import Factory, frozen

from cegis.formats.functions.atoms import Atoms
from cegis.formats.functions.domains import open_type
from cegis.formats.functions.fields import (
    Arguments,
    is_finer_than_floats,
    special_field,
)
from cegis.formats.functions.inputs import Domains
from cegis.formats.functions.texts import normalised_as, parameter_of
from cegis.logic.fields import Field, Signature
from cegis.logic.types import (
    AnyName,
    AnyNumber,
    Enum,
    Number,
    Type,
    with_null,
    without_null,
)
from cegis.runtime.budget import UNLIMITED, Budget

_SAMPLED = (-2, 100)  # an input that only enters outcomes still needs values to tell them apart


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


def signature_for(domains: Domains, atoms: Atoms, room: Room) -> Signature:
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
    if isinstance(type, Number):
        return [type.value(code) for code in (0, min(1, type.count - 1), type.count - 1)]
    return list(type.values) if isinstance(type, Enum) else [0, type.count]
