"""SMT-LIB definitions over Bool, Int, Real, String and bit-vectors; and SyGuS problems."""

from collections.abc import Callable

from attrs import evolve

from cegis.formats.naming import renaming_comments
from cegis.formats.sygus.writer import function_symbols, smt_body, write_problem
from cegis.formats.writers import keywords
from cegis.formats.writers.common import Programs, banner, function_names, lines_text, spellings
from cegis.formats.writers.dialect import fields_in, signatures_of
from cegis.logic.fields import Field, Signature
from cegis.logic.names import SMT_RESERVED, smt_symbol
from cegis.logic.programs import NormalForm, Program
from cegis.logic.rule_lists import RuleList
from cegis.logic.smt_notation import smt_null, smt_sort
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Nullable, Type

_QUOTABLE = rf"(?!(?:{SMT_RESERVED})$)[^|\\\x00-\x1f]+"


def write(spec: Spec, programs: Programs, name: str | None = None) -> str:
    signatures = signatures_of(spec, programs)
    names = [field.name for field in fields_in(signatures)]
    functions = function_names(programs, name, keywords.SMT_LIB)
    inputs = spellings(names, reserved=keywords.SMT_LIB)
    if all(signature.is_bits for signature in signatures.values()):
        # Such a file can be verified against its spec, so it keeps all the names that it can.
        inputs = spellings(names, _QUOTABLE)
        if name is None:
            functions = {o: s for o, s in function_symbols(spec).items() if o in programs}
    renamed = [(old, new) for old, new in functions.items() if new.isidentifier()]
    lines = [banner(";"), *renaming_comments([*inputs.items(), *renamed], ";")]
    for output, program in programs.items():
        signature = signatures[output]
        parameters = " ".join(_parameter(inputs[field.name], field) for field in signature)
        for symbol, part in _parts(functions[output], program).items():
            head = f"{symbol} ({parameters}) {smt_sort(part.type)}"
            lines.append(f"(define-fun {head} {_body(part, inputs)})")
    return lines_text(lines)


def _parts(name: str, program: Program) -> dict[str, Program]:
    """A number that may be null is two functions: its value, and whether it is null."""
    if not (isinstance(program, RuleList) and isinstance(program.type, Nullable)):
        return {smt_symbol(name): program}
    null = program.type.null
    value = _recoded(program, program.type.base, lambda code: 0 if code == null else code)
    is_null = _recoded(program, BOOL, lambda code: int(code == null))
    return {smt_symbol(name): value, smt_null(name): is_null}


def _recoded(program: RuleList, type: Type, recode: Callable[[int], int]) -> RuleList:
    rules = tuple((box, recode(code)) for box, code in program.rules)
    return evolve(program, type=type, rules=rules, default=recode(program.default))


def _parameter(name: str, field: Field) -> str:
    own = f"({smt_symbol(name)} {smt_sort(field.type)})"
    return f"{own} ({smt_null(name)} Bool)" if isinstance(field.type, Nullable) else own


def _body(program: Program, names: dict[str, str]) -> str:
    if isinstance(program, RuleList):
        renamed = tuple(evolve(field, name=names[field.name]) for field in program.signature)
        return evolve(program, signature=Signature(renamed)).smt2
    if isinstance(program, NormalForm) and all(old == new for old, new in names.items()):
        return program.smt2
    return smt_body(program.formula, names)


def write_sygus(spec: Spec, programs: Programs) -> str:
    """The problem itself, for another solver."""
    return lines_text([banner(";")]) + write_problem(spec)
