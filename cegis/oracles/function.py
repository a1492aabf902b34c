"""An oracle made of a Python callable that only labels inputs."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any

from cegis import formats
from cegis.core.answers import Answer, ProbablyCorrect
from cegis.core.counter import Log, Record
from cegis.core.oracle import Oracle
from cegis.core.questions import Question, functions_of
from cegis.core.rules.rule import Rule
from cegis.logic.fields import Field, Signature
from cegis.logic.programs import Program
from cegis.logic.rule_lists import FieldExpression, RuleList
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL, Enum, Type
from cegis.oracles.checker import EquivalenceChecker
from cegis.oracles.functions import points
from cegis.oracles.functions.annotations import is_silent, plain_value, read_annotation
from cegis.oracles.functions.labels import Labels
from cegis.oracles.functions.parameters import Parameters, no_bool
from cegis.oracles.functions.usage import is_used_beside_constants
from cegis.oracles.sampling import pac_sample_size
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import InputError
from cegis.solvers.table import MAX_TABLE_INPUTS, Table

_BATCH = 1024
# Sampled points around which boundaries are sought. A few dozen rules need no more, and along a
# slanted boundary each would only add corners to fit.
_MAX_SEARCHES = 24
_SURVEY_ROUND = 20  # the results of a wide function are looked for in a sample of this round's size


class FunctionOracle(Oracle):
    """Calls `function` with a value for each input, and never twice with the same values.

    The inputs are its parameters, typed by their annotations, unless `inputs` names them or
    declares them as a spec does. Up to 2 ** `exhaustive_inputs` points it labels all, and follows
    any rule. Above that it tests each candidate on the `examples` and on fresh uniform points,
    which needs `epsilon` (`delta` defaults to 0.05) and ends in "probably correct".
    Calls run on a helper thread so that one which hangs can be left behind; with `timeout=None`
    they run on the caller's.
    """

    def __init__(
        self,
        function: Callable[..., object],
        inputs: Sequence[str] | Signature | None = None,
        *,
        output: str = "y0",
        examples: Iterable[Any] = (),
        epsilon: float | None = None,
        delta: float | None = None,
        exhaustive_inputs: int = 16,
        timeout: float | None = 60.0,
    ) -> None:
        if not callable(function):
            raise InputError(f"the oracle {function!r} is not callable")
        self.source = f"<function {getattr(function, '__name__', type(function).__name__)}>"
        parameters = Parameters(function, inputs)
        self._function, self._assumed_bits = function, parameters.assumed_bits
        self._fields, self.held = parameters.signature, parameters.held
        for name, value in (("epsilon", epsilon), ("delta", delta)):
            if value is not None and not 1e-12 <= value < 1:
                raise InputError(f"{name} must lie between 1e-12 and 1, not {value}")
        size = math.prod(field.type.count for field in self._fields)
        self.keeps_rule = size <= 2 ** min(exhaustive_inputs, MAX_TABLE_INPUTS)
        if not self.keeps_rule and epsilon is None:
            raise InputError(
                f"{len(self._fields)} inputs of {len(self._fields.bits)} bits are too many to "
                "call the function on every point; "
                "give epsilon (and delta) to accept a probably correct program"
            )
        self.default_rule = "smallest" if self.keeps_rule else "random"
        self._epsilon, self._delta = epsilon or 0.0, delta or 0.05
        output, result = _result(output, parameters)
        self._labels = Labels(parameters, result, self.source, timeout)
        self._examples = dict(_example(e, self._fields, output) for e in examples)
        self._boundaries: dict[int, None] = {}
        self._searches = 0
        self._checker: EquivalenceChecker | None = None
        self._output = Field(output, result or self._survey())
        self.declare(self._fields, Signature((self._output,)))

    @property
    def calls(self) -> int:  # type: ignore[override]
        return self._labels.calls

    def settings(self) -> Record:
        sampling = {} if self.keeps_rule else {"epsilon": self._epsilon, "delta": self._delta}
        return {"function": self.source, **sampling}

    def follows(self, rule: Rule) -> bool:
        return self.keeps_rule or rule.name in ("random", "any")

    def share_log(self, earlier: Iterable[Record], log: Log | None) -> None:
        self._labels.share_log(earlier, log)

    def ask(self, question: Question) -> Answer:
        budget, rng = question.budget, Random(question.seed)
        self._check_examples(budget)
        if not self.keeps_rule:
            return self._sample(question, rng)
        self._checker = self._checker or EquivalenceChecker(self._table(budget))
        functions = functions_of(question.programs)
        return self._checker.answer(functions, question.rule, question.query, rng, budget)

    def _survey(self) -> Type:
        """Find out which values the function returns."""
        listed: Iterable[int]
        if self.keeps_rule:
            listed = points.all_points(self._fields)
        else:
            rng, count = Random(0), pac_sample_size(self._epsilon, self._delta, _SURVEY_ROUND)
            listed = (self._fields.random_point(rng) for _ in range(count))
        self._labels.label(self._examples, UNLIMITED)
        self._labels.label(listed, UNLIMITED)
        return self._labels.settle_type()

    def _check_examples(self, budget: Budget) -> None:
        stated = {p: self._output.code(v) for p, v in self._examples.items() if v is not ...}
        if stated and (point := self._labels.label(stated, budget, stated.__getitem__)) is not None:
            found = self._output.type.text(self._labels.codes[point])
            cause = f"{self.source} returns {found} at {self._labels.place(point)}"
            raise InputError(
                f"{cause}, but its example says {self._output.type.text(stated[point])}"
            )

    def _table(self, budget: Budget) -> Spec:
        listed, output = list(points.all_points(self._fields)), self._output
        for batch in _batches(listed):
            self._labels.label(batch, budget)
        codes = [self._labels.codes[point] for point in listed]
        self._check_bits(listed)
        bits = tuple(
            points.formula_of_table(self._fields, [code >> place & 1 for code in codes])
            for place in reversed(range(output.type.width))
        )
        if self.signature.is_bits:
            return Spec.of_functions(self.inputs, {output.name: bits[0]})
        program = FieldExpression(self.signature, output.type, bits, self.source)
        return Spec.of_programs(self.signature, {output.name: program})

    def _check_bits(self, listed: Sequence[int]) -> None:
        """A parameter that the code reads, but that changes nothing as a bool, is none."""
        codes, names = self._labels.codes, self._fields.bits
        for name, parameter in self._assumed_bits.items():
            bit = 1 << len(names) - 1 - names.index(name)
            is_idle = all(codes[point] == codes[point ^ bit] for point in listed)
            if is_idle and is_used_beside_constants(self._function, parameter):
                raise no_bool(parameter, "changes nothing as a bool")

    def _sample(self, question: Question, rng: Random) -> Answer:
        """The guarantee rests on the uniform points alone. The others only find more faults."""
        count = pac_sample_size(self._epsilon, self._delta, question.number)
        fresh = (self._fields.random_point(rng) for _ in range(count))
        program, labels = question.programs[self._output.name], self._labels
        for source in (self._boundaries, self._examples, fresh):
            for batch in _batches(source):
                point = labels.label(
                    batch, question.budget, self._guess(program, batch, question.budget)
                )
                if point is None:
                    continue
                if source is fresh:
                    self._searches += 1
                is_due = source is fresh and self._searches <= _MAX_SEARCHES
                if (is_due or source is self._examples) and not self.signature.is_bits:
                    self._search_around(point, question.budget)
                return question.counterexample(point, self._output.type.value(labels.codes[point]))
        return ProbablyCorrect(self._epsilon, self._delta, count)

    def _search_around(self, point: int, budget: Budget) -> None:
        found = dict(self._boundaries)
        search = points.search_boundaries(self._fields, point, self._labels.codes, found)
        self._labels.label(search, budget)
        self._boundaries = found

    def _guess(self, program: Program, batch: list[int], budget: Budget) -> Callable[[int], int]:
        if isinstance(program, RuleList) or self.types:
            return program.code_at
        table = Table(self.inputs, budget, batch)
        ones = table.bits(program.formula)
        return lambda point: bool(ones & table.single(point))


def _result(output: str, parameters: Parameters) -> tuple[str, Type | None]:
    """Its name, and its type unless only calls can tell."""
    if ":" in output:
        field, *others = formats.parse_signature(output)
        if others:
            raise InputError(f"a function has one output, not {output!r}")
        if isinstance(field.type, Enum):  # `null` there stands for None
            return field.name, Enum(tuple(None if v == "null" else v for v in field.type.values))
        return field.name, field.type
    fields = parameters.signature
    if is_silent(parameters.returns) and fields.has_only_bools:
        return output, BOOL
    return output, read_annotation(parameters.returns).type


def _example(given: Any, fields: Signature, output: str) -> tuple[int, Any]:
    """A point, and its value or else `...`."""
    value = ...
    if (
        isinstance(given, tuple | list)
        and len(given) == 2
        and isinstance(given[0], Mapping | tuple | list)
    ):
        given, value = given
    elif isinstance(given, Mapping) and output not in fields.names:
        value = given.get(output, ...)
    point = fields.for_outputs([]).point(given, "an example")
    return point, plain_value(value)


def _batches(listed: Iterable[int]) -> Iterator[list[int]]:
    source = iter(listed)
    while batch := list(islice(source, _BATCH)):
        yield batch
