"""The rules that come with cegis."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from cegis.core.rules.distances import Metric
from cegis.core.rules.rule import Query, Rule
from cegis.logic.formula import FALSE, TRUE, Formula
from cegis.runtime.errors import InputError


def _check_ties(_rule: object, _field: object, ties: str) -> None:
    if ties not in ("smallest", "random"):
        raise InputError(f"ties must be 'smallest' or 'random', not {ties!r}")


@frozen
class Smallest(Rule):
    """The first mismatch in binary order."""

    name = "smallest"

    def better(self, query: Query, point: int) -> Formula:
        return query.below(point)


@frozen
class Hamming(Rule):
    """A mismatch nearest to the anchor, and within the radius if one is given.

    With `weights`, flipping a named input costs its weight, and flipping any other costs 1.
    """

    weights: Mapping[str, int] | None = field(default=None, kw_only=True, hash=False)
    ties: str = field(default="smallest", kw_only=True, validator=_check_ties)
    uses_anchor = True

    @property
    def name(self) -> str:
        return "hamming" if self.weights is None else "weighted"

    @property
    def is_random(self) -> bool:
        return self.ties == "random"

    def settings(self) -> dict[str, Any]:
        weights = {} if self.weights is None else {"weights": dict(self.weights)}
        return {"ties": self.ties, **weights}

    def metric(self, query: Query) -> Metric:
        """How the distance from the anchor is measured."""
        return query.metric(self.weights)

    def admits(self, query: Query) -> Formula:
        metric = self.metric(query)
        return TRUE if query.radius is None else metric.within(query.radius * metric.unit)

    def better(self, query: Query, point: int) -> Formula:
        metric = self.metric(query)
        steps = metric.steps(point)
        closer = metric.within(steps - 1)
        if self.ties == "random":
            return closer
        return closer | (metric.within(steps) & query.below(point))

    def distance(self, query: Query, point: int) -> Any:
        metric = self.metric(query)
        steps = metric.steps(point)
        whole, part = divmod(steps, metric.unit)
        return steps / metric.unit if part else whole


@frozen
class L1(Hamming):
    """A mismatch nearest to the anchor by the sum of absolute differences between fields."""

    is_random = False  # even among ties, each value lies on a boundary

    @property
    def name(self) -> str:
        return "l1"

    def metric(self, query: Query) -> Metric:
        return query.metric(self.weights, absolute=True)


@frozen
class Proximity(Rule):
    """Any mismatch within the radius of the anchor, or "none nearby"."""

    ties: str = field(default="random", kw_only=True, validator=_check_ties)
    name = "proximity"
    uses_anchor = True
    uses_radius = True

    @property
    def is_random(self) -> bool:
        return self.ties == "random"

    def settings(self) -> dict[str, Any]:
        return {"ties": self.ties}

    def admits(self, query: Query) -> Formula:
        return query.within(query.radius)

    def better(self, query: Query, point: int) -> Formula:
        return query.below(point) if self.ties == "smallest" else FALSE


@frozen
class RandomMismatch(Rule):
    """A seeded random mismatch. It certifies nothing."""

    name = "random"
    is_random = True


@frozen
class AnyMismatch(Rule):
    """Whichever mismatch the back end meets first. It certifies nothing."""

    name = "any"
