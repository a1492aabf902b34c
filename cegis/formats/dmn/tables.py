"""Read a decision table as the draft of a rule table."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TypeVar
from xml.etree.ElementTree import Element

from attrs import evolve

from cegis.formats.dmn.dependence import dependence
from cegis.formats.dmn.model import Declared, Model, name_of
from cegis.formats.feel.checks import ANY, AnyOf, both, check_of, is_disputed, passes
from cegis.formats.feel.operations import applied, commuted
from cegis.formats.feel.syntax import KEYWORDS, feel_name
from cegis.formats.feel.terms import NULL, ORDERED, Apply, Constant, Name, Term, is_op, text_of
from cegis.formats.tables.columns import Column, find_column
from cegis.formats.tables.feel import FeelInput, FeelOutput
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.rule_table import Draft, RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

T = TypeVar("T")
_HITS = {"UNIQUE": "unique", "ANY": "unique", "FIRST": "first", "PRIORITY": "first"}
_HITS |= dict.fromkeys(("RULE ORDER", "OUTPUT ORDER", "COLLECT"), "all")
_HITS |= {f"COLLECT {name}": "all" for name in ("SUM", "COUNT", "MIN", "MAX")}
_HYPHENATED = re.compile(rf"(?![0-9])(?:(?!(?:{KEYWORDS})\b)\w+(?:[ .'-](?=\w)|\??$))+")


class Table:
    """A decision table. Its default outputs, if it has any, are one more rule."""

    def __init__(self, model: Model, name: str, hit: str | None = None) -> None:
        """`hit` is that of `--hit`, and takes the place of the table's own policy."""
        self.model, self.name = model, name
        self.owner, self.element = model.tables[name]
        self.rules = self.element.findall("rule")
        self._refuse = partial(model.document.error, self.element)
        self.stated_policy = self._policy()
        self.policy = {None: self.stated_policy, "first": "FIRST", "unique": "ANY"}[hit]
        self._heads = self.element.findall("input"), self.element.findall("output")
        if not all(self._heads):
            raise self._refuse("a decision table needs an input and an output")
        self._entries = [(r.findall("inputEntry"), r.findall("outputEntry")) for r in self.rules]
        for rule, entries in zip(self.rules, self._entries, strict=True):
            if list(map(len, entries)) != list(map(len, self._heads)):
                raise model.document.error(rule, "this rule has not one entry for each column")
        self._defaults = [model.feel_in(h.find("defaultOutputEntry")) for h in self._heads[1]]
        self.has_defaults = any(self._defaults)
        lined = [*self.rules, self.element] if self.has_defaults else self.rules
        self._lines = list(map(model.document.line, lined))
        self.inputs = self._inputs()
        self.outputs = [self._output(place) for place in range(len(self._heads[1]))]
        names = [column.name for column in self.outputs]
        if len(set(names)) < len(names) or not all(names):
            raise self._refuse("each output needs a name of its own")
        if self.policy.startswith("COLLECT ") and len(names) > 1:
            raise self._refuse(f"the hit policy {self.policy} takes one output")

    def _policy(self) -> str:
        policy = self.element.get("hitPolicy", "UNIQUE").upper().replace("_", " ")
        if policy == "COLLECT":
            policy = f"COLLECT {self.element.get('aggregation', '').upper()}".strip()
        if policy not in _HITS:
            raise self._refuse(f"there is no hit policy {shown(policy)}")
        return policy

    def _read(
        self, name: str, cells: list[str], place: int, meaning: Callable[[str], T]
    ) -> dict[str, T]:
        column = Column(
            name=name,
            header=name,
            cells=cells,
            lines=self._lines,
            source=self.model.source,
            position=place + 1,
        )
        return column.read(column.distinct, meaning)

    def _inputs(self) -> list[FeelInput]:
        columns: dict[str, FeelInput] = {}
        for place in range(len(self._heads[0])):
            column = self._input(place)
            earlier = columns.get(column.name)
            columns[column.name] = column if earlier is None else _joined(earlier, column)
        return list(columns.values())

    def _input(self, place: int) -> FeelInput:
        model, head = self.model, self._heads[0][place]
        expression = head.find("inputExpression")
        term = self._subject(model.feel_in(expression), head)
        name = text_of(term)
        declared = model.type_named("" if expression is None else expression.get("typeRef", ""))
        if isinstance(term, Name) and self.owner.element.find("decisionTable") is self.element:
            declared = _narrowed(declared, model.type_of_input(name))
        if declared.kind == "list":
            cause = f"the input {shown(name)} is a list, and only single values are read"
            raise model.document.error(head, cause)
        declared = model.constrained(declared, head.find("inputValues"))
        cells = [model.feel_in(entries[0][place]) for entries in self._entries]
        cells += ["-"] if self.has_defaults else []
        return FeelInput(
            name=name,
            header=name,
            cells=cells,
            lines=self._lines,
            source=model.source,
            position=place + 1,
            separator=None,
            allowed=declared.text,
            term=term,
            checks=self._read(name, cells, place, partial(check_of, model.parser)),
            domain=declared.allowed,
            declared=declared.kind,
            places=(place,),
        )

    def _subject(self, text: str, head: Element) -> Term:
        """What a column tests. An expression that cannot be parsed is still one value."""
        model, label = self.model, head.get("label", "")
        text = " ".join(text.split()) if '"' not in text and "//" not in text else text
        is_renamed = label and text == feel_name(label) and len(model.decisions) == 1
        if not (text or label):
            raise model.document.error(head, "this input has no expression")
        if not text or is_renamed:
            return Name(label)
        is_unknown = model.names.isdisjoint(part.strip() for part in re.split("[-.]", text))
        if is_unknown and _HYPHENATED.fullmatch(text):
            return Name(text)
        try:
            return folded(model.parser.expression(text))
        except InputError:
            return Apply("unread", (), (text,))

    def _output(self, place: int) -> FeelOutput:
        model, head = self.model, self._heads[1][place]
        name, label, reference = name_of(head), head.get("label", ""), head.get("typeRef", "")
        if len(self._heads[1]) == 1:
            name = name or (label if feel_name(label).strip("_") == self.name.strip("_") else "")
            name = name or self.name
            variable = self.owner.element.find("variable")
            if not reference and variable is not None and self.owner.logic is self.element:
                reference = variable.get("typeRef", "")
        name = name or label
        cells = [model.feel_in(entries[1][place]) for entries in self._entries]
        cells += [self._defaults[place]] if self.has_defaults else []
        position = len(self._heads[0]) + place
        declared = model.type_named(reference)

        def outcome(cell: str) -> Term:
            return NULL if cell in ("", "-") else commuted(folded(model.parser.expression(cell)))

        return FeelOutput(
            name=name,
            header=name,
            cells=cells,
            lines=self._lines,
            source=model.source,
            position=position + 1,
            separator=None,
            allowed=model.feel_in(head.find("outputValues")) or declared.text,
            terms=self._read(name, cells, position, outcome),
            declared=declared.kind,
        )

    def result(self, index: int) -> Term:
        """Of a rule, from 0: its one output, or a context of them."""
        terms = tuple(column.terms[column.cells[index]] for column in self.outputs)
        names = tuple(column.name for column in self.outputs)
        return terms[0] if len(terms) == 1 else Apply("context", terms, names)

    @cached_property
    def order(self) -> list[int] | None:
        """The rules in the order of their outputs, where the policy goes by that."""
        indexes = range(len(self.rules))
        if self.policy in ("PRIORITY", "OUTPUT ORDER"):
            ranks = [self._ranks(column) for column in self.outputs if column.allowed]
            return sorted(indexes, key=lambda i: [rank[i] for rank in ranks]) if ranks else None
        if self.policy not in ("COLLECT MIN", "COLLECT MAX"):
            return None
        results = [result for result in map(self.result, indexes) if isinstance(result, Constant)]
        kinds = {result.kind for result in results}
        if len(results) < len(indexes) or len(kinds) != 1 or not kinds <= ORDERED:
            return None
        return sorted(indexes, key=lambda i: results[i].value, reverse=self.policy.endswith("MAX"))

    def _ranks(self, column: FeelOutput) -> list[int]:
        check = column.read([column.allowed or ""], partial(check_of, self.model.parser))
        (allowed,) = check.values()
        listed = allowed.parts if isinstance(allowed, AnyOf) else (allowed,)

        def rank(cell: str) -> int:
            value = column.terms[cell]
            for place, part in enumerate(listed):
                if isinstance(value, Constant) and passes(part, value):
                    return place
            if value == NULL:
                return len(listed)
            raise InputError("it is not among the output's values, so it has no priority")

        cells = column.cells[: len(self.rules)]
        ranks = column.read(dict.fromkeys(cells), rank)
        return [ranks[cell] for cell in cells]

    @property
    def hit(self) -> str:
        """As a rule table has it. With no priorities, only rules that agree may overlap."""
        if self.policy in ("COLLECT MIN", "COLLECT MAX") and self.order is not None:
            return "first"
        return "unique" if self.policy == "PRIORITY" and self.order is None else _HITS[self.policy]

    @cached_property
    def disputed(self) -> list[str]:
        """The entries on which engines differ when the input is null."""
        columns = [column for column in self.inputs if passes(column.domain, NULL)]
        return [cell for c in columns for cell, check in c.checks.items() if is_disputed(check)]

    @cached_property
    def draft(self) -> Draft:
        order = self.order
        if order is not None and self.has_defaults:
            order = [*order, len(self.rules)]
        notes = [
            f"null passes {shown(cell)} here, but not in every engine; list what should pass"
            for cell in self.disputed[:1]
        ]
        return Draft(
            inputs=self.inputs,
            outputs=self.outputs,
            lines=self._lines,
            source=self.model.source,
            hit=self.hit,
            unmatched="null",
            order=order,
            has_default=self.has_defaults or self.hit == "first",
            name=self.name,
            policy=self.policy,
            is_function=self.owner.is_function,
            origin=f"in the table {shown(self.name)} with the hit policy {self.policy}",
            notes=notes,
            doubt=dependence([column.term for column in self.inputs]),
        )

    def draft_with(self, options: TableOptions) -> Draft:
        """With only the outputs that the options ask for."""
        source, names = self.model.source, [column.name for column in self.outputs]
        inputs = [column.name for column in self.inputs]
        ignored = {find_column(name, [*inputs, *names], source) for name in options.ignore}
        wanted = {find_column(name, names, source) for name in options.target} or set(names)
        kept = [column for column in self.outputs if column.name in wanted - ignored]
        if not kept or ignored.difference(names):
            raise InputError("in a DMN table, --ignore leaves out some of the outputs only", source)
        return evolve(self.draft, outputs=kept, unmatched=options.unmatched or "null")


