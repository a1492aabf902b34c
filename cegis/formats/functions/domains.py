"""The values that a parameter takes: from its annotation, a declaration, or its uses."""

import enum
import math
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal

from attrs import evolve, frozen

from cegis.formats.conditions.computed import Kind
from cegis.formats.functions.bounds import stated_type, whole_numbers_within
from cegis.formats.functions.definitions import annotation
from cegis.formats.functions.values import Class, External, Lazy, Scope, Unsupported, is_plain
from cegis.logic.types import (
    BOOL,
    AnyInteger,
    AnyName,
    AnyNumber,
    Bus,
    Enum,
    Nullable,
    Number,
    Type,
    Value,
    null_code,
    without_null,
)
from cegis.runtime.errors import InputError

SPECIALS = {"None": None, "nan": math.nan, "inf": math.inf, "-inf": -math.inf}
_MAX_LISTED = 1024  # combinations of a flag, and values of a range with steps
_MAX_BITS = 400
_NONE = External("typing.Literal", (None,))


@frozen
class Domain:
    kind: Kind | Literal["listed", "object"]  # an object's attributes are inputs of their own
    type: Type | None = None  # None if it is to be as wide as the constants need
    objects: tuple[Any, ...] = ()  # those that are listed, as the function knows them
    specials: frozenset[str] = frozenset()  # of `SPECIALS`
    of: Class | None = None  # an object's class

    def also(self, *specials: str) -> "Domain":
        if self.kind != "listed":
            return evolve(self, specials=self.specials.union(specials))
        is_new = "None" in specials and None not in self.objects
        return listed([*self.objects, None]) if is_new else self


UNTYPED = Domain("any")


def label_of(item: Any) -> Value:
    """As a field holds it."""
    return (item.name or str(item.value)) if isinstance(item, enum.Enum) else item


def listed(objects: Sequence[Any]) -> Domain:
    labels = tuple(map(label_of, objects))
    if len(set(labels)) < len(labels) or not labels:
        raise InputError(f"the values {labels} cannot be told apart")
    are_bools = len(labels) == 2 and labels[0] is False and labels[1] is True
    return Domain("listed", BOOL if are_bools else Enum(labels), tuple(objects))


def members_of(real: Any) -> list[Any]:
    if not issubclass(real, enum.Flag):
        return list(real)
    combinations = [real(0)]
    for member in real:
        combinations += [member | other for other in combinations]
        if len(combinations) > _MAX_LISTED:
            raise InputError(f"{real.__name__} has more than {_MAX_LISTED:,} combinations")
    return sorted(combinations, key=lambda member: member.value)


def annotated(hint: Lazy | None, scope: Scope) -> Domain:
    try:
        return UNTYPED if hint is None else _of_hint(hint(), scope)
    except Unsupported:  # such as a name that only type checkers see
        return UNTYPED


def _of_hint(hint: Any, scope: Scope) -> Domain:
    if isinstance(hint, str):
        hint = annotation(hint, scope)
    match hint:
        case External("typing.Any") | External("typing.Hashable"):
            return UNTYPED
        case External("typing.Final", (inner,)):
            return _of_hint(inner, scope)
        case External("typing.Annotated", (inner, *extras)):
            return _bounded(_of_hint(inner, scope), extras)
        case External("typing.Literal", tuple(values)) if is_plain(values):
            return listed(values)
        case External("typing.Union" | "typing.Optional", tuple()):
            return _union([_of_hint(part, scope) for part in _alternatives(hint)])
        case Class():
            return Domain("object", of=hint)
        case enum.EnumType():
            return listed(members_of(hint))
    for known, domain in (
        (bool, listed([False, True])),
        (int, Domain("int")),
        (float, Domain("float").also("nan")),
        (str, Domain("str")),
        (object, UNTYPED),
    ):
        if hint is known:
            return domain
    return Domain("object")


def _alternatives(hint: Any) -> Iterator[Any]:
    if isinstance(hint, External) and hint.name in ("typing.Union", "typing.Optional"):
        for part in hint.args or ():
            yield from _alternatives(part)
        if hint.name == "typing.Optional":
            yield _NONE
    else:
        yield _NONE if hint is None else hint


def _union(parts: list[Domain]) -> Domain:
    if all(part.kind == "listed" for part in parts):
        return listed(list({repr(item): item for p in parts for item in p.objects}.values()))
    others = [part for part in parts if part.objects != (None,)]
    found = others[0] if len(others) == 1 else Domain("object")
    if {(part.kind, part.type) for part in others} == {("int", None), ("float", None)}:
        found = Domain("number").also("nan")
    is_optional = any(None in part.objects or "None" in part.specials for part in parts)
    return found.also("None") if is_optional else found


