"""`cegis verify` of a file or a text against a spec file."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from cegis import formats
from cegis.cli.shared import warn
from cegis.cli.verify.request import Report, Request
from cegis.core.answers import Counterexample, Unknown, Verified
from cegis.core.rules.registry import setting_warnings
from cegis.formats.candidates import CandidateFile, programs_of_table
from cegis.formats.reading import TABLE_FORMATS, stated_format
from cegis.formats.text import read_bytes
from cegis.logic.spec import Spec
from cegis.oracles.forms import program_text
from cegis.oracles.verifier import Verifier
from cegis.runtime.budget import Stopped

# Tables and DMN are imported only where they are met, so that a plain check starts quickly.
if TYPE_CHECKING:
    from cegis.formats.tables.rule_table import Draft, RuleTable
    from cegis.oracles.dmn_verdicts import ModelCheck


class _Sides(NamedTuple):
    spec: Spec  # with room for the candidate's constants
    file: CandidateFile | None
    draft: "Draft | None"  # the candidate's rules, if it is a table


def verify(request: Request) -> Report:
    try:
        with request.clock.enforced():
            sides = _read(request)
            spec = sides.spec
            verifier_for = request.verifier_factory(spec)
            verifier = verifier_for(spec)
            warn(spec.notes, "note")
            candidate, rules = _candidate(request, sides)
            warnings = _warnings(request, verifier, rules)
            warn(warnings)
            model = _model_check(sides, verifier_for)
    except Stopped as stop:
        return request.report(Unknown(str(stop)))
    by_position = request.by_position and sides.file is None  # a file is matched as it is read
    timeout = request.clock.remaining()
    checker = model or verifier
    answer = checker.check(candidate, timeout=timeout, by_position=by_position, **request.query)
    report = request.report(answer)
    if spec.table is not None or rules is not None:
        _add_tables(report, spec, rules)
    if model is not None:
        from cegis.cli.verify.dmn import add_caveats

        add_caveats(report, model)
    if spec.reading is not None:
        report.record["reading"] = spec.reading
    if rules is not None:
        report.record["candidate_reading"] = rules.reading
    if warnings:
        report.record["warnings"] = warnings
    return report


def _read(request: Request) -> _Sides:
    file = None
    if request.candidate_file is not None:
        file = CandidateFile.read(request.candidate_file, request.candidate_format)
    options = _options_for_spec(request, file)
    spec = formats.read_spec(request.spec_file, format=request.spec_format, **options)
    draft = None if file is None else file.draft(spec, request.table)
    if spec.table is not None:
        from cegis.formats.widening import beside

        text = request.program if file is None else file.program_text()
        spec = beside(spec, draft or text or "")
    return _Sides(spec, file, draft)


def _options_for_spec(request: Request, file: CandidateFile | None) -> dict[str, Any]:
    if file is None or file.format not in TABLE_FORMATS:
        return dict(request.table)
    format = stated_format(request.spec_file, request.spec_format)
    options = file.options_for_spec(format, request.table)
    if options.get("ignore") and format is not None and "dmn" not in (format, file.format):
        options["ignore"] = _ignored_in_spec(request.spec_file, format, file, request.table)
    return options


def _ignored_in_spec(
    path: str, format: str, file: CandidateFile, table: Mapping[str, Any]
) -> list[str]:
    """A column that is to be ignored may be in the candidate alone."""
    from cegis.formats.tables.columns import matching
    from cegis.formats.tables.reader import column_names

    if path == "-":
        return list(table["ignore"])
    data, source = read_bytes(path)
    ours = column_names(data, format, source, table.get("sheet"))
    theirs = column_names(file.data, file.format, file.source, table.get("sheet"))
    return [name for name in table["ignore"] if matching(name, ours) or not matching(name, theirs)]


def _candidate(request: Request, sides: _Sides) -> "tuple[Any, RuleTable | None]":
    """What is to be checked, and the one table that it comes from, if any."""
    spec, file, draft = sides
    if file is None:
        return program_text(request.program or ""), None
    if draft is None:
        return file.programs(spec, None, by_position=request.by_position), None
    from cegis.formats.tables.candidates import is_composed, table_for

    if draft.dmn is not None and is_composed(spec, draft):
        from cegis.formats.dmn.comparison import programs_for

        return programs_for(spec, draft.dmn), None
    rules = table_for(draft, spec)
    warn([f"{rules.source}: {note}" for note in rules.notes], "note")
    return programs_of_table(rules, spec, by_position=request.by_position), rules


def _warnings(request: Request, verifier: Verifier, rules: "RuleTable | None") -> list[str]:
    anchor, radius = request.query["anchor"], request.query["radius"]
    warnings = [*verifier.warnings, *setting_warnings(verifier.rule, anchor, radius)]
    if rules is not None:
        warnings += [f"{rules.source}: {warning}" for warning in rules.warnings]
    return warnings


def _model_check(sides: _Sides, verifier_for: Callable[[Spec], Verifier]) -> "ModelCheck | None":
    spec, _, draft = sides
    if spec.format != "dmn" and not (draft and draft.dmn):
        return None
    from cegis.oracles.dmn_verdicts import ModelCheck

    return ModelCheck(spec, draft, verifier_for)


def _add_tables(report: Report, spec: Spec, rules: "RuleTable | None") -> None:
    from cegis.cli.verify.tables import add_origin, scope_of

    if isinstance(report.answer, Counterexample):
        add_origin(report, report.answer, spec, rules)
    elif isinstance(report.answer, Verified) and (scope := scope_of(spec, report.record)):
        report.text += f" {scope}"
