"""The worst-case number of queries of the best learner, or a dimension, of a finite class."""

from contextlib import suppress

from attrs import evolve, field, frozen

from cegis.core.rules.rule import Rule
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import Distance
from cegis.learning.exact.dimensions import Dimensions
from cegis.learning.exact.game import DIMENSIONS, make_game
from cegis.learning.exact.minimax import Minimax, halving_worst_case
from cegis.learning.exact.strategy import Strategy, optimal_strategy
from cegis.logic.points import PointLike
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.runtime.errors import InputError

_SEARCH_SHARE = 0.9  # of the time; the rest goes to an upper bound if the search fails


@frozen
class Complexity:
    """Proved bounds, which meet unless a limit was reached."""

    size: int  # concepts in the class
    lower: int
    upper: int
    strategy: Strategy | None = field(default=None, repr=False, hash=False)

    @property
    def value(self) -> int | None:
        return self.lower if self.lower == self.upper else None


def complexity(
    concepts: ConceptClass,
    model: str = "cegis",
    *,
    rule: str | Rule | None = None,
    aware: bool = True,
    anchor: PointLike | None = None,
    distance: str | Distance | None = None,
    epsilon: float = 0.0,
    strategy: bool = False,
    timeout: float | None = None,
) -> Complexity:
    """Solve a model exactly. Raises `TooLarge` at once for a game that cannot be set up.

    CEGIS models count the answers before acceptance: a loop makes one more call to the verifier.
    """
    budget = UNLIMITED.within(timeout)
    if model in DIMENSIONS:
        if strategy or epsilon or any(given is not None for given in (rule, anchor, distance)):
            raise InputError(f"{model} is a dimension: it depends on the class alone")
        return _dimension(concepts, model, budget)
    game = make_game(
        concepts,
        model,
        aware=aware,
        epsilon=epsilon,
        distance=distance,
        rule=rule,
        anchor=anchor,
        budget=budget,
    )
    solver = Minimax(game, budget.within(budget.remaining() * _SEARCH_SHARE))
    with suppress(Stopped):
        value = solver.value(concepts.everything)
        solver.budget = budget
        tree = optimal_strategy(solver) if strategy else None
        return Complexity(len(concepts), value, value, tree)
    result = Complexity(len(concepts), *solver.bounds(concepts.everything))
    if not game.is_cegis or len(game.replies.orders) == 1:  # each query can label a new point
        result = evolve(result, upper=min(result.upper, len(concepts.domain)))
    if result.value is None:
        with suppress(Stopped):
            result = evolve(result, upper=min(result.upper, halving_worst_case(game)))
    return result


def _dimension(concepts: ConceptClass, name: str, budget: Budget) -> Complexity:
    dimensions = Dimensions(concepts, budget)
    lower, upper = 0, len(concepts).bit_length() - 1
    with suppress(Stopped):
        while lower < upper and dimensions.at_least(name, lower + 1):
            lower += 1
        upper = lower
    return Complexity(len(concepts), lower, upper)
