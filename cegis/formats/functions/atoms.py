"""The tests that code makes on its inputs. Each is a variable until the inputs have types."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from cegis.formats.conditions.computed import Term, named
from cegis.formats.functions.values import Place
from cegis.formats.language.operands import MIRRORED
from cegis.logic.formula import Formula, const, var

_NEGATED = {">=": "<", ">": "<="}


class Comparison(NamedTuple):
    sign: str
    left: Term
    right: Term


class Choice(NamedTuple):
    """A field that lists its values has this one."""

    field: str
    value: Any


class Atoms:
    def __init__(self) -> None:
        self._known: dict[Comparison | Choice, tuple[Formula, Place | None]] = {}
        # By input: the constants that it meets, and how else it is used, such as "truth".
        self.constants: dict[str, list[Any]] = defaultdict(list)
        self.uses: dict[str, set[str]] = defaultdict(set)
        self.stand_ins: dict[str, str] = {}  # for an input: another that is tested in its place

    def __iter__(self) -> Iterator[tuple[Comparison | Choice, Formula, Place | None]]:
        """The cases in a term mention only atoms that come earlier."""
        for atom, found in self._known.items():
            if isinstance(atom, Comparison) and atom.left.data in self.stand_ins:
                atom = atom._replace(left=named(self.stand_ins[atom.left.data], "str"))
            yield atom, *found

    def comparison(self, sign: str, left: Term, right: Term, place: Place) -> Formula:
        if left is right:
            return const("=" in sign)
        if left.op == "constant":
            sign, left, right = MIRRORED[sign], right, left
        if left.op == "input" and right.op == "constant":
            self.constants[left.data].append(right.data)
        else:
            self.note("number", left, right)
        if sign in _NEGATED:
            return ~self._variable(Comparison(_NEGATED[sign], left, right), place)
        return self._variable(Comparison(sign, left, right), place)

    def choice(self, field: str, value: Any) -> Formula:
        return self._variable(Choice(field, value), None)

    def note(self, use: str, *terms: Term) -> None:
        for term in terms:
            for name in term.inputs:
                self.uses[name].add(use)

    def _variable(self, atom: Comparison | Choice, place: Place | None) -> Formula:
        if atom not in self._known:
            self._known[atom] = var(f"<test {len(self._known)}>"), place
        return self._known[atom][0]
