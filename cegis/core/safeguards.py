"""What keeps a plug-in or an outside oracle from causing a false verdict, or an endless run."""

from collections.abc import Callable, Mapping
from copy import deepcopy

from attrs import Factory, define

from cegis.core.answers import Answer, Counterexample, Verified
from cegis.core.history import History
from cegis.core.policy import QueryPolicy
from cegis.core.questions import Candidate, Question, Round
from cegis.core.rules.rule import admitted_region, check_radius, depends_on_history
from cegis.core.synthesizer import Synthesizer
from cegis.logic.bitsets import holds
from cegis.logic.points import to_bits
from cegis.logic.programs import Program
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError, OracleError
from cegis.runtime.plugins import call_plugin, is_builtin
from cegis.solvers.point_set import PointSet

_MAX_IDLE_ROUNDS = 1000  # a perceptron may need the same example many times, but not this many
_ROUNDS_A_CONFLICT = 8  # where conflicts are commoner, false regions cost more than true ones save


class Impossible(Exception):
    """Proved: no programs of the class satisfy what has been learned."""


@define
class Safeguards:
    """Stands between the loop and the parts that a user may have written."""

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
                self._check_member(candidate.get(name), synthesizer.name)
        return candidate

    def _check_member(self, program: object, proposer: str) -> None:
        if not isinstance(program, Program) or program.inputs != self.history.inputs:
            raise InputError(f"{proposer} must propose a Program over history.inputs")
        if not self.history.program_class.contains(program):
            raise InputError(f"{proposer} proposed {program}, which is not in the class")

    def _confirm_failure(self, synthesizer: Synthesizer) -> None:
        """Raise `Impossible` if it is a proof, and `Stopped` if not. Return if regions may lie."""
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
                pass
            case other:
                raise InputError(f"{policy.name} must choose (anchor, radius), not {other!r}")
        if history.anchor is not None:
            anchor = history.anchor
        elif not rule.uses_anchor:
            anchor = 0
        if not (rule.uses_anchor or rule.uses_radius):
            radius = None
        elif history.radius is not None:
            radius = history.radius
        check_radius(radius)
        if not holds(history.signature.valid, anchor, history.inputs):
            raise InputError(f"{policy.name} chose an anchor whose bits stand for no values")
        self._refuse_repeat(anchor, radius)
        return anchor, radius

    def _refuse_repeat(self, anchor: int, radius: int | None) -> None:
        """The same question about the same candidate would get the same answer for ever."""
        history = self.history
        if not history.passes:
            self._asked.clear()
        may_differ = depends_on_history(history.rule) and history.passes < _MAX_IDLE_ROUNDS
        if (anchor, radius) in self._asked and not may_differ:
            raise Stopped("no counterexample within the radius, and other inputs are unchecked")
        self._asked.add((anchor, radius))

    def breaks_rule(self, round: Round[Answer]) -> bool:
        """Whether an outside oracle's answer conflicts with its rule or with an earlier region."""
        history, question, answer = self.history, round.question, round.answer
        if self.trusted or not history.problem.is_function:
            return False
        (program,) = question.programs.values()
        if isinstance(answer, Verified):
            self._check_acceptance(program)
        if history.is_blind or round.region is None:
            return False
        if isinstance(answer, Counterexample) and self._has_false_example(
            question, answer, program, round.region
        ):
            return True
        return history.knowledge.refute(program, round.region.bound) is not None

    def _check_acceptance(self, program: Program) -> None:
        for point, value in self.history.knowledge.examples.items():
            if program.code_at(point) != value:
                bits = to_bits(point, len(self.history.inputs))
                raise OracleError(f"the oracle has accepted what its label of {bits} refutes")

    def _has_false_example(
        self, question: Question, answer: Counterexample, program: Program, region: PointSet
    ) -> bool:
        knowledge = self.history.knowledge

        def is_certified(point: int) -> bool:
            return point in region or knowledge.value_at(point) == program.code_at(point)

        for other in answer.others:
            point = question.point_of(other)
            if other.expected != other.actual:
                if is_certified(point):
                    return True
            elif knowledge.value_at(point) not in (None, program.code_at(point)):
                return True
        point = question.point_of(answer)
        if point in knowledge.examples:
            return False
        if is_certified(point):
            return True
        if answer.region is not None:  # a verifier may follow a rule of its own
            return False
        return not holds(admitted_region(question.rule, question.query), point, question.inputs)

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
