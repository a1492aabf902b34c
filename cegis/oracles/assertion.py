"""The verifier as an assertion, for test suites."""

import ast
from typing import Any

from cegis.core.answers import Answer, Counterexample, Verified
from cegis.formats.conditions.values import Values
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import TRUE
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, value_text
from cegis.oracles.coerce import conditions_of, is_formula, refuse_ambiguous
from cegis.oracles.forms import (
    Assumptions,
    Inputs,
    SpecLike,
    inputs_of,
    is_function,
    pinned,
    python_tree,
)
from cegis.oracles.verifier import CandidateLike, Verifier
from cegis.runtime.budget import Budget, Stopped


def assert_equivalent(
    expected: SpecLike,
    actual: CandidateLike,
    *,
    inputs: Inputs | None = None,
    assume: Assumptions | None = None,
    by_position: bool = False,
    timeout: float | None = None,
) -> None:
    """Raise AssertionError, showing the smallest counterexample, unless equivalence is proved.

    Two Python expressions must have equal values, not only the same truth. Two functions must
    return equal values and raise the same classes of exceptions. They are read, and never run.
    """
    __tracebackhide__ = True  # pytest then points at the caller
    assumed = conditions_of(assume)
    refuse_ambiguous(expected, actual, *assumed)
    if is_function(expected) and not by_position:
        return _assert_same_function(expected, actual, inputs, assumed, timeout)
    difference = None
    if is_formula(expected) and is_formula(actual) and not by_position:
        is_declared = isinstance(inputs, Signature) or (isinstance(inputs, str) and ":" in inputs)
        if not is_declared:
            expected, actual, *assumed = map(pinned, (expected, actual, *assumed))
        # Either side may mention inputs that cancel out.
        inputs = inputs_of([expected, actual, *assumed], inputs, assumed, are_all=True)
        one, other = (python_tree(side, declared=is_declared) for side in (expected, actual))
        if one is not None and other is not None:
            difference = _Difference.of(one, other, inputs)
    answer: Answer
    if difference is None:
        with Verifier(expected, inputs=inputs, assume=assumed, rule="smallest") as verifier:
            answer = verifier.check(actual, by_position=by_position, timeout=timeout)
    else:
        with Verifier(difference.same, assume=assumed, rule="smallest") as verifier:
            answer = verifier.check(TRUE, timeout=timeout)
    if isinstance(answer, Counterexample):
        raise AssertionError(f"not equivalent: {difference.at(answer) if difference else answer}")
    if not isinstance(answer, Verified):
        raise AssertionError(f"equivalence is undecided: {answer}")


def _assert_same_function(
    expected: Any, actual: Any, inputs: Inputs | None, assumed: list[Any], timeout: float | None
) -> None:
    __tracebackhide__ = True
    from cegis.oracles.rewrites import deciding_lines, pair_of, verdict

    budget = Budget().within(timeout)
    try:
        pair = pair_of(expected, actual, inputs=inputs, assume=assumed, budget=budget)
    except Stopped as stop:
        raise AssertionError(f"equivalence is undecided: {stop}") from None

    def check(spec: Spec, programs: Any) -> Any:
        with Verifier(spec, rule="smallest") as verifier:
            return verifier.check(programs, timeout=budget.remaining())

    answer = verdict(pair, check)
    if isinstance(answer, Counterexample):
        lines = "".join(f"\n  {line}" for line in deciding_lines(pair, answer).values())
        raise AssertionError(f"not equivalent: {answer}{lines}")
    if not isinstance(answer, Verified):
        raise AssertionError(f"equivalence is undecided: {answer}")


class _Difference:
    """Of two expressions whose values are not only True and False."""

    def __init__(self, one: ast.expr, other: ast.expr, signature: Signature) -> None:
        self._signature, self._values = signature, Values(signature)
        self._sides = self._values.cases(one), self._values.cases(other)

    @classmethod
    def of(cls, one: ast.expr, other: ast.expr, inputs: Any) -> "_Difference | None":
        """None for two conditions."""
        signature = (
            inputs if isinstance(inputs, Signature) else Signature(tuple(map(Field, inputs)))
        )
        found = cls(one, other, signature)
        are_conditions = all(
            not computed and set(constants) <= {False, True} for constants, computed in found._sides
        )
        return None if are_conditions else found

    @property
    def same(self) -> FieldExpression:
        return FieldExpression(self._signature, BOOL, (self._values.same(*self._sides),), "")

    def at(self, answer: Counterexample) -> str:
        point = int(answer.point or "0", 2)
        wanted, found = (value_text(self._values.at(side, point)) for side in self._sides)
        return f"at {self._signature.text(point)} the value should be {wanted}, but is {found}"
