"""`cegis lint`."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Exit, Option

from cegis.cli import shared as flags
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.lint.api import MAX_GAPS, lint, read_for_lint
from cegis.jobs.lint.findings import LintResult
from cegis.runtime.budget import Stopped

_PRINTED_CONFLICTS = 100
_NOUNS = {"unreachable": "unreachable rule", "redundant": "redundant rule"}


def command(
    file: Annotated[str, Argument(metavar="TABLE", help="A rule table or a truth table.")],
    skip: Annotated[
        list[str] | None,
        Option(metavar="KIND", help="Allow conflict, gap, unreachable or redundant. Repeatable."),
    ] = None,
    max_gaps: Annotated[int, Option(min=1, metavar="N", help="List so many gaps.")] = MAX_GAPS,
    format_name: flags.Format = None,
    timeout: flags.Timeout = None,
    as_json: flags.Json = False,
    *,
    table: TableKeywords,
) -> None:
    """Report a table's conflicts, gaps, unreachable rules and redundant rules.

    Exit codes: 0 none found, 1 some found, 2 bad input, 3 undecided.
    """
    clock = flags.Clock(timeout)
    try:
        with clock.enforced():
            read = read_for_lint(file, format=format_name, **table)
        file = read.source
        result = lint(read, skip=skip or (), max_gaps=max_gaps, timeout=clock.remaining())
    except Stopped as stop:
        result = LintResult((), (str(stop),))
    flags.warn(result.notes, "note")
    flags.warn(result.warnings)
    print(json.dumps(result.to_json()) if as_json else "\n".join(_text(result, file)))
    raise Exit(0 if result.status == "clean" else flags.EXIT_CODES[result.status])


def _text(result: LintResult, source: str) -> Iterator[str]:
    """`file:line:` starts each finding, which editors and CI services turn into a link."""
    counts = Counter[str]()
    for finding in result.findings:
        counts[finding.kind] += 1
        if finding.kind != "conflict" or counts["conflict"] <= _PRINTED_CONFLICTS:
            place = ":".join([source, *map(str, finding.lines[-1:])])
            yield f"{place}: {finding.kind}: {finding.message}"
        elif counts["conflict"] == _PRINTED_CONFLICTS + 1:
            yield f"{source}: more conflicts follow; --json lists them"
    if rows := [finding.row for finding in result.findings if finding.row]:
        yield "\nThese rows fill the gaps, once each ? is an outcome:"
        yield from (*rows, "")
    found = [f"{n:,} {_NOUNS.get(kind, kind)}{'s' if n > 1 else ''}" for kind, n in counts.items()]
    summary = ", ".join(found) or ("unknown" if result.incomplete else "no findings")
    yield "; ".join([summary, *result.incomplete])
