"""Learning as a game: the learner picks a question, the oracle a legal reply."""

from collections.abc import Iterator
from functools import cached_property, reduce
from operator import or_

from attrs import field, frozen

from cegis.core.questions import Question
from cegis.core.rules.builtin import AnyMismatch, Hamming, Smallest
from cegis.core.rules.registry import get_rule
from cegis.core.rules.rule import Rule
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import Distance, TooLarge
from cegis.learning.oracles.legal_replies import LegalReplies, LegalReply
from cegis.logic.points import PointLike, to_point
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import InputError, check_name

_NAMED_RULES: dict[str, Rule] = {
    "cegis_any": AnyMismatch(),
    "cegis_smallest": Smallest(),
    "cegis_nearest": Hamming(ties="random"),  # so the oracle chooses among ties
}
QUERY_MODELS = ("mq", "ex_mq", "min", "prox", "min_discrete", *_NAMED_RULES, "cegis")
DIMENSIONS = ("vcd", "ldim", "sd")
_MAX_REPLIES = 600_000  # over all questions
_MAX_BITS = 1 << 30  # a bit for each reply and concept
_MAX_ORDERED_PAIRS = 1 << 20  # of points, which a rule must compare

Move = tuple[Question, list[LegalReply]]


@frozen(eq=False)
class Game:
    """A state is the learner's version space: a set of concepts."""

    replies: LegalReplies
    model: str
    aware: bool = True
    epsilon: float = 0.0
    budget: Budget = field(default=UNLIMITED, kw_only=True)

    @property
    def concepts(self) -> ConceptClass:
        return self.replies.concepts

    @property
    def is_cegis(self) -> bool:
        return self.model.startswith("cegis")

    def is_over(self, space: int) -> bool:
        return self.concepts.are_close(space, self.epsilon)

    def after(self, space: int, outcome: LegalReply) -> int:
        return space & (outcome.legal if self.aware else outcome.agreeing)

    def moves(self, space: int) -> list[Move]:
        return self._opening_moves if self.replies.is_static else self._list_moves(space)

    def successors(self, space: int, outcomes: list[LegalReply]) -> set[int]:
        """Where a question may lead. Acceptance is free and ends the game, so it is left out."""
        return {self.after(space, o) for o in outcomes if o.legal & space and not o.reply.accepted}

    def halving_move(self, space: int) -> Move:
        """The question whose worst reply leaves the fewest concepts."""

        def worst(move: Move) -> int:
            self.budget.check()
            return max(map(int.bit_count, self.successors(space, move[1])), default=0)

        return min(self.moves(space), key=worst)

    @cached_property
    def _opening_moves(self) -> list[Move]:
        return self._list_moves(self.concepts.everything)

    def _list_moves(self, space: int) -> list[Move]:
        moves = []
        for question in self._questions(space):
            self.budget.check()
            moves.append((question, self.replies.outcomes(question, space)))
        return moves

    def _questions(self, space: int) -> Iterator[Question]:
        if self.is_cegis:
            for radius in self.replies.orders:
                yield from (Question("equivalence", c, radius) for c in range(len(self.concepts)))
            return
        for point in range(len(self.concepts.domain)):
            if self.model == "prox":
                radii = {0, *(radius for radius, _ in self.replies.shells(point, space))}
                yield from (Question("proximity", point, radius) for radius in sorted(radii))
            else:
                yield Question("contrast" if self.model.startswith("min") else "membership", point)
        if self.model == "ex_mq":
            yield from (Question("example", label) for label in (True, False))


def make_game(
    concepts: ConceptClass,
    model: str,
    *,
    aware: bool = True,
    epsilon: float = 0.0,
    distance: str | Distance | None = None,
    rule: str | Rule | None = None,
    anchor: PointLike | None = None,
    budget: Budget = UNLIMITED,
) -> Game:
    """Check the settings against each other, and refuse a game that is too large to set up."""
    check_name("model", model, (*QUERY_MODELS, *DIMENSIONS))
    if not 0 <= epsilon < 1:
        raise InputError(f"epsilon must be at least 0 and below 1, not {epsilon}")
    if distance is not None and model not in ("min", "prox"):
        raise InputError("a distance goes with the models min and prox")
    if (rule is not None) != (model == "cegis"):
        raise InputError("a rule and the model 'cegis' go together")
    chosen = _NAMED_RULES.get(model) if rule is None else get_rule(rule)
    origin = 0
    if anchor is not None:
        if chosen is None or concepts.domain.inputs is None:
            raise InputError("an anchor goes with a CEGIS model on points that are bit strings")
        origin = to_point(anchor, concepts.domain.inputs, "the anchor")
    distance = "discrete" if model == "min_discrete" else distance or "l1"
    replies = LegalReplies(concepts, distance=distance, rule=chosen, anchor=origin)
    game = Game(replies, model, aware, epsilon, budget=budget)
    _check_size(game, chosen)
    if game.is_cegis:
        _check_winnable(game)
    return game


def _check_size(game: Game, rule: Rule | None) -> None:
    concepts = game.concepts
    count, points = len(concepts), len(concepts.domain)
    replies = 4 * points if game.model.endswith("mq") else points * points
    pairs = 0
    if game.model == "prox" and replies <= _MAX_REPLIES:
        replies *= len(game.replies.shells(0, concepts.everything))
    if rule is not None:
        radii = 1 + len(concepts.domain.inputs or ()) if rule.uses_radius else 1
        replies, pairs = radii * count * points, radii * points * points
    if replies > _MAX_REPLIES or replies * count > _MAX_BITS or pairs > _MAX_ORDERED_PAIRS:
        raise TooLarge(
            f"{count:,} concepts on {points:,} points are too many for the model {game.model}"
        )


def _check_winnable(game: Game) -> None:
    """A rule that never looks at some points may leave concepts that nothing tells apart."""
    concepts, orders = game.concepts, game.replies.orders.values()
    if any(order.admitted.bit_count() == len(concepts.domain) for order in orders):
        return
    seen = reduce(or_, (order.admitted for order in orders)) if game.aware else 0
    alike: dict[int, int] = {}
    for index, table in enumerate(concepts.tables):
        alike[table & seen] = alike.get(table & seen, 0) | 1 << index
    if not all(map(game.is_over, alike.values())):
        raise InputError("no learner can finish: no query of this rule admits every point")
