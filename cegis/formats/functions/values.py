"""What an expression can stand for while a function is read.

A `Value` is a union of options, each under a formula. An option is a real Python constant, a
`Term` that is computed from inputs, or one of the classes here. A tuple, a list or a dict is a
real one, whose items may be `Value`s.
"""

import ast
import enum
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from attrs import Factory, define, frozen

from cegis.logic.formula import FALSE, TRUE, Formula, any_of
from cegis.runtime.errors import InputError

MAX_ITEMS = 100_000  # of one constant, with all that it holds
Lazy = Callable[[], Any]  # looked up only if the function needs it
UNBOUND = object()


class Unsupported(Exception):
    """The code does something that cannot be read. It is refused if some input gets there."""

    def __init__(self, cause: str, place: "Place | None" = None) -> None:
        super().__init__(cause)
        self.place = place  # if it is not the line that is being read


class Thrown(Exception):
    """The code raises an exception, of the class in `args[0]`."""


class Place(NamedTuple):
    source: str
    line: int
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.source, self.line)


class Scope(Protocol):
    """The global names of a function."""

    def lookup(self, name: str) -> Any: ...
    def place(self, line: int) -> Place: ...


@frozen(eq=False)
class Value:
    """Wherever the code that holds it runs, exactly one of the formulas is true."""

    options: tuple[tuple[Formula, Any], ...]


@define(eq=False)
class Frame:
    """One call. `variables` is replaced and never changed, so that a branch can keep the old."""

    scope: Scope
    variables: Mapping[str, Value] = Factory(dict)
    locals: frozenset[str] = frozenset()
    function: "Function | None" = None
    is_over: bool = False
    # In a comprehension, whose own variables an inner function does not see: those outside it.
    around: Mapping[str, Value] | None = None


@frozen(eq=False)
class Function:
    node: ast.FunctionDef | ast.Lambda
    scope: Scope
    defaults: Mapping[str, Lazy]
    annotations: Mapping[str, Lazy] = Factory(dict)
    role: str = "function"  # or "property", "staticmethod" or "classmethod"
    outer: Frame | None = None  # of one that is defined while the code is read
    bound: tuple[Value, ...] = ()  # `self`

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")

    @property
    def place(self) -> Place:
        return self.scope.place(self.node.lineno)

    @property
    def parameters(self) -> list[str]:
        args = self.node.args
        return [arg.arg for arg in (*args.posonlyargs, *args.args, *args.kwonlyargs)]


@frozen(eq=False)
class Class:
    """What a class defines. An enum and an exception are real classes, which keep one of these."""

    name: str
    members: Mapping[str, Lazy]
    fields: Mapping[str, Lazy] | None = None  # the annotations of a dataclass or a named tuple
    is_tuple: bool = False
    is_simple: bool = True  # whether making one only stores the arguments, and == compares them


@frozen(eq=False)
class Record:
    """An instance of a dataclass or a named tuple."""

    of: Class
    fields: Mapping[str, Value]


@frozen(eq=False)
class Holder:
    """A parameter of which only attributes are used. Each is an input."""

    name: str
    of: Class | None = None


@frozen
class Raised:
    """An instance of an exception. Only its class counts."""

    of: type[BaseException]


@frozen
class External:
    """A name from outside, such as `typing.Literal`, perhaps with a subscript."""

    name: str
    args: tuple[Any, ...] | None = None


@frozen(eq=False)
class Namespace:
    """An imported module whose source is at hand."""

    scope: Scope


def lifted(item: Any) -> Value:
    return item if isinstance(item, Value) else Value(((TRUE, item),))


def lowered(value: Value) -> Any:
    """As an item of a container: bare if it is one constant."""
    if len(value.options) == 1 and is_plain(value.options[0][1]):
        return value.options[0][1]
    return value


def boolean(formula: Formula) -> Value:
    if formula.op == "const":
        return lifted(formula.data)
    return Value(((formula, True), (~formula, False)))


def merged(parts: Iterable[tuple[Formula, Value]]) -> Value:
    """The value that is each of these where its formula holds."""
    parts = list(parts)
    if all(value is parts[0][1] for _, value in parts):
        return parts[0][1]
    groups: dict[object, tuple[list[Formula], Any]] = {}
    for where, value in parts:
        for guard, item in value.options:
            if (both := where & guard) is not FALSE:
                groups.setdefault(key_of(item), ([], item))[0].append(both)
    options = [(any_of(guards), item) for guards, item in groups.values()]
    if len(options) == 1:
        return lifted(options[0][1])
    if len(options) == 2:  # so that a test of one rules out the other at a glance
        options[1] = ~options[0][0], options[1][1]
    return Value(tuple(options)) if options else parts[0][1]


def key_of(item: Any) -> object:
    """Equal for two options that nothing can tell apart, which 1 and True are not."""
    if isinstance(item, tuple | list):
        return type(item), *map(key_of, item)
    if isinstance(item, dict):
        return dict, *map(key_of, item.items())
    if isinstance(item, set | frozenset):
        return type(item), frozenset(map(key_of, item))
    if isinstance(item, float):
        return type(item), repr(item)
    return (type(item), item) if isinstance(item, int | str | bytes | Raised) else id(item)


def is_plain(item: Any) -> bool:
    """Whether it is data alone, on which Python's own operations can be run."""
    if item is None or isinstance(item, int | float | str | bytes | range | enum.Enum):
        return True
    if isinstance(item, dict):
        return all(map(is_plain, item.items()))
    return isinstance(item, tuple | list | set | frozenset) and all(map(is_plain, item))


def weight_of(item: Any) -> int:
    """Its items and characters. Refuses what is too large, without walking all of it."""
    weight, waiting = 0, [item]
    while waiting:
        part = waiting.pop()
        weight += 1
        if isinstance(part, str | bytes):
            weight += len(part)
        elif isinstance(part, int):
            weight += 25 * (part.bit_length() // 8) if part.bit_length() > 64 else 0
        elif isinstance(part, dict):
            waiting += [*part, *part.values()]
        elif isinstance(part, tuple | list | set | frozenset):
            waiting += part
        if weight > MAX_ITEMS:
            raise too_large()
    return weight


def refusal(cause: str, place: Place) -> InputError:
    """For code that is `Unsupported`."""
    if place.source.startswith("<"):  # text, which is no module that could be run
        return place.error(cause)
    hint = "To sample the function by running it, use `cegis synth --oracle-function MODULE:NAME`"
    return place.error(f"{cause}. {hint}")


@contextmanager
def reported_at(place: Place) -> Iterator[None]:
    """Errors that have no place of their own get this one."""
    try:
        yield
    except Unsupported as error:
        raise refusal(str(error), error.place or place) from None
    except RecursionError:
        raise place.error("the code is nested too deeply") from None
    except InputError as error:
        if error.file is not None:
            raise
        raise place.error(error.cause) from None


def too_large() -> Unsupported:
    return Unsupported(f"this value is too large: the limit is {MAX_ITEMS:,} items or characters")


def definition_of(real: type) -> Class | None:
    """What the user's enum or exception defines beside its members."""
    return getattr(real, "__definition__", None)
