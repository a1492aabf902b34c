"""`cegis compare`."""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from attrs import evolve
from typer import Argument, Option

from cegis import experiments
from cegis.cli import shared as flags
from cegis.experiments.design.experiment import DEFAULT_RULES, MAX_INPUTS, Experiment
from cegis.experiments.design.families import FAMILIES
from cegis.formats.tables.options import TableKeywords
from cegis.runtime.errors import InputError

_LINE_SECONDS = 10.0  # between lines of progress, when stderr is not a terminal
Names = list[str] | None


def command(
    specs: Annotated[
        Names, Argument(metavar="[SPEC]...", help="Spec files, folders, or one experiment (.toml).")
    ] = None,
    family: Annotated[
        Names,
        Option(
            metavar="NAME[:terms=K,width=W]",
            help=f"{', '.join(FAMILIES)}, or module:attribute. Repeatable.",
        ),
    ] = None,
    sizes: Annotated[
        Names, Option(metavar="4,6,8|4..8", help="The families' inputs. Default: 4,6,8.")
    ] = None,
    classes: Annotated[
        Names, Option("--class", metavar="A,B", help="dnf, cnf, dl, expr or module:attribute.")
    ] = None,
    rules: Annotated[
        Names,
        Option(
            metavar="A,B", help=f"Names or module:attribute. Default: {','.join(DEFAULT_RULES)}."
        ),
    ] = None,
    modes: Annotated[Names, Option(metavar="aware,blind", help="Default: both.")] = None,
    synthesizers: Annotated[
        Names,
        Option(metavar="A,B", help="default, consistent, occam, halving or module:attribute."),
    ] = None,
    policies: Annotated[
        Names,
        Option(metavar="A,B", help="Query policies: default, one_anchor or module:attribute."),
    ] = None,
    protocols: Annotated[
        Names, Option(metavar="A,B", help="equivalence (default), contrast or membership.")
    ] = None,
    learners: Annotated[
        Names, Option(metavar="A,B", help="Further learners: names, or module:attribute.")
    ] = None,
    oracles: Annotated[
        Names, Option(metavar="MODULE:NAME", help="Functions that make an Oracle from a spec.")
    ] = None,
    examples: Annotated[
        Names, Option(metavar="1,4", help="Most counterexamples in one answer. Default: 1.")
    ] = None,
    pairs: Annotated[
        bool | None, Option("--pairs", help="Also run with contrastive pairs in the answers.")
    ] = None,
    oracle_rule: Annotated[
        str | None, Option(metavar="NAME", help="What the oracle follows in place of each rule.")
    ] = None,
    fidelity: Annotated[
        Names, Option(metavar="1,0.9", help="Chances that the oracle does follow the rule.")
    ] = None,
    baseline: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="What ratios are to: a rule, such as smallest,blind, "
            "or a synthesizer or a policy.",
        ),
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="Seeds 0 to N-1. Default: 5.")] = None,
    width: Annotated[int | None, Option(metavar="K", help="Most literals in a term.")] = None,
    max_size: Annotated[int | None, Option(metavar="N", help="Most terms, rules or nodes.")] = None,
    ties: flags.Ties = None,
    radius: flags.Radius = None,
    weights: flags.Weights = None,
    minimize: Annotated[
        bool | None, Option("--minimize/--no-minimize", help="Minimise each result. Default: no.")
    ] = None,
    max_queries: Annotated[int | None, Option(metavar="N", help="Most queries a run.")] = None,
    timeout: Annotated[
        float | None, Option(metavar="S", help="Seconds a run. Default: 60.")
    ] = None,
    memory: Annotated[
        int | None, Option(metavar="MIB", help="Memory a run. Default: 4096.")
    ] = None,
    jobs: Annotated[int, Option(min=1, metavar="N", help="Local processes.")] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    out: Annotated[str, Option(metavar="DIR", help="The folder of the results.")] = "comparison",
    report: Annotated[bool, Option(help="Write report.html and its figures.")] = True,
    as_json: flags.Json = False,
    *,
    table: TableKeywords,
) -> None:
    """Compare rules, synthesizers and policies by the queries that they need, and write a report.

    The same command resumes an interrupted comparison. A run that fails is a row of results.csv
    and a warning: the exit code is 0 once every run has its row.
    """
    files = [path for path in specs or () if path.lower().endswith(".toml")]
    if len(files) > 1:
        raise InputError("give one experiment file at a time", files[1])
    weighted = None if weights is None else flags.rule_from_flags("weighted", None, weights, None)
    given: dict[str, Any] = {
        "specs": [path for path in specs or () if path not in files] or None,
        "families": family and [name for text in family for name in _families(text)],
        "sizes": sizes and [size for text in _split(sizes) or () for size in _sizes(text)],
        "classes": _split(classes),
        "rules": _split(rules),
        "modes": _split(modes),
        "synthesizers": _split(synthesizers),
        "policies": _split(policies),
        "protocols": _split(protocols),
        "learners": _split(learners),
        "oracles": _split(oracles),
        "examples": _numbers(examples),
        "fidelity": _numbers(fidelity),
        "pairs": pairs,
        "oracle_rule": oracle_rule,
        "weights": weighted and weighted.settings()["weights"],
        "seeds": seeds,
        "width": width,
        "max_size": max_size,
        "ties": ties,
        "radius": radius,
        "minimize": minimize,
        "max_queries": max_queries,
        "timeout": timeout,
        "memory": memory,
        "baseline": baseline,
    }
    written = Experiment.read(files[0]) if files else Experiment()
    experiment = evolve(
        written,
        table={**written.table, **table},
        **{key: value for key, value in given.items() if value is not None},
    )
    with _progress(out) as on_progress:
        comparison = experiments.compare(
            experiment, out, jobs=jobs, scheduler=scheduler, report=report, on_progress=on_progress
        )
    print(json.dumps(comparison.to_json()) if as_json else comparison, flush=True)
    flags.warn(comparison.warnings)
    names = ["results.csv", "report.html"] if report else ["results.csv"]
    print("wrote", " and ".join(os.path.join(out, name) for name in names), file=sys.stderr)


