"""Options that are described once, and serve as keywords, as flags and as documentation.

A set of options is a `TypedDict` whose entries are annotated with an `Option`.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, get_args

from cegis.runtime.errors import InputError, close_match

P = ParamSpec("P")
R = TypeVar("R")


class Option(NamedTuple):
    """What an option means, and how it is given on the command line."""

    group: str | None  # its heading in `--help`; None if it has no flag
    help: str
    metavar: str | None = None
    default: Any = None
    flags: tuple[str, ...] = ()  # if not its own name
    least: int | None = None  # for a number
    repeats: bool = False


@cache
def described(options: type) -> dict[str, tuple[Any, Option]]:
    """The type and the description of each option."""
    return {name: get_args(entry) for name, entry in options.__annotations__.items()}


def picked(options: type, given: Mapping[str, Any]) -> Any:
    """Those of the given keywords that are among these options."""
    return {name: value for name, value in given.items() if name in described(options)}


def with_defaults(options: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """A value for each option. None stands for the default."""
    values = {name: option.default for name, (_, option) in described(options).items()}
    return values | {name: value for name, value in given.items() if value is not None}


def takes(options: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """For a function with `**options`: check the keywords, and show them in its help."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
            for name, (_, option) in described(options).items()
        ]
        signature = signature.replace(parameters=[*own, *keywords])

        @wraps(function)
        def checked(*args: P.args, **given: P.kwargs) -> R:
            for name in given.keys() - signature.parameters.keys():
                raise InputError(
                    f"unknown option {name!r}{close_match(name, [*signature.parameters])}"
                )
            return function(*args, **given)

        entries = [f"{name}: {option.help}" for name, (_, option) in described(options).items()]
        checked.__doc__ = "\n    ".join([f"{inspect.getdoc(function)}\n\nOptions:", *entries])
        checked.__signature__ = signature  # type: ignore[attr-defined]
        return checked

    return decorate
