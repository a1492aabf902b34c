"""The rows of a CSV file, whatever separates its cells."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice

from cegis.formats.tables.grid.header import SAMPLE_ROWS, Row, Sheet, usual_width
from cegis.runtime.errors import InputError

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "blanks"}
_DECLARED = re.compile(r'\s*+"?sep=([,;\t|])"?[,;]*\n', re.IGNORECASE)


def read_delimited(text: str, source: str, usual: str = ",") -> Sheet:
    """`usual` is the separator that wins a tie."""
    # Accents get one spelling, and blanks after a closing quote would upset the csv module.
    text = re.sub(r'" ++(?=[,;\t|\n]|$)', '"', unicodedata.normalize("NFC", text))
    if declared := _DECLARED.match(text):
        separator = declared[1]
        text = "\n" * declared[0].count("\n") + text[declared.end() :]
    else:
        separator = _separator(text, usual, source)
    rows = list(_rows(text, separator, source))
    if not rows:
        raise InputError("this file is empty", source)
    return Sheet(rows, source, f"separated by {_SEPARATORS[separator]}", separator)


def _rows(text: str, separator: str, source: str) -> Iterator[Row]:
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "a quote is out of place"
        raise InputError(f"{cause} ({error})", source, line) from None


def _separator(text: str, usual: str, source: str) -> str:
    """The one that splits most of the first rows alike."""
    head = text[: 1 << 20]

    def merit(separator: str) -> tuple[bool, int, bool]:
        rows: list[Row] = []
        with suppress(InputError):
            rows += islice(_rows(head, separator, source), SAMPLE_ROWS)
        width, count = usual_width(rows)
        # Blanks occur inside cells too, so they are the last resort.
        return width > 1 and separator != " ", count if width > 1 else 0, separator == usual

    return max(_SEPARATORS, key=merit)
