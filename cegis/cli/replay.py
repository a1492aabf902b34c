"""`cegis replay`."""

import json
import os
from typing import Annotated

from typer import Argument, Exit, Option

from cegis import formats
from cegis.cli import shared as flags
from cegis.formats.functions.naming import split_path
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.logs.file import read_log
from cegis.jobs.replay import replay
from cegis.runtime.errors import InputError


def command(
    log: Annotated[str, Argument(metavar="LOG", help="A log of `cegis synth`.")],
    spec_file: Annotated[
        str | None, Argument(metavar="[SPEC]", help="Default: the file that the log names.")
    ] = None,
    rule: flags.RuleName = None,
    program_class: Annotated[
        str | None,
        Option("--class", metavar="NAME", help="The run's class, if your rule reads it."),
    ] = None,
    format_name: flags.Format = None,
    timeout: flags.Timeout = None,
    as_json: flags.Json = False,
    *,
    table: TableKeywords,
) -> None:
    """Check that each answer in a log is true of the spec, and keeps the rule.

    Exit codes: 0 all are, 1 some line is false, 2 bad input, 3 undecided.
    """
    clock = flags.Clock(timeout)
    if spec_file is None:
        named = read_log(log).header.get("spec")
        spec_file = str(named.get("source")) if isinstance(named, dict) else ""
        path, _ = split_path(spec_file) or (spec_file, None)
        if not os.path.isfile(path):
            raise InputError(f"its spec {spec_file!r} is not a file here; name the spec", log, 1)
    spec = formats.read_spec(spec_file, format=format_name, **table)
    outcome = replay(log, spec, rule=rule, program_class=program_class, timeout=clock.remaining())
    if as_json:
        faults = [{"line": line, "fault": fault} for line, fault in outcome.faults]
        head = {"version": 1, "status": outcome.status, "queries": outcome.queries}
        print(json.dumps(head | {"faults": faults}))
    else:
        for line, fault in outcome.faults:
            print(f"{log}:{line}: {fault}")
        verdict = f"{len(outcome.faults)} faults" if outcome.faults else outcome.status
        print(f"{verdict}: {outcome.queries} queries checked against {spec.source}")
    raise Exit(flags.EXIT_CODES[outcome.status])
