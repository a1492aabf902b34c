"""Who answers a labelling session: a function of the row, or a person at the terminal."""

import sys
from collections.abc import Callable
from typing import Any

from cegis.core.questions import Question
from cegis.learning.active.estimators import guarded
from cegis.learning.active.session import Labelling, LabellingSession
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError
from cegis.solvers.background import run_interruptibly

Labeller = Callable[[Any], Any] | str | None


def label_actively(rows: Any, labeller: Labeller = None, **options: Any) -> Labelling:
    """Run a `LabellingSession`, which takes the options, to its end.

    The labeller is a function of a row, or "person". Without one, the rows' own labels are hidden
    and given out on request, which measures a strategy.
    """
    with LabellingSession(rows, simulate=labeller is None, **options) as session:
        answer_all(session, labeller)
        return session.result


def answer_all(
    session: LabellingSession, labeller: Labeller, save: Callable[[], None] = lambda: None
) -> None:
    """`save` is called after each of a person's answers, which are too dear to lose."""
    if not (labeller in (None, "person") or callable(labeller)):
        raise InputError(f"a labeller is a function of a row, or 'person'; not {labeller!r}")
    try:
        while (question := session.ask()) is not None:
            if callable(labeller):
                name = getattr(labeller, "__name__", "labeller")
                session.tell(guarded(name, labeller, session.row(question.subject)))
            elif labeller is None:
                session.tell(session.hidden[question.subject])
            else:
                _ask_person(session, question)
                save()
    except Stopped as stop:
        session.stop(str(stop))


def _ask_person(session: LabellingSession, question: Question) -> None:
    row = session.row(question.subject)
    if isinstance(row, dict):
        row = "  ".join(f"{name}={'?' if value is None else value}" for name, value in row.items())
    known = f" ({', '.join(map(str, session.classes))})" if session.classes else ""
    print(f"\nQuery {question.number}, row {question.subject + 1}: {row}", file=sys.stderr)
    print(f"Type its label{known}, nothing to pass it over, or quit.", file=sys.stderr)
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        line = run_interruptibly(sys.stdin.readline, lambda: None, question.budget)
        if not line or line.strip().lower() == "quit":
            raise Stopped("the labeller stopped")
        try:
            session.tell(None if line.strip() in ("", "?") else line.strip())
            return
        except InputError as error:
            print(error, file=sys.stderr)
