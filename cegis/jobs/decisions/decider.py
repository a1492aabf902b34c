"""What `diff` and `cases` need to know of a spec: its outcomes, and who decides them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

from attrs import field, frozen

from cegis.jobs.decisions.recoding import Recoding
from cegis.logic.boxes import Box
from cegis.logic.fields import Field, Signature
from cegis.logic.names import quote
from cegis.logic.types import Value
from cegis.logic.types.base import value_text
from cegis.solvers.sat_space import SatSet
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points

K = TypeVar("K")


@frozen
class Choice:
    """The outcome where a spec fixes no single value. With no `values` listed, any will do."""

    values: frozenset[Value] | None = None

    def listed(self) -> list[Value]:
        return sorted(self.values or (), key=str)


FREE = Choice()
Outcome = Any  # a value, or a Choice
Outcomes = tuple[Outcome, ...]  # by output
Partition = dict[Outcome, Points]  # where one output has each outcome


@frozen
class Origin:
    """The rule or the line that decides. Where a spec has neither, all three are empty."""

    name: str = ""  # such as "rule 3" or "the default"
    rule: int | None = None
    line: int | None = None
    remarks: tuple[str, ...] = field(default=(), eq=False)  # what the file notes about it

    def __str__(self) -> str:
        remarks = list(self.remarks)
        if self.line is not None and self.name != f"line {self.line}":
            remarks.insert(0, f"line {self.line}")
        return f"{self.name} ({', '.join(remarks)})" if remarks else self.name


NOBODY = Origin()
GAP = Origin("no rule")


@frozen
class Split:
    """Some inputs, divided by each output's outcome, and also by who decides."""

    outcomes: Sequence[Partition]
    regions: Mapping[Origin, Points]


class Decider(ABC):
    """A spec that gives each input an outcome for each output."""

    signature: Signature
    outputs: tuple[Field, ...]

    @abstractmethod
    def split(self, sets: BoxSets, scope: Points, near: Sequence[Box] | None = None) -> Split:
        """`near` are boxes that hold the scope, if some are known."""

    @abstractmethod
    def at(self, sets: BoxSets, split: Split, point: int) -> tuple[Origin, Outcomes]:
        """Who decides this point of the split, and what."""

    @abstractmethod
    def over(self, recoding: Recoding) -> Self:
        """The same over other fields. It leaves free the inputs that its own fields lack."""

    @abstractmethod
    def giving(self, places: Sequence[int], renamed: Sequence[Mapping[Value, Value]]) -> Self:
        """With only the outputs at these places, and some values of each under other names."""

    @abstractmethod
    def values(self, output: int) -> list[Value]:
        """Those that it mentions for the output."""

    def boxes_before(self, origin: Origin, box: Box) -> list[Box]:
        """Those of the rules that take precedence, and may overlap the box."""
        return []

    def box_of(self, origin: Origin) -> Box:
        """A box that holds all that the origin decides."""
        return (None,) * len(self.signature)


def is_known_empty(points: Points) -> bool:
    """A diagram shows it at once. A SAT solver is not asked, since that is dear."""
    return not isinstance(points, SatSet) and not points


def add(parts: dict[K, Points], key: K, points: Points) -> None:
    """Put more points under a key."""
    if not is_known_empty(points):
        parts[key] = parts[key] | points if key in parts else points


def outcome_text(outcome: Outcome) -> str:
    if not isinstance(outcome, Choice):
        return value_text(outcome)
    if outcome.values is None:
        return "unspecified"
    return " or ".join(map(value_text, outcome.listed())) or "impossible"


def outcomes_text(names: Sequence[str], outcomes: Outcomes) -> str:
    if len(names) == 1:
        return outcome_text(outcomes[0])
    pairs = zip(names, outcomes, strict=True)
    return " ".join(f"{quote(name)}={outcome_text(outcome)}" for name, outcome in pairs)


def outcomes_record(names: Sequence[str], outcomes: Outcomes) -> dict[str, Value]:
    """For JSON. A free output is left out."""
    return {
        name: {"one_of": outcome.listed()} if isinstance(outcome, Choice) else outcome
        for name, outcome in zip(names, outcomes, strict=True)
        if outcome != FREE
    }
