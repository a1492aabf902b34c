"""How figures look: Okabe and Ito's palette, with shape and dash repeating what colour says."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from cegis.experiments.design.plan import Plan

WIDTH = 7.0  # inches: the text width of a two-column paper
INK = "#222222"  # for the first rule that certifies nothing: the usual baseline
GUIDE: dict[str, Any] = {"color": "#777777", "linewidth": 0.7, "zorder": 1}
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C8C8C")
_MARKERS = "os^DvPX<>*h"
_COLUMNS = 3
# The ticks in each decade, for an axis that spans fewer than so many decades.
_TICKS = (0.65, (1, 1.5, 2, 3, 5, 7)), (1.1, (1, 2, 3, 5)), (2.2, (1, 2, 5)), (math.inf, (1,))
_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.labelsize": 8.5,
    "axes.labelsize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.9,
    "legend.frameon": False,
    "text.parse_math": False,  # a name with dollar signs is text
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "cegis",
}


@contextmanager
def paper_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def look(plan: Plan, index: int, **changes: Any) -> dict[str, Any]:
    """A rule keeps its colour and marker. Blind is dashed and hollow, a learner dotted."""
    contender = plan.contenders[index]
    plain = [c.name for c in plan.contenders if not (c.certifies or c.is_learner)][:1]
    others = [c for c in plan.contenders if c.is_learner or c.name not in plain]
    names = list(dict.fromkeys((c.name, c.is_learner) for c in others))
    colour, marker = INK, "x"
    if (contender.name, contender.is_learner) in names:
        place = names.index((contender.name, contender.is_learner))
        colour, marker = _COLOURS[place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)]
    is_blind = contender.aware is False and contender.certifies
    return {
        "color": colour,
        "marker": marker,
        "markerfacecolor": "white" if is_blind else colour,
        "linestyle": ":" if contender.is_learner else "--" if is_blind else "-",
        **changes,
    }


def short(text: str, most: int = 36) -> str:
    text = "".join(c if c.isprintable() else "?" for c in text)
    return text if len(text) <= most else "…" + text[1 - most :]


def panels(titles: Sequence[str], height: float) -> tuple[Figure, list[Axes]]:
    columns = 2 if len(titles) == 4 else min(_COLUMNS, len(titles))
    rows = math.ceil(len(titles) / columns)
    width = WIDTH if columns > 1 else WIDTH * 0.75
    figure = Figure(figsize=(width, rows * height + 0.45), layout="constrained")
    axes = [figure.add_subplot(rows, columns, place) for place in range(1, len(titles) + 1)]
    for panel, title in zip(axes, titles, strict=True):
        lines = (textwrap.fill(short(line, 60), 31) for line in title.split("\n"))
        panel.set_title("\n".join(lines))
    return figure, axes


def label_across(figure: Figure, label: str) -> None:
    """Once for all panels."""
    axes = figure.axes
    if len(axes) in (1, _COLUMNS):
        axes[len(axes) // 2].set_xlabel(label)
    else:
        figure.supxlabel(label)


def name_rows(axes: Sequence[Axes], labels: Sequence[str]) -> None:
    """Contenders down the side, named in the first column."""
    for panel in axes:
        spec = panel.get_subplotspec()
        is_first = spec is None or spec.is_first_col()
        panel.set_yticks(range(len(labels)), [short(t, 48) if is_first else "" for t in labels])
        panel.set_ylim(len(labels) - 0.4, -0.6)
        panel.tick_params(axis="y", length=0)
        panel.grid(axis="x")


def log_ticks(axis: Axis) -> None:
    """Plain numbers on a logarithmic axis, as many as its span has room for."""
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low)
    steps = next(steps for most, steps in _TICKS if decades < most)
    axis.set_major_locator(LogLocator(subs=steps, numticks=7))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))


def rendered(figure: Figure) -> dict[str, bytes]:
    """As SVG and PDF, without dates, so that the same results give the same files."""
    files = {}
    for kind, undated in (("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
        content = io.BytesIO()
        figure.savefig(content, format=kind, metadata=undated)
        figure.set_layout_engine("none")  # laying it out again would take as long as drawing it
        files[kind] = content.getvalue()
    return files
