"""`cegis verify`."""

import json
from typing import Annotated

from typer import Argument, Exit, Option

from cegis.cli import shared as flags
from cegis.cli.verify import files
from cegis.cli.verify.request import Request
from cegis.formats.tables.options import TableKeywords
from cegis.oracles.forms import is_function
from cegis.runtime.errors import InputError


def command(
    spec_file: Annotated[
        str, Argument(metavar="SPEC", help="A spec file, a circuit, or FILE.py:NAME.")
    ],
    candidate_file: Annotated[
        str | None,
        Argument(
            metavar="[CANDIDATE_FILE]", help="A file of programs, a circuit, or FILE.py:NAME."
        ),
    ] = None,
    program: Annotated[str | None, Option(metavar="TEXT", help="The candidate itself.")] = None,
    rule: flags.RuleName = None,
    anchor: flags.Anchor = None,
    radius: flags.Radius = None,
    ties: flags.Ties = None,
    weights: flags.Weights = None,
    only: flags.Only = None,
    fixed: Annotated[
        list[str] | None,
        Option(metavar="INPUT", help="Keep this input as in the anchor. Repeatable."),
    ] = None,
    by_position: Annotated[
        bool, Option("--by-position", help="Match signals by order, not by name.")
    ] = False,
    inputs: flags.Inputs = None,
    format_name: flags.Format = None,
    candidate_format: Annotated[
        str | None, Option(metavar="NAME", help="The candidate's format, if not its extension.")
    ] = None,
    seed: flags.Seed = 0,
    timeout: flags.Timeout = None,
    backend: flags.Backend = "auto",
    as_json: flags.Json = False,
    *,
    table: TableKeywords,
) -> None:
    """Check a candidate against a spec, and show the counterexample that the rule picks.

    Exit codes: 0 verified, 1 counterexample, 2 bad input, 3 undecided or none nearby.
    """
    if (candidate_file is None) == (program is None):
        raise InputError("give the candidate either as a file or with --program")
    request = Request(
        spec_file=spec_file,
        spec_format=format_name,
        candidate_file=candidate_file,
        candidate_format=candidate_format,
        program=program,
        inputs=inputs,
        by_position=by_position,
        table=table,
        rule=rule,
        ties=ties,
        weights=weights,
        backend=backend,
        seed=seed,
        query={"anchor": anchor, "radius": radius, "fixed": fixed or (), "only": only},
        clock=flags.Clock(timeout),
    )
    if any(map(is_function, (spec_file, candidate_file, program))):
        from cegis.cli.verify import functions

        report = functions.verify(request)
    elif inputs is not None:
        raise InputError("--inputs goes with a Python function; a SPEC has its own")
    else:
        report = files.verify(request)
    print(json.dumps(report.record) if as_json else report.text)
    raise Exit(flags.EXIT_CODES[report.answer.status])
