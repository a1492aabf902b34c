"""`cegis learn`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Argument, Exit, Option

from cegis import formats
from cegis.cli import complexity as classes
from cegis.cli import shared as flags
from cegis.learning.runs.boolean import CLASS_OF
from cegis.learning.runs.learn import PAPER_LEARNERS, learn
from cegis.learning.runs.result import LearningRun
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.files import refuse_overwriting, write_atomically

MaxQueries = Annotated[int | None, Option(min=0, metavar="N", help="Most queries.")]
Log = Annotated[str | None, Option(metavar="FILE", help="Write a query log.")]
_SHOWN = 200  # characters of a target


def command(
    learner: Annotated[str, Argument(metavar="LEARNER", help=", ".join(PAPER_LEARNERS) + ".")],
    target: Annotated[
        str | None,
        Argument(
            metavar="TARGET",
            help="Such as 'a & !b', 0.3, 0.1:0.5,0.2:0.9, '1,-2>=3' or a concept. Default: random.",
        ),
    ] = None,
    spec: Annotated[str | None, Option(metavar="FILE", help="Take the target from a spec.")] = None,
    only: flags.Only = None,
    class_name: Annotated[
        str | None, Option("--class", metavar="CLASS", help=classes.CLASS_HELP)
    ] = None,
    m: classes.Variables = None,
    param: classes.Parameters = None,
    model: Annotated[
        str | None,
        Option(
            "--model", metavar="MODEL", help="min (default), prox, mq, sd, or one of complexity's."
        ),
    ] = None,
    distance: classes.DistanceName = None,
    rule: classes.CegisRule = None,
    blind: classes.Blind = False,
    epsilon: Annotated[float | None, Option(metavar="E", help="The error allowed.")] = None,
    ties: Annotated[
        str, Option(metavar="first|random|adversarial", help="How the oracle picks a reply.")
    ] = "first",
    seed: flags.Seed = 0,
    max_queries: MaxQueries = None,
    timeout: flags.Timeout = None,
    log: Log = None,
    as_json: flags.Json = False,
) -> None:
    """Run a learner against a hidden target, and count its queries.

    Exit codes: 0 solved or within epsilon, 1 the target is outside the learner's class,
    2 bad input, 3 undecided.
    """
    clock = flags.Clock(timeout)
    hidden: Any = target
    if spec is not None:
        if target is not None or learner not in CLASS_OF:
            raise InputError(f"--spec stands in for the TARGET of {', '.join(CLASS_OF)}")
        with reading(clock, as_json):
            hidden = formats.read_spec(spec)
        flags.warn(hidden.warnings)
        hidden = hidden.only(only) if only else hidden
    elif only:
        raise InputError("--only goes with --spec")
    refuse_overwriting(log, spec or class_name)
    listed = class_name is not None
    if not listed and learner in PAPER_LEARNERS and "concepts" in PAPER_LEARNERS[learner].options:
        raise InputError(f"the learner {learner} needs --class")
    run = learn(
        learner,
        hidden,
        model=model,
        m=None if listed else m,
        parameters=None if listed else classes.parse_parameters(param),
        concepts=None if class_name is None else classes.load_class(class_name, m, param),
        distance=distance,
        rule=rule,
        aware=not blind,
        epsilon=epsilon,
        ties=ties,
        seed=seed,
        max_queries=max_queries,
        timeout=clock.remaining(),
        log=log,
    )
    report(run, as_json)


@contextmanager
def reading(clock: flags.Clock, as_json: bool) -> Iterator[None]:
    """End the command undecided if reading a file takes all its time."""
    try:
        with clock.enforced():
            yield
    except Stopped as stop:
        report(LearningRun(status="unknown", reason=str(stop)), as_json)


def report(run: LearningRun, as_json: bool) -> None:
    flags.warn(run.notes, "note")
    if as_json:
        print(json.dumps({"version": 1, **run.to_json()}))
    else:
        counts = ", ".join(f"{count} {kind}" for kind, count in run.queries.items())
        target = run.target and run.target[:_SHOWN] + (" ..." if len(run.target) > _SHOWN else "")
        fields = {
            "status": f"{run.status}: {run.reason}" if run.reason else run.status,
            "target": target,
            "learned": run.hypothesis,
            "error": None if run.error is None else f"{run.error:.6g}",
            "queries": counts or "0",
            "curve": _sketch(run.curve) if len(run.curve) > 1 else None,
        }
        for name, text in fields.items():
            if text is not None:
                print(f"{name:8} {text}")
    raise Exit(flags.EXIT_CODES.get(run.status, 0))


def write_curve(path: str, curve: tuple[tuple[int, float], ...]) -> None:
    write_atomically(path, "labels,error\n" + "".join(f"{n},{error:.6g}\n" for n, error in curve))


def _sketch(curve: tuple[tuple[int, float], ...]) -> str:
    """The error after 0, 1, 2, 4, 8, ... labels, and after the last."""
    steps = [step for step in curve if step[0].bit_count() <= 1 or step == curve[-1]]
    return ", ".join(f"{error:.1%} at {labels}" for labels, error in steps)
