"""Which replies are legal for which concepts of a finite class.

This is the one definition of each query: oracles answer from it, and games are solved on it.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from cegis.core.questions import Question
from cegis.core.rules.rule import Rule
from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import VERSION_SPACE, Distance, get_distance
from cegis.learning.oracles.messages import Reply, opposite
from cegis.learning.oracles.oracle import NotInClass
from cegis.learning.oracles.orders import Ranking, rule_rankings
from cegis.logic.points import ones_of
from cegis.runtime.errors import InputError

ContrastSet = Callable[[int, int], Iterable[int]]  # (point, concept) -> points, all as indices
Shell = tuple[float, list[int]]  # the points at one distance


class LegalReply(NamedTuple):
    reply: Reply
    legal: int  # the concepts that could give this reply: what an aware learner keeps
    agreeing: int  # the concepts with these labels: what a blind learner keeps


class LegalReplies:
    def __init__(
        self,
        concepts: ConceptClass,
        *,
        distance: str | Distance = "l1",
        rule: Rule | None = None,
        anchor: int = 0,
        contrast_set: ContrastSet | None = None,
    ) -> None:
        self.concepts = concepts
        self._distance = None if distance == VERSION_SPACE else get_distance(distance)
        self._rule, self._anchor, self._contrast_set = rule, anchor, contrast_set
        self._shells: dict[int, list[Shell]] = {}

    @property
    def is_static(self) -> bool:
        """Whether legal replies are the same in every round."""
        return self._distance is not None

    @cached_property
    def orders(self) -> dict[int | None, Ranking]:
        """The rule's order of counterexamples, for each radius that a query may name."""
        if self._rule is None:
            raise InputError("an equivalence query needs a rule")
        return rule_rankings(self._rule, self.concepts.domain, self._anchor)

    def shells(self, point: int, space: int) -> list[Shell]:
        """The other points, nearest first, while the concepts of `space` remain."""
        if point in self._shells:
            return self._shells[point]
        if self._distance is None:
            here, labelling = self.concepts.labelling[point][1], self.concepts.labelling
            away = [
                ((here ^ ones) & space).bit_count() / space.bit_count() for _, ones in labelling
            ]
        else:
            points = self.concepts.domain.points
            away = [self._distance(points[point], other) for other in points]
        others = sorted((i for i in range(len(away)) if i != point), key=away.__getitem__)
        shells = [(radius, list(same)) for radius, same in groupby(others, away.__getitem__)]
        if self.is_static:
            self._shells[point] = shells
        return shells

    def outcomes(self, question: Question, space: int) -> list[LegalReply]:
        """The replies that some concept of `space` could give, earlier points first."""
        kind, subject, radius = question.kind, question.subject, question.radius
        if kind == "equivalence":
            found = self._counterexamples(subject, radius)
        elif kind == "example":
            found = self._examples(subject)
        elif kind == "encoded":
            found = self._encoded(subject)
        elif kind == "membership":
            found = self._contrasts(subject, [])
        elif kind == "contrast":
            found = self._contrasts(subject, [same for _, same in self.shells(subject, space)])
        else:
            near = [same for away, same in self.shells(subject, space) if away <= radius]
            found = self._contrasts(subject, [sorted(point for same in near for point in same)])
        return [outcome for outcome in found if outcome.legal & space]

    def survivors(self, question: Question, reply: Reply, space: int, aware: bool = True) -> int:
        """The concepts of `space` that a learner keeps after this reply."""
        for outcome in self.outcomes(question, space):
            if outcome.reply == reply:
                return space & (outcome.legal if aware else outcome.agreeing)
        raise NotInClass("the replies fit no concept of the class")

    def _contrasts(self, point: int, groups: list[list[int]]) -> Iterator[LegalReply]:
        """Any opposite point of the first group that has one."""
        labelling = self.concepts.labelling
        for label in (False, True):
            labelled = waiting = labelling[point][label]
            for group in groups:
                reached = waiting
                for other in group:
                    differs = labelling[other][not label]
                    if reached & differs:
                        yield LegalReply(
                            opposite(label, other), reached & differs, labelled & differs
                        )
                        waiting &= ~differs
            yield LegalReply(Reply(label), waiting, labelled)

    def _examples(self, label: bool) -> Iterator[LegalReply]:
        without = self.concepts.everything
        for point, sides in enumerate(self.concepts.labelling):
            yield LegalReply(Reply(None, point, label), sides[label], sides[label])
            without &= ~sides[label]
        yield LegalReply(Reply(), without, without)

    def _encoded(self, point: int) -> Iterator[LegalReply]:
        if self._contrast_set is None:
            raise InputError("this oracle was given no contrast set")
        concepts = self.concepts
        legal: dict[Reply, int] = {}
        for concept in range(len(concepts)):
            label = concepts.label(concept, point)
            offered = self._contrast_set(point, concept)
            replies = [Reply(label, other, concepts.label(concept, other)) for other in offered]
            for reply in replies or [Reply(label)]:
                legal[reply] = legal.get(reply, 0) | 1 << concept
        for reply, members in legal.items():
            agreeing = concepts.labelling[point][bool(reply.label)]
            if reply.point is not None:
                agreeing &= concepts.labelling[reply.point][bool(reply.point_label)]
            yield LegalReply(reply, members, agreeing)

    def _counterexamples(self, candidate: int, radius: int | None) -> Iterator[LegalReply]:
        concepts, order = self.concepts, self.orders[radius]
        table, unrefuted = concepts.tables[candidate], concepts.everything
        wrong = [sides[not table >> point & 1] for point, sides in enumerate(concepts.labelling)]
        for point in ones_of(order.admitted):
            legal = wrong[point]
            unrefuted &= ~legal
            for better in order.better[point]:
                legal &= ~wrong[better]
            yield LegalReply(Reply(None, point, not table >> point & 1), legal, wrong[point])
        if order.admitted.bit_count() == len(wrong):
            yield LegalReply(Reply(accepted=True), unrefuted, unrefuted)
        else:
            yield LegalReply(Reply(), unrefuted, concepts.everything)
