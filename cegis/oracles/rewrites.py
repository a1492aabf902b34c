"""Check a candidate where it, or the spec, is a Python function.

The two are read together, since each needs room for the constants and outcomes of the other.
"""

import math
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from attrs import evolve

from cegis import formats
from cegis.core.answers import Counterexample, NoneNearby, Unknown, Verified
from cegis.formats.candidates import CandidateFile
from cegis.formats.functions.doubts import Doubt
from cegis.formats.functions.locating import Code, code_in
from cegis.formats.functions.pairs import NotAllOutputs, Pair, Side, against, paired
from cegis.formats.functions.programs import stating
from cegis.formats.functions.reading import Reading, read_alone
from cegis.formats.functions.room import Room
from cegis.formats.reading import TABLE_FORMATS
from cegis.formats.tables.reader import candidate_draft
from cegis.formats.tables.rule_table import Draft, RuleTable
from cegis.logic.boxes import Test, formula_of_test
from cegis.logic.field_notation import are_named
from cegis.logic.formula import FALSE, Formula, all_of, any_of
from cegis.logic.rule_lists import FieldExpression
from cegis.logic.spec import Only, Spec, find_output, output_keys
from cegis.logic.types import without_null
from cegis.oracles.coerce import as_condition, as_functions, conditions_of, is_file
from cegis.oracles.forms import Text, as_code, room_for, text_of
from cegis.runtime.budget import UNLIMITED, Budget, Stopped
from cegis.runtime.errors import InputError

Verdict = Verified | Counterexample | NoneNearby | Unknown
_TRIED_IN_ORDER = 24  # inputs at which computed outcomes are compared, before random ones are
_TRIED_AT_RANDOM = 100
_MAX_SKIPPED = 1000  # inputs of a listing at which they turn out equal


def pair_of(
    spec: Any,
    candidate: Any,
    *,
    inputs: Any = None,
    assume: Any = None,
    only: Only = None,
    budget: Budget = UNLIMITED,
) -> Pair:
    """For a function, a file or a `Spec` on each side. The candidate may also be any program.

    A function gives all the outputs of a `Spec`, or else just those that `only` names.
    """
    try:
        return _pair_of(spec, candidate, inputs, assume, budget)
    except NotAllOutputs:
        if not (output_keys(only) and isinstance(spec, Spec) and len(spec.outputs) > 1):
            raise
    return _pair_of(spec.only(output_keys(only)), candidate, inputs, assume, budget)


def by_name(spec: Any, only: Only) -> Only:
    """Outputs by name, since their places differ in a pair that has only some of them."""
    if isinstance(spec, Spec) and output_keys(only):
        return [find_output(key, spec.outputs, spec.source) for key in output_keys(only)]
    return only


def _pair_of(spec: Any, candidate: Any, inputs: Any, assume: Any, budget: Budget) -> Pair:
    first = as_code(spec) or _side_of(spec if isinstance(spec, Spec) else formats.read_spec(spec))
    name = first.function.name if isinstance(first, Code) else ""
    second: Side | None = as_code(candidate, name)
    if isinstance(first, Code):
        first = first.narrowed(inputs)
    elif isinstance(second, Code):
        second = second.narrowed(inputs)
    assumed = [*getattr(first, "assumed", ()), *conditions_of(assume)]
    room = evolve(room_for(*assumed), budget=budget)
    if second is None and isinstance(first, Code):
        second = _other_side(candidate, first)
    if second is not None:
        pair = paired(first, second, room)
    else:
        assert isinstance(first, Code)
        pair = _with_program(first, candidate, assumed, room)
    conditions = [as_condition(condition, pair.spec.signature) for condition in assumed]
    if not conditions:
        return pair
    return evolve(pair, spec=evolve(pair.spec, assume=all_of([pair.spec.assume, *conditions])))


def _side_of(spec: Spec) -> Side:
    """A table's rules, which can be read again, unless the spec says more than they do."""
    if isinstance(spec.table, RuleTable) and spec.table.spec().digest() == spec.digest():
        return spec.table.draft
    return spec


def _other_side(candidate: Any, spec: Code) -> Side | None:
    """None for a bare program, which has no inputs of its own."""
    if isinstance(candidate, Draft):
        return candidate
    if isinstance(candidate, Spec):
        return _side_of(candidate)
    if isinstance(candidate, Text) and candidate.language == "python":
        names = ", ".join(spec.function.parameters)
        return code_in(f"lambda {names}: ({candidate.text.strip()}\n)", "<condition>")
    if is_file(candidate):
        file = CandidateFile.read(candidate)
        if file.format in TABLE_FORMATS:
            return candidate_draft(file.data, file.format, file.source, {}, as_rules=True)
        if file.is_spec:
            return formats.parse_spec(file.data, format=file.format, source=file.source)
    return None


def _with_program(code: Code, candidate: Any, assumed: list[Any], room: Room) -> Pair:
    def pair(reading: Reading) -> Pair:
        spec = reading.spec()
        output = spec.field_of(spec.outputs[0])
        functions = as_functions(candidate, spec, spec.outputs)
        bits = tuple(functions[bit] for bit in output.bits)
        program = FieldExpression(reading.signature, output.type, bits, "")
        return against(reading, stating(reading.signature, {output.name: program}), is_spec=True)

    try:
        return pair(read_alone(code, room))
    except InputError:
        text = CandidateFile.read(candidate).data if is_file(candidate) else text_of(candidate)
        if text is None:
            raise
    words = text if isinstance(text, str) else text.decode(errors="replace")
    return pair(read_alone(code, evolve(room_for(words, *assumed), budget=room.budget)))


