"""A typed spec, or a circuit, as the candidate for a typed spec."""

from collections.abc import Mapping

from cegis.logic.boxes import Test, formula_of_test
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import FALSE, TRUE, Formula, any_of, substitute
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldExpression, program_of
from cegis.logic.spec import Spec
from cegis.logic.types import Enum, Type
from cegis.runtime.errors import InputError


def typed_programs_of(given: Spec, spec: Spec) -> dict[str, Program]:
    """Where it fixes no single value, a candidate gives the first."""
    ours, theirs = given.signature, spec.signature
    reordered: dict[str, Formula] = {}
    for field in ours:
        twin = next((other for other in theirs if _is_same(field, other)), None)
        if twin is None:
            raise InputError(f"the spec has no input `{field}`; it has `{theirs}`", given.source)
        if twin != field:
            reordered |= _bits_in_terms_of(field, twin)
    programs: dict[str, Program] = {}
    for group in given.groups:
        name, output = group.outputs[0], given.field_of(group.outputs[0])
        if name not in spec.outputs or not _is_same(output, spec.field_of(name)):
            known = " ".join(str(spec.field_of(other)) for other in spec.outputs)
            raise InputError(f"the spec has no output `{output}`; it has `{known}`", given.source)
        if not group.is_function:
            raise InputError(
                f"{name!r} is part of a relation, not a function to check", given.source
            )
        type = spec.field_of(name).type
        if name in given.stated and ours == theirs and type == output.type:
            programs[name] = given.stated[name]
            continue
        cases = substitute([group.requires(code) for code in group.allowed], reordered)
        codes = [_recoded(code, output.type, type) for code in group.allowed]
        only = dict(zip(codes, cases, strict=True))
        if first := _recoded(0, output.type, type):  # elsewhere `program_of` would give code 0
            only[first] = only.get(first, FALSE) | ~any_of(cases)
        programs[name] = program_of(theirs, type, only, given.source)
    return programs


def _is_same(one: Field, other: Field) -> bool:
    """The order in which an enum lists its values does not matter."""
    if type(one.type) is Enum and type(other.type) is Enum and one.name == other.name:
        return set(one.type.values) == set(other.type.values)
    return one == other


def _recoded(code: int, old: Type, new: Type) -> int:
    return code if old == new else new.code(old.value(code))


def _bits_in_terms_of(field: Field, twin: Field) -> dict[str, Formula]:
    codes = {
        _recoded(code, twin.type, field.type): formula_of_test(twin, Test.only(twin.type, code))
        for code in range(twin.type.count)
    }
    return program_of(Signature((twin,)), field.type, codes, field.name).functions(field.name)


def signals_of(spec: Spec) -> Spec:
    """Only the names of a typed spec's bits, such as `op[1]`, for a circuit's signals to match."""
    outputs = tuple(bit for name in spec.outputs for bit in spec.field_of(name).bits)
    return Spec(spec.inputs, outputs, TRUE, source=spec.source)


def joined_bits(bits: Mapping[str, Program], spec: Spec, source: str) -> dict[str, Program]:
    """A program for each output of which the circuit has bits."""
    programs: dict[str, Program] = {}
    for output in (spec.field_of(name) for name in spec.outputs):
        lacking = [bit for bit in output.bits if bit not in bits]
        if not lacking:
            formulas = tuple(bits[bit].formula for bit in output.bits)
            programs[output.name] = FieldExpression(
                spec.signature, output.type, formulas, f"<{source}>"
            )
        elif len(lacking) < len(output.bits):
            raise InputError(f"it has no output {lacking[0]!r}", source)
    return programs
