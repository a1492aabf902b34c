"""The nearest point under any spec: a counterexample to the constant that holds at the start."""

import math
from collections.abc import Mapping
from fractions import Fraction
from random import Random

from cegis.core.answers import Counterexample
from cegis.core.rules.builtin import L1, AnyMismatch, Hamming
from cegis.core.rules.rule import Query, Rule
from cegis.logic.bitsets import evaluate
from cegis.logic.boxes import box_formula
from cegis.logic.formula import const
from cegis.logic.points import to_values
from cegis.oracles.checker import EquivalenceChecker
from cegis.oracles.contrast.request import Found, Request
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError
from cegis.solvers.intervals import weight_list

_FINEST_WEIGHT = 1_000_000  # a weight is taken as a fraction with at most this denominator


class FormulaSearch:
    """With `rule`, that one ranks the points unless a request has weights of its own."""

    def __init__(
        self, checker: EquivalenceChecker, rng: Random, rule: Hamming | None = None
    ) -> None:
        self._checker, self._rng, self._rule = checker, rng, rule
        self._spec = spec = checker.spec
        if not spec.is_function:
            raise InputError("a contrast needs one `output` that is a function of the inputs")
        self.signature, self.output = spec.signature, spec.field_of(spec.outputs[0])

    def label(self, point: list[int]) -> int:
        labels = self._labels(point)
        if len(labels) != 1:
            raise InputError(f"the spec fixes no value of {self.output.name} at this input")
        return labels[0]

    def _labels(self, point: list[int]) -> list[int]:
        spec = self._spec
        values = to_values(self.signature.join(point), spec.inputs)
        is_assumed, *allowed = evaluate([spec.assume, *spec.allowed.values()], values)
        return [code for code, ok in zip(spec.allowed, allowed, strict=True) if ok and is_assumed]

    def nearest(self, request: Request, budget: Budget) -> Found | None:
        spec, among = self._spec, box_formula(self.signature, request.allowed)
        constant = request.label
        if request.target is not None:
            if request.target not in spec.allowed:
                return None
            among &= spec.requires(request.target)
            constant = int(request.target == 0)
        bits = reversed(self.output.bits)
        functions = {bit: const(constant >> place & 1) for place, bit in enumerate(bits)}
        rule, unit = self._ranking(request)
        query = Query(spec.inputs, self.signature.join(request.start), signature=self.signature)
        if request.radius is not None and isinstance(rule, Hamming):
            metric = rule.metric(query)
            among &= metric.within(math.floor(Fraction(str(request.radius)) * unit * metric.unit))
        answer = self._checker.answer(functions, rule, query, self._rng, budget, among)
        if not isinstance(answer, Counterexample):
            return None
        point = self.signature.codes(int(answer.point or "0", 2))
        labels = self._labels(point)
        return Found(point, labels[0] if len(labels) == 1 else None, answer.distance / unit)

    def _ranking(self, request: Request) -> tuple[Rule, int]:
        """The rule, and by how much its whole weights multiply distances."""
        if not request.must_be_nearest:
            return AnyMismatch(), 1
        if self._rule is not None and request.weights == self._rule.weights:
            return self._rule, 1
        if request.metric == "l2":
            raise InputError("the rule l2 needs a rule table or a tree; choose l1")
        weights, unit = self._whole(request.weights)
        return (L1 if request.metric == "l1" else Hamming)(weights=weights), unit

    def _whole(self, weights: Mapping[str, float] | None) -> tuple[dict[str, int], int]:
        listed = weight_list(self.signature, weights)
        exact = [Fraction(weight).limit_denominator(_FINEST_WEIGHT) for weight in listed]
        unit = math.lcm(*(weight.denominator for weight in exact))
        return dict(zip(self.signature.names, (int(w * unit) for w in exact), strict=True)), unit
