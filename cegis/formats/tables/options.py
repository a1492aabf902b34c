"""How a table is to be read."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, TypedDict

from attrs import field, frozen

from cegis.runtime.errors import InputError
from cegis.runtime.keywords import Option

Names = str | Sequence[str] | None
_option = partial(Option, "Tables")
_CHOICES = {"table": ("rules", "data"), "hit": ("first", "unique"), "unmatched": ("null", "free")}


def _names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


class TableKeywords(TypedDict, total=False):
    """The keywords of `read_spec`, and the flags of every command that reads a table."""

    table: Annotated[str | None, _option("Whether rows are rules or observations.", "rules|data")]
    target: Annotated[Names, _option("An outcome column.", "COLUMN[=VALUE]", repeats=True)]
    listed: Annotated[
        str | None, _option("There is no outcome column: listed inputs have this one.", "OUTCOME")
    ]
    order: Annotated[
        str | None, _option("Rules take effect by it, lowest or (-) highest first.", "[-]COLUMN")
    ]
    ignore: Annotated[Names, _option("Leave a column out.", "COLUMN", repeats=True)]
    hit: Annotated[
        str | None,
        _option("The first rule decides, or overlapping ones must agree.", "first|unique"),
    ]
    unmatched: Annotated[str | None, _option("The outcome where no rule matches.", "null|free")]
    majority: Annotated[
        bool, _option("Where observations contradict, take the commoner label.", default=False)
    ]
    sheet: Annotated[str | None, _option("Of a workbook. Default: the first visible.", "NAME")]
    decision: Annotated[str | None, _option("One decision of a DMN file, by itself.", "NAME")]


@frozen(kw_only=True)
class TableOptions:
    """The `TableKeywords` of one reading, checked."""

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
