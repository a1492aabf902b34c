"""Choose the writer for a format."""

import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import PurePath

from attrs import frozen

from cegis.formats.reading import format_by_extension, format_named
from cegis.formats.writers.common import checked_name
from cegis.logic.fields import Signature
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath


@frozen
class Writer:
    """An output format. A new one is a module with `write`, and an entry in `WRITERS`."""

    module: str  # imported on first use
    function: str = "write"  # takes a spec, programs by output, and perhaps a name; gives the text
    extensions: tuple[str, ...] = ()  # besides the format's own name
    comment: tuple[str, str] = ("#", "")  # what opens and what closes one
    takes_fields: bool = True
    takes_name: bool = False


_HOME = "cegis.formats.writers"
_SLASHES = ("//", "")
WRITERS = {
    "cegis": Writer(f"{_HOME}.language"),
    "pla": Writer(f"{_HOME}.pla", takes_fields=False),
    "smt2": Writer(f"{_HOME}.smtlib", comment=(";", ""), takes_name=True),
    "python": Writer(f"{_HOME}.python", extensions=("py",), takes_name=True),
    "c": Writer(f"{_HOME}.c", comment=_SLASHES, takes_name=True),
    "header": Writer(
        f"{_HOME}.c", "write_header", extensions=("h", "hpp"), comment=_SLASHES, takes_name=True
    ),
    "verilog": Writer(
        f"{_HOME}.verilog", extensions=("v", "sv"), comment=_SLASHES, takes_name=True
    ),
    "bnet": Writer(f"{_HOME}.bnet", takes_fields=False),
    "csv": Writer(f"{_HOME}.table"),
    "dmn": Writer(f"{_HOME}.dmn", comment=("<!--", " -->")),
    "sygus": Writer(f"{_HOME}.smtlib", "write_sygus", comment=(";", ""), takes_fields=False),
}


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
    signatures = [spec.signature, *(program.signature for program in programs.values())]
    check_writable(format, signatures, name=name)
    if spec.format == "dmn" and format not in ("cegis", "csv", "dmn"):
        from cegis.formats.dmn.caveats import caveats_of

        for output in filter(caveats_of(spec, None).computed, programs):
            cause = f"{output!r} is computed in FEEL, which cannot be written as {format}"
            raise InputError(cause, spec.source)
    writer = WRITERS[format]
    write = getattr(import_module(writer.module), writer.function)
    text: str = write(spec, programs) if name is None else write(spec, programs, name)
    return text


def with_remarks(format: str, text: str, remarks: Sequence[str]) -> str:
    """The text of a file, with a comment near its top for each remark."""
    lines = text.splitlines(keepends=True)
    opening, closing = WRITERS[format].comment
    # A table has no version line, and Python takes `coding=` on its second line for an order.
    place = {"csv": 0, "python": 2}.get(format, 1)
    for remark in reversed(remarks):
        plain = re.sub(r"[^\w .:=%()\'-]|-(?=-)", " ", remark, flags=re.ASCII)
        lines.insert(place, f"{opening} Note: {plain}.{closing}\n")
    return "".join(lines)


def check_writable(
    format: str, signatures: Sequence[Signature] = (), *, name: str | None = None
) -> None:
    """Refuse what `emit` would, as far as that can be told before there are programs."""
    writer = WRITERS[format]
    if not (writer.takes_fields or all(signature.is_bits for signature in signatures)):
        choices = ", ".join(key for key, other in WRITERS.items() if other.takes_fields)
        cause = f"{format} holds only bits, and this spec has typed fields"
        raise InputError(f"{cause}; choose from {choices}")
    if name is not None:
        if not writer.takes_name:
            choices = ", ".join(key for key, other in WRITERS.items() if other.takes_name)
            raise InputError(f"a name for functions or a module goes with {choices}")
        checked_name(name)


def emit_format(name: str) -> str:
    """The format that this name or extension stands for."""
    return _by_extension(name) or format_named(name, tuple(WRITERS))


def format_of_path(path: StrPath) -> str | None:
    """The format that a file of this name would be written in, if its extension tells."""
    return _by_extension(PurePath(path).suffix) or format_by_extension(path, tuple(WRITERS))


def _by_extension(extension: str) -> str | None:
    wanted = extension.lower().lstrip(".")
    return next((key for key, writer in WRITERS.items() if wanted in writer.extensions), None)
