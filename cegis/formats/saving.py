"""Write an edited text back as its file was saved: in its encoding, and with its line ends."""

import re
from collections.abc import Container
from contextlib import suppress
from difflib import SequenceMatcher

from cegis.formats.text import decode
from cegis.runtime.errors import InputError

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")
_LINE = re.compile(r"([^\r\n]*)(\r\r\n|\r\n|\r|\n|\Z)")


def _encoding_of(data: bytes, text: str) -> str:
    for encoding in _ENCODINGS:
        with suppress(UnicodeError, InputError):
            if decode(data.decode(encoding), "") == text:
                break
    return encoding


def without_lines(data: bytes, text: str, numbers: Container[int]) -> bytes:
    """`data`, whose text is `text`, less the lines of these numbers. All other bytes stay."""
    encoding = _encoding_of(data, text)
    lines = enumerate(_LINE.finditer(data.decode(encoding)), 1)
    return "".join(line[0] for number, line in lines if number not in numbers).encode(encoding)


def as_saved(data: bytes, old: str, new: str) -> bytes:
    """`new` in the encoding of `data`, whose text is `old`. Lines that stay keep their bytes."""
    encoding = _encoding_of(data, old)
    raw = data.decode(encoding)
    mark = "\ufeff" if raw.startswith("\ufeff") else ""
    before, after = old.split("\n"), new.split("\n")
    saved = _LINE.findall(raw.removeprefix(mark))[: len(before)]
    usual = saved[0][1] or "\n"
    lines: list[tuple[str, str]] = []  # each with its end
    for kind, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        lines += saved[i:j] if kind == "equal" else [(line, usual) for line in after[k:m]]
    text = "".join(line + (end or usual) for line, end in lines[:-1]) + lines[-1][0]
    try:
        return (mark + text).encode(encoding)
    except UnicodeError:  # a name from the spec that an old code page lacks
        return new.encode()
