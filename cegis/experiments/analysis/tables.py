"""A summary as cells of text, the same in the terminal, the page and LaTeX."""

import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cegis.experiments.analysis.statistics import MIN_TARGETS, Ratio
from cegis.experiments.analysis.summary import Line, Pairwise, Section, Summary

MISSING = "-"
COUNTS = "solved", "median", "quartiles", "max", "optimum", "mean examples"  # aligned right
_SIGNS = {"upper": "<=", "lower": ">=", "neither": "~"}


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def number(value: float | None) -> str:
    return MISSING if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def ratio_text(ratio: Ratio | None, runs: int = 0) -> str:
    if ratio is None:
        return ""
    if ratio.bound is not None:
        return f"{_SIGNS[ratio.bound]} {ratio.value:.2f} ({ratio.capped} capped)"
    interval = "" if ratio.low is None else f" [{ratio.low:.2f}, {ratio.high:.2f}]"
    return f"{ratio.value:.2f}{interval}" + (f" n={ratio.pairs}" if ratio.pairs < runs else "")


def side(ratio: Ratio | None) -> str:
    """Where the whole interval lies, if it is clear of 1."""
    if ratio is None or ratio.low is None or ratio.high is None:
        return ""
    return "fewer" if ratio.high < 1 else "more" if ratio.low > 1 else ""


def _unsolved(line: Line) -> str:
    return ", ".join(f"{count} {s}" for s, count in line.statuses.items() if s != "solved")


def table_of(section: Section, baseline: str) -> TextTable:
    """Columns that would be empty are left out."""
    has_learners = any(set(line.mean_by_kind) - {"equivalence"} for line in section.lines)

    def by_kind(line: Line) -> str:
        means = line.mean_by_kind.items()
        return ", ".join(f"{mean:.1f} {kind}" for kind, mean in means) if has_learners else ""

    columns: dict[str, Callable[[Line], str]] = {
        "rule": lambda line: line.contender.stem,
        "with": lambda line: line.contender.variant,
        "solved": lambda line: f"{line.solved}/{line.runs}",
        "median": lambda line: number(line.median),
        "quartiles": lambda line: ", ".join(map(number, line.quartiles)),
        "max": lambda line: number(line.worst),
        "optimum": lambda line: "" if line.optimum is None else str(line.optimum),
        "mean examples": lambda line: (
            "" if line.mean_examples is None else f"{line.mean_examples:.1f}"
        ),
        f"ratio to {baseline}": lambda line: ratio_text(line.against_baseline, line.runs),
        "aware / blind": lambda line: ratio_text(line.against_blind, line.runs),
        "mean by kind": by_kind,
        "not solved": _unsolved,
    }
    cells = {name: [cell(line) for line in section.lines] for name, cell in columns.items()}
    kept = {name: column for name, column in cells.items() if any(column)}
    rows = [list(row) for row in zip(*kept.values(), strict=True)]
    return TextTable(section.title, list(kept), rows)


def across_synthesizers(section: Section, baseline: str) -> TextTable | None:
    """Each ratio under each synthesizer, and whether they all say the same."""
    found: dict[str, dict[str, Ratio | None]] = {}
    lines = [line for line in section.lines if not line.contender.is_learner]
    contenders = [line.contender for line in lines]
    names = {str(c.synthesizer): c.variant.partition(", ")[0] for c in contenders}
    for against_blind in (False, True):
        for line in lines:
            one = line.contender
            rest = "".join(one.variant.partition(", ")[1:])
            label = f"{one.stem}{rest} / {'blind' if against_blind else baseline}"
            ratio = line.against_blind if against_blind else line.against_baseline
            found.setdefault(label, {})[str(one.synthesizer)] = ratio
    rows = [
        [label, *(ratio_text(each.get(n)) or MISSING for n in names), _verdict(list(each.values()))]
        for label, each in found.items()
        if any(each.values())
    ]
    if len(names) < 2 or not rows or set(baseline.split(", ")) & set(names):
        return None
    header = ["ratio", *names.values(), "verdict"]
    return TextTable(f"{section.title}, by synthesizer", header, rows)


def _verdict(ratios: Sequence[Ratio | None]) -> str:
    sides = set(map(side, ratios))
    if {"fewer", "more"} <= sides:
        return "reverses"
    if sides == {""}:
        return "not shown"
    return f"{max(sides)} under {'some' if '' in sides else 'all'}"


def pairwise_table(table: Pairwise) -> TextTable:
    rows = [
        [label, *map(ratio_text, ratios)]
        for label, ratios in zip(table.contenders, table.ratios, strict=True)
    ]
    return TextTable(f"{table.title}: row relative to column", ["", *table.contenders], rows)


def verdict_tables(summary: Summary) -> list[TextTable]:
    tables = [across_synthesizers(section, summary.baseline) for section in summary.totals]
    rows = [
        [pair.program_class, pair.rule, pair.aware, pair.blind, ratio_text(pair.ratio)]
        for pair in summary.best_against_best
    ]
    if rows:
        header = ["class", "rule", "best aware", "best blind", "aware / blind"]
        tables.append(TextTable("Best against best", header, rows))
    return [table for table in tables if table is not None]


def notes_on(summary: Summary) -> list[str]:
    """How to read the tables: only what applies to these."""
    lines = [line for section in summary.sections for line in section.lines]
    ratios = [r for line in lines for r in (line.against_baseline, line.against_blind) if r]
    notes = [
        "Counts are queries, the accepting one included. A ratio is a geometric mean over targets, "
        "with its 95% interval; below 1 means fewer queries."
    ]
    if any(ratio.targets < MIN_TARGETS for ratio in ratios):
        notes.append(f"An interval needs {MIN_TARGETS} targets: add seeds or specs.")
    if verdict_tables(summary):
        notes.append(
            "A verdict takes each ratio within one synthesizer, and counts only intervals that are "
            "clear of 1. The best synthesizers are chosen on the same runs that compare them."
        )
    if any(line.optimum is not None for line in lines):
        notes.append(
            "The optimum is how many queries the best possible learner needs for its hardest "
            "target, if it knows the family or class. Read it beside max, which it does not bound. "
            "A blind learner may rule out only the targets that the counterexamples contradict."
        )
    if set(summary.statuses) - {"solved"}:
        notes.append(
            "A run that hit a limit or crashed ranks last in medians and quartiles, which read "
            f"'{MISSING}' if they fall on one. Unrealizable and error runs are left out of them, "
            "and of ratios (n is the number of pairs left)."
        )
    if any(ratio.capped for ratio in ratios):
        notes.append(
            "A capped run enters a ratio with the queries that it had spent, which makes the ratio "
            "a bound (<=, >=). '~' marks one that may be off either way. Raise the limit."
        )
    if any(set(line.mean_by_kind) - {"equivalence"} for line in lines):
        notes.append(
            "Learners ask other kinds of query and pay for no acceptance, so their ratio to a "
            "rule compares unlike things."
        )
    return notes


def summary_text(summary: Summary) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    text = io.StringIO()
    # Wide enough never to cut a figure short: a narrow terminal wraps the line instead.
    console = Console(file=text, width=10_000, color_system=None, force_jupyter=False)
    tables = [table_of(section, summary.baseline) for section in summary.sections]
    for title, header, rows in tables + verdict_tables(summary):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for name in header:
            table.add_column(Text(name), justify="right" if name in COUNTS else "left")
        for row in rows:
            table.add_row(*map(Text, row))
        console.print(Text(title), table, "", sep="\n")
    for note in notes_on(summary):
        console.print(Text(note), width=100)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
