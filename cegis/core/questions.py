"""A problem, a question about it, and the record of a round."""

from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from attrs import evolve, field, frozen

from cegis.core.answers import Answer, Counterexample, NoneNearby, Verified
from cegis.core.contrast.promise import Promise
from cegis.core.rules.builtin import AnyMismatch
from cegis.core.rules.rule import Query, Rule, certified_region
from cegis.logic.fields import Field, Signature, bit_signature
from cegis.logic.formula import Formula, const
from cegis.logic.points import PointLike
from cegis.logic.programs import Program
from cegis.logic.types import BOOL, Type
from cegis.runtime.budget import UNLIMITED, Budget
from cegis.runtime.errors import InputError
from cegis.solvers.point_set import PointSet

A = TypeVar("A")
Programs = Mapping[str, Program]
EQUIVALENCE = "equivalence"  # the kind of query that synthesis puts


def functions_of(programs: Programs) -> dict[str, Formula]:
    """A formula for each bit of each output."""
    functions: dict[str, Formula] = {}
    for name, program in programs.items():
        functions |= program.functions(name)
    return functions


class Candidate(dict[str, Program]):
    """Programs for some of a spec's outputs. A verifier checks those, and asks for no others."""


@frozen(eq=False)
class Problem:
    """Outputs that are learned together, and all that is public about them."""

    care: PointSet
    outputs: tuple[str, ...]
    is_function: bool = True  # one output, with one right value at each care point
    is_pointwise: bool = True  # no constraint ties the values at one input to those at another
    parameters: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # For each input, the oracle's input that it stands for, where a function renames them.
    aliases: tuple[str, ...] | None = None
    types: Mapping[str, Type] = field(factory=dict)  # of the outputs that are not bool
    promise: Promise | None = None  # if it is learned from counterfactuals, or from labels alone

    @property
    def signature(self) -> Signature:
        return self.care.signature

    def type_of(self, output: str) -> Type:
        return self.types.get(output, BOOL)

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.care.inputs

    def parameters_of(self, output: str) -> tuple[str, ...]:
        return self.parameters.get(output, self.inputs)

    def signature_of(self, output: str) -> Signature:
        if output in self.parameters:
            return bit_signature(self.parameters[output])
        return self.signature


class Question(NamedTuple):
    """In synthesis: are these `programs` right, and if not, where does `rule` say they fail?

    The theory's learners ask other kinds: membership, contrast, proximity, example and encoded.
    """

    kind: str
    subject: Any  # a candidate or a point; for "example", a label
    radius: Any = None
    anchor: int = 0
    signature: Signature = bit_signature(())
    rule: Rule = AnyMismatch()
    number: int = 0  # from 1, within the problem
    seed: str = ""  # of this question's random draws, so that they do not depend on earlier ones
    budget: Budget = UNLIMITED
    guess: bool | None = None  # a self-directed learner's, at the label that it asks for
    within: Any = None  # the `Intervals` in which to look for a counterfactual
    output: str = ""  # whose label is asked for

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.signature.bits

    @property
    def programs(self) -> Candidate:
        candidate: Candidate = self.subject
        return candidate

    @property
    def query(self) -> Query:
        return Query(self.inputs, self.anchor, self.radius, signature=self.signature)

    def point_of(self, example: Counterexample) -> int:
        """The input of an answer to this question, as an integer."""
        return self.signature.point(example.bits or example.inputs, "the counterexample")

    def counterexample(self, point: PointLike, expected: Any = ...) -> Counterexample:
        """The answer "it is wrong here", about one output. A bool needs no `expected` value."""
        number = self.signature.point(point, "the answer")
        ((name, program),) = self.programs.items()
        output, actual = Field(name, program.type), program(number)
        if expected is ... and output.type != BOOL:
            raise InputError(f"say which value of {output.type} is expected there")
        value = not actual if expected is ... else output.type.value(output.code(expected))
        return Counterexample.at(
            self.signature,
            number,
            {name: value},
            {name: actual},
            self.rule.distance(self.query, number),
            nulls=(name,) if value is None else (),
        )


@frozen(eq=False)
class Round(Generic[A]):
    """A question and its answer."""

    question: Question
    answer: A
    region: PointSet | None = None  # where it proves the candidate right; None if withheld

    def without_region(self: "Round[Answer]") -> "Round[Answer]":
        """As a blind learner sees it."""
        return Round(self.question, evolve(self.answer, region=None))

    @property
    def point(self) -> int | None:
        """The counterexample."""
        if isinstance(self.answer, Counterexample):
            return self.question.point_of(self.answer)
        return None


def round_of(question: Question, answer: Answer, care: PointSet) -> Round[Answer]:
    """With its region: the one that a verifier proved, or else what the rule implies."""
    if answer.region is not None:
        return Round(question, answer, care.adopt(answer.region))
    if not isinstance(answer, Counterexample | NoneNearby):
        return Round(question, answer, care & const(isinstance(answer, Verified)))
    point = question.point_of(answer) if isinstance(answer, Counterexample) else None
    return Round(question, answer, care & certified_region(question.rule, question.query, point))
