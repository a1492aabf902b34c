"""Programs and specs, from the inputs that have each outcome."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from cegis.logic.fields import Signature
from cegis.logic.formula import Formula
from cegis.logic.rule_lists import FieldExpression, program_of
from cegis.logic.spec import Spec
from cegis.logic.types import (
    BOOL,
    Enum,
    Type,
    Value,
)


def type_of(labels: Sequence[Value]) -> Type:
    return BOOL if all(isinstance(label, bool) for label in labels) else Enum(tuple(labels))


def labelled_program(
    signature: Signature, type: Type, cases: Mapping[Value, Formula], source: str
) -> FieldExpression:
    codes = {type.code(label): where for label, where in cases.items()}
    return program_of(signature, type, codes, source)


def stating(signature: Signature, programs: Mapping[str, FieldExpression], **details: Any) -> Spec:
    outcomes = {n: tuple(range(p.type.count)) for n, p in programs.items() if p.type != BOOL}
    return evolve(Spec.of_programs(signature, programs, **details), outcomes=outcomes)
