"""What a learner may know of an oracle, and how it asks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

from cegis import formats
from cegis.core.answers import Answer, Unknown
from cegis.core.counter import Log, Record
from cegis.core.questions import EQUIVALENCE, Problem, Question
from cegis.core.rules.rule import Rule
from cegis.logic.fields import Signature, bit_signature
from cegis.logic.formula import TRUE, Formula
from cegis.logic.types import BOOL, Type
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import Plugin, call_plugin
from cegis.solvers.point_set import PointSet


class Oracle(Plugin, ABC):
    """Answers questions about a target. Give it `inputs` and `ask`; close it when done."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...] = ("y0",)
    held: Mapping[str, str] = MappingProxyType({})  # parameters that are not varied, as text
    types: Mapping[str, Type] = {}  # of the outputs that are not bool
    kinds: tuple[str, ...] = (EQUIVALENCE,)  # of the questions that it answers
    care: Formula = TRUE  # the inputs at which the value matters
    default_rule: str | Rule = "any"
    source = "<oracle>"  # how logs and messages name it
    warnings: tuple[str, ...] = ()
    calls: int | None = None  # labels requested of a callable, counted apart from queries
    keeps_rule = False  # by construction. Only a built-in oracle is believed, and then in proofs

    @cached_property
    def signature(self) -> Signature:
        """The fields whose bits `inputs` are. They are `bool`, unless `declare` has typed them."""
        return bit_signature(checked_names(self.inputs))

    @abstractmethod
    def ask(self, question: Question) -> Any:
        """The `Answer`, or for the theory's kinds of question the `Reply`."""

    def membership(self, point: Any) -> bool:
        """The point's label."""
        return bool(self._put(Question("membership", point)).label)

    def contrast(self, point: Any) -> Any:
        """The label, and a nearest point with the other label."""
        return self._put(Question("contrast", point))

    def proximity(self, point: Any, radius: Any) -> Any:
        """The label, and some point within the radius that has the other label."""
        if not radius >= 0:
            raise InputError(f"a radius must be 0 or more, not {radius}")
        return self._put(Question("proximity", point, radius))

    def example(self, label: bool) -> Any:
        """Some point with this label, or None."""
        return self._put(Question("example", label)).point

    def predict(self, point: Any, guess: bool) -> bool:
        """A self-directed step: returns the label, and counts a "mistake" or a "right_guess"."""
        return bool(self._put(Question("membership", point, guess=guess)).label)

    def _put(self, question: Question) -> Any:
        if question.kind not in self.kinds:
            raise InputError(f"{type(self).__name__} answers no {question.kind} queries")
        return self.ask(question)

    def follows(self, rule: Rule) -> bool:
        """Whether it can be asked to answer by this rule, and not only by its default."""
        return True

    def problems(self) -> list[Problem]:
        """The groups of outputs that are learned together. By default each stands alone."""
        care = PointSet(self.signature, self.signature.valid & self.care)
        return [Problem(care, (name,), types=self.types) for name in checked_names(self.outputs)]

    def declare(self, inputs: str | Signature, outputs: str | Signature = "y0") -> None:
        """Set the names and types from text in the spec's syntax, such as `age: 0..120 member`."""
        given = formats.parse_signature(inputs) if isinstance(inputs, str) else inputs
        wanted = formats.parse_signature(outputs) if isinstance(outputs, str) else outputs
        self.inputs, self.outputs = given.bits, wanted.names
        self.types = {field.name: field.type for field in wanted if field.type != BOOL}
        self.signature = given.for_outputs(self.types.values())

    def share_log(self, earlier: Iterable[Record], log: Log | None) -> None:
        """Take back what was logged beside the queries, and log what comes."""

    def close(self) -> None:
        """Release what the oracle holds."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def answer_of(oracle: Oracle, question: Question) -> Answer:
    """Running out of time is an answer too, and counts as a query."""
    try:
        answer: Answer = call_plugin(oracle, "ask", question)
    except Stopped as stop:
        return Unknown(str(stop))
    return answer


def checked_names(names: Sequence[str]) -> tuple[str, ...]:
    listed = not isinstance(names, str) and all(isinstance(name, str) and name for name in names)
    if not listed or len(set(names)) < len(names):
        raise InputError(f"expected a list of distinct names, not {names!r}")
    return tuple(names)
