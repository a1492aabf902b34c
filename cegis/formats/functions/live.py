"""A function object, read from its source. Its globals are taken as they are now."""

import ast
import builtins
import dataclasses
import enum
import functools
import inspect
import linecache
import sys
import types
import typing
import warnings
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any

from attrs import evolve

from cegis.formats.functions import classes
from cegis.formats.functions.bounds import bounds_of
from cegis.formats.functions.definitions import annotation, role_of
from cegis.formats.functions.externals import KNOWN, KNOWN_MODULES, external
from cegis.formats.functions.source import Source
from cegis.formats.functions.values import (
    Class,
    External,
    Function,
    Lazy,
    Namespace,
    Place,
    Record,
    Unsupported,
    lifted,
    lowered,
    weight_of,
)

_CACHED = type(functools.cache(len))
_WRAPPERS = (staticmethod, classmethod, property, functools.cached_property)


def is_function(given: Any) -> bool:
    return isinstance(given, types.FunctionType | types.MethodType | _CACHED)


class Objects:
    """Turns real objects into what the interpreter takes, each class only once."""

    def __init__(self) -> None:
        self._classes: dict[type, Any] = {}
        self._functions: dict[Any, Function] = {}

    def convert(self, item: Any) -> Any:
        if item is None or type(item) in (bool, int, float, str, bytes, range):
            return item
        if isinstance(item, enum.Enum):
            return self._class(type(item))(self.convert(item.value))
        if type(item) in (tuple, list, set, frozenset):
            weight_of(item)
            return type(item)(map(self._item, item))
        if type(item) in (dict, types.MappingProxyType):
            weight_of(item)
            return {self._item(key): self._item(value) for key, value in item.items()}
        if any(item is known for known in KNOWN.values()):
            return item
        if (hint := self._hint(item)) is not None:
            return hint
        home = getattr(item, "__module__", None) or ""
        if isinstance(item, types.ModuleType):
            if item.__name__.partition(".")[0] in KNOWN_MODULES:
                return External(item.__name__)
            return Namespace(_Globals(self, vars(item), _source_of(item)))
        if home.partition(".")[0] in KNOWN_MODULES and hasattr(item, "__name__"):
            return external(f"{home}.{item.__name__}")
        if isinstance(item, type):
            return self._class(item)
        if is_function(item) or isinstance(item, _WRAPPERS):
            return self.function(item)
        if names := _field_names(type(item)):
            fields = {name: lifted(self.convert(getattr(item, name))) for name in names}
            return Record(self._class(type(item)), fields)
        return External(f"an object of the class {type(item).__name__}")

    def _item(self, item: Any) -> Any:
        return lowered(lifted(self.convert(item)))

    def _hint(self, item: Any) -> Any:
        origin = typing.get_origin(item)
        if origin is not None:
            name = "Union" if origin is types.UnionType else getattr(origin, "__name__", "")
            return External(f"typing.{name}", tuple(map(self.convert, typing.get_args(item))))
        if item is type(None):
            return External("typing.Literal", (None,))
        if isinstance(item, typing.NewType):
            return self.convert(item.__supertype__)
        if type(item).__module__.startswith(("annotated_types", "pydantic.fields")):
            return External("bounds", tuple(bounds_of(item)))
        return None

    def function(self, item: Any) -> Function:
        if isinstance(item, types.MethodType):
            raise Unsupported("a bound method depends on its object, which cannot be read")
        if isinstance(item, _WRAPPERS):
            inner = getattr(item, "fget", None) or getattr(item, "func", None)
            role = "property" if inner else type(item).__name__
            return evolve(self.function(inner or item.__func__), role=role)  # type: ignore[union-attr]
        if isinstance(item, _CACHED):
            item = item.__wrapped__
        if item not in self._functions:
            self._functions[item] = self._function(item)
        return self._functions[item]

    def _function(self, item: Any) -> Function:
        if not isinstance(item, types.FunctionType) or hasattr(item, "__wrapped__"):
            raise Unsupported(f"a decorator may change what {item.__name__} does")
        source = _source_of(item)
        node = _definition(item.__code__, source)
        cells = dict(zip(item.__code__.co_freevars, item.__closure__ or (), strict=True))
        scope = _Globals(self, item.__globals__, source, cells)
        if isinstance(node, ast.FunctionDef):
            role_of(node, scope)
        defaults: dict[str, Lazy] = {
            name: cache(partial(self.convert, parameter.default))
            for name, parameter in inspect.signature(item).parameters.items()
            if parameter.default is not parameter.empty
        }
        return Function(node, scope, defaults, self._annotations(item.__annotations__, scope))

    def _annotations(self, given: Mapping[str, Any], scope: "_Globals") -> dict[str, Lazy]:
        def read(hint: Any) -> Any:
            hint = getattr(hint, "__forward_arg__", hint)
            return annotation(hint, scope) if isinstance(hint, str) else self.convert(hint)

        return {name: partial(read, hint) for name, hint in given.items()}

    def _class(self, real: type) -> Any:
        if real not in self._classes:
            self._classes[real] = real if real.__module__ == "builtins" else self._rebuilt(real)
        return self._classes[real]

    def _rebuilt(self, real: type) -> Any:
        name = real.__name__
        if issubclass(real, BaseException):
            bases = filter(classes.is_exception, real.__bases__)
            return classes.rebuilt_exception(name, map(self._class, bases))
        own = [base for base in reversed(real.__mro__) if base.__module__ not in KNOWN_MODULES]
        written = {
            key: value
            for base in own
            for key, value in vars(base).items()
            if not key.startswith("_") or _is_written_in(value, base)
        }
        members: dict[str, Lazy] = {k: cache(partial(self.convert, v)) for k, v in written.items()}
        if isinstance(real, enum.EnumType):
            base = next(base for base in real.__mro__ if base in classes.ENUMS.values())
            mixin = next(
                (t for t in (str, int) if issubclass(real, t) != issubclass(base, t)), None
            )
            listed: Mapping[str, Any] = real.__members__
            values = {key: self.convert(member.value) for key, member in listed.items()}
            methods = {key: member for key, member in members.items() if key not in values}
            return classes.rebuilt_enum(name, base, mixin, values, methods)
        classes.require_transparent(name, members)
        names = _field_names(real)
        if not names:
            stored = _source_of(sys.modules[real.__module__]).stored_attributes
            return Class(name, {key: m for key, m in members.items() if key not in stored})
        hints = {k: v for base in own for k, v in inspect.get_annotations(base).items()}
        module = sys.modules.get(real.__module__, builtins)
        scope = _Globals(self, vars(module), Source("", name))
        fields = self._annotations({key: hints.get(key, Any) for key in names}, scope)
        for key in names:  # a default is no longer to be found under its name
            members.pop(key, None)
        is_simple = not classes.special_methods(members)
        return Class(name, members, fields, issubclass(real, tuple), is_simple)


