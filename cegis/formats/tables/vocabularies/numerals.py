"""Numbers as people write them: grouped, with a decimal comma, a currency, a percent or a unit.

What a comma or a point means is a property of the column. Each style that fits all its numerals
is a candidate, and where two remain that are both plausible, the column is refused.
"""

import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import NamedTuple

from cegis.formats.tables.columns import Column
from cegis.logic.types import Number, Type

_MAX_LENGTH = 60
_CURRENCY = r"[$€£¥₹]|(?:USD|EUR|GBP|CHF|JPY|CAD|AUD)\b"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{_CURRENCY})? ?(?P<later_sign>[-+]?)"
    r"(?P<digits>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?)"
    rf" ?(?P<unit>%|{_CURRENCY}|°? ?[^\W\d_]+(?:/[^\W\d_]+)?\.?|°)?"
)
_PLAIN_FORMS = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": "'", "\u2019": "'"})
_PLAIN_FORMS |= {code + 0xFEE0: chr(code) for code in b"+,-.0123456789"}  # full-width forms
_NUMERAL = re.compile(r"[0-9]+(?:[.,][0-9]+)+")
_GROUPS = re.compile(r"(?<![0-9])[1-9][0-9]{0,2}(?:[ '][0-9]{3})+(?![0-9])")
_MARKS = re.compile(r"(?<=\d)(?:,(?=\d)|[.' \u00a0\u202f\u2019](?=\d{3}(?!\d)))")
_GROUPED = r"(?:[1-9][0-9]{{0,2}}(?:[{0}][0-9]{{3}})+|[0-9]+)(?:[{1}][0-9]+)?"
_WITH_POINT = re.compile(_GROUPED.format(",", "."))
_WITH_COMMA = re.compile(_GROUPED.format(".", ","))
_MONEY_OR_PERCENT = re.compile(rf"{_CURRENCY}|%")
# A comparison, or one range: there a comma is seldom that of a list.
_BOUND = re.compile(r"[<>≤≥+]|[a-z]{2}|^[\[(]?[0-9.,]+ ?(?:\.\.|[-\u2013]) ?[0-9.,]+[\])]?$")
_HALF_OPEN = re.compile(r"\[[0-9.]+,[0-9.]+\)|\([0-9.]+,[0-9.]+\]")

Style = Callable[[str], str]  # gives a numeral its plain spelling


class Amount(NamedTuple):
    """A number with its currency, its percent sign or its unit, if it has one."""

    number: Decimal
    unit: str = ""


def amount_of(text: str) -> Amount | None:
    """Of one finite number that has a decimal point and no grouping, or is hexadecimal."""
    if len(text) > _MAX_LENGTH:
        return None
    if text.isascii() and text.isdigit():
        return Amount(Decimal(text))
    if re.fullmatch("0[xX][0-9a-fA-F]+", text):
        return Amount(Decimal(int(text, 16)))
    match = _AMOUNT.fullmatch(text.translate(_PLAIN_FORMS))
    if match is None or (match["sign"] and match["later_sign"]):
        return None
    number = Decimal(match["sign"] + match["later_sign"] + match["digits"])
    if abs(number.adjusted()) > _MAX_LENGTH:
        return None
    return Amount(number, (match["currency"] or "") + (match["unit"] or ""))


def number_of(text: str) -> Decimal | None:
    """Like `amount_of`, but a word after the digits makes it a name, as in `3G`."""
    amount = amount_of(text)
    if amount is None or (amount.unit and not _MONEY_OR_PERCENT.fullmatch(amount.unit)):
        return None
    return amount.number


def without_marks(text: str) -> str:
    """To tell whether it holds numbers at all: without commas, and what may part thousands."""
    return _MARKS.sub("", text)


def plain_value(number: Decimal) -> int | float:
    """As JSON holds it."""
    return int(number) if number == number.to_integral_value() else float(number)


