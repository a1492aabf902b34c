"""What a term computes: macros are expanded, and arithmetic becomes gates."""

import math
from collections.abc import Mapping, MutableMapping, Sequence
from functools import reduce
from itertools import combinations, pairwise
from typing import Any
from weakref import WeakKeyDictionary

from cegis.logic import words
from cegis.logic.formula import (
    FALSE,
    Formula,
    all_of,
    any_of,
    call,
    const,
    iff,
    implies,
    ite,
    parity,
    var,
)
from cegis.logic.terms import Macro, Term
from cegis.logic.trampoline import Steps, run
from cegis.runtime.errors import InputError

Value = Any  # by sort: a Formula, a words.Integer or words.Bits
_QUADRATIC = frozenset({"*", "div", "mod", "bvmul", "bvshl", "bvlshr", "bvashr"}) | frozenset(
    {"bvudiv", "bvurem", "bvsdiv", "bvsrem", "bvsmod"}
)


class TooManyGates(InputError):
    """Terms expand past the limit that an `Evaluator` was given."""


class Evaluator:
    """Shares results between terms. Refuses to build more than about `max_gates` gates."""

    def __init__(self, max_gates: float = math.inf) -> None:
        self._max_gates, self._gates = max_gates, 0
        self._known: dict[Term, Value] = {}
        self._applied: dict[tuple[Macro, tuple[Value, ...]], Value] = {}

    def __call__(self, term: Term) -> Value:
        return run(self._value(term, {}, self._known))

    def _value(
        self, term: Term, bound: Mapping[str, Value], known: MutableMapping[Term, Value]
    ) -> Steps[Value]:
        args = []
        for arg in term.args[:-1] if term.op == "let" else term.args:
            if arg not in known:
                known[arg] = yield self._value(arg, bound, known)
            args.append(known[arg])
        self._charge(term.op, args)
        match term.op:
            case "bound":
                if term.data not in bound:
                    raise InputError(f"{term.data!r} is used outside its let")
                return bound[term.data]
            case "let":
                inner = {**bound, **dict(zip(term.data, args, strict=True))}
                return (yield self._value(term.args[-1], inner, {}))
            case "macro":
                key = term.data, tuple(args)
                if key not in self._applied:
                    names = [name for name, _ in term.data.parameters]
                    inner = dict(zip(names, args, strict=True))
                    self._applied[key] = yield self._value(term.data.body, inner, {})
                return self._applied[key]
        return _apply(term, args)

    def _charge(self, op: str, args: Sequence[Value]) -> None:
        gates = 1
        if args and not isinstance(args[-1], Formula):
            widths = [len(getattr(arg, "bits", arg)) for arg in args if isinstance(arg, tuple)]
            gates = 2 * sum(widths) * (sum(widths) if op in _QUADRATIC else 1)
            gates *= len(args) if op == "distinct" else 1
        self._gates += gates + len(args) // 8
        if self._gates > self._max_gates:
            raise TooManyGates(
                f"macros and arithmetic expand past the limit of {self._max_gates:,} gates"
            )


_meanings: WeakKeyDictionary[Term, Value] = WeakKeyDictionary()  # candidates share subterms


def meaning(term: Term) -> Formula:
    """The formula of a Boolean term."""
    formula: Formula = run(Evaluator()._value(term, {}, _meanings))
    return formula


def _apply(term: Term, args: Sequence[Value]) -> Value:
    match term.op:
        case "input":
            return var(term.data)
        case "and":
            return all_of(args)
        case "not":
            return ~args[0]
        case "or":
            return any_of(args)
        case "xor":
            return parity(args)
        case "=>":
            return reduce(lambda then, given: implies(given, then), reversed(args))
        case "=":
            return all_of(_equal(a, b) for a, b in pairwise(args))
        case "distinct" if len(args) > 2 and isinstance(args[0], Formula):
            return FALSE
        case "distinct":
            return all_of(~_equal(a, b) for a, b in combinations(args, 2))
        case "ite" if term.sort == "Bool":
            return ite(*args)
        case "ite":
            return (words.choose_integer if term.sort == "Int" else words.choose)(*args)
        case "call":
            return call(term.data, args)
        case "literal" if isinstance(term.sort, int):
            return words.bits_of(term.data, term.sort)
        case "literal":
            return const(term.data) if term.sort == "Bool" else words.integer(term.data)
    return words.OPERATIONS[term.op](*(term.data or ()), *args)


def _equal(a: Value, b: Value) -> Formula:
    return iff(a, b) if isinstance(a, Formula) else words.equal_numbers(a, b)
