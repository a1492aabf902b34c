"""`cegis verify`."""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

from typer import Argument, Exit, Option

from cegis import formats
from cegis.cli import shared as flags
from cegis.core.answers import Answer, Counterexample, NoneNearby, Unknown
from cegis.core.rules.registry import setting_warnings
from cegis.formats.candidates import CandidateFile, programs_of_table
from cegis.formats.reading import READ_FORMATS, TABLE_FORMATS, format_by_extension, format_named
from cegis.formats.tables.options import TableKeywords
from cegis.formats.text import decode, read_bytes
from cegis.logic.spec import Spec
from cegis.oracles.forms import is_function, program_text
from cegis.oracles.verifier import Verifier
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError

if TYPE_CHECKING:
    from cegis.formats.tables.rule_table import Draft, RuleTable


def command(
    spec_file: Annotated[
        str, Argument(metavar="SPEC", help="A spec file, a circuit, or FILE.py:NAME.")
    ],
    candidate_file: Annotated[
        str | None,
        Argument(
            metavar="[CANDIDATE_FILE]", help="A file of programs, a circuit, or FILE.py:NAME."
        ),
    ] = None,
    program: Annotated[str | None, Option(metavar="TEXT", help="The candidate itself.")] = None,
    rule: flags.RuleName = None,
    anchor: flags.Anchor = None,
    radius: flags.Radius = None,
    ties: flags.Ties = None,
    weights: flags.Weights = None,
    only: flags.Only = None,
    fixed: Annotated[
        list[str] | None,
        Option(metavar="INPUT", help="Keep this input as in the anchor. Repeatable."),
    ] = None,
    by_position: Annotated[
        bool, Option("--by-position", help="Match signals by order, not by name.")
    ] = False,
    inputs: flags.Inputs = None,
    format_name: flags.Format = None,
    candidate_format: Annotated[
        str | None, Option(metavar="NAME", help="The candidate's format, if not its extension.")
    ] = None,
    seed: flags.Seed = 0,
    timeout: flags.Timeout = None,
    backend: flags.Backend = "auto",
    as_json: flags.Json = False,
    *,
    table: TableKeywords,
) -> None:
    """Check a candidate against a spec, and show the counterexample that the rule picks.

    Exit codes: 0 verified, 1 counterexample, 2 bad input, 3 undecided or none nearby.
    """
    clock = flags.Clock(timeout)
    if (candidate_file is None) == (program is None):
        raise InputError("give the candidate either as a file or with --program")
    if any(map(is_function, (spec_file, candidate_file, program))):
        if by_position:
            raise InputError("a function's parameters match by name, and never by position")
        from cegis.cli.function_answers import verify

        candidate: Any = candidate_file or program_text(program or "")
        sides = (spec_file, format_name), (candidate, candidate_format)
        query = {"anchor": anchor, "radius": radius, "fixed": fixed or (), "only": only}
        settings = {
            "rule": flags.rule_from_flags(rule, ties, weights, None),
            "backend": backend,
            "seed": seed,
        }
        _finish(*verify(sides, inputs, table, settings, query, clock), as_json, anchor)
    if inputs is not None:
        raise InputError("--inputs goes with a Python function; a SPEC has its own")
    answer: Answer
    warnings: list[str] = []
    readings: dict[str, Any] = {}
    model = None
    try:
        with clock.enforced():
            file = (
                None
                if candidate_file is None
                else CandidateFile.read(candidate_file, candidate_format)
            )
            spec, draft = _read(spec_file, format_name, file, program or "", table)
            chosen = flags.rule_from_flags(rule, ties, weights, spec)
            verifier = Verifier(spec, rule=chosen, backend=backend, seed=seed)
            flags.warn(spec.notes, "note")
            candidate = program_text(program or "")
            programs = _model_programs(spec, draft)
            rules = None if draft is None or programs else _table_for(draft, spec)
            flags.warn([f"{rules.source}: {note}" for note in rules.notes] if rules else [], "note")
            if programs:
                candidate = programs
            elif rules is not None:
                candidate = programs_of_table(rules, spec, by_position=by_position)
            elif file is not None:
                candidate = file.programs(spec, None, by_position=by_position)
            warnings += [*verifier.warnings, *setting_warnings(verifier.rule, anchor, radius)]
            if rules:
                warnings += [f"{rules.source}: {w}" for w in rules.warnings]
            flags.warn(warnings)
            if spec.reading is not None:
                readings["reading"] = spec.reading
            if rules is not None:
                readings["candidate_reading"] = rules.reading
            if spec.format == "dmn" or (draft and draft.dmn):
                from cegis.oracles.dmn_verdicts import ModelCheck

                verifier_for = partial(Verifier, rule=chosen, backend=backend, seed=seed)
                model = ModelCheck(spec, draft, verifier_for)
        answer = (model or verifier).check(
            candidate,
            anchor=anchor,
            radius=radius,
            fixed=fixed or (),
            only=only,
            by_position=by_position and candidate_file is None,
            timeout=clock.remaining(),
        )
    except Stopped as stop:
        answer = Unknown(str(stop))
    record = answer.to_json()
    text = _text(answer, anchor is not None)
    if isinstance(answer, Counterexample) and (spec.table or rules):
        from cegis.cli.table_answers import with_origin

        text = with_origin(answer, text, record, spec, rules)
    if answer.status == "verified" and spec.table is not None:
        from cegis.cli.table_answers import with_scope

        text = with_scope(record, spec)
    if model is not None:
        from cegis.cli.dmn import amended

        text = amended(model, answer, text, record)
    print(
        json.dumps(record | readings | ({"warnings": warnings} if warnings else {}))
        if as_json
        else text
    )
    raise Exit(flags.EXIT_CODES[answer.status])


