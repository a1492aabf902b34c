"""Each expression that is tested is one field, so not every choice of values need be possible."""

import re
from collections.abc import Collection, Sequence

from cegis.formats.feel.terms import SIGNS, Apply, Constant, Name, Term, names_in, text_of
from cegis.formats.text import shown


def dependence(terms: Sequence[Term], unread: Collection[str] = ()) -> str | None:
    """Why some values of these fields may not occur together, or None if all can."""
    users: dict[str, Term] = {}  # of each name
    for term in terms:
        for name in _names(term):
            if name.partition(".")[0] in unread or name in unread:
                return f"it takes any value for {shown(name)}, a decision that is not read"
            if users.setdefault(name, term) != term:
                return _both(users[name], term)
    for name, term in users.items():
        while "." in name:
            name = name.rpartition(".")[0]
            if users.get(name, term) != term:
                return _both(users[name], term)
    for term in terms:
        names = list(names_in(term))
        if not _takes_any_value(term) or len(set(names)) < len(names):
            return f"{shown(text_of(term))} is computed, and may not take every value"
    return None


def _both(one: Term, other: Term) -> str:
    return f"{shown(text_of(one))} and {shown(text_of(other))} depend on each other"


def _names(term: Term) -> list[str]:
    if isinstance(term, Apply) and term.op == "unread":
        return re.findall(r"[^\W\d]\w*", term.labels[0])
    return list(names_in(term))


def _takes_any_value(term: Term) -> bool:
    """If no name occurs in it twice."""
    if not isinstance(term, Apply):
        return isinstance(term, Name)
    variable = [arg for arg in term.args if not isinstance(arg, Constant)]
    constants = [arg for arg in term.args if isinstance(arg, Constant)]
    are_numbers = all(constant.kind == "number" and constant.value for constant in constants)
    is_onto = term.op in ("+", "-", "*", "negative", *SIGNS)
    is_onto |= term.op == "/" and not isinstance(term.args[0], Constant)
    return is_onto and are_numbers and bool(variable) and all(map(_takes_any_value, variable))
