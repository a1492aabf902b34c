"""The value of an expression on all inputs at once: each term that it may be, and where.

Which fields there are, and how finely each must be divided, is known only when a whole model has
been evaluated. So each test on an input is at first a variable of its own, a *condition*.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import product

from attrs import Factory, define

from cegis.formats.feel.checks import ANY, Check, Compare, Not, passes
from cegis.formats.feel.terms import NO, NULL, YES, Constant, Term, is_op, text_of
from cegis.formats.limits import MAX_DECISION_VALUES
from cegis.formats.text import shown
from cegis.logic.formula import FALSE, TRUE, Formula, all_of, any_of, const, var
from cegis.runtime.errors import InputError

Cases = dict[Term, Formula]  # exactly one of the formulas holds at each input
Truth = tuple[Formula, Formula]  # where a value is true, and where false; elsewhere it is null
_MAX_COMBINATIONS = 10 * MAX_DECISION_VALUES


@define
class Subject:
    """An input, or an expression on inputs, that something tests. It becomes one field."""

    line: int
    conditions: dict[Check, Formula] = Factory(dict)
    declared: set[str] = Factory(set)  # the kinds that columns declare


class Conditions:
    """The subjects of one model."""

    def __init__(self, prefix: str) -> None:
        self._prefix, self._count = prefix, 0
        self.subjects: dict[Term, Subject] = {}
        self.line = 1  # of the decision that is being evaluated

    def subject(self, term: Term) -> Subject:
        if term not in self.subjects:
            self.subjects[term] = Subject(self.line)
        return self.subjects[term]

    def holds(self, term: Term, check: Check) -> Formula:
        """Where the term passes the check."""
        if check == ANY:
            return TRUE
        if isinstance(term, Constant):
            return const(passes(check, term))
        if is_op(term, "list", "context", "range"):
            if check in (Compare("=", NULL), Not(Compare("=", NULL))):
                return const(isinstance(check, Not))
            raise InputError(f"it tests {shown(text_of(term))}, which is no single value")
        known = self.subject(term).conditions
        if check not in known:
            self._count += 1
            known[check] = var(f"{self._prefix}{self._count}")
        return known[check]

    def passing(self, cases: Cases, check: Check) -> Formula:
        """Where the value passes the check."""
        if check == ANY:
            return TRUE
        return any_of(where & self.holds(term, check) for term, where in cases.items())

    def truth(self, cases: Cases) -> Truth:
        return self.passing(cases, Compare("=", YES)), self.passing(cases, Compare("=", NO))


def only(term: Term) -> Cases:
    """The same term everywhere."""
    return {term: TRUE}


def of_truth(truth: Truth) -> Cases:
    """True, false or null."""
    yes, no = truth
    return gathered([(YES, yes), (NO, no), (NULL, ~yes & ~no)])


def gathered(pairs: Iterable[tuple[Term, Formula]]) -> Cases:
    """Each term once."""
    parts: dict[Term, list[Formula]] = {}
    for term, where in pairs:
        if where is not FALSE:
            parts.setdefault(term, []).append(where)
    check_values(len(parts))
    return {term: TRUE if len(parts) == 1 else any_of(listed) for term, listed in parts.items()}


def chosen(branches: Iterable[tuple[Formula, Cases]]) -> Cases:
    """The value of the one branch whose formula holds."""
    return gathered(
        (term, taken & where) for taken, cases in branches for term, where in cases.items()
    )


def combined(parts: Sequence[Cases], result: Callable[[Sequence[Term]], Cases]) -> Cases:
    """The result for each choice of a term from every part."""
    if math.prod(map(len, parts)) > _MAX_COMBINATIONS:
        check_values(_MAX_COMBINATIONS)
    choices = product(*(part.items() for part in parts))
    return chosen(
        (all_of(where for _, where in choice), result([term for term, _ in choice]))
        for choice in choices
    )


def check_values(count: int) -> None:
    """Refuse more values of one expression than can be compared one by one."""
    if count > MAX_DECISION_VALUES:
        raise InputError(f"it may have more than {MAX_DECISION_VALUES:,} different results")
