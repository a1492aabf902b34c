"""Calls of built-in functions, of methods of built-in types, and of classes."""

import bisect
import enum
import math
import re
from functools import partial
from typing import Any

from cegis.formats.conditions.computed import Term
from cegis.formats.functions.containers import Containers, Method, throw
from cegis.formats.functions.relations import as_tuple, is_nan, sample, unreadable
from cegis.formats.functions.values import (
    MAX_ITEMS,
    Class,
    External,
    Function,
    Holder,
    Raised,
    Record,
    Thrown,
    Unsupported,
    Value,
    boolean,
    definition_of,
    is_plain,
    lifted,
    lowered,
    too_large,
)
from cegis.logic.formula import FALSE, Formula, any_of, const

_PURE_METHODS = re.compile(
    r"is[a-z_]+|lower|upper|casefold|title|capitalize|swapcase|[lr]?strip|r?split|splitlines"
    r"|r?partition|(?:starts|ends)with|remove(?:pre|suf)fix|r?find|r?index|count|replace|join"
    r"|bit_length|bit_count|union|intersection|(?:symmetric_)?difference|copy"
)
_ROUNDINGS = {int: "int", math.trunc: "int", math.floor: "floor", math.ceil: "ceil", round: "round"}
_BISECTIONS = {bisect.bisect_right: ">=", bisect.bisect_left: ">"}


