"""Accept specs and candidates in every form that callers have them."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from cegis import formats
from cegis.formats.conditions.syntax import is_python, precedence_clash
from cegis.formats.functions.naming import split_path
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula, all_of, substitute, variables
from cegis.logic.names import quote
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldProgram
from cegis.logic.spec import Spec
from cegis.oracles.forms import (
    Inputs,
    as_code,
    as_field_program,
    as_program,
    as_truth,
    inputs_of,
    is_function,
    over,
    parsed_if_bits,
    room_for,
    text_of,
)
from cegis.oracles.models import is_model, read_model
from cegis.runtime.errors import InputError, close_match

# No formula has a dot outside quotes, comments and numbers, so this is none.
_FILE_NAME = re.compile(r'[^"\n]*\.(?!\d+$)\w+')
_OPERATOR = re.compile(r"[<>]|[=!]=| (?:and|or|is) ")  # as in `role == Role.ADMIN`
_NAMED_TEST = re.compile(r'"\w[^"\n=]*(?<! )=[^" \n=][^"\n]*"')  # as in `"colour=red"`
_SPEC_TEXT = re.compile(r"^[^\S\n]*+inputs\s", re.MULTILINE | re.IGNORECASE)


def as_spec(given: Any, inputs: Inputs | None = None, assume: Any = None) -> Spec:
    """A Spec, a file, spec text, or what `as_program` takes: alone (output y0) or by output.

    `assume` is a condition on the inputs, or a list of them.
    """
    assumed = conditions_of(assume)
    refuse_ambiguous(given, *assumed)
    if is_function(given) and (assumed or inputs is not None or not isinstance(given, Spec)):
        return _of_function(given, inputs, assumed)
    if is_model(given):
        spec = read_model(given, inputs).spec()
    elif isinstance(given, Spec) or is_file(given) or _is_spec_text(given):
        if inputs is not None:
            raise InputError("`inputs` orders the variables of a bare formula; a spec has its own")
        text = None if is_file(given) else text_of(given)
        spec = formats.parse_spec(text) if text else given
        spec = spec if isinstance(spec, Spec) else formats.read_spec(given)
    elif isinstance(given, bool):
        raise InputError("a spec cannot be a Python bool; equality of formulas is ~(a ^ b), not ==")
    else:
        spec = _of_programs(given if isinstance(given, Mapping) else {"y0": given}, inputs, assumed)
    conditions = [as_condition(c, spec.signature) for c in assumed]
    if conditions:
        spec = evolve(spec, assume=all_of([spec.assume, *conditions]))
    return spec


def _of_function(given: Any, inputs: Inputs | None, assumed: list[Any]) -> Spec:
    """The function keeps what is assumed, since it is read again beside each candidate."""
    from cegis.formats.functions.reading import read_alone

    code = as_code(given)
    assert code is not None
    code = evolve(code.narrowed(inputs), assumed=(*code.assumed, *assumed))
    spec = read_alone(code, room_for(*code.assumed)).spec()
    conditions = [as_condition(condition, spec.signature) for condition in code.assumed]
    return evolve(spec, assume=all_of([spec.assume, *conditions]))


def _of_programs(named: Mapping[str, Any], inputs: Inputs | None, assumed: list[Any]) -> Spec:
    if inputs is None:  # so that text is parsed once
        named = {name: parsed_if_bits(body) for name, body in named.items()}
    inputs = inputs_of(list(named.values()), inputs, assumed)
    if isinstance(inputs, Signature):
        typed = {name: as_field_program(body, inputs, None) for name, body in named.items()}
        return Spec.of_programs(inputs, typed, source="<formula>")
    functions = {name: _as_formula(body, inputs, name) for name, body in named.items()}
    return Spec.of_functions(inputs, functions, source="<formula>")


def conditions_of(assume: Any) -> list[Any]:
    return [] if assume is None else list(assume) if isinstance(assume, list | tuple) else [assume]


def refuse_ambiguous(*given: Any) -> None:
    """Refuse a plain string that the spec language and Python would each read in their own way."""
    parts = (part for g in given for part in (g.values() if isinstance(g, Mapping) else [g]))
    for text in parts:
        is_plain = isinstance(text, str) and not (is_file(text) or is_function(text))
        clash = is_plain and precedence_clash(text)
        if clash and is_python(text):
            raise InputError(f"{clash}, or say which language it is with cegis.Text")


def as_condition(given: Any, signature: Signature) -> Formula:
    return _as_functions(as_truth(given), signature, Field("the spec"))["the spec"]


def _as_functions(given: Any, signature: Signature, output: Field) -> dict[str, Formula]:
    """A formula for each bit of the output."""
    if signature.is_bits:
        return {output.name: _as_formula(given, signature.bits, output.name)}
    program = as_field_program(given, signature, output.type)
    if program.type != output.type and not isinstance(given, Program):
        raise InputError(f"{output.name} is of type {output.type}, not {program.type}")
    if program.type != output.type:
        program = as_field_program(str(program), signature, output.type)
    return program.functions(output.name)


def _as_formula(given: Any, names: tuple[str, ...], output: str) -> Formula:
    return over(as_program(given, names), names, output)


def as_functions(
    given: Any, spec: Spec, wanted: Sequence[str], *, by_position: bool = False
) -> dict[str, Formula]:
    """A candidate as one formula for each wanted output, over that output's parameters."""
    given = getattr(given, "programs", given)  # the result of a synthesis
    refuse_ambiguous(given)
    if (code := as_code(given)) is not None:
        from cegis.formats.functions.pairs import programs_for

        given, by_position = programs_for(code, spec), False
    elif isinstance(given, Spec):
        given, by_position = formats.programs_of(given, spec, by_position=by_position), False
    elif is_file(given):
        given, by_position = formats.read_programs(given, spec, by_position=by_position), False
    elif (text := text_of(given)) is not None and (len(wanted) != 1 or _names_outputs(text)):
        given = formats.parse_programs(text, spec)
    elif not isinstance(given, Mapping):
        if len(wanted) != 1:
            raise InputError(f"the spec has {len(wanted)} outputs: give a program for each by name")
        given = {wanted[0]: given}
    if not spec.signature.is_bits:
        by_position = False
        given = _over_fields(given, spec)
    for name in given:
        if name not in spec.outputs:
            raise InputError(f"the spec has no output {name!r}{close_match(name, spec.outputs)}")
    functions: dict[str, Formula] = {}
    for name in wanted:
        if name not in given:
            raise InputError(
                f"no program for output {name!r}; to check only some, name them (--only)"
            )
        if by_position:
            functions[name] = _in_order(as_program(given[name]), spec.parameters_of(name))
        else:
            functions |= _as_functions(given[name], spec.signature_of(name), spec.field_of(name))
    return functions


