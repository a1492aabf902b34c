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
    columns: dict[str, Any] = dict(table)
    for path in (curve, log, output):
        refuse_overwriting(path, file)
    if labeller or estimator or regression or held_out is not None or strategy == "variance":
        from cegis.cli.labelling import label_table  # it loads NumPy

        unread = {key: columns[key] for key in columns.keys() - {"target", "ignore", "sheet"}}
        others: dict[str, object] = {
            "srm": srm,
            "contrast": contrast,
            "class": program_class != "dnf",
            "only": only,
        }
        _refuse(
            others | {"width": width, "max-size": max_size, "delta": delta} | unread,
            "labelling a table's rows fits an estimator, and takes no --{}",
        )
        options: dict[str, Any] = {
            "strategy": strategy,
            "estimator": estimator,
            "regression": regression,
        }
        options |= {"held_out": held_out, "cost": cost, "committee": committee, "beta": beta}
        options |= {"seed": seed, "max_queries": max_queries, "log": log}
        with reading(clock, as_json):
            rows = learning.read_rows(file, format=format_name, **columns)
        options["timeout"] = clock.remaining()
        return label_table(rows, labeller, options, output, curve, as_json)
    _refuse({"output": output}, "--{} goes with --labeller")
    if srm:
        others = {"strategy": strategy, "contrast": contrast, "committee": committee, "cost": cost}
        asking = {"beta": beta, "max-queries": max_queries, "curve": curve, "log": log}
        *targets, target = columns.pop("target", [None])
        _refuse(
            others
            | asking
            | columns
            | {"only": only, "format": format_name, "target twice": targets},
            "--srm fits a whole CSV or TSV table, and takes no --{}",
        )
        with reading(clock, as_json):
            examples = read_examples(file, target=target)
        flags.warn(examples.warnings)
        found = minimize_risk(
            examples,
            program_class=program_class,
            width=width,
            max_size=max_size,
            delta=0.05 if delta is None else delta,
            timeout=clock.remaining(),
        )
        return _report_fit(found, examples.output, len(examples.rows), as_json)
    if delta is not None:
        raise InputError("--delta goes with --srm")
    from cegis.learning.runs.active import learn_actively  # it loads NumPy

    with reading(clock, as_json):
        spec = formats.read_spec(file, format=format_name, **table)
        if isinstance(spec.table, Observations):
            spec = in_bits(spec)
    flags.warn(spec.notes, "note")
    flags.warn(spec.warnings)
    if isinstance(seen := spec.table, Observations) and seen.unlabelled:
        flags.warn(["--labeller asks a function or a person about the unlabelled rows"], "note")
    run = learn_actively(
        spec.only(only) if only else spec,
        strategy=strategy or "vote_entropy",
        contrast=contrast,
        program_class=program_class,
        width=width,
        max_size=max_size,
        committee=7 if committee is None else committee,
        beta=beta,
        cost=cost or 0,
        seed=seed,
        max_queries=max_queries,
        timeout=clock.remaining(),
        log=log,
    )
    if curve is not None:
        write_curve(curve, run.curve)
    report(run, as_json)


def _refuse(given: Mapping[str, object], cause: str) -> None:
    for flag, value in given.items():
        if value is not None and value is not False and value != []:
            raise InputError(cause.format(flag))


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
