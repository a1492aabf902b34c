"""Boolean formulas as shared graphs: specs, circuits, candidates and regions are all these.

Build them with the functions here, which fold constants. Nodes compare by identity, and no
traversal recurses, so depth is unlimited.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, Literal
from weakref import WeakValueDictionary

from attrs import frozen

from cegis.logic.points import EVERYWHERE, Cube

Op = Literal["const", "var", "not", "and", "or", "xor", "cover", "at_most", "call"]
FlatNode = tuple[Op, Sequence[int], Any]


@frozen(eq=False, repr=False, getstate_setstate=False)
class Formula:
    """A set of points. Combine with `&`, `|`, `^` and `~`."""

    op: Op
    args: tuple["Formula", ...] = ()
    # const: bool; var and call: a name; cover: cubes over args; at_most: (weights, bound).
    data: Any = None
    has_call: bool = False
    is_innermost_call: bool = False  # so that a search for calls can skip its many arguments

    def __and__(self, other: "Formula") -> "Formula":
        return all_of((self, other))

    def __or__(self, other: "Formula") -> "Formula":
        return any_of((self, other))

    def __xor__(self, other: "Formula") -> "Formula":
        return parity((self, other))

    def __invert__(self) -> "Formula":
        if self.op == "const":
            return const(not self.data)
        return self.args[0] if self.op == "not" else Formula("not", (self,), None, self.has_call)

    def __bool__(self) -> bool:
        raise TypeError("a formula has no truth value: use &, | and ~, not and, or and not")

    def __repr__(self) -> str:
        return f"<Formula {self.data if self.op in ('const', 'var') else self.op}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return unflatten, (flatten(self),)


TRUE = Formula("const", (), True)
FALSE = Formula("const", (), False)
_variables: WeakValueDictionary[str, Formula] = WeakValueDictionary()


def const(value: bool | int) -> Formula:
    return TRUE if value else FALSE


def var(name: str) -> Formula:
    """The input of that name."""
    node = _variables.get(name)
    return _variables.setdefault(name, Formula("var", (), name)) if node is None else node


def variables(names: Iterable[str]) -> tuple[Formula, ...]:
    return tuple(map(var, names))


def call(output: str, args: Sequence[Formula]) -> Formula:
    """The value of an output's program when its parameters are `args`."""
    nested = any(arg.has_call for arg in args)
    return Formula("call", tuple(args), output, True, not nested)


def _node(op: Op, args: tuple[Formula, ...], data: Any = None) -> Formula:
    for arg in args:
        if arg.has_call:
            return Formula(op, args, data, True)
    return Formula(op, args, data)


def _junction(op: Op, parts: Iterable[Formula], neutral: Formula, absorbing: Formula) -> Formula:
    kept = dict.fromkeys(parts)
    if absorbing in kept:
        return absorbing
    kept.pop(neutral, None)
    if len(kept) < 2:
        return next(iter(kept), neutral)
    for part in kept:
        if part.op == "not" and part.args[0] in kept:
            return absorbing
    return _node(op, tuple(kept))


def all_of(parts: Iterable[Formula]) -> Formula:
    """The conjunction; of no parts, `TRUE`."""
    return _junction("and", parts, TRUE, FALSE)


def any_of(parts: Iterable[Formula]) -> Formula:
    """The disjunction; of no parts, `FALSE`."""
    return _junction("or", parts, FALSE, TRUE)


def parity(parts: Iterable[Formula]) -> Formula:
    odd: dict[Formula, None] = {}
    inverted = False
    for part in parts:
        if part.op == "const":
            inverted ^= part.data
            continue
        if part.op == "not":
            part, inverted = part.args[0], not inverted
        if part in odd:
            del odd[part]
        else:
            odd[part] = None
    node = _node("xor", tuple(odd)) if len(odd) > 1 else next(iter(odd), FALSE)
    return ~node if inverted else node


def implies(left: Formula, right: Formula) -> Formula:
    return ~left | right


def iff(left: Formula, right: Formula) -> Formula:
    return ~(left ^ right)


