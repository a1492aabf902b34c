"""What `cases` gives."""

from typing import Any

from attrs import field, frozen

from cegis.jobs.decisions.decider import Origin
from cegis.logic.fields import Field, Signature
from cegis.logic.types import Value

VERSION = 1


@frozen
class Case:
    """One input, and what the spec gives for it."""

    values: dict[str, Value]
    expected: dict[str, Value]  # by output; one that the spec does not fix here is absent
    origin: Origin

    @property
    def rule(self) -> int | None:
        """The rule that decides, counted from 1; for code, the line."""
        return self.origin.rule

    @property
    def line(self) -> int | None:
        """Of that rule, in its file."""
        return self.origin.line

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "values": self.values,
            "expected": self.expected,
            "rule": self.rule,
            "line": self.line,
        }


@frozen(kw_only=True)
class CasesResult:
    """Every case is right. That they catch each edit is proved if `incomplete` is empty."""

    cases: tuple[Case, ...] = ()
    signature: Signature = field(factory=lambda: Signature(()))
    outputs: tuple[Field, ...] = ()
    rules: int = 0  # that were edited, without the default
    are_written: bool = True  # whether they are the spec's own, or were derived from it
    edits: int = 0  # that change an outcome, each of which some case catches
    unevaluated: tuple[str, ...] = ()  # outputs of which some outcomes are expressions, as text
    incomplete: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # how the file was read
    warnings: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        """It is "complete", or "unknown" if some edit may go uncaught."""
        return "unknown" if self.incomplete else "complete"

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "version": VERSION,
            "status": self.status,
            "cases": [case.to_json() for case in self.cases],
            "rules": self.rules,
            "are_written": self.are_written,
            "edits": self.edits,
            "incomplete": list(self.incomplete),
            "warnings": list(self.warnings),
        }
