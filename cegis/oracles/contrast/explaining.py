"""Contrasts and reasons as a verifier's caller asks for them."""

from collections.abc import Collection, Mapping
from random import Random
from typing import Any

from attrs import evolve

from cegis.core.answers import Counterexample, NoneNearby
from cegis.core.contrast.ranges import as_tests
from cegis.core.rules.builtin import L1, Hamming
from cegis.logic.boxes import Box, Test
from cegis.logic.types import Float
from cegis.oracles.checker import EquivalenceChecker
from cegis.oracles.contrast.boxes import BoxSearch
from cegis.oracles.contrast.formulas import FormulaSearch
from cegis.oracles.contrast.request import Found, Request, Search
from cegis.oracles.contrast.rows import as_row, plain
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError


def search_for(checker: EquivalenceChecker, rng: Random, rule: Hamming | None = None) -> Search:
    """The fastest that suits the spec. All find the same point, unless the rule leaves it open."""
    is_usual = rule is None or (type(rule) in (Hamming, L1) and rule.ties == "smallest")
    if is_usual and checker.spec.is_function and (boxes := BoxSearch.of(checker.spec)):
        return boxes
    return FormulaSearch(checker, rng, rule)


class Start:
    """The point that is to be explained."""

    def __init__(self, search: Search, given: Any) -> None:
        self._search, self._signature = search, search.signature
        row = as_row(given)
        if isinstance(row, list) and len(row) != len(self._signature):
            raise InputError(f"the point has {len(row)} values, for {len(self._signature)} inputs")
        point = self._signature.point(row, "the anchor")
        self.codes, self.values = self._signature.codes(point), self._signature.values(point)
        if isinstance(row, list):
            row = dict(zip(self._signature.names, row, strict=True))
        for field in self._signature:
            if isinstance(field.type, Float) and isinstance(row, Mapping):
                self.values[field.name] = float(row[field.name])  # it was rounded
        self.label = search.label(self.codes)

    def request(
        self, to: Any, fixed: Collection[str], within: Mapping[str, Any] | None, **ranking: Any
    ) -> Request:
        allowed = list(as_tests(self._signature, within or {}))
        for name, ends in (within or {}).items():
            index = self._signature.index(name)
            if self._is_rounded_out(index, ends):
                own = self.codes[index]
                allowed[index] = Test.of([*(allowed[index] or Test()).spans, (own, own)])
        for name in [fixed] if isinstance(fixed, str) else fixed:
            index = self._signature.index(name)
            own_test = self._only(index)
            allowed[index] = own_test.meet(allowed[index] or own_test)
        target = None if to is ... else self._search.output.code(plain(to))
        return Request(self.codes, self.label, tuple(allowed), target, **ranking)

    def _is_rounded_out(self, index: int, ends: Any) -> bool:
        field = self._signature.fields[index]
        if not isinstance(field.type, Float) or isinstance(ends, set | frozenset):
            return False
        (low, high), value = ends, self.values[field.name]
        return bool((low is None or low <= value) and (high is None or value <= high))

    def _only(self, index: int) -> Test:
        return Test(((self.codes[index], self.codes[index]),))

    def answer(self, found: Found | None) -> Counterexample | NoneNearby:
        if found is None:
            return NoneNearby()
        signature, output = self._signature, self._search.output
        expected = None if found.label is None else output.type.value(found.label)
        answer = Counterexample.at(
            signature,
            signature.join(found.point),
            {output.name: expected},
            {output.name: output.type.value(self.label)},
            int(found.distance) if found.distance % 1 == 0 else found.distance,
            nulls=(output.name,) if expected is None and found.label is not None else (),
            lower_bound=found.lower_bound,
        )
        codes = zip(signature.names, found.point, self.codes, strict=True)
        kept = {name: self.values[name] for name, code, own in codes if code == own}
        return evolve(answer, inputs={**answer.inputs, **kept})

    def reason(self, budget: Budget) -> dict[str, Any]:
        """Free one field after another, the last first, for as long as the label cannot change."""
        held = set(range(len(self._signature)))
        for index in reversed(range(len(self._signature))):
            allowed: Box = tuple(
                self._only(other) if other in held - {index} else None
                for other in range(len(self.codes))
            )
            request = Request(self.codes, self.label, allowed, must_be_nearest=False)
            if self._search.nearest(request, budget) is None:
                held.remove(index)
        return {
            name: self.values[name] for i, name in enumerate(self._signature.names) if i in held
        }
