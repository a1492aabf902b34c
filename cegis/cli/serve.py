"""`cegis serve`."""

import json
import sys
from typing import Annotated

from typer import Argument

from cegis import formats
from cegis.cli import shared as flags
from cegis.formats.tables.options import TableKeywords
from cegis.oracles.server import serve
from cegis.oracles.verifier import Verifier
from cegis.runtime.errors import InputError


def command(
    spec_file: Annotated[str, Argument(metavar="SPEC", help="A spec file or a circuit.")],
    rule: flags.RuleName = None,
    anchor: flags.Anchor = None,
    radius: flags.Radius = None,
    ties: flags.Ties = None,
    weights: flags.Weights = None,
    inputs: flags.Inputs = None,
    format_name: flags.Format = None,
    seed: flags.Seed = 0,
    backend: flags.Backend = "auto",
    *,
    table: TableKeywords,
) -> None:
    """Answer one JSON request a line, such as {"program": "a & b"}, until the input ends."""
    if spec_file == "-":
        raise InputError("standard input carries the requests, so the spec must be a file")
    spec = formats.read_spec(spec_file, format=format_name, inputs=inputs, **table)
    chosen = flags.rule_from_flags(rule, ties, weights, spec)
    with Verifier(spec, rule=chosen, backend=backend, seed=seed) as verifier:
        flags.warn(verifier.warnings)
        for reply in serve(verifier, sys.stdin.buffer, {"anchor": anchor, "radius": radius}):
            print(json.dumps(reply), flush=True)
