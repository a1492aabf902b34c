"""Check a query log against a spec, answer by answer, with Z3."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import frozen

from cegis.core.answers import Answer, Counterexample, NoneNearby
from cegis.core.counter import Record
from cegis.core.questions import Problem, Round, functions_of
from cegis.core.rules.registry import get_rule, logged_rule
from cegis.core.rules.rule import Rule, admitted_region, certified_region, depends_on_history
from cegis.jobs.logs.file import LogFile, read_log
from cegis.jobs.logs.opening import require_same_spec, spec_for_log
from cegis.jobs.logs.rounds import QueryRecord, logged_queries, program_from_text, reading_record
from cegis.jobs.run.settings import Settings, settings_for
from cegis.logic.points import Cube, to_bits, to_point
from cegis.logic.spec import Spec
from cegis.oracles.checker import EquivalenceChecker
from cegis.oracles.coerce import as_spec
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.files import StrPath
from cegis.synthesis.classes.registry import CLASS_NAMES, ClassLike


@frozen
class Replay:
    status: str  # "verified", "faulty" if a line is false, or "unknown" on a time limit
    queries: int  # that were checked
    faults: tuple[tuple[int, str], ...]  # line numbers, and what is false there

    def __bool__(self) -> bool:
        return self.status == "verified"


def replay(
    log: StrPath,
    spec: Any,
    *,
    rule: str | Rule | None = None,
    program_class: ClassLike | None = None,
    timeout: float | None = None,
) -> Replay:
    """Check that every answer is true of the spec and keeps the rule, and so is the result.

    A log never loads code: pass `rule` if the run used one of your own, and your `program_class`
    if that rule reads the version space.
    """
    budget, logged = Budget().within(timeout), read_log(log)
    oracle = SpecOracle(spec_for_log(as_spec(spec), log), "z3")
    require_same_spec(logged, oracle.spec.digest())
    with reading_record(logged, 1):
        is_contrastive = "protocol" in logged.header["settings"]
    if is_contrastive:
        return _replay_explanations(logged, oracle.spec, budget)
    settings, has_class = _settings(logged, oracle, rule, program_class)
    by_problem = [(problem, logged_queries(logged, problem)) for problem in oracle.problems()]
    checked, lists = 0, "examples" in logged.header["settings"]
    placed = {query.line for _, queries in by_problem for query in queries}
    asked = [line for line, record in logged.events if record.get("event") == "query"]
    faults = [(line, "the spec has no such outputs") for line in asked if line not in placed]
    status = "verified"
    try:
        for problem, queries in by_problem:
            checker = oracle.checker_of(problem.outputs)
            classes = (
                settings.classes_for(problem, oracle.spec)
                if has_class and depends_on_history(settings.rule)
                else {}
            )
            history = settings.history_for(problem, classes, budget)
            for query in queries:
                budget.check()
                line, round = query.line, query.round(problem, settings.rule)
                if depends_on_history(settings.rule) and query.was_answered:
                    history.candidate = round.question.programs
                    round = query.round(problem, history.fixed_rule(), history.candidate)
                    with suppress(OracleError):  # a false line, which is named below
                        history.record(round)
                faults += [(line, f) for f in _faults(round, query.record, lists, checker, budget)]
                checked += 1
            faults += _end_faults(logged, problem, queries, checker, budget)
    except Stopped:
        status = "unknown"
    return Replay("faulty" if faults else status, checked, tuple(sorted(faults)))


def _replay_explanations(logged: LogFile, spec: Spec, budget: Budget) -> Replay:
    from cegis.jobs.logs.explanations import logged_explanation
    from cegis.jobs.replay_explanations import explanation_faults, logged_promise
    from cegis.oracles.spec_explainer import SpecExplainer

    with reading_record(logged, 1):
        promise = logged_promise(logged.header["settings"])
        if tuple(logged.header["inputs"]) != spec.inputs:
            raise InputError("the spec has other inputs")
        oracle = SpecExplainer(spec.only(logged.header["outputs"]), promise)
    faults, checked = list[tuple[int, str]](), 0
    try:
        for problem in oracle.problems():
            search, queries = oracle.search(problem.outputs[0]), logged_queries(logged, problem)
            for query in queries:
                asked = logged_explanation(query, problem)
                faults += [
                    (query.line, f) for f in explanation_faults(search, promise, *asked, budget)
                ]
                checked += 1
            faults += _end_faults(
                logged, problem, queries, oracle.checker_of(problem.outputs), budget
            )
    except Stopped:
        return Replay("faulty" if faults else "unknown", checked, tuple(sorted(faults)))
    return Replay("faulty" if faults else "verified", checked, tuple(sorted(faults)))


def _end_faults(
    logged: LogFile,
    problem: Problem,
    queries: list[QueryRecord],
    checker: EquivalenceChecker,
    budget: Budget,
) -> Iterator[tuple[int, str]]:
    for line, record in logged.events:
        if record.get("event") == "end":
            count = sum(query.line < line for query in queries)
            with reading_record(logged, line):
                for fault in _result_faults(record["result"], problem, count, checker, budget):
                    yield line, fault


def _settings(
    log: LogFile, oracle: SpecOracle, rule: str | Rule | None, kind: ClassLike | None
) -> tuple[Settings, bool]:
    """The run's settings, and whether its class is at hand."""
    with reading_record(log, 1):
        logged = log.header["settings"]
        name = logged["rule"]
        chosen = logged_rule(name, logged["rule_settings"]) if rule is None else get_rule(rule)
        if tuple(log.header["inputs"]) != oracle.inputs:
            raise InputError("the spec has other inputs")
        kind = kind or (logged["class"] if logged["class"] in CLASS_NAMES else None)
        keys = ("width", "max_size", "blind", "seed", "anchor", "radius")
        options = {key: logged[key] for key in keys}
        settings, _ = settings_for(
            oracle, options | {"rule": chosen, "program_class": kind or "dnf"}
        )
    if chosen is None:
        raise InputError(f"the run used the rule {name}; give it again (--rule)", log.path, 1)
    return settings, kind is not None


