"""`replay`: go through a log, and collect what is false in it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from attrs import Factory, define, frozen

from cegis.core.rules.registry import get_rule, logged_rule
from cegis.core.rules.rule import Rule, depends_on_history
from cegis.jobs.logs.file import LogFile, read_log
from cegis.jobs.logs.opening import require_same_spec, spec_for_log
from cegis.jobs.logs.rounds import QueryRecord, logged_queries, reading_record
from cegis.jobs.replay.ending import end_faults
from cegis.jobs.replay.rounds import round_faults
from cegis.jobs.run.settings import Settings, settings_for
from cegis.logic.spec import Spec
from cegis.oracles.coerce import as_spec
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.files import StrPath
from cegis.synthesis.classes.registry import CLASS_NAMES, ClassLike


@frozen
class Replay:
    """What `replay` found. It is true only if the whole log is."""

    status: str  # "verified", "faulty" if a line is false, or "unknown" on a time limit
    queries: int  # that were checked
    faults: tuple[tuple[int, str], ...]  # line numbers, and what is false there

    def __bool__(self) -> bool:
        return self.status == "verified"


@define
class _Progress:
    """What has been checked, which stands if time runs out."""

    queries: int = 0
    faults: list[tuple[int, str]] = Factory(list)

    def add(self, query: QueryRecord, faults: Iterable[str]) -> None:
        self.faults += [(query.line, fault) for fault in faults]
        self.queries += 1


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
    progress = _Progress()
    try:
        if is_contrastive:
            _replay_explanations(logged, oracle.spec, budget, progress)
        else:
            _replay_rounds(logged, oracle, rule, program_class, budget, progress)
        status = "verified"
    except Stopped:
        status = "unknown"
    faults = tuple(sorted(progress.faults))
    return Replay("faulty" if faults else status, progress.queries, faults)


def _replay_rounds(
    logged: LogFile,
    oracle: SpecOracle,
    rule: str | Rule | None,
    program_class: ClassLike | None,
    budget: Budget,
    progress: _Progress,
) -> None:
    settings, has_class = _settings(logged, oracle, rule, program_class)
    reads_history = depends_on_history(settings.rule)
    lists = "examples" in logged.header["settings"]
    by_problem = [(problem, logged_queries(logged, problem)) for problem in oracle.problems()]
    placed = {query.line for _, queries in by_problem for query in queries}
    for line, record in logged.events:
        if record.get("event") == "query" and line not in placed:
            progress.faults.append((line, "the spec has no such outputs"))
    for problem, queries in by_problem:
        checker = oracle.checker_of(problem.outputs)
        classes = settings.classes_for(problem, oracle.spec) if has_class and reads_history else {}
        history = settings.history_for(problem, classes, budget)
        for query in queries:
            budget.check()
            round = query.round(problem, settings.rule)
            if reads_history and query.was_answered:
                history.candidate = round.question.programs
                round = query.round(problem, history.fixed_rule(), history.candidate)
                with suppress(OracleError):  # a false line, which is named below
                    history.record(round)
            progress.add(query, round_faults(round, query.record, lists, checker, budget))
        progress.faults += end_faults(logged, problem, queries, checker, budget)


def _replay_explanations(logged: LogFile, spec: Spec, budget: Budget, progress: _Progress) -> None:
    # These load NumPy.
    from cegis.jobs.logs.explanations import logged_explanation
    from cegis.jobs.replay.explanations import explanation_faults, logged_promise
    from cegis.oracles.spec_explainer import SpecExplainer

    with reading_record(logged, 1):
        promise = logged_promise(logged.header["settings"])
        if tuple(logged.header["inputs"]) != spec.inputs:
            raise InputError("the spec has other inputs")
        oracle = SpecExplainer(spec.only(logged.header["outputs"]), promise)
    for problem in oracle.problems():
        search = oracle.search(problem.outputs[0])
        queries = logged_queries(logged, problem)
        for query in queries:
            point, within, answer = logged_explanation(query, problem)
            progress.add(query, explanation_faults(search, promise, point, within, answer, budget))
        checker = oracle.checker_of(problem.outputs)
        progress.faults += end_faults(logged, problem, queries, checker, budget)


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
        options |= {"rule": chosen, "program_class": kind or "dnf"}
        settings, _ = settings_for(oracle, options)
    if chosen is None:
        raise InputError(f"the run used the rule {name}; give it again (--rule)", log.path, 1)
    return settings, kind is not None
