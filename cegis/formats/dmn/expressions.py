"""Evaluate FEEL on all inputs at once, with its logic of true, false and null."""

from collections.abc import Callable, Mapping, Sequence

from attrs import evolve, frozen

from cegis.formats.dmn.cases import Cases, Conditions, Truth, chosen, combined, of_truth, only
from cegis.formats.feel.checks import MIRRORED, RANGE_SIGNS, Compare
from cegis.formats.feel.operations import applied, compared
from cegis.formats.feel.terms import (
    NO,
    NULL,
    ORDERED,
    SIGNS,
    YES,
    Apply,
    Constant,
    Name,
    Term,
    is_op,
)
from cegis.formats.text import shown
from cegis.logic.formula import FALSE, TRUE, all_of, any_of
from cegis.runtime.errors import InputError

Function = Callable[[Sequence[Cases]], Cases]
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@frozen
class Scope:
    """What names stand for. Any other name is an input of the model."""

    conditions: Conditions
    values: Mapping[str, Cases]
    functions: Mapping[str, Function]

    def having(self, more: Mapping[str, Cases]) -> "Scope":
        return evolve(self, values={**self.values, **more})

    def value(self, term: Term) -> Cases:
        if isinstance(term, Name):
            return self._named(term)
        if isinstance(term, Constant):
            return only(term)
        if term.op == "unread":
            raise InputError(f"the FEEL {shown(term.labels[0])} is not read")
        if term.op == "if":
            holds = self._truth(term.args[0])[0]
            return chosen(zip((holds, ~holds), map(self.value, term.args[1:]), strict=True))
        if term.op in ("and", "or"):
            join = _every if term.op == "and" else _some
            return of_truth(join(list(map(self._truth, term.args))))
        if term.op == "in":
            return of_truth(self._within(self.value(term.args[0]), term.args[1]))
        if term.op == "context":
            return self._context(term)
        if term.op == "call":
            return self._called(term)
        args = list(map(self.value, term.args))
        if term.op == "outputs":
            return context(dict(zip(term.labels, args, strict=True)))
        if term.op in SIGNS:
            return self._comparison(term.op, *args)
        return _applied(term.op, args, term.labels)

    def _named(self, name: Name) -> Cases:
        if name.text in self.values:
            return self.values[name.text]
        if name.text in self.functions:
            raise InputError(f"it uses the function {shown(name.text)} as a value")
        whole, dot, key = name.text.rpartition(".")
        return member(self._named(Name(whole)), key) if dot and whole else only(name)

    def _truth(self, term: Term) -> Truth:
        return self.conditions.truth(self.value(term))

    def _context(self, term: Apply) -> Cases:
        members: dict[str, Cases] = {}
        for key, arg in zip(term.labels, term.args, strict=True):
            members[key] = self.having(members).value(arg)
        return context(members)

    def _called(self, term: Apply) -> Cases:
        (name,) = term.labels
        if name in self.functions:
            return self.functions[name](list(map(self.value, term.args)))
        if name in self.values:
            raise InputError(f"it calls {shown(name)}, which is no business knowledge model")
        if name == "not" and len(term.args) == 1:
            yes, no = self._truth(term.args[0])
            return of_truth((no, yes))
        return _applied("call", list(map(self.value, term.args)), term.labels)

    def _within(self, subject: Cases, tests: Term) -> Truth:
        def compare(sign: str, other: Term) -> Truth:
            return self.conditions.truth(self._comparison(sign, subject, self.value(other)))

        match tests:
            case Apply("tests", items):
                return _some([self._within(subject, item) for item in items])
            case Apply("list", items):
                found = _some([self._within(subject, item) for item in items])[0]
                return found, ~found
            case Apply("unary", (operand,), (sign,)):
                return compare(sign, operand)
            case Apply("range", ends, brackets):
                pairs = zip(brackets, ends, strict=True)
                return _every([compare(RANGE_SIGNS[bracket], end) for bracket, end in pairs])
            case Constant():
                return compare("=", tests)
        # It may be a list or a range, so this is no equation.
        return self.conditions.truth(_applied("in", [subject, self.value(tests)], ()))

    def _comparison(self, sign: str, left: Cases, right: Cases) -> Cases:
        return combined([left, right], lambda sides: self._of_two(sign, *sides))

    def _of_two(self, sign: str, left: Term, right: Term) -> Cases:
        if isinstance(left, Constant) and isinstance(right, Constant):
            return only({True: YES, False: NO, None: NULL}[compared(sign, left, right)])
        if isinstance(left, Constant):
            sign, left, right = MIRRORED[sign], right, left
        is_order = sign in _OPPOSITE
        if right == NULL and is_order:
            return only(NULL)
        if not isinstance(right, Constant) or (is_order and right.kind not in ORDERED):
            return only(Apply(sign, (left, right)))
        if is_op(left, *SIGNS, "in") and right.kind not in ("boolean", "null"):
            return only(NULL)
        holds = self.conditions.holds
        if is_order:
            sides = (holds(left, Compare(own, right)) for own in (sign, _OPPOSITE[sign]))
            return of_truth((next(sides), next(sides)))
        equal = holds(left, Compare("=", right))
        where = equal if sign == "=" else ~equal
        return chosen([(where, only(YES)), (~where, only(NO))])


def _every(parts: Sequence[Truth]) -> Truth:
    return all_of(yes for yes, _ in parts), any_of(no for _, no in parts)


def _some(parts: Sequence[Truth]) -> Truth:
    if not parts:
        return FALSE, TRUE
    return any_of(yes for yes, _ in parts), all_of(no for _, no in parts)


def _applied(op: str, args: Sequence[Cases], labels: tuple[str, ...]) -> Cases:
    return combined(args, lambda terms: only(applied(op, terms, labels)))


def member(whole: Cases, key: str) -> Cases:
    """One entry of a context, or of each context in a list."""
    return _applied("member", [whole], (key,))


def context(members: Mapping[str, Cases]) -> Cases:
    """With its keys in order, so that equal contexts are equal terms."""
    keys = tuple(sorted(members))
    return _applied("context", [members[key] for key in keys], keys)
