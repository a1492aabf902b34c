"""Read the programs that are to be checked against a spec."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from cegis.formats.functions.naming import split_path
from cegis.formats.normal_forms import printed_normal_form
from cegis.formats.reading import (
    READ_FORMATS,
    TABLE_FORMATS,
    format_by_extension,
    format_named,
    parse_spec,
    sniff,
)
from cegis.formats.text import decode, read_bytes, shown
from cegis.formats.typed_candidates import joined_bits, signals_of, typed_programs_of
from cegis.logic.boxes import Test, formula_of_test
from cegis.logic.fields import Signature, as_signature
from cegis.logic.formula import FALSE, Formula, calls_in, substitute, support, var, variables
from cegis.logic.notation import plain
from cegis.logic.points import Cube
from cegis.logic.programs import DNF, Expression, Program
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, NULLABLE_BOOL, Type
from cegis.runtime.errors import InputError, close_match
from cegis.runtime.files import StrPath

if TYPE_CHECKING:
    from cegis.formats.tables.rule_table import Draft, RuleTable

_FORMATS = (*READ_FORMATS, "json")
_BY_POSITION = "; signals match by name unless --by-position is given"
_ASSIGNED = re.compile(r'(?m)^[ \t]*+"([^"\n]*)"[ \t]*=(?!=)')
_SPEC_LINE = re.compile(r'(?im)^[ \t]*+outputs[ \t]+[\w"]')


def parse_program(
    text: str, inputs: Sequence[str] | Signature | None = None, *, type: Type | str = BOOL
) -> Program:
    """A DNF, CNF or decision list if the text has that shape, and otherwise an Expression.

    Without `inputs`, they are the names in order of first appearance. They may also be fields, as a
    spec's `signature` or as text such as `age: 0..120 member`; `type` is then that of the value.
    """
    if isinstance(inputs, str):
        declared = parse_signature(inputs)
        inputs = declared if ":" in inputs else declared.names
    if isinstance(type, str):
        type = parse_signature(f"value: {type}").fields[0].type
    signature = None if inputs is None else as_signature(inputs)
    if signature is not None and (program := printed_normal_form(str(text), signature)):
        return program
    from cegis.formats.language.programs import one_program

    return one_program(decode(text, "<program>"), signature, "<program>", type)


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
    return bits.joined_values(
        named_programs(bits.with_tests(text, spec), wider, source), spec, source
    )


def read_programs(
    path: StrPath,
    spec: Spec,
    *,
    format: str | None = None,
    by_position: bool = False,
    **table: Any,
) -> dict[str, Program]:
    """The programs in a file, by the spec's output names. Outputs that it lacks are absent."""
    if format is None and split_path(path):
        from cegis.formats.functions.locating import code_at
        from cegis.formats.functions.pairs import programs_for

        return programs_for(code_at(path), spec)
    file = CandidateFile.read(path, format)
    return file.programs(spec, file.draft(spec, table), by_position=by_position)


@frozen
class CandidateFile:
    data: bytes
    source: str
    format: str

    @classmethod
    def read(cls, path: StrPath, format: str | None = None) -> "CandidateFile":
        data, source = read_bytes(path)
        return cls(
            data, source, format_named(format, _FORMATS) if format else _format_of(data, source)
        )

    @property
    def is_spec(self) -> bool:
        """Whether it is in the spec language, and declares its own inputs and outputs."""
        return self.format == "cegis" and bool(_SPEC_LINE.search(decode(self.data, self.source)))

    def draft(self, spec: Spec, table: Mapping[str, Any]) -> "Draft | None":
        """Its rules, if it is a rule table. `table` holds the options given for the spec."""
        if self.format not in TABLE_FORMATS:
            return None
        from cegis.formats.tables.reader import candidate_draft

        as_rules = not spec.signature.is_bits
        return candidate_draft(self.data, self.format, self.source, table, as_rules=as_rules)

    def programs(
        self, spec: Spec, draft: "Draft | None", *, by_position: bool = False
    ) -> dict[str, Program]:
        if draft is None:
            return _programs_in(self.data, self.source, self.format, spec, by_position)
        return _programs_of_draft(draft, spec, by_position)


def _programs_of_draft(draft: "Draft", spec: Spec, by_position: bool) -> dict[str, Program]:
    from cegis.formats.tables.candidates import is_composed, table_for

    if draft.dmn is None or not is_composed(spec, draft):
        return programs_of_table(table_for(draft, spec), spec, by_position=by_position)
    from cegis.formats.dmn.caveats import caveats_of
    from cegis.formats.dmn.comparison import programs_for

    programs = programs_for(spec, draft.dmn)
    if cause := caveats_of(spec, draft).undecided:
        raise InputError(f"{cause}; `cegis verify` compares the rest", draft.source)
    return programs


