"""A rule table with its types settled, and the spec that it states."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from attrs import evolve, frozen

from cegis.formats.feel.terms import NULL
from cegis.formats.tables.columns import Column
from cegis.formats.tables.conflicts import Outcomes, disagreeing, overlapping
from cegis.formats.tables.feel import FeelInput
from cegis.formats.tables.outcomes import widened
from cegis.formats.tables.reading import Reading, listed, reading_notes, reading_of
from cegis.formats.text import shown
from cegis.logic.boxes import Box, box_formula, box_holds
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import TRUE, all_of, call, iff, variables
from cegis.logic.nulls import not_null
from cegis.logic.rule_lists import RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Enum, Value, null_code, without_null
from cegis.runtime.errors import InputError
from cegis.solvers.diagram import Space
from cegis.solvers.sat_space import on_some_space


@frozen(kw_only=True)
class Draft:
    """A rule table as text, from a grid or from DMN."""

    inputs: Sequence[Column]
    outputs: Sequence[Column]
    annotations: Sequence[Column] = ()
    lines: Sequence[int]  # of each rule
    source: str
    hit: str | None = None  # None leaves it to the types, as for `unmatched`
    unmatched: str | None = None
    order: Sequence[int] | None = None  # in which the rules are tried, if not as written
    has_default: bool = True  # whether a last rule that matches anything is the default
    name: str | None = None  # of a DMN decision
    policy: str | None = None  # DMN's name for `hit`
    is_function: bool = False  # a business knowledge model, which other files may call
    doubt: str | None = None  # why some values of the inputs may not occur together
    dmn: Any = None  # the `Selection` of the model that it is from
    origin: str = ""
    notes: Sequence[str] = ()

    @property
    def columns(self) -> list[Column]:
        """As the file has them, where it has them side by side."""
        columns = [*self.inputs, *self.outputs, *self.annotations]
        if any(column.position is None for column in columns):
            return [*self.annotations, *self.inputs, *self.outputs]
        return sorted(columns, key=lambda column: column.position or 0)

    @property
    def separator(self) -> str:
        return self.inputs[0].separator or ","


@frozen
class Row:
    """One rule."""

    number: int  # among the file's rules, from 1
    line: int
    box: Box
    outcomes: Outcomes
    cells: tuple[str, ...]  # as written: the inputs, then the outputs


class _Gaps(NamedTuple):
    """The smallest input that no row matches, if there is one."""

    first: int | None = None
    spoken: int | None = None  # the same, in the domain that is `spoken` of


@frozen(eq=False, kw_only=True)
class RuleTable:
    """Rules as boxes over fields, with the draft that says how each was written."""

    signature: Signature
    outputs: tuple[Field, ...]
    rows: tuple[Row, ...]  # in the order in which they are tried, without the default
    default: Row | None  # the last row, if it matches anything; in DMN, the default outputs
    hit: str  # "first"; "unique": rows that overlap must agree; or "all", which states no spec
    unmatched: str  # "null" or "free": the outcome where no row matches
    domain: Box  # the inputs that can occur, where the file declares them
    draft: Draft

    @property
    def source(self) -> str:
        return self.draft.source

    @property
    def all_rows(self) -> list[Row]:
        return [*self.rows, *filter(None, [self.default])]

    @property
    def is_exclusive(self) -> bool:
        """Whether rows may not overlap even where they agree."""
        return self.hit == "unique" and self.draft.policy == "UNIQUE"

    @property
    def collects(self) -> bool:
        """Whether its policy gathers the hits, so that it is no fault if there are none."""
        return self.hit == "all" or (self.draft.policy or "").startswith("COLLECT")

    @cached_property
    def reading(self) -> Reading:
        columns = [
            evolve(column, role="outcome")
            if any(column is c for c in self.draft.outputs)
            else column
            for column in self.draft.columns
        ]
        inputs = [Field(field.name, without_null(field.type)) for field in self.signature]
        return reading_of("rules", inputs, self.outputs, columns) | {"hit": self.hit}

    @property
    def notes(self) -> tuple[str, ...]:
        """How it was read."""
        draft = self.draft
        policy = "the first that matches decides"
        if self.hit == "all":
            policy = "all that match count"
        elif self.is_exclusive:
            policy = "they may not overlap"
        elif self.hit == "unique":
            policy = "those that overlap must agree"
        elif draft.order is not None:
            policy += ", in another order than they are written"
        shape = f"{len(draft.lines):,} rules, {draft.origin}; {policy}"
        names = [shown(f.name) for f in self.signature if null_code(f.type) is not None]
        nulls = [f"null is a value of {listed(names)}"] if names else []
        return (shape, *reading_notes(self.reading), *nulls, *draft.notes)

    def annotations(self, row: Row) -> dict[str, str]:
        """What the file says about the rule, by column."""
        cells = ((column.name, column.cells[row.number - 1]) for column in self.draft.annotations)
        return {name: cell for name, cell in cells if cell}

    def remarks(self, row: Row) -> list[str]:
        """Its annotations for a message, but for a number that only repeats the rule's."""
        return [
            f"{name} {cell if cell.isalnum() else shown(cell)}"
            for name, cell in self.annotations(row).items()
            if cell != str(row.number)
        ]

    def with_values(self, more: Sequence[Iterable[Value]]) -> "RuleTable":
        """The same table, with room for more values of each output."""
        rows = self.all_rows
        outputs = []
        for index, (field, values) in enumerate(zip(self.outputs, more, strict=True)):
            used = (code for row in rows if (code := row.outcomes[index]) is not None)
            outputs.append(Field(field.name, widened(field.type, used, values)))
        if tuple(outputs) == self.outputs:
            return self

        def recoded(row: Row) -> Row:
            triples = zip(self.outputs, outputs, row.outcomes, strict=True)
            codes = (
                c if c is None else new.type.code(old.type.value(c)) for old, new, c in triples
            )
            return evolve(row, outcomes=tuple(codes))

        table = evolve(
            self,
            outputs=tuple(outputs),
            rows=tuple(map(recoded, self.rows)),
            default=self.default and recoded(self.default),
        )
        object.__setattr__(table, "_gaps", self._gaps)  # they are dear to find, and stay the same
        return table

    def deciding(self, point: int) -> Row | None:
        codes = self.signature.codes(point)
        return next((row for row in self.rows if box_holds(row.box, codes)), self.default)

    @property
    def gap(self) -> int | None:
        """The smallest input that no row matches."""
        return self._gaps.first

    def spoken(self, domain: Box) -> Box:
        """The domain without null, for each DMN input whose column does not name it."""
        tests = list(domain)
        for column in self.draft.inputs:
            is_silent = isinstance(column, FeelInput) and NULL not in column.constants
            if is_silent and column.name in self.signature.names:
                index = self.signature.index(column.name)
                values, test = not_null(self.signature.fields[index].type), tests[index]
                tests[index] = test.meet(values) if test and values else test or values
        return tuple(tests)

    @cached_property
    def _gaps(self) -> _Gaps:
        if self.default is not None:
            return _Gaps()
        signature, spoken = self.signature, self.spoken(self.domain)

        def find(space: Space) -> _Gaps:
            left = space.bits(signature.valid, box_formula(signature, self.domain))
            for row in self.rows:
                left ^= left & space.bits(box_formula(signature, row.box))
            first = space.lowest(left)
            if first is None or spoken == self.domain:
                return _Gaps(first, first)
            return _Gaps(first, space.lowest(left & space.bits(box_formula(signature, spoken))))

        return on_some_space(signature.bits, find, boxes=len(self.rows))

    def conflicts(self, most: int | None = None) -> list[tuple[Row, Row, int]]:
        """Rows that must agree and do not, each pair with the smallest input that both match."""
        if self.hit != "unique":
            return []
        signature, rows = self.signature, self.rows

        def find(space: Space) -> list[tuple[Row, Row, int]]:
            possible = space.bits(signature.valid, box_formula(signature, self.domain))
            sets = [possible & space.bits(box_formula(signature, row.box)) for row in rows]
            if self.is_exclusive:
                pairs = overlapping(sets, space)
            else:
                pairs = disagreeing(sets, [row.outcomes for row in rows], space)
            return [(rows[one], rows[other], point) for one, other, point in islice(pairs, most)]

        return on_some_space(signature.bits, find, boxes=len(rows))

    def _fallback(self, index: int) -> int | None:
        if self.default is not None:
            return self.default.outcomes[index]
        type = self.outputs[index].type
        has_null = self.unmatched == "null" and isinstance(type, Enum) and None in type.values
        return type.code(None) if has_null else None

    @cached_property
    def programs(self) -> dict[str, RuleList]:
        """A list for each output, without the rows that leave it free."""
        programs = {}
        for index, output in enumerate(self.outputs):
            codes = ((row.box, row.outcomes[index]) for row in self.rows)
            rules = tuple((box, code) for box, code in codes if code is not None)
            default = self._fallback(index) or 0
            programs[output.name] = RuleList(self.signature, rules, default, output.type)
        return programs

    def care(self, index: int) -> RuleList:
        """Where the table gives an output a value."""
        rules = [(row.box, int(row.outcomes[index] is not None)) for row in self.rows]
        if self.hit == "unique":
            rules.sort(key=lambda rule: -rule[1])
        default = int(
            self._fallback(index) is not None or not (self.default or self.gap is not None)
        )
        while rules and rules[-1][1] == default:
            rules.pop()
        return RuleList(self.signature, tuple(rules), default)

    def check(self) -> None:
        if self.hit == "all":
            cause = f"this needs a table in which one rule decides, not {self.draft.policy}"
            raise InputError(cause, self.source)
        for one, other, point in self.conflicts(1):
            cause = (
                f"rules {one.number} and {other.number} conflict at {self.signature.text(point)} "
                f"(lines {one.line} and {other.line}); "
            )
            if self.draft.policy == "PRIORITY":
                cause += "the hit policy PRIORITY needs a list of output values, or "
            elif one.outcomes == other.outcomes:
                cause += "UNIQUE forbids that even where they agree, and ANY allows it; "
            cause += "with --hit first, the earlier one decides"
            raise InputError(cause, self.source, other.line)

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._about_gap(
            "null", "their outcome is null, or with --unmatched free, a don't-care"
        )

    def _about_gap(self, unmatched: str, consequence: str) -> tuple[str, ...]:
        gap = self._gaps.spoken
        if gap is None or self.unmatched != unmatched or self.collects:
            return ()
        return (f"no rule matches some inputs, such as {self.signature.text(gap)}; {consequence}",)

    def own_default(self, output: str) -> int | None:
        """The outcome that the table gives to whatever no rule names, if it has one."""
        index = [field.name for field in self.outputs].index(output)
        for row in self.rows:
            if self.hit == "first" and not any(row.box):
                return row.outcomes[index]
        return None if self.default is None and self.gap is None else self._fallback(index)

    def spec(self) -> Spec:
        self.check()
        signature, programs = self.signature, self.programs
        cares = [self.care(index) for index in range(len(self.outputs))]
        assume = box_formula(signature, self.domain)
        is_shared = len(set(cares)) == 1
        spec = Spec.of_programs(
            signature,
            programs,
            assume=assume & (cares[0].formula if is_shared else TRUE),
            outcomes={
                name: tuple(sorted({p.default, *(code for _, code in p.rules)}))
                for name, p in programs.items()
                if p.type != BOOL
            },
            source=self.source,
            notes=(*self.notes, *self._about_gap("free", "they are don't-cares")),
            warnings=self.warnings,
            reading=self.reading,
            table=self,
        )
        if is_shared:
            return spec
        args = variables(signature.bits)
        required = (
            ~care.formula | iff(call(bit, args), formula)
            for (name, program), care in zip(programs.items(), cares, strict=True)
            for bit, formula in program.functions(name).items()
        )
        return evolve(spec, constraint=all_of(required), is_stated=False)
