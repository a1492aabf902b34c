"""Match the inputs and outputs of a candidate, which has its own, with those of the spec.

Two specs over fields match field by field. Anything else matches as a `Circuit`, bit by bit.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from cegis.formats.program_text import parse_program
from cegis.formats.silence import ADD_A_RULE, refuse_silence
from cegis.formats.text import shown
from cegis.logic.boxes import Test, formula_of_test
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    any_of,
    at_most,
    calls_in,
    substitute,
    support,
    var,
    variables,
)
from cegis.logic.notation import plain
from cegis.logic.points import Cube
from cegis.logic.programs import DNF, Expression, Program
from cegis.logic.rule_lists import FieldExpression, program_of
from cegis.logic.spec import Spec
from cegis.logic.types import NULLABLE_BOOL, Enum, Type
from cegis.runtime.errors import InputError, close_match

if TYPE_CHECKING:
    from cegis.formats.tables.rule_table import RuleTable

_BY_POSITION = "; signals match by name unless --by-position is given"
_ZERO_WHERE_FREE = ("pla", "blif")  # such a file stands for the circuit of its 1s


@frozen
class Circuit:
    """A candidate as a formula for each bit that it gives."""

    inputs: Sequence[str]
    functions: Mapping[str, Formula]
    silent: Mapping[str, Formula]  # for each function, where the candidate gives it no value
    source: str
    remedy: str  # for that

    @classmethod
    def of_spec(cls, given: Spec) -> "Circuit":
        functions: dict[str, Formula] = {}
        silent: dict[str, Formula] = {}
        for name, group in _by_output(given).items():
            if given.signature.is_bits:
                bits = {name: group.requires(True)}
            else:
                program = _field_program(group, given.signature, given.field_of(name).type, {})
                bits = program.functions(name)
            functions |= bits
            silent |= dict.fromkeys(bits, _silence(group))
        return cls(given.inputs, functions, silent, given.source, _remedy(given))

    @classmethod
    def of_table(cls, table: "RuleTable") -> "Circuit":
        functions: dict[str, Formula] = {}
        silent: dict[str, Formula] = {}
        for index, (name, program) in enumerate(table.programs.items()):
            bits = program.functions(name)
            functions |= bits
            silent |= dict.fromkeys(bits, ~table.care(index).formula)
        return cls(table.signature.bits, functions, silent, table.source, ADD_A_RULE)

    def with_inputs(self, values: Mapping[str, Formula]) -> "Circuit":
        """With these formulas in place of some inputs."""
        if not values:
            return self

        def replaced(formulas: Mapping[str, Formula]) -> dict[str, Formula]:
            return dict(zip(formulas, substitute(list(formulas.values()), values), strict=True))

        return evolve(self, functions=replaced(self.functions), silent=replaced(self.silent))


def _by_output(given: Spec) -> dict[str, Spec]:
    """What a candidate says of each output, in their order."""
    groups = {}
    for group in given.groups:
        if given.signature.is_bits:  # the rule of a network is called on its regulators
            arguments = {node.args for node in calls_in(group.constraint)}
            is_function = len(group.outputs) == 1 and len(arguments) <= 1
        else:
            is_function = group.is_function
        if not is_function:
            cause = f"{shown(group.outputs[0])} is part of a relation, not a function to check"
            raise InputError(cause, given.source)
        groups[group.outputs[0]] = group
    return {name: groups[name] for name in given.outputs}


def _silence(group: Spec) -> Formula:
    """Where the candidate for one output allows several values, or none."""
    if group.format in _ZERO_WHERE_FREE:
        return FALSE
    if group.outputs[0] in group.stated:
        return ~group.assume
    allowed = list(group.allowed.values())
    if len(allowed) == 2:  # for the output of a circuit, this folds to a constant
        return ~(group.assume & (allowed[0] ^ allowed[1]))
    return ~(group.assume & any_of(allowed) & at_most(1, allowed))


def _remedy(given: Spec) -> str:
    if given.table is not None:
        return "add a row for that"
    return "make it `require` exactly one value there, and `assume` nothing against that input"


def match_fields(given: Spec, spec: Spec) -> dict[str, Program]:
    """The outputs of one spec over fields, as programs for another."""
    theirs = spec.signature
    reordered: dict[str, Formula] = {}
    for field in given.signature:
        twin = next((other for other in theirs if _is_same(field, other)), None)
        if twin is None:
            raise InputError(f"the spec has no input `{field}`; it has `{theirs}`", given.source)
        if twin != field:
            reordered |= _bits_in_terms_of(field, twin)
    for output in map(given.field_of, given.outputs):
        if output.name not in spec.outputs or not _is_same(output, spec.field_of(output.name)):
            known = " ".join(str(spec.field_of(other)) for other in spec.outputs)
            raise InputError(f"the spec has no output `{output}`; it has `{known}`", given.source)
    programs: dict[str, Program] = {}
    for name, group in _by_output(given).items():
        (silent,) = substitute([_silence(group)], reordered)
        refuse_silence(spec, name, silent, given.source, _remedy(given))
        programs[name] = _field_program(group, theirs, spec.field_of(name).type, reordered)
    return programs


def _field_program(
    group: Spec, signature: Signature, type: Type, reordered: Mapping[str, Formula]
) -> Program:
    """What the candidate for one output requires, over these fields and with these codes."""
    output = group.field_of(group.outputs[0])
    if output.name in group.stated and (group.signature, output.type) == (signature, type):
        return group.stated[output.name]
    codes = [_recoded(code, output.type, type) for code in group.allowed]
    cases = substitute([group.requires(code) for code in group.allowed], reordered)
    return program_of(signature, type, dict(zip(codes, cases, strict=True)), group.source)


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


def match_signals(circuit: Circuit, spec: Spec, by_position: bool) -> dict[str, Program]:
    """A circuit's outputs as programs for the spec."""
    if not spec.signature.is_bits:
        return _over_fields(circuit, spec, by_position)
    circuit = _renamed(circuit, spec, by_position)
    programs = _programs(circuit.functions, spec, circuit.source)
    _refuse_silence(circuit, spec, spec, {})
    return programs


