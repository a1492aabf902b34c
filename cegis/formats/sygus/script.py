"""The commands that SMT-LIB and SyGuS share, and Boolean SMT-LIB scripts as specs."""

from collections.abc import Callable

from cegis.formats.limits import MAX_INPUTS, check_limit
from cegis.formats.naming import Namer
from cegis.formats.sygus.scope import Function, Scope
from cegis.formats.sygus.sexpr import Form, Item, read_items
from cegis.formats.text import shown
from cegis.logic.formula import Formula, all_of
from cegis.logic.spec import Spec
from cegis.logic.term_formulas import Evaluator
from cegis.logic.terms import Macro, Term, input_term
from cegis.runtime.errors import InputError, close_match

MAX_EXPANSION = 200_000  # gates, beyond one for each character of the file
_WITHOUT_EFFECT = {"set-logic", "set-info", "set-option", "set-feature", "echo"}
_OUT_OF_SCOPE = {"push", "pop", "reset", "reset-assertions", "check-sat-assuming"} | {
    *("declare-sort", "declare-datatype", "declare-datatypes", "define-fun-rec", "define-funs-rec"),
    *("declare-weight", "optimize-synth", "check-synth-next", "declare-oracle-fun"),
    *("minimize", "maximize", "assert-soft"),
}


class Script:
    """Runs commands. Each kind of file adds its own to `commands`."""

    def __init__(self, text: str, source: str) -> None:
        self.scope, self.items = Scope(source), read_items(text, source)
        self.inputs: list[str] = []
        self.checked = False
        self._namer = Namer()
        self._evaluator = Evaluator(MAX_EXPANSION + len(text))
        self.commands: dict[str, Callable[[Form], None]] = {
            "declare-const": self.declare,
            "declare-fun": self.declare,
            "define-const": self.define,
            "define-fun": self.define,
            "define-sort": self._define_sort,
        }

    def run(self) -> None:
        for item in self.items:
            form = self.scope.form(item, "a command in brackets; a comment starts with ;")
            if form.head == "exit":
                return
            if form.head in self.commands:
                self.commands[form.head](form)
            elif not form.head:
                cause = (
                    "expected a command; if this is a solver's response, give it to cegis verify"
                )
                raise self.scope.error(form, cause)
            elif form.head in _OUT_OF_SCOPE:
                raise self.scope.error(form, f"{form.head} is not supported")
            elif form.head not in _WITHOUT_EFFECT and not form.head.startswith("get-"):
                hint = close_match(form.head, [*self.commands, *sorted(_WITHOUT_EFFECT)])
                raise self.scope.error(form, f"unknown command {shown(form.head)}{hint}")

    def check(self, form: Form) -> None:
        self.checked = True

    def require_unchecked(self, form: Form) -> None:
        if self.checked:
            cause = f"{form.head} after a check: a file must hold a single problem"
            raise self.scope.error(form, cause)

    def formula(self, term: Term, place: Item) -> Formula:
        try:
            formula: Formula = self._evaluator(term)
        except InputError as error:
            raise self.scope.error(place, error.cause) from None
        return formula

    def stated(self, form: Form) -> Formula:
        """The formula of a command like (assert TERM)."""
        self.require_unchecked(form)
        _, item = self.scope.form(form, f"({form.head} TERM)", 2)
        return self.formula(self.scope.term(item, "Bool"), form)

    def add_input(self, name: str, place: Item) -> Term:
        name = self._namer.fresh(name)  # an invariant's state may be named like a variable
        self.inputs.append(name)
        check_limit(len(self.inputs), MAX_INPUTS, "inputs", self.scope.source, place.line)
        return input_term(name)

    def declare(self, form: Form) -> None:
        is_function = form.head == "declare-fun"
        shape = f"({form.head} NAME {'() ' if is_function else ''}Bool)"
        name = self.scope.new_name(self.scope.form(form, shape, 3 + is_function)[1])
        if is_function and self.scope.form(form[2], shape):
            raise self.scope.error(
                form, f"{shown(name)}: uninterpreted functions are not supported"
            )
        self.scope.require_bool(form[-1], f"input {shown(name)}")
        self.scope.constants[name] = self.add_input(name, form)

    def define(self, form: Form) -> None:
        scope, is_function = self.scope, form.head == "define-fun"
        shape = f"({form.head} NAME {'(PARAMETERS) ' if is_function else ''}SORT TERM)"
        name = scope.new_name(scope.form(form, shape, 4 + is_function)[1])
        sorts = {n: scope.sort(s) for n, s in scope.pairs(form[2]).items()} if is_function else {}
        with scope.binding({n: Term("bound", (), n, sort) for n, sort in sorts.items()}):
            body = scope.term(form[-1], scope.sort(form[-2]))
        scope.define(name, Function.of_macro(Macro(name, tuple(sorts.items()), body)))

    def _define_sort(self, form: Form) -> None:
        self.scope.form(form, "(define-sort NAME () SORT)", 3, 4)
        name = self.scope.symbol(form[1])
        if name in self.scope.sorts:
            raise self.scope.error(form, f"the sort {shown(name)} is already defined")
        if len(form) == 4 and form[2] != []:
            raise self.scope.error(form, "sorts with parameters are not supported")
        self.scope.sorts[name] = self.scope.sort(form[-1])


def parse_smtlib(text: str, source: str) -> Spec:
    """One output, y0, which is 1 exactly on the models of the assertions."""
    script = Script(text, source)
    assertions: list[Formula] = []
    script.commands["assert"] = lambda form: assertions.append(script.stated(form))
    script.commands["check-sat"] = script.check
    script.run()
    if not assertions and not script.inputs:
        raise InputError("this script declares and asserts nothing", source)
    return Spec.of_functions(
        script.inputs,
        {Namer(script.inputs).fresh("y0"): all_of(assertions)},
        source=source,
        format="smt2",
        warnings=() if assertions else ("there is no assertion, so every input is a model",),
    )
