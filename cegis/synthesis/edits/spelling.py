"""Write a changed test as much like the old one as it can be."""

from attrs import frozen

from cegis.formats.language.operands import MIRRORED
from cegis.logic.boxes import Test
from cegis.logic.field_notation import are_named, pattern_text, text_of_test
from cegis.logic.fields import Field
from cegis.logic.nulls import split_null
from cegis.logic.types import BOOL, Bus, Nullable, Type
from cegis.synthesis.edits.parts import Measure

_STAND_IN = "_measure_"  # a name that needs no quotes


@frozen
class Comparison:
    """`subject sign constant` in the pieces of its text. It may have been written backwards."""

    subject: str
    sign: str  # as if it were forwards
    constant: str
    code: int | None  # of the constant
    blanks: tuple[str, str]  # around the sign
    is_backwards: bool = False
    is_offset: bool = False  # the measure is `subject - constant`, and the constant any expression

    def respelled(self, type: Type, test: Test) -> str | None:
        ways = comparisons(type, test)
        if not ways:
            return None
        sign, code = max(
            ways, key=lambda w: (w[1] == self.code, w[0] == self.sign, type.roundness(w[1]))
        )
        constant = self.constant if code == self.code else type.text(code)
        if self.is_offset and code != self.code:
            constant = (
                f"{self.constant} {'-' if constant[0] == '-' else '+'} {constant.lstrip('-')}"
            )
        if self.is_backwards:
            return constant + MIRRORED[sign].join(self.blanks) + self.subject
        return self.subject + sign.join(self.blanks) + constant


def comparisons(type: Type, test: Test) -> list[tuple[str, int]]:
    """Each sign and code that say the test."""
    if isinstance(type, Nullable):
        holds_null = test.holds(type.null)
        plain = comparisons(type.base, split_null(type, test)[0])
        return [(sign, code) for sign, code in plain if (sign == "!=") == holds_null]
    ways, last = [], type.count - 1
    for sign, side in (("==", test), ("!=", test.complement(type))):
        if len(side.spans) == 1 and not side.patterns and not side.negated:
            low, high = side.spans[0]
            if low == high and are_named(type, (low, low)) and not (type.is_open and low == last):
                ways.append((sign, low))
    if type.is_ordered and len(test.spans) == 1 and not test.patterns:
        low, high = test.spans[0]
        if low > 0 and high == last:
            ways += [(">=", low), (">", low - 1)]
        if low == 0 and high < last:
            ways += [("<=", high), ("<", high + 1)]
    return [(sign, code) for sign, code in ways if not (type.is_dense and code % 2)]


def spelled(measure: Measure, test: Test, *, is_field: bool) -> str:
    """Text that may stand beside `&` as it is."""
    type, name = measure.type, measure.field.name
    if is_field:
        return text_of_test(measure.field, test)
    if isinstance(type, Bus) and test.patterns:  # a slice has no slices
        items = [pattern_text(type, pattern) for pattern in test.patterns]
        if len(items) == 1:
            return f"{name} {'!=' if test.negated else '=='} {items[0]}"
    return text_of_test(Field(_STAND_IN, type), test).replace(_STAND_IN, name)


def constant_text(type: Type, test: Test, end: str) -> str:
    """What fills a hole: the `low` or the `high` end of the test, or `all` of it."""
    if test.patterns:
        return pattern_text(type, test.patterns[0])
    low, high = test.spans[0][0], test.spans[-1][1]
    if end != "all" or low == high:
        return type.text(high if end == "high" else low)
    if type.is_ordered and type != BOOL:
        return f"{type.text(low)}..{type.text(high)}"
    return "{" + ", ".join(map(type.text, test.codes())) + "}"
