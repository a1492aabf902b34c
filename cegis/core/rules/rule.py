"""What a contrast rule is: two regions, from which both sides derive everything else."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from attrs import Factory, field, frozen

from cegis.core.rules.distances import Metric, field_metric
from cegis.logic.fields import Signature, bit_signature
from cegis.logic.formula import FALSE, TRUE, Formula, below, support, variables
from cegis.runtime.errors import InputError
from cegis.runtime.plugins import Plugin, call_plugin, is_builtin
from cegis.solvers.engine import distance

MAX_TOTAL_WEIGHT = 1_000_000_000


def check_radius(radius: object) -> None:
    if radius is not None and (not isinstance(radius, int) or radius < 0):
        raise InputError(f"the radius must be a whole number from 0, not {radius!r}")


@frozen
class Query:
    """The settings of one query, with the regions that rules are built from.

    A point is an integer whose most significant bit is the first input. `weights` map input
    names to whole numbers; an input that is not named weighs 1.
    """

    inputs: tuple[str, ...]
    anchor: int = 0
    radius: int | None = None  # None is unlimited
    signature: Signature = field(  # the fields whose bits `inputs` are
        default=Factory(lambda query: bit_signature(tuple(query.inputs)), takes_self=True),
        kw_only=True,
    )

    def __attrs_post_init__(self) -> None:
        check_radius(self.radius)

    @cached_property
    def variables(self) -> tuple[Formula, ...]:
        return variables(self.inputs)

    def values(self, point: int) -> dict[str, Any]:
        """The point by input name."""
        return self.signature.values(point)

    def below(self, point: int) -> Formula:
        """The points before `point` in binary order."""
        return below(self.variables, point)

    def distance(self, point: int, weights: Mapping[str, int] | None = None) -> int:
        """The Hamming distance from the anchor."""
        if self.signature.has_only_bools:
            return distance(point, self.anchor, self.weight_list(weights))
        return self.metric(weights).steps(point)

    def within(self, radius: int | None, weights: Mapping[str, int] | None = None) -> Formula:
        """The points at most `radius` from the anchor; all of them for None."""
        if radius is None:
            return TRUE
        return self.metric(weights).within(radius)

    def metric(self, weights: Mapping[str, int] | None, absolute: bool = False) -> Metric:
        """The distance from the anchor: in fields that differ or, if `absolute`, in their gaps."""
        return field_metric(self.signature, self.anchor, tuple(self.weight_list(weights)), absolute)

    def weight_list(self, weights: Mapping[str, int] | None) -> list[int]:
        """A weight for each field, in order."""
        names = self.signature.names
        listed = [(weights or {}).get(name, 1) for name in names]
        if not all(isinstance(w, int) and w >= 0 for w in listed) or sum(listed) > MAX_TOTAL_WEIGHT:
            raise InputError(
                f"weights must be whole numbers from 0 that total at most {MAX_TOTAL_WEIGHT:,}"
            )
        return listed


class Rule(Plugin):
    """Says which counterexample a verifier returns: an admitted one that no other beats.

    Subclass it and override `better`, `admits` or both, as pure functions. A rule that depends
    on the run so far overrides `for_round` instead.
    """

    uses_anchor: bool = False
    uses_radius: bool = False  # if set, the synthesizer asks with growing radii

    @property
    def is_random(self) -> bool:
        """Whether chance picks the values of a counterexample, so that they mark no boundary."""
        return False

    def for_round(self, history: Any) -> "Rule":
        """The pure rule of the coming round, given the `History` with its candidate."""
        return self

    def admits(self, query: Query) -> Formula:
        """The points that this query may return."""
        return TRUE

    def better(self, query: Query, point: int) -> Formula:
        """The points that beat `point`. This must be a strict partial order."""
        return FALSE

    def distance(self, query: Query, point: int) -> Any:
        """The distance that a counterexample reports."""
        return query.distance(point)


def depends_on_history(rule: Rule) -> bool:
    return type(rule).for_round is not Rule.for_round


def certified_region(rule: Rule, query: Query, point: int | None) -> Formula:
    """Where an answer proves the candidate right: `point` is its counterexample, if any."""
    admitted = admitted_region(rule, query)
    return admitted if point is None else admitted & better_region(rule, query, point)


def admitted_region(rule: Rule, query: Query) -> Formula:
    return _checked(rule, "admits", query)


def better_region(rule: Rule, query: Query, point: int) -> Formula:
    return _checked(rule, "better", query, point)


def _checked(rule: Rule, method: str, query: Query, *args: int) -> Formula:
    region = call_plugin(rule, method, query, *args)
    if not isinstance(region, Formula):
        raise InputError(f"rule {rule.name}: {method}() must return a Formula, not {region!r}")
    if not is_builtin(rule):
        strangers = support(region).difference(query.inputs)
        if strangers:
            raise InputError(f"rule {rule.name}: {min(strangers)!r} is not an input")
    return region
