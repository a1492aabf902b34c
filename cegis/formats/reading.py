"""Choose the reader for a file."""

import os
import re
from importlib import import_module
from pathlib import PurePath
from typing import Unpack

from attrs import evolve

from cegis.formats.foreign import refuse_foreign, refuse_packed
from cegis.formats.functions.naming import split_path
from cegis.formats.tables.options import TableKeywords, TableOptions
from cegis.formats.text import check_size, decode, read_bytes, shown
from cegis.logic.fields import Signature
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError, close_match
from cegis.runtime.files import StrPath
from cegis.runtime.keywords import takes

# Each reader takes (text, source) and is imported on first use.
_READERS = {
    "cegis": "language.specs:parse_cegis",
    "pla": "pla:parse_pla",
    "bnet": "bnet:parse_bnet",
    "aiger": "circuits.aiger:parse_aiger",
    "blif": "circuits.blif:parse_blif",
    "bench": "circuits.bench:parse_bench",
    "dimacs": "circuits.dimacs:parse_dimacs",
    "smt2": "sygus:parse_smtlib",
    "sygus": "sygus:parse_sygus",
}
TABLE_FORMATS = ("csv", "tsv", "markdown", "workbook", "dmn")
READ_FORMATS = (*_READERS, *TABLE_FORMATS)
_ALIASES = {
    **{"aag": "aiger", "aig": "aiger", "cnf": "dimacs", "espresso": "pla", "tab": "tsv"},
    **{"sl": "sygus", "sy": "sygus", "smt": "smt2", "smtlib": "smt2", "smt-lib": "smt2"},
    **{"md": "markdown"} | dict.fromkeys(("xlsx", "xlsm", "xls", "ods"), "workbook"),
}
_SIGNS = {  # a line that no other format has
    "cegis": r"(?i:outputs[ \t]+[\w\"])",
    "pla": r"(?i:\.i[ \t]+\d)",
    "bnet": r"(?i:targets[ \t]*,[ \t]*(?:factors|functions)\b)",
    "aiger": r"aag(?: +\d+){5}",
    "blif": r"(?i:\.(?:names|inputs|outputs)\s)",
    "bench": r"(?i:OUTPUT[ \t]*\()",
    "dimacs": r"(?i:p[ \t]+cnf\s)",
    "sygus": r"\([ \t]*synth-(?:fun|inv)\s",
    "smt2": r"\([ \t]*assert[\s(]",
    "markdown": r"\|[ :]*+---",
    "dmn": r"<(?:\w+:)?decisionTable\b",
}


@takes(TableKeywords)
def read_spec(
    path: StrPath,
    *,
    format: str | None = None,
    inputs: str | Signature | None = None,
    **table: Unpack[TableKeywords],
) -> Spec:
    """Read a spec in any format. "-" is standard input, and `FILE.py:NAME` a Python function.

    `inputs` declares or narrows a function's parameters. The other keywords are a table's.
    """
    if format is None and split_path(path):
        from cegis.formats.functions.locating import code_at
        from cegis.formats.functions.reading import read_alone

        TableOptions(**table).refuse(list(table), "goes with a table", os.fspath(path))
        return read_alone(code_at(path).narrowed(inputs)).spec()
    if inputs is not None:
        raise InputError("--inputs goes with -e or a Python function; a SPEC has its own")
    data, source = read_bytes(path)
    return parse_spec(data, format=format or _format_of(data, source), source=source, **table)


@takes(TableKeywords)
def parse_spec(
    text: str | bytes,
    *,
    format: str = "cegis",
    source: str = "<text>",
    **table: Unpack[TableKeywords],
) -> Spec:
    """Like `read_spec`, for content at hand."""
    format, options = format_named(format, READ_FORMATS), TableOptions(**table)
    check_size(text, source)
    if format != "workbook":
        refuse_packed(text, source)
    if format in TABLE_FORMATS:
        from cegis.formats.tables.reader import parse_table

        return evolve(parse_table(text, format, source, options), source=source, format=format)
    options.refuse(["target"], "goes with a table; --only picks an output", source)
    options.refuse(list(table), "goes with a table", source)
    content = text if format == "aiger" and _is_binary_aiger(text) else decode(text, source)
    if not content.strip():
        raise InputError("this file is empty", source)
    module, _, function = _READERS[format].partition(":")
    spec: Spec = getattr(import_module(f"cegis.formats.{module}"), function)(content, source)
    return evolve(spec, source=source, format=format)


def read_table_bytes(path: StrPath, format: str | None) -> tuple[bytes, str, str]:
    """A table's content, its format, and its name for messages."""
    data, source = read_bytes(path)
    format = format_named(format or _format_of(data, source), READ_FORMATS)
    if format not in TABLE_FORMATS:
        raise InputError(f"expected a rule table, in one of {', '.join(TABLE_FORMATS)}", source)
    return data, format, source


def _format_of(data: bytes, source: str) -> str:
    if format := format_by_extension(source, READ_FORMATS) or sniff(data, source):
        return format
    if not data.strip():
        raise InputError("this file is empty", source)
    cause = f"cannot tell the format; give --format, one of {', '.join(READ_FORMATS)}"
    raise InputError(cause, source)


def format_named(name: str, choices: tuple[str, ...]) -> str:
    key = name.lower().lstrip(".")
    key = _ALIASES.get(key, key)
    if key not in choices:
        cause = f"unknown format {shown(name)}{close_match(name, choices)}"
        raise InputError(f"{cause}; choose from {', '.join(choices)}")
    return key


def format_by_extension(path: StrPath, choices: tuple[str, ...]) -> str | None:
    extension = PurePath(path).suffix.lower()[1:]
    key = _ALIASES.get(extension, extension)
    return key if key in choices else None


def stated_format(path: StrPath, format: str | None) -> str | None:
    """The format that is given, or else the extension's. None if only the content can tell."""
    if format:
        return format_named(format, READ_FORMATS)
    return format_by_extension(path, READ_FORMATS)


def sniff(data: bytes, source: str) -> str | None:
    """The format, if the content shows the sign of exactly one."""
    if _is_binary_aiger(data):
        return "aiger"
    refuse_packed(data, source)
    text = decode(data, source)
    head = text[: 1 << 20]
    found = [name for name, sign in _SIGNS.items() if re.search(rf"(?m)^[ \t]*+{sign}", head)]
    if not found:
        refuse_foreign(head, source)
    return found[0] if len(found) == 1 else None


def _is_binary_aiger(content: str | bytes) -> bool:
    return isinstance(content, bytes) and re.match(rb"aig +\d", content) is not None
