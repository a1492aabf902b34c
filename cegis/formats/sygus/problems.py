"""SyGuS-IF 1 and 2 problems as specs."""

from attrs import field, frozen

from cegis.formats.limits import check_signals
from cegis.formats.naming import Namer
from cegis.formats.sygus.grammars import read_grammar
from cegis.formats.sygus.scope import Function
from cegis.formats.sygus.script import Script
from cegis.formats.sygus.sexpr import Form
from cegis.formats.text import shown
from cegis.logic.formula import Formula, all_of, implies
from cegis.logic.grammar import Grammar
from cegis.logic.spec import Spec
from cegis.logic.terms import Term, operation
from cegis.runtime.errors import InputError


@frozen(eq=False, repr=False)
class SygusSpec(Spec):
    """Remembers the file's version, since a response must be in the same one."""

    is_v1: bool = field(default=False, kw_only=True)


class _Problem(Script):
    def __init__(self, text: str, source: str) -> None:
        super().__init__(text, source)
        self.parameters: dict[str, tuple[str, ...]] = {}
        self.grammars: dict[str, Grammar] = {}
        self.constraints: list[Formula] = []
        self.assumptions: list[Formula] = []
        self._bound: dict[str, Term] = {}  # inputs that one command quantifies for itself
        self.commands |= {
            "declare-var": self.declare,
            "declare-primed-var": self._declare_primed,
            "set-options": self._set_options,
            "synth-fun": self._synth,
            "synth-inv": self._synth,
            "constraint": lambda form: self.constraints.append(self.stated(form)),
            "assume": lambda form: self.assumptions.append(self.stated(form)),
            "inv-constraint": self._invariant,
            "chc-constraint": self._horn_clause,
            "check-synth": self.check,
        }

    def _set_options(self, form: Form) -> None:
        self.scope.is_v1 = True

    def _declare_primed(self, form: Form) -> None:
        self.scope.is_v1 = True
        self.declare(form)
        plain = self.scope.symbol(form[1])
        primed = self.scope.constants[plain + "!"] = self.add_input(plain + "!", form)
        self._bound |= {plain: self.scope.constants[plain], plain + "!": primed}

    def _synth(self, form: Form) -> None:
        self.require_unchecked(form)
        scope, has_sort = self.scope, form.head == "synth-fun"
        shape = f"({form.head} NAME (PARAMETERS) {'Bool ' if has_sort else ''}GRAMMAR)"
        scope.form(form, shape, *range(3 + has_sort, 6 + has_sort))
        name, parameters = scope.new_name(form[1]), scope.pairs(form[2])
        for parameter, sort in parameters.items():
            scope.require_bool(sort, f"parameter {shown(parameter)} of {shown(name)}")
        if has_sort:
            scope.require_bool(form[3], f"the result of {shown(name)}")
        self.parameters[name] = tuple(parameters)
        if grammar := form[3 + has_sort :]:
            self.grammars[name] = read_grammar(scope, grammar, tuple(parameters))
        sorts = tuple(map(scope.sort, parameters.values()))
        scope.define(name, Function("call", name, sorts, "Bool"))

    def _quantified(self, name: str, place: Form) -> Term:
        if name not in self._bound:
            self._bound[name] = self.add_input(name, place)
        return self._bound[name]

    def _invariant(self, form: Form) -> None:
        self.require_unchecked(form)
        scope = self.scope
        _, inv, pre, step, post = scope.form(form, "(inv-constraint INV PRE TRANS POST)", 5)
        if (name := scope.symbol(inv)) not in self.parameters:
            raise scope.error(inv, f"{shown(name)} is not a function to synthesize")
        now = [self._quantified(p, form) for p in self.parameters[name]]
        primed = Namer(self.parameters[name])
        then = [self._quantified(primed.fresh(p + "!"), form) for p in self.parameters[name]]
        holds = scope.apply(inv, now)
        start = scope.apply(pre, now)
        move = scope.apply(step, now + then)
        safe = scope.apply(post, now)
        if {start.sort, move.sort, safe.sort} != {"Bool"}:
            raise scope.error(form, "the conditions of an invariant must have sort Bool")
        for parts in ((start, holds), (holds, move, scope.apply(inv, then)), (holds, safe)):
            self.constraints.append(self.formula(operation("=>", *parts), form))

    def _horn_clause(self, form: Form) -> None:
        self.require_unchecked(form)
        scope = self.scope
        _, variables, *parts = scope.form(form, "(chc-constraint (VARIABLES) BODY HEAD)", 4)
        sorts = scope.pairs(variables)
        for name, sort in sorts.items():
            scope.require_bool(sort, f"input {shown(name)}")
        with scope.binding({name: self._quantified(name, form) for name in sorts}):
            clause = operation("=>", *(scope.term(part, "Bool") for part in parts))
        self.constraints.append(self.formula(clause, form))


def parse_sygus(text: str, source: str) -> Spec:
    problem = _Problem(text, source)
    problem.run()
    if not problem.parameters:
        raise InputError("there is no synth-fun or synth-inv", source)
    check_signals(len(problem.inputs), len(problem.parameters), source)
    warnings = [] if problem.constraints else ["there is no constraint, so any program will do"]
    if not problem.checked:
        raise InputError("there is no (check-synth), so the file may be cut short", source)
    about_outputs = all_of(formula for formula in problem.assumptions if formula.has_call)
    return SygusSpec(
        tuple(problem.inputs),
        tuple(problem.parameters),
        implies(about_outputs, all_of(problem.constraints)),
        assume=all_of(formula for formula in problem.assumptions if not formula.has_call),
        parameters=problem.parameters,
        grammars=problem.grammars,
        defaults={"program_class": "expr"},
        source=source,
        format="sygus",
        warnings=tuple(warnings),
        is_v1=problem.scope.is_v1,
    )
