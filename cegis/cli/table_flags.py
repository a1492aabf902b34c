"""The flags that say how a table is read, for every command that reads one."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

TableFlags = dict[str, Any]  # keywords for `read_spec`


def _flag(kind: Any, name: str, metavar: str | None, help: str) -> inspect.Parameter:
    option = Option(f"--{name}", metavar=metavar, help=help, rich_help_panel="Tables")
    default = False if kind is bool else None
    only = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, only, default=default, annotation=Annotated[kind, option])


_TEXT, _TEXTS = str | None, list[str] | None
_FLAGS = [
    _flag(_TEXT, "table", "rules|data", "Whether rows are rules or observations."),
    _flag(_TEXTS, "target", "COLUMN[=VALUE]", "An outcome column. Repeatable."),
    _flag(_TEXT, "listed", "OUTCOME", "There is no outcome column: listed inputs have this one."),
    _flag(_TEXT, "order", "[-]COLUMN", "Rules take effect by it, lowest or (-) highest first."),
    _flag(_TEXTS, "ignore", "COLUMN", "Leave a column out. Repeatable."),
    _flag(_TEXT, "hit", "first|unique", "The first rule decides, or overlapping ones must agree."),
    _flag(_TEXT, "unmatched", "null|free", "The outcome where no rule matches."),
    _flag(bool, "majority", None, "Where observations contradict, take the commoner label."),
    _flag(_TEXT, "sheet", "NAME", "The sheet of a workbook. Default: the first visible."),
    _flag(_TEXT, "decision", "NAME", "The table of a DMN file."),
]


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Put the flags in place of the command's keyword `table`, which gets those that are given."""

    @wraps(command)
    def with_flags(**given: Any) -> None:
        flags = {flag.name: given.pop(flag.name) for flag in _FLAGS}
        command(**given, table={name: value for name, value in flags.items() if value})

    own = inspect.signature(command)
    parameters = [*(p for p in own.parameters.values() if p.name != "table"), *_FLAGS]
    with_flags.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_flags
