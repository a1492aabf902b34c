"""`simplify`: minimise what a spec already states. It is a synthesis that reads, and never asks."""

import re
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Unpack, cast

from attrs import asdict, define, evolve, field

from cegis.jobs.options import SessionOptions, SimplifyOptions
from cegis.jobs.run.result import Result
from cegis.jobs.run.schedule import Schedule
from cegis.jobs.run.session import Session, answer_all
from cegis.jobs.run.settings import as_needed_for
from cegis.jobs.run.task import Asking, Task
from cegis.jobs.simplify.result import Simplification
from cegis.jobs.simplify.start import Start
from cegis.jobs.simplify.stated import Stated
from cegis.logic.fields import Signature
from cegis.logic.programs import Program
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Only, Spec
from cegis.oracles.coerce import as_spec, is_formula
from cegis.oracles.forms import Inputs, as_program, text_of
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.keywords import picked, takes
from cegis.synthesis.classes.boxes import BoxClass

if TYPE_CHECKING:
    from cegis.synthesis.minimize.boxes.changes import Change

_GRACE_SECONDS = 0.5  # to read and check the spec's own programs, however short the time limit


@takes(SimplifyOptions)
def simplify(
    spec: Any, *, inputs: Inputs | None = None, **options: Unpack[SimplifyOptions]
) -> Simplification:
    """Minimise the function that `spec` states for each output, with no queries.

    Where the spec is written in the class asked for, the result is never larger, whatever the time
    limit. Ctrl-C raises `Interrupted`.

    >>> print(simplify("age >= 18 & age >= 21 | age > 65", inputs="age: 0..120")["y0"].program)
    age > 20
    """
    read = as_needed_for(stating(spec, inputs), options)
    defaults = {} if options.get("any_default") else _own_defaults(read)
    read = _ending_in(defaults, read)
    if options.get("program_class") is None and _needs_lists(read, defaults):
        options["program_class"] = "dl"
    oracle = SpecOracle(read)
    with _Reading(oracle, picked(SessionOptions, options), defaults) as session:
        answer_all(session, oracle)  # it asks nothing
    return session.result


def _own_defaults(spec: Spec) -> dict[str, int]:
    """By output, where a rule table has one."""
    if not hasattr(spec.table, "own_default"):
        return {}
    defaults = {name: spec.table.own_default(name) for name in spec.outputs}
    return {name: code for name, code in defaults.items() if code is not None}


def _ending_in(defaults: Mapping[str, int], spec: Spec) -> Spec:
    """A list ends at its first rule that matches everything, which is its real default."""
    stated = dict(spec.stated)
    for name, code in defaults.items():
        program = cast(RuleList, stated[name])
        rules = tuple(takewhile(lambda rule: any(rule[0]), program.rules))
        if spec.table.hit == "first" and len(rules) < program.size:
            stated[name] = evolve(program, rules=rules, default=code)
    return evolve(spec, stated=stated) if defaults else spec


def _needs_lists(spec: Spec, defaults: Mapping[str, int]) -> bool:
    """A DNF's default is false. Truth tables get one all the same."""
    has_fields = not spec.signature.has_only_bools
    return has_fields and any(code and name not in spec.types for name, code in defaults.items())


def stating(given: Any, inputs: Sequence[str] | Signature | None = None) -> Spec:
    """Like `as_spec`, but a bare program is also kept as it is written."""
    if not is_formula(given) or isinstance(given, bool):
        return as_spec(given, inputs)
    if inputs is None and (text := text_of(given)) is not None and re.search("[<>=]| in ", text):
        from cegis.formats.language.inference import inferred_signature

        with suppress(InputError):  # then it is Python, or reading it says what is wrong
            inputs = inferred_signature(text)
    spec = as_spec(given, inputs)
    if spec.stated or (program := as_program(given)).inputs != spec.inputs:
        return spec
    return evolve(spec, stated={spec.outputs[0]: program})


def simplify_hint(result: Result, spec: Spec) -> list[str]:
    """For a synthesis that ran out of time on outputs which the spec states."""
    left = {o.name for o in result.outputs if o.status == "unknown" and "time" in (o.reason or "")}
    if left and all(g.is_function for g in spec.groups if left.intersection(g.outputs)):
        return ["the spec states its function, so `cegis simplify` can minimise it with no queries"]
    return []


def class_warnings(spec: Spec, class_name: str | None, only: Only = None) -> list[str]:
    """Before a synthesis: why it is unlikely to end. No learner sees this."""
    name = class_name or spec.defaults.get("program_class", "dnf")
    for group in (spec.only(only) if isinstance(only, list) and only else spec).groups:
        if group.is_function and (reason := Stated(group).why_hopeless(name)):
            return [f"{group.outputs[0]}: this run is unlikely to end: {reason}"]
    return []


def _with_grace(budget: Budget) -> Budget:
    return Budget(max(budget.deadline, time.monotonic() + _GRACE_SECONDS), budget.cancelled)


@define
class _ReadingSchedule(Schedule):
    before: dict[str, Program] = field(factory=dict)
    starts: list[Start] = field(factory=list)

    def learn(self, tasks: Sequence[Task], budget: Budget) -> Asking:
        """What is already in its class comes first, so that no limit can lose it."""
        self.begin("minimizing", tasks)
        grace = _with_grace(budget)
        self.starts = starts = [Start(task) for task in tasks]
        for start in starts:
            start.read(grace)
            is_code = start.task.spec is not None and start.task.spec.function is not None
            if not is_code and (before := start.written or start.stated.program):
                self.before[start.name] = before
        for start in starts:
            start.finish(budget)
            self.finish(start.task)
        yield from ()


class _Reading(Session):
    _schedule_type = _ReadingSchedule
    _schedule: _ReadingSchedule

    def __init__(
        self, oracle: SpecOracle, options: Mapping[str, Any], kept: Collection[str]
    ) -> None:
        """The outputs in `kept` keep their defaults."""
        super().__init__(oracle=oracle, **options)
        self._kept: list[str] = []
        spec, self._changes = oracle.spec, dict[str, "list[Change]"]()
        for task in self._tasks:
            is_list = isinstance(spec.stated.get(task.problem.outputs[0]), RuleList)
            if not (task.problem.is_function or is_list):
                self._resources.close()
                raise InputError(
                    f"the spec states no function for {', '.join(task.problem.outputs)}, only a "
                    "relation, so there is nothing to simplify; synthesize it (cegis synth)",
                    spec.source,
                )
            for name, kind in task.classes.items():
                if name in kept and isinstance(kind, BoxClass) and kind.form == "dl":
                    task.classes[name] = evolve(kind, keeps_default=True)
                    self._kept.append(name)

    def _run(self, budget: Budget) -> Asking:
        yield from super()._run(budget)
        grace = _with_grace(budget)
        for start in self._schedule.starts:
            start.confirm(grace)
        grace = _with_grace(budget)
        for start in self._schedule.starts:
            with suppress(Stopped):
                if (changes := start.changes(grace)) is not None:
                    self._changes[start.name] = changes

    @property
    def result(self) -> Simplification:
        found: dict[str, Any] = asdict(super().result, recurse=False)
        found |= {"before": self._schedule.before, "changes": self._changes}
        found["kept_defaults"] = tuple(self._kept)
        return Simplification(**found)
