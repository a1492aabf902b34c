"""Other ways to answer: with several examples, with a contrastive pair, or by another rule."""

from collections.abc import Callable
from functools import partial
from random import Random

from attrs import evolve, frozen

from cegis.core.answers import Answer, Counterexample
from cegis.core.counter import Record
from cegis.core.questions import Question, functions_of
from cegis.core.rules.builtin import Hamming
from cegis.core.rules.registry import get_rule
from cegis.core.rules.rule import Rule, depends_on_history
from cegis.core.rules.search import best_point
from cegis.logic.formula import TRUE, cover
from cegis.logic.points import Cube
from cegis.oracles.checker import EquivalenceChecker
from cegis.runtime.errors import InputError

MAX_EXAMPLES = 1000  # in one answer: each costs a search


@frozen
class Teaching:
    examples: int = 1
    pairs: bool = False
    oracle_rule: Rule | None = None  # what it follows when it does not follow the question's rule
    fidelity: float = 1.0  # the chance that it follows the question's rule

    @classmethod
    def of(
        cls, examples: int, pairs: bool, oracle_rule: str | Rule | None, fidelity: float | None
    ) -> "Teaching":
        if not (isinstance(examples, int) and 1 <= examples <= MAX_EXAMPLES):
            raise InputError(f"an answer carries 1 to {MAX_EXAMPLES:,} examples, not {examples!r}")
        if oracle_rule is None and fidelity is None:
            return cls(examples, pairs)
        if not 0 <= (fidelity or 0) <= 1:
            raise InputError(f"the fidelity is a probability, not {fidelity!r}")
        if depends_on_history(rule := get_rule(oracle_rule or "random")):
            raise InputError(
                f"the oracle's own rule cannot read the history, as '{rule.name}' does"
            )
        return cls(examples, pairs, rule, fidelity or 0.0)

    def settings(self) -> Record:
        """Those that are not the usual ones."""
        record: Record = {}
        if self.oracle_rule is not None:
            record |= {"oracle_rule": self.oracle_rule.name, "fidelity": self.fidelity}
        if self.examples > 1 or self.pairs:
            record |= {"examples": self.examples, "pairs": self.pairs}
        return record

    def answer(self, checker: EquivalenceChecker, question: Question) -> Answer:
        functions = functions_of(question.programs)
        rng = Random(question.seed)
        query = question.query

        def ask(rule: Rule, listed: list[Counterexample]) -> Answer:
            cubes = [Cube.of_point(int(old.point or "0", 2), len(query.inputs)) for old in listed]
            among = ~cover(query.variables, cubes) if cubes else TRUE
            return checker.answer(functions, rule, query, rng, question.budget, among)

        if self.oracle_rule is None:
            return self._enriched(partial(ask, question.rule), checker, question)
        # It strays only in which counterexample it gives: "none" and "verified" stay true.
        strays = Random(f"{question.seed}:fidelity").random() >= self.fidelity
        rules = [self.oracle_rule, question.rule] if strays else [question.rule]
        for rule in rules:
            answer = self._enriched(partial(ask, rule), checker, question)
            if isinstance(answer, Counterexample):
                break
        return evolve(answer, region=None)

    def _enriched(
        self,
        ask: Callable[[list[Counterexample]], Answer],
        checker: EquivalenceChecker,
        question: Question,
    ) -> Answer:
        first = last = ask([])
        if not isinstance(first, Counterexample) or not checker.spec.is_function:
            return first
        listed = [first]
        while len(listed) < self.examples and isinstance(last := ask(listed), Counterexample):
            listed.append(last)
        if self.pairs:
            listed += _nearest_passing(first, checker, question)
        others = tuple(evolve(example, region=None) for example in listed[1:])
        if last is first and not others:
            return first
        return evolve(first, others=others, region=last.region)


def _nearest_passing(
    failing: Counterexample, checker: EquivalenceChecker, question: Question
) -> list[Counterexample]:
    functions, spec, budget = functions_of(question.programs), checker.spec, question.budget
    around = evolve(question.query, anchor=int(failing.point or "0", 2), radius=None)
    passing = spec.care & ~spec.violated_by(functions)
    point = best_point(Hamming(), around, checker.engine(budget), passing, Random(0)).point
    return (
        [] if point is None else [checker.explain(functions, point, around.distance(point), budget)]
    )
