"""Set up a synthesis that asks for counterfactuals, or for labels alone."""

from typing import Any

from attrs import evolve

from cegis.core.contrast.promise import CONTRAST, MEMBERSHIP
from cegis.core.oracle import Oracle
from cegis.jobs.options import SynthesizeOptions
from cegis.logic.types import Nullable
from cegis.oracles.counterfactual import CounterfactualOracle, promise_of
from cegis.oracles.spec_explainer import SpecExplainer
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.errors import InputError
from cegis.runtime.keywords import described

_ABOUT_CANDIDATES = (
    *("synthesizer", "policy", "anchor", "radius", "ties"),
    *("examples", "pairs", "oracle_rule", "fidelity"),
)


def for_protocol(oracle: Oracle, options: SynthesizeOptions) -> tuple[Oracle, Any]:
    """The oracle with its promise, and the options that are left once `rule` has gone into that."""
    rest: dict[str, Any] = dict(options)
    rule, weights = rest.pop("rule", None), rest.pop("weights", None)
    protocol = rest.get("protocol") or CONTRAST
    if protocol not in (CONTRAST, MEMBERSHIP):
        raise InputError(f"here the protocol is {CONTRAST} or {MEMBERSHIP}, not {protocol!r}")
    for name in _ABOUT_CANDIDATES:
        if rest.get(name) not in (None, described(SynthesizeOptions)[name][1].default):
            raise InputError(f"{name} goes with equivalence queries, not with {protocol} queries")
    for field in oracle.signature:
        if isinstance(field.type, Nullable):
            raise InputError(f"{protocol} queries take no input that may be null, as `{field}` may")
    if isinstance(oracle, SpecOracle):
        promise = promise_of(oracle.signature, rule or "l1", weights)
        promise = evolve(promise, gives_nearest=protocol == CONTRAST)
        return SpecExplainer(oracle.spec, promise, rest.get("backend", "auto")), rest
    if not isinstance(oracle, CounterfactualOracle) or protocol != CONTRAST:
        raise InputError(f"{oracle.source} answers no {protocol} queries")
    if rule is None and weights is None:
        return oracle, rest
    return oracle.promising(rule or oracle.promise.metric, weights), rest
