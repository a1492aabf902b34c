"""Learners for any listed class. Each returns the index of a concept."""

from collections.abc import Callable
from itertools import chain, combinations, islice

from cegis.core.questions import Question
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import Coordinates
from cegis.learning.exact.game import Game, Move
from cegis.learning.oracles.oracle import CountingOracle, NotInClass
from cegis.logic.points import lowest_one
from cegis.runtime.errors import InputError


def learn_by_version_space(
    oracle: CountingOracle, game: Game, choose: Callable[[int], Move]
) -> int:
    """Ask what `choose` picks, `Game.halving_move` or `Minimax.best_move`, until the game ends."""
    space = game.concepts.everything
    while not game.is_over(space):
        question, _ = choose(space)
        space = game.replies.survivors(question, oracle.ask(question), space, game.aware)
    return lowest_one(space)


class PeelingOrder:
    """Theorem 14: a class of VC dimension 1 takes two queries under a metric made for it.

    Each step finds a point and a bit that only one remaining concept has, and removes it.
    """

    def __init__(self, concepts: ConceptClass) -> None:
        self._concepts, left = concepts, concepts.everything
        self._steps: dict[int, tuple[int, bool]] = {}  # point -> its position and its bit
        self._peeled: list[int] = []
        while left.bit_count() > 1:
            point, bit = self._peelable(left)
            self._steps[point] = len(self._steps), bit
            self._peeled.append(lowest_one(left & concepts.labelling[point][bit]))
            left ^= 1 << self._peeled[-1]
        self._peeled.append(lowest_one(left))
        for point in range(len(concepts.domain)):
            unmet = not concepts.label(self._peeled[-1], point)
            self._steps.setdefault(point, (len(self._steps), unmet))
        self._step_at = {concepts.domain.points[p]: step for p, step in self._steps.items()}

    def _peelable(self, left: int) -> tuple[int, bool]:
        for point, sides in enumerate(self._concepts.labelling):
            for bit in (False, True):
                if (sides[bit] & left).bit_count() == 1:
                    return point, bit
        raise InputError("this learner needs a class of VC dimension 1")

    def distance(self, x: Coordinates, y: Coordinates) -> int:
        (i, bit), (j, other) = self._step_at[x], self._step_at[y]
        return abs(i - j) if bit == other else len(self._steps)

    def learn(self, oracle: CountingOracle) -> int:
        """The target is the concept of the first step whose point has its bit."""
        starts = {bit: point for point, (_, bit) in reversed(self._steps.items())}
        first = len(self._peeled) - 1
        for bit, start in starts.items():
            reply = oracle.contrast(start)
            met = start if reply.label == bit else reply.point
            if met is not None and self._steps[met][1] == bit:
                first = min(first, self._steps[met][0])
        return self._peeled[first]


class Encoding:
    """Proposition 2: contrast sets that spell out a code of the target, a point a query.

    Codes of at most k points take k + 1 queries, or k if no code contains another.
    """

    def __init__(self, codes: list[tuple[int, ...]]) -> None:
        self._codes = [tuple(sorted(code)) for code in codes]
        if len(set(self._codes)) < len(codes):
            raise InputError("two concepts have the same code")

    @classmethod
    def shortest(cls, concepts: ConceptClass) -> "Encoding":
        points = range(len(concepts.domain))
        subsets = chain.from_iterable(combinations(points, k) for k in range(len(points) + 1))
        return cls(list(islice(subsets, len(concepts))))

    def contrast_set(self, point: int, concept: int) -> list[int]:
        return [member for member in self._codes[concept] if member >= point][:1]

    def learn(self, oracle: CountingOracle) -> int:
        left, start, read = list(range(len(self._codes))), 0, 0
        while len(left) > 1:
            point = oracle.ask(Question("encoded", start)).point
            spelled = () if point is None else (point,)
            left = [c for c in left if self._codes[c][read : read + 1] == spelled]
            start, read = (point or 0) + 1, read + 1
        if not left:
            raise NotInClass("the replies spell no concept's code")
        return left[0]
