"""report.html, with its figures and tables as files."""

import base64
import gc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from matplotlib.figure import Figure

from cegis.experiments.analysis.measurements import Measurements
from cegis.experiments.analysis.statistics import quantile
from cegis.experiments.analysis.summary import Summary
from cegis.experiments.analysis.tables import (
    COUNTS,
    notes_on,
    number,
    pairwise_table,
    ratio_text,
    side,
    table_of,
    verdict_tables,
)
from cegis.experiments.design.plan import Plan
from cegis.experiments.reports import figures, line_figures
from cegis.experiments.reports.latex import latex_of
from cegis.experiments.reports.pages import render
from cegis.experiments.reports.style import paper_style, rendered
from cegis.experiments.running.folder import LATEX_FILE, REPORT_FILE, Folder
from cegis.runtime.errors import InputError
from cegis.runtime.files import write_atomically

_COLLECTED_PANELS = 4  # a smaller figure holds too little memory to pay for a collection
_MAX_PANELS = 40  # of one topic: each takes a tenth of a second, and room in the page


class _Topic(NamedTuple):
    name: str
    heading: str
    draw: Callable[..., Figure | None]
    caption: str
    needs: str  # shown if there is nothing to draw
    is_by_variant: bool = False  # a figure for each synthesizer and policy


_BOXES = (
    "The marker is the median of the solved runs, the bar their quartiles, the line their range. "
    "A family is shown at its largest size. +n counts runs that did not finish."
)
_TOPICS = (
    _Topic("queries", "Queries", figures.queries, _BOXES, "a solved run"),
    _Topic(
        "ratios",
        "Paired ratios",
        figures.ratios,
        "Geometric means over targets, with 95% intervals where there are five targets or more. "
        "Left of the line, a contender needs fewer queries than the baseline. A sign marks a "
        "ratio with capped runs: at most (≤), at least (≥), or off either way (~).",
        "a problem that both the baseline and another contender solve",
    ),
    _Topic(
        "aware_blind",
        "Aware against blind",
        figures.aware_against_blind,
        "Each dot is a pair of solved runs under one rule; a larger dot stands for more pairs. "
        "Below the diagonal, knowing the rule saved queries.",
        "a rule that certifies regions, and solves a problem both aware and blind",
    ),
    _Topic(
        "growth",
        "Growth with problem size",
        line_figures.growth,
        "Median queries by the number of inputs; a band spans the quartiles. "
        "A point is missing where half of its runs did not finish.",
        "problems of more than one size",
        is_by_variant=True,
    ),
    _Topic(
        "known",
        "The share of the space that is known",
        partial(line_figures.curves, name="known"),
        "The mean share of the care points whose value the synthesizer knows after each query. "
        "Acceptance reveals them all, so a blind curve rises mostly as its runs end.",
        "a rule run on a function of at most 18 inputs, or on a table",
        is_by_variant=True,
    ),
    _Topic(
        "standing",
        "Candidates still standing",
        partial(line_figures.curves, name="standing"),
        "How many members of the family, or of the program class, agree with all that is known "
        "after each query: a geometric mean over runs, at the largest size that can be listed.",
        "a family or a class of at most 20,000 functions",
        is_by_variant=True,
    ),
    _Topic(
        "error",
        "Learning curves",
        partial(line_figures.curves, name="error"),
        "The mean share of the care points that the candidate labels wrongly, after each query.",
        "an active learner, or a rule run on a function of at most 18 inputs",
        is_by_variant=True,
    ),
    _Topic(
        "seconds",
        "Time",
        figures.seconds,
        f"Wall-clock time, with the log and the final check. {_BOXES}",
        "a solved run",
    ),
)


class _Image(NamedTuple):
    name: str
    variant: str
    svg: str  # in Base64


def write_report(folder: Folder, found: Measurements, summary: Summary) -> None:
    try:
        (folder.path / "figures").mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", str(folder.path)) from error
    with paper_style():
        images = [(topic, list(_saved(topic, found, folder))) for topic in _TOPICS]
    groups = [table_of(section, summary.baseline) for section in summary.sections]
    verdicts, pairwise = verdict_tables(summary), list(map(pairwise_table, summary.pairwise))
    write_atomically(
        folder.path / LATEX_FILE, latex_of(verdicts + groups + pairwise).encode(errors="replace")
    )
    page = render(
        "comparison.html",
        summary=summary,
        plan=found.plan,
        groups=groups[: len(found.plan.groups)],
        totals=verdicts + [table_of(section, summary.baseline) for section in summary.totals],
        pairwise=summary.pairwise,
        notes=notes_on(summary),
        images=images,
        undrawn=list(found.plan.shown_by("variant"))[len(_drawn_variants(found.plan)) :],
        by_instance=_by_instance(found),
        record=folder.record,
        counts=COUNTS,
        ratio_text=ratio_text,
        side=side,
    )
    write_atomically(folder.path / REPORT_FILE, page)


def _drawn_variants(plan: Plan) -> dict[str, list[int]]:
    """The first always, and as many more as a topic has panels to spare for."""
    panels = len(figures.suites(plan)) * len({contender.name for contender in plan.contenders})
    return dict(islice(plan.shown_by("variant").items(), max(1, _MAX_PANELS // panels)))


def _saved(topic: _Topic, found: Measurements, folder: Folder) -> Iterator[_Image]:
    """Write the files of the topic's figures."""
    variants = _drawn_variants(found.plan) if topic.is_by_variant else {"": []}
    for place, (variant, shown) in enumerate(variants.items(), 1):
        figure = topic.draw(found, shown) if topic.is_by_variant else topic.draw(found)
        if figure is not None:
            name = f"{topic.name}-{place}" if place > 1 else topic.name
            files = rendered(figure)
            is_large = len(figure.axes) > _COLLECTED_PANELS
            del figure
            if is_large:
                gc.collect()  # a figure is a web of cycles
            for kind, content in files.items():
                write_atomically(folder.path / "figures" / f"{name}.{kind}", content)
            yield _Image(name, variant, base64.b64encode(files["svg"]).decode())


def _by_instance(found: Measurements) -> list[tuple[list[str], list[tuple[str, bool]]]]:
    """Each instance's names, and each contender's median with whether it is the lowest."""
    rows = []
    for index, instance in enumerate(found.plan.instances):
        medians = [quantile(found.counts([index], each), 0.5) for each in found.plan.shown]
        best = min((median for median in medians if median is not None), default=-1)
        names = [instance.name, ", ".join(instance.outputs), instance.program_class]
        rows.append((names, [(number(median), median == best) for median in medians]))
    return rows
