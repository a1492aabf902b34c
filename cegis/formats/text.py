"""From a file to clean text, in one place, and small helpers for line-based readers."""

import math
import os
import re
import sys
from collections.abc import Iterator

from cegis.formats.limits import MAX_FILE_BYTES
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_ENCODING_NAMES = "UTF-8, Windows-1252, or UTF-16 or UTF-32 with a byte order mark"
_MAX_DIGITS = 18


def read_bytes(path: StrPath) -> tuple[bytes, str]:
    """The content, and the name for messages. "-" is standard input."""
    name = os.fspath(path)
    try:
        if name == "-":
            name, data = "<stdin>", sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with open(name, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read: {getattr(error, 'strerror', error)}", name) from error
    check_size(data, name)
    return data, name


def check_size(content: str | bytes, source: str, limit: int = MAX_FILE_BYTES) -> None:
    if len(content) > limit:
        raise InputError(f"too large: the limit is {limit >> 20} MiB", source)


def decode(content: str | bytes, source: str) -> str:
    """Text without byte order marks, in which every line ends in a line feed."""
    check_size(content, source)
    text = content if isinstance(content, str) else _decode_bytes(content, source)
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n")
    text = text.replace("\r", "\n").rstrip("\x1a\0")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = f"it holds a NUL byte, so this is not text in {_ENCODING_NAMES}"
        raise InputError(cause, source, line)
    return text


def _decode_bytes(data: bytes, source: str) -> str:
    from charset_normalizer import from_bytes

    # With no sample to judge by, the library takes the first encoding in which all of it decodes.
    # Its judgement of longer samples takes some 3% of UTF-8 files for Windows-1252.
    match = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        threshold=math.inf,
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"this is not text in {_ENCODING_NAMES}; save it as UTF-8", source)
    return str(match)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, one at a time."""
    number, counted = 1, 0
    for match in re.finditer(r"[^\n]+", text):
        number += text.count("\n", counted, match.start())
        counted = match.end()
        yield number, match[0]


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, stripped of `#` comments and outer blanks, that still hold something."""
    for number, line in numbered_lines(text):
        if content := line.partition("#")[0].strip():
            yield number, content


def natural(word: str, what: str, source: str, line: int | None) -> int:
    if not (word.isascii() and word.isdigit()):
        raise InputError(f"{what} must be a whole number, not {shown(word)}", source, line)
    if len(word) > _MAX_DIGITS:
        raise InputError(f"{what} is past every limit: {shown(word)}", source, line)
    return int(word)


def shown(text: str) -> str:
    """A piece of the user's text, short enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
