"""Find the fewest edits that meet a spec, by counterexample-guided search.

For k = 0, 1, 2, ... a SAT solver proposes k edits that fit the points known. Their constants are
unknowns too, so "no k edits fit" holds of all constants, and the first accepted repair is minimal.
A count that is too hard to refute is passed over, and the claim is then withheld.

>>> import cegis
>>> result = cegis.repair("age >= 18 & member", "age >= 21 & member", inputs="age: 0..120 member")
>>> result.text, result.edits
('age >= 18 & member', 1)
"""

from collections.abc import Generator, Sequence
from itertools import cycle, islice, repeat
from random import Random
from typing import TypeVar

from cegis.core.atoms import atom, relation_of
from cegis.core.history import History
from cegis.logic.boxes import Test
from cegis.logic.formula import Formula
from cegis.logic.points import to_bits
from cegis.logic.programs import Program
from cegis.logic.rule_lists import RuleList
from cegis.logic.types import Type
from cegis.runtime.budget import Budget
from cegis.solvers.sat import TOP, Undecided
from cegis.synthesis.edits.constants import FitKind, refitted
from cegis.synthesis.edits.encoding import MATCHED, Attempt, Encoding, Facts
from cegis.synthesis.edits.parts import Original, is_hole, parts_of
from cegis.synthesis.edits.slots import ANY_EDITS, TIERS

T = TypeVar("T")
Programs = dict[str, Program]
Checking = Generator[Programs, bool, T]  # yields candidates, and is sent whether each was accepted
EFFORT = 30_000  # conflicts, which take seconds: after that, any repair is better than a proof
GUESSING = 2_000  # for the plainer tiers, on which no proof rests
_MISTAKES_PER_SURVEY = 16  # most repairs are found before, and it costs about as much as these
_TABLE_GUESSES = 20  # rounds; more are seldom of use, and each is dearer than the last
# Every fourth fit halves, so that no rule can make the search crawl.
_FIT_KINDS: tuple[FitKind, ...] = ("guess", "guess", "guess", "halve")


