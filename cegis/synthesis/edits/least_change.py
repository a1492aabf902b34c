"""Of the repairs with the fewest edits, prefer the one that changes the value at fewest inputs.

Each repair has its constants drawn in as far as the spec lets them. The next must then spare one
of some inputs that it changes, as any better repair does. This is a search of bounded effort, and
nothing is claimed of its result but that it meets the spec.
"""

from functools import reduce
from itertools import product
from operator import or_
from random import Random
from typing import Any

from cegis.core.questions import functions_of
from cegis.logic.boxes import Test
from cegis.logic.formula import any_of
from cegis.solvers.diagram import Diagram, Nodes
from cegis.solvers.sat import Undecided
from cegis.synthesis.edits.constants import FitKind, ends_of, halfway, narrowest, refitted
from cegis.synthesis.edits.encoding import Attempt
from cegis.synthesis.edits.parts import Cases, Edit, Leaf, Measure, NewTest, parts_of
from cegis.synthesis.edits.search import EFFORT, Checking, Search
from cegis.synthesis.edits.slots import NEW_TESTS, SAME_TESTS, TIERS, WITH_TEST

_REPAIRS_PER_TIER = 20  # small programs run out of better ones well before
_MOVES = 100  # halving takes some 32 for each end of a span
_DRAWS = 8  # a repair that changes half as much is missed once in 256 times


def polish(search: Search) -> Checking[None]:
    yield from _without_constants(search)
    if search.holes:
        yield from _rounded(search)
    elif search.spent:
        yield from _LeastChange(search).improve()


def _without_constants(search: Search) -> Checking[None]:
    """A test that always or never holds is better dropped, alone or with its rule."""
    sat, slots = search.encoding.sat, search.encoding.slots
    writes = [sat.any_of(slot.does[action] for action in WITH_TEST) for slot in slots.slots]
    while search.best is not None:
        tests = [edit.test for edit in search.best.edits if edit.action in WITH_TEST]
        if all(
            t.tests and not any(x == Test() or x.is_any(m.type) for m, x in t.tests.items())
            for t in tests
        ):
            return
        fewer = [slots.tiers[search.tier], sat.at_most(len(tests) - 1, writes)]
        if (found := (yield from search.accepted(search.encoding, fewer, EFFORT))) is None:
            return
        search.best = found


def _rounded(search: Search) -> Checking[None]:
    """Holes have no old behaviour to keep, so they get round constants."""
    assert search.best is not None
    for index, edit in search.best.by_index.items():
        if edit.action == "fill":
            other = refitted(search.best, index, "round", search.facts.fields)
            if other != search.best and (yield from search.is_right(other)):
                search.best = other


