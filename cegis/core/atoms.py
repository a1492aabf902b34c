"""A relation's answer is a formula over atoms: `y(011)` is the value of output y at 011."""

from cegis.logic.fields import Field
from cegis.logic.formula import Formula, all_of, var
from cegis.logic.types import Value


def atom(output: str, bits: str) -> Formula:
    return var(f"{output}({bits})")


def relation_of(output: Field, value: Value, bits: str) -> Formula:
    """The output has this value there."""
    code = output.code(value)
    atoms = (atom(bit, bits) for bit in reversed(output.bits))
    return all_of(x if code >> place & 1 else ~x for place, x in enumerate(atoms))


def split_atom(name: str) -> tuple[str, str]:
    """The output and the bits."""
    output, _, bits = name[:-1].rpartition("(")
    return output, bits
