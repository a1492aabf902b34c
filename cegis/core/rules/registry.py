"""Turn a rule's name into the rule."""

from collections.abc import Callable, Mapping
from typing import Any

from cegis.core.rules.builtin import L1, AnyMismatch, Hamming, Proximity, RandomMismatch, Smallest
from cegis.core.rules.history_rules import Farthest, HistoryBounded, NearestPrevious, TiedRule
from cegis.core.rules.rule import Rule
from cegis.core.rules.version_space import LeastEliminating, MostEliminating, VersionSpaceDistance
from cegis.runtime.errors import InputError, close_match
from cegis.runtime.plugins import load_plugin

BUILTIN_RULES = ("smallest", "hamming", "weighted", "l1", "proximity", "random", "any")
_PLAIN: dict[str, Callable[[], Rule]] = {
    "smallest": Smallest,
    "random": RandomMismatch,
    "any": AnyMismatch,
    "history_bounded": HistoryBounded,
}
_TIED: dict[str, type[TiedRule]] = {
    "nearest_previous": NearestPrevious,
    "farthest": Farthest,
    "most_eliminating": MostEliminating,
    "least_eliminating": LeastEliminating,
    "version_space": VersionSpaceDistance,
}
# These read the history, which a verifier does not keep, so a request to one cannot name them.
HISTORY_RULES = ("history_bounded", *_TIED)
RULE_NAMES = (*BUILTIN_RULES, *HISTORY_RULES)


def get_rule(
    rule: str | Rule, *, ties: str | None = None, weights: Mapping[str, int] | str | None = None
) -> Rule:
    """A built-in name, an entry point, `module:attribute` or `file.py:attribute`.

    `ties` matters to the rules that rank. The last two forms run the user's code, so a name
    that comes from a spec file or a log must be checked against RULE_NAMES first.
    """
    if isinstance(weights, str):
        weights = parse_weights(weights)
    if weights is not None and rule not in ("hamming", "weighted", "l1"):
        raise InputError("weights go with the rule 'weighted'")
    if ties not in (None, "smallest", "random"):
        raise InputError(f"ties must be 'smallest' or 'random', not {ties!r}")
    if isinstance(rule, str) and rule in _PLAIN:
        return _PLAIN[rule]()
    if isinstance(rule, str) and rule in _TIED:
        return _TIED[rule](ties=ties or "smallest")
    if rule == "proximity":
        return Proximity(ties=ties or "random")
    if rule == "l1":
        return L1(weights=weights, ties=ties or "smallest")
    if rule in ("hamming", "weighted"):
        if rule == "weighted" and weights is None:
            raise InputError("the rule 'weighted' needs weights, such as a=3,b=1")
        return Hamming(weights=weights, ties=ties or "smallest")
    return load_plugin(rule, Rule, "rule", RULE_NAMES)


def parse_weights(text: str) -> dict[str, int]:
    weights = {}
    for item in text.split(","):
        name, _, weight = item.rpartition("=")
        if not name or not weight.strip().isdecimal() or len(weight) > 12:
            raise InputError(f"--weights takes NAME=WHOLE_NUMBER pairs, not {item!r}")
        weights[name.strip()] = int(weight)
    return weights


def logged_rule(name: str, settings: Mapping[str, Any]) -> Rule | None:
    """The built-in rule that a log or a server names; None for a user's, which is never loaded."""
    if name not in RULE_NAMES:
        return None
    return get_rule(name, ties=settings.get("ties"), weights=settings.get("weights"))


def require_weighted_inputs(rule: Rule, inputs: tuple[str, ...]) -> Rule:
    """Refuse a weight for a name that is no input: it would silently count as 1."""
    if isinstance(rule, Hamming):
        for name in rule.weights or ():
            if name not in inputs:
                raise InputError(
                    f"a weight is given for {name!r}, which is no input{close_match(name, inputs)}"
                )
    return rule


def setting_warnings(rule: Rule, anchor: object, radius: object) -> list[str]:
    """Say so if the user has given a setting that does not affect the rule's choice."""
    ignored = []
    if anchor is not None and not rule.uses_anchor:
        ignored.append("anchor")
    if radius is not None and not (rule.uses_anchor or rule.uses_radius):
        ignored.append("radius")
    return [f"the rule '{rule.name}' ignores the {name}; 'hamming' uses it" for name in ignored]