def _split(texts: Names) -> Names:
    if texts is None:
        return None
    return [item.strip() for text in texts for item in text.split(",") if item.strip()]


def _numbers(texts: Names) -> list[Any] | None:
    """What is no number stays text, for `Experiment` to refuse."""

    def number(text: str) -> Any:
        with suppress(ValueError):
            return int(text) if text.isdecimal() else float(text)
        return text

    return None if texts is None else [number(text) for text in _split(texts) or ()]


def _families(text: str) -> list[str]:
    """A comma starts another family, unless a parameter follows it."""
    return re.split(r",(?!\s*\w+\s*=)", text)


def _sizes(text: str) -> range:
    found = re.fullmatch(r"([0-9]{1,9})(?:(?:\.\.|-)([0-9]{1,9}))?", text)
    sizes = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
    if not sizes or sizes[-1] > MAX_INPUTS:
        raise InputError(f"--sizes takes numbers to {MAX_INPUTS}, as 4,6,8 or 4..8, not {text!r}")
    return sizes


@contextmanager
def _progress(out: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    is_terminal = sys.stderr.isatty()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not is_terminal)
    task, last_line = bar.add_task("runs", total=None), None

    def update(finished: int, total: int) -> None:
        nonlocal last_line
        if last_line is None:
            last_line = time.monotonic()
            if finished:
                print(f"resuming: {finished} of {total} runs are in {out}", file=sys.stderr)
        elif not is_terminal and time.monotonic() - last_line > _LINE_SECONDS:
            last_line = time.monotonic()
            print(f"{finished} of {total} runs", file=sys.stderr)
        label = "runs" if finished < total else "summarising"
        bar.update(task, completed=finished, total=total, description=label)

    try:
        with bar:
            yield update
    except KeyboardInterrupt:
        print("interrupted; the same command resumes", file=sys.stderr)
        raise
