"""An oracle for a Boolean function of any number of inputs, under Hamming distance."""

from typing import Any

from cegis.core.questions import Question
from cegis.core.rules.builtin import Hamming, Proximity, RandomMismatch, Smallest
from cegis.core.rules.rule import Query, Rule
from cegis.core.rules.search import best_point
from cegis.formats.bits import in_bits
from cegis.formats.tables.observations import Observations
from cegis.learning.oracles.messages import Reply, opposite
from cegis.learning.oracles.oracle import CountingOracle
from cegis.logic.formula import walk
from cegis.logic.points import to_bits, to_point
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL
from cegis.runtime.budget import Stopped
from cegis.runtime.errors import InputError
from cegis.solvers.choose import engine_for
from cegis.solvers.table import Table


def as_function(target: Spec | Program) -> Spec:
    if isinstance(target, Program):
        return Spec.of_functions(target.inputs, {"y0": target.formula})
    if isinstance(target.table, Observations):
        target = in_bits(target)
    spec = target.over_parameters()
    if not spec.is_function:
        cause = "a learner needs one output that is a function of the inputs; pick one with --only"
        raise InputError(cause, spec.source)
    if spec.types.get(spec.outputs[0], BOOL) != BOOL:
        raise InputError("these learners need an output that is 0 or 1", spec.source)
    return spec


class CubeOracle(CountingOracle):
    """Searches with the verifier's rules and engines, so it lists neither points nor concepts."""

    def __init__(self, target: Spec | Program, **options: Any) -> None:
        super().__init__(**options)
        if self._ties not in ("first", "random"):
            raise InputError("an adversary must know the class: use a FiniteOracle")
        spec = as_function(target)
        self._inputs, self._with_label = spec.inputs, (spec.requires(False), spec.requires(True))
        nodes = len(walk(self._with_label))
        self._engine = engine_for(spec.inputs, spec.care, self._budget, nodes=nodes)

    def _answer(self, question: Question) -> Reply:
        kind, subject, radius = question.kind, question.subject, question.radius
        first = self._ties == "first"
        ties = "smallest" if first else "random"
        self._engine.tidy()
        if kind == "example":
            found = self._search(Smallest() if first else RandomMismatch(), subject)
            return Reply() if found is None else Reply(None, found, subject)
        if kind not in ("membership", "contrast", "proximity"):
            raise self._refuse(question)
        point = to_point(subject, self._inputs)
        is_0, label = self._engine.contain(self._with_label, point)
        if is_0 == label:
            raise Stopped(f"the target has no single label at {self._point_name(point)}")
        if kind == "membership":
            return Reply(label)
        if kind == "proximity" and isinstance(self._engine, Table):
            whole = int(min(radius, len(self._inputs)))
            return opposite(label, self._search(Proximity(ties=ties), not label, point, whole))
        # A nearest point answers any radius, and SAT finds it far sooner than it counts to one.
        found = self._search(Hamming(ties=ties), not label, point)
        too_far = found is not None and radius is not None and (found ^ point).bit_count() > radius
        return opposite(label, None if too_far else found)

    def _search(
        self, rule: Rule, label: bool, anchor: int = 0, radius: int | None = None
    ) -> int | None:
        query = Query(self._inputs, anchor, radius)
        return best_point(rule, query, self._engine, self._with_label[label], self._rng).point

    def _point_name(self, point: Any) -> str:
        return to_bits(to_point(point, self._inputs), len(self._inputs))
