"""What a repair found."""

import difflib
from collections.abc import Mapping
from typing import Any

from attrs import evolve, field, frozen

from cegis.jobs.run.result import OutputResult, Result
from cegis.logic.spec import Spec


@frozen
class Change:
    """An input at which an output's value has changed."""

    inputs: Mapping[str, Any]
    before: Any
    after: Any
    is_required: bool  # the spec forbids the old value there

    def to_json(self) -> dict[str, Any]:
        record = {"values": dict(self.inputs), "before": self.before, "after": self.after}
        return record | {"required": self.is_required}


@frozen(kw_only=True)
class RepairedOutput(OutputResult):
    """`minimal` and `lower_bound` speak of the edits."""

    edits: int | None = None
    text: str | None = None  # of the program, as the user wrote it
    smt2: str | None = None
    changes: tuple[Change, ...] = ()  # one that the spec requires, and one that it does not

    def to_json(self) -> dict[str, Any]:
        changes = [change.to_json() for change in self.changes]
        record = OutputResult.to_json(evolve(self, program=None))
        if self.program is not None:
            record |= {"program": self.text, "smt2": self.smt2, "size": self.size}
            record["literals"] = self.program.literals
        return record | {"edits": self.edits, "changes": changes}


@frozen(kw_only=True)
class Repair(Result):
    outputs: tuple[RepairedOutput, ...]
    spec: Spec = field(repr=False)  # as it was read beside the program
    edits: int = 0  # one that serves several outputs counts once
    source: str = "<program>"
    before: str = field(default="", repr=False)
    text: str = field(default="", repr=False)  # the whole file, with the edits that were verified
    data: bytes = field(default=b"", repr=False)  # in the encoding and with the line ends it had

    def __getitem__(self, name: str) -> RepairedOutput:
        return {output.name: output for output in self.outputs}[name]

    @property
    def diff(self) -> str:
        """In the unified format."""
        old, new = (text.removesuffix("\n").split("\n") for text in (self.before, self.text))
        lines = difflib.unified_diff(old, new, self.source, self.source, lineterm="")
        return "".join(f"{line}\n" for line in lines)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"edits": self.edits, "diff": self.diff, "text": self.text}
