"""Verdicts on DMN models, which say no more than is proved of the files as engines run them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any, cast

from attrs import evolve

from cegis.core.answers import Answer, Counterexample, Unknown, Verified
from cegis.formats.candidates import CandidateFile, programs_of_table
from cegis.formats.dmn.caveats import Caveats, caveats_of
from cegis.formats.dmn.comparison import programs_for, selection_of, spec_of
from cegis.formats.dmn.computed import telling_apart
from cegis.formats.tables.candidates import is_composed, table_for
from cegis.formats.tables.rule_table import Draft
from cegis.formats.widening import beside
from cegis.logic.boxes import Test, among
from cegis.logic.formula import TRUE, Formula, all_of, any_of, iff
from cegis.logic.names import quote
from cegis.logic.nulls import present
from cegis.logic.spec import Spec, output_keys
from cegis.logic.types import Value, value_text
from cegis.oracles.coerce import as_functions, is_file
from cegis.runtime.budget import Budget, Stopped
from cegis.solvers.choose import engine_for

_SAMPLES = 20  # inputs at which two expressions are computed, before their equality is "unknown"


class ModelCheck:
    """One check in which the spec or the candidate is DMN. `draft` is the candidate's table."""

    def __init__(
        self, spec: Spec, draft: Draft | None, verifier_for: Callable[[Spec], Any]
    ) -> None:
        self._spec, self._verifier_for = spec, verifier_for
        self.caveats = caveats_of(spec, draft)
        self.beside: Mapping[str, Value] = {}  # inputs that only a difference's outcomes use

    def check(self, candidate: Any, timeout: float | None, **query: Any) -> Any:
        """As `Verifier.check`."""
        spec, budget = self._spec, Budget().within(timeout)
        part = spec.only(output_keys(query["only"])) if query["only"] else spec

        def among_inputs(where: Formula) -> Answer:
            assume = spec.assume & where
            if where is not TRUE and engine_for(spec.inputs, budget=budget).find(assume) is None:
                return Verified()
            # The verifier of a spec in another format checks just what it is given.
            with self._verifier_for(evolve(spec, assume=assume, format="cegis")) as verifier:
                left = None if timeout is None else budget.remaining()
                return cast(Answer, verifier.check(candidate, timeout=left, **query))

        def null_last(where: Formula) -> Answer:
            answer = among_inputs(where)
            is_null = isinstance(answer, Counterexample) and None in answer.inputs.values()
            if not is_null or query["anchor"] is not None:
                return answer
            other = among_inputs(where & present(spec.signature))
            return other if isinstance(other, Counterexample) else answer

        try:
            answer = null_last(TRUE)
            if answer.status == "verified" and self.caveats.undecided:
                return Unknown(self.caveats.undecided)
            if not isinstance(answer, Counterexample) or self._is_sure(answer):
                return answer
            functions = as_functions(candidate, spec, part.outputs)
            for where in _places_to_try(part, functions, self.caveats, budget):
                other = null_last(where)
                if isinstance(other, Counterexample) and self._is_sure(other):
                    return other
        except Stopped as stop:
            return Unknown(str(stop))
        return self._may_be_equal(answer)

    def counterexamples(self, candidate: Any, **query: Any) -> Iterator[Counterexample | Unknown]:
        """As `Verifier.counterexamples`. The listing stops at outcomes that may be equal."""
        with self._verifier_for(evolve(self._spec, format="cegis")) as verifier:
            for answer in verifier.counterexamples(candidate, **query):
                if isinstance(answer, Counterexample) and not self._is_sure(answer):
                    answer = self._may_be_equal(answer)
                yield answer
                if isinstance(answer, Unknown):
                    return
        if self.caveats.undecided:
            yield Unknown(self.caveats.undecided)

    def _may_be_equal(self, answer: Counterexample) -> Unknown:
        name = _wrong_outputs(answer)[0]
        one, two = value_text(answer.expected[name]), value_text(answer.actual[name])
        at = self._spec.signature.text(int(answer.point, 2))
        return Unknown(f"at {at}, {quote(name)} is {one} or {two}, which may be equal")

    def _is_sure(self, answer: Counterexample) -> bool:
        """Whether some output is shown to differ, and is not merely written in two ways."""
        wrong, point = _wrong_outputs(answer), int(answer.point, 2)
        for name in wrong:
            terms = self.caveats.terms.get(name, {})
            values = answer.expected[name], answer.actual[name]
            if (more := telling_apart(terms, *values, self._spec.signature, point)) is not None:
                self.beside = more
                return True
        return not wrong


def prepared(spec: Spec, candidate: Any, by_position: bool) -> tuple[Spec, Draft | None, Any]:
    """The spec with room for a candidate that is DMN, that candidate's table, and its programs."""
    selection, draft = selection_of(spec), None
    if isinstance(candidate, Spec) and selection_of(candidate):
        draft = candidate.table.draft
    elif is_file(candidate) and (file := CandidateFile.read(candidate)).format == "dmn":
        draft = file.draft(spec, {"decision": selection.options.decision} if selection else {})
    if draft is None:
        return spec, None, candidate
    if selection and spec_of(selection).digest() == spec.digest():  # nothing more is assumed
        spec = beside(spec, draft)
    if is_composed(spec, draft):
        return spec, draft, programs_for(spec, draft.dmn)
    return spec, draft, programs_of_table(table_for(draft, spec), spec, by_position=by_position)


def _wrong_outputs(answer: Counterexample) -> Sequence[str]:
    fixed = (n for n, value in answer.expected.items() if value is not None or n in answer.nulls)
    return [name for name in fixed if answer.expected[name] != answer.actual[name]]


def _places_to_try(
    spec: Spec, functions: Mapping[str, Formula], caveats: Caveats, budget: Budget
) -> Iterator[Formula]:
    """Where two constants differ, and then some random inputs with different outcomes."""
    yield _between_constants(spec, functions, caveats)
    engine, rng = engine_for(spec.inputs, budget=budget), Random(0)
    wrong = spec.violated_by(functions)
    for count in range(_SAMPLES):
        where = wrong & present(spec.signature) if count % 4 else wrong
        if (point := engine.scatter(where, rng=rng)) is not None:
            places = enumerate(reversed(engine.variables))
            yield all_of(bit if point >> place & 1 else ~bit for place, bit in places)


def _between_constants(spec: Spec, functions: Mapping[str, Formula], caveats: Caveats) -> Formula:
    """Where some output differs, and is no expression on either side."""
    found = []
    for name in spec.outputs:
        output = spec.field_of(name)
        with suppress(KeyError):  # the spec states no program
            sides = spec.stated[name].functions(name), functions
            ours, theirs = (tuple(side[bit] for bit in output.bits) for side in sides)
            values = getattr(output.type, "values", ())
            computed = set(caveats.computed(name))
            test = Test.of((code, code) for code, value in enumerate(values) if value in computed)
            is_computed = any_of(among(bits, test, output.type.count) for bits in (ours, theirs))
            found.append(~is_computed & ~all_of(map(iff, ours, theirs)))
    return any_of(found)
