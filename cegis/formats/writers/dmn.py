"""Programs as DMN: in the file that they were read from, or else as one table of DMN 1.3."""

import re
from collections.abc import Sequence
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cegis.formats.dmn.comparison import selection_of
from cegis.formats.dmn.rewriting import rewritten
from cegis.formats.feel.fields import constant_at, entry_of, kind_of
from cegis.formats.feel.syntax import feel_name
from cegis.formats.feel.terms import text_of
from cegis.formats.naming import Namer
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.writers.common import Programs
from cegis.formats.writers.rows import merged, spans_of
from cegis.logic.boxes import Test
from cegis.logic.fields import Field
from cegis.logic.spec import Spec
from cegis.logic.types import Address, Bus, Enum, Number, Protocol, Type, null_code, without_null
from cegis.runtime.errors import InputError

_MODEL = "https://www.omg.org/spec/DMN/20191111/MODEL/"
_NOT_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")
_DECLARATION = re.compile(r"""(\A\s*<\?xml[^>]*encoding\s*=\s*["'])(?!(?i:utf-8)["'])[\w-]+""")


def write(spec: Spec, programs: Programs) -> str:
    if (selection := selection_of(spec)) and (text := rewritten(selection, spec, programs)):
        return _DECLARATION.sub(r"\g<1>UTF-8", text)  # as it will be saved
    return _NewModel(spec, programs).text()


class _NewModel:
    """One decision, whose table has the hit policy FIRST."""

    def __init__(self, spec: Spec, programs: Programs) -> None:
        self._signature, self._outputs, self._rows = merged(spec, programs)
        for field in (*self._signature, *self._outputs):
            if _NOT_XML.search(field.name):
                raise InputError(f"XML cannot hold the name {field.name!r}")
            if isinstance(field.type, Address) and field.type.version != 4:
                raise InputError(f"cannot write `{field}` as DMN; choose another format")
        self._source = spec.table if isinstance(spec.table, RuleTable) else None
        self._is_from_dmn = selection_of(spec) is not None
        self._numbers = count(1)

    def _add(self, parent: Element, tag: str, text: str | None = None, **more: str) -> Element:
        element = SubElement(parent, tag, {"id": f"{tag}_{next(self._numbers)}", **more})
        if text is not None:
            SubElement(element, "text").text = text
        return element

    def text(self) -> str:
        namer, outputs = Namer(), self._outputs
        paths = _paths(self._signature.names, namer)
        title = namer.fresh(feel_name(outputs[0].name) if len(outputs) == 1 else "decision")
        root = Element("definitions", xmlns=_MODEL, id="definitions", name=title)
        root.set("namespace", "urn:cegis")
        types = self._structures(root, paths)
        decision = self._add(root, "decision", name=title)
        result = kind_of(outputs[0].type) if len(outputs) == 1 else "Any"
        self._add(decision, "variable", name=title, typeRef=result)
        for name, type in types.items():
            data = self._add(root, "inputData", name=name)
            self._add(data, "variable", name=name, typeRef=type)
            needs = self._add(decision, "informationRequirement")
            SubElement(needs, "requiredInput", href=f"#{data.get('id')}")
        self._table(self._add(decision, "decisionTable", hitPolicy="FIRST"), paths)
        indent(root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'

    def _structures(self, root: Element, paths: Sequence[tuple[str, ...]]) -> dict[str, str]:
        """Define a type for each input that has parts. Gives the type of every input."""
        types, items = {}, dict[tuple[str, ...], Element]()
        for field, path in zip(self._signature, paths, strict=True):
            if len(path) == 1:
                types[path[0]] = kind_of(field.type)
                continue
            if path[0] not in types:
                types[path[0]] = f"t_{path[0]}"
                items[path[:1]] = self._add(root, "itemDefinition", name=types[path[0]])
            for end in range(2, len(path) + 1):
                if path[:end] not in items:
                    parent = items[path[: end - 1]]
                    items[path[:end]] = self._add(parent, "itemComponent", name=path[end - 1])
            SubElement(items[path], "typeRef").text = kind_of(field.type)
        return types

    def _table(self, table: Element, paths: Sequence[tuple[str, ...]]) -> None:
        signature, outputs = self._signature, self._outputs
        is_own = self._source is not None and self._source.signature == signature
        domain = self._source.domain if self._source and is_own else [None] * len(signature)
        for field, path, allowed in zip(signature, paths, domain, strict=True):
            head = self._add(table, "input", label=field.name)
            self._add(head, "inputExpression", ".".join(path), typeRef=kind_of(field.type))
            if values := _entry(field.type, allowed) if allowed else _values(field.type):
                self._add(head, "inputValues", values)
        if len(outputs) == 1:  # the standard gives a single output no name and no type
            self._add(table, "output", label=outputs[0].name)
        else:
            for field in outputs:
                self._add(table, "output", name=field.name, typeRef=kind_of(field.type))
        for box, codes in self._rows:
            rule = self._add(table, "rule")
            for field, test in zip(signature, box, strict=True):
                self._add(rule, "inputEntry", _entry(field.type, test))
            for field, code in zip(outputs, codes, strict=True):
                self._add(rule, "outputEntry", self._outcome(field, code))

    def _outcome(self, field: Field, code: int) -> str:
        value = field.type.value(code)
        if self._is_from_dmn and self._source is not None:
            column = next(c for c in self._source.draft.outputs if c.name == field.name)
            return str(column.entry(value))  # type: ignore[attr-defined]
        if self._is_from_dmn or isinstance(value, tuple):
            raise InputError(f"cannot write {field.name!r} as a table of its own; use --decision")
        return _literal(field.type, code)


def _paths(names: Sequence[str], namer: Namer) -> list[tuple[str, ...]]:
    """`applicant.age` is a part of the input `applicant`, unless that is a field too."""
    split = [tuple(name.split(".")) for name in names]
    wholes = {path[:end] for path in split for end in range(1, len(path))}
    clashing = {path[0] for path in split if path in wholes}
    parts = {
        path
        for path in split
        if len(path) > 1 and path[0] not in clashing and all(feel_name(p) == p for p in path)
    }
    namer.taken.update(path[0] for path in parts)
    return [path if path in parts else (namer.fresh(feel_name(".".join(path))),) for path in split]


def _values(type: Type) -> str | None:
    """Unless the type holds all values of its kind."""
    base = without_null(type)
    if isinstance(base, Enum) and not (base.is_open or isinstance(base, Protocol)):
        items = [_literal(base, code) for code in range(base.count)]
    elif isinstance(base, Number | Address | Bus) and not base.is_dense:
        items = [f"[{_literal(base, 0)}..{_literal(base, base.count - 1)}]"]
    else:
        return None
    return ", ".join(items if null_code(type) is None else [*items, "null"])


def _entry(type: Type, test: Test | None) -> str:
    return entry_of(type, test and Test.of(spans_of(test, type)))


def _literal(type: Type, code: int) -> str:
    return "null" if code == null_code(type) else text_of(constant_at(type, code))
