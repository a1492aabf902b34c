"""For `--check`: how a file differs from what would be written to it."""

import difflib
import os
import re
from itertools import islice

from cegis.runtime.errors import InputError

_SHOWN_LINES = 20
_SHOWN_CHARACTERS = 200  # of a line
_SECONDS = re.compile(r'(?<=[{ ])"seconds": [\d.e-]+')  # the one part that no two runs share


def how_stale(file: str, wanted: str, *, is_json: bool) -> str | None:
    """None if the file holds exactly this text."""
    advice = "run the command without --check to write it"
    if not os.path.isfile(file):
        return f"{file} does not exist; {advice}"
    try:
        with open(file, encoding="utf-8", errors="surrogateescape", newline="") as stream:
            found = stream.read(2 * len(wanted) + (1 << 16))  # enough to differ, and to show how
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}", file) from error
    if is_json:
        found, wanted = (_SECONDS.sub('"seconds": 0', text) for text in (found, wanted))
    if found == wanted:
        return None
    old, new = found.removeprefix("\ufeff").splitlines(), wanted.splitlines()
    if old == new:
        return f"{file} differs only in its line ends or a byte order mark; {advice}"
    diff = islice(difflib.unified_diff(old, new, n=0), 2, 2 + _SHOWN_LINES)  # past the titles
    shown = [line[:_SHOWN_CHARACTERS].rstrip().encode(errors="replace").decode() for line in diff]
    return "\n".join([f"{file} is out of date; {advice}", *shown])
