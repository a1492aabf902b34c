"""`cegis simplify`."""

import signal
from typing import Annotated

from typer import Argument, Option

from cegis import formats
from cegis.cli import INTERRUPTED
from cegis.cli import shared as flags
from cegis.cli.delivery import CheckedOutputFlags, Delivery
from cegis.cli.progress import ProgressLine
from cegis.formats.reading import stated_format
from cegis.formats.tables.options import TableKeywords
from cegis.formats.text import read_bytes
from cegis.jobs.options import SimplifyOptions
from cegis.jobs.run.result import Interrupted, Result
from cegis.jobs.simplify.api import simplify, stating
from cegis.oracles.forms import program_text
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError


def command(
    spec_file: Annotated[
        str | None,
        Argument(metavar="SPEC", help="A spec file, FILE.py:NAME, or - for standard input."),
    ] = None,
    formula: Annotated[
        str | None, Option("-e", "--expression", metavar="FORMULA", help="A formula, not a SPEC.")
    ] = None,
    inputs: Annotated[
        str | None,
        Option(
            metavar="NAMES", help='For -e or FILE.py:NAME: types, as "age: 0..120", or an order.'
        ),
    ] = None,
    format_name: flags.Format = None,
    *,
    options: SimplifyOptions,
    output: CheckedOutputFlags,
    table: TableKeywords,
) -> None:
    """Minimise what a file or a formula already states, with no queries.

    If it is written in the class asked for, the result is never larger. Without --timeout,
    minimising stops after 30 seconds (5 for expr). Exit codes: 0 solved, 1 unrealizable, 2 bad
    input, 3 undecided, 130 interrupted.
    """
    clock = flags.Clock(options.get("timeout"))
    if (spec_file is None) == (formula is None):
        raise InputError('give either SPEC or -e "FORMULA"')
    is_dmn = spec_file is not None and _is_dmn(spec_file, format_name)
    is_in_place = is_dmn and formats.format_of_path(output.get("output") or "") == "dmn"
    delivery = Delivery.from_flags(
        output, None if is_in_place and "emit" not in output else spec_file
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # also keeps the best result
    if is_dmn and delivery.format == "dmn":
        from cegis.cli.dmn import simplify_file

        simplify_file(*read_bytes(str(spec_file)), table, options, delivery)
    try:
        with clock.enforced():
            if spec_file is not None:
                spec = formats.read_spec(spec_file, format=format_name, inputs=inputs, **table)
            else:
                spec = stating(program_text(str(formula)), _declared(inputs))
    except Stopped as stop:
        delivery.nothing_read(str(stop), options.get("timeout"))
    spec = delivery.prepared(spec, options, clock)
    if delivery.format == "sygus":
        return delivery.problem(spec, options.get("only"))
    result: Result
    with ProgressLine() as progress:
        options["timeout"] = clock.remaining()
        options["on_activity"] = progress.update
        try:
            result = simplify(spec, **options)
            code = flags.EXIT_CODES[result.status]
        except Interrupted as stop:
            result, code = stop.result, INTERRUPTED
    flags.warn(result.warnings)
    delivery.finish(result, spec, code)


def _is_dmn(path: str, format: str | None) -> bool:
    return stated_format(path, format) == "dmn"


def _declared(inputs: str | None) -> str | list[str] | None:
    return inputs if inputs is None or ":" in inputs else inputs.replace(",", " ").split()
