"""Read a table as a spec, whether its rows are rules or observations."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from attrs import evolve

from cegis.formats.tables.columns import matching
from cegis.formats.tables.grid import read_grid
from cegis.formats.tables.grid.markdown import count_tables
from cegis.formats.tables.observations import observations_of
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.roles import Layout, layout_of
from cegis.formats.tables.rule_table import Draft
from cegis.formats.tables.rules import draft_of, rule_table
from cegis.formats.text import decode
from cegis.logic.spec import Spec

if TYPE_CHECKING:
    from cegis.formats.dmn.selection import Selection

Content = str | bytes


def parse_table(content: Content, format: str, source: str, options: TableOptions) -> Spec:
    """The spec that a table of either kind states."""
    if format == "dmn":
        from cegis.formats.dmn.comparison import spec_of

        return spec_of(_selection(content, source, options))
    layout = parse_layout(content, format, source, options)
    if layout.holds_rules:
        return rule_table(draft_of(layout, options)).spec()
    options.refuse(["hit", "unmatched", "listed"], "goes with rules, not --table data", source)
    return observations_of(layout, options).spec()


def parse_layout(
    content: Content, format: str, source: str, options: TableOptions, *, as_rules: bool = False
) -> Layout:
    """The cells as text, and the role of each column."""
    options.refuse(["decision"], "goes with a DMN file", source)
    return layout_of(read_grid(content, format, source, options), options, as_rules=as_rules)


def parse_draft(content: Content, format: str, source: str, options: TableOptions) -> Draft:
    """The rows as rules, whatever they look like."""
    if format == "dmn":
        return _selection(content, source, options).table_draft()
    return draft_of(parse_layout(content, format, source, options, as_rules=True), options)


def _selection(content: Content, source: str, options: TableOptions) -> "Selection":
    from cegis.formats.dmn.selection import Selection

    return Selection.read(content, source, options)


def _shared_sheet(content: Content, format: str, source: str, sheet: str | None) -> str | None:
    """Where two files are compared, `--sheet` holds for each in which there is one to choose."""
    if sheet is not None and format == "markdown":
        return sheet if count_tables(decode(content, source)) > 1 else None
    return sheet if format == "workbook" else None


def column_names(content: Content, format: str, source: str, sheet: str | None) -> list[str]:
    """Of a table in any format but DMN."""
    options = TableOptions(sheet=_shared_sheet(content, format, source, sheet))
    return [column.name for column in read_grid(content, format, source, options).columns]


def candidate_draft(
    content: Content, format: str, source: str, shared: Mapping[str, Any], *, as_rules: bool
) -> Draft | None:
    """None for observations, unless `as_rules`. Options that suit only the spec are left out."""
    given = TableOptions(**shared)
    options = TableOptions(hit=given.hit, unmatched=given.unmatched)
    if format == "dmn":
        return _selection(content, source, evolve(options, decision=given.decision)).draft
    options = evolve(options, sheet=_shared_sheet(content, format, source, given.sheet))
    grid = read_grid(content, format, source, options)
    names = [column.name for column in grid.columns]

    def has(name: str) -> bool:
        return matching(name, names) is not None

    options = evolve(
        options,
        table="rules" if given.table == "rules" else None,
        target=[name for name in given.target if has(name) or has(name.partition("=")[0])],
        ignore=list(filter(has, given.ignore)),
        order=given.order if given.order and has(given.order.removeprefix("-")) else None,
        listed=None if has("outcome") else given.listed,
    )
    layout = layout_of(grid, options, as_rules=as_rules)
    is_rules = as_rules or layout.holds_rules or options.target or options.ignore
    return draft_of(layout, options) if is_rules else None
