"""An oracle made of a service that explains a label by the nearest input with another."""

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, Self

from attrs import evolve

from cegis import formats
from cegis.core.contrast.promise import CONTRAST, NO_METRIC, UNKNOWN_METRIC, Explanation, Promise
from cegis.core.contrast.ranges import ranges_of
from cegis.core.counter import Record
from cegis.core.oracle import Oracle
from cegis.core.questions import Problem, Question
from cegis.core.rules.builtin import L1, Hamming
from cegis.core.rules.registry import parse_weights
from cegis.core.rules.rule import Rule
from cegis.logic.fields import Signature, as_signature
from cegis.oracles.contrast.rows import as_row, plain
from cegis.runtime.errors import CegisError, InputError, OracleError
from cegis.solvers.intervals import METRICS, has_distances, weight_list

Weights = Mapping[str, float] | str | None


class CounterfactualOracle(Oracle):
    """Calls `explain(point, within)`, which gives `(label, nearest)`. Each call is one query.

    `point` maps each field to a value, and `within` maps each to `(low, high)`, or for an enum or a
    bool to a set. `nearest` is a point within those ranges that has another label, or None if there
    is none. A function without `within` searches everywhere.

    By default the metric is unknown, but grows with each field's distance. `rule` names a known one
    ("l1", "l2" or "hamming", with `weights`), and "any" promises nothing. `box_of` promises that
    the inputs with that one of two labels form a single box.
    """

    kinds = (CONTRAST,)

    def __init__(
        self,
        explain: Callable[..., tuple[Any, Any]],
        inputs: str | Signature,
        *,
        output: str = "y0",
        rule: str | Rule | None = None,
        weights: Weights = None,
        box_of: Any = None,
    ) -> None:
        if not callable(explain):
            raise InputError(f"the oracle {explain!r} is not callable")
        self._explain = explain
        self.source = f"<function {getattr(explain, '__name__', type(explain).__name__)}>"
        self.declare(inputs if isinstance(inputs, str) else as_signature(inputs), output)
        self._output, *others = formats.parse_signature(output)
        if others:
            raise InputError(f"a counterfactual oracle has one output, not {output!r}")
        self._within_is_keyword, takes_ranges = _parameters(explain)
        self.promise = promise_of(self.signature, rule, weights)
        self.promise = evolve(
            self.promise, takes_ranges=takes_ranges, box_of=self._box_code(box_of)
        )

    def _box_code(self, label: Any) -> int | None:
        if label is None:
            return None
        has_corners = all(has_distances(f.type) or f.type.count == 2 for f in self.signature)
        is_strict = self.promise.metric not in (NO_METRIC, "hamming")
        is_weighed = all(weight_list(self.signature, self.promise.weights))
        if not (has_corners and is_strict and is_weighed and self._output.type.count == 2):
            raise InputError(
                "box_of needs two labels, fields that are numbers or bools, and a metric that "
                "grows with each of them"
            )
        return self._output.code(label)

    def promising(self, rule: str | Rule | None, weights: Weights) -> Self:
        """The same oracle, believed to follow this metric."""
        other = copy(self)
        new = promise_of(self.signature, rule, weights)
        other.promise = evolve(self.promise, metric=new.metric, weights=new.weights)
        if self.promise.box_of is not None:
            other._box_code(self._output.type.value(self.promise.box_of))
        return other

    def problems(self) -> list[Problem]:
        return [evolve(problem, promise=self.promise) for problem in super().problems()]

    def settings(self) -> Record:
        return {"function": self.source, **self.promise.to_json()}

    def ask(self, question: Question) -> Explanation:
        reply = self._call(question)
        place = self.signature.text(question.subject)
        if not isinstance(reply, tuple | list) or len(reply) != 2:
            raise OracleError(f"{self.source} must return (label, nearest), not {reply!r}")
        label, nearest = reply
        try:
            code = self._output.code(plain(label))
            if nearest is not None:
                nearest = self.signature.point(as_row(nearest), "the nearest point")
        except InputError as error:
            raise OracleError(f"{self.source} at {place}: {error.cause}") from None
        return Explanation(code, nearest)

    def _call(self, question: Question) -> Any:
        point = self.signature.values(question.subject)
        within = ranges_of(self.signature, question.within)
        try:
            if self._within_is_keyword:
                return self._explain(point, within=within)
            if self.promise.takes_ranges:
                return self._explain(point, within)
            return self._explain(point)
        except (CegisError, MemoryError):
            raise
        except Exception as error:
            place = self.signature.text(question.subject)
            raise OracleError(f"{self.source} raised {error!r} at {place}") from error


def promise_of(signature: Signature, rule: str | Rule | None, weights: Weights) -> Promise:
    """The metric that a rule's name, or a built-in rule, stands for."""
    given: Mapping[str, float] | None = (
        parse_weights(weights) if isinstance(weights, str) else weights
    )
    if isinstance(rule, Hamming) and type(rule) in (Hamming, L1):
        given = given or rule.weights
        rule = "l1" if isinstance(rule, L1) else "hamming"
    metric = {None: UNKNOWN_METRIC, "weighted": "hamming"}.get(rule, rule)  # type: ignore[arg-type]
    if metric not in (*METRICS, UNKNOWN_METRIC, NO_METRIC):
        cause = f"a counterfactual's rule is {', '.join(METRICS)}, {UNKNOWN_METRIC} or {NO_METRIC}"
        raise InputError(f"{cause}, not {getattr(rule, 'name', rule)!r}")
    if given and metric not in METRICS:
        raise InputError(f"weights go with the rules {', '.join(METRICS)}")
    weight_list(signature, given)
    return Promise(metric=str(metric), weights=given)


def _parameters(explain: Callable[..., object]) -> tuple[bool, bool]:
    """Whether `within` is taken by that name, and whether it is taken at all."""
    others = list(inspect.signature(explain).parameters.values())[1:]
    for parameter in others:
        if parameter.name == "within" and parameter.kind is not parameter.POSITIONAL_ONLY:
            return True, True
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return False, any(p.kind in positional and p.default is p.empty for p in others)
