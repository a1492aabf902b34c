"""`cegis simplify` of a DMN model, in place."""

import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from typer import Exit

from cegis.cli import shared as flags
from cegis.cli.delivery import Delivery
from cegis.cli.summary import counted
from cegis.formats.dmn.selection import Selection
from cegis.formats.saving import as_saved
from cegis.formats.tables.options import TableOptions
from cegis.jobs.simplify.dmn import TableChange, simplify_model
from cegis.logic.names import quote
from cegis.runtime.errors import InputError
from cegis.runtime.files import write_atomically


def simplify_file(
    data: bytes, source: str, table: Mapping[str, Any], options: Mapping[str, Any], to: Delivery
) -> NoReturn:
    """The model, with fewer rules in its tables and nothing else changed."""
    reading = TableOptions(**table)
    cause = "would drop outputs from the model; write another format than DMN"
    reading.refuse(["target", "ignore", "unmatched"], cause, source)
    if options.get("only"):
        raise InputError(f"--only {cause}, or choose a table with --decision", source)
    selection = Selection.read(data, source, reading)
    text, tables, result = simplify_model(selection, options)
    flags.warn(result.warnings)
    content = as_saved(data, selection.model.document.text, text)
    if to.check:
        to.compare(text)
    elif to.file is not None:
        write_atomically(to.file, content)
    if to.as_json:
        record = result.to_json() | {"status": "solved", "tables": [t._asdict() for t in tables]}
        print(json.dumps(record | ({"emitted": text} if to.file is None else {})))
        raise Exit(0)
    if to.file is None:
        sys.stdout.buffer.write(content)
    lines = [line for change in tables for line in _described(change)]
    lines.append(f"solved: each table gives the same results as before, {result.seconds:.2f} s")
    print(*(f"# {line}" for line in lines), sep="\n", file=sys.stdout if to.file else sys.stderr)
    raise Exit(0)


def _described(change: TableChange) -> Iterator[str]:
    head = f"{quote(change.decision)}: {counted(change.after, 'rule')}"
    if change.after == change.before:
        yield f"{head}, unchanged"
        return
    yield f"{head}, verified; before: {change.before}"
    for verb, numbers in (("dropped", change.dropped), ("changed", change.changed)):
        if numbers:
            yield f"  {verb} rule{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers))}"
    if change.added:
        yield f"  added {counted(change.added, 'rule')}"
