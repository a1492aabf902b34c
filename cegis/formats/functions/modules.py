"""What a global name of a file stands for. Nothing is imported: other files are read too."""

import ast
import builtins
import enum
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from attrs import evolve

from cegis.formats.functions import classes, usage
from cegis.formats.functions.definitions import (
    RECORDS,
    annotation,
    constant,
    decorators_of,
    role_of,
)
from cegis.formats.functions.expressions import defaults_of, only
from cegis.formats.functions.externals import KNOWN_MODULES, external
from cegis.formats.functions.files import file_of
from cegis.formats.functions.source import Source, mutable_depth
from cegis.formats.functions.values import (
    Class,
    External,
    Function,
    Lazy,
    Namespace,
    Place,
    Unsupported,
    lifted,
)
from cegis.formats.text import read_bytes
from cegis.runtime.errors import InputError

_PLAIN_BASES = {"abc.ABC", "typing.Generic", "typing.Protocol"}


class Module:
    """A `Scope`."""

    def __init__(
        self, source: Source, path: Path | None = None, loaded: "dict[Path, Module] | None" = None
    ) -> None:
        """Without a path it imports no file, as suits text from a stranger."""
        self.source, self._path = source, path
        self._loaded = {} if loaded is None else loaded
        if path is not None:
            self._loaded[path.resolve()] = self
        self._values: dict[str, Any] = {}
        self._open: set[str] = set()

    def place(self, line: int) -> Place:
        return self.source.place(line)

    def lookup(self, name: str) -> Any:
        if name not in self._values:
            if name in self._open:
                raise Unsupported(f"{name} is defined by itself")
            self._open.add(name)
            try:
                self.source.require_fixed(name)
                value = self._resolve(name)
                self.source.require_unchanged(name, value)
                self._values[name] = value
            finally:
                self._open.remove(name)
        return self._values[name]

    def _resolve(self, name: str) -> Any:
        source = self.source
        nodes: list[Any] = [n for n in source.bindings.get(name, ()) if not _is_overload(n)]
        nodes = [node for node in nodes if not self._speeds_up(node)] or nodes
        for star in reversed(source.bindings.get("*", ())):
            statement: Any = source.parents[star]
            may_hide = not nodes or statement.lineno > nodes[0].lineno
            if may_hide and not self._speeds_up(star):
                found = self._starred(statement, name)
                if found is not None:
                    return found()
        if not nodes:
            if hasattr(builtins, name):
                return external(f"builtins.{name}")
            raise Unsupported(f"{name} is not defined")
        if all(isinstance(node, ast.alias) for node in nodes):
            values = [self._imported(node) for node in nodes]
            if all(value == values[0] for value in values):
                return values[0]
        if len(nodes) > 1:
            raise Unsupported(f"{name} is assigned again on line {nodes[1].lineno}")
        return self._defined(name, nodes[0], source.tree)

    def _speeds_up(self, node: ast.AST) -> bool:
        """Whether it is in the standard library's `try: from _name import ...`, or its `else`.

        That swaps in a twin written in C, which must behave as the Python code does (PEP 399).
        """
        while self.source.parents[node] is not self.source.tree:
            node = self.source.parents[node]
        if not isinstance(node, ast.Try) or self._path is None:
            return False
        twin = f"_{self._path.stem}"
        return getattr(node.body[0], "module", None) == twin and twin in sys.stdlib_module_names

    def _defined(self, name: str, node: Any, scope: ast.AST) -> Any:
        parents, statement, indices = self.source.parents, node, []
        while not isinstance(statement, ast.stmt):
            if isinstance(parents[statement], ast.Tuple):
                indices.append(parents[statement].elts.index(statement))  # type: ignore[attr-defined]
            statement = parents[statement]
        if parents[statement] is scope:
            if isinstance(node, ast.FunctionDef):
                return self.function(node)
            if isinstance(node, ast.ClassDef):
                return self._class(node)
            has_star = any(isinstance(part, ast.Starred) for part in ast.walk(statement))
            is_target = not isinstance(parents[node], ast.NamedExpr) and not (indices and has_star)
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value and is_target:
                value = self._assigned(statement.value, scope)
                if len(getattr(statement, "targets", ())) > 1 and mutable_depth(value):
                    raise Unsupported(f"{name} shares its value on line {node.lineno}")
                for index in reversed(indices):
                    if not isinstance(value, tuple | list | range | str) or index >= len(value):
                        raise Unsupported(f"line {node.lineno} cannot be unpacked")
                    value = only(lifted(value[index]))
                return value
        raise Unsupported(f"{name} is not set once and for all on line {node.lineno}")

    def _assigned(self, node: ast.expr, scope: ast.AST) -> Any:
        if isinstance(node, ast.Call) and len(node.args) == 2 and not node.keywords:
            maker = constant(node.func, self)
            if maker == External("collections.namedtuple"):
                name, fields = (constant(arg, self) for arg in node.args)
                names = fields.replace(",", " ").split() if isinstance(fields, str) else fields
                return Class(name, {}, dict.fromkeys(names, lambda: External("typing.Any")), True)
        known = {}
        if scope is not self.source.tree:
            bindings = usage.bindings_in(scope)
            for part in ast.walk(node):
                for other in bindings.get(getattr(part, "id", ""), ()):
                    if other.lineno < node.lineno:  # type: ignore[attr-defined]
                        known[part.id] = self._defined(part.id, other, scope)  # type: ignore[attr-defined]
        return constant(node, self, known)

    def function(self, node: ast.FunctionDef) -> Function:
        defaults = {n: cache(partial(self._default, d)) for n, d in defaults_of(node).items()}
        annotations: dict[str, Lazy] = {
            arg.arg: partial(annotation, arg.annotation, self)
            for arg in ast.iter_child_nodes(node.args)
            if isinstance(arg, ast.arg) and arg.annotation is not None
        }
        return Function(node, self, defaults, annotations, role_of(node, self))

    def _default(self, node: ast.expr) -> Any:
        return constant(node, self)

    def _class(self, node: ast.ClassDef) -> Any:
        bases = [constant(base, self) for base in node.bases]
        names = [base.name for base in bases if isinstance(base, External)]
        if bases and all(map(classes.is_exception, bases)):
            return classes.rebuilt_exception(node.name, bases)
        decorators = decorators_of(node, self)
        members: dict[str, Lazy] = {
            name: cache(partial(self._member, name, bound, node))
            for name, bound in usage.bindings_in(node).items()
        }
        if node.keywords:
            raise Unsupported(f"the class {node.name} has a metaclass or options")
        if names and names[-1] in classes.ENUMS and bases[:-1] in ([], [str], [int]):
            return self._enum(node, classes.ENUMS[names[-1]], bases[:-1], members)
        is_model = names == ["pydantic.BaseModel"]
        is_tuple = names == ["typing.NamedTuple"]
        parents = [base for base in bases if isinstance(base, Class)]
        others = [base for base in bases if base is not object and base not in parents]
        if len(parents) > 1 or (
            len(others) > len(_PLAIN_BASES.intersection(names)) + is_tuple + is_model
        ):
            raise Unsupported(f"the bases of {node.name} cannot be read")
        made = evolve(parents[0], name=node.name) if parents else Class(node.name, {})
        made = evolve(made, members={**made.members, **members}, is_tuple=made.is_tuple or is_tuple)
        classes.require_transparent(node.name, made.members)
        if is_tuple or is_model or RECORDS.intersection(decorators):
            made = evolve(made, fields={**(made.fields or {}), **self._fields(node)})
        elif made.fields is None:
            stored = self.source.stored_attributes
            return evolve(made, members={k: m for k, m in made.members.items() if k not in stored})
        options = {k.arg for d in node.decorator_list for k in getattr(d, "keywords", ())}
        is_custom = classes.special_methods(members) or options - {"frozen", "slots", "order"}
        has_specifiers = any(isinstance(getattr(s, "value", None), ast.Call) for s in node.body)
        return evolve(
            made, is_simple=made.is_simple and not (is_custom or is_model or has_specifiers)
        )

    def _fields(self, node: ast.ClassDef) -> dict[str, Lazy]:
        return {
            ast.unparse(statement.target): partial(annotation, statement.annotation, self)
            for statement in node.body
            if isinstance(statement, ast.AnnAssign)
            and not any(
                word in ast.unparse(statement.annotation) for word in ("ClassVar", "KW_ONLY")
            )
        }

    def _member(self, name: str, nodes: list[Any], owner: ast.ClassDef) -> Any:
        nodes = [node for node in nodes if not _is_overload(node)]
        line = nodes[1].lineno if len(nodes) > 1 else self.source.stored_attributes.get(name)
        if line or not nodes:
            raise Unsupported(f"{owner.name}.{name} is assigned again on line {line}")
        value = self._defined(name, nodes[0], owner)
        if mutable_depth(value):
            for use in self.source.parents:
                if isinstance(use, ast.Attribute) and use.attr == name:
                    self.source.require_read_only(use, name, value)
        return value

    def _enum(
        self, node: ast.ClassDef, base: Any, mixins: list[type], members: dict[str, Lazy]
    ) -> type:
        values: dict[str, Any] = {}
        for name, (bound, *again) in usage.bindings_in(node).items():
            statement = self.source.parents[bound]
            if isinstance(bound, ast.FunctionDef) or name.startswith("__"):
                continue
            is_assigned = isinstance(statement, ast.Assign | ast.AnnAssign)
            if again or not is_assigned or name.startswith("_"):
                raise Unsupported(f"{node.name}.{name} cannot be read as a member")
            value = statement.value  # type: ignore[attr-defined]
            if isinstance(value, ast.Call) and constant(value.func, self) == External("enum.auto"):
                values[name] = enum.auto()
            else:
                values[name] = constant(value, self, _numbered(base, values, value))
        methods = {name: member for name, member in members.items() if name not in values}
        return classes.rebuilt_enum(node.name, base, mixins[0] if mixins else None, values, methods)

    def _imported(self, alias: ast.alias) -> Any:
        statement = self.source.parents[alias]
        if not isinstance(statement, ast.ImportFrom):
            return self._module(alias.name if alias.asname else alias.name.partition(".")[0], 0)
        inner = ".".join(filter(None, [statement.module, alias.name]))
        module = self._module(statement.module or "", statement.level)
        if isinstance(module, External):
            found = self._module(inner, statement.level) if statement.level else None
            return (
                found if isinstance(found, Namespace) else external(f"{module.name}.{alias.name}")
            )
        if module.scope is self or alias.name not in module.scope.source.bindings:
            submodule = self._module(inner, statement.level)
            if isinstance(submodule, Namespace):
                return submodule
        return module.scope.lookup(alias.name)

    def _starred(self, statement: ast.ImportFrom, name: str) -> Callable[[], Any] | None:
        """How to get the name, if `import *` brings it in."""
        module = self._module(statement.module or "", statement.level)
        if isinstance(module, External) and module.name in sys.modules.keys() & KNOWN_MODULES:
            real = sys.modules[module.name]
            is_public = name in getattr(real, "__all__", dir(real))
            return partial(external, f"{module.name}.{name}") if is_public else None
        if isinstance(module, Namespace):
            scope: Any = module.scope
            if not scope.source.bindings.keys() & {name, "*"}:
                return None
            if not scope.source.bindings.keys() & {"__all__", "*"} and not name.startswith("_"):
                return partial(scope.lookup, name)
        raise Unsupported(f"`import *` on line {statement.lineno} may define {name}")

    def _module(self, dotted: str, level: int) -> Any:
        is_known = not level and dotted.partition(".")[0] in KNOWN_MODULES
        path = None if is_known or self._path is None else file_of(dotted, level, self._path)
        if path is None:
            return External("." * level + dotted.replace("typing_extensions", "typing"))
        if path not in self._loaded:
            try:
                Module(Source(*read_bytes(path)), path, self._loaded)
            except InputError as error:
                raise Unsupported(f"an imported file cannot be read: {error}") from None
        return Namespace(self._loaded[path])


def _numbered(base: Any, values: dict[str, Any], user: ast.expr) -> dict[str, Any]:
    """The earlier members of an enum as its body sees them, with `auto()` worked out."""
    if not any(getattr(part, "id", None) in values for part in ast.walk(user)):
        return {}
    earlier: Any = classes.rebuilt_enum("earlier", base, None, values, {})
    return {name: member.value for name, member in earlier.__members__.items()}


def _is_overload(node: ast.AST) -> bool:
    decorators = getattr(node, "decorator_list", ())
    return any(ast.unparse(part).rpartition(".")[2] == "overload" for part in decorators)