class _LeastChange:
    def __init__(self, search: Search) -> None:
        self._search, signature = search, search.original.signature
        self._diagram = diagram = Diagram(signature.bits, search.budget)
        self._old = {name: search.original.program(name, []) for name in search.outputs}
        self._functions = functions_of(self._old)
        # Where the spec fixes every value, all repairs change the same inputs.
        self._open = diagram.bits(signature.valid)
        if all(history.problem.is_function for history in search.histories):
            space: Any = diagram
            cares: list[Any] = [history.knowledge.care_bits(space) for history in search.histories]
            self._open &= reduce(or_, (self._open ^ self._open & care for care in cares))
        self._rng = Random(0)
        self._spared: list[int] = []  # literals: the old value stays at a drawn point

    def improve(self) -> Checking[None]:
        search = self._search
        if not self._open:
            return
        assert search.best is not None
        search.best = latest = yield from self._drawn_in(search.best)
        least, encoding = self._cost(latest), search.encoding
        # A new term, or `| income == 51200`, only memorises an example. A list is made for that.
        has_rules = any(isinstance(part, Cases) for part in parts_of(search.facts.roots))
        last = len(TIERS) if has_rules or search.tier > NEW_TESTS else NEW_TESTS + 1
        if search.tier == SAME_TESTS and not has_rules:
            encoding.slots.forbid_new_constants()
        for tier in TIERS[search.tier : last]:
            for _ in range(_REPAIRS_PER_TIER):
                if not least:
                    return
                self._demand_better(latest)
                try:
                    found = yield from self._next(encoding.slots.tiers[tier])
                except Undecided:
                    found = None
                if found is None:
                    break
                latest = yield from self._drawn_in(found)
                if (cost := self._cost(latest)) < least:
                    search.best, least = latest, cost

    def _changed(self, attempt: Attempt) -> Nodes:
        new = functions_of(self._search.programs(attempt))
        differs = any_of(new[bit] ^ old for bit, old in self._functions.items())
        return self._open & self._diagram.bits(differs)

    def _cost(self, attempt: Attempt) -> int:
        return self._changed(attempt).bit_count()

    def _demand_better(self, attempt: Attempt) -> None:
        encoding, changed, spared = self._search.encoding, self._changed(attempt), list[int]()
        while changed and len(spared) < _DRAWS:
            point = self._draw(changed)
            changed ^= self._diagram.single(point)
            literals, same = encoding.values_at(point), []
            for name, program in self._old.items():
                code, bits = program.code_at(point), self._search.original.outputs[name].bits
                same += [
                    literals[b] * (1 if code >> i & 1 else -1) for i, b in enumerate(bits[::-1])
                ]
            spared.append(encoding.sat.all_of(same))
        encoding.sat.add(spared)
        encoding.sat.add([-literal for literal in attempt.outline])
        self._spared += spared

    def _draw(self, points: Nodes) -> int:
        for column in self._diagram.columns:
            ones = points & column
            is_one = self._rng.random() * points.bit_count() < ones.bit_count()
            points = ones if is_one else points ^ ones
        return self._diagram.lowest(points) or 0

    def _next(self, tier: int) -> Checking[Attempt | None]:
        """One that spares many of the points drawn so far."""
        search, wishes = self._search, self._spared[:]
        while True:
            found = yield from search.accepted(search.encoding, [tier, *wishes], EFFORT)
            if found is not None:
                return found
            core = sorted(set(search.encoding.sat.core()).intersection(wishes))
            if not core:
                return None
            dropped = self._rng.sample(core, (len(core) + 1) // 2)
            wishes = [wish for wish in wishes if wish not in dropped]

    def _drawn_in(self, attempt: Attempt) -> Checking[Attempt]:
        for index, edit in attempt.by_index.items():
            if edit.test.tests or attempt.is_rule(index):
                options = [attempt, *(yield from self._reopened(attempt, index))]
                for start, fit_kind in product(options[:], _fit_kinds(edit)):
                    options.append((yield from self._moved(start, index, fit_kind)))
                attempt = min(options, key=self._cost)
                if attempt.is_rule(index):
                    for measure in attempt.by_index[index].test.tests:
                        attempt = yield from self._without(attempt, index, measure)
        return attempt

    def _reopened(self, attempt: Attempt, index: int) -> Checking[list[Attempt]]:
        """A test that holds nowhere may keep one end of the old one."""
        edit, found = attempt.by_index[index], []
        leaf, test = edit.part, edit.test
        if isinstance(leaf, Leaf) and leaf.measure and test.tests.get(leaf.measure) == Test():
            type = leaf.measure.type
            old = leaf.test if leaf.negated == test.negated else leaf.test.complement(type)
            for code in dict.fromkeys(ends_of(old, leaf.measure)):
                one = narrowest(leaf.measure, code)
                other = attempt.with_test(index, NewTest({leaf.measure: one}, test.negated))
                if (yield from self._search.is_right(other)):
                    found.append(other)
        return found

    def _moved(self, attempt: Attempt, index: int, fit_kind: FitKind) -> Checking[Attempt]:
        """As far towards that kind of fit as the spec allows, by halves."""
        search, fields = self._search, self._search.facts.fields
        for _ in range(_MOVES):
            if (goal := refitted(attempt, index, fit_kind, fields)) == attempt:
                break
            if (yield from search.is_right(goal)):
                return goal
            ends = attempt, refitted(attempt, index, fit_kind, fields)
            middle = attempt.with_test(index, halfway(*(a.by_index[index].test for a in ends)))
            if middle not in ends and (yield from search.is_right(middle)):
                attempt = middle
        return attempt

    def _without(self, attempt: Attempt, index: int, measure: Measure) -> Checking[Attempt]:
        """A rule loses a test that spares nothing."""
        test = attempt.by_index[index].test
        rest = {other: t for other, t in test.tests.items() if other is not measure}
        wider = attempt.with_test(index, NewTest(rest, test.negated))
        is_alike = self._changed(wider) == self._changed(attempt)
        return wider if is_alike and (yield from self._search.is_right(wider)) else attempt


def _fit_kinds(edit: Edit) -> list[FitKind]:
    if edit.action != "replace":
        return ["wide" if (edit.action == "and") != edit.test.negated else "narrow"]
    is_moved = isinstance(edit.part, Leaf) and edit.part.measure in edit.test.tests
    return ["near"] if is_moved else ["narrow", "wide"]
