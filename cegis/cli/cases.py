"""`cegis cases`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cegis.cli import shared as flags
from cegis.cli.exits import UNDECIDED
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.cases.api import cases, read_for_cases
from cegis.jobs.cases.result import CasesResult
from cegis.jobs.cases.writing import csv_of, pytest_of
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.files import refuse_overwriting, write_atomically

_ENDINGS = (".csv", ".json", ".py")


def command(
    file: Annotated[str, Argument(metavar="SPEC", help="A table, a spec or a function.")],
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="FILE", help="Write a .csv, .json or .py file."),
    ] = None,
    function: Annotated[
        str | None,
        Option(metavar="MODULE:NAME", help="Write a pytest file that tests this function."),
    ] = None,
    only: flags.Only = None,
    inputs: Annotated[
        str | None, Option(metavar="FIELDS", help="Declare or narrow a function's parameters.")
    ] = None,
    format_name: flags.Format = None,
    timeout: flags.Timeout = None,
    as_json: flags.Json = False,
    *,
    table: TableKeywords,
) -> None:
    """Give few inputs with their right outcomes, which catch every small edit that matters.

    Exit codes: 0 they do, 2 bad input, 3 a limit was reached, so some edit may go uncaught.
    """
    if function is None and output and output.endswith(".py") and ".py:" in file:
        function = file
    ending = _ending(output, function, as_json)
    for source in (file, file.rpartition(":")[0], (function or "").rpartition(":")[0]):
        refuse_overwriting(output, source)
    clock = flags.Clock(timeout)
    try:
        with clock.enforced():
            spec = read_for_cases(Path(file), inputs, format_name, table)
        result = cases(spec, only=only, timeout=clock.remaining())
    except Stopped as stop:
        result = CasesResult(incomplete=(str(stop),))
    flags.warn(result.notes, "note")
    flags.warn(result.warnings)
    if result.cases or not result.incomplete:
        if output:
            write_atomically(output, _text(result, ending, function, Path(output).parent))
        elif not as_json:
            print(_text(result, ending, function, Path()), end="")
    if as_json:
        print(json.dumps(result.to_json()))
    flags.warn([_summary(result)], "unknown" if result.incomplete else "complete")
    raise Exit(UNDECIDED if result.incomplete else 0)


def _ending(output: str | None, function: str | None, as_json: bool) -> str:
    if output is None:
        if function and as_json:
            raise InputError("--function writes a pytest file; with --json, give it -o FILE.py")
        return ".py" if function else ".csv"
    ending = Path(output).suffix.lower()
    if ending not in _ENDINGS:
        raise InputError(f"the name must end in {', '.join(_ENDINGS)}", output)
    if (ending == ".py") != (function is not None):
        raise InputError("a .py file and --function MODULE:NAME go together", output)
    return ending


def _text(result: CasesResult, ending: str, function: str | None, folder: Path) -> str:
    if ending == ".json":
        return json.dumps(result.to_json(), indent=2) + "\n"
    return pytest_of(result, function, folder) if function else csv_of(result)


def _summary(result: CasesResult) -> str:
    if not result.cases:
        return "; ".join(result.incomplete) or "the spec fixes no outcome"
    rules = "1 rule" if result.rules == 1 else f"{result.rules:,} rules"
    rules = f"its {rules}" if result.are_written else f"{rules} derived from it"
    catch = "1 case catches" if len(result.cases) == 1 else f"{len(result.cases):,} cases catch"
    edits = "1 single edit" if result.edits == 1 else f"{result.edits:,} single edits"
    caught = f"{catch} {edits} of {rules}"
    return "; ".join([caught, *(result.incomplete or ["the others change nothing"])])
