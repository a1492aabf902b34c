"""The changes as text for a terminal, and as Markdown for a pull request."""

import re
from collections.abc import Iterator

from cegis.formats.tables.reading import enumerated
from cegis.jobs.decisions.decider import GAP
from cegis.jobs.diff.result import DiffResult, Entry

_NAMED_RULES = 4  # of one side of an entry
_MARKDOWN_CHARACTERS = 60_000  # a comment on GitHub holds 65,536


def text_lines(result: DiffResult) -> Iterator[str]:
    for entry in result.entries:
        yield entry.when
        yield f"  was {entry.before}{_by(entry, 0)}, and is now {entry.after}{_by(entry, 1)}"
        size = "" if entry.count is None else f"{_inputs(entry.count)}, "
        yield f"  {size}first at {entry.example}"
        yield ""
    yield _summary(result)


def markdown_lines(result: DiffResult, old: str, new: str) -> Iterator[str]:
    """All that comes from the user's files stands in code spans, where nothing is markup."""
    files = _code(old) if old == new else f"{_code(old)} → {_code(new)}"
    yield f"{files}: {_summary(result, _code(result.filter) if result.filter else '')}"
    if not result.entries:
        return
    yield "\n| When | Before | After | Inputs | First input |\n|---|---|---|--:|---|"
    room = _MARKDOWN_CHARACTERS
    for shown, entry in enumerate(result.entries):
        cells = [
            _cell(entry.when),
            _decided(entry.before, _rules(entry, 0)),
            _decided(entry.after, _rules(entry, 1)),
            "" if entry.count is None else f"{entry.count:,}",
            _cell(entry.example),
        ]
        line = f"| {' | '.join(cells)} |"
        room -= len(line)
        if room < 0:
            yield f"\n{len(result.entries) - shown:,} smaller changes are left out."
            return
        yield line


def _decided(outcome: str, rules: str) -> str:
    if rules == GAP.name:
        return f"{_cell(outcome)} (no rule matches)"
    return f"{_cell(outcome)} by {_cell(rules)}" if rules else _cell(outcome)


def _summary(result: DiffResult, asked: str | None = None) -> str:
    asked = result.filter if asked is None else asked
    if result.status == "unknown":
        return f"unknown: {'; '.join(result.incomplete)}"
    if result.status == "same":
        return f"no change {asked}" if asked else "same: every input keeps its outcome"
    number = len(result.entries)
    summary = f"{number:,} change{'' if number == 1 else 's'} {asked}".strip()
    if result.count is not None:
        summary += f", {_inputs(result.count)} in all"
    return "; ".join([summary, *result.incomplete])


def _inputs(count: int) -> str:
    return "1 input" if count == 1 else f"{count:,} inputs"


def _by(entry: Entry, side: int) -> str:
    rules = _rules(entry, side)
    if rules == GAP.name:
        return " (no rule matches)"
    return f" by {rules}" if rules else ""


def _rules(entry: Entry, side: int) -> str:
    named = {change.origins[side] for change in entry.changes if change.origins[side].name}
    origins = sorted(named, key=lambda origin: origin.rule or 0)
    return enumerated(list(map(str, origins[:_NAMED_RULES])), len(origins))


def _code(text: str) -> str:
    text = re.sub(r"[\r\n]", " ", text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _cell(text: str) -> str:
    """A table is cut at its bars before code spans are looked for."""
    return _code(text).replace("|", "\\|")
