"""The findings in several files, as GitHub's annotations and as SARIF."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from cegis.jobs.lint.findings import Finding, LintResult
from cegis.runtime.errors import InputError
from cegis.runtime.version import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MEANINGS = {
    "conflict": "Two rules overlap and give different outcomes.",
    "duplicate": "A table that collects all hits has one rule twice.",
    "unreachable": "A rule never decides.",
    "redundant": "A rule can be deleted, and no outcome changes.",
    "gap": "No rule matches some inputs.",
}


class Linted(NamedTuple):
    """One file, with its findings or with the reason why it was refused."""

    file: str
    result: LintResult | InputError


def github_lines(files: Sequence[Linted]) -> Iterator[str]:
    """Workflow commands, which GitHub Actions shows beside the lines of a pull request."""
    for file, result in files:
        if isinstance(result, InputError):
            yield _command("error", file, result.line, "bad input", result.cause)
            continue
        for finding in result.findings:
            yield _command(_level(finding), file, _line(finding), finding.kind, finding.message)
        for reason in result.incomplete:
            yield _command("notice", file, None, "incomplete", reason)


def _command(level: str, file: str, line: int | None, title: str, message: str) -> str:
    def escaped(text: str, special: str = "") -> str:
        return re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", text)

    place = f"file={escaped(file, ':,')},line={line or 1}"
    return f"::{level} {place},title=cegis lint ({escaped(title, ':,')})::{escaped(message)}"


def sarif(files: Sequence[Linted]) -> dict[str, Any]:
    """A log in SARIF 2.1.0. Refused files and limits that were reached are its notifications."""
    meanings = dict(_MEANINGS)
    results, notifications = [], []
    for file, result in files:
        if isinstance(result, InputError):
            notifications.append(_entry("error", file, result.line, result.cause))
            continue
        for finding in result.findings:
            meanings.setdefault(finding.kind, finding.kind)
            entry = _entry(_level(finding), file, _line(finding), finding.message)
            results.append({"ruleId": finding.kind} | entry)
        notifications += [_entry("warning", file, None, reason) for reason in result.incomplete]
    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in meanings.items()]
    invocation = {
        "executionSuccessful": not any(isinstance(result, InputError) for _, result in files),
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": {"name": "cegis", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _entry(level: str, file: str, line: int | None, message: str) -> dict[str, Any]:
    path = PurePath(file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}
    return {
        "level": level,
        "message": {"text": _literal(message)},
        "locations": [{"physicalLocation": place}],
    }


def _literal(text: str) -> str:
    """Even in SARIF's plain text, `{0}` is a placeholder and `[a](b)` is a link."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return text.replace("{", "{{").replace("}", "}}")


def _level(finding: Finding) -> str:
    return "error" if finding.kind == "conflict" else "warning"


def _line(finding: Finding) -> int | None:
    return finding.lines[-1] if finding.lines else None
