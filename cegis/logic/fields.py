"""Typed fields around the engines' bits. Binary order is the order of values, field by field."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import Any, ClassVar

from attrs import frozen

from cegis.logic.formula import TRUE, Formula, all_of, below, variables
from cegis.logic.names import quote
from cegis.logic.points import to_bits, to_point, to_values
from cegis.logic.types import BOOL, Type, Value
from cegis.runtime.errors import InputError, close_match


@frozen(cache_hash=True)
class Field:
    """An input or an output, with its type."""

    name: str
    type: Type = BOOL

    @cached_property
    def bits(self) -> tuple[str, ...]:
        """The names of its bits, most significant first. A bool is its own bit."""
        if self.type == BOOL:
            return (self.name,)
        return tuple(f"{self.name}[{place}]" for place in reversed(range(self.type.width)))

    @cached_property
    def variables(self) -> tuple[Formula, ...]:
        return variables(self.bits)

    def code(self, value: Value) -> int:
        try:
            return self.type.code(value)
        except InputError as error:
            raise InputError(f"{quote(self.name)}: {error.cause}") from None

    def __str__(self) -> str:
        return quote(self.name) + ("" if self.type == BOOL else f": {self.type}")


@frozen(cache_hash=True)
class Signature:
    """The inputs of a problem. A point is their codes, one after another."""

    fields: tuple[Field, ...]
    is_bits: ClassVar[bool] = False  # see `BitSignature`

    def __attrs_post_init__(self) -> None:
        if len(set(self.bits)) < len(self.bits) or len(set(self.names)) < len(self.names):
            raise InputError("two fields share a name, or one is named like a bit of another")

    def __iter__(self) -> Iterator[Field]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.fields)

    @cached_property
    def bits(self) -> tuple[str, ...]:
        return tuple(bit for field in self.fields for bit in field.bits)

    @property
    def valid(self) -> Formula:
        """The points at which every field has the code of a value."""
        return _valid(self)

    @property
    def has_only_bools(self) -> bool:
        return self.names == self.bits

    def for_outputs(self, types: Iterable[Type]) -> "Signature":
        """The signature of a problem with these outputs. This is what chooses its algorithms."""
        if self.has_only_bools and all(type == BOOL for type in types):
            return bit_signature(self.names)
        return self

    def index(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"{name!r} is not an input{close_match(str(name), self.names)}")
        return self.names.index(name)

    def codes(self, point: int) -> list[int]:
        codes = []
        for field in reversed(self.fields):
            point, code = divmod(point, 1 << field.type.width)
            codes.append(code)
        return codes[::-1]

    def join(self, codes: Sequence[int]) -> int:
        point = 0
        for field, code in zip(self.fields, codes, strict=True):
            point = point << field.type.width | code
        return point

    def random_point(self, rng: Random) -> int:
        if self.valid is TRUE:
            return rng.getrandbits(len(self.bits))
        return self.join([rng.randrange(field.type.count) for field in self.fields])

    def values(self, point: int) -> dict[str, Value]:
        pairs = zip(self.fields, self.codes(point), strict=True)
        return {field.name: field.type.value(code) for field, code in pairs}

    def text(self, point: int) -> str:
        pairs = zip(self.fields, self.codes(point), strict=True)
        return " ".join(f"{quote(field.name)}={field.type.text(code)}" for field, code in pairs)

    def point(self, given: object, what: str = "a point", *, partial: bool = False) -> int:
        """Read values by name or in order, text such as `role=staff,age=18`, bits or an integer.

        If `partial`, a field that is not named takes its first value.
        """
        if isinstance(given, str) and "=" in given:
            given = _assignments(given, what)
        if isinstance(given, Sequence) and not isinstance(given, str) and len(given) == len(self):
            given = dict(zip(self.names, given, strict=True))
        if isinstance(given, Mapping):
            return self._named_point(given, what, partial)
        if not isinstance(given, str | int) or (isinstance(given, str) and given.strip("01")):
            raise InputError(f"{what} is written as NAME=VALUE,NAME=VALUE; got {given!r}")
        point = to_point(given, self.bits, what)
        for field, code in zip(self.fields, self.codes(point), strict=True):
            if code >= field.type.count:
                raise InputError(f"the bits of {what} stand for no value of {field}")
        return point

    def _named_point(self, given: Mapping[str, Value], what: str, partial: bool) -> int:
        if partial:
            for name in given:
                self.index(name)
        elif lacking := [name for name in self.names if name not in given]:
            raise InputError(f"{what} gives no value for input {lacking[0]!r}")
        return self.join([f.code(given[f.name]) if f.name in given else 0 for f in self.fields])

    def __str__(self) -> str:
        """As an `inputs` line lists them."""
        return " ".join(map(str, self.fields))


class BitSignature(Signature):
    """The inputs of a Boolean function, whose points are written as strings of bits.

    Its programs are made of cubes, and are learned on truth tables or with SAT. Those of any other
    signature are made of boxes, and are learned on decision diagrams. A rule table keeps boxes even
    if its columns are bits, so that a result can be traced to its rules.
    """

    __slots__ = ()
    is_bits = True

    def values(self, point: int) -> dict[str, Value]:
        return to_values(point, self.names)

    def text(self, point: int) -> str:
        return to_bits(point, len(self))

    def point(self, given: Any, what: str = "a point", *, partial: bool = False) -> int:
        if isinstance(given, str) and "=" in given:
            return super().point(given, what, partial=partial)
        return to_point(given, self.names, what)


@lru_cache(maxsize=256)
def bit_signature(names: tuple[str, ...]) -> Signature:
    """A `bool` field for each name."""
    return BitSignature(tuple(map(Field, names)))


def as_signature(inputs: Sequence[str] | Signature) -> Signature:
    """Plain names stand for bits."""
    return inputs if isinstance(inputs, Signature) else bit_signature(tuple(inputs))


@lru_cache(maxsize=64)  # equal signatures share it
def _valid(signature: Signature) -> Formula:
    return all_of(below(field.variables, field.type.count) for field in signature)


def _assignments(text: str, what: str) -> dict[str, str]:
    import shlex

    words = shlex.shlex(text.replace("=", " = "), posix=True)
    words.whitespace, words.whitespace_split, words.commenters = ", \t\n", True, ""
    try:
        parts = [word.replace(" = ", "=") for word in words]
    except ValueError:
        parts = []
    if len(parts) % 3 or set(parts[1::3]) != {"="}:
        raise InputError(f"{what} is written as NAME=VALUE,NAME=VALUE; got {text!r}")
    if len(set(parts[::3])) < len(parts) // 3:
        raise InputError(f"{what} names an input twice: {text!r}")
    return dict(zip(parts[::3], parts[2::3], strict=True))
