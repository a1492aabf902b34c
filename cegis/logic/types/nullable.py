"""Types whose value may be missing. Null is None, as in JSON."""

from attrs import frozen

from cegis.logic.types.base import Type, Value
from cegis.logic.types.bits import BOOL
from cegis.logic.types.enums import AnyName, Enum


@frozen
class Nullable(Type):
    """An ordered type, and after its last code one for null. No comparison holds at null."""

    base: Type
    is_ordered = True

    @property
    def count(self) -> int:
        return self.base.count + 1

    @property
    def null(self) -> int:
        return self.base.count

    def value(self, code: int) -> Value:
        return None if code == self.null else self.base.value(code)

    def code(self, value: Value) -> int:
        return self.null if value is None or value == "null" else self.base.code(value)

    def text(self, code: int) -> str:
        return "null" if code == self.null else self.base.text(code)

    def bisect(self, constant: Value) -> tuple[int, int]:
        return self.base.bisect(constant)

    def roundness(self, code: int) -> int:
        return 0 if code == self.null else self.base.roundness(code)

    def roundest(self, low: int, high: int) -> int:
        return low if low == self.null else self.base.roundest(low, min(high, self.null - 1))

    def __str__(self) -> str:
        return f"{self.base}?"


NULLABLE_BOOL = Enum((False, True, None))


def with_null(type: Type) -> Type:
    """The type with null as one more value. A type that lists its values simply lists it."""
    if null_code(type) is not None:
        return type
    if type == BOOL:
        return NULLABLE_BOOL
    if isinstance(type, AnyName):
        return AnyName((*type.values[:-1], None, type.values[-1]))
    return Enum((*type.values, None)) if isinstance(type, Enum) else Nullable(type)


def without_null(type: Type) -> Type:
    """The inverse of `with_null`."""
    if isinstance(type, Nullable):
        return type.base
    if not isinstance(type, Enum) or not type.lists(None):
        return type
    values = tuple(value for value in type.values if value is not None)
    is_bool = values == (False, True) and all(isinstance(value, bool) for value in values)
    return BOOL if is_bool else type.__class__(values)


def null_code(type: Type) -> int | None:
    """The code of null, if the type has one."""
    if isinstance(type, Nullable) or (isinstance(type, Enum) and type.lists(None)):
        return type.code(None)
    return None
