"""An XML file as a tree in which each element knows its place in the text."""

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from cegis.formats.limits import MAX_RULES, MAX_XML_DEPTH, check_limit
from cegis.runtime.errors import InputError

_RULE_TAG = re.compile(r"<(?:\w{1,99}:)?rule[\s>]")
_TAG = re.compile(rb"""<([^\s/>]+)(?:[^>"']|"[^"]*+"|'[^']*+')*+>""")


class Document:
    """Tags have no namespaces, which differ by version. Offsets count the bytes of `data`."""

    def __init__(self, text: str, source: str) -> None:
        check_limit(len(_RULE_TAG.findall(text)), MAX_RULES, "rules", source)  # parsing is slower
        self.text, self.source = text, source
        self.data = text.encode(errors="replace")
        self._starts: dict[Element, tuple[int, int]] = {}  # the line and the offset
        self._end_tags: dict[Element, int] = {}
        self.root = self._parsed()

    def _parsed(self) -> Element:
        """No DOCTYPE means no entity and no fetching."""
        builder, parser, depth = TreeBuilder(), expat.ParserCreate("utf-8"), 0
        content = self.data.lstrip()
        skipped = len(self.data) - len(content)
        lines = self.data.count(b"\n", 0, skipped)

        def refuse(cause: str) -> None:
            raise InputError(cause, self.source, lines + parser.CurrentLineNumber)

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            depth += 1
            if depth > MAX_XML_DEPTH:
                refuse(f"nested too deeply: the limit is {MAX_XML_DEPTH:,} levels")
            place = lines + parser.CurrentLineNumber, skipped + parser.CurrentByteIndex
            self._starts[builder.start(tag.rpartition(":")[2], attributes)] = place

        def end(tag: str) -> None:
            nonlocal depth
            depth -= 1
            self._end_tags[builder.end(tag.rpartition(":")[2])] = skipped + parser.CurrentByteIndex

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = builder.data
        parser.StartDoctypeDeclHandler = lambda *_: refuse("a DMN file may have no DOCTYPE")
        try:
            parser.Parse(content, True)
        except expat.ExpatError as error:
            cause = f"bad XML: {expat.ErrorString(error.code)}"
            raise InputError(cause, self.source, lines + error.lineno, error.offset + 1) from None
        return builder.close()

    def line(self, element: Element) -> int:
        return self._starts[element][0]

    def error(self, element: Element, cause: str) -> InputError:
        return InputError(cause, self.source, self.line(element))

    def start_tag(self, element: Element) -> re.Match[bytes]:
        """Its first group is the tag's name, with its prefix."""
        found = _TAG.match(self.data, self._starts[element][1])
        assert found is not None
        return found

    def content(self, element: Element) -> tuple[int, int] | None:
        """Where the text between its tags starts and ends. None if it is one tag, as in `<a/>`."""
        tag = self.start_tag(element)
        return None if tag[0].endswith(b"/>") else (tag.end(), self._end_tags[element])

    def span(self, element: Element) -> tuple[int, int]:
        """Where it starts and ends, with its tags."""
        tag, content = self.start_tag(element), self.content(element)
        return tag.start(), self.data.index(b">", content[1]) + 1 if content else tag.end()


def text_in(element: Element | None) -> str:
    """The FEEL of an entry or an expression."""
    return "" if element is None else element.findtext("text", "").strip()
