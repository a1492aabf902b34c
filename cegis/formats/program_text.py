"""Read programs from text: one alone, `NAME = PROGRAM` lines, or a result in JSON."""

import json
import re
from collections.abc import Sequence

from attrs import evolve

from cegis.formats.normal_forms import printed_normal_form
from cegis.formats.text import decode, shown
from cegis.logic.fields import Signature, as_signature
from cegis.logic.formula import Formula
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Type
from cegis.runtime.errors import InputError

_ASSIGNED = re.compile(r'(?m)^[ \t]*+"([^"\n]*)"[ \t]*=(?!=)')


def parse_program(
    text: str, inputs: Sequence[str] | Signature | None = None, *, type: Type | str = BOOL
) -> Program:
    """A DNF, CNF or decision list if the text has that shape, and otherwise an Expression.

    Without `inputs`, they are the names in order of first appearance. They may also be fields, as a
    spec's `signature` or as text such as `age: 0..120 member`; `type` is then that of the value.
    """
    inputs = parsed_inputs(inputs)
    if isinstance(type, str):
        type = parse_signature(f"value: {type}").fields[0].type
    signature = None if inputs is None else as_signature(inputs)
    if signature is not None and type != BOOL:
        signature = Signature(signature.fields)  # only a program of boxes gives such values
    if signature is not None and (program := printed_normal_form(str(text), signature)):
        return program
    from cegis.formats.language.programs import one_program

    return one_program(decode(text, "<program>"), signature, "<program>", type)


def parsed_inputs(inputs: Sequence[str] | Signature | None) -> Sequence[str] | Signature | None:
    """Text gives fields if it states a type, and otherwise names."""
    if not isinstance(inputs, str):
        return inputs
    declared = parse_signature(inputs)
    return declared if ":" in inputs else declared.names


def parse_signature(text: str) -> Signature:
    """Fields as an `inputs` line lists them."""
    from cegis.formats.language import declarations

    return declarations.parse_signature(text)


def parse_formula(text: str, inputs: Sequence[str]) -> Formula:
    """Read back what `formula_text` wrote."""
    return parse_program(text, inputs).formula


def parse_programs(text: str, spec: Spec, *, source: str = "<program>") -> dict[str, Program]:
    """`NAME = PROGRAM` lines, or a bare program if the spec has one output."""
    from cegis.formats.language.programs import named_programs

    text = decode(text, source)
    if spec.signature.is_bits or '"' not in text:
        return named_programs(text, spec, source)
    from cegis.formats import bits

    names = [name for name in _ASSIGNED.findall(text) if bits.value_named(name, spec)]
    wider = evolve(spec, outputs=(*spec.outputs, *names))
    programs = named_programs(bits.with_tests(text, spec), wider, source)
    return bits.joined_values(programs, spec, source)


def result_texts(text: str, source: str) -> dict[str, str]:
    """The text of each program in the output of `cegis synth --json`."""
    try:
        result = json.loads(text)
        if result["version"] != 1:
            raise InputError("this version of the result format is not known", source)
        entries = [(entry["name"], entry.get("program")) for entry in result["outputs"]]
    except json.JSONDecodeError as error:
        raise InputError(f"bad JSON: {error.msg}", source, error.lineno, error.colno) from None
    except InputError:
        raise
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
        raise InputError("this is not the output of `cegis synth --json`", source) from None
    texts = {str(name): program for name, program in entries if isinstance(program, str)}
    if not texts:
        raise InputError("this result holds no program", source)
    return texts


def parse_result(result: str, spec: Spec, source: str) -> dict[str, Program]:
    """The programs in the output of `cegis synth --json`."""
    from cegis.formats import bits

    programs: dict[str, Program] = {}
    for name, text in result_texts(result, source).items():
        if name not in spec.outputs and not bits.value_named(name, spec):
            raise InputError(f"the spec has no output {shown(name)}", source)
        try:
            body = bits.with_tests(with_todays_names(text, spec), spec)
            type = spec.field_of(name).type
            programs[name] = parse_program(body, spec.signature_of(name), type=type)
        except InputError as error:
            raise InputError(f"output {shown(name)}: {error.cause}", source) from None
    return bits.joined_values(programs, spec, source)


def with_todays_names(text: str, spec: Spec) -> str:
    """A stored program may know the variables of a DIMACS file by number alone."""
    if spec.format != "dimacs":
        return text
    from cegis.formats.migrations import with_variable_names

    return with_variable_names(text, spec)
