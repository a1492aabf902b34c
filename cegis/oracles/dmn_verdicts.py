"""Verdicts on DMN models, which say no more than is proved of the files as engines run them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from cegis.core.answers import Answer, Counterexample, Unknown
from cegis.formats.dmn.caveats import Caveats
from cegis.formats.dmn.computed import telling_apart
from cegis.logic.boxes import Test, among
from cegis.logic.formula import TRUE, Formula, all_of, any_of, iff
from cegis.logic.names import quote
from cegis.logic.nulls import present
from cegis.logic.spec import Spec
from cegis.logic.types import Value, value_text
from cegis.runtime.budget import Budget
from cegis.solvers.choose import engine_for

_SAMPLES = 20  # inputs at which two expressions are computed, before their equality is "unknown"


class Verdict(NamedTuple):
    answer: Answer
    beside: Mapping[str, Value] = {}  # more inputs, which only the outcomes of a difference use


def judged(
    spec: Spec,
    functions: Mapping[str, Formula],
    caveats: Caveats,
    check: Callable[[Formula], Answer],
    budget: Budget,
) -> Verdict:
    """`check` answers for the inputs of a formula. `functions` are the candidate's bits."""
    answer = check(TRUE)
    if answer.status == "verified" and caveats.undecided:
        return Verdict(Unknown(caveats.undecided))
    if not isinstance(answer, Counterexample):
        return Verdict(answer)
    for other in _differences(answer, spec, functions, check, budget):
        for name in _wrong_outputs(other):
            terms, point = caveats.terms.get(name, {}), int(other.point, 2)
            values = other.expected[name], other.actual[name]
            if (beside := telling_apart(terms, *values, spec.signature, point)) is not None:
                return Verdict(other, beside)
        if not _wrong_outputs(other):
            return Verdict(other)
        if other is answer:
            plain = _between_constants(spec, functions, caveats)
            if isinstance(sure := check(plain), Counterexample):
                return Verdict(sure)
    name = _wrong_outputs(answer)[0]
    one, two = value_text(answer.expected[name]), value_text(answer.actual[name])
    at = spec.signature.text(int(answer.point, 2))
    return Verdict(Unknown(f"at {at}, {quote(name)} is {one} or {two}, which may be equal"))


def _wrong_outputs(answer: Counterexample) -> Sequence[str]:
    fixed = (n for n, value in answer.expected.items() if value is not None or n in answer.nulls)
    return [name for name in fixed if answer.expected[name] != answer.actual[name]]


def _differences(
    first: Counterexample,
    spec: Spec,
    functions: Mapping[str, Formula],
    check: Callable[[Formula], Answer],
    budget: Budget,
) -> Iterator[Counterexample]:
    yield first
    engine, rng = engine_for(spec.inputs, budget=budget), Random(0)
    wrong = spec.violated_by(functions)
    for count in range(_SAMPLES):
        where = wrong & present(spec.signature) if count % 4 else wrong
        if (point := engine.scatter(where, rng=rng)) is not None:
            places = enumerate(reversed(engine.variables))
            single = all_of(bit if point >> place & 1 else ~bit for place, bit in places)
            if isinstance(answer := check(single), Counterexample):
                yield answer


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
