"""Read a decision table as the draft of a rule table."""

from functools import cached_property, partial

from attrs import evolve

from cegis.formats.dmn.columns import ColumnReader
from cegis.formats.dmn.dependence import dependence
from cegis.formats.dmn.model import Model
from cegis.formats.feel.checks import AnyOf, check_of, is_disputed, passes
from cegis.formats.feel.terms import NULL, ORDERED, Apply, Constant, Term
from cegis.formats.tables.columns import find_column
from cegis.formats.tables.feel import FeelOutput
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.rule_table import Draft, RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_HITS = {"UNIQUE": "unique", "ANY": "unique", "FIRST": "first", "PRIORITY": "first"}
_HITS |= dict.fromkeys(("RULE ORDER", "OUTPUT ORDER", "COLLECT"), "all")
_HITS |= {f"COLLECT {name}": "all" for name in ("SUM", "COUNT", "MIN", "MAX")}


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
        reader = ColumnReader(model, name)
        self.has_defaults, self._lines = reader.has_defaults, reader.lines
        self.inputs, self.outputs = reader.inputs(), reader.outputs()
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

    def result(self, index: int) -> Term:
        """Of a rule, from 0: its one output, or all its "outputs" by name."""
        terms = tuple(column.terms[column.cells[index]] for column in self.outputs)
        names = tuple(column.name for column in self.outputs)
        return terms[0] if len(terms) == 1 else Apply("outputs", terms, names)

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
