"""Learn a wide function on a truth table of the inputs seen to matter so far.

Under `smallest` and `hamming`, a counterexample differs from the anchor in no input that both
target and candidate ignore. So unused inputs never enter the table, and cost no query. Once an
example or a candidate has involved an input off the table, SAT checks each cover there too.
"""

from functools import reduce
from itertools import chain, islice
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
    """A set of inputs is a mask of their bits."""

    def __init__(self, knowledge: Knowledge, value: bool, committee: Committee) -> None:
        self._knowledge, self._value, self._committee = knowledge, value, committee
        self._examples = 0  # that have been taken in
        self._extends = False  # some guess has extended a pattern to unseen inputs
        self._may_extend = True  # beyond one input at a time
        self._moved = 0  # the inputs in which some example differs from the anchor
        self._needed = 0  # those that surely matter
        self._free = 0  # those of the table
        self._used = 0  # those of the last guess
        self._misled = 0  # unseen inputs to which a guess wrongly extended a pattern
        is_fresh = not knowledge.examples and knowledge.cares_for_all
        self._involved = 0 if is_fresh else _ALL  # in the care set or in any candidate so far

    def __call__(self) -> list[Cube] | None:
        """A cover of the points that have the value, or None once too many inputs matter."""
        self._take_examples()
        terms = self._cover()
        self._involved |= _ALL if terms is None else self._used
        return terms

    def _take_examples(self) -> None:
        knowledge = self._knowledge
        for point in islice(knowledge.examples, self._examples, None):
            moved = point ^ knowledge.anchor
            self._misled |= moved & self._used & ~self._moved
            self._moved |= moved
            self._needed |= moved & ~self._used
        self._examples = len(knowledge.examples)

    def _cover(self) -> list[Cube] | None:
        """Guess on a table, and enlarge that for as long as what is known refutes the guess."""
        knowledge = self._knowledge
        most = MAX_COMMITTEE_INPUTS if self._extends and self._examples <= _QUICK_RUN else _ROOMY
        if self._needed.bit_count() > most:
            return None
        sample, _ = self._sample(self._free)
        self._committee.score(sample)
        ahead = 1 if self._misled.bit_count() < _MAX_MISLED else 0  # unseen inputs to put on trial
        certified = self._used & self._moved & ~self._misled
        while self._needed.bit_count() <= most:
            self._free = self._window(ahead)
            sample, clash = self._sample(self._free)
            if clash:
                self._needed |= clash
                continue
            if (terms := self._guess(sample)) is None:
                return None
            self._used = reduce(or_, (term.mask for term in terms), 0)
            reaches_unseen = self._used & ~self._moved & ~self._needed
            if ahead and reaches_unseen and self._may_extend:  # a pattern: see how far it goes
                ahead = _ROOMY
                self._extends = True
                if self._window(ahead) != self._free:
                    continue
            elif ahead == _ROOMY and self._committee.was_too_long:
                # The guess over the wide window has too many terms, so the window narrows for good.
                ahead = 1
                self._extends = self._may_extend = False
                continue
            if (wrong := self._error_off_table(terms)) is None:
                return terms
            moved = wrong ^ knowledge.anchor
            if not moved & ~self._needed:
                return None
            self._needed |= moved
            if (self._needed | certified).bit_count() <= most:  # the regions probably need them all
                self._needed |= certified
        return None

    def _guess(self, sample: Sample) -> list[Cube] | None:
        """The committee's terms, over all the inputs."""
        table = sample.table
        assert isinstance(table, Subcube)
        care = self._knowledge.care_bits(table) | sample.ones | sample.zeros
        found = self._committee.guess(sample, care)
        return None if found is None else list(map(table.lift, found))

    def _error_off_table(self, terms: list[Cube]) -> int | None:
        if not (self._moved | self._involved) & ~self._free:
            return None  # nothing that is known depends on another input
        form = DNF if self._value else CNF
        return self._knowledge.refute(form(self._knowledge.inputs, tuple(terms)))

    def _window(self, ahead: int) -> int:
        """What matters, and as room allows what may: first what has moved, then what is next."""
        seen = self._needed | self._moved
        # While a pattern extends, an input that it has left out gives up its place.
        free = self._needed | (self._moved & self._used) if ahead > 1 else seen
        if free.bit_count() > _ROOMY:
            return self._needed
        guessed = self._used & ~seen if ahead else 0
        top = free.bit_length()
        above, below = range(top, len(self._knowledge.inputs)), reversed(range(top))
        nearby = dict.fromkeys(chain(ones_of(guessed), above, below))
        spare = [position for position in nearby if not seen >> position & 1]
        room = min(ahead + guessed.bit_count(), _ROOMY - free.bit_count())
        return free | sum(1 << position for position in spare[:room])

    def _sample(self, free: int) -> tuple[Sample, int]:
        """With examples off the table moved onto it; and the inputs that tell apart any clash."""
        knowledge = self._knowledge
        sample = knowledge.focus(free)
        table = sample.table
        assert isinstance(table, Subcube)
        known = {False: sample.zeros, True: sample.ones}
        placed: dict[int, int] = {}  # the example that was last moved to each place
        clash = 0
        if self._moved & ~free:
            for point, value in knowledge.examples.items():
                if table.holds(point):
                    continue
                place = table.project(point)
                if not clash and known[not value] >> place & 1:
                    rival = placed.get(place, knowledge.anchor)
                    clash = (point ^ rival) & ~free or (point ^ knowledge.anchor) & ~free
                known[value] |= 1 << place
                placed[place] = point
        return Sample(table, known[self._value], known[not self._value]), clash
