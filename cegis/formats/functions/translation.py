"""Turn the tests that code makes into formulas over the bits of fields."""

from collections.abc import Sequence
from typing import Any

from cegis.formats.conditions.comparing import Comparer
from cegis.formats.conditions.computed import Term, value_of
from cegis.formats.functions.atoms import Atoms, Choice
from cegis.formats.functions.fields import (
    owner_of,
    real_values,
)
from cegis.formats.functions.values import Place
from cegis.logic.bitsets import evaluate
from cegis.logic.boxes import Test, formula_of_test
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import FALSE, Formula, substitute, support
from cegis.logic.points import to_values
from cegis.logic.types import (
    BOOL,
    null_code,
)
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for

_TABLE_BITS = 12  # code can make very many formulas, and a table keeps the set of each


class Translation:
    """From the variables of atoms to the bits of fields."""

    def __init__(self, signature: Signature, atoms: Atoms, budget: Budget) -> None:
        self.signature = signature
        # Null comes last, so the other values keep their codes.
        bases = (Field(field.name, getattr(field.type, "base", field.type)) for field in signature)
        self.comparer = Comparer(Signature(tuple(bases)), self.formula)
        backend = "table" if len(signature.bits) <= _TABLE_BITS else "sat"
        self.engine = engine_for(signature.bits, signature.valid, budget, backend=backend)
        self._atoms = {variable.data: (atom, place) for atom, variable, place in atoms}
        self._known: dict[str, Formula] = {}

    def formula(self, formula: Formula) -> Formula:
        return self.formulas([formula])[0]

    def formulas(self, formulas: Sequence[Formula]) -> list[Formula]:
        needed = support(*formulas)
        for name, (atom, place) in self._atoms.items():
            if name in needed and name not in self._known:
                self._known[name] = self._translated(atom, place)
        return substitute(formulas, self._known)

    def _translated(self, atom: Any, place: Place | None) -> Formula:
        if isinstance(atom, Choice):
            return self._chosen(*atom)
        assert place is not None
        try:
            return self.comparer.holds(*atom)
        except InputError as error:
            raise place.error(error.cause) from None

    def _chosen(self, name: str, value: Any) -> Formula:
        owner, names = owner_of(name), self.signature.names
        if owner not in names:
            return self._has(name, value)
        is_null = FALSE
        if null_code(self.field(owner).type) is not None:
            is_null = self._has(owner, None)
        if value == "None":
            return is_null
        return ~is_null & self._has(name, value) if name in names else ~is_null

    def _has(self, name: str, value: Any) -> Formula:
        field = self.field(name)
        code = field.type.code(value)
        if field.type == BOOL:
            return field.variables[0] if code else ~field.variables[0]
        return formula_of_test(field, Test.of([(code, code)]))

    def field(self, name: str) -> Field:
        return self.signature.fields[self.signature.index(name)]

    def is_possible(self, *formulas: Formula) -> bool:
        if any(formula is FALSE for formula in formulas):
            return False
        return self.engine.find(self.signature.valid, *formulas) is not None

    def holds(self, formula: Formula, point: int) -> bool:
        return bool(evaluate([formula], to_values(point, self.signature.bits))[0])

    def value_at(self, point: int, term: Term) -> Any:
        values = real_values(self.signature, point)
        return value_of(term, values, lambda case: self.holds(self.formula(case), point))
