"""The patterns of a `match` statement."""

import ast
from functools import partial
from typing import Any

from cegis.formats.conditions.computed import Term
from cegis.formats.functions.expressions import only
from cegis.formats.functions.loops import Loops, unpacked
from cegis.formats.functions.relations import as_tuple, unreadable
from cegis.formats.functions.values import Class, Unsupported, Value, boolean, is_plain, lifted
from cegis.logic.formula import FALSE, TRUE, Formula

_SELF_MATCHING = (bool, int, float, str)


class Patterns(Loops):
    def matches(self, pattern: ast.pattern, subject: Value) -> Formula:
        """Where it matches. Its names are bound there alone."""
        before = self.frame.variables
        holds = self._matches(pattern, subject)

        def unbind() -> None:
            self.frame.variables = before

        if self.frame.variables is not before:
            self.either(holds, lambda: None, unbind)
        return holds

    def _matches(self, pattern: ast.pattern, subject: Value) -> Formula:
        match pattern:
            case ast.MatchValue():
                return self.test(self.equal, subject, self.evaluate(pattern.value))
            case ast.MatchSingleton():
                return self.test(self.identical, subject, pattern.value)
            case ast.MatchAs() | ast.MatchStar():
                inner = getattr(pattern, "pattern", None)
                holds = TRUE if inner is None else self._matches(inner, subject)
                if pattern.name is not None:
                    self.assign(pattern.name, subject)
                return holds
            case ast.MatchOr():
                tests = [partial(self.matches, part, subject) for part in pattern.patterns]
                choices = [(test, lambda: True) for test in tests]
                return self.truth(self.first([*choices, (lambda: TRUE, lambda: False)]))
            case ast.MatchSequence():
                return self.truth(self.apply(partial(self._sequence, pattern), subject))
            case ast.MatchClass():
                return self.truth(self.apply(partial(self._instance, pattern), subject))
        raise Unsupported("a mapping pattern is not supported")

    def _all(self, pairs: list[tuple[ast.pattern, Any]]) -> Value:
        def fails(pattern: ast.pattern, item: Any) -> Formula:
            return ~self._matches(pattern, lifted(item))

        choices = [(partial(fails, *pair), lambda: False) for pair in pairs]
        return self.first([*choices, (lambda: TRUE, lambda: True)])

    def _sequence(self, pattern: ast.MatchSequence, subject: Any) -> Value:
        subject = as_tuple(subject)
        if not isinstance(subject, tuple | list | range):
            if is_plain(subject) or (isinstance(subject, Term) and subject.kind != "any"):
                return boolean(FALSE)
            raise unreadable(subject)
        stars = [isinstance(part, ast.MatchStar) for part in pattern.patterns]
        items = unpacked(self.items_of(subject), stars)
        if items is None:
            return boolean(FALSE)
        return self._all(list(zip(pattern.patterns, items, strict=True)))

    def _instance(self, pattern: ast.MatchClass, subject: Any) -> Value:
        wanted = only(self.evaluate(pattern.cls))
        if self.is_instance(subject, wanted) is FALSE:
            return boolean(FALSE)
        parts: list[Any] = []
        if isinstance(wanted, Class) and wanted.is_simple:
            parts = list(subject.fields.values())
        elif wanted in _SELF_MATCHING:
            parts = [subject]
        if len(pattern.patterns) > len(parts):
            raise Unsupported("name the attributes in this pattern")
        pairs = list(zip(pattern.patterns, parts, strict=False))
        for name, part in zip(pattern.kwd_attrs, pattern.kwd_patterns, strict=True):
            pairs.append((part, self.attribute(name, subject)))
        return self._all(pairs)
