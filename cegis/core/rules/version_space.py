"""Rules that choose by the version space: the listed members of the class that still stand."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from attrs import frozen

from cegis.core.history import History
from cegis.core.rules.history_rules import TiedRule
from cegis.core.rules.rule import Query, Rule
from cegis.logic.bitsets import cube_columns, evaluate, sum_planes
from cegis.logic.formula import TRUE, Formula, cover
from cegis.runtime.errors import InputError
from cegis.solvers.isop import Isop
from cegis.solvers.table import Table

_MAX_INPUTS = 12  # each member is held as a truth table: 100 MB for the largest listed class


@frozen
class MostEliminating(TiedRule):
    """A mismatch whose label refutes the most members: a helpful teacher's choice."""

    name = "most_eliminating"

    def for_round(self, history: History) -> Rule:
        members, candidate = _truth_tables(history)
        survivors = [member ^ candidate for member in members]
        return _Fewest(history.inputs, lambda _: survivors, ties=self.ties)


@frozen
class LeastEliminating(TiedRule):
    """A mismatch whose label refutes the fewest members: an adversary's choice."""

    name = "least_eliminating"

    def for_round(self, history: History) -> Rule:
        members, candidate = _truth_tables(history)
        refuted = [~(member ^ candidate) for member in members]
        return _Fewest(history.inputs, lambda _: refuted, ties=self.ties)


@frozen
class VersionSpaceDistance(TiedRule):
    """A mismatch nearest to the anchor, by the number of members that label the two differently.

    This is the distance of Theorem 21 in Mansouri et al. (2025), as a count and not a share.
    """

    name = "version_space"
    uses_anchor = True

    def for_round(self, history: History) -> Rule:
        members, _ = _truth_tables(history)

        def differing(anchor: int) -> list[int]:
            return [~member if member >> anchor & 1 else member for member in members]

        return _Fewest(history.inputs, differing, ties=self.ties)


def _truth_tables(history: History) -> tuple[list[int], int]:
    """Of the version space, and of the candidate."""
    inputs = history.inputs
    if len(inputs) > _MAX_INPUTS:
        raise InputError(f"the rule '{history.rule.name}' takes at most {_MAX_INPUTS} inputs")
    formulas = [p.formula for p in (*history.version_space, *history.candidate.values())]
    columns = dict(zip(inputs, cube_columns(len(inputs)), strict=True))
    *members, candidate = evaluate(formulas, columns, (1 << (1 << len(inputs))) - 1)
    return members, candidate


@frozen(eq=False)
class _Fewest(TiedRule):
    """Prefers the points that lie in the fewest of some sets, which may depend on the anchor."""

    inputs: tuple[str, ...]
    sets_for: Callable[[int], Sequence[int]]

    @cached_property
    def _table(self) -> Table:
        return Table(self.inputs)

    @cached_property
    def _counts(self) -> Callable[[int], list[int]]:
        @cache
        def counts(anchor: int) -> list[int]:
            sets = [bits & self._table.full for bits in self.sets_for(anchor)]
            planes = list(enumerate(sum_planes(sets, [1] * len(sets))))
            points = range(self._table.length)
            return [sum((plane >> p & 1) << digit for digit, plane in planes) for p in points]

        return counts

    def _up_to(self, query: Query, most: int) -> Formula:
        bits = sum((count <= most) << p for p, count in enumerate(self._counts(query.anchor)))
        return cover(query.variables, Isop(self._table).cover(bits, bits, self._table.length) or ())

    def admits(self, query: Query) -> Formula:
        return TRUE if query.radius is None else self._up_to(query, query.radius)

    def better(self, query: Query, point: int) -> Formula:
        count = self.distance(query, point)
        return self.beating(query, point, self._up_to(query, count - 1), self._up_to(query, count))

    def distance(self, query: Query, point: int) -> int:
        return self._counts(query.anchor)[point]
