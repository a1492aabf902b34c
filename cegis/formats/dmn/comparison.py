"""A spec and a candidate, of which at least one is more of DMN than a rule table can hold."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from attrs import evolve

from cegis.formats.dmn.composition import Composition
from cegis.formats.dmn.selection import Selection
from cegis.formats.feel.checks import ANY
from cegis.formats.silence import needed
from cegis.formats.tables.candidates import aligned, code_for, lacking, values_given, widened_spec
from cegis.formats.tables.columns import matching
from cegis.formats.tables.feel import FeelInput
from cegis.formats.tables.rule_table import Draft, RuleTable
from cegis.formats.tables.rules import rule_table, signature_of
from cegis.formats.text import shown
from cegis.logic.fields import Field
from cegis.logic.formula import FALSE, Formula
from cegis.logic.programs import Expression, Program
from cegis.logic.rule_lists import program_of
from cegis.logic.spec import Spec
from cegis.logic.types import Value, value_text
from cegis.runtime.errors import InputError, close_match


def spec_of(selection: Selection) -> Spec:
    """What the selected part of a model states."""
    if selection.is_rule_table:
        return rule_table(selection.draft).spec()
    return Composition(selection).spec()


def selection_of(spec: Spec) -> Selection | None:
    """The part of a DMN file that the spec was read from, if it was."""
    selection: Selection | None = getattr(getattr(spec.table, "draft", None), "dmn", None)
    return selection


def composition_for(spec: Spec, candidate: Selection) -> Composition:
    """The candidate is its last side."""
    own = selection_of(spec)
    return _composition(candidate) if own is None else _composition(own, candidate)


@lru_cache(maxsize=1)  # a comparison asks for it several times
def _composition(*sides: Selection) -> Composition:
    composition = Composition(*sides)
    composition.require_results()
    return composition


def beside(spec: Spec, candidate: Draft | None, numbers: Collection[str] = ()) -> Spec:
    """The spec, with room for all that the candidate mentions, or for more numbers."""
    if candidate is None or candidate.dmn is None:
        return _model_beside(spec.table, candidate, numbers)
    composition = composition_for(spec, candidate.dmn)
    if len(composition.sides) == 2:
        return composition.spec()
    if not isinstance(spec.table, RuleTable):
        return spec
    given = {name: list(values.values()) for name, values in composition.values.items()}
    signature = signature_of([spec.table.draft, composition.subjects[0]])
    return widened_spec(spec, signature, given, candidate.source)


def _model_beside(model: Composition, other: Draft | None, numbers: Collection[str]) -> Spec:
    signature = signature_of([model.subjects[0], *filter(None, [other])], numbers)
    spec = model.spec(signature=signature)
    if other is None:
        return spec
    more = {}
    for name, values in values_given(rule_table(other, signature)).items():
        if (own := matching(name, spec.outputs)) is not None:
            more[own] = lacking(spec.field_of(own), values, is_exact=False)
    return model.spec(signature=signature, more=more)


def programs_for(spec: Spec, candidate: Selection) -> dict[str, Program]:
    """By the spec's outputs, and with their types. Decisions that it lacks are left out."""
    composition, source = composition_for(spec, candidate), candidate.model.source
    is_exact = len(composition.sides) == 2
    results, _ = composition.results(len(composition.sides) - 1, spec.signature)
    programs: dict[str, Program] = {}
    for name, cases in results.items():
        own = name if is_exact else matching(name, spec.outputs)
        if own is not None and own in spec.outputs:
            codes = _codes(spec, spec.field_of(own), cases, is_exact, source)
            program = program_of(spec.signature, spec.field_of(own).type, codes, source)
            is_bits = spec.signature.is_bits
            programs[own] = Expression(spec.inputs, program.formula) if is_bits else program
    if not programs:
        name = next(iter(results), "")
        cause = f"the spec has no output {shown(name)}{close_match(name, spec.outputs)}"
        raise InputError(cause, source)
    return programs


def _codes(
    spec: Spec, output: Field, cases: Mapping[Value, Formula], is_exact: bool, source: str
) -> dict[int, Formula]:
    codes: dict[int, Formula] = {}
    for value, where in cases.items():
        code = code_for(output.type, value, is_exact=is_exact)
        if code is None and needed(spec, output.name, where) is not None:
            cause = f"it gives {value_text(value)}, but the spec's {shown(output.name)} is "
            raise InputError(cause + str(output.type), source)
        codes[code or 0] = codes.get(code or 0, FALSE) | where
    return codes


def joint_specs(old: Spec, new: Spec) -> tuple[Spec, Spec]:
    """Two specs from DMN, over fields that hold every value which either allows."""
    ours, theirs = old.table.draft, new.table.draft
    if ours.dmn.is_rule_table and theirs.dmn.is_rule_table:
        signature = signature_of([_unrestricted(ours), ours, theirs])
        one, other = (rule_table(draft, signature).spec() for draft in (ours, aligned(theirs, old)))
        return evolve(one, format="dmn"), evolve(other, format="dmn")
    composition = _composition(ours.dmn, theirs.dmn)
    signature = signature_of([_unrestricted(composition.subjects[0]), *composition.subjects])
    return composition.spec(0, signature), composition.spec(1, signature)


def _unrestricted(draft: Draft) -> Draft:
    columns = [evolve(c, domain=ANY) for c in draft.inputs if isinstance(c, FeelInput)]
    return evolve(draft, inputs=columns)
