"""A rule table as parts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from attrs import evolve

from cegis.core.questions import functions_of
from cegis.formats.tables.columns import Column
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.logic.boxes import Test, box_formula
from cegis.logic.fields import Field
from cegis.logic.formula import FALSE, TRUE, Formula, any_of, const
from cegis.logic.rule_lists import RuleList
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for
from cegis.synthesis.edits.cells import Holes, RowChange, input_columns
from cegis.synthesis.edits.leaves import leaf_of, only_test, test_of, union
from cegis.synthesis.edits.parts import (
    TRUTH,
    Branch,
    Cases,
    Chain,
    Edit,
    Leaf,
    Measure,
    Original,
    Outcome,
    Part,
    Shape,
    by_part,
    parts_of,
)


class TableFile(NamedTuple):
    """The text that a table stands in."""

    text: str
    write: Callable[[Sequence[RowChange]], Iterable[str]]  # ways to write it, the plainest first
    read: Callable[[str], RuleTable]
    check: Callable[[RuleTable], None]  # refuses a table that is no program for the spec


class TableOriginal(Original):
    """`table` has the spec's fields, and its outputs their names and types."""

    def __init__(self, file: TableFile, table: RuleTable, holes: Holes = frozenset()) -> None:
        self.text, self.signature = file.text, table.signature
        self._file, self._table = file, table
        self.outputs = {output.name: output for output in table.outputs}
        self._columns = input_columns(table)
        self._places = sorted(self._columns)
        self.measures = [Measure.of(table.signature.fields[place]) for place in self._places]
        self._by_kind = {(measure.field, measure.kind): measure for measure in self.measures}
        self._holes = holes
        self._rows: list[Row | None] = [*table.rows, table.default]
        self._rules = [self._rule(row) for row in table.rows] + [Branch(actions={"insert"})]
        self._parts_in = [parts_of(filter(None, [rule.condition])) for rule in self._rules]
        self.roots: Mapping[str, Cases] = {
            output.name: self._cases(index, output) for index, output in enumerate(table.outputs)
        }

        has_null = all(None in getattr(output.type, "values", ()) for output in table.outputs)
        if table.default is None and not (table.unmatched == "null" and has_null):
            yes, no = (Outcome(output=TRUTH, bits=(value,)) for value in (TRUE, FALSE))
            self.matched = Cases(
                output=TRUTH, rules=self._rules, outcomes=[*[yes] * len(table.rows), no]
            )

    def gaps(self, edits: Sequence[Edit]) -> Formula:
        if self.matched is None:
            return FALSE
        return ~any_of(box_formula(self.signature, row.box) for row in self._after(edits).rows)

    def _rule(self, row: Row) -> Branch:
        cells = []
        for place, measure in zip(self._places, self.measures, strict=True):
            test, type = row.box[place], measure.type
            own = Measure.of(measure.field, test)
            measure = self._by_kind.setdefault((own.field, own.kind), own)
            cell = leaf_of(measure, test or Test.of([(0, type.count - 1)]))
            cell.keeps_measure, cell.neutral, cell.actions = True, True, {"replace"}
            if test is not None:
                cell.actions |= {"negate", "drop"}
                cell.actions |= {"or"} if type.is_ordered and not cell.negated else set()
            if self._is_hole(row, self._columns[place]):
                cell = Leaf(measure=measure, shape=Shape(is_cell=True), actions={"fill"})
            cells.append(cell)
        row_part = Chain(op="and", operands=cells, is_row=True)
        return Branch(condition=row_part, actions={"insert", "drop"})

    def _is_hole(self, row: Row, column: Column) -> bool:
        return (row.line, column.position) in self._holes

    def _cases(self, index: int, output: Field) -> Cases:
        def outcome(code: int, is_written: bool) -> Outcome:
            bits = tuple(const(code >> place & 1) for place in reversed(range(output.type.width)))
            return Outcome(output=output, bits=bits, actions={"outcome"} if is_written else set())

        column, outcomes = self._table.draft.outputs[index], list[Outcome | None]()
        for row in self._rows:
            code = None if row is None else row.outcomes[index]
            if row is not None and self._is_hole(row, column):
                outcomes.append(Outcome(output=output, bits=None, actions={"fill"}))
            elif row is self._table.default:
                outcomes.append(outcome(self._table.programs[output.name].default, row is not None))
            else:
                outcomes.append(None if code is None else outcome(code, True))
        must_agree = self._table.hit == "unique"
        return Cases(
            output=output,
            rules=self._rules,
            outcomes=outcomes,
            must_agree=must_agree,
            is_exclusive=self._table.is_exclusive,
        )

    def _changes(self, edits: Sequence[Edit]) -> Iterator[RowChange]:
        at, fields = by_part(edits), self._table.outputs
        for index, (row, rule) in enumerate(zip(self._rows, self._rules, strict=True)):
            for edit in (edit for edit in at.get(rule, ()) if edit.action == "insert"):
                new_tests = {m.field: test for m, test in edit.test.tests.items()}
                box = tuple(map(new_tests.get, self.signature))
                added = Row(0, 0, box, tuple(edit.codes[f] for f in fields), ())
                yield RowChange(None, added, row)
            if row is None:
                continue
            box, codes = row.box, list(row.outcomes)
            if rule.condition and any(part in at for part in self._parts_in[index]):
                tests = {
                    c.measure.field: _cell(c, at)
                    for c in rule.condition.children
                    if isinstance(c, Leaf) and c.measure
                }
                box = tuple(map(tests.get, self.signature))
            for place, field in enumerate(fields):
                then = self.roots[field.name].outcomes[index]
                if then is not None and then in at:
                    codes[place] = at[then][0].codes[field]
            is_dropped = any(edit.action == "drop" for edit in at.get(rule, ()))
            is_same = box is row.box and tuple(codes) == row.outcomes
            new = row if is_same else evolve(row, box=box, outcomes=tuple(codes))
            yield RowChange(row, None if is_dropped or Test() in box else new, row)

    def _after(self, edits: Sequence[Edit]) -> RuleTable:
        rows = [new for _, new, _ in self._changes(edits) if new is not None]
        default = rows.pop() if self._table.default else None
        return evolve(self._table, rows=tuple(rows), default=default)

    def program(self, output: str, edits: Sequence[Edit]) -> RuleList:
        return self._after(edits).programs[output]

    def conflicts(self, edits: Sequence[Edit]) -> Iterator[int]:
        return (point for _, _, point in self._after(edits).conflicts())

    def edited(self, edits: Sequence[Edit]) -> str:
        """Only a text that has been read back, and is the repaired table."""
        meant = self._after(edits)
        self._file.check(meant)
        if not edits:
            return self.text
        for text in self._file.write(list(self._changes(edits))):
            with suppress(InputError):
                if _are_equivalent(meant, self._file.read(text)):
                    return text
        cause = (
            "there is a repair, but written into this table it would be read as another; "
            "give each column its type and role in the header, and no --target COLUMN=VALUE"
        )
        raise InputError(cause, self._table.source)


