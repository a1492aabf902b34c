"""Decide what each column is, by its header and its cells together."""

from attrs import evolve, frozen

from cegis.formats.tables.columns import Column, find_column
from cegis.formats.tables.grid import Grid
from cegis.formats.tables.options import TableOptions
from cegis.formats.tables.roles import annotations, bands, outcomes
from cegis.formats.tables.roles.order import order_of
from cegis.formats.tables.roles.rows import holds_rules
from cegis.runtime.errors import InputError


@frozen(kw_only=True)
class Layout:
    """The columns of a table by role. Ignored ones are annotations."""

    inputs: list[Column]
    outputs: list[Column]
    values: list[str | None]  # for each output, what `--target COLUMN=VALUE` asks for
    annotations: list[Column]  # the column that orders the rules is among them
    passed_over: list[str]  # the annotations that hold outcomes, but that `--target` does not name
    order: list[int] | None = None  # in which the rows are tried, if not as written
    holds_rules: bool
    is_guessed: bool  # nothing but its place made the last column the outcome
    grid: Grid


def layout_of(grid: Grid, options: TableOptions, *, as_rules: bool = False) -> Layout:
    """With `as_rules`, there is no doubt whether the rows are rules, though they may not be."""
    names = [column.name for column in grid.columns]
    ignored = {find_column(name, names, grid.source) for name in options.ignore}
    ordering = options.order and find_column(options.order.removeprefix("-"), names, grid.source)
    targets = outcomes.targets(options, names, ignored, grid.source)
    columns, passed_over = [], []
    for column in grid.columns:
        if column.name in ignored:
            column = evolve(column, role="annotation")
        elif column.name == ordering:
            column = evolve(column, role="order")
        elif column.name in dict(targets):
            column = evolve(column, role="outcome")
        elif targets and column.role == "outcome":
            column = evolve(column, role="annotation")
            passed_over.append(column.name)
        columns.append(column)
    columns = annotations.with_comments(columns)
    undecided = {column.name for column in columns if column.role is None}
    columns, is_guessed = outcomes.with_outcomes(columns, grid, options)
    passed_over += [c.name for c in columns if c.role == "annotation" and c.name in undecided]
    are_rules = holds_rules(columns, grid, options, as_rules=as_rules)
    columns = annotations.with_identifiers(columns, are_rules)
    if are_rules:
        columns = bands.with_joined_bands(annotations.without_headings(columns))
        columns, order = order_of(columns, options)
    else:
        options.refuse(["order"], "goes with rules, not with observations", grid.source)
        order = None
    if not (options.target or options.listed or grid.gaps):
        columns = outcomes.with_last_columns_settled(columns, are_rules, is_guessed)
    inputs = [column for column in columns if column.role in (None, "input")]
    if not inputs:
        raise InputError("a table needs a column besides its label", grid.source)
    annotations.refuse_unsure_inputs(columns, are_rules)
    by_name = {column.name: column for column in columns}
    targets = targets or [(column.name, None) for column in columns if column.role == "outcome"]
    return Layout(
        inputs=inputs,
        outputs=[by_name[name] for name, _ in targets],
        values=[value for _, value in targets],
        annotations=[column for column in columns if column.role in ("annotation", "order")],
        passed_over=passed_over,
        order=order,
        holds_rules=are_rules,
        is_guessed=is_guessed,
        grid=grid,
    )
