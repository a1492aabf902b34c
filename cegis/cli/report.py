"""`cegis report`."""

import os
import sys
from typing import Annotated

from typer import Argument, Option

from cegis import experiments
from cegis.cli import shared as flags
from cegis.experiments.reports.run_page import trace_of, trace_text, why_not_drawn, write_trace
from cegis.runtime.errors import InputError


def command(
    log: Annotated[
        str, Argument(metavar="LOG|FOLDER", help="The log of a run, or a comparison's folder.")
    ],
    out: Annotated[
        str | None,
        Option(
            "-o", "--out", metavar="FILE", help="A .html page or an .svg. Default: LOG as .html."
        ),
    ] = None,
    only: Annotated[
        str | None, Option(metavar="OUTPUT", help="One output, by name or index.")
    ] = None,
    rule: Annotated[
        str | None, Option(metavar="module:attribute", help="The run's rule, if it is your own.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="NAME", help="For a folder: what ratios are to.")
    ] = None,
) -> None:
    """Show one run round by round, with what each answer certified; or draw a comparison again."""
    if os.path.isdir(log):
        if (out, only, rule) != (None, None, None):
            raise InputError("-o, --only and --rule go with a log; a folder gets its report.html")
        comparison = experiments.report_comparison(log, baseline=baseline)
        print(comparison, flush=True)
        flags.warn(comparison.warnings)
        print("wrote", os.path.join(log, "report.html"), file=sys.stderr)
        return
    if baseline is not None:
        raise InputError("--baseline goes with the folder of a comparison", log)
    trace = trace_of(log, rule, only)
    out = out or os.path.splitext(log)[0] + ".html"
    write_trace(trace, log, out)
    print(trace_text(trace), flush=True)
    reasons = dict.fromkeys(why_not_drawn(trace, chapter) for chapter in trace.chapters)
    flags.warn((f"not drawn: {why}" for why in reasons if why), "note")
    print(f"wrote {out}", file=sys.stderr)
