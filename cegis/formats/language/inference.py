"""Types for the names of a bare formula that compares them with constants."""

from decimal import Decimal

from lark import Token

from cegis.formats.language.syntax import is_name, name_of, statements
from cegis.formats.parsing import Node, leaves
from cegis.logic.fields import Field, Signature
from cegis.logic.types import BOOL, AnyNumber


def inferred_signature(text: str, source: str = "<formula>") -> Signature | None:
    """A name that meets a number stands for any number, and the rest for bits. None if all do."""
    lines = statements(text, source, "programs", typed=True)
    constants: dict[str, list[Decimal]] = {}
    are_numbers = set()
    for tree in (tree for line in lines for tree in line.iter_subtrees()):
        if tree.data not in ("compare", "within"):
            continue
        first, *sign, last = tree.children
        for side, other in ((first, last), (last, first)):
            numbers = _numbers(other)
            if is_name(side) and numbers:
                constants.setdefault(name_of(side, source), []).extend(numbers)
                if sign not in (["=="], ["!="]) or not set(numbers) <= {0, 1}:
                    are_numbers.add(name_of(side, source))
    if not are_numbers:
        return None
    names = [name_of(token, source) for line in lines for token in leaves(line) if is_name(token)]
    return Signature(
        tuple(
            Field(name, AnyNumber.around(constants[name]) if name in are_numbers else BOOL)
            for name in dict.fromkeys(names)
        )
    )


def _numbers(node: Node) -> list[Decimal]:
    """Of a constant, a range or a set."""
    if isinstance(node, Token):
        is_number = node.type in ("CONSTANT", "LITERAL") and node.replace(".", "", 1).isdecimal()
        return [Decimal(node)] if is_number else []
    if node.data == "negative":
        return [-number for number in _numbers(node.children[-1])]
    is_listing = node.data in ("range", "set")
    return [number for child in node.children for number in _numbers(child)] if is_listing else []
