"""One program in each form that callers have it: text, Z3, SymPy or a Python condition."""

import ast
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

from attrs import field, frozen

from cegis import formats
from cegis.core.oracle import checked_names
from cegis.formats.conditions import syntax
from cegis.formats.functions.naming import holds_definition, split_path
from cegis.formats.program_text import parsed_inputs
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula, const, support, walk
from cegis.logic.notation import plain
from cegis.logic.programs import Expression, Program
from cegis.logic.rule_lists import FieldExpression, FieldProgram
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Type
from cegis.runtime.errors import InputError, close_match

if TYPE_CHECKING:
    from cegis.formats.functions.locating import Code
    from cegis.formats.functions.room import Room


@frozen
class Text:
    """Text that is never taken for the name of a file, and never run."""

    text: str
    language: Literal["cegis", "python"] = field(default="cegis", kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.text, str) or self.language not in ("cegis", "python"):
            raise InputError('Text takes a string, and the language "cegis" or "python"')


class _Z3Term(Protocol):
    def sexpr(self) -> Any: ...


class _SymPyTerm(Protocol):
    @property
    def free_symbols(self) -> Any: ...


ProgramLike: TypeAlias = str | Text | Program | Formula | _Z3Term | _SymPyTerm
SpecLike: TypeAlias = (
    ProgramLike | Spec | os.PathLike[str] | Mapping[str, ProgramLike | bool] | Callable[..., Any]
)
Assumptions: TypeAlias = ProgramLike | Sequence[ProgramLike]
Inputs: TypeAlias = Sequence[str] | Signature  # names, or fields as a spec declares them


def inputs_of(
    programs: Sequence[Any],
    inputs: Inputs | None,
    assumed: Sequence[Any] = (),
    *,
    are_all: bool = False,
) -> tuple[str, ...] | Signature:
    """The inputs of bare programs: as declared, or as they first appear.

    The type of a Python name can be inferred only if these `are_all` the programs to be read.
    """
    inputs = parsed_inputs(inputs)
    if inputs is None:
        inputs = next((p.signature for p in programs if isinstance(p, FieldProgram)), None)
    fields = list(inputs) if isinstance(inputs, Signature) else []
    terms = [program for program in programs if _is_z3(program)]
    facts = [fact for fact in assumed if _is_z3(fact)]
    if terms:
        from cegis.formats.z3_fields import z3_fields

        fields = z3_fields(terms, fields, facts)
    if isinstance(inputs, Signature):
        return Signature(tuple(fields))
    types = {field.name: field for field in fields}
    trees = [None if _is_z3(program) else _tree(program, declared=False) for program in programs]
    if inputs is None or any(trees):
        from cegis.formats.conditions.inference import inferred_fields

        mentions = [
            tree or ast.Tuple([ast.Name(name) for name in _names(program)])
            for program, tree in zip(programs, trees, strict=True)
        ]
        typed = [field for field in fields if field.type != BOOL]
        if inputs is not None and not are_all:
            typed += map(Field, [name for name in checked_names(inputs) if name not in types])
        found = inferred_fields(mentions, typed, bools_only=not are_all)
        types = types | {f.name: f for f in found} if typed else {f.name: f for f in found} | types
    names = checked_names(list(types) if inputs is None else inputs)
    fields = [types.get(name, Field(name)) for name in names]
    return Signature(tuple(fields)) if any(field.type != BOOL for field in fields) else names


def as_program(given: Any, names: tuple[str, ...] | None = None) -> Program:
    """A program of bits. Text may mention only `names`, if they are given."""
    if isinstance(given, Program):
        return given
    if names is not None and (text := text_of(given)) is not None:
        try:
            return formats.parse_program(text, names)
        except InputError:
            if _tree(given, declared=False) is None:
                raise
    if (tree := _tree(given, declared=False)) is not None:
        from cegis.formats.conditions.inference import inferred_fields

        fields = inferred_fields([tree], bools_only=True) if names is None else map(Field, names)
        program = _of_tree(tree, Signature(tuple(fields)), BOOL)
        return Expression(program.inputs, program.formula)
    if (text := text_of(given)) is not None:
        return formats.parse_program(text)
    if isinstance(given, bool):
        given = const(given)
    if isinstance(given, Formula):
        return Expression(tuple(n.data for n in walk([given]) if n.op == "var"), given)
    if _is_z3(given):
        from cegis.formats.z3_terms import from_z3

        return from_z3(given)
    raise InputError(
        f"expected a program, text, a formula, or a Z3 or SymPy expression, not {given!r}"
    )


