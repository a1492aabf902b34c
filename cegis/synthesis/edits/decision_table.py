"""A DMN table as parts. Its edits are made in the model's file."""

from collections.abc import Sequence

from cegis.formats.dmn.editing import Revision, revised
from cegis.formats.dmn.tables import Table
from cegis.formats.tables.rule_table import RuleTable
from cegis.synthesis.edits.parts import Edit
from cegis.synthesis.edits.table import TableOriginal


class DecisionOriginal(TableOriginal):
    """`rules` is the table over the spec's fields."""

    def __init__(self, table: Table, rules: RuleTable) -> None:
        super().__init__(table.model.document.text, rules, set(), is_markdown=False)
        self._written_table = table

    def edited(self, edits: Sequence[Edit]) -> str:
        table = self._written_table
        rows = [new for _, new, _ in self._changes(edits) if new is not None]
        return revised(table.model.document, [Revision(table, self._table, rows)])
