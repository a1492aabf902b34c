"""From the conditions of evaluated models to fields, and formulas over their bits."""

from collections.abc import Sequence

from cegis.formats.dmn.decisions import Evaluation
from cegis.formats.feel.checks import ANY, Check, both
from cegis.formats.feel.fields import WHOLE_NUMBERS
from cegis.formats.feel.terms import Name, Term, text_of
from cegis.formats.tables.columns import matching
from cegis.formats.tables.feel import FeelInput
from cegis.formats.tables.rule_table import Draft
from cegis.formats.text import shown
from cegis.logic.boxes import formula_of_test
from cegis.logic.fields import Signature
from cegis.logic.formula import TRUE, Formula, substitute
from cegis.runtime.errors import InputError, close_match


def subjects_of(evaluation: Evaluation) -> Draft:
    """A table with a column for each subject, and in it a cell for each of its conditions."""
    model, subjects = evaluation.model, evaluation.conditions.subjects
    if not subjects:  # a problem needs an input
        evaluation.conditions.subject(Name(next(iter(model.inputs), "input")))
    columns = []
    for term, subject in subjects.items():
        name = text_of(term)
        declared = model.type_of_input(name if isinstance(term, Name) else "")
        if declared.kind == "list":
            raise InputError(f"the input {shown(name)} is a list", model.source, subject.line)
        kinds = sorted(
            subject.declared, key=lambda kind: (kind in WHOLE_NUMBERS, kind == "integer")
        )
        checks = {f"test {place}": check for place, check in enumerate(subject.conditions, 1)}
        column = FeelInput(
            name=name,
            header=name,
            cells=list(checks),
            lines=[subject.line] * len(checks),
            source=model.source,
            separator=None,
            allowed=declared.text,
            term=term,
            checks=checks,
            domain=both(declared.allowed, _allowed_by_table(evaluation, term)),
            declared=next(iter(kinds), declared.kind),
        )
        columns.append(column)
    return Draft(inputs=columns, outputs=[], lines=[], source=model.source)


def _allowed_by_table(evaluation: Evaluation, term: Term) -> Check:
    """If there is only one decision, and that is a table, its lists of values are the model's."""
    if len(evaluation.results) != 1 or evaluation.results.keys() != evaluation.uses.keys():
        return ANY
    (name,) = evaluation.results
    table = evaluation.table(name)[0]
    if table.owner.logic is not table.element:
        return ANY
    return next((column.domain for column in table.inputs if column.term == term), ANY)


class Binding:
    """The conditions of one model as tests on the fields of a signature."""

    def __init__(self, evaluation: Evaluation, subjects: Draft, signature: Signature) -> None:
        self._tests: dict[str, Formula] = {}
        self.allowed = TRUE  # the inputs that the model does not rule out
        for column in subjects.inputs:
            assert isinstance(column, FeelInput)
            conditions = evaluation.conditions.subjects[column.term].conditions.values()
            if (name := matching(column.name, signature.names)) is None:
                if not conditions:
                    continue
                cause = f"the spec has no input {shown(column.name)}"
                raise InputError(cause + close_match(column.name, signature.names), column.source)
            field = signature.fields[signature.index(name)]
            tests = column.tests(field.type)
            *formulas, allowed = (formula_of_test(field, t) if t else TRUE for t in tests)
            self._tests |= {c.data: f for c, f in zip(conditions, formulas, strict=True)}
            self.allowed &= allowed

    def formulas(self, over_conditions: Sequence[Formula]) -> list[Formula]:
        return substitute(over_conditions, self._tests)
