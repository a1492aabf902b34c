"""A rule table as parts. Only the cells that are edited are written anew."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from io import StringIO

from attrs import evolve

from cegis.formats.tables.columns import Column, matching
from cegis.formats.tables.rule_table import Row, RuleTable
from cegis.formats.writers.cells import cell_text, value_text
from cegis.logic.boxes import Test, box_formula
from cegis.logic.fields import Field
from cegis.logic.formula import FALSE, TRUE, Formula, any_of, const
from cegis.logic.rule_lists import RuleList
from cegis.runtime.errors import InputError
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


class TableOriginal(Original):
    """`table` has the spec's fields, and its outputs their names and types."""

    def __init__(
        self, text: str, table: RuleTable, holes: set[tuple[int, int]], is_markdown: bool
    ) -> None:
        self.text, self.signature, self._table = text, table.signature, table
        self._separator = table.draft.separator
        self._is_markdown = is_markdown
        self.outputs = {output.name: output for output in table.outputs}
        names, draft = table.signature.names, table.draft
        self._columns = {names.index(matching(c.name, names) or c.name): c for c in draft.inputs}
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
        if table.default is None and table.unmatched == "null" and not has_null:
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

    def _changes(
        self, edits: Sequence[Edit]
    ) -> Iterator[tuple[Row | None, Row | None, Row | None]]:
        """Each old row or None, the new one or None, and the old row that it stands before."""
        at, fields = by_part(edits), self._table.outputs
        for index, (row, rule) in enumerate(zip(self._rows, self._rules, strict=True)):
            for edit in (edit for edit in at.get(rule, ()) if edit.action == "insert"):
                new_tests = {m.field: test for m, test in edit.test.tests.items()}
                box = tuple(map(new_tests.get, self.signature))
                yield None, Row(0, 0, box, tuple(edit.codes[f] for f in fields), ()), row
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
            yield row, None if is_dropped or Test() in box else new, row

    def _after(self, edits: Sequence[Edit]) -> RuleTable:
        rows = [new for _, new, _ in self._changes(edits) if new is not None]
        default = rows.pop() if self._table.default else None
        return evolve(self._table, rows=tuple(rows), default=default)

    def program(self, output: str, edits: Sequence[Edit]) -> RuleList:
        return self._after(edits).programs[output]

    def conflicts(self, edits: Sequence[Edit]) -> Iterator[int]:
        return (point for _, _, point in self._after(edits).conflicts())

    def edited(self, edits: Sequence[Edit]) -> str:
        lines = self.text.split("\n")
        written = [[line] for line in lines]
        last = max(row.line for row in self._rows if row)
        for old, new, before in self._changes(edits):
            if new is old and not any(line == old.line for line, _ in self._holes if old):
                continue
            number = (before.line if before else last) - 1
            edge = re.match(r"\s*\|" if self._is_markdown else "", lines[number])
            start = edge[0] if edge else ""
            cells = self._split(lines[number][len(start) :], number + 1)
            text = (
                [] if new is None else [start + self._separator.join(self._filled(cells, old, new))]
            )
            if old is not None:
                written[number][-1:] = text
            else:
                place = len(written[number]) - (before is not None)
                written[number][place:place] = text
        return "\n".join(line for group in written for line in group)

    def _split(self, line: str, number: int) -> list[str]:
        """The cells, each with its quotes and blanks."""
        if self._is_markdown:
            return re.split(r"(?<!\\)\|", line)
        padding = "" if self._separator == " " else " *"
        cell = rf' *"(?:[^"]|"")*"{padding}| *[^{self._separator}]*'
        cells = [
            x[1:] for x in re.findall(f"[{self._separator}](?:{cell})", self._separator + line)
        ]
        if any(cell.lstrip().startswith('"') and cell.count('"') % 2 for cell in cells):
            cause = "cannot rewrite a rule that takes several lines; remove the line break"
            raise InputError(cause, self._table.source, number)
        return cells

    def _filled(self, cells: list[str], old: Row | None, new: Row) -> list[str]:
        """A new row takes the blanks of its neighbour, and nothing else."""
        texts = dict.fromkeys(range(1, len(cells) + 1), "") if old is None else {}
        for place, column in self._columns.items():
            type, test = self.signature.fields[place].type, new.box[place]
            if old is None or old.box[place] != test or self._is_hole(old, column):
                alike = (cell for row, cell in self._written(column) if row.box[place] == test)
                usual = cell_text(type, test) if test else self._wildcard()
                texts[column.position or 0] = next(alike, usual)
        for place, column in enumerate(self._table.draft.outputs):
            type, code = self._table.outputs[place].type, new.outcomes[place]
            is_new = old is None or old.outcomes[place] != code or self._is_hole(old, column)
            if is_new and code is not None:
                alike = (cell for row, cell in self._written(column) if row.outcomes[place] == code)
                texts[column.position or 0] = next(alike, value_text(type, code))
        return [
            self._padded(texts[place], cell) if place in texts else cell
            for place, cell in enumerate(cells, 1)
        ]

    def _written(self, column: Column) -> Iterator[tuple[Row, str]]:
        """The rows with their cells in this column, holes aside."""
        pairs = zip(self._rows, column.cells, strict=False)
        return ((row, cell) for row, cell in pairs if row and not self._is_hole(row, column))

    def _is_hole(self, row: Row, column: Column) -> bool:
        return (row.line, column.position) in self._holes

    def _wildcard(self) -> str:
        cells = (c.lower() for column in self._columns.values() for c in column.cells)
        return next((cell for cell in cells if cell in ("-", "*", "any")), "any")

    def _padded(self, text: str, like: str) -> str:
        if self._is_markdown:
            text = text.replace("|", "\\|")
        elif text:
            quoted = StringIO()
            csv.writer(quoted, delimiter=self._separator, lineterminator="").writerow([text])
            text = quoted.getvalue()
        if not like.endswith(" "):
            return " " * (len(like) - len(like.lstrip(" "))) + text
        return (" " * min(len(like) - len(like.lstrip(" ")), len(like) // 2) + text + " ").ljust(
            len(like)
        )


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
