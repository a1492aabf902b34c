"""The fields that Z3 variables stand for. An Int takes its bounds from what is assumed."""

from collections.abc import Iterable, Iterator
from typing import Any

import z3

from cegis.formats.text import shown
from cegis.logic.fields import Field
from cegis.logic.types import BOOL, Bus, Number, Type
from cegis.runtime.errors import InputError

Z3Term = Any
_BOUND_MILLISECONDS = 1000  # bounds are nearly always stated outright, and take a few


def z3_fields(
    terms: Iterable[Z3Term], known: Iterable[Field] = (), assumed: Iterable[Z3Term] = ()
) -> list[Field]:
    """The known fields, then one for each other variable, as they first appear."""
    fields, assumed = {field.name: field for field in known}, list(assumed)
    for variable in variables_of([*terms, *assumed]):
        if (name := variable.decl().name()) not in fields:
            fields[name] = Field(name, _type_of(variable, assumed))
    return list(fields.values())


def variables_of(terms: list[Z3Term]) -> Iterator[Z3Term]:
    for root in terms:  # apart, since ids are those of one context
        seen, stack = set(), [root]
        while stack:
            term = stack.pop()
            if term.get_id() not in seen and z3.is_app(term):
                seen.add(term.get_id())
                stack += reversed(term.children())
                if z3.is_const(term) and term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
                    yield term


def _type_of(variable: Z3Term, assumed: list[Z3Term]) -> Type:
    if z3.is_bool(variable):
        return BOOL
    if z3.is_bv(variable):
        return Bus(variable.size())
    name = variable.decl().name()
    what = f"{shown(name)} is of sort {variable.sort()}"
    if not z3.is_int(variable):
        raise InputError(f"{what}, but an input must be a Bool, a BitVec or an Int")
    context = z3.Context()  # so that nothing is left behind in the caller's
    facts, variable = [term.translate(context) for term in assumed], variable.translate(context)
    low, negated_high = _least(variable, facts), _least(-variable, facts)
    if low is None or negated_high is None:
        raise InputError(
            f'{what}, and needs bounds: give inputs="{name}: 0..100", or Z3 terms in assume='
        )
    return Number(low, -negated_high)


def _least(term: Z3Term, facts: list[Z3Term]) -> int | None:
    """A proved lower bound: the optimiser alone can be wrong where facts are not linear."""
    optimizer, solver = z3.Optimize(ctx=term.ctx), z3.Solver(ctx=term.ctx)
    for engine in (optimizer, solver):
        engine.set(timeout=_BOUND_MILLISECONDS)
        engine.add(facts)
    goal = optimizer.minimize(term)
    if (status := optimizer.check()) == z3.unsat:
        raise InputError("the assumptions contradict each other")
    if status != z3.sat or not z3.is_int_value(least := goal.value()):
        return None
    return int(least.as_long()) if solver.check(term < least) == z3.unsat else None