class Search:
    """For outputs that share parts or constrain each other. It reads their problems' histories."""

    def __init__(self, original: Original, histories: Sequence[History], budget: Budget) -> None:
        self.original, self.histories, self.budget = original, histories, budget
        self.outputs = [name for history in histories for name in history.problem.outputs]
        self.facts = Facts(original, self.outputs)
        self.holes = sum(map(is_hole, parts_of(self.facts.roots)))
        self.best: Attempt | None = None  # accepted
        self.refuted = -1  # this many edits beside the holes are proved too few
        self.encoding, self.tier = Encoding(self.facts, 0, 1, budget), 0
        self._fit_kinds = cycle(_FIT_KINDS)
        self._mistakes = 0
        self._taken = [[0, 0] for _ in histories]  # of their examples and constraints
        self._relations: dict[tuple[str, int], Formula] = {}

    @property
    def spent(self) -> int:
        """The edits of the best repair, beside the holes."""
        return sum(edit.action != "fill" for edit in self.best.edits) if self.best else 0

    def programs(self, attempt: Attempt) -> Programs:
        return {name: self.original.program(name, attempt.edits) for name in self.outputs}

    def limit(self, budget: Budget) -> None:
        self.budget = self.encoding.sat.budget = budget

    def find(self) -> Checking[None]:
        count = 0
        while self.best is None:
            try:
                is_proving = count == self.refuted + 1
                yield from self._try(count, EFFORT if is_proving else EFFORT // 4)
                count += 1
            except Undecided:
                count += 1 + count // 2

    def lessen(self) -> Checking[None]:
        """Settle the counts that were passed over."""
        while self.spent > self.refuted + 1:
            yield from self._try(self.spent - 1, None)

    def _try(self, count: int, effort: int | None) -> Checking[None]:
        terms = self.encoding.terms
        while True:
            encoding = Encoding(self.facts, count, terms, self.budget)
            found, tier = yield from self._guess(encoding)
            found = found or (yield from self.accepted(encoding, [], effort))
            if found is not None:
                self.best, self.encoding, self.tier = found, encoding, tier
                return
            if not (self.facts.holes and encoding.solve([], effort)):
                self.refuted = count
                return
            terms += 1  # some values of the holes would do

    def _guess(self, encoding: Encoding) -> Checking[tuple[Attempt | None, int]]:
        """The plainest tiers first, each with little effort."""
        slots = encoding.slots
        # Rules that look alike are tried one by one, so a table may do better with a new one.
        rounds = _TABLE_GUESSES if self.facts.rows and encoding.count > 1 else None
        keep_cells: list[int] = []
        if encoding.count or self.facts.holes:
            for tier in TIERS:
                wanted = [slots.tiers[tier], *keep_cells]
                try:
                    found = yield from self.accepted(
                        encoding, wanted, GUESSING, rounds, is_guess=True
                    )
                    if found:
                        return found, tier
                except Undecided:
                    if self.facts.rows:
                        keep_cells = [-s.does[a] for s in slots.slots for a in ("replace", "or")]
        return None, ANY_EDITS

    def accepted(
        self,
        encoding: Encoding,
        assumptions: Sequence[int],
        effort: int | None,
        rounds: int | None = None,
        *,
        is_guess: bool = False,
    ) -> Checking[Attempt | None]:
        """The counterexample-guided loop. Unless it `is_guess`, None is a proof."""
        for _ in islice(repeat(None), rounds):
            focus = encoding.focus() if is_guess else TOP
            if not (attempt := encoding.solve([encoding.fills_holes, *assumptions, focus], effort)):
                return None
            fit_kind, known = next(self._fit_kinds), self._progress
            for index in attempt.by_index:
                attempt = refitted(attempt, index, fit_kind, self.facts.fields)
            if (yield from self.is_right(attempt)):
                return attempt
            if not is_guess:
                self._mistakes += 1
                if self._mistakes % _MISTAKES_PER_SURVEY == 0:
                    self._survey()
            assert known != self._progress, "the text of some edits is not what they mean"
        raise Undecided("search effort spent")

    def _survey(self) -> None:
        """A long list has many rules alike, and editing each would be refuted in a round of its
        own. So take a point of every rule, where its value is known."""
        if self.holes:
            return
        for history in self.histories:
            name = history.problem.outputs[0]
            old = self.original.program(name, [])
            if not (history.problem.is_function and isinstance(old, RuleList)):
                continue
            rng = Random(0)
            for box, _ in old.rules:
                tests = zip(old.signature, box, strict=True)
                point = old.signature.join([_member(f.type, test, rng) for f, test in tests])
                if (code := history.knowledge.value_at(point)) is not None:
                    self._require(name, point, code)

    @property
    def _progress(self) -> int:
        return len(self.facts.codes) + len(self.facts.required) + sum(map(sum, self._taken))

    def is_right(self, attempt: Attempt) -> Checking[bool]:
        """If not, the facts gain a point that shows it. What is known already costs no query."""
        self.budget.check()
        programs, facts = self.programs(attempt), self.facts
        wrong = list(islice(self.original.conflicts(attempt.edits), 1))
        point: int | None
        for point in wrong:
            facts.add(point)
        for history in self.histories:
            name = history.problem.outputs[0]
            unmatched = history.care & self.original.gaps(attempt.edits)
            if (point := unmatched.first(self.budget)) is not None:
                wrong.append(point)
                facts.add(point, atom(MATCHED, ""))
            is_function = history.problem.is_function
            if is_function and (point := history.knowledge.refute(programs[name])) is not None:
                wrong.append(point)
                self._require(name, point, history.knowledge.value_at(point))
        if wrong:
            return False
        is_accepted = yield programs
        for history, taken in zip(self.histories, self._taken, strict=True):
            examples = history.knowledge.examples if history.problem.is_function else {}
            for point, code in islice(examples.items(), taken[0], None):
                self._require(history.problem.outputs[0], point, code)
            for point, relation in history.constraints[taken[1] :]:
                facts.add(point, relation)
            taken[:] = len(examples), len(history.constraints)
        return is_accepted

    def _require(self, name: str, point: int, code: int) -> None:
        if (name, point) not in self._relations:
            output = self.original.outputs[name]
            bits = to_bits(point, len(self.facts.signature.bits))
            self._relations[name, point] = relation_of(output, output.type.value(int(code)), bits)
        self.facts.add(point, self._relations[name, point])


def _member(type: Type, test: Test | None, rng: Random) -> int:
    """A random code, which passes the test if that is easily done."""
    code = rng.randrange(type.count)
    if test is None or test.negated:
        return code
    if test.patterns:
        return code & ~test.patterns[0].mask | test.patterns[0].value
    return rng.randint(*test.spans[0]) if test.spans else code
