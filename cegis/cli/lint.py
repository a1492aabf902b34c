"""`cegis lint`."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from typer import Argument, Exit, Option

from cegis.cli import shared as flags
from cegis.cli.exits import BAD_INPUT
from cegis.formats.functions.naming import split_path
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.lint.api import MAX_GAPS, lint, read_for_lint
from cegis.jobs.lint.findings import VERSION, Finding, LintResult
from cegis.jobs.lint.reports import Linted, github_lines, sarif
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError

_PRINTED_CONFLICTS = 100
_PRINTED_ROWS = 10  # of one gap
_NOUNS = {"unreachable": "unreachable rule", "redundant": "redundant rule"}
_EXIT_CODES = {"refused": BAD_INPUT, "faulty": 1, "unknown": 3, "clean": 0}  # the worst first


def command(
    files: Annotated[
        list[str], Argument(metavar="TABLE...", help="Rule tables, truth tables, or FILE.py:NAME.")
    ],
    fix: Annotated[
        bool, Option("--fix", help="Delete the rules that do nothing, in place.")
    ] = False,
    skip: Annotated[
        list[str] | None,
        Option(metavar="KIND", help="Allow a kind of finding, such as gap. Repeatable."),
    ] = None,
    max_gaps: Annotated[int, Option(min=1, metavar="N", help="List so many gaps.")] = MAX_GAPS,
    inputs: flags.Inputs = None,
    format_name: flags.Format = None,
    timeout: flags.Timeout = None,
    as_json: flags.Json = False,
    as_github: Annotated[
        bool, Option("--github", help="Print annotations for GitHub Actions.")
    ] = False,
    as_sarif: Annotated[bool, Option("--sarif", help="Print a SARIF log.")] = False,
    *,
    table: TableKeywords,
) -> None:
    """Report each table's conflicts, unreachable rules, redundant rules and gaps.

    Exit codes: 0 none found, 1 some found, 2 bad input, 3 undecided.
    """
    if as_json + as_github + as_sarif > 1:
        raise InputError("choose one of --json, --github and --sarif")
    clock = flags.Clock(timeout)
    checks = {"skip": skip or (), "max_gaps": max_gaps, "inputs": inputs}
    reading = {"format": format_name, **table}
    is_alone, is_text = len(files) == 1, not (as_json or as_github or as_sarif)
    linted = []
    for file in files:
        name = "<stdin>" if file == "-" else (split_path(file) or [file])[0]
        try:
            result = _lint(file, fix, clock, checks, reading)
        except InputError as error:
            if is_alone and not (as_github or as_sarif):
                raise
            flags.warn([str(error) if error.file else f"{name}: {error}"], "error")
            linted.append(Linted(name, error))
            continue
        linted.append(Linted(name, result))
        flags.warn(result.notes, "note" if is_alone else f"note: {name}")
        flags.warn(result.warnings)
        if is_text:
            *lines, summary = _text(result, name)
            print(*lines, summary if is_alone else f"{name}: {summary}", sep="\n")
    if as_json:
        print(json.dumps(_record(linted[0]) if is_alone else _records(linted)))
    elif as_sarif:
        print(json.dumps(sarif(linted), indent=2))
    elif as_github:
        for line in github_lines(linted):
            print(line)
    raise Exit(_EXIT_CODES[_worst(linted)])


def _lint(
    file: str, fix: bool, clock: flags.Clock, checks: dict[str, Any], reading: dict[str, Any]
) -> LintResult:
    if fix or split_path(file):  # with no alarm, which could ring after the file is replaced
        return lint(file, fix=fix, timeout=clock.remaining(), **checks, **reading)
    try:
        with clock.enforced():
            read = read_for_lint(file, **reading)
    except Stopped as stop:
        return LintResult((), (str(stop),))
    return lint(read, timeout=clock.remaining(), **checks)


def _worst(linted: Sequence[Linted]) -> str:
    statuses = {"refused" if isinstance(r, InputError) else r.status for _, r in linted}
    return next(status for status in _EXIT_CODES if status in statuses)


def _record(one: Linted) -> dict[str, Any]:
    if isinstance(one.result, InputError):
        return {"file": one.file, "status": "refused", "error": str(one.result)}
    return one.result.to_json() | {"file": one.file}


def _records(linted: Sequence[Linted]) -> dict[str, Any]:
    return {"version": VERSION, "status": _worst(linted), "files": list(map(_record, linted))}


def _text(result: LintResult, source: str) -> Iterator[str]:
    """`file:line:` starts each finding, which editors and CI services turn into a link."""
    for finding in result.fixed:
        yield f"{_place(finding, source)}: deleted: {finding.message}"
    counts = Counter[str]()
    for finding in result.findings:
        counts[finding.kind] += 1
        if finding.kind != "conflict" or counts["conflict"] <= _PRINTED_CONFLICTS:
            yield f"{_place(finding, source)}: {finding.kind}: {finding.message}"
        elif counts["conflict"] == _PRINTED_CONFLICTS + 1:
            yield f"{source}: more conflicts follow; --json lists them"
    yield from _fillers(result)
    nouns = {"unreachable": "unreachable block"} if split_path(source) else _NOUNS
    found = [_counted(count, nouns.get(kind, kind)) for kind, count in counts.items()]
    summary = ", ".join(found) or ("unknown" if result.incomplete else "no findings")
    if result.fixed:
        summary = f"deleted {_counted(len(result.fixed), 'rule')}, verified; {summary}"
    yield "; ".join([summary, *result.incomplete])


def _fillers(result: LintResult) -> Iterator[str]:
    gaps = [finding for finding in result.findings if finding.row]
    small = [gap for gap in gaps if len(gap.boxes) <= _PRINTED_ROWS]
    if small:
        which = "the gaps" if small == gaps else "the smaller gaps"
        yield f"\nThese rows fill {which}, once each ? is an outcome:"
        has_several = len({gap.decision for gap in small}) > 1
        for gap in small:
            label = f"{gap.decision}: " if has_several else ""
            yield from (label + row for row in (gap.row or "").split("\n"))
    if small != gaps:
        yield "\nA last row of `any` fills every gap. --json lists rows for the large ones."
    if gaps:
        yield ""


def _place(finding: Finding, source: str) -> str:
    return ":".join([source, *map(str, finding.lines[-1:])])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' if count > 1 else ''}"
