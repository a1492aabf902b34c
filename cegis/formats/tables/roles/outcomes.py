"""Find the columns of outcomes, wherever they stand."""

import math
import re
import shlex
from collections.abc import Collection, Sequence
from itertools import combinations

from attrs import evolve

from cegis.formats.tables.columns import Column, Role, find_column, matching
from cegis.formats.tables.grid import Grid
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.roles import evidence
from cegis.formats.tables.roles.annotations import IDENTIFIER, RECORD, unsure
from cegis.formats.tables.vocabularies.bits import TICKS, Bits
from cegis.formats.tables.vocabularies.network import IPV4, IPV6, PORT_HEADER, PROTOCOL_HEADER
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

_OUTCOME = re.compile(
    r"(?:expected |rule )?(?:outcome|result|decision|verdict|output|effect|ergebnis|entscheidung)"
    r"|expected|then|label"
)
# These name an input as often: the action that a user asks for, the target of a request.
_PERHAPS_OUTCOME = re.compile(r"(?:rule )?(?:action|aktion|access|target|policy|class|permission)")
_ADDRESS_HEADER = re.compile(
    r"(?:src|dst|dest|source|destination|remote|local)(?: (?:ip|addr|address|cidr|net|network))?"
    r"|(?:ip )?(?:address|cidr)"
)
_SAMPLE = 200

Target = tuple[str, str | None]  # a column, and perhaps one value of it


def targets(
    options: TableOptions, names: Sequence[str], ignored: Collection[str], source: str
) -> list[Target]:
    """What `--target` names."""
    found = list(dict.fromkeys(_target(text, names, source) for text in options.target))
    for name, _ in found:
        if name in ignored:
            raise InputError(f"column {shown(name)} is both a target and ignored", source)
    return found


def _target(text: str, names: Sequence[str], source: str) -> Target:
    """COLUMN or COLUMN=VALUE, where either may hold an equals sign."""
    ways: list[Target] = [(text, None)]
    ways += [(text[:at], text[at + 1 :].strip()) for at, sign in enumerate(text) if sign == "="]
    for name, value in ways:
        if found := matching(name, names):
            return found, value
    return find_column(text.partition("=")[0], names, source), None


def with_outcomes(
    columns: Sequence[Column], grid: Grid, options: TableOptions
) -> tuple[list[Column], bool]:
    """The columns with their outcomes marked, and whether only its place marks the one."""
    undecided = list(filter(evidence.is_open, columns))
    gap = _gap(undecided, grid, options)
    after_gap = [column for column in undecided if gap and (column.position or 0) > gap]
    if options.listed is not None:
        return [*columns, _listed(columns, options.listed)], False
    if options.target:
        has_inputs = len(after_gap) < len(undecided)
        return _marked(columns, after_gap if has_inputs else [], "annotation"), False
    if after_gap:
        return _marked(columns, _outcomes_beside_gap(undecided, after_gap), "outcome"), False
    if any(column.role == "outcome" for column in columns) or not undecided:
        return _with_some_outcome(columns), False
    if named := _named_outcome(undecided):
        return _marked(columns, [named], "outcome"), False
    _refuse_input_as_outcome(undecided[-1])
    return _marked(columns, undecided[-1:], "outcome"), True


def _marked(columns: Sequence[Column], chosen: Sequence[Column], role: Role) -> list[Column]:
    names = {column.name for column in chosen}
    return [evolve(c, role=role) if c.name in names else c for c in columns]


def _with_some_outcome(columns: Sequence[Column]) -> list[Column]:
    if not any(column.role == "outcome" for column in columns):
        raise InputError("no column is left for the outcome; --target names one", columns[0].source)
    return list(columns)


def _listed(columns: Sequence[Column], outcome: str) -> Column:
    first = columns[0]
    if matching("outcome", [column.name for column in columns]):
        raise InputError("--listed is for a table with no column of outcomes", first.source)
    cells = [outcome] * len(first.cells)
    shared = {"lines": first.lines, "source": first.source}
    return Column(name="outcome", header="outcome", cells=cells, role="outcome", **shared)  # type: ignore[arg-type]


