"""Learn a wide function on a truth table of the inputs seen to matter so far.

Under `smallest` and `hamming`, a counterexample differs from the anchor in no input that both
target and candidate ignore. So unused inputs never enter the table, and cost no query. Once an
example or a candidate has involved an input off the table, SAT checks each cover there too.
"""

from functools import reduce
from itertools import islice
from operator import or_

from cegis.core.knowledge import Knowledge
from cegis.logic.points import Cube, ones_of
from cegis.logic.programs import CNF, DNF
from cegis.solvers.sample import Sample
from cegis.solvers.subcube import Subcube
from cegis.synthesis.classes.guessers import Committee
from cegis.synthesis.classes.guessers.committee import MAX_COMMITTEE_INPUTS

_ROOMY = 18  # inputs: up to here a table is cheap enough to hold some that may not matter
_MAX_MISLED = 2  # inputs: each costs a query, so after that patterns wait for evidence
_ALL = -1  # the mask of every input
_QUICK_RUN = 16  # examples: a larger table pays only where guesses are so good that a run is short


class RelevantInputs:
    def __init__(self, knowledge: Knowledge, value: bool, committee: Committee) -> None:
        self._knowledge, self._value, self._committee = knowledge, value, committee
        self._examples, self._extends = 0, False
        # Masks of inputs: those that an example moved, those that surely matter, those of the
        # table and those of the last guess.
        self._moved = self._needed = self._free = self._used = 0
        self._misled = 0  # unseen inputs to which a guess wrongly extended a pattern
        is_fresh = not knowledge.examples and knowledge.cares_for_all
        self._involved = 0 if is_fresh else _ALL  # in the care set or in any candidate so far

    def __call__(self) -> list[Cube] | None:
        """A cover of the points that have the value, or None once too many inputs matter."""
        terms = self._cover()
        self._involved |= _ALL if terms is None else self._used
        return terms

    def _cover(self) -> list[Cube] | None:
        knowledge = self._knowledge
        for point in islice(knowledge.examples, self._examples, None):
            self._misled |= (point ^ knowledge.anchor) & self._used & ~self._moved
            self._moved |= point ^ knowledge.anchor
            self._needed |= (point ^ knowledge.anchor) & ~self._used
        self._examples = len(knowledge.examples)
        most = MAX_COMMITTEE_INPUTS if self._extends and self._examples <= _QUICK_RUN else _ROOMY
        if self._needed.bit_count() > most:
            return None
        self._committee.score(self._sample(self._free)[0])
        ahead = int(self._misled.bit_count() < _MAX_MISLED)
        certified = self._used & self._moved & ~self._misled
        while self._needed.bit_count() <= most:
            self._free = self._window(ahead)
            sample, clash = self._sample(self._free)
            if clash:
                self._needed |= clash
                continue
            table = sample.table
            assert isinstance(table, Subcube)
            care = knowledge.care_bits(table) | sample.ones | sample.zeros
            if (found := self._committee.guess(sample, care)) is None:
                return None
            terms = list(map(table.lift, found))
            self._used = reduce(or_, (term.mask for term in terms), 0)
            if ahead and self._used & ~self._moved & ~self._needed:  # a pattern, on unseen inputs
                ahead, self._extends = _ROOMY, True
                if self._window(ahead) != self._free:
                    continue
            if not (self._moved | self._involved) & ~self._free:
                return terms
            wrong = knowledge.refute((DNF if self._value else CNF)(knowledge.inputs, tuple(terms)))
            if wrong is None:
                return terms
            if not (wrong ^ knowledge.anchor) & ~self._needed:
                return None
            self._needed |= wrong ^ knowledge.anchor
            if (self._needed | certified).bit_count() <= most:  # the regions probably need them all
                self._needed |= certified
        return None

    def _window(self, ahead: int) -> int:
        """What matters, and as room allows what may: first what has moved, then what is next."""
        size, seen = len(self._knowledge.inputs), self._needed | self._moved
        # While a pattern extends, an input that it has left out gives up its place.
        free = self._needed | self._moved & self._used if ahead > 1 else seen
        if free.bit_count() > _ROOMY:
            return self._needed
        guessed, top = self._used & ~seen if ahead else 0, free.bit_length()
        nearby = ones_of(guessed), range(top, size), range(top - 1, -1, -1)
        spare = dict.fromkeys(p for some in nearby for p in some if not seen >> p & 1)
        room = min(ahead + guessed.bit_count(), _ROOMY - free.bit_count())
        return free | sum(1 << position for position in islice(spare, room))

    def _sample(self, free: int) -> tuple[Sample, int]:
        """With examples off the table moved onto it; and the inputs that tell apart any clash."""
        knowledge, sample, clash = self._knowledge, self._knowledge.focus(free), 0
        table, sides = sample.table, [sample.zeros, sample.ones]
        assert isinstance(table, Subcube)
        placed: dict[int, int] = {}
        if self._moved & ~free:
            for point, value in knowledge.examples.items():
                if not table.holds(point):
                    place = table.project(point)
                    if sides[not value] >> place & 1:
                        clash = clash or (point ^ placed.get(place, knowledge.anchor)) & ~free
                        clash = clash or (point ^ knowledge.anchor) & ~free
                    sides[value] |= 1 << place
                    placed[place] = point
        return Sample(table, sides[self._value], sides[not self._value]), clash