class _Globals:
    """A `Scope`."""

    def __init__(
        self,
        objects: Objects,
        names: Mapping[str, Any],
        source: Source,
        cells: Mapping[str, types.CellType] | None = None,
    ) -> None:
        self._objects, self._names, self._source = objects, names, source
        self._cells = cells or {}
        self.lookup = cache(self._lookup)

    def place(self, line: int) -> Place:
        return self._source.place(line)

    def _lookup(self, name: str) -> Any:
        self._source.require_fixed(name)
        if name in self._cells:
            try:
                value = self._objects.convert(self._cells[name].cell_contents)
            except ValueError:
                raise Unsupported(f"{name} has no value yet") from None
        elif name in self._names:
            value = self._objects.convert(self._names[name])
        elif hasattr(builtins, name):
            return external(f"builtins.{name}")
        else:
            raise Unsupported(f"{name} is not defined")
        self._source.require_unchanged(name, value)
        return value


def _field_names(real: type) -> list[str]:
    if dataclasses.is_dataclass(real):
        return [field.name for field in dataclasses.fields(real)]
    return list(getattr(real, "_fields", ())) if issubclass(real, tuple) else []


def _is_written_in(member: Any, owner: type) -> bool:
    """Whether a private member is a method that the class's author wrote, and no tool."""
    code = getattr(getattr(member, "__func__", member), "__code__", None)
    file = getattr(sys.modules.get(owner.__module__), "__file__", None)
    return code is not None and code.co_filename == file


def _source_of(item: Any) -> Source:
    name = item.__code__.co_filename if hasattr(item, "__code__") else getattr(item, "__file__", "")
    namespace = getattr(item, "__globals__", None) or vars(item)
    if str(name).startswith("<frozen"):
        name = namespace.get("__file__", name)
    text = "".join(linecache.getlines(name, namespace)) if name else ""
    return _parsed(text, name or "<module>")


@functools.lru_cache(maxsize=16)
def _parsed(text: str, name: str) -> Source:
    return Source(text, name)


def _definition(code: types.CodeType, source: Source) -> ast.FunctionDef | ast.Lambda:
    """The syntax that the code was compiled from."""
    found = [
        node
        for node in source.parents
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
        == code.co_firstlineno
    ]
    if len(found) > 1:  # lambdas on one line
        spans = {(line, column) for line, _, column, end in code.co_positions() if end}
        found = [node for node in found if _covers(node, spans)]
        found = sorted(found, key=lambda node: node.col_offset)[-1:]
    if not found:
        raise Unsupported(f"the source of {code.co_name} cannot be found; give it as cegis.Text")
    is_rewritten = any(name.startswith("@py") for name in code.co_names)  # pytest's asserts
    if not is_rewritten and _essence(code) not in _compiled(source):
        raise Unsupported(f"the source of {code.co_name} has changed since it was imported")
    return found[0]


def _covers(node: Any, spans: set[tuple[Any, Any]]) -> bool:
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    return bool(spans) and all(start <= span <= end for span in spans)


@functools.lru_cache(maxsize=16)
def _compiled(source: Source) -> set[object]:
    def within(code: types.CodeType) -> Iterator[object]:
        yield _essence(code)
        for inner in filter(inspect.iscode, code.co_consts):
            yield from within(inner)

    try:
        with warnings.catch_warnings(action="ignore"):
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            return set(within(compile(source.tree, source.name, "exec", flags, dont_inherit=True)))
    except SyntaxError:
        return set()


def _essence(code: types.CodeType) -> object:
    constants = tuple(_essence(c) if inspect.iscode(c) else c for c in code.co_consts)
    return code.co_firstlineno, code.co_code, code.co_names, constants