def ite(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    return then if then is otherwise else (condition & then) | (~condition & otherwise)


def cover(args: Sequence[Formula], cubes: Iterable[Cube]) -> Formula:
    """An OR of cubes as one node. The first of `args` is the cubes' most significant bit."""
    args, cubes = tuple(args), tuple(cubes)
    if not cubes or EVERYWHERE in cubes:
        return const(bool(cubes))
    if all(arg.op == "const" for arg in args):
        point = int("".join("01"[arg.data] for arg in args), 2)
        return const(any(point & mask == value for mask, value in cubes))
    return _node("cover", args, cubes)


def at_most(bound: int, args: Sequence[Formula], weights: Sequence[int] | None = None) -> Formula:
    """The weights of the true `args` sum to at most `bound`. Weights are not negative."""
    pairs = list(zip(args, weights or [1] * len(args), strict=True))
    bound -= sum(weight for arg, weight in pairs if arg is TRUE)
    pairs = [(arg, weight) for arg, weight in pairs if weight and arg.op != "const"]
    if bound < 0 or sum(weight for _, weight in pairs) <= bound:
        return const(bound >= 0)
    kept, kept_weights = zip(*pairs, strict=True)
    return _node("at_most", kept, (kept_weights, bound))


def below(args: Sequence[Formula], number: int) -> Formula:
    """`args`, read as a binary number with the first most significant, is less than `number`."""
    if number >> len(args):
        return TRUE
    less = FALSE
    for position, arg in enumerate(reversed(args)):
        op: Op = "or" if number >> position & 1 else "and"
        if less.op == "const" or arg.op != "var":
            less = ~arg | less if op == "or" else ~arg & less
        else:  # nothing can fold, and a long table makes millions of these
            less = Formula(op, (Formula("not", (arg,)), less), None, less.has_call)
    return less


def expand(node: Formula) -> Formula:
    """A `cover` node as plain ANDs and ORs over the same arguments."""
    size, negated = len(node.args), [~arg for arg in node.args]
    return any_of(
        all_of(node.args[i] if positive else negated[i] for i, positive in cube.literals(size))
        for cube in node.data
    )


def walk(
    roots: Iterable[Formula], skip: Container[Formula] = (), *, calls_only: bool = False
) -> list[Formula]:
    """Every node once, arguments first, not descending into `skip`."""
    order: list[Formula] = []
    seen: set[Formula] = set()
    stack: list[tuple[Formula | None, Any]] = [(None, iter(roots))]
    while stack:
        for arg in stack[-1][1]:
            if arg not in seen and arg not in skip and (arg.has_call or not calls_only):
                seen.add(arg)
                if arg.args and not (calls_only and arg.is_innermost_call):
                    stack.append((arg, iter(arg.args)))
                    break
                order.append(arg)
        else:
            node = stack.pop()[0]
            if node is not None:
                order.append(node)
    return order


def support(*roots: Formula) -> set[str]:
    """The names of the variables that occur."""
    return {node.data for node in walk(roots) if node.op == "var"}


def calls_in(formula: Formula) -> list[Formula]:
    return [node for node in walk([formula], calls_only=True) if node.op == "call"]


_BUILDERS: dict[Op, Callable[[Sequence[Formula], Any], Formula]] = {
    "const": lambda _, value: const(value),
    "var": lambda _, name: var(name),
    "not": lambda args, _: ~args[0],
    "and": lambda args, _: all_of(args),
    "or": lambda args, _: any_of(args),
    "xor": lambda args, _: parity(args),
    "cover": cover,
    "at_most": lambda args, data: at_most(data[1], args, data[0]),
    "call": lambda args, name: call(name, args),
}


def substitute(roots: Sequence[Formula], values: Mapping[str, Formula]) -> list[Formula]:
    """Replace variables, all at once. What the roots share stays shared."""
    new: dict[Formula, Formula] = {}
    for node in walk(roots):
        if node.op == "var":
            new[node] = values.get(node.data, node)
        else:
            args = tuple(new[arg] for arg in node.args)
            new[node] = node if args == node.args else _BUILDERS[node.op](args, node.data)
    return [new[root] for root in roots]


def replace_calls(
    formula: Formula, value_of: Callable[[str, tuple[Formula, ...]], Formula]
) -> Formula:
    """Replace each call, innermost first, without visiting the parts that hold none."""
    new: dict[Formula, Formula] = {}
    for node in walk([formula], calls_only=True):
        args = node.args if node.is_innermost_call else tuple([new.get(a, a) for a in node.args])
        is_call = node.op == "call"
        new[node] = value_of(node.data, args) if is_call else _BUILDERS[node.op](args, node.data)
    return new.get(formula, formula)


def flatten(formula: Formula) -> list[FlatNode]:
    """The graph as a list of (op, argument positions, data), root last: fit for pickle and JSON."""
    index = {node: position for position, node in enumerate(walk([formula]))}
    return [(node.op, [index[arg] for arg in node.args], node.data) for node in index]


def unflatten(flat: Iterable[FlatNode]) -> Formula:
    nodes: list[Formula] = []
    for op, args, data in flat:
        if op == "cover":
            data = [Cube(*cube) for cube in data]
        nodes.append(_BUILDERS[op]([nodes[position] for position in args], data))
    return nodes[-1]
