"""`cegis simplify`."""

import signal
from typing import Annotated

from typer import Argument, Option

from cegis import formats
from cegis.cli import INTERRUPTED
from cegis.cli import shared as flags
from cegis.cli.delivery import Check, Delivery, Emit, Name, Output
from cegis.cli.progress import ProgressLine
from cegis.cli.table_flags import TableFlags, reads_tables
from cegis.jobs.run.options import as_needed_for
from cegis.jobs.run.result import Interrupted, Result
from cegis.jobs.simplify.api import simplify, stating
from cegis.oracles.forms import program_text
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError


@reads_tables
def command(
    spec_file: Annotated[
        str | None, Argument(metavar="SPEC", help="A spec file, or - for standard input.")
    ] = None,
    formula: Annotated[
        str | None, Option("-e", "--expression", metavar="FORMULA", help="A formula, not a SPEC.")
    ] = None,
    inputs: Annotated[
        str | None,
        Option(metavar="NAMES", help='For -e: their order, as a,b,c, or types, as "age: 0..120".'),
    ] = None,
    program_class: flags.Class = None,
    width: flags.Width = None,
    max_size: flags.MaxSize = None,
    cost: flags.Cost = None,
    no_minimize: Annotated[
        bool, Option("--no-minimize", help="Only bring it into the class.")
    ] = False,
    share: flags.Share = False,
    any_default: Annotated[
        bool, Option("--any-default", help="A table may get another default, and null rules.")
    ] = False,
    only: flags.Only = None,
    format_name: flags.Format = None,
    timeout: flags.Timeout = None,
    jobs: flags.Jobs = 1,
    emit: Emit = None,
    output: Output = None,
    name: Name = None,
    check: Check = False,
    as_json: flags.Json = False,
    *,
    table: TableFlags,
) -> None:
    """Minimise what a file or a formula already states, with no queries.

    If it is written in the class asked for, the result is never larger. Without --timeout,
    minimising stops after 30 seconds (5 for expr). Exit codes: 0 solved, 1 unrealizable, 2 bad
    input, 3 undecided, 130 interrupted.
    """
    clock = flags.Clock(timeout)
    if (spec_file is None) == (formula is None):
        raise InputError('give either SPEC or -e "FORMULA"')
    if inputs is not None and formula is None:
        raise InputError("--inputs goes with -e; a SPEC has its own")
    delivery = Delivery.from_flags(emit, output, as_json, spec_file, name=name, check=check)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # also keeps the best result
    try:
        with clock.enforced():
            if spec_file is not None:
                spec = formats.read_spec(spec_file, format=format_name, **table)
            else:
                spec = stating(program_text(str(formula)), _declared(inputs))
    except Stopped as stop:
        delivery.nothing_read(str(stop), timeout)
    settings = {"share": share or delivery.needs_bits, "program_class": program_class}
    spec = as_needed_for(spec, settings)
    flags.warn(spec.notes, "note")
    delivery.accept(spec)
    if spec.table is not None and delivery.format == "csv":
        clock.leave_time_to_write()
    if delivery.format == "sygus":
        return delivery.problem(spec.only(only) if only else spec)
    result: Result
    with ProgressLine() as progress:
        try:
            result = simplify(
                spec,
                program_class=program_class,
                width=width,
                max_size=max_size,
                cost=cost,
                minimize=not no_minimize,
                share=share,
                any_default=any_default,
                only=only,
                timeout=clock.remaining(),
                jobs=jobs,
                on_activity=progress.update,
            )
            code = flags.EXIT_CODES[result.status]
        except Interrupted as stop:
            result, code = stop.result, INTERRUPTED
    flags.warn(result.warnings)
    delivery.finish(result, spec, code)


def _declared(inputs: str | None) -> str | list[str] | None:
    return inputs if inputs is None or ":" in inputs else inputs.replace(",", " ").split()
