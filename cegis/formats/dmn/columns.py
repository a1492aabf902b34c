"""The inputs and outputs of a decision table, as columns of FEEL."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from attrs import evolve

from cegis.formats.dmn.model import Declared, Model, name_of
from cegis.formats.feel.checks import ANY, both, check_of
from cegis.formats.feel.operations import applied, commuted
from cegis.formats.feel.syntax import KEYWORDS, feel_name
from cegis.formats.feel.terms import NULL, Apply, Name, Term, is_op, text_of
from cegis.formats.tables.columns import Column
from cegis.formats.tables.feel import FeelInput, FeelOutput
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_HYPHENATED = re.compile(rf"(?![0-9])(?:(?!(?:{KEYWORDS})\b)\w+(?:[ .'-](?=\w)|\??$))+")


class ColumnReader:
    """The default outputs, if there are any, are a last rule that matches anything."""

    def __init__(self, model: Model, name: str) -> None:
        self.model, self.name = model, name
        self.owner, self.element = model.tables[name]
        self.rules = self.element.findall("rule")
        self._inputs, self._outputs = self.element.findall("input"), self.element.findall("output")
        if not (self._inputs and self._outputs):
            cause = "a decision table needs an input and an output"
            raise model.document.error(self.element, cause)
        self._entries = [(r.findall("inputEntry"), r.findall("outputEntry")) for r in self.rules]
        for rule, (tests, results) in zip(self.rules, self._entries, strict=True):
            if len(tests) != len(self._inputs) or len(results) != len(self._outputs):
                raise model.document.error(rule, "this rule has not one entry for each column")
        self._defaults = [model.feel_in(h.find("defaultOutputEntry")) for h in self._outputs]
        self.has_defaults = any(self._defaults)
        lined = [*self.rules, self.element] if self.has_defaults else self.rules
        self.lines = list(map(model.document.line, lined))

    def _placed(self, name: str, cells: list[str], place: int) -> dict[str, Any]:
        """The fields that inputs and outputs have alike. `place` counts both, from 0."""
        return {
            "name": name,
            "header": name,
            "cells": cells,
            "lines": self.lines,
            "source": self.model.source,
            "position": place + 1,
            "separator": None,
        }

    def inputs(self) -> list[FeelInput]:
        columns: dict[str, FeelInput] = {}
        for place in range(len(self._inputs)):
            column = self._input(place)
            earlier = columns.get(column.name)
            columns[column.name] = column if earlier is None else _joined(earlier, column)
        return list(columns.values())

    def _input(self, place: int) -> FeelInput:
        model, head = self.model, self._inputs[place]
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
        cells = [model.feel_in(tests[place]) for tests, _ in self._entries]
        cells += ["-"] if self.has_defaults else []
        placed = self._placed(name, cells, place)
        return FeelInput(
            **placed,
            allowed=declared.text,
            term=term,
            checks=Column(**placed).read(dict.fromkeys(cells), partial(check_of, model.parser)),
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

    def outputs(self) -> list[FeelOutput]:
        return [self._output(place) for place in range(len(self._outputs))]

    def _output(self, place: int) -> FeelOutput:
        model, head = self.model, self._outputs[place]
        name, label, reference = name_of(head), head.get("label", ""), head.get("typeRef", "")
        if len(self._outputs) == 1:
            name = name or (label if feel_name(label).strip("_") == self.name.strip("_") else "")
            name = name or self.name
            variable = self.owner.element.find("variable")
            if not reference and variable is not None and self.owner.logic is self.element:
                reference = variable.get("typeRef", "")
        name = name or label
        cells = [model.feel_in(results[place]) for _, results in self._entries]
        cells += [self._defaults[place]] if self.has_defaults else []
        placed = self._placed(name, cells, len(self._inputs) + place)
        declared = model.type_named(reference)

        def outcome(cell: str) -> Term:
            return NULL if cell in ("", "-") else commuted(folded(model.parser.expression(cell)))

        return FeelOutput(
            **placed,
            allowed=model.feel_in(head.find("outputValues")) or declared.text,
            terms=Column(**placed).read(dict.fromkeys(cells), outcome),
            declared=declared.kind,
        )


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