def _over_fields(circuit: Circuit, spec: Spec, by_position: bool) -> dict[str, Program]:
    """A circuit's signals are the bits of the fields, or tests on them such as `age<=30`."""
    from cegis.formats import bits

    source = circuit.source
    if not by_position:
        circuit = circuit.with_inputs(_tests_named(circuit.inputs, spec))
    owners = {bit: name for name in spec.outputs for bit in spec.field_of(name).bits}
    named = () if by_position else circuit.functions
    flags = [name for name in named if spec.field_of(name).type == NULLABLE_BOOL]
    values = {name: of[0] for name in named if (of := bits.value_named(name, spec))}
    signals = Spec(spec.inputs, (*owners, *values, *flags), TRUE, source=spec.source)
    circuit = _renamed(circuit, signals, by_position)
    programs = _programs(circuit.functions, signals, source)
    _refuse_silence(circuit, signals, spec, owners | values)
    joined = bits.joined_values({name: programs[name] for name in values}, spec, source)
    for name in flags:
        code = (FALSE, programs[name].formula)
        joined[name] = FieldExpression(spec.signature, NULLABLE_BOOL, code, f"<{source}>")
    return _joined_bits(programs, spec, source) | joined


def _tests_named(names: Sequence[str], spec: Spec) -> dict[str, Formula]:
    """The test on a field that each name stands for, if any."""
    from cegis.formats import bits

    tests = {
        name: parse_program(test, spec.signature).formula
        for name in names
        if name not in spec.inputs and (test := bits.test_named(name, spec))
    }
    for field in spec.signature:  # a bit stands for the test that a bool which may be null is true
        if field.type == NULLABLE_BOOL and field.name in names:
            tests[field.name] = formula_of_test(field, Test.only(field.type, 1))
    return tests


def _joined_bits(bits: Mapping[str, Program], spec: Spec, source: str) -> dict[str, Program]:
    """A program for each output of which the circuit has bits."""
    programs: dict[str, Program] = {}
    for output in map(spec.field_of, spec.outputs):
        lacking = [bit for bit in output.bits if bit not in bits]
        if not lacking:
            code = tuple(bits[bit].formula for bit in output.bits)
            programs[output.name] = FieldExpression(
                spec.signature, output.type, code, f"<{source}>"
            )
        elif len(lacking) < len(output.bits):
            raise InputError(f"it has no output {lacking[0]!r}", source)
    return programs


def _renamed(circuit: Circuit, signals: Spec, by_position: bool) -> Circuit:
    """With the names that the spec has for its signals."""
    renaming: dict[str, str] = {}
    if by_position:
        ours = len(circuit.inputs), len(circuit.functions)
        theirs = len(signals.inputs), len(signals.outputs)
        if ours[0] != theirs[0] or ours[1] > theirs[1]:
            cause = "cannot match by position: {} inputs and {} outputs, against {} and {}"
            raise InputError(cause.format(*ours, *theirs) + " in the spec", circuit.source)
        renaming = dict(zip(circuit.inputs, signals.inputs, strict=True))
        functions = dict(zip(signals.outputs, circuit.functions.values(), strict=False))
        silent = dict(zip(signals.outputs, circuit.silent.values(), strict=False))
        circuit = evolve(circuit, functions=functions, silent=silent)
    elif signals.format == "dimacs":
        from cegis.formats.migrations import variable_names

        renaming = variable_names(signals)
    return circuit.with_inputs({old: var(new) for old, new in renaming.items() if old != new})


def _refuse_silence(circuit: Circuit, signals: Spec, spec: Spec, owners: Mapping[str, str]) -> None:
    """`owners` gives the spec's output for each signal that is only a part of one."""
    silent = {name: where for name, where in circuit.silent.items() if where is not FALSE}
    for name, where in _programs(silent, signals, circuit.source).items():
        refuse_silence(spec, owners.get(name, name), where.formula, circuit.source, circuit.remedy)


def _programs(functions: Mapping[str, Formula], signals: Spec, source: str) -> dict[str, Program]:
    """Each function as a program over the inputs that the output of its name may read."""
    everywhere = support(*functions.values())  # one walk, which usually settles all outputs
    outputs, programs = set(signals.outputs), {}
    for name, formula in functions.items():
        if name not in outputs:
            cause = f"the spec has no output {shown(name)}{close_match(name, signals.outputs)}"
            raise InputError(cause + _BY_POSITION, source)
        inputs = signals.parameters_of(name)
        program = _program(formula, inputs, everywhere)
        if isinstance(program, str):
            if program in signals.inputs:
                raise InputError(f"{shown(name)} may not depend on {shown(program)}", source)
            cause = f"the spec has no input {shown(program)}{close_match(program, inputs)}"
            raise InputError(cause + _BY_POSITION, source)
        programs[name] = program
    return programs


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
