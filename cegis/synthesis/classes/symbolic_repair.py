"""Keep a DNF that agrees with all that is known, where that is too wide for a table.

Terms that hit a known 0 are dropped, and a prime is grown from unsatisfiable cores around each
uncovered 1. The cover need not be small. A failure proves that no DNF of the width fits.
"""

from itertools import islice

from cegis.core.knowledge import Knowledge
from cegis.logic.formula import Formula, cover
from cegis.logic.points import EVERYWHERE, Cube
from cegis.synthesis.minimize.foil import foil_term, term_through

_FAR = 4  # a random point differs from the anchor in half its inputs, a pared-down one in far fewer


class SymbolicRepair:
    """Keeps a cover of the points known to have `value`."""

    def __init__(self, knowledge: Knowledge, value: bool, width: int | None) -> None:
        self._knowledge, self._value, self._width = knowledge, value, width
        self._examples_seen = 0
        self._seeds: dict[Cube, int] = {}  # the point that each term was grown from
        # Cubes of the care set around examples of the other value, presumed to share that value.
        self._islands: list[Cube] = []

    def __call__(self, terms: list[Cube], certified: bool) -> list[Cube] | None:
        """`certified` says that the newest region came from these very terms."""
        knowledge, value = self._knowledge, self._value
        knowledge.engine.tidy()
        fresh = list(islice(knowledge.examples.items(), self._examples_seen, None))
        self._examples_seen += len(fresh)
        wrong = [point for point, label in fresh if label != value]
        suspects = [point for point, label in fresh if label == value]
        self._islands += [island for p in wrong if (island := self._island(p, not value)).mask]
        dropped = [term for term in terms if any(map(term.holds, wrong))]
        terms = [term for term in terms if term not in dropped]
        suspects += [self._seeds.pop(term) for term in dropped if term in self._seeds]
        if not certified:
            dropped = [EVERYWHERE]
            while (point := knowledge.find(not value, self._cover(terms))) is not None:
                terms = [term for term in terms if not term.holds(point)]
        # Only what a dropped term covered can have come uncovered.
        while (point := self._uncovered(terms, suspects, dropped)) is not None:
            term = self._term_through(point, terms)
            if term is None:
                return None
            self._seeds[term] = point
            terms = [old for old in terms if not term.covers(old)] + [term]
        return terms

    def _cover(self, terms: list[Cube]) -> Formula:
        return cover(self._knowledge.engine.variables, terms)

    def _uncovered(self, terms: list[Cube], suspects: list[int], dropped: list[Cube]) -> int | None:
        while suspects:
            point = suspects.pop()
            if not any(point & mask == value for mask, value in terms):
                return point
        if not dropped:
            return None
        # The smallest point has no needless 1, which could stand in for a literal that matters.
        return self._knowledge.first(self._value, self._cover(dropped), ~self._cover(terms))

    def _island(self, point: int, value: bool) -> Cube:
        """Where the care set is sparse, a whole cube of it tends to have one value."""
        island = self._knowledge.care_cube(point)
        is_pure = island.mask and self._knowledge.find(not value, fixed=island) is None
        return island if is_pure else EVERYWHERE

    def _term_through(self, point: int, terms: list[Cube]) -> Cube | None:
        knowledge, value, size = self._knowledge, self._value, len(self._knowledge.inputs)
        self._islands = [island for island in self._islands if not island.holds(point)]
        start = self._island(point, value)
        is_far = (point ^ knowledge.anchor).bit_count() * _FAR > size
        if not start.mask and is_far:  # most of its literals are accidents: let the examples choose
            sample = knowledge.sample() if value else knowledge.sample().inverted()
            wanted = sample.ones & ~sample.table.union(terms)
            start = foil_term(sample.table, point, sample.zeros, wanted)
            start = start if knowledge.find(not value, fixed=start) is None else EVERYWHERE
        if not start.mask or any(not (start.value ^ v) & start.mask & m for m, v in self._islands):
            start = Cube.of_point(point, size)
        order = sorted(range(size), key=lambda position: (not point >> position & 1, -position))
        term = knowledge.grow(start, value, self._cover(self._islands), order)
        if self._width is None or term.width <= self._width:
            return term
        knowledge.witness(point, value)
        while True:
            sample = knowledge.sample() if value else knowledge.sample().inverted()
            short = term_through(sample.table, point, sample.zeros, sample.ones, self._width)
            if short is None or (hit := knowledge.find(not value, fixed=short)) is None:
                return short
            knowledge.witness(hit, not value)