def verdict(pair: Pair, check: Callable[[Spec, Any], Verdict]) -> Verdict:
    """`check` compares programs with a spec. A counterexample is one only once Python agrees."""
    doubts = _Doubts(pair)

    def checked(excused: Formula) -> Verdict:
        spec = pair.spec
        if excused is not FALSE:
            spec = evolve(spec, constraint=spec.constraint | excused, is_stated=False)
        return check(spec, pair.candidate.stated)

    excused = FALSE
    for _ in range(_TRIED_IN_ORDER):
        answer = checked(excused)
        if not isinstance(answer, Counterexample):
            is_unproved = doubts.is_open and not isinstance(answer, Unknown)
            return doubts.unknown() if is_unproved else answer
        point = int(answer.point, 2)
        equal = doubts.equal_around(point)
        if equal is None:
            return doubts.worked_out(answer)
        excused |= equal
    excused = any_of(doubt.where for doubt in pair.doubts)
    try:
        found = doubts.random_difference()
    except Stopped as stop:
        return Unknown(str(stop))
    if found is not None:
        excused &= ~_agreeing(pair, found, pair.spec.signature.names)
    answer = checked(excused)
    if isinstance(answer, Counterexample):
        return doubts.worked_out(answer)
    return answer if isinstance(answer, Unknown) else doubts.unknown()


def confirmed(
    pair: Pair, answers: Iterator[Counterexample | Unknown]
) -> Iterator[Counterexample | Unknown]:
    """Of a listing, those at which the outcomes do differ."""
    doubts, skipped = _Doubts(pair), 0
    for answer in answers:
        if isinstance(answer, Unknown):
            yield answer
            return
        if doubts.equal_around(int(answer.point, 2)) is None:
            yield doubts.worked_out(answer)
        elif (skipped := skipped + 1) > _MAX_SKIPPED:
            break
    if doubts.is_open or skipped > _MAX_SKIPPED:
        yield doubts.unknown()


def differs_somewhere(pair: Pair, doubt: Doubt) -> bool:
    """Whether an input is found at which its two outcomes differ."""
    return _Doubts(evolve(pair, doubts=[doubt])).random_difference() is not None


def deciding_lines(pair: Pair, answer: Counterexample) -> dict[int, str]:
    """For each side that is a function, the line that returns or raises."""
    lines = {}
    for side, origin in enumerate(pair.origins):
        if isinstance(origin, Reading):
            place, *calls = origin.deciding(int(answer.point, 2))
            lines[side] = f"{place.source}:{place.line}: {place.text}"
            if calls:
                lines[side] += f"  (called from line {', '.join(str(c.line) for c in calls)})"
    return lines


class _Doubts:
    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self.is_open = False  # whether an input that stands for many was taken to be equal

    def equal_around(self, point: int) -> Formula | None:
        """None if the outcomes differ here. Otherwise, inputs at which they are computed alike."""
        pair, signature = self._pair, self._pair.spec.signature
        regions, outputs = [], set()
        for doubt in pair.doubts:
            sides = doubt.expected, doubt.actual
            if not pair.translation.holds(doubt.where, point):
                continue
            if pair.worked_out(sides[0], point) == pair.worked_out(sides[1], point):
                terms = [term for side in sides for term in side.terms]
                names = {name for term in terms for name in term.inputs}
                if any(math.isinf(term.size) for term in terms):  # its cases may test any input
                    names = set(signature.names)
                regions += [doubt.where, _agreeing(pair, point, names)]
                outputs.add(doubt.output)
                for field, code in zip(signature, signature.codes(point), strict=True):
                    is_other = field.type.is_open and code == field.type.count - 1
                    if field.name in names and (
                        is_other or not are_named(without_null(field.type), (code, code))
                    ):
                        self.is_open = True
        if not outputs:
            return None
        for name in [name for name in pair.spec.outputs if name not in outputs]:
            wrong = pair.spec.only([name]).violated_by(pair.candidate.stated[name].functions(name))
            if pair.translation.holds(wrong, point):
                return None
            regions.append(~wrong)
        return all_of(regions)

    def random_difference(self) -> int | None:
        pair, rng = self._pair, Random(0)
        for attempt in range(_TRIED_AT_RANDOM):
            doubt = pair.doubts[attempt % len(pair.doubts)]
            point = pair.translation.engine.draw(pair.spec.assume, doubt.where, rng=rng)
            if point is not None and self.equal_around(point) is None:
                return point
        return None

    def worked_out(self, answer: Counterexample) -> Counterexample:
        point, shown = int(answer.point, 2), self._pair.shown
        return evolve(
            answer, expected=shown(answer.expected, point), actual=shown(answer.actual, point)
        )

    def unknown(self) -> Unknown:
        doubt = self._pair.doubts[0]
        return Unknown(
            f"cannot tell whether `{doubt.expected}` and `{doubt.actual}` are always equal; they "
            "are at each input tried, and with narrow bounds in --inputs all inputs can be"
        )


def _agreeing(pair: Pair, point: int, names: Any) -> Formula:
    """The points that have the same values of these inputs."""
    signature = pair.spec.signature
    return all_of(
        formula_of_test(field, Test.of([(code, code)]))
        for field, code in zip(signature, signature.codes(point), strict=True)
        if field.name in names
    )
