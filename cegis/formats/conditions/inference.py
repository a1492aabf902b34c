"""Types for the names that conditions use and nobody declared.

A name that is only compared stands for any number, or any value. Only its order against the
constants, and against the names that it is compared with, then matters. So a finite type is exact
for these conditions, and no others, if it has the constants and room for all those names in each
gap between them.
"""

import ast
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from attrs import Factory, define

from cegis.formats.conditions.syntax import (
    BIT_OPERATORS,
    NOT_CONSTANT,
    comparisons,
    constant_of,
    name_of,
)
from cegis.formats.naming import Namer
from cegis.formats.text import shown
from cegis.logic.fields import Field
from cegis.logic.types import BOOL, Enum, Number, Type, exact
from cegis.runtime.errors import InputError

_MAX_DECIMALS = 12  # values are shown as floats, which must tell them apart
_EQUALITIES = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot, ast.In, ast.NotIn)


@define(eq=False)
class _Group:
    """Names that are compared with each other, and so share a type."""

    names: list[str]
    constants: list[Any] = Factory(list)
    uses: set[str] = Factory(set)  # such as "truth", "order" and "arithmetic"


def inferred_fields(
    trees: Iterable[ast.expr], known: Sequence[Field] = (), *, bools_only: bool = False
) -> list[Field]:
    """The known fields, then one for each other name, as they first appear.

    With `bools_only`, for when more conditions are to come, any other type is refused.
    """
    uses = _Uses({field.name for field in known})
    for tree in trees:
        uses.visit(tree, "truth")
    groups = dict.fromkeys(uses.groups.values())
    types = {group: _type_of(group, bools_only) for group in groups}
    fields = list(known)
    for name, group in uses.groups.items():
        type = types[group]
        if type is None or (bools_only and type != BOOL):
            raise InputError(f'{shown(name)} needs a type here, such as inputs="{name}: 0..100"')
        fields.append(Field(name, type))
    return fields


class _Uses:
    def __init__(self, known: set[str]) -> None:
        self.groups: dict[str, _Group] = {}
        self._known, self._seen = known, set[tuple[ast.AST, str]]()

    def visit(self, node: ast.AST, use: str) -> None:
        if (node, use) in self._seen:
            return
        self._seen.add((node, use))
        if group := self._group(node):
            group.uses.add(use)
            return
        parts: list[tuple[ast.AST, str]]
        match node:
            case ast.Compare():
                for left, op, right in comparisons(node):
                    is_listing = isinstance(right, ast.Tuple | ast.List | ast.Set)
                    for other in getattr(right, "elts", ()) if is_listing else [right]:
                        self._compare(left, op, other)
                return
            case ast.BoolOp(values=values):
                parts = [(value, use) for value in values]
            case ast.UnaryOp(op=ast.Not()):
                parts = [(node.operand, "truth")]
            case ast.BinOp(op=op) if isinstance(op, BIT_OPERATORS):
                is_mask = use == "arithmetic" or any(
                    constant_of(s) is not NOT_CONSTANT for s in (node.left, node.right)
                )
                parts = [
                    (side, "arithmetic" if is_mask else "bit") for side in (node.left, node.right)
                ]
            case ast.IfExp():
                parts = [(node.body, use), (node.test, "truth"), (node.orelse, use)]
            case ast.Call(func=function, args=args):
                is_logical = name_of(function) in ("bool", "all", "any")
                parts = [(arg, "truth" if is_logical else "arithmetic") for arg in args]
            case ast.Tuple(elts=items) | ast.List(elts=items):
                parts = [(item, use) for item in items]
            case ast.BinOp() | ast.UnaryOp():
                parts = [(child, "arithmetic") for child in ast.iter_child_nodes(node)]
            case _:
                return
        for part, how in parts:
            self.visit(part, how)

    def _compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> None:
        for one, other in ((left, right), (right, left)):
            group, constant = self._group(one), constant_of(other)
            if group is None:
                self.visit(one, "bit" if isinstance(constant, bool) else "arithmetic")
                continue
            if not isinstance(op, _EQUALITIES):
                group.uses.add("order")
            if isinstance(constant, bool):
                group.uses.add("identity" if isinstance(op, ast.Is | ast.IsNot) else "equality")
            if constant is not NOT_CONSTANT:
                group.constants.append(constant)
            elif partner := self._group(other):
                self._merge(group, partner)
            else:
                is_test = isinstance(other, ast.Compare | ast.BoolOp)
                group.uses.add("bit" if is_test else "arithmetic")

    def _group(self, node: ast.AST) -> _Group | None:
        name = name_of(node)
        if name is None or name in self._known:
            return None
        return self.groups.setdefault(name, _Group([name]))

    def _merge(self, group: _Group, other: _Group) -> None:
        if len(group.names) < len(other.names):
            group, other = other, group
        if group is not other:
            group.names += other.names
            group.constants += other.constants
            group.uses |= other.uses
            self.groups.update(dict.fromkeys(other.names, group))


def _type_of(group: _Group, bools_only: bool) -> Type | None:
    constants, uses, room = group.constants, group.uses, len(group.names)
    if "arithmetic" in uses:
        return None
    meets_bools = uses & {"identity", "equality"}
    if meets_bools and not bools_only and not uses & {"order", "bit"}:
        # Whoever writes `x is True` or `x == True` allows for more than a bool.
        if len(meets_bools) > 1 or room > 1 or not set(constants) <= {False, True, None}:
            return None  # 1 and True would have to be two values
        return Enum((False, True, None, 2) if "identity" in uses else (False, True, 2, None))
    is_logical = constants or uses & {"truth", "bit"}
    if is_logical and "order" not in uses and all(isinstance(c, bool) for c in constants):
        return BOOL
    if "bit" in uses:
        return None
    if constants and all(isinstance(c, str | None) for c in constants):
        values = dict.fromkeys([*constants, *([""] if "truth" in uses else [])])
        namer = Namer(filter(None, values))
        others = [namer.fresh("other") for _ in range(room)]
        return None if "order" in uses else Enum((*values, *others))
    if any(isinstance(c, str | None) for c in constants):
        return None
    numbers = [exact(c + 0) for c in constants]  # True is 1
    if "truth" in uses or not constants:
        numbers.append(Fraction(0))
    for decimals in range(_MAX_DECIMALS):
        if all((number * 10**decimals).denominator == 1 for number in numbers):
            scale = decimals + len(str(room))
            low, high = (int(end * 10**scale) for end in (min(numbers), max(numbers)))
            return Number(low - 10 ** len(str(room)), high + 10 ** len(str(room)), scale)
    return None
