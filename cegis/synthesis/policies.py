"""The built-in query policies."""

from cegis.core.history import History
from cegis.core.policy import QueryPolicy
from cegis.runtime.budget import Stopped
from cegis.runtime.plugins import load_plugin
from cegis.synthesis.classes.one_term import OneTermBet

_MAX_SYMBOLIC_BALLS = 500  # each adds a counting constraint to every later search


class OneAnchor(QueryPolicy):
    """One anchor keeps the certified regions nested. Only a fixed radius makes it move."""

    name = "one_anchor"

    def choose(self, history: History) -> tuple[int, int | None]:
        if not history.rounds:
            radius = 1 if history.rule.uses_radius else None
            return 0, radius
        last, passes, size = history.rounds[-1].question, history.passes, len(history.inputs)
        if not passes or last.radius is None:
            return last.anchor, last.radius
        if history.radius is None:  # widen, the faster the longer one candidate keeps passing
            if last.radius >= size:
                return last.anchor, None
            return last.anchor, min(last.radius + (1 << (passes - 1)), size)
        if passes > _MAX_SYMBOLIC_BALLS and history.knowledge.table is None:
            raise Stopped(f"{passes} balls of radius {last.radius} leave inputs unchecked")
        return history.unchecked.first(history.budget) or 0, last.radius


class Adaptive(OneAnchor):
    """One anchor, and the two moves of Mansouri et al. (2025).

    It asks from the far corner while a term keeps proving too wide (Theorem 7), and bisects the
    radius between an empty ball and a counterexample (Proposition 6). It reads no region.
    """

    name = "default"

    def __init__(self) -> None:
        self._bet: OneTermBet | None = None
        self._cleared: dict[int, int] = {}  # by anchor: the largest radius with no mismatch
        self._found: dict[int, int] = {}  # and the distance of the latest counterexample

    def choose(self, history: History) -> tuple[int, int | None]:
        if history.radius is not None or not history.rule.uses_anchor:
            return super().choose(history)
        if not history.rounds:
            self._bet, self._cleared, self._found = None, {}, {}
        anchor = self._anchor(history) if history.anchor is None else history.anchor
        radius = self._radius(history, anchor) if history.rule.uses_radius else None
        return anchor, radius

    def _anchor(self, history: History) -> int:
        if not history.problem.is_function or not history.classes:
            return 0
        self._bet = self._bet or OneTermBet(history.program_class, history.knowledge)
        self._bet.follow(history.knowledge.examples)
        return self._bet.far_corner if self._bet.is_on() else 0

    def _radius(self, history: History, anchor: int) -> int | None:
        if not history.rounds:
            return 1
        last, passes = history.rounds[-1], history.passes
        asked = last.question
        if last.point is not None:
            self._found[asked.anchor] = asked.rule.distance(asked.query, last.point)
        elif passes and asked.radius is not None:
            self._cleared[asked.anchor] = asked.radius
        if anchor != asked.anchor and anchor not in self._found:
            return None
        cleared, found = self._cleared.get(anchor, 0), self._found.get(anchor, 0)
        if found > cleared + 1:
            return (cleared + found) // 2
        if self._bet is not None and self._bet.is_on():
            self._cleared[anchor] = len(history.inputs)  # for good: a shell's points are too alike
            return None
        if passes > 1 and len(history.counterexamples) > 1:
            return None  # the candidate is probably right
        wider = cleared + (1 << max(passes - 1, 0))
        return wider if wider < len(history.inputs) else None


PolicyLike = str | QueryPolicy | type[QueryPolicy]
POLICIES: dict[str, type[QueryPolicy]] = {"default": Adaptive, "one_anchor": OneAnchor}


def get_policy(policy: PolicyLike) -> QueryPolicy:
    found = POLICIES.get(policy, policy) if isinstance(policy, str) else policy
    return load_plugin(found, QueryPolicy, "policy", POLICIES)  # type: ignore[type-abstract]
