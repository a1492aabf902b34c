"""Rounds of the contrastive protocol as lines of the log, and back."""

from cegis.core.contrast.promise import Explanation
from cegis.core.contrast.ranges import as_intervals, ranges_of
from cegis.core.counter import Record
from cegis.core.questions import Problem, Round
from cegis.jobs.logs.rounds import QueryRecord, reading_record
from cegis.solvers.intervals import Intervals


def describe_explanation(round: Round[Explanation], problem: Problem) -> Record:
    """Of the ranges, only those that leave something out."""
    question, answer, signature = round.question, round.answer, problem.signature
    ranges = ranges_of(signature, question.within)
    within = {
        field.name: ranges[field.name]
        if field.type.is_ordered
        else list(map(field.type.value, test.codes()))
        for field, test in zip(signature, question.within.tests(signature), strict=True)
        if test is not None
    }
    label = problem.type_of(question.output).value(answer.label)
    nearest = None if answer.nearest is None else signature.values(answer.nearest)
    record = {"output": question.output, "at": signature.values(question.subject)}
    return record | {"within": within, "answer": {"label": label, "nearest": nearest}}


def logged_explanation(query: QueryRecord, problem: Problem) -> tuple[int, Intervals, Explanation]:
    """The point, the permitted box and the answer."""
    with reading_record(query.log, query.line):
        record, signature = query.record, problem.signature
        label = problem.type_of(record["output"]).code(record["answer"]["label"])
        nearest = record["answer"]["nearest"]
        answer = Explanation(label, None if nearest is None else signature.point(nearest))
        return signature.point(record["at"]), as_intervals(signature, record["within"]), answer
