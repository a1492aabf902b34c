"""Turn a Z3 expression into a program."""

from collections.abc import Sequence
from typing import Any

import z3

from cegis.formats.limits import MAX_Z3_CASES
from cegis.formats.text import shown
from cegis.formats.z3_words import Words
from cegis.logic.fields import Signature
from cegis.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    const,
    iff,
    implies,
    ite,
    parity,
    var,
)
from cegis.logic.programs import Expression, Program
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.types import BOOL
from cegis.runtime.errors import InputError

Z3Term = Any
_CONNECTIVES: dict[int, Any] = {
    z3.Z3_OP_TRUE: lambda _: TRUE,
    z3.Z3_OP_FALSE: lambda _: FALSE,
    z3.Z3_OP_NOT: lambda args: ~args[0],
    z3.Z3_OP_AND: all_of,
    z3.Z3_OP_OR: any_of,
    z3.Z3_OP_XOR: parity,
    z3.Z3_OP_IMPLIES: lambda args: implies(all_of(args[:-1]), args[-1]),
    z3.Z3_OP_ITE: lambda args: ite(*args),
    z3.Z3_OP_EQ: lambda args: all_of(iff(args[0], arg) for arg in args[1:]),
    z3.Z3_OP_IFF: lambda args: iff(*args),
    z3.Z3_OP_DISTINCT: lambda args: parity(args) if len(args) == 2 else const(len(args) < 2),
}
_UPPER_BOUNDS = (z3.Z3_OP_PB_AT_MOST, z3.Z3_OP_PB_LE, z3.Z3_OP_PB_EQ)
_LOWER_BOUNDS = (z3.Z3_OP_PB_AT_LEAST, z3.Z3_OP_PB_GE, z3.Z3_OP_PB_EQ)


def from_z3(expression: Z3Term, signature: Signature | None = None) -> Program:
    """A Boolean expression of any context.

    Without a signature every free constant is Boolean, and they come in order of first appearance.
    """
    if not z3.is_bool(expression):
        kind = expression.sort() if z3.is_expr(expression) else type(expression).__name__
        hint = "; to compare two terms, use assert_equivalent(one == other, True)"
        raise InputError(f"expected a Boolean Z3 expression, not one of type {kind}{hint}")
    fields = {field.name: field for field in signature or ()}
    inputs: dict[str, None] = {}
    formulas: dict[int, Formula] = {}
    words = Words(fields, formulas)
    over_fields: set[int] = set()
    stack: list[tuple[Z3Term, list[Z3Term] | None]] = [(expression, None)]
    while stack:
        term, parts = stack.pop()
        if term.get_id() in formulas:
            continue
        if parts is None:
            parts, reads_fields = _boolean_parts(term)
            if reads_fields:
                over_fields.add(term.get_id())
            stack += [(term, parts), *((part, None) for part in reversed(parts))]
            continue
        args, declaration = [formulas[part.get_id()] for part in parts], term.decl()
        kind = declaration.kind()
        if term.get_id() in over_fields:
            formula = words.value(term)
        elif kind == z3.Z3_OP_UNINTERPRETED:
            inputs[declaration.name()] = None
            formula = var(declaration.name())
        elif kind in _UPPER_BOUNDS + _LOWER_BOUNDS:
            formula = _bounded_sum(kind, [int(str(p)) for p in declaration.params()], args)
        elif kind in _CONNECTIVES and (not term.num_args() or z3.is_bool(term.arg(0))):
            formula = _CONNECTIVES[kind](args)
        else:
            formula = _by_cases(term, parts, args)
        formulas[term.get_id()] = formula
    found = formulas[expression.get_id()]
    if signature is None:
        return Expression(tuple(inputs), found)
    for name in inputs:
        if (field := signature.fields[signature.index(name)]).type != BOOL:
            raise InputError(f"{shown(name)} is of sort Bool, but is declared as {field.type}")
    return FieldExpression(signature, BOOL, (found,), expression.sexpr())


def _boolean_parts(root: Z3Term) -> tuple[list[Z3Term], bool]:
    """The Boolean terms next under this one, and whether other variables lie on the way to them."""
    parts, seen, stack, reads_fields = [], set(), [root], False
    while stack:
        term = stack.pop()
        if term is not root and z3.is_bool(term):
            parts.append(term)
            continue
        if not z3.is_app(term):
            raise InputError("quantifiers and their variables are not supported")
        if term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
            if term.num_args():
                raise InputError(f"{shown(term.decl().name())} is a function, not an input")
            reads_fields |= not z3.is_bool(term)
        if term.get_id() not in seen:
            seen.add(term.get_id())
            stack += reversed(term.children())
    return parts, reads_fields


def _bounded_sum(kind: int, parameters: Sequence[int], args: Sequence[Formula]) -> Formula:
    bound, *weights = parameters
    weights = weights or [1] * len(args)
    # A negative weight on x is a positive one on not x, with the bound moved.
    bound -= sum(weight for weight in weights if weight < 0)
    args = [~arg if weight < 0 else arg for arg, weight in zip(args, weights, strict=True)]
    weights = [abs(weight) for weight in weights]
    upper = at_most(bound, args, weights) if kind in _UPPER_BOUNDS else TRUE
    return upper & (~at_most(bound - 1, args, weights) if kind in _LOWER_BOUNDS else TRUE)


def _by_cases(atom: Z3Term, parts: Sequence[Z3Term], args: Sequence[Formula]) -> Formula:
    """Shannon expansion on the Boolean parts. Cases that Z3 simplifies alike are shared."""
    context = z3.Context()  # so that nothing is left behind in the caller's
    distinct = {part.get_id(): (part, arg) for part, arg in zip(parts, args, strict=True)}
    switches = [z3.FreshBool(ctx=context) for _ in distinct]
    copies = [part.translate(context) for part, _ in distinct.values()]
    root = z3.simplify(z3.substitute(atom.translate(context), *zip(copies, switches, strict=True)))
    values = [z3.BoolVal(value, context) for value in (True, False)]
    levels: list[dict[int, list[Z3Term]]] = []
    frontier, cases = {root.get_id(): root}, 0
    for switch in switches:
        cases += len(frontier)
        if cases > MAX_Z3_CASES:
            cause = f"this arithmetic splits into more than {MAX_Z3_CASES:,} cases"
            raise InputError(f"{cause}; write it with Boolean operators or PbLe")
        levels.append(
            {
                key: [z3.simplify(z3.substitute(term, (switch, value))) for value in values]
                for key, term in frontier.items()
            }
        )
        frontier = {term.get_id(): term for pair in levels[-1].values() for term in pair}
    for term in frontier.values():
        if not (z3.is_true(term) or z3.is_false(term)):
            raise InputError(f"{shown(term.sexpr())} has no fixed value")
    below = {key: const(z3.is_true(term)) for key, term in frontier.items()}
    for level, (_, arg) in zip(reversed(levels), reversed(distinct.values()), strict=True):
        below = {key: ite(arg, *(below[t.get_id()] for t in pair)) for key, pair in level.items()}
    return below[root.get_id()]