def _faults(
    round: Round[Answer], record: Record, lists: bool, checker: EquivalenceChecker, budget: Budget
) -> Iterator[str]:
    question, answer, point, region = round.question, round.answer, round.point, round.region
    functions = functions_of(question.programs)
    engine = checker.engine(budget)
    wrong = checker.spec.violated_by(functions)
    size = len(question.inputs)
    engine.tidy()
    assert region is not None
    if isinstance(answer, Counterexample) and point is not None:
        there = Cube.of_point(point, size)
        if engine.find(wrong, fixed=there) is None:
            yield f"the candidate is right at {answer.point}"
        elif checker.explain(functions, point, 0, budget).expected != answer.expected:
            yield f"the spec expects other values at {answer.point}"
        if engine.find(admitted_region(question.rule, question.query), fixed=there) is None:
            yield f"the query does not admit {answer.point}"
        for other in answer.others:
            there = Cube.of_point(at := int(other.point or "0", 2), size)
            if (
                engine.find(checker.spec.care, fixed=there) is None
                or checker.explain(functions, at, 0, budget).expected != other.expected
            ):
                yield f"the spec expects other values at {other.point}"
    if (missed := engine.find(wrong, region.bound)) is not None:
        yield f"the answer certifies {to_bits(missed, size)}, where the candidate is wrong"
    if "region" in record and isinstance(answer, Counterexample | NoneNearby):
        implied = certified_region(question.rule, question.query, point)
        if (
            odd := engine.find(
                checker.spec.constrained,
                implied & ~region.bound if lists else implied ^ region.bound,
            )
        ) is not None:
            yield f"the logged region is not the rule's: they differ at {to_bits(odd, size)}"
    count, claimed = region.count(), record.get("certified")
    if None not in (count, claimed) and count != claimed:
        yield f"the answer certifies {count} points, not {claimed}"


def _result_faults(
    result: Record, problem: Problem, queries: int, checker: EquivalenceChecker, budget: Budget
) -> Iterator[str]:
    """Programs, counts and witnesses are checked. Proofs about a whole class are not redone."""
    outputs = [output for output in result["outputs"] if output["name"] in problem.outputs]
    spec, engine, size = checker.spec, checker.engine(budget), len(problem.inputs)
    for output in outputs:
        if output["queries"] != queries:
            yield f"{output['name']} took {queries} queries, not {output['queries']}"
        if problem.is_function:
            for example in output.get("witness", ()):
                value, field = example["value"], spec.field_of(output["name"])
                is_conflict = value is None and not example.get("expects_null")
                codes = list(spec.allowed) if is_conflict else [field.code(value)]
                there = Cube.of_point(to_point(example["point"], problem.inputs), size)
                if engine.find(*map(spec.requires, codes), fixed=there) is None:
                    yield f"the spec does not require what the witness says at {example['point']}"
    programs = {
        o["name"]: program_from_text(o["program"], problem, o["name"])
        for o in outputs
        if o["status"] == "solved"
    }
    if len(programs) == len(problem.outputs):
        point = engine.first(spec.violated_by(functions_of(programs)))
        if point is not None:
            yield f"the result is wrong at {to_bits(point, size)}"
