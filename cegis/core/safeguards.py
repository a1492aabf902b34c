"""What keeps a plug-in or an outside oracle from causing a false verdict, or an endless run."""

from collections.abc import Callable, Mapping
from copy import deepcopy

from attrs import Factory, define

from cegis.core.answers import Answer, Counterexample, Verified
from cegis.core.history import History
from cegis.core.policy import QueryPolicy
from cegis.core.questions import Candidate, Round
from cegis.core.rules.rule import Query, admitted_region, depends_on_history
from cegis.core.synthesizer import Synthesizer
from cegis.logic.bitsets import holds
from cegis.logic.points import to_bits
from cegis.logic.programs import Program
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.plugins import call_plugin, is_builtin

_MAX_IDLE_ROUNDS = 1000  # a perceptron may need the same example many times, but not this many
_ROUNDS_A_CONFLICT = 8  # where conflicts are commoner, false regions cost more than true ones save


class Impossible(Exception):
    """Proved: no programs of the class satisfy what has been learned."""


@define
class Safeguards:
    history: History
    prototype: Synthesizer
    trusted: bool  # the regions are proved, and not merely the oracle's word
    warn: Callable[[str], None]
    _asked: set[tuple[int, int | None]] = Factory(set)  # about the present candidate
    _conflicts: int = 0

    def proposal(self, synthesizer: Synthesizer) -> Candidate | None:
        """Members of the classes. None if only regions that may be false stand in their way."""
        history, problem = self.history, self.history.problem
        if problem.is_function:
            if history.constraints:
                raise Impossible
            if len(history.counterexamples) > len(history.knowledge.examples) + _MAX_IDLE_ROUNDS:
                raise Stopped(f"the synthesizer {synthesizer.name} keeps repeating its mistakes")
        found = call_plugin(synthesizer, "propose", history)
        if found is None:
            self._confirm_failure(synthesizer)
            return None
        candidate = Candidate(found if isinstance(found, Mapping) else {problem.outputs[0]: found})
        if not is_builtin(synthesizer):
            for name in problem.outputs:
                program = candidate.get(name)
                if not isinstance(program, Program) or program.inputs != history.inputs:
                    raise InputError(
                        f"{synthesizer.name} must propose a Program over history.inputs"
                    )
                if not history.program_class.contains(program):
                    raise InputError(
                        f"{synthesizer.name} proposed {program}, which is not in the class"
                    )
        return candidate

    def _confirm_failure(self, synthesizer: Synthesizer) -> None:
        history = self.history
        if history.problem.is_function and not self.trusted and history.knowledge.deduces():
            return
        if not is_builtin(synthesizer):
            kind = history.program_class
            fresh = History(history.problem, history.rule, budget=history.budget)
            for round in history.rounds:  # it may have written to the knowledge that it was shown
                fresh.record(round)
            history.knowledge = fresh.knowledge
            if kind.consistent(fresh.knowledge, history.budget, kind.max_size) is not None:
                raise Stopped(f"the synthesizer {synthesizer.name} gave up, though a member fits")
        for kind in history.classes.values():
            if not kind.proves_absence:
                raise Stopped(f"{kind.name} found no member that fits, and is not `is_complete`")
        raise Impossible

    def query(self, policy: QueryPolicy) -> tuple[int, int | None]:
        """The policy's anchor and radius, where the user has fixed none and the rule has a use."""
        history, rule = self.history, self.history.rule
        match call_plugin(policy, "choose", history):
            case (int(anchor), int() | None as radius) if not anchor >> len(history.inputs):
                anchor = history.anchor if history.anchor is not None else anchor * rule.uses_anchor
                radius = history.radius if history.radius is not None else radius
            case other:
                raise InputError(f"{policy.name} must choose (anchor, radius), not {other!r}")
        query = Query(
            history.inputs, anchor, radius if rule.uses_anchor or rule.uses_radius else None
        )
        if not holds(history.signature.valid, anchor, history.inputs):
            raise InputError(f"{policy.name} chose an anchor whose bits stand for no values")
        self._asked = self._asked if history.passes else set()
        may_differ = depends_on_history(rule) and history.passes < _MAX_IDLE_ROUNDS
        if (query.anchor, query.radius) in self._asked and not may_differ:
            raise Stopped("no counterexample within the radius, and other inputs are unchecked")
        self._asked.add((query.anchor, query.radius))
        return query.anchor, query.radius

    def breaks_rule(self, round: Round[Answer]) -> bool:
        """Whether an outside oracle's answer conflicts with its rule or with an earlier region."""
        history, question, point = self.history, round.question, round.point
        if self.trusted or not history.problem.is_function:
            return False
        knowledge, (program,) = history.knowledge, question.programs.values()
        if isinstance(round.answer, Verified):
            for old, value in knowledge.examples.items():
                if program.code_at(old) != value:
                    bits = to_bits(old, len(history.inputs))
                    raise OracleError(f"the oracle has accepted what its label of {bits} refutes")
        if history.is_blind or round.region is None:
            return False
        for other in getattr(round.answer, "others", ()):
            there = Round(question, other).point or 0
            is_wrong, known = other.expected != other.actual, knowledge.value_at(there)
            if is_wrong and (there in round.region or known == program.code_at(there)):
                return True
            if not is_wrong and known not in (None, program.code_at(there)):
                return True
        if point is not None and point not in knowledge.examples:
            if knowledge.value_at(point) == program.code_at(point) or point in round.region:
                return True
            proved = round.answer.region is not None  # a verifier may follow a rule of its own
            if not (
                proved
                or holds(admitted_region(question.rule, question.query), point, history.inputs)
            ):
                return True
        return knowledge.refute(program, round.region.bound) is not None

    def retract(self, round: Round[Answer]) -> tuple[Synthesizer, Round[Answer]]:
        """After a conflict: drop the regions that it refutes, or all if conflicts are common.

        Gives a fresh synthesizer, and the round without its own region if that cannot stand.
        """
        history, point, answer = self.history, round.point, round.answer
        cause = f"the oracle's answers break its rule '{history.rule.name}'"
        self._conflicts += 1
        is_common = self._conflicts > 1 + history.number // _ROUNDS_A_CONFLICT
        if is_common or point is None or not isinstance(answer, Counterexample) or answer.others:
            return self.go_blind(cause), round
        if self._conflicts == 1:
            self.warn(f"{cause}; the regions that they contradict are dropped")
        (expected,) = answer.expected.values()

        def is_refuted(old: Round[Answer]) -> bool:
            (program,) = old.question.programs.values()
            is_inside = old.region is not None and point in old.region
            return is_inside and program(point) != expected

        history.forget_regions(is_refuted)
        if self.breaks_rule(round):
            round = round.without_region()
        return self._retaught(), round

    def go_blind(self, cause: str) -> Synthesizer:
        """A fresh synthesizer, which has heard of the examples alone."""
        self.warn(f"{cause}; going on blind, from its examples alone")
        self.history.forget_regions()
        return self._retaught()

    def _retaught(self) -> Synthesizer:
        synthesizer = deepcopy(self.prototype)
        for round in self.history.rounds:
            call_plugin(synthesizer, "learn", round)
        return synthesizer
