"""What a function gives: constants, exceptions, computed values, and tuples of them."""

import enum
import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

from attrs import field, frozen

from cegis.formats.conditions.computed import Term, normalised
from cegis.formats.functions.paths import Exit, Paths
from cegis.formats.functions.relations import as_tuple, unreadable
from cegis.formats.functions.values import Place, Record, Unsupported, is_plain, lifted
from cegis.logic.formula import FALSE, TRUE, Formula, all_of
from cegis.logic.types import Value, value_text

_BRACKETS = {"tuple": "()", "list": "[]", "set": "{}", "dict": "{}"}


@frozen
class Compound:
    """Equal to another if its tag and its parts are."""

    tag: str  # such as "tuple", "raises ValueError", "Tier.GOLD" or the name of a record
    parts: tuple["Outcome", ...] = ()
    keys: tuple[str, ...] = ()  # of a dict or a record, one for each part


@frozen
class Outcome:
    """Two constant outcomes are equal where Python's `==` says so, but a NaN equals a NaN."""

    content: Compound | Term | float | str | None
    name: str | None = field(default=None, eq=False)  # of an enum's member

    @property
    def terms(self) -> list[Term]:
        if isinstance(self.content, Compound):
            return [term for part in self.content.parts for term in part.terms]
        return [self.content] if isinstance(self.content, Term) else []

    def with_values(self, value: Callable[[Term], Any]) -> "Outcome":
        """With what it computes worked out."""
        content = self.content
        if isinstance(content, Compound) and content.parts:
            parts = tuple(part.with_values(value) for part in content.parts)
            return Outcome(Compound(content.tag, parts, content.keys))
        return constant_outcome(value(content)) if isinstance(content, Term) else self

    @property
    def label(self) -> Value:
        """As a value of the output."""
        if self.name is not None:
            return self.name
        if self.terms:
            return f"= {self}"
        return str(self) if isinstance(self.content, Compound) else self.content

    def __str__(self) -> str:
        content = self.content
        if not isinstance(content, Compound):
            return str(content) if isinstance(content, Term) else repr(content)
        if not content.parts and content.tag not in _BRACKETS:
            return content.tag
        parts = list(map(str, content.parts))
        if content.keys:
            sign = ": " if content.tag == "dict" else "="
            parts = [key + sign + part for key, part in zip(content.keys, parts, strict=True)]
        inner = ", ".join(parts)
        if content.tag == "tuple" and len(parts) == 1:
            inner += ","
        if content.tag not in _BRACKETS:
            return f"{content.tag}({inner})"
        return inner.join(_BRACKETS[content.tag])


class Ending(NamedTuple):
    """The inputs that get one outcome from one statement."""

    where: Formula
    outcome: Outcome
    places: tuple[Place, ...]  # the statement, and then the calls that led to it


def constant_outcome(item: Any) -> Outcome:
    if isinstance(item, enum.Enum):
        name = item.name or str(item.value)
        if isinstance(item, int | str):
            return Outcome(item.value, name)
        return Outcome(Compound(f"{type(item).__name__}.{name}"), name)
    if isinstance(item, bytes | range) or (isinstance(item, float) and not math.isfinite(item)):
        return Outcome(Compound(repr(item)))
    return Outcome(item)


def raising(name: str) -> Outcome:
    return Outcome(Compound(f"raises {name}"))


def endings_of(paths: Paths, returns: list[Exit]) -> Iterator[Ending]:
    for exit in returns:
        try:
            for where, outcome in _outcomes(paths, exit.result):
                paths.atoms.note("returned", *outcome.terms)
                yield Ending(exit.path & where, outcome, exit.places)
        except Unsupported as error:
            paths.refused.append(exit._replace(result=str(error)))
    for exit in paths.raised:
        yield Ending(exit.path, raising(exit.result.__name__), exit.places)


def _outcomes(paths: Paths, value: Any) -> list[tuple[Formula, Outcome]]:
    found = []
    for guard, item in lifted(value).options:
        found += [(guard & where, outcome) for where, outcome in _of_option(paths, as_tuple(item))]
    return found


def _of_option(paths: Paths, item: Any) -> list[tuple[Formula, Outcome]]:
    keys: tuple[str, ...] = ()
    if isinstance(item, Term):
        term = normalised(item)
        return [(TRUE, Outcome(term.data if term.op == "constant" else term))]
    if isinstance(item, Record):
        tag, keys, items = item.of.name, tuple(item.fields), list(item.fields.values())
    elif isinstance(item, dict):
        texts = {str(_of_option(paths, key)[0][1]): value for key, value in item.items()}
        tag, keys, items = "dict", tuple(sorted(texts)), [texts[key] for key in sorted(texts)]
    elif isinstance(item, set | frozenset):
        tag, items = "set", sorted(item, key=repr)
    elif isinstance(item, tuple | list):
        tag, items = type(item).__name__, list(item)
    elif is_plain(item):
        return [(TRUE, constant_outcome(item))]
    else:
        raise unreadable(item)
    choices = [_outcomes(paths, part) for part in items]
    paths.spend(math.prod(map(len, choices)) * (1 + len(choices)))
    found = []
    for chosen in product(*choices):
        if (where := all_of(guard for guard, _ in chosen)) is not FALSE:
            found.append((where, Outcome(Compound(tag, tuple(part for _, part in chosen), keys))))
    return found


class Labels:
    """A value of the output for each outcome, and never one for two."""

    def __init__(self) -> None:
        self._labels: dict[Outcome, Value] = {}
        self._outcomes: dict[Value, Outcome] = {}

    def of(self, outcome: Outcome) -> Value:
        if outcome not in self._labels:
            label = outcome.label
            if label in self._outcomes:
                label = str(outcome)
            count = 1
            while label in self._outcomes:
                count += 1
                label = f"{outcome.label} ({count})"
            self._labels[outcome], self._outcomes[label] = label, outcome
        return self._labels[outcome]

    def outcome_for(self, value: Value) -> Outcome:
        """Of a value of a table or a spec, which knows a function's outcomes by their labels."""
        if value in self._outcomes:
            return self._outcomes[value]
        for label, outcome in self._outcomes.items():
            if not isinstance(label, str) and value == value_text(label):
                return outcome  # among names, a table reads 5 and true as names too
        return Outcome(value)
