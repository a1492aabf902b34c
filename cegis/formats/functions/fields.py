"""The fields that parameters become."""

import math
from collections.abc import Mapping
from typing import Any

from cegis.formats.functions.domains import SPECIALS
from cegis.formats.functions.texts import normalised_as, parameter_of
from cegis.logic.fields import Field, Signature
from cegis.logic.names import quote
from cegis.logic.types import AnyNumber, Enum, Type, Value, exact, without_null

ORDINARY = "a value"
_SUFFIX = " is"
_FLOAT_BITS = 48


def special_name(name: str) -> str:
    """Of the field that says whether a number is a NaN or an infinity, or an object None."""
    return name + _SUFFIX


def special_field(name: str, specials: frozenset[str]) -> Field:
    return Field(special_name(name), Enum((ORDINARY, *(s for s in SPECIALS if s in specials))))


def owner_of(name: str) -> str | None:
    """The parameter, if this is the name of a special field."""
    return name.removesuffix(_SUFFIX) if name.endswith(_SUFFIX) else None


def is_finer_than_floats(type: Type) -> bool:
    base = without_null(type)
    return isinstance(base, AnyNumber) and base.scale > 0 and base.width > _FLOAT_BITS


def real_values(signature: Signature, point: int) -> dict[str, Value]:
    """A number that is no float is rounded up, so one just above a constant stays above it."""
    values = Signature.values(signature, point)
    for field, code in zip(signature, signature.codes(point), strict=True):
        value = values[field.name]
        is_rounded = is_finer_than_floats(field.type) and isinstance(value, float)
        if is_rounded and exact(value) < exact(field.type.text(code)):
            values[field.name] = math.nextafter(value, math.inf)
    return values


class Arguments(Signature):
    """Shows and takes a point as a function's arguments, though it has fields beside them."""

    __slots__ = ()

    def values(self, point: int) -> dict[str, Value]:
        values = real_values(self, point)
        for name in self.names:
            owner = owner_of(name)
            special = values.pop(name, ORDINARY) if owner else ORDINARY
            if owner and special != ORDINARY and values.get(owner, 0) is not None:
                values = {k: v for k, v in values.items() if not k.startswith(f"{owner}.")}
                values[owner] = SPECIALS[special]
            parameter = parameter_of(name)
            if parameter != name:  # a normalised text is its own normal form
                text = values.pop(name)
                if values.get(parameter) is not None:
                    values[parameter] = text
        return values

    def text(self, point: int) -> str:
        codes = dict(zip(self.names, self.codes(point), strict=True))
        words = []
        for name, value in self.values(point).items():
            special = _special(value) if self._is_special(name, value) else None
            text = special or self.fields[self.index(name)].type.text(codes[name])
            if isinstance(value, str):
                text = quote(value)
            words.append(f"{quote(name)}={text}")
        return " ".join(words)

    def _is_special(self, name: str, value: Value) -> bool:
        """A field that has null holds None itself."""
        return special_name(name) in self.names and (value is not None or name not in self.names)

    def _named_point(self, given: Mapping[str, Value], what: str, partial: bool) -> int:
        values = dict(given)
        for name in self.names:
            if name not in values and parameter_of(name) in values:
                values[name] = normalised_as(name, values[parameter_of(name)] or "")
            if (owner := owner_of(name)) and name not in values:
                value = values.get(owner, 0)
                special = _special(value) if self._is_special(owner, value) else None
                values[name] = special or ORDINARY
                if special:
                    del values[owner]
                    hidden = (f for f in self if f"{f.name}.".startswith(f"{owner}."))
                    values |= {field.name: field.type.value(0) for field in hidden}
        return super()._named_point(values, what, partial)


def _special(value: Any) -> str | None:
    is_special = value is None or (isinstance(value, float) and not math.isfinite(value))
    return str(value) if is_special else None
