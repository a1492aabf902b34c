"""The text of a module, and the checks that one of its globals keeps its value."""

import ast
import enum
import io
import tokenize
import warnings
from collections import defaultdict
from functools import cached_property
from typing import Any

from cegis.formats.functions import usage
from cegis.formats.functions.values import External, Place, Record, Unsupported, Value
from cegis.formats.limits import MAX_PARSED_CHARACTERS
from cegis.formats.text import check_size, decode
from cegis.runtime.errors import InputError


class Source:
    def __init__(self, content: str | bytes, name: str) -> None:
        check_size(content, name, MAX_PARSED_CHARACTERS)
        self.name, self.text = name, decode(_as_python_would(content), name)
        self._lines = self.text.split("\n")
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(self.text, name)
        except SyntaxError as error:
            raise InputError(error.msg, name, error.lineno or None, error.offset or None) from None
        except (RecursionError, MemoryError, ValueError):
            raise InputError("this file is nested too deeply for Python", name) from None

    def place(self, line: int) -> Place:
        return Place(self.name, line, self._lines[min(line, len(self._lines)) - 1].strip())

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return usage.parents_in(self.tree)

    @cached_property
    def bindings(self) -> dict[str, list[ast.AST]]:
        return usage.bindings_in(self.tree)

    @cached_property
    def _uses(self) -> dict[str, list[ast.Name]]:
        uses = defaultdict(list)
        for node in self.parents:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                uses[node.id].append(node)
        return uses

    @cached_property
    def stored_attributes(self) -> dict[str, int]:
        """The attributes that are assigned to on any object, each with a line."""
        stored = {}
        for node in self.parents:
            if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
                stored[node.attr] = node.lineno
        return stored

    @cached_property
    def _assigned_in_functions(self) -> dict[str, int]:
        assigned = {}
        for node in self.parents:
            if isinstance(node, ast.Global | ast.Nonlocal):
                bindings = usage.bindings_in(self._scope_of(node))
                for name in bindings.keys() & node.names:
                    assigned[name] = getattr(bindings[name][0], "lineno", node.lineno)
        return assigned

    @cached_property
    def _wildcard_writes(self) -> list[ast.Name]:
        """The calls that may assign to any global."""
        names = ("globals", "exec", "vars", "locals", "setattr")
        return [use for name in names for use in self._uses.get(name, ()) if self._writes(use)]

    def _writes(self, use: ast.Name) -> bool:
        call, is_top = self.parents[use], self._scope_of(use) is self.tree
        if not isinstance(call, ast.Call) or call.func is not use:
            return False
        if use.id == "setattr":
            return bool(call.args) and "modules[" in ast.unparse(call.args[0])
        if use.id == "exec":
            return (is_top and len(call.args) == 1) or "globals()" in ast.unparse(call)
        if call.args or not (is_top or use.id == "globals"):
            return False
        escape = usage.escape_of(call, self.parents, 1)
        return escape is not None and (usage.changes(escape) or isinstance(escape, ast.Assign))

    def _scope_of(self, node: ast.AST) -> ast.AST:
        node = self.parents[node]
        while node is not self.tree and not isinstance(
            node, usage.Definition | ast.AsyncFunctionDef
        ):
            node = self.parents[node]
        return node

    def require_fixed(self, name: str) -> None:
        """Refuse a global that some function, or code that is made at run time, assigns to."""
        if line := self._assigned_in_functions.get(name):
            raise Unsupported(f"{name} is assigned again on line {line}, so it is no constant")
        bound = [getattr(node, "lineno", 0) for node in self.bindings.get(name, ())]
        for use in self._wildcard_writes:
            if self._scope_of(use) is not self.tree or use.lineno > min(bound, default=0):
                raise Unsupported(f"{use.id}() on line {use.lineno} may change {name}")

    def require_unchanged(self, name: str, value: Any, seen: tuple[str, ...] = ()) -> None:
        """Refuse a global whose content some code of the module may change."""
        if isinstance(value, Record):
            for field in value.fields.keys() & self.stored_attributes.keys():
                raise Unsupported(f"{name} may be changed on line {self.stored_attributes[field]}")
        for use in self._uses.get(name, ()):
            scope = self._scope_of(use)
            if isinstance(scope, usage.Definition) and name in usage.locals_of(scope):
                continue
            if self._is_changed_at(use, value):
                raise Unsupported(f"{name} is changed on line {use.lineno}")
            if mutable_depth(value):
                self.require_read_only(use, name, value, seen)

    def _is_changed_at(self, use: ast.AST, value: Any) -> bool:
        """Whether this assigns to a part of the value, or calls a method that changes one."""
        parent = self.parents[use]
        if isinstance(parent, ast.Call):
            return ast.unparse(parent.func) in ("setattr", "delattr") and use in parent.args[:1]
        is_part = False
        while isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is use:
            is_method = isinstance(parent.ctx, ast.Load)
            if usage.changes(parent) and not is_method:
                return not isinstance(value, External) or not is_part
            if usage.changes(parent) and (mutable_depth(value) or is_part):
                return not isinstance(value, External)
            use, parent, is_part = parent, self.parents[parent], True
        return False

    def require_read_only(
        self, use: ast.expr, name: str, value: Any, seen: tuple[str, ...] = ()
    ) -> None:
        escape = usage.escape_of(use, self.parents, mutable_depth(value))
        if escape is None:
            return
        scope = self._scope_of(use)
        if scope is self.tree and not usage.changes(escape):
            while isinstance(escape, ast.Tuple | ast.List | ast.Dict):
                escape, value = self.parents[escape], [value]
            targets = getattr(escape, "targets", [getattr(escape, "target", None)])
            if all(isinstance(target, ast.Name) for target in targets):
                for alias in {target.id for target in targets} - {name, *seen}:
                    if len(self.bindings.get(alias, ())) > 1:
                        raise Unsupported(f"{name} may be changed through {alias}")
                    self.require_unchanged(alias, value, (*seen, name))
                return
            if isinstance(escape, ast.comprehension):
                return
        elif not isinstance(escape, ast.Return) and self._only_reads(scope, escape):
            return
        raise Unsupported(f"{name} may be changed through its use on line {use.lineno}")

    def _only_reads(self, scope: ast.AST, escape: ast.AST) -> bool:
        """Whether the function that holds a container changes none, nor does one that gets it."""
        if isinstance(escape, ast.keyword):
            escape = self.parents[escape]
        holders = [scope]
        if isinstance(escape, ast.Call):
            callee = self.bindings.get(ast.unparse(escape.func), [])
            if len(callee) != 1 or not isinstance(callee[0], ast.FunctionDef):
                return False
            holders += callee
        named = getattr(escape, "targets", None) or [getattr(escape, "target", ast.Pass())]
        aliases = {n.id for part in named for n in ast.walk(part) if isinstance(n, ast.Name)}
        for holder in holders[1:]:
            aliases |= {n.arg for n in ast.walk(holder) if isinstance(n, ast.arg)}
        nodes = (node for holder in holders for node in ast.walk(holder))
        return not any(_may_change(node, aliases) for node in nodes)


def _may_change(node: ast.AST, aliases: set[str]) -> bool:
    if isinstance(node, ast.AugAssign):  # on a container, it works in place
        return isinstance(node.target, ast.Name) and node.target.id in aliases
    return usage.changes(node)


def mutable_depth(value: Any) -> int:
    """How many lookups it takes to get from a value to parts that cannot change."""
    if isinstance(value, Value):
        return max(mutable_depth(item) for _, item in value.options)
    if isinstance(value, enum.Enum) or not isinstance(value, dict | list | set | tuple):
        return 0
    inner = max(map(mutable_depth, value.values() if isinstance(value, dict) else value), default=0)
    return inner + 1 if inner or not isinstance(value, tuple) else 0


def _as_python_would(content: str | bytes) -> str | bytes:
    """Decoded by its `coding` line, if that works."""
    if isinstance(content, str) or b"\0" in content:
        return content
    try:
        return content.decode(tokenize.detect_encoding(io.BytesIO(content).readline)[0])
    except (SyntaxError, UnicodeError, LookupError):
        return content
