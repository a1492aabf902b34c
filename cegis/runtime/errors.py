"""The errors that cegis raises. The command line prints each as one message."""

from typing import Any


class CegisError(Exception):
    """Base of every error that is the user's or an oracle's to fix."""


class InputError(CegisError, ValueError):
    """A file, a piece of text or an argument is wrong. The place is given where there is one."""

    def __init__(
        self,
        cause: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(cause, file, line, column)
        self.cause, self.file, self.line, self.column = cause, file, line, column

    def __str__(self) -> str:
        place = ":".join(str(p) for p in (self.file, self.line, self.column) if p is not None)
        return f"{place}: {self.cause}" if place else self.cause


class OracleError(CegisError):
    """An outside oracle contradicted itself, hung, died or broke the protocol."""

    result: Any = None  # from `synthesize`: the Result so far


def close_match(word: str, choices: "list[str] | tuple[str, ...]") -> str:
    """A "did you mean" tail for a message, or nothing."""
    import difflib

    by_lower = {choice.lower(): choice for choice in choices[:2000]}
    matches = difflib.get_close_matches(word.lower()[:100], by_lower, n=1)
    return f" (did you mean {by_lower[matches[0]]!r}?)" if matches else ""


def check_name(kind: str, name: str, choices: tuple[str, ...], otherwise: str = "") -> None:
    """Refuse a name that is none of the choices. `otherwise` ends the message."""
    if name not in choices:
        hint, listed = close_match(name, choices), ", ".join(choices)
        raise InputError(f"unknown {kind} {name!r}{hint}; choose from {listed}{otherwise}")
