"""Repair as a synthesizer: its candidates are edits of a program that the user has."""

from typing import Self

from cegis.core.answers import Counterexample
from cegis.core.history import History
from cegis.core.questions import Problem, Programs
from cegis.core.synthesizer import Synthesizer
from cegis.synthesis.edits.search import Checking
from cegis.synthesis.synthesizers.joint import ValueSearch


class FewestEdits(Synthesizer):
    """Proposes what a search for edits has reached. One serves all problems that share parts."""

    name = "repair"
    candidate: Programs | None = None  # for all those problems; None once the search has ended

    def follow(self, steps: Checking[None]) -> None:
        """Take the candidates from this stage of the search."""
        self._steps = steps
        self.candidate = next(steps, None)

    def advance(self, *, was_accepted: bool) -> None:
        try:
            self.candidate = self._steps.send(was_accepted)
        except StopIteration:
            self.candidate = None

    def part_for(self, problem: Problem) -> Programs | None:
        if self.candidate is None:
            return None
        return {name: self.candidate[name] for name in problem.outputs}

    def propose(self, history: History) -> Programs | None:
        if has_conflict(history):
            return None
        is_refuted = history.rounds and isinstance(history.rounds[-1].answer, Counterexample)
        # A resumed log may have answered for another candidate.
        if is_refuted and history.candidate == self.part_for(history.problem):
            self.advance(was_accepted=False)
        return self.part_for(history.problem)

    def __deepcopy__(self, _memo: object) -> Self:
        return self  # it keeps nothing that the histories do not


def has_conflict(history: History) -> bool:
    """Whether the spec allows no output at the latest counterexample."""
    latest = history.constraints[-1:]
    return bool(latest) and ValueSearch({}).solve(latest, history.budget) is None
