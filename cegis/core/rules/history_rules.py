"""Rules that choose by the earlier counterexamples. Each round gets a pure rule of its own."""

from typing import Any

from attrs import evolve, field, frozen

from cegis.core.history import History
from cegis.core.rules.builtin import Hamming
from cegis.core.rules.rule import Query, Rule
from cegis.logic.formula import FALSE, Formula, all_of


@frozen
class TiedRule(Rule):
    """A rule that ranks points, and takes the smallest or a random one among equals."""

    ties: str = field(default="smallest", kw_only=True)

    def settings(self) -> dict[str, Any]:
        return {"ties": self.ties}

    def beating(self, query: Query, point: int, ahead: Formula, level: Formula) -> Formula:
        """`ahead` ranks above the point, and `level` at least as high."""
        return ahead if self.ties == "random" else ahead | (level & query.below(point))


@frozen
class NearestPrevious(TiedRule):
    """A mismatch nearest to the previous counterexample; at first, to the first point."""

    name = "nearest_previous"

    def for_round(self, history: History) -> Rule:
        return _Near(history.counterexamples[-1] if history.counterexamples else 0, ties=self.ties)


@frozen
class _Near(TiedRule):
    centre: int

    def better(self, query: Query, point: int) -> Formula:
        return Hamming(ties=self.ties).better(evolve(query, anchor=self.centre), point)

    def distance(self, query: Query, point: int) -> int:
        return evolve(query, anchor=self.centre).distance(point)


@frozen
class Farthest(TiedRule):
    """A mismatch whose nearest earlier counterexample is as far away as can be."""

    name = "farthest"

    def for_round(self, history: History) -> Rule:
        return _Far(tuple(history.counterexamples), ties=self.ties)


@frozen
class _Far(TiedRule):
    earlier: tuple[int, ...]

    def better(self, query: Query, point: int) -> Formula:
        around = [evolve(query, anchor=old) for old in self.earlier]
        gap = self.distance(query, point)
        ahead = all_of(~old.within(gap) for old in around) if around else FALSE
        level = all_of(~old.within(gap - 1) for old in around)
        return self.beating(query, point, ahead, level)

    def distance(self, query: Query, point: int) -> int:
        return min((evolve(query, anchor=old).distance(point) for old in self.earlier), default=0)


@frozen
class HistoryBounded(Rule):
    """A random mismatch below the largest earlier counterexample or, failing that, any.

    After Jha and Seshia, "Are There Good Mistakes?" (2014). Their verifier stays silent when no
    mismatch is within the bound; this one goes beyond it, so that acceptance remains a proof.
    """

    name = "history_bounded"
    is_random = True

    def for_round(self, history: History) -> Rule:
        return _Bounded(max(history.counterexamples, default=0))


@frozen
class _Bounded(Rule):
    bound: int

    def better(self, query: Query, point: int) -> Formula:
        return FALSE if point < self.bound else query.below(self.bound)