def respelled(
    column: Column, cells: Collection[str], type: Type | None = None, *, are_tests: bool = False
) -> dict[str, str]:
    """The cells with a decimal point and no grouping. In tests, a comma may also part a list."""
    if column.separator is None:
        return {}
    plain = {cell: _without_spaced_groups(cell, are_tests) for cell in cells}
    numerals = {n: cell for cell, text in plain.items() for n in _NUMERAL.findall(text)}
    styles = _plausible(_fitting(numerals, column, are_tests), numerals, column, type)
    if not styles:
        return plain
    for numeral, cell in numerals.items():
        readings = list(dict.fromkeys(style(numeral) for style in styles))
        if len(readings) > 1:
            raise column.refusal(
                cell,
                f"{numeral} may mean {' or '.join(readings)}; write numbers with a decimal point "
                "and no grouping, and lists with a blank after each comma, "
                f"or declare the column's range, as in '{column.name}: 0.00..9999.99'",
            )
    return {cell: _NUMERAL.sub(lambda m: styles[0](m[0]), text) for cell, text in plain.items()}


def _without_spaced_groups(cell: str, is_test: bool) -> str:
    def joined(groups: re.Match[str]) -> str:
        may_be_list = is_test and " " in groups[0] and " 0" not in groups[0]
        if may_be_list and not (_BOUND.search(cell) or _MONEY_OR_PERCENT.search(cell)):
            return groups[0]
        return re.sub("[ ']", "", groups[0])

    if cell.isascii() and " " not in cell and "'" not in cell:
        return cell
    return _GROUPS.sub(joined, cell.translate(_PLAIN_FORMS))


def _as_list(numeral: str) -> str:
    return numeral.replace(",", ", ")


def _with_decimal_point(numeral: str) -> str:
    return numeral.replace(",", "")


def _with_decimal_comma(numeral: str) -> str:
    return numeral.replace(".", "").replace(",", ".")


def _fitting(numerals: dict[str, str], column: Column, are_tests: bool) -> list[Style]:
    styles: list[Style] = []
    if all(map(_WITH_POINT.fullmatch, numerals)):
        styles.append(_with_decimal_point)
    if all(map(_WITH_COMMA.fullmatch, numerals)) and not any(
        map(_HALF_OPEN.fullmatch, numerals.values())
    ):
        styles.append(_with_decimal_comma)
    if are_tests and all(_may_be_list(n, cell, column) for n, cell in numerals.items()):
        styles.append(_as_list)
    return styles


def _may_be_list(numeral: str, cell: str, column: Column) -> bool:
    items = numeral.split(",")
    if any(item.count(".") > 1 for item in items):
        return False
    if len(items) == 1:
        return True
    if re.search(",0[0-9]", numeral) or _MONEY_OR_PERCENT.search(cell):
        return False
    if _BOUND.search(cell):
        is_number = _WITH_POINT.fullmatch(numeral) or numeral.startswith("0,")
        return column.separator == "," and not is_number
    return True


def _plausible(
    styles: list[Style], numerals: dict[str, str], column: Column, type: Type | None
) -> list[Style]:
    """The styles that are left once the declared type and the file's separator have spoken."""
    if isinstance(type, Number) and not type.is_dense:
        styles = [style for style in styles if _are_values(style, numerals, type)] or styles
    if len(styles) < 2 or _with_decimal_comma not in styles:
        return styles
    cells = numerals.values()
    is_continental = column.separator == ";" or any(re.search("€|EUR", cell) for cell in cells)
    has_commas = any("," in numeral for numeral in numerals)
    if _with_decimal_point in styles:
        is_unlikely = not is_continental or (column.is_declared and not has_commas)
    else:
        is_unlikely = column.separator == "," and not any(map(_BOUND.search, cells))
    if is_unlikely:
        return [style for style in styles if style is not _with_decimal_comma]
    if isinstance(type, Number) and type.scale and not type.is_dense and is_continental:
        return [_with_decimal_comma]
    return styles


def _are_values(style: Style, numerals: Collection[str], type: Number) -> bool:
    texts: Sequence[str] = [text for n in numerals for text in style(n).split(", ")]
    if any(len(text.partition(".")[2]) > type.scale for text in texts):
        return False
    return all(len(text) < _MAX_LENGTH and len(set(type.bisect(text))) == 2 for text in texts)
