"""`cegis diff`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cegis.cli import shared as flags
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.diff.api import MAX_CHANGES, diff, read_sides
from cegis.jobs.diff.reports import markdown_lines, text_lines
from cegis.jobs.diff.result import DiffResult
from cegis.oracles.forms import is_function
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError

_EXIT_CODES = {"same": 0, "different": 1, "unknown": 3}
# As a diff driver, git gives a path, and each version's file, hash and mode. A rename has more.
_FROM_GIT = (7, 9)


def command(
    files: Annotated[
        list[str], Argument(metavar="OLD NEW", help="Tables, specs, circuits or functions.")
    ],
    to: Annotated[
        list[str] | None,
        Option("--to", metavar="OUTCOME", help="Only changes to this outcome. Repeatable."),
    ] = None,
    from_: Annotated[
        list[str] | None,
        Option("--from", metavar="OUTCOME", help="Only changes from this outcome. Repeatable."),
    ] = None,
    where: Annotated[
        str | None, Option(metavar="CONDITION", help="Only inputs that meet it.")
    ] = None,
    only: flags.Only = None,
    inputs: Annotated[
        str | None, Option(metavar="FIELDS", help="Declare or narrow a function's parameters.")
    ] = None,
    max_changes: Annotated[
        int, Option(min=1, metavar="N", help="List so many changes.")
    ] = MAX_CHANGES,
    format_name: flags.Format = None,
    timeout: flags.Timeout = None,
    as_json: flags.Json = False,
    as_markdown: Annotated[
        bool, Option("--markdown", help="Print a table for a pull request.")
    ] = False,
    *,
    table: TableKeywords,
) -> None:
    """List every change of outcome from OLD to NEW, the largest first.

    Exit codes: 0 no change, 1 some change, 2 bad input, 3 undecided.
    """
    is_git = len(files) in _FROM_GIT
    if len(files) != 2 and not is_git:
        raise InputError("give two files: the old version and the new")
    if as_json and as_markdown:
        raise InputError("choose one of --json and --markdown")
    old, new = (files[1], files[4]) if is_git else files
    clock = flags.Clock(timeout)
    paths = Path(old), Path(new)
    compare = partial(diff, to=to, from_=from_, where=where, only=only, max_changes=max_changes)
    try:
        if any(map(is_function, paths)):  # a function is read beside the other side
            result = compare(*paths, inputs=inputs, format=format_name, timeout=timeout, **table)
        else:
            with clock.enforced():
                specs = read_sides(*paths, inputs, format_name, table)
            result = compare(*specs, timeout=clock.remaining())
    except Stopped as stop:
        result = DiffResult(status="unknown", incomplete=(str(stop),))
    flags.warn(result.notes, "note")
    flags.warn(result.warnings)
    if as_json:
        print(json.dumps(result.to_json()))
    elif as_markdown:
        names = (files[0], files[0]) if is_git else (old, new)
        print(*markdown_lines(result, *names), sep="\n")
    else:
        heading = [f"cegis diff {files[0]}"] if is_git else []
        print(*heading, *text_lines(result), sep="\n")
    # git takes any other code for a crash of its driver.
    raise Exit(0 if is_git and result.status != "unknown" else _EXIT_CODES[result.status])
