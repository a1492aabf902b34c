"""Lookups in containers, and attributes of objects."""

import enum
import operator
from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations
from typing import Any

from attrs import evolve, frozen

from cegis.formats.conditions.computed import Term
from cegis.formats.functions.externals import external
from cegis.formats.functions.operators import Operators
from cegis.formats.functions.paths import Action
from cegis.formats.functions.relations import as_tuple, is_nan, unreadable
from cegis.formats.functions.texts import NORMALISERS
from cegis.formats.functions.values import (
    MAX_ITEMS,
    Class,
    External,
    Function,
    Holder,
    Namespace,
    Record,
    Thrown,
    Unsupported,
    Value,
    definition_of,
    is_plain,
    lifted,
    too_large,
)
from cegis.logic.formula import TRUE, Formula, any_of, const

_MAX_SEARCHED_TEXT = 100  # characters of a constant in which an input is looked for


@frozen(eq=False)
class Method:
    """A method of a built-in type, with its object."""

    owner: Any
    name: str


class Containers(Operators):
    input_named: Callable[[str], Value]  # for the attributes of a parameter

    def invoke(self, function: Function, args: list[Value], keywords: dict[str, Value]) -> Value:
        raise NotImplementedError

    def items_of(self, container: Any, *, in_order: bool = True) -> list[Any]:
        container = as_tuple(container)
        if isinstance(container, set | frozenset):
            if in_order and len(container) > 1:
                raise Unsupported("a set has no fixed order; use a tuple, or sorted()")
            return sorted(container, key=repr)
        if isinstance(container, range) and container[MAX_ITEMS:]:
            raise too_large()
        if isinstance(container, tuple | list | dict | str | bytes | range | enum.EnumType):
            self.spend(len(container) // 20)
            return list(container)
        if is_plain(container) and not isinstance(container, enum.Flag):
            raise Thrown(TypeError)
        raise unreadable(container)

    def contains(self, item: Any, container: Any) -> Formula:
        container = as_tuple(container)
        if isinstance(container, enum.EnumType) and not isinstance(item, enum.Enum):
            raise Unsupported("`in` on an enum depends on the version of Python")
        if is_plain(item) and is_plain(container) and not is_nan(item):
            if isinstance(container, range) and not isinstance(item, int):
                return const(isinstance(item, float) and item % 1 == 0 and int(item) in container)
            return const(self.native(operator.contains, container, item))
        if isinstance(container, range) and isinstance(item, Term):
            return self._in_range(item, container)
        if isinstance(container, range) and is_nan(item):
            return const(False)
        if isinstance(container, str | bytes):
            return self._in_text(item, container)
        if isinstance(container, dict | set | frozenset) and isinstance(item, list | dict | set):
            raise unreadable(item)
        members = self.items_of(container, in_order=False)
        self.spend(len(members))
        return any_of(self.test(self.same_item, item, member) for member in members)

    def _in_range(self, item: Term, members: range) -> Formula:
        if item.kind == "int" and members.step == 1:
            return self.ordered(">=", item, members.start) & self.ordered("<", item, members.stop)
        if members[1000:]:
            raise unreadable(item)
        return any_of(self.equal(item, member) for member in members)

    def _in_text(self, item: Any, text: str | bytes) -> Formula:
        is_text = isinstance(item, Term) and item.kind in ("str", "any") and isinstance(text, str)
        if not is_text or len(text) > _MAX_SEARCHED_TEXT:
            raise unreadable(item)
        parts = ["", *(text[start:end] for start, end in combinations(range(len(text) + 1), 2))]
        return any_of(self.equal(item, part) for part in dict.fromkeys(parts))

    def looked_up(self, key: Any, pairs: Iterable[tuple[Any, Any]], missing: Action) -> Value:
        """The value of the first pair whose key equals this one."""
        if isinstance(key, list | dict | set):
            raise Thrown(TypeError)
        choices: list[tuple[Callable[[], Formula], Action]] = [
            (partial(self.same_item, key, own), partial(lifted, value)) for own, value in pairs
        ]
        self.spend(len(choices))
        return self.first([*choices, (lambda: TRUE, missing)])

    def subscript(self, container: Any, key: Any) -> Any:
        container = as_tuple(container)
        if any(container is generic for generic in (list, tuple, dict, set, frozenset, type)):
            container = External(f"builtins.{container.__name__}")
        if isinstance(container, External):
            return evolve(container, args=_bare(key if isinstance(key, tuple) else (key,)))
        if isinstance(container, enum.EnumType):
            container = dict(container.__members__)
        if isinstance(container, dict):
            if is_plain(key):
                return self.structural(operator.getitem, container, key)
            return self.looked_up(key, container.items(), partial(throw, KeyError))
        if not isinstance(container, tuple | list | str | bytes | range):
            return self.native(operator.getitem, container, 0)
        if isinstance(key, slice) or is_plain(key):
            return self.structural(operator.getitem, container, key)
        if not isinstance(key, Term) or key.kind not in ("int", "any"):
            raise unreadable(key)
        self.atoms.note("whole", key)
        items = self.items_of(container)
        pairs = [(index, items[index]) for index in range(-len(items), len(items))]
        return self.looked_up(key, pairs, partial(throw, IndexError))

    def attribute(self, name: str, owner: Any) -> Any:
        if isinstance(owner, Namespace):
            return owner.scope.lookup(name)
        if isinstance(owner, External):
            return external(f"{owner.name}.{name}")
        if isinstance(owner, Record) and name in owner.fields:
            return owner.fields[name]
        if isinstance(owner, enum.Enum | enum.EnumType):
            return self._of_enum(name, owner)
        if isinstance(owner, Holder) and not _is_fixed_by(owner.of, name):
            return self.input_named(f"{owner.name}.{name}")
        if isinstance(owner, Record | Holder) and owner.of and name in owner.of.members:
            return self._member(owner.of, name, owner, owner.of)
        if isinstance(owner, Class) and name in owner.members:
            return self._member(owner, name, None, owner)
        is_input = isinstance(owner, Term) and owner.op == "input"
        if is_input and owner.kind in ("str", "any") and name in NORMALISERS:
            return Method(owner, name)
        if is_input and owner.kind == "any":
            if hasattr("", name) or hasattr({}, name):
                raise unreadable(owner)
            return self.input_named(f"{owner.data}.{name}")
        if owner is None and not hasattr(None, name):
            raise Thrown(AttributeError)
        if isinstance(owner, Term) and owner.kind != "any":
            raise unreadable(owner)
        is_builtin = isinstance(owner, tuple | list | dict) or is_plain(owner)
        if is_builtin and callable(getattr(owner, name, None)):
            return Method(owner, name)
        raise Unsupported(f"the attribute {name} cannot be read")

    def _of_enum(self, name: str, owner: Any) -> Any:
        is_member = isinstance(owner, enum.Enum)
        real = type(owner) if is_member else owner
        definition = definition_of(real)
        if definition is not None and name in definition.members:
            return self._member(definition, name, owner if is_member else None, real)
        if is_member and name in ("name", "value"):
            return getattr(owner, name)
        if name in real.__members__:
            return real[name]
        if is_member and isinstance(owner, str) and hasattr("", name):
            return Method(owner.value, name)  # type: ignore[attr-defined]
        raise Unsupported(f"{real.__name__} has no member {name}")

    def _member(self, definition: Class, name: str, instance: Any, owner: Any) -> Any:
        member = definition.members[name]()
        if not isinstance(member, Function) or member.role == "staticmethod":
            return member
        if member.role == "classmethod":
            return evolve(member, bound=(lifted(owner),))
        if instance is None:
            if member.role == "property":
                raise Unsupported(f"{name} is a property, and needs an instance")
            return member
        if member.role == "property":
            return self.invoke(member, [lifted(instance)], {})
        return evolve(member, bound=(lifted(instance),))


def _is_fixed_by(of: Class | None, name: str) -> bool:
    """A method or a CONSTANT. Any other value in a class is a default, which objects replace."""
    if of is None or name not in of.members:
        return False
    return name.isupper() or isinstance(of.members[name](), Function | Class | type)


def _bare(items: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(lifted(item).options[0][1] for item in items)


def throw(exception: type[BaseException]) -> None:
    raise Thrown(exception)
