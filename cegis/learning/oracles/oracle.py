"""A learner's only way to the target. Every question is counted and logged here."""

from abc import abstractmethod
from collections.abc import Callable
from random import Random
from typing import Any

from cegis.core.counter import QueryCounter, Record
from cegis.core.oracle import Oracle as Oracle
from cegis.core.questions import EQUIVALENCE, Question, Round
from cegis.learning.oracles.messages import Reply, describe_question, describe_reply
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import CegisError, InputError

TIES = ("first", "random", "adversarial")
Ties = str | Callable[[list[Reply]], Reply]  # a function picks among the legal replies


def check_ties(ties: Ties) -> Ties:
    if isinstance(ties, str) and ties not in TIES:
        raise InputError(f"ties must be one of {', '.join(TIES)}, not {ties!r}")
    return ties


class NotInClass(CegisError):
    """The replies fit no concept of the class that the learner was made for."""


class CountingOracle(Oracle):
    """An oracle for the theory's kinds of question, which counts and logs each one."""

    kinds = ("membership", "contrast", "proximity", "example", EQUIVALENCE)

    def __init__(
        self,
        *,
        ties: Ties = "first",
        seed: int = 0,
        counter: QueryCounter | None = None,
        budget: Budget = UNLIMITED,
    ) -> None:
        self._counter, self._budget = counter or QueryCounter(), budget
        self._ties, self._rng = check_ties(ties), Random(seed)

    @property
    def counts(self) -> dict[str, int]:
        """How many queries of each kind were asked."""
        return dict(self._counter.counts)

    def ask(self, question: Question) -> Reply:
        self._budget.check()
        self._counter.begin()
        reply = self._answer(question)
        if question.guess is not None:
            kind = "right_guess" if reply.label == question.guess else "mistake"
            question = question._replace(kind=kind)
        self._counter.record(Round(question, reply), self._describe)
        return reply

    def _describe(self, round: Round[Reply]) -> Record:
        name = self._concept_name if round.question.kind == "equivalence" else self._point_name
        reply, seconds = describe_reply(round.answer, self._point_name), self._counter.waited
        return describe_question(round.question, name) | {"reply": reply, "seconds": seconds}

    def _pick(self, legal: list[Reply], harm: Callable[[Reply], Any]) -> Reply:
        """One of the legal replies. An adversary gives the most harmful."""
        if not isinstance(self._ties, str):
            return self._ties(legal)
        if self._ties == "random":
            return self._rng.choice(legal)
        return legal[0] if self._ties == "first" else max(legal, key=harm)

    def _refuse(self, question: Question) -> InputError:
        return InputError(f"{type(self).__name__} answers no {question.kind} queries")

    @abstractmethod
    def _answer(self, question: Question) -> Reply: ...

    @abstractmethod
    def _point_name(self, point: Any) -> Any:
        """The point as a log holds it."""

    def _concept_name(self, concept: int) -> str:
        return str(concept)
