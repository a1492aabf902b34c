"""Input entries: tests of one value against constants.

>>> from cegis.formats.feel.terms import number
>>> adult = check_of(Parser(), ">= 18")
>>> passes(adult, number(18)), passes(adult, NULL), passes(Not(adult), NULL)
(True, False, True)
"""

from collections.abc import Iterator

from attrs import frozen

from cegis.formats.feel.operations import compared
from cegis.formats.feel.syntax import Parser
from cegis.formats.feel.terms import INPUT, NULL, SIGNS, Apply, Constant, Term, text_of
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
RANGE_SIGNS = {"[": ">=", "(": ">", "]": "<=", ")": "<"}
_ONLY = "of FEEL, only constants, comparisons with them, ranges, lists and not(...) are read here"
_TIMES = "a date, time or duration is read if it is valid, in whole seconds, and local or in UTC"


class _Unsupported(Exception):
    """Holds the term."""


@frozen
class Compare:
    """`? sign constant`."""

    sign: str
    constant: Constant


@frozen(cache_hash=True)
class AnyOf:
    """A list of tests."""

    parts: "tuple[Check, ...]"


@frozen(cache_hash=True)
class AllOf:
    """A range, or any other conjunction."""

    parts: "tuple[Check, ...]"


@frozen(cache_hash=True)
class Not:
    """Holds wherever its part does not."""

    part: "Check"


Check = Compare | AnyOf | AllOf | Not
ANY = AllOf(())


def check_of(parser: Parser, entry: str) -> Check:
    """Raises InputError, with no place, if the entry tests anything but constants."""
    if entry in ("", "-"):
        return ANY
    items = parser.tests(entry)
    try:
        return _any_of(items)
    except _Unsupported as error:
        (term,) = error.args
        text = entry if items == (term,) else text_of(term)
        is_temporal = text_of(term).startswith(("date(", "time(", "date and", "duration(", "@"))
        cause = _TIMES if is_temporal else _ONLY
        raise InputError(f"{shown(text)} is not supported: {cause}") from None


def both(one: Check, other: Check) -> Check:
    """Where both hold."""
    if one in (ANY, other):
        return other
    return one if other == ANY else AllOf((one, other))


def _any_of(items: tuple[Term, ...]) -> Check:
    return _check(items[0]) if len(items) == 1 else AnyOf(tuple(map(_check, items)))


def _check(term: Term) -> Check:
    match term:
        case Apply("unary", (operand,), (sign,)):
            return Compare(sign, _constant(operand))
        case Apply("range", ends, brackets):
            pairs = zip(brackets, ends, strict=True)
            return AllOf(tuple(Compare(RANGE_SIGNS[b], _constant(end)) for b, end in pairs))
        case Apply("tests" | "list", items):
            return _any_of(items)
        case Apply("call", items, ("not",)) if items:
            return Not(_any_of(items))
        case Apply("in" | "and" | "or") | Apply(_, (_, _)) if isinstance(term, Apply):
            return _about_input(term)
    return Compare("=", _constant(term))


def _about_input(term: Term) -> Check:
    """A condition on `?`."""
    match term:
        case Apply("and" | "or" as op, parts):
            return (AllOf if op == "and" else AnyOf)(tuple(map(_about_input, parts)))
        case Apply("in", (subject, tests)) if subject == INPUT:
            return _check(tests)
        case Apply(sign, (left, right)) if sign in SIGNS and left == INPUT:
            return Compare(sign, _constant(right))
        case Apply(sign, (left, right)) if sign in SIGNS and right == INPUT:
            return Compare(MIRRORED[sign], _constant(left))
    raise _Unsupported(term)


def _constant(term: Term) -> Constant:
    if not isinstance(term, Constant):
        raise _Unsupported(term)
    return term


def passes(check: Check, value: Constant) -> bool:
    """Whether a rule with this entry matches the value."""
    if isinstance(check, Compare):
        return bool(compared(check.sign, value, check.constant))
    if isinstance(check, Not):
        return not passes(check.part, value)
    results = (passes(part, value) for part in check.parts)
    return any(results) if isinstance(check, AnyOf) else all(results)


def comparisons_in(check: Check) -> Iterator[Compare]:
    """Its leaves."""
    if isinstance(check, Compare):
        yield check
        return
    for part in [check.part] if isinstance(check, Not) else check.parts:
        yield from comparisons_in(part)


def is_disputed(check: Check) -> bool:
    """Whether engines differ on it at null: `not(< 18)` holds there, or is itself null."""
    if isinstance(check, Compare):
        return False
    if isinstance(check, Not):
        has_order = any(part.sign not in ("=", "!=") for part in comparisons_in(check))
        return has_order and passes(check, NULL)
    return any(map(is_disputed, check.parts))