def programs_of_table(
    table: "RuleTable", spec: Spec, *, by_position: bool = False
) -> dict[str, Program]:
    from cegis.formats import bits
    from cegis.formats.tables.candidates import lists_for, refuse_open_outputs

    if not spec.signature.is_bits:
        if any(bits.value_named(name, spec) for name in table.programs):
            return bits.joined_values(table.programs, spec, table.source)
        return dict(lists_for(table, spec))
    if not by_position and set(table.signature.bits) <= set(spec.inputs):
        for index, output in enumerate(table.outputs):
            if output.name in spec.outputs:
                refuse_open_outputs(table, index, spec, output.name)
    circuit = _circuit_of(table.programs, table.signature.bits, table.source)
    return programs_of(circuit, spec, by_position=by_position)


def _circuit_of(programs: Mapping[str, Program], inputs: Sequence[str], source: str) -> Spec:
    bits = {k: f for name, p in programs.items() for k, f in p.functions(name).items()}
    return Spec.of_functions(inputs, bits, source=source)


def _programs_in(
    data: bytes, source: str, format: str, spec: Spec, by_position: bool
) -> dict[str, Program]:
    if format in ("cegis", "json", "smt2", "sygus"):
        text = decode(data, source)
        if format == "json":
            return _from_json(text, spec, source)
        if format == "cegis" and not _SPEC_LINE.search(text):
            return parse_programs(_stored(text, spec), spec, source=source)
        if format == "sygus" or (format == "smt2" and not re.search(r"\(\s*assert[\s(]", text)):
            from cegis.formats.sygus import parse_response

            return parse_response(text, source, spec)
    circuit = parse_spec(data, format=format, source=source)
    return programs_of(circuit, spec, by_position=by_position)


def _stored(text: str, spec: Spec) -> str:
    if spec.format != "dimacs":
        return text
    from cegis.formats.migrations import with_variable_names

    return with_variable_names(text, spec)


def _format_of(data: bytes, source: str) -> str:
    if format := format_by_extension(source, _FORMATS) or sniff(data, source):
        return format
    text = decode(data, source)
    if re.search(r"\(\s*define-fun\s", text):
        return "sygus"
    return "json" if text.lstrip().startswith("{") else "cegis"


def _from_json(text: str, spec: Spec, source: str) -> dict[str, Program]:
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
    from cegis.formats import bits

    programs: dict[str, Program] = {}
    for name, text in texts.items():
        if name not in spec.outputs and not bits.value_named(name, spec):
            raise InputError(f"the spec has no output {shown(name)}", source)
        try:
            inputs = spec.signature_of(name)
            type = spec.field_of(name).type
            programs[name] = parse_program(
                bits.with_tests(_stored(text, spec), spec), inputs, type=type
            )
        except InputError as error:
            raise InputError(f"output {shown(name)}: {error.cause}", source) from None
    return bits.joined_values(programs, spec, source)


def programs_of(circuit: Spec, spec: Spec, *, by_position: bool = False) -> dict[str, Program]:
    """A circuit's outputs as programs for `spec`. Each is 1 where the circuit requires 1."""
    source = circuit.source
    if circuit.function is not None:
        from cegis.formats.functions.pairs import programs_for

        return programs_for(circuit.function.code, spec)
    if (draft := getattr(circuit.table, "draft", None)) is not None:
        return _programs_of_draft(draft, spec, by_position)
    if not spec.signature.is_bits:
        return _over_fields(circuit, spec, by_position)
    if not circuit.signature.is_bits:
        circuit = _circuit_of(typed_programs_of(circuit, circuit), circuit.inputs, source)
    functions = _functions(circuit)
    renaming: dict[str, str] = {}
    if spec.format == "dimacs":
        from cegis.formats.migrations import variable_names

        renaming = variable_names(spec)
    if by_position:
        ours, theirs = [(len(side.inputs), len(side.outputs)) for side in (circuit, spec)]
        if ours[0] != theirs[0] or ours[1] > theirs[1]:
            cause = "cannot match by position: {} inputs and {} outputs, against {} and {}"
            raise InputError(cause.format(*ours, *theirs) + " in the spec", source)
        renaming = dict(zip(circuit.inputs, spec.inputs, strict=True))
        functions = dict(zip(spec.outputs, functions.values(), strict=False))
    formulas = list(functions.values())
    if any(old != new for old, new in renaming.items()):
        formulas = substitute(formulas, {old: var(new) for old, new in renaming.items()})
    everywhere = support(*formulas)  # one walk, which usually settles all outputs
    outputs, programs = set(spec.outputs), {}
    for name, formula in zip(functions, formulas, strict=True):
        if name not in outputs:
            cause = f"the spec has no output {shown(name)}{close_match(name, spec.outputs)}"
            raise InputError(cause + _BY_POSITION, source)
        inputs = spec.parameters_of(name)
        program = _program(formula, inputs, everywhere)
        if isinstance(program, str):
            cause = f"the spec has no input {shown(program)}{close_match(program, inputs)}"
            if program in spec.inputs:
                raise InputError(f"{shown(name)} may not depend on {shown(program)}", source)
            raise InputError(cause + _BY_POSITION, source)
        programs[name] = program
    return programs


