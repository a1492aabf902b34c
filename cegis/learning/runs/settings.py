"""The settings of one run of a learner from the paper."""

from collections.abc import Mapping
from random import Random
from typing import Any

from attrs import frozen

from cegis.core.counter import QueryCounter
from cegis.core.rules.rule import Rule
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import Distance
from cegis.learning.oracles.oracle import Ties
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError

MAX_VARIABLES = 100_000  # refuses a mistyped size before it fills the memory


@frozen(kw_only=True)
class Settings:
    learner: str
    model: str
    target: Any  # None asks for a random one
    m: int | None
    parameters: Mapping[str, int]
    concepts: ConceptClass | None
    distance: str | Distance | None
    rule: str | Rule | None
    aware: bool
    epsilon: float | None
    ties: Ties
    seed: int

    def size(self, of_target: int | None = None, most: int = MAX_VARIABLES) -> int:
        """The number of variables or dimensions."""
        size = self.m if of_target is None else of_target
        if size is None:
            raise InputError(f"the learner {self.learner} needs a target, or m for a random one")
        if self.m not in (None, size):
            raise InputError(f"m is {self.m}, but the target has {size} variables")
        if not 1 <= size <= most:
            raise InputError(
                f"the learner {self.learner} takes 1 to {most:,} variables, not {size}"
            )
        return size

    def target_rng(self) -> Random:
        return Random(f"target:{self.seed}")

    def oracle_options(self, counter: QueryCounter, budget: Budget) -> dict[str, Any]:
        return {"ties": self.ties, "seed": self.seed, "counter": counter, "budget": budget}
