"""The synthesizer's side of the loop."""

from abc import ABC, abstractmethod

from cegis.core.answers import Answer
from cegis.core.history import History
from cegis.core.questions import Programs, Round
from cegis.logic.programs import Program
from cegis.runtime.plugins import Plugin


class Synthesizer(Plugin, ABC):
    """Proposes candidates. Each problem gets a fresh copy, so it may keep state."""

    @abstractmethod
    def propose(self, history: History) -> Program | Programs | None:
        """A member of the class that agrees with what is known, or None if it finds none."""

    def learn(self, round: Round[Answer]) -> None:
        """Called after each answer, for those who keep their own account."""
