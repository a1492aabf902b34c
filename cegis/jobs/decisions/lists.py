"""A spec that is a list of rules. Only the rules near the inputs in question are looked at."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve, frozen

from cegis.jobs.decisions.decider import (
    FREE,
    Decider,
    Origin,
    Outcomes,
    Partition,
    Split,
    add,
    is_known_empty,
)
from cegis.jobs.decisions.recoding import Recoding
from cegis.logic.boxes import Box
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import TRUE, Formula
from cegis.logic.points import ones_of
from cegis.logic.types import Value
from cegis.synthesis.minimize.boxes.geometry import Overlaps
from cegis.synthesis.minimize.boxes.sets import BoxSets, Points, minus

OUTSIDE = Origin()  # decides the inputs that a list assumes away


class Branch(NamedTuple):
    box: Box
    outcomes: Outcomes
    origin: Origin


@frozen(eq=False)
class ListDecider(Decider):
    """Sets of branches are integers, with a bit for each."""

    signature: Signature
    outputs: tuple[Field, ...]
    branches: tuple[Branch, ...]  # the last matches anything: it is the default, or the gap
    is_ordered: bool = True  # if not, branches that overlap agree on the outputs that both give
    assume: Formula = TRUE

    @cached_property
    def overlaps(self) -> Overlaps:
        types = [field.type for field in self.signature]
        return Overlaps(types, [branch.box for branch in self.branches])

    @cached_property
    def _places(self) -> dict[Origin, int]:
        return {branch.origin: place for place, branch in enumerate(self.branches)}

    def split(self, sets: BoxSets, scope: Points, near: Sequence[Box] | None = None) -> Split:
        among = 0
        for box in [(None,) * len(self.signature)] if near is None else near:
            among |= self.overlaps(box)
        assumed = scope & sets.space.bits(self.assume)
        decided = dict(self.decided(sets, assumed, among))
        outcomes = self._partitions(sets, decided, among)
        regions = {self.branches[place].origin: points for place, points in decided.items()}
        outside = minus(scope, assumed)
        add(regions, OUTSIDE, outside)
        for partition in outcomes:
            add(partition, FREE, outside)
        return Split(outcomes, regions)

    def decided(self, sets: BoxSets, scope: Points, among: int) -> Iterator[tuple[int, Points]]:
        """Each of these branches, with the points of the scope that it is the first to match."""
        for place in ones_of(among):
            sets.spend(4)
            box = sets.box(self.branches[place].box)
            if not is_known_empty(held := scope & box):
                yield place, held
                scope ^= held
                if is_known_empty(scope):
                    return

    def unmatched(self, sets: BoxSets, scope: Points, among: int) -> Points:
        """The points of the scope that none of these branches matches."""
        for place in ones_of(among):
            if is_known_empty(scope):
                break
            sets.spend(2)
            scope = minus(scope, sets.box(self.branches[place].box))
        return scope

    def outcomes(self, sets: BoxSets, scope: Points, among: int) -> list[Partition]:
        """What the list would give if it had only these branches, the last among them."""
        return self._partitions(sets, dict(self.decided(sets, scope, among)), among)

    def _partitions(
        self, sets: BoxSets, decided: Mapping[int, Points], among: int
    ) -> list[Partition]:
        partitions: list[Partition] = [{} for _ in self.outputs]
        for place, points in decided.items():
            for output, outcome in enumerate(self.branches[place].outcomes):
                left = points
                if outcome == FREE and not self.is_ordered:  # another branch may give it a value
                    for other, held in self.decided(sets, points, among & self._giving[output]):
                        add(partitions[output], self.branches[other].outcomes[output], held)
                        left ^= held
                add(partitions[output], outcome, left)
        return partitions

    @cached_property
    def _giving(self) -> list[int]:
        """For each output, the rules that do not leave it free."""
        rules = list(enumerate(self.branches[:-1]))
        return [
            sum(1 << place for place, branch in rules if branch.outcomes[output] != FREE)
            for output in range(len(self.outputs))
        ]

    def at(self, sets: BoxSets, split: Split, point: int) -> tuple[Origin, Outcomes]:
        if OUTSIDE in split.regions and split.regions[OUTSIDE] & sets.space.single(point):
            return OUTSIDE, (FREE,) * len(self.outputs)
        codes = self.signature.codes(point)
        first = next(self._holding(codes))
        if self.is_ordered or FREE not in first.outcomes or first is self.branches[-1]:
            return first.origin, first.outcomes
        *rules, _ = self._holding(codes)
        said = zip(*(branch.outcomes for branch in rules), strict=True)
        return first.origin, tuple(next((o for o in own if o != FREE), FREE) for own in said)

    def _holding(self, codes: Sequence[int]) -> Iterator[Branch]:
        return (self.branches[place] for place in self.overlaps.holding(codes))

    def over(self, recoding: Recoding) -> "ListDecider":
        branches = (branch._replace(box=recoding.box(branch.box)) for branch in self.branches)
        (assume,) = recoding.formulas([self.assume])
        return evolve(
            self,
            signature=recoding.joint,
            branches=tuple(branches),
            assume=assume & recoding.known,
        )

    def giving(
        self, places: Sequence[int], renamed: Sequence[Mapping[Value, Value]]
    ) -> "ListDecider":
        def kept(outcomes: Outcomes) -> Outcomes:
            pairs = zip(places, renamed, strict=True)
            return tuple(names.get(outcomes[place], outcomes[place]) for place, names in pairs)

        branches = (branch._replace(outcomes=kept(branch.outcomes)) for branch in self.branches)
        outputs = tuple(self.outputs[place] for place in places)
        return evolve(self, outputs=outputs, branches=tuple(branches))

    def values(self, output: int) -> list[Value]:
        outcomes = dict.fromkeys(branch.outcomes[output] for branch in self.branches)
        return [outcome for outcome in outcomes if outcome != FREE]

    def boxes_before(self, origin: Origin, box: Box) -> list[Box]:
        earlier = (1 << self._places.get(origin, 0)) - 1
        return [self.branches[place].box for place in ones_of(self.overlaps(box) & earlier)]

    def box_of(self, origin: Origin) -> Box:
        return self.branches[self._places.get(origin, -1)].box
