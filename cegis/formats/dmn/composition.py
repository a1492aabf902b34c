"""Whole models as specs, with an output for each decision. Two models get the same fields."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from attrs import evolve

from cegis.formats.dmn.cases import Cases, gathered
from cegis.formats.dmn.decisions import Evaluation
from cegis.formats.dmn.dependence import dependence
from cegis.formats.dmn.expressions import member
from cegis.formats.dmn.hits import Ranks
from cegis.formats.dmn.selection import Selection
from cegis.formats.dmn.subjects import Binding, subjects_of
from cegis.formats.feel.operations import commuted
from cegis.formats.feel.terms import Term
from cegis.formats.tables.columns import find_column
from cegis.formats.tables.feel import outcome_type, outcome_values
from cegis.formats.tables.reading import listed, reading_notes, reading_of
from cegis.formats.tables.rule_table import Draft
from cegis.formats.tables.rules import signature_of
from cegis.formats.text import shown
from cegis.logic.fields import Field, Signature
from cegis.logic.formula import Formula
from cegis.logic.rule_lists import program_of
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Value, without_null
from cegis.runtime.errors import InputError

Results = dict[str, dict[Value, Formula]]  # by output: where it has each value


class Composition:
    """A model, perhaps with a second that is compared to it. It is the `table` of its specs."""

    def __init__(self, *sides: Selection) -> None:
        self.sides, self.source = sides, sides[0].model.source
        self.evaluations = [Evaluation(s.model, s.options.hit, i) for i, s in enumerate(sides)]
        self.unread: dict[str, InputError] = {}  # on either side, and so left out of both
        self._evaluate()
        self.subjects = list(map(subjects_of, self.evaluations))

    def _evaluate(self) -> None:
        """Again whenever one side has read a decision that the other cannot."""
        while True:
            ranks: dict[str, Ranks] = {}
            for side, evaluation in zip(self.sides, self.evaluations, strict=True):
                evaluation.run(side.name, self.unread, ranks)
            found = {name: e for run in self.evaluations[::-1] for name, e in run.unread.items()}
            self.unread |= found
            if not found:
                return

    def require_results(self) -> None:
        """Refuse a model of which nothing is read."""
        for name, error in self.unread.items():
            if not all(evaluation.results for evaluation in self.evaluations):
                is_alone = self.sides[0].name is not None
                cause = error.cause if is_alone else f"cannot read {shown(name)}: {error.cause}"
                raise InputError(cause, error.file, error.line, error.column)

    @property
    def draft(self) -> Draft:
        return self.sides[0].draft

    @cached_property
    def outputs(self) -> list[dict[str, Cases]]:
        """For each side, by name. A table with several outputs has one for each."""
        is_one = len(self.evaluations[0].results) == 1 and not self.unread
        found = []
        for evaluation in self.evaluations:
            is_alone = len(evaluation.results) == 1
            first = next(iter(self.evaluations[0].results), None)
            outputs: dict[str, Cases] = {}
            for name, cases in evaluation.results.items():
                cases = gathered((commuted(term), where) for term, where in cases.items())
                is_short = is_one and (is_alone or name == first)
                outputs |= _outputs_of(evaluation, name, cases, is_short)
            found.append(outputs)
        options = self.sides[0].options
        names = list(found[0])
        wanted = [find_column(name, names, self.source) for name in options.target] or names
        unwanted = {find_column(name, names, self.source) for name in options.ignore}
        unwanted |= set(names).difference(wanted)
        return [{n: c for n, c in outputs.items() if n not in unwanted} for outputs in found]

    @cached_property
    def values(self) -> dict[str, dict[Term, Value]]:
        """Of each output's terms, on both sides."""
        names = dict.fromkeys(name for outputs in self.outputs for name in outputs)
        return {
            name: outcome_values(term for own in self.outputs for term in own.get(name, ()))
            for name in names
        }

    def results(self, side: int, signature: Signature) -> tuple[Results, Formula]:
        """Also the inputs that this side does not rule out."""
        binding = Binding(self.evaluations[side], self.subjects[side], signature)
        outputs = self.outputs[side]
        formulas = iter(binding.formulas([f for cases in outputs.values() for f in cases.values()]))
        results = {
            name: {self.values[name][term]: next(formulas) for term in cases}
            for name, cases in outputs.items()
        }
        return results, binding.allowed

    def spec(
        self,
        side: int = 0,
        signature: Signature | None = None,
        more: Mapping[str, Sequence[Value]] | None = None,
    ) -> Spec:
        """`more` holds values for which the outputs need room."""
        self.require_results()
        signature = signature or signature_of(self.subjects)
        results, allowed = self.results(side, signature)
        if not results:
            raise InputError("no output is left", self.source)
        source, programs = self.sides[side].model.source, {}
        for name, cases in results.items():
            type = outcome_type([*self.values[name].values(), *(more or {}).get(name, ())])
            codes = {type.code(value): where for value, where in cases.items()}
            programs[name] = program_of(signature, type, codes, source)
        outputs = [Field(name, program.type) for name, program in programs.items()]
        reading = self._reading(signature, outputs)
        spec = Spec.of_programs(
            signature,
            programs,
            assume=allowed,
            source=source,
            format="dmn",
            notes=(self._shape(side), *reading_notes(reading)),
            warnings=tuple(self._warnings(side)),
            reading=reading,
            table=self,
        )
        every = {f.name: tuple(range(f.type.count)) for f in outputs if f.type != BOOL}
        return evolve(spec, outcomes=every)

    def _reading(self, signature: Signature, outputs: Sequence[Field]) -> dict[str, object]:
        like = self.subjects[0].inputs[0]
        columns = [evolve(like, name=name) for name in signature.names]
        columns += [evolve(like, name=field.name, role="outcome") for field in outputs]
        inputs = [Field(field.name, without_null(field.type)) for field in signature]
        return reading_of("rules", inputs, outputs, columns)

    def _shape(self, side: int) -> str:
        if (table := self.sides[side].table) is not None:
            return f"{len(table.rules):,} rules, {table.draft.origin}"
        names = list(map(shown, self.evaluations[side].results))
        return f"the decision{'s' if len(names) > 1 else ''} {listed(names)}, on the model's inputs"

    def _warnings(self, side: int) -> Iterator[str]:
        for name, error in self.unread.items():
            yield f"the decision {shown(name)} is not read: {error}"
        evaluation = self.evaluations[side]
        for name in evaluation.uses:
            table, rules = evaluation.table(name)
            yield from (f"in {shown(name)}, {note}" for note in table.draft.notes)
            for one, other, point in rules.conflicts(1):
                at = f"at {rules.signature.text(point)}, where the result is null"
                yield f"rules {one.number} and {other.number} of {shown(name)} conflict {at}"

    @property
    def doubt(self) -> str | None:
        """Why some values of the fields may not occur together."""
        subjects = (evaluation.conditions.subjects for evaluation in self.evaluations)
        return dependence(
            list(dict.fromkeys(term for own in subjects for term in own)), self.unread
        )


def _outputs_of(
    evaluation: Evaluation, name: str, cases: Cases, is_short: bool
) -> dict[str, Cases]:
    """The only decision's outputs have their own names, as those of any rule table have."""
    owner, element = evaluation.model.tables.get(name, (None, None))
    if owner is None or not (owner.logic is element or name == evaluation.alone):
        return {name: cases}
    keys = [column.name for column in evaluation.table(name)[0].outputs]
    if len(keys) == 1:
        return {keys[0] if is_short else name: cases}
    return {key if is_short else f"{name}.{key}": member(cases, key) for key in keys}
