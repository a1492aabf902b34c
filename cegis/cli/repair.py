"""`cegis repair`."""

import json
import os
import signal
import sys
from collections.abc import Iterator
from typing import Annotated

from attrs import evolve
from typer import Argument, Exit, Option

from cegis import formats
from cegis.cli import INTERRUPTED
from cegis.cli import shared as flags
from cegis.cli.delivery import Delivery, OutputFlags
from cegis.cli.progress import ProgressLine
from cegis.cli.summary import counted, minimality, values_text
from cegis.formats.candidates import CandidateFile
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.options import RepairOptions
from cegis.jobs.repair.api import read_spec_for, repair
from cegis.jobs.repair.result import Repair, RepairedOutput
from cegis.jobs.run.result import Interrupted
from cegis.logic.names import quote
from cegis.logic.types import value_text
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.files import refuse_overwriting, write_atomically
from cegis.runtime.keywords import picked


def command(
    spec_file: Annotated[str, Argument(metavar="SPEC", help="What the program must meet.")],
    program_file: Annotated[
        str | None, Argument(metavar="[PROGRAM_FILE]", help="A file of programs, or a rule table.")
    ] = None,
    program: Annotated[
        str | None, Option(metavar="TEXT", help="The program itself. ?? is a hole to fill.")
    ] = None,
    inputs: flags.Inputs = None,
    format_name: flags.Format = None,
    program_format: Annotated[
        str | None, Option(metavar="NAME", help="The program's format, if not its extension.")
    ] = None,
    *,
    options: RepairOptions,
    output: OutputFlags,
) -> None:
    """Make a program meet a spec with the fewest edits, and show them as a diff.

    Exit codes: 0 repaired or already right, 1 unrealizable, 2 bad input, 3 undecided,
    130 interrupted.
    """
    clock = flags.Clock(options.get("timeout"))
    if (program_file is None) == (program is None):
        raise InputError("give the program either as a file or with --program")
    own_suffixes = ("", _suffix(program_file) or ".cegis")
    is_own_format = "emit" not in output and _suffix(output.get("output")) in own_suffixes
    if is_own_format:
        output["emit"] = "cegis"
    else:
        refuse_overwriting(output.get("output"), program_file)
    delivery = Delivery.from_flags(output, spec_file)
    delivery.spare_logs(options.get("log"), options.get("resume"))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # also keeps the best result
    try:
        with clock.enforced():
            file = (
                CandidateFile.read(program_file, program_format)
                if program_file is not None
                else CandidateFile(os.fsencode(program or ""), "<program>", "cegis")
            )
            table = picked(TableKeywords, options)
            spec = read_spec_for(file, spec_file, table, format=format_name, inputs=inputs)
    except Stopped as stop:
        delivery.nothing_read(str(stop), options.get("timeout"))
    flags.warn(spec.notes, "note")
    delivery.accept(spec)
    with ProgressLine() as progress:
        options["timeout"] = clock.remaining()
        options["on_activity"] = progress.update
        try:
            result = repair(spec, file, **options)
            code = flags.EXIT_CODES[result.status]
        except Interrupted as stop:
            assert isinstance(stop.result, Repair)
            result, code = stop.result, INTERRUPTED
    flags.warn(result.warnings)
    _deliver(result, delivery, is_own_format)
    raise Exit(code)


def _suffix(path: str | None) -> str:
    return os.path.splitext(path or "")[1].lower()


def _content(result: Repair, delivery: Delivery, is_own_format: bool) -> str | bytes:
    if is_own_format:
        return result.data
    if delivery.format is None and _suffix(delivery.file) == ".json":
        return json.dumps(result.to_json()) + "\n"
    spec = evolve(result.spec, outputs=tuple(result.programs))
    return formats.emit(delivery.format or "cegis", spec, result.programs, name=delivery.name)


def _deliver(result: Repair, delivery: Delivery, is_own_format: bool) -> None:
    """A file is written only if every output is repaired."""
    content = _content(result, delivery, is_own_format) if result else None
    emitted = content if isinstance(content, str) and delivery.file is None else None
    if delivery.as_json:
        print(json.dumps(result.to_json() | ({"emitted": emitted} if emitted else {})))
    else:
        sys.stdout.write(emitted or "")
        report = result.diff + "".join(f"# {line}\n" for line in _summary(result))
        (sys.stderr if emitted else sys.stdout).write(report)
    if delivery.file is not None and content is None:
        flags.warn([f"{delivery.file} is not written, since there is no full repair"])
    elif delivery.file is not None and content is not None:
        write_atomically(delivery.file, content)


def _summary(result: Repair) -> Iterator[str]:
    for output in result.outputs:
        yield f"{quote(output.name)}: {_verdict(output)}"
        for example in output.witness:
            yield f"  {values_text(example.inputs)}"
        for change in output.changes:
            why = "as the spec requires" if change.is_required else "where the spec allows either"
            values = f"{value_text(change.before)} becomes {value_text(change.after)}"
            yield f"  at {values_text(change.inputs)}: {values}, {why}"
    yield f"{result.status}: {counted(result.queries, 'query')}, {result.seconds:.2f} s"


def _verdict(output: RepairedOutput) -> str:
    queries = counted(output.queries, "query")
    if output.edits is None:
        verdict = f"{output.status} after {queries}: {output.reason}"
        if (output.lower_bound or 0) > 1 and output.status == "unknown":
            verdict += f" (it takes {output.lower_bound} edits or more)"
        return verdict
    if not output.edits:
        return f"no edit needed, verified, {queries}"
    proof = minimality(output.minimal, output.lower_bound)
    reason = f" ({output.reason})" if output.reason else ""
    return f"{counted(output.edits, 'edit')}, verified, {proof}, {queries}{reason}"
