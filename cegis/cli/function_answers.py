"""`cegis verify` where a side is a Python function: the lines that decide, and the inputs."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve

from cegis.cli.shared import Clock, warn
from cegis.cli.table_answers import deciding_rules, with_scope
from cegis.core.answers import Answer, Counterexample, Unknown, Verified
from cegis.formats.candidates import CandidateFile
from cegis.formats.functions.pairs import Pair
from cegis.formats.functions.reading import Reading
from cegis.formats.reading import TABLE_FORMATS, read_spec
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.reader import candidate_draft
from cegis.formats.tables.rule_table import RuleTable
from cegis.logic.spec import Spec
from cegis.oracles.forms import is_function
from cegis.oracles.rewrites import deciding_lines, pair_of, verdict
from cegis.oracles.verifier import Verifier
from cegis.runtime.budget import Stopped

Record = dict[str, Any]
_ROLES = ("spec", "candidate")


def verify(
    sides: Sequence[tuple[Any, str | None]],
    inputs: str | None,
    table: Any,
    settings: Mapping[str, Any],
    query: Mapping[str, Any],
    clock: Clock,
) -> tuple[Answer, Record, list[str]]:
    """The answer, its JSON, and the lines that follow it. Each side comes with its format."""

    def check(spec: Spec, programs: Any) -> Any:
        with Verifier(spec, **settings) as verifier:
            return verifier.check(programs, timeout=clock.remaining(), **query)

    try:
        with clock.enforced():
            pair = _read(sides, inputs, table)
    except Stopped as stop:
        return Unknown(str(stop)), Unknown(str(stop)).to_json(), []
    reading = next(origin for origin in pair.origins if isinstance(origin, Reading))
    warn([f"{reading.code.source} is read for {reading.scope}"], "note")
    warnings = list(pair.warnings)
    for origin in pair.origins:
        if isinstance(origin, RuleTable):
            warn([f"{origin.source}: {note}" for note in origin.notes], "note")
            warnings += [f"{origin.source}: {warning}" for warning in origin.warnings]
    warn(warnings)
    answer = verdict(pair, check)
    record = answer.to_json() | {"scope": reading.scope}
    if warnings:
        record["warnings"] = warnings
    lines = _explain(answer, record, pair) if isinstance(answer, Counterexample) else []
    if isinstance(answer, Verified) and isinstance(pair.origins[0], RuleTable):
        verdict_text = with_scope(record, evolve(pair.spec, table=pair.origins[0]))
        lines = [verdict_text.removeprefix("verified ")] if verdict_text != "verified" else []
    elif isinstance(answer, Verified) and pair.is_narrowed:
        lines = [f"for {reading.scope}, as the candidate declares"]
    return answer, record, lines


def _read(sides: Sequence[tuple[Any, str | None]], inputs: str | None, table: Any) -> Pair:
    (spec, spec_format), (candidate, candidate_format) = sides
    is_path = isinstance(candidate, str) and "\n" not in candidate
    if not is_function(spec):
        return pair_of(read_spec(spec, format=spec_format, **table), candidate, inputs=inputs)
    if is_path and not is_function(candidate):
        file = CandidateFile.read(candidate, candidate_format)
        if file.format in TABLE_FORMATS:
            draft = candidate_draft(file.data, file.format, file.source, table, as_rules=True)
            return pair_of(spec, draft, inputs=inputs)
        candidate = Path(candidate)
    TableOptions(**table).refuse(list(table), "goes with a table", spec)
    return pair_of(spec, candidate, inputs=inputs)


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
