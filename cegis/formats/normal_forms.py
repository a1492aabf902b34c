"""Read a DNF, CNF or decision list exactly as cegis prints it, and far faster than Lark.

Logs and the final check read back programs of thousands of terms. Any other text is left to Lark.
"""

from collections.abc import Mapping
from functools import lru_cache

from cegis.logic.fields import Signature
from cegis.logic.names import quote
from cegis.logic.points import Cube
from cegis.logic.programs import CNF, DNF, DecisionList, Program


def printed_normal_form(text: str, signature: Signature) -> Program | None:
    if not signature.is_bits:
        return None
    inputs = signature.bits
    literals = _literals(inputs)
    try:
        if text in ("true", "false"):
            return DNF(inputs, ((Cube(0, 0),) if text == "true" else ()))
        if text.startswith("if "):
            rules, default = text[3:].split(" else ")
            pairs = (rule.split(" then ") for rule in rules.split(" elif "))
            listed = tuple((_cube(term, " & ", literals), _BITS[bit]) for term, bit in pairs)
            return DecisionList(inputs, listed, _BITS[default])
        if not (text.startswith("(") or " & (" in text):
            return DNF(inputs, tuple(_cube(term, " & ", literals) for term in text.split(" | ")))
        clauses = text.split(" & ")
        if any((c[0] + c[-1] == "()") != (" | " in c) for c in clauses):
            return None
        if len(clauses) == 1:  # one clause is also a DNF, which is how it is read
            return DNF(inputs, tuple(_cube(x, " & ", literals) for x in text[1:-1].split(" | ")))
        cubes = [_cube(c[1:-1] if " | " in c else c, " | ", literals) for c in clauses]
        return CNF(inputs, tuple(Cube(mask, mask ^ value) for mask, value in cubes))
    except (LookupError, ValueError):
        return None


_BITS = {"0": False, "1": True}


@lru_cache(maxsize=4)
def _literals(inputs: tuple[str, ...]) -> dict[str, tuple[int, int]]:
    places = {quote(name): place for place, name in enumerate(reversed(inputs))}
    plain = {name: (place, 1) for name, place in places.items()}
    return plain | {f"!{name}": (place, 0) for name, place in places.items()}


def _cube(text: str, sign: str, literals: Mapping[str, tuple[int, int]]) -> Cube:
    mask = value = 0
    for word in text.split(sign):
        place, bit = literals[word]
        if mask >> place & 1:
            raise ValueError("an input occurs twice")
        mask, value = mask | 1 << place, value | bit << place
    return Cube(mask, value)
