"""What a learner may know of an oracle, and how it asks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Self

from cegis import formats
from cegis.core.answers import Answer, Unknown
from cegis.core.counter import Log, Record
from cegis.core.questions import Problem, Question
from cegis.core.rules.rule import Rule
from cegis.logic.fields import Signature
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
    signature: Signature | None = None  # if typed: the fields whose bits `inputs` are
    types: Mapping[str, Type] = {}  # of the outputs that are not bool
    care: Formula = TRUE  # the inputs at which the value matters
    default_rule: str | Rule = "any"
    source = "<oracle>"  # how logs and messages name it
    warnings: tuple[str, ...] = ()
    calls: int | None = None  # labels requested of a callable, counted apart from queries
    keeps_rule = False  # by construction. Only a built-in oracle is believed, and then in proofs

    @abstractmethod
    def ask(self, question: Question) -> Any:
        """The `Answer`, or for the theory's kinds of question the `Reply`."""

    def follows(self, rule: Rule) -> bool:
        """Whether it can be asked to answer by this rule, and not only by its default."""
        return True

    def problems(self) -> list[Problem]:
        valid = TRUE if self.signature is None else self.signature.valid
        care = PointSet(checked_names(self.inputs), valid & self.care, signature=self.signature)
        return [Problem(care, (name,), types=self.types) for name in checked_names(self.outputs)]

    def declare(self, inputs: str | Signature, outputs: str | Signature = "y0") -> None:
        """Set the names and types from text in the spec's syntax, such as `age: 0..120 member`."""
        given, wanted = (
            formats.parse_signature(x) if isinstance(x, str) else x for x in (inputs, outputs)
        )
        self.inputs, self.outputs = given.bits, wanted.names
        self.types = {field.name: field.type for field in wanted if field.type != BOOL}
        self.signature = given if self.types or given.names != given.bits else None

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
