"""The figures that have a row or a dot for each contender. None: nothing to draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cegis.experiments.analysis.measurements import Measurements
from cegis.experiments.analysis.statistics import Numbers
from cegis.experiments.analysis.tables import ratio_text
from cegis.experiments.design.plan import Group, Plan
from cegis.experiments.reports.style import (
    GUIDE,
    label_across,
    log_ticks,
    look,
    name_rows,
    panels,
    short,
)

_ROW_HEIGHT = 0.17


def suites(plan: Plan) -> list[list[Group]]:
    """A family's groups from small to large, or the spec files' one group."""
    suites: dict[tuple[str, str], list[Group]] = {}
    for group in plan.groups:
        suites.setdefault((group.suite, group.program_class), []).append(group)
    return list(suites.values())


def title_of(groups: Sequence[Group]) -> str:
    first, last = groups[0], groups[-1]
    span = f"{first.inputs}" if first is last else f"{first.inputs} to {last.inputs}"
    size = "" if first.inputs is None else f"{span} inputs, "
    return f"{first.suite}\n{size}class {first.program_class}"


def members(groups: Sequence[Group]) -> list[int]:
    return [instance for group in groups for instance in group.instances]


def _by_rule(plan: Plan) -> list[int]:
    """A rule's variants stand together, so that it is plain where they disagree."""
    stems = [plan.contenders[index].stem for index in plan.shown]
    return sorted(plan.shown, key=lambda index: stems.index(plan.contenders[index].stem))


def _row_panels(plan: Plan, titles: list[str], rows: list[int]) -> tuple[Figure, list[Axes]]:
    figure, axes = panels(titles, 0.65 + _ROW_HEIGHT * len(rows))
    name_rows(axes, [plan.contenders[index].label for index in rows])
    return figure, axes


def queries(found: Measurements) -> Figure | None:
    return _boxes(found, np.maximum(found.queries, 1), "Queries (log scale)")


def seconds(found: Measurements) -> Figure | None:
    return _boxes(found, np.maximum(found.seconds, 1e-4), "Seconds a run (log scale)")


def _boxes(found: Measurements, values: Numbers, label: str) -> Figure | None:
    plan, rows, largest = found.plan, _by_rule(found.plan), []
    for suite in suites(plan):
        largest += [g for g in suite if np.isfinite(values[list(g.instances)]).any()][-1:]
    if not largest:
        return None
    figure, axes = _row_panels(plan, [title_of([group]) for group in largest], rows)
    for panel, group in zip(axes, largest, strict=True):
        panel.set_xscale("log")
        for row, index in enumerate(rows):
            runs, style = values[list(group.instances), :, index], look(plan, index)
            solved, colour = runs[np.isfinite(runs)], style["color"]
            if solved.size:
                least, low, median, high, most = np.quantile(solved, [0, 0.25, 0.5, 0.75, 1])
                panel.hlines(row, least, most, colour, linewidth=0.8)
                panel.hlines(row, low, high, colour, linewidth=6, alpha=0.35)
                panel.plot(median, row, **style)
            if unfinished := int(np.isinf(runs).sum()):
                beside = panel.get_yaxis_transform()
                panel.text(1.01, row, f"+{unfinished}", transform=beside, va="center", size=7)
        panel.set_xlim(panel.get_xlim()[0] / 1.1, panel.get_xlim()[1] * 1.1)
        log_ticks(panel.xaxis)
    label_across(figure, label)
    return figure


def ratios(found: Measurements) -> Figure | None:
    plan, twins = found.plan, found.plan.baseline.twins
    rows = [index for index in _by_rule(plan) if twins[index] is not None]
    every = [(s, [found.ratio(members(s), i, twins[i]) for i in rows]) for s in suites(plan)]
    kept = [(suite, each) for suite, each in every if any(each)]
    if not kept:
        return None
    figure, axes = _row_panels(plan, [title_of(suite) for suite, _ in kept], rows)
    for panel, (_, each) in zip(axes, kept, strict=True):
        panel.set_xscale("log")
        panel.axvline(1, **GUIDE)
        for row, (index, ratio) in enumerate(zip(rows, each, strict=True)):
            if ratio is not None:
                style = look(plan, index)
                ends = ratio.low or ratio.value, ratio.high or ratio.value
                panel.hlines(row, *ends, style["color"], linewidth=1.2)
                panel.plot(ratio.value, row, **style)
                if ratio.bound is not None:
                    sign = {"upper": "≤", "lower": "≥", "neither": "~"}[ratio.bound]
                    beside: dict[str, Any] = {"xytext": (-4, 0), "textcoords": "offset points"}
                    panel.annotate(sign, (ratio.value, row), ha="right", va="center", **beside)
    lows, highs = zip(*(panel.get_xlim() for panel in axes), strict=True)
    for panel in axes:
        panel.set_xlim(min(0.6, min(lows) / 1.1), max(1.5, *highs))
        log_ticks(panel.xaxis)
    label_across(figure, f"Queries relative to {short(plan.baseline.label)} (log scale)")
    return figure


def aware_against_blind(found: Measurements) -> Figure | None:
    plan, everything = found.plan, range(len(found.plan.instances))
    twins = [(index, twin) for index in plan.shown if (twin := plan.blind_twin(index))]
    kept = [(*pair, ratio) for pair in twins if (ratio := found.ratio(everything, *pair))]
    if not kept:
        return None
    if len({instance.program_class for instance in plan.instances}) > 1:
        # Each class has the same targets, which an interval would take for further ones.
        kept = [(aware, blind, evolve(r, low=None, high=None)) for aware, blind, r in kept]
    titles = [
        f"{plan.contenders[i].label.replace(', aware', '', 1)}\naware / blind {ratio_text(ratio)}"
        for i, _, ratio in kept
    ]
    figure, axes = panels(titles, 2.35)
    counts = found.queries[:, :, [index for *pair, _ in kept for index in pair]]
    if not np.isfinite(counts).any():
        return None
    ends = 0.8 * counts[np.isfinite(counts)].min(), 1.25 * counts[np.isfinite(counts)].max()
    for panel, (aware, blind, _) in zip(axes, kept, strict=True):
        pairs = found.queries[:, :, [blind, aware]].reshape(-1, 2)
        points, times = np.unique(pairs[np.isfinite(pairs).all(axis=1)], axis=0, return_counts=True)
        area, colour = times * min(12, 70 / times.max(initial=1)), look(plan, aware)["color"]
        panel.plot(ends, ends, **GUIDE)
        panel.scatter(
            points[:, 0], points[:, 1], np.maximum(area, 4), color=colour, alpha=0.55, linewidths=0
        )
        panel.set(xscale="log", yscale="log", xlim=ends, ylim=ends, aspect="equal")
        panel.set(xlabel="Queries, blind", ylabel="Queries, aware")
        log_ticks(panel.xaxis)
        log_ticks(panel.yaxis)
    return figure
