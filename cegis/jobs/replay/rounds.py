"""What may be false in the record of an equivalence query."""

from collections.abc import Iterator

from cegis.core.answers import Answer, Counterexample, NoneNearby
from cegis.core.counter import Record
from cegis.core.questions import Question, Round, functions_of
from cegis.core.rules.rule import admitted_region, certified_region
from cegis.logic.formula import Formula
from cegis.logic.points import Cube, to_bits
from cegis.oracles.checker import EquivalenceChecker
from cegis.runtime.budget import Budget


def round_faults(
    round: Round[Answer], record: Record, lists: bool, checker: EquivalenceChecker, budget: Budget
) -> Iterator[str]:
    """With `lists`, an answer may hold several counterexamples, and so certify more."""
    question, answer, region = round.question, round.answer, round.region
    assert region is not None
    size = len(question.inputs)
    engine = checker.engine(budget)
    engine.tidy()
    wrong = checker.spec.violated_by(functions_of(question.programs))
    if isinstance(answer, Counterexample):
        yield from _example_faults(question, answer, wrong, checker, budget)
    if (missed := engine.find(wrong, region.bound)) is not None:
        yield f"the answer certifies {to_bits(missed, size)}, where the candidate is wrong"
    if "region" in record and isinstance(answer, Counterexample | NoneNearby):
        implied = certified_region(question.rule, question.query, round.point)
        differs = implied & ~region.bound if lists else implied ^ region.bound
        if (odd := engine.find(checker.spec.constrained, differs)) is not None:
            yield f"the logged region is not the rule's: they differ at {to_bits(odd, size)}"
    count, claimed = region.count(), record.get("certified")
    if None not in (count, claimed) and count != claimed:
        yield f"the answer certifies {count} points, not {claimed}"


def _example_faults(
    question: Question,
    answer: Counterexample,
    wrong: Formula,
    checker: EquivalenceChecker,
    budget: Budget,
) -> Iterator[str]:
    engine = checker.engine(budget)
    functions = functions_of(question.programs)

    def place(example: Counterexample) -> Cube:
        return Cube.of_point(question.point_of(example), len(question.inputs))

    def is_as_expected(example: Counterexample) -> bool:
        true = checker.explain(functions, question.point_of(example), 0, budget)
        return true.expected == example.expected

    if engine.find(wrong, fixed=place(answer)) is None:
        yield f"the candidate is right at {answer.point}"
    elif not is_as_expected(answer):
        yield f"the spec expects other values at {answer.point}"
    if engine.find(admitted_region(question.rule, question.query), fixed=place(answer)) is None:
        yield f"the query does not admit {answer.point}"
    for other in answer.others:
        if engine.find(checker.spec.care, fixed=place(other)) is None or not is_as_expected(other):
            yield f"the spec expects other values at {other.point}"
