"""Rounds as lines of the log, and back."""

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import evolve, frozen

from cegis import formats
from cegis.core.answers import Answer, ProbablyCorrect, Unknown, Verified
from cegis.core.counter import Record
from cegis.core.history import History
from cegis.core.oracle import checked_names
from cegis.core.questions import EQUIVALENCE, Candidate, Problem, Question, Round, round_of
from cegis.core.rules.rule import Rule, check_radius, depends_on_history
from cegis.jobs.logs.file import LogFile
from cegis.logic.points import to_bits, to_point
from cegis.logic.programs import Program
from cegis.oracles.wire import (
    MALFORMED,
    answer_from_json,
    answer_to_json,
    care_text,
    flaw,
    types_from_json,
    types_to_json,
)
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import is_builtin
from cegis.solvers.point_set import PointSet


def describe_problem(problem: Problem) -> Record:
    types = {name: type for name, type in problem.types.items() if name in problem.outputs}
    return {
        "event": "task",
        "outputs": problem.outputs,
        "inputs": problem.inputs,
        "function": problem.is_function,
        "care": care_text(problem.care),
        "care_points": problem.care.count(),
        **types_to_json(problem.signature, types),
    }


def problem_from_json(record: Record) -> Problem:
    """Raises one of MALFORMED if it is no problem's record."""
    inputs, outputs = checked_names(record["inputs"]), checked_names(record["outputs"])
    care, is_function = formats.parse_formula(record["care"], inputs), bool(record["function"])
    if not outputs or (is_function and len(outputs) > 1):
        raise ValueError("a function has one output, and a relation one or more")
    signature, types = types_from_json(record)
    return Problem(PointSet(signature, care), outputs, is_function, types=types)


def program_from_text(text: str, problem: Problem, output: str) -> Program:
    return formats.parse_program(text, problem.signature_of(output), type=problem.type_of(output))


def describe_round(round: Round[Answer], history: History, verbatim: bool) -> Record:
    """Once the history has taken it in. A region that the rule's name may not tell is spelled."""
    question, rule, region = round.question, history.rule, round.region
    assert region is not None
    record = {
        "candidate": {name: str(program) for name, program in question.programs.items()},
        "anchor": to_bits(question.anchor, len(question.inputs)) if rule.uses_anchor else None,
        "radius": question.radius,
        "answer": answer_to_json(round.answer),
        "certified": region.count(),
        "known": history.knowledge.count() if history.problem.is_function else None,
    }
    is_plain = is_builtin(rule) and not depends_on_history(rule) and not verbatim
    return record if is_plain else record | {"region": formats.formula_text(region.bound)}


@frozen(eq=False)
class QueryRecord:
    """A query in a log. Its candidates are parsed only when needed, since that is slow."""

    log: LogFile
    line: int
    record: Record
    was_answered: bool

    def without_acceptance(self) -> "QueryRecord":
        """If the candidate was accepted, the query is to be put again."""
        is_accepted = self.record["answer"]["status"] in (Verified.status, ProbablyCorrect.status)
        return evolve(self, was_answered=self.was_answered and not is_accepted)

    def round(
        self, problem: Problem, rule: Rule, proposed: Candidate | None = None
    ) -> Round[Answer]:
        """With the `proposed` programs themselves, if they are the logged ones."""
        with reading_record(self.log, self.line):
            record, inputs = self.record, problem.inputs
            texts, programs = record["candidate"], proposed
            if programs is None or texts != {name: str(p) for name, p in programs.items()}:
                programs = Candidate()
                for name in problem.outputs:
                    programs[name] = program_from_text(texts[name], problem, name)
            anchor = to_point(record["anchor"] or 0, inputs, "the anchor")
            question = Question(
                EQUIVALENCE, programs, record["radius"], anchor, problem.signature, rule
            )
            check_radius(question.radius)
            answer = answer_from_json(record["answer"], problem, programs)
            if "region" in record:
                bound = formats.parse_formula(record["region"], inputs)
                answer = evolve(answer, region=problem.care & bound)
        return round_of(question, answer, problem.care)


def logged_queries(log: LogFile, problem: Problem) -> list[QueryRecord]:
    queries = []
    for line, record in log.events:
        with reading_record(log, line):
            if record["event"] != "query":
                continue
            if problem.promise is not None:
                if (record["output"],) == problem.outputs:
                    queries.append(QueryRecord(log, line, record, was_answered=True))
            elif set(record["candidate"]) == set(problem.outputs):
                was_answered = record["answer"]["status"] != Unknown.status
                queries.append(QueryRecord(log, line, record, was_answered))
    return queries


@contextmanager
def reading_record(log: LogFile, line: int) -> Iterator[None]:
    """Report a record that lacks a field, or has a wrong one, with its place."""
    try:
        yield
    except MALFORMED as error:
        raise InputError(f"unusable record: {flaw(error)}", log.path, line) from error
