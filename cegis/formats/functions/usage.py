"""What the syntax alone shows of how names are bound, and of whether containers can change."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

Definition = ast.FunctionDef | ast.Lambda
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_FRESH = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_CHANGING = {"append", "extend", "insert", "remove", "pop", "popitem", "clear", "sort", "reverse"}
_CHANGING |= {"add", "discard", "update", "setdefault", "__setitem__", "__delitem__"}
_CHANGING |= {"difference_update", "intersection_update", "symmetric_difference_update"}
_READING = {"get", "items", "keys", "values", "index", "count", "copy", "union", "intersection"}
_READING |= {"difference", "symmetric_difference", "issubset", "issuperset", "isdisjoint"}
_READERS = {"len", "sorted", "min", "max", "sum", "any", "all", "bool", "str", "repr", "print"}
_READERS |= {"tuple", "list", "set", "frozenset", "dict", "enumerate", "zip", "reversed", "iter"}
_READERS |= {"isinstance", "join", "format", "bisect", "bisect_left", "bisect_right", "dumps"}
_READERS |= {"MappingProxyType", "parametrize", "choice", *_READING - {"get"}}


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """Those that run in this scope, and not in one that it defines."""
    body = getattr(scope, "body", [])
    waiting = list(reversed(body)) if isinstance(body, list) else [body]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, ast.comprehension):
            waiting += [node.iter, *node.ifs]
        elif not isinstance(node, _SCOPES):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def bindings_in(scope: ast.AST) -> dict[str, list[ast.AST]]:
    """For each name, the nodes that bind or delete it."""
    found: dict[str, list[ast.AST]] = defaultdict(list)
    bare = set()
    for node in own_nodes(scope):
        match node:
            case ast.AnnAssign(value=None) if not isinstance(scope, Definition):
                bare.add(node.target)
            case ast.Name(ctx=ast.Store() | ast.Del()) if node not in bare:
                found[node.id].append(node)
            case ast.alias():
                found[node.asname or node.name.partition(".")[0]].append(node)
            case ast.MatchMapping(rest=str() as name):
                found[name].append(node)
            case _ if isinstance(name := getattr(node, "name", None), str):  # type: ignore[assignment]
                found[name].append(node)
    return dict(found)


@lru_cache(maxsize=256)
def locals_of(function: Definition) -> frozenset[str]:
    parameters = (node.arg for node in ast.iter_child_nodes(function.args) if hasattr(node, "arg"))
    return frozenset([*parameters, *bindings_in(function)])


@lru_cache(maxsize=256)
def blocker_in(function: Definition) -> ast.stmt | ast.expr | None:
    """What changes the meaning of the whole function, even where it never runs."""
    blockers = (ast.Yield, ast.YieldFrom, ast.Await, ast.Global, ast.Nonlocal)
    return next((node for node in own_nodes(function) if isinstance(node, blockers)), None)


def parents_in(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def changes(node: ast.AST) -> bool:
    """Whether the node changes a container in place, or may be used to."""
    if isinstance(node, ast.Attribute):
        return node.attr in _CHANGING or not isinstance(node.ctx, ast.Load)
    return isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)


def escape_of(use: ast.AST, parents: dict[ast.AST, ast.AST], depth: int) -> ast.AST | None:
    """The node that changes a container, or hands it on. None if this use only reads it.

    `depth` counts the levels of containers that can change.
    """
    while depth > 0:
        parent = parents[use]
        if changes(parent) and getattr(parent, "value", None) is use:
            return parent
        match parent:
            case ast.Subscript() if parent.value is use:
                depth -= 1
            case ast.Attribute() if parent.attr in _READING:
                parent, depth = parents[parent], depth - 1
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _READERS:
                if depth == 1 or name in ("len", "print", "str", "repr", "any", "all", "bool"):
                    return None
            case ast.For() | ast.comprehension() | ast.Starred() | ast.BinOp():
                return None if depth == 1 else parent
            case ast.IfExp() if parent.test is use:
                return None
            case ast.BoolOp() | ast.IfExp():
                pass
            case ast.Dict() if any(
                key is None and value is use
                for key, value in zip(parent.keys, parent.values, strict=True)
            ):
                return None if depth == 1 else parent
            case ast.Compare() | ast.UnaryOp() | ast.FormattedValue() | ast.Subscript():
                return None
            case ast.If() | ast.While() | ast.Assert() | ast.Expr():
                return None
            case _:
                return parent
        use = parent
    return None


@lru_cache(maxsize=256)
def is_own_container(function: Definition, name: str) -> bool:
    """Whether the variable only ever holds containers that the function makes, and keeps."""
    parents = parents_in(function)
    is_parameter = any(getattr(node, "arg", None) == name for node in ast.walk(function.args))
    if is_parameter or name not in locals_of(function):
        return False
    own = set(own_nodes(function))
    for node in ast.walk(function):
        if not isinstance(node, ast.Name) or node.id != name:
            continue
        parent = parents[node]
        if node not in own:
            return False
        if isinstance(node.ctx, ast.Store):
            is_single = (
                isinstance(parent, ast.AnnAssign) or len(getattr(parent, "targets", ())) == 1
            )
            if not (isinstance(parent, ast.AugAssign) or (is_single and _is_fresh(parent))):
                return False
        elif (escape := escape_of(node, parents, 1)) is not None:
            while isinstance(escape, ast.Tuple | ast.Dict | ast.List):
                escape = parents[escape]
            if not (changes(escape) or isinstance(escape, ast.Return)):
                return False
    return not any(_changes_what_it_loops_over(node, name) for node in own)


def _is_fresh(assignment: ast.AST) -> bool:
    value = getattr(assignment, "value", None)
    if isinstance(value, ast.Call) and isinstance(value.func, ast.Name):
        return value.func.id in ("list", "set", "dict", "sorted")
    return isinstance(value, _FRESH)


def _changes_what_it_loops_over(node: ast.AST, name: str) -> bool:
    def mentions(tree: ast.AST) -> bool:
        return any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(tree))

    return isinstance(node, ast.For) and mentions(node.iter) and any(map(mentions, node.body))
