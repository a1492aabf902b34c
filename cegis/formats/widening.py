"""Make room in a table's fields for the constants of a candidate."""

import re

from cegis.formats.tables.candidates import is_composed, table_beside
from cegis.formats.tables.rule_table import Draft
from cegis.logic.spec import Spec

_NUMBER = re.compile(r"(?<![\w.])-?[0-9]{1,40}(?:\.[0-9]{1,40})?|(?<=\.\.)-?[0-9.]+")


def beside(spec: Spec, candidate: Draft | str) -> Spec:
    """The spec, with room for all that another table or a text mentions."""
    numbers = set(_NUMBER.findall(candidate)) if isinstance(candidate, str) else set()
    draft = None if isinstance(candidate, str) else candidate
    if is_composed(spec, draft):
        from cegis.formats.dmn import comparison

        return comparison.beside(spec, draft, numbers)
    return table_beside(spec, draft, numbers)
