"""Program classes by name."""

from collections.abc import Sequence
from copy import copy
from typing import cast

from cegis.core.program_class import ProgramClass
from cegis.logic.fields import Signature, as_signature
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
    inputs: Sequence[str] | Signature,
    *,
    width: int | None = None,
    max_size: int | None = None,
    cost: str = "terms",
    grammar: Grammar | None = None,
    thorough: bool = False,
    type: Type = BOOL,
) -> ProgramClass:
    """The class for one output. It brings its learner and its minimiser: of cubes, or of boxes."""
    signature = as_signature(inputs)
    counts_literals = cost == "literals"
    if isinstance(kind, ProgramClass) and (signature.is_bits or kind.takes_fields):
        own = copy(kind)
        vars(own).update(inputs=signature.bits, signature=signature, type=type, max_size=max_size)
        vars(own).pop("_listed", None)
        return own
    if not signature.is_bits:
        from cegis.synthesis.classes.boxes import BoxClass

        forms = ("dnf", "cnf", "dl") if type == BOOL else ("dl",)
        if kind not in forms:
            cause = f"the class {getattr(kind, 'name', kind)} cannot give a value of {type}"
            raise InputError(f"{cause} from fields; choose {' or '.join(forms)}")
        return BoxClass(signature, type, cast("Form", kind), width, max_size, counts_literals)
    if kind == "expr":
        from cegis.synthesis.classes.grammar import GrammarClass

        return GrammarClass(signature.bits, grammar, max_size, thorough=thorough)
    if kind == "dl":
        return ListClass(signature.bits, width, max_size, counts_literals)
    return TwoLevelClass(signature.bits, kind == "dnf", width, max_size, counts_literals)
