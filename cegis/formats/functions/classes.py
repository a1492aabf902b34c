"""Enums and exceptions, rebuilt as real classes that hold none of the user's code."""

import enum
from collections.abc import Iterable, Mapping
from typing import Any

from cegis.formats.functions.values import Class, Lazy, Unsupported, is_plain

ENUMS = {
    f"enum.{base.__name__}": base
    for base in (enum.Enum, enum.IntEnum, enum.StrEnum, enum.Flag, enum.IntFlag)
}
# An enum or a record that defines no other special method behaves as the built-in kind does.
_HARMLESS = {"__str__", "__repr__", "__format__", "__doc__", "__module__", "__slots__"}
_INTERCEPTING = {"__getattr__", "__getattribute__", "__getitem__", "__iter__"}


def special_methods(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith("__") and name not in _HARMLESS]


def require_transparent(name: str, members: Iterable[str]) -> None:
    if methods := _INTERCEPTING.intersection(members):
        raise Unsupported(f"{name} defines {min(methods)}, so its attributes cannot be read")


def rebuilt_enum(
    name: str,
    base: Any,
    mixin: type | None,
    values: Mapping[str, Any],
    members: Mapping[str, Lazy],
) -> type:
    if methods := [*special_methods(members), *members.keys() & {"_generate_next_value_"}]:
        raise Unsupported(f"the enum {name} defines {methods[0]}, which cannot be read")
    if not all(isinstance(value, enum.auto) or is_plain(value) for value in values.values()):
        raise Unsupported(f"the values of the enum {name} are not constants")
    try:
        real: type = base(name, list(values.items()), type=mixin)
    except (TypeError, ValueError) as error:
        raise Unsupported(f"the enum {name} cannot be read: {error}") from None
    real.__definition__ = Class(name, members)  # type: ignore[attr-defined]
    return real


def rebuilt_exception(name: str, bases: Iterable[type]) -> type:
    try:
        return type(name, tuple(bases), {})
    except TypeError as error:
        raise Unsupported(f"the class {name} cannot be read: {error}") from None


def is_exception(item: Any) -> bool:
    return isinstance(item, type) and issubclass(item, BaseException)
