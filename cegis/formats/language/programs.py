"""Read programs: one alone, or a file of `NAME = PROGRAM` lines."""

from collections.abc import Callable, Sequence

from lark import Token, Tree

from cegis.formats.language.shapes import OtherShape, rules_in, terms_in
from cegis.formats.language.syntax import (
    Scope,
    constant_of,
    is_name,
    name_of,
    operands_of,
    statements,
    uses_fields,
)
from cegis.formats.limits import check_signals
from cegis.formats.parsing import Node, error_at, leaves
from cegis.formats.text import shown
from cegis.logic.fields import Field, Signature, bit_signature
from cegis.logic.formula import support, var
from cegis.logic.points import Cube
from cegis.logic.programs import CNF, DNF, DecisionList, Expression, Program
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Type
from cegis.runtime.errors import InputError, close_match

Reader = Callable[[Node, Signature, Field], Program]  # of one output, over the inputs that it reads


def one_program(text: str, signature: Signature | None, source: str, type: Type = BOOL) -> Program:
    """Without a signature, the inputs are the bits that the text names."""
    lines = statements(text, source, "programs", typed=not (signature is None or signature.is_bits))
    bodies = [line for line in lines if line.data != "define"]
    if not bodies:
        raise InputError("there is no program here", source)
    if len(bodies) > 1 or bodies[0].data != "bare":
        raise error_at(bodies[-1], "expected one program, without `NAME =`", source)
    defined = {name_of(line.children[0], source) for line in lines if line.data == "define"}
    if signature is None:
        names = [name for name in _mentioned(lines, text, source) if name not in defined]
        check_signals(len(names), 1, source)
        signature = bit_signature(tuple(names))
    # A definition hides an input: whoever wrote the text need not have known them all.
    visible = [name for name in signature.names if name not in defined]
    read = _reader(signature, visible, lines, text, source)
    return read(bodies[0].children[0], signature, Field("y0", type))


def _mentioned(lines: Sequence[Tree[Token]], text: str, source: str) -> list[str]:
    """The names in order of first appearance, but for those that are called."""
    called = set()
    if uses_fields(text):
        called = {id(call.children[0]) for line in lines for call in line.find_data("call")}
    tokens = (token for line in lines for token in leaves(line) if id(token) not in called)
    names = (name_of(token, source) for token in tokens if is_name(token))
    return list(dict.fromkeys(names))


def named_programs(text: str, spec: Spec, source: str) -> dict[str, Program]:
    lines = statements(text, source, "programs", typed=not spec.signature.is_bits)
    names = [*spec.inputs, *(name for names in spec.parameters.values() for name in names)]
    read = _reader(spec.signature, names, lines, text, source)
    outputs = set(spec.outputs)
    programs: dict[str, Program] = {}
    for line in lines:
        if line.data == "define":
            continue
        if line.data == "assignment":
            output = name_of(line.children[0], source)
        elif len(outputs) == 1:
            output = spec.outputs[0]
        else:
            cause = f"the spec has {len(outputs)} outputs, so write each as NAME = PROGRAM"
            raise error_at(line, cause, source)
        if output not in outputs:
            cause = f"the spec has no output {shown(output)}{close_match(output, spec.outputs)}"
            raise error_at(line, cause, source)
        if output in programs:
            raise error_at(line, f"a second program for {shown(output)}", source)
        programs[output] = read(line.children[-1], spec.signature_of(output), spec.field_of(output))
    if not programs:
        raise InputError("there is no program here", source)
    return programs


def _scope_of_bits(names: Sequence[str], text: str, source: str) -> Scope:
    if not uses_fields(text):
        return Scope({name: var(name) for name in names}, source)
    from cegis.formats.language.typed import TypedScope

    return TypedScope.over(map(Field, names), source)


def _reader(
    signature: Signature, bits: Sequence[str], lines: Sequence[Tree[Token]], text: str, source: str
) -> Reader:
    """It gives programs of cubes over these `bits`, or else programs of boxes over the fields."""
    if signature.is_bits:
        plain = _scope_of_bits(bits, text, source)
        plain.define(lines)
        return lambda body, inputs, _: _program(body, inputs.bits, plain)
    from cegis.formats.language.typed import TypedScope
    from cegis.formats.language.typed_programs import field_program

    scope = TypedScope.over(signature, source)
    scope.define(lines)
    defines = [line for line in lines if line.data == "define"]
    return lambda body, inputs, output: field_program(body, inputs, output, scope, defines)


def _program(body: Node, inputs: tuple[str, ...], scope: Scope) -> Program:
    try:
        return _Cubes(inputs, scope).program(body)
    except OtherShape:
        formula = scope.formula(body)
    if foreign := sorted(support(formula).difference(inputs)):
        cause = f"this program may not use {shown(foreign[0])}, only {shown(' '.join(inputs))}"
        raise error_at(body, cause, scope.source)
    return Expression(inputs, formula)


class _Cubes:
    """Reads a DNF, a CNF or a decision list over bits."""

    def __init__(self, inputs: tuple[str, ...], scope: Scope) -> None:
        self._inputs, self._scope = inputs, scope
        self._places = {var(name): place for place, name in enumerate(reversed(inputs))}

    def program(self, body: Node) -> Program:
        rules, default = rules_in(body)
        if rules:
            listed = [(self._cube(operands_of(test, "and"), True), _bit(v)) for test, v in rules]
            return DecisionList(self._inputs, tuple(listed), _bit(default))
        form, cubes = terms_in(body, self._cube)
        return DNF(self._inputs, cubes) if form == "dnf" else CNF(self._inputs, cubes)

    def _cube(self, parts: Sequence[Node], wanted: bool) -> Cube:
        """The points at which all the parts have the wanted value."""
        mask = value = 0
        for part in parts:
            one = wanted
            if constant_of(part) is one:
                continue
            if isinstance(part, Tree) and part.data == "not":
                part, one = part.children[0], not one
            place = self._places.get(self._scope.leaf(part)) if isinstance(part, Token) else None
            if place is None or (mask >> place & 1 and value >> place & 1 != one):
                raise OtherShape
            mask, value = mask | 1 << place, value | one << place
        return Cube(mask, value)


def _bit(node: Node) -> bool:
    value = constant_of(node)
    if value is None:
        raise OtherShape
    return value
