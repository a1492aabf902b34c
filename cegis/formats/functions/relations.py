"""Truth, equality and order of options. On constants they are Python's own."""

import enum
import math
from collections.abc import Callable
from typing import Any

from cegis.formats.conditions import computed
from cegis.formats.conditions.computed import COMPARISONS, Term
from cegis.formats.functions.paths import Paths
from cegis.formats.functions.texts import normalised_as, parameter_of
from cegis.formats.functions.values import (
    External,
    Function,
    Holder,
    Raised,
    Record,
    Thrown,
    Unsupported,
    Value,
    boolean,
    is_plain,
    lifted,
    too_large,
    weight_of,
)
from cegis.logic.formula import FALSE, TRUE, Formula, all_of, any_of, const

SAMPLES = {"int": 1, "float": 1.0, "number": 1, "any": 1, "str": "a"}


class Relations(Paths):
    def native(self, function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        """Run one of Python's own pure operations on constants."""
        for arg in (*args, *keywords.values()):
            if not is_plain(arg):
                raise unreadable(arg)
        return self.structural(function, *args, **keywords)

    def structural(self, function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        """Likewise, for an operation that does not look at the items of a container."""
        try:
            result = function(*args, **keywords)
        except (MemoryError, RecursionError):
            raise too_large() from None
        except Exception as error:
            raise Thrown(type(error)) from None
        self.spend(weight_of(result) // 20)
        return result

    def truth(self, value: Value) -> Formula:
        return any_of(where & self.truth_of(item) for where, item in value.options)

    def truth_of(self, item: Any) -> Formula:
        if isinstance(item, Term):
            if item.kind == "any":
                self.atoms.note("truth", item)
                return self.atoms.choice(str(item), True)
            return ~self.equal(item, "" if item.kind == "str" else 0)
        if isinstance(item, Record):
            if item.of.members.keys() & {"__bool__", "__len__"}:
                raise Unsupported(f"{item.of.name} defines its own truth")
            return const(bool(item.fields) or not item.of.is_tuple)
        if isinstance(item, Function | Raised):
            return TRUE
        if isinstance(item, tuple | list | dict) or is_plain(item):
            return const(bool(item))
        raise unreadable(item)

    def test(self, relation: Callable[[Any, Any], Formula], left: Any, right: Any) -> Formula:
        """Where the relation holds between two values."""
        holds = self.apply(lambda a, b: boolean(relation(a, b)), lifted(left), lifted(right))
        return self.truth(holds)

    def equal(self, a: Any, b: Any) -> Formula:
        a, b = as_tuple(a), as_tuple(b)
        if isinstance(a, Term) or isinstance(b, Term):
            return self._compared("==", a, b)
        if is_plain(a) and is_plain(b):
            return const(a == b)
        if a is None or b is None:
            return self.identical(a, b)
        if isinstance(a, tuple | list) and isinstance(b, tuple | list):
            if type(a) is not type(b) or len(a) != len(b):
                return FALSE
            return all_of(self.test(self.same_item, x, y) for x, y in zip(a, b, strict=True))
        if isinstance(a, type) and isinstance(b, type):
            return const(a is b)
        raise unreadable(b if is_plain(a) else a)

    def same_item(self, a: Any, b: Any) -> Formula:
        """As containers compare their items."""
        if is_nan(a) and is_nan(b):
            raise Unsupported("whether a container holds a NaN depends on which NaN it is")
        return self.equal(a, b)

    def identical(self, a: Any, b: Any) -> Formula:
        if not _is_singleton(b):
            a, b = b, a
        if not _is_singleton(b):
            raise Unsupported("`is` goes with None, True, False or an enum's member; write ==")
        if isinstance(a, External):
            raise unreadable(a)
        if isinstance(a, Holder) and b is None:
            self.atoms.constants[a.name].append(None)
        if not isinstance(a, Term):
            return const(a is b)
        if a.op == "input":
            self.atoms.constants[a.data].append(b)
            if a.kind == "any":
                self.atoms.note("is bool" if isinstance(b, bool) else "is", a)
                return self.atoms.choice(a.data, b)
        return FALSE

    def ordered(self, sign: str, a: Any, b: Any) -> Formula:
        a, b = as_tuple(a), as_tuple(b)
        if isinstance(a, Term) or isinstance(b, Term):
            return self._compared(sign, a, b)
        if type(a) is not type(b) or not isinstance(a, tuple | list) or is_plain((a, b)):
            return const(self.native(COMPARISONS[sign], a, b))
        if not a or not b:
            return const(COMPARISONS[sign](len(a), len(b)))
        holds = self.either(
            self.test(self.same_item, a[0], b[0]),
            lambda: boolean(self.ordered(sign, a[1:], b[1:])),
            lambda: boolean(self.test(lambda x, y: self.ordered(sign, x, y), a[0], b[0])),
        )
        return self.truth(holds)

    def _compared(self, sign: str, a: Any, b: Any) -> Formula:
        term, other = (a, b) if isinstance(a, Term) else (b, a)
        if not (isinstance(other, Term | tuple | list) or is_plain(other)):
            raise unreadable(other)
        if term.op == "input" and (other is None or isinstance(other, enum.Enum)):
            self.atoms.constants[term.data].append(other)
            if term.kind == "any":
                return self.atoms.choice(f"{term.data} {sign}", other)
        kinds = {kind_of(a), kind_of(b)}
        if "any" in kinds and None in kinds:
            raise unreadable(term)
        if None in kinds or ("str" in kinds and kinds & {"int", "float", "number"}):
            if sign == "==":
                return FALSE
            raise Thrown(TypeError)
        if "str" in kinds and (sign != "==" or term.op != "input"):
            raise unreadable(term)
        if isinstance(other, str) and term.op == "input":
            text = as_term(other).data
            if normalised_as(term.data, text) != text:
                return FALSE
        if isinstance(other, float) and not math.isfinite(other):
            if math.isinf(other):
                self.require_finite(term)
            return const(COMPARISONS[sign](sample(a), sample(b)))
        return self.atoms.comparison(sign, as_term(a), as_term(b), self.place)

    def require_finite(self, term: Term) -> None:
        """The code tells an infinity from other numbers here, so its inputs must include them."""
        if term.args and term.kind != "int":
            raise Unsupported(f"cannot tell whether `{term}` overflows")
        self.atoms.note("infinity", term)


def unreadable(item: Any) -> Unsupported:
    """For an operation that this operand does not allow."""
    if isinstance(item, Term) and item.inputs:
        name = parameter_of(min(item.inputs))
        if item.kind == "any":
            return Unsupported(
                f"this use of {name} needs its type; annotate it, or add --inputs with its values"
            )
        return Unsupported(
            f"this cannot be read for every value of {name}; "
            f'list them, as in --inputs "{name}: {"{a, b}" if item.kind == "str" else "{1, 2}"}"'
        )
    if isinstance(item, Holder):
        return Unsupported(f"of the parameter {item.name}, only attributes can be read")
    if isinstance(item, External):
        return Unsupported(f"{item.name.removeprefix('builtins.')} cannot be read")
    return Unsupported("this operation is supported only on constants")


def as_tuple(item: Any) -> Any:
    if isinstance(item, Record) and item.of.is_tuple and item.of.is_simple:
        return tuple(item.fields.values())
    return item


def as_term(item: Any) -> Term:
    if isinstance(item, Term):
        return item
    return computed.constant(item.value if isinstance(item, enum.Enum) else item)


def sample(item: Any) -> Any:
    """For a term, a constant of its type."""
    return SAMPLES[item.kind] if isinstance(item, Term) else item


def is_nan(item: Any) -> bool:
    return isinstance(item, float) and math.isnan(item)


def kind_of(item: Any) -> str | None:
    if isinstance(item, Term):
        return item.kind
    return next((kind.__name__ for kind in (int, float, str) if isinstance(item, kind)), None)


def _is_singleton(item: Any) -> bool:
    return item is None or isinstance(item, bool | enum.Enum | type)
