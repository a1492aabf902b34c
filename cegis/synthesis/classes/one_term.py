"""The bet that the points of one value form a single term: Theorem 7 of Mansouri et al. (2025).

A term that is too wide gains one literal from each counterexample. But the term's points that are
nearest to two opposite corners span it, however long it is. So once a term keeps proving too wide,
the default policy asks from the far corner, and the default synthesizer proposes the narrowest
term that it can. Both follow the bet, which depends on the examples alone.
"""

from collections.abc import Mapping
from functools import partial
from itertools import islice

from cegis.core.knowledge import Knowledge
from cegis.core.program_class import ProgramClass
from cegis.logic.points import Cube, ones_of
from cegis.logic.programs import CNF, DNF, DecisionList, Program
from cegis.solvers.sample import Sample
from cegis.synthesis.classes.term_class import TermClass

_TOO_WIDE = 3  # misses before the bet: fewer are common by chance, and each more costs a query
_EARLY = 16  # examples: a single term shows itself by then


class OneTermBet:
    """It is placed early in a run, and at most once on each value."""

    def __init__(self, kind: ProgramClass, knowledge: Knowledge) -> None:
        self._kind = kind
        self.far_corner = (1 << len(kind.inputs)) - 1
        self.value: bool | None = None  # of the term's points, while the bet is on
        can_hold_it = isinstance(kind, TermClass) and kind.width is None
        # On a table terms are short, and lost bets cost more queries than won ones save.
        self.is_over = not can_hold_it or knowledge.table is not None
        self._seen: dict[bool, list[int]] = {False: [], True: []}
        self._misses = {False: 0, True: 0}  # by value: examples against it since its first one
        self._allowed = 0  # misses, once the bet is placed
        self._lost: set[bool] = set()

    def is_on(self) -> bool:
        return self.value is not None and not self.is_over

    def follow(self, examples: Mapping[int, bool]) -> None:
        """Take in the examples that are new."""
        for point, value in islice(examples.items(), self._count, None):
            if self.is_over:
                return
            self._see(point, value)

    @property
    def _count(self) -> int:
        return len(self._seen[False]) + len(self._seen[True])

    def _see(self, point: int, value: bool) -> None:
        other = not value
        self._seen[value].append(point)
        if self._seen[other]:
            self._misses[other] += 1
        if self.value is not None:
            if self._misses[self.value] <= self._allowed and self._fits(self.value):
                return
            self._lost.add(self.value)
            self.value = None
        if other not in self._lost and self._is_too_wide(other) and self._fits(other):
            self.value = other
            # One more miss is due: the first question from afar is still about the wide term.
            self._allowed = self._misses[other] + 1
        else:
            self.is_over = self._count >= _EARLY

    def _is_too_wide(self, value: bool) -> bool:
        """That often from the start, and no more often too narrow: that suggests several terms."""
        came_late = len(self._seen[not value]) > self._misses[value] + 1
        return not came_late and len(self._seen[value]) <= _TOO_WIDE <= self._misses[value]

    def _fits(self, value: bool) -> bool:
        return self._fit(value, self._examples()) is not None

    def _examples(self) -> Sample:
        labels = {point: value for value, points in self._seen.items() for point in points}
        return Sample.of(self._kind.inputs, labels)

    def program(self, knowledge: Knowledge) -> Program | None:
        """The narrowest term, as a member of the class. There is one while the bet is on.

        If regions refute it, it is made of the examples alone, since only an example ends the bet.
        """
        fit = partial(self._fit, bool(self.value))
        return knowledge.fit_with(fit) or fit(self._examples())

    def _fit(self, value: bool, sample: Sample) -> Program | None:
        inputs = self._kind.inputs
        term = _narrowest(sample if value else sample.inverted())
        if term is None:
            return None
        outside = tuple(Cube(1 << bit, ~term.value & 1 << bit) for bit in ones_of(term.mask))
        forms = (
            DNF(inputs, (term,) if value else outside),
            CNF(inputs, outside if value else (term,)),
            DecisionList(inputs, ((term, value),), not value),
        )
        return next(filter(self._kind.contains, forms), None)


def _narrowest(sample: Sample) -> Cube | None:
    """The smallest cube that holds the sample's ones, unless it holds a zero too."""
    mask = value = 0
    for position, column in enumerate(reversed(sample.table.columns)):
        high = column & sample.ones
        if high in (0, sample.ones):
            mask |= 1 << position
        if high == sample.ones:
            value |= 1 << position
    return None if sample.table.cube(Cube(mask, value)) & sample.zeros else Cube(mask, value)
