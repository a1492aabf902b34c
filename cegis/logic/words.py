"""Integers and bit-vectors over Boolean inputs, as one formula for each bit."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from cegis.logic.bitsets import cube_columns, evaluate
from cegis.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    const,
    iff,
    ite,
    parity,
    support,
)
from cegis.runtime.errors import InputError

MAX_WIDTH = 512
_MAX_TRIED_INPUTS = 12  # a truth table this small costs no more than building the gates
Bits = tuple[Formula, ...]  # least significant first


class Integer(NamedTuple):
    """Two's complement, just wide enough for its bounds."""

    bits: Bits
    low: int
    high: int

    def widened(self, width: int) -> Bits:
        return (self.bits + self.bits[-1:] * width)[:width]


def bits_of(value: int, width: int) -> Bits:
    return tuple(const(value >> position & 1) for position in range(width))


def integer(value: int) -> Integer:
    return Integer(bits_of(value, _width(value, value)), value, value)


def _width(low: int, high: int) -> int:
    width = max(~low if low < 0 else 0, high, 0).bit_length() + 1
    if width > MAX_WIDTH:
        raise InputError(f"an integer needs more than {MAX_WIDTH} bits")
    return width


def _bounded(compute: Callable[..., Bits], args: Sequence[Integer], *bounds: int) -> Integer:
    low, high = min(bounds), max(bounds)
    return Integer(compute(*(arg.widened(_width(low, high)) for arg in args)), low, high)


def aligned(a: Integer, b: Integer) -> tuple[Bits, Bits]:
    width = max(len(a.bits), len(b.bits))
    return a.widened(width), b.widened(width)


def equal(a: Bits, b: Bits) -> Formula:
    return all_of(map(iff, a, b))


def equal_numbers(a: Any, b: Any) -> Formula:
    """Two integers, or two bit-vectors of one width."""
    return equal(*aligned(a, b)) if isinstance(a, Integer) else equal(a, b)


def choose(condition: Formula, a: Bits, b: Bits) -> Bits:
    return tuple(ite(condition, x, y) for x, y in zip(a, b, strict=True))


def choose_integer(condition: Formula, a: Integer, b: Integer) -> Integer:
    return _bounded(lambda x, y: choose(condition, x, y), (a, b), a.low, a.high, b.low, b.high)


def _invert(a: Bits) -> Bits:
    return tuple(~bit for bit in a)


def _add(a: Bits, b: Bits, carry: Formula = FALSE) -> Bits:
    total = []
    for x, y in zip(a, b, strict=True):
        total.append(parity((x, y, carry)))
        carry = (x & y) | (carry & (x | y))
    return tuple(total)


def _subtract(a: Bits, b: Bits) -> Bits:
    return _add(a, _invert(b), TRUE)


def _negate(a: Bits) -> Bits:
    return _subtract(bits_of(0, len(a)), a)


def _negate_if(condition: Formula, a: Bits) -> Bits:
    return choose(condition, _negate(a), a)


def _multiply(a: Bits, b: Bits) -> Bits:
    total = bits_of(0, len(a))
    for shift, bit in enumerate(b):
        if bit is not FALSE:
            total = total[:shift] + _add(total[shift:], tuple(x & bit for x in a[: len(a) - shift]))
    return total


def _below(a: Bits, b: Bits) -> Formula:
    less = FALSE
    for x, y in zip(a, b, strict=True):
        less = (~x & y) | (less & (~x | y))
    return less


def _signed_below(a: Bits, b: Bits) -> Formula:
    return _below((*a[:-1], b[-1]), (*b[:-1], a[-1]))


def _divide(a: Bits, b: Bits) -> tuple[Bits, Bits]:
    """Unsigned quotient and remainder. Dividing by zero gives all ones and `a`, as in SMT-LIB."""
    quotient: Bits = ()
    rest, divisor = bits_of(0, len(a)), (*b, FALSE)
    for bit in reversed(a):
        rest = (bit, *rest)
        fits = ~_below(rest, divisor)
        quotient, rest = (fits, *quotient), choose(fits, _subtract(rest, divisor), rest)[:-1]
    return quotient, rest


def _signed_divide(a: Bits, b: Bits) -> tuple[Bits, Bits]:
    quotient, rest = _divide(_negate_if(a[-1], a), _negate_if(b[-1], b))
    return _negate_if(a[-1] ^ b[-1], quotient), _negate_if(a[-1], rest)


def _signed_modulo(a: Bits, b: Bits) -> Bits:
    rest = _signed_divide(a, b)[1]
    return choose(any_of(rest) & (a[-1] ^ b[-1]), _add(rest, b), rest)


def _shift_right(a: Bits, amount: Bits, filler: Formula) -> Bits:
    for position, bit in enumerate(amount):
        distance = min(1 << position, len(a))
        a = choose(bit, a[distance:] + (filler,) * distance, a)
    return a


def _plus(a: Integer, b: Integer) -> Integer:
    return _bounded(_add, (a, b), a.low + b.low, a.high + b.high)


