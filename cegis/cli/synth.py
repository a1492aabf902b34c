"""`cegis synth`."""

import signal
import sys
from contextlib import ExitStack, redirect_stdout
from typing import Annotated

from typer import Argument, Option

from cegis import formats
from cegis.cli import INTERRUPTED
from cegis.cli import shared as flags
from cegis.cli.delivery import Check, Delivery, Emit, Name, Output
from cegis.cli.outside import outside_oracle
from cegis.cli.progress import ProgressLine
from cegis.cli.table_flags import TableFlags, reads_tables
from cegis.core.oracle import Oracle
from cegis.jobs.logs.opening import spec_for_log
from cegis.jobs.run.options import as_needed_for
from cegis.jobs.run.result import Interrupted
from cegis.jobs.synthesize import synthesize
from cegis.logic.formula import TRUE
from cegis.logic.spec import Spec
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.files import refuse_overwriting


@reads_tables
def command(
    spec_file: Annotated[
        str | None, Argument(metavar="SPEC", help="A spec file, or - for standard input.")
    ] = None,
    program_class: flags.Class = None,
    synthesizer: Annotated[
        str | None, Option(metavar="NAME", help="How to propose: default, or module:attribute.")
    ] = None,
    policy: flags.Policy = None,
    width: flags.Width = None,
    max_size: flags.MaxSize = None,
    cost: flags.Cost = None,
    no_minimize: Annotated[
        bool, Option("--no-minimize", help="Stop at the first verified program.")
    ] = False,
    share: flags.Share = False,
    rule: flags.RuleName = None,
    blind: flags.Blind = False,
    anchor: flags.Anchor = None,
    radius: flags.Radius = None,
    ties: flags.Ties = None,
    weights: flags.Weights = None,
    examples: Annotated[
        int, Option(min=1, metavar="K", help="Counterexamples in each answer, at most.")
    ] = 1,
    pairs: Annotated[bool, Option("--pairs", help="Add the nearest input that is right.")] = False,
    oracle_rule: Annotated[
        str | None, Option(metavar="NAME", help="The rule that the verifier really follows.")
    ] = None,
    fidelity: Annotated[
        float | None, Option(metavar="P", help="Chance that the verifier keeps its rule.")
    ] = None,
    only: flags.Only = None,
    format_name: flags.Format = None,
    seed: flags.Seed = 0,
    timeout: flags.Timeout = None,
    max_queries: flags.MaxQueries = None,
    jobs: flags.Jobs = 1,
    backend: flags.Backend = "auto",
    log: flags.Log = None,
    resume: flags.Resume = None,
    emit: Emit = None,
    output: Output = None,
    name: Name = None,
    check: Check = False,
    as_json: flags.Json = False,
    oracle: Annotated[
        str | None, Option(metavar="MODULE:NAME", help="Ask an Oracle of your own, not a SPEC.")
    ] = None,
    oracle_function: Annotated[
        str | None, Option(metavar="MODULE:NAME", help="Learn a Python function, not a SPEC.")
    ] = None,
    oracle_command: Annotated[
        str | None, Option(metavar="COMMAND", help="Ask a process that answers like `serve`.")
    ] = None,
    ask: Annotated[bool, Option("--ask", help="Ask you, at the terminal.")] = False,
    inputs: Annotated[
        str | None,
        Option(metavar="a,b,c", help="Input names or fields, for --ask or --oracle-function."),
    ] = None,
    known: Annotated[
        list[str] | None,
        Option(metavar="a=1,b=2", help="An input that sampling must try. Repeatable."),
    ] = None,
    epsilon: Annotated[
        float | None, Option(help="Error allowed when a function is only sampled.")
    ] = None,
    delta: Annotated[float | None, Option(help="Chance that a sample misleads.")] = None,
    oracle_timeout: Annotated[
        float, Option(min=0, metavar="S", help="Seconds that one answer may take.")
    ] = 60.0,
    *,
    table: TableFlags,
) -> None:
    """Synthesize a verified program for each output, then minimise it.

    Without --timeout, minimising stops after 30 seconds (5 for expr). Exit codes: 0 solved,
    1 unrealizable, 2 bad input, 3 undecided, 130 interrupted.
    """
    clock = flags.Clock(timeout)
    if [spec_file, oracle, oracle_function, oracle_command, ask or None].count(None) != 4:
        raise InputError(
            "give one of SPEC, --oracle, --oracle-function, --oracle-command and --ask"
        )
    if (epsilon is not None or delta is not None or known) and oracle_function is None:
        raise InputError("--known, --epsilon and --delta go with --oracle-function")
    delivery = Delivery.from_flags(emit, output, as_json, spec_file, name=name, check=check)
    if spec_file is None and delivery.format == "sygus":
        raise InputError("--emit sygus writes a spec as a problem, and an oracle has no spec")
    if inputs is not None and not (ask or oracle_function):
        raise InputError("--inputs goes with --ask or --oracle-function")
    delivery.spare_logs(log, resume)
    _spare_modules(
        output, [log, resume], [oracle, oracle_function, rule, program_class, synthesizer, policy]
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # also keeps the best result
    names = None if inputs is None else [word.strip() for word in inputs.split(",")]
    with ExitStack() as stack:
        source: Spec | Oracle
        try:
            with clock.enforced():
                if spec_file is not None:
                    source = spec = formats.read_spec(spec_file, format=format_name, **table)
                else:
                    stack.enter_context(redirect_stdout(sys.stderr))  # a function may print
                    sampling = epsilon, delta
                    source = outside_oracle(
                        oracle,
                        oracle_function,
                        oracle_command,
                        names,
                        sampling,
                        oracle_timeout,
                        known,
                    )
                    spec = Spec(
                        tuple(source.inputs),
                        tuple(source.outputs),
                        TRUE,
                        source=source.source,
                        signature=source.signature,
                        types=source.types,
                    )
                    stack.enter_context(source)
        except Stopped as stop:
            stack.close()
            delivery.nothing_read(str(stop), timeout)
        if spec_file is not None:
            settings = {"share": share or delivery.needs_bits, "program_class": program_class}
            source = spec = spec_for_log(as_needed_for(spec, settings), resume)
        flags.warn(spec.notes, "note")
        delivery.accept(spec)
        if spec.table is not None and delivery.format == "csv":
            clock.leave_time_to_write()
        if spec_file and spec.table is None and len(spec.inputs) > 18:  # a narrower one always fits
            from cegis.jobs.simplify.api import class_warnings

            flags.warn(class_warnings(spec, program_class, only))
        if delivery.format == "sygus":
            return delivery.problem(spec.only(only) if only else spec)
        progress = None if ask else stack.enter_context(ProgressLine()).update
        try:
            result = synthesize(
                source,
                program_class=program_class,  # type: ignore[arg-type]
                synthesizer=synthesizer,
                policy=policy,
                width=width,
                max_size=max_size,
                cost=cost,
                minimize=not no_minimize,
                share=share,
                explain=as_json or spec.format != "sygus",  # its response has no place for one
                rule=flags.rule_from_flags(rule, ties, weights, spec),
                blind=blind,
                anchor=anchor,
                radius=radius,
                examples=examples,
                pairs=pairs,
                oracle_rule=oracle_rule,
                fidelity=fidelity,
                only=only,
                seed=seed,
                timeout=clock.remaining(),
                max_queries=max_queries,
                log=log,
                resume=resume,
                jobs=jobs,
                backend=backend,
                on_activity=progress,
            )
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


def _spare_modules(output: str | None, logs: list[str | None], code: list[str | None]) -> None:
    """No file that is written may be the user's own module."""
    for module in (reference.rpartition(":")[0] for reference in filter(None, code)):
        for written in (output, *logs):
            refuse_overwriting(written, module.removesuffix(".py") + ".py")
