"""Program classes by name."""

from collections.abc import Sequence
from copy import copy
from typing import cast

from cegis.core.program_class import ProgramClass
from cegis.logic.fields import Signature
from cegis.logic.grammar import Grammar
from cegis.logic.rule_lists import Form
from cegis.logic.types import BOOL, Type
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import load_plugin
from cegis.synthesis.classes.lists import ListClass
from cegis.synthesis.classes.two_level import TwoLevelClass

CLASS_NAMES = ("dnf", "cnf", "dl", "expr")
ClassLike = str | ProgramClass | type[ProgramClass]


def get_class(kind: ClassLike) -> str | ProgramClass:
    """A built-in class stays a name until its inputs are known."""
    if isinstance(kind, str) and kind in CLASS_NAMES:
        return kind
    found = load_plugin(kind, ProgramClass, "class", CLASS_NAMES)
    if (found.__class__.members, found.__class__.fit) == (ProgramClass.members, ProgramClass.fit):
        raise InputError(f"the class {found.name} needs a method members() or fit()")
    return found


def make_class(
    kind: str | ProgramClass,
    inputs: Sequence[str],
    *,
    width: int | None = None,
    max_size: int | None = None,
    cost: str = "terms",
    grammar: Grammar | None = None,
    thorough: bool = False,
    signature: Signature | None = None,
    type: Type = BOOL,
) -> ProgramClass:
    if signature is not None and kind in ("dnf", "cnf", "dl"):
        from cegis.synthesis.classes.boxes import BoxClass

        if type == BOOL or kind == "dl":
            return BoxClass(
                signature, type, cast("Form", kind), width, max_size, cost == "literals"
            )
    if signature is not None:
        name, takes = getattr(kind, "name", kind), "dnf, cnf or dl" if type == BOOL else "dl"
        raise InputError(
            f"the class {name} cannot give a value of {type} from fields; choose {takes}"
        )
    if isinstance(kind, ProgramClass):
        own = copy(kind)
        vars(own).update(inputs=tuple(inputs), max_size=max_size)
        vars(own).pop("_listed", None)
        return own
    if kind == "expr":
        from cegis.synthesis.classes.grammar import GrammarClass

        return GrammarClass(tuple(inputs), grammar, max_size, thorough=thorough)
    if kind == "dl":
        return ListClass(tuple(inputs), width, max_size, cost == "literals")
    return TwoLevelClass(tuple(inputs), kind == "dnf", width, max_size, cost == "literals")
