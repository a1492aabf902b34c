"""The `cegis` command. Each module here reads flags, calls the library and prints."""

import gc
import os
import sys
import threading
from importlib import import_module
from typing import NoReturn

from cegis.cli.exits import BAD_INPUT, exit_code, past_typer, prepare_streams
from cegis.cli.exits import INTERRUPTED as INTERRUPTED
from cegis.cli.exits import UNDECIDED as UNDECIDED
from cegis.runtime.errors import CegisError, close_match
from cegis.runtime.version import __version__

# A command's module is imported only when it runs, so its summary stands here.
_JOBS = {
    "Make a program": {
        "synth": "Synthesize verified programs from a spec or an oracle.",
        "simplify": "Minimise what a file or a formula already states.",
        "repair": "Mend a program or a rule table with the fewest edits.",
    },
    "Check a program": {
        "verify": "Check programs, a table or a circuit against a spec.",
        "lint": "Find a rule table's gaps, conflicts and rules that do nothing.",
        "diff": "List every change of outcome between two versions.",
        "cases": "Write few test cases that catch every small edit.",
        "serve": "Answer verification requests as JSON Lines.",
    },
    "Study how counterexamples are chosen": {
        "compare": "Compare rules, synthesizers and policies, and write a report.",
        "report": "Show one logged run round by round.",
        "replay": "Re-check a query log against its spec.",
    },
    "Run the learning theory": {
        "learn": "Run a contrastive learner.",
        "active": "Learn from labels alone, actively or from noisy data.",
        "complexity": "Compute the exact query complexity of a small class.",
        "reproduce": "Measure each result of the theory.",
    },
    "Test your own plug-in": {
        "check-rule": "A contrast rule.",
        "check-class": "A program class.",
        "check-synthesizer": "A synthesizer.",
        "check-policy": "A query policy.",
        "check-oracle": "An oracle.",
    },
}
COMMANDS = {name: summary for job in _JOBS.values() for name, summary in job.items()}


def main() -> NoReturn:
    gc.set_threshold(50_000)  # imports and formula graphs make many objects and little garbage
    prepare_streams()
    code = exit_code(lambda: dispatch(sys.argv[1:]))
    if any(thread.name == "cegis-solver" for thread in threading.enumerate()):
        os._exit(code)  # a native call that ignored its interrupt must not hold up the exit
    gc.freeze()  # or the interpreter would search all of it for cycles on its way out
    sys.exit(code)


def dispatch(args: list[str]) -> None:
    """Run one command line in this process."""
    if args[:1] == ["--version"]:
        return print(f"cegis {__version__}")
    if not args or args[0] in ("--help", "-h"):
        print(_overview(), file=sys.stdout if args else sys.stderr)
        sys.exit(0 if args else BAD_INPUT)
    if args[0] not in COMMANDS:
        hint = close_match(args[0], tuple(COMMANDS)) or "; see cegis --help"
        raise CegisError(f"no command {args[0]!r}{hint}")
    import typer

    from cegis.cli.option_flags import GroupedHelp, with_flags

    module, dash, _ = args[0].partition("-")
    name = args[0].replace("-", "_") if dash else "command"
    function = getattr(import_module(f"cegis.cli.{module}"), name)

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    register = app.command(
        cls=GroupedHelp, context_settings={"help_option_names": ["--help", "-h"]}
    )
    register(past_typer()(with_flags(function)))
    app(args[1:], prog_name=f"cegis {args[0]}")


def _overview() -> str:
    lines = []
    for job, commands in _JOBS.items():
        lines += [f"\n{job}:", *(f"  {name:<19}{text}" for name, text in commands.items())]
    return "\n".join(
        [
            "Usage: cegis COMMAND [ARGS]...",
            "\nCounterexample-guided synthesis of formulas and rule lists.",
            *lines,
            "\nRun `cegis COMMAND --help` for its options, `cegis --version` for the release.",
        ]
    )
