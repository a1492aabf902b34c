"""The oracle for a target of any kind, for those who write their own learners."""

from cegis.learning.concepts.concept_class import ConceptClass
from cegis.learning.concepts.domain import Distance
from cegis.learning.concepts.shapes import Box, Halfspace
from cegis.learning.oracles.cube import CubeOracle
from cegis.learning.oracles.finite import FiniteOracle
from cegis.learning.oracles.legal_replies import LegalReplies
from cegis.learning.oracles.oracle import CountingOracle, Ties
from cegis.learning.oracles.real import BoxOracle, HalfspaceOracle, real_distance
from cegis.logic.programs import Program
from cegis.logic.spec import Spec
from cegis.runtime.errors import InputError


def oracle_for(
    target: Spec | Program | Box | Halfspace | str | int,
    *,
    concepts: ConceptClass | None = None,
    distance: str | Distance | None = None,
    ties: Ties = "first",
    seed: int = 0,
) -> CountingOracle:
    """With `concepts`, the target is a concept's name or index, and a point is an index too."""
    if concepts is not None and isinstance(target, str | int):
        index = concepts.find(target) if isinstance(target, str) else target
        return FiniteOracle(
            LegalReplies(concepts, distance=distance or "l1"), index, ties=ties, seed=seed
        )
    if concepts is not None or not isinstance(target, Spec | Program | Box | Halfspace):
        raise InputError("give a Spec, Program, Box or Halfspace, or a concept with its `concepts`")
    if isinstance(target, Box):
        return BoxOracle(target, real_distance(distance), ties=ties, seed=seed)
    if distance not in (None, "l2" if isinstance(target, Halfspace) else "hamming"):
        raise InputError("a halfspace is measured by l2, and a Boolean function by hamming")
    if isinstance(target, Halfspace):
        return HalfspaceOracle(target, ties=ties, seed=seed)
    return CubeOracle(target, ties=ties, seed=seed)
