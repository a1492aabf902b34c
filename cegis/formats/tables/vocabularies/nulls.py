"""Columns in which `null` is a value beside those of another vocabulary."""

from collections.abc import Callable

from attrs import evolve

from cegis.formats.tables.columns import Column
from cegis.formats.tables.vocabularies.base import Vocabulary, condition_or_none
from cegis.logic.boxes import Test
from cegis.logic.nulls import join_null
from cegis.logic.types import Type, without_null
from cegis.runtime.errors import InputError

_ONLY_NULL = ("null", "not(null)")


class WithNull(Vocabulary):
    """`null` stands alone, or last in a list. Null passes `any`, and a negation without it."""

    def __init__(
        self, type: Type, column: Column, of_values: Callable[[Type, Column], Vocabulary]
    ) -> None:
        super().__init__(type, column)
        self._values = of_values(without_null(type), about_values(column))

    def test(self, cell: str) -> Test | None:
        values, rest = self._values, _without_null(cell)
        every = Test.of([(0, values.type.count - 1)])
        test = Test() if cell == "null" else values.test(rest) or every
        condition = condition_or_none(values.plain.get(rest, rest), values.syntax)
        is_negated = cell == "not(null)" or bool(condition and condition.negated)
        if is_negated and cell.endswith(", null"):
            raise InputError("null may pass or not; write not(a) if it does, or not(a, null)")
        names_null = rest != cell
        holds_null = values.is_any(cell) or is_negated != names_null
        test = join_null(self.type, test, holds_null)
        return None if test.is_any(self.type) else test


def about_values(column: Column) -> Column:
    """The column with no word of null."""
    return evolve(column, cells=[_without_null(cell) for cell in column.cells])


def _without_null(cell: str) -> str:
    if cell in _ONLY_NULL:
        return "any"
    if cell.startswith("not(") and cell.endswith(", null)"):
        return cell.removesuffix(", null)") + ")"
    return cell.removesuffix(", null")
