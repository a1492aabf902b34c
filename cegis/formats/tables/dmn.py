"""Read one decision table of a DMN file (OMG DMN 1.1 to 1.5) as the draft of a rule table."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from attrs import evolve

from cegis.formats.limits import MAX_RULES, MAX_XML_DEPTH, check_limit
from cegis.formats.tables.cells import parse_condition
from cegis.formats.tables.columns import Column, Kind, among, find_column, matching
from cegis.formats.tables.feel import FEEL_NAME, feel_name, outcome_cell, test_cell
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.rule_table import Draft
from cegis.formats.text import shown
from cegis.logic.types import BOOL, Date, Enum, Number, Type
from cegis.runtime.errors import InputError

_HITS = {"UNIQUE": "unique", "ANY": "unique", "FIRST": "first", "PRIORITY": "first"}
_TYPES: dict[str, Type] = {
    "boolean": BOOL,
    "date": Date(),
    "integer": Number(-(2**31), 2**31 - 1),  # this and the next are Camunda's
    "long": Number(-(2**63), 2**63 - 1),
}
_KINDS: dict[str, Kind] = {"number": "number", "double": "number", "string": "string"}
_RULE_TAG = re.compile(r"<(?:\w{1,99}:)?rule[\s>]")
_LINE = "line number"  # no attribute in a file has such a name


def dmn_draft(text: str, source: str, options: TableOptions) -> Draft:
    check_limit(len(_RULE_TAG.findall(text)), MAX_RULES, "rules", source)  # parsing takes seconds
    root = _document(text, source)
    tables = list(_tables(root))
    names = [name for name, _, _ in tables]
    if not tables:
        raise InputError("this file holds no decision table", source)
    if options.decision is None and len(tables) > 1:
        raise InputError(f"name one of this file's tables with --decision{among(names)}", source)
    if (chosen := matching(options.decision or names[0], names)) is None:
        raise InputError(f"no decision table {shown(str(options.decision))}{among(names)}", source)
    name, owner, table = tables[names.index(chosen)]
    policy = table.get("hitPolicy", "UNIQUE").upper()
    if policy not in _HITS:
        cause = f"the hit policy {policy[:40]} is not read; those that are: {', '.join(_HITS)}"
        raise InputError(cause, source, _line(table))
    items = {item.get("name", ""): item for item in root.findall("itemDefinition")}
    rules = table.findall("rule")
    heads = table.findall("input"), table.findall("output")
    if not all(heads):
        raise InputError("a decision table needs an input and an output", source, _line(table))
    entries = [(rule.findall("inputEntry"), rule.findall("outputEntry")) for rule in rules]
    for rule, found in zip(rules, entries, strict=True):
        if list(map(len, found)) != list(map(len, heads)):
            raise InputError("this rule has not one entry for each column", source, _line(rule))
    defaults = [_text(head.find("defaultOutputEntry")) for head in heads[1]]
    last = int(any(defaults))  # the default outputs are one more rule
    lines = [*map(_line, rules), *[_line(table)] * last]

    def column(name: str, cells: list[str], position: int) -> Column:
        return Column(
            name=name,
            header=name,
            cells=cells,
            lines=lines,
            source=source,
            position=position,
            separator=None,
        )

    default_cell = ["-"] if last else []
    inputs = [
        _input(head, column("", [_text(e[0][i]) for e in entries] + default_cell, i + 1), items)
        for i, head in enumerate(heads[0])
    ]
    outputs = []
    for i, head in enumerate(heads[1]):
        called = head.get("name") or (name if len(heads[1]) == 1 else head.get("label", ""))
        cells = [_text(e[1][i]) for e in entries] + [defaults[i]] * last
        variable = owner.find("variable") if len(heads[1]) == 1 else None
        reference = head.get("typeRef") or ("" if variable is None else variable.get("typeRef", ""))
        values = _text(head.find("outputValues")) or _resolved(reference, items)[1]
        outputs.append(evolve(column(called, cells, len(inputs) + i + 1), allowed=values))
    every = [column.name for column in (*inputs, *outputs)]
    if len(set(every)) < len(every) or not all(every):
        raise InputError("each input and output needs a name of its own", source, _line(table))
    if not rules and not last:
        raise InputError("this table has no rules", source, _line(table))
    hit = options.hit or _HITS[policy]
    draft = Draft(
        inputs=inputs,
        outputs=outputs,
        lines=lines,
        source=source,
        hit=hit,
        unmatched=options.unmatched or "null",
        has_default=bool(last) or hit == "first",
        name=name,
        origin=f"in the table {shown(name)} with the hit policy {policy}",
    )
    draft = _checked(draft)
    if policy == "PRIORITY" and options.hit is None:
        draft = evolve(draft, order=[*_by_priority(draft, len(rules)), *[len(rules)] * last])
    ignored = {find_column(column, every, source) for column in options.ignore}
    wanted = {find_column(c, every[len(inputs) :], source) for c in options.target} or set(every)
    kept = [column for column in draft.outputs if column.name in wanted - ignored]
    if not kept or ignored.intersection(every[: len(inputs)]):
        raise InputError("in a DMN table, --ignore leaves out some of the outputs only", source)
    return evolve(draft, outputs=kept)


def _document(text: str, source: str) -> Element:
    """Without namespaces, which differ by version. No DOCTYPE means no entity and no fetching."""
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(), [0]

    def refuse(cause: str) -> None:
        raise InputError(cause, source, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        depth[0] += 1
        if depth[0] > MAX_XML_DEPTH:
            refuse(f"nested too deeply: the limit is {MAX_XML_DEPTH:,} levels")
        builder.start(tag.rpartition(":")[2], attributes | {_LINE: str(parser.CurrentLineNumber)})

    def end(tag: str) -> None:
        depth[0] -= 1
        builder.end(tag.rpartition(":")[2])

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = lambda *_: refuse("a DMN file may have no DOCTYPE")
    try:
        parser.Parse(text.lstrip().encode(errors="replace").decode(), True)
    except expat.ExpatError as error:
        cause = f"bad XML: {expat.ErrorString(error.code)}"
        raise InputError(cause, source, error.lineno, error.offset + 1) from None
    return builder.close()


def _tables(root: Element) -> Iterator[tuple[str, Element, Element]]:
    """Each with its name, and the decision or knowledge model that holds it."""
    for owner in root:
        tables = list(owner.iter("decisionTable"))
        for number, table in enumerate(tables, 1):
            name = " ".join((owner.get("name") or owner.get("id") or "decision").split())
            yield (name if len(tables) == 1 else f"{name} {number}"), owner, table


def _line(element: Element) -> int:
    return int(element.attrib[_LINE])


def _text(element: Element | None) -> str:
    return "" if element is None else element.findtext("text", "").strip()


def _resolved(reference: str, items: dict[str, Element]) -> tuple[str, str]:
    """The built-in type behind a name, and the values that its definitions allow."""
    values, seen = "", set()
    while (name := re.split("[:}]", reference)[-1].strip()) in items and name not in seen:
        seen.add(name)
        item = items[name]
        if item.get("isCollection") == "true" or item.find("itemComponent") is not None:
            return "list or structure", ""
        values = values or _text(item.find("allowedValues")) or _text(item.find("typeConstraint"))
        reference = item.findtext("typeRef", "")
    return name, values


def _input(head: Element, column: Column, items: dict[str, Element]) -> Column:
    source = column.source
    expression, label = head.find("inputExpression"), head.get("label", "")
    name = " ".join(_text(expression).split())
    if name and not FEEL_NAME.fullmatch(name):
        cause = f"the input {shown(name)} is a FEEL expression; only names are read"
        raise InputError(cause, source, _line(head))
    name = label if not name or (label and name == feel_name(label)) else name
    base, values = _resolved("" if expression is None else expression.get("typeRef", ""), items)
    if base not in (*_TYPES, *_KINDS, "", "Any"):
        cause = f"the input {shown(name)} is a {shown(base)}; numbers, strings, booleans and dates"
        raise InputError(f"{cause} are read", source, _line(head))
    values = _text(head.find("inputValues")) or values
    return evolve(
        column, name=name, header=name, type=_TYPES.get(base), kind=_KINDS.get(base), allowed=values
    )


def _checked(draft: Draft) -> Draft:
    """With every cell in the part of FEEL that the cells of CSV share."""
    inputs, outputs = [], []
    for column in draft.inputs:
        values = re.sub(r",\s*null\s*$|^\s*null\s*,", "", column.allowed or "")
        read = column.read(dict.fromkeys([*column.cells, values]), test_cell)
        column = evolve(column, cells=[read[c] for c in column.cells], allowed=read[values])
        listed = parse_condition(read[values]) if read[values] != "-" else None
        if listed and not listed.negated and all(c.quoted for c in listed.words):
            names = tuple(dict.fromkeys(constant.text for constant in listed.words))
            column = evolve(column, type=Enum(names), allowed=None)
        inputs.append(column)
    for column in draft.outputs:
        read = column.read(dict.fromkeys(column.cells), outcome_cell)
        is_number = any(cell[-1].isdigit() for cell in read.values())
        cells = [read[cell] for cell in column.cells]
        outputs.append(evolve(column, cells=cells, kind="number" if is_number else None))
    return evolve(draft, inputs=inputs, outputs=outputs)


def _by_priority(draft: Draft, count: int) -> list[int]:
    """The rule whose outputs come first among the declared values is tried first."""
    ranks = []
    for column in (column for column in draft.outputs if column.allowed):
        listed = column.read([column.allowed or ""], parse_condition).popitem()[1].items

        def rank(cell: str, listed: tuple[object, ...] = listed) -> int:
            if (value := parse_condition(cell).items[0]) not in listed:
                raise InputError("it is not among the output's values, so it has no priority")
            return listed.index(value)

        read = column.read(dict.fromkeys(column.cells[:count]), rank)
        ranks.append([read[cell] for cell in column.cells[:count]])
    if not ranks:
        raise InputError("the hit policy PRIORITY needs a list of output values", draft.source)
    return sorted(range(count), key=lambda rule: [column[rule] for column in ranks])
