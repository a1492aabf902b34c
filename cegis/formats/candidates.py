"""Read a file of any format as the programs that are to be checked against a spec."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from attrs import frozen

from cegis.formats.functions.naming import split_path
from cegis.formats.program_text import parse_programs, parse_result, result_texts, with_todays_names
from cegis.formats.reading import (
    READ_FORMATS,
    TABLE_FORMATS,
    format_by_extension,
    format_named,
    parse_spec,
    sniff,
)
from cegis.formats.text import decode, read_bytes
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath

if TYPE_CHECKING:
    from cegis.formats.tables.rule_table import Draft, RuleTable

_FORMATS = (*READ_FORMATS, "json")
_SPEC_LINE = re.compile(r'(?im)^[ \t]*+outputs[ \t]+[\w"]')


def read_programs(
    path: StrPath,
    spec: Spec,
    *,
    format: str | None = None,
    by_position: bool = False,
    **table: Any,
) -> dict[str, Program]:
    """The programs in a file, by the spec's output names. Outputs that it lacks are absent."""
    if format is None and split_path(path):
        from cegis.formats.functions.locating import code_at
        from cegis.formats.functions.pairs import programs_for

        return programs_for(code_at(path), spec)
    file = CandidateFile.read(path, format)
    return file.programs(spec, file.draft(spec, table), by_position=by_position)


@frozen
class CandidateFile:
    data: bytes
    source: str
    format: str

    @classmethod
    def read(cls, path: StrPath, format: str | None = None) -> "CandidateFile":
        data, source = read_bytes(path)
        format = format_named(format, _FORMATS) if format else _format_of(data, source)
        return cls(data, source, format)

    @property
    def is_spec(self) -> bool:
        """Whether it is in the spec language, and declares its own inputs and outputs."""
        return self.format == "cegis" and bool(_SPEC_LINE.search(decode(self.data, self.source)))

    def program_text(self) -> str:
        """What it has in the spec language, if anything."""
        if self.format not in ("cegis", "json"):
            return ""
        text = decode(self.data, self.source)
        if self.format == "cegis":
            return text
        return " ".join(result_texts(text, self.source).values())

    def options_for_spec(self, spec_format: str | None, table: Mapping[str, Any]) -> dict[str, Any]:
        """The options of tables, less those that can only be meant for this file."""
        options = dict(table)
        if self.format not in TABLE_FORMATS:
            return options
        if spec_format is not None and spec_format not in TABLE_FORMATS:
            return {}
        for option, needed in (("sheet", "workbook"), ("decision", "dmn")):
            if self.format == needed and spec_format != needed:
                options.pop(option, None)
        return options

    def draft(self, spec: Spec, table: Mapping[str, Any]) -> "Draft | None":
        """Its rules, if it is a rule table. `table` holds the options given for the spec."""
        if self.format not in TABLE_FORMATS:
            return None
        from cegis.formats.tables.reader import candidate_draft

        as_rules = not spec.signature.is_bits
        return candidate_draft(self.data, self.format, self.source, table, as_rules=as_rules)

    def programs(
        self, spec: Spec, draft: "Draft | None", *, by_position: bool = False
    ) -> dict[str, Program]:
        if draft is None:
            return _programs_in(self.data, self.source, self.format, spec, by_position)
        return _programs_of_draft(draft, spec, by_position)


def _programs_of_draft(draft: "Draft", spec: Spec, by_position: bool) -> dict[str, Program]:
    from cegis.formats.tables.candidates import is_composed, table_for

    if draft.dmn is None or not is_composed(spec, draft):
        return programs_of_table(table_for(draft, spec), spec, by_position=by_position)
    from cegis.formats.dmn.caveats import caveats_of
    from cegis.formats.dmn.comparison import programs_for

    programs = programs_for(spec, draft.dmn)
    if cause := caveats_of(spec, draft).undecided:
        raise InputError(f"{cause}; `cegis verify` compares the rest", draft.source)
    return programs


def programs_of_table(
    table: "RuleTable", spec: Spec, *, by_position: bool = False
) -> dict[str, Program]:
    from cegis.formats import bits
    from cegis.formats.matching import Circuit, match_signals
    from cegis.formats.tables.candidates import lists_for

    if spec.signature.is_bits:
        return match_signals(Circuit.of_table(table), spec, by_position)
    if any(bits.value_named(name, spec) for name in table.programs):
        return bits.joined_values(table.programs, spec, table.source)
    return dict(lists_for(table, spec))


def _programs_in(
    data: bytes, source: str, format: str, spec: Spec, by_position: bool
) -> dict[str, Program]:
    if format in ("cegis", "json", "smt2", "sygus"):
        text = decode(data, source)
        if format == "json":
            return parse_result(text, spec, source)
        if format == "cegis" and not _SPEC_LINE.search(text):
            return parse_programs(with_todays_names(text, spec), spec, source=source)
        if format == "sygus" or (format == "smt2" and not re.search(r"\(\s*assert[\s(]", text)):
            from cegis.formats.sygus import parse_response

            return parse_response(text, source, spec)
    circuit = parse_spec(data, format=format, source=source)
    return programs_of(circuit, spec, by_position=by_position)


def _format_of(data: bytes, source: str) -> str:
    if format := format_by_extension(source, _FORMATS) or sniff(data, source):
        return format
    text = decode(data, source)
    if re.search(r"\(\s*define-fun\s", text):
        return "sygus"
    return "json" if text.lstrip().startswith("{") else "cegis"


def programs_of(given: Spec, spec: Spec, *, by_position: bool = False) -> dict[str, Program]:
    """The outputs of a circuit, or of any other spec that states functions, as programs."""
    if given.function is not None:
        from cegis.formats.functions.pairs import programs_for

        return programs_for(given.function.code, spec)
    if (draft := getattr(given.table, "draft", None)) is not None:
        return _programs_of_draft(draft, spec, by_position)
    from cegis.formats.matching import Circuit, match_fields, match_signals

    if given.signature.is_bits or spec.signature.is_bits:
        return match_signals(Circuit.of_spec(given), spec, by_position)
    return match_fields(given, spec)
