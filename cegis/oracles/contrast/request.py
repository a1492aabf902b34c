"""What a search for a nearest point is asked, and what it finds."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from cegis.logic.boxes import Box
from cegis.logic.fields import Field, Signature
from cegis.runtime.budget import Budget


class Request(NamedTuple):
    start: list[int]  # a code for each field
    label: int  # at the start
    allowed: Box
    target: int | None = None  # None: any other label
    metric: str = "l1"
    weights: Mapping[str, float] | None = None
    radius: float | None = None
    must_be_nearest: bool = True  # otherwise any such point will do

    def wants(self, label: int) -> bool:
        return label != self.label if self.target is None else label == self.target


class Found(NamedTuple):
    point: list[int]
    label: int | None  # None where the spec allows several
    distance: float
    lower_bound: float | None = None  # only if time ran out before it was proved nearest


class Search(Protocol):
    """For one output."""

    signature: Signature
    output: Field

    def label(self, point: list[int]) -> int:
        """Raises InputError where there is no single one."""

    def nearest(self, request: Request, budget: Budget) -> Found | None:
        """None is a proof that there is no such point."""
