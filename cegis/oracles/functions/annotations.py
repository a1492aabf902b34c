"""The types of fields, from Python's annotations."""

import enum
import inspect
import ipaddress
import types
import typing
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple

from cegis.formats.functions.bounds import bounds_of, stated_type, whole_numbers_within
from cegis.logic.types import BOOL, Address, Enum, Type, Value
from cegis.oracles.contrast.rows import plain

_UNIONS = (typing.Union, types.UnionType)
_MAX_OPTIONAL_VALUES = 1000  # beside None, numbers are an enum, which has no order
_ADDRESSES = {ipaddress.IPv4Address: Address(4), ipaddress.IPv6Address: Address(6)}
_WRAPPERS = (Decimal, Fraction, *_ADDRESSES)  # made from a value's text


class Annotation(NamedTuple):
    type: Type | None = None  # None if it does not tell
    objects: tuple[Any, ...] | None = None  # of an enum: what the function knows each value as
    wrapper: Callable[[str], Any] | None = None

    def argument(self, type: Type, code: int) -> Any:
        """What the function expects for a value of the field, which may be declared elsewhere."""
        if self.objects is not None and self.type is not None:
            return self.objects[code if type is self.type else self.type.code(type.value(code))]
        return type.value(code) if self.wrapper is None else self.wrapper(type.text(code))


def is_silent(annotation: Any) -> bool:
    return annotation in (inspect.Parameter.empty, Any, object, "Any", "object")


def resolved(annotation: Any, function: Callable[..., object]) -> Any:
    """Each is looked up alone, so that a name which only type checkers see spoils no other."""
    if annotation is inspect.Parameter.empty:
        return annotation
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    inner = inspect.unwrap(getattr(function, "func", function))
    names = getattr(inner, "__globals__", None) or vars(inspect.getmodule(inner) or types)
    try:
        closure = inspect.getclosurevars(inner).nonlocals if inspect.isfunction(inner) else {}
        return typing.get_type_hints(holder, dict(names), closure, include_extras=True)["it"]
    except Exception:  # evaluating the user's annotation can raise anything
        return annotation


def read_annotation(annotation: Any) -> Annotation:
    annotation = _unaliased(annotation)
    if typing.get_origin(annotation) is Annotated:
        base, *extras = typing.get_args(annotation)
        inner = read_annotation(base)
        if inner.type is None and type(None) in typing.get_args(base):
            return _optional([Annotated[(part, *extras)] for part in _others(base)])
        return inner if inner.type else inner._replace(type=_bounded(base, extras))
    if typing.get_origin(annotation) in _UNIONS and not _members(annotation):
        return _optional(_others(annotation))
    if annotation is bool:
        return Annotation(BOOL)
    if annotation in _WRAPPERS:
        return Annotation(_ADDRESSES.get(annotation), wrapper=annotation)
    if objects := _members(annotation):
        values = tuple(map(plain_value, objects))
        if len(set(values)) == len(values):  # 1 and True, say, could not be told apart
            return Annotation(Enum(values), objects)
    return Annotation()


def _others(union: Any) -> list[Any]:
    return [part for part in typing.get_args(union) if part is not type(None)]


def _optional(parts: list[Any]) -> Annotation:
    """A few values, and None as one more."""
    inner = read_annotation(parts[0]) if len(parts) == 1 else Annotation()
    if inner.type is None or inner.type.count > _MAX_OPTIONAL_VALUES:
        return Annotation()
    codes = range(inner.type.count)
    objects = (*(inner.argument(inner.type, code) for code in codes), None)
    return Annotation(Enum((*map(inner.type.value, codes), None)), objects)


def plain_value(value: Any) -> Value:
    """As a field holds it."""
    return value.name if isinstance(value, enum.Enum) else plain(value)


def _unaliased(annotation: Any) -> Any:
    """Through `NewType` and `type X = ...`."""
    for attribute in ("__supertype__", "__value__"):
        if not isinstance(annotation, type) and hasattr(annotation, attribute):
            return _unaliased(getattr(annotation, attribute))
    return annotation


def _members(annotation: Any) -> tuple[Any, ...] | None:
    """All the values of a type that has few. A Flag also has its combinations, so it is not one."""
    annotation = _unaliased(annotation)
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return None if any(isinstance(a, bytes) for a in arguments) else arguments
    if origin in _UNIONS:
        parts = [_members(argument) for argument in arguments]
        return tuple(value for part in parts for value in part or ()) if all(parts) else None
    if isinstance(annotation, enum.EnumType):
        members: tuple[Any, ...] = tuple(annotation)
        return None if issubclass(annotation, enum.Flag) else members
    return (False, True) if annotation is bool else (None,) if annotation is type(None) else None


def _bounded(base: Any, extras: Iterable[Any]) -> Type | None:
    """From a range, a type in the spec's syntax, or the bounds of annotated-types and pydantic."""
    bounds = []
    for extra in extras:
        if (type := stated_type(extra)) is not None:
            return type
        bounds += bounds_of(extra)
    return whole_numbers_within(bounds) if _unaliased(base) is int else None
