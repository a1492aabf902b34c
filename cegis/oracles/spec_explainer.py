"""A spec that answers contrastive or membership queries, in place of equivalence queries."""

from random import Random
from typing import Any

from attrs import evolve

from cegis.core.contrast.promise import CONTRAST, MEMBERSHIP, Explanation, Promise
from cegis.core.questions import Problem, Question
from cegis.logic.spec import Spec
from cegis.oracles.checker import EquivalenceChecker
from cegis.oracles.contrast.explaining import search_for
from cegis.oracles.contrast.request import Request, Search
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for
from cegis.solvers.intervals import METRICS


class SpecExplainer(SpecOracle):
    """Where the promise names no metric, it answers by `l1`."""

    kinds = (CONTRAST, MEMBERSHIP)

    def __init__(self, spec: Spec, promise: Promise, backend: str = "auto") -> None:
        super().__init__(spec, backend)
        self._promise = promise
        self._searches: dict[str, Search] = {}

    def problems(self) -> list[Problem]:
        problems = super().problems()
        for problem in problems:
            spec = self._spec(problem.outputs)
            if not problem.is_function or not _is_total(spec):
                raise InputError(
                    f"{self._promise.kind} queries need one label at every input, and "
                    f"{problem.outputs[0]} has don't-cares or is part of a relation",
                    spec.source,
                )
        return [evolve(problem, promise=self._promise) for problem in problems]

    def search(self, output: str) -> Search:
        if output not in self._searches:
            checker = EquivalenceChecker(self._spec((output,)), self._backend)
            self._searches[output] = search_for(checker, Random(0))
        return self._searches[output]

    def ask(self, question: Question) -> Any:
        search, promise = self.search(question.output), self._promise
        start = search.signature.codes(question.subject)
        label = search.label(start)
        if question.kind == MEMBERSHIP:
            return Explanation(label)
        allowed = question.within.tests(search.signature)
        metric = promise.metric if promise.metric in METRICS else "l1"
        request = Request(start, label, allowed, metric=metric, weights=promise.weights)
        found = search.nearest(request, question.budget)
        return Explanation(label, None if found is None else search.signature.join(found.point))

    def settings(self) -> dict[str, Any]:
        return self._promise.to_json()


def _is_total(spec: Spec) -> bool:
    valid = spec.signature.valid
    if spec.is_stated and spec.assume is valid:
        return True
    return engine_for(spec.inputs).find(valid, ~spec.care) is None
