"""What a counterfactual oracle promises, and what it answers."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

CONTRAST, MEMBERSHIP = "contrast", "membership"  # kinds of question
UNKNOWN_METRIC, NO_METRIC = "monotone", "any"


@frozen(kw_only=True)
class Promise:
    """All that a learner may assume of the answers."""

    # "l1", "l2" or "hamming"; or an unknown one that grows with each field's distance; or none.
    metric: str = UNKNOWN_METRIC
    weights: Mapping[str, float] | None = field(default=None, hash=False)
    takes_ranges: bool = True  # a question may confine the search to a box
    gives_nearest: bool = True  # otherwise the answers are labels alone
    box_of: int | None = None  # the code of a label whose points form one box

    @property
    def kind(self) -> str:
        return CONTRAST if self.gives_nearest else MEMBERSHIP

    def to_json(self) -> dict[str, Any]:
        weights = self.weights and {name: float(w) for name, w in self.weights.items()}
        record = {"protocol": self.kind, "metric": self.metric, "weights": weights}
        return record | {"ranges": self.takes_ranges, "box_of": self.box_of}


@frozen
class Explanation:
    """A point's label, as a code, and the nearest permitted point with another, if there is one."""

    label: int
    nearest: int | None = None
