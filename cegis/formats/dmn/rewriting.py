"""Write a spec's programs into the DMN file that the spec was read from."""

from cegis.formats.dmn.editing import Revision, revised
from cegis.formats.dmn.selection import Selection
from cegis.formats.dmn.shortening import as_rules, confirm, is_change, shortest
from cegis.formats.dmn.tables import Table
from cegis.formats.tables.rule_table import RuleTable
from cegis.formats.tables.rules import rule_table
from cegis.formats.writers.common import Programs
from cegis.formats.writers.rows import merged
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for


def rewritten(selection: Selection, spec: Spec, programs: Programs) -> str | None:
    """None if the programs are for only some outputs, or differ from a model that is no table."""
    table, rules, document = selection.table, spec.table, selection.model.document
    if table is not None and isinstance(rules, RuleTable):
        if list(programs) != [column.name for column in table.outputs]:
            return None
        listed = merged(spec, programs)[2]
        if not _meets(spec, programs):
            return revised(
                document, [Revision(table, rules, as_rules(table, rules, listed), "FIRST")]
            )
        revisions = [shortest(table, rules, listed)]
    elif tuple(programs) == spec.outputs and _meets(spec, programs):
        revisions = [shortest(*pair) for pair in _sound_tables(selection)]
    else:
        return None
    revisions = list(filter(is_change, revisions))
    text = revised(document, revisions)
    confirm(revisions, text)
    return text


def _meets(spec: Spec, programs: Programs) -> bool:
    bits = {k: f for name, program in programs.items() for k, f in program.functions(name).items()}
    return engine_for(spec.inputs).find(spec.violated_by(bits)) is None


def _sound_tables(selection: Selection) -> list[tuple[Table, RuleTable]]:
    """Those that can be read, and have no conflict."""
    found = []
    for name in selection.table_names:
        try:
            table = Table(selection.model, name, selection.options.hit)
            rules = rule_table(table.draft)
        except InputError:
            continue
        if not rules.conflicts(1):
            found.append((table, rules))
    return found
