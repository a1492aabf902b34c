"""The settings of one synthesis, checked once."""

from collections.abc import Mapping
from typing import Any, TypedDict

from attrs import frozen

from cegis.core.history import History
from cegis.core.oracle import Oracle
from cegis.core.policy import QueryPolicy
from cegis.core.program_class import ProgramClass
from cegis.core.questions import Problem
from cegis.core.rules.registry import get_rule, require_weighted_inputs, setting_warnings
from cegis.core.rules.rule import Rule, depends_on_history
from cegis.core.synthesizer import Synthesizer
from cegis.logic.fields import read_anchor
from cegis.logic.points import PointLike, to_point, to_values
from cegis.logic.spec import Spec
from cegis.logic.types import BOOL
from cegis.oracles.spec_oracle import SpecOracle
from cegis.runtime.budget import Budget
from cegis.runtime.errors import InputError, close_match
from cegis.runtime.plugins import is_builtin
from cegis.synthesis.classes.registry import ClassLike, get_class, make_class
from cegis.synthesis.policies import PolicyLike, get_policy
from cegis.synthesis.synthesizers.registry import SynthesizerLike, get_synthesizer

_ABOUT_TERMS = ("width", "max_size", "cost")
_DEFAULTS: dict[str, Any] = {
    "synthesizer": "default",
    "policy": "default",
    "cost": "terms",
}
_DEFAULTS |= {"minimize": True, "share": False, "explain": True, "blind": False, "seed": 0}


class Settings(TypedDict, total=False):
    """As a caller gives them. One that is None or absent takes the spec's default."""

    program_class: ClassLike | None
    synthesizer: SynthesizerLike | None
    policy: PolicyLike | None
    width: int | None
    max_size: int | None
    cost: str | None
    minimize: bool
    share: bool
    explain: bool
    rule: str | Rule | None
    blind: bool
    anchor: PointLike | None
    radius: int | None
    ties: str | None
    seed: int


@frozen(kw_only=True)
class Options:
    program_class: str | ProgramClass | None  # None: dnf, or dl for an output that is not bool
    synthesizer: Synthesizer
    policy: QueryPolicy
    width: int | None
    max_size: int | None
    cost: str
    minimize: bool
    share: bool
    explain: bool
    rule: Rule
    blind: bool
    anchor: Mapping[str, bool] | None
    radius: int | None
    seed: int
    thorough: bool  # the user gave a time limit, and so asks for it to be used
    lists: bool  # an answer may hold several counterexamples
    trusted: bool  # the oracle keeps its rule by construction, so proofs may rest on regions

    def __attrs_post_init__(self) -> None:
        if self.cost not in ("terms", "literals"):
            raise InputError(f"the cost must be one of terms, literals, not {self.cost!r}")
        for name in ("width", "max_size", "radius"):
            check_count(name, getattr(self, name))
        name = self.class_name
        if self.share and name not in ("dnf", "cnf"):
            raise InputError(f"only dnf and cnf share terms, not {name}")
        if name not in ("dnf", "cnf", "dl") and (self.width is not None or self.cost != "terms"):
            raise InputError(f"the class {name} is measured by size: it takes no width and no cost")

    @property
    def class_name(self) -> str:
        return getattr(self.program_class, "name", None) or str(self.program_class or "dnf")

    @property
    def plugins(self) -> tuple[object, ...]:
        return self.program_class, self.synthesizer, self.policy, self.rule

    @property
    def minimize_seconds(self) -> float | None:
        """The default budget. A grammar gets less: its callers race solvers that never minimise."""
        return None if self.thorough else 5.0 if self.program_class == "expr" else 30.0

    def classes_for(self, problem: Problem, spec: Spec | None) -> dict[str, ProgramClass]:
        return {
            name: make_class(
                self.program_class or ("dnf" if problem.type_of(name) == BOOL else "dl"),
                problem.parameters_of(name),
                width=self.width,
                max_size=self.max_size,
                cost=self.cost,
                grammar=None if spec is None else spec.grammars.get(name),
                thorough=self.thorough,
                signature=problem.signature,
                type=problem.type_of(name),
            )
            for name in problem.outputs
        }

    def history_for(
        self, problem: Problem, classes: Mapping[str, ProgramClass], budget: Budget
    ) -> History:
        names, anchor = problem.aliases or problem.inputs, None
        if self.anchor is not None:
            anchor = to_point([self.anchor[name] for name in names], problem.inputs)
        history = History(
            problem,
            self.rule,
            classes,
            blind=self.blind,
            anchor=anchor,
            radius=self.radius,
            seed=self.seed,
            budget=budget,
        )
        readers = {self.synthesizer.name, self.policy.name} - {"default", "one_anchor"}
        history.keeps_rounds = depends_on_history(self.rule) or bool(readers)
        return history

    def to_json(self) -> dict[str, Any]:
        anchor = self.anchor and "".join("01"[bit] for bit in self.anchor.values())
        return {
            "class": self.class_name,
            "synthesizer": self.synthesizer.name,
            "policy": self.policy.name,
            "width": self.width,
            "max_size": self.max_size,
            "cost": self.cost,
            "minimize": self.minimize,
            "share": self.share,
            "rule": self.rule.name,
            "rule_settings": self.rule.settings(),
            "blind": self.blind,
            "anchor": anchor or None,
            "radius": self.radius,
            "seed": self.seed,
        }


