"""Programs as one decision table of DMN 1.3, with the hit policy FIRST."""

import json
import re
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cegis.formats.naming import Namer
from cegis.formats.tables.feel import FEEL_NAME, feel_name
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.writers.cells import span_cell
from cegis.formats.writers.common import Programs
from cegis.formats.writers.rows import merged, spans_of
from cegis.logic.boxes import Test
from cegis.logic.field_notation import is_shorter_negated
from cegis.logic.spec import Spec
from cegis.logic.types import (
    BOOL,
    Address,
    AnyName,
    AnyNumber,
    Bus,
    Date,
    Enum,
    Number,
    Protocol,
    Time,
    Type,
)
from cegis.runtime.errors import InputError

_MODEL = "https://www.omg.org/spec/DMN/20191111/MODEL/"
_NOT_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


def write(spec: Spec, programs: Programs) -> str:
    signature, outputs, rows = merged(spec, programs)
    if odd := [f.name for f in (*signature, *outputs) if _NOT_XML.search(f.name)]:
        raise InputError(f"XML cannot hold the name {odd[0]!r}")
    for field in (*signature, *outputs):
        if isinstance(field.type, Time) or (
            isinstance(field.type, Address) and field.type.version != 4
        ):
            raise InputError(f"cannot write `{field}` as DMN; choose another format")
    numbers = count(1)

    def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
        element = SubElement(parent, tag, {"id": f"{tag}_{next(numbers)}", **attributes})
        if text is not None:
            SubElement(element, "text").text = text
        return element

    namer = Namer()
    source = spec.table if isinstance(spec.table, RuleTable) else None
    is_dmn = source is not None and source.draft.name is not None  # its callers know its names
    names = [
        namer.fresh(name if is_dmn and FEEL_NAME.fullmatch(name) else feel_name(name))
        for name in signature.names
    ]
    title = (source and source.draft.name) or (outputs[0].name if len(outputs) == 1 else "decision")
    title = namer.fresh(title)
    root = Element("definitions", xmlns=_MODEL, id="definitions", name=title, namespace="urn:cegis")
    decision = add(root, "decision", name=title)
    add(decision, "variable", name=title)
    for field, name in zip(signature, names, strict=True):
        data = add(root, "inputData", name=name)
        add(data, "variable", name=name, typeRef=_type_name(field.type))
        needs = add(decision, "informationRequirement")
        SubElement(needs, "requiredInput", href=f"#{data.get('id')}")
    table = add(decision, "decisionTable", hitPolicy="FIRST")
    domain = source.domain if source else [None] * len(signature)
    for field, name, allowed in zip(signature, names, domain, strict=True):
        head, type = add(table, "input", label=field.name), field.type
        add(head, "inputExpression", name, typeRef=_type_name(type))
        if values := _entry(type, allowed) if allowed else _values(type):
            add(head, "inputValues", values)
    for field in outputs:
        add(table, "output", name=field.name, typeRef=_type_name(field.type))
    for box, codes in rows:
        rule = add(table, "rule")
        for field, test in zip(signature, box, strict=True):
            add(rule, "inputEntry", _entry(field.type, test))
        for field, code in zip(outputs, codes, strict=True):
            add(rule, "outputEntry", _literal(field.type, code))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _as_feel(type: Type) -> Type:
    """FEEL has neither addresses nor buses, so they are numbers."""
    return Number(0, type.count - 1) if isinstance(type, Address | Bus) else type


def _type_name(type: Type) -> str:
    if isinstance(type, Protocol):
        return "string"
    if not isinstance(type, Enum):
        return "boolean" if type == BOOL else "date" if type == Date() else "number"
    names = {bool: "boolean", str: "string"}
    kinds = {names.get(value.__class__, "number") for value in type.values if value is not None}
    return kinds.pop() if len(kinds) == 1 else "Any"


def _values(type: Type) -> str | None:
    if isinstance(type, AnyName | AnyNumber | Date | Protocol) or type == BOOL:
        return None
    if isinstance(type, Enum):
        return ", ".join(_literal(type, code) for code in range(type.count))
    return f"[{_literal(type, 0)}..{_literal(type, type.count - 1)}]"


def _entry(type: Type, test: Test | None) -> str:
    if test is None or test.is_any(type):
        return "-"
    if (isinstance(type, AnyName) and test.holds(type.count - 1)) or is_shorter_negated(type, test):
        return f"not({_entry(type, test.complement(type))})"
    if not type.is_ordered:
        return ", ".join(_literal(type, code) for code in test.codes())
    return ", ".join(span_cell(_as_feel(type), span, feel=True) for span in spans_of(test, type))


def _literal(type: Type, code: int) -> str:
    if isinstance(type, Protocol):
        return f'"{type.value(code)}"'
    if isinstance(type, Enum):
        text = json.dumps(type.value(code), ensure_ascii=False)
        return json.dumps(type.value(code)) if _NOT_XML.search(text) else text
    return f"date({type.text(code)})" if type == Date() else _as_feel(type).text(code)
