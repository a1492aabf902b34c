"""A typed spec, or a circuit, as the candidate for a typed spec."""

from collections.abc import Mapping

from cegis.logic.formula import TRUE, any_of
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError


def typed_programs_of(given: Spec, spec: Spec) -> dict[str, Program]:
    """Where it fixes no single value, a candidate gives the first."""
    ours, theirs = given.signature, spec.signature
    for field in ours:
        if field not in theirs.fields:
            raise InputError(f"the spec has no input `{field}`; it has `{theirs}`", given.source)
    programs: dict[str, Program] = {}
    for group in given.groups:
        name, output = group.outputs[0], given.field_of(group.outputs[0])
        if name not in spec.outputs or output != spec.field_of(name):
            known = " ".join(str(spec.field_of(other)) for other in spec.outputs)
            raise InputError(f"the spec has no output `{output}`; it has `{known}`", given.source)
        if not group.is_function:
            raise InputError(
                f"{name!r} is part of a relation, not a function to check", given.source
            )
        if name in given.stated and ours == theirs:
            programs[name] = given.stated[name]
            continue
        only = {code: group.requires(code) for code in group.allowed}
        places = reversed(range(output.type.width))
        bits = tuple(any_of(f for code, f in only.items() if code >> place & 1) for place in places)
        programs[name] = FieldExpression(theirs, output.type, bits, f"<{given.source}>")
    return programs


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
