"""Turn a command's sets of options into flags, and group them by purpose in its help."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args, is_typeddict

import typer
from typer.core import TyperCommand

from cegis.runtime.keywords import Option, described


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a set of options becomes flags, and gets those that are given."""
    signature = inspect.signature(command)
    sets = {
        p.name: p.annotation for p in signature.parameters.values() if is_typeddict(p.annotation)
    }
    parameters = [p for p in signature.parameters.values() if p.name not in sets]
    for options in sets.values():
        for name, (type, option) in described(options).items():
            if option.group is not None:
                parameters.append(_flag(name, type, option))

    @wraps(command)
    def gathered(**values: Any) -> None:
        for parameter, options in sets.items():
            flags = {name: values.pop(name, None) for name in described(options)}
            values[parameter] = {name: value for name, value in flags.items() if value is not None}
        command(**values)

    gathered.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {p.name: p.annotation for p in parameters}
    return gathered


def _flag(name: str, type: Any, option: Option) -> inspect.Parameter:
    """Its value is None unless it is given."""
    word = name.replace("_", "-")
    flags = option.flags or (f"--{word}/--no-{word}" if option.default is True else f"--{word}",)
    flag = typer.Option(
        *flags,
        metavar=option.metavar,
        min=option.least,
        help=f"{option.help} Repeatable." if option.repeats else option.help,
        rich_help_panel=option.group,
        show_default=False,
    )
    annotation = Annotated[_text_or_number(type, option) | None, flag]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _text_or_number(type: Any, option: Option) -> Any:
    if option.repeats:
        return list[str]
    kinds = [kind for kind in get_args(type) or [type] if kind is not None.__class__]
    return kinds[0] if kinds in ([bool], [int], [float]) else str


class GroupedHelp(TyperCommand):
    """Typer groups flags only in rich help, which loads slowly and takes `[…]` for markup."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            kind = f"{parameter.param_type_name.title()}s"
            heading = getattr(parameter, "rich_help_panel", None) or kind
            if record := parameter.get_help_record(ctx):
                groups.setdefault(heading, []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)