def resolve_options(
    oracle: Oracle, given: Mapping[str, Any], thorough: bool
) -> tuple[Options, list[str]]:
    """The caller's settings over the spec's defaults, with warnings about those without effect."""
    keys = tuple(Settings.__annotations__)
    for key in given.keys() - set(keys):
        raise InputError(f"unknown setting {key!r}{close_match(key, keys)}")
    spec = oracle.spec if isinstance(oracle, SpecOracle) else None
    defaults = {} if spec is None else spec.defaults
    if given.get("program_class") not in (None, "dnf", "cnf", "dl", defaults.get("program_class")):
        # Bounds that are meant for terms do not carry over to other sizes.
        defaults = {key: value for key, value in defaults.items() if key not in _ABOUT_TERMS}
    settings: dict[str, Any] = (
        dict.fromkeys(keys) | _DEFAULTS | {"rule": oracle.default_rule, **defaults}
    )
    settings |= {key: value for key, value in given.items() if value is not None}
    kind = settings["program_class"] or ("dl" if len(oracle.types) >= len(oracle.outputs) else None)
    settings["program_class"] = kind and get_class(kind)
    if settings["share"] and oracle.signature is not None:
        raise InputError("only outputs over bits share terms")
    settings["synthesizer"] = get_synthesizer(settings["synthesizer"])
    settings["policy"] = get_policy(settings["policy"])
    rule = get_rule(settings["rule"], ties=settings.pop("ties"))
    require_weighted_inputs(
        rule, oracle.signature.names if oracle.signature else tuple(oracle.inputs)
    )
    warnings = [*oracle.warnings, *setting_warnings(rule, given.get("anchor"), given.get("radius"))]
    if not oracle.follows(rule):
        asked, rule = rule, get_rule(oracle.default_rule)
        warnings.append(f"this oracle cannot follow the rule '{asked.name}'; using '{rule.name}'")
    anchor = settings["anchor"]
    if anchor is not None:
        anchor = to_values(read_anchor(anchor, oracle.inputs, oracle.signature), oracle.inputs)
    settings |= {"rule": rule, "anchor": anchor if rule.uses_anchor else None}
    if not (rule.uses_anchor or rule.uses_radius):
        settings["radius"] = None
    trusted = oracle.keeps_rule and is_builtin(oracle)
    options = Options(
        **settings,
        thorough=thorough,
        trusted=trusted,
        lists=oracle.settings().get("examples", 1) > 1,
    )
    if spec is not None and spec.grammars and options.class_name != "expr":
        warnings.append(f"the class {options.class_name} ignores the spec's grammar")
    return options, warnings


def as_needed_for(spec: Spec, given: Mapping[str, Any]) -> Spec:
    """Shared terms, grammars and a user's own class know only bits."""
    if spec.signature is None:
        return spec
    if not given.get("share") and given.get("program_class") in (None, "dnf", "cnf", "dl"):
        return spec
    from cegis.formats.bits import in_bits

    return in_bits(spec)


def check_count(name: str, value: object, least: int = 0) -> None:
    if value is not None and (not isinstance(value, int) or value < least):
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}")
