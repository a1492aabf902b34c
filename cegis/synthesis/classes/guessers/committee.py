"""Several experts extend the known points to a whole function; the best so far is proposed.

Each expert is judged by whether its last guess survived the newest answer, whichever guess was
put to the oracle. So following the leader costs no extra query.

>>> table = Table(("a", "b"))
>>> Committee().guess(Sample(table, ones=0b1100, zeros=0b0001), table.full)
[Cube(mask=2, value=2)]
"""

from collections.abc import Callable

from attrs import define

from cegis.logic.points import Cube
from cegis.solvers.isop import Isop
from cegis.solvers.sample import Sample
from cegis.solvers.subcube import Subcube
from cegis.solvers.table import Table
from cegis.synthesis.classes.guessers.blocks import repeat_blocks
from cegis.synthesis.classes.guessers.primes import PrimeCover
from cegis.synthesis.classes.guessers.symmetry import Symmetry

Expert = Callable[[int, int], int]  # from the known ones and zeros to a guess of all the ones
_FULL_ROUNDS = 256  # by then the leaders are clear, and only two experts are kept up
_FULL_POINTS = 1 << 22  # or after this much work on a wide problem, where SAT would be quicker
MAX_COMMITTEE_INPUTS = 20  # on larger tables only the cheapest expert is affordable
# A guess may need this many terms, or four times those of the last one. More would slow each query.
_TERM_ALLOWANCE = 2000


@define
class _Member:
    number: int  # of its expert
    guess: int = 0
    mistakes: int = 0


class Committee:
    """The members keep their record when the table changes."""

    def __init__(self, *, is_scattered: bool = False) -> None:
        """`is_scattered` says that the counterexamples are drawn at random."""
        self._is_scattered = is_scattered
        self._members: list[_Member] = []
        self._table: Table | None = None
        self._covers = [PrimeCover(), PrimeCover(), PrimeCover()]
        self._last_first = PrimeCover(last_first=True)
        self._asymmetric: set[tuple[str, str]] = set()
        self.was_too_long = False  # the leader's last guess took too many terms to be proposed
        self._rounds = 0
        self._terms = 0  # of the last guess
        self._points = 0  # of all the subcubes guessed on so far

    def score(self, sample: Sample) -> None:
        """Judge the last guesses by what is now known on their table."""
        if sample.table is self._table:
            for member in self._members:
                is_wrong = member.guess & sample.zeros or member.guess & sample.ones != sample.ones
                if is_wrong:
                    member.mistakes += 1
        self._rounds += 1

    def guess(self, sample: Sample, care: int) -> list[Cube] | None:
        """A cover of the leader's guess, or None if every guess takes too many terms."""
        table = sample.table
        if table is not self._table:
            self._table = table
            self._experts = self._experts_on(table)
            self._isop = Isop(table)
            if not self._members or len(self._experts) == 1:
                self._members = list(map(_Member, range(len(self._experts))))
        for member in self._members:
            member.guess = self._experts[member.number](sample.ones, sample.zeros)
        ranking = sorted(self._members, key=lambda member: member.mistakes)
        if isinstance(table, Subcube):
            self._points += table.length
        if self._points > _FULL_POINTS:  # it is too soon to tell, so the plain cover stays
            plain = [member for member in ranking if member.number == 0]
            self._members = (plain + [member for member in ranking if member.number])[:2]
        elif self._rounds == _FULL_ROUNDS:
            self._members = ranking[:2]
        most = max(_TERM_ALLOWANCE, 4 * self._terms)
        self.was_too_long = False
        for member in ranking:
            terms = self._isop.cover(member.guess & care, member.guess | (table.full ^ care), most)
            if terms is not None:
                self._terms = len(terms)
                return terms
            self.was_too_long = True
        return None

    def _experts_on(self, table: Table) -> list[Expert]:
        def blocks(ones: int, zeros: int) -> int:
            return repeat_blocks(table, ones, zeros)

        if table.size > MAX_COMMITTEE_INPUTS:
            return [blocks]
        for primes in self._covers:
            primes.move_to(table)
        terms, clauses, mirrored = self._covers
        symmetry = Symmetry(table, self._asymmetric)
        experts: list[Expert] = [
            terms,
            blocks,
            lambda ones, zeros: table.full ^ clauses(zeros, ones),
            lambda ones, zeros: mirrored(*symmetry.extend(ones, zeros)),
        ]
        # Against ordered counterexamples it would count through the points of a long term.
        if self._is_scattered:
            self._last_first.move_to(table)
            experts.append(self._last_first)
        return experts