def _are_equivalent(meant: RuleTable, read: RuleTable) -> bool:
    """How a table is read depends on its cells, so an edit can change more than one rule."""
    signature = meant.signature
    if [c.name for c in meant.draft.inputs] != [c.name for c in read.draft.inputs]:
        return False
    if meant.domain != read.domain:
        return False
    if read.hit != meant.hit and read.conflicts(1):
        return False
    if read.unmatched != meant.unmatched and read.gap is not None:
        return False
    if read.programs == meant.programs:
        return True
    ours, theirs = functions_of(meant.programs), functions_of(read.programs)
    differs = any_of(ours[bit] ^ theirs[bit] for bit in ours)
    return engine_for(signature.bits).find(signature.valid, differs) is None


def _cell(cell: Leaf, at: Mapping[Part, Sequence[Edit]]) -> Test | None:
    assert cell.measure is not None
    type, test = cell.measure.type, test_of(cell, at)
    for edit in at.get(cell, ()):
        if edit.action == "drop":
            return None
        if edit.action == "negate":
            test = test.complement(type)
        else:
            new = only_test(edit.test, cell.measure)
            test = union([test, new]) if edit.action == "or" else new
    if test.negated and Test(test.spans, test.patterns).is_any(type):
        return Test()
    return None if test.is_any(type) else test