def as_field_program(given: Any, signature: Signature, type: Type | None = BOOL) -> FieldProgram:
    """A program over these fields. Where its form does not tell, its value is of this type.

    With no type, a Python expression has that of its constants, and other text is a condition.
    """
    if (text := text_of(given)) is not None:
        try:
            given = formats.parse_program(text, signature, type=type or BOOL)
        except InputError:
            if _tree(given, declared=True) is None:
                raise
    if (tree := _tree(given, declared=True)) is not None:
        return _of_tree(tree, signature, type)
    if _is_z3(given):
        from cegis.formats.z3_terms import from_z3

        given = from_z3(given, signature)
    if isinstance(given, FieldProgram):
        if given.signature == signature:
            return given
        return as_field_program(str(given), signature, given.type)  # it may name only some of them
    program = as_program(given)
    return FieldExpression(
        signature, BOOL, (over(program, signature.bits, "the spec"),), str(program)
    )


def over(program: Program, names: tuple[str, ...], output: str) -> Formula:
    """The program's formula, once it is clear that it depends on nothing but `names`."""
    if program.inputs == names or set(program.inputs) <= set(names):
        return program.formula
    # A program may be declared over inputs that it does not mention.
    (printed,) = plain([program.formula])
    for stranger in sorted(support(printed).difference(names)):
        raise InputError(f"{stranger!r} is not an input of {output}{close_match(stranger, names)}")
    return printed


def text_of(given: Any) -> str | None:
    """If it is text that may be in the spec language."""
    if isinstance(given, Text):
        return given.text if given.language == "cegis" else None
    return given if isinstance(given, str) else None


def parsed_if_bits(given: Any) -> Any:
    is_bits = text_of(given) is not None and _tree(given, declared=False) is None
    return as_program(given) if is_bits else given


def pinned(given: Any) -> Any:
    """Plain text that is Python while no types are declared, marked to stay so once they are."""
    is_python = isinstance(given, str) and _tree(given, declared=False) is not None
    return Text(given, language="python") if is_python else given


def _tree(given: Any, *, declared: bool) -> ast.expr | None:
    """If it is a Python condition. A plain string is one only if it is nothing else."""
    if isinstance(given, Text):
        return syntax.parse_condition(given.text) if given.language == "python" else None
    if isinstance(given, str):
        with suppress(InputError):
            return syntax.guessed_condition(given, declared=declared)
    if "sympy" in sys.modules and isinstance(given, sys.modules["sympy"].Basic):
        from cegis.formats.conditions.sympy_terms import from_sympy

        return from_sympy(given)
    return None


def _of_tree(tree: ast.expr, signature: Signature, type: Type | None) -> FieldExpression:
    from cegis.formats.conditions.values import Values

    type, bits = Values(signature).code_bits(tree, type)
    return FieldExpression(signature, type, bits, "<condition>")


def is_function(given: Any) -> bool:
    """Whether it is a Python function: as an object, a path, the text of a `def`, or a spec."""
    if isinstance(given, Spec):
        return given.function is not None
    if isinstance(given, str | Text):
        text = given if isinstance(given, str) else given.text
        return holds_definition(text) or (given is text and bool(split_path(text)))
    return inspect.isroutine(given) or hasattr(given, "__wrapped__") or bool(split_path(given))


def as_code(given: Any, name: str = "") -> "Code | None":
    """If it `is_function`. Of the several functions of a text, the one with this name is taken."""
    if not is_function(given):
        return None
    from cegis.formats.functions.locating import code_at, code_in, code_of

    if isinstance(given, Spec):
        code: Code = given.function.code
        return code
    if isinstance(given, Text) or (isinstance(given, str) and holds_definition(given)):
        return code_in(given.text if isinstance(given, Text) else given, preferred=name)
    return code_at(given) if split_path(given) else code_of(given)


def room_for(*programs: Any) -> "Room":
    """For the constants of those that are text."""
    from cegis.formats.functions.room import Room

    texts = (getattr(program, "text", program) for program in programs)
    return Room.for_text("\n".join(text for text in texts if isinstance(text, str)))


def program_text(text: str) -> Any:
    """From the command line: never a file's name, and the spec language where Python differs."""
    return Text(text) if syntax.precedence_clash(text) else f"{text}\n"


def as_truth(given: Any) -> Any:
    """An assumption holds where its value is true, whatever that value is."""
    if isinstance(given, Text) and given.language == "python":
        return Text(f"bool({given.text.strip()}\n)", language="python")
    return given


def python_tree(given: Any, *, declared: bool) -> ast.expr | None:
    """If it is Python, or text that Python would read as the spec language does."""
    tree = _tree(given, declared=declared)
    if tree is None and isinstance(given, str) and re.fullmatch(r"[\w\s()+-]*", given):
        with suppress(InputError):
            return syntax.parse_condition(given)
    return tree


def _names(given: Any) -> Sequence[str]:
    if _is_z3(given):
        from cegis.formats.z3_fields import variables_of

        return [variable.decl().name() for variable in variables_of([given])]
    return as_program(given).inputs


def _is_z3(given: Any) -> bool:
    return "z3" in sys.modules and isinstance(given, sys.modules["z3"].ExprRef)
