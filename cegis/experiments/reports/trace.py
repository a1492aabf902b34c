"""Read the log of a synthesis into what a report tells: no spec is needed, and no code is run."""

import re
from typing import Any

from attrs import evolve, frozen

from cegis.core.answers import Answer, Counterexample, NoneNearby, Unknown, Verified
from cegis.core.questions import Problem, Round
from cegis.core.rules.builtin import AnyMismatch
from cegis.core.rules.registry import get_rule, logged_rule
from cegis.core.rules.rule import Rule
from cegis.jobs.logs.file import LogFile, read_log
from cegis.jobs.logs.rounds import logged_queries, problem_from_json, reading_record
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath


@frozen
class Step:
    """One round, in words and counts."""

    line: int  # of the log
    candidate: list[str]  # a line for each output
    answer: str
    certified: int | None
    known: int | None


@frozen
class ProblemTrace:
    """The rounds of outputs that were learned together."""

    problem: Problem
    care_points: int | None
    rounds: list[Round[Answer]]
    steps: list[Step]
    ending: list[str]

    @property
    def title(self) -> str:
        return ", ".join(self.problem.outputs)

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.problem.signature.names


@frozen
class Trace:
    source: str
    rule_name: str
    rule: Rule | None  # None for a user's rule that was not given again
    blind: bool
    program_class: str
    chapters: list[ProblemTrace]

    @property
    def setting(self) -> str:
        mode = "blind" if self.blind else "aware"
        return f"rule {self.rule_name}, {mode}, class {self.program_class}"


def read_trace(path: StrPath, rule: str | Rule | None) -> Trace:
    log = read_log(path)
    if log.header.get("command") != "synth":
        raise InputError("this is not the log of a synthesis, so it has no rounds", log.path, 1)
    with reading_record(log, 1):
        settings, source = log.header["settings"], str(log.header["spec"]["source"])
        name, blind, kind = str(settings["rule"]), bool(settings["blind"]), str(settings["class"])
        chosen = logged_rule(name, settings["rule_settings"])
    if "protocol" in settings:
        raise InputError("only a log of equivalence queries has candidates to show", log.path, 1)
    if rule is not None and (chosen is None or rule != name):
        chosen = get_rule(rule)
        if chosen.name != name:
            raise InputError(f"the run used the rule {name}, not {chosen.name}", log.path, 1)
    problems, records = {}, dict(log.events)
    for line, record in log.events:
        if record.get("event") == "task":
            with reading_record(log, line):
                problems[tuple(record["outputs"])] = (
                    problem_from_json(record),
                    _count(record["care_points"]),
                )
    chapters = [
        _chapter(log, records, chosen or AnyMismatch(), *problem) for problem in problems.values()
    ]
    placed = {step.line for chapter in chapters for step in chapter.steps}
    for line, record in log.events:
        if ("candidate" in record or record.get("event") == "query") and line not in placed:
            raise InputError("unusable record: it is not a query of a logged task", log.path, line)
    if not placed:
        raise InputError("this log holds no query", log.path)
    return Trace(source, name, chosen, blind, kind, chapters)


def _rounds(log: LogFile, problem: Problem, rule: Rule) -> list[tuple[int, Round[Answer]]]:
    if problem.is_function:
        return [(query.line, query.round(problem, rule)) for query in logged_queries(log, problem)]
    # Of a relation only the points are drawn. Its programs may have parameters that no log names.
    events = []
    for line, record in log.events:
        with reading_record(log, line):
            if record["event"] == "query" and set(record["candidate"]) == set(problem.outputs):
                answer = {k: v for k, v in record["answer"].items() if k != "relation"}
                events.append((line, record | {"candidate": {}, "answer": answer}))
    return _rounds(evolve(log, events=events), Problem(problem.care, ()), rule)


def _count(value: Any) -> int | None:
    return None if value is None else int(str(value))


def _chapter(
    log: LogFile, records: dict[int, Any], rule: Rule, problem: Problem, care_points: int | None
) -> ProblemTrace:
    logged, steps = _rounds(log, problem, rule), []
    for line, round in logged:
        with reading_record(log, line):
            record, is_alone = records[line], len(problem.outputs) == 1
            texts = record["candidate"].items()
            candidate = [text if is_alone else f"{name} = {text}" for name, text in texts]
            candidate = [re.sub(r"\n *", " ", text) for text in candidate]  # a long list has lines
            counts = _count(record["certified"]), _count(record["known"])
            steps.append(Step(line, candidate, _in_words(round), *counts))
    return ProblemTrace(problem, care_points, [e for _, e in logged], steps, _ending(log, problem))


def _in_words(round: Round[Answer]) -> str:
    answer, radius, signature = round.answer, round.question.radius, round.question.signature
    anchor = signature.text(round.question.anchor)
    match answer:
        case Counterexample():
            text = f"wrong at {signature.text(round.point or 0)}"
            return f"{text}, with {len(answer.others)} more" if answer.others else text
        case NoneNearby():
            return "none nearby" if radius is None else f"none within {radius} of {anchor}"
        case Verified():
            return "verified"
    return f"unknown: {answer.reason}" if isinstance(answer, Unknown) else "probably correct"


def _ending(log: LogFile, problem: Problem) -> list[str]:
    lines: dict[str, str] = {}
    warnings = []
    for line, record in log.events:
        with reading_record(log, line):
            if record["event"] == "warning" and tuple(record["outputs"]) == problem.outputs:
                warnings.append(f"warning: {record['message']}")
            if record["event"] == "end":
                for output in record["result"]["outputs"]:
                    name, status = output["name"], output["status"]
                    found = (
                        f"{name} = {output['program']}" if output["program"] else output["reason"]
                    )
                    if name in problem.outputs:
                        lines[name] = f"{status}{', minimal' if output['minimal'] else ''}: {found}"
    return warnings + (list(dict.fromkeys(lines.values())) or ["the log holds no result"])