def bare_rules(draft: Draft) -> RuleTable:
    """For work on the rules alone. It spares the search for a gap, which would add null."""
    return rule_table(evolve(draft, unmatched="free"))


def folded(term: Term) -> Term:
    """With its arithmetic on constants done, and its paths as names."""
    if not isinstance(term, Apply):
        return term
    args: Sequence[Term] = tuple(map(folded, term.args))
    if is_op(term, "call"):  # a model may have a function of the same name as one of FEEL's
        return Apply(term.op, tuple(args), term.labels)
    return applied(term.op, args, term.labels)


def _narrowed(own: Declared, outer: Declared) -> Declared:
    """What a column declares, and what the model declares of the input that it names."""
    kind = own.kind or outer.kind
    return Declared(kind, both(own.allowed, outer.allowed), own.text or outer.text)


def _joined(one: FeelInput, other: FeelInput) -> FeelInput:
    """Two columns that test the same expression are one, in which both entries must hold."""
    cells, checks = [], {}
    for first, second in zip(one.cells, other.cells, strict=True):
        pair = (first, one.checks[first]), (second, other.checks[second])
        cells.append(" and ".join(cell for cell, check in pair if check != ANY) or "-")
        checks[cells[-1]] = both(pair[0][1], pair[1][1])
    return evolve(
        one,
        cells=cells,
        checks=checks,
        domain=both(one.domain, other.domain),
        declared=one.declared or other.declared,
        places=(*one.places, *other.places),
    )
