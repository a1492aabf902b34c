"""Labelled rows that may repeat and may contradict each other."""

from collections.abc import Sequence

from attrs import field, frozen

from cegis.formats.bits import observations_in_bits
from cegis.formats.tables.observations import observations_of
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.reader import parse_layout
from cegis.formats.text import read_bytes
from cegis.logic.points import PointLike, to_point
from cegis.runtime.errors import InputError
from cegis.runtime.files import StrPath

_THRESHOLDS = 100  # of a column, evenly spread: the fit is approximate in any case


@frozen
class Examples:
    """Labelled points, which may repeat and may contradict each other."""

    inputs: tuple[str, ...]
    rows: tuple[tuple[int, bool], ...]  # (point, label)
    output: str = field(default="y0", kw_only=True)
    warnings: tuple[str, ...] = field(default=(), kw_only=True)  # on how a table was read

    @classmethod
    def of(cls, inputs: Sequence[str], rows: Sequence[tuple[PointLike, bool | int]]) -> "Examples":
        return cls(tuple(inputs), tuple((to_point(p, inputs), bool(label)) for p, label in rows))


def read_examples(path: StrPath, *, target: str | None = None) -> Examples:
    """Read a CSV or TSV table as `read_spec` does, but keep every row, conflicts included."""
    data, source = read_bytes(path)
    options = TableOptions(table="data", target=target)
    format = "tsv" if source.lower().endswith(".tsv") else "csv"
    table = observations_of(parse_layout(data, format, source, options), options, noisy=True)
    notes = tuple(table.notes)
    names = [field.name for field in table.labels]
    table = observations_in_bits(table, names[:1], _THRESHOLDS)
    (output, labels), *others = table.labels.items()
    if others:
        cause = f"the label has {len(table.labels)} values; pick one, as in --target {output.name}"
        raise InputError(cause, source)
    pairs = zip(table.points(), labels, strict=True)
    rows = tuple((point, bool(label)) for point, label in pairs if label is not None)
    return Examples(table.signature.bits, rows, output=output.name, warnings=notes)
