"""What is compared: a rule, aware or blind, with a synthesizer and a query policy; or a learner."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple, TypeVar

from attrs import evolve, field, frozen

from cegis.core.policy import QueryPolicy
from cegis.core.rules.registry import get_rule
from cegis.core.rules.rule import Rule
from cegis.core.synthesizer import Synthesizer
from cegis.experiments.design.experiment import Experiment
from cegis.oracles.teaching import Teaching
from cegis.runtime.errors import InputError
from cegis.runtime.packing import identity, pack, source_hashes
from cegis.runtime.plugins import Plugin, load_attribute, load_plugin
from cegis.synthesis.policies import get_policy
from cegis.synthesis.synthesizers.registry import get_synthesizer

P = TypeVar("P", bound=Plugin)


class Parts(NamedTuple):
    rule: Rule
    synthesizer: Synthesizer
    policy: QueryPolicy
    oracle_rule: Rule | None


@frozen(kw_only=True)
class Contender:
    name: str  # of the rule or the learner
    aware: bool | None = None  # None for a learner, as are the next two
    synthesizer: str | None = None
    policy: str | None = None
    # How the oracle answers, as for `synthesize`:
    examples: int = 1
    pairs: bool = False
    oracle_rule: str | None = None
    fidelity: float | None = None
    variant: str = ""  # all from the synthesizer on, in words, as far as the experiment sets it
    certifies: bool = False  # whether the rule gives regions; if not, the tables show one mode
    packed: bytes = field(default=b"", repr=False)

    @property
    def is_learner(self) -> bool:
        return self.aware is None

    @property
    def may_stray(self) -> bool:
        return self.fidelity != 1 and (self.fidelity, self.oracle_rule) != (None, None)

    @property
    def has_plain_answers(self) -> bool:
        return self.examples == 1 and not (self.pairs or self.may_stray)

    @property
    def mode(self) -> str | None:
        return None if self.is_learner else "aware" if self.aware else "blind"

    @property
    def stem(self) -> str:
        """The label without the variant."""
        if self.is_learner:
            return f"{self.name} (learner)"
        return f"{self.name}, {self.mode}" if self.certifies else self.name

    @property
    def label(self) -> str:
        return f"{self.stem} ({self.variant})" if self.variant else self.stem

    def parts(self) -> Parts:
        parts: Parts = pickle.loads(self.packed)
        return parts


def contenders_of(experiment: Experiment) -> tuple[list[Contender], dict[str, Any]]:
    """With the definitions that a resumed comparison must find unchanged."""
    if experiment.weights is not None and "weighted" not in experiment.rules:
        raise InputError("weights go with the rule 'weighted'")

    def rule_of(given: str | Rule) -> Rule:
        weights = experiment.weights if given == "weighted" else None
        return get_rule(given, ties=experiment.ties, weights=weights)

    rules = by_name(experiment.rules if "equivalence" in experiment.protocols else (), rule_of)
    synthesizers = by_name(experiment.synthesizers, get_synthesizer)
    policies = by_name(experiment.policies, get_policy)
    strays = by_name(filter(None, [experiment.oracle_rule]), get_rule)
    axes: dict[str, Iterable[Any]] = {
        "synthesizer": synthesizers,
        "policy": policies,
        "examples": dict.fromkeys(experiment.examples),
        "pairs": [False, True] if experiment.pairs else [False],
        "oracle_rule": strays or [None],
        "fidelity": dict.fromkeys(map(float, experiment.fidelity)) or [None],
    }
    contenders = []
    for *values, name in product(*axes.values(), rules):
        at: dict[str, Any] = dict(zip(axes, values, strict=True))
        plugins = synthesizers[at["synthesizer"]], policies[at["policy"]]
        parts = Parts(rules[name], *plugins, strays.get(at["oracle_rule"]))
        Teaching.of(at["examples"], at["pairs"], parts.oracle_rule, at["fidelity"])  # checks them
        first = Contender(
            name=name,
            **at,
            variant=_variant(at, axes),
            certifies=_certifies(parts.rule),
            packed=pack(parts, parts),
        )
        modes = (mode for mode in ("aware", "blind") if mode in experiment.modes)
        contenders += [evolve(first, aware=mode == "aware") for mode in modes]
    definitions = {"rule definitions": {n: identity(r) for n, r in rules.items() if contenders}}
    own: dict[str, Any] = {"synthesizer": synthesizers, "policy": policies, "oracle rule": strays}
    for key, listed in own.items():
        if set(listed) - {"default"}:
            definitions[f"{key} definitions"] = {n: identity(p) for n, p in listed.items()}
    named = [name for name in experiment.learners if isinstance(name, str) and ":" not in name]
    contenders += [Contender(name=name) for name in dict.fromkeys(named)]
    learners = by_name((given for given in experiment.learners if given not in named), _learner)
    if learners:
        definitions["learner definitions"] = {n: identity(p) for n, p in learners.items()}
    oracles = _oracles(experiment)
    if oracles:
        definitions["oracle definitions"] = {n: source_hashes(o) for n, o in oracles.items()}
    contenders += _other_protocols(experiment, learners, oracles)
    if not contenders:
        raise InputError("nothing to compare: name a rule and a mode, or a learner")
    return contenders, definitions


def _learner(given: Any) -> Any:
    from cegis.core.contrast.loop import ContrastLearner

    return load_plugin(given, ContrastLearner, "learner")  # type: ignore[type-abstract]


def _oracles(experiment: Experiment) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for given in experiment.oracles:
        make = load_attribute(given) if isinstance(given, str) else given
        name = getattr(make, "__name__", type(make).__name__)
        if found.setdefault(name, make) is not make:
            raise InputError(f"two oracles are called {name!r}; rename one")
    return found


def _other_protocols(
    experiment: Experiment, learners: dict[str, Any], oracles: dict[str, Any]
) -> Iterator[Contender]:
    """Each holds the keywords of its synthesis, and under `oracle` what makes a user's oracle."""
    runs: dict[str, dict[str, Any]] = {}
    if "contrast" in experiment.protocols:
        runs["contrast"] = {"protocol": "contrast"}
    for name, learner in learners.items():
        runs[_short(name, learners)] = {"protocol": "contrast", "learner": learner}
    for name, make in oracles.items():
        runs[f"oracle {name}"] = {"oracle": make}
    is_bounded = experiment.width is not None or experiment.max_size is not None
    if is_bounded and (runs or "membership" in experiment.protocols):
        raise InputError("width and max_size bound only the equivalence protocol's own runs")
    for (name, keywords), mode in product(runs.items(), dict.fromkeys(experiment.modes)):
        packed = pack(keywords | {"blind": mode == "blind"}, keywords.values())
        yield Contender(name=f"{name}, {mode}", packed=packed)
    if "membership" in experiment.protocols:
        yield Contender(name="membership", packed=pack({"protocol": "membership"}))


