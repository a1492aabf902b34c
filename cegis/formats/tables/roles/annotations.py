"""Columns that say something about a row and decide nothing: numbers, names and comments."""

import re
import shlex
from collections.abc import Sequence

from attrs import evolve

from cegis.formats.tables.columns import Column
from cegis.formats.tables.roles import evidence
from cegis.formats.tables.vocabularies.dates import DATE
from cegis.formats.tables.vocabularies.network import PORT_HEADER, PROTOCOL_HEADER
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_NUMBER = r"(?:#|№|id|no|nr|num|number)"
# No input of a rule is called so.
_RULE_IDENTIFIER = re.compile(
    rf"#|№|(?:rule|regel|règle|regla|policy|test case|entry|ace) (?:{_NUMBER}|name)"
    rf"|rule|regel|règle|regla|minterm|(?:row|line|case|test) {_NUMBER}|sr no|s no|lfd nr"
)
IDENTIFIER = re.compile(
    rf"{_RULE_IDENTIFIER.pattern}|{_NUMBER}|row|line|case|index|idx|key|uuid|ref|name|title"
    r"|scenario|test|unnamed 0"
)
_KEY = re.compile(rf".* {_NUMBER}|.* (?:key|uuid)")  # of something that a rule may test
_COMMENT = re.compile(
    r"(?:# )?(?:rule )?(?:comment|note|remark|description|desc|annotation|explanation|rationale"
    r"|justification|kommentar|bemerkung|beschreibung|commentaire|comentario|why)s?"
)
# Bookkeeping, unless rules test it.
RECORD = re.compile(
    r"owner|author|ticket|reference|purpose|(?:last )?(?:created|modified|updated|changed|added"
    r"|reviewed|requested|approved)(?: (?:by|on|at|date))"
    r"|last (?:modified|updated|hit)|hits|hit count"
)
_SWITCH = re.compile(r"(?:is |rule )?(?:enabled|disabled|active|inactive|in use)")
_SWITCH_WORDS = {"enabled", "disabled", "active", "inactive"}
_COUNTED = re.compile(r"([^0-9<>\[(]*)([0-9]{1,18})\.?")
_SAMPLE = 200
_MANY_NAMES = 10  # so many different words, one to a row, are most likely the rows' names


def with_comments(columns: Sequence[Column]) -> list[Column]:
    """Comments come first, since their text would pass for tests or for outcomes."""
    return [
        evolve(column, role="annotation") if _is_comment(column) else column for column in columns
    ]


def _is_comment(column: Column) -> bool:
    if not evidence.is_open(column) or column.is_declared:
        return False
    if _RULE_IDENTIFIER.fullmatch(column.words) and not evidence.holds_bits(column):
        return not any(cell.lower() == "any" for cell in column.distinct)
    if not _COMMENT.fullmatch(column.words):
        return False
    cells = [cell for cell in column.distinct if not evidence.is_blank(cell)]
    has_letters = any(re.search(r"[^\W\d]", cell) for cell in cells)
    is_tested = any(cell.lower() in ("any", "*") for cell in cells) or evidence.holds_bits(column)
    return not cells or (has_letters and not is_tested)


def with_identifiers(columns: Sequence[Column], are_rules: bool) -> list[Column]:
    """A column that is called like an identifier, and tells all rows apart, is one."""
    found = list(columns)
    for index, column in enumerate(columns):
        others = evidence.other_inputs(found, [column])
        if evidence.is_open(column) and others and _is_identifier(column, others, are_rules):
            found[index] = evolve(column, role="annotation")
    return found


def _is_identifier(column: Column, others: Sequence[Column], are_rules: bool) -> bool:
    if column.is_declared or len(column.cells) < 2 or evidence.holds_bits(column):
        return False
    if not evidence.is_unique(column) or not evidence.holds_values(column):
        return False
    if not are_rules:
        return bool(IDENTIFIER.fullmatch(column.words) or _KEY.fullmatch(column.words))
    if not IDENTIFIER.fullmatch(column.words) or column.cells[-1] == "":
        return False
    return (
        evidence.ends_in_catch_all(others) or _counts(column) or evidence.is_about_packets(others)
    )


def _counts(column: Column) -> bool:
    """Whether its cells are like 1, 2, 3 or R10, R20, R30, in any order."""
    matches = [_COUNTED.fullmatch(cell) for cell in column.cells]
    if len({match and match[1] for match in matches}) > 1 or not matches[0]:
        return False
    numbers = sorted(int(match[2]) for match in matches if match)
    step = numbers[-1] - numbers[-2] if len(numbers) > 1 else 0
    is_even = step > 0 and numbers == list(range(numbers[0], numbers[-1] + 1, step))
    return is_even and (step == 1 or numbers[0] == step)