def _gap(undecided: Sequence[Column], grid: Grid, options: TableOptions) -> int | None:
    """The empty column that has undecided ones on both sides."""
    positions = [column.position or 0 for column in undecided]
    if options.target and grid.gaps:
        return grid.gaps[-1]
    gaps = [gap for gap in grid.gaps if positions and positions[0] < gap < positions[-1]]
    if len(gaps) > 1 and options.listed is None:
        cause = "several columns are empty, so the outcomes must be named with --target"
        raise InputError(cause, grid.source, grid.header_line, gaps[0])
    return gaps[0] if gaps else None


def _outcomes_beside_gap(undecided: Sequence[Column], after: Sequence[Column]) -> Sequence[Column]:
    before = undecided[: len(undecided) - len(after)]
    tested = [column for column in after if _holds_input_tests(column)]
    if not tested or any(map(evidence.has_test, before)):
        return after
    if all(_is_outcome(column) or _PERHAPS_OUTCOME.fullmatch(column.words) for column in before):
        return before
    cause = (
        f"the columns after the empty one are read as outputs, but {tested[0].name!r} holds tests; "
        "put the outputs last, or name them with --target"
    )
    raise InputError(cause, tested[0].source)


def _holds_input_tests(column: Column) -> bool:
    """In a truth table, `x` and `*` leave an output free."""
    return evidence.has_test(column) and not evidence.holds_bits(column) and not _is_bus(column)


def _is_bus(column: Column) -> bool:
    return all(re.fullmatch("(?:0b)?[01xX?*_ -]*", cell) for cell in column.distinct)


def _is_outcome(column: Column) -> bool:
    words = {cell.lower() for cell in column.distinct}
    if _OUTCOME.fullmatch(column.words):
        return not _holds_input_tests(column)
    enough = 1 if _PERHAPS_OUTCOME.fullmatch(column.words) else 2
    return len(words & evidence.VERDICTS) >= enough and evidence.holds_values(column)


def _named_outcome(undecided: Sequence[Column]) -> Column | None:
    """The one whose header or whose cells say so. The last column wins where it is among them."""
    last = undecided[-1]
    found = [column for column in undecided if _is_outcome(column)]
    if not found and (_holds_input_tests(last) or _is_named_as_input(last)):
        perhaps = (column for column in undecided if _PERHAPS_OUTCOME.fullmatch(column.words))
        found = [column for column in perhaps if evidence.holds_values(column)]
    if _PERHAPS_OUTCOME.fullmatch(last.words) and not found:
        return last
    if len(found) > 1 and not (found[-1] is last and not _OUTCOME.fullmatch(found[-2].words)):
        flags = " ".join(f"--target {shlex.quote(column.name)}" for column in found)
        cause = f"several columns may be outcomes; name them, as in {flags}"
        raise InputError(cause, last.source)
    return found[-1] if found else None


def _is_named_as_input(column: Column) -> bool:
    if _ADDRESS_HEADER.fullmatch(column.words):
        return any(IPV4.match(cell) or IPV6.match(cell) for cell in column.distinct)
    return bool(PORT_HEADER.fullmatch(column.words) or PROTOCOL_HEADER.fullmatch(column.words))


def _refuse_input_as_outcome(last: Column) -> None:
    is_constant = len(last.cells) > 1 and len({cell.lower() for cell in last.distinct}) == 1
    if is_constant and not (
        evidence.holds_bits(last) or last.cells[0].lower() in evidence.VERDICTS
    ):
        sign = "has one value throughout"
    elif _holds_input_tests(last):
        sign = "holds tests"
    elif _is_named_as_input(last):
        sign = "is called like an input"
    else:
        return
    cause = (
        f"no column is plainly the outcome, and the last, {shown(last.name)}, {sign}; "
        "name the outcome with --target COLUMN, or if there is none, give --listed OUTCOME"
    )
    raise InputError(cause, last.source, last.lines[0], last.position)