def _variant(at: dict[str, Any], axes: dict[str, Iterable[Any]]) -> str:
    """The synthesizer comes first."""
    words = {
        "synthesizer": _short(at["synthesizer"], axes["synthesizer"]),
        "policy": f"policy {_short(at['policy'], axes['policy'])}",
        "examples": f"{at['examples']} an answer",
        "pairs": "pairs" if at["pairs"] else "no pairs",
        "oracle_rule": f"oracle {str(at['oracle_rule']).rpartition(':')[2]}",
        "fidelity": f"fidelity {at['fidelity'] or 0:g}",
    }
    usual = {"synthesizer": "default", "policy": "default", "examples": 1, "pairs": False}
    return ", ".join(text for key, text in words.items() if list(axes[key]) != [usual.get(key)])


def by_name(listed: Iterable[Any], load: Callable[[Any], P]) -> dict[str, P]:
    found: dict[str, P] = {}
    for given in listed:
        plugin = load(given)
        name = given if isinstance(given, str) else plugin.name
        if name in found and not isinstance(given, str):  # one plug-in under several settings
            name += f" #{len(found) + 1}"
        found[name] = plugin
    return found


def _short(name: str, names: Iterable[str]) -> str:
    """Without its file or module, unless only that tells it from another."""
    last = name.rpartition(":")[2]
    return last if [other.rpartition(":")[2] for other in names].count(last) == 1 else name


def _certifies(rule: Rule) -> bool:
    methods = "better", "admits", "for_round"
    return any(getattr(type(rule), name) is not getattr(Rule, name) for name in methods)
