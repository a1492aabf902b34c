"""What `diff` reports."""

from typing import Any

from attrs import frozen

from cegis.jobs.decisions.decider import Origin
from cegis.logic.types import Value

VERSION = 1


@frozen(kw_only=True)
class Change:
    """All the inputs whose outcome changes in one way, under one pair of deciding rules."""

    when: str | None  # in the spec language; None if it would take too many boxes
    before: dict[str, Value]  # by output; one that is left free is absent
    after: dict[str, Value]
    values: dict[str, Value]  # its smallest input
    count: int | None  # None if there are infinitely many
    origins: tuple[Origin, Origin]

    @property
    def rules(self) -> dict[str, int | None]:
        """The rule that decides `before` and `after`, counted from 1; for code, the line."""
        return {"before": self.origins[0].rule, "after": self.origins[1].rule}

    @property
    def lines(self) -> dict[str, int | None]:
        """Of `rules`, in their files."""
        return {"before": self.origins[0].line, "after": self.origins[1].line}

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "when": self.when,
            "before": self.before,
            "after": self.after,
            "rules": self.rules,
            "lines": self.lines,
            "values": self.values,
            "count": self.count,
        }


@frozen(kw_only=True)
class Entry:
    """What a reader sees: one change, or several that differ in one side's rule and make a box."""

    changes: tuple[Change, ...]
    when: str
    before: str
    after: str
    example: str
    count: int | None


@frozen(kw_only=True)
class DiffResult:
    """Every change is proved. That there are no others is proved if `incomplete` is empty."""

    status: str  # "same", "different" or "unknown"
    changes: tuple[Change, ...] = ()  # the largest first
    entries: tuple[Entry, ...] = ()  # the same, as they are printed
    count: int | None = None  # of all the inputs that change, listed or not
    filter: str = ""  # which changes were asked for, if not all
    incomplete: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # how the files were read
    warnings: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        entry_of = {id(c): n for n, entry in enumerate(self.entries, 1) for c in entry.changes}
        return {
            "version": VERSION,
            "status": self.status,
            "changes": [c.to_json() | {"entry": entry_of[id(c)]} for c in self.changes],
            "count": self.count,
            "filter": self.filter or None,
            "incomplete": list(self.incomplete),
            "warnings": list(self.warnings),
        }
