"""A table of observations: the listed rows must get their labels, and all other inputs are free."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress

from attrs import evolve, frozen

from cegis.formats.limits import MAX_TABLE_BITS, check_limit, check_signals
from cegis.formats.tables.cells import DASHES
from cegis.formats.tables.columns import Column, among
from cegis.formats.tables.measurements import MISSING, NO_VALUE, Measured, fields_of
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.outcomes import Codes, typed_outcomes
from cegis.formats.tables.reading import listed, reading_notes, reading_of
from cegis.formats.tables.roles import Layout
from cegis.formats.tables.vocabularies.bits import bits_of
from cegis.formats.tables.vocabularies.numerals import number_of
from cegis.formats.text import shown
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula, all_of, call, cover, iff, variables
from cegis.logic.points import Cube
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL
from cegis.runtime.errors import InputError, close_match


@frozen(eq=False, kw_only=True)
class Observations:
    """The rows that have a label."""

    layout: Layout
    inputs: Sequence[Measured]
    labels: Mapping[Field, Codes]
    notes: Sequence[str] = ()
    unlabelled: int = 0  # rows that were left out

    @property
    def source(self) -> str:
        return self.layout.grid.source

    @property
    def lines(self) -> Sequence[int]:
        return self.layout.inputs[0].lines

    @property
    def signature(self) -> Signature:
        return Signature(tuple(field for field, _ in self.inputs))

    def points(self) -> list[int]:
        """Of each row."""
        points = [0] * len(self.lines)
        for field, codes in self.inputs:
            width = field.type.width
            points = [point << width | code for point, code in zip(points, codes, strict=True)]
        return points

    def rows_at(self, points: Collection[int]) -> list[int]:
        """The indices of the rows that these points stand for."""
        return [row for row, point in enumerate(self.points()) if point in points]

    def spec(self) -> Spec:
        """Over bits if the table has nothing else, and otherwise over its fields."""
        signature, layout = self.signature, self.layout
        check_signals(len(signature.bits), len(self.labels), self.source)
        cells = len(signature.bits) * len(self.lines)
        check_limit(cells, MAX_TABLE_BITS, "rows times bits", self.source)
        args = variables(signature.bits)
        cubes = [Cube.of_point(point, len(args)) for point in self.points()]

        def where(chosen: Iterable[object]) -> Formula:
            return cover(args, dict.fromkeys(compress(cubes, chosen)))

        required = []
        for field, codes in self.labels.items():
            for place, bit in zip(reversed(range(field.type.width)), field.bits, strict=True):
                same = iff(call(bit, args), where(code and code >> place & 1 for code in codes))
                if None in codes:
                    same = ~where(code is not None for code in codes) | same
                required.append(same)
        typed = {field: codes for field, codes in self.labels.items() if field.type != BOOL}
        columns = sorted(
            [*layout.inputs, *layout.outputs, *layout.annotations], key=lambda c: c.position or 0
        )
        reading = reading_of("observations", signature, self.labels, columns)
        shape = f"{len(self.lines):,} observations, {layout.grid.origin}"
        return Spec(
            signature.bits,
            tuple(field.name for field in self.labels),
            all_of(required),
            assume=cover(args, dict.fromkeys(cubes)),
            signature=signature.for_outputs(field.type for field in typed),
            types={field.name: field.type for field in typed},
            outcomes={field.name: _used(codes) for field, codes in typed.items()},
            source=self.source,
            notes=(
                f"{shape}; inputs that are not listed are don't-cares",
                *reading_notes(reading),
                *self.notes,
            ),
            reading=reading,
            table=self,
        )


def _used(codes: Codes) -> tuple[int, ...]:
    return tuple(sorted({code for code in codes if code is not None}))


def observations_of(layout: Layout, options: TableOptions, *, noisy: bool = False) -> Observations:
    """Rows that differ only in a label are an error, unless the table is `noisy`."""
    notes = list(layout.grid.notes)
    labels: dict[Field, Codes] = {}
    columns: dict[Field, Column] = {}  # `y=1` and `y=yes` are one output
    for column, value in zip(layout.outputs, layout.values, strict=True):
        field, codes = _labels(column, value)
        labels[field], columns[field] = codes, column
    kept = [any(code is not None for code in row) for row in zip(*labels.values(), strict=True)]
    if not all(kept):
        line = layout.inputs[0].lines[kept.index(False)]
        notes.append(
            f"rows with no label are skipped: {kept.count(False)}, the first on line {line}"
        )
        labels = {field: list(compress(codes, kept)) for field, codes in labels.items()}
    outputs = [evolve(column.rows(kept), name=field.name) for field, column in columns.items()]
    layout = evolve(
        layout,
        inputs=[column.rows(kept) for column in layout.inputs],
        outputs=outputs,
        annotations=[column.rows(kept) for column in layout.annotations],
    )
    inputs = [measured for column in layout.inputs for measured in fields_of(column)]
    if len(inputs) > len(layout.inputs):
        notes.append("a missing number counts as above all others")
    table = Observations(layout=layout, inputs=inputs, labels=labels, unlabelled=kept.count(False))
    points = table.points()
    for field, codes in labels.items():
        clashes = _conflicts(points, codes, table.lines)
        if clashes and options.majority:
            notes.append(_take_majority(points, codes, field.name))
        elif clashes and not noisy:
            raise _refusal(clashes, field.name, layout)
    return evolve(table, notes=notes)


def _labels(column: Column, value: str | None) -> tuple[Field, Codes]:
    """With a `value`, the output is 1 on the rows that hold it."""
    if value in MISSING:
        return _one_value(column, "?", dict.fromkeys(MISSING, 1), others=0)
    values = [cell for cell in column.distinct if cell.lower() not in NO_VALUE]
    is_measured = bits_of(values) or all(number_of(cell) is not None for cell in values)
    missing = NO_VALUE if is_measured and column.kind is None else MISSING | DASHES
    if "+" in column.distinct:
        missing -= {"-"}
    cells = [cell for cell in column.distinct if cell.lower() not in missing]
    if not cells:
        raise InputError(f"the label column {shown(column.name)} is empty", column.source)
    type, codes = typed_outcomes(column, cells)
    if value is None:
        return Field(column.name, type), [codes.get(cell) for cell in column.cells]
    spelled = next((cell for cell in codes if _is_same(cell, value, type == BOOL)), None)
    if spelled is None:
        hint = close_match(value, cells) or among(cells)
        raise InputError(
            f"column {shown(column.name)} never holds {shown(value)}{hint}", column.source
        )
    return _one_value(
        column, spelled, {c: int(code == codes[spelled]) for c, code in codes.items()}
    )


def _one_value(
    column: Column, value: str, codes: Mapping[str, int], others: int | None = None
) -> tuple[Field, Codes]:
    return Field(f"{column.name}={value}"), [codes.get(cell, others) for cell in column.cells]


def _is_same(cell: str, value: str, are_bits: bool) -> bool:
    if are_bits:
        bits = bits_of([cell, value])
        return bits is not None and bits[cell] == bits[value]
    is_number = number_of(value) is not None and not cell.startswith("0")
    return cell.casefold() == value.casefold() or (
        is_number and number_of(cell) == number_of(value)
    )


def _conflicts(points: Sequence[int], codes: Codes, lines: Sequence[int]) -> list[tuple[int, int]]:
    first: dict[int, int] = {}
    return [
        (lines[first[point]], lines[row])
        for row, point in enumerate(points)
        if codes[row] is not None and codes[first.setdefault(point, row)] != codes[row]
    ]


def _refusal(clashes: list[tuple[int, int]], name: str, layout: Layout) -> InputError:
    pairs = listed([f"lines {one} and {other}" for one, other in clashes])
    cause = f"rows conflict, being alike but for their label {shown(name)}: {pairs}"
    cause += "; --majority takes the commoner label"
    if layout.is_guessed:
        cause += "; the label is the last column unless --target names another"
    for column in layout.annotations[:1]:
        cause += f"; if {shown(column.name)} is an input, call it {shown(column.name + ' (in)')}"
    return InputError(cause, layout.grid.source, clashes[0][1])


def _take_majority(points: Sequence[int], codes: Codes, name: str) -> str:
    """Rows that are alike get their commonest label, or none if there is a tie."""
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for point, code in zip(points, codes, strict=True):
        if code is not None:
            votes[point][code] += 1
    outvoted = tied = 0
    for row, point in enumerate(points):
        if codes[row] is None or len(votes[point]) == 1:
            continue
        (winner, most), (_, second) = votes[point].most_common(2)
        if most == second:
            tied += 1
            codes[row] = None
        elif codes[row] != winner:
            outvoted += 1
            codes[row] = winner
    return f"in column {shown(name)}, rows outvoted: {outvoted}; left free by a tie: {tied}"
