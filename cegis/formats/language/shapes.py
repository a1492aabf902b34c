"""The shapes of a DNF, a CNF and a decision list, whether their terms are cubes or boxes.

A program is read term for term as it is written. Nothing is searched or simplified.
"""

from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from cegis.formats.language.syntax import constant_of, operands_of
from cegis.formats.parsing import Node

T = TypeVar("T")


class OtherShape(Exception):
    """The text is not in the form that was tried."""


def rules_in(body: Node) -> tuple[list[tuple[Node, Node]], Node]:
    """The conditions of an `if` with their outcomes, and its default. Other text is all default."""
    *parts, default = operands_of(body, "cases")
    return list(zip(parts[::2], parts[1::2], strict=True)), default


def terms_in(
    body: Node, meet: Callable[[Sequence[Node], bool], T]
) -> tuple[Literal["dnf", "cnf"], list[T]]:
    """What the terms of a DNF hold, or else what the clauses of a CNF exclude.

    `meet(parts, value)` gives the points at which all the parts have that value.
    """
    try:
        terms = [term for term in operands_of(body, "or") if constant_of(term) is not False]
        return "dnf", [meet(operands_of(term, "and"), True) for term in terms]
    except OtherShape:
        clauses = operands_of(body, "and")
        return "cnf", [meet(operands_of(clause, "or"), False) for clause in clauses]
