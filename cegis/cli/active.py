"""`cegis active`."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from typer import Argument, Exit, Option

from cegis import formats, learning
from cegis.cli import UNDECIDED
from cegis.cli import shared as flags
from cegis.cli.learn import Log, MaxQueries, reading, report, write_curve
from cegis.formats.bits import in_bits
from cegis.formats.tables.observations import Observations
from cegis.formats.tables.options import TableKeywords
from cegis.learning.active.strategies import STRATEGIES
from cegis.learning.noisy.examples import read_examples
from cegis.learning.noisy.srm import Approximation, minimize_risk
from cegis.logic.names import quote
from cegis.runtime.errors import InputError
from cegis.runtime.files import refuse_overwriting


def command(
    file: Annotated[str, Argument(metavar="SPEC", help="A table, or a spec of one function.")],
    strategy: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"{', '.join(STRATEGIES)}, passive, variance. Default: vote_entropy.",
        ),
    ] = None,
    contrast: Annotated[
        bool, Option("--contrast", help="Attach the nearest opposite point to each label.")
    ] = False,
    committee: Annotated[int | None, Option(metavar="N", help="Members. Default: 7.")] = None,
    beta: Annotated[
        float | None, Option(metavar="B", help="Weight scores by density to this power.")
    ] = None,
    cost: Annotated[
        float | None, Option(metavar="C", help="A query's cost in the stream; a mistake costs 1.")
    ] = None,
    labeller: Annotated[
        str | None,
        Option(metavar="person|module:function", help="Who labels a table's unlabelled rows."),
    ] = None,
    estimator: Annotated[
        str | None,
        Option(
            metavar="module:attribute", help="With fit and predict_proba, in place of a program."
        ),
    ] = None,
    regression: Annotated[bool, Option("--regression", help="The labels are numbers.")] = False,
    held_out: Annotated[
        float | None, Option(metavar="SHARE", help="Of a table's labels, to measure error on.")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="The table with its new labels.")
    ] = None,
    srm: Annotated[
        bool, Option("--srm", help="Instead, fit a noisy table approximately, with a bound.")
    ] = False,
    delta: Annotated[
        float | None, Option(metavar="D", help="Chance that the bound fails. Default: 0.05.")
    ] = None,
    program_class: Annotated[str, Option("--class", metavar="dnf|cnf|dl")] = "dnf",
    width: Annotated[int | None, Option(min=0, metavar="K", help="Most literals a term.")] = None,
    max_size: Annotated[int | None, Option(min=0, metavar="N", help="Most terms or rules.")] = None,
    only: flags.Only = None,
    format_name: flags.Format = None,
    seed: flags.Seed = 0,
    max_queries: MaxQueries = None,
    timeout: flags.Timeout = None,
    curve: Annotated[
        str | None, Option(metavar="FILE", help="Write error against labels as CSV.")
    ] = None,
    log: Log = None,
    as_json: flags.Json = False,
    *,
    table: TableKeywords,
) -> None:
    """Learn a function from as few of its labels as a strategy can, or fit a noisy table.

    With --labeller, --estimator, --regression or --held-out, it labels the rows of a table.

    Exit codes: 0 solved or approximate, 1 no program of the class fits, 2 bad input, 3 undecided.
    """
    clock = flags.Clock(timeout)
    for path in (curve, log, output):
        refuse_overwriting(path, file)
    asking = _given(
        strategy=strategy,
        committee=committee,
        beta=beta,
        cost=cost,
        max_queries=max_queries,
        log=log,
    )
    bounds = _given(width=width, max_size=max_size)
    columns: dict[str, Any] = dict(table)

    if labeller or estimator or regression or held_out is not None or strategy == "variance":
        from cegis.cli import labelling  # it loads NumPy

        unused = _given(srm=srm, contrast=contrast, only=only, delta=delta) | bounds
        unused |= {key: columns[key] for key in columns if key not in ("target", "ignore", "sheet")}
        if program_class != "dnf":
            unused["class"] = program_class
        _refuse(unused, "labelling a table's rows fits an estimator, and takes no --{}")
        with reading(clock, as_json):
            rows = learning.read_rows(file, format=format_name, **columns)
        if labeller == "person" and output is not None:
            labelling.refuse_losing_labels(rows, output, columns.get("ignore", ()))
        options = asking | _given(estimator=estimator, regression=regression, held_out=held_out)
        options |= {"seed": seed, "timeout": clock.remaining()}
        return labelling.label_table(rows, labeller, options, output, curve, as_json)
    if output is not None:
        raise InputError("--output goes with --labeller")

    if srm:
        *others, target = columns.pop("target", [None])
        unused = asking | _given(contrast=contrast, curve=curve, only=only, format=format_name)
        if others:
            unused["target twice"] = others
        _refuse(unused | columns, "--srm fits a whole CSV or TSV table, and takes no --{}")
        with reading(clock, as_json):
            examples = read_examples(file, target=target)
        flags.warn(examples.warnings, "note")
        options = bounds | _given(delta=delta, timeout=clock.remaining())
        found = minimize_risk(examples, program_class=program_class, **options)
        return _report_fit(found, examples.output, len(examples.rows), as_json)
    if delta is not None:
        raise InputError("--delta goes with --srm")

    with reading(clock, as_json):
        spec = formats.read_spec(file, format=format_name, **table)
        if isinstance(spec.table, Observations):
            spec = in_bits(spec)
    flags.warn(spec.notes, "note")
    flags.warn(spec.warnings)
    if isinstance(spec.table, Observations) and spec.table.unlabelled:
        flags.warn(["--labeller asks a function or a person about the unlabelled rows"], "note")
    run = learning.learn_actively(
        spec.only(only) if only else spec,
        contrast=contrast,
        program_class=program_class,
        seed=seed,
        timeout=clock.remaining(),
        **asking,
        **bounds,
    )
    if curve is not None:
        write_curve(curve, run.curve)
    report(run, as_json)


def _given(**options: Any) -> dict[str, Any]:
    """Those that the user set. The library has the defaults of the others."""
    return {key: v for key, v in options.items() if v is not None and v is not False}


def _refuse(given: Mapping[str, object], cause: str) -> None:
    if given:
        raise InputError(cause.format(next(iter(given)).replace("_", "-")))


def _report_fit(found: Approximation, output: str, rows: int, as_json: bool) -> None:
    sizes = [
        {"size": size, "training_error": fit.training_error, "bound": fit.bound}
        for size, fit in enumerate(found.tried)
    ]
    if found.stopped:
        flags.warn(["time ran out before the larger sizes were tried"])
    if found.bound >= 0.5:
        flags.warn([f"{rows} rows are too few for a bound that beats guessing"])
    if as_json:
        record = {"version": 1, "status": "approximate", "name": output, "rows": rows}
        fit = {"program": str(found.program), "size": found.program.size, "delta": found.delta}
        errors = {"training_error": found.training_error, "bound": found.bound, "sizes": sizes}
        print(json.dumps({**record, **fit, **errors}))
    else:
        print("# size  training error  bound")
        for row in sizes:
            print("# {size:4}  {training_error:14.4f}  {bound:.4f}".format(**row))
        print(
            f"# approximate: wrong on {round(found.training_error * rows)} of {rows} rows; "
            f"true error at most {found.bound:.4f} with confidence {1 - found.delta:g}"
        )
        print(f"{quote(output)} = {found.program}")
    if found.stopped:
        raise Exit(UNDECIDED)
