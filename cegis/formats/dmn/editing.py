"""Change the rules of a model's tables, and leave every other byte of its file as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import count
from operator import eq
from typing import NamedTuple
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from cegis.formats.dmn.document import Document
from cegis.formats.dmn.tables import Table
from cegis.formats.feel.fields import entry_of
from cegis.formats.tables.columns import matching
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.text import shown
from cegis.formats.writers.rows import spans_of
from cegis.logic.boxes import Test
from cegis.runtime.errors import InputError

_HIT_POLICY = re.compile(rb"""\s+(?:hitPolicy|aggregation)\s*=\s*(?:"[^"]*"|'[^']*')""")


class Splice(NamedTuple):
    """Bytes in the place of others."""

    start: int
    end: int
    data: bytes


class Revision(NamedTuple):
    """The rules that a table is to have. Each has the number of the rule that it was, or 0.

    The rule after the table's last is its default outputs. The rows have the fields of `rules`.
    """

    table: Table
    rules: RuleTable
    rows: Sequence[Row]
    policy: str | None = None  # if it is to be another


def revised(document: Document, revisions: Sequence[Revision]) -> str:
    """The text of the file. The caller checks what it means."""
    taken = {element.get("id") for element in document.root.iter()}
    ids = (name for number in count(1) if (name := f"rule_{number}") not in taken)
    splices = [s for revision in revisions for s in _Editor(document, revision, ids).splices()]
    return _spliced(document.data, splices, 0, len(document.data)).decode()


def _spliced(data: bytes, splices: Sequence[Splice], start: int, end: int) -> bytes:
    pieces = []
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [data[start : splice.start], splice.data]
        start = splice.end
    return b"".join([*pieces, data[start:end]])


