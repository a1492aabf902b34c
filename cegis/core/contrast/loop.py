"""The loop of the contrastive protocol: guess boxes, and ask about one that is not certified.

The run ends when the evidence proves the label of every box of the guess. So a guess, or a
learner's choice of question, can cost queries but cannot cause a false result.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, Protocol

from attrs import define

from cegis.core.contrast.coverage import Coverage, Leaf
from cegis.core.contrast.evidence import Evidence
from cegis.core.contrast.promise import NO_METRIC, Explanation
from cegis.core.contrast.ranges import as_intervals
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import Plugin, call_plugin
from cegis.solvers.intervals import Array, Intervals, as_array

_MAX_IDLE_ROUNDS = 1000


class Hypothesis(Protocol):
    """A guess at the target that agrees with the evidence."""

    def leaves(self) -> Sequence[Leaf]:
        """Disjoint boxes that cover the space, in the order in which to settle them."""

    def widened(self, leaf: Leaf) -> Intervals:
        """A box around the leaf that is likely to have its label too."""


class ContrastLearner(Plugin, ABC):
    """Chooses the questions for a counterfactual oracle. Each problem gets a fresh copy."""

    @abstractmethod
    def choose(self, evidence: Evidence) -> tuple[Any, Mapping[str, Any] | None]:
        """A point, by its values, and the ranges to search: None, or those of some fields."""

    def learn(
        self, point: Mapping[str, Any], label: Any, nearest: Mapping[str, Any] | None
    ) -> None:
        """Called after each answer."""


@define
class ContrastLoop:
    evidence: Evidence
    hypothesis: Hypothesis
    coverage: Coverage
    seed: int
    learner: ContrastLearner | None = None
    _idle_rounds: int = 0

    def ask(self) -> tuple[int, Intervals] | None:
        """A point and the permitted box, or None once every leaf is proved."""
        evidence = self.evidence
        found = self._open_point()
        if found is None:
            return None
        point, leaf = found
        if self.learner is not None:
            point, within = self._learners_choice(self.learner)
        elif not evidence.promise.gives_nearest:
            within = Intervals(point, point)
        elif evidence.rounds < 2 and not self._is_guided:
            point, within = evidence.whole[evidence.rounds], evidence.whole
        elif evidence.promise.takes_ranges:
            within = self.hypothesis.widened(leaf)
        else:
            within = evidence.whole
        return evidence.signature.join(point.tolist()), within

    def tell(self, point: int, within: Intervals, answer: Explanation) -> None:
        evidence = self.evidence
        evidence.record(point, within, answer)
        if self.learner is not None:
            values = evidence.signature.values
            nearest = None if answer.nearest is None else values(answer.nearest)
            label = evidence.type.value(answer.label)
            call_plugin(self.learner, "learn", values(point), label, nearest)

    @property
    def _is_guided(self) -> bool:
        """Otherwise the first two questions are the paper's, from opposite corners."""
        return self.evidence.promise.takes_ranges and self.evidence.promise.box_of is None

    def _open_point(self) -> tuple[Array, Leaf] | None:
        evidence = self.evidence
        rng = Random(f"{self.seed}:{evidence.rounds}")
        while True:
            for leaf in self.hypothesis.leaves():
                point = self.coverage.open_point(leaf, lambda box: self._pick(box, rng))
                if point is not None:
                    break
            else:
                return None
            ball = evidence.balls.holding(point) if evidence.balls else None
            if ball is None or ball.label == leaf[1]:
                return point, leaf
            evidence.add_from_ball(point, ball)  # a mistake that costs no query

    def _pick(self, box: Intervals, rng: Random) -> Array:
        """From a corner the nearest point shows more thresholds. Elsewhere chance bisects."""
        promise = self.evidence.promise
        ends = zip(box.low.tolist(), box.high.tolist(), strict=True)
        if promise.metric != NO_METRIC and promise.gives_nearest and promise.takes_ranges:
            codes = [rng.choice(pair) for pair in ends]
        else:
            codes = [rng.randint(low, high) for low, high in ends]
        return as_array(codes, self.evidence.signature)

    def _learners_choice(self, learner: ContrastLearner) -> tuple[Array, Intervals]:
        evidence = self.evidence
        match call_plugin(learner, "choose", evidence):
            case (values, None | Mapping() as ranges):
                point = evidence.codes(evidence.signature.point(values, f"{learner.name}'s point"))
                within = as_intervals(evidence.signature, ranges or {})
            case other:
                raise InputError(f"{learner.name} must choose (point, ranges), not {other!r}")
        if not evidence.promise.gives_nearest:
            within = Intervals(point, point)
        elif not evidence.promise.takes_ranges:
            within = evidence.whole
        if not within.holds(point, point):
            raise InputError(f"{learner.name} chose a point outside its own ranges")
        self._idle_rounds = 0 if evidence.code_at(point) is None else self._idle_rounds + 1
        if self._idle_rounds > _MAX_IDLE_ROUNDS:
            raise Stopped(f"the learner {learner.name} keeps asking about what is known")
        return point, within
