"""A solver's answer to a SyGuS problem: one define-fun for each function, or a failure."""

from collections.abc import Mapping

from cegis.formats.sygus.problems import SygusSpec
from cegis.formats.sygus.scope import Function
from cegis.formats.sygus.script import Script
from cegis.formats.sygus.sexpr import Form
from cegis.formats.sygus.writer import (
    function_symbols,
    grammar_terms,
    parameter_list,
    replacements,
    smt_body,
)
from cegis.formats.text import shown
from cegis.logic.formula import support
from cegis.logic.grammar import Derivation
from cegis.logic.names import smt_symbol
from cegis.logic.programs import Expression, Program
from cegis.logic.spec import Spec
from cegis.logic.terms import input_term, macros_in, smt_text, subterms, tree_count
from cegis.runtime.errors import InputError, close_match

_MAX_DERIVATION = 1_000_000  # nodes, once `let` is written out


def _is_v1(spec: Spec) -> bool:
    return isinstance(spec, SygusSpec) and spec.is_v1


def write_response(spec: Spec, programs: Mapping[str, Program]) -> str:
    lines, v1 = [], _is_v1(spec)
    is_posed = spec.format == "sygus"  # then the problem has chosen the names
    new = {} if is_posed else replacements(spec)

    def symbol(name: str) -> str:
        return smt_symbol(new.get(name, name))

    for output, renamed in function_symbols(spec).items():
        if output in programs:
            name = output if is_posed and output not in spec.inputs else renamed
            program, names = programs[output], spec.parameters_of(output)
            parameters = parameter_list(names, symbol)
            if isinstance(program, Derivation):
                body = smt_text(program.term, v1=v1, symbol=symbol)
            elif new.keys().isdisjoint(names):
                body = program.smt2
            else:
                body = smt_body(program.formula, {x: new.get(x, x) for x in names})
            lines.append(f"(define-fun {smt_symbol(name)} {parameters} Bool {body})\n")
    return "".join(lines if v1 else ["(\n", *lines, ")\n"])


def write_failure(spec: Spec, infeasible: bool) -> str:
    """Version 1 has no word for a proof that there is no answer."""
    return "(fail)\n" if _is_v1(spec) else "infeasible\n" if infeasible else "fail\n"


class _Response(Script):
    def __init__(self, text: str, source: str, spec: Spec) -> None:
        super().__init__(text, source)
        self.programs: dict[str, Program] = {}
        self._spec = spec
        # A reserved name is also known by its replacement, which a solver will have been given.
        self._outputs = {output: output for output in spec.outputs}
        self._outputs |= {name: output for output, name in function_symbols(spec).items()}
        self._inherited = {macro.name: macro for macro in macros_in(grammar_terms(spec))}
        new = replacements(spec)
        self._inherited |= {new[old]: m for old, m in self._inherited.items() if old in new}
        for name, macro in self._inherited.items():
            self.scope.define(name, Function.of_macro(macro))
        self.commands |= {"define-fun": self._definition, "check-sat": self.check}
        if self.items[:1] == ["unsat"]:  # older solvers announce an answer so
            del self.items[0]
        match self.items:
            case ["fail" | "infeasible" | ["fail"]]:
                raise InputError("this response reports a failure, and holds no program", source)
            case [Form() as wrapper] if not wrapper.head:
                self.items = wrapper

    def _definition(self, form: Form) -> None:
        scope = self.scope
        scope.form(form, "(define-fun NAME (PARAMETERS) SORT TERM)", 5)
        name = scope.symbol(form[1])
        if self._inherited.pop(name, None):
            scope.functions.pop(name, None)
            scope.constants.pop(name, None)
        if name in self._outputs:
            self.programs[self._outputs[name]] = self._program(form, self._outputs[name])
        self.define(form)

    def _program(self, form: Form, output: str) -> Program:
        """Parameters match by position. With none, declared constants match by name."""
        scope, inputs = self.scope, self._spec.parameters_of(output)
        given = scope.pairs(form[2])
        if len(given) != len(inputs) and (given or not self.inputs):
            cause = f"{shown(output)} takes {len(inputs)} parameters, not {len(given)}"
            raise scope.error(form, cause)
        for name, sort in given.items():
            scope.require_bool(sort, f"parameter {shown(name)}")
        scope.require_bool(form[3], f"the result of {shown(output)}")
        with scope.binding(dict(zip(given, map(input_term, inputs), strict=False))):
            term = scope.term(form[4], "Bool")
        formula = self.formula(term, form)
        if foreign := support(formula).difference(inputs):
            raise scope.error(form, f"{shown(output)} may not depend on {shown(min(foreign))}")
        known = set(self._inherited.values())
        is_own = all(node.op != "macro" or node.data in known for node in subterms([term]))
        if is_own and tree_count(term) <= _MAX_DERIVATION:
            return Derivation(inputs, term)
        return Expression(inputs, formula)


def parse_response(text: str, source: str, spec: Spec) -> dict[str, Program]:
    """The definitions of the spec's outputs. Any others serve as macros."""
    response = _Response(text, source, spec)
    response.run()
    if not response.programs:
        name = spec.outputs[0]
        hint = close_match(name, [*response.scope.functions, *response.scope.constants])
        raise InputError(
            f"there is no define-fun for {shown(name)} or another output{hint}", source
        )
    return response.programs
