"""What `lint` reports."""

from typing import Any

from attrs import frozen

from cegis.logic.types import Value

KINDS = ("conflict", "duplicate", "unreachable", "redundant", "gap")  # in the order of a report
VERSION = 1


@frozen
class Finding:
    """One fault of a table. Rules count from 1, in the order of the file."""

    kind: str
    message: str
    rules: tuple[int, ...] = ()
    lines: tuple[int, ...] = ()  # of `rules`
    values: dict[str, Value] | None = None  # the smallest input that shows it, if one can
    covered_by: tuple[int, ...] = ()  # the rules that do the work of one that does nothing
    cells: dict[str, str] | None = None  # of a gap: the first of its `boxes`
    row: str | None = None  # its boxes as lines of the table, with ? for their outcomes
    annotations: tuple[dict[str, str], ...] = ()  # of `rules`, each by column
    boxes: tuple[dict[str, str], ...] = ()  # of a gap: rules that would fill it, each by input
    decision: str | None = None  # the table of a DMN model that it is in
    doubt: str | None = None  # why `values` may be impossible

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        record: dict[str, Any] = {
            "kind": self.kind,
            "rules": list(self.rules),
            "lines": list(self.lines),
            "values": self.values,
            "message": self.message,
        }
        if self.decision is not None:
            record["decision"] = self.decision
        if self.doubt is not None:
            record["doubt"] = self.doubt
        if any(self.annotations):
            record["annotations"] = list(self.annotations)
        if self.kind == "gap":
            return record | {"cells": self.cells, "row": self.row, "boxes": list(self.boxes)}
        is_pair = self.kind in ("conflict", "duplicate")
        return record if is_pair else record | {"covered_by": list(self.covered_by)}


@frozen
class LintResult:
    """Every finding is proved. That there are no others is proved if `incomplete` is empty."""

    findings: tuple[Finding, ...]
    incomplete: tuple[str, ...] = ()  # why there may be more
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    reading: dict[str, Any] | None = None  # each column's role and type
    fixed: tuple[Finding, ...] = ()  # the rules that `fix` deleted, numbered as they were

    @property
    def status(self) -> str:
        """It is "faulty" if there is a finding, else "clean" or "unknown"."""
        return "faulty" if self.findings else "unknown" if self.incomplete else "clean"

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "version": VERSION,
            "status": self.status,
            "findings": [finding.to_json() for finding in self.findings],
            "fixed": [finding.to_json() for finding in self.fixed],
            "incomplete": list(self.incomplete),
            "warnings": list(self.warnings),
            "reading": self.reading,
        }