def _minus(a: Integer, b: Integer) -> Integer:
    return _bounded(_subtract, (a, b), a.low - b.high, a.high - b.low)


def _times(a: Integer, b: Integer) -> Integer:
    extremes = (x * y for x in (a.low, a.high) for y in (b.low, b.high))
    return _bounded(_multiply, (a, b), *extremes)


def _absolute(a: Integer) -> Integer:
    return choose_integer(a.bits[-1], _minus(integer(0), a), a)


def _might_hold(formula: Formula) -> bool:
    """False only if trying every case shows that it cannot."""
    names = sorted(support(formula))
    if formula.has_call or len(names) > _MAX_TRIED_INPUTS:
        return True
    columns = dict(zip(names, cube_columns(len(names)), strict=True))
    return bool(evaluate([formula], columns, (1 << (1 << len(names))) - 1)[0])


def _euclid(a: Integer, b: Integer) -> tuple[Integer, Integer]:
    """Quotient and remainder, which is never negative."""
    if b.low <= 0 <= b.high and _might_hold(~any_of(b.bits)):
        raise InputError("div and mod need a divisor that cannot be 0")
    width = max(len(a.bits), len(b.bits)) + 1
    x, y = a.widened(width), b.widened(width)
    rest = _signed_modulo(x, _negate_if(y[-1], y))
    quotient = _signed_divide(_subtract(x, rest), y)[0]
    most = max(-a.low, a.high)
    return Integer(quotient, -most, most), Integer(rest, 0, max(-b.low, b.high) - 1)


def _folded(step: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *args: reduce(step, args)


def _chained(holds: Callable[[Bits, Bits], Formula]) -> Callable[..., Formula]:
    return lambda *args: all_of(holds(*aligned(a, b)) for a, b in pairwise(args))


def _bitwise(gate: Callable[[Any], Formula]) -> Callable[..., Bits]:
    return lambda *args: tuple(map(gate, zip(*args, strict=True)))


def _rotate_right(distance: int, a: Bits) -> Bits:
    return a[distance % len(a) :] + a[: distance % len(a)]


def _natural(a: Bits) -> Integer:
    return Integer((*a, FALSE), 0, (1 << len(a)) - 1)


# By SMT-LIB name. An indexed operator takes its indices first.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": _folded(_plus),
    "-": lambda a, *rest: reduce(_minus, rest, a) if rest else _minus(integer(0), a),
    "*": _folded(_times),
    "div": _folded(lambda a, b: _euclid(a, b)[0]),
    "mod": lambda a, b: _euclid(a, b)[1],
    "abs": _absolute,
    "<": _chained(_signed_below),
    ">": _chained(lambda a, b: _signed_below(b, a)),
    "<=": _chained(lambda a, b: ~_signed_below(b, a)),
    ">=": _chained(lambda a, b: ~_signed_below(a, b)),
    "bvnot": _invert,
    "bvneg": _negate,
    "bvand": _bitwise(all_of),
    "bvor": _bitwise(any_of),
    "bvxor": _bitwise(parity),
    "bvnand": _bitwise(lambda bits: ~all_of(bits)),
    "bvnor": _bitwise(lambda bits: ~any_of(bits)),
    "bvxnor": _bitwise(lambda bits: ~parity(bits)),
    "bvadd": _folded(_add),
    "bvsub": _folded(_subtract),
    "bvmul": _folded(_multiply),
    "bvudiv": lambda a, b: _divide(a, b)[0],
    "bvurem": lambda a, b: _divide(a, b)[1],
    "bvsdiv": lambda a, b: _signed_divide(a, b)[0],
    "bvsrem": lambda a, b: _signed_divide(a, b)[1],
    "bvsmod": _signed_modulo,
    "bvshl": lambda a, b: _shift_right(a[::-1], b, FALSE)[::-1],
    "bvlshr": lambda a, b: _shift_right(a, b, FALSE),
    "bvashr": lambda a, b: _shift_right(a, b, a[-1]),
    "bvult": _below,
    "bvugt": lambda a, b: _below(b, a),
    "bvule": lambda a, b: ~_below(b, a),
    "bvuge": lambda a, b: ~_below(a, b),
    "bvslt": _signed_below,
    "bvsgt": lambda a, b: _signed_below(b, a),
    "bvsle": lambda a, b: ~_signed_below(b, a),
    "bvsge": lambda a, b: ~_signed_below(a, b),
    "bvcomp": lambda a, b: (equal(a, b),),
    "concat": _folded(lambda a, b: b + a),
    "extract": lambda high, low, a: a[low : high + 1],
    "zero_extend": lambda more, a: a + (FALSE,) * more,
    "sign_extend": lambda more, a: a + a[-1:] * more,
    "repeat": lambda times, a: a * times,
    "rotate_left": lambda distance, a: _rotate_right(-distance, a),
    "rotate_right": _rotate_right,
    "bv2nat": _natural,
    "ubv_to_int": _natural,
    "int2bv": lambda width, a: a.widened(width),
    "int_to_bv": lambda width, a: a.widened(width),
}
