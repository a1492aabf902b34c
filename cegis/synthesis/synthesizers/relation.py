"""Synthesize outputs that constrain each other, or one output at several arguments.

A region fixes no values here, so proofs rest on the counterexamples' ground constraints alone.
"""

from cegis.core.answers import Answer
from cegis.core.history import History
from cegis.core.questions import Programs, Round
from cegis.core.synthesizer import Synthesizer
from cegis.runtime.budget import Stopped
from cegis.synthesis.synthesizers.joint import Commitments, TemplateSearch, ValueSearch


class RelationSynthesizer(Synthesizer):
    def __init__(self, history: History) -> None:
        self._commitments = Commitments(history) if history.problem.is_pointwise else None
        self._search: TemplateSearch | ValueSearch | None = None

    def demand_cost(self, history: History, most: int) -> bool:
        """From now on propose only programs of at most this total cost, if the classes can."""
        self._commitments = None
        if not isinstance(self._search, TemplateSearch) or self._search.most is None:
            self._search = TemplateSearch.of(history.classes, history.budget, most)
        if self._search is not None:
            self._search.limit_total(most)
        return self._search is not None

    def propose(self, history: History) -> Programs | None:
        if self._commitments is not None and (programs := self._commitments.propose()):
            return programs
        self._commitments, classes = None, history.classes
        if not history.signature.is_bits:
            self._search = ValueSearch({})
            if self._search.solve(history.constraints, history.budget) is not None:
                raise Stopped("no program fits the values that were tried, and others are allowed")
            return None
        if self._search is None:
            self._search = TemplateSearch.of(classes, history.budget) or ValueSearch(classes)
        return self._search.solve(history.constraints, history.budget)

    def learn(self, round: Round[Answer]) -> None:
        if self._commitments is not None and not self._commitments.learn(round):
            self._commitments = None

    def core(self) -> list[int]:
        """After a failure: the inputs whose constraints suffice for it."""
        assert self._search is not None
        return self._search.core()