def with_last_columns_settled(
    columns: Sequence[Column], are_rules: bool, is_guessed: bool
) -> list[Column]:
    """Columns beside the outcome may be more of them. Bookkeeping goes; the rest is refused."""
    deciding = [column for column in columns if column.role in (None, "input", "outcome")]
    inputs = evidence.other_inputs(deciding, [])
    outputs = [column for column in deciding if column.role == "outcome"]
    if not inputs or len(outputs) > 1:
        return list(columns)
    if deciding[-1].role != "outcome":
        return _marked(columns, _records_after_outcome(deciding, are_rules), "annotation")
    if is_guessed and (
        RECORD.fullmatch(outputs[0].words) or IDENTIFIER.fullmatch(outputs[0].words)
    ):
        _refuse_record_as_outcome(inputs, outputs[0])
    suspects = _outputs_among_rules(inputs) if are_rules else _outputs_among_observations(inputs)
    if suspects and all(evidence.is_open(c) and not c.is_declared for c in suspects):
        flags = " ".join(f"--target {shlex.quote(c.name)}" for c in (*suspects[:8], *outputs))
        cause = (
            f"column {shown(suspects[0].name)} follows from those before it, as an outcome does; "
            f"give {flags}, or if it is an input, only --target {shlex.quote(outputs[0].name)}"
        )
        raise InputError(cause, outputs[0].source, suspects[0].lines[0], suspects[0].position)
    return list(columns)


def _refuse_record_as_outcome(inputs: Sequence[Column], last: Column) -> None:
    has_rival = evidence.holds_values(inputs[-1]) or evidence.is_unique(last)
    if len(inputs) > 1 and has_rival and not evidence.holds_bits(last):
        cause = f"the last column, {shown(last.name)}, may be the outcome or an annotation; "
        cause += f"give --target {shlex.quote(last.name)} or --ignore {shlex.quote(last.name)}"
        raise InputError(cause, last.source, last.lines[0], last.position)


def _records_after_outcome(deciding: Sequence[Column], are_rules: bool) -> list[Column]:
    """Where inputs come before the outcome, what ends the row with no test is seldom one more."""
    last: list[Column] = []
    for column in reversed(deciding):
        is_input = column.role or column.is_declared or _is_named_as_input(column)
        if is_input or not evidence.holds_values(column) or evidence.has_range(column):
            break
        last.append(column)
    records = [c for c in last if RECORD.fullmatch(c.words) and not evidence.holds_bits(c)]
    if deciding[0].role != "outcome" and (are_rules or len(last) < len(deciding) - len(last)):
        for column in (column for column in last if column not in records):
            raise unsure(column, "an outcome (--target) or an annotation")
    return records


def _outputs_among_observations(inputs: Sequence[Column]) -> Sequence[Column]:
    """The columns after those that take most of their combinations and fix all the others."""
    rows = len(set(evidence.rows_of(inputs)))
    sizes: list[int] = []
    for count, column in enumerate(inputs[:-1], 1):
        sizes.append(len(column.distinct))
        slack = 2 if max(sizes) <= 2 else 1.25  # a code in bits, such as BCD, leaves many out
        if math.prod(sizes) >= slack * rows:
            break
        are_enough = count > 1 and math.prod(sizes) >= rows >= 4
        if are_enough and len(set(evidence.rows_of(inputs[:count]))) == rows:
            return inputs[count:]
    return []


def _outputs_among_rules(inputs: Sequence[Column]) -> Sequence[Column]:
    """The last columns, if they hold no test and the rules have no need of them."""
    start = len(inputs)
    while start and _may_be_outcome(inputs[start - 1]):
        start -= 1
    if 0 < start < len(inputs) and evidence.ends_in_catch_all(inputs[:start]):
        tests = evidence.rows_of(inputs[:start])
        return inputs[start:] if len(set(tests)) == len(tests) else []
    if not (4 <= len(inputs[0].cells) <= _SAMPLE and all(map(evidence.holds_bits, inputs))):
        return []
    rows = [
        [None if cell.lower() in Bits.wildcards else cell.lower() for cell in row]
        for row in evidence.rows_of(inputs)
    ]
    needed = 0  # the columns that it takes to keep any two rules apart
    for one, other in combinations(rows, 2):
        pairs = enumerate(zip(one, other, strict=True), 1)
        needed = max(needed, next((i for i, (a, b) in pairs if a and b and a != b), len(inputs)))
    return inputs[needed:]


def _may_be_outcome(column: Column) -> bool:
    if TICKS.issuperset(filter(None, column.distinct)) and "" in column.distinct:
        return True
    is_filled = "" not in column.distinct and not evidence.has_range(column)
    is_default = column.cells[-1].lower() in evidence.DEFAULT_WORDS
    return (
        is_filled
        and evidence.holds_values(column)
        and not (is_default or _is_named_as_input(column))
    )