def _bounded(domain: Domain, extras: Sequence[Any]) -> Domain:
    """By a range, a type in the spec language, or the bounds of annotated-types and pydantic."""
    bounds: list[tuple[str, Any]] = []
    for extra in extras:
        if isinstance(extra, range) and extra.step != 1 and extra[_MAX_LISTED:]:
            continue
        if (type := stated_type(extra)) is not None:
            return declared(domain, type)
        if isinstance(extra, External) and extra.name == "bounds":
            bounds += extra.args or ()
    if domain.kind == "int" and (type := whole_numbers_within(bounds)) is not None:
        return declared(domain, type)
    return domain


def declared(own: Domain, type: Type) -> Domain:
    """The domain, narrowed to a type. What may be None stays so."""
    if isinstance(type, Nullable | AnyName) and null_code(type) is not None:
        return evolve(declared(own, without_null(type)), specials=frozenset({"None"}))
    specials = own.specials & {"None"}
    is_number = isinstance(type, Number | Bus)
    if isinstance(type, AnyName) and own.kind in ("str", "any"):
        return Domain("str", type, specials=specials)
    if is_number and own.kind in ("int", "float", "number", "any"):
        kind: Kind = "number" if getattr(type, "scale", 0) else "int"
        return Domain("float" if own.kind == "float" else kind, type, specials=specials)
    if not (is_number or isinstance(type, Enum) or type == BOOL):
        raise InputError(
            f"a parameter of the type {type} cannot be read; make it a number or a text on both "
            "sides, or write the rules as a table"
        )
    misfit = InputError(f"its annotation does not go with the type {type}; change one of them")
    is_too_wide = type.is_dense or type.is_open or (is_number and type.count > _MAX_LISTED)
    if is_too_wide or own.kind == "object":
        raise misfit
    values = tuple(map(type.value, range(type.count)))
    has_texts = any(isinstance(value, str) for value in values)
    if own.kind not in ("any", "listed") and has_texts != (own.kind == "str"):
        raise misfit  # the function would be given 404 where it expects "404"
    found = Domain("listed", type, values)
    return found.also("None") if specials else found


def inferred(name: str, constants: Sequence[Any], uses: Collection[str]) -> Domain:
    """Of a parameter with no annotation, from what the code does with it."""
    met = [item for item in constants if item is not None]
    members = [item for item in met if isinstance(item, enum.Enum)]
    is_gate = "gate" in uses and "number" not in uses and not met  # as in `a & b ^ c`
    is_computed = "number" in uses or ("whole" in uses and not is_gate)
    found: Domain | None = None
    if "is bool" in uses:  # whoever writes `x is True` allows for more than a bool
        if not is_computed and all(isinstance(item, bool) for item in met):
            found = listed([False, True, None, 2])
    elif members and ("is" in uses or not isinstance(members[0], int | str)):
        if len(members) == len(met) and len({type(item).__name__ for item in met}) == 1:
            found = listed(members_of(type(members[0])))
    elif (met or "normalised" in uses) and all(isinstance(item, str) for item in met):
        found = None if is_computed else Domain("str")
    elif all(isinstance(item, int | float) for item in met):
        if is_gate:
            found = listed([False, True])
        elif "whole" in uses:
            found = Domain("int")
        elif met or is_computed or ("returned" in uses and "truth" not in uses):
            found = Domain("number").also(*(["nan"] if "float" in uses else []))
        elif len(met) < len(constants):  # None, or else something that may be true or false
            found = Domain("number")
        else:
            found = listed([False, True])
    if found is None:
        raise InputError(f"cannot tell the type of {name}; annotate it, or give it in --inputs")
    return found.also("None") if len(met) < len(constants) else found


def open_type(name: str, kind: str, constants: Sequence[Any]) -> Type:
    """A type in which each of the constants, and each gap between them, has a code."""
    plain = [item.value if isinstance(item, enum.Enum) else item for item in constants]
    if kind == "str":
        return AnyName.around(dict.fromkeys(item for item in plain if isinstance(item, str)))
    numbers = [Decimal(str(item + 0)) for item in plain if isinstance(item, int | float | Decimal)]
    numbers = [number for number in numbers if number.is_finite()]
    type = AnyInteger.around(numbers) if kind == "int" else AnyNumber.around(numbers)
    ordered = pairwise(sorted(set(map(float, numbers)))) if type.scale else ()
    has_empty_gap = any(math.nextafter(low, math.inf) == high for low, high in ordered)
    if has_empty_gap or type.width > _MAX_BITS:
        raise InputError(
            f"the constants that {name} meets are too close, or too far apart; give it bounds"
        )
    return type
