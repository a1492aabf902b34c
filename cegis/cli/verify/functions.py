"""`cegis verify` where a side is a Python function: the lines that decide, and the inputs."""

import math
from pathlib import Path
from typing import Any

from attrs import evolve

from cegis.cli.shared import warn
from cegis.cli.verify.request import Record, Report, Request
from cegis.cli.verify.tables import deciding_rules, scope_of
from cegis.core.answers import Counterexample, Unknown, Verified
from cegis.formats.candidates import CandidateFile
from cegis.formats.functions.pairs import Pair
from cegis.formats.functions.reading import Reading
from cegis.formats.reading import TABLE_FORMATS, read_spec
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.reader import candidate_draft
from cegis.formats.tables.rule_table import RuleTable
from cegis.logic.spec import Only, Spec
from cegis.oracles.forms import is_function, program_text
from cegis.oracles.rewrites import by_name, deciding_lines, pair_of, verdict
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError

_ROLES = ("spec", "candidate")


def verify(request: Request) -> Report:
    if request.by_position:
        raise InputError("a function's parameters match by name, and never by position")

    try:
        with request.clock.enforced():
            spec = _read_spec(request)
            query = {**request.query, "only": by_name(spec, request.query["only"])}
            pair = _pair(request, spec, query["only"])
    except Stopped as stop:
        return request.report(Unknown(str(stop)))

    verifier_for = request.verifier_factory(pair.spec)

    def check(spec: Spec, programs: Any) -> Any:
        with verifier_for(spec) as verifier:
            return verifier.check(programs, timeout=request.clock.remaining(), **query)

    reading = next(origin for origin in pair.origins if isinstance(origin, Reading))
    warn([f"{reading.code.source} is read for {reading.scope}"], "note")
    warnings = list(pair.warnings)
    for origin in pair.origins:
        if isinstance(origin, RuleTable):
            warn([f"{origin.source}: {note}" for note in origin.notes], "note")
            warnings += [f"{origin.source}: {warning}" for warning in origin.warnings]
    warn(warnings)
    answer = verdict(pair, check)
    report = request.report(answer)
    report.record["scope"] = reading.scope
    if warnings:
        report.record["warnings"] = warnings
    if isinstance(answer, Counterexample):
        for line in _explain(answer, report.record, pair):
            report.add_line(line)
    elif isinstance(answer, Verified) and isinstance(pair.origins[0], RuleTable):
        if scope := scope_of(evolve(pair.spec, table=pair.origins[0]), report.record):
            report.add_line(scope)
    elif isinstance(answer, Verified) and pair.is_narrowed:
        report.add_line(f"for {reading.scope}, as the candidate declares")
    return report


def _read_spec(request: Request) -> Spec | None:
    """None for a function, which is read together with the candidate."""
    if is_function(request.spec_file):
        return None
    return read_spec(request.spec_file, format=request.spec_format, **request.table)


def _pair(request: Request, spec: Spec | None, only: Only) -> Pair:
    path, inputs = request.candidate_file, request.inputs
    table: Any = request.table
    candidate: Any = path or program_text(request.program or "")
    if spec is not None:
        return pair_of(spec, candidate, inputs=inputs, only=only)
    if path is not None and not is_function(path):
        file = CandidateFile.read(path, request.candidate_format)
        if file.format in TABLE_FORMATS:
            draft = candidate_draft(file.data, file.format, file.source, table, as_rules=True)
            return pair_of(request.spec_file, draft, inputs=inputs)
        candidate = Path(path)
    TableOptions(**table).refuse(list(table), "goes with a table", request.spec_file)
    return pair_of(request.spec_file, candidate, inputs=inputs)


def _explain(answer: Counterexample, record: Record, pair: Pair) -> list[str]:
    """Add what decides on each side to the record, and give it as lines of text."""
    point, lines = int(answer.point, 2), deciding_lines(pair, answer)
    record["values"] = {name: _as_json(value) for name, value in answer.inputs.items()}
    for side, (role, origin) in enumerate(zip(_ROLES, pair.origins, strict=True)):
        if isinstance(origin, Reading):
            place = origin.deciding(point)[0]
            record.setdefault("lines", {})[role] = place.line
            record.setdefault("files", {})[role] = place.source
        elif origin is not None:
            for _, rule, line in deciding_rules({role: origin}, pair.spec, point):
                record.setdefault("rules", {})[role] = rule
                lines[side] = line
    return [lines[side] for side in sorted(lines)]


def _as_json(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
