"""The rows of a table on a Markdown page."""

import html
import re
import unicodedata
from collections.abc import Sequence

from cegis.formats.tables.grid.delimited import read_delimited
from cegis.formats.tables.grid.header import Row, Sheet
from cegis.runtime.errors import InputError

# The line under a table's header. A row of wildcards has no two dashes in a row.
_RULER = re.compile(r"(?=.*[|+])(?=.*(?:--|:-|-:|==))[-=+|: \t]+")
_FENCE = re.compile(r" {0,3}(?:```|~~~)")
_MARKUP = re.compile(r"(`|\*\*|__)(.+)\1")
_NOT_PLAIN = re.compile(r"[\\`&]|\*\*|__")


def is_markdown(text: str) -> bool:
    """Whether text of no stated format starts with such a table."""
    lines = text.split("\n", 20)[:20]
    return any("|" in line and _RULER.fullmatch(line) for line in lines[1:]) or bool(
        _FENCE.match(text.lstrip())
    )


def count_tables(text: str) -> int:
    """Of those among which `read_markdown` chooses."""
    prose, code = _split_by_fences(text.split("\n"))
    return len(_tables(prose) or _tables(code))


def read_markdown(text: str, which: str | None, source: str) -> Sheet:
    """The table of that number, or else the first. Code blocks count if the page has no other."""
    lines = unicodedata.normalize("NFC", text).split("\n")
    prose, code = _split_by_fences(lines)
    tables = _tables(prose) or _tables(code)
    if not tables and any(code):
        return read_delimited("\n".join(code), source)
    if not tables:
        raise InputError("no table here: its header needs a line such as |---|---| below", source)
    numbers = [str(number) for number in range(1, len(tables) + 1)]
    if which not in (None, *numbers):
        raise InputError(f"--sheet takes a table's number here, from 1 to {len(tables)}", source)
    rows = tables[numbers.index(which or "1")]
    if not any(rows[0].cells):
        raise InputError("this table's header is empty", source, rows[0].line)
    for other in tables[1:]:
        if which is None and other[0].cells == rows[0].cells:
            cause = "this table may continue the first; join them, or choose one with --sheet 1"
            raise InputError(cause, source, other[0].line)
    origin = "in Markdown"
    if len(tables) > 1:
        origin += f", table {which or 1} of {len(tables)} (--sheet)"
    return Sheet(rows, source, origin, "|")


def _split_by_fences(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """The lines outside code blocks, and those inside. Each list has blanks for the other's."""
    prose, code = [""] * len(lines), [""] * len(lines)
    is_code = False
    for index, line in enumerate(lines):
        if _FENCE.match(line):
            is_code = not is_code
            prose[index] = "```"  # it ends a table, as any text does
        else:
            (code if is_code else prose)[index] = line
    return prose, code


def _tables(lines: Sequence[str]) -> list[list[Row]]:
    tables: list[list[Row]] = []
    is_open = False
    for index, line in enumerate(lines):
        before = lines[index - 1] if index else ""
        after = lines[index + 1] if index + 1 < len(lines) else ""
        if _RULER.fullmatch(line) or not line.strip():
            continue
        if "|" not in line:
            is_open = False
        elif _RULER.fullmatch(after) and not (is_open and before.strip()):
            tables.append([Row(index + 1, _cells(line))])
            is_open = True
        elif is_open and any(cells := _cells(line)):
            tables[-1].append(Row(index + 1, cells))
    return tables


def _cells(line: str) -> list[str]:
    if not _NOT_PLAIN.search(line):
        inner = line.strip().removeprefix("|").removesuffix("|")
        return [cell.strip() for cell in inner.split("|")]
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [_without_markup(cell.strip()) for cell in re.split(r"(?<!\\)\|", inner)]


def _without_markup(cell: str) -> str:
    match = _MARKUP.fullmatch(cell)
    if match:
        cell = match[2]
    return html.unescape(re.sub(r"\\([|*_<>\[\]#-])", r"\1", cell)).strip()
