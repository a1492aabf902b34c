"""Choose the writer for a format."""

import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import PurePath
from typing import Any

from attrs import evolve

from cegis.formats.reading import format_by_extension, format_named
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldProgram
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath

# A writer for bits and one for fields. Each takes (spec, programs) and is imported on first use.
_WRITERS = {
    "cegis": ("writers.formulas:write_cegis", "writers.typed.language:write_cegis"),
    "pla": ("writers.pla:write_pla", None),
    "smt2": ("writers.formulas:write_smt2", "writers.typed.smtlib:write_smt2"),
    "python": ("writers.code:write_python", "writers.typed.python:write_python"),
    "c": ("writers.code:write_c", "writers.typed.c:write_c"),
    "header": ("writers.code:write_c", "writers.typed.c:write_c"),
    "verilog": ("writers.code:write_verilog", "writers.typed.verilog:write_verilog"),
    "bnet": ("writers.formulas:write_bnet", None),
    "csv": ("writers.table:write_csv", "writers.table:write_csv"),
    "dmn": ("writers.dmn:write_dmn", "writers.dmn:write_dmn"),
    "sygus": ("writers.formulas:write_sygus", None),
}
EMIT_FORMATS = tuple(_WRITERS)
_NAMED = ("python", "c", "header", "verilog", "smt2")  # their writers also take a name
_COMMENTS = {"smt2": (";", ""), "dmn": ("<!--", " -->")}
_COMMENTS |= dict.fromkeys(("c", "header", "verilog"), ("//", ""))
_HEADERS = ("h", "hpp")


def emit(
    format: str, spec: Spec, programs: Mapping[str, Program], *, name: str | None = None
) -> str:
    """The programs, given by output name, as the text of a file. They come in the spec's order.

    `name` names the Verilog module, or the only function, or is the prefix of several.
    """
    format = emit_format(format)
    if unknown := programs.keys() - set(spec.outputs):
        raise InputError(f"the spec has no output {min(unknown)!r}", spec.source)
    programs = {output: programs[output] for output in spec.outputs if output in programs}
    typed = spec.signature is not None or any(
        isinstance(p, FieldProgram) for p in programs.values()
    )
    check_writable(format, typed=typed, name=name)
    if name is not None and format == "smt2" and not typed:
        spec, programs, name = *_renamed(spec, programs, name), None
    module, _, function = str(_WRITERS[format][typed]).partition(":")
    writer = getattr(import_module(f"cegis.formats.{module}"), function)
    options: dict[str, Any] = {"header": True} if format == "header" else {}
    text: str = writer(spec, programs, *([] if name is None else [name]), **options)
    return text


def with_remarks(format: str, text: str, remarks: Sequence[str]) -> str:
    """The text of a file, with a comment near its top for each remark."""
    lines = text.splitlines(keepends=True)
    opening, closing = _COMMENTS.get(format, ("#", ""))
    # A table has no version line, and Python takes `coding=` on its second line for an order.
    place = {"csv": 0, "python": 2}.get(format, 1)
    for remark in reversed(remarks):
        plain = re.sub(r"[^\w .:=%()\'-]|-(?=-)", " ", remark, flags=re.ASCII)
        lines.insert(place, f"{opening} Note: {plain}.{closing}\n")
    return "".join(lines)


def check_writable(format: str, *, typed: bool = False, name: str | None = None) -> None:
    """Refuse what `emit` would, as far as that can be told before there are programs."""
    if _WRITERS[format][typed] is None:
        choices = ", ".join(key for key, writers in _WRITERS.items() if writers[typed])
        cause = f"{format} holds only bits, and this spec has typed fields"
        raise InputError(f"{cause}; choose from {choices}")
    if name is not None:
        from cegis.formats.writers.common import checked_name

        if format not in _NAMED:
            raise InputError(f"a name for functions or a module goes with {', '.join(_NAMED)}")
        checked_name(name)


def emit_format(name: str) -> str:
    """The format that this name or extension stands for."""
    return "header" if name.lower().lstrip(".") in _HEADERS else format_named(name, EMIT_FORMATS)


def format_of_path(path: StrPath) -> str | None:
    """The format that a file of this name would be written in, if its extension tells."""
    if PurePath(path).suffix.lower()[1:] in _HEADERS:
        return "header"
    return format_by_extension(path, EMIT_FORMATS)


def _renamed(
    spec: Spec, programs: Mapping[str, Program], name: str
) -> tuple[Spec, Mapping[str, Program]]:
    """SMT-LIB over bits names each function after its output."""
    from cegis.formats.writers import common, keywords

    names = common.function_names(programs, name, keywords.SMT_LIB)
    parameters = {new: spec.parameters_of(old) for old, new in names.items()}
    spec = evolve(spec, outputs=tuple(parameters), parameters=parameters)
    return spec, {names[old]: program for old, program in programs.items()}
