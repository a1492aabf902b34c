"""Self-directed learning: the learner predicts every label, and only its mistakes count."""

from collections.abc import Iterator

from cegis.core.questions import Question
from cegis.learning.oracles.legal_replies import LegalReplies
from cegis.learning.oracles.messages import Reply, opposite
from cegis.learning.oracles.oracle import CountingOracle, NotInClass
from cegis.logic.points import EVERYWHERE, Cube, ones_of
from cegis.logic.programs import DecisionList
from cegis.runtime.errors import InputError

MAX_INPUTS = 16  # every point must be predicted


class _Predictions:
    """Predicts each point once, and remembers its label."""

    def __init__(self, oracle: CountingOracle) -> None:
        self._oracle = oracle
        self.seen: dict[int, bool] = {}

    def label(self, point: int, guess: bool) -> bool:
        if point not in self.seen:
            self.seen[point] = self._oracle.predict(point, guess)
        return self.seen[point]

    def common_label(self, points: list[int], guess: bool) -> bool | None:
        """The label that all these points share, if they do, for at most two mistakes."""
        points = sorted(points, key=lambda point: point not in self.seen)
        first = self.label(points[0], guess)
        return first if all(self.label(point, first) == first for point in points) else None


def learn_decision_list(oracle: CountingOracle, inputs: tuple[str, ...]) -> DecisionList:
    """Theorem 17: at most 4km mistakes on a list of single literals with k >= 1 blocks."""
    if len(inputs) > MAX_INPUTS:
        raise InputError(f"a self-directed learner visits every point: at most {MAX_INPUTS} inputs")
    predictions, everything = _Predictions(oracle), (1 << len(inputs)) - 1
    rules: list[tuple[Cube, bool]] = []
    region, guess = EVERYWHERE, False
    while region.mask != everything:
        points, block = list(_points(region, everything)), []
        for bit in [1 << position for position in ones_of(everything ^ region.mask)][::-1]:
            for literal in (Cube(bit, bit), Cube(bit, 0)):
                label = predictions.common_label(list(filter(literal.holds, points)), guess)
                if label is not None:
                    block.append((literal, label))
                    guess = label
        if not block:
            raise NotInClass("the target is no decision list of single literals")
        for literal, label in block:
            if region.mask & literal.mask:  # its negation came just before: nothing is left
                return _list(inputs, rules, label)
            rules.append((literal, label))
            region = Cube(region.mask | literal.mask, region.value | literal.mask ^ literal.value)
            guess = not label
    return _list(inputs, rules, predictions.label(region.value, guess))


def _list(inputs: tuple[str, ...], rules: list[tuple[Cube, bool]], default: bool) -> DecisionList:
    while rules and rules[-1][1] == default:
        rules.pop()
    return DecisionList(inputs, tuple(rules), default)


def _points(cube: Cube, everything: int) -> Iterator[int]:
    free, part = everything ^ cube.mask, 0
    while True:
        yield cube.value | part
        if not (part := (part - free) & free):
            return


class SimulatedContrasts(CountingOracle):
    """Theorems 12 and 20: answers a nearest-point query for at most two mistakes.

    It guesses the point's label, then predicts that label outwards until it is wrong.
    """

    def __init__(self, oracle: CountingOracle, replies: LegalReplies) -> None:
        super().__init__()
        self._predictions, self._replies = _Predictions(oracle), replies
        self._space = replies.concepts.everything

    def finish(self, table: int) -> None:
        """Predict all remaining points from the learned truth table."""
        for point in range(len(self._replies.concepts.domain)):
            self._predictions.label(point, bool(table >> point & 1))

    def _answer(self, question: Question) -> Reply:
        if question.kind not in ("membership", "contrast"):
            raise self._refuse(question)
        predict, point = self._predictions.label, question.subject
        label = predict(point, False)
        shells = self._replies.shells(point, self._space) if question.kind == "contrast" else []
        outwards = (other for _, same in shells for other in same)
        reply = opposite(label, next((p for p in outwards if predict(p, label) != label), None))
        self._space = self._replies.survivors(question, reply, self._space)
        return reply

    def _point_name(self, point: int) -> str:
        return self._replies.concepts.domain.names[point]