def _finish(
    answer: Answer, record: dict[str, Any], lines: list[str], as_json: bool, anchor: str | None
) -> NoReturn:
    print(
        json.dumps(record) if as_json else "\n  ".join([_text(answer, anchor is not None), *lines])
    )
    raise Exit(flags.EXIT_CODES[answer.status])


def _read(
    path: str, format: str | None, file: CandidateFile | None, text: str, table: TableKeywords
) -> "tuple[Spec, Draft | None]":
    """The spec, with room for the candidate's constants, and the candidate's rules, if any."""
    own: dict[str, Any] = dict(table)
    if file is not None and file.format in TABLE_FORMATS:
        named = (
            format_named(format, READ_FORMATS)
            if format
            else format_by_extension(path, READ_FORMATS)
        )
        for key, needed in (("sheet", "workbook"), ("decision", "dmn")):
            if file.format == needed != named:
                own.pop(key, None)
        own = own if named in (None, *TABLE_FORMATS) else {}
        if own.get("ignore") and named in TABLE_FORMATS and "dmn" not in (named, file.format):
            own["ignore"] = _ignored_in_spec(path, named, file, table)
    spec = formats.read_spec(path, format=format, **own)
    draft = None if file is None else file.draft(spec, table)
    if spec.table is None:
        return spec, draft
    from cegis.formats.widening import beside

    if file is not None and file.format in ("cegis", "json"):
        text = decode(file.data, file.source)
        text = (
            " ".join(re.findall(r'"program": *"((?:[^"\\]|\\.)*)"', text))
            if file.format == "json"
            else text
        )
    return beside(spec, draft or text), draft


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


def _model_programs(spec: Spec, draft: "Draft | None") -> dict[str, Any]:
    """Those of a DMN candidate, unless it and the spec are rule tables."""
    if draft is None or draft.dmn is None:
        return {}
    from cegis.formats.dmn.comparison import programs_for
    from cegis.formats.tables.candidates import is_composed

    return programs_for(spec, draft.dmn) if is_composed(spec, draft) else {}


def _table_for(draft: "Draft", spec: Spec) -> "RuleTable":
    from cegis.formats.tables.candidates import table_for

    return table_for(draft, spec)


def _text(answer: Answer, anchored: bool) -> str:
    if isinstance(answer, Counterexample):
        distance = f", at distance {answer.distance}" if anchored else ""
        bits = f" {answer.point}" if answer.bits is None else ""
        return f"counterexample{bits}{distance}\n  {answer}"
    if isinstance(answer, NoneNearby):
        return "none nearby: no counterexample within the radius; other inputs are unchecked"
    return f"unknown: {answer.reason}" if isinstance(answer, Unknown) else answer.status
