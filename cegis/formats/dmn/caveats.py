"""What a comparison with a DMN file leaves open, which its verdict must say."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import Factory, evolve, frozen

from cegis.formats.dmn.comparison import composition_for, selection_of
from cegis.formats.dmn.composition import Composition
from cegis.formats.dmn.dependence import dependence
from cegis.formats.dmn.selection import Selection
from cegis.formats.feel.terms import Term, is_constant
from cegis.formats.tables.candidates import is_composed
from cegis.formats.tables.feel import FeelInput, FeelOutput
from cegis.formats.tables.reading import listed
from cegis.formats.tables.rule_table import Draft
from cegis.formats.text import shown
from cegis.logic.spec import Spec
from cegis.logic.types import Value
from cegis.solvers.choose import engine_for


@frozen
class Caveats:
    undecided: str | None = None  # why it proves nothing if no difference is found
    scope: str | None = None  # what "verified" then covers, if not all that the files hold
    doubt: str | None = None  # why a difference may be at an input that cannot occur
    terms: Mapping[str, Mapping[Value, Term]] = Factory(dict)  # of each output's values

    def computed(self, output: str) -> list[Value]:
        """The outcomes that stand for expressions."""
        return [v for v, term in self.terms.get(output, {}).items() if not is_constant(term)]


def caveats_of(spec: Spec, candidate: Draft | None) -> Caveats:
    """`candidate` is None if it is no table. Only one of the two need be DMN."""
    theirs = candidate.dmn if candidate else None
    sides = list(filter(None, [selection_of(spec), theirs]))
    if theirs is not None and is_composed(spec, candidate):
        return _of_models(composition_for(spec, theirs), spec, sides)
    if isinstance(spec.table, Composition):
        return _of_models(spec.table, spec, sides)
    drafts = list(filter(None, [getattr(spec.table, "draft", None), candidate]))
    inputs = (column for draft in drafts for column in draft.inputs)
    terms: dict[str, dict[Value, Term]] = {}
    for column in (column for draft in drafts for column in draft.outputs):
        if isinstance(column, FeelOutput):
            column = evolve(column, beside=tuple(terms.get(column.name, {}).values()))
            terms.setdefault(column.name, {}).update(_inverse(column.values))
    tested = dict.fromkeys(column.term for column in inputs if isinstance(column, FeelInput))
    return Caveats(None, "; ".join(_alone(sides)) or None, dependence(list(tested)), terms)


def _inverse(values: Mapping[Term, Value]) -> dict[Value, Term]:
    return {value: term for term, value in values.items()}


def _alone(sides: Sequence[Selection]) -> Iterator[str]:
    for side in sides[:1]:
        model, name = side.model, str(side.name)
        decision = model.decisions.get(name)
        feeding = (
            [d.name for d in model.required(decision) if not d.is_function] if decision else []
        )
        owner, element = model.tables.get(name, (None, None))
        if owner is not None and owner.logic is not element:
            yield f"the table {shown(name)} alone, without the expression around it"
        elif feeding:
            yield f"{shown(name)} alone, without {listed(list(map(shown, feeding)))} before it"


def _of_models(composition: Composition, spec: Spec, sides: Sequence[Selection]) -> Caveats:
    unread, scope, undecided = composition.unread, list(_alone(sides)), []
    models = [side.model for side in composition.sides]
    for name, error in unread.items():
        having = [side for side in composition.sides if name in side.model.decisions]
        if len(having) == 2 and having[0].fingerprint(name) != having[1].fingerprint(name):
            undecided.append(f"the decision {shown(name)} differs, and is not read: {error}")
        elif len(models) == 2 and len(having) == 1:
            undecided.append(f"only one file has the decision {shown(name)}, which is not read")
    if unread:
        alike = ", but written alike in both files" if len(models) == 2 else ""
        scope.append(f"all but {listed(list(map(shown, unread)))}: not read{alike}")
    if sides[-1] is not selection_of(spec) and sides[-1] is composition.sides[-1]:
        known = {name.casefold() for name in spec.outputs}
        extra = [shown(name) for name in composition.outputs[-1] if name.casefold() not in known]
        if extra:
            scope.append(f"the spec's outputs; only {models[-1].source} has {listed(extra)}")
        allowed = composition.results(len(models) - 1, spec.signature)[1]
        if (point := engine_for(spec.inputs).first(spec.assume, ~allowed)) is not None:
            at = spec.signature.text(point)
            undecided.append(f"{models[-1].source} rules out {at}, and the spec does not")
    terms = {name: _inverse(values) for name, values in composition.values.items()}
    return Caveats("; ".join(undecided) or None, "; ".join(scope) or None, composition.doubt, terms)