def without_headings(columns: Sequence[Column]) -> list[Column]:
    """Of rules. A row with nothing but annotations is none, and would match everything."""
    deciding = [column for column in columns if column.role in (None, "input", "outcome")]
    kept = [any(row) for row in evidence.rows_of(deciding)]
    first = columns[0]
    marked = [cell for cell in first.distinct if cell.startswith(("#", "//"))]
    if marked and len(marked) < len(first.distinct) and not first.is_declared:
        raise first.refusal(marked[0], "the rule may be commented out; delete it, or the mark")
    if first is deciding[0] and len(deciding) > 2:
        for cell, *others in evidence.rows_of(deciding):
            is_alone = not any(others) or set(others) == {cell}  # or merged across the row
            if is_alone and re.search(r"[^\W\d]{4}", cell):
                cause = "it may be a heading; start it with #, or give the rule an outcome"
                raise first.refusal(cell, cause)
    if not any(kept):
        raise InputError("this table has a header but no rules", first.source)
    return list(columns) if all(kept) else [column.rows(kept) for column in columns]


def refuse_unsure_inputs(columns: Sequence[Column], are_rules: bool) -> None:
    """Refuse a column that would be read as an input, but may well be none."""
    inputs = evidence.other_inputs(columns, [])
    outputs = [column for column in columns if column.role == "outcome"]
    for column in inputs:
        if not evidence.is_open(column) or column.is_declared or len(inputs) < 2:
            continue
        if _is_prose(column):
            raise unsure(column, "a comment")
        if are_rules:
            what = _doubt_among_rules(column, inputs)
        else:
            what = _doubt_among_observations(column, inputs, outputs)
        if what:
            raise unsure(column, what)


def unsure(column: Column, what: str) -> InputError:
    """The error about a column whose role is in doubt."""
    cause = (
        f"column {shown(column.name)} may be an input or {what}; "
        f"give --ignore {shlex.quote(column.name)}, or call it {shown(column.name + ' (in)')}"
    )
    return InputError(cause, column.source, column.lines[0], column.position)


def _is_prose(column: Column) -> bool:
    sample = [cell for cell in column.distinct if not evidence.is_blank(cell)][:_SAMPLE]
    sentences = [cell for cell in sample if len(cell.split()) > 4 and "," not in cell]
    return 2 * len(sentences) > len(sample) and not evidence.has_test(column)


def _doubt_among_rules(column: Column, inputs: Sequence[Column]) -> str | None:
    if not evidence.holds_values(column) or evidence.has_range(column):
        return None
    words = {cell.lower() for cell in column.distinct}
    is_switch = _SWITCH.fullmatch(column.words) or (words <= _SWITCH_WORDS and "" not in words)
    is_record = RECORD.fullmatch(column.words) and not evidence.holds_bits(column)
    is_named = IDENTIFIER.fullmatch(column.words) and not evidence.holds_bits(column)
    if not (is_switch or is_record or is_named or evidence.is_unique(column)):
        return None
    others = evidence.other_inputs(inputs, [column])
    rows = evidence.rows_of(others)
    is_needed = len(set(rows)) < len(rows)
    if is_switch:
        is_idle = evidence.ends_in_catch_all(others) or not is_needed
        if is_idle and not all(map(evidence.holds_bits, inputs)):
            return "a switch for the rules, of which those that are off must be deleted"
    if is_record or (is_named and (evidence.is_unique(column) or not is_needed)):
        return "an annotation"
    if is_needed or len(rows) < 3 or not evidence.is_unique(column) or "" in words:
        return None
    if PORT_HEADER.fullmatch(column.words) or PROTOCOL_HEADER.fullmatch(column.words):
        return None
    is_numbered = column is inputs[0] and _counts(column)
    is_spare = evidence.ends_in_catch_all(others) and (
        len(rows) > 4 or evidence.is_about_packets(others)
    )
    return "the rules' names" if is_numbered or is_spare else None


def _doubt_among_observations(
    column: Column, inputs: Sequence[Column], outputs: Sequence[Column]
) -> str | None:
    if len(column.cells) < 4 or not evidence.is_unique(column):
        return None
    sample = column.cells[:_SAMPLE]
    are_names = len(sample) >= _MANY_NAMES and all(cell[:1].isalpha() for cell in sample)
    if not (are_names or (column is inputs[0] and _counts(column))) or DATE.match(sample[0]):
        return None
    others = evidence.other_inputs(inputs, [column])
    is_needed = len(set(evidence.rows_of(others))) < len(set(evidence.rows_of([*others, *outputs])))
    return None if is_needed else "an identifier"
