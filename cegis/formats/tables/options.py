"""How a table is to be read."""

from collections.abc import Sequence
from typing import TypedDict

from attrs import field, frozen

from cegis.runtime.errors import InputError

Names = str | Sequence[str] | None
_CHOICES = {"table": ("rules", "data"), "hit": ("first", "unique"), "unmatched": ("null", "free")}


def _names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


class TableKeywords(TypedDict, total=False):
    """The options besides `target`, as keywords."""

    table: str | None
    order: str | None
    listed: str | None
    ignore: Names
    hit: str | None
    unmatched: str | None
    decision: str | None
    sheet: str | None
    majority: bool


@frozen(kw_only=True)
class TableOptions:
    """Each is a keyword of `read_spec` and a flag of the same name. See docs/tables.md."""

    table: str | None = None
    order: str | None = None
    listed: str | None = None
    target: tuple[str, ...] = field(default=(), converter=_names)
    ignore: tuple[str, ...] = field(default=(), converter=_names)
    hit: str | None = None
    unmatched: str | None = None
    decision: str | None = None
    sheet: str | None = None
    majority: bool = False

    def __attrs_post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise InputError(f"--{name} takes {' or '.join(choices)}, not {given!r}")
        if self.listed is not None and self.target:
            raise InputError("--listed is for a table with no column of outcomes, so no --target")

    @property
    def asks_for_rules(self) -> bool:
        """Whether some option has a meaning for rules alone."""
        return any((self.hit, self.unmatched, self.order, self.listed))

    def refuse(self, names: Sequence[str], reason: str, source: str) -> None:
        """An option that would have no effect is a mistake."""
        for name in names:
            if getattr(self, name):
                raise InputError(f"--{name} {reason}", source)
