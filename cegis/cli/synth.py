"""`cegis synth`."""

import signal
import sys
from collections.abc import Mapping
from contextlib import ExitStack, redirect_stdout
from typing import Annotated, Any

from typer import Argument

from cegis import formats
from cegis.cli import INTERRUPTED
from cegis.cli import shared as flags
from cegis.cli.delivery import CheckedOutputFlags, Delivery
from cegis.cli.outside import OracleFlags, check_source, outside_oracle
from cegis.cli.progress import ProgressLine
from cegis.core.oracle import Oracle
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.options import SynthesizeOptions
from cegis.jobs.run.result import Interrupted
from cegis.jobs.synthesize import synthesize
from cegis.logic.formula import TRUE
from cegis.logic.spec import Spec
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.files import refuse_overwriting

_NAME_CODE = (
    *("oracle", "oracle_function", "oracle_counterfactual"),
    *("rule", "program_class", "synthesizer", "policy", "learner"),
)
_ALWAYS_FITS = 18  # inputs: any function of so many has a DNF that fits in memory


def command(
    spec_file: Annotated[
        str | None, Argument(metavar="SPEC", help="A spec file, or - for standard input.")
    ] = None,
    format_name: flags.Format = None,
    *,
    options: SynthesizeOptions,
    output: CheckedOutputFlags,
    oracle: OracleFlags,
    table: TableKeywords,
) -> None:
    """Synthesize a verified program for each output, then minimise it.

    Without --timeout, minimising stops after 30 seconds (5 for expr). Exit codes: 0 solved,
    1 unrealizable, 2 bad input, 3 undecided, 130 interrupted.
    """
    clock = flags.Clock(options.get("timeout"))
    check_source(spec_file, oracle)
    delivery = Delivery.from_flags(output, spec_file)
    if spec_file is None and delivery.format == "sygus":
        raise InputError("--emit sygus writes a spec as a problem, and an oracle has no spec")
    delivery.spare_logs(options.get("log"), options.get("resume"))
    _spare_modules({**options, **output, **oracle})
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # also keeps the best result
    with ExitStack() as stack:
        source: Spec | Oracle
        try:
            with clock.enforced():
                if spec_file is not None:
                    inputs = oracle.get("inputs")
                    source = formats.read_spec(
                        spec_file, format=format_name, inputs=inputs, **table
                    )
                else:
                    stack.enter_context(redirect_stdout(sys.stderr))  # a function may print
                    source = stack.enter_context(outside_oracle(oracle))
        except Stopped as stop:
            stack.close()
            delivery.nothing_read(str(stop), options.get("timeout"))
        if isinstance(source, Spec):
            source = spec = delivery.prepared(source, options, clock)
            _warn_if_hopeless(spec, options)
        else:
            spec = _outline_of(source)
            delivery.accept(spec)
        if delivery.format == "sygus":
            return delivery.problem(spec, options.get("only"))
        if "ask" not in oracle:
            options["on_activity"] = stack.enter_context(ProgressLine()).update
        # A SyGuS response has no place for a witness.
        options["explain"] = delivery.as_json or spec.format != "sygus"
        options["timeout"] = clock.remaining()
        try:
            result = synthesize(source, **options)
            code = flags.EXIT_CODES[result.status]
        except Interrupted as stop:
            result, code = stop.result, INTERRUPTED
        except OracleError as error:
            stack.close()
            if error.result is not None and error.result.programs:
                delivery.result(error.result, spec)
            raise
    flags.warn(result.warnings)
    if spec_file is not None and result.status == "unknown":
        from cegis.jobs.simplify.api import simplify_hint

        flags.warn(simplify_hint(result, spec), "note")
    delivery.finish(result, spec, code)


def _outline_of(oracle: Oracle) -> Spec:
    """The names and types that a writer needs."""
    details: dict[str, Any] = {"signature": oracle.signature, "types": oracle.types}
    return Spec(tuple(oracle.inputs), tuple(oracle.outputs), TRUE, source=oracle.source, **details)


def _warn_if_hopeless(spec: Spec, options: SynthesizeOptions) -> None:
    if spec.table is None and len(spec.inputs) > _ALWAYS_FITS:
        from cegis.jobs.simplify.api import class_warnings

        name = options.get("program_class")
        flags.warn(class_warnings(spec, str(name) if name else None, options.get("only")))


def _spare_modules(given: Mapping[str, Any]) -> None:
    """No file that is written may be the user's own module."""
    for flag in _NAME_CODE:
        module = given.get(flag, "").rpartition(":")[0]
        for written in ("output", "log", "resume"):
            if module:
                refuse_overwriting(given.get(written), module.removesuffix(".py") + ".py")
