"""Tell whether a path or a text stands for a function, without loading the reader."""

import os
import re
from typing import Any

_PATH = re.compile(r"(.+\.pyw?)(?:::?([^\W\d][\w.]*))?", re.IGNORECASE)
_DEFINITION = re.compile(r"^[ \t]*+(?:async +)?def +\w+ *[(\[]|\A\s*lambda\b[^:\n]*:", re.MULTILINE)


def split_path(path: Any) -> tuple[str, str | None] | None:
    """The file and the name, if this is `FILE.py:NAME` or `FILE.py`."""
    if not isinstance(path, str | os.PathLike):
        return None
    match = _PATH.fullmatch(str(os.fspath(path)))
    return None if match is None else (match[1], match[2])


def holds_definition(text: str) -> bool:
    return bool(_DEFINITION.search(text))
