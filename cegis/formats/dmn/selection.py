"""A DMN file with the options that say which part of it is meant."""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from xml.etree.ElementTree import Element

from attrs import evolve, frozen

from cegis.formats.dmn.model import Decision, Model
from cegis.formats.dmn.tables import Table
from cegis.formats.tables.columns import among
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.rule_table import Draft
from cegis.formats.text import decode
from cegis.runtime.errors import InputError

_REMARKS = ("description", "extensionElements", "annotation", "annotationEntry")


@frozen(eq=False, slots=False)
class Selection:
    """One decision by itself, or the whole model."""

    model: Model
    options: TableOptions

    @classmethod
    def read(cls, content: str | bytes, source: str, options: TableOptions) -> "Selection":
        options.refuse(["sheet", "majority", "order", "listed"], "does not go with DMN", source)
        if options.table == "data":
            raise InputError("a DMN table holds rules, not data", source)
        text = decode(content, source)
        if not text.strip():
            raise InputError("this file is empty", source)
        return cls(Model(text, source), options)

    @cached_property
    def name(self) -> str | None:
        """Of the one decision or table, or None for all."""
        if self.options.decision is not None:
            return self.model.named(self.options.decision)
        (name, decision), *others = self.model.decisions.items()
        is_table = decision.logic is not None and decision.logic.tag == "decisionTable"
        return name if is_table and not others else None

    @cached_property
    def table(self) -> Table | None:
        """If it is one table."""
        if self.name is None or self.name not in self.model.tables:
            return None
        return Table(self.model, self.name, self.options.hit)

    @property
    def table_names(self) -> list[str]:
        tables = self.model.tables
        if self.name in tables:
            return [str(self.name)]
        return [name for name, (owner, _) in tables.items() if self.name in (None, owner.name)]

    @property
    def is_rule_table(self) -> bool:
        """Whether it is one table in which one rule decides."""
        return self.table is not None and self.table.hit != "all"

    @property
    def draft(self) -> Draft:
        """It has no columns unless the selection is one table."""
        if self.table is None:
            return Draft(inputs=[], outputs=[], lines=[], source=self.model.source, dmn=self)
        return evolve(self.table.draft_with(self.options), dmn=self)

    def table_draft(self) -> Draft:
        """For a job that works on one table."""
        names = self.table_names
        if self.table is not None:
            return self.draft
        if len(names) == 1:
            return self.only(names[0]).draft
        if not names:
            raise InputError("this holds no decision table", self.model.source)
        cause = f"name one of this file's tables with --decision{among(names)}"
        raise InputError(cause, self.model.source)

    def only(self, name: str) -> "Selection":
        return Selection(self.model, evolve(self.options, decision=name))

    def fingerprint(self, name: str) -> str:
        """Equal for decisions that are written alike, with their functions and types."""
        model = self.model
        pending: list[Decision] = [model.decisions[name]]
        for decision in pending:
            pending += [d for d in model.required(decision) if d.is_function and d not in pending]
        shared = ("itemDefinition", "import", "decisionService")
        elements = [d.element for d in pending] + [
            e for e in model.document.root if e.tag in shared
        ]
        return hashlib.sha256(repr([list(_parts(e)) for e in elements]).encode()).hexdigest()


def _parts(element: Element) -> Iterator[object]:
    attributes = sorted(item for item in element.items() if item[0] not in ("id", "label"))
    yield element.tag, attributes, (element.text or "").strip()
    for child in element:
        if child.tag not in _REMARKS:
            yield list(_parts(child))
