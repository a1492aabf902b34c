"""The best list and the best bound so far, and the stages that improve them.

>>> import cegis
>>> table = cegis.parse_spec("age: 0..120,fare\\n<6,0\\n6..11,0\\nany,5\\n", format="csv")
>>> print(cegis.simplify(table)["fare"].program)
if age < 12 then 0 else 5
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from random import Random

from cegis.logic.boxes import Kind
from cegis.logic.rule_lists import Form, RuleList
from cegis.logic.types import Type
from cegis.runtime.budget import Budget
from cegis.synthesis.minimize.boxes.descent import descend, iterated_descent
from cegis.synthesis.minimize.boxes.exact import Template, fits_at_any_size
from cegis.synthesis.minimize.boxes.labels import Draft, Labels, Sample, Shape
from cegis.synthesis.minimize.boxes.merging import Precedence
from cegis.synthesis.minimize.boxes.passes import complete, prune, tighten
from cegis.synthesis.minimize.boxes.polishing import polish, reading_order
from cegis.synthesis.minimize.boxes.sets import LabelledSets
from cegis.synthesis.minimize.boxes.witnesses import rule_witnesses, term_witnesses
from cegis.synthesis.minimize.effort import Effort, TooLarge

# Efforts, in steps of roughly a microsecond: together they let any list end within seconds.
_DESCENT = 2_000_000
_SEARCH = 1_200_000  # of which the first descent is a part
_PROOF = 1_200_000
_QUICK_PROOF = 150_000  # before any search: enough for a list of a few rules
_WITNESSES = 600_000
_TIES = 200_000
_ORDERS = 8  # that are tried for a list that reads better
_ENDLESS = sys.maxsize
_OPERATIONS_A_RULE = 60  # in one pass
_PASSES_A_ROUND = 4  # what a descent takes at least
_PATIENCE = 30  # rounds of the search that bring nothing
# SAT proves nothing useful of longer lists, or where a high bound is still far from the list.
_PROOF_RULES = 40
_PROOF_GAP = 100  # the bound times the rules above it


class Search:
    def __init__(self, target: Labels, shape: Shape, cost: str, budget: Budget) -> None:
        self.sets = LabelledSets(target, Effort(_ENDLESS, budget))
        self.shape, self.counts_rules, self.budget = shape, cost == "terms", budget
        self.kinds: list[Kind] = list(self.sets.kinds)  # of the tests that the bound allows for
        self.stated = self.draft = Draft([], 0)
        self.best: Draft | None = None
        self.sample: Sample = {}
        self.witnesses: list[Sample] = []
        self.rng = Random(0)
        self._must_reach_default = False
        # Each outcome but the default's needs a rule, and each rule but a last one a test.
        codes = self.sets.by_code.keys()
        self.fewest_rules = min(len(codes - {default}) for default in shape.defaults)
        self.fewest_tests = max(len(codes) - 1, 0)

    @property
    def bound(self) -> int:
        return self.fewest_rules if self.counts_rules else self.fewest_tests

    @property
    def is_proved(self) -> bool:
        return self.best is not None and self._cost(self.best)[0] <= self.bound

    def _cost(self, draft: Draft) -> tuple[int, int]:
        rules, tests = len(draft.rules), draft.tests
        return (rules, tests) if self.counts_rules else (tests, rules)

    def program(self, draft: Draft, type: Type, form: Form) -> RuleList:
        rules = draft.rules if form == "dl" else reading_order(self.sets.types, draft.rules)
        return RuleList(self.sets.signature, tuple(rules), draft.default, type, form)

    def _start_effort(self, steps: int) -> None:
        self.sets.effort = Effort(steps, self.budget)

    def _offer(self, draft: Draft, *, wins_ties: bool = False) -> bool:
        if not (self.shape.admits(draft) and self._is_allowed(draft)):
            return False
        if self.best is not None:
            new, old = self._cost(draft), self._cost(self.best)
            if new > old or (new == old and not wins_ties):
                return False
        self.best = draft
        return True

    def _is_allowed(self, draft: Draft) -> bool:
        """A default that no input reaches has been replaced, whatever the last line says."""
        return not self._must_reach_default or self._reaches_default(draft)

    def _reaches_default(self, draft: Draft) -> bool:
        stage = self.sets.effort
        self._start_effort(_ENDLESS)
        left = self.sets.by_code.get(draft.default, self.sets.empty)
        rivals = (box for box, code in draft.rules if code == draft.default)
        is_reached = bool(self.sets.outside(left, rivals))
        self.sets.effort = stage
        return is_reached

    def _offer_polished(
        self, draft: Draft, *, is_tight: bool = True, wins_ties: bool = True
    ) -> bool:
        """On an effort of its own: a list that was found is not lost, or left hard to read."""
        sets, stage = self.sets, self.sets.effort
        self._start_effort(_ENDLESS)
        if not is_tight:  # cutting a rule down in an untested field could cost it a test
            draft = tighten(sets, draft, Shape((), (), width=len(self.kinds)))
        # Where there are don't-cares the stated thresholds are no better than any others.
        stated = self.stated.rules if sets.is_total else ()
        draft = polish(sets, draft, stated, keeps_default=self.shape.keeps_default)
        stage.left -= _ENDLESS - sets.effort.left
        sets.effort = stage
        return self._offer(draft, wins_ties=wins_ties)

    def run(self, program: RuleList) -> Iterator[None]:
        """Yields whenever there may be news."""
        sets, self.stated = self.sets, Draft(list(program.rules), program.default)
        self._widen_kinds(program)
        self._offer(self.stated)
        yield
        self._must_reach_default = self.shape.keeps_default and self._reaches_default(self.stated)
        self.draft = prune(sets, self.stated)
        ends_in_default = self.draft.rules and not any(self.draft.rules[-1][0])
        if program.form == "dl" and ends_in_default and not self.shape.keeps_default:
            self.draft = prune(sets, Draft(self.draft.rules[:-1], self.draft.rules[-1][1]))
        one_pass = _OPERATIONS_A_RULE * sets.step * len(self.draft.rules)
        self._offer(self.draft)
        yield
        yield from self._stage(_DESCENT, self._descend(one_pass))
        search = sets.effort.left - (_DESCENT - _SEARCH)
        if len(self.draft.rules) <= _PROOF_RULES:
            yield from self._stage(_WITNESSES, self._find_witnesses())
            yield from self._stage(_QUICK_PROOF, self._prove())
        if search > _PASSES_A_ROUND * one_pass:
            yield from self._stage(search, self._iterated_descent())
        yield from self._stage(_WITNESSES, self._find_witnesses())
        if self.best is None:
            self.fit()
            yield
        yield from self._stage(_PROOF, self._prove())
        yield from self._stage(_TIES, self._break_ties())
        yield from self._stage(_TIES, self._open_intervals())

    def _widen_kinds(self, program: RuleList) -> None:
        """Where it has a test that is not simple, the bound must hold for lists with such tests."""
        for box, _ in program.rules:
            for field, (type, test) in enumerate(zip(self.sets.types, box, strict=True)):
                if test and not test.is_simple(type) and self.kinds[field] != "set":
                    is_mask = len(test.patterns) == 1 and not (test.spans or test.negated)
                    self.kinds[field] = "pattern" if is_mask else "set"

    def _stage(self, steps: int, work: Iterator[None]) -> Iterator[None]:
        self._start_effort(steps)
        with suppress(TooLarge):
            yield from work

    def _descend(self, one_pass: int) -> Iterator[None]:
        if _PASSES_A_ROUND * one_pass < _DESCENT:
            self.draft = descend(self.sets, self.draft, self.shape, _DESCENT // 2 + one_pass)
            self._offer_polished(self.draft)
        else:  # there is only time to merge the rules as they are, once
            order = Precedence(self.sets, self.draft, rough=True)
            with suppress(TooLarge):
                order.merge()
            self._start_effort(_DESCENT)
            self._offer(order.ordered())
        yield

    def _iterated_descent(self) -> Iterator[None]:
        drafts = iterated_descent(self.sets, self.draft, self.shape, self.rng, self._is_allowed)
        idle = 0
        while idle < _PATIENCE and not self.is_proved:
            idle += 1
            if draft := next(drafts):
                is_shorter = len(draft.rules) < len(self.draft.rules)
                self.draft = draft
                if self._offer_polished(draft, wins_ties=False):
                    idle = 0
                    yield
                if is_shorter and len(draft.rules) <= _PROOF_RULES:
                    yield from self._find_witnesses()

    def _find_witnesses(self) -> Iterator[None]:
        sets, draft, rng = self.sets, self.draft, self.rng
        if self.is_proved:
            return
        found = rule_witnesses(sets, draft, self.kinds, rng)
        self.fewest_tests = max(self.fewest_tests, len(found))
        if not self.counts_rules:
            tests = rule_witnesses(sets, draft, self.kinds, rng, by_test=True)
            self.fewest_tests = max(self.fewest_tests, len(tests))
        if self.shape.is_flat and self.kinds == sets.kinds:
            found = max(term_witnesses(sets, draft, rng), found, key=len)
        self.witnesses = max(self.witnesses, found, key=len)
        self.fewest_rules = max(self.fewest_rules, len(found))
        if len(found) > 1:
            self.fewest_tests = max(self.fewest_tests, len(found))
        yield

    def _template(self, size: int) -> Template:
        return Template(self.sets, self.shape, self.kinds, size, self.sample, self.witnesses)

    def _prove(self) -> Iterator[None]:
        """Raise the bound one step at a time, until a list meets it."""
        most = _ENDLESS if self.shape.max_size is None else self.shape.max_size
        while self.best and len(self.best.rules) <= _PROOF_RULES and not self.is_proved:
            if self.fewest_rules * (len(self.best.rules) - self.fewest_rules) > _PROOF_GAP:
                return
            if self.counts_rules:
                found = self._template(self.fewest_rules).fit()
                if found is None:
                    self.fewest_rules += 1
            else:  # a rule with no test is of use only as the whole of a DNF
                size = min(max(self.fewest_tests, 1), most)
                found = self._template(size).fit(self.fewest_tests)
                if found is None:
                    self.fewest_tests += 1
            if found and not self._offer_polished(found, is_tight=False):
                return  # it does without the default, so the bound is as high as it gets
            yield

    def _break_ties(self) -> Iterator[None]:
        while self.best and 0 < len(self.best.rules) <= _PROOF_RULES and self.is_proved:
            size, tests = len(self.best.rules), self.best.tests
            fewer = (size, tests - 1) if self.counts_rules else (size - 1, tests)
            if fewer[0] < self.fewest_rules or fewer[1] < self.fewest_tests:
                return
            if not (found := self._template(fewer[0]).fit(fewer[1])):
                return
            if not self._offer_polished(found, is_tight=False):
                return
            yield

    def _open_intervals(self) -> Iterator[None]:
        """Where thresholds are free, another order of the rules may need fewer closed intervals."""
        if self.sets.is_total or self.best is None or self.shape.is_flat:
            return
        for _ in range(_ORDERS):
            before = self.best
            if not self._closed_intervals(before):
                return
            tight = tighten(self.sets, before, self.shape)
            self._offer_polished(Precedence(self.sets, tight).ordered(self.rng))
            if self._closed_intervals(self.best) < self._closed_intervals(before):
                yield
            elif self._cost(self.best) == self._cost(before):
                self.best = before

    def _closed_intervals(self, draft: Draft) -> int:
        return sum(
            kind == "interval" and 0 < low < high < type.count - 1
            for box, _ in draft.rules
            for kind, type, test in zip(self.kinds, self.sets.types, box, strict=True)
            for low, high in (test.spans if test else ())
        )

    def fit(self) -> None:
        """Find any list of the shape, unless there is none."""
        sets, shape, most = self.sets, self.shape, self.shape.max_size
        self._start_effort(_ENDLESS if most is None and shape.width is None else _SEARCH)
        with suppress(TooLarge):
            for default in shape.defaults[:2]:
                room = _ENDLESS if most is None else 4 * most + 8
                if draft := complete(sets, [], default, shape, self.rng, room):
                    self._offer_polished(descend(sets, draft, shape))
        self._start_effort(_ENDLESS)
        for size in count(self.fewest_rules):
            if self.best or (most is not None and size > most):
                return
            if found := Template(sets, shape, sets.kinds, size, self.sample, self.witnesses).fit():
                self._offer_polished(found, is_tight=False)
            elif not fits_at_any_size(sets, shape, self.sample):
                return
