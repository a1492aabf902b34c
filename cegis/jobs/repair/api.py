"""`repair`: a synthesis whose candidates are edits of a program that the user has."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Unpack, cast

from attrs import asdict

from cegis import formats
from cegis.formats.candidates import CandidateFile
from cegis.formats.functions.naming import split_path
from cegis.formats.reading import TABLE_FORMATS, stated_format
from cegis.formats.saving import as_saved
from cegis.formats.tables.options import TableKeywords
from cegis.jobs.logs.opening import spec_for_log
from cegis.jobs.options import RepairOptions, SessionOptions
from cegis.jobs.repair.result import Repair, RepairedOutput
from cegis.jobs.repair.tasks import RepairTask, Unit, sharing_parts
from cegis.jobs.run.session import Session, answer_all
from cegis.jobs.run.task import Asking
from cegis.logic.names import quote
from cegis.logic.programs import Program
from cegis.logic.spec import Spec, output_keys
from cegis.oracles.checker import check_assumptions
from cegis.oracles.coerce import as_spec, is_file
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.budget import Budget, Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath, refuse_overwriting
from cegis.runtime.keywords import picked, takes
from cegis.solvers.choose import check_backend
from cegis.synthesis.edits.parts import Original, count_of, parts_of
from cegis.synthesis.edits.reading import read_original

_SEARCHING = 0.8  # of the time that is left after a first repair; the rest is for the final check


@takes(RepairOptions)
def repair(
    spec: Any,
    program: Any,
    *,
    inputs: Sequence[str] | None = None,
    **options: Unpack[RepairOptions],
) -> Repair:
    """Make `program` meet `spec` with the fewest edits, found by counted queries.

    `program` is text, a file of programs, a rule table's file or a `Program`; `??` is a hole.
    Ctrl-C raises `Interrupted`, which holds the result so far.

    >>> repair("a & !b | c", "a & b | c").text
    'a & !b | c'
    """
    table = picked(TableKeywords, options)
    file = _as_file(program)
    refuse_overwriting(options.get("log"), file.source)
    if is_file(spec) and inputs is None:
        spec = read_spec_for(file, spec, table)
    spec = as_spec(spec, inputs)
    if not spec.is_pointwise:
        cause = "repair needs a spec in which each output is a function of all the inputs"
        raise InputError(cause, spec.source)
    only = output_keys(options.get("only"))
    wanted = spec.only(only).outputs if only else spec.outputs
    spec, original = read_original(file, spec, wanted, table)
    if (logged := spec_for_log(spec, options.get("resume"))) is not spec:
        spec, original = read_original(file, logged, wanted, table)
    oracle = SpecOracle(spec, check_backend(options.get("backend", "auto")))
    with _Repairing(oracle, original, file, picked(SessionOptions, options)) as session:
        answer_all(session, oracle)
    return session.result


def read_spec_for(
    file: CandidateFile,
    path: StrPath,
    table: Mapping[str, Any],
    *,
    format: str | None = None,
    inputs: str | None = None,
) -> Spec:
    """An option of tables that cannot be meant for the spec is the program's alone."""
    if file.format in TABLE_FORMATS and split_path(path):
        options = {}
    else:
        options = file.options_for_spec(stated_format(path, format), table)
    return formats.read_spec(path, format=format, inputs=inputs, **options)


def _as_file(program: Any) -> CandidateFile:
    if isinstance(program, CandidateFile):
        return program
    if is_file(program):
        return CandidateFile.read(program)
    named = getattr(program, "programs", program)
    if isinstance(named, Mapping):
        program = "".join(f"{quote(name)} = {body}\n" for name, body in named.items())
    elif not isinstance(program, str | Program):
        raise InputError(f"expected a program, its text or its file, not {program!r}")
    return CandidateFile(str(program).encode(errors="replace"), "<program>", "cegis")


class _Repairing(Session):
    _task_type = RepairTask

    def __init__(
        self,
        oracle: SpecOracle,
        original: Original,
        file: CandidateFile,
        options: Mapping[str, Any],
    ) -> None:
        super().__init__(oracle=oracle, **options)
        self._spec, self._original, self._file = oracle.spec, original, file
        tasks = cast(list[RepairTask], self._tasks)
        self._units = [Unit(original, group) for group in sharing_parts(original, tasks)]

    def _run(self, budget: Budget) -> Asking:
        with suppress(Stopped):
            self._warnings += check_assumptions(self._spec, budget)
        self._schedule.begin("learning", self._tasks)
        for unit in self._units:
            yield from unit.find(budget)
            for task in unit.tasks:
                self._schedule.finish(task)
        self._schedule.begin("minimizing", self._tasks)
        phase = budget.within(
            budget.remaining() * _SEARCHING
            if self._settings.thorough
            else self._settings.minimize_seconds
        )
        for left, unit in zip(range(len(self._units), 0, -1), self._units, strict=True):
            yield from unit.improve(phase.within(phase.remaining() / left), budget)
            for task in unit.tasks:
                self._schedule.finish(task)

    @property
    def result(self) -> Repair:
        if isinstance(self._final, Repair):
            return self._final
        found, original = super().result, self._original
        units = {name: u for u in self._units for task in u.tasks for name in task.problem.outputs}
        edits = [edit for unit in self._units if unit.is_solved for edit in unit.edits]
        outputs = []
        for output in found.outputs:
            more: dict[str, Any] = {}
            if output.program is not None:
                own = set(parts_of([original.roots[output.name]]))
                more["edits"] = count_of([edit for edit in edits if edit.part in own])
                more["text"] = original.written(output.name, edits)
                more["smt2"] = original.smt2(output.name, edits)
                more["changes"] = units[output.name].changes.get(output.name, ())
            outputs.append(RepairedOutput(**asdict(output, recurse=False), **more))
        text = original.edited(edits) if edits or found else original.text
        usual: dict[str, Any] = asdict(found, recurse=False) | {"outputs": tuple(outputs)}
        return Repair(
            **usual,
            spec=self._spec,
            edits=count_of(edits),
            source=self._file.source,
            before=original.text,
            text=text,
            data=as_saved(self._file.data, original.text, text) if edits else self._file.data,
        )
