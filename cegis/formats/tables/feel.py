"""The part of FEEL, DMN's language, that is read: constants, and simple tests on them."""

import re

from cegis.formats.tables.cells import Word, parse_condition
from cegis.formats.text import shown
from cegis.runtime.errors import InputError

# Words joined by a blank, a dot, a hyphen or an apostrophe, none of them an operator.
_WORD = r"(?!(?:and|or|not|if|then|else|in|between|instance|true|false|null)(?: |$))\w+"
FEEL_NAME = re.compile(rf"(?![0-9]){_WORD}(?:[ .'-]{_WORD})*\??")
_DAY = r"([0-9]{4}-[0-9]{2}-[0-9]{2})"
_DATE = re.compile(rf'date\s*\(\s*"{_DAY}"\s*\)|@"{_DAY}"|("(?:[^"\\]|\\.)*")|,')
_LITERAL = re.compile(r"true|false|-? ?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_ONLY = "of FEEL, only constants, comparisons with them, ranges, lists and not(...) are read"


def feel_name(name: str) -> str:
    """The name, or one like it that is no expression."""
    if FEEL_NAME.fullmatch(name) and not re.search("[.-]", name):
        return name
    return "_" + re.sub(r"\W", "_", name)


def test_cell(entry: str) -> str:
    """An input entry as a cell of a rule table."""
    if entry in ("", "-"):
        return "-"
    days = {match[1] or match[2] for match in _DATE.finditer(entry)}
    cell = _DATE.sub(lambda match: match[1] or match[2] or match[3] or ", ", entry)
    try:
        constants = list(parse_condition(cell).words)
    except InputError:
        raise InputError(_ONLY) from None
    for text, quoted in constants:
        if not (quoted or text in days or _LITERAL.fullmatch(text)):
            raise InputError(f"{shown(text)} is not supported: {_ONLY}")
    return cell


def outcome_cell(entry: str) -> str:
    if entry in ("", "-", "null"):
        return "null"
    condition = parse_condition(cell := test_cell(entry))
    if condition.negated or len(condition.items) > 1 or not isinstance(condition.items[0], Word):
        raise InputError("an output entry must be one constant")
    return cell
