"""The counterexample-guided loop for one problem: propose, ask, learn.

A `Session` steps it. Here the verifier gives the smallest counterexample each time:

>>> import cegis
>>> verifier, session = cegis.Verifier("a & b"), cegis.Session(inputs=["a", "b"])
>>> while question := session.ask():
...     round = session.tell(verifier.check(question.programs))
...     print(question.programs["y0"], "is right on", list(round.region))
false is right on [0, 1, 2]
a & b is right on [0, 1, 2, 3]
"""

from attrs import define

from cegis.core.answers import Answer, NoneNearby, ProbablyCorrect, Verified
from cegis.core.history import History
from cegis.core.policy import QueryPolicy
from cegis.core.questions import EQUIVALENCE, Question, Round
from cegis.core.safeguards import Safeguards
from cegis.core.synthesizer import Synthesizer
from cegis.runtime.plugins import call_plugin


@define
class Loop:
    history: History
    synthesizer: Synthesizer
    policy: QueryPolicy
    guard: Safeguards
    accepted: Round[Answer] | None = None
    _is_passing: bool = False  # the candidate has only met "none nearby", so it is asked again

    def ask(self) -> Question | None:
        """None after acceptance. Raises `Impossible` with a proof, `Stopped` without."""
        history = self.history
        if self._is_passing and history.has_passed_everywhere():
            self.accepted = Round(history.rounds[-1].question, Verified(), history.care)
        if self.accepted is not None:
            return None
        history.budget.check()
        if not self._is_passing:
            while (candidate := self.guard.proposal(self.synthesizer)) is None:
                cause = "no program fits what the oracle's rule implies, but that is no proof"
                self.synthesizer = self.guard.go_blind(cause)
            history.candidate = candidate
        anchor, radius = self.guard.query(self.policy)
        return Question(
            EQUIVALENCE,
            history.candidate,
            radius=radius,
            anchor=anchor,
            signature=history.signature,
            rule=history.fixed_rule(),
            number=history.number,
            seed=history.seed,
            budget=history.budget,
        )

    def tell(self, round: Round[Answer]) -> None:
        is_ours = round.question.programs is self.history.candidate  # a resumed log may hold others
        if self.guard.breaks_rule(round):
            self.synthesizer, round = self.guard.retract(round)
        seen = self.history.record(round)  # a blind learner sees no region
        call_plugin(self.synthesizer, "learn", seen)
        self._is_passing = is_ours and isinstance(round.answer, NoneNearby)
        if is_ours and isinstance(round.answer, Verified | ProbablyCorrect):
            self.accepted = round