class _Editor:
    def __init__(self, document: Document, revision: Revision, ids: Iterator[str]) -> None:
        self._document, self._ids = document, ids
        self._table, self._rules, self._rows, self._policy = revision
        self._old = {row.number: row for row in self._rules.all_rows}
        name = document.start_tag(self._table.element)[1].decode()
        self._prefix = name.removesuffix("decisionTable")
        declaration = re.match(r"\s*<\?xml[^>]*encoding\s*=\s*.([\w-]+)", document.text)
        is_unicode = declaration is None or declaration[1].lower().startswith("utf")
        self._encoding = "utf-8" if is_unicode else "ascii"

    def splices(self) -> Iterator[Splice]:
        """Rules that keep their order stay where they are, and so do comments between them."""
        table, elements = self._table, self._table.rules
        rows = [row for row in self._rows if row.number <= len(elements)]
        for row in self._rows:
            if row.number > len(elements):
                yield from self._defaults(row)
        before, after = range(1, len(elements) + 1), [row.number for row in rows]
        heads = [child for child in table.element if child.tag in ("output", "annotation")]
        matcher = SequenceMatcher(None, before, after, autojunk=False)
        for kind, first, last, start, stop in matcher.get_opcodes():
            if kind == "equal":
                yield from (splice for row in rows[start:stop] for splice in self._cells(row))
                continue
            place = self._document.span(elements[first - 1] if first else heads[-1])[1]
            yield Splice(place, place, b"".join(map(self._rule, rows[start:stop])))
            yield from (Splice(*self._with_indent(rule), b"") for rule in elements[first:last])
        policy = self._policy or table.policy
        if policy != table.stated_policy:
            tag = self._document.start_tag(table.element)
            plain = _HIT_POLICY.sub(b"", tag[0])[:-1]
            yield Splice(*tag.span(), plain + f' hitPolicy="{policy}">'.encode())

    def _with_indent(self, element: Element) -> tuple[int, int]:
        start, end = self._document.span(element)
        while self._document.data[start - 1] in b" \t":
            start -= 1
        return start - (self._document.data[start - 1] in b"\n"), end

    def _cells(self, row: Row) -> Iterator[Splice]:
        rule, old = self._table.rules[row.number - 1], self._old[row.number]
        if row != old:
            for tag, entries in self._entries(row, old).items():
                elements = rule.findall(tag)
                yield from (self._entry(elements[place], text) for place, text in entries.items())

    def _defaults(self, row: Row) -> Iterator[Splice]:
        heads = self._table.element.findall("output")
        for place, text in self._entries(row, self._old[row.number])["outputEntry"].items():
            if (entry := heads[place].find("defaultOutputEntry")) is not None:
                yield self._entry(entry, text)
            else:
                inner = self._wrapped("defaultOutputEntry", self._text(text))
                yield self._appended(heads[place], inner)

    def _entries(self, row: Row, old: Row | None) -> dict[str, dict[int, str]]:
        """Those that differ, by their tag and place."""
        inputs, outputs = dict[int, str](), dict[int, str]()
        signature, columns = self._rules.signature, self._table.inputs
        tested = {signature.index(matching(c.name, signature.names) or ""): c for c in columns}
        for index, test in enumerate(row.box):
            if test and index not in tested:
                cause = f"the table would need a column for {shown(signature.names[index])}"
                raise InputError(cause, self._rules.source)
            if index in tested and (old is None or old.box[index] != test):
                first, *others = tested[index].places
                inputs |= {first: self._test(index, columns.index(tested[index]), test)}
                inputs |= dict.fromkeys(others, "-")
        for place, (field, code) in enumerate(zip(self._rules.outputs, row.outcomes, strict=True)):
            if code is not None and (old is None or old.outcomes[place] != code):
                column = self._rules.draft.outputs[place]
                outputs[place] = column.entry(field.type.value(code))  # type: ignore[attr-defined]
        return {"inputEntry": inputs, "outputEntry": outputs}

    def _test(self, index: int, place: int, test: Test | None) -> str:
        """As the table spells it, if it does."""
        column, type = self._table.inputs[place], self._rules.signature.fields[index].type
        if test is None:
            return "-"
        is_one = len(column.places) == 1
        for row in self._old.values():
            if is_one and row.box[index] == test and row.cells[place] not in self._table.disputed:
                return column.cells[row.number - 1]
        return entry_of(type, Test.of(spans_of(test, type)), column.value_kind)

    def _rule(self, row: Row) -> bytes:
        """A rule that has moved, or a new one that is laid out like the table's first."""
        data, elements = self._document.data, self._table.rules
        if row.number:
            span = self._with_indent(elements[row.number - 1])
            return _spliced(data, list(self._cells(row)), *span)
        outer = inner = b""
        if elements:
            outer, inner = (
                data[self._with_indent(element)[0] : self._document.span(element)[0]]
                for element in (elements[0], elements[0][0])
            )
        parts = [
            self._wrapped(tag, self._text(entries[place]))
            for tag, entries in self._entries(row, None).items()
            for place in sorted(entries)
        ]
        for _ in self._table.element.findall("annotation"):
            parts.append(self._wrapped("annotationEntry", self._text("")))
        content = b"".join(inner + part for part in parts) + (outer if inner else b"")
        return outer + self._wrapped("rule", content, f' id="{next(self._ids)}"')

    def _entry(self, element: Element, feel: str) -> Splice:
        if (text := element.find("text")) is None:
            return self._appended(element, self._text(feel))
        return Splice(*self._document.span(text), self._text(feel))

    def _appended(self, element: Element, child: bytes) -> Splice:
        if content := self._document.content(element):
            return Splice(content[1], content[1], child)
        tag = self._document.start_tag(element)
        return Splice(tag.end() - 2, tag.end(), b">" + child + b"</" + tag[1] + b">")

    def _text(self, feel: str) -> bytes:
        return self._wrapped("text", escape(feel).encode(self._encoding, "xmlcharrefreplace"))

    def _wrapped(self, tag: str, content: bytes, attributes: str = "") -> bytes:
        name = self._prefix + tag
        return f"<{name}{attributes}>".encode() + content + f"</{name}>".encode()


def numbered(old: Sequence[Row], new: Sequence[Row]) -> list[Row]:
    """The new rows, each with the number of the old one that it is most like, or else with 0."""
    unused = {row.number: row for row in old}
    same: dict[object, list[Row]] = {}
    for row in reversed(old):
        same.setdefault((row.box, row.outcomes), []).append(row)
    found: dict[int, Row] = {}
    for place, row in enumerate(new):
        if equal := same.get((row.box, row.outcomes)):
            found[place] = unused.pop(equal.pop().number)
    for place, row in enumerate(new):
        if place not in found:
            source = _most_alike(unused, row)
            number = 0 if source is None else unused.pop(source.number).number
            found[place] = Row(number, 0, row.box, row.outcomes, ())
    return [found[place] for place in range(len(new))]


def _most_alike(old: Mapping[int, Row], row: Row) -> Row | None:
    """Among those with its outcome, so that a rule's description stays with that outcome."""
    alike = (other for other in old.values() if other.outcomes == row.outcomes)
    return max(alike, key=lambda o: sum(map(eq, o.box, row.box)), default=None)