def _over_fields(given: Mapping[str, Any], spec: Spec) -> Mapping[str, Any]:
    """Programs over the bits that stand for a table's tests, read back over its fields."""

    def names_tests(body: Any) -> bool:
        if isinstance(body, Program):
            return not isinstance(body, FieldProgram) and not set(body.inputs) <= set(spec.inputs)
        return spec.table is not None and bool(_NAMED_TEST.search(text_of(body) or ""))

    if not any(map(names_tests, given.values())):
        return given
    lines = (f"{quote(name)} = {text_of(body) or body}" for name, body in given.items())
    return formats.parse_programs("\n".join(lines), spec)


def is_formula(given: Any) -> bool:
    """Whether this is one bare formula, with no declared inputs or outputs."""
    if is_function(given):
        return False
    if (text := text_of(given)) is not None:
        return not (is_file(given) or _is_spec_text(text) or _names_outputs(text))
    return not (isinstance(given, Spec | Mapping | os.PathLike) or hasattr(given, "programs"))


def is_file(given: Any) -> bool:
    if split_path(given):
        return True
    if isinstance(given, str):
        is_like_a_formula = "#" in given or _OPERATOR.search(given)
        return bool(_FILE_NAME.fullmatch(given)) and (
            not is_like_a_formula or os.path.exists(given)
        )
    return isinstance(given, os.PathLike)


def _is_spec_text(given: Any) -> bool:
    return bool(_SPEC_TEXT.search(text_of(given) or ""))


def _names_outputs(text: str) -> bool:
    return "=" in text and "=" in re.sub(r'"(?:\\.|[^"\\])*"|\'[^\'\n]*\'|#.*|[<>=!]=', "", text)


def _in_order(program: Program, names: tuple[str, ...]) -> Formula:
    if len(program.inputs) != len(names):
        raise InputError(f"the candidate has {len(program.inputs)} inputs, the spec {len(names)}")
    renaming = dict(zip(program.inputs, variables(names), strict=True))
    return substitute([program.formula], renaming)[0]
