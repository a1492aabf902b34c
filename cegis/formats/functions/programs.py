"""Programs and specs, from the inputs that have each outcome."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from cegis.logic.fields import Signature
from cegis.logic.formula import Formula, any_of
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Spec
from cegis.logic.types import (
    BOOL,
    Enum,
    Type,
    Value,
)


def type_of(labels: Sequence[Value]) -> Type:
    return BOOL if all(isinstance(label, bool) for label in labels) else Enum(tuple(labels))


def program_of(
    signature: Signature, type: Type, cases: Mapping[Value, Formula], source: str
) -> FieldExpression:
    codes = {type.code(label): where for label, where in cases.items()}
    places = reversed(range(type.width))
    bits = tuple(any_of(f for code, f in codes.items() if code >> place & 1) for place in places)
    return FieldExpression(signature, type, bits, f"<{source}>")


def stating(signature: Signature, programs: Mapping[str, FieldExpression], **details: Any) -> Spec:
    outcomes = {n: tuple(range(p.type.count)) for n, p in programs.items() if p.type != BOOL}
    return evolve(Spec.of_programs(signature, programs, **details), outcomes=outcomes)