def _over_fields(circuit: Spec, spec: Spec, by_position: bool) -> dict[str, Program]:
    """A circuit's signals are the bits of the fields, or tests on them such as `age<=30`."""
    from cegis.formats import bits

    if not circuit.signature.is_bits:
        return typed_programs_of(circuit, spec)
    signature, source = spec.signature, circuit.source
    tests = {
        name: parse_program(test, signature).formula
        for name in circuit.inputs
        if name not in spec.inputs and not by_position and (test := bits.test_named(name, spec))
    }
    for field in signature:  # a bit stands for the test that a bool which may be null is true
        if field.type == NULLABLE_BOOL and field.name in circuit.inputs and not by_position:
            tests[field.name] = formula_of_test(field, Test.only(field.type, 1))
    flags = tuple(name for name in circuit.outputs if spec.field_of(name).type == NULLABLE_BOOL)
    values = tuple(name for name in circuit.outputs if bits.value_named(name, spec))
    if tests:
        functions = _functions(circuit)
        formulas = substitute(list(functions.values()), tests)
        circuit = Spec.of_functions(
            spec.inputs, dict(zip(functions, formulas, strict=True)), source=source
        )
    signals = signals_of(spec)
    signals = evolve(signals, outputs=(*signals.outputs, *values, *flags))
    programs = programs_of(circuit, signals, by_position=by_position)
    joined = bits.joined_values({name: programs[name] for name in values}, spec, source)
    for name in flags:
        code = (FALSE, programs[name].formula)
        joined[name] = FieldExpression(signature, NULLABLE_BOOL, code, f"<{source}>")
    return joined_bits(programs, spec, source) | joined


def _functions(circuit: Spec) -> Mapping[str, Formula]:
    functions = {}
    for group in circuit.groups:
        if len(group.outputs) > 1 or len({c.args for c in calls_in(group.constraint)}) > 1:
            cause = f"{shown(group.outputs[0])} is part of a relation, not a function to check"
            raise InputError(cause, circuit.source)
        functions[group.outputs[0]] = group.requires(True)
    return {name: functions[name] for name in circuit.outputs}


def _program(formula: Formula, inputs: tuple[str, ...], mentioned: set[str]) -> Program | str:
    """The program, or else a name that the formula needs and the inputs lack."""
    if formula.op == "cover" and formula.args == variables(inputs):
        return DNF(inputs, formula.data)
    if formula.op == "cover" and all(arg.op == "var" for arg in formula.args):
        names = [arg.data for arg in formula.args]
        if len(set(names)) == len(names):
            return _over(DNF(tuple(names), formula.data), inputs)
    if foreign := mentioned.difference(inputs):
        (formula,) = plain([formula])  # a cover also mentions the columns that it never uses
        if foreign := foreign & support(formula):
            return min(foreign)
    return Expression(inputs, formula)


def _over(dnf: DNF, inputs: tuple[str, ...]) -> DNF | str:
    """A cover with its columns moved. Those that it never uses need not be among the inputs."""
    size, places = len(dnf.inputs), {name: place for place, name in enumerate(reversed(inputs))}
    for index, _ in Cube(reduce(or_, (term.mask for term in dnf.terms)), 0).literals(size):
        if dnf.inputs[index] not in places:
            return dnf.inputs[index]
    terms = []
    for term in dnf.terms:
        bits = [(1 << places[dnf.inputs[index]], one) for index, one in term.literals(size)]
        terms.append(Cube(sum(bit for bit, _ in bits), sum(bit for bit, one in bits if one)))
    return DNF(inputs, tuple(terms))