class Library(Containers):
    def call(self, args: list[Value], keywords: dict[str, Value], callee: Any) -> Any:
        if isinstance(callee, Function):
            return self.invoke(callee, [*callee.bound, *args], keywords)
        if isinstance(callee, Class):
            return self._record(callee, args, keywords)
        if isinstance(callee, type) and issubclass(callee, BaseException):
            return Raised(callee)
        if isinstance(callee, External):
            return self._external(callee.name, args, keywords)
        if callee is dict and not args:
            return {name: lowered(value) for name, value in keywords.items()}
        if not (isinstance(callee, Method) or callable(callee)):
            raise Thrown(TypeError) if is_plain(callee) else unreadable(callee)
        if isinstance(callee, Method) and callee.name == "get" and len(args) == 2:
            return self.apply(partial(self._get, callee.owner, args[1]), args[0])

        def on_options(*items: Any) -> Any:
            named = dict(zip(keywords, items[len(args) :], strict=True))
            if isinstance(callee, Method):
                return self._method(callee.owner, callee.name, items[: len(args)], named)
            return self._builtin(callee, items[: len(args)], named)

        return self.apply(on_options, *args, *keywords.values())

    def _external(self, name: str, args: list[Value], keywords: dict[str, Value]) -> Any:
        if name in ("typing.cast", "typing.NewType") and len(args) == 2:
            return args[1]
        if name == "types.MappingProxyType" and len(args) == 1:
            return args[0]
        if name == "typing.assert_never":
            raise Thrown(AssertionError)
        if name.startswith("annotated_types.") or name == "pydantic.Field":
            bounds = {key: lowered(value) for key, value in keywords.items()}
            if args and name != "pydantic.Field":
                bounds[name.rpartition(".")[2].lower()] = lowered(args[0])
            return External("bounds", tuple(bounds.items()))
        if name.startswith("ipaddress."):
            raise Unsupported("IP addresses cannot be read; give these rules as a table")
        shown = name.removeprefix("builtins.")
        raise Unsupported(f"the call of {shown} cannot be read, and may have effects")

    def _record(self, of: Class, args: list[Value], keywords: dict[str, Value]) -> Record:
        if of.fields is None or not of.is_simple:
            raise Unsupported(f"making a {of.name} runs code that cannot be read")
        given = dict(zip(of.fields, args, strict=False))
        if len(given) < len(args) or not keywords.keys() <= of.fields.keys() - given.keys():
            raise Unsupported(f"these arguments do not fit {of.name}")
        given |= keywords
        for name in of.fields.keys() - given.keys():
            if name not in of.members:
                raise Unsupported(f"{of.name} needs a value for {name}")
            given[name] = lifted(of.members[name]())
        return Record(of, {name: given[name] for name in of.fields})

    def _get(self, owner: Any, default: Value, key: Any) -> Any:
        if not isinstance(owner, dict):
            raise unreadable(owner)
        if is_plain(key):
            return self.structural(owner.get, key, default)
        return self.looked_up(key, owner.items(), lambda: default)

    def _method(self, owner: Any, name: str, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if isinstance(owner, Term):
            if args or named:
                raise unreadable(owner)
            self.atoms.note("normalised", owner)
            return self.input_named(f"{name}({owner.data})")
        if name == "get" and len(args) == 1:
            return self._get(owner, lifted(None), args[0])
        if name in ("items", "keys", "values") and isinstance(owner, dict) and not args:
            return View(getattr(owner, name)())
        if name == "format" and isinstance(owner, str):
            is_odd = re.search(r"\{[^{}:]*[.\[]|\{[^{}]*:[^{}]*[{c]", owner)
            if is_odd or (named and re.search(r"\{[^{}]*:", owner)):
                raise Unsupported("this format is not supported")
            return self.formatted("str.format", owner, *args, named=named)
        is_search = name == "index" and isinstance(owner, tuple | list) and len(args) == 1
        if is_search and is_plain(owner) and isinstance(args[0], Term):
            pairs = [(item, index) for index, item in enumerate(owner)]
            return self.looked_up(args[0], pairs, partial(throw, ValueError))
        if not _PURE_METHODS.fullmatch(name):
            raise Unsupported(f"the method {name} cannot be read, and may have effects")
        if name == "join" and len(args) == 1:
            args = (self.items_of(args[0]),)
        lengths = [len(arg) for arg in args if isinstance(arg, str | bytes | list)]
        if name in ("join", "replace") and len(owner) * max(lengths, default=0) > 10 * MAX_ITEMS:
            raise too_large()
        if not is_plain(named):
            raise Unsupported(f"this call of {name} is not supported")
        return self.native(lambda own, *rest: getattr(own, name)(*rest, **named), owner, *args)

    def _builtin(self, function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if isinstance(function, enum.EnumType):
            return self._member_with(function, args)
        if function is isinstance and len(args) == 2:
            return boolean(self.is_instance(*args))
        if function is bool and len(args) == 1:
            return boolean(self.truth_of(args[0]))
        if function in (str, repr, format) and len(args) == 1 + (function is format):
            if function is repr:
                return self.formatted("repr", *args)
            return self.formatted("format", args[0], args[1] if function is format else "")
        if function is pow and len(args) == 2:
            return self.binary("**", *args)
        if function is divmod and len(args) == 2:
            return tuple(lowered(lifted(self.binary(op, *args))) for op in ("//", "%"))
        if function in (len, tuple, list, reversed, enumerate, zip) and args:
            return self._rearranged(function, args, named)
        if function in (set, frozenset, sorted) and len(args) == 1:
            args = (self.items_of(args[0], in_order=False),)
        if any(isinstance(arg, Term) for arg in args) and not named:
            return self._on_term(function, args)
        if function in (type, object, pow, bytes, format, str, next, sum, min, max):
            raise Unsupported(f"this call of {function.__name__} is not supported")
        if function is round and len(args) == 2 and isinstance(args[1], int) and args[1] < -400:
            raise too_large()
        return self.native(function, *args, **named)

    def _rearranged(self, function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        """These take a container whose items may be symbolic."""
        if function is len and len(args) == 1:
            return len(self.items_of(args[0], in_order=False))
        count = len(args) if function is zip else 1
        if not is_plain((args[count:], named)):
            raise Unsupported(f"this call of {function.__name__} is not supported")
        lists = [self.items_of(arg) for arg in args[:count]]
        if function is zip and named.get("strict") and len(set(map(len, lists))) > 1:
            raise Unsupported("a strict zip of unequal lengths raises only if it is run to its end")
        result_type = function if function in (tuple, list) else View
        return self.structural(lambda: result_type(function(*lists, *args[count:], **named)))

    def _on_term(self, function: Any, args: tuple[Any, ...]) -> Any:
        term = next(arg for arg in args if isinstance(arg, Term))
        if term.kind == "str":
            raise unreadable(term)
        self.atoms.note("number", term)
        if function in _BISECTIONS and len(args) == 2 and is_plain(args[0]):
            limits = self.items_of(args[0])
            if self.native(sorted, limits) == limits:
                passed = (self.ordered(_BISECTIONS[function], term, limit) for limit in limits)
                return self.total(lifted(0), [boolean(formula) for formula in passed])
        if function is round and len(args) == 2 and type(args[1]) is int and abs(args[1]) < 400:
            return self.term("round", *args)
        if len(args) > 1:
            raise unreadable(term)
        if function in _ROUNDINGS:
            self.atoms.note("infinity", term)
            return term if term.kind == "int" else self.term(_ROUNDINGS[function], term)
        if function is float:
            return term if term.kind == "float" and not term.args else self.term("float", term)
        if function is abs:
            if term.args:
                return self.term("abs", term)
            negated = partial(self.binary, "*", -1, term)
            return self.either(self.ordered("<", term, 0), negated, lambda: term)
        if function in (math.isnan, math.isinf, math.isfinite):
            self.require_finite(term)
            self.atoms.note("float", term)
            return function is math.isfinite
        raise unreadable(term)

    def total(self, start: Value, values: list[Value]) -> Value:
        for value in values:
            start = self.arithmetic("+", start, value)
        return start

    def extreme(self, name: str, best: Any, other: Any) -> Any:
        """One step of `min` or `max`, which keeps the earlier of equals."""
        terms = [side for side in (best, other) if isinstance(side, Term)]
        are_numbers = all(isinstance(sample(side), int | float) for side in (best, other))
        is_computed = len(terms) == 2 or any(term.args for term in terms)
        if is_computed and are_numbers and not (is_nan(best) or is_nan(other)):
            self.atoms.note("number", *terms)
            return self.term(name, best, other)
        is_better = self.ordered("<" if name == "min" else ">", other, best)
        return self.either(is_better, lambda: other, lambda: best)

    def _member_with(self, real: Any, args: tuple[Any, ...]) -> Any:
        own = definition_of(real)
        if len(args) != 1 or (own is not None and "_missing_" in own.members):
            raise Unsupported(f"this call of {real.__name__} is not supported")
        if is_plain(args[0]) or issubclass(real, enum.Flag):
            return self.native(real, args[0])
        pairs = [(member.value, member) for member in real]
        return self.looked_up(args[0], pairs, partial(throw, ValueError))

    def is_instance(self, item: Any, classes: Any) -> Formula:
        if isinstance(classes, External) and classes.name == "typing.Union":
            classes = tuple(type(None) if part is None else part for part in classes.args or ())
        if isinstance(classes, tuple):
            return any_of(self.test(self.is_instance, item, part) for part in classes)
        if not isinstance(classes, type | Class):
            raise unreadable(classes)
        if isinstance(item, Term) and item.kind in ("any", "number"):
            raise unreadable(item)
        if isinstance(item, Record) and item.of is classes:
            return const(True)
        if isinstance(item, Record | Holder | View) or not is_plain(sample(as_tuple(item))):
            raise Unsupported("cannot tell the class of this value")
        return FALSE if isinstance(classes, Class) else const(isinstance(sample(item), classes))


class View(tuple[Any, ...]):
    """What `zip`, `items()` and their like give. It may only be gone through, where it is made."""

    __slots__ = ()
