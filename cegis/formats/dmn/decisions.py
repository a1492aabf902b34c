"""Evaluate all the decisions of a model, each on the results of those that it requires."""

from collections.abc import Collection, Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple
from xml.etree.ElementTree import Element

from cegis.formats.dmn.cases import Cases, Conditions, chosen, only
from cegis.formats.dmn.expressions import Function, Scope, context, member
from cegis.formats.dmn.hits import Ranks, result_of
from cegis.formats.dmn.model import Decision, Model, logic_in, name_of
from cegis.formats.dmn.tables import Table, bare_rules
from cegis.formats.feel.terms import NULL, Constant, Name, is_op
from cegis.formats.limits import MAX_CALL_DEPTH, MAX_CALLS
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.text import shown
from cegis.logic.formula import Formula, all_of
from cegis.runtime.errors import InputError


class Use(NamedTuple):
    """One evaluation of a table."""

    values: Sequence[Cases]  # of its inputs
    allowed: Formula  # where its lists of values allow them
    matches: Sequence[Formula]  # of its rules


class Evaluation:
    """A decision that cannot be read is left out, and is an input to those that require it."""

    def __init__(self, model: Model, hit: str | None, side: int = 0) -> None:
        self.model, self._hit, self._side = model, hit, side
        self._names = {element: name for name, (_, element) in model.tables.items()}
        self._tables: dict[str, tuple[Table, RuleTable]] = {}

    def table(self, name: str) -> tuple[Table, RuleTable]:
        """As it is written, and as rules over its own inputs."""
        if name not in self._tables:
            table = Table(self.model, name, self._hit)
            self._tables[name] = table, bare_rules(table.draft)
        return self._tables[name]

    def run(self, alone: str | None, left_out: Collection[str], ranks: dict[str, Ranks]) -> None:
        """Evaluate every decision but those `left_out`, or only one, on inputs of its own."""
        self.conditions, self._ranks = Conditions(f"\0{self._side}:"), ranks
        self.alone = alone
        self.results: dict[str, Cases] = {}
        self.unread: dict[str, InputError] = {}
        self.uses: dict[str, list[Use]] = {}
        self._depth = self._calls = 0
        for name in self._in_order() if alone is None else [alone]:
            if name in left_out:
                continue
            decision = self.model.decisions.get(name) or self.model.tables[name][0]
            self.conditions.line = self.model.document.line(decision.element)
            try:
                is_table = alone in self.model.tables
                logic = self.model.tables[name][1] if is_table else decision.logic
                self.results[name] = self._value(logic, self._scope(decision, alone is None))
            except InputError as error:
                line = error.line or self.conditions.line
                self.unread[name] = InputError(error.cause, self.model.source, line, error.column)

    def _in_order(self) -> list[str]:
        """A function counts as a decision on its parameters if nothing calls it."""
        model = self.model
        graph = {
            name: [d.name for d in model.required(own)] for name, own in model.decisions.items()
        }
        called = {other for name, others in graph.items() for other in others if other != name}
        wanted = {n for n, d in model.decisions.items() if not d.is_function or n not in called}
        graph = {n: [o for o in graph[n] if o in wanted and o != n] for n in graph if n in wanted}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            circle = ", ".join(map(shown, error.args[1][1:]))
            raise InputError(f"decisions require each other: {circle}", model.source) from None

    def _scope(self, decision: Decision, is_fed: bool) -> Scope:
        """Engines name a required decision by its name, by its id, or by its outputs' names."""
        values: dict[str, Cases] = {}
        functions: dict[str, Function] = {}
        required = list(self.model.required(decision))
        for other in required:
            if other.is_function:
                functions[other.name] = partial(self._call, other)
            elif is_fed:
                result = self.results.get(other.name) or only(Name(other.name))
                values |= self._aliases(other, result)
        for other in required:
            if not other.is_function and other.name in self.results:
                values[other.name] = self.results[other.name]
        if decision.is_function:
            functions[decision.name] = partial(self._call, decision)
        return Scope(self.conditions, values, functions)

    def _aliases(self, decision: Decision, result: Cases) -> dict[str, Cases]:
        outputs = [name_of(head) for head in decision.element.findall("decisionTable/output")]
        aliases = {name: member(result, name) if len(outputs) > 1 else result for name in outputs}
        for name in (decision.element.get("id", ""), name_of(decision.element.find("variable"))):
            aliases[name] = result
        return {name: cases for name, cases in aliases.items() if name not in self.model.inputs}

    def _call(self, function: Decision, args: Sequence[Cases]) -> Cases:
        if len(args) != len(function.parameters):
            raise InputError(f"{shown(function.name)} takes {len(function.parameters)} arguments")
        if function.body.get("kind", "FEEL").upper() != "FEEL":
            raise InputError(f"{shown(function.name)} is not written in FEEL")
        self._calls += 1
        if self._depth >= MAX_CALL_DEPTH or self._calls > MAX_CALLS:
            limit = f"{MAX_CALL_DEPTH} deep, or more than {MAX_CALLS:,} times"
            raise InputError(f"functions are called more than {limit}")
        bound = dict(zip(function.parameters, args, strict=True))
        self._depth += 1
        try:
            return self._value(function.logic, self._scope(function, False).having(bound))
        except RecursionError:
            raise InputError("its calls and expressions are nested too deeply") from None
        finally:
            self._depth -= 1

    def _value(self, logic: Element | None, scope: Scope) -> Cases:
        if logic is None:
            raise InputError("it has no logic")
        if logic.tag == "decisionTable":
            return self._table_result(self._names[logic], scope)
        if logic.tag == "context":
            return self._context(logic, scope)
        if logic.tag == "invocation":
            return self._invocation(logic, scope)
        if logic.tag != "literalExpression":
            raise InputError(f"a boxed expression of the kind {shown(logic.tag)} is not read")
        if not (text := self.model.feel_in(logic)):
            raise InputError("its expression is empty")
        return scope.value(self.model.parser.expression(text))

    def _context(self, logic: Element, scope: Scope) -> Cases:
        members: dict[str, Cases] = {}
        for entry in logic.findall("contextEntry"):
            value = self._value(logic_in(entry), scope.having(members))
            if not (name := name_of(entry.find("variable"))):
                return value
            members[name] = value
        return context(members)

    def _invocation(self, logic: Element, scope: Scope) -> Cases:
        name = " ".join(self.model.feel_in(logic.find("literalExpression")).split())
        if name not in scope.functions:
            raise InputError(f"it invokes {shown(name)}, which is no function that it requires")
        given = {name_of(b.find("parameter")): logic_in(b) for b in logic.findall("binding")}
        bindings = (given.get(parameter) for parameter in self.model.decisions[name].parameters)
        return scope.functions[name](
            [only(NULL) if bound is None else self._value(bound, scope) for bound in bindings]
        )

    def _table_result(self, name: str, scope: Scope) -> Cases:
        """A table gives null for an input that its lists of values do not allow."""
        table, rules = self.table(name)
        values = [scope.value(column.term) for column in table.inputs]
        passing, allowed = [], []
        for column, cases in zip(table.inputs, values, strict=True):
            for term in cases:
                if not (isinstance(term, Constant) or is_op(term, "list", "context")):
                    self.conditions.subject(term).declared.update(filter(None, [column.declared]))
            checks = column.checks.items()
            passing.append({cell: self.conditions.passing(cases, check) for cell, check in checks})
            allowed.append(self.conditions.passing(cases, column.domain))
        matches = [
            all_of(own[c.cells[index]] for c, own in zip(table.inputs, passing, strict=True))
            for index in range(len(table.rules))
        ]
        result = result_of(table, rules, matches, scope.value, self._ranks.setdefault(name, {}))
        inside = all_of(allowed)
        self.uses.setdefault(name, []).append(Use(values, inside, matches))
        return chosen([(inside, result), (~inside, only(NULL))])
