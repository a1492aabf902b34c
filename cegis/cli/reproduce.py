"""`cegis reproduce`."""

import json
from typing import Annotated

from typer import Argument, Exit

from cegis.cli import shared as flags
from cegis.learning.claims.catalog import Claim, check_claims
from cegis.learning.claims.measure import Finding

_PIPED_WIDTH = 400  # so that each result stays on one line


def command(
    names: Annotated[
        list[str] | None, Argument(metavar="[RESULT]...", help="Such as thm7. Default: all.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Measure each result of Mansouri et al. (2025), as corrected in docs/explanation/theory.md.

    Exit codes: 0 all hold, 1 some do not.
    """
    results = list(check_claims(names or ()))
    held = sum(finding.holds for _, finding in results)
    if as_json:
        rows = [
            {"name": claim.name, "claim": claim.statement, **finding._asdict()}
            for claim, finding in results
        ]
        print(json.dumps({"version": 1, "holds": held == len(results), "results": rows}))
    else:
        _print_table(results)
        print(f"{held} of {len(results)} results hold")
    if held < len(results):
        raise Exit(1)


def _print_table(results: list[tuple[Claim, Finding]]) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    table = Table(box=None, pad_edge=False)
    for heading in ("Result", "Holds", "Claim", "Measured"):
        table.add_column(heading, overflow="fold", no_wrap=heading in ("Result", "Holds"))
    for claim, finding in results:
        witness = f". Correction: {finding.witness}" if finding.witness else ""
        verdict = "yes" if finding.holds else "NO"
        table.add_row(claim.name, verdict, claim.statement, finding.measured + witness)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        print(line.rstrip())
