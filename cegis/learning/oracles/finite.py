"""An oracle for one concept of a listed class, under any distance, rule or contrast set."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from cegis.core.questions import Question
from cegis.learning.oracles.legal_replies import LegalReplies
from cegis.learning.oracles.messages import Reply
from cegis.learning.oracles.oracle import CountingOracle, Ties
from cegis.runtime.errors import InputError

T = TypeVar("T")


class FiniteOracle(CountingOracle):
    """Points and the target are indices. An adversary leaves as many concepts as it can."""

    def __init__(self, replies: LegalReplies, target: int, **options: Any) -> None:
        super().__init__(**options)
        self._replies, self._concepts = replies, replies.concepts
        self._check(target, len(self._concepts), "concept")
        self._target, self._space = 1 << target, self._concepts.everything

    def _answer(self, question: Question) -> Reply:
        if question.kind == "equivalence":
            self._check(question.subject, len(self._concepts), "concept")
        elif question.kind != "example":
            self._check(question.subject, len(self._concepts.domain), "point")
        left = {
            outcome.reply: outcome.legal & self._space
            for outcome in self._replies.outcomes(question, self._space)
            if outcome.legal & self._target
        }
        reply = self._pick(list(left), lambda reply: left[reply].bit_count())
        self._space = left[reply]
        return reply

    def _point_name(self, point: int) -> str:
        return self._concepts.domain.names[point]

    def _concept_name(self, concept: int) -> str:
        return self._concepts.names[concept]

    @staticmethod
    def _check(index: object, count: int, what: str) -> None:
        if not isinstance(index, int) or not 0 <= index < count:
            raise InputError(f"a {what} is an index from 0 to {count - 1}, not {index!r}")


def under_every_tie(play: Callable[[Ties], T]) -> Iterator[T]:
    """Replay a deterministic run once for each way in which an oracle can break its ties."""
    pending: list[list[int]] = [[]]
    script: list[int] = []
    made: list[int] = []

    def choose(legal: list[Reply]) -> Reply:
        if len(made) < len(script):
            made.append(script[len(made)])
        else:
            pending.extend([*made, other] for other in range(1, len(legal)))
            made.append(0)
        return legal[made[-1]]

    while pending:
        script, made = pending.pop(), []
        yield play(choose)
