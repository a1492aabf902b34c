"""What the parts of a typed expression stand for, and how they compare."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from attrs import frozen

from cegis.logic import words
from cegis.logic.boxes import Test, among, formula_of_test
from cegis.logic.fields import Field
from cegis.logic.formula import FALSE, Formula, any_of
from cegis.logic.names import quote
from cegis.logic.points import Cube
from cegis.logic.types import (
    BOOL,
    Address,
    Bus,
    Enum,
    Nullable,
    Number,
    ObservedNumber,
    Port,
    Type,
    Value,
    without_null,
)
from cegis.runtime.errors import InputError

MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


@frozen(eq=False)
class Word:
    """A field, or a slice of a bus that starts at bit `shift`."""

    field: Field
    bits: tuple[Formula, ...]  # most significant first
    type: Type
    shift: int = 0

    @property
    def is_output(self) -> bool:
        return self.bits[0].has_call

    def __str__(self) -> str:
        return f"{quote(self.field.name)} ({self.type})"


@frozen(eq=False)
class Tested:
    """A condition that is still known to be one test on one word."""

    word: Word
    test: Test

    @property
    def formula(self) -> Formula:
        word = self.word
        if word.bits == word.field.variables:
            return formula_of_test(word.field, self.test)
        return among(word.bits, self.test, word.type.count)

    def on_field(self) -> Test | None:
        """As a test on the whole field, if one can say it."""
        word, test = self.word, self.test
        if word.bits == word.field.variables:
            return test
        if test.spans or word.is_output:
            return None
        moved = [Cube(mask << word.shift, value << word.shift) for mask, value in test.patterns]
        if test.negated and word.type.width == 1 == len(moved) == moved[0].width:
            return Test((), (Cube(moved[0].mask, moved[0].mask ^ moved[0].value),))
        return Test((), tuple(moved), test.negated)


class Constant(NamedTuple):
    """It takes its type from what it meets. A name may also be declared, as `otherwise`."""

    text: str
    is_name: bool = False
    otherwise: "Operand | None" = None


class Sum(NamedTuple):
    integer: words.Integer
    scale: int = 0  # decimals

    def rescaled(self, scale: int) -> words.Integer:
        if scale == self.scale:
            return self.integer
        scaled: words.Integer = words.OPERATIONS["*"](
            self.integer, words.integer(10 ** (scale - self.scale))
        )
        return scaled


class Cases(NamedTuple):
    conditions: Sequence[Formula]
    values: Sequence["Located"]  # one more


class Members(NamedTuple):
    """What follows `in`: the items of a set, or the two ends of a range."""

    items: Sequence["Located"]
    is_range: bool


Operand = Formula | Tested | Word | Constant | Sum | Cases | Members


class Located(NamedTuple):
    operand: Operand
    line: int | None = None
    column: int | None = None


def constant_value(type: Type, constant: Constant) -> Value:
    """What `Type.code` takes."""
    text = constant.text
    if isinstance(type, Nullable):
        return constant_value(type.base, constant)
    if isinstance(type, Enum) and not constant.is_name:
        if text.lower() in ("true", "false"):
            return text.lower()
        number = _number(text) if text.count(".") < 2 and "?" not in text else None
        if number is None:
            return text
        value = int(number) if number == int(number) else float(number)
        return value if type.lists(value) else text
    return text if constant.is_name or not isinstance(type, Number | Bus) else _number(text)


def _number(text: str) -> Value:
    if text.count(".") > 1 or "?" in text or text.lower() in ("true", "false"):
        raise InputError(f"{text} is not a number")
    if len(text) > 200:
        raise InputError("this number has too many digits")
    if text.lstrip("-")[:2].lower() in ("0b", "0x"):
        if len(digits := text.replace("_", "")) <= 2 + text.startswith("-"):
            raise InputError(f"{text} is not a number")
        return int(digits, 0)
    return Decimal(text)


def compared(type: Type, sign: str, constant: Constant) -> Test:
    """Where `x SIGN constant` holds."""
    if sign not in ("==", "!="):
        return order_test(type, sign, constant)
    test = equal_test(type, constant)
    return test if sign == "==" else test.complement(type)


def equal_test(type: Type, constant: Constant) -> Test:
    """For a value, an address block or a pattern of bits."""
    if isinstance(type, Nullable):
        is_null = constant.text == "null"
        return Test.only(type, type.null) if is_null else equal_test(type.base, constant)
    text = constant.text.replace("_", "")
    if isinstance(type, Address) and "/" in text:
        base, _, mask = text.partition("/")
        block = type.block(type.code(base), mask)
        if block.value != type.code(base):
            start = type.text(block.value)
            raise InputError(f"{text} has bits set outside its mask; the block starts at {start}")
        return Test((), (block,))
    if isinstance(type, Bus) and text[:2].lower() == "0b" and not constant.is_name:
        digits = text[2:]
        if len(digits) != type.width:
            raise InputError(f"the pattern {text} has {len(digits)} bits, not {type.width}")
        fixed = int(digits.replace("0", "1").replace("?", "0"), 2)
        return Test((), (Cube(fixed, int(digits.replace("?", "0"), 2)),))
    if isinstance(type, ObservedNumber):
        return Test.compared(type, "=", constant_value(type, constant))
    code = type.code(constant_value(type, constant))
    is_other = type.is_open and not type.is_ordered and code == type.count - 1
    if is_other and constant.text != type.value(code):
        cause = f"no rule of the table names {constant.text!r}, so no test can single it out"
        raise InputError(cause)
    if type.is_dense:  # so that a constant which it cannot single out is refused
        return order_test(type, ">=", constant).meet(order_test(type, "<=", constant)) or Test()
    return Test.only(type, code)


def order_test(type: Type, sign: str, constant: Constant) -> Test:
    if isinstance(type, Nullable):
        return order_test(type.base, sign, constant)
    if not type.is_ordered:
        hint = "; implication is written ->" if type == BOOL else "; use == or `in {…}`"
        raise InputError(f"its values have no order for {sign}{hint}")
    value = constant_value(type, constant)
    first, after = type.bisect(value)
    if type.__class__ in (Number, Port) and (after == 0 or first == type.count):
        raise InputError(f"{constant.text} is out of its range")
    cut = first if sign in ("<", ">=") else after
    if type.is_dense and cut in (0, type.count):  # its ends stand for all that lies beyond
        raise InputError(f"{constant.text} is farther out than the table's own numbers")
    below = Test.of([(0, cut - 1)])
    return below if sign[0] == "<" else below.complement(type)


def as_sum(operand: Operand) -> Sum:
    if isinstance(operand, Sum):
        return operand
    if isinstance(operand, Constant) and not operand.is_name:
        number, scale = Fraction(_number(operand.text)), len(operand.text.partition(".")[2])
        return Sum(words.integer(int(number * 10**scale)), scale)
    if isinstance(operand, Word) and isinstance(operand.type, Number | Bus):
        if operand.type.is_dense:
            raise InputError(f"to compute with {quote(operand.field.name)}, declare its range")
        code = words.Integer((*operand.bits[::-1], FALSE), 0, (1 << len(operand.bits)) - 1)
        if isinstance(operand.type, Bus):
            return Sum(code)
        low = operand.type.low
        return Sum(
            words.OPERATIONS["+"](code, words.integer(low)) if low else code, operand.type.scale
        )
    raise InputError(f"expected a number, not {described(operand)}")


def add(sign: str, left: Sum, right: Sum) -> Sum:
    scale = max(left.scale, right.scale)
    return Sum(words.OPERATIONS[sign](left.rescaled(scale), right.rescaled(scale)), scale)


def compare_computed(sign: str, left: Operand, right: Operand) -> Formula:
    """Two operands of which neither is a constant beside a word."""
    if (
        isinstance(left, Word)
        and isinstance(right, Word)
        and not isinstance(left.type, Number | Bus)
    ):
        return _compare_alike(sign, left, right)
    a, b = as_sum(left), as_sum(right)
    x, y = (side.rescaled(max(a.scale, b.scale)) for side in (a, b))
    if sign in ("==", "!="):
        same = words.equal_numbers(x, y)
        return same if sign == "==" else ~same
    ordered: Formula = words.OPERATIONS[sign](x, y)
    return ordered


def _compare_alike(sign: str, left: Word, right: Word) -> Formula:
    a, b = left.type, right.type
    for word in (left, right):
        if word.type.is_open or without_null(word.type).is_dense:  # a code stands for many values
            name = quote(word.field.name)
            raise InputError(f"to compare {name} with another field, declare its values")
    if isinstance(a, Enum) and isinstance(b, Enum) and a != b and sign in ("==", "!="):
        common = [value for value in a.values if value in b.values]
        if common:
            same = any_of(_has(left, value) & _has(right, value) for value in common)
            return same if sign == "==" else ~same
    has_order = a.is_ordered and not isinstance(a, Nullable)
    if a != b or not (has_order or sign in ("==", "!=")):
        raise InputError(f"cannot compare {left} and {right} by {sign}")
    codes = (Word(word.field, word.bits, Bus(a.width)) for word in (left, right))
    return compare_computed(sign, *codes)


def _has(word: Word, value: Value) -> Formula:
    return Tested(word, Test.only(word.type, word.type.code(value))).formula


def described(operand: Operand) -> str:
    if isinstance(operand, Constant):
        return repr(operand.text)
    if isinstance(operand, Word):
        return str(operand)
    return "a number" if isinstance(operand, Sum) else "a condition"
