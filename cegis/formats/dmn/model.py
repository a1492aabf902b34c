"""The decisions of a model, what each requires, and the types that the model declares."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from attrs import frozen

from cegis.formats.dmn.document import Document, text_in
from cegis.formats.feel.checks import ANY, Check, both, check_of
from cegis.formats.feel.fields import WHOLE_NUMBERS
from cegis.formats.feel.syntax import Parser
from cegis.formats.feel.terms import TEMPORAL
from cegis.formats.tables.columns import among, matching
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_KINDS = {kind: kind for kind in ("number", "string", "boolean", *TEMPORAL, *WHOLE_NUMBERS)}
_KINDS |= {"double": "number", "decimal": "number", "dateTime": "date and time"}
_KINDS |= {"dayTimeDuration": "days and time duration"}
_KINDS |= {"yearMonthDuration": "years and months duration"}
_NAMED = ("inputData", "decision", "businessKnowledgeModel", "variable", "itemComponent", "output")
_NO_LOGIC = {
    *("description", "extensionElements", "question", "allowedAnswers", "variable"),
    *("informationRequirement", "knowledgeRequirement", "authorityRequirement", "formalParameter"),
    *("supportedObjective", "impactedPerformanceIndicator", "decisionMaker", "decisionOwner"),
    *("usingProcess", "usingTask", "parameter"),
}


@frozen(eq=False)
class Decision:
    """A decision, or a business knowledge model: a function that decisions call."""

    name: str
    element: Element

    @property
    def is_function(self) -> bool:
        return self.element.tag != "decision"

    @property
    def body(self) -> Element:
        """The element that holds its logic and its parameters."""
        inner = self.element.find("encapsulatedLogic")
        return self.element if inner is None else inner

    @property
    def logic(self) -> Element | None:
        return logic_in(self.body)

    @property
    def parameters(self) -> list[str]:
        return [name_of(parameter) for parameter in self.body.findall("formalParameter")]


class Declared(NamedTuple):
    """What a type says of its values."""

    kind: str | None = None  # also "list"
    allowed: Check = ANY
    text: str = ""  # of `allowed`
    structure: Element | None = None


class Model:
    """One file."""

    def __init__(self, text: str, source: str) -> None:
        self.source, self.document = source, Document(text, source)
        root = self.document.root
        self.decisions: dict[str, Decision] = {}
        for element in root:
            if element.tag in ("decision", "businessKnowledgeModel"):
                name = name_of(element) or element.get("id") or "decision"
                while name in self.decisions:
                    name += f" ({element.get('id', 'again')})"
                self.decisions[name] = Decision(name, element)
        self.inputs = {name_of(element): element for element in root.findall("inputData")}
        self._by_id = {d.element.get("id"): d for d in self.decisions.values()}
        self._items = {item.get("name", ""): item for item in root.findall("itemDefinition")}
        self.names = {name_of(e) for e in root.iter() if e.tag in (*_NAMED, "formalParameter")}
        self.parser = Parser(self.names)
        if not self.decisions:
            raise InputError("this file holds no decision table, and no other decision", source)

    @cached_property
    def tables(self) -> dict[str, tuple[Decision, Element]]:
        """By name: that of the decision that holds it, and a number if that holds several."""
        found = {}
        for name, decision in self.decisions.items():
            tables = list(decision.element.iter("decisionTable"))
            for place, table in enumerate(tables, 1):
                found[name if len(tables) == 1 else f"{name} {place}"] = decision, table
        return found

    def named(self, wanted: str) -> str:
        """The table or the decision that `--decision` means, by its name or its id."""
        names = list(dict.fromkeys([*self.tables, *self.decisions]))
        by_id = self._by_id.get(wanted)
        if (found := matching(wanted, names) or (by_id.name if by_id else None)) is None:
            raise InputError(f"no decision {shown(wanted)}{among(names)}", self.source)
        return found

    def required(self, decision: Decision) -> Iterator[Decision]:
        """The decisions and the functions of this file that it uses."""
        for tag in ("informationRequirement/requiredDecision", "*/requiredKnowledge"):
            for reference in decision.element.findall(tag):
                namespace, _, key = reference.get("href", "").rpartition("#")
                if namespace in ("", self.document.root.get("namespace")) and key in self._by_id:
                    yield self._by_id[key]

    def feel_in(self, element: Element | None) -> str:
        """Its text, which must be FEEL."""
        if element is None or not (text := text_in(element)):
            return ""
        language = element.get("expressionLanguage") or self.document.root.get("expressionLanguage")
        if language and not re.search(r"(?i)(?<!B-)feel", language):
            cause = f"the expression language {shown(language)} is not read; only FEEL is"
            raise self.document.error(element, cause)
        return text

    def constrained(self, declared: Declared, values: Element | None) -> Declared:
        """With one more list of allowed values."""
        if values is None or not (text := self.feel_in(values)):
            return declared
        try:
            allowed = both(check_of(self.parser, text), declared.allowed)
        except InputError as error:
            cause = f"cannot read the values {shown(text)}: {error.cause}"
            raise self.document.error(values, cause) from None
        return declared._replace(allowed=allowed, text=declared.text or text)

    def type_named(self, reference: str, declared: Declared | None = None) -> Declared:
        """Follows item definitions down to a type of FEEL."""
        declared, seen = declared or Declared(), set()
        while (name := self._type_name(reference)) in self._items and name not in seen:
            seen.add(name)
            declared = self._defined_by(self._items[name], declared)
            if declared.kind or declared.structure is not None:
                return declared
            reference = self._items[name].findtext("typeRef", "")
        return declared._replace(kind="list" if name == "list" else _KINDS.get(name))

    def _type_name(self, reference: str) -> str:
        name = re.split("[:}]", reference)[-1].strip()
        return name if name in self._items else name.removeprefix("feel.")

    def _defined_by(self, item: Element, declared: Declared) -> Declared:
        if item.get("isCollection") == "true":
            return Declared("list")
        if item.find("itemComponent") is not None:
            return Declared(structure=item)
        declared = self.constrained(declared, item.find("allowedValues"))
        return self.constrained(declared, item.find("typeConstraint"))

    def type_of_input(self, path: str) -> Declared:
        """Of an input of the model, or of a part of one such as `applicant.age`."""
        root, *keys = [path] if path in self.inputs else path.split(".")
        variable = self.inputs[root].find("variable") if root in self.inputs else None
        declared = self.type_named("" if variable is None else variable.get("typeRef", ""))
        for key in keys:
            parts = (
                [] if declared.structure is None else declared.structure.findall("itemComponent")
            )
            if (part := next((p for p in parts if name_of(p) == key), None)) is None:
                return Declared()
            declared = self._defined_by(part, Declared())
            if not declared.kind and declared.structure is None:
                declared = self.type_named(part.findtext("typeRef", ""), declared)
        return declared


def name_of(element: Element | None) -> str:
    """With single blanks."""
    return "" if element is None else " ".join(element.get("name", "").split())


def logic_in(holder: Element) -> Element | None:
    """The table, literal expression or other boxed expression directly inside."""
    return next((child for child in holder if child.tag not in _NO_LOGIC), None)
