"""Growth and learning curves, as small multiples: a row for each suite, a panel for each rule.

Many curves in one panel tangle. So each shows one rule's lines, the baseline's, and the rest faint.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter, StrMethodFormatter

from cegis.experiments.analysis.measurements import Measurements
from cegis.experiments.analysis.statistics import Numbers, quantile
from cegis.experiments.design.plan import Plan
from cegis.experiments.reports.figures import members, suites, title_of
from cegis.experiments.reports.style import INK, WIDTH, log_ticks, look, short

_COLUMNS = 4
_LEFT, _ABOVE, _PANEL, _BELOW = 0.62, 0.4, 1.1, 0.3  # inches: margins, and a panel's height
_MOST_LINEAR_QUERIES = 80
_FAINT = "#D0D0D0"
_CURVE_LABELS = {
    "known": "Care points known",
    "standing": "Candidates (log scale)",
    "error": "Points labelled wrongly",
}


class Series(NamedTuple):
    x: Numbers
    y: Numbers
    band: tuple[Numbers, Numbers] | None = None


class Row(NamedTuple):
    title: str
    series: dict[int, Series]  # by contender
    scale: Callable[[Axes], None]
    style: dict[str, str]


def growth(found: Measurements, shown: Sequence[int]) -> Figure | None:
    rows = []
    for suite in suites(found.plan):
        by_size: dict[int, list[int]] = {}
        for instance in members(suite):
            by_size.setdefault(found.plan.instances[instance].inputs, []).append(instance)
        sizes, series = sorted(by_size), {}
        for index in shown:
            counts = [found.counts(by_size[size], index) for size in sizes]
            quartiles = [[quantile(c, share) for c in counts] for share in (0.25, 0.5, 0.75)]
            low, median, high = np.maximum(np.array(quartiles, dtype=float), 1)
            if np.isfinite(median).any():
                series[index] = Series(np.array(sizes, dtype=float), median, (low, high))

        def scale(panel: Axes, sizes: list[int] = sizes) -> None:
            _log_scale(panel)
            panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            if len(sizes) <= 5:
                panel.set_xticks(sizes)

        # Files of different sizes are unrelated problems, so no line joins them.
        style = {"linestyle": "none"} if suite[0].inputs is None else {}
        if series and len(sizes) > 1:
            rows.append(Row(title_of(suite), series, scale, style))
    return _draw(found.plan, rows, "Inputs", "Queries (log scale)")


def curves(found: Measurements, shown: Sequence[int], name: str) -> Figure | None:
    """For each suite, the largest group that has this curve."""
    plan, rows = found.plan, []
    for suite in suites(plan):
        for group in reversed(suite):
            keys = ((name, plan.groups.index(group), index) for index in shown)
            means = {key[2]: found.curves[key] for key in keys if key in found.curves}
            if not means:
                continue
            end = max(1, *(curve.end for curve in means.values()))
            is_long = end > _MOST_LINEAR_QUERIES  # a long run would squeeze the rest into a corner
            shares = np.linspace(0, 1, 200)
            x = np.unique(np.round((end + 1) ** shares - 1 if is_long else end * shares))
            series = {
                index: Series(x, np.exp(curve.at(x)) if name == "standing" else curve.at(x))
                for index, curve in means.items()
            }

            def scale(panel: Axes, end: int = end) -> None:
                if name == "standing":
                    _log_scale(panel)
                else:
                    _share_scale(panel, name == "known")
                _query_scale(panel, end)

            having, total = max(c.runs for c in means.values()) / plan.seeds, len(group.instances)
            share = (
                f", {math.ceil(having)} of {total} problems" if math.ceil(having) < total else ""
            )
            rows.append(Row(title_of([group]) + share, series, scale, {"marker": "none"}))
            break
    return _draw(plan, rows, "Queries", _CURVE_LABELS[name])


def _log_scale(panel: Axes) -> None:
    panel.set_yscale("log")
    panel.set_ylim(panel.get_ylim()[0] / 1.1, panel.get_ylim()[1] * 1.1)
    log_ticks(panel.yaxis)


def _share_scale(panel: Axes, is_whole: bool) -> None:
    top = 1.03 if is_whole else max(0.05, panel.get_ylim()[1])
    panel.set_ylim(-0.03 * top, top)
    panel.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _query_scale(panel: Axes, end: int) -> None:
    if end > _MOST_LINEAR_QUERIES:
        panel.set_xscale("symlog", linthresh=1, linscale=0.3)
        panel.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        panel.xaxis.set_minor_locator(NullLocator())
    else:
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    panel.set_xlim(0, end)


def _facets(plan: Plan, row: Row) -> list[tuple[str, list[int]]]:
    """Each rule or learner with its contenders. The baseline is in every panel, so it has none."""
    found: dict[str, list[int]] = {}
    for index in [i for i in row.series if look(plan, i)["color"] != INK] or row.series:
        contender = plan.contenders[index]
        name = contender.stem if contender.is_learner else contender.name
        found.setdefault(name, []).append(index)
    return list(found.items())


def _draw(plan: Plan, rows: list[Row], across: str, up: str) -> Figure | None:
    if not rows:
        return None
    facets = [_facets(plan, row) for row in rows]
    most = max(map(len, facets))
    columns = math.ceil(most / math.ceil(most / _COLUMNS))
    lines = sum(math.ceil(len(each) / columns) for each in facets)
    # Placed by hand: a layout engine takes longer than the drawing.
    width, step = min(WIDTH, 2 + 2.2 * columns), _ABOVE + _PANEL + _BELOW
    height, room = lines * step + 0.5, (width - _LEFT) / columns
    figure, line = Figure(figsize=(width, height)), 0
    for row, each in zip(rows, facets, strict=True):
        heading = short(row.title.replace("\n", ", "), 90)
        figure.text(_LEFT / width, 1 - (line * step + 0.46) / height, heading, size=9)
        for place, (name, own) in enumerate(each):
            down, column = divmod(place, columns)
            bottom = height - 0.3 - (line + down + 1) * step + _BELOW
            box = (_LEFT + column * room) / width, bottom / height, (room - 0.16) / width
            panel = figure.add_axes((*box, _PANEL / height))
            _plot(panel, plan, row, own)
            panel.set_title(short(name, 26), pad=3, y=1)
            panel.tick_params(labelleft=not column)
        line += math.ceil(len(each) / columns)
    figure.supxlabel(across, y=0.04 / height)
    figure.supylabel(up, x=0.04 / width)
    _add_key(figure, plan, {index for row in rows for index in row.series})
    return figure


def _plot(panel: Axes, plan: Plan, row: Row, own: list[int]) -> None:
    for index, (x, y, band) in row.series.items():
        style = look(plan, index, **row.style)
        if is_faint := index not in own and style["color"] != INK:
            style |= {"color": _FAINT, "markerfacecolor": _FAINT, "markersize": 2, "zorder": 1.6}
            style["linewidth"] = 0.7
        panel.plot(x, y, **style)
        if band is None:
            continue
        # A faint line's band is invisible, and there so that the row's panels get one scale.
        shade = {"color": style["color"], "alpha": 0 if is_faint else 0.16}
        if style["linestyle"] == "none":
            panel.vlines(x, *band, linewidth=5, **shade)
        else:
            panel.fill_between(x, *band, linewidth=0, **shade)
    row.scale(panel)
    panel.grid(axis="y")


def _add_key(figure: Figure, plan: Plan, drawn: set[int]) -> None:
    entries: dict[str, Line2D] = {}
    for index in sorted(drawn):
        contender, style = plan.contenders[index], look(plan, index)
        if style["color"] == INK:
            entries[short(contender.stem)] = Line2D([], [], color=INK)
        elif contender.certifies:
            line = Line2D([], [], color=style["color"], linestyle=style["linestyle"])
            entries.setdefault(str(contender.mode), line)
    entries["the other panels"] = Line2D([], [], color=_FAINT, linewidth=0.7)
    figure.legend(entries.values(), entries, loc="upper center", ncols=4, borderaxespad=0.1)
