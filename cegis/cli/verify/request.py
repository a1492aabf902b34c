"""What `cegis verify` is asked, and what it reports."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from attrs import define, frozen

from cegis.cli.shared import Clock, rule_from_flags
from cegis.core.answers import Answer, Counterexample, NoneNearby, Unknown
from cegis.formats.tables.options import TableKeywords
from cegis.logic.spec import Spec
from cegis.oracles.verifier import Verifier

Record = dict[str, Any]


@define
class Report:
    """An answer as text and as JSON. Each kind of file adds what it knows to both."""

    answer: Answer
    text: str
    record: Record

    def add_line(self, line: str) -> None:
        self.text += f"\n  {line}"


@frozen(kw_only=True)
class Request:
    spec_file: str
    spec_format: str | None
    candidate_file: str | None
    candidate_format: str | None
    program: str | None  # the candidate itself, if there is no file
    inputs: str | None
    by_position: bool
    table: TableKeywords
    rule: str | None
    ties: str | None
    weights: str | None
    backend: str
    seed: int
    query: Mapping[str, Any]  # keywords of `Verifier.check`
    clock: Clock

    def verifier_factory(self, spec: Spec) -> Callable[[Spec], Verifier]:
        """For the spec and its variants, which share the rule, so that it is loaded once."""
        rule = rule_from_flags(self.rule, self.ties, self.weights, spec)
        return partial(Verifier, rule=rule, backend=self.backend, seed=self.seed)

    def report(self, answer: Answer) -> Report:
        return Report(answer, self._text(answer), answer.to_json())

    def _text(self, answer: Answer) -> str:
        if isinstance(answer, Counterexample):
            head = "counterexample"
            if answer.bits is None:
                head += f" {answer.point}"
            if self.query["anchor"] is not None:
                head += f", at distance {answer.distance}"
            return f"{head}\n  {answer}"
        if isinstance(answer, NoneNearby):
            return "none nearby: no counterexample within the radius; other inputs are unchecked"
        if isinstance(answer, Unknown):
            return f"unknown: {answer.reason}"
        return answer.status
