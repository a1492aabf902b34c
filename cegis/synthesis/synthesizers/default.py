"""The synthesizer that is used unless another is named."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import or_

from cegis.core.answers import Answer, Counterexample
from cegis.core.history import History
from cegis.core.knowledge import Knowledge
from cegis.core.questions import Round
from cegis.core.synthesizer import Synthesizer
from cegis.logic.programs import Program
from cegis.synthesis.classes.one_term import OneTermBet


class DefaultSynthesizer(Synthesizer):
    """The class's own best way to guess; but the narrowest term, when asked from the far corner."""

    name = "default"

    def __init__(self) -> None:
        self._propose: Callable[[], Program | None] | None = None
        self._bet: OneTermBet | None = None
        self._rounds: list[Round[Answer]] = []  # those that `_near` has yet to take in
        self._went_far = False
        self._set_aside: list[int] = []  # counterexamples from the far corner
        self._near: Knowledge | None = None

    def learn(self, round: Round[Answer]) -> None:
        bet = self._bet
        if bet is not None and bet.is_on() and round.question.anchor == bet.far_corner:
            self._went_far = True
            if round.point is not None:
                self._set_aside.append(round.point)
        elif bet is None or not bet.is_over or self._near is not None:
            self._rounds.append(round)

    def propose(self, history: History) -> Program | None:
        kind, knowledge = history.program_class, history.knowledge
        if self._bet is None:
            self._bet = OneTermBet(kind, knowledge)
        bet = self._bet
        bet.follow(knowledge.examples)
        if self._went_far and knowledge.anchor != bet.far_corner:
            if bet.is_on():
                return bet.program(knowledge)
            knowledge = self._near_knowledge(history)
        if self._propose is None:
            self._propose = kind.proposer(knowledge, history.budget)
        program = self._propose()
        while program is not None and self._take_in_far(program, history.knowledge.examples):
            program = self._propose()
        return program

    def _near_knowledge(self, history: History) -> Knowledge:
        """What is known apart from a lost bet's answers.

        They move every unused input, and would end the learning on a table of those that matter.
        """
        if self._near is None:
            self._near = Knowledge(history.care, history.budget)
            self._propose = None
            self._near.anchor = history.knowledge.anchor
        for round in self._rounds:
            if isinstance(answer := round.answer, Counterexample):
                for example in (answer, *answer.others):
                    point = round.question.point_of(example)
                    self._near.add_example(point, history.knowledge.examples[point])
            self._near.certify(round.region, *round.question.programs.values())
        self._rounds.clear()
        return self._near

    def _take_in_far(self, program: Program, labels: Mapping[int, bool]) -> bool:
        """Add the far examples that refute the program, once others have moved the same inputs."""
        if (near := self._near) is None:
            return False
        moved = reduce(or_, (point ^ near.anchor for point in near.examples), 0)
        ripe = (
            p for p in self._set_aside if p not in near.examples and not (p ^ near.anchor) & ~moved
        )
        refuting = [point for point in ripe if program(point) != labels[point]]
        for point in refuting:
            near.add_example(point, labels[point])
        return bool(refuting)
